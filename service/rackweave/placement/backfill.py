"""Whose turn it is: requests are booked onto the site's future, from the front of the queue.

Each gets the earliest time at which it fits beside the leases that are running and the bookings
made before it. So one starts ahead of its place only if that takes nothing from an earlier one.
Times are seconds on any clock.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rackweave.placement.model import Need, Placement

UNKNOWN = math.inf
"""The end of what has no lease, and the start of what waits for that."""
HOST = "host"

# Past either limit a request counts as one of unknown start, which only holds more back for it.
MOST_BOOKINGS = 64
_MOST_TRIES = 12
# As a share of the lease. In `benchmarks/replay.py` more buys little, and costs waiting time.
_PATIENCE = 0.25


@dataclass(frozen=True)
class Request:
    need: Need
    usable: frozenset[str]
    """The ids of the hosts and devices that could be part of it."""
    seconds: float
    place: Callable[[Set[str]], Placement | None]
    has_waited: bool = True

    @property
    def patience(self) -> float:
        """GPUs in needlessly many chassis are slower for the whole lease, and break up the pool."""
        return self.seconds * _PATIENCE if self.has_waited and self.seconds != UNKNOWN else 0

    @cached_property
    def ideal(self) -> Placement | None:
        return self.place(self.usable)

    def is_content_with(self, placement: Placement) -> bool:
        if not self.patience or all(len(node.gpu_chassis) <= 1 for node in placement.nodes):
            return True
        return self.ideal is None or _chassis(placement) <= _chassis(self.ideal)

    @cached_property
    def counts(self) -> dict[str, int]:
        kinds = {str(line.kind): self.need.per_node(line.kind) for line in self.need.lines}
        return {kind: n * self.need.node_count for kind, n in {HOST: 1, **kinds}.items()}


@dataclass(frozen=True)
class Turn:
    start: float
    placement: Placement | None = None
    """If it can start now."""
    could_start: bool = False
    """It could, in more chassis than it will get by waiting."""


@dataclass(frozen=True)
class _Booking:
    start: float
    end: float
    ids: Set[str]
    is_firm: bool = True


class _Fit(NamedTuple):
    start: float
    pool: Set[str]
    placement: Placement


class Timeline:
    def __init__(self, now: float, free_at: Mapping[str, float], kinds: Mapping[str, str]) -> None:
        """For each host and device, when it will be free and what kind it is."""
        self._now = now
        self._freed: dict[float, set[str]] = defaultdict(set)
        self._of_kind: dict[str, set[str]] = defaultdict(set)
        for thing, time in free_at.items():
            self._freed[max(time, now)].add(thing)
            self._of_kind[kinds[thing]].add(thing)
        self.free = frozenset(self._freed[now])
        self._bookings: list[_Booking] = []
        self._kept: set[str] = set()  # For the requests past the last booking.
        self._count = 0

    def withheld(self, seconds: float) -> frozenset[str]:
        """What is free, but cannot be had for so long without delaying someone."""
        return self.free - self._open(self.free, self._now, seconds)

    def lacking(self, request: Request, among: Set[str]) -> dict[str, int]:
        """For each kind of which these are too few, how many there are."""
        there = {kind: len(self._of_kind[kind] & among) for kind in request.counts}
        return {kind: there[kind] for kind, n in request.counts.items() if there[kind] < n}

    def book(self, request: Request) -> Turn:
        self._count += 1
        deep = self._count > MOST_BOOKINGS
        if fits := list(self._fits(request, [self._now] if deep else self._times())):
            start, pool, found = min(fits, key=lambda fit: _chassis(fit.placement))
            if start > self._now:
                # What is busy until then anyway, so that what is free stays so for others.
                other, _ = self._prefer(request, pool, found, pool - self.free)
                found = min(other, found, key=_chassis)
            self._bookings.append(_Booking(start, start + request.seconds, _ids(found)))
            if start == self._now:
                return Turn(start, found)
            return Turn(start, could_start=fits[0].start == self._now)
        if deep:
            self._kept |= request.usable
        else:
            self._reserve(request)
        return Turn(UNKNOWN)

    def _fits(self, request: Request, times: list[float]) -> Iterator[_Fit]:
        """The first, and while that is needlessly split, those within the request's patience."""
        latest = UNKNOWN
        for start, pool in islice(self._openings(request, times), _MOST_TRIES):
            if start > latest:
                return
            if found := request.place(pool):
                yield _Fit(start, pool, found)
                if request.is_content_with(found):
                    return
                latest = min(latest, start + request.patience)

    def _times(self) -> list[float]:
        edges = (time for b in self._bookings for time in (b.start, b.end))
        return sorted({*self._freed, *edges} - {UNKNOWN})

    def _open(self, things: Set[str], start: float, seconds: float) -> set[str]:
        booked = (b.ids for b in self._bookings if b.start < start + seconds and start < b.end)
        return set(things).difference(self._kept, *booked)

    def _openings(self, request: Request, times: list[float]) -> Iterator[tuple[float, set[str]]]:
        """The times at which enough is sure to be free, by numbers alone."""
        freed: set[str] = set()
        for start in times:
            freed |= self._freed.get(start, set()) & request.usable
            if not self.lacking(request, pool := self._open(freed, start, request.seconds)):
                yield start, pool

    def _reserve(self, request: Request) -> None:
        """From when its turn could come, it keeps enough of each kind, or else all there is."""
        found = request.ideal
        if found is None:
            return
        start = self._soonest(request)
        freed = set().union(*(things for time, things in self._freed.items() if time <= start))
        found, short = self._prefer(
            request, request.usable, found, self._open(freed, start, UNKNOWN)
        )
        ids = _ids(found).union(*(self._of_kind[kind] & request.usable for kind in short))
        self._bookings.append(_Booking(start, UNKNOWN, ids, is_firm=False))

    def _soonest(self, request: Request) -> float:
        """If all that has no end were to end as soon as it had begun."""
        freed = self._freed.get(UNKNOWN, set()) & request.usable
        for start in self._times():
            freed |= self._freed.get(start, set()) & request.usable
            booked = (
                b.ids
                for b in self._bookings
                if b.is_firm
                and b.start < start + request.seconds
                and start < (b.start if b.end == UNKNOWN else b.end)
            )
            if not self.lacking(request, freed.difference(*booked)):
                return start
        return self._now

    def _prefer(
        self, request: Request, pool: Set[str], found: Placement, liked: Set[str]
    ) -> tuple[Placement, list[str]]:
        """A placement with whole kinds from `liked`, and the kinds for which that cannot be."""
        short = []
        for kind in request.counts:
            less = pool - (self._of_kind[kind] - liked)
            if _ids(found) <= less:
                pool = less
            elif not self.lacking(request, less) and (other := request.place(less)):
                pool, found = less, other
            else:
                short.append(kind)
        return found, short


def _ids(placement: Placement) -> set[str]:
    return {*placement.device_ids, *placement.host_ids}


def _chassis(placement: Placement) -> int:
    return sum(len(node.gpu_chassis) for node in placement.nodes)
