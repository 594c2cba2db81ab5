"""Accepting a reservation, which happens only if it can be kept. The caller locks admission."""

import math
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from rackweave import store
from rackweave.control.reservations import calendars, moving
from rackweave.control.reservations.calendars import Calendar, Found, Search
from rackweave.control.reservations.quota_calendar import QuotaCalendar
from rackweave.control.scheduling import planning, queueing, quotas
from rackweave.domain.compositions.shapes import PlacementRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.reservations import moments
from rackweave.domain.states import BookingKind, CompositionState, DeviceState
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.transaction import Tx

MOST_OF_A_PROJECT = 200
MOST_IN_ALL = 1000
# A refusal tries this many later starts, to suggest one.
_MOST_STARTS_TRIED = 48


def prepare(
    tx: Tx,
    project: ProjectRecord,
    composition: CompositionSummary,
    asked: PlacementRequest,
    starts_at: datetime,
) -> PlacementRequest:
    """Turn a new record into a reservation's, and return its resolved request.

    This refuses a request that could not be met at any time.
    """
    moments.require_ahead("starts_at", starts_at, tx.now)
    total, of_project = store.reservations.counts(tx, project.id)
    if of_project >= MOST_OF_A_PROJECT:
        message = f"project {project.name} already has {MOST_OF_A_PROJECT} reservations"
        raise Refusal.of_field("starts_at", message, Code.IN_USE)
    if total >= MOST_IN_ALL:
        raise Refusal.of_field(
            "starts_at", f"the site has {MOST_IN_ALL:,} reservations", Code.IN_USE
        )
    request = planning.resolve(tx, asked)
    for drive in store.devices.by_ids(tx, request.named_devices):
        if drive.state is DeviceState.KEPT:
            message = f"{drive.name} is kept after a lease, and would be erased before the start"
            raise Refusal.of_field("devices", message, Code.WRONG_STATE)
    _, demand = queueing.fit_to_empty_site(tx, project, composition.owner, request)
    composition.state, composition.starts_at = CompositionState.RESERVED, starts_at
    composition.shape, composition.placement_request = request.shape, request
    composition.demand = quotas.as_demand(demand)
    set_length(composition, composition.lease_seconds)
    if request.host or request.named_devices:
        _require_names_within_quota(tx, project, composition)
    return request


def _require_names_within_quota(tx: Tx, project: ProjectRecord, new: CompositionSummary) -> None:
    """Refuse if reservations would together name more hosts or devices than a quota allows.

    A reservation cannot be moved off what it names. Without this rule, a quota of one GPU would
    be enough to keep long leases off the whole pool, with one short reservation for each GPU.
    """
    reservations = [new, *store.reservations.of_project(tx, project.id)]
    for limit in quotas.Allowance.unused(project, new.owner).limits:
        quota = limit.quota
        if not _counts_against(limit, new):
            continue
        counted = (each.placement_request for each in reservations if _counts_against(limit, each))
        requests = list(filter(None, counted))
        hosts = {request.host for request in requests if request.host}
        device_ids = {key for request in requests for key in request.named_devices}
        devices = quotas.under(quota, quotas.count(store.devices.by_ids(tx, device_ids)))
        for number, what in ((devices, quota.subject), (len(hosts), "hosts")):
            if number > quota.count:
                whose = limit.person or f"project {project.name}"
                raise Refusal(
                    Code.QUOTA_EXCEEDED,
                    f"the reservations of {whose} would name {number} {what}, and the quota is "
                    f"{quota.count} {quota.subject}; name those that they name already, or none",
                )


def _counts_against(limit: quotas.Limit, reservation: CompositionSummary) -> bool:
    demand = quotas.count_demand(reservation.demand or ())
    return limit.person in (None, reservation.owner) and quotas.under(limit.quota, demand) > 0


def set_length(reservation: CompositionSummary, seconds: int | None) -> None:
    if not seconds:
        raise Refusal.of_field("lease_seconds", "a reservation needs a lease with an end")
    assert reservation.starts_at is not None
    reservation.lease_seconds = seconds
    reservation.expires_at = reservation.starts_at + timedelta(seconds=seconds)


def book(tx: Tx, who: Principal, project: ProjectRecord, reservation: CompositionSummary) -> None:
    """Book and save a reservation that is new or has a new length, or refuse."""
    found = place(tx, project, reservation, lock=True)
    reservation.demand = quotas.as_demand(found.demand)
    reservation.reason = None
    store.compositions.save(tx, reservation)
    store.reservations.replace_bookings(tx, reservation.id, found.bookings)
    moving.record(tx, "composition.reserved", reservation, found, who)


def place(tx: Tx, project: ProjectRecord, reservation: CompositionSummary, *, lock: bool) -> Found:
    """Find room for a reservation, moving others if that helps. Without `lock`, nothing changes."""
    use = QuotaCalendar(tx, project, besides=reservation.id)
    use.promise_to_queue(tx, reservation.priority)
    search = calendars.search_for(tx, reservation)
    search = replace(search, allowance=use.allowance(reservation.owner, search.start, search.end))
    found, calendar = calendars.find(tx, [search], lock=lock)
    if found:
        return found
    over_others = replace(search, ignored=lambda booking: booking.kind is BookingKind.RESERVED)
    if calendar.place(over_others) and (found := calendars.find(tx, [over_others], lock=lock)[0]):
        with suppress(Refusal):
            moving.make_way(tx, found.bookings, save=lock)
            return found
    refusal = calendar.refusal(search)
    start, end = map(moments.show, reservation.reserved_period)
    message = f"it cannot be kept from {start} to {end}: {refusal.detail}"
    if earliest := _earliest_start(tx, calendar, use, search):
        message += f". It could start at {moments.show(earliest)}"
        raise Refusal(refusal.code, message, earliest_start=earliest)
    raise Refusal(refusal.code, message)


def _earliest_start(
    tx: Tx, calendar: Calendar, use: QuotaCalendar, search: Search
) -> datetime | None:
    last = (tx.now + moments.FURTHEST_AHEAD).timestamp()
    later = {math.ceil(t) for t in calendar.ends() | use.ends() if search.start < t < last}
    for start in sorted(later)[:_MOST_STARTS_TRIED]:
        end = start + (search.reservation.lease_seconds or 0)
        allowance = use.allowance(search.reservation.owner, start, end)
        if calendar.place(replace(search, start=start, end=end, allowance=allowance)):
            return datetime.fromtimestamp(start, UTC)
    return None
