"""Scanning the host's PCI cards, and giving each an identity that is independent of its slot."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rackweave.agent.host.discovery import pci
from rackweave.agent.host.discovery.pci import Function, read
from rackweave.agent.host.health import nvml
from rackweave.agent.host.memory.cxl import Memdev
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.inventory.serials import is_serial


@dataclass(frozen=True)
class Card:
    kind: DeviceKind | None
    """The kind of device, or None if we do not recognise its PCI class."""
    functions: tuple[Function, ...]
    """Its PCI functions, the main one first. They are added and removed together."""
    names: tuple[str, ...] = ()
    """The identities that its driver reports, such as a UUID, the most stable first."""
    model: str | None = None
    serial: str | None = None
    minor: str | None = None
    """The N of a GPU's /dev/nvidiaN."""
    answers: bool = True
    """Whether the card's driver has initialised it, and it responds."""
    nvml: Mapping[str, Any] = field(default_factory=dict)
    """For an NVIDIA GPU, the properties that NVML last reported."""
    nvml_works: bool = True
    """False if NVML fails for the whole host, in which case this GPU is not to blame."""
    memdev: Memdev | None = None
    """The memory of a CXL card."""

    @property
    def main(self) -> Function:
        return self.functions[0]

    @property
    def identities(self) -> tuple[str, ...]:
        """The card's `names`, then its PCI address, which is the fallback if it has no name."""
        by_address = f"pci:{self.main.address}"
        # A switch may show a placeholder in an empty slot. The card that replaces it is new.
        return (*self.names, by_address if self.kind else f"{by_address}/{self.main.class_code}")

    @property
    def identity(self) -> str:
        return self.identities[0]

    @property
    def is_nvidia_gpu(self) -> bool:
        return self.kind is DeviceKind.GPU and self.main.vendor == pci.NVIDIA

    @property
    def is_passed_through(self) -> bool:
        return any((function.driver or "").startswith("vfio") for function in self.functions)

    def can_be(self, kind: DeviceKind) -> bool:
        """Whether it matches `kind`. A fabric may list an accelerator as a GPU or an FPGA."""
        return kind is self.kind or (
            self.main.is_accelerator and kind in (DeviceKind.GPU, DeviceKind.FPGA)
        )

    def below(self, pattern: str) -> list[Path]:
        return sorted(path for function in self.functions for path in function.path.glob(pattern))

    @property
    def interfaces(self) -> list[Path]:
        return self.below("net/*") + self.below("virtio*/net/*")

    @property
    def namespaces(self) -> dict[str, int]:
        """The size in bytes of each of a drive's disks, by its name in /dev."""
        # With native multipath the controller has nvme0c1n1, and the disk in use is nvme0n1.
        return {
            re.sub(r"c\d+n", "n", path.name): int(read(path / "size") or 0) * 512
            for path in self.below("nvme/nvme*/nvme*n*")
        }

    @property
    def largest_disk(self) -> tuple[str, int] | None:
        """The name and size in bytes of a drive's largest namespace."""
        return max(self.namespaces.items(), key=lambda disk: disk[1], default=None)


def printable(value: str | None) -> str | None:
    return re.sub(r"[^ -~]+", " ", value or "").strip()[:200] or None


