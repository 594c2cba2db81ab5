"""CXL memory as sysfs shows it.

A card's *memdev* has *decoders*, each of which maps part of it to a range of physical addresses.
The kernel calls such a range a *region*, and puts a *dax device* on it. As system RAM, that device
is split into *memory blocks*, which go online and offline. We tell what belongs to a card only by
these addresses, so that the host's other memory is never taken for it.
"""

from dataclasses import dataclass
from pathlib import Path

from rackweave.agent.host.discovery.pci import read

_NO_SERIAL = (0, 2**64 - 1)


def _number(path: Path) -> int:
    return int(read(path) or "0", 0)


@dataclass(frozen=True)
class Decoder:
    addresses: range
    region: str
    """Empty if firmware set the decoder up, and the kernel is too old to take it over."""
    is_persistent: bool
    is_interleaved: bool
    is_locked: bool

    @classmethod
    def at(cls, path: Path) -> "Decoder":
        start = _number(path / "start")
        return cls(
            range(start, start + _number(path / "size")),
            read(path / "region"),
            read(path / "mode") == "pmem",
            _number(path / "interleave_ways") > 1,
            bool(_number(path / "locked")),
        )


@dataclass(frozen=True)
class Dax:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def ranges(self) -> list[range]:
        parts = self.path.glob("mapping[0-9]*")
        return [range(_number(part / "start"), _number(part / "end") + 1) for part in parts]

    @property
    def size(self) -> int:
        return _number(self.path / "size")

    @property
    def is_system_ram(self) -> bool:
        return (self.path / "driver").resolve().name == "kmem"


@dataclass(frozen=True)
class Block:
    path: Path
    size: int

    @property
    def is_online(self) -> bool:
        return read(self.path / "state") != "offline"

    @property
    def is_movable(self) -> bool:
        """Whether it is online where the kernel puts only pages that it can move away again."""
        return read(self.path / "valid_zones") == "Movable"

    @property
    def numa_nodes(self) -> list[int]:
        return [int(link.name.removeprefix("node")) for link in self.path.glob("node[0-9]*")]


@dataclass(frozen=True)
class Memdev:
    root: Path
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def serial(self) -> str | None:
        number = _number(self.path / "serial")
        return None if number in _NO_SERIAL else f"{number:#x}"

    @property
    def volatile_bytes(self) -> int:
        return _number(self.path / "ram/size")

    @property
    def persistent_bytes(self) -> int:
        return _number(self.path / "pmem/size")

    @property
    def endpoint(self) -> Path | None:
        """Its port in the host's CXL topology. Without one, its memory cannot be addressed."""
        ports = (self.root / "sys/bus/cxl/devices").glob("endpoint*")
        return next((port for port in ports if (port / "uport").resolve() == self.path), None)

    @property
    def decoders(self) -> list[Decoder]:
        """The decoders that are in use, in the order in which they were set up."""
        paths = sorted(port.glob("decoder*")) if (port := self.endpoint) else []
        return [decoder for decoder in map(Decoder.at, paths) if decoder.addresses]

    @property
    def dax_devices(self) -> list[Dax]:
        own = [decoder.addresses for decoder in self.decoders]
        every = map(Dax, sorted((self.root / "sys/bus/dax/devices").glob("dax*")))
        return [dax for dax in every if any(_overlap(a, b) for a in dax.ranges for b in own)]

    @property
    def is_shared(self) -> bool:
        """Whether a region or a dax device on it also covers other memory."""
        decoders = self.decoders
        return any(decoder.is_interleaved for decoder in decoders) or not all(
            any(part[0] in d.addresses and part[-1] in d.addresses for d in decoders)
            for dax in self.dax_devices
            for part in dax.ranges
        )

    @property
    def blocks(self) -> list[Block]:
        folder = self.root / "sys/devices/system/memory"
        size = int(read(folder / "block_size_bytes") or "0", 16)
        ranges = [decoder.addresses for decoder in self.decoders if size]
        numbers = {n for each in ranges for n in range(each[0] // size, each[-1] // size + 1)}
        paths = (folder / f"memory{number}" for number in sorted(numbers))
        return [Block(path, size) for path in paths if path.exists()]

    @property
    def online(self) -> list[Block]:
        return [block for block in self.blocks if block.is_online]

    @property
    def online_bytes(self) -> int:
        return sum(block.size for block in self.online)

    @property
    def numa_nodes(self) -> list[int]:
        return sorted({node for block in self.online for node in block.numa_nodes})

    @property
    def holds_program_data(self) -> bool:
        """Whether programs have memory on its NUMA nodes. Cached files do not count."""
        nodes = (self.root / f"sys/devices/system/node/node{n}" for n in self.numa_nodes)
        return any(meminfo(node / "meminfo").get("AnonPages") for node in nodes)


def unexplained_bytes(root: Path) -> int:
    """How much RAM is on NUMA nodes without CPUs, and belongs to no card that Linux can address."""
    nodes = (root / "sys/devices/system/node").glob("node[0-9]*")
    far = (node for node in nodes if not read(node / "cpulist"))
    total = sum(meminfo(node / "meminfo").get("MemTotal", 0) for node in far)
    cards = (root / "sys/bus/cxl/devices").glob("endpoint*/uport")
    return max(total - sum(Memdev(root, card.resolve()).online_bytes for card in cards), 0)


def meminfo(path: Path) -> dict[str, int]:
    """The sizes in /proc/meminfo or a node's `meminfo`, in bytes."""
    lines = (line.split() for line in read(path).splitlines() if line.endswith(" kB"))
    return {name.rstrip(":"): int(kib) * 1024 for *_, name, kib, _unit in lines}


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop
