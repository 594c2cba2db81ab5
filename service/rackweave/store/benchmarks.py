"""Queries on benchmarks and their logs."""

from collections.abc import Sequence

import sqlalchemy as sa

from rackweave.domain.pages import PageRequest
from rackweave.domain.states import BenchmarkState, CompositionState
from rackweave.store import finding
from rackweave.store.finding import Rows, where
from rackweave.store.tables import (
    agents,
    benchmarks,
    compositions,
    log_lines,
    nodes,
    projects,
    runners,
)
from rackweave.store.transaction import Row, Tx

_BENCHMARKS = sa.select(
    benchmarks,
    compositions.c.name.label("composition"),
    compositions.c.state.label("composition_state"),
    compositions.c.project_id,
    projects.c.name.label("project"),
).select_from(
    benchmarks.join(compositions, compositions.c.id == benchmarks.c.composition_id).join(projects)
)
_RUNNING = benchmarks.c.state == BenchmarkState.RUNNING.value
_QUEUED = benchmarks.c.state == BenchmarkState.QUEUED.value


def find(tx: Tx, benchmark_id: str, project_id: str | None = None) -> Row | None:
    query = where(_BENCHMARKS, (compositions.c.project_id, project_id))
    return tx.first(query.where(benchmarks.c.id == benchmark_id))


def get(tx: Tx, benchmark_id: str) -> Row:
    return tx.one(_BENCHMARKS.where(benchmarks.c.id == benchmark_id))


def page(
    tx: Tx,
    request: PageRequest,
    project_id: str | None,
    composition_id: str | None,
    state: str | None,
) -> Rows:
    query = where(
        _BENCHMARKS,
        (compositions.c.project_id, project_id),
        (benchmarks.c.composition_id, composition_id),
        (benchmarks.c.state, state),
    )
    return finding.page(tx, query, benchmarks.c.id, request)


def unfinished(tx: Tx, composition_id: str) -> Sequence[Row]:
    query = _BENCHMARKS.where(benchmarks.c.composition_id == composition_id, _RUNNING | _QUEUED)
    return tx.all(query.order_by(benchmarks.c.id))


def running_on(tx: Tx, host_id: str) -> Row | None:
    part = sa.select(runners.c.benchmark_id).join(nodes).where(nodes.c.host_id == host_id)
    return tx.first(_BENCHMARKS.where(benchmarks.c.id.in_(part)))


def next_in_line(tx: Tx, host_id: str) -> Row | None:
    ours = sa.and_(
        nodes.c.composition_id == benchmarks.c.composition_id,
        benchmarks.c.all_nodes | (nodes.c.id == benchmarks.c.node_id),
    )
    ready = compositions.c.state == CompositionState.READY.value
    query = _BENCHMARKS.join(nodes, ours).where(nodes.c.host_id == host_id, _QUEUED, ready)
    return tx.first(query.order_by(benchmarks.c.id).limit(1))


def first_unfinished(tx: Tx, composition_id: str) -> str | None:
    query = sa.select(sa.func.min(benchmarks.c.id))
    found = tx.one(query.where(benchmarks.c.composition_id == composition_id, _RUNNING | _QUEUED))
    first: str | None = found[0]
    return first


def nodes_of(tx: Tx, benchmark: Row) -> Sequence[Row]:
    """Those that it runs on, in order."""
    query = sa.select(nodes, agents.c.expires_at.label("agent_expires_at")).outerjoin(
        agents, agents.c.host_id == nodes.c.host_id
    )
    if benchmark.all_nodes:
        query = query.where(nodes.c.composition_id == benchmark.composition_id)
    else:
        query = query.where(nodes.c.id == benchmark.node_id)
    return tx.all(query.order_by(nodes.c.id))


def log_page(tx: Tx, request: PageRequest, benchmark_id: str, after: int) -> Rows:
    query = log_lines.select().where(
        log_lines.c.benchmark_id == benchmark_id, log_lines.c.number > after
    )
    return finding.page(tx, query, log_lines.c.number, request)
