"""What a run shows and leaves behind: its folder, report, pictures and viewer."""
