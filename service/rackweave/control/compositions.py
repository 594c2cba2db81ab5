"""Use cases for compositions. Each records intent and returns; none calls a driver."""

from collections import Counter
from typing import Any

from rackweave.control import benchmarks, events, intent, lookup, planning, views
from rackweave.domain.access import DEFAULT_PROJECT, READERS, WRITERS, Principal
from rackweave.domain.compositions import (
    Composition,
    CompositionPage,
    CompositionSpec,
    CompositionUpdate,
    Plan,
    PlannedNode,
    PlanSpec,
    Shape,
)
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.ids import new_id
from rackweave.domain.inventory import DeviceKind
from rackweave.domain.pages import PageRequest
from rackweave.domain.states import CompositionState, can_move, move
from rackweave.placement import Placement
from rackweave.store import compositions, inventory, tables
from rackweave.store.transaction import Row, Tx


def plan(tx: Tx, who: Principal, spec: PlanSpec) -> Plan:
    who.require(*READERS)
    lookup.project_id(tx, who, spec.project)
    choice = planning.choose(tx, spec, lock=False)
    nodes = []
    for node in choice.placement.nodes:
        gpus = sum(device.kind is DeviceKind.GPU for device in node.devices)
        devices = inventory.devices_by_id(tx, [device.id for device in node.devices])
        nodes.append(
            PlannedNode(
                host=node.host.name,
                host_id=node.host.id,
                fabric=choice.fabric.name,
                p2p=planning.p2p_for(choice.shape, choice.fabric, gpus),
                devices=[views.device(row, who) for row in devices],
            )
        )
    return Plan(nodes=nodes, reasons=list(choice.placement.reasons))


def create(tx: Tx, who: Principal, spec: CompositionSpec) -> Composition:
    who.require(*WRITERS)
    project = lookup.project(tx, who, spec.project or who.project_id or DEFAULT_PROJECT)
    if compositions.live_named(tx, spec.name, project.id):
        message = f"project {project.name} already has a composition '{spec.name}'"
        raise Refusal.of_field("name", message, Code.NAME_TAKEN)
    composition_id = new_id("cmp")
    choice = planning.choose(tx, spec, lock=True)
    tx.insert(
        tables.compositions,
        id=composition_id,
        name=spec.name,
        project_id=project.id,
        state=CompositionState.COMPOSING,
        shape=_stored(choice.shape),
        tentative=True,
        rolled_back=False,
        generation=0,
        intended_at=tx.now,
        created_by=who.name,
        created_at=tx.now,
        updated_at=tx.now,
    )
    nodes = [
        {
            "id": new_id("nod"),
            "composition_id": composition_id,
            "host_id": node.host.id,
            "host_name": node.host.name,
            "fabric_id": choice.fabric.id,
            "fabric_name": choice.fabric.name,
        }
        for node in choice.placement.nodes
    ]
    tx.insert_all(tables.nodes, nodes)
    composition = compositions.get(tx, composition_id)
    intent.claim(tx, composition_id, choice)
    intent.pursue(tx, composition, CompositionState.COMPOSING)
    _record(tx, who, "composition.requested", composition, choice.placement)
    return views.composition(tx, composition_id)


def get(tx: Tx, who: Principal, reference: str) -> Composition:
    who.require(*READERS)
    return views.compositions(tx, [lookup.composition(tx, who, reference)])[0]


def page(
    tx: Tx,
    who: Principal,
    request: PageRequest,
    project: str | None,
    fabric: str | None,
    state: CompositionState | None,
) -> CompositionPage:
    who.require(*READERS)
    project_id, fabric_id = lookup.project_id(tx, who, project), lookup.fabric_id(tx, fabric)
    rows, cursor = compositions.page(tx, request, project_id, fabric_id, state)
    return CompositionPage(items=views.compositions(tx, rows), next_cursor=cursor)


def resize(
    tx: Tx, who: Principal, reference: str, update: CompositionUpdate, force: bool
) -> Composition:
    who.require(*WRITERS)
    composition = intent.lock(tx, lookup.composition(tx, who, reference).id)
    if not can_move(composition.state, CompositionState.COMPOSING):
        message = f"composition {composition.name} is {composition.state}, and cannot be resized"
        raise Refusal(Code.WRONG_STATE, message)
    shape = Shape.model_validate({**composition.shape, **update.model_dump(exclude_none=True)})
    nodes = compositions.nodes_of(tx, composition.id)
    choice = planning.choose_again(tx, shape, lookup.fabric(tx, nodes[0].fabric_id), nodes)

    kept = {device.id for node in choice.placement.nodes for device in node.devices}
    held = inventory.devices_claimed_by(tx, [node.id for node in nodes])
    loses_p2p = shape.p2p is False and any(node.p2p for node in nodes)
    if loses_p2p or any(device.committed and device.id not in kept for device in held):
        benchmarks.make_way(tx, who, composition, "shrunk", force)
    intent.claim(tx, composition.id, choice)
    intent.pursue(
        tx,
        composition,
        CompositionState.COMPOSING,
        shape=_stored(choice.shape),
        tentative=True,
        rolled_back=False,
        reason=None,
    )
    _record(tx, who, "composition.resize_requested", composition, choice.placement)
    return views.composition(tx, composition.id)


def release(tx: Tx, who: Principal, reference: str, force: bool) -> Composition:
    """Safe to repeat. For a failed composition it only acknowledges the failure."""
    who.require(*WRITERS)
    composition = intent.lock(tx, lookup.composition(tx, who, reference).id)
    if can_move(composition.state, CompositionState.RELEASING):
        benchmarks.make_way(tx, who, composition, "released", force)
        intent.release(tx, who, composition)
    elif composition.state == CompositionState.FAILED:
        state = move(composition.state, CompositionState.RELEASED)
        tx.update(tables.compositions, composition.id, state=state, updated_at=tx.now)
    elif composition.state == CompositionState.RELEASING and composition.rolled_back:
        tx.update(tables.compositions, composition.id, rolled_back=False, updated_at=tx.now)
    else:
        return views.composition(tx, composition.id)
    message = "asked to release it" + (", by force" if force else "")
    events.record(tx, who, "composition.release_requested", composition, message, force=force)
    return views.composition(tx, composition.id)


def _stored(shape: Shape) -> dict[str, Any]:
    return shape.model_dump(mode="json")


def _record(tx: Tx, who: Principal, action: str, composition: Row, placement: Placement) -> None:
    kinds = Counter(device.kind for device in placement.nodes[0].devices)
    hosts = [node.host.name for node in placement.nodes]
    what = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    where = hosts[0] if len(hosts) == 1 else f"each of {len(hosts)} hosts"
    devices = {node.host.name: [d.name for d in node.devices] for node in placement.nodes}
    events.record(tx, who, action, composition, f"asked for {what} on {where}", devices=devices)
