"""Lending a pooled drive to a job as scratch space. It is mounted only while the job runs."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from rackweave.agent.host.cards import Scanner
from rackweave.agent.host.pci import read
from rackweave.agent.jobs import JobRefused

MOUNT_POINT = Path("/run/rackweave-drive")
_LABEL = "rackweave-tmp"
_NOTHING_FOUND = 2
# Where file systems, RAID and partition tables keep their marks, and where any writer begins.
_EDGE_BYTES = 2**20


def _run(*command: str | Path, allowed: int = 0) -> str:
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode not in (0, allowed):
        raise JobRefused(f"drive_as_scratch: {command[0]} failed: {done.stderr.strip()[:300]}")
    return done.stdout


def _largest(identities: Sequence[str]) -> Path:
    found = []
    for card in Scanner(Path("/"), ask_nvml=dict).scan():
        if card.identity in identities:
            for path in card.below("nvme/nvme*/nvme*n*"):
                name = re.sub(r"c\d+n", "n", path.name)  # With multipath, this is one path to it.
                found.append((int(read(path / "size") or 0), name))
    if not found:
        raise JobRefused("drive_as_scratch: the node has no pooled drive that this host verified")
    return Path("/dev", max(found)[1])


def _is_blank(device: Path) -> bool:
    with device.open("rb") as drive:
        start = drive.read(_EDGE_BYTES)
        drive.seek(-_EDGE_BYTES, os.SEEK_END)
        return {*start, *drive.read()} in ({0}, {0xFF})


def unmount() -> None:
    """Also at the agent's start, in case the last one was killed during a job."""
    if MOUNT_POINT.is_mount():
        _run("umount", MOUNT_POINT)


@contextlib.contextmanager
def mounted(identities: Sequence[str]) -> Iterator[Path]:
    unmount()
    device = _largest(identities)
    probe = _run("blkid", "--probe", "--output=export", device, allowed=_NOTHING_FOUND)
    marks = dict(line.partition("=")[::2] for line in probe.splitlines())
    if (marks.get("TYPE"), marks.get("LABEL")) != ("ext4", _LABEL):
        if marks or not _is_blank(device):
            what = marks.get("TYPE") or marks.get("PTTYPE") or "unknown"
            raise JobRefused(
                f"drive_as_scratch: {device} is not blank ({what} data), so it was left alone; "
                "erase it, or mount it and give the agent that --scratch"
            )
        _run("mkfs.ext4", "-q", "-m0", "-O^has_journal", "-Enodiscard", "-L", _LABEL, device)
    MOUNT_POINT.mkdir(exist_ok=True)
    _run(
        "mount",
        "-t",
        "ext4",
        "-o",
        "noatime,nosuid,nodev,noexec,noinit_itable",
        device,
        MOUNT_POINT,
    )
    try:
        yield MOUNT_POINT
    finally:
        with contextlib.suppress(JobRefused):  # Then a release says that it is still mounted.
            unmount()
