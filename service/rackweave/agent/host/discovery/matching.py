"""Matching the host's cards to the devices that the fabric says it attached."""

import re
from collections import Counter
from dataclasses import dataclass, field

from rackweave.agent.host.discovery.cards import Card
from rackweave.domain.hosts.host_checks import ExpectedDevice, HostTask
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.inventory.serials import is_serial


@dataclass(frozen=True)
class Match:
    cards: list[Card] = field(default_factory=list)
    """The device's card, or a group that cannot be told apart. Empty if the device is absent."""
    complete: bool = True
    """Whether the group has a card for each of its devices."""
    by_elimination: bool = False
    doubt: str | None = None
    """Why the match is uncertain, if the device could be confused with the host's own cards."""

    @property
    def is_there(self) -> bool:
        return bool(self.cards) and self.complete


def _key(kind: DeviceKind | None, serial: str | None) -> str:
    key = re.sub(r"[^0-9a-z]", "", serial.lower()) if serial and is_serial(serial) else ""
    # A CXL serial is a hexadecimal number, which the kernel and a fabric write differently.
    return key.removeprefix("0x").lstrip("0") if kind is DeviceKind.MEMORY else key


def is_new(card: Card, baseline: list[str] | None) -> bool:
    """Whether the card appeared after the baseline scan, which may list it only by address."""
    return set(card.identities).isdisjoint(baseline or ())


def match(task: HostTask, cards: list[Card]) -> dict[str, Match]:
    """Match each device by serial, else by its earlier match, else to a card that is new."""
    found: dict[str, Match] = {}
    asked = Counter((device.kind, _key(device.kind, device.serial)) for device in task.devices)
    for device in task.devices:
        serial = _key(device.kind, device.serial)
        same = [c for c in cards if c.can_be(device.kind) and _key(c.kind, c.serial) == serial]
        if serial and len(same) == 1 and asked[device.kind, serial] == 1:
            found[device.id] = Match(same)

    def unmatched() -> list[Card]:
        taken = {card.main.address for each in found.values() for card in each.cards}
        return [card for card in cards if card.main.address not in taken]

    left = unmatched()
    known = [device for device in task.devices if device.id not in found and device.identities]
    for device in known:
        group = [
            card
            for card in left
            if card.can_be(device.kind) and not set(card.identities).isdisjoint(device.identities)
        ]
        peers = sum(other.identities == device.identities for other in known)
        found[device.id] = Match(group, complete=len(group) >= peers)

    left = unmatched()
    unknown = [device for device in task.devices if device.id not in found]
    return found | {
        device.id: _eliminate(device, unknown, left, task.baseline) for device in unknown
    }


def _eliminate(
    device: ExpectedDevice,
    unknown: list[ExpectedDevice],
    left: list[Card],
    baseline: list[str] | None,
) -> Match:
    peers = sum(other.kind is device.kind for other in unknown)
    new = [card for card in left if card.can_be(device.kind) and is_new(card, baseline)]
    # With no baseline, a lone drive might be the boot disk.
    if len(new) > peers or (new and baseline is None):
        return Match(
            doubt=f"cannot be told from the host's other {device.kind} devices: no serial matches"
        )
    return Match(new, complete=len(new) == peers, by_elimination=True)
