"""Use cases that change a live composition: its settings, its shape, and its broken devices."""

import json
from contextlib import suppress

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.compositions import compositions, intent, profiles
from rackweave.control.compositions.compositions import Target
from rackweave.control.compositions.views import composition_view
from rackweave.control.drives import keeping
from rackweave.control.events import events
from rackweave.control.inventory import models, pausing
from rackweave.control.jobs import jobs
from rackweave.control.scheduling import admission
from rackweave.control.usage import idle_limits
from rackweave.domain.compositions.compositions import Composition, CompositionUpdate
from rackweave.domain.compositions.shapes import DeviceRequest, Shape
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import CompositionState, can_move
from rackweave.store.outbox import QUEUE
from rackweave.store.records.compositions import CompositionRecord, CompositionSummary
from rackweave.store.transaction import Tx


def resize(tx: Tx, who: Principal, target: Target, update: CompositionUpdate) -> Composition:
    composition = _load_changeable(tx, who, target)
    _change_settings(tx, who, composition, update)
    if update.profile or update.model_dump(include={*Shape.model_fields}, exclude_none=True):
        if composition.state.awaits_start:
            message = (
                f"{composition.name} is {composition.state}; "
                "to ask for another shape, release it first"
            )
            raise Refusal(Code.WRONG_STATE, message)
        profile = lookup.profile(tx, update.profile, "profile") if update.profile else None
        shape = profiles.overlaid(profile.shape if profile else composition.shape, update)
        if profile or update.devices:
            composition.profile = profile.name if profile else None
            fabric_id = next((node.fabric_id for node in composition.nodes), None)
            shape = models.with_whole_names(tx, shape, fabric_id)
        # These two fields can change without a new choice of devices.
        switches = {"p2p": shape.p2p, "mix_gpu_models": shape.mix_gpu_models}
        replan = bool(update.devices) or shape != composition.shape.model_copy(update=switches)
        _reshape(tx, who, composition, shape, target, replan=replan)
    store.compositions.save(tx, composition)
    return composition_view(tx, composition)


def _change_settings(
    tx: Tx, who: Principal, composition: CompositionRecord, update: CompositionUpdate
) -> None:
    names = {"allow_power_cycle", "auto_repair", "idle_seconds", "priority"}
    if not (settings := update.model_dump(include=names, exclude_none=True)):
        return
    idle_limits.require_within(composition, update.idle_seconds)
    if update.priority is not None:
        admission.priority_for(who, store.projects.get(tx, composition.project_id), update.priority)
        tx.announce(QUEUE)
    for name, value in settings.items():
        setattr(composition, name, value)
    if update.idle_seconds is not None:
        composition.idle_seconds, composition.review_at = update.idle_seconds or None, tx.now
    if composition.state.awaits_start and (request := composition.placement_request):
        allowed = {"allow_power_cycle": composition.allow_power_cycle}
        composition.placement_request = request.model_copy(update=allowed)
        composition.expected_start = None
    composition.updated_at = tx.now
    message = ", ".join(f"{name} {json.dumps(value)}" for name, value in settings.items())
    events.record(tx, who, "composition.updated", composition, message, **settings)


def replace_shape(tx: Tx, who: Principal, target: Target, shape: Shape) -> None:
    """Resize to a whole new shape. Unlike `resize`, this can return `p2p` to its default."""
    _reshape(tx, who, _load_changeable(tx, who, target), shape, target)


def _load_changeable(tx: Tx, who: Principal, target: Target) -> CompositionRecord:
    composition = compositions.load_for_change(tx, who, target)
    if not can_move(composition.state, CompositionState.COMPOSING):
        message = f"composition {composition.name} is {composition.state}, and cannot be changed"
        raise Refusal(Code.WRONG_STATE, message)
    return composition


