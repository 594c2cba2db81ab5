"""Using a pooled drive as scratch space: for one job, or for the people who log in."""

import contextlib
import threading
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rackweave.agent.host import programs
from rackweave.agent.host.cleaning import contents
from rackweave.agent.host.discovery.cards import Scanner
from rackweave.agent.jobs.policy import JobRefused

MOUNT_POINT = Path("/run/rackweave-drive")
_LABEL = "rackweave-tmp"
_JOB_MOUNT_OPTIONS = "noatime,nosuid,nodev,noexec,noinit_itable"
_formatting = threading.Lock()  # A job and a login may each find the same drive blank.


class DriveRefused(Exception):
    """A drive cannot be used as scratch. The message goes to the user."""


class Disk(NamedTuple):
    """A drive's largest namespace."""

    size: int
    device: Path
    identity: str


def run(*command: str | Path, allowed: Collection[int] = (0,)) -> str:
    try:
        return programs.run(*map(str, command), seconds=None, allowed=allowed)
    except programs.ProgramFailed as error:
        raise DriveRefused(f"{command[0]} failed: {error.why}") from None


def disks(identities: Collection[str], root: Path = Path("/")) -> list[Disk]:
    """Find these drives on the host, the largest first."""
    found = [
        Disk(disk[1], root / "dev" / disk[0], card.identity)
        for card in Scanner(root, ask_nvml=dict).scan()
        if card.identity in identities and (disk := card.largest_disk)
    ]
    return sorted(found, reverse=True)


def _marks(device: Path) -> dict[str, str]:
    return contents.marks(run("blkid", *contents.PROBE, device, allowed=contents.PROBED))


def is_scratch(device: Path) -> bool:
    """Whether the device has a file system that `format_if_blank` made."""
    marks = _marks(device)
    return (marks.get("TYPE"), marks.get("LABEL")) == ("ext4", _LABEL)


def format_if_blank(device: Path, *options: str) -> None:
    """Make a scratch file system, unless there is one. A device with other data is refused."""
    with _formatting:
        if is_scratch(device):
            return
        if what := contents.kind_of_data(_marks(device)):
            raise DriveRefused(f"{device} is not blank ({what} data), so it was left alone")
        run("mkfs.ext4", "-q", "-m0", *options, "-Enodiscard", "-L", _LABEL, device)


@contextlib.contextmanager
def _refusing_the_job(way_out: str = "") -> Iterator[None]:
    try:
        yield
    except DriveRefused as error:
        raise JobRefused(f"drive_as_scratch: {error}{way_out}") from None


def unmount() -> None:
    """Unmount a job's scratch drive, if it is mounted. A killed agent may have left it so."""
    if MOUNT_POINT.is_mount():
        with _refusing_the_job():
            run("umount", MOUNT_POINT)


@contextlib.contextmanager
def mounted(identities: Sequence[str]) -> Iterator[Path]:
    """Mount the largest of these drives while a job runs. Format it if it is blank."""
    unmount()
    if not (found := disks(identities)):
        raise JobRefused(
            "drive_as_scratch: the node has no pooled drive that this host verified and that was "
            "blank when the composition got it"
        )
    with _refusing_the_job("; erase it, or mount it and give the agent that --scratch"):
        format_if_blank(found[0].device, "-O^has_journal")
    MOUNT_POINT.mkdir(exist_ok=True)
    with _refusing_the_job():
        run("mount", "-t", "ext4", "-o", _JOB_MOUNT_OPTIONS, found[0].device, MOUNT_POINT)
    try:
        yield MOUNT_POINT
    finally:
        with contextlib.suppress(JobRefused):  # A failure is reported at the release.
            unmount()
