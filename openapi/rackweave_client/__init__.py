"""The Python client for Rackweave. `make openapi` generates all of it but connection.py."""

from .client import AuthenticatedClient, Client
from .connection import ApiError, ComposeError, Connection, connect

__all__ = ("ApiError", "AuthenticatedClient", "Client", "ComposeError", "Connection", "connect")