def repair(tx: Tx, who: Principal, target: Target, allow_power_cycle: bool = False) -> Composition:
    composition = compositions.load_for_change(tx, who, target)
    if composition.state is not CompositionState.DEGRADED:
        message = f"composition {composition.name} is {composition.state}, not degraded"
        raise Refusal(Code.WRONG_STATE, message)
    if allow_power_cycle:
        _change_settings(tx, who, composition, CompositionUpdate(allow_power_cycle=True))
    _reshape(tx, who, composition, _shape_with_spares(composition), target, is_repair=True)
    return composition_view(tx, composition)


def repair_automatically(tx: Tx, fabric_id: str) -> None:
    """Repair the degraded compositions that have `auto_repair`. A failed repair is not repeated."""
    for key in store.compositions.wanting_repair(tx, fabric_id):
        _lock_from_the_reconciler(tx, store.compositions.get(tx, key))
        composition = store.compositions.load_for_update(tx, key)
        if not composition.wants_repair:
            continue  # It was changed while we waited for the locks.
        # If there is no spare, or a job is running, this is refused before anything changes.
        with suppress(Refusal):
            shape = _shape_with_spares(composition)
            _reshape(tx, None, composition, shape, Target(key), is_repair=True)


def take_spares(tx: Tx, composition: CompositionRecord, why: str) -> None:
    """Continue a change, with spare devices in place of those that now have a `fault`.

    This is refused if there are no others, or if the request named the faulty device.
    """
    _lock_from_the_reconciler(tx, composition)
    _reshape(tx, None, composition, composition.shape, Target(composition.id), is_repair=True)
    events.record(tx, None, "composition.held_up", composition, f"{why}; taking a spare")


def _lock_from_the_reconciler(tx: Tx, composition: CompositionSummary) -> None:
    """Take the locks that a worker needs to replan: admission and all the composition's fabrics.

    It has one fabric already, which breaks the usual order. After a deadlock, one side retries.
    """
    admission.lock_if_needed(tx, store.projects.get(tx, composition.project_id))
    store.compositions.lock_fabrics(tx, composition.id)


def _shape_with_spares(composition: CompositionRecord) -> Shape:
    """The composition's shape, with each named device that is broken replaced by its model."""
    broken = {device.id: device for device in composition.devices if device.trouble}
    lines = [
        DeviceRequest(kind=device.kind, model=device.model, count=1)
        if line.device and (device := broken.get(line.device))
        else line
        for line in composition.shape.devices
    ]
    return composition.shape.model_copy(update={"devices": lines})


def _reshape(
    tx: Tx,
    who: Principal | None,
    composition: CompositionRecord,
    shape: Shape,
    target: Target,
    *,
    is_repair: bool = False,
    replan: bool = True,
) -> None:
    """Claim the devices for a new shape, and save the composition."""
    pausing.require_running_under(composition)
    held = composition.devices
    before = {device.id for device in held if device.wanted}
    choice = admission.choose_again(tx, composition, shape, is_repair=is_repair) if replan else None
    wanted = choice.placement.device_ids if choice else before
    moves_devices = wanted != {device.id for device in held if device.is_in_place}
    if moves_devices and not target.ignore_agent:
        _require_agents(composition)
    power_cycles = moves_devices and intent.needs_power_cycle(composition)
    loses_p2p = shape.p2p is False and any(node.p2p for node in composition.nodes)
    given_up = [device for device in held if device.committed and device.id not in wanted]
    if power_cycles or loses_p2p or given_up:
        jobs.cancel_or_refuse(tx, who, composition, "changed", target.force)

    if is_repair:
        keeping.mark(composition, given_up)
    if choice:
        intent.claim(composition, choice)
    composition.shape = choice.shape if choice else shape
    composition.tentative, composition.rolled_back, composition.reason = True, False, None
    composition.ignore_agent = target.ignore_agent
    intent.begin_change(tx.now, composition)
    action = "composition.repair_requested" if is_repair else "composition.resize_requested"
    intent.record_request(tx, who, action, composition, before)
    store.compositions.save(tx, composition)


def _require_agents(composition: CompositionRecord) -> None:
    for node in composition.nodes:
        if why := node.host.lack_of_agent:
            raise Refusal(Code.WRONG_STATE, why)
