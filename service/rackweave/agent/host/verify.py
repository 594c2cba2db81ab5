"""The `verify` task: wait for the fabric's devices to come up, and check them."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rackweave.agent.host.cleaning import gpu_settings
from rackweave.agent.host.cleaning.gpu_settings import GpuSettings
from rackweave.agent.host.detaching.bus import Bus
from rackweave.agent.host.detaching.usage import Usage
from rackweave.agent.host.discovery.cards import Card, Scanner
from rackweave.agent.host.discovery.matching import Match, is_new, match
from rackweave.agent.host.findings import finding
from rackweave.agent.host.health import checks, links, peer_to_peer
from rackweave.agent.host.health.checks import Problem
from rackweave.agent.host.memory import checks as memory_checks
from rackweave.agent.host.memory.hotplug import Hotplug
from rackweave.agent.host.programs import HostError
from rackweave.domain.hosts.host_checks import Finding, HostAnswer, HostTask
from rackweave.domain.inventory.inventory import DeviceKind

_POLL_SECONDS = 0.5


@dataclass
class Verifier:
    scanner: Scanner
    bus: Bus
    settings: GpuSettings
    memory: Hotplug
    appear_seconds: float
    _seen: set[str] = field(default_factory=set, init=False)
    """Identities that the last verification found, and that we have not removed since."""

    def verify(self, task: HostTask) -> HostAnswer:
        cards, matches, why_absent = self._wait_for_devices(task)
        matched = [card for card in cards if any(card in found.cards for found in matches.values())]
        self._seen = {card.identity for card in matched}
        gpus = [card for card in matched if card.kind is DeviceKind.GPU]
        obstacles = {gpu.main.address: peer_to_peer.obstacles(gpu, gpus) for gpu in gpus}
        problems: dict[str, list[Problem]] = {}
        warnings: dict[str, list[str]] = {}
        for card in matched:
            problem, address = checks.problem(card), card.main.address
            if problem is None and card in gpus and _is_arriving(card, task, matches):
                problem = self._hand_over(card, task)
            warnings[address] = links.warnings(card)
            if problem is None and card.memdev:
                problem = self._bring_online(card, task, matches)
                warnings[address] += [] if problem else memory_checks.warnings(card.memdev)
            problems[address] = [problem] if problem else []
            if task.p2p and card in gpus:
                problems[address] += map(Problem, obstacles[address].found)
                warnings[address] += obstacles[address].unchecked
        clear = not any(each.found or each.unchecked for each in obstacles.values())
        return HostAnswer(
            task_id=task.id,
            findings=[
                _finding(key, found, problems, warnings)
                if found.is_there
                # Report no identities, so that part of a group is not stored as the whole.
                else finding(key, Match(), [Problem(found.doubt or why_absent)])
                for key, found in matches.items()
            ],
            p2p_works=clear if len(gpus) > 1 else None,
        )

    def keep_only(self, present: Iterable[str]) -> None:
        """Forget detached cards, so that they get the full time-out if they are attached again."""
        self._seen.intersection_update(present)

    def _wait_for_devices(self, task: HostTask) -> tuple[list[Card], dict[str, Match], str]:
        began, rescanned, stuck = time.monotonic(), False, None
        while True:
            cards = self.scanner.scan(fresh=True)
            matches = match(task, cards)
            waited = time.monotonic() - began
            absent = not all(found.is_there for found in matches.values())
            up = not absent and not _any_problem(matches)
            # An early rescan can race with hot-plug, and spoil the assignment of address space.
            if absent and not rescanned and waited >= self.appear_seconds / 6:
                rescanned = True
                try:
                    self.bus.rescan()
                except HostError as error:
                    stuck = str(error)
            elif up or waited >= self._timeout(task, matches):
                return cards, matches, stuck or _why_absent(task, cards)
            time.sleep(min(_POLL_SECONDS, self.appear_seconds / 12))

    def _timeout(self, task: HostTask, matches: Mapping[str, Match]) -> float:
        """How long to wait for the devices: less if the missing ones were here and dropped off."""
        absent = [device for device in task.devices if not matches[device.id].is_there]
        dropped = absent and all(d.identities and self._seen >= {*d.identities} for d in absent)
        if dropped and not _any_problem(matches):
            return self.appear_seconds / 4
        return self.appear_seconds

    def _bring_online(
        self, card: Card, task: HostTask, matches: Mapping[str, Match]
    ) -> Problem | None:
        assert card.memdev is not None
        devices = [device for device in task.devices if card in matches[device.id].cards]
        memdevs = [each.memdev for each in matches[devices[0].id].cards if each.memdev]
        if why := memory_checks.shortfall(memdevs, sum(d.capacity_gib or 0 for d in devices)):
            return Problem(why)
        try:
            self.memory.bring_online(card.memdev, is_new=_is_arriving(card, task, matches))
        except HostError as error:
            return Problem(str(error))
        return None

    def _hand_over(self, gpu: Card, task: HostTask) -> Problem | None:
        """Check that the GPU's last project has left it, and reset its settings."""
        users = Usage(self.scanner.root).users(gpu)
        # A GPU that has only just been attached can have no user from an earlier project.
        just_attached = task.baseline is not None and is_new(gpu, task.baseline)
        if users and (gpu_settings.changes(gpu) or not just_attached):
            return Problem("; ".join(users))
        return self.settings.give_out(gpu, is_built_in=not just_attached)


def _is_arriving(card: Card, task: HostTask, matches: Mapping[str, Match]) -> bool:
    """Whether the card is surely new to the composition, and not one that it already uses."""
    return all(device.arriving for device in task.devices if card in matches[device.id].cards)


def _any_problem(matches: Mapping[str, Match]) -> bool:
    return any(checks.problem(card) for found in matches.values() for card in found.cards)


def _why_absent(task: HostTask, cards: list[Card]) -> str:
    for card in cards if task.baseline is not None else ():
        if card.kind is None and is_new(card, task.baseline):
            return (
                f"did not appear on the host, unless it is the new device at {card.main.address}, "
                f"whose PCI class {card.main.class_code} the agent does not recognise"
            )
    return "did not appear on the host; it may be at its limit of devices. See `dmesg`"


def _finding(
    key: str, found: Match, problems: Mapping[str, list[Problem]], warnings: Mapping[str, list[str]]
) -> Finding:
    """Build a device's finding. `problems` and `warnings` are keyed by PCI address."""
    addresses = [card.main.address for card in found.cards]
    noted = [warning for address in addresses for warning in warnings[address]]
    if found.by_elimination:
        noted.append("was recognised by being new, because no serial on the host matches")
    return finding(key, found, [each for address in addresses for each in problems[address]], noted)
