"""The use case that lists each host's leases, reservations and maintenance windows."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.reservations import fixed_bookings, occupants, windows
from rackweave.control.reservations.occupants import Occupant
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import READERS, Principal
from rackweave.domain.reservations.timeline import HostTimeline, Timeline, TimelineEntry
from rackweave.domain.reservations.timeline import TimelineEntryKind as Kind
from rackweave.domain.states import CompositionState
from rackweave.store.transaction import Tx

_USUAL_PERIOD = timedelta(days=7)


def read(
    tx: Tx, who: Principal, fabric: str, since: datetime | None, until: datetime | None
) -> Timeline:
    """Read a fabric's timeline, by default for a week from now. Ended leases are not in it."""
    who.require(*READERS)
    record = lookup.fabric(tx, fabric)
    since = (since or tx.now).astimezone(UTC)
    until = (until or since + _USUAL_PERIOD).astimezone(UTC)
    if until <= since:
        raise Refusal.of_field("until", "must be after since")
    device_names = {each.id: each.name for each in store.devices.of_fabric(tx, record.id)}
    entries: dict[str, list[TimelineEntry]] = defaultdict(list)
    for occupant in occupants.of_fabric(tx, record.id):
        entry = _entry(who, occupant, device_names)
        if entry.starts_at < until and (entry.ends_at is None or since <= entry.ends_at):
            for key in occupant.booking.resource_ids:
                entries[key].append(entry)
    shown = [w for w in store.windows.ending_after(tx, [record.id], since) if w.starts_at < until]
    for window, booking in zip(shown, fixed_bookings.of_windows(tx, shown), strict=True):
        entry = TimelineEntry(
            kind=Kind.MAINTENANCE,
            starts_at=window.starts_at,
            ends_at=window.ends_at,
            id=window.id,
            name=window.note,
        )
        for key in booking.resource_ids:
            entries[key].append(entry)
    hosts = [
        HostTimeline(
            host=host.name,
            host_id=host.id,
            switch=host.switch,
            entries=sorted(entries[host.id], key=lambda entry: entry.starts_at),
        )
        for host in store.hosts.of_fabric(tx, record.id)
    ]
    views = windows.views(tx, who, shown)
    return Timeline(fabric=record.name, since=since, until=until, hosts=hosts, windows=views)


def _entry(who: Principal, occupant: Occupant, device_names: Mapping[str, str]) -> TimelineEntry:
    composition, booking = occupant
    is_reserved = composition.state is CompositionState.RESERVED
    private = ("id", "name", "project", "owner") if who.sees(composition.project_id) else ()
    return TimelineEntry(
        kind=Kind.RESERVATION if is_reserved else Kind.LEASE,
        starts_at=datetime.fromtimestamp(booking.starts_at, UTC),
        ends_at=datetime.fromtimestamp(booking.ends_at, UTC) if booking.ends_at else None,
        devices=[device_names[key] for key in booking.resource_ids if key in device_names],
        at_risk=is_reserved and composition.reason is not None,
        **{name: getattr(composition, name) for name in private},
    )
