"""Reading what is free for one request, a fabric at a time, as far as the planner asks."""

from collections.abc import Callable, Collection, Iterator, Sequence

from rackweave import store
from rackweave.control.drives import keeping
from rackweave.control.inventory import pausing
from rackweave.control.scheduling import candidates
from rackweave.domain.compositions.shapes import PlacementRequest
from rackweave.domain.states import HostState
from rackweave.placement import HostCandidate, Need, Pool
from rackweave.placement.explain.no_fit import MOST_FABRICS_EXPLAINED
from rackweave.store.queries.scheduling.pools import FabricPool, Wanted
from rackweave.store.records.inventory import FabricRecord, HostRecord
from rackweave.store.transaction import Tx

IsBooked = Callable[[str, str], bool]
"""Given a fabric's id and the id of a free host or device on it, whether that is booked."""


def nothing_booked(fabric_id: str, resource_id: str) -> bool:
    return False


class Pools:
    """Gives the planner one `Pool` for each fabric that may have room for a resolved request."""

    def __init__(
        self,
        tx: Tx,
        request: PlacementRequest,
        withheld: Collection[str],
        is_booked: IsBooked,
        *,
        avoid_contention: bool = False,
        only_reachable: bool = True,
    ) -> None:
        self._tx, self._request, self._withheld = tx, request, withheld
        self._avoid_contention, self._only_reachable = avoid_contention, only_reachable
        self._is_booked = is_booked
        self.locked: FabricRecord | None = None
        """The fabric that `avoid_contention` locked before reading it, if any."""
        named = store.devices.by_ids(tx, request.named_devices)
        self._kept_drives = [drive for drive in named if keeping.is_kept_for(drive, request)]
        to_check = [d for d in named if request.is_a_check and d.can_be_checked]
        self._out_of_service = [device for device in to_check if not device.in_service]
        self._fabrics: dict[str, FabricRecord] = {}
        self._pools: dict[str, Pool] = {}
        self.hosts: dict[str, HostRecord] = {}
        """The hosts that have been read, by id."""

    def with_room(self, need: Need, after: Pool | None = None, chassis: int = 0) -> Iterator[Pool]:
        """Yield the pools that may fit `need` and have `chassis` GPUs free in one chassis.

        With `after`, continue an earlier search from the pool that follows that one.
        """
        if self._request.fabric is not None:
            fabrics = iter([] if after else [store.fabrics.get(self._tx, self._request.fabric)])
        else:
            nodes = need.node_count
            wanted = Wanted(
                nodes,
                {line.kind: need.per_node(line.kind) * nodes for line in need.lines},
                tuple(
                    (n.kind, n.model, n.count * nodes) for n in need.lines if n.model is not None
                ),
                chassis,
                self._only_reachable,
            )
            fabrics = self._in_order(wanted, self.fabric_of(after).id if after else None)
        return (self._pools.get(fabric.id) or self.read(fabric) for fabric in fabrics)

    def _in_order(self, wanted: Wanted, after: str | None) -> Iterator[FabricRecord]:
        """Yield the fabrics with room, oldest first. `avoid_contention` puts first one in which no
        other request is being placed, so that requests arriving together choose different devices.
        """
        if after is None and self._avoid_contention:
            self.locked = store.pools.lock_uncontested_fabric_with(self._tx, wanted)
            self._avoid_contention = False
        if after is None and self.locked:
            yield self.locked
        first = self.locked.id if self.locked else None
        start = "" if after is None or after == first else after
        yield from (f for f in store.pools.fabrics_with(self._tx, wanted, start) if f.id != first)

    def to_explain(self, need: Need) -> tuple[list[Pool], list[Pool]]:
        """The pools that a refusal describes: those tried, and the others with the most free."""
        tried = list(self._pools.values())
        if self._request.fabric is not None:
            return tried, []
        kind = need.lines[0].kind
        emptiest = store.pools.fabrics_with_most_free(self._tx, kind, MOST_FABRICS_EXPLAINED)
        return tried, [self.read(fabric) for fabric in emptiest if fabric.id not in self._pools]

    def fabric_of(self, pool: Pool) -> FabricRecord:
        return self._fabrics[pool.fabric]

    def refresh(self, fabrics: Sequence[FabricRecord]) -> None:
        """Take newer records of fabrics that have been read."""
        self._fabrics |= {fabric.name: fabric for fabric in fabrics}

    def read(self, fabric: FabricRecord) -> Pool:
        among = candidates.host_ids(self._request)
        stored = store.pools.read(self._tx, fabric.id)
        self.hosts.update({host.id: host for host in stored.hosts})
        usable, reasons = [], [pausing.words(fabric.name)] if fabric.paused else []
        for host in () if fabric.paused else stored.hosts:
            if among is not None and host.id not in among:
                continue
            if why := self._why_unusable(host, fabric):
                reasons.append(why)
            else:
                usable.append(candidates.host(host))
        self._pools[fabric.id] = self._pool(fabric, stored, usable, reasons)
        return self._pools[fabric.id]

    def with_hosts(self, fabric: FabricRecord, hosts: Sequence[HostCandidate]) -> Pool:
        """A pool in which only these hosts, and their built-in devices, can be chosen."""
        return self._pool(fabric, store.pools.read(self._tx, fabric.id)._replace(hosts=[]), hosts)

    def _pool(
        self,
        fabric: FabricRecord,
        stored: FabricPool,
        hosts: Sequence[HostCandidate],
        why_no_others: Sequence[str] = (),
    ) -> Pool:
        self._fabrics[fabric.name] = fabric
        open_hosts = {host.id for host in stored.hosts if host.state is HostState.FREE}
        open_hosts |= {host.id for host in hosts}
        devices = [
            candidates.free_device(device)
            for device in stored.free_devices
            if device.id not in self._withheld
            and (not device.built_in or device.attached_host_id in open_hosts)
            and not self._is_booked(fabric.id, device.id)
        ]
        not_free = [*self._kept_drives, *self._out_of_service]
        devices += [candidates.device(d) for d in not_free if d.fabric_id == fabric.id]
        switches = list(map(candidates.switch, stored.switches))
        return Pool(hosts, devices, switches, fabric.name, fabric.capabilities.p2p, why_no_others)

    def _why_unusable(self, host: HostRecord, fabric: FabricRecord) -> str | None:
        if host.serves_volumes:
            return f"{host.name} serves volumes"
        if host.has_uncleaned_drive and host.state is HostState.UNAVAILABLE:
            # A project that asks for its kept drive may have the host: nobody has had it since.
            has_its_data = any(drive.attached_host_id == host.id for drive in self._kept_drives)
            if not (has_its_data and host.present and host.in_service):
                return f"{host.name} has a built-in drive that is not clean yet"
        elif host.state is not HostState.FREE:
            return f"{host.name} is {host.state}"
        if self._is_booked(fabric.id, host.id):
            return f"{host.name} is booked before the lease would end"
        return candidates.why_unfit(self._request, host, fabric.capabilities)
