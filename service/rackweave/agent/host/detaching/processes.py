"""What the host's processes have open, mapped and mounted."""

import re
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rackweave.agent.host.discovery.pci import read

_DeviceNumber = tuple[int, int]


@dataclass(frozen=True)
class Process:
    folder: Path
    name: str
    """The process's name, which the kernel truncates to 15 characters."""

    def __str__(self) -> str:
        return f"{self.name} (pid {self.folder.name})"

    @property
    def has_trusted_name(self) -> bool:
        """Whether root installed a program of this name. Anyone can merely rename a process."""
        program = self.folder / "exe"
        try:
            return program.readlink().name.startswith(self.name) and program.stat().st_uid == 0
        except OSError:  # The process has just ended.
            return True


class Processes:
    """A snapshot of /proc, read once however many devices it is asked about."""

    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def all(self) -> list[Process]:
        folders = [path for path in (self._root / "proc").iterdir() if path.name.isdigit()]
        folders.sort(key=lambda folder: int(folder.name))
        return [Process(folder, read(folder / "comm")) for folder in folders]

    def holding(self, names: Collection[str]) -> list[Process]:
        """Find the processes with these /dev files open, by name or, for containers, by number."""
        wanted = {f"/dev/{name}" for name in names}
        numbers = {_device_number(self._root / "dev" / name) for name in names} - {None}
        return [
            process
            for process, file, number in (self._open_devices if names else ())
            if file in wanted or number in numbers
        ]

    def mapping(self, names: Collection[str]) -> list[Process]:
        """Find the processes that have these /dev files mapped, which also keeps them open."""
        wanted = {f"/dev/{name}" for name in names}
        return [process for process, files in self._mapped_devices if files & wanted]

    @cached_property
    def _open_devices(self) -> list[tuple[Process, str, _DeviceNumber | None]]:
        found = []
        for process in self.all:
            for link, target in _links(process.folder / "fd"):
                # Only devices are examined: any other file may be on a server that hangs.
                if target.startswith("/dev/"):
                    found.append((process, target.removesuffix(" (deleted)"), _device_number(link)))
        return found

    @cached_property
    def _mapped_devices(self) -> list[tuple[Process, set[str]]]:
        return [(p, set(re.findall(r" (/dev/\S+)", read(p.folder / "maps")))) for p in self.all]

    @cached_property
    def mounts(self) -> list[tuple[list[str], str]]:
        """Every namespace's mounts, as (mountinfo fields, a phrase naming the owning process)."""
        found: list[tuple[list[str], str]] = []
        seen = set[Path]()
        for process in self.all:
            with suppress(OSError):
                if (namespace := (process.folder / "ns/mnt").readlink()) not in seen:
                    whose = f" for {process}" if seen else ""
                    seen.add(namespace)
                    lines = read(process.folder / "mountinfo").splitlines()
                    found += [(line.split(), whose) for line in lines]
        return found


def _links(folder: Path) -> Iterator[tuple[Path, str]]:
    with suppress(OSError):  # The process has just ended.
        for link in folder.iterdir():
            with suppress(OSError):
                yield link, str(link.readlink())


def _device_number(path: Path) -> _DeviceNumber | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return (stat.S_IFMT(found.st_mode), found.st_rdev) if found.st_rdev else None
