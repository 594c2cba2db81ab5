"""Unpacking a user's working folder.

Only regular files and folders are made, so no later member can be led out of the folder. This
does not use `extractall`, whose `data` filter Debian 12's Python lacks.
"""

import gzip
import io
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from rackweave.agent.jobs.policy import JobRefused
from rackweave.domain.user_jobs.agents import MOST_CODE_BYTES, MOST_CODE_FILES

_LONGEST_PATH = 1024
_MOST_MEMBERS = 2 * MOST_CODE_FILES  # Folders may be listed too.
MOST_ARCHIVE_BYTES = MOST_CODE_BYTES + 2048 * _MOST_MEMBERS
"""The limit on the whole tar, with its headers and padding."""
_TOO_LARGE = f"the job's code is larger than {MOST_CODE_BYTES // 2**20} MiB"


class _LimitedGzip(gzip.GzipFile):
    """Limits what is decompressed, since tarfile reads a header of any size into memory."""

    def read(self, size: int | None = io.DEFAULT_BUFFER_SIZE) -> bytes:
        if self.tell() > MOST_ARCHIVE_BYTES:
            raise JobRefused(_TOO_LARGE)
        return super().read(size)


def unpack(archive: IO[bytes], folder: Path) -> None:
    """Unpack a gzipped tar into an empty folder that no job can reach yet."""
    size, made = 0, set[PurePosixPath]()
    try:
        with _LimitedGzip(fileobj=archive, mode="rb") as plain:
            tar = tarfile.open(fileobj=plain, mode="r|")  # noqa: SIM115  It owns no file.
            for count, member in enumerate(tar, start=1):
                name = _name_of(member)
                made.update(name.parents[:-1], [name])  # One member can imply hundreds of folders.
                if max(count, len(made)) > _MOST_MEMBERS:
                    raise JobRefused(f"the job's code has more than {MOST_CODE_FILES:,} files")
                if (size := size + max(member.size, 0)) > MOST_CODE_BYTES:
                    raise JobRefused(_TOO_LARGE)
                _make(tar, member, folder / name)
    except (tarfile.TarError, OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
        raise JobRefused(f"the job's code cannot be unpacked: {error}") from None


def _name_of(member: tarfile.TarInfo) -> PurePosixPath:
    name = PurePosixPath(member.name)
    if name.is_absolute() or ".." in name.parts or len(member.name) > _LONGEST_PATH:
        raise JobRefused(f"the job's code has {member.name!r}, which is no path inside its folder")
    return name


def _make(tar: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
    if member.isdir():
        path.mkdir(parents=True, exist_ok=True)
    elif member.isreg() and (content := tar.extractfile(member)):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        path.chmod(0o755 if member.mode & 0o100 else 0o644)
    else:
        raise JobRefused(f"the job's code has {member.name!r}, which is a link or a special file")
