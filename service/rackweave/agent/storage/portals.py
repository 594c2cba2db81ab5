"""The addresses and transports on which this host can serve volumes."""

import socket
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import httpx
import psutil

from rackweave.agent.host.discovery.pci import read
from rackweave.domain.volumes.storage_orders import Portal, Transport

PORT = 4420


class Portals:
    def __init__(self, address: str | None, interface: str | None, server_url: str) -> None:
        self._address, self._interface = address, interface
        self._server = httpx.URL(server_url).host
        self._towards_server: str | None = None

    def address(self) -> str | None:
        return self._address or self._default()

    def __call__(self) -> list[Portal]:
        if (address := self.address()) is None:
            return []
        transports = [Transport.RDMA] if _has_rdma(address) else []
        return [
            Portal(transport=transport, address=address, port=PORT)
            for transport in (*transports, Transport.TCP)
        ]

    def _default(self) -> str | None:
        if self._interface is not None:
            return next(iter(_addresses().get(self._interface, [])), None)
        # Resolve only once, so that a DNS failure cannot move the exports.
        if self._towards_server is None:
            with suppress(OSError):
                found = socket.getaddrinfo(self._server, PORT, type=socket.SOCK_DGRAM)
                family, kind, _, _, peer = min(found, key=lambda entry: entry[0])
                with socket.socket(family, kind) as probe:
                    probe.connect(peer)  # Only picks a route. Nothing is sent.
                    self._towards_server = probe.getsockname()[0]
        return self._towards_server


def _addresses() -> dict[str, list[str]]:
    """Return each interface's routable addresses, IPv4 first."""
    return {
        name: [
            entry.address
            for family in (socket.AF_INET, socket.AF_INET6)
            for entry in entries
            if entry.family == family and not entry.address.startswith(("fe80", "169.254."))
        ]
        for name, entries in psutil.net_if_addrs().items()
    }


def rdma_devices() -> list[Path]:
    return list(Path("/sys/class/infiniband").glob("*"))


def _has_rdma(address: str) -> bool:
    devices = tuple(rdma_devices())
    return bool(devices) and _is_on_one_of(devices, address, int(time.monotonic() / 60))


@lru_cache(maxsize=1)
def _is_on_one_of(devices: tuple[Path, ...], address: str, _minute: int) -> bool:
    """Whether the address is on an RDMA device. Cached, since a card has hundreds of entries."""
    names = {name for name, addresses in _addresses().items() if address in addresses}
    # InfiniBand and iWARP show under the card. RoCE names its interface, which may be a VLAN.
    return any(Path("/sys/class/net", name, "device/infiniband").exists() for name in names) or any(
        read(entry) in names
        for device in devices
        for entry in device.glob("ports/*/gid_attrs/ndevs/*")
    )
