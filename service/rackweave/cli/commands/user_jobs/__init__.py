"""The commands for users' own jobs."""
