"""What fabrics could give out, now or once their present compositions have ended."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime, timedelta

from rackweave import store
from rackweave.control.drives import deadlines, keeping
from rackweave.control.scheduling import candidates
from rackweave.domain.common.ids import made_at
from rackweave.domain.compositions.shapes import PlacementRequest
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import CompositionState, Contents, DeviceState
from rackweave.domain.trials import LONGEST_TRIAL
from rackweave.placement import DeviceCandidate, Need, Pool, RequestPlanner
from rackweave.placement.queue.booking import UNKNOWN
from rackweave.placement.queue.request_planner import usable_in
from rackweave.store.queries.scheduling.queue import Holder
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.transaction import Tx

# Each pass rereads this many fabrics in turn, since some edits change no version.
_READ_IN_TURN = 2
# A new request is booked on the oldest few fabrics that could hold it. The scheduler tries all.
FABRICS_TRIED = 3
# A release that takes longer may be waiting for a user's process, and so could take any time.
_PROMPT_RELEASE = timedelta(minutes=1)


class FabricInventory:
    """One fabric's hosts and devices, and who has each."""

    def __init__(self, tx: Tx, fabric_id: str) -> None:
        self.record = store.fabrics.get(tx, fabric_id)
        hosts = store.hosts.schedulable(tx, fabric_id)
        devices = [d for d in store.devices.schedulable(tx, fabric_id) if not d.is_taken]
        self._hosts = [(host, candidates.host(host)) for host in hosts]
        self._switches = [candidates.switch(s) for s in store.fabrics.switches_of(tx, fabric_id)]
        self.devices = {device.id: candidates.device(device) for device in devices}
        self.drives = {device.id for device in devices if device.can_be_kept}
        self._usable: dict[str, frozenset[str]] = {}

        kept = [device for device in devices if device.state is DeviceState.KEPT]
        requested_by_queue = deadlines.requested_by_queue(tx, kept)
        self.has_kept_drives = bool(kept)
        # Only their own project will get these. Unknown contents are never erased unasked.
        self._private = [
            d for d in kept if d.id in requested_by_queue or d.contents is Contents.UNKNOWN
        ]
        unclean = [
            device
            for device in devices
            if device.state in (DeviceState.KEPT, DeviceState.CLEANING) and not device.node_id
        ]
        self.unclean_until: dict[str, datetime] = {d.id: d.kept_until or tx.now for d in unclean}
        """When each unclaimed drive that is kept or being erased is expected to be blank."""

        holders = {device.id: device.composition_id for device in devices}
        holders |= {h.id: h.id if h.has_uncleaned_drive else h.composition_id for h in hosts}
        for drive in unclean:
            ids = _with_hosts([drive]) & holders.keys()
            holders |= {key: drive.id for key in ids if holders[key] in (None, key)}
        ids = (
            _with_hosts(drive for drive in kept if drive.id in requested_by_queue) & holders.keys()
        )
        holders |= {key: None for key in ids if holders[key] in self.unclean_until}
        in_trial = {host.id: host.trial_id for host in hosts if host.trial_id}
        in_trial |= {device.id: device.trial_id for device in devices if device.trial_id}
        holders |= in_trial
        self.trial_ends = {key: made_at(key) + LONGEST_TRIAL for key in in_trial.values()}
        self.holders: Mapping[str, str | None] = (
            dict.fromkeys(holders, fabric_id) if self.record.paused else holders
        )
        """For each host and device, the id of what has it, or None if it is free.

        That is a composition, a trial, a drive that is not clean, or the fabric while it is paused.
        """

    def pool(self, request: PlacementRequest) -> Pool:
        """The pool of all that the request could have on this fabric if nothing were composed."""
        own = [drive for drive in self._private if keeping.is_kept_for(drive, request)]
        excluded = _with_hosts(self._private) - _with_hosts(own)
        among, can = candidates.host_ids(request), self.record.capabilities
        hosts, why_no_others = [], []
        for host, candidate in self._hosts:
            if among is not None and host.id not in among:
                continue
            if why := candidates.why_unfit(request, host, can):
                why_no_others.append(why)
            elif host.id not in excluded:
                hosts.append(candidate)
        devices = [device for device in self.devices.values() if device.id not in excluded]
        return Pool(hosts, devices, self._switches, self.record.name, can.p2p, why_no_others)

    def usable(self, request: PlacementRequest, need: Need, key: str) -> frozenset[str]:
        """The ids of what could be part of the request. The result is cached under `key`."""
        if key not in self._usable:
            ids = frozenset(usable_in(need, self.pool(request)))
            # Most requests can use the same devices. Sharing one set saves memory on a large site.
            self._usable[key] = next((same for same in self._usable.values() if same == ids), ids)
        return self._usable[key]


def _with_hosts(drives: Iterable[DeviceRecord]) -> set[str]:
    """The drives' ids, and the ids of the hosts into which any of them are built."""
    pairs = ((d.id, d.attached_host_id if d.built_in else None) for d in drives)
    return {key for pair in pairs for key in pair if key}


