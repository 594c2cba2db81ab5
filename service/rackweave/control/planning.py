"""Putting a request and the stored inventory before the planner."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from rackweave import placement
from rackweave.control import candidates, device_states, lookup
from rackweave.control.host_states import can_hot_plug
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.inventory import Capabilities, DeviceKind
from rackweave.domain.plans import Shortage
from rackweave.domain.shapes import DeviceRequest, Shape, Wish
from rackweave.domain.states import HostState
from rackweave.placement import Candidate, Line, Need, NoFit, Placement, Pool, Shortfall
from rackweave.store import inventory, tables
from rackweave.store.transaction import Row, Stale, Tx

# Fabrics that fit are compared on their chassis counts. Past this many, the best so far will do.
_MOST_FABRICS_COMPARED = 32
_MOST_FABRICS_EXPLAINED = 3


@dataclass(frozen=True)
class Choice:
    fabrics: Mapping[str, Row]
    """By the id of each chosen host."""
    shape: Shape
    placement: Placement


@dataclass(frozen=True)
class _Request:
    shape: Shape
    need: Need
    fabric_id: str | None
    host_ids: Collection[str] | None = None
    allow_power_cycle: bool = False
    withheld: Collection[str] = ()


def p2p_for(shape: Shape, fabric: Row, gpus: int) -> bool:
    """`gpus` counts pooled ones only: the fabric has no say over those that are built in."""
    return gpus >= 2 and shape.p2p is not False and Capabilities(**fabric.capabilities).p2p


def resolve(tx: Tx, wish: Wish) -> Wish:
    """The wish with ids in place of names. A host or an exact device also fixes its fabric."""
    fabric_id, host_id = lookup.fabric_id(tx, wish.fabric), None
    if wish.host is not None:
        host = lookup.host(tx, wish.host, fabric_id, "host")
        fabric_id, host_id = host.fabric_id, host.id
    request = _resolve(tx, wish.shape, wish.node_count, fabric_id)
    ids = {"shape": request.shape, "host": host_id, "fabric": request.fabric_id}
    return wish.model_copy(update=ids)


def refusal(tx: Tx, wish: Wish, misfit: NoFit) -> Refusal:
    """The 409 for a wish that a fitter could not place."""
    found = misfit.shortfalls
    return Refusal(
        Code.INSUFFICIENT_CAPACITY,
        "; ".join(f"{short.fabric}: {short}" for short in found) or "no fabric is registered",
        shortages=[
            Shortage(fabric=s.fabric, what=s.what, wanted=s.wanted, free=s.free) for s in found
        ],
    )


def choose(tx: Tx, spec: Wish, *, lock: bool, withheld: Collection[str] = ()) -> Choice:
    """Place a new composition, on the host that it names or else `among` those with these ids.

    With `lock`, the answer holds until the transaction ends.
    """
    fabric_id, among = lookup.fabric_id(tx, spec.fabric), spec.among
    if spec.host is not None:
        host = lookup.host(tx, spec.host, fabric_id, "host")
        fabric_id, among = host.fabric_id, [host.id]
    request = replace(
        _resolve(tx, spec.shape, spec.node_count, fabric_id),
        host_ids=among,
        allow_power_cycle=spec.allow_power_cycle,
        withheld=withheld,
    )

    fabric_id = request.fabric_id or _best_fabric(tx, request).id
    fabric = tx.lock(tables.fabrics, fabric_id) if lock else lookup.fabric(tx, fabric_id)
    outcome = _place(tx, request, fabric)
    if isinstance(outcome, Placement):
        return Choice({n.host.id: fabric for n in outcome.nodes}, request.shape, outcome)
    if request.fabric_id is None:
        raise Stale("the best fabric filled up before it was locked")
    raise _no_capacity([(fabric, outcome)])


def choose_again(
    tx: Tx, shape: Shape, nodes: Sequence[Row], withheld: Collection[str] = ()
) -> Choice:
    """Place a new shape on a composition's own hosts. The fabric must be locked."""
    fabric = lookup.fabric(tx, nodes[0].fabric_id)
    request = _resolve(tx, shape, len(nodes), fabric.id)
    usable: dict[str, list[Candidate]] = {node.id: [] for node in nodes}
    claimed = inventory.devices_claimed_by(tx, list(usable))
    # Listed last, what is out of service is the first to go when a node shrinks.
    for device in sorted(claimed, key=lambda device: not device.in_service):
        being_erased = device_states.is_leaving(device) and device.needs_erase
        if not being_erased and not device_states.trouble(device):
            usable[device.node_id].append(candidates.candidate(device))
    sites = [candidates.site(inventory.host(tx, node.host_id), usable[node.id]) for node in nodes]
    outcome = _lacks_p2p(request, fabric) or placement.reshape(
        request.need, sites, _free_devices(tx, fabric, withheld)
    )
    if isinstance(outcome, NoFit):
        raise _no_capacity([(fabric, outcome)])
    return Choice({n.host.id: fabric for n in outcome.nodes}, request.shape, outcome)


