"""Keeping an accepted reservation: booking it again when it has lost something, and starting it.

A reservation is at risk while its `reason` is set.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rackweave import store
from rackweave.control.compositions import completion, intent
from rackweave.control.events import events
from rackweave.control.reservations import calendars, fixed_bookings, moving
from rackweave.control.reservations.calendars import Calendar, Found, Search
from rackweave.control.reservations.quota_calendar import QuotaCalendar
from rackweave.control.scheduling import planning, quotas
from rackweave.control.scheduling.planning import Choice
from rackweave.domain.errors import Refusal
from rackweave.domain.reservations import moments
from rackweave.domain.states import BookingKind, CompositionState
from rackweave.store.outbox import QUEUE
from rackweave.store.records.compositions import CompositionRecord, CompositionSummary
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Tx

# A reservation that waits longer than this for a release is at risk.
_LATE_SECONDS = 60


def survey(tx: Tx) -> list[str]:
    """The ids of the future reservations that need a review. This takes no lock."""
    stored = defaultdict(list)
    for booking in store.reservations.all_bookings(tx):
        stored[booking.composition_id].append(booking)
    calendar = Calendar(tx, {booking.fabric_id for own in stored.values() for booking in own})

    def needs_review(reservation: CompositionSummary) -> bool:
        own = stored[reservation.id]
        if any(calendar.site.fabrics[booking.fabric_id].record.paused for booking in own):
            return False  # Nothing is known of a paused fabric, as after a restore.
        if _is_sound(tx, calendar, reservation, own):
            return reservation.reason is not None
        return not reservation.reason or isinstance(_find_other(tx, reservation, lock=False), Found)

    future = (each for each in store.reservations.everything(tx) if not _is_due(tx, each))
    return [each.id for each in future if needs_review(each)]


def review(tx: Tx, composition_id: str) -> None:
    """Book a reservation again if it needs that, and start it if it is due."""
    tx.lock_admission()
    reservation = store.compositions.load_for_update(tx, composition_id)
    if reservation.state is not CompositionState.RESERVED:
        return  # It was cancelled, or another server has started it.
    start, end = reservation.reserved_period
    if end <= tx.now.timestamp():
        _give_up(tx, reservation)
    else:
        risk = _secure(tx, reservation)
        if not _is_due(tx, reservation):
            _note_risk(tx, reservation, risk)
        elif barred := store.owned_work.barred_from_starting(tx).get(reservation.id):
            _note_risk(tx, reservation, barred)
        elif not _start(tx, reservation):
            is_late = tx.now.timestamp() > start + _LATE_SECONDS
            _note_risk(
                tx, reservation, risk or ("its devices are not free yet" if is_late else None)
            )
    store.compositions.save(tx, reservation)


def _is_due(tx: Tx, reservation: CompositionSummary) -> bool:
    return reservation.reserved_period[0] <= tx.now.timestamp()


def _ids(bookings: Sequence[BookingRecord]) -> set[str]:
    return {key for booking in bookings for key in booking.resource_ids}


def _is_sound(
    tx: Tx, calendar: Calendar, reservation: CompositionSummary, own: Sequence[BookingRecord]
) -> bool:
    search = replace(calendars.search_for(tx, reservation), respects_queue=False)
    return calendar.place(search, among=_ids(own)) is not None


def _secure(tx: Tx, reservation: CompositionSummary) -> str | None:
    """Move the reservation if its bookings will no longer do. If it cannot move, say why."""
    own = store.reservations.bookings_of(tx, reservation.id)
    if _is_sound(tx, Calendar(tx, [each.fabric_id for each in own]), reservation, own):
        return None
    if isinstance(found := _find_other(tx, reservation, lock=True), str):
        return found
    reservation.demand = quotas.as_demand(found.demand)
    moving.save_move(tx, reservation, found)
    return None


def _find_other(tx: Tx, reservation: CompositionSummary, *, lock: bool) -> Found | str:
    """Find other devices, or say why there are none.

    The booked models are preferred. The queue gives way if it must, since it is only delayed.
    """
    equal = calendars.search_for(tx, reservation)
    use = QuotaCalendar(tx, store.projects.get(tx, reservation.project_id), reservation.id)
    before_queue = replace(equal, respects_queue=False)
    any_model = replace(
        before_queue, allowance=use.allowance(reservation.owner, equal.start, equal.end)
    )
    found, calendar = calendars.find(tx, [equal, before_queue, any_model], lock=lock)
    return found or calendar.refusal(any_model).detail


def _start(tx: Tx, reservation: CompositionRecord) -> bool:
    """Start on the booked devices or, while those are still being released, on equal free ones."""
    choice = _choose(tx, reservation, store.reservations.bookings_of(tx, reservation.id))
    if choice is None:
        now = Search(reservation, tx.now.timestamp(), reservation.reserved_period[1])
        found, _ = calendars.find(tx, [now], lock=True)
        choice = _choose(tx, reservation, found.bookings) if found else None
    if choice is None:
        return False
    store.reservations.replace_bookings(tx, reservation.id, [])
    intent.start(tx.now, reservation, choice)
    intent.record_request(tx, None, "composition.admitted", reservation)
    tx.announce(QUEUE)
    return True


def _choose(
    tx: Tx, reservation: CompositionSummary, bookings: Sequence[BookingRecord]
) -> Choice | None:
    """Choose among the booked ids. Only a window that is under way keeps the reservation out.

    One that starts later was added after the reservation, whose owner has been told of it.
    """
    assert reservation.placement_request is not None
    fabric_ids = [each.fabric_id for each in bookings]
    under_way = fixed_bookings.on(tx, fabric_ids, before=tx.now.timestamp())
    closed = _ids([each for each in under_way if each.kind is BookingKind.MAINTENANCE])
    with suppress(Refusal):
        request = reservation.placement_request
        return planning.choose_among(tx, request, _ids(bookings) - closed, fabric_ids)
    return None


def _note_risk(tx: Tx, reservation: CompositionSummary, risk: str | None) -> None:
    if risk and not reservation.reason:
        start = moments.show(reservation.reserved_period[0])
        message = f"it may not get its devices at {start}: {risk}"
        events.record(tx, None, "composition.reservation_at_risk", reservation, message)
    elif reservation.reason and not risk:
        message = "it is no longer at risk"
        events.record(tx, None, "composition.reservation_secured", reservation, message)
    if risk != reservation.reason:
        reservation.reason, reservation.updated_at = risk, tx.now


def _give_up(tx: Tx, reservation: CompositionRecord) -> None:
    why = "it could not start before its end" + (
        f": {reservation.reason}" if reservation.reason else ""
    )
    store.reservations.replace_bookings(tx, reservation.id, [])
    intent.release(tx, reservation, why)
    reservation.rolled_back = True  # So that it ends as failed.
    completion.end(tx, reservation, why)
