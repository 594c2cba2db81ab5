"""The record of a booking."""

import math
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial

from rackweave.domain.common.ids import new_id
from rackweave.domain.states import BookingKind
from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class BookingRecord(Record):
    """Hosts and devices of one fabric that are set aside for a period."""

    id: str = field(default_factory=partial(new_id, "bkg"))
    fabric_id: str
    kind: BookingKind
    composition_id: str | None = None
    """The request that a `firm`, `open` or `reserved` booking is for."""
    priority: int = 0
    """A request with a higher priority than this may ignore the booking, unless it is fixed."""
    resource_ids: Sequence[str]
    drive_ids: Sequence[str] = field(default_factory=list)
    """The drives among `resource_ids`. They stay taken for a grace period after a lease.

    A reservation also lists its hosts' built-in drives, since a kept one would block its host.
    """
    starts_at: float = 0
    """When the booking starts, in seconds since 1970. 0 means now."""
    ends_at: float | None = None
    drive_grace_seconds: float = 0

    def in_the_way(self, start: float, end: float, grace: float) -> Collection[str]:
        """The ids that this denies to work from `start` to `end`, whose drives stay for `grace`."""
        own_end = self.ends_at or math.inf
        if own_end <= start:
            is_kept = start < own_end + self.drive_grace_seconds
            return {*self.drive_ids} & {*self.resource_ids} if is_kept else ()
        if self.starts_at < end:
            return self.resource_ids
        return self.drive_ids if self.starts_at < end + grace else ()

    def clashes_with(self, other: "BookingRecord") -> bool:
        denied = other.in_the_way(
            self.starts_at, self.ends_at or math.inf, self.drive_grace_seconds
        )
        return not set(self.resource_ids).isdisjoint(denied)

    @property
    def content(self) -> Hashable:
        """A key for comparing bookings by what they book, ignoring their ids."""
        owner = (self.kind, self.composition_id, self.priority)
        return (*owner, self.starts_at, self.ends_at, self.drive_grace_seconds, *self.resource_ids)
