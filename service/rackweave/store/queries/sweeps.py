"""Loading and saving sweeps and their points."""

from collections.abc import Collection

import sqlalchemy as sa

from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import Scope
from rackweave.domain.states import CompositionState, JobState, PointState, SweepState, UserJobState
from rackweave.store.queries.common import Mapper, among, where
from rackweave.store.queries.identity.accounts import may_work_in
from rackweave.store.records.sweeps import PointRecord, SweepRecord
from rackweave.store.tables import (
    accounts,
    compositions,
    jobs,
    projects,
    sweep_points,
    sweeps,
    user_jobs,
)
from rackweave.store.transaction import Tx

_SWEEP = Mapper(SweepRecord, sweeps, project=projects.c.name)
_POINT = Mapper(PointRecord, sweep_points)

_SWEEPS = _SWEEP.select().join_from(sweeps, projects, projects.c.id == sweeps.c.project_id)
_LOCK = _SWEEPS.where(sweeps.c.id == sa.bindparam("id")).with_for_update(key_share=True, of=sweeps)
_IS_LIVE = sweeps.c.state.in_([state for state in SweepState if not state.settled])
_POINTS = _POINT.select().where(sweep_points.c.sweep_id == sa.bindparam("id"))
_OPEN_POINTS = _POINTS.where(
    sweep_points.c.state.in_([state for state in PointState if not state.settled])
).order_by(sweep_points.c.id)

_WAITS_FOR_ITS_COMPOSITION = sa.exists().where(
    compositions.c.id == sweeps.c.composition_id,
    compositions.c.state.in_([state for state in CompositionState if not state.settled]),
)
_ITS_RUNNING_POINT = sa.exists().where(
    sweep_points.c.sweep_id == sweeps.c.id, sweep_points.c.state == PointState.RUNNING
)
_WAITS_FOR_A_JOB = _ITS_RUNNING_POINT.where(
    jobs.c.id == sweep_points.c.benchmark_id, jobs.c.state == JobState.RUNNING
) | _ITS_RUNNING_POINT.where(
    user_jobs.c.id == sweep_points.c.job_id,
    user_jobs.c.state.in_([UserJobState.RUNNING, UserJobState.STOPPING]),
)
_MUST_STOP = (sweeps.c.state == SweepState.RUNNING) & ~sa.exists().where(
    accounts.c.id == sweeps.c.owner_id, may_work_in(sweeps.c.project_id)
)
_DUE = sa.select(sweeps.c.id).where(
    _IS_LIVE, _MUST_STOP | ~(_WAITS_FOR_ITS_COMPOSITION | _WAITS_FOR_A_JOB)
)

save = _SWEEP.save
save_points = _POINT.save


def lock(tx: Tx, sweep_id: str) -> SweepRecord:
    return _SWEEP.one(tx, _LOCK, id=sweep_id)


def latest_named(
    tx: Tx, reference: str, scope: Scope, owner: str | None = None
) -> list[SweepRecord]:
    """The sweep with this id, or each project's latest with this name."""
    query = where(_SWEEPS, (sweeps.c.project_id, scope))
    if not is_id(reference):
        named = sweeps.alias()
        latest = sa.select(sa.func.max(named.c.id)).where(named.c.name == reference)
        latest = where(latest, (named.c.owner, owner))
        query = query.where(sweeps.c.id.in_(latest.group_by(named.c.project_id)))
    return _SWEEP.named(tx, query, reference)


def live(tx: Tx, project_id: str | None = None) -> list[SweepRecord]:
    query = where(_SWEEPS, (sweeps.c.project_id, project_id)).where(_IS_LIVE)
    return _SWEEP.all(tx, query.order_by(sweeps.c.id + ""))


def are_live(tx: Tx, sweep_ids: Collection[str]) -> dict[str, bool]:
    """Whether each sweep has yet to end. An id that names no sweep is left out."""
    query = sa.select(sweeps.c.id, sweeps.c.state).where(among(sweeps.c.id, "ids"))
    return {key: not state.settled for key, state in tx.all(query, ids=list(sweep_ids))}


def name_using(tx: Tx, composition_id: str) -> str | None:
    """The name of the live sweep that holds this composition."""
    query = sa.select(sweeps.c.name).where(sweeps.c.composition_id == composition_id, _IS_LIVE)
    return next(iter(tx.scalars(query)), None)


def page(
    tx: Tx, request: PageRequest, scope: Scope, state: SweepState | None, owner: str | None
) -> tuple[list[SweepRecord], str | None]:
    query = where(
        _SWEEPS, (sweeps.c.project_id, scope), (sweeps.c.state, state), (sweeps.c.owner, owner)
    )
    return _SWEEP.page(tx, query, request)


def due(tx: Tx) -> list[str]:
    """The ids of the sweeps that may have a step to take."""
    return sorted(tx.scalars(_DUE))


def points(tx: Tx, sweep_id: str) -> list[PointRecord]:
    return _POINT.all(tx, _POINTS.order_by(*sweep_points.c["number", "id"]), id=sweep_id)


def open_points(tx: Tx, sweep_id: str) -> list[PointRecord]:
    """The points that have not ended, in the order in which they run."""
    return _POINT.all(tx, _OPEN_POINTS, id=sweep_id)


def current_point(tx: Tx, sweep_id: str) -> PointRecord | None:
    """The first point that has not ended. Only this one can be in progress."""
    return _POINT.first(tx, _OPEN_POINTS.limit(1), id=sweep_id)


def point_counts(tx: Tx, *sweep_ids: str) -> dict[str, dict[str, int]]:
    """For each sweep, how many of its points are in each state."""
    group = (sweep_points.c.sweep_id, sweep_points.c.state)
    query = sa.select(*group, sa.func.count()).where(group[0].in_(sweep_ids)).group_by(*group)
    counted = {(sweep_id, state): count for sweep_id, state, count in tx.all(query)}
    return {
        key: {state.value: counted[key, state] for state in PointState if (key, state) in counted}
        for key in sweep_ids
    }


def is_a_point(tx: Tx, benchmark_id: str) -> bool:
    """Whether a sweep that has not ended started this benchmark."""
    live = sweep_points.c.sweep_id.in_(sa.select(sweeps.c.id).where(_IS_LIVE))
    query = sa.select(sweep_points.c.id).where(live, sweep_points.c.benchmark_id == benchmark_id)
    return tx.first(query) is not None
