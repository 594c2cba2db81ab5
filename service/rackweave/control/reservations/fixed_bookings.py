"""The bookings whose times are fixed: those of reservations, and maintenance windows.

No request may run into one, whatever its priority.
"""

from collections.abc import Collection, Iterable
from functools import cache, partial

from rackweave import store
from rackweave.domain.reservations import moments
from rackweave.domain.states import BookingKind
from rackweave.placement.queue.booking import UNKNOWN
from rackweave.store.records.reservations import WindowRecord
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Tx


def on(tx: Tx, fabric_ids: Collection[str], before: float = UNKNOWN) -> list[BookingRecord]:
    """The fixed bookings of these fabrics that start before a time, and are not over."""
    windows = store.windows.ending_after(tx, fabric_ids, tx.now)
    early = (each for each in windows if each.starts_at.timestamp() < before)
    return store.reservations.bookings_on(tx, fabric_ids, before) + of_windows(tx, early)


def of_windows(tx: Tx, windows: Iterable[WindowRecord]) -> list[BookingRecord]:
    """Express windows as bookings. These are not stored, since devices may be added or moved."""
    switches_above = cache(partial(store.windows.switches_above, tx))

    def covered(window: WindowRecord) -> list[str]:
        if window.host_id:
            return [window.host_id]
        found = switches_above(window.fabric_id).items()
        return [key for key, above in found if window.switch is None or window.switch in above]

    return [
        BookingRecord(
            id=window.id,
            fabric_id=window.fabric_id,
            kind=BookingKind.MAINTENANCE,
            resource_ids=covered(window),
            starts_at=window.starts_at.timestamp(),
            ends_at=window.ends_at.timestamp(),
        )
        for window in windows
    ]


def describe(booking: BookingRecord) -> str:
    """Name a fixed booking without saying whose it is, since that may be another project."""
    what = "a reservation" if booking.kind is BookingKind.RESERVED else "a maintenance window"
    return f"{what} from {moments.show(booking.starts_at)} to {moments.show(booking.ends_at or 0)}"
