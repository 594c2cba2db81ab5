"""Confining a job with the host's own tools. Each of them executes the next:

- `systemd-run --scope` makes a cgroup, which limits memory, tasks and devices;
- `bwrap` makes a file tree that holds only what is listed here, and hides other processes;
- `setpriv` drops from root to the project's account.

The first three run as root, so no argument or variable of theirs may be the user's choice.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rackweave.agent.host import programs
from rackweave.agent.jobs.accounts import Account
from rackweave.agent.jobs.policy import JobRefused
from rackweave.agent.jobs.run_as import python_paths

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys")
# DNS is often set up by a link into /run, and NCCL asks these daemons about NVIDIA's GPUs.
_FROM_RUN = ("/etc/resolv.conf", "/run/nvidia-persistenced", "/run/nvidia-fabricmanager")
_AGENT_SETTINGS = Path("/etc/rackweave")
_LIMITS = ("MemoryMax=90%", "MemorySwapMax=0", "TasksMax=75%", "DevicePolicy=closed")
# When the kernel kills a script for its memory, systemd must not stop the launcher, which reports
# that. Delegation has this effect, and unlike OOMPolicy every version takes it for a scope.
_SURVIVES_AN_OOM_KILL = "Delegate=yes"


@dataclass(frozen=True)
class Access:
    """What a job may reach, besides the host's programs and libraries."""

    read_only: Sequence[Path] = ()
    writable: Sequence[tuple[Path, Path]] = ()
    """Each folder's path on the host, and its path as the job sees it."""
    replaced: Sequence[tuple[Path, Path]] = ()
    """Each file's path on the host, and the file in whose place the job reads it."""
    hidden: Sequence[Path] = ()
    """Folders that look empty, even if they lie in one that the job may read."""
    devices: Sequence[Path] = ()


@dataclass(frozen=True)
class Confinement:
    account: Account | None
    has_cgroup: bool = True
    has_namespaces: bool = True

    @classmethod
    def for_host(cls, account: Account | None, trust_jobs: bool) -> "Confinement":
        """Return the whole confinement or, if jobs are trusted, as much as works on this host."""
        whole = cls(account)
        if (problem := whole.problem()) is None:
            return whole
        if not trust_jobs:
            raise JobRefused(
                f"this host cannot confine a job: {problem}. Its agent must run as root, with "
                "systemd and bubblewrap, or else be started with --trust-jobs"
            )
        partial = replace(whole, has_cgroup=False)
        return replace(partial, has_namespaces=False) if partial.problem() else partial

    def problem(self) -> str | None:
        """Try the confinement on a program that does nothing, and say why it fails, if it does."""
        if self.has_cgroup and self.account is None:
            return "the agent is not root"
        try:
            env = {"PATH": os.environ.get("PATH", os.defpath)}
            programs.run(*self.command(["true"], Access()), env=env, cwd="/")
        except programs.ProgramFailed as error:
            return error.why
        return None

    def command(self, command: Sequence[str], access: Access) -> list[str]:
        account = self.account
        if not self.has_namespaces:
            paths = [*access.read_only, *(path for path, _ in access.writable)]
            return account.command(command, paths, Path("/")) if account else list(command)
        return [
            *(_in_a_cgroup(access.devices) if self.has_cgroup else ()),
            *_in_namespaces(access),
            *(_as_account(account) if account else ()),
            *command,
        ]


def _in_a_cgroup(devices: Sequence[Path]) -> list[str]:
    properties = [
        *_LIMITS,
        _SURVIVES_AN_OOM_KILL,
        *(f"DeviceAllow={device} rw" for device in devices),
    ]
    return [
        *("systemd-run", "--scope", "--quiet", "--collect", "--description=Rackweave job"),
        *(f"--property={each}" for each in properties),
        "--",
    ]


def _in_namespaces(access: Access) -> list[str]:
    # When bwrap's first process dies, the kernel kills all the others in its PID namespace.
    arguments = ["bwrap", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session"]
    arguments += ["--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm"]
    for device in access.devices:
        arguments += ["--dir", str(device.parent), "--dev-bind", str(device), str(device)]
    arguments += _mounts(access)
    for file, in_place_of in access.replaced:
        arguments += ["--ro-bind", str(file), str(in_place_of)]
    return [*arguments, "--chdir", "/", "--"]


def _mounts(access: Access) -> Iterator[str]:
    """List bwrap's mounts, outer folders first, so that the rule for an inner one wins."""
    libraries = filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    given = [*map(Path, (*_SYSTEM, *_FROM_RUN, *libraries)), *python_paths(), *access.read_only]
    readable = {form for path in given if path.exists() for form in (path, path.resolve())}
    readable.add(Path(sys.executable).resolve())
    hidden = {path.resolve() for path in (_AGENT_SETTINGS, *access.hidden) if path.is_dir()}
    writable = {inside: outside for outside, inside in access.writable}
    shown: dict[Path, bool] = {}
    for path in sorted(readable | hidden | writable.keys()):
        is_visible = next((shown[above] for above in path.parents if above in shown), False)
        # bwrap would make a missing parent with a mode that only root can enter.
        parent = () if is_visible else ("--perms", "755", "--dir", str(path.parent))
        if path in writable:
            yield from (*parent, "--bind", str(writable[path]), str(path))
            shown[path] = writable[path] == path
        elif path in readable:
            if not is_visible:
                yield from (*parent, "--ro-bind", str(path), str(path))
            shown[path] = True
        elif is_visible:
            yield from ("--tmpfs", str(path))
            shown[path] = False


def _as_account(account: Account) -> list[str]:
    groups = ",".join(map(str, {account.gid, *account.groups}))
    return [
        *("setpriv", f"--reuid={account.uid}", f"--regid={account.gid}", f"--groups={groups}"),
        *("--inh-caps=-all", "--no-new-privs", "--"),
    ]
