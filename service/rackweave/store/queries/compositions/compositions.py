"""Loading and saving compositions, with their nodes and devices."""

from collections.abc import Mapping, Sequence
from functools import cache
from operator import attrgetter, itemgetter
from typing import Any

import sqlalchemy as sa

from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import Scope
from rackweave.domain.states import CompositionState
from rackweave.store import tables
from rackweave.store.queries import volumes
from rackweave.store.queries.common import MOST_MATCHES, Mapper, among, where
from rackweave.store.queries.inventory import devices, hosts
from rackweave.store.queries.inventory.fabrics import LOCKING
from rackweave.store.queries.inventory.states import constant
from rackweave.store.queries.scheduling import free_counts
from rackweave.store.records.compositions import (
    CompositionRecord,
    CompositionSummary,
    NodeRecord,
)
from rackweave.store.tables import (
    agents,
    attachments,
    compositions,
    fabrics,
    jobs,
    nodes,
    projects,
    runners,
)
from rackweave.store.transaction import Query, Stale, Tx

Rows = Sequence[Sequence[Any]]

_OF_PROJECT = {
    "project": projects.c.name,
    "drive_grace_seconds": projects.c.drive_grace_seconds,
    "idle_limit_seconds": projects.c.idle_limit_seconds,
}
SUMMARY = Mapper(CompositionSummary, compositions, **_OF_PROJECT)
_WHOLE = Mapper(CompositionRecord, compositions, **_OF_PROJECT)
_NODE = Mapper(NodeRecord, nodes)

SUMMARIES = SUMMARY.select().select_from(compositions.join(projects))
WANTS_REPAIR = sa.and_(
    compositions.c.state == constant(CompositionState.DEGRADED),
    compositions.c.auto_repair | compositions.c.lost_only_p2p,
    ~compositions.c.rolled_back,
)
_IS_LIVE = compositions.c.ended_at.is_(None)
_BY_ID = SUMMARIES.where(compositions.c.id == sa.bindparam("id"))
_STATE = sa.select(compositions.c.state).where(compositions.c.id == sa.bindparam("id"))
_LIVE_NAMED = SUMMARIES.where(compositions.c.name == sa.bindparam("name"), _IS_LIVE)
_LOCK = _BY_ID.with_for_update(key_share=True, of=compositions)
_LOCK_FABRICS = LOCKING.with_only_columns(fabrics.c.id).where(
    fabrics.c.id.in_(
        sa.select(nodes.c.fabric_id).where(nodes.c.composition_id == sa.bindparam("id"))
    )
)

# Most compositions have no volume, and many no job. These two flags save the queries for those.
_HAS_VOLUMES = sa.exists().where(attachments.c.composition_id == nodes.c.composition_id)
_HAS_JOBS = sa.exists().where(jobs.c.composition_id == nodes.c.composition_id)
_NODES = sa.select(
    _HAS_VOLUMES,
    _HAS_JOBS,
    fabrics.c.capabilities,
    fabrics.c.paused,
    *_NODE.columns,
    *hosts.HOST.columns,
).select_from(
    nodes.join(compositions)
    .outerjoin(tables.hosts, tables.hosts.c.id == nodes.c.host_id)
    .outerjoin(fabrics, fabrics.c.id == nodes.c.fabric_id)
    .outerjoin(agents, agents.c.host_id == nodes.c.host_id)
)
_NODE_ID, _COMPOSITION_ID = 4, 5  # The indexes of these two ids in a row of `_NODES`.
_CLAIMED = devices.CLAIMED_DEVICES.order_by(tables.devices.c.id + "")


def _parts(chosen: sa.ColumnElement[bool]) -> tuple[Query, Query]:
    """The queries for the nodes that meet a condition, and for their devices."""
    return _NODES.where(chosen), _CLAIMED.where(chosen)


_PARTS_BY_ID = _parts(nodes.c.composition_id == sa.bindparam("id"))
_PARTS_BY_IDS = _parts(among(nodes.c.composition_id, "ids"))
_PARTS_BY_HOST = _parts(nodes.c.host_id == sa.bindparam("host_id"))


