"""Removing what login accounts have left outside their home folders."""

from collections.abc import Collection
from pathlib import Path

import psutil

from rackweave.agent.host.discovery.pci import read
from rackweave.agent.host.programs import run
from rackweave.agent.logins.record import Admission, LoginError

# Crontabs and `at` jobs are files that belong to their user.
_SPOOLS = ("/var/spool/cron", "/var/spool/at")
_LINGERING = Path("/var/lib/systemd/linger")
_OPEN_TO_ALL = ("/tmp", "/var/tmp", "/var/crash", "/dev/shm", "/dev/mqueue", "/run/lock")
_IPCRM_FLAGS = {"shm": "-m", "msg": "-q", "sem": "-s"}


def cancel_scheduled_work(admissions: Collection[Admission]) -> None:
    """Remove the accounts' crontabs and `at` jobs, and stop systemd from starting their units."""
    _delete_files(admissions, _SPOOLS)
    for admission in admissions:
        (_LINGERING / admission.account).unlink(missing_ok=True)


def unmount_fuse(admissions: Collection[Admission]) -> None:
    """Remove mounts such as sshfs's. Their processes are dead, but they would block a delete."""
    owners = {f"user_id={each.uid}" for each in admissions}
    for mount in reversed(psutil.disk_partitions(all=True)):
        if mount.fstype.startswith("fuse") and owners & set(mount.opts.split(",")):
            run("umount", "--lazy", "--no-canonicalize", "--internal-only", mount.mountpoint)


def remove_temporary_files(admissions: Collection[Admission]) -> None:
    """Remove the accounts' files from the folders that all can write, and their shared memory."""
    _delete_files(admissions, _OPEN_TO_ALL)
    uids = {str(each.uid) for each in admissions}
    for kind, flag in _IPCRM_FLAGS.items():
        headings, *rows = map(str.split, read(Path("/proc/sysvipc", kind)).split("\n"))
        for row in rows:
            if row[headings.index("cuid")] in uids:
                run("ipcrm", flag, row[1])


def _delete_files(admissions: Collection[Admission], folders: Collection[str]) -> None:
    present = [folder for folder in folders if Path(folder).is_dir()]
    if not (admissions and present):
        return
    owned = " -o ".join(f"-uid {each.uid}" for each in admissions).split()
    find = ("find", "-H", *present, "-xdev", "-mindepth", "1", "(", *owned, ")")
    # find also fails for what is not ours to mend, such as a folder that has another's file in it.
    # So we go by what is left.
    run(*find, "-delete", seconds=None, allowed=(0, 1))
    if left := run(
        *find, "!", "-type", "d", "-printf", "%H", "-quit", seconds=None, allowed=(0, 1)
    ):
        raise LoginError(f"a file in {left} cannot be removed")
