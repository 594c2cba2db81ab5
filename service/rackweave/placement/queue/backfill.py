"""Conservative backfilling: booking requests on hosts and devices, from the front of the queue.

Each gets the earliest time at which it fits beside the leases that are running and the bookings
made before it. So one starts ahead of its place only if that takes nothing from an earlier one.
Times are seconds on any clock.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import islice

from rackweave.placement.queue.booking import UNKNOWN, Booking, Request, chassis_of, ids_of
from rackweave.placement.result import Placement

# Past either limit a request's start is unknown. That is safe, since more is then kept for it.
MOST_BOOKINGS = 64
_MOST_TRIES = 12
# After so many moves of bookings to other devices, requests take a later time instead.
_MOST_MOVES = 256


@dataclass(frozen=True)
class Start:
    """When a request starts."""

    time: float
    placement: Placement | None = None
    """Set only if it starts now."""
    could_start_now: bool = False
    """Whether it chose to wait, although it could start now with its GPUs in more chassis."""


@dataclass(frozen=True)
class _Fit:
    start: float
    placement: Placement
    others: Sequence[Booking]
    """The earlier bookings, at their times, on devices that leave it room."""


class Timeline:
    def __init__(
        self,
        now: float,
        free_at: Mapping[str, float],
        kinds: Mapping[str, str],
        drives: Set[str] = frozenset(),
    ) -> None:
        """`free_at` and `kinds` give, by id, when each host and device is free and its kind.

        The `drives` among them stay taken for a request's grace period after its lease.
        """
        self._now = now
        self._drives = drives
        self._freed: dict[float, set[str]] = defaultdict(set)
        self._of_kind: dict[str, set[str]] = defaultdict(set)
        for key, time in free_at.items():
            self._freed[max(time, now)].add(key)
            self._of_kind[kinds[key]].add(key)
        self.free = frozenset(self._freed[now])
        self.bookings: list[Booking] = []
        self.bookings_left = MOST_BOOKINGS
        self.kept: set[str] = set()
        """Everything that the requests past the last booking could use."""
        self._moves = 0

    def lacking(self, request: Request, among: Set[str]) -> dict[str, int]:
        """The kinds of which `among` has too few for the request, and how many it has of each."""
        there = {kind: len(self._of_kind[kind] & among) for kind in request.counts}
        return {kind: there[kind] for kind, n in request.counts.items() if there[kind] < n}

    def available_now(self, request: Request) -> set[str]:
        """The ids that the request could take now and hold for its lease, delaying no booking."""
        return self._available(request, self._now, self.bookings)

    def book(self, request: Request) -> Start:
        if self.bookings_left <= 0:
            return self._start_or_keep_all(request)
        self.bookings_left -= 1
        if not (fits := list(self._fits(request))):
            self._book_with_unknown_start(request)
            return Start(UNKNOWN)
        best = min(fits, key=lambda fit: chassis_of(fit.placement))
        self.bookings = [*best.others, Booking.of(request, best.start, best.placement)]
        if best.start == self._now:
            return Start(best.start, best.placement)
        return Start(best.start, could_start_now=fits[0].start == self._now)

    def _start_or_keep_all(self, request: Request) -> Start:
        if request.usable <= self.kept:
            return Start(UNKNOWN)
        found = self._place(request, self.available_now(request))
        if found is None:
            self.kept |= request.usable
            return Start(UNKNOWN)
        self.bookings.append(Booking.of(request, self._now, found))
        return Start(self._now, found)

    def _place(self, request: Request, pool: Set[str]) -> Placement | None:
        return None if self.lacking(request, pool) else request.place(pool)

    def _available(self, request: Request, start: float, bookings: Iterable[Booking]) -> set[str]:
        if not request.is_open(start):
            return set()
        freed = set[str]().union(*(ids for time, ids in self._freed.items() if time <= start))
        end = start + request.seconds
        booked = (b.in_the_way(start, end, request.grace, self._drives) for b in bookings)
        return (freed & request.usable).difference(self.kept, *booked)

    def _openings(
        self, request: Request, bookings: Sequence[Booking], freed: set[str]
    ) -> list[float]:
        """The times from which enough is free for the whole lease, judging by counts alone."""
        edges = [time for booking in bookings for time in (booking.start, booking.end)]
        keeping = [b for b in bookings if b.ids & self._drives]
        edges += [booking.end + booking.grace for booking in keeping]
        edges += [end for _, end in request.closed]
        openings: list[float] = []
        for time in sorted({max(each, self._now) for each in (*self._freed, *edges)} - {UNKNOWN}):
            freed |= self._freed.get(time, set()) & request.usable
            booked = [b.ids for b in bookings if b.start <= time < b.end]
            booked += [b.ids & self._drives for b in keeping if 0 <= time - b.end < b.grace]
            if self.lacking(request, freed.difference(*booked)):
                openings = [start for start in openings if start + request.seconds <= time]
            elif request.is_open(time):
                openings.append(time)
        return openings

    def _fits(self, request: Request) -> Iterator[_Fit]:
        """The earliest fit, then later ones while the request would wait for fewer chassis."""
        latest = UNKNOWN
        for start in islice(self._openings(request, self.bookings, set()), _MOST_TRIES):
            if start > latest:
                return
            if fit := self._fit_beside(request, start) or self._fit_by_moving(request, start):
                yield fit
                if not request.would_wait_to_improve(fit.placement):
                    return
                latest = min(latest, start + request.extra_wait)

    def _fit_beside(self, request: Request, start: float) -> _Fit | None:
        pool = self._available(request, start, self.bookings)
        if (found := self._place(request, pool)) is None:
            return None
        if start > self._now:
            # Prefer what is busy until then anyway, so that others can use what is free.
            other, _ = self._prefer(request, pool, found, pool - self.free)
            found = min(other, found, key=chassis_of)
        return _Fit(start, found, self.bookings)

    def _fit_by_moving(self, request: Request, start: float) -> _Fit | None:
        """Fit the request at `start` by moving later bookings to other devices, at the same times.

        This helps when enough devices are free throughout the lease, but not the same ones.
        """

        def may_move(booking: Booking) -> bool:
            return booking.request is not None and booking.is_firm and booking.start > start

        later = sorted(filter(may_move, self.bookings), key=lambda booking: booking.start)
        if not later or self._moves >= _MOST_MOVES:
            return None
        settled = [b for b in self.bookings if not may_move(b)]
        found = self._place(request, self._available(request, start, settled))
        if found is None:
            return None
        settled.insert(0, Booking.of(request, start, found))
        for index, booking in enumerate(later):
            if (moved := self._move_if_in_the_way(booking, settled, later[index + 1 :])) is None:
                return None
            settled.append(moved)
        return _Fit(start, found, settled[1:])

    def _move_if_in_the_way(
        self, booking: Booking, settled: Sequence[Booking], rest: Sequence[Booking]
    ) -> Booking | None:
        """Move `booking` to other devices if it clashes with `settled`. None if it cannot move."""
        request, start = booking.request, booking.start
        assert request is not None
        if not any(
            b.is_firm
            and b.in_the_way(start, booking.end, request.grace, self._drives) & booking.ids
            for b in settled
        ):
            return booking
        self._moves += 1
        for respected in ([*settled, *rest], settled):
            found = self._place(request, self._available(request, start, respected))
            # A request that waits for fewer chassis must not then be moved into more.
            if found and not (request.extra_wait and chassis_of(found) > booking.chassis):
                return Booking.of(request, start, found)
        return None

    def _book_with_unknown_start(self, request: Request) -> None:
        """Hold hosts and devices for a request from the soonest time at which it might start.

        For each kind, hold just enough unbooked ones or, if those are too few, all it could use.
        """
        if request.ideal is None:
            return
        # In the soonest case, each booking with no end is released a second after it starts.
        firm = [
            replace(b, end=b.start + 1) if b.end == UNKNOWN else b
            for b in self.bookings
            if b.is_firm
        ]
        endless = self._freed.get(UNKNOWN, set()) & request.usable
        start = min(self._openings(request, firm, endless), default=self._now)
        for_ever = replace(request, seconds=UNKNOWN, closed=())
        unbooked = self._available(for_ever, start, self.bookings)
        found, short = self._prefer(request, request.usable, request.ideal, unbooked)
        ids = ids_of(found).union(*(self._of_kind[kind] & request.usable for kind in short))
        self.bookings.append(Booking(start, UNKNOWN, ids, request.grace, False, request))

    def _prefer(
        self, request: Request, pool: Set[str], found: Placement, preferred: Set[str]
    ) -> tuple[Placement, list[str]]:
        """Take each kind wholly from `preferred`. Also returns the kinds for which that failed."""
        short = []
        for kind in request.counts:
            less = pool - (self._of_kind[kind] - preferred)
            if other := found if ids_of(found) <= less else self._place(request, less):
                pool, found = less, other
            else:
                short.append(kind)
        return found, short