@cache
def queries_on_fabric(*, only_unsettled: bool, lock: bool) -> tuple[Query, Query, Query]:
    """Build the queries for the compositions on the fabric `fabric_id`. See `assemble`."""
    own = nodes.alias()
    there = sa.select(own.c.composition_id).where(own.c.fabric_id == sa.bindparam("fabric_id"))
    there = there.where(own.c.due_at.is_not(None)) if only_unsettled else there
    query = SUMMARIES.where(compositions.c.id.in_(there)).order_by(compositions.c.id + "")
    query = query.with_for_update(key_share=True, of=compositions) if lock else query
    return query, *_parts(nodes.c.composition_id.in_(there))


def get(tx: Tx, composition_id: str) -> CompositionSummary:
    return SUMMARY.one(tx, _BY_ID, id=composition_id)


def lock(tx: Tx, composition_id: str) -> CompositionSummary:
    """Lock and load only the composition's row. To change claims, use `load_for_update`."""
    return SUMMARY.one(tx, _LOCK, id=composition_id)


def load(tx: Tx, composition_id: str) -> CompositionRecord:
    return _only(assemble(tx, *tx.all_of(_BY_ID, *_PARTS_BY_ID, id=composition_id)))


def load_for_update(tx: Tx, composition_id: str) -> CompositionRecord:
    """Lock the fabrics that the composition is on, and the composition, and then load it."""
    _, *rows = tx.all_of(_LOCK_FABRICS, _LOCK, *_PARTS_BY_ID, id=composition_id)
    return _only(assemble(tx, *rows))


def _only(found: Sequence[CompositionRecord]) -> CompositionRecord:
    if not found:
        raise Stale("the composition was deleted")
    return found[0]


def lock_fabrics(tx: Tx, composition_id: str) -> None:
    if not tx.is_sqlite:
        tx.run(_LOCK_FABRICS, id=composition_id)


def with_nodes(tx: Tx, *summaries: CompositionSummary) -> list[CompositionRecord]:
    """Turn summaries into full records, by loading their nodes and devices."""
    records = [CompositionRecord(**vars(summary)) for summary in summaries]
    if len(records) == 1:  # In a read, PostgreSQL would plan the queries on a list every time.
        return _add_nodes(tx, records, *tx.all_of(*_PARTS_BY_ID, id=records[0].id))
    return _add_nodes(tx, records, *tx.all_of(*_PARTS_BY_IDS, ids=[each.id for each in records]))


def on_fabric(tx: Tx, fabric_id: str) -> list[CompositionRecord]:
    queries = queries_on_fabric(only_unsettled=False, lock=False)
    return assemble(tx, *tx.all_of(*queries, fabric_id=fabric_id))


def node_on(tx: Tx, host_id: str) -> NodeRecord | None:
    """The node on a host, with its devices but without its mounts and jobs."""
    return next(iter(_nodes(*tx.all_of(*_PARTS_BY_HOST, host_id=host_id)).values()), None)


def assemble(tx: Tx, rows: Rows, node_rows: Rows, device_rows: Rows) -> list[CompositionRecord]:
    return _add_nodes(tx, list(map(_WHOLE.record, rows)), node_rows, device_rows)


def _add_nodes(
    tx: Tx, records: list[CompositionRecord], node_rows: Rows, device_rows: Rows
) -> list[CompositionRecord]:
    found = {record.id: record for record in records}
    # The queries share no snapshot, so drop the nodes of compositions that matched only later.
    node_rows = [row for row in node_rows if row[_COMPOSITION_ID] in found]
    all_nodes = _nodes(node_rows, device_rows)
    for node in all_nodes.values():
        found[node.composition_id].nodes.append(node)
    with_volumes = {row[_COMPOSITION_ID] for row in node_rows if row[0]}
    if with_volumes := with_volumes | {record.id for record in records if not record.nodes}:
        _add_volumes(tx, [found[key] for key in with_volumes], all_nodes)
    for key in {row[_COMPOSITION_ID] for row in node_rows if row[1]}:
        _add_jobs(tx, found[key])
    for record in records:
        record.mark_stored()
    return records


