"""Use cases that plan, create, read and release compositions. None of them calls a driver."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.compositions import completion, dry_runs, intent, leasing, profiles
from rackweave.control.compositions.views import composition_view, composition_views, load_view
from rackweave.control.events import events
from rackweave.control.inventory import models
from rackweave.control.jobs import jobs
from rackweave.control.reservations import reserving
from rackweave.control.scheduling import admission, planning, queueing
from rackweave.control.usage import idle_limits
from rackweave.control.volumes import attachments, rules
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.compositions import (
    Composition,
    CompositionPage,
    CompositionSpec,
    NodesSpec,
    PlanSpec,
    Renewal,
)
from rackweave.domain.compositions.plans import Plan
from rackweave.domain.compositions.shapes import PlacementRequest, Shape
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, WRITERS, Principal, Role
from rackweave.domain.states import CompositionState, can_move, move
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.transaction import Tx

WORTH_WAITING = (Code.INSUFFICIENT_CAPACITY, Code.QUOTA_EXCEEDED)


@dataclass(frozen=True)
class Target:
    """A composition to change, and the checks that the change may override."""

    reference: str
    project: str | None = None
    force: bool = False
    ignore_agent: bool = False


def plan(tx: Tx, who: Principal, spec: PlanSpec) -> Plan:
    who.require(*READERS)
    project = lookup.project_for_new_work(tx, who, spec.project)
    terms, request = _terms(who, project, spec), _request(tx, who, spec, project.id)
    if spec.starts_at:
        draft = _new(tx, who, spec.name or "it", spec, terms, request)
        request = reserving.prepare(tx, project, draft, request, spec.starts_at)
        found = reserving.place(tx, project, draft, lock=False)
        choice = planning.load_choice(tx, request, found.placement)
    else:
        choice = admission.choose(tx, terms, request, lock=False)
    hosts = [(node.host.name, node.fabric.capabilities) for node in choice.nodes]
    planned = rules.Consumer(None, spec.name or "it", len(hosts), hosts, bool(spec.starts_at))
    for volume, access in attachments.resolve(tx, who, project.id, spec.volumes or []):
        rules.require_attachable(volume, planned, access)
    return dry_runs.describe(tx, who, choice, spec.estimate)


def require_queueable(
    tx: Tx, who: Principal, spec: NodesSpec, among: Sequence[str] | None = None
) -> None:
    """Refuse a request that could not be met however long it waited."""
    who.require(*READERS)
    project = lookup.project_for_new_work(tx, who, spec.project)
    request = planning.resolve(tx, _request(tx, who, spec, project.id, among))
    queueing.fit_to_empty_site(tx, project, who.as_owner, request)


def lack_of_room(
    tx: Tx, who: Principal, spec: CompositionSpec, among: Sequence[str] | None
) -> Refusal | None:
    """The refusal that the request would get now, if it could use only the hosts `among`."""
    project = lookup.project_for_new_work(tx, who, spec.project)
    terms = _terms(who, project, spec)
    try:
        if spec.queue:
            require_queueable(tx, who, spec, among)
        else:
            admission.choose(tx, terms, _request(tx, who, spec, project.id, among), lock=False)
    except Refusal as refusal:
        return refusal
    return None


def create(
    tx: Tx, who: Principal, spec: CompositionSpec, among: Collection[str] | None = None
) -> Composition:
    """Claim hosts and devices for a new composition, or queue or reserve it if it asks."""
    who.require(*WRITERS)
    project = project_with_name_free(tx, who, spec.project, spec.name)
    request = _request(tx, who, spec, project.id, among)
    project, unlocked = admission.lock_if_needed(
        tx,
        project,
        always=bool(spec.queue or spec.volumes or spec.starts_at),
        seconds=spec.lease_seconds or project.longest_lease_seconds,
    )
    terms = _terms(who, project, spec)
    composition = _new(tx, who, spec.name, spec, terms, request)
    composition.managed_by = spec.managed_by
    if spec.starts_at:
        reserving.prepare(tx, project, composition, request, spec.starts_at)
        reserving.book(tx, who, project, composition)
    else:
        try:
            choice = admission.choose(
                tx, terms, request, lock=True, unlocked=unlocked, may_queue=spec.queue
            )
        except Refusal as refusal:
            if not (spec.queue and refusal.code in WORTH_WAITING):
                raise
            queueing.join(tx, who, project, composition, request)
        else:
            composition.shape = choice.shape
            intent.start(tx.now, composition, choice)
            intent.record_request(tx, who, "composition.requested", composition)
            store.compositions.save(tx, composition)
    if spec.volumes:
        attachments.attach_named(tx, who, composition, spec.volumes)
        return load_view(tx, composition.id)
    return composition_view(tx, composition)


def _new(
    tx: Tx,
    who: Principal,
    name: str,
    spec: NodesSpec,
    terms: admission.Terms,
    request: PlacementRequest,
) -> CompositionRecord:
    composition = intent.new(
        tx.now,
        who,
        name,
        terms.project,
        request.shape,
        profile=spec.profile and lookup.profile(tx, spec.profile).name,
        priority=terms.priority,
        lease_seconds=terms.seconds,
        idle_seconds=spec.idle_seconds,
        allow_power_cycle=spec.allow_power_cycle,
        auto_repair=spec.auto_repair,
    )
    idle_limits.require_within(composition, spec.idle_seconds)
    return composition


def _terms(who: Principal, project: ProjectRecord, spec: NodesSpec) -> admission.Terms:
    priority = admission.priority_for(who, project, spec.priority)
    return admission.Terms(
        project, who.as_owner, priority, admission.lease_for(project, spec.lease_seconds)
    )


def _request(
    tx: Tx, who: Principal, spec: NodesSpec, project_id: str, among: Collection[str] | None = None
) -> PlacementRequest:
    if spec.profile is None:
        shape = Shape.model_validate(spec)
    else:
        shape = profiles.overlaid(lookup.profile(tx, spec.profile, "profile").shape, spec)
    shape = models.with_whole_names(tx, shape, spec.fabric)
    # Requests that are alike share a planner in the queue, so the owner is set only if it matters.
    owner = who.as_owner if any(line.device for line in shape.devices) else None
    return PlacementRequest.model_validate(
        vars(spec) | {"shape": shape, "among": among, "project_id": project_id, "owner": owner}
    )


def project_with_name_free(
    tx: Tx, who: Principal, reference: str | None, name: str
) -> ProjectRecord:
    """The project for a new composition. Refuses if the project already has one of this name."""
    project = lookup.project_for_new_work(tx, who, reference)
    if store.compositions.live_named(tx, name, frozenset([project.id])):
        message = f"project {project.name} already has a composition '{name}'"
        raise Refusal.of_field("name", message, Code.NAME_TAKEN)
    return project


def get(tx: Tx, who: Principal, reference: str, project: str | None = None) -> Composition:
    who.require(*READERS)
    found = lookup.composition(tx, who, reference, project=project)
    return composition_view(tx, *store.compositions.with_nodes(tx, found))


def is_unsettled(tx: Tx, composition_id: str) -> bool:
    state = store.compositions.state_of(tx, composition_id)
    return state is not None and not state.settled


def page(
    tx: Tx,
    who: Principal,
    request: PageRequest,
    project: str | None,
    fabric: str | None,
    state: CompositionState | None,
    owner: str | None = None,
    awaited: bool = False,
) -> CompositionPage:
    who.require(*READERS)
    scope, fabric_id = lookup.scope(tx, who, project), lookup.fabric_id(tx, fabric)
    found, cursor = store.compositions.page(
        tx,
        request,
        scope,
        fabric_id,
        state,
        lookup.owner(tx, who, owner),
        arrays=scope is not None,
        ids=store.bookings.awaited_compositions(tx) if awaited else None,
    )
    items = composition_views(tx, store.compositions.with_nodes(tx, *found))
    return CompositionPage(items=items, next_cursor=cursor)


def load_for_change(
    tx: Tx, who: Principal, target: Target, *, takes_more: bool = True
) -> CompositionRecord:
    """Lock and load a composition that the caller may change.

    A change that only gives things back need not wait for its turn under the admission lock.
    """
    who.require(*WRITERS)
    if target.ignore_agent:
        who.require(Role.ADMIN)
    found = lookup.composition(tx, who, target.reference, project=target.project)
    if found.serves_volumes:
        raise Refusal(Code.IN_USE, f"{found.name} serves volumes, and goes with the last of them")
    if takes_more or found.state.awaits_start:
        admission.lock_if_needed(tx, store.projects.get(tx, found.project_id))
    composition = store.compositions.load_for_update(tx, found.id)
    who.require_owner_or_lead(composition, composition.name)
    return composition


def renew(tx: Tx, who: Principal, target: Target, renewal: Renewal) -> Composition:
    composition = load_for_change(tx, who, target)
    leasing.renew(tx, who, composition, 0 if renewal.endless else renewal.lease_seconds)
    return composition_view(tx, composition)


def release(tx: Tx, who: Principal, target: Target, allow_power_cycle: bool) -> Composition:
    return composition_view(tx, begin_release(tx, who, target, allow_power_cycle))


def begin_release(
    tx: Tx, who: Principal, target: Target, allow_power_cycle: bool, sweep: str | None = None
) -> CompositionRecord:
    """Start releasing the composition; safe to repeat. A failed one is simply marked released.

    `sweep` is the id of the sweep that is releasing it, if one is.
    """
    composition = load_for_change(tx, who, target, takes_more=False)
    if composition.state is CompositionState.RELEASED:
        return composition
    composition.allow_power_cycle |= allow_power_cycle
    if composition.state is CompositionState.RESERVED:
        store.reservations.replace_bookings(tx, composition.id, [])
    if can_move(composition.state, CompositionState.RELEASING):
        if any(device.is_in_place and not device.built_in for device in composition.devices):
            intent.needs_power_cycle(composition, is_release=True)
        jobs.cancel_or_refuse(tx, who, composition, "released", target.force)
        composition.ignore_agent = target.ignore_agent
        intent.release(tx, composition)
        jobs.stop_all(tx, who, composition)
    elif composition.state is CompositionState.FAILED:
        composition.state = move(composition.state, CompositionState.RELEASED)
        composition.updated_at = tx.now
    else:
        composition.rolled_back = False
        composition.ignore_agent |= target.ignore_agent
        for node in composition.nodes:
            node.make_due(tx.now)
    overrides = {"force": target.force, "ignore_agent": target.ignore_agent}
    message = ", with ".join(["asked to release it", *filter(overrides.get, overrides)])
    facts = {**overrides, "sweep": sweep} if sweep else overrides
    action = "composition.release_requested"
    events.record(tx, who, action, composition, message, composition.devices, **facts)
    if composition.state is CompositionState.RELEASING and not composition.nodes:
        completion.end(tx, composition, None)  # It never started, so no reconciler will see it.
    store.compositions.save(tx, composition)
    return composition
