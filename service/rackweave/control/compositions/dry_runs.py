"""The planner's choice, as the caller of a dry run sees it."""

from rackweave import placement
from rackweave.control.compositions import intent
from rackweave.control.estimates import estimates
from rackweave.control.inventory.views import device_view
from rackweave.control.scheduling import planning
from rackweave.domain.compositions.plans import Plan, PlannedNode
from rackweave.domain.estimates import TrainingSpec
from rackweave.domain.identity.access import Principal
from rackweave.store.transaction import Tx


def describe(
    tx: Tx, who: Principal, choice: planning.Choice, training: TrainingSpec | None
) -> Plan:
    nodes = [
        PlannedNode(
            host=node.host.name,
            host_id=node.host.id,
            fabric=node.fabric.name,
            p2p=intent.p2p_for(choice.shape, node.fabric.capabilities, node.devices),
            devices=[device_view(device, who) for device in node.devices],
        )
        for node in choice.nodes
    ]
    estimate = training and estimates.for_plan(tx, who, training, nodes)
    unreachable = [
        f"{name} does not answer now, so composing would wait for it"
        for name in sorted({node.fabric.name for node in choice.nodes if node.fabric.error})
    ]
    return Plan(
        nodes=nodes,
        reasons=placement.reasons(choice.need, choice.placement) + unreachable,
        paths=[node.paths for node in choice.placement.nodes],
        network=choice.placement.network,
        search_complete=not choice.placement.cut_short,
        estimate=estimate,
    )
