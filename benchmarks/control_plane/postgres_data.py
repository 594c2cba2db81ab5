"""Setting up a private PostgreSQL on loopback. The tests use it too."""

import os
import pwd
import shutil
from pathlib import Path
from typing import Any

from benchmarks.control_plane import Failure, processes
from benchmarks.control_plane.client import LOOPBACK


def programs() -> Path | None:
    """The folder of the server's programs, which Debian keeps off the `PATH`."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


class DataFolder:
    def __init__(self, path: Path, user: str) -> None:
        if (found := programs()) is None:
            raise Failure("PostgreSQL's server programs are not installed")
        self._programs, self.path, self._user = found, path, user
        path.mkdir(parents=True, exist_ok=True)
        self.options: dict[str, Any] = {"cwd": path}
        """For `subprocess`, with any of the server's programs."""
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
            self.options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def create(self, *more: str) -> None:
        flags = [f"--username={self._user}", "--auth=trust", "--encoding=UTF8", "--no-locale"]
        command: processes.Command = [self._programs / "initdb", *flags, *more, self.path]
        processes.run("initdb", command, **self.options)

    def command(self, port: int) -> processes.Command:
        where = ["-h", LOOPBACK, "-p", str(port), "--unix_socket_directories="]
        return [self._programs / "postgres", "-D", self.path, *where]
