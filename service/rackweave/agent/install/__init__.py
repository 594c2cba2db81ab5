"""Setting the agent up on a host: its settings file, and its service under systemd."""
