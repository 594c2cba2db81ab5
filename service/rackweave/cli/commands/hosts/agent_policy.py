"""Building the agent's job policy (data roots, scratch folders, users) from its settings."""

import itertools
import os
import pwd
import re
from collections import defaultdict
from pathlib import Path

from rackweave.agent.jobs.accounts import Accounts
from rackweave.agent.jobs.policy import Policy
from rackweave.domain.errors import Refusal
from rackweave.domain.hosts.agents import DataRoots
from rackweave.domain.identity.access import DEFAULT_PROJECT
from rackweave.domain.logins.login_orders import LoginMode
from rackweave.settings import AgentSettings


def policy_of(settings: AgentSettings) -> Policy:
    return Policy(
        _data_roots(settings),
        [_folder("scratch", path) for path in settings.scratch_dirs],
        settings.cache_dir,
        Accounts(settings.data_dir / "accounts", _users(settings.job_users)),
        cache_limit_bytes=round(settings.cache_limit_gib * 2**30),
        interface=settings.interface,
        allow_jobs=settings.allow_jobs,
        trust_jobs=settings.trust_jobs,
    )


def login_mode_of(settings: AgentSettings) -> LoginMode:
    if not settings.allow_logins:
        if settings.directory_accounts:
            raise Refusal.of_field("directory accounts", "needs --allow-logins too")
        return LoginMode.OFF
    return LoginMode.DIRECTORY if settings.directory_accounts else LoginMode.KEYS


def for_project(given: str) -> tuple[str, str]:
    """Split PROJECT=VALUE. A value alone is for the default project."""
    named = re.fullmatch(r"([A-Za-z0-9][A-Za-z0-9._-]{0,62})=(.+)", given, re.DOTALL)
    return (named[1], named[2]) if named else (DEFAULT_PROJECT, given)


def _folder(what: str, given: Path) -> Path:
    folder = given.expanduser().absolute()
    if not folder.is_dir() or ".." in folder.parts:
        raise Refusal.of_field(what, f"{folder} must be a folder, written without '..'")
    return folder


def _root_paths(given: Path) -> list[str]:
    """The root as given and with its links resolved, since a user may name either."""
    root = _folder("data root", given)
    return sorted({str(root), str(root.resolve())})


def _data_roots(settings: AgentSettings) -> DataRoots:
    by_project: dict[str, list[str]] = defaultdict(list)
    for project, folder in (for_project(str(given)) for given in settings.data_roots):
        by_project[project] += _root_paths(Path(folder))
    shared = [form for given in settings.shared_data_roots for form in _root_paths(given)]
    roots = DataRoots(shared, dict(by_project))
    _require_no_overlap(roots)
    return roots


def _require_no_overlap(roots: DataRoots) -> None:
    """Refuse a project's root that lies inside a shared root or another project's root."""
    for owner, folders in roots.by_project.items():
        for inner, outer in itertools.product(folders, roots.shared):
            if Path(inner).is_relative_to(outer):
                message = f"{inner} is for project {owner}, but lies in {outer}, which is shared"
                raise Refusal.of_field("data root", f"{message}; share narrower folders")
        for other, other_folders in roots.by_project.items():
            for inner, outer in itertools.product(folders, other_folders):
                if inner not in other_folders and Path(inner).is_relative_to(outer):
                    raise Refusal.of_field(
                        "data root",
                        f"{inner} is for project {owner}, but lies in {outer}, which project "
                        f"{other} may read; narrow that root, or add {other}={inner}",
                    )


def _users(given: list[str]) -> dict[str, str]:
    if given and os.geteuid() != 0:
        raise Refusal.of_field("job user", "only an agent that runs as root can change user")
    users: dict[str, str] = {}
    uids = set()
    for project, name in map(for_project, given):
        try:
            uid = pwd.getpwnam(name).pw_uid
        except KeyError:
            raise Refusal.of_field("job user", f"this host has no user {name}") from None
        if uid == 0:
            raise Refusal.of_field("job user", "jobs never run as root")
        if project in users or uid in uids:
            message = f"{project}={name}: each project needs exactly one user, of its own"
            raise Refusal.of_field("job user", message)
        users[project] = name
        uids.add(uid)
    return users
