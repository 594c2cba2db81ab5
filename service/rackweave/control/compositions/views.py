"""Compositions as the API shows them."""

from collections.abc import Sequence

from rackweave import store
from rackweave.control.inventory.views import device_view
from rackweave.control.volumes.views import attachment_view
from rackweave.domain.compositions.compositions import Composition, Node, NodeMemory
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import CompositionState
from rackweave.store.records.compositions import CompositionRecord, NodeRecord
from rackweave.store.transaction import Tx


def load_view(tx: Tx, composition_id: str) -> Composition:
    return composition_view(tx, store.compositions.load(tx, composition_id))


def composition_view(tx: Tx, composition: CompositionRecord) -> Composition:
    return composition_views(tx, [composition])[0]


def composition_views(tx: Tx, records: Sequence[CompositionRecord]) -> list[Composition]:
    any_queued = any(record.state is CompositionState.QUEUED for record in records)
    positions = store.queue.positions(tx) if any_queued else {}
    return [_view(record, positions.get(record.id)) for record in records]


def _view(composition: CompositionRecord, position: int | None) -> Composition:
    nodes, request = composition.nodes, composition.placement_request
    holdup = next((f"{node.host_name}: {node.holdup}" for node in nodes if node.holdup), None)
    derived = {
        "reason": "; ".join(filter(None, (composition.reason, holdup))) or None,
        "request": composition.shape,
        "idle_seconds": composition.effective_idle_seconds,
        "queue_position": position,
        "shared_with": composition.shared_with or [],
        "volumes": [attachment_view(each) for each in composition.attachments if not each.ended_at],
        "node_count": request.node_count if request else len(nodes),
        "p2p": bool(nodes) and all(_has_p2p(node, composition) for node in nodes),
        "nodes": [_node_view(node, composition) for node in nodes],
    }
    return Composition.model_validate(vars(composition) | derived)


def _memory(node: NodeRecord) -> NodeMemory | None:
    units = [d for d in node.devices if d.wanted and d.kind is DeviceKind.MEMORY]
    identities = {identity for unit in units for identity in unit.identities or ()}
    reported = node.host.agent_inventory or () if identities and node.host_id else ()
    online = [d for d in reported if d["identity"] in identities and d.get("numa_nodes")]
    if not online:
        return None
    return NodeMemory(
        total_gib=sum(each["capacity_gib"] or 0 for each in online),
        numa_nodes=sorted({number for each in online for number in each["numa_nodes"]}),
    )


def _has_p2p(node: NodeRecord, composition: CompositionRecord) -> bool:
    """A change of shape shows what it is heading for. Otherwise the fabric must show it too."""
    is_planned = composition.shape != composition.committed_shape or not node.host_id
    return node.p2p and (is_planned or node.host.p2p)


def _node_view(node: NodeRecord, composition: CompositionRecord) -> Node:
    state = composition.state
    # A resize shows the devices that it is heading for. A release shows those still to give back.
    shown = (d for d in node.devices if d.wanted or state is CompositionState.RELEASING)
    logins = node.host.agent_logins if node.host_id else None
    return Node(
        host=node.host_name,
        host_id=node.host_id,
        fabric=node.fabric_name,
        p2p=_has_p2p(node, composition),
        verified=node.verified,
        p2p_checked=node.p2p_checked,
        warnings=list(node.warnings),
        memory=_memory(node),
        address=logins.ssh.address if logins and logins.ssh else None,
        no_address_reason=node.host.lack_of_logins if node.host_id else None,
        devices=[device_view(device) for device in shown],
    )
