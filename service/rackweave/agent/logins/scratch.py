"""Mounting a pooled drive as scratch space for the people who log in."""

import os
from collections.abc import Sequence
from pathlib import Path

from rackweave.agent.host.detaching import usage
from rackweave.agent.jobs import scratch_drive
from rackweave.agent.jobs.scratch_drive import Disk, DriveRefused
from rackweave.domain.logins.login_orders import ScratchDrive
from rackweave.domain.logins.logins import SCRATCH_PATH

_PATH = Path(SCRATCH_PATH)
# New files get the project's group, and only a file's owner may remove it from the top folder.
_MODE = 0o3770


def is_mounted() -> bool:
    """Reads the mount table, since a look at the path itself fails once the drive has died."""
    mounts = Path("/proc/self/mountinfo").read_text(errors="replace").splitlines()
    return any(line.split()[4] == str(_PATH.parent.resolve() / _PATH.name) for line in mounts)


def prepare(drives: Sequence[ScratchDrive], root: Path) -> Disk:
    """Choose the drive that is scratch already. If there is none, format the largest blank one."""
    may_format = {drive.identity: drive.may_format for drive in drives}
    if not (disks := scratch_drive.disks(may_format, root)):
        raise DriveRefused("the host does not see the drive")
    for disk in disks:
        if scratch_drive.is_scratch(disk.device):
            return disk
    if not (blank := [disk for disk in disks if may_format[disk.identity]]):
        raise DriveRefused(
            "the drive was kept with its data, which is not a scratch file system, so it was left "
            "alone"
        )
    scratch_drive.format_if_blank(blank[0].device)
    return blank[0]


def mount(disk: Disk, gid: int) -> None:
    _PATH.mkdir(parents=True, exist_ok=True)
    options = "noatime,nosuid,nodev,errors=remount-ro"
    scratch_drive.run("mount", "-t", "ext4", "-o", options, disk.device, _PATH)
    os.chown(_PATH, 0, gid)
    _PATH.chmod(_MODE)


def unmount() -> None:
    if not is_mounted():
        return
    try:
        scratch_drive.run("umount", _PATH)
    except DriveRefused:
        if users := ", ".join(usage.working_in(Path("/"), _PATH)):
            raise DriveRefused(f"{_PATH} is in use by {users}") from None
        raise
