"""Comparing a rack file with what exists. Nothing here writes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from rackweave import store
from rackweave.control.apply import reuse
from rackweave.control.common import lookup
from rackweave.control.compositions import profiles
from rackweave.control.inventory import models
from rackweave.control.scheduling import admission, planning
from rackweave.control.volumes import attachments
from rackweave.domain.apply.racks import RackComposition, RackSpec
from rackweave.domain.compositions.profiles import ProfileSpec
from rackweave.domain.compositions.shapes import PlacementRequest, Shape
from rackweave.domain.errors import Code, FieldError, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import CompositionState
from rackweave.domain.volumes.volumes import Access
from rackweave.store.records.compositions import CompositionRecord, NodeRecord, ProfileRecord
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.volumes import AttachmentRecord, VolumeRecord
from rackweave.store.transaction import Tx

_SETTINGS = {"allow_power_cycle", "auto_repair", "priority"}


@dataclass(eq=False)
class Goal:
    """One of the file's compositions, and how it differs from the existing one of that name."""

    index: int
    entry: RackComposition
    shape: Shape
    existing: CompositionRecord | None
    """The live composition of that name, as it was before any step."""
    settings: dict[str, Any] = field(default_factory=dict)
    lease: int | None = None
    to_detach: Sequence[AttachmentRecord] = ()
    to_attach: Sequence[tuple[VolumeRecord, Access]] = ()
    resize: bool = False
    only_shrinks: bool = False
    recreate: str | None = None
    """Why it cannot be changed in place, and so is released and composed again."""

    @property
    def composes(self) -> bool:
        return self.existing is None or self.recreate is not None

    @property
    def is_met(self) -> bool:
        differs = self.composes or self.resize or self.settings or self.to_detach or self.to_attach
        return not differs and self.lease is None

    @property
    def place(self) -> tuple[str, str]:
        """The goal's position in the file, and its name, for `with_error_location`."""
        return f"compositions[{self.index}]", self.entry.name


@dataclass(frozen=True)
class Goals:
    project: ProjectRecord
    profiles: list[tuple[int, ProfileSpec, ProfileRecord | None]]
    """The profiles that differ: the index in the file, the file's version, and the stored one."""
    compositions: list[Goal]
    unlisted: list[CompositionRecord]
    changing: list[CompositionRecord]
    """The compositions being composed or released, which may be about to free devices."""


@contextmanager
def with_error_location(at: str, name: str) -> Iterator[None]:
    """Make a refusal point to the place in the file that caused it."""
    try:
        yield
    except Refusal as refusal:
        errors = [
            FieldError(field=f"{at}.{error.field}", message=f"{name}: {error.message}")
            for error in refusal.facts.get("errors", ())
        ] or [FieldError(field=at, message=f"{name}: {refusal.detail}")]
        detail = "; ".join(f"{error.field}: {error.message}" for error in errors)
        raise Refusal(refusal.code, detail, **refusal.facts | {"errors": errors}) from None


def compare(tx: Tx, who: Principal, rack: RackSpec) -> Goals:
    project = lookup.project_for_new_work(tx, who, rack.project)
    live = store.apply.live_compositions(tx, project.id)
    holders = store.apply.holders(tx, project.id)
    by_name = {each.name: each for each in live if each.state is not CompositionState.RELEASING}
    shapes = {spec.name: Shape.model_validate(spec) for spec in rack.profiles}
    goals = []
    for index, entry in enumerate(rack.compositions):
        with with_error_location(f"compositions[{index}]", entry.name):
            shape = models.with_whole_names(tx, _shape(tx, entry, shapes), entry.fabric)
            goal = Goal(index, entry, shape, by_name.pop(entry.name, None))
            if goal.existing and (holder := holders.get(goal.existing.id)):
                raise Refusal.of_field("name", f"{holder} has that name in use", Code.IN_USE)
            if goal.existing and goal.existing.state is CompositionState.RESERVED:
                raise Refusal.of_field("name", "a reservation has that name in use", Code.IN_USE)
            if goal.existing:
                who.require_owner_or_lead(goal.existing, goal.existing.name)
                _find_differences(tx, who, goal, goal.existing)
            if goal.composes or goal.lease is not None:
                _check_lease(project, entry)
        goals.append(goal)
    # A file says nothing of colleagues' work, so not even a lead's or an admin's prunes it.
    unlisted = [each for each in by_name.values() if each.owner in (None, who.as_owner)]
    # A file cannot describe a reservation, so it does not prune one either.
    unlisted = [each for each in unlisted if each.state is not CompositionState.RESERVED]
    under_way = (CompositionState.COMPOSING, CompositionState.RELEASING)
    return Goals(
        project,
        list(_differing_profiles(tx, rack)),
        goals,
        [each for each in unlisted if each.id not in holders],
        [each for each in live if each.state in under_way and each.id not in holders],
    )


