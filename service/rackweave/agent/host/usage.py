"""Who is using a card. Each sentence is written to follow the card's name."""

import errno
import os
import re
import socket
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from rackweave.agent.host.cards import Card
from rackweave.agent.host.pci import read
from rackweave.domain.inventory import DeviceKind

PERSISTENCE_DAEMON = "nvidia-persiste"  # As the kernel shortens it.


def users(root: Path, card: Card) -> list[str]:
    if any((function.driver or "").startswith("vfio") for function in card.functions):
        return ["is passed through with vfio, to a virtual machine or to SPDK"]
    find = {DeviceKind.GPU: _gpu_users, DeviceKind.NVME: _drive_users, DeviceKind.NIC: _nic_users}
    return list(dict.fromkeys(find.get(card.kind, _other_users)(root, card)))


def _processes(root: Path) -> list[Path]:
    return sorted(
        (path for path in (root / "proc").iterdir() if path.name.isdigit()),
        key=lambda p: int(p.name),
    )


def _held_open(root: Path, names: Collection[str]) -> Iterator[str]:
    files = {f"/dev/{name}" for name in names}
    numbers = {_device_number(root / "dev" / name) for name in names} - {None}
    for process in _processes(root) if files else ():
        with suppress(OSError):  # It has just ended.
            if any(
                _is_one_of(descriptor, files, numbers) for descriptor in (process / "fd").iterdir()
            ):
                yield f"is held open by {read(process / 'comm')} (pid {process.name})"


def _is_one_of(descriptor: Path, files: set[str], numbers: set[tuple[int, int] | None]) -> bool:
    try:
        target = str(descriptor.readlink()).removesuffix(" (deleted)")
    except OSError:
        return False
    # By number too, since a container may rename it. Other files may be on a server that hangs.
    return target in files or (target.startswith("/dev/") and _device_number(descriptor) in numbers)


def _device_number(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return (stat.S_IFMT(found.st_mode), found.st_rdev) if found.st_rdev else None


def _other_users(root: Path, card: Card) -> Iterator[str]:
    if card.kind is DeviceKind.MEMORY and card.main.driver:
        yield f"may hold memory that is in use; take it offline, and unbind {card.main.driver}"
    for event in card.below("*/*/uevent"):
        if event.resolve().is_relative_to(event.parents[2]):  # Not a neighbour, through a link.
            yield from _held_open(root, re.findall(r"^DEVNAME=(.+)", read(event), re.M))


def _gpu_users(root: Path, card: Card) -> Iterator[str]:
    names = [f"dri/{node.name}" for node in card.below("drm/*")]
    return _held_open(root, names + ([f"nvidia{card.minor}"] if card.minor else []))


def disks(root: Path, card: Card) -> list[Path]:
    """Its namespaces and their partitions, as folders in sysfs."""
    # With native multipath the controller has nvme0c1n1, and the disk in use is nvme0n1.
    names = {re.sub(r"c\d+n", "n", path.name) for path in card.below("nvme/nvme*/nvme*n*")}
    return with_partitions([root / "sys/class/block" / name for name in sorted(names)])


def with_partitions(whole: list[Path]) -> list[Path]:
    return whole + [part for disk in whole for part in sorted(disk.glob(f"{disk.name}p*"))]


def _mounts(root: Path) -> Iterator[tuple[list[str], str]]:
    """In every mount namespace: a container's mount does not show in the host's."""
    seen: dict[str, None] = {}
    for process in _processes(root):
        with suppress(OSError):
            if (namespace := str((process / "ns/mnt").readlink())) not in seen:
                where = f" for {read(process / 'comm')} (pid {process.name})" if seen else ""
                seen[namespace] = None
                yield from (
                    (line.split(), where) for line in read(process / "mountinfo").splitlines()
                )


def working_in(root: Path, place: Path) -> Iterator[str]:
    """The processes that keep a mount busy. By their links' text, since its server may hang."""
    inside = re.compile(rf"(^| ){re.escape(str(place.parent.resolve() / place.name))}(/|$)", re.M)
    for process in _processes(root):
        paths = [read(process / "maps")]
        with suppress(OSError):
            for link in (process / "cwd", process / "root", *(process / "fd").iterdir()):
                with suppress(OSError):
                    paths.append(str(link.readlink()))
        if any(map(inside.search, paths)):
            yield f"{read(process / 'comm')} (pid {process.name})"


def _drive_users(root: Path, card: Card) -> Iterator[str]:
    characters = card.below("nvme/nvme*") + card.below("nvme/nvme*/ng*")
    yield from block_users(root, disks(root, card), [path.name for path in characters])


def block_users(root: Path, blocks: list[Path], characters: Collection[str] = ()) -> list[str]:
    """`blocks` are folders in sysfs, and `characters` other names in /dev for the same device."""
    numbers, files = (
        {read(block / "dev") for block in blocks},
        {f"/dev/{block.name}" for block in blocks},
    )
    named: dict[str, str] = {}
    for fields, where in _mounts(root):
        # By source as well, because btrfs shows a device number of its own.
        if fields[2] in numbers or fields[fields.index("-") + 2] in files:
            place = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), fields[4])
            named.setdefault(place, f"is mounted at {place}{where}")
    found = list(named.values())
    found += [
        "is in use as swap"
        for line in read(root / "proc/swaps").splitlines()
        if line.split()[0] in files
    ]
    found += [f"is part of {holder.name}" for block in blocks for holder in block.glob("holders/*")]
    for path in root.glob("sys/kernel/config/nvmet/subsystems/*/namespaces/*/device_path"):
        if read(path) and os.path.realpath(read(path)) in files:
            found.append(f"is exported as {path.parents[2].name}")
    found += _held_open(root, [*(block.name for block in blocks), *characters])
    if not found and not all(_can_be_claimed(root / "dev" / block.name) for block in blocks):
        return ["is in use by the kernel, perhaps by a file system that was unmounted lazily"]
    return found


def _can_be_claimed(device: Path) -> bool:
    """The kernel's own answer, which also covers ZFS and the further disks of a btrfs."""
    try:
        os.close(os.open(device, os.O_RDONLY | os.O_EXCL | os.O_NONBLOCK))
    except OSError as error:
        return error.errno != errno.EBUSY
    return True


def _nic_users(root: Path, card: Card) -> Iterator[str]:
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
    if any(read(function.path / "sriov_numvfs") not in ("", "0") for function in card.functions):
        yield "has SR-IOV functions enabled"
    yield from _held_open(
        root, [f"infiniband/{path.name}" for path in card.below("infiniband_verbs/*")]
    )


def _connections(interface: str) -> Iterator[str]:
    """The agent's own is among them, and the kernel's for NFS or NVMe over TCP."""
    families = (socket.AF_INET, socket.AF_INET6)
    addresses = {
        a.address.partition("%")[0]
        for a in psutil.net_if_addrs().get(interface, ())
        if a.family in families
    }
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
