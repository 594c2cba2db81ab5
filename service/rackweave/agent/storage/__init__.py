"""Serving volumes from this host's drives, and using those of others.

See docs/guides/storage-hosts.md.
"""