def _nodes(node_rows: Rows, device_rows: Rows) -> dict[str, NodeRecord]:
    """Build node records, keyed by id and in their order within each composition."""
    found = {}
    host_start = _NODE_ID + len(_NODE.columns)
    for row in sorted(node_rows, key=itemgetter(_NODE_ID)):
        node = _NODE.record(row[_NODE_ID:host_start])
        if node.host_id is not None:
            node.capabilities, node.fabric_is_paused = row[2:_NODE_ID]
            node.loaded_host = hosts.HOST.record(row[host_start:])
        found[node.id] = node
    for device in map(devices.CLAIMED_DEVICE.record, device_rows):
        if device.node_id in found:
            found[device.node_id].devices.append(device)
    return found


def _add_volumes(
    tx: Tx, records: Sequence[CompositionRecord], nodes_by_id: Mapping[str, NodeRecord]
) -> None:
    found = volumes.attachments_to(tx, *(record.id for record in records))
    for record in records:
        record.attachments = [each for each in found if each.composition_id == record.id]
    for mount in (mount for attachment in found for mount in attachment.mounts):
        node = nodes_by_id[mount.node_id]
        node.mounts = [*node.mounts, mount]


def _add_jobs(tx: Tx, composition: CompositionRecord) -> None:
    own = jobs.c.composition_id == composition.id
    ended = sa.select(sa.func.max(jobs.c.ended_at)).where(own, jobs.c.started_at.is_not(None))
    running = tx.all(
        sa.select(runners.c.node_id, *jobs.c["id", "kind", "user_job_id", "cancelling"])
        .join(jobs, jobs.c.id == runners.c.job_id)
        .where(own)
    )
    composition.has_jobs = True
    composition.job_last_ran_at = tx.now if running else tx.one(ended)[0]
    stopping = {r.node_id: f"{r.kind} {r.user_job_id or r.id}" for r in running if r.cancelling}
    for node in composition.nodes:
        node.stopping_job = stopping.get(node.id)


def save(tx: Tx, composition: CompositionSummary) -> None:
    """Save all that has changed in a composition, which the caller has locked."""
    if isinstance(composition, CompositionRecord):
        with tx.batch():
            free_counts.refresh(tx, write(tx, [composition]))
    else:
        SUMMARY.save(tx, composition)


def save_node(tx: Tx, node: NodeRecord) -> None:
    free_counts.refresh(tx, _write_nodes(tx, [node]))


def write(tx: Tx, records: Sequence[CompositionRecord]) -> set[str]:
    """Like `save`, but returns the fabrics whose free counts the caller must then refresh."""
    handed_over = [each for each in records if each.stored and each.has_changed("owner")]
    SUMMARY.save(tx, *records)
    devices.restart_holdings(tx, [device for each in handed_over for device in each.devices])
    return _write_nodes(tx, [node for record in records for node in record.nodes])


def _write_nodes(tx: Tx, records: Sequence[NodeRecord]) -> set[str]:
    to_recount = set()
    for node in records:
        if node.has_changed("host_id"):  # The node has taken its host, or has given it back.
            to_recount.add(node.host.fabric_id)
        if node.fabric_id and node.due_at and node.has_changed("due_at"):
            tx.fabrics_with_work.add(node.fabric_id)
    to_recount |= hosts.write(tx, [node.host for node in records if node.loaded_host])
    _NODE.save(tx, *records)
    claimed = [device for node in records for device in (*node.freed, *node.devices)]
    return to_recount | devices.write(tx, claimed)


def state_of(tx: Tx, composition_id: str) -> CompositionState | None:
    return next(iter(tx.scalars(_STATE, id=composition_id)), None)


