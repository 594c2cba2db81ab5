"""The files that jobs keep on a host, and removing them before the next project comes."""

import errno
import hashlib
import logging
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from rackweave.agent.host import programs
from rackweave.agent.jobs.accounts import Account, private_folder
from rackweave.agent.jobs.policy import JobRefused
from rackweave.domain.common.ids import is_id

log = logging.getLogger(__name__)

_MAX_PROBLEMS = 5


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _is_ours(folder: Path) -> bool:
    """Looks only once, since people who log in could swap a folder of theirs for a link."""
    try:
        found = folder.lstat()
    except FileNotFoundError:
        return False
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid()


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (RecursionError, PermissionError):
        # A job may nest folders deeper than Python can follow, or make them read-only.
        for command in (("chmod", "-R", "u+rwX"), ("rm", "-rf")):
            with suppress(programs.ProgramFailed):
                programs.run(*command, "--", str(folder), seconds=None)
        if folder.exists():
            raise OSError(errno.ENOTEMPTY, os.strerror(errno.ENOTEMPTY)) from None


class Scratch:
    """A host's scratch folders: one per composition, and temporary ones that last for one job."""

    def __init__(self, roots: Sequence[Path], fabric: str, host: str, data_dir: Path) -> None:
        self._roots = roots
        # The name depends on the host, since several hosts may share one file system.
        self._name = f"rackweave-{_digest(f'{fabric}/{host}')[:12]}"
        # This one also depends on the agent, since two sandboxes share host names and /tmp.
        self._prefix = f"rackweave-job-{_digest(f'{fabric}/{host}/{data_dir}')[:6]}"

    def folder_for(self, root: Path, composition_id: str, account: Account | None) -> Path:
        if not is_id(composition_id):
            raise JobRefused("the server named no composition to keep scratch files for")
        ours = root / self._name
        ours.mkdir(mode=0o755, exist_ok=True)
        if not _is_ours(ours):
            raise JobRefused(f"{ours} is not the agent's own folder; remove it")
        return private_folder(ours / composition_id, account)

    @contextmanager
    def temporary(self, account: Account | None, root: Path | None = None) -> Iterator[Path]:
        """Make a folder for one job. If it cannot be removed, `clean` reports that later."""
        folder = Path(tempfile.mkdtemp(prefix=self._prefix, dir=root))
        try:
            yield private_folder(folder, account)
        finally:
            with suppress(OSError):
                _remove(folder)

    def clean(self, keep: str | None) -> list[str]:
        """Remove all scratch folders but `keep`'s, and return any problems. Call between jobs."""
        problems = []
        for root in (*self._roots, Path(tempfile.gettempdir())):
            try:
                folders = self._folders_in(root)
            except OSError as error:
                problems.append(f"cannot look for scratch files in {root}: {error.strerror}")
                continue
            for folder in (folder for folder in folders if folder.name != keep):
                log.info("removing the scratch files in %s", folder)
                try:
                    _remove(folder)
                except OSError as error:
                    # Leave out the file's own name, which the next project must not learn.
                    problems.append(f"cannot remove the scratch folder {folder}: {error.strerror}")
        return problems[:_MAX_PROBLEMS]

    def _folders_in(self, root: Path) -> list[Path]:
        found = [path for path in root.iterdir() if path.name.startswith(self._prefix)]
        if root in self._roots and _is_ours(ours := root / self._name):
            found += [path for path in ours.iterdir() if is_id(path.name)]
        return sorted(filter(_is_real_folder, found))


@contextmanager
def compile_cache(folder: Path, account: Account | None, limit_bytes: int) -> Iterator[Path | None]:
    """Provide a project's compile cache, or None if the folder cannot be created.

    A cache that has outgrown its limit is emptied completely, since its files refer to each other.
    """
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        private_folder(folder, account)
    except OSError as error:
        log.warning("this job has no compile cache: %s", error)
        yield None
        return
    try:
        yield folder
    finally:
        if _bytes_in(folder) > limit_bytes:
            log.info("emptying %s, which is over the limit for a compile cache", folder)
            with suppress(OSError):
                _remove(folder)


def _bytes_in(folder: Path) -> int:
    sizes = {}  # By inode, since uv links its cached files into each environment.
    try:
        for directory, _, names in os.walk(folder):
            for name in names:
                with suppress(OSError):
                    found = Path(directory, name).lstat()
                    sizes[found.st_ino] = found.st_size
    except RecursionError:
        return sys.maxsize
    return sum(sizes.values())
