"""The accounts that people log in to: those that the agent makes, and those of a directory.

Each person has an account of their own, so that one person's access and processes can be ended
while the others work on. All are in the project's group, which opens its volumes and scratch drive.
"""

import grp
import itertools
import pwd
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from rackweave.agent.host.programs import run
from rackweave.agent.jobs.accounts import UIDS, Accounts, gpu_groups
from rackweave.agent.logins.record import LOWEST_UID, Admission, LoginError
from rackweave.domain.logins import names
from rackweave.domain.logins.login_orders import LoginPerson

PREFIX = "rw-"
"""Begins the name of each account that the agent makes. sshd's drop-in matches it."""
HOMES = Path("/var/lib/rackweave-homes")
_NOBODY = 65_534
_GROUP = "rackweave-project"


def _entry(name: str) -> pwd.struct_passwd | None:
    with suppress(KeyError):
        return pwd.getpwnam(name)
    return None


def _group() -> grp.struct_group | None:
    with suppress(KeyError):
        return grp.getgrnam(_GROUP)
    return None


def plan_own(person: LoginPerson, accounts: Accounts, taken: Collection[str]) -> Admission:
    """Choose a name and a user id for a person's account: `rw-ada` for ada@example.org."""
    uid = accounts.uid_of(person.id)
    with suppress(KeyError):
        if not (found := pwd.getpwuid(uid).pw_name).startswith(PREFIX):
            raise LoginError(f"your user id {uid} is already that of the account {found}")
        return Admission(user=person.name, directory_account=None, account=found, uid=uid)
    stem = PREFIX + re.sub(r"[^a-z0-9]+", "-", person.name.partition("@")[0])[:24]
    choices = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    name = next(name for name in choices if name not in taken and not _entry(name))
    return Admission(user=person.name, directory_account=None, account=name, uid=uid)


def find_in_directory(user: str, name: str) -> Admission:
    entry = _entry(name)
    if entry is None or not re.fullmatch(names.ACCOUNT, entry.pw_name):
        raise LoginError(f"it knows no account {name}")
    if entry.pw_uid < LOWEST_UID or entry.pw_uid == _NOBODY or entry.pw_uid in UIDS:
        raise LoginError(f"{name} is a system account, which is never admitted")
    return Admission(user=user, directory_account=name, account=entry.pw_name, uid=entry.pw_uid)


def make_group(gid: int) -> None:
    """Give the project's group id a name. With `--job-user` it has another already."""
    if (group := _group()) is None or group.gr_gid != gid:
        # `groupmod` would also change every account of the host that has the old group id.
        _delete_group()
        run("groupadd", "--non-unique", "--gid", str(gid), _GROUP)


def _delete_group() -> None:
    if _group():
        run("groupdel", "--force", _GROUP)


def set_group_members(admissions: Collection[Admission]) -> None:
    """Put these directory accounts in the group. It is the primary group of our own accounts."""
    members = sorted(each.account for each in admissions if not each.is_ours)
    if (group := _group()) and sorted(group.gr_mem) != members:
        run("gpasswd", "--members", ",".join(members), _GROUP)


def create(admission: Admission) -> None:
    if not admission.is_ours or _exists(admission):
        return
    HOMES.mkdir(exist_ok=True)
    run(
        "useradd",
        "--system",  # Such an account gets no subordinate ids, under which processes could hide.
        "--no-log-init",
        f"--uid={admission.uid}",
        f"--gid={_GROUP}",
        f"--groups={','.join(map(str, gpu_groups()))}",
        "--password=*",  # No password fits, but sshd does not take the account as locked.
        "--shell=/bin/bash",
        f"--home-dir={HOMES / admission.account}",
        "--create-home",
        "--key=HOME_MODE=0700",
        admission.account,
    )


def _exists(admission: Admission) -> bool:
    entry = _entry(admission.account)
    return entry is not None and entry.pw_uid == admission.uid


def delete(admission: Admission) -> None:
    """Delete an account that the agent made, but not its home folder."""
    if admission.is_ours and _exists(admission):
        run("userdel", "--force", admission.account)


def delete_homes_and_group() -> None:
    run("rm", "-rf", "--one-file-system", *map(str, HOMES.glob("*")), seconds=None)
    _delete_group()
