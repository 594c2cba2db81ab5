"""Device-mapper devices: a volume's members, its stripes, and the top device that is exported."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rackweave.agent.host.discovery.pci import read
from rackweave.agent.storage.label import Extent
from rackweave.agent.storage.tools import modprobe, run

PREFIX = "rackweave-"
SECTOR = 512
CHUNK = 2**19
_BLOCKS = Path("/sys/block")
_known: dict[str, tuple["Block", str]] = {}
"""Caches each device's table, so that a pass with nothing to do starts no program."""


@dataclass(frozen=True)
class Block:
    """A block device, by the kernel's name for it."""

    name: str

    @property
    def node(self) -> Path:
        return Path("/dev", self.name)

    @property
    def folder(self) -> Path:
        return _BLOCKS / self.name

    @property
    def number(self) -> str:
        return read(self.folder / "dev")

    @property
    def size(self) -> int:
        return int(read(self.folder / "size") or 0) * SECTOR


def names() -> dict[str, Block]:
    found = {read(folder / "dm/name"): Block(folder.name) for folder in _BLOCKS.glob("dm-*")}
    return {name: block for name, block in found.items() if name.startswith(PREFIX)}


def find(name: str) -> tuple[Block, str] | None:
    """Return the device of this name and its table, or None if there is none."""
    if name in _known and read(_known[name][0].folder / "dm/name") == name:
        return _known[name]
    _known.pop(name, None)
    if (block := names().get(name)) is None:
        return None
    if read(block.folder / "dm/suspended") == "1":  # An agent was killed while changing it.
        run("dmsetup", "resume", "--noudevsync", name)
    lines = run("dmsetup", "table", name).splitlines()
    _known[name] = block, "\n".join(line.strip() for line in lines)
    return _known[name]


def ensure(name: str, table: str) -> Block:
    found = find(name)
    if found is not None and found[1] == table:
        return found[0]
    _known.pop(name, None)
    if found is None:
        modprobe("dm_mod")
        run("dmsetup", "create", "--noudevsync", "--uuid", _private_uuid(name), name, feed=table)
    else:
        run("dmsetup", "reload", name, feed=table)
        run("dmsetup", "resume", "--noudevsync", "--nolockfs", name)
    _known[name] = names()[name], table
    return _known[name][0]


def remove(name: str) -> None:
    _known.pop(name, None)
    if name in names():
        run("dmsetup", "remove", "--noudevsync", "--retry", name)


def _private_uuid(name: str) -> str:
    """Make a UUID like those of LVM's internal devices, which blkid and LVM do not probe.

    So udev assembles nothing from our members, nor from what a client writes into a raw volume.
    """
    return f"LVM-{hashlib.sha256(name.encode()).hexdigest()}-rackweave"


def joined(device: str, extents: Iterable[Extent]) -> str:
    lines, position = [], 0
    for start, length in extents:
        lines.append(f"{position // SECTOR} {length // SECTOR} linear {device} {start // SECTOR}")
        position += length
    return "\n".join(lines)


def striped(members: Sequence[Block]) -> str:
    sectors = min(member.size for member in members) * len(members) // SECTOR
    devices = " ".join(f"{member.number} 0" for member in members)
    return f"0 {sectors} striped {len(members)} {CHUNK // SECTOR} {devices}"


def window(below: Block, start: int, length: int, writable: bool) -> str:
    """Return the table that maps part of `below`, either writable or failing every write."""
    if writable:
        return joined(below.number, [(start, length)])
    # nvmet cannot open a read-only device, and ignores the flag if it is set later. This target,
    # when it is never "up", passes reads and fails every write.
    modprobe("dm_flakey")
    return f"0 {length // SECTOR} flakey {below.number} {start // SECTOR} 0 1 1 error_writes"
