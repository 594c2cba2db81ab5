"""Bringing a composition into being, and giving it its nodes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rackweave.control import events, intent, leasing, lookup, planning
from rackweave.domain.access import Principal
from rackweave.domain.ids import new_id
from rackweave.domain.shapes import Shape
from rackweave.domain.states import CompositionState
from rackweave.placement import Site
from rackweave.store import claims, compositions, inventory, tables
from rackweave.store.transaction import Row, Tx


def insert(tx: Tx, who: Principal, name: str, project: Row, shape: Shape, **more: Any) -> Row:
    """It holds nothing yet, and so is `queued` until this transaction or a later one starts it."""
    composition_id = new_id("cmp")
    tx.insert(
        tables.compositions,
        id=composition_id,
        name=name,
        project_id=project.id,
        state=CompositionState.QUEUED,
        shape=shape.model_dump(mode="json"),
        tentative=True,
        rolled_back=False,
        generation=0,
        intended_at=tx.now,
        created_by=who.name,
        created_at=tx.now,
        updated_at=tx.now,
        **more,
    )
    return compositions.get(tx, composition_id)


def add_nodes(tx: Tx, composition: Row, hosts: Sequence[tuple[Site | Row, Row]]) -> list[str]:
    """A node on each host, with its fabric. Returns their ids."""
    nodes = [
        {
            "id": new_id("nod"),
            "composition_id": composition.id,
            "host_id": host.id,
            "host_name": host.name,
            "fabric_id": fabric.id,
            "fabric_name": fabric.name,
        }
        for host, fabric in hosts
    ]
    tx.insert_all(tables.nodes, nodes)
    return [node["id"] for node in nodes]


def start(tx: Tx, composition: Row, choice: planning.Choice) -> None:
    """Claim what was chosen, and begin the lease."""
    hosts = [(node.host, choice.fabrics[node.host.id]) for node in choice.placement.nodes]
    for node_id, node in zip(
        add_nodes(tx, composition, hosts), choice.placement.nodes, strict=True
    ):
        claims.add(tx, node_id, [device.id for device in node.devices])
    for fabric in choice.fabrics.values():
        tx.expect(lookup.fabric, fabric.id)
    intent.pursue(
        tx,
        composition,
        CompositionState.COMPOSING,
        reason=None,
        expected_start=None,
        expires_at=leasing.end_after(tx, composition.lease_seconds),
        review_at=tx.now if composition.lease_seconds or composition.idle_seconds else None,
    )


def record_request(tx: Tx, who: Principal | None, action: str, composition: Row) -> None:
    nodes = compositions.nodes_of(tx, composition.id)
    wanted = [d for d in inventory.devices_held_by(tx, composition.id) if d.wanted]
    kinds = Counter(device.kind for device in wanted if device.node_id == nodes[0].id)
    what = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    where = nodes[0].host_name if len(nodes) == 1 else f"each of {len(nodes)} hosts"
    devices: dict[str, list[str]] = {}
    host_of = {node.id: node.host_name for node in nodes}
    for device in wanted:
        devices.setdefault(host_of[device.node_id], []).append(device.name)
    events.record(tx, who, action, composition, f"asked for {what} on {where}", devices=devices)
