"""Giving a card's memory to the kernel and taking it back, with ndctl's `cxl` and `daxctl`.

Each message is written to follow the card's name.
"""

import json
import logging
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from rackweave.agent.host.discovery.pci import read
from rackweave.agent.host.memory import zero
from rackweave.agent.host.memory.cxl import Dax, Memdev
from rackweave.agent.host.programs import HostError, ProgramFailed, Run
from rackweave.agent.host.undo import UndoLog
from rackweave.domain.common.sizes import humanize

log = logging.getLogger(__name__)

# Each part is zeroed well within the time limit on a program.
_PART_BYTES, _PARTS_AT_ONCE = 8 * 2**30, 8


@dataclass(frozen=True)
class Hotplug:
    root: Path
    run: Run
    undo: UndoLog
    settle_seconds: float

    def bring_online(self, memdev: Memdev, *, is_new: bool) -> None:
        """Make all the card's volatile memory movable system RAM. Safe to repeat.

        Unless the card `is_new`, a dax device that someone has set up for direct use is left so.
        """
        if not memdev.volatile_bytes or memdev.is_shared:
            return
        try:
            if not memdev.decoders:
                self._create_region(memdev)
                is_new = True
            if not (memdev.dax_devices or memdev.blocks):
                raise HostError("has no dax device; it takes Linux 6.5 or later, with dax_cxl")
            for dax in memdev.dax_devices:
                if not dax.is_system_ram and is_new:
                    self._stop_auto_online()
                    self.run(*_reconfigure(dax, "system-ram"))
                elif dax.is_system_ram and len(memdev.online) < len(memdev.blocks):
                    self.run("daxctl", "online-memory", dax.name)
        except ProgramFailed as error:
            raise HostError(f"cannot be brought online: {error}") from error

    def _create_region(self, memdev: Memdev) -> None:
        listed = self.run("cxl", "list", "--decoders", "--decoder=root", f"--memdev={memdev.name}")
        windows = [
            window["decoder"]
            for window in json.loads(listed or "[]")
            if window.get("volatile_capable")
            and window["nr_targets"] == 1
            and window.get("max_available_extent", 0) >= memdev.volatile_bytes
        ]
        if not windows:
            raise HostError(
                f"needs {humanize(memdev.volatile_bytes)} of addresses, and the host's firmware "
                "has left no CXL window for volatile memory with that much room"
            )
        self._stop_auto_online()
        where = f"--decoder={windows[0]}"
        self.run("cxl", "create-region", "--type=ram", "--ways=1", where, "--memdevs", memdev.name)
        # The dax device and its driver follow a moment later, as their modules are loaded.
        deadline = time.monotonic() + self.settle_seconds
        while not memdev.blocks and time.monotonic() < deadline:
            time.sleep(self.settle_seconds / 50)

    def _stop_auto_online(self) -> None:
        """Until the task ends, keep the kernel from putting new memory to unmovable use."""
        setting = self.root / "sys/devices/system/memory/auto_online_blocks"
        if (policy := read(setting)) not in ("offline", ""):
            write = "sh", "-c", 'echo "$0" > "$1"'
            self.undo.add(*write, policy, str(setting))
            self.run(*write, "offline", str(setting))

    def take_offline(self, memdev: Memdev) -> None:
        """Have the kernel move everything off the card, and forget its memory."""
        for dax in (dax for dax in memdev.dax_devices if dax.is_system_ram):
            try:
                self._stop_auto_online()
                self.undo.add("daxctl", "online-memory", dax.name)
                self.run("daxctl", "offline-memory", dax.name)
                self.undo.add(*_reconfigure(dax, "system-ram"))
                self.run(*_reconfigure(dax, "devdax"))
            except ProgramFailed as error:
                raise HostError(
                    f"cannot be taken offline; a driver or the kernel may have pinned some: {error}"
                ) from error
        if memdev.blocks:
            raise HostError("is still part of the host's RAM; see `dmesg`, and reboot the host")

    def zero(self, memdev: Memdev) -> bool:
        """Overwrite an offline card with zeros. False unless that clears all that it can hold.

        Linux does not do this: it clears a page when it hands it out, and not when it is freed. The
        last zeros leave the CPUs' caches when the region is destroyed, so there must be a region.
        """
        devices, size = memdev.dax_devices, memdev.volatile_bytes
        is_whole = 0 < size == sum(dax.size for dax in devices) and not memdev.persistent_bytes
        if not (is_whole and all(decoder.region for decoder in memdev.decoders)):
            return False
        try:
            with ThreadPoolExecutor(_PARTS_AT_ONCE) as pool:
                list(pool.map(lambda command: self.run(*command), self._zero_commands(devices)))
        except ProgramFailed as error:
            log.warning("%s was not zeroed: %s", memdev.name, error)
            return False
        return True

    def _zero_commands(self, devices: Sequence[Dax]) -> Iterator[tuple[str, ...]]:
        for dax in devices:
            program = sys.executable, "-IS", zero.__file__, str(self.root / "dev" / dax.name)
            for start in range(0, dax.size, _PART_BYTES):
                yield *program, str(start), str(min(_PART_BYTES, dax.size - start))

    def unmap(self, memdev: Memdev) -> None:
        """Give back the addresses of an offline card, so that the next one can have them."""
        devices = memdev.dax_devices
        try:
            for decoder in reversed(memdev.decoders):
                if decoder.region:
                    self.run("cxl", "destroy-region", "--force", decoder.region)
        except ProgramFailed as error:
            raise HostError(f"cannot be unmapped: {error}") from error
        for dax in devices:  # Another card's device may get the same name.
            self.undo.forget("daxctl", "online-memory", dax.name)
            self.undo.forget(*_reconfigure(dax, "system-ram"))


def _reconfigure(dax: Dax, mode: str) -> tuple[str, ...]:
    return "daxctl", "reconfigure-device", f"--mode={mode}", dax.name
