"""Requests, replies, states and errors. Nothing here imports another part of Rackweave."""
