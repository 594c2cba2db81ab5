"""What a project, and each person in it, may still take under its quotas."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby
from operator import attrgetter
from typing import Self, TypeVar

from rackweave import store
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.projects import Quota
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.reservations import moments
from rackweave.domain.states import WaitsFor
from rackweave.placement import DeviceCandidate, Placement
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.transaction import Tx

Found = TypeVar("Found")
DeviceCounts = Counter[tuple[str, str]]
"""Numbers of devices, by kind and model."""


def count(devices: Iterable[DeviceCandidate | DeviceRecord]) -> DeviceCounts:
    return Counter((str(device.kind), device.model) for device in devices)


def count_demand(demand: Iterable[tuple[str, str, int]], times: int = 1) -> DeviceCounts:
    """Convert a queued request's stored demand to counts, for `times` such requests."""
    return Counter({(kind, model): number * times for kind, model, number in demand})


def as_demand(devices: DeviceCounts) -> list[tuple[str, str, int]]:
    """Convert counts to the form in which a request's demand is stored."""
    return [(kind, model, number) for (kind, model), number in devices.items()]


def devices_of(placement: Placement) -> list[DeviceCandidate]:
    return [device for node in placement.nodes for device in node.devices]


def under(quota: Quota, devices: DeviceCounts) -> int:
    """How many of the devices count against this quota."""
    return sum(number for (kind, model), number in devices.items() if quota.covers(kind, model))


@dataclass
class Limit:
    """One quota of a project, or of one person in it, and what counts against it.

    A device counts from its claim until it is free again, so a stuck release still counts.
    """

    project: str
    person: str | None
    quota: Quota
    used: int = 0
    kept: Set[str] = frozenset()
    """The ids of the drives in `used` that are kept after a lease. Taking one back adds nothing."""
    promised: int = 0
    """What requests ahead in the queue will take, so that a large one is not starved."""
    reserved: int = 0
    """How much more than `used` is taken at `reserved_from`, when a reservation runs."""
    reserved_from: float = 0
    own: int = 0
    """What a composition that is being changed has, and may keep even above a lowered quota."""

    @property
    def is_personal(self) -> bool:
        return self.person is not None

    @property
    def room(self) -> int:
        return max(self.quota.count - self.used - self.promised - self.reserved, self.own)

    def added_by(self, placement: Placement) -> list[DeviceCandidate]:
        """The placement's devices that this limit covers, and does not count yet."""
        covered = (d for d in devices_of(placement) if self.quota.covers(d.kind, d.model))
        return [device for device in covered if device.id not in self.kept]

    def refusal(self, devices: DeviceCounts) -> Refusal:
        quota = self.quota
        text = f"wanted {under(quota, devices)} {quota.subject}, but project {self.project} "
        text += f"has a quota of {quota.count}" + (" for each person" if self.person else "")
        if self.used:
            text += f", and {self.person} holds" if self.person else ", and holds"
            text += f" {self.used}" + (" elsewhere" if self.own else "")
        if self.kept:
            text += f" ({len(self.kept)} kept after a lease; `rackweave device erase` gives one up)"
        if self.promised:
            text += f", with {self.promised} more ahead in the queue"
        if self.reserved:
            text += f", with {self.reserved} more reserved at {moments.show(self.reserved_from)}"
        return Refusal(Code.QUOTA_EXCEEDED, text)


@dataclass(frozen=True)
class Allowance:
    """The limits on one person's requests in a project, or on those of its service tokens."""

    limits: Sequence[Limit] = ()
    """The person's own come first."""

    @classmethod
    def unused(cls, project: ProjectRecord, owner: str | None) -> Self:
        """The allowance that there would be if the project held nothing."""
        personal = [Limit(project.name, owner, q) for q in project.person_quotas or () if owner]
        return cls([*personal, *(Limit(project.name, None, q) for q in project.quotas or ())])

    @classmethod
    def of(
        cls, tx: Tx, project: ProjectRecord, owner: str | None, besides: str | None = None
    ) -> Self:
        """Load an allowance, not counting the devices of the composition `besides`."""
        limits = cls.unused(project, owner).limits
        drives = store.drives.kept_for(tx, project.id) if limits else []
        for person, own_limits in groupby(limits, attrgetter("person")):
            held = store.usage.held_by_model(tx, project.id, person, besides)
            kept = [drive for drive in drives if person in (None, drive.kept_owner)]
            for limit in own_limits:
                limit.kept = {d.id for d in kept if limit.quota.covers(d.kind, d.model)}
                limit.used = under(limit.quota, held) + len(limit.kept)
        return cls(limits)

    def promise(self, owner: str | None, devices: DeviceCounts, *, only_personal: bool) -> None:
        """Count a waiting request's devices against the limits that it falls under.

        One that waits for its owner's own quota holds up only that person, and not the project.
        """
        for limit in self.limits:
            if limit.person == owner if limit.is_personal else not only_personal:
                limit.promised += under(limit.quota, devices)

    def promise_to_queue(self, tx: Tx, project_id: str, priority: int) -> None:
        """Count what the project's queued requests of this priority or more will take."""
        for each in store.queue.demands(tx, project_id, priority) if self.limits else ():
            if each.waits_for is not WaitsFor.ADMIN:
                only_personal = each.waits_for is WaitsFor.PERSON_QUOTA
                demand = count_demand(each.devices, each.requests)
                self.promise(each.owner, demand, only_personal=only_personal)

    def snapshot(self) -> Self:
        """A copy that later promises do not change."""
        return replace(self, limits=[replace(limit) for limit in self.limits])

    def exceeded_by(self, devices: DeviceCounts) -> Limit | None:
        return next((each for each in self.limits if under(each.quota, devices) > each.room), None)

    def exceeded_by_placement(self, placement: Placement) -> Limit | None:
        return next((e for e in self.limits if len(e.added_by(placement)) > e.room), None)

    def place_within(
        self,
        attempt: Callable[[Set[str]], Found],
        placement: Callable[[Found], Placement],
        models_of: Callable[[DeviceKind], Mapping[str, str]],
    ) -> Found:
        """Call `attempt` with the ids of devices to do without, until its result fits the quotas.

        If it exceeds the quota for one model, the rest of that model is withheld, since another
        model may do. `models_of` gives the model of every device of a kind, by id.
        """
        withheld: set[str] = set()
        found = attempt(withheld)
        while limit := self.exceeded_by_placement(placement(found)):
            quota, added = limit.quota, limit.added_by(placement(found))
            wanted, allowed = count(added), [device.id for device in added[: limit.room]]
            models = models_of(quota.kind) if quota.model else {}
            beyond = {key for key in models if quota.covers(quota.kind, models[key])} - {*allowed}
            if beyond <= withheld:
                raise limit.refusal(wanted)
            withheld |= beyond
            try:
                found = attempt(withheld)
            except Refusal:
                raise limit.refusal(wanted) from None
        return found


def allowances_of(
    tx: Tx, owners: Iterable[tuple[str, str | None]]
) -> dict[tuple[str, str | None], Allowance]:
    """Load an allowance for each pair of a project's id and an owner.

    Those of one project share its `Limit` objects, so what one is promised counts for all.
    """
    found = {}
    shared: dict[str, list[Limit]] = {}
    projects = cache(partial(store.projects.get, tx))
    for project_id, owner in set(owners):
        loaded = Allowance.of(tx, projects(project_id), owner)
        shared.setdefault(project_id, [each for each in loaded.limits if not each.is_personal])
        personal = [each for each in loaded.limits if each.is_personal]
        found[project_id, owner] = replace(loaded, limits=personal + shared[project_id])
    return found
