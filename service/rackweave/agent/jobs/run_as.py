"""A program that drops from root to a project's account, and then executes the job's command.

Python, or a folder that the admin gave the project, may lie below one that only root can enter,
such as /root. The job then gets a mount namespace in which that folder holds nothing else.
"""

import ctypes
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rackweave.agent.jobs.accounts import Account

_CLONE_NEWNS = 0x20000
_MS_BIND, _MS_REC, _MS_SLAVE = 0x1000, 0x4000, 0x80000
_PR_SET_NO_NEW_PRIVS = 38
_libc = ctypes.CDLL(None, use_errno=True)


def _check(status: int) -> None:
    if status != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _mount(source: str, target: Path, flags: int, options: bytes | None = None) -> None:
    _check(_libc.mount(source.encode(), bytes(target), b"tmpfs", ctypes.c_ulong(flags), options))


def python_paths() -> Iterator[Path]:
    """The folders that this Python and its packages are in."""
    yield from (Path(sys.prefix), Path(sys.base_prefix))
    # The first entry is only the folder that we were started in, or from.
    for folder in map(Path, sys.path[0 if sys.flags.safe_path else 1 :]):
        yield folder
        if folder.is_dir():  # Some installers link to packages instead of copying them.
            yield from filter(Path.is_symlink, folder.iterdir())


def _closed_parent(path: Path, account: Account) -> Path | None:
    above = filter(Path.exists, reversed(path.parents))
    return next((folder for folder in above if not account.has_access(folder, os.X_OK)), None)


def _make_reachable(given: Iterable[Path], account: Account) -> None:
    """Make the folders reachable for the account, by bind mounts in a new mount namespace."""
    forms = {form for path in given if path.is_dir() for form in (path, path.resolve())}
    paths = sorted(path for path in forms if _closed_parent(path, account))
    if not paths:
        return
    if _libc.unshare(_CLONE_NEWNS) != 0:
        raise OSError(
            f"it cannot enter {_closed_parent(paths[0], account)} to reach {paths[0]}, and the "
            "agent may not make a mount namespace; open that folder with `chmod o+x`"
        )
    _mount("none", Path("/"), _MS_REC | _MS_SLAVE)  # Our mounts must not show on the host.
    handles = {path: os.open(path, os.O_PATH) for path in paths}
    for path, handle in handles.items():
        while closed := _closed_parent(path, account):
            _mount("rackweave", closed, 0, b"mode=755")
        if not path.exists():
            path.resolve().mkdir(parents=True)
            _mount(f"/proc/self/fd/{handle}", path, _MS_BIND | _MS_REC)


def _exec_as(account: Account, paths: Sequence[str], home: str, command: Sequence[str]) -> None:
    os.umask(0o022)
    _make_reachable([*python_paths(), Path(home), *map(Path, paths)], account)
    _check(_libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    os.setgroups(account.groups)
    os.setgid(account.gid)
    os.setuid(account.uid)
    os.umask(0o077)  # Protects the files that the job leaves in shared places, such as /dev/shm.
    os.chdir(home)
    identity = {"HOME": home, "USER": account.name, "LOGNAME": account.name}
    os.execve(command[0], list(command), os.environ | identity)


def main() -> None:
    task = json.loads(sys.argv[1])
    account = Account(**task["account"])
    try:
        _exec_as(account, task["paths"], task["home"], sys.argv[2:])
    except OSError as error:
        sys.exit(f"error: cannot run as {account.name} (user id {account.uid}): {error}")


if __name__ == "__main__":
    main()
