"""What a confinement needs in order to run the host's Apptainer.

The agent never opens an image. Apptainer runs inside the confinement, as the job's account.
"""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from rackweave.agent.host import programs
from rackweave.agent.jobs.accounts import Account
from rackweave.agent.jobs.policy import JobRefused
from rackweave.agent.user_jobs.confinement import Access

_FUSE = Path("/dev/fuse")  # Without root, Apptainer mounts an image with squashfuse.
_PASSWD = Path("/etc/passwd")


def problem() -> str | None:
    """Say why this host cannot run images, if it cannot."""
    if shutil.which("apptainer") is None:
        return "`apptainer` is not on the agent's PATH"
    return None if _FUSE.exists() else f"there is no {_FUSE}; load the module `fuse`"


@dataclass(frozen=True)
class Apptainer:
    program: Path
    folders: list[Path]

    @classmethod
    def find(cls) -> Self:
        try:
            lines = programs.run("apptainer", "buildcfg").splitlines()
        except programs.ProgramFailed as error:
            raise JobRefused(f"this host cannot run images: {error}") from None
        paths = {name: Path(value) for name, _, value in (line.partition("=") for line in lines)}
        folders = [paths[n] for n in ("BINDIR", "LIBEXECDIR", "APPTAINER_CONFDIR", "SESSIONDIR")]
        return cls(paths["BINDIR"] / "apptainer", [*folders, paths["BINDIR"].with_name("lib")])

    def added_to(self, access: Access, account: Account | None, top: Path, home: Path) -> Access:
        """`top` is a folder of the agent's that lasts as long as the job."""
        files = []
        if account:
            # Apptainer refuses a user id that has no name.
            entry = f"{account.name}:x:{account.uid}:{account.gid}::{home}:/bin/sh\n"
            (passwd := top / "passwd").write_bytes(os.fsencode(entry) + _PASSWD.read_bytes())
            passwd.chmod(0o644)
            files.append((passwd, _PASSWD))
        return replace(
            access,
            read_only=[*access.read_only, *filter(Path.exists, self.folders)],
            replaced=files,
            devices=[*access.devices, _FUSE],
        )
