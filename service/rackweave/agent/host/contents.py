"""Whether a drive holds anything. One that does is never written to unasked."""

import os
from collections.abc import Mapping
from pathlib import Path

PROBE = ("--probe", "--output=export")
"""Arguments for blkid."""
PROBED = (0, 2, 8)
"""Its statuses for one kind of mark, for none, and for several that contradict each other."""
# Where file systems, RAID and partition tables keep their marks, and where any writer begins.
_EDGE_BYTES = 2**20


def marks(probed: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in probed.splitlines())


def kind_of_data(device: Path, found: Mapping[str, str]) -> str | None:
    """None if it is blank."""
    if found:
        return found.get("TYPE") or found.get("PTTYPE") or "unknown"
    with device.open("rb") as drive:
        edges = drive.read(_EDGE_BYTES)
        drive.seek(-_EDGE_BYTES, os.SEEK_END)
        edges += drive.read()
    return None if len(edges) in (edges.count(0), edges.count(0xFF)) else "unknown"
