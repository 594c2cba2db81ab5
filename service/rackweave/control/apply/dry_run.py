"""Trying each step of a rack file through the same use case that its API call would reach.

So the steps respect quotas, the queue and permissions without a second copy of those rules. The
caller undoes all the changes afterwards.
"""

from collections.abc import Callable, Mapping
from typing import Any

from rackweave import store
from rackweave.control.apply import effects, prediction, wording
from rackweave.control.apply.effects import Snapshot
from rackweave.control.apply.goals import Goal, Goals
from rackweave.control.apply.retries import Retries
from rackweave.control.compositions import compositions, profiles, resizing
from rackweave.control.scheduling import rebooking
from rackweave.control.volumes import attachments
from rackweave.domain.apply.differences import RackStep, StepAction, StepCall
from rackweave.domain.common.values import Input
from rackweave.domain.compositions.compositions import CompositionUpdate, Renewal
from rackweave.domain.compositions.profiles import ProfileSpec, ProfileUpdate
from rackweave.domain.compositions.shapes import Shape
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import AttachmentState, CompositionState
from rackweave.domain.volumes.volumes import Access, AttachmentSpec
from rackweave.store.records.compositions import CompositionRecord, ProfileRecord
from rackweave.store.records.volumes import AttachmentRecord, VolumeRecord
from rackweave.store.transaction import Tx


