"""PCI devices as sysfs shows them."""

import re
from dataclasses import dataclass
from pathlib import Path

from rackweave.domain.inventory.inventory import DeviceKind

NVIDIA, AMD, INTEL, HABANA = 0x10DE, 0x1002, 0x8086, 0x1DA3
CXL_MEMORY = "050210"
_DISPLAY, _BRIDGE, _ACCELERATOR = "03", "06", "12"
# Display devices of other vendors are a server's own management graphics.
_GPU_VENDORS = {_DISPLAY: (NVIDIA, AMD, INTEL), _ACCELERATOR: (NVIDIA, AMD, HABANA)}
_INTEGRATED_GRAPHICS = (INTEL, "0000:00:02.0")
_KINDS = {
    "0108": DeviceKind.NVME,
    "02": DeviceKind.NIC,
    "05": DeviceKind.MEMORY,
    _ACCELERATOR: DeviceKind.FPGA,
}
_ADDRESS = re.compile(r"[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")
_RESOURCE_MEMORY, _RESOURCE_UNSET = 0x200, 0x20000000
_ACS_CAPABILITY, _ACS_REDIRECTS = 0x000D, 0b1100


def read(path: Path) -> str:
    """Read a sysfs attribute, or return "" if it is unreadable or its device has vanished."""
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
    def class_code(self) -> str:
        return read(self.path / "class").removeprefix("0x")

    @property
    def kind(self) -> DeviceKind | None:
        code, vendor = self.class_code, self.vendor
        if vendor in _GPU_VENDORS.get(code[:2], ()):
            return None if (vendor, self.address) == _INTEGRATED_GRAPHICS else DeviceKind.GPU
        return _KINDS.get(code[:4]) or _KINDS.get(code[:2])

    @property
    def is_accelerator(self) -> bool:
        return self.class_code.startswith(_ACCELERATOR)

    @property
    def is_bridge(self) -> bool:
        return self.class_code.startswith(_BRIDGE)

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
        """The link's width in lanes. `which` is `current` or `max`."""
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

    def _config(self, offset: int, length: int) -> bytes:
        """Read PCI configuration space. Only root can read past the first 64 bytes."""
        try:
            with (self.path / "config").open("rb", buffering=0) as config:
                config.seek(offset)
                return config.read(length)
        except OSError:
            return b""

    @property
    def is_off_the_bus(self) -> bool:
        """Whether the device is dead: the kernel still lists it, but every read gives all ones."""
        return self._config(0, 2) == b"\xff\xff"

    def redirects_peer_traffic(self) -> bool | None:
        """Whether ACS sends peer traffic up to the CPU. None if unknown: reading it takes root."""
        if not self._config(0xFF, 1):
            return None
        offset, seen = 0x100, set()
        while offset >= 0x100 and offset not in seen and len(entry := self._config(offset, 8)) == 8:
            seen.add(offset)
            header = int.from_bytes(entry[:4], "little")
            if header & 0xFFFF == _ACS_CAPABILITY:
                return bool(entry[6] & _ACS_REDIRECTS)
            offset = header >> 20
        return False

    @property
    def iommu_translates(self) -> bool:
        return read(self.path / "iommu_group/type").startswith("DMA")


def functions(root: Path) -> list[Function]:
    return [Function(link.resolve()) for link in sorted((root / "sys/bus/pci/devices").glob("*"))]
