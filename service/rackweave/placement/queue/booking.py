"""A request in the queue, and the hosts and devices that it is booked on."""

import math
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from rackweave.placement.model import Need
from rackweave.placement.result import Placement

UNKNOWN = math.inf
"""The end of a composition that has no lease, and the start of a request that waits for one."""
HOST = "host"
"""Hosts are counted as one more kind, beside the kinds of device."""

# As a share of the lease. In `benchmarks/replay.py`, a longer wait avoids few more splits.
_EXTRA_WAIT = 0.25


@dataclass(frozen=True)
class Request:
    need: Need
    usable: frozenset[str]
    """The ids of the hosts and devices that could be part of it."""
    seconds: float
    place: Callable[[Set[str]], Placement | None]
    """Plans it with only the given hosts and devices free."""
    extra_wait: float = 0
    """How much longer it would wait to get its GPUs from fewer chassis."""
    grace: float = 0
    """How long its drives stay taken after its lease has ended."""
    id: str = ""
    closed: Sequence[tuple[float, float]] = ()
    """The periods in which it may not run, since a reservation needs its project's quota."""

    def is_open(self, start: float) -> bool:
        return not any(begin < start + self.seconds and start < end for begin, end in self.closed)

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many hosts it needs, and how many devices of each kind."""
        kinds = {str(line.kind): self.need.per_node(line.kind) for line in self.need.lines}
        return {kind: n * self.need.node_count for kind, n in {HOST: 1, **kinds}.items()}

    @cached_property
    def ideal(self) -> Placement | None:
        """The placement that the request would get on an empty site."""
        return self.place(self.usable)

    def would_wait_to_improve(self, placement: Placement) -> bool:
        if not self.extra_wait or all(len(node.gpu_chassis) <= 1 for node in placement.nodes):
            return False
        return self.ideal is not None and chassis_of(placement) > chassis_of(self.ideal)


@dataclass(frozen=True)
class Booking:
    start: float
    end: float
    ids: Set[str]
    grace: float = 0
    is_firm: bool = True
    """If not, the request may start at any time from `start` on, and with any of `ids`."""
    request: Request | None = None
    """None for a booking that was made earlier and stored. Such a one is never moved."""
    chassis: int = 0
    is_maintenance: bool = False
    """A drive may be kept through a maintenance window, since nobody else needs it then."""

    @classmethod
    def of(cls, request: Request, start: float, placement: Placement) -> Self:
        ids, chassis = ids_of(placement), chassis_of(placement)
        return cls(start, start + request.seconds, ids, request.grace, True, request, chassis)

    def overlaps(self, start: float, end: float) -> bool:
        return self.start < end and start < self.end

    def in_the_way(self, start: float, end: float, grace: float, drives: Set[str]) -> Set[str]:
        """The ids that this booking denies to another request that runs from `start` to `end`.

        If the two overlap only in a grace period (`grace` is the other's), these are just drives.
        """
        if self.overlaps(start, end):
            return self.ids
        in_grace = not self.is_maintenance and self.overlaps(start - self.grace, end + grace)
        return self.ids & drives if in_grace else set()


def extra_wait_for(seconds: float, waited: float) -> float:
    """How much longer a request with a lease of `seconds` would wait for fewer chassis.

    Waiting pays because scattered GPUs are slower for the whole lease, and fragment the pool.
    """
    return 0 if seconds == UNKNOWN else max(seconds * _EXTRA_WAIT - waited, 0)


def ids_of(placement: Placement) -> set[str]:
    return {*placement.device_ids, *placement.host_ids}


def chassis_of(placement: Placement) -> int:
    return sum(len(node.gpu_chassis) for node in placement.nodes)
