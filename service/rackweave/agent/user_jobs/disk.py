"""Keeping a job from filling the host's disks."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from rackweave.domain.common import sizes

_RESERVED_SHARE, _MOST_RESERVED_BYTES = 0.05, 10 * 2**30


class DiskReserve:
    """The room that must stay free on the disks that hold these folders.

    Free space is cheap to read, and also counts the files that a job has deleted but holds open.
    """

    def __init__(self, folders: Iterable[Path]) -> None:
        self._reserves = {}
        for folder in folders:
            total, _, free = shutil.disk_usage(folder)
            # A disk that is already nearly full can still run a small job.
            self._reserves[folder] = min(total * _RESERVED_SHARE, _MOST_RESERVED_BYTES, free / 2)

    def breach(self) -> str | None:
        for folder, reserve in self._reserves.items():
            if shutil.disk_usage(folder).free < reserve:
                return (
                    f"the job was killed because less than {sizes.humanize(int(reserve))} was left "
                    f"on the host's disk at {folder}; keep large files on a volume"
                )
        return None
