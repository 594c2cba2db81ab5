"""Use cases that make, read and release compositions. None calls a driver."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rackweave.control import (
    benchmarks,
    device_states,
    events,
    intent,
    lookup,
    planning,
    plans,
    profiles,
    views,
)
from rackweave.domain.access import DEFAULT_PROJECT, READERS, WRITERS, Principal, Role
from rackweave.domain.compositions import (
    Composition,
    CompositionPage,
    CompositionSpec,
    NodesSpec,
    PlanSpec,
)
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.ids import new_id
from rackweave.domain.pages import PageRequest
from rackweave.domain.plans import Plan
from rackweave.domain.shapes import Shape, Wish
from rackweave.domain.states import CompositionState, can_move, move
from rackweave.placement import Site
from rackweave.store import compositions, inventory, tables
from rackweave.store.transaction import Row, Tx


@dataclass(frozen=True)
class Target:
    """A composition to change, and what the change may override."""

    reference: str
    project: str | None = None
    force: bool = False
    ignore_agent: bool = False


def plan(tx: Tx, who: Principal, spec: PlanSpec) -> Plan:
    who.require(*READERS)
    lookup.project_id(tx, who, spec.project)
    choice = planning.choose(tx, wish_of(tx, spec), lock=False)
    return plans.describe(tx, who, choice, spec.estimate)


def create(
    tx: Tx, who: Principal, spec: CompositionSpec, among: Collection[str] | None = None
) -> Composition:
    who.require(*WRITERS)
    project = project_with_name_free(tx, who, spec.project, spec.name)
    wish = wish_of(tx, spec).model_copy(update={"among": among})
    choice = planning.choose(tx, wish, lock=True)
    hosts = [(node.host, choice.fabrics[node.host.id]) for node in choice.placement.nodes]
    composition, _ = insert(tx, who, spec.name, project, choice.shape, hosts)
    intent.claim(tx, composition.id, choice)
    policy = {"allow_power_cycle": spec.allow_power_cycle, "auto_repair": spec.auto_repair}
    intent.pursue(tx, composition, CompositionState.COMPOSING, **policy)
    record_request(tx, who, "composition.requested", composition)
    return views.composition(tx, composition.id)


def wish_of(tx: Tx, spec: NodesSpec) -> Wish:
    if spec.profile is None:
        shape = Shape.model_validate(spec)
    else:
        shape = profiles.overlaid(lookup.profile(tx, spec.profile, "profile").shape, spec)
    return Wish.model_validate({**dict(spec), "shape": shape})


def project_with_name_free(tx: Tx, who: Principal, reference: str | None, name: str) -> Row:
    project = lookup.project(tx, who, reference or who.project_id or DEFAULT_PROJECT)
    if compositions.live_named(tx, name, project.id):
        message = f"project {project.name} already has a composition '{name}'"
        raise Refusal.of_field("name", message, Code.NAME_TAKEN)
    return project


def insert(
    tx: Tx,
    who: Principal,
    name: str,
    project: Row,
    shape: Shape,
    hosts: Sequence[tuple[Site | Row, Row]],
) -> tuple[Row, list[str]]:
    """A composition that holds its hosts and nothing else yet, and the ids of its nodes."""
    composition_id = new_id("cmp")
    tx.insert(
        tables.compositions,
        id=composition_id,
        name=name,
        project_id=project.id,
        state=CompositionState.COMPOSING,
        shape=shape.model_dump(mode="json"),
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
            "host_id": host.id,
            "host_name": host.name,
            "fabric_id": fabric.id,
            "fabric_name": fabric.name,
        }
        for host, fabric in hosts
    ]
    tx.insert_all(tables.nodes, nodes)
    return compositions.get(tx, composition_id), [node["id"] for node in nodes]


def get(tx: Tx, who: Principal, reference: str, project: str | None = None) -> Composition:
    who.require(*READERS)
    return views.compositions(tx, [lookup.composition(tx, who, reference, project=project)])[0]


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


def lock(tx: Tx, who: Principal, target: Target) -> Row:
    if target.ignore_agent:
        who.require(Role.ADMIN)
    return intent.lock(tx, lookup.composition(tx, who, target.reference, project=target.project).id)


def release(tx: Tx, who: Principal, target: Target, allow_power_cycle: bool) -> Composition:
    """Safe to repeat. For a failed composition it only acknowledges the failure."""
    who.require(*WRITERS)
    composition = lock(tx, who, target)
    if composition.state == CompositionState.RELEASED:
        return views.composition(tx, composition.id)
    if allow_power_cycle:
        tx.update(tables.compositions, composition.id, allow_power_cycle=True)
        composition = compositions.get(tx, composition.id)
    if can_move(composition.state, CompositionState.RELEASING):
        nodes = compositions.nodes_of(tx, composition.id)
        held = inventory.devices_claimed_by(tx, [node.id for node in nodes])
        if any(device_states.is_in_place(device) and not device.built_in for device in held):
            intent.needs_power_cycle(tx, composition, nodes)
        benchmarks.make_way(tx, who, composition, "released", target.force)
        intent.release(tx, who, composition, ignore_agent=target.ignore_agent)
    elif composition.state == CompositionState.FAILED:
        state = move(composition.state, CompositionState.RELEASED)
        tx.update(tables.compositions, composition.id, state=state, updated_at=tx.now)
    else:
        ignore_agent = target.ignore_agent or composition.ignore_agent
        tx.update(tables.compositions, composition.id, rolled_back=False, ignore_agent=ignore_agent)
        intent.hurry(tx, composition)
    overrides = {"force": target.force, "ignore_agent": target.ignore_agent}
    message = ", with ".join(
        ["asked to release it", *(name for name, on in overrides.items() if on)]
    )
    events.record(tx, who, "composition.release_requested", composition, message, **overrides)
    return views.composition(tx, composition.id)


def record_request(tx: Tx, who: Principal | None, action: str, composition: Row) -> None:
    nodes = compositions.nodes_of(tx, composition.id)
    wanted = [d for d in inventory.devices_claimed_by(tx, [node.id for node in nodes]) if d.wanted]
    kinds = Counter(device.kind for device in wanted if device.node_id == nodes[0].id)
    what = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    where = nodes[0].host_name if len(nodes) == 1 else f"each of {len(nodes)} hosts"
    devices: dict[str, list[str]] = {}
    host_of = {node.id: node.host_name for node in nodes}
    for device in wanted:
        devices.setdefault(host_of[device.node_id], []).append(device.name)
    events.record(tx, who, action, composition, f"asked for {what} on {where}", devices=devices)
