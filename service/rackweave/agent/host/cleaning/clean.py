"""The `clean` task: prepare the host's built-in devices for the next project."""

from dataclasses import dataclass

from rackweave.agent.host.cleaning import erase
from rackweave.agent.host.cleaning.gpu_settings import GpuSettings
from rackweave.agent.host.detaching.usage import Usage
from rackweave.agent.host.discovery.cards import Card, Scanner
from rackweave.agent.host.discovery.matching import Match, match
from rackweave.agent.host.findings import NOT_ROOT, finding
from rackweave.agent.host.health.checks import Problem
from rackweave.agent.host.programs import Run
from rackweave.domain.hosts.host_checks import ExpectedDevice, Finding, HostTask
from rackweave.domain.inventory.inventory import DeviceKind


@dataclass(frozen=True)
class Cleaner:
    scanner: Scanner
    run: Run
    settings: GpuSettings
    is_root: bool

    def clean(self, task: HostTask) -> list[Finding]:
        """Clean each device independently: one that fails does not stop the others."""
        cards = self.scanner.scan(fresh=True)
        matches = match(task, cards)
        return [self._clean(device, matches[device.id], cards) for device in task.devices]

    def _clean(self, device: ExpectedDevice, found: Match, cards: list[Card]) -> Finding:
        if device.erase:
            return finding(device.id, found, self._erase(device, cards))
        if not (device.leaving and device.kind is DeviceKind.GPU):
            return finding(device.id, found)
        problems = [problem for gpu in found.cards for problem in self._reset(gpu)]
        # A dead GPU must not block the host's release. It is reset when it is next handed out.
        works = found.is_there and all(gpu.answers for gpu in found.cards)
        warnings = [] if works else ["does not answer, so its settings were not reset"]
        return finding(device.id, found, problems, warnings)

    def _users(self, card: Card) -> list[Problem]:
        if not self.is_root:
            return [NOT_ROOT]
        return [Problem(user) for user in Usage(self.scanner.root, self.run).users(card)]

    def _reset(self, gpu: Card) -> list[Problem]:
        if (users := self._users(gpu)) or not gpu.answers:
            return users
        return [problem] if (problem := self.settings.take_back(gpu)) else []

    def _erase(self, device: ExpectedDevice, cards: list[Card]) -> list[Problem]:
        same = [card for card in cards if _has_same_serial(card, device)]
        if len(same) != 1:
            why = "several drives have its serial" if same else "no drive has its serial"
            return [Problem(f"was not erased, because {why}")]
        if users := self._users(same[0]):
            return [Problem(f"was not erased, because it {user.text}") for user in users]
        return [problem] if (problem := erase.erase(self.scanner.root, same[0], self.run)) else []


def _has_same_serial(card: Card, drive: ExpectedDevice) -> bool:
    """Whether the card has exactly the drive's serial. An erase must not trust a weaker match."""
    expected = [*drive.identities, *([f"nvme:{drive.serial}"] if drive.serial else [])]
    return card.kind is DeviceKind.NVME and bool(card.names) and set(expected) == {card.identity}
