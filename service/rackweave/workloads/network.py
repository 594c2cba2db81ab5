"""Choosing the interface on which a host talks to the other nodes of a run."""

import socket
from dataclasses import dataclass
from pathlib import Path

import psutil

from rackweave.workloads.order import WorkloadError

_KINDS = {"32": "infiniband", "1": "ethernet", "772": "loopback"}  # Omni-Path shows as the first.


@dataclass(frozen=True)
class Interface:
    name: str
    kind: str
    gbits_per_s: float | None
    address: str


def _fact(folder: Path, name: str) -> str:
    try:
        return (folder / name).read_text().strip()
    except OSError:
        return ""


def _has_hardware(folder: Path) -> bool:
    """A bond, VLAN or bridge counts if a card is under it. A container's bridge does not."""
    return (folder / "device").exists() or any(map(_has_hardware, folder.glob("lower_*")))


def addresses() -> dict[str, str]:
    """For each interface that has one, an address that other hosts could use. IPv4 first."""
    found = {}
    for family in (socket.AF_INET6, socket.AF_INET):
        for name, entries in psutil.net_if_addrs().items():
            for entry in reversed(entries):
                if entry.family == family and not entry.address.startswith(("fe80", "169.254.")):
                    found[name] = entry.address
    return found


def choose(named: str | None, usable: dict[str, str], net: Path) -> Interface:
    """InfiniBand before Ethernet, and then the fastest. `net` is /sys/class/net."""
    ranked = []
    for name, address in sorted(usable.items()):
        folder = net / name
        speed = _fact(folder, "speed")
        rate = int(speed) / 1000 if speed.isdigit() and int(speed) else None
        interface = Interface(name, _KINDS.get(_fact(folder, "type"), "other"), rate, address)
        if name == named:
            return interface
        if interface.kind != "loopback" and _fact(folder, "operstate") in ("up", "unknown"):
            ranked.append(
                ((interface.kind == "infiniband", _has_hardware(folder), rate or 0), interface)
            )
    if named is not None:
        raise WorkloadError(f"the agent's --interface {named} has no address on this host")
    if not ranked:
        raise WorkloadError("this host has no network interface that is up and has an address")
    return max(ranked, key=lambda entry: entry[0])[1]
