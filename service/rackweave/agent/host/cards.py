"""The cards that a host has, each with an identity that does not depend on where it sits."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rackweave.agent.host import nvml, pci
from rackweave.agent.host.pci import Function, read
from rackweave.domain.host_checks import HostDevice
from rackweave.domain.inventory import DeviceKind


@dataclass(frozen=True)
class Card:
    identity: str
    kind: DeviceKind
    functions: tuple[Function, ...]
    """The main one first. They come and go together."""
    model: str | None = None
    serial: str | None = None
    memory_gib: float | None = None
    minor: str | None = None
    """The N of a GPU's /dev/nvidiaN."""
    answers: bool = True
    """Whether its driver has brought it up."""

    @property
    def main(self) -> Function:
        return self.functions[0]

    @property
    def anonymous_identity(self) -> str:
        """Its identity while its driver tells us nothing."""
        return f"pci:{self.main.address}"

    def below(self, pattern: str) -> list[Path]:
        return sorted(path for function in self.functions for path in function.path.glob(pattern))

    @property
    def interfaces(self) -> list[Path]:
        return self.below("net/*") + self.below("virtio*/net/*")

    @property
    def largest_disk(self) -> tuple[str, int] | None:
        """The name and the bytes of a drive's largest namespace."""
        # With native multipath the controller has nvme0c1n1, and the disk in use is nvme0n1.
        disks = [
            (re.sub(r"c\d+n", "n", path.name), int(read(path / "size") or 0) * 512)
            for path in self.below("nvme/nvme*/nvme*n*")
        ]
        return max(disks, key=lambda disk: disk[1], default=None)

    def for_server(self) -> HostDevice:
        disk = self.largest_disk
        return HostDevice(
            identity=self.identity,
            kind=self.kind,
            address=self.main.address,
            model=self.model,
            serial=self.serial,
            memory_gib=self.memory_gib or None,
            capacity_gib=disk[1] / 2**30 if disk and disk[1] else None,
        )


def _text(value: str | None) -> str | None:
    return re.sub(r"[^ -~]+", " ", value or "").strip()[:200] or None


class Scanner:
    def __init__(self, root: Path, ask_nvml: Callable[[], nvml.Facts] = nvml.query) -> None:
        self.root = root
        self._ask_nvml = ask_nvml
        self._gpus: nvml.Facts = {}
        self._asked_about: list[tuple[str, str | None]] = []

    def scan(self, fresh: bool = False) -> list[Card]:
        """NVML wakes every GPU, so unless `fresh` it is asked only when they have changed."""
        slots: dict[str, list[Function]] = {}
        for function in pci.functions(self.root):
            if not function.is_virtual:
                slots.setdefault(function.address.rpartition(".")[0], []).append(function)
        mains = [group[0] for group in slots.values()]
        gpus = [
            (main.address, self._driver_facts(main).get("GPU UUID"))
            for main in mains
            if main.kind is DeviceKind.GPU and main.vendor == pci.NVIDIA
        ]
        if gpus != self._asked_about or (gpus and fresh):
            self._gpus, self._asked_about = self._ask_nvml() if gpus else {}, gpus
        return [
            self._card(kind, tuple(group)) for group in slots.values() if (kind := group[0].kind)
        ]

    def _driver_facts(self, gpu: Function) -> dict[str, str]:
        lines = read(
            self.root / "proc/driver/nvidia/gpus" / gpu.address / "information"
        ).splitlines()
        return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}

    def _card(self, kind: DeviceKind, functions: tuple[Function, ...]) -> Card:
        main = functions[0]
        facts: dict[str, Any] = {}
        identity = None
        if kind is DeviceKind.GPU and main.vendor == pci.NVIDIA:
            known, told = self._gpus.get(main.address, {}), self._driver_facts(main)
            # The driver shows question marks for a GPU that nothing has opened yet.
            identity = known.get("uuid") or (
                told.get("GPU UUID", "?") if "?" not in told.get("GPU UUID", "?") else None
            )
            facts = {
                "model": _text(known.get("model") or told.get("Model")),
                "serial": _text(known.get("serial")),
                "memory_gib": known.get("memory_gib"),
                "minor": told.get("Device Minor"),
                "answers": bool(known),
            }
        elif kind is DeviceKind.NVME:
            controller = next(main.path.glob("nvme/nvme*"), main.path / "nvme/none")
            serial = _text(read(controller / "serial"))
            identity = serial and f"nvme:{serial}"
            live = read(controller / "state") == "live"
            facts = {"model": _text(read(controller / "model")), "serial": serial, "answers": live}
        elif kind is DeviceKind.NIC:
            ports = Card("", kind, functions).interfaces
            # A bond gives its members one address, but keeps their own.
            own = [
                read(port / "bonding_slave/perm_hwaddr") or read(port / "address") for port in ports
            ]
            identity = (own and own[0] and f"mac:{own[0]}") or None
            facts = {"serial": _text(own[0]) if own else None, "answers": bool(ports)}
        return Card(identity or f"pci:{main.address}", kind, functions, **facts)
