"""What a campaign's rows show, and its report."""
