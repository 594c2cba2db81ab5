"""The HTTP API. A route calls one use case."""
