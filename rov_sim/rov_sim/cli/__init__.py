"""The `rov` command, with a module for each subcommand."""
