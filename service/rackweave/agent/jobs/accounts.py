"""The unprivileged account that a root agent gives each project."""

import grp
import hashlib
import json
import os
import pwd
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

# Above the ids that systemd and SSSD give out, and below 2**31, which some programs cannot take.
UIDS = range(2_010_000_000, 2_140_000_000)
# The device files of AMD and Intel GPUs, and on some systems NVIDIA's, belong to these groups.
_GPU_GROUPS = ("render", "video")


@dataclass(frozen=True)
class Account:
    name: str
    uid: int
    gid: int
    groups: Sequence[int]

    def command(self, command: Sequence[str], paths: Iterable[Path], home: Path) -> list[str]:
        """Wrap `command` so that root runs it as this account, in the folder `home`.

        The account can reach `paths` even if it may not enter a folder above them.
        """
        task = {"account": asdict(self), "paths": [*map(str, paths)], "home": str(home)}
        return [
            sys.executable,
            "-P",
            "-m",
            "rackweave.agent.jobs.run_as",
            json.dumps(task),
            *command,
        ]

    def has_access(self, path: Path, wanted: int) -> bool:
        """Whether the path's own mode grants `wanted`, a sum of os.R_OK, os.W_OK and os.X_OK."""
        found = path.stat()
        in_group = found.st_gid in (self.gid, *self.groups)
        shift = 6 if found.st_uid == self.uid else 3 if in_group else 0
        return found.st_mode >> shift & wanted == wanted

    def take_ownership(self, folder: Path, mode: int) -> None:
        """Give the folder to this account. Fails if someone has replaced it with a symlink."""
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            os.fchown(descriptor, self.uid, self.gid)
            os.fchmod(descriptor, mode)
        finally:
            os.close(descriptor)


@dataclass(frozen=True)
class Accounts:
    registry: Path
    """A folder that records which project or person has which user id."""
    users: Mapping[str, str] = field(default_factory=dict)
    """Existing user names by project, where the host's admin has set `--job-user`."""

    def of(self, project: str, project_id: str) -> Account | None:
        """Return the project's account, or None if the agent is not root and cannot switch user."""
        if os.geteuid() != 0:
            return None
        devices = gpu_groups()
        if (name := self.users.get(project)) is not None:
            try:
                user = pwd.getpwnam(name)
            except KeyError:
                raise OSError(f"the agent's --job-user {name} no longer exists") from None
            groups = [*os.getgrouplist(name, user.pw_gid), *devices]
            return Account(name, user.pw_uid, user.pw_gid, groups)
        uid = self.uid_of(project_id)
        return Account(f"rackweave-{project}", uid, uid, devices)

    def uid_of(self, key: str) -> int:
        """Derive a uid from a project's or a person's id.

        A volume's files then have the same owner on every host.
        """
        self.registry.mkdir(mode=0o700, parents=True, exist_ok=True)
        index = int.from_bytes(hashlib.sha256(key.encode()).digest())
        while True:
            uid = UIDS[index % len(UIDS)]
            entry = self.registry / str(uid)
            with suppress(FileExistsError):
                entry.symlink_to(key)
            if str(entry.readlink()) == key:
                return uid
            index += 1


def gpu_groups() -> list[int]:
    """The ids of the groups that an account needs in order to open this host's GPUs."""
    found = []
    for group in _GPU_GROUPS:
        with suppress(KeyError):
            found.append(grp.getgrnam(group).gr_gid)
    return found


def private_folder(folder: Path, account: Account | None) -> Path:
    """Make a folder that only this account's jobs can enter."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if account is not None:
        account.take_ownership(folder, 0o700)
    return folder
