"""The agent on each host. It calls in, listens on no port, and needs no server code."""
