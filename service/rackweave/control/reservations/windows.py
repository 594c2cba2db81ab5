"""Use cases for maintenance windows."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cache, partial

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.reservations import fixed_bookings, keeping, occupants
from rackweave.control.reservations.occupants import Occupant
from rackweave.documents import spelling
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.domain.reservations import moments
from rackweave.domain.reservations.windows import (
    AffectedComposition,
    MaintenanceWindow,
    MaintenanceWindowPage,
    MaintenanceWindowSpec,
)
from rackweave.domain.states import CompositionState
from rackweave.store.outbox import QUEUE
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.inventory import FabricRecord
from rackweave.store.records.reservations import WindowRecord
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Tx

MOST_WINDOWS = 1000
_KEPT_AFTER_ITS_END = timedelta(days=30)


def create(tx: Tx, who: Principal, spec: MaintenanceWindowSpec) -> MaintenanceWindow:
    """Add a window, move the reservations in its way, and tell whoever still runs into it."""
    who.require(Role.ADMIN)
    moments.require_ahead("ends_at", spec.ends_at, tx.now)
    tx.lock_admission()
    fabric = store.fabrics.lock(tx, lookup.fabric(tx, spec.fabric, "fabric").id)
    host = lookup.host(tx, spec.host, fabric.id, "host") if spec.host else None
    if store.windows.count_not_ended(tx) >= MOST_WINDOWS:
        raise Refusal(Code.IN_USE, f"the site already has {MOST_WINDOWS:,} maintenance windows")
    window = WindowRecord(
        id=new_id("mnt"),
        fabric_id=fabric.id,
        fabric=fabric.name,
        switch=_switch_name(tx, fabric, spec.switch) if spec.switch else None,
        host_id=host.id if host else None,
        host=host.name if host else None,
        starts_at=spec.starts_at,
        ends_at=spec.ends_at,
        note=spec.note,
        created_by=who.name,
        created_at=tx.now,
    )
    store.windows.delete_ended_before(tx, tx.now - _KEPT_AFTER_ITS_END)
    store.windows.save(tx, window)
    store.reservations.raise_calendar_version(tx, [fabric.id])
    events.record(tx, who, "maintenance_window.created", window, _describe(window))
    for composition in _affected_now(tx, window):
        if composition.state is CompositionState.RESERVED:
            keeping.review(tx, composition.id)
    _tell(tx, who, window, "composition.maintenance_scheduled", "it runs into {}")
    return views(tx, who, [window])[0]


def preview(tx: Tx, who: Principal, spec: MaintenanceWindowSpec) -> MaintenanceWindow:
    """Find whom a window would affect by adding it and undoing that. Needs to be able to write."""
    who.require(Role.ADMIN)
    tx.lock_admission()  # Outside the savepoint, because undoing that would give up the lock.
    with tx.savepoint(keep=False):
        return create(tx, who, spec)


def get(tx: Tx, who: Principal, window_id: str) -> MaintenanceWindow:
    who.require(*READERS)
    return views(tx, who, [_find(tx, window_id)])[0]


def page(tx: Tx, who: Principal, request: PageRequest, fabric: str | None) -> MaintenanceWindowPage:
    who.require(*READERS)
    found, cursor = store.windows.page(tx, request, lookup.fabric_id(tx, fabric))
    return MaintenanceWindowPage(items=views(tx, who, found), next_cursor=cursor)


def remove(tx: Tx, who: Principal, window_id: str) -> None:
    who.require(Role.ADMIN)
    tx.lock_admission()
    window = _find(tx, window_id)
    _tell(tx, who, window, "composition.maintenance_cancelled", "called off: {}")
    store.windows.delete(tx, window)
    events.record(tx, who, "maintenance_window.removed", window, _describe(window))


def views(tx: Tx, who: Principal, windows: Sequence[WindowRecord]) -> list[MaintenanceWindow]:
    occupants_of = cache(partial(occupants.of_fabric, tx))
    found = []
    for window, booking in zip(windows, fixed_bookings.of_windows(tx, windows), strict=True):
        affected = _affected(tx, booking, occupants_of(window.fabric_id))
        seen = [AffectedComposition.model_validate(c) for c in affected if who.sees(c.project_id)]
        found.append(MaintenanceWindow.model_validate(vars(window) | {"affected": seen}))
    return found


def _find(tx: Tx, window_id: str) -> WindowRecord:
    if window := store.windows.find(tx, window_id):
        return window
    raise Refusal(Code.NOT_FOUND, f"there is no maintenance window '{window_id}'")


def _switch_name(tx: Tx, fabric: FabricRecord, reference: str) -> str:
    switches = store.fabrics.switches_of(tx, fabric.id)
    for switch in switches:
        if reference in (switch.id, switch.name):
            return switch.name
    hint = spelling.suggestion(reference, (switch.name for switch in switches))
    raise Refusal.of_field(
        "switch", f"{fabric.name} has no switch '{reference}'{hint}", Code.NOT_FOUND
    )


def _affected(
    tx: Tx, window: BookingRecord, present: Iterable[Occupant]
) -> list[CompositionSummary]:
    if (window.ends_at or 0) <= tx.now.timestamp():
        return []
    staying = (each for each in present if each.composition.state is not CompositionState.RELEASING)
    return list({c.id: c for c, booking in staying if booking.clashes_with(window)}.values())


def _affected_now(tx: Tx, window: WindowRecord) -> list[CompositionSummary]:
    (booking,) = fixed_bookings.of_windows(tx, [window])
    return _affected(tx, booking, occupants.of_fabric(tx, window.fabric_id))


def _tell(tx: Tx, who: Principal, window: WindowRecord, action: str, template: str) -> None:
    """Record an event on each composition that runs into the window, and wake the queue."""
    facts = {
        "window_id": window.id,
        "starts_at": window.starts_at.isoformat(),
        "ends_at": window.ends_at.isoformat(),
    }
    for composition in _affected_now(tx, window):
        events.record(tx, who, action, composition, template.format(_describe(window)), **facts)
    tx.announce(QUEUE)


def _describe(window: WindowRecord) -> str:
    period = f"from {moments.show(window.starts_at)} to {moments.show(window.ends_at)}"
    return f"maintenance of {window.name} {period}" + (f" ({window.note})" if window.note else "")