def live_named(tx: Tx, reference: str, scope: Scope) -> list[CompositionSummary]:
    """Find live compositions by name, or any composition by id, even one that has ended."""
    if is_id(reference):
        found = SUMMARY.all(tx, _BY_ID, id=reference)
    else:
        found = SUMMARY.all(tx, _LIVE_NAMED, name=reference)
    own = (each for each in found if scope is None or each.project_id in scope)
    return sorted(own, key=attrgetter("id"))[:MOST_MATCHES]


def latest_ended(
    tx: Tx, name: str, scope: Scope, owner: str | None = None
) -> CompositionSummary | None:
    """The newest ended composition of this name. An unacknowledged failure comes first."""
    query = where(SUMMARIES, (compositions.c.project_id, scope), (compositions.c.name, name))
    query = where(query, (compositions.c.owner, owner))
    order = (compositions.c.state == CompositionState.FAILED).desc(), compositions.c.id.desc()
    return SUMMARY.first(tx, query.where(~_IS_LIVE).order_by(*order).limit(1))


def page(
    tx: Tx,
    request: PageRequest,
    scope: Scope,
    fabric_id: str | None,
    state: CompositionState | None,
    owner: str | None = None,
    arrays: bool = True,
    ids: list[str] | None = None,
) -> tuple[list[CompositionSummary], str | None]:
    query = where(SUMMARIES, (compositions.c.project_id, scope), (compositions.c.owner, owner))
    query = query if arrays else query.where(~compositions.c.serves_volumes)
    query = query if ids is None else query.where(compositions.c.id.in_(ids))
    shown = [state] if state else [s for s in CompositionState if s != CompositionState.RELEASED]
    query = query.where(compositions.c.state.in_(map(constant, shown)))
    if fabric_id is not None:
        there = sa.select(nodes.c.composition_id).where(nodes.c.fabric_id == fabric_id)
        query = query.where(compositions.c.id.in_(there))
    return SUMMARY.page(tx, query, request)


def wanting_repair(tx: Tx, fabric_id: str) -> list[str]:
    """The ids of the degraded compositions on a fabric that are to be repaired automatically."""
    query = sa.select(compositions.c.id).join(nodes).distinct()
    return sorted(tx.scalars(query.where(WANTS_REPAIR, nodes.c.fabric_id == fabric_id)))


def due_for_review(tx: Tx) -> list[str]:
    """The ids of the compositions whose lease or idle time may be due a warning or a release."""
    query = sa.select(compositions.c.id).where(compositions.c.review_at <= tx.now)
    return tx.scalars(query.order_by(compositions.c.review_at))


def review_all(tx: Tx, project_id: str) -> None:
    """Make each of a project's compositions that holds devices due for review."""
    has_nodes = sa.exists().where(nodes.c.composition_id == compositions.c.id)
    own = compositions.update().where(compositions.c.project_id == project_id, _IS_LIVE, has_nodes)
    tx.run(own.values(review_at=tx.now))


def names_without_owner(tx: Tx, project_id: str) -> list[str]:
    """The names of the live compositions that are the whole project's."""
    query = sa.select(compositions.c.name).where(compositions.c.project_id == project_id, _IS_LIVE)
    return sorted(tx.scalars(query.where(compositions.c.owner.is_(None))))


def managed_names(tx: Tx, project_id: str) -> list[str]:
    """The names of the live compositions that are the whole project's, and a program's to end."""
    query = sa.select(compositions.c.name).where(compositions.c.project_id == project_id, _IS_LIVE)
    is_managed = compositions.c.owner.is_(None) & compositions.c.managed_by.is_not(None)
    return sorted(tx.scalars(query.where(is_managed)))


def paused_fabric(tx: Tx, composition_id: str) -> str | None:
    """The same as `CompositionRecord.paused_fabric`, without loading the nodes."""
    query = sa.select(fabrics.c.name).join(nodes).where(nodes.c.composition_id == composition_id)
    return next(iter(tx.scalars(query.where(fabrics.c.paused).limit(1))), None)