class DryRun:
    def __init__(self, tx: Tx, who: Principal, goals: Goals, force: bool, retries: Retries) -> None:
        self.tx, self._who, self.goals, self._force, self.retries = tx, who, goals, force, retries
        self.steps: list[RackStep] = []
        self.changing = {composition.name: composition for composition in goals.changing}
        """The compositions with a change under way that no step has waited for or replaced."""
        self._changed_ids: set[str] = set()
        # Advancing the queue is slow, and makes no difference to a run that only releases.
        self._queue_matters = not all(goal.is_met for goal in goals.compositions)

    def profile(self, spec: ProfileSpec, existing: ProfileRecord | None) -> None:
        tx, before = self.tx, {}
        if existing is None:
            profiles.create(tx, self._who, spec)
            action, call = StepAction.CREATE_PROFILE, _call("POST", "profiles", spec)
        else:
            update = ProfileUpdate(**spec.model_dump(exclude={"name"}, exclude_unset=True))
            profiles.replace(tx, self._who, existing.id, update)
            action = StepAction.REPLACE_PROFILE
            call = _call("PUT", f"profiles/{existing.id}", update)
            before = wording.fields_of(tx, existing.shape) | {"description": existing.description}
        after = wording.fields_of(tx, Shape.model_validate(spec))
        self._add(action, spec.name, call, before, after | {"description": spec.description})

    def update(self, existing: CompositionRecord, settings: Mapping[str, Any]) -> None:
        update = CompositionUpdate(**settings)
        resizing.resize(self.tx, self._who, compositions.Target(existing.id), update)
        call = _call("PATCH", f"compositions/{existing.id}", update)
        before = {name: getattr(existing, name) for name in settings}
        self._add(StepAction.UPDATE, existing.name, call, before, settings)

    def renew(self, existing: CompositionRecord, seconds: int) -> None:
        renewal = Renewal(lease_seconds=seconds) if seconds else Renewal(endless=True)
        compositions.renew(self.tx, self._who, compositions.Target(existing.id), renewal)
        call = _call("POST", f"compositions/{existing.id}/renew", renewal)
        before = {"lease_seconds": existing.lease_seconds}
        remark = "it counts from now" if seconds else ""
        self._add(StepAction.RENEW, existing.name, call, before, {"lease_seconds": seconds}, remark)

    def wait_if_changing(self, name: str) -> None:
        if name in self.changing:
            self.wait(self.changing[name])

    def wait(self, existing: CompositionRecord) -> None:
        prediction.settle(self.tx, existing.id)
        self._note_settled(existing)
        call = _call("GET", f"compositions/{existing.id}")
        until = [state for state in CompositionState if state.settled and not state.awaits_start]
        remark = f"it is still {existing.state}"
        self._add(StepAction.WAIT, existing.name, call, {}, {}, remark, until=until)

    def release(self, existing: CompositionRecord, goal: Goal | None = None) -> None:
        """Add a release step. `goal` is given if the composition is to be composed again."""
        cycle = bool(goal and goal.entry.allow_power_cycle)
        mounted = [each for each in existing.attachments if each.ended_at is None]
        if existing.state == CompositionState.QUEUED:
            # It would end at once but its attachments later, too late for the next step.
            for attachment in mounted:
                self.detach(existing, attachment)
            mounted = []
        _, _, moves = self._change(
            existing, lambda target: compositions.release(self.tx, self._who, target, cycle)
        )
        moves["warnings"] += [f"volume {one.volume} is detached" for one in mounted]
        call = _call(
            "DELETE", f"compositions/{existing.id}", **self._flags(allow_power_cycle=cycle)
        )
        why = f"to be RECREATED, since {goal.recreate}" if goal else "it is not in the file"
        more = {"recreates": goal is not None, "until": [CompositionState.RELEASED], **moves}
        self._add(StepAction.RELEASE, existing.name, call, {}, {}, why, **more)

    def resize(
        self, existing: CompositionRecord, goal: Goal, interim: Shape | None = None, why: str = ""
    ) -> None:
        tx = self.tx
        fields = (interim or goal.shape).model_dump(exclude_none=True)
        update = CompositionUpdate(**fields, profile=None if interim else goal.entry.profile)
        old, new, moves = self._change(
            existing, lambda target: resizing.resize(tx, self._who, target, update)
        )
        before, after = wording.fields_of(tx, old.shape), wording.fields_of(tx, new.shape)
        call = _call("PATCH", f"compositions/{existing.id}", update, **self._flags())
        more = {"until": [CompositionState.READY], **moves}
        self._add(StepAction.RESIZE, existing.name, call, before, after, why, **more)

    def compose(self, goal: Goal, may_queue: bool) -> None:
        tx, spec = self.tx, goal.entry.request(self.goals.project.name)
        made = compositions.create(tx, self._who, spec.model_copy(update={"queue": may_queue}))
        settled = prediction.settle(tx, made.id)
        after = wording.fields_of(tx, made.request) | made.model_dump(
            include={"profile", "lease_seconds", "idle_seconds", "priority", "auto_repair"}
        )
        after["node_count"] = made.node_count if made.node_count > 1 else None
        after["volumes"] = [{"volume": a.volume, "access": a.access.value} for a in made.volumes]
        remark = "" if made.nodes else f"it will be queued: {made.reason}"
        more = {
            "recreates": goal.recreate is not None,
            "until": [CompositionState.READY, *([CompositionState.QUEUED] if spec.queue else [])],
            **dict(effects.between(Snapshot(), Snapshot.of(tx, settled))),
        }
        call = _call("POST", "compositions", spec)
        self._add(StepAction.COMPOSE, spec.name, call, {}, after, remark, **more)

    def detach(self, existing: CompositionRecord, attachment: AttachmentRecord) -> None:
        attachments.detach(self.tx, self._who, attachment.volume_id, attachment.id, None, False)
        prediction.unmount(self.tx, store.volumes.attachment(self.tx, attachment.id))
        call = _call("DELETE", f"volumes/{attachment.volume_id}/attachments/{attachment.id}")
        what, until = f"{attachment.volume} ({attachment.access})", [AttachmentState.DETACHED]
        self._add(
            StepAction.DETACH_VOLUME, existing.name, call, {}, {}, what, until_attachment=until
        )

    def attach(self, existing: CompositionRecord, volume: VolumeRecord, access: Access) -> None:
        spec = AttachmentSpec(composition=existing.id, access=access)
        attachments.attach(self.tx, self._who, volume.id, None, spec)
        call = _call("POST", f"volumes/{volume.id}/attachments", spec)
        what, until = f"{volume.name} ({access})", [AttachmentState.ATTACHED]
        self._add(
            StepAction.ATTACH_VOLUME, existing.name, call, {}, {}, what, until_attachment=until
        )

    def _change(
        self, existing: CompositionRecord, act: Callable[[compositions.Target], object]
    ) -> tuple[CompositionRecord, CompositionRecord, dict[str, Any]]:
        """Try a change. Returns the composition before and after, and the step's effects."""
        tx, is_first = self.tx, existing.id not in self._changed_ids
        before = store.compositions.load(tx, existing.id)
        snapshot = Snapshot.of(tx, before)
        act(compositions.Target(existing.id, force=self._force))
        after = prediction.settle(tx, existing.id)
        fields = dict(effects.between(snapshot, Snapshot.of(tx, after)))
        # After an earlier step has changed it, it has the devices that the real call chose. A step
        # that only waits does not count: if that change is rolled back, this one would take more.
        fields["holds"] = [d.id for d in before.devices if d.wanted] if is_first else None
        self._changed_ids.add(existing.id)
        self._note_settled(existing)
        return before, after, fields

    def _note_settled(self, composition: CompositionRecord) -> None:
        """Note that a change has finished, and let queued requests take what it freed."""
        self.changing.pop(composition.name, None)
        while self._queue_matters and store.queue.any_waiting(self.tx):
            if not (started := rebooking.advance(self.tx)):
                break
            self.retries.add(started)

    def _flags(self, **flags: bool) -> dict[str, Any]:
        return {name: True for name, on in (flags | {"force": self._force}).items() if on}

    def _add(
        self,
        action: StepAction,
        name: str,
        call: StepCall,
        before: Mapping[str, Any],
        after: Mapping[str, Any],
        remark: str = "",
        **more: Any,
    ) -> None:
        changes = wording.changes(before, after)
        summary = "; ".join(filter(None, (wording.of_changes(changes, not before), remark)))
        self.steps.append(
            RackStep(action=action, name=name, summary=summary, changes=changes, call=call, **more)
        )


def _call(method: str, path: str, body: Input | None = None, **query: Any) -> StepCall:
    fields = body.model_dump(mode="json", exclude_unset=True, exclude_none=True) if body else None
    return StepCall(method=method, path=f"/v1/{path}", query=query, body=fields)