class Scanner:
    def __init__(
        self,
        root: Path,
        ask_nvml: Callable[[], nvml.Facts | None] = nvml.query,
        nvml_seconds: float = 30,
    ) -> None:
        self.root = root
        self._ask_nvml = ask_nvml
        self._nvml_seconds = nvml_seconds
        self._answer: nvml.Facts | None = None
        self._answer_expires = 0.0
        self._known: dict[tuple[str, int], dict[str, Any]] = {}
        """NVML's last data for each GPU that is present, so that a dead GPU keeps its identity."""

    def scan(self, fresh: bool = False) -> list[Card]:
        """List the cards. Querying NVML wakes every GPU, so its answer is cached unless `fresh`."""
        slots: dict[str, list[Function]] = {}
        for function in pci.functions(self.root):
            if not function.is_virtual:
                slots.setdefault(function.address.rpartition(".")[0], []).append(function)
        cards = [
            Card(main.kind, (main, *others))
            for main, *others in slots.values()
            # An unrecognised device with no bridge above it is part of the chipset.
            if main.kind or (main.upstream and main.class_code and not main.is_bridge)
        ]
        gpus = {card.main.address: _binding(card) for card in cards if card.is_nvidia_gpu}
        stale = fresh or time.monotonic() >= self._answer_expires
        if stale or set(gpus.values()) != self._known.keys():
            self._answer = self._ask_nvml() if gpus else {}
            self._answer_expires = time.monotonic() + self._nvml_seconds
            self._known = {
                binding: self._known.get(binding, {}) | (self._answer or {}).get(address, {})
                for address, binding in gpus.items()
            }
        return [
            self._nvidia_gpu(card, self._known[gpus[card.main.address]])
            if card.main.address in gpus
            else _identified(self.root, card)
            for card in cards
        ]

    def _nvidia_gpu(self, card: Card, known: Mapping[str, Any]) -> Card:
        text = read(self.root / "proc/driver/nvidia/gpus" / card.main.address / "information")
        pairs = (line.partition(":") for line in text.splitlines())
        driver_info = {key: value.strip() for key, _, value in pairs}
        uuid = known.get("uuid") or driver_info.get("GPU UUID", "?")
        return replace(
            card,
            # The driver shows question marks for a GPU that nothing has opened yet.
            names=() if "?" in uuid else (uuid,),
            model=printable(known.get("model") or driver_info.get("Model")),
            serial=_serial(known.get("serial")),
            minor=driver_info.get("Device Minor"),
            answers=card.main.address in (self._answer or {}),
            nvml=known,
            # Several GPUs do not all break at once, so then the driver is at fault.
            nvml_works=self._answer is not None and (bool(self._answer) or len(self._known) == 1),
        )


def _binding(card: Card) -> tuple[str, int]:
    """A key that changes when another card takes the address, or another driver takes the card."""
    try:
        return card.main.address, (card.main.path / "driver").lstat().st_ino
    except OSError:
        return card.main.address, 0


def _serial(text: str | None) -> str | None:
    return printable(text) if is_serial(text) else None


def _names(**by_prefix: str | None) -> tuple[str, ...]:
    return tuple(f"{prefix}:{value}" for prefix, value in by_prefix.items() if value)


def _identified(root: Path, card: Card) -> Card:
    folder = card.main.path
    if card.kind is DeviceKind.NVME:
        controller = next(folder.glob("nvme/nvme*"), folder / "nvme/none")
        serial = printable(read(controller / "serial"))
        return replace(
            card,
            names=_names(nvme=serial),
            model=printable(read(controller / "model")),
            serial=serial,
            answers=read(controller / "state") == "live",
        )
    if card.kind is DeviceKind.NIC:
        return _nic(card)
    if card.main.class_code == pci.CXL_MEMORY:
        # Its serial is not its identity, since the logical devices of one card may share it.
        memdev = next((Memdev(root, path) for path in card.below("mem[0-9]*")), None)
        serial, answers = (memdev.serial, bool(memdev.endpoint)) if memdev else (None, False)
        return replace(card, memdev=memdev, serial=serial, answers=answers)
    if card.kind is DeviceKind.GPU and card.main.vendor == pci.AMD:
        return replace(
            card,
            names=_names(amd=printable(read(folder / "unique_id"))),
            model=printable(read(folder / "product_name")),
            serial=_serial(read(folder / "serial_number")),
        )
    return card


def _nic(card: Card) -> Card:
    mac = guid = None
    if ports := card.interfaces:
        # A bond gives all its members one MAC address; perm_hwaddr has the original.
        mac = read(ports[0] / "bonding_slave/perm_hwaddr") or read(ports[0] / "address")
    # An InfiniBand card works without an interface, and has one only while IPoIB is loaded.
    for layer in card.below("infiniband/*/ports/*/link_layer"):
        if read(layer) == "InfiniBand":
            guid = guid or read(layer.parents[2] / "node_guid")
    return replace(
        card,
        names=_names(guid=guid, mac=mac),
        serial=_serial(mac or guid),
        answers=bool(ports or guid),
    )
