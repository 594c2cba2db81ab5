"""What a host's agent and the server send each other."""