def _check_lease(project: ProjectRecord, entry: RackComposition) -> None:
    """Refuse a lease that the project does not allow: the file could then never be satisfied."""
    try:
        admission.lease_for(project, entry.times.get("lease_seconds"))
    except Refusal as refusal:
        if entry.lease is None:
            raise
        raise Refusal.of_field("lease", refusal.facts["errors"][0].message) from None


def _differing_profiles(
    tx: Tx, rack: RackSpec
) -> Iterator[tuple[int, ProfileSpec, ProfileRecord | None]]:
    for index, spec in enumerate(rack.profiles):
        stored = next(iter(store.profiles.named(tx, spec.name)), None)
        if (
            stored is None
            or stored.description != spec.description
            or not reuse.same_request(stored.shape, Shape.model_validate(spec))
        ):
            yield index, spec, stored


def _shape(tx: Tx, entry: RackComposition, in_file: Mapping[str, Shape]) -> Shape:
    if entry.profile is None:
        return Shape.model_validate(entry)
    if entry.profile in in_file:
        return profiles.overlaid(in_file[entry.profile], entry)
    stored = lookup.profile(tx, entry.profile, "profile")
    return profiles.overlaid(in_file.get(stored.name, stored.shape), entry)


def _find_differences(tx: Tx, who: Principal, goal: Goal, existing: CompositionRecord) -> None:
    queued = None if existing.nodes else existing.placement_request
    request = _resolve(tx, goal, queued.fabric if queued else existing.nodes[0].fabric_id)
    if not queued and (why := _why_recreate(goal, request, existing.nodes)):
        goal.recreate = why
        return
    to_detach, to_attach = _compare_volumes(tx, who, goal.entry, existing)
    if queued and (to_detach or to_attach or not _is_same_request(goal, request, queued)):
        goal.recreate = "a queued request cannot be changed, so it loses its place"
        return
    goal.to_detach, goal.to_attach = to_detach, to_attach

    asked = goal.entry.model_dump(include=_SETTINGS, exclude_unset=True, exclude_none=True)
    asked |= goal.entry.times
    goal.settings = {k: value for k, value in asked.items() if value != (getattr(existing, k) or 0)}
    goal.lease = goal.settings.pop("lease_seconds", None)
    shape = reuse.with_p2p_stated(existing, request.shape)
    # A device that has failed since is no difference. Replacing it is the job of a repair.
    if not queued and not reuse.same_request(shape, existing.shape):
        held = reuse.HeldDevices(tx, existing)
        kept = held.within(shape)
        if kept != held.ids or reuse.changes_p2p(existing, shape):
            goal.shape, goal.resize, goal.only_shrinks = shape, True, kept is not None


def _resolve(tx: Tx, goal: Goal, own_fabric: str | None) -> PlacementRequest:
    """Resolve the goal's host and device names to ids, trying the composition's fabric first."""
    request = PlacementRequest.model_validate({**dict(goal.entry), "shape": goal.shape})
    if request.fabric is None and (request.host or request.named_devices):
        with suppress(Refusal):
            return planning.resolve(tx, request.model_copy(update={"fabric": own_fabric}))
    return planning.resolve(tx, request)


def _why_recreate(goal: Goal, request: PlacementRequest, nodes: Sequence[NodeRecord]) -> str | None:
    if request.node_count != len(nodes):
        return f"its node count goes from {len(nodes)} to {request.node_count}"
    if request.host not in (None, nodes[0].host_id):
        return f"it moves from {nodes[0].host_name} in {nodes[0].fabric_name} to {goal.entry.host}"
    for node in nodes:
        if request.fabric not in (None, node.fabric_id):
            return f"it moves out of fabric {node.fabric_name}"
    return None


def _is_same_request(goal: Goal, request: PlacementRequest, queued: PlacementRequest) -> bool:
    fields = {"node_count", "host", "fabric"} | goal.entry.model_fields_set & {"allow_power_cycle"}
    alike = request.model_dump(include=fields) == queued.model_dump(include=fields)
    return alike and reuse.same_request(request.shape, queued.shape)


def _compare_volumes(
    tx: Tx, who: Principal, entry: RackComposition, existing: CompositionRecord
) -> tuple[list[AttachmentRecord], list[tuple[VolumeRecord, Access]]]:
    """The attachments to end, and the volumes to attach."""
    if entry.volumes is None:
        return [], []
    asked = attachments.resolve(tx, who, existing.project_id, entry.volumes)
    missing, extra = {volume.id: (volume, access) for volume, access in asked}, []
    for each in existing.attachments:
        _, access = missing.get(each.volume_id, (None, None))
        # A file cannot say which of several nodes writes, so any one will do.
        covers_its_nodes = each.node is None or access is Access.READ_WRITE
        if each.access is access and covers_its_nodes and not each.state.leaving:
            del missing[each.volume_id]
        elif each.ended_at is None:
            extra.append(each)
    return extra, list(missing.values())
