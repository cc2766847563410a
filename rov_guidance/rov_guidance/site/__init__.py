"""Where a survey is: its outline, seabed and tide."""