def _resolve(tx: Tx, shape: Shape, node_count: int, fabric_id: str | None) -> _Request:
    """Look up exact devices. The first one fixes the fabric, and each is kept by its id."""
    lines: list[Line] = []
    stored = []
    for index, asked in enumerate(shape.devices):
        if asked.device is None:
            lines.append(Line(**asked.model_dump(exclude={"device"})))
            stored.append(asked)
            continue
        field = f"devices[{index}].device"
        if node_count > 1:
            raise Refusal.of_field(field, "one device cannot be in several nodes")
        device = lookup.device(tx, asked.device, fabric_id, field)
        fabric_id = device.fabric_id
        line = Line(DeviceKind(device.kind), 1, exact=candidates.candidate(device))
        if line in lines:
            raise Refusal.of_field(field, f"{device.name} is named twice")
        lines.append(line)
        stored.append(DeviceRequest(device=device.id))
    need = Need(tuple(lines), node_count, shape.mix_gpu_models)
    return _Request(shape.model_copy(update={"devices": stored}), need, fabric_id)


def _best_fabric(tx: Tx, request: _Request) -> Row:
    need = request.need
    wanted = {line.kind.value: need.per_node(line.kind) * need.node_count for line in need.lines}
    outcomes = (
        (fabric, _place(tx, request, fabric))
        for fabric in inventory.fabrics_with_room(tx, need.node_count, wanted)
    )
    fitting = ((fabric, found) for fabric, found in outcomes if isinstance(found, Placement))
    best: tuple[Row, Placement] | None = None
    for fabric, found in islice(fitting, _MOST_FABRICS_COMPARED):
        if best is None or found.spread < best[1].spread:
            best = fabric, found
        if found.spread == 0:
            break
    if best is not None:
        return best[0]
    misfits = []
    for fabric in inventory.fabrics_with_most_free(tx, need.lines[0].kind, _MOST_FABRICS_EXPLAINED):
        outcome = _place(tx, request, fabric)
        if isinstance(outcome, Placement):
            return fabric  # Freed while we looked.
        misfits.append((fabric, outcome))
    raise _no_capacity(misfits)


def _place(tx: Tx, request: _Request, fabric: Row) -> Placement | NoFit:
    among = request.host_ids
    hosts = [h for h in inventory.hosts_of(tx, fabric.id) if among is None or h.id in among]
    unfit = {host.id: why for host in hosts if (why := _why_unfit(request, fabric, host))}
    pool = Pool(
        [candidates.site(host) for host in hosts if host.id not in unfit],
        _free_devices(tx, fabric, request.withheld),
    )
    outcome = _lacks_p2p(request, fabric) or placement.place(request.need, pool)
    if isinstance(outcome, Placement):
        return outcome
    return NoFit(
        tuple(_with_cause(tx, request, list(unfit.values()), short) for short in outcome.shortfalls)
    )


def _why_unfit(request: _Request, fabric: Row, host: Row) -> str | None:
    can = Capabilities(**fabric.capabilities)
    if host.state != HostState.FREE:
        return f"{host.name} is {host.state}"
    if host.id in request.withheld:
        return f"{host.name} is kept for a request in the queue"
    if not can_hot_plug(host, can) and not (request.allow_power_cycle and can.power):
        way_out = "it needs allow_power_cycle" if can.power else "the fabric cannot switch it off"
        return f"{host.name} cannot hot-plug, and {way_out}"
    return None


def _with_cause(tx: Tx, request: _Request, busy: Sequence[str], short: Shortfall) -> Shortfall:
    """The planner sees only what is free, so it cannot say why a thing is not."""
    if short.what == "host" and not short.note:
        return replace(short, note=", ".join(busy[:3]) + (", ..." if busy[3:] else ""))
    for line in request.need.lines:
        if line.exact is not None and short.what == str(line):
            return replace(short, note=f"it is {lookup.device(tx, line.exact.id, None).state}")
    return short


def _lacks_p2p(request: _Request, fabric: Row) -> NoFit | None:
    gpus = request.need.per_node(DeviceKind.GPU)
    if request.shape.p2p and gpus >= 2 and not p2p_for(request.shape, fabric, gpus):
        return NoFit((Shortfall("gpu with peer-to-peer", gpus, 0, "this fabric has none"),))
    return None


def _no_capacity(misfits: Sequence[tuple[Row, NoFit]]) -> Refusal:
    found = [(fabric.name, short) for fabric, misfit in misfits for short in misfit.shortfalls]
    return Refusal(
        Code.INSUFFICIENT_CAPACITY,
        "; ".join(f"{name}: {short}" for name, short in found) or "no fabric is registered",
        shortages=[
            Shortage(fabric=name, what=short.what, wanted=short.wanted, free=short.free)
            for name, short in found
        ],
    )


def _free_devices(tx: Tx, fabric: Row, withheld: Collection[str]) -> list[Candidate]:
    rows = inventory.free_devices(tx, fabric.id)
    return [candidates.candidate(row) for row in rows if row.id not in withheld]
