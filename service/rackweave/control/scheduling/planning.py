"""Choosing hosts and devices for a request, by running the planner on the stored inventory."""

from collections import defaultdict
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass, replace

from rackweave import placement, store
from rackweave.control.common import lookup
from rackweave.control.scheduling import candidates, refusals
from rackweave.control.scheduling.pools import IsBooked, Pools, nothing_booked
from rackweave.domain.compositions.shapes import DeviceRequest, PlacementRequest, Shape
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.states import DeviceState, HostState
from rackweave.placement import DeviceCandidate, HostCandidate, Need, NoFit, Placement
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.transaction import Stale, Tx


@dataclass(frozen=True)
class ChosenNode:
    fabric: FabricRecord
    host: HostRecord
    devices: Sequence[DeviceRecord]


@dataclass(frozen=True)
class Choice:
    shape: Shape
    """The requested shape, with exact devices named by id."""
    need: Need
    placement: Placement
    nodes: Sequence[ChosenNode]
    """The records of the fabrics, hosts and devices in the placement."""

    @property
    def records(self) -> list[HostRecord | DeviceRecord]:
        return [*(n.host for n in self.nodes), *(d for n in self.nodes for d in n.devices)]


def resolve(tx: Tx, request: PlacementRequest) -> PlacementRequest:
    """The request with ids in place of names. A host or an exact device also fixes the fabric."""
    return _resolve(tx, request)[0]


def choose(
    tx: Tx,
    asked: PlacementRequest,
    *,
    lock: bool,
    withheld: Collection[str] = (),
    is_booked: IsBooked = nothing_booked,
    explain: bool = True,
) -> Choice:
    """Place a new composition, without using the `withheld` devices or what is booked.

    With `lock`, what is chosen stays free until the transaction ends.
    """
    request, need = _resolve(tx, asked)
    if lock and request.fabric is not None:
        store.fabrics.lock(tx, request.fabric)
    # Two requests that each locked one fabric early, and then needed both, would deadlock.
    pools = Pools(
        tx, request, withheld, is_booked, avoid_contention=lock and request.node_count == 1
    )
    found = placement.place_in(need, pools)
    if isinstance(found, NoFit) and request.fabric is None and store.fabrics.any_unreachable(tx):
        # As a last resort, choose a fabric that is down. The composition then waits for it.
        pools = Pools(tx, request, withheld, is_booked, only_reachable=False)
        found = placement.place_in(need, pools)
    if isinstance(found, NoFit):
        if not explain:
            raise Refusal(Code.INSUFFICIENT_CAPACITY, "it does not fit")
        tried, others = pools.to_explain(need)
        late = placement.place(need, *others)  # Something may have become free meanwhile.
        if isinstance(late, NoFit):
            misfit = replace(found, pools=tried + others)
            elsewhere = _fits_elsewhere(tx, request, need, withheld, is_booked)
            raise refusals.refusal(tx, asked, misfit, elsewhere)
        found = late
    is_locked = request.fabric is not None or pools.fabric_of(found.nodes[0].pool) is pools.locked
    if lock and not is_locked:
        return _lock_and_confirm(tx, request, need, found, pools)
    return _choice(tx, request, need, found, pools)


def choose_among(
    tx: Tx, request: PlacementRequest, ids: Set[str], fabric_ids: Sequence[str]
) -> Choice:
    """Place a resolved request on the hosts and devices that were booked for it, and lock them."""
    if len(fabric_ids) == 1:
        request = request.model_copy(update={"fabric": fabric_ids[0]})
    return choose(tx, request, lock=True, is_booked=lambda _, key: key not in ids)


def load_choice(tx: Tx, request: PlacementRequest, found: Placement) -> Choice:
    """Load the records for a placement of a resolved request, whether or not they are free."""
    pools = Pools(tx, request, (), nothing_booked)
    hosts = store.hosts.by_ids(tx, found.host_ids)
    pools.hosts.update({host.id: host for host in hosts})
    pools.refresh([store.fabrics.get(tx, key) for key in {host.fabric_id for host in hosts}])
    return _choice(tx, *_resolve(tx, request), found, pools)


