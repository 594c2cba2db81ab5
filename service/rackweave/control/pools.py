"""Reading what is free for one wish, a fabric at a time and only as far as the planner goes."""

from collections.abc import Collection, Iterator, Sequence

from rackweave.control import candidates, lookup
from rackweave.domain.inventory import Capabilities
from rackweave.domain.shapes import Wish
from rackweave.domain.states import HostState
from rackweave.placement import Need, Pool, Site
from rackweave.placement.misfit import MOST_FABRICS_EXPLAINED
from rackweave.store import inventory
from rackweave.store.transaction import Row, Tx


class Pools:
    """For a resolved wish."""

    def __init__(self, tx: Tx, wish: Wish, withheld: Collection[str]) -> None:
        self._tx, self._wish, self._withheld = tx, wish, withheld
        self._among = candidates.host_ids(wish)
        self._fabrics: dict[str, Row] = {}
        self._pools: dict[str, Pool] = {}

    def with_room(self, need: Need, after: Pool | None = None, chassis: int = 0) -> Iterator[Pool]:
        if self._wish.fabric is not None:
            fabrics = iter([] if after else [lookup.fabric(self._tx, self._wish.fabric)])
        else:
            wanted = [
                inventory.Wanted(line.kind, line.count * need.node_count, line.model)
                for line in need.lines
                if line.model is not None
            ]
            wanted += [
                inventory.Wanted(kind, need.per_node(kind) * need.node_count)
                for kind in dict.fromkeys(line.kind for line in need.lines)
            ]
            start = self.fabric_of(after).id if after else None
            fabrics = inventory.fabrics_with_room(self._tx, need.node_count, wanted, start, chassis)
        return (self._pools.get(fabric.id) or self.read(fabric) for fabric in fabrics)

    def to_explain(self, need: Need) -> tuple[list[Pool], list[Pool]]:
        """The fabrics that were tried, and others that came nearest to passing the sieve."""
        tried = list(self._pools.values())
        if self._wish.fabric is not None:
            return tried, []
        kind = need.lines[0].kind
        fullest = inventory.fabrics_with_most_free(self._tx, kind, MOST_FABRICS_EXPLAINED)
        return tried, [self.read(fabric) for fabric in fullest if fabric.id not in self._pools]

    def fabric_of(self, pool: Pool) -> Row:
        return self._fabrics[pool.fabric]

    def read(self, fabric: Row) -> Pool:
        can, among = Capabilities(**fabric.capabilities), self._among
        hosts, absent = [], []
        for host in inventory.hosts_of(self._tx, fabric.id):
            if among is not None and host.id not in among:
                continue
            if why := self._why_absent(host, can):
                absent.append(why)
            else:
                hosts.append(candidates.site(host))
        self._pools[fabric.id] = self.with_hosts(fabric, hosts, absent)
        return self._pools[fabric.id]

    def with_hosts(self, fabric: Row, hosts: Sequence[Site], absent: Sequence[str] = ()) -> Pool:
        self._fabrics[fabric.name] = fabric
        free = inventory.free_devices(self._tx, fabric.id)
        return Pool(
            hosts,
            [candidates.candidate(row) for row in free if row.id not in self._withheld],
            [candidates.switch(row) for row in inventory.switches_of(self._tx, fabric.id)],
            fabric.name,
            Capabilities(**fabric.capabilities).p2p,
            absent,
        )

    def _why_absent(self, host: Row, can: Capabilities) -> str | None:
        if host.serves_volumes:
            return f"{host.name} serves volumes"
        if host.state != HostState.FREE:
            return f"{host.name} is {host.state}"
        if host.id in self._withheld:
            return f"{host.name} is kept for a request in the queue"
        return candidates.why_unfit(self._wish, host, can)
