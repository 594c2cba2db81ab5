"""Erasing a built-in drive: every namespace is zeroed from end to end, and then read back."""

import errno
from contextlib import suppress
from pathlib import Path

from rackweave.agent.host.discovery.cards import Card
from rackweave.agent.host.health.checks import Problem
from rackweave.agent.host.programs import ProgramFailed, Run
from rackweave.agent.storage.disk import BLOCK, Disk

_SAMPLES = 1024


def erase(root: Path, drive: Card, run: Run) -> Problem | None:
    devices = [root / "dev" / name for name in drive.namespaces]
    if not devices:
        return Problem("was not erased, because it shows no namespace", faulty=True)
    try:
        zeroed = _zero(devices)
    except OSError as error:
        if error.errno == errno.EBUSY:
            return Problem("was not erased, because the kernel has begun to use it")
        return Problem(f"could not be erased: {error.strerror}", faulty=True)
    if not zeroed:
        return Problem("still holds data after it was erased", faulty=True)
    for device in devices:
        with suppress(ProgramFailed):  # If this fails, empty old partitions stay in /dev.
            run("blockdev", "--rereadpt", str(device))
    return None


def _zero(devices: list[Path]) -> bool:
    # Open all exclusively before writing to any, so that nobody can mount one meanwhile.
    disks = [Disk(device, exclusive=True) for device in devices]
    for disk in disks:
        disk.zero(0, disk.size)
    return all(map(_reads_as_zeros, disks))


def _reads_as_zeros(disk: Disk) -> bool:
    """Whether sampled blocks are all zero. Reading all of a large drive would take an hour."""
    last = disk.size // BLOCK - 1
    offsets = {last * n // (_SAMPLES - 1) * BLOCK for n in range(_SAMPLES)}
    return not any(any(disk.read(offset, BLOCK)) for offset in sorted(offsets))
