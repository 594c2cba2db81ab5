"""Use cases for projects, their limits and their usage."""

from collections.abc import Sequence
from datetime import UTC, datetime

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.scheduling import quotas
from rackweave.control.usage import idle_limits
from rackweave.domain.common import durations
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.domain.identity.projects import (
    Project,
    ProjectPage,
    ProjectSpec,
    ProjectUpdate,
    Quota,
    QuotaUse,
    UsagePage,
)
from rackweave.domain.volumes.volumes import GIB
from rackweave.store.outbox import QUEUE
from rackweave.store.queries import paging, volumes
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.transaction import Tx


def create(tx: Tx, who: Principal, spec: ProjectSpec, other_models: Sequence[str] = ()) -> Project:
    who.require(Role.ADMIN)
    if store.projects.named(tx, spec.name):
        raise Refusal.of_field("name", f"project '{spec.name}' exists", Code.NAME_TAKEN)
    _require_known_models(tx, "quotas", spec.quotas, [], other_models)
    _require_known_models(tx, "person_quotas", spec.person_quotas, [], other_models)
    project = ProjectRecord(id=new_id("prj"), created_at=tx.now, **vars(spec))
    store.projects.save(tx, project)
    events.record(tx, who, "project.created", project, "created")
    return _view(tx, who, project)


def update(
    tx: Tx, who: Principal, reference: str, asked: ProjectUpdate, other_models: Sequence[str] = ()
) -> Project:
    who.require(Role.ADMIN)
    tx.lock_admission()
    project = lookup.project(tx, who, reference)
    if asked.longest_lease_seconds:
        store.queue.shorten_leases(tx, project.id, asked.longest_lease_seconds)
    for name in ("quotas", "person_quotas"):
        new, old = vars(asked)[name] or (), vars(project)[name] or ()
        _require_known_models(tx, name, new, old, other_models)
    changes = asked.model_dump(mode="json", exclude_none=True)
    for name in ("longest_lease_seconds", "idle_limit_seconds"):
        if changes.get(name) == 0:
            changes[name] = None
    if "volume_quota_gib" in asked.model_fields_set:
        changes["volume_quota_gib"] = asked.volume_quota_gib
    if changes:
        for name, value in changes.items():
            setattr(project, name, vars(asked)[name] if name.endswith("quotas") else value)
        if project.has_changed("idle_limit_seconds"):
            idle_limits.apply_to_existing(tx, project)
        store.projects.save(tx, project)
        events.record(tx, who, "project.updated", project, _limits(project), **changes)
        tx.announce(QUEUE)
    return _view(tx, who, project)


def get(tx: Tx, who: Principal, reference: str) -> Project:
    who.require(*READERS)
    return _view(tx, who, lookup.project(tx, who, reference))


def page(tx: Tx, who: Principal, request: PageRequest) -> ProjectPage:
    who.require(*READERS)
    rows, cursor = store.projects.page(tx, request, only=who.scope)
    return ProjectPage(items=[_view(tx, who, row) for row in rows], next_cursor=cursor)


def usage(
    tx: Tx,
    who: Principal,
    request: PageRequest,
    project: str | None,
    since: datetime | None,
    until: datetime | None,
    owner: str | None = None,
) -> UsagePage:
    who.require(*READERS)
    start, end = _timestamp(since) if since else 0.0, _timestamp(until or tx.now)
    if until and since and end <= start:
        raise Refusal.of_field("until", "must be after since; a date stands for its start")
    scope, name = lookup.scope(tx, who, project), lookup.owner(tx, who, owner)
    sums = store.usage.between(tx, scope, name, start, min(end, tx.now.timestamp()))
    rows, cursor = paging.part(sums, request)
    return UsagePage(items=list(rows), next_cursor=cursor)


def _timestamp(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _require_known_models(
    tx: Tx, field: str, new: Sequence[Quota], old: Sequence[Quota], other_models: Sequence[str]
) -> None:
    """Refuse a new quota on an unknown model: a mistyped one would silently limit nothing."""
    for index, quota in enumerate(new):
        if quota.model is None or quota.subject in (before.subject for before in old):
            continue
        models = store.devices.models(tx, quota.kind)
        if not any(quota.covers(quota.kind, model) for model in (*models, *other_models)):
            message = f"no {quota.subject} is known; there are: {', '.join(models[:10]) or 'none'}"
            raise Refusal.of_field(f"{field}[{index}].model", message)


def _limits(project: ProjectRecord) -> str:
    longest, space = project.longest_lease_seconds, project.volume_quota_gib
    idle = project.idle_limit_seconds
    return (
        f"quotas: {_listed(project.quotas)}; for each person: {_listed(project.person_quotas)}; "
        f"longest lease: {durations.humanize(longest) if longest else 'none'}; "
        f"idle limit: {durations.humanize(idle) if idle else 'none'}; "
        f"volumes: {'any' if space is None else f'{space:,g}'} GiB; "
        f"highest priority: {project.highest_priority}; "
        f"drives kept for: {durations.humanize(project.drive_grace_seconds)}"
    )


def _listed(limits: Sequence[Quota] | None) -> str:
    return ", ".join(f"{quota.count} {quota.subject}" for quota in limits or ()) or "none"


def _view(tx: Tx, who: Principal, project: ProjectRecord) -> Project:
    limits = quotas.Allowance.of(tx, project, who.as_owner).limits
    used = {(limit.is_personal, limit.quota): limit.used for limit in limits}

    def uses(of: Sequence[Quota] | None, is_personal: bool) -> list[QuotaUse]:
        return [QuotaUse(**dict(q), used=used.get((is_personal, q), 0)) for q in of or ()]

    derived = {
        "quotas": uses(project.quotas, is_personal=False),
        "person_quotas": uses(project.person_quotas, is_personal=True),
        "volume_gib": volumes.bytes_of(tx, project.id) / GIB,
    }
    return Project.model_validate(vars(project) | derived)
