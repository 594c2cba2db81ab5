"""Copying a data set to the node's own drive, where it stays for the composition's next runs."""

import ctypes
import os
import shutil
import stat
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rackweave.workloads import mounts
from rackweave.workloads.order import Folder, WorkloadError

# Shared file systems give their bandwidth only to many readers at once.
_COPIERS = 16
_SLICE = 4096
_BLOCK = 4096
_NEWS_SECONDS = 2


def place(
    files: Sequence[str], order: dict[str, Any], folder: Folder
) -> tuple[list[str], dict[str, Any]]:
    """Where to read each file from, and what the result should say about it."""
    if order.get("staging") != "staged":
        return list(files), mounts.facts(Path(files[0]))
    started = time.monotonic()
    shelf = Path(order["scratch"]) / "staged"
    shelf.mkdir(exist_ok=True)
    copies = [f"{shelf}{file}" for file in files]
    pairs = dict(zip(copies, files, strict=True))
    with ThreadPoolExecutor(_COPIERS) as pool:
        due: dict[str, int] = {}
        for part in _slices(list(pairs)):
            sizes = pool.map(lambda copy: _bytes_to_copy(pairs[copy], copy), part)
            due |= {copy: size for copy, size in zip(part, sizes, strict=True) if size is not None}
        _make_room(shelf, due, keep=pairs.keys() - due.keys())
        _copy_all(pool, due, pairs, folder)
    _flush(shelf)
    seconds = time.monotonic() - started
    print(f"staged {len(due):,} files and reused {len(pairs) - len(due):,} in {seconds:.1f} s")
    return copies, {
        **mounts.facts(shelf),
        "staged_files": len(due),
        "staged_bytes": sum(due.values()),
        "reused_files": len(pairs) - len(due),
        "staging_seconds": round(seconds, 3),
    }


def _slices(items: list[str]) -> list[list[str]]:
    """A pool holds a future for every item that it is given, and ImageNet has a million."""
    return [items[start : start + _SLICE] for start in range(0, len(items), _SLICE)]


def _bytes_to_copy(source: str, copy: str) -> int | None:
    """None if the copy is current."""
    try:
        original = Path(source).stat()
    except OSError:
        return 0
    try:
        held = Path(copy).stat()
    except OSError:
        return original.st_size
    same = (held.st_size, held.st_mtime_ns) == (original.st_size, original.st_mtime_ns)
    return None if same and stat.S_ISREG(held.st_mode) else original.st_size


def _make_room(shelf: Path, due: dict[str, int], keep: set[str]) -> None:
    needed = sum(size + _BLOCK for size in due.values())
    if needed > shutil.disk_usage(shelf).free:
        for directory, _, names in os.walk(shelf):
            for path in (Path(directory, name) for name in names):
                if str(path) not in keep:
                    path.unlink()
    if needed > (free := shutil.disk_usage(shelf).free):
        raise WorkloadError(
            f"staging: the data needs {needed / 2**20:,.0f} MiB more, and "
            f"{mounts.describe(shelf)} has {free / 2**20:,.0f} MiB free; read it in place"
        )


def _copy_all(
    pool: ThreadPoolExecutor, due: dict[str, int], sources: dict[str, str], folder: Folder
) -> None:
    total, files, done, told = sum(due.values()), 0, 0, 0.0
    for part in _slices(list(due)):
        for copy in pool.map(lambda copy: _copy(sources[copy], copy), part):
            files, done = files + 1, done + due[copy]
            if time.monotonic() - told > _NEWS_SECONDS or files == len(due):
                told = time.monotonic()
                folder.progress("staging", files, len(due))
                print(f"staging: {files:,} of {len(due):,} files, {done / max(total, 1):.0%}")


def _copy(source: str, copy: str) -> str:
    """The time is set last, so a copy that was cut short never passes for current."""
    target = Path(copy)
    try:
        target.unlink(missing_ok=True)
        if not os.access(source, os.R_OK):
            return copy  # Its reader will skip it, as it would have in place.
        before = Path(source).stat()
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
        os.utime(target, ns=(before.st_atime_ns, before.st_mtime_ns))
    except OSError as error:
        raise WorkloadError(f"staging: cannot copy {source}: {error.strerror}") from None
    return copy


def _flush(shelf: Path) -> None:
    """Or the drive would still be writing while the run measures its reading."""
    if sys.platform == "linux":
        descriptor = os.open(shelf, os.O_RDONLY)
        ctypes.CDLL(None).syncfs(descriptor)
        os.close(descriptor)
