"""Finding what uses a network card. Each message is written to follow the card's name."""

import json
import os
import socket
from collections.abc import Iterator
from pathlib import Path

import psutil

from rackweave.agent.host.discovery.cards import Card
from rackweave.agent.host.discovery.pci import read
from rackweave.agent.host.programs import ProgramFailed, Run

_NVME_PORT = 4420


def users(root: Path, card: Card, run: Run) -> Iterator[str]:
    default = {
        f[0]
        for f in map(str.split, read(root / "proc/net/route").splitlines())
        if f[1] == f[7] == "00000000"
    }
    default |= {
        f[9]
        for f in map(str.split, read(root / "proc/net/ipv6_route").splitlines())
        if f[1] == "00"
    }
    for port in card.interfaces:
        if port.name in default:
            yield f"carries the default route on {port.name}, so it is the management NIC"
        for upper in port.glob("upper_*"):
            yield f"carries {upper.name.removeprefix('upper_')} on {port.name}"
        yield from _connections(port.name)
        yield from _volumes(root, port.name)
    if any(read(function.path / "sriov_numvfs") not in ("", "0") for function in card.functions):
        yield "has SR-IOV functions enabled"
    yield from _rdma_connections(root, card, run)


def _addresses(interface: str) -> set[str]:
    families = (socket.AF_INET, socket.AF_INET6)
    return {
        a.address.partition("%")[0]
        for a in psutil.net_if_addrs().get(interface, ())
        if a.family in families
    }


def _connections(interface: str) -> Iterator[str]:
    """Describe TCP connections, including the agent's own and the kernel's for NFS or NVMe."""
    addresses = _addresses(interface)
    for connection in psutil.net_connections("tcp") if addresses else ():
        local, peer = connection.laddr, connection.raddr
        if (
            local
            and peer
            and connection.status == psutil.CONN_ESTABLISHED
            and local.ip.removeprefix("::ffff:") in addresses
        ):
            if connection.pid == os.getpid():
                yield f"carries the agent's own connection on {interface}: the management NIC"
            else:
                owner = f"pid {connection.pid}" if connection.pid else "the kernel"
                yield f"carries a connection of {owner} to {peer.ip} on {interface}"


def _volumes(root: Path, interface: str) -> Iterator[str]:
    """Describe NVMe-oF volumes that are used or served here, even if their connection is down."""
    addresses = _addresses(interface)
    for controller in sorted(root.glob("sys/class/nvme/*")):
        if (transport := read(controller / "transport")) in ("rdma", "tcp"):
            fields = dict(f.partition("=")[::2] for f in read(controller / "address").split(","))
            target = fields.get("traddr", "")
            if (fields.get("host_traddr") or _source_towards(target)) in addresses:
                yield f"carries an NVMe-oF volume from {target} by {transport} on {interface}"
    for port in sorted(root.glob("sys/kernel/config/nvmet/ports/*")):
        if read(port / "addr_traddr") in addresses and any(port.glob("subsystems/*")):
            yield f"serves NVMe-oF volumes on {interface}"


def _source_towards(address: str) -> str | None:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((address, _NVME_PORT))  # This only picks a route. Nothing is sent.
            return str(probe.getsockname()[0]).partition("%")[0]
    except OSError:
        return None


def _rdma_connections(root: Path, card: Card, run: Run) -> Iterator[str]:
    """Describe RDMA connections. Kernel users such as NFS have no socket or open file to find."""
    devices = {path.name for path in card.below("infiniband/*")}
    # A software RDMA device is not below the card, but names one of its interfaces.
    ports = {port.name for port in card.interfaces}
    devices |= {
        p.parent.name for p in root.glob("sys/class/infiniband/*/parent") if read(p) in ports
    }
    if not devices:
        return
    try:
        queue_pairs = json.loads(run("rdma", "-j", "resource", "show", "qp"))
    except ProgramFailed as error:
        yield f"cannot be checked for RDMA users, which takes iproute2: {error}"
        return
    for pair in queue_pairs:
        # Every card has queue pairs of other types for management, and IPoIB has its own.
        connected = pair.get("type") == "RC" and pair.get("comm") != "ib_ipoib"
        if connected and pair.get("ifname") in devices:
            owner = f"pid {pair['pid']}" if "pid" in pair else "the kernel"
            yield f"carries an RDMA connection of {owner} on {pair['ifname']}"
