"""Chooses the drives for a RAID volume. Each member takes equally many bytes from its drive."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from rackweave.domain.volumes.storage_orders import MEMBER_UNIT, Protection
from rackweave.domain.volumes.volumes import FEWEST_DRIVES, MOST_DRIVES

SURVIVES = {Protection.NONE: 0, Protection.RAID1: 1, Protection.RAID5: 1, Protection.RAID6: 2}
"""How many members a volume can lose, whichever they are, without losing data."""

Room = Mapping[str, int]
"""For each drive, the size in bytes of the largest member that still fits on it."""


@dataclass(frozen=True)
class Stripe:
    members: list[str]
    member_bytes: int


def member_bytes(protection: Protection, size: int, width: int) -> int:
    """The size of each of `width` members, for a volume of `size` bytes."""
    return math.ceil(size / _data_members(protection, width) / MEMBER_UNIT) * MEMBER_UNIT


def size_from(protection: Protection, each: int, width: int) -> int:
    """The size of the volume that `width` members of `each` bytes make."""
    return int(max(each, 0) // MEMBER_UNIT * MEMBER_UNIT * _data_members(protection, width))


def widest(protection: Protection, size: int, room: Room, width: int | None) -> Stripe | None:
    """The stripe with the most members that fits: it is the fastest, and has the least parity."""
    for members in _choices(protection, room, width):
        if (each := member_bytes(protection, size, len(members))) <= room[members[-1]]:
            return Stripe([drive for drive in room if drive in members], each)
    return None


def largest(protection: Protection, room: Room, width: int | None = None) -> int:
    choices = _choices(protection, room, width)
    return max((size_from(protection, room[c[-1]], len(c)) for c in choices), default=0)


def _choices(protection: Protection, room: Room, width: int | None) -> Iterator[list[str]]:
    """For each allowed number of members, the largest first, the drives with the most space."""
    emptiest = sorted(room, key=lambda drive: -room[drive])[:MOST_DRIVES]
    for count in range(len(emptiest), FEWEST_DRIVES[protection] - 1, -1):
        if width in (None, count):
            yield emptiest[:count]


def _data_members(protection: Protection, width: int) -> Fraction:
    if protection is Protection.RAID1:
        return Fraction(width, 2)
    return Fraction(width - SURVIVES[protection])