def choose_again(
    tx: Tx,
    composition: CompositionRecord,
    shape: Shape,
    withheld: Collection[str] = (),
    giving_up: Collection[str] = (),
    is_booked: IsBooked = nothing_booked,
) -> Choice:
    """Place a new shape on a composition's own hosts. Their fabrics must be locked."""
    nodes = composition.nodes
    asked = PlacementRequest(
        shape=shape,
        node_count=len(nodes),
        fabric=nodes[0].fabric_id,
        project_id=composition.project_id,
        owner=composition.owner,
    )
    request, need = _resolve(tx, asked)
    hosts_by_fabric: dict[str, list[HostCandidate]] = defaultdict(list)
    for node in nodes:
        usable = [
            candidates.device(device)
            # A shrink gives up the last devices first, so those out of service go there.
            for device in sorted(node.devices, key=lambda device: not device.in_service)
            if not (device.is_to_be_erased or device.trouble or device.id in giving_up)
        ]
        hosts_by_fabric[node.host.fabric_id].append(candidates.host(node.host, usable))
    pools = Pools(tx, request, withheld, is_booked)
    pools.hosts.update({node.host.id: node.host for node in nodes})
    own = [pools.with_hosts(store.fabrics.get(tx, key), h) for key, h in hosts_by_fabric.items()]
    if isinstance(found := placement.resize(need, *own), NoFit):
        raise refusals.refusal(tx, asked, found)
    return _choice(tx, request, need, found, pools)


def _choice(
    tx: Tx, request: PlacementRequest, need: Need, found: Placement, pools: Pools
) -> Choice:
    devices = {device.id: device for device in store.devices.by_ids(tx, found.device_ids)}
    nodes = [
        ChosenNode(
            pools.fabric_of(node.pool),
            pools.hosts[node.host.id],
            [devices[key] for key in sorted(device.id for device in node.devices)],
        )
        for node in found.nodes
    ]
    return Choice(request.shape, need, found, nodes)


def _lock_and_confirm(
    tx: Tx, request: PlacementRequest, need: Need, found: Placement, pools: Pools
) -> Choice:
    """Lock the chosen fabrics and check that the choice is still free. If not, place again."""
    fabrics = store.fabrics.lock_all(tx, {pools.fabric_of(node.pool).id for node in found.nodes})
    pools.refresh(fabrics)
    pools.hosts.update({host.id: host for host in store.hosts.by_ids(tx, found.host_ids)})
    choice = _choice(tx, request, need, found, pools)
    if not any(fabric.paused for fabric in fabrics) and all(map(_is_free, choice.nodes)):
        return choice
    again = placement.place(need, *map(pools.read, fabrics))
    if isinstance(again, NoFit):
        raise Stale("the best fabric filled up before it was locked")
    return _choice(tx, request, need, again, pools)


def _is_free(node: ChosenNode) -> bool:
    devices_are_free = all(device.state is DeviceState.FREE for device in node.devices)
    return devices_are_free and node.host.state is HostState.FREE


def _resolve(tx: Tx, request: PlacementRequest) -> tuple[PlacementRequest, Need]:
    fabric_id, host_id = lookup.fabric_id(tx, request.fabric), None
    if request.host is not None:
        host = lookup.host(tx, request.host, fabric_id, "host")
        fabric_id, host_id = host.fabric_id, host.id
    exact: dict[str, DeviceCandidate] = {}
    lines = []
    for index, line in enumerate(request.shape.devices):
        if line.device is not None:
            field = f"devices[{index}].device"
            if request.node_count > 1:
                raise Refusal.of_field(field, "one device cannot be in several nodes")
            device = lookup.device(tx, line.device, fabric_id, field)
            if device.id in exact:
                raise Refusal.of_field(field, f"{device.name} is named twice")
            fabric_id, exact[device.id] = device.fabric_id, candidates.device(device)
            line = DeviceRequest(device=device.id)
        lines.append(line)
    if fabric_id is not None:  # Otherwise the request names nothing, and is resolved already.
        shape = request.shape.model_copy(update={"devices": lines})
        request = request.model_copy(update={"shape": shape, "host": host_id, "fabric": fabric_id})
    return request, candidates.need(request.shape, request.node_count, exact.__getitem__)


def _fits_elsewhere(
    tx: Tx,
    request: PlacementRequest,
    need: Need,
    withheld: Collection[str],
    is_booked: IsBooked,
) -> bool:
    """Whether a request for one host would fit on another host of the same fabric."""
    if request.host is None:
        return False
    anywhere = Pools(tx, request.model_copy(update={"host": None}), withheld, is_booked)
    return isinstance(placement.place_in(need, anywhere), Placement)
