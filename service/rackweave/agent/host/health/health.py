"""The health of each card, for the report that the agent sends every few seconds."""

import time
from dataclasses import dataclass, field

from rackweave.agent.host.detaching.usage import Usage
from rackweave.agent.host.discovery.cards import Card, Scanner, printable
from rackweave.agent.host.discovery.pci import read
from rackweave.agent.host.findings import report_messages
from rackweave.agent.host.health import checks, links
from rackweave.agent.host.health.checks import Problem
from rackweave.domain.hosts.host_checks import HostDevice
from rackweave.domain.inventory.inventory import DeviceKind

_TRANSIENT_NVME_STATES = ("new", "resetting", "connecting")


@dataclass
class Health:
    scanner: Scanner
    confirm_seconds: float
    _last_problems: dict[str, Problem] = field(default_factory=dict, init=False)
    """The problems that the last scan found, by PCI address."""

    def scan(self) -> list[Card]:
        """Scan the cards. A new problem degrades a node, so a second scan must confirm it."""
        cards = self.scanner.scan()
        problems = _problems(cards)
        if problems.items() - self._last_problems.items():
            time.sleep(self.confirm_seconds)
            cards = self.scanner.scan(fresh=True)
            problems = dict(problems.items() & _problems(cards).items())
        self._last_problems = problems
        return cards

    def describe(self, card: Card, usage: Usage) -> HostDevice:
        disk, problem = card.largest_disk, self._last_problems.get(card.main.address)
        users = usage.users(card) if card.kind is DeviceKind.NVME else []
        size = card.memdev.online_bytes if card.memdev else disk[1] if disk else 0
        return HostDevice(
            identity=card.identity,
            kind=card.kind,
            address=card.main.address,
            model=card.model,
            serial=card.serial,
            memory_gib=card.nvml.get("memory_gib") or None,
            capacity_gib=size / 2**30 or None,
            numa_nodes=card.memdev.numa_nodes if card.memdev else [],
            problems=[problem.text] if problem else [],
            faulty=bool(problem and problem.faulty),
            warnings=report_messages(links.warnings(card)) if card.kind else [],
            used_by_host=printable(users[0]) if users else None,
        )


def _problems(cards: list[Card]) -> dict[str, Problem]:
    return {
        card.main.address: problem
        for card in cards
        if card.kind and not _is_recovering(card) and (problem := checks.problem(card))
    }


def _is_recovering(card: Card) -> bool:
    """Whether the kernel is resetting the drive after a time-out. It then ends up live or dead."""
    return any(read(state) in _TRANSIENT_NVME_STATES for state in card.below("nvme/nvme*/state"))
