"""The `rackweave` command. Apart from `serve`, it is a client of the HTTP API like any other."""
