"""Reading a job's output folder as root, while the job may be changing it.

Every path is opened one part at a time, from the folder above and without following a link. So
whatever the job swaps in, nothing outside the folder is read.
"""

import fcntl
import os
import signal
import stat
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple, Self

from pydantic import TypeAdapter, ValidationError

from rackweave.domain.user_jobs.agents import MOST_OUTPUT_FILES, RelativePath

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
_MOST_ENTRIES = 10 * MOST_OUTPUT_FILES
_CHECKPOINTS = (".pt", ".pth", ".pth.tar", ".ckpt")
_START_OF_A_ZIP = b"PK\x03\x04"
_PATH = TypeAdapter(RelativePath)


class Version(NamedTuple):
    """What tells one content of a file from the next."""

    size: int
    changed_ns: int
    inode: int

    @classmethod
    def of(cls, found: os.stat_result) -> Self:
        return cls(found.st_size, found.st_ctime_ns, found.st_ino)


@dataclass
class Listing:
    files: dict[str, Version] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    """Links, special files, and names that the server does not take."""
    is_whole: bool = True
    """False if the folder holds so much that the rest was not looked at."""


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def list(self) -> Listing:
        listing, entries, folders = Listing(), 0, [""]
        while folders:
            prefix = folders.pop()
            for name, found in self._entries(prefix):
                path, entries = prefix + name, entries + 1
                if not (is_allowed(path) and (_is_file(found) or stat.S_ISDIR(found.st_mode))):
                    listing.skipped.append(path)
                elif _is_file(found):
                    listing.files[path] = Version.of(found)
                else:
                    folders.append(f"{path}/")
                if entries > _MOST_ENTRIES:
                    listing.is_whole = False
                    return listing
        return listing

    def _entries(self, prefix: str) -> Iterator[tuple[str, os.stat_result]]:
        with self._folder_of(prefix) as folder, os.scandir(folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    yield entry.name, entry.stat(follow_symlinks=False)

    @contextmanager
    def _folder_of(self, path: str) -> Iterator[int]:
        with ExitStack() as stack:
            folder = None
            for part in (str(self.path), *path.split("/")[:-1]):
                folder = os.open(part, _FOLDER, dir_fd=folder)
                stack.callback(os.close, folder)
            assert folder is not None
            yield folder

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        with self._folder_of(path) as folder:

            def opener(name: str, _: int) -> int:
                return os.open(name, _FILE, dir_fd=folder)

            with open(path.rpartition("/")[2], "rb", opener=opener) as file:
                if not _is_file(os.fstat(file.fileno())):
                    raise OSError(f"{path} is no longer a regular file")
                yield file

    def is_cut_short(self, path: str) -> bool:
        """Whether `torch.save` began this file and did not finish it. It writes a zip archive."""
        if not path.endswith(_CHECKPOINTS):
            return False
        with self.open(path) as file, suppress(zipfile.BadZipFile):
            return _START_OF_A_ZIP.startswith(file.read(4)) and not zipfile.is_zipfile(file)
        return False

    def is_being_written(self, path: str) -> bool:
        """Whether any process has the file open for writing. Linux then refuses a read lease."""
        if sys.platform != "linux":
            return False
        with self.open(path) as file:
            # A writer that comes while we hold the lease sends us a signal. SIGIO would be fatal.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)  # Closing the file ends it.
            except OSError as error:
                return isinstance(error, BlockingIOError)  # Or else the file system has no leases.
        return False


def _is_file(found: os.stat_result) -> bool:
    return stat.S_ISREG(found.st_mode)


def is_allowed(path: str) -> bool:
    try:
        _PATH.validate_python(path)
    except ValidationError:
        return False
    return True
