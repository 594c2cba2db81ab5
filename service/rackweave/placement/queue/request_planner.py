"""Planning one request many times, with different hosts and devices free each time."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property

from rackweave.placement.entry_points import place_in
from rackweave.placement.explain.no_fit import NoFit
from rackweave.placement.model import Need, Pool
from rackweave.placement.result import Placement
from rackweave.placement.search import planner
from rackweave.placement.search.amounts import Supply
from rackweave.placement.search.budget import Budget
from rackweave.placement.search.device_pool import GPU, DevicePool
from rackweave.placement.search.node import Chooser


class RequestPlanner:
    """Plans one request repeatedly, with different hosts and devices free each time.

    `pools` hold everything that could ever be free, one for each fabric, oldest first.
    `usable` is the union of `usable_in` over the pools, if the caller already knows it.
    """

    def __init__(self, need: Need, pools: Sequence[Pool], usable: Set[str] | None = None) -> None:
        self.need = need
        self._pools = pools
        self._usable = usable

    @cached_property
    def usable(self) -> frozenset[str]:
        """The ids of the hosts and devices that could be part of some placement."""
        ids = self._usable or {key for pool in self._pools for key in usable_in(self.need, pool)}
        if ids and self.need.node_count > 1:
            budget = Budget()
            if not planner.fits(self.need, self._pools, budget) and not budget.cut_short:
                return frozenset()
        return frozenset(ids)

    def place(self, available: Set[str]) -> Placement | NoFit:
        """The best placement with only these hosts and devices free."""
        free = _FreePools(self._pools, available)
        found = place_in(self.need, free)
        return replace(found, pools=free.every()) if isinstance(found, NoFit) else found


def usable_in(need: Need, pool: Pool) -> Iterator[str]:
    """The ids of the hosts and devices of one fabric that could be part of a node."""
    supply = Supply(need, pool) if need.amount else None
    devices = DevicePool(need, supply.with_able_hosts(Budget()) if supply else pool)
    chooser = Chooser(devices, planner.loosest(need), Budget())
    keys: dict[tuple[int, int | None], set[int]] = {}
    pooled: set[int] = set()
    for slot in devices.slots:
        if not (options := chooser.options(slot)):
            continue
        if (host_type := (slot.view, slot.host.max_devices)) not in keys:
            groups = devices.groups_for(slot) | {GPU: [group for o in options for group in o.gpus]}
            keys[host_type] = {group.key for of_kind in groups.values() for group in of_kind}
            pooled |= keys[host_type]
        yield slot.host.id
        yield from (unit.id for unit in (supply.of(slot.host) if supply else ()))
        yield from (
            d.id for group in slot.own if group.key in keys[host_type] for d in group.devices
        )
    yield from (d.id for group in devices.pooled() if group.key in pooled for d in group.devices)


class _FreePools:
    """The available part of each pool. Each is worked out only when the planner reaches it."""

    def __init__(self, pools: Sequence[Pool], available: Set[str]) -> None:
        self._pools, self._available = pools, available
        self._free: list[Pool] = []

    def with_room(self, need: Need, after: Pool | None = None, chassis: int = 0) -> Iterator[Pool]:
        start = next((n + 1 for n, pool in enumerate(self._free) if pool is after), 0)
        devices = need.per_node() * need.node_count
        for pool in map(self._pool, range(start, len(self._pools))):
            if len(pool.hosts) >= need.node_count and len(pool.devices) >= devices:
                yield pool

    def every(self) -> tuple[Pool, ...]:
        return tuple(map(self._pool, range(len(self._pools))))

    def _pool(self, n: int) -> Pool:
        if n == len(self._free):
            whole, available = self._pools[n], self._available
            hosts = [host for host in whole.hosts if host.id in available]
            devices = [device for device in whole.devices if device.id in available]
            self._free.append(replace(whole, hosts=hosts, devices=devices))
        return self._free[n]
