"""The `quiesce` task: remove departing devices from the host's bus, if that is safe."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from rackweave.agent.host.detaching import usage
from rackweave.agent.host.detaching.bus import Bus, WriteHangs
from rackweave.agent.host.detaching.gpu_holders import GpuHolders
from rackweave.agent.host.detaching.usage import Usage
from rackweave.agent.host.discovery.cards import Card, Scanner
from rackweave.agent.host.discovery.matching import Match, is_new, match
from rackweave.agent.host.findings import NOT_ROOT, finding
from rackweave.agent.host.health.checks import Problem
from rackweave.agent.host.memory import checks as memory_checks
from rackweave.agent.host.memory.hotplug import Hotplug
from rackweave.agent.host.programs import HostError, ProgramFailed, Run
from rackweave.domain.hosts.host_checks import ExpectedDevice, Finding, HostTask
from rackweave.domain.inventory.inventory import DeviceKind

Part = TypeVar("Part")


@dataclass(frozen=True)
class Quiescer:
    scanner: Scanner
    bus: Bus
    run: Run
    holders: GpuHolders
    memory: Hotplug
    is_root: bool
    zeroed: set[str] = field(default_factory=set, init=False)
    """The ids of the memory devices that we zeroed and removed, in case we are asked again."""

    def quiesce(self, task: HostTask) -> list[Finding]:
        """Remove all departing devices, or none if any of them cannot be removed."""
        cards = self.scanner.scan(fresh=True)
        matches = match(task, cards)
        matched = [card for found in matches.values() for card in found.cards]
        unmatched = [card for card in cards if card not in matched]
        uses = Usage(self.scanner.root, self.run)
        problems: dict[str, list[Problem]] = {}
        leaving: dict[str, tuple[str, Card]] = {}  # By address, since devices may share a group.
        for device in (device for device in task.devices if device.leaving):
            found = matches[device.id]
            candidates = [] if found.is_there else _candidates(device, unmatched, task.baseline)
            problems[device.id] = list(self._blockers(found, candidates, uses))
            for card in found.cards + candidates:
                leaving.setdefault(card.main.address, (device.id, card))
        self.zeroed.difference_update(key for key, found in matches.items() if found.cards)
        if not any(problems.values()):
            staying = [card for card in cards if card.main.address not in leaving]
            clean: list[Card] = []
            problems = self._remove_all(list(leaving.values()), staying, clean)
            self.zeroed.update(
                key
                for key, found in matches.items()
                if not problems and found.is_there and all(card in clean for card in found.cards)
            )
        findings = (finding(key, found, problems.get(key, [])) for key, found in matches.items())
        return [f.model_copy(update={"zeroed": f.device_id in self.zeroed}) for f in findings]

    def _blockers(self, found: Match, candidates: list[Card], uses: Usage) -> Iterator[Problem]:
        if found.doubt:
            yield Problem(found.doubt)
        elif not self.is_root:
            yield NOT_ROOT
        # Check even if the card is no longer listed: its own removal may be the stuck write.
        elif stuck := self.bus.stuck_write():
            yield Problem(str(WriteHangs(stuck)))
        else:
            unsure = [card for card in candidates if not _can_be_checked(card)]
            sure = [card for card in found.cards + candidates if card not in unsure]
            yield from (Problem(user) for card in sure for user in uses.users(card))
            yield from (
                Problem(
                    f"may be the device at {card.main.address}, which {card.main.driver} has but "
                    "does not identify; if that is not passed through or in use, unbind its driver"
                )
                for card in unsure
            )

    def _remove_all(
        self, leaving: list[tuple[str, Card]], staying: list[Card], zeroed: list[Card]
    ) -> dict[str, list[Problem]]:
        """Do each step for every card before the next step, so that a refusal removes none.

        The memory cards that get zeroed are added to `zeroed`.
        """
        memdevs = [(key, card.memdev) for key, card in leaving if card.memdev]
        if why := memory_checks.lack_of_room(self.scanner.root, [m for _, m in memdevs]):
            return {key: [Problem(why)] for key, _ in memdevs}
        if refused := _each(memdevs, self.memory.take_offline):
            return refused
        zeroed += [card for _, card in leaving if card.memdev and self.memory.zero(card.memdev)]
        gpus = [(key, card) for key, card in leaving if card.kind is DeviceKind.GPU]
        nvidia = [(key, card) for key, card in gpus if card.is_nvidia_gpu]
        if refused := _each(gpus, self.holders.release) or _each(nvidia, self.holders.drain):
            return refused
        if nvidia and not any(card.is_nvidia_gpu for card in staying):
            self.holders.unload_idle_modules()
        return _each(memdevs, self.memory.unmap) or _each(leaving, self._remove)

    def _remove(self, card: Card) -> None:
        for disk in usage.disks(self.scanner.root, card):
            with suppress(ProgramFailed):  # A dead drive cannot be flushed, and must still go.
                self.run("blockdev", "--flushbufs", str(self.scanner.root / "dev" / disk.name))
        was_drained = card.is_nvidia_gpu  # Read from sysfs, so it must come before the removal.
        for function in reversed(card.functions):
            self.bus.remove(function)
        if was_drained:
            self.holders.removed(card)


def _each(cards: list[tuple[str, Part]], step: Callable[[Part], None]) -> dict[str, list[Problem]]:
    """Run `step` on each card until one fails. Return that problem, keyed by device id."""
    for key, card in cards:
        try:
            step(card)
        except HostError as error:
            return {key: [Problem(str(error))]}
    return {}


def _can_be_checked(candidate: Card) -> bool:
    """Whether we can tell if this unidentified card is in use, and so may remove it if idle.

    We can in two cases. A card with no driver cannot be in use. A dead NVIDIA GPU no longer
    identifies itself, but keeps its device file, so we can see who has that open.
    """
    return candidate.main.driver is None or (candidate.minor is not None and not candidate.names)


def _candidates(
    device: ExpectedDevice, unmatched: list[Card], baseline: list[str] | None
) -> list[Card]:
    """List the cards that a missing device might be, so that it is not wrongly taken as gone."""

    def might_be(card: Card) -> bool:
        if card.can_be(device.kind):
            return not card.names  # Handed to a virtual machine, a card loses its name.
        # The host never found this device, so it may be of another kind than the fabric says.
        # With no baseline every card counts as new, but the fabric's are all behind a switch.
        return not device.identities and (baseline is not None or len(card.main.upstream) > 1)

    return [card for card in unmatched if is_new(card, baseline) and might_be(card)]
