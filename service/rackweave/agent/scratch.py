"""A composition's folder in scratch space, which lasts as long as it has the host."""

import hashlib
import logging
import os
import shutil
from pathlib import Path

from rackweave.agent.jobs import JobRefused
from rackweave.domain.ids import is_id

log = logging.getLogger(__name__)


def make_for(folder: Path, user: str | None) -> Path:
    """A folder that jobs can write in. Others may write in the one above, and plant a link."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if user is not None:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            shutil.chown(descriptor, user)
        finally:
            os.close(descriptor)
    return folder


class Scratch:
    def __init__(self, place: Path, fabric: str, host: str) -> None:
        # By host, since several may share one file system.
        name = hashlib.sha256(f"{fabric}/{host}".encode()).hexdigest()[:12]
        self._ours = place / f"rackweave-{name}"

    def _is_ours(self) -> bool:
        ours = self._ours
        return ours.is_dir() and not ours.is_symlink() and ours.stat().st_uid == os.geteuid()

    def kept_for(self) -> list[str]:
        return (
            sorted(p.name for p in self._ours.iterdir() if is_id(p.name)) if self._is_ours() else []
        )

    def folder_for(self, composition_id: str, user: str | None) -> Path:
        if not is_id(composition_id):
            raise JobRefused("the server named no composition to keep scratch files for")
        self._ours.mkdir(mode=0o755, exist_ok=True)
        if not self._is_ours():
            raise JobRefused(f"{self._ours} is not the agent's own folder; remove it")
        self.tidy(composition_id)
        return make_for(self._ours / composition_id, user)

    def tidy(self, composition_id: str | None) -> None:
        """Remove what other compositions have left."""
        for name in self.kept_for():
            if name != composition_id:
                log.info("removing the scratch files of %s", name)
                shutil.rmtree(self._ours / name, ignore_errors=True)
