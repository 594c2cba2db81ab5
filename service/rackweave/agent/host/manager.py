"""Builds the host's reports, and carries out the server's verify, quiesce and clean tasks."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass

from rackweave import __version__
from rackweave.agent.host import programs
from rackweave.agent.host.cleaning.clean import Cleaner
from rackweave.agent.host.cleaning.gpu_settings import GpuSettings
from rackweave.agent.host.detaching.bus import Bus
from rackweave.agent.host.detaching.gpu_holders import GpuHolders
from rackweave.agent.host.detaching.quiesce import Quiescer
from rackweave.agent.host.detaching.usage import Usage
from rackweave.agent.host.discovery.cards import Card, Scanner
from rackweave.agent.host.findings import report_messages
from rackweave.agent.host.health import nvml_samples, peer_to_peer
from rackweave.agent.host.health.health import Health
from rackweave.agent.host.health.utilization import GpuMonitor, ReadBuffers
from rackweave.agent.host.memory.hotplug import Hotplug
from rackweave.agent.host.undo import UndoLog
from rackweave.agent.host.verify import Verifier
from rackweave.domain.hosts.host_checks import HostAction, HostAnswer, HostReport, HostTask


@dataclass
class HostManager:
    scanner: Scanner
    bus: Bus
    appear_seconds: float = 60
    """How long to wait for devices to appear. The bus is rescanned after a sixth of it."""
    is_root: bool = os.geteuid() == 0
    clean_up: Callable[[], list[str]] = list
    """Removes what jobs left on the host when a composition leaves it, and returns the problems."""
    run: programs.Run = programs.run
    read_samples: ReadBuffers = nvml_samples.query

    def __post_init__(self) -> None:
        scanner, run, settle_seconds = self.scanner, self.run, self.appear_seconds / 12
        self._undo = UndoLog(scanner, run)
        holders = GpuHolders(scanner, run, self._undo, settle_seconds)
        settings = GpuSettings(scanner, run, holders, self.is_root)
        memory = Hotplug(scanner.root, run, self._undo, settle_seconds)
        self._health = Health(scanner, settle_seconds)
        self.gpu_monitor = GpuMonitor(self.read_samples)
        self._verifier = Verifier(scanner, self.bus, settings, memory, self.appear_seconds)
        self._quiescer = Quiescer(scanner, self.bus, run, holders, memory, self.is_root)
        self._cleaner = Cleaner(scanner, run, settings, self.is_root)

    def report(self, instance: str, watched: Collection[str] = ()) -> HostReport:
        cards = self._health.scan()
        usage = Usage(self.scanner.root, self.run)
        return HostReport(
            instance=instance,
            version=__version__,
            devices=[self._health.describe(card, usage) for card in cards],
            in_use=self._in_use(cards, watched, usage),
            gpus=self.gpu_monitor.report(cards, usage),
            cleans=True,
            p2p_problem=peer_to_peer.host_problem(self.scanner.root),
        )

    def carry_out(self, task: HostTask) -> HostAnswer:
        actions = {
            HostAction.VERIFY: self._verify,
            HostAction.QUIESCE: self._quiesce,
            HostAction.CLEAN: self._clean,
        }
        try:
            return actions[task.action](task)
        finally:
            self.restore()

    def _verify(self, task: HostTask) -> HostAnswer:
        self._quiescer.zeroed.clear()
        answer = self._verifier.verify(task)
        arriving = {device.id for device in task.devices if device.arriving}
        for finding in answer.findings:
            if finding.device_id in arriving:
                self.gpu_monitor.forget(finding.identities)
        return answer

    def _quiesce(self, task: HostTask) -> HostAnswer:
        findings = self._quiescer.quiesce(task)
        self._verifier.keep_only(card.identity for card in self.scanner.scan())
        return HostAnswer(task_id=task.id, findings=findings)

    def _clean(self, task: HostTask) -> HostAnswer:
        # Clean up first, since what a job left behind may be what keeps a device in use.
        problems = report_messages(self.clean_up()) if task.release else []
        return HostAnswer(task_id=task.id, findings=self._cleaner.clean(task), problems=problems)

    def restore(self) -> None:
        """Resume whatever a task paused, including a task that a killed agent left unfinished."""
        if self.is_root:
            self._undo.undo()

    def _in_use(self, cards: list[Card], identities: Collection[str], usage: Usage) -> bool | None:
        """Whether any of these cards has a user, or a program's memory. None if unknown."""
        watched = [card for card in cards if card.identity in identities]
        if not self.is_root or not identities or len(watched) < len(identities):
            return None
        memdevs = (card.memdev for card in watched if card.memdev)
        return any(map(usage.users, watched)) or any(m.holds_program_data for m in memdevs)
