"""How much of its quotas a project will use at future times, counting its reservations."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from rackweave import store
from rackweave.control.scheduling import quotas
from rackweave.control.scheduling.quotas import Allowance, DeviceCounts, Limit
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import CompositionState
from rackweave.placement.queue.booking import UNKNOWN
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.transaction import Tx


class _Use(NamedTuple):
    owner: str | None
    devices: DeviceCounts
    start: float
    end: float
    grace: float
    """How long its drives count after `end`, since they may be kept."""
    is_promised: bool = False
    """Whether it is a future start, which other work must leave room for."""


class _Peak(NamedTuple):
    """A time at which promised work starts or runs, and how much of a quota is used then."""

    start: float
    end: float
    used: int


class QuotaCalendar:
    """A project's present work and its reservations. Only the methods with a `tx` read."""

    def __init__(self, tx: Tx, project: ProjectRecord, besides: str | None = None) -> None:
        self._project, self._now = project, tx.now.timestamp()
        self._uses: list[_Use] = []
        self._has_quotas = bool(project.quotas or project.person_quotas)
        if self._has_quotas:
            self._uses += self._held(tx, besides)
            for each in store.reservations.of_project(tx, project.id):
                if each.id != besides:
                    demand = quotas.count_demand(each.demand or ())
                    self.promise(each.owner, demand, *each.reserved_period)

    def _held(self, tx: Tx, besides: str | None) -> Iterator[_Use]:
        grace = self._project.drive_grace_seconds
        for held in store.reservations.held_by(tx, self._project.id, besides):
            end = tx.now if held.state is CompositionState.RELEASING else held.expires_at
            devices = Counter({(held.kind, held.model): held.number})
            yield _Use(held.owner, devices, 0, _seconds(end), grace)
        for drive in store.drives.kept_for(tx, self._project.id):
            yield _Use(drive.kept_owner, quotas.count([drive]), 0, _seconds(drive.kept_until), 0)

    def add(self, owner: str | None, devices: DeviceCounts, start: float, end: float) -> None:
        """Count other future work, which the reservations are to have room beside."""
        self._uses.append(_Use(owner, devices, start, end, self._project.drive_grace_seconds))

    def promise(self, owner: str | None, devices: DeviceCounts, start: float, end: float) -> None:
        grace = self._project.drive_grace_seconds
        self._uses.append(_Use(owner, devices, max(start, self._now), end, grace, True))

    def promise_to_queue(self, tx: Tx, priority: int) -> None:
        """Count the queued requests of this priority or more that have an expected start."""
        for each in store.queue.waiting(tx) if self._has_quotas else ():
            is_ahead = each.project_id == self._project.id and each.priority >= priority
            if is_ahead and each.expected_start:
                start = each.expected_start.timestamp()
                end = start + (each.lease_seconds or UNKNOWN)
                self.promise(each.owner, quotas.count_demand(each.demand or ()), start, end)

    def set_aside(self, allowance: Allowance, end: float) -> None:
        """Take from an allowance what reservations will need while work runs from now to `end`."""
        for limit in allowance.limits:
            peak = max(self._peaks(limit, self._now, end), key=lambda p: p.used, default=None)
            if peak and peak.used > limit.used:
                limit.reserved, limit.reserved_from = peak.used - limit.used, peak.start

    def allowance(self, owner: str | None, start: float, end: float) -> Allowance:
        """What a new reservation may take: the least that is left at any time in its period."""
        limits = []
        for limit in Allowance.unused(self._project, owner).limits:
            peaks = (peak.used for peak in self._peaks(limit, start, end))
            limits.append(replace(limit, used=max([self._used_at(limit, start), *peaks])))
        return Allowance(limits)

    def closed_periods(
        self, owner: str | None, devices: DeviceCounts
    ) -> Iterator[tuple[Limit, float, float]]:
        """The periods in which work with these devices would leave promised work short of quota."""
        for limit in Allowance.unused(self._project, owner).limits:
            wanted = quotas.under(limit.quota, devices)
            for peak in self._peaks(limit, self._now, UNKNOWN) if wanted else ():
                if peak.used + wanted > limit.quota.count:
                    early = _grace(limit, self._project.drive_grace_seconds)
                    yield limit, peak.start - early, peak.end

    def ends(self) -> set[float]:
        """The times at which some quota comes free."""
        return {time for use in self._uses for time in (use.end, use.end + use.grace)}

    def _peaks(self, limit: Limit, start: float, end: float) -> Iterator[_Peak]:
        """Use rises only when promised work starts, so only those times need be looked at."""
        end += _grace(limit, self._project.drive_grace_seconds)
        for use in self._uses:
            if use.is_promised and use.start < end and start < use.end and _counted(limit, use):
                time = max(use.start, start)
                yield _Peak(time, use.end, self._used_at(limit, time))

    def _used_at(self, limit: Limit, time: float) -> int:
        running = (u for u in self._uses if u.start <= time < u.end + _grace(limit, u.grace))
        return sum(_counted(limit, use) for use in running)


def _counted(limit: Limit, use: _Use) -> int:
    return quotas.under(limit.quota, use.devices) if limit.person in (None, use.owner) else 0


def _grace(limit: Limit, seconds: float) -> float:
    return seconds if limit.quota.kind is DeviceKind.NVME else 0


def _seconds(moment: datetime | None) -> float:
    return moment.timestamp() if moment else UNKNOWN