class SiteInventory:
    """The fabrics on which some requests are to be booked."""

    def __init__(self, fabrics: Iterable[FabricInventory]) -> None:
        self.fabrics = {f.record.id: f for f in sorted(fabrics, key=lambda f: f.record.id)}
        self.used: dict[str, FabricInventory] = {}
        """The fabrics on which any request given to `planner` could have a node."""
        self._planners: dict[str, RequestPlanner] = {}

    def planner(self, tx: Tx, request: PlacementRequest) -> RequestPlanner:
        """The planner for a resolved request. Equal requests share one."""
        if (key := request.model_dump_json()) not in self._planners:
            need = _need(tx, request)
            allowed = [f for name, f in self.fabrics.items() if request.fabric in (None, name)]
            useful = [fabric for fabric in allowed if fabric.usable(request, need, key)]
            usable = frozenset[str]().union(*(f.usable(request, need, key) for f in useful))
            self.used |= {fabric.record.id: fabric for fabric in useful}
            # If no fabric is of use, a few pools are still needed to explain why.
            pools = [fabric.pool(request) for fabric in useful or allowed[:3]]
            self._planners[key] = RequestPlanner(need, pools, usable)
        return self._planners[key]

    def models_of(self, kind: DeviceKind) -> dict[str, str]:
        devices = (device for fabric in self.used.values() for device in fabric.devices.values())
        return {device.id: device.model for device in devices if device.kind is kind}


def read(tx: Tx, fabric_ids: Iterable[str]) -> SiteInventory:
    return SiteInventory(FabricInventory(tx, fabric_id) for fabric_id in fabric_ids)


def widening(tx: Tx, request: PlacementRequest) -> Iterator[list[str]]:
    """Yield longer and longer lists of the oldest fabrics that could hold a resolved request."""
    if request.fabric:
        yield list(store.free_counts.versions(tx, [request.fabric]))  # It may have been removed.
        return
    limit = max(FABRICS_TRIED, request.node_count)
    lines = tuple((n.kind, n.model, n.count or 1) for n in request.shape.devices if n.kind)
    while len(ids := store.queue.fabrics_having(tx, lines, limit)) == limit:
        yield ids
        limit *= 8
    # If no fabric has the devices, any few will do to explain the refusal.
    yield ids or store.queue.fabrics_having(tx, (), limit)


def free_times(
    now: datetime,
    fabrics: Collection[FabricInventory],
    holders: Iterable[Holder],
    ends: Mapping[str, datetime | None] = {},
) -> dict[str, float]:
    """When each host and device is free, by id. `ends` tries out other ends for some leases."""
    end_of = {key: end for f in fabrics for key, end in (f.unclean_until | f.trial_ends).items()}
    grace: dict[str | None, float] = {}
    for holder in holders:
        if holder.state is not CompositionState.RELEASING:
            grace[holder.id] = holder.drive_grace_seconds
            if end := ends.get(holder.id, holder.expires_at):
                end_of[holder.id] = end
        elif now - holder.progressed_at < _PROMPT_RELEASE:
            end_of[holder.id] = now
    # What is overdue is still not free, so its time must lie in the future.
    soon = now.timestamp() + 1
    times: dict[str | None, float] = {k: max(t.timestamp(), soon) for k, t in end_of.items()}
    times[None] = now.timestamp()
    return {
        key: times.get(holder, UNKNOWN) + (grace.get(holder, 0) if key in fabric.drives else 0)
        for fabric in fabrics
        for key, holder in fabric.holders.items()
    }


def versions_for(tx: Tx, waiting: Collection[CompositionSummary]) -> dict[str, int]:
    """The fabrics that these requests may be placed on, each with its present version."""
    named = {each.placement_request.fabric for each in waiting if each.placement_request}
    return store.free_counts.versions(tx, None if None in named else [*filter(None, named)])


def _need(tx: Tx, request: PlacementRequest) -> Need:
    named = {d.id: candidates.device(d) for d in store.devices.by_ids(tx, request.named_devices)}

    def device(key: str) -> DeviceCandidate:
        """Look up a named device. A deleted one gets a placeholder that nothing matches."""
        return named.get(key) or DeviceCandidate(key, key, DeviceKind.GPU, "")

    return candidates.need(request.shape, request.node_count, device)


class InventoryCache:
    """Keeps fabrics between the scheduler's passes, so that a pass reads only what has changed."""

    def __init__(self) -> None:
        self.fabrics: dict[str, FabricInventory] = {}
        """The cached inventories by fabric id, in the order in which they were read."""
        self._versions: dict[str, int] = {}

    def refresh(
        self, tx: Tx, waiting: Collection[CompositionSummary], edited: set[str]
    ) -> Iterable[str]:
        """Reload the missing or stale inventories that the queue needs, yielding each fabric's id.

        `edited` has the ids of the fabrics, hosts and devices that were edited since the last time.
        """
        versions = versions_for(tx, waiting)
        requests = (each.placement_request for each in waiting)
        may_ask_back = {request.fabric for request in requests if request and request.named_devices}
        self.fabrics = {
            key: fabric
            for key, fabric in list(self.fabrics.items())[_READ_IN_TURN:]
            if versions.get(key) == self._versions[key]
            and not (key in edited or edited & fabric.holders.keys())
            and not (fabric.has_kept_drives and key in may_ask_back)
        }
        self._versions = versions
        for key in sorted(versions.keys() - self.fabrics.keys()):
            self.fabrics[key] = FabricInventory(tx, key)
            yield key
