"""Finding what uses a card. Each message is written to follow the card's name."""

import errno
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rackweave.agent.host import programs
from rackweave.agent.host.detaching import monitors, nic_usage
from rackweave.agent.host.detaching.processes import Process, Processes
from rackweave.agent.host.discovery.cards import Card
from rackweave.agent.host.discovery.pci import CXL_MEMORY, read
from rackweave.agent.host.memory import checks as memory_checks
from rackweave.domain.inventory.inventory import DeviceKind


class Usage:
    """A snapshot of what uses the host's devices. Make a new one for fresh data."""

    def __init__(self, root: Path, run: programs.Run = programs.run) -> None:
        self._root = root
        self._run = run
        self._processes = Processes(root)

    def users(self, card: Card) -> list[str]:
        """Describe each user of the card. GPU monitors do not count as users."""
        return list(dict.fromkeys(self._users(card)))

    def _users(self, card: Card) -> Iterator[str]:
        if card.main.class_code == CXL_MEMORY and not card.answers:
            yield from memory_checks.doubts(self._root)
        if card.is_passed_through:
            yield "is passed through with vfio, to a virtual machine or to SPDK"
        elif card.kind is DeviceKind.GPU:
            yield from held_by(p for p in self.holders(card) if not monitors.is_monitor(p))
        elif card.kind is DeviceKind.NVME:
            characters = card.below("nvme/nvme*") + card.below("nvme/nvme*/ng*")
            yield from self.block_users(disks(self._root, card), [path.name for path in characters])
        elif card.kind is DeviceKind.NIC:
            yield from nic_usage.users(self._root, card, self._run)
            verbs = [f"infiniband/{path.name}" for path in card.below("infiniband_verbs/*")]
            yield from held_by(self._processes.holding(verbs))
        elif card.memdev:
            yield from memory_checks.obstacles(card.memdev)
            names = [dax.name for dax in card.memdev.dax_devices]
            yield from held_by(self._processes.holding(names) + self._processes.mapping(names))
        else:
            if card.kind is DeviceKind.MEMORY and (driver := card.main.driver):
                yield f"may hold memory that is in use; take it offline, and unbind {driver}"
            yield from held_by(self.holders(card))

    def holders(self, card: Card) -> list[Process]:
        """The processes that have a GPU or another accelerator open, monitors included."""
        names = [f"dri/{node.name}" for node in card.below("drm/*")]
        names += [f"nvidia{card.minor}"] if card.minor else []
        for event in card.below("*/*/uevent"):
            if event.resolve().is_relative_to(event.parents[2]):  # Skip links to other devices.
                names += re.findall(r"^DEVNAME=(.+)", read(event), re.M)
        return list(dict.fromkeys(self._processes.holding(names) + self._processes.mapping(names)))

    def block_users(self, blocks: list[Path], characters: Collection[str] = ()) -> list[str]:
        """Describe a disk's users. `blocks` are sysfs folders; `characters` are names in /dev."""
        numbers = {read(block / "dev") for block in blocks}
        files = {f"/dev/{block.name}" for block in blocks}
        named: dict[str, str] = {}
        for fields, where in self._processes.mounts:
            # By source as well, because btrfs shows a device number of its own.
            if fields[2] in numbers or fields[fields.index("-") + 2] in files:
                place = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), fields[4])
                named.setdefault(place, f"is mounted at {place}{where}")
        found = list(named.values())
        found += [
            "is in use as swap"
            for line in read(self._root / "proc/swaps").splitlines()
            if line.split()[0] in files
        ]
        found += [
            f"is part of {holder.name}" for block in blocks for holder in block.glob("holders/*")
        ]
        exports = self._root / "sys/kernel/config/nvmet/subsystems"
        for path in exports.glob("*/namespaces/*/device_path"):
            if read(path) and os.path.realpath(read(path)) in files:
                found.append(f"is exported as {path.parents[2].name}")
        found += held_by(self._processes.holding([*(block.name for block in blocks), *characters]))
        devices = [self._root / "dev" / block.name for block in blocks]
        if not found and not all(map(_can_be_claimed, devices)):
            return ["is in use by the kernel, perhaps by a file system that was unmounted lazily"]
        return found


def held_by(processes: Iterable[Process]) -> list[str]:
    return [f"is held open by {process}" for process in dict.fromkeys(processes)]


def disks(root: Path, card: Card) -> list[Path]:
    """Return the sysfs folders of a drive's namespaces and their partitions."""
    return with_partitions([root / "sys/class/block" / name for name in card.namespaces])


def with_partitions(whole: list[Path]) -> list[Path]:
    return whole + [part for disk in whole for part in sorted(disk.glob(f"{disk.name}p*"))]


def working_in(root: Path, place: Path) -> Iterator[str]:
    """Name the processes that keep a mount busy. Reads only link text: the mount may hang."""
    inside = re.compile(rf"(^| ){re.escape(str(place.parent.resolve() / place.name))}(/|$)", re.M)
    for process in Processes(root).all:
        folder = process.folder
        paths = [read(folder / "maps")]
        with suppress(OSError):
            for link in (folder / "cwd", folder / "root", *(folder / "fd").iterdir()):
                with suppress(OSError):
                    paths.append(str(link.readlink()))
        if any(map(inside.search, paths)):
            yield str(process)


def _can_be_claimed(device: Path) -> bool:
    """Whether an exclusive open succeeds. This also detects use by ZFS or multi-disk btrfs."""
    try:
        os.close(os.open(device, os.O_RDONLY | os.O_EXCL | os.O_NONBLOCK))
    except OSError as error:
        return error.errno != errno.EBUSY
    return True
