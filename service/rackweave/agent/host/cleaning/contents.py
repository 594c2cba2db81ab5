"""Probing a drive for existing data with blkid.

A drive counts as blank only if the server's record and blkid agree. Reading it proves nothing: data
can lie anywhere on it, and a cryptographic erase leaves noise.
"""

from collections.abc import Mapping

PROBE = ("--probe", "--output=export")
"""Arguments for blkid."""
PROBED = (0, 2, 8)
"""blkid's exit codes for one signature, for none, and for several that conflict."""


def marks(probed: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in probed.splitlines())


def kind_of_data(found: Mapping[str, str]) -> str | None:
    """Name the file system or partition table that blkid found, or None if it found nothing."""
    return (found.get("TYPE") or found.get("PTTYPE") or "unknown") if found else None
