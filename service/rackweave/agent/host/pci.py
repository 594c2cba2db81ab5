"""PCI devices as sysfs shows them."""

import re
from dataclasses import dataclass
from pathlib import Path

from rackweave.domain.inventory import DeviceKind

NVIDIA = 0x10DE
_GPU_VENDORS = (NVIDIA, 0x1002)  # Other display devices are a server's own management graphics.
_KINDS = {
    "0108": DeviceKind.NVME,
    "02": DeviceKind.NIC,
    "05": DeviceKind.MEMORY,
    "12": DeviceKind.FPGA,
}
_ADDRESS = re.compile(r"[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")
_RESOURCE_MEMORY, _RESOURCE_UNSET = 0x200, 0x20000000
_ACS_CAPABILITY, _ACS_REDIRECTS = 0x000D, 0b1100


def read(path: Path) -> str:
    """A device can vanish between any two reads, and some attributes refuse to be read."""
    try:
        return path.read_text(errors="replace").strip(" \t\n\0")
    except OSError:
        return ""


def _number(text: str) -> float | None:
    found = re.match(r"[\d.]+", text)
    return float(found[0]) or None if found else None


@dataclass(frozen=True)
class Function:
    """One PCI function. A card may have several."""

    path: Path

    @property
    def address(self) -> str:
        return self.path.name

    @property
    def vendor(self) -> int:
        return int(read(self.path / "vendor") or "0", 16)

    @property
    def kind(self) -> DeviceKind | None:
        code = read(self.path / "class").removeprefix("0x")
        if code.startswith("03"):
            return DeviceKind.GPU if self.vendor in _GPU_VENDORS else None
        return _KINDS.get(code[:4]) or _KINDS.get(code[:2])

    @property
    def driver(self) -> str | None:
        link = self.path / "driver"
        return link.readlink().name if link.is_symlink() else None

    @property
    def is_virtual(self) -> bool:
        return (self.path / "physfn").is_symlink()

    @property
    def upstream(self) -> list["Function"]:
        """The bridges above it, nearest first. The last is the root port."""
        return [Function(above) for above in self.path.parents if _ADDRESS.fullmatch(above.name)]

    def width(self, which: str) -> float | None:
        """`which` is `current` or `max`."""
        width = _number(read(self.path / f"{which}_link_width"))
        return width if width and width <= 32 else None  # A bridge with no link says 63 or 255.

    def speed(self, which: str) -> float | None:
        return _number(read(self.path / f"{which}_link_speed"))

    def memory_windows(self) -> tuple[int, int]:
        """How many of its BARs have address space, and how many are known to lack it."""
        assigned = unassigned = 0
        for line in read(self.path / "resource").splitlines()[:6]:
            start, _, flags = (int(field, 16) for field in line.split())
            if flags & _RESOURCE_MEMORY:
                if start and not flags & _RESOURCE_UNSET:
                    assigned += 1
                else:
                    unassigned += 1
        return assigned, unassigned

    def redirects_peer_traffic(self) -> bool | None:
        """Whether ACS sends it up to the CPU. None if that cannot be read, which takes root."""
        try:
            config = (self.path / "config").read_bytes()
        except OSError:
            return None
        if len(config) < 256:
            return None
        offset, seen = 0x100, set()
        while 0x100 <= offset <= len(config) - 8 and offset not in seen:
            seen.add(offset)
            header = int.from_bytes(config[offset : offset + 4], "little")
            if header & 0xFFFF == _ACS_CAPABILITY:
                return bool(config[offset + 6] & _ACS_REDIRECTS)
            offset = header >> 20
        return False

    @property
    def iommu_translates(self) -> bool:
        return read(self.path / "iommu_group/type").startswith("DMA")


def functions(root: Path) -> list[Function]:
    return [Function(link.resolve()) for link in sorted((root / "sys/bus/pci/devices").glob("*"))]
