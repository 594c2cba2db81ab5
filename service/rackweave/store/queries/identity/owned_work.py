"""Queries for an account's work: what is still queued, and what has started."""

import sqlalchemy as sa

from rackweave.domain.identity.access import Scope
from rackweave.domain.identity.work import TokenWork, WorkKind
from rackweave.domain.states import (
    AttachmentState,
    CompositionState,
    JobState,
    SweepState,
    UserJobState,
)
from rackweave.store.queries.common import where
from rackweave.store.queries.identity.accounts import HAS_LIVE_TOKEN, may_work_in
from rackweave.store.tables import (
    accounts,
    attachments,
    compositions,
    devices,
    jobs,
    projects,
    sweeps,
    tokens,
    user_jobs,
    volumes,
)
from rackweave.store.transaction import Query, Tx


def _work(kind: WorkKind, table: sa.Table, name: sa.ColumnElement[str], source: sa.Join) -> Query:
    """Select a `TokenWork` for each row of `table`, joined to its owner's account."""
    return sa.select(
        sa.literal(kind.value).label("kind"),
        table.c.id,
        name.label("name"),
        projects.c.name.label("project"),
    ).select_from(source.join(accounts, accounts.c.id == table.c.owner_id))


_AWAITS_START = compositions.c.state.in_([s.value for s in CompositionState if s.awaits_start])
_HAS_LOST_ACCESS = ~may_work_in(projects.c.id)
# A sweep's composition and jobs are not listed, because the sweep ends them when it stops.
_NOT_IN_A_SWEEP = ~sa.exists().where(
    sweeps.c.composition_id == compositions.c.id, sweeps.c.owner_id == accounts.c.id
)

_COMPOSITIONS = _work(
    WorkKind.COMPOSITION, compositions, compositions.c.name, compositions.join(projects)
).where(_NOT_IN_A_SWEEP)
_JOBS = _work(WorkKind.BENCHMARK, jobs, jobs.c.id, jobs.join(compositions).join(projects)).where(
    _NOT_IN_A_SWEEP, jobs.c.user_job_id.is_(None)
)
_USER_JOBS = _work(WorkKind.JOB, user_jobs, user_jobs.c.name, user_jobs.join(projects))
_SWEEPS = _work(WorkKind.SWEEP, sweeps, sweeps.c.name, sweeps.join(projects))
_VOLUMES = _work(WorkKind.VOLUME, volumes, volumes.c.name, volumes.join(projects))
_ATTACHMENTS = _work(
    WorkKind.ATTACHMENT,
    attachments,
    volumes.c.name + " on " + compositions.c.name,
    attachments.join(volumes)
    .join(projects)
    .join(compositions, compositions.c.id == attachments.c.composition_id),
).where(~attachments.c.named)  # One named in its composition's request ends with the composition.

_WAITING = [
    _USER_JOBS.where(user_jobs.c.state == UserJobState.QUEUED.value),
    _ATTACHMENTS.where(_AWAITS_START, attachments.c.state == AttachmentState.ATTACHING.value),
    _COMPOSITIONS.where(_AWAITS_START),
    _JOBS.where(jobs.c.state == JobState.QUEUED.value),
]
_KEPT_DRIVES = (
    sa.select(
        sa.literal(WorkKind.DRIVE.value).label("kind"),
        *devices.c["id", "name"],
        projects.c.name.label("project"),
    )
    .join_from(devices, projects, projects.c.id == devices.c.kept_project_id)
    .join(accounts, accounts.c.is_person & (accounts.c.name == devices.c.kept_owner))
    .where(devices.c.kept_until.is_not(None))
)
_OWNERS_WITHOUT_ACCESS = sa.union(
    *(query.with_only_columns(accounts.c.id).where(_HAS_LOST_ACCESS) for query in _WAITING)
)
_IS_SUSPENDED = ~accounts.c.is_person & HAS_LIVE_TOKEN.where(tokens.c.suspended_at.is_not(None))
_BARRED = (
    sa.select(compositions.c.id, accounts.c.name, _IS_SUSPENDED)
    .select_from(compositions.join(accounts).join(projects))
    .where(_AWAITS_START, _HAS_LOST_ACCESS | _IS_SUSPENDED)
)


def queued(tx: Tx, account_id: str) -> list[TokenWork]:
    """An account's work that has not started yet, and its running sweeps."""
    running = _SWEEPS.where(sweeps.c.state == SweepState.RUNNING.value)
    return _owned_by(tx, account_id, *_WAITING, running)


def held(tx: Tx, account_id: str, scope: Scope = None) -> list[TokenWork]:
    is_started = (compositions.c.ended_at.is_(None), ~_AWAITS_START)
    queries = (
        _COMPOSITIONS.where(*is_started, ~compositions.c.serves_volumes),
        _JOBS.where(jobs.c.state == JobState.RUNNING.value),
        _USER_JOBS.where(user_jobs.c.state == UserJobState.RUNNING.value),
        _VOLUMES.where(volumes.c.ended_at.is_(None)),
        _KEPT_DRIVES,
    )
    return _owned_by(tx, account_id, *(where(query, (projects.c.id, scope)) for query in queries))


def _owned_by(tx: Tx, account_id: str, *queries: Query) -> list[TokenWork]:
    own = (q.where(accounts.c.id == account_id).order_by(q.selected_columns.id) for q in queries)
    return [TokenWork.model_validate(row) for query in own for row in tx.all(query)]


def owners_without_access(tx: Tx) -> list[str]:
    """The ids of the accounts that have work queued in a project where they may no longer work."""
    return tx.scalars(_OWNERS_WITHOUT_ACCESS)


def barred_from_starting(tx: Tx) -> dict[str, str]:
    """The queued and reserved compositions whose owners may not start work, with the reasons."""
    return {
        key: f"the token '{name}' is suspended" if is_suspended else f"{name} no longer has access"
        for key, name, is_suspended in tx.all(_BARRED)
    }
