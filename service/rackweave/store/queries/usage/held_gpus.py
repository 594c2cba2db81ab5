"""The GPUs that compositions hold now, with their hosts' readings."""

from collections import defaultdict

import sqlalchemy as sa

from rackweave.domain.identity.access import Scope
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.store.queries.common import where
from rackweave.store.queries.compositions.compositions import SUMMARIES, SUMMARY
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.usage import NodeGpus
from rackweave.store.tables import agents, claims, compositions, devices, fabrics, nodes
from rackweave.store.transaction import Query, Tx

_GPUS = (
    sa.select(claims.c.node_id, claims.c.identities)
    .select_from(claims.join(devices).join(nodes, nodes.c.id == claims.c.node_id))
    .join(compositions)
    .where(devices.c.kind == DeviceKind.GPU)
)
_NODES = sa.select(
    nodes.c.id,
    nodes.c.composition_id,
    fabrics.c.capabilities,
    agents.c.expires_at,
    agents.c.gpu_readings,
).select_from(
    nodes.join(compositions).join(fabrics).outerjoin(agents, agents.c.host_id == nodes.c.host_id)
)


def by_composition(
    tx: Tx, scope: Scope, owner: str | None
) -> list[tuple[CompositionSummary, list[NodeGpus]]]:
    """Each composition that has been ready and still has GPUs, with its nodes that have them."""

    def chosen(query: Query) -> Query:
        query = where(query, (compositions.c.project_id, scope), (compositions.c.owner, owner))
        was_ready = compositions.c.committed_shape.is_not(None)
        return query.where(compositions.c.ended_at.is_(None), was_ready)

    gpus, held = defaultdict(list), defaultdict(list)
    for node_id, identities in tx.all(chosen(_GPUS)):
        gpus[node_id].append(identities)
    for node_id, key, capabilities, expires_at, readings in tx.all(chosen(_NODES)):
        if node_id in gpus:
            held[key].append(NodeGpus(gpus[node_id], capabilities.simulated, expires_at, readings))
    return [(each, held[each.id]) for each in SUMMARY.all(tx, chosen(SUMMARIES)) if each.id in held]
