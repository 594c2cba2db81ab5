"""Making monitors and kernel modules close a GPU, so that it can be removed or reset.

NVIDIA's driver waits for ever if a GPU is removed while anything has it open, the kernel included.
Every change that is made here goes into the undo log first.
"""

import re
from contextlib import suppress
from dataclasses import dataclass

from rackweave.agent.host.detaching import monitors
from rackweave.agent.host.detaching.processes import Process, Processes
from rackweave.agent.host.detaching.usage import Usage, held_by
from rackweave.agent.host.discovery.cards import Card, Scanner
from rackweave.agent.host.discovery.pci import read
from rackweave.agent.host.programs import HostError, ProgramFailed, Run
from rackweave.agent.host.undo import UndoLog
from rackweave.agent.retry import poll

_FIRST_DRIVER_WHOSE_DRM_LETS_GO = (580, 105)


@dataclass(frozen=True)
class GpuHolders:
    scanner: Scanner
    run: Run
    undo: UndoLog
    seconds: float
    """How long a monitor gets to close the GPU."""

    def release(self, gpu: Card) -> None:
        """Pause whatever monitors the GPU. Raises HostError if something still has it open."""
        try:
            self._end_persistence(gpu)
            self._pause_monitors(gpu)
        except ProgramFailed as error:
            raise HostError(f"cannot be freed from its monitors: {error}") from None
        self._require_closed(gpu)
        if self._is_held_by_drm(gpu):
            self._unload_drm()

    def drain(self, gpu: Card) -> None:
        """Stop new processes from opening a released NVIDIA GPU before it is removed."""
        self.undo.add(*_drain(gpu, "0"))
        # A GPU that is dead, or in a virtual machine, may refuse. The check below still holds.
        with suppress(ProgramFailed):
            self.run(*_drain(gpu, "1"))
        self._require_closed(gpu)
        if gpu.minor:
            # The driver leaves this file behind. NVML makes it again if the GPU stays.
            (self.scanner.root / f"dev/nvidia{gpu.minor}").unlink(missing_ok=True)

    def removed(self, gpu: Card) -> None:
        self.undo.forget(*_drain(gpu, "0"))

    def unload_idle_modules(self) -> None:
        """Unload unused NVIDIA modules, so that none refers to the last GPU at its removal."""
        for module in ("nvidia_drm", "nvidia_uvm"):
            if read(self.scanner.root / "sys/module" / module / "refcnt") == "0":
                with suppress(ProgramFailed):
                    self._unload(module)

    def _holders(self, gpu: Card) -> list[Process]:
        return Usage(self.scanner.root, self.run).holders(gpu)

    def _end_persistence(self, gpu: Card) -> None:
        by_daemon = any(p.name == monitors.PERSISTENCE_DAEMON for p in self._holders(gpu))
        if by_daemon or gpu.nvml.get("persistent"):
            self._restore_persistence_later(gpu)
            with suppress(ProgramFailed):  # A dead GPU refuses. Its daemon is then paused instead.
                self.run("nvidia-smi", "--id", gpu.identity, "--persistence-mode", "0")

    def _restore_persistence_later(self, gpu: Card) -> None:
        command = ("nvidia-smi", "--id", gpu.identity, "--persistence-mode", "1")
        self.undo.add(*command, waits_for=gpu.identity)

    def _pause_monitors(self, gpu: Card) -> None:
        holders = self._holders(gpu)
        if any(process.name == monitors.PERSISTENCE_DAEMON for process in holders):
            # When the daemon stops, every GPU loses its persistence mode.
            for other in self.scanner.scan():
                if other.nvml.get("persistent"):
                    self._restore_persistence_later(other)
        if patterns := monitors.service_patterns(holders):
            options = ("--state=active", "--plain", "--no-legend", "--full")
            listed = self.run("systemctl", "list-units", *options, *patterns)
            if services := [line.split()[0] for line in listed.splitlines()]:
                self.undo.add("systemctl", "start", *services)
                self.run("systemctl", "stop", *services)

    def _require_closed(self, gpu: Card) -> None:
        if poll(lambda: not self._holders(gpu), self.seconds, interval=self.seconds / 10):
            return
        if holders := self._holders(gpu):
            only_monitors = all(map(monitors.is_monitor, holders))
            hint = ", which the agent has no systemd service to pause" if only_monitors else ""
            raise HostError("; ".join(held_by(holders)) + hint)

    def _is_held_by_drm(self, gpu: Card) -> bool:
        """Whether nvidia_drm holds the GPU open, as older drivers do with modeset=1."""
        modules = self.scanner.root / "sys/module"
        version = tuple(map(int, re.findall(r"\d+", read(modules / "nvidia/version"))))
        return (
            gpu.is_nvidia_gpu
            and bool(gpu.below("drm/*"))
            and read(modules / "nvidia_drm/parameters/modeset") != "N"
            and version < _FIRST_DRIVER_WHOSE_DRM_LETS_GO
            and (modules / "nvidia_drm").exists()
        )

    def _unload_drm(self) -> None:
        try:
            self._unload("nvidia_drm")
        except ProgramFailed as error:
            gpus = [card for card in self.scanner.scan() if card.is_nvidia_gpu]
            nodes = [f"dri/{node.name}" for gpu in gpus for node in gpu.below("drm/*")]
            holders = dict.fromkeys(Processes(self.scanner.root).holding(nodes))
            users = ", ".join(map(str, holders))
            raise HostError(
                "is held by nvidia_drm with modeset=1, and that module cannot be unloaded "
                f"({f'it is used by {users}' if users else error}); stop what uses it, boot with "
                "nvidia_drm.modeset=0, or install driver 580.105 or later"
            ) from None

    def _unload(self, module: str) -> None:
        modeset = read(self.scanner.root / "sys/module" / module / "parameters/modeset")
        self.undo.add("modprobe", module, *([f"modeset={modeset}"] if modeset else []))
        self.run("rmmod", module)  # `modprobe -r` might unload the main driver with it.


def _drain(gpu: Card, state: str) -> tuple[str, ...]:
    return "nvidia-smi", "drain", "--pciid", gpu.main.address, "--modify", state
