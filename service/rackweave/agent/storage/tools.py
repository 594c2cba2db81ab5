"""The programs and kernel modules that storage needs, and running them without hanging."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rackweave.agent.host import programs

_SERVING_PROGRAMS = ("dmsetup", "mdadm", "mkfs.ext4", "e2fsck", "resize2fs", "debugfs", "wipefs")
_SERVING_MODULES = ("dm_mod", "dm_flakey", "raid10", "raid456", "nvmet_tcp")
_loaded: set[str] = set()


class StorageError(Exception):
    """A storage operation failed. The user sees the message after a drive's or volume's name."""


def error_message(error: Exception | str) -> str:
    """Format an error for a report. Redacts host NQNs, which are credentials and occur in paths."""
    text = re.sub(r"(hosts/|hostnqn=)[^\s'\",]+", r"\1...", str(error))
    return " ".join(text.encode(errors="replace").decode().replace("\0", "").split())[:1000] or "?"


def checked(what: str, text: str, pattern: str = r"\w[\w.:-]{0,222}") -> str:
    """Validate a value from the server and return it, since it becomes a path or an option."""
    if not re.fullmatch(pattern, text, re.ASCII):
        raise StorageError(f"was ordered with {what} that this agent refuses")
    return text


def _find(program: str) -> str | None:
    return shutil.which(program, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin")


def require(*names: str) -> None:
    if missing := [program for program in names if _find(program) is None]:
        raise StorageError(f"needs {', '.join(missing)}, which this host lacks")


def run(program: str, *arguments: str | Path, seconds: float | None = 60, **options: Any) -> str:
    """Call `programs.run`, but raise StorageError."""
    require(program)
    options |= {
        "executable": _find(program),
        # Leave out the agent's token: some of these programs parse what a tenant wrote.
        "env": {k: v for k, v in os.environ.items() if k in ("PATH", "MODPROBE_OPTIONS")},
        "start_new_session": True,  # Ctrl-C must not stop one halfway.
    }
    try:
        return programs.run(program, *map(str, arguments), seconds=seconds, **options)
    except programs.ProgramFailed as error:
        how = "failed" if error.status is None else f"ended with status {error.status}"
        raise StorageError(f"is held up: {program} {how}: {error.why}") from None


def modprobe(module: str) -> None:
    if module not in _loaded and not Path("/sys/module", module).exists():
        run("modprobe", module)
    _loaded.add(module)  # One that is built in may not show in sysfs.


def write(attribute: Path, value: object) -> None:
    try:
        with attribute.open("wb", buffering=0) as file:
            file.write(f"{value}\n".encode())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(attribute)) from None


def restrict_kernel_log() -> None:
    """Let only root read the kernel log, which shows each connection's host NQN at both ends."""
    write(Path("/proc/sys/kernel/dmesg_restrict"), 1)


def _has_module(module: str) -> bool:
    try:
        if not Path("/sys/module", module).exists():
            run("modprobe", "--dry-run", module)
    except StorageError:
        return False
    return True


def lacking() -> Iterator[tuple[str, list[str]]]:
    """Yield each storage role, with the programs and modules that this host lacks for it."""
    for role, names, modules in (
        ("serving volumes", (*_SERVING_PROGRAMS, "blkid"), _SERVING_MODULES),
        ("using volumes", ("mount", "umount"), ("nvme_tcp", "ext4")),
    ):
        missing = [program for program in names if _find(program) is None]
        yield role, missing + [f"module {name}" for name in modules if not _has_module(name)]
