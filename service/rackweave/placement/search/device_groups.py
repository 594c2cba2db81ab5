"""Groups of interchangeable devices: the same kind, model, size, place and reach.

The search decides how many devices to take from each group, and never which ones. That keeps it
small: a chassis of eight equal GPUs offers nine choices instead of 256.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement.model import DeviceCandidate
from rackweave.placement.search.matching import Matching

# The tiers of devices. A node takes all that it can use from one tier before it tries the next.
NAMED, HELD_BUILT_IN, HELD_POOLED, BUILT_IN, POOLED = range(5)

IN_HOST = -1
"""The switch number of a built-in device."""
_FABRIC_PORT = -1


class Group(NamedTuple):
    tier: int
    kind: DeviceKind
    lines: int
    """A bit mask of the request's lines of this kind that accept these devices."""
    model: str
    size: int
    """One device's memory plus capacity, in whole MiB so that sums do not depend on order."""
    socket: int | None
    switch: int
    """The number of the devices' switch in the `Tree`, or IN_HOST."""
    held: bool
    key: int
    """0, 1, ... identify a fabric's free pooled groups; -1, -2, ... one host's own groups."""
    devices: Sequence[DeviceCandidate]

    def without(self, count: int) -> "Group":
        """What is left once its first `count` devices have been taken."""
        return Group(*self[:-1], self.devices[count:]) if count else self


Picks = list[tuple[Group, int]]
"""How many devices a node takes from each group."""


def socket_of(device: DeviceCandidate) -> int | None:
    """Pooled devices with no known CPU socket share one: that of the host's fabric port."""
    return _FABRIC_PORT if device.socket is None and not device.built_in else device.socket


def count_devices(groups: Iterable[Group]) -> int:
    return sum(len(group.devices) for group in groups)


def fill(wants: Sequence[int], groups: Iterable[Group]) -> Picks | None:
    """Give each line the count that it wants, from the earliest groups. None if they fall short."""
    picks: Picks = []
    if len(wants) == 1:
        missing = wants[0]
        for group in groups:
            if len(group.devices) >= missing:
                return [*picks, (group, missing)]
            picks.append((group, len(group.devices)))
            missing -= len(group.devices)
        return None
    matching = Matching(wants)
    for group in groups:
        if taken := matching.offer(group.lines, len(group.devices)):
            picks.append((group, taken))
            if not matching.missing:
                return picks
    return None
