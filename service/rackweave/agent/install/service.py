"""The agent's service under systemd."""

import stat
import sysconfig
from pathlib import Path

from rackweave.agent.host.programs import run
from rackweave.common import durable
from rackweave.domain.errors import Code, Refusal

NAME = "rackweave-agent.service"
UNIT = Path("/etc/systemd/system", NAME)
_USUAL_PROGRAM = "/opt/rackweave/bin/rackweave"


def unit() -> str:
    """The unit that came with this installation, made to run this installation's program."""
    program = Path(sysconfig.get_path("scripts"), "rackweave")
    for path in (program, *program.parents):
        # systemd runs it as root at every boot, so whoever can change it can become root.
        if _others_can_change(path):
            raise Refusal(
                Code.FORBIDDEN,
                f"{path} can be changed by others than root, and the agent runs as root; "
                "install Rackweave as root, in /opt/rackweave",
            )
    shipped = Path(sysconfig.get_path("data"), "share/rackweave", NAME).read_text()
    return shipped.replace(_USUAL_PROGRAM, f'"{program}"')


def _others_can_change(path: Path) -> bool:
    status = path.stat()
    others = stat.S_IWOTH | (stat.S_IWGRP if status.st_gid else 0)
    return bool(status.st_uid or (status.st_mode & others and not status.st_mode & stat.S_ISVTX))


def install(path: Path, contents: bytes, mode: int) -> bool:
    """Give a file these contents and this mode. Returns whether its contents had to change."""
    is_new = not path.exists() or path.read_bytes() != contents
    if is_new:
        with durable.replacing(path) as file:
            file.write(contents)
    path.chmod(mode)
    return is_new


def state() -> str:
    """Such as `active` or `failed`. Raises ProgramFailed on a host that systemd does not run."""
    return run("systemctl", "show", "--value", "--property=ActiveState", NAME).strip()


def is_enabled() -> bool:
    return run("systemctl", "show", "--value", "--property=UnitFileState", NAME) == "enabled\n"


def enable() -> None:
    """Start it at every boot. This also makes systemd read the unit again."""
    run("systemctl", "enable", NAME)


def restart() -> None:
    run("systemctl", "restart", NAME)
