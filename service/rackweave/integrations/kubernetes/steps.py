"""The next step for one node on the way to its target.

A step follows only from what both sides show, so a new controller goes on where the last stopped.
GPUs are added to an open node. To take any away, the node goes through these stages:

    open -> closing -> paused -> resuming -> open

The target is worked out anew at every step. So a pod that is bound meanwhile ends the change.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rackweave.domain.states import BROKEN
from rackweave.integrations.kubernetes import fit, marks, vendors
from rackweave.integrations.kubernetes.marks import Marks, Stage, Taint
from rackweave.integrations.kubernetes.pods import Pod
from rackweave.integrations.kubernetes.sizing import Target
from rackweave.integrations.kubernetes.snapshot import Request, Snapshot
from rackweave.integrations.kubernetes.vendors import Model
from rackweave.remote import Json

GIVE_UP_SECONDS = 300
"""How long the vendor's pods may take to end, and the node to show its GPUs."""
_SLOW_SECONDS = 60
_LATE_BINDING_SECONDS = 30
_ADMISSION_SECONDS = 10
_STATUS_SECONDS = 10
"""How often a kubelet reports its node's status."""
_REMOVALS = (Request.SHRINK, Request.REPAIR, Request.RELEASE)
_UNKNOWN_GPUS = "unknown"


@dataclass(frozen=True)
class Rules:
    idle_seconds: float = 30
    settle_seconds: float = 2
    """How long a scheduler may go on binding pods to a node after it was tainted."""
    restart: Sequence[re.Pattern[str]] = (re.compile(vendors.DAEMON_SETS),)
    """The names of the DaemonSets whose pods must start again when a node's GPUs change."""


@dataclass(frozen=True)
class Step:
    """What to do for a node, in this order. If one part fails, the rest must not be done."""

    marks: Marks
    delete: Sequence[Pod] = ()
    admit: Sequence[Pod] = ()
    """The pods that should be made to tolerate the taint `reserved` on this node."""
    request: Request | None = None
    devices: Sequence[Json] = ()
    """The lines of the request."""
    problem: str | None = None
    """What an admin should be told about the node."""


def next_step(snapshot: Snapshot, target: Target, rules: Rules) -> Step:
    return _Stepper(snapshot, target, rules).step()


class _Stepper:
    def __init__(self, snapshot: Snapshot, target: Target, rules: Rules) -> None:
        self._snapshot, self._target, self._rules = snapshot, target, rules
        self._node, self._now, self._state = target.node, snapshot.now, target.node.state
        self._vendor_pods = [pod for pod in self._node.pods if self._is_vendors(pod)]

    def _is_vendors(self, pod: Pod) -> bool:
        # A pod that is past its grace period has been killed, even if its record lingers.
        if pod.deleted_by is not None and pod.deleted_by < self._now:
            return False
        sets = [owner["name"] for owner in pod.owners if owner["kind"] == "DaemonSet"]
        is_named = any(pattern.fullmatch(name) for name in sets for pattern in self._rules.restart)
        return is_named or bool(sets and _operator_labels(pod))

    def _update(self, **changes: Any) -> None:
        self._state = self._state.model_copy(update=changes)

    def _enter(self, stage: Stage) -> None:
        if self._state.stage is not stage:
            since = 0 if stage is Stage.OPEN else self._now
            self._update(stage=stage, since=since, stopping=(), taint_seen=False)

    def _has_waited(self, seconds: float) -> bool:
        return self._now - self._state.since >= seconds

    def step(self) -> Step:
        node, target = self._node, self._target
        pods = [*target.pods, *filter(None, [target.waiting])]
        self._update(promised=tuple(pod.uid for pod in pods))
        request = self._request()
        if node.is_held_elsewhere:
            self._enter(Stage.OPEN)
            self._update(seen=_UNKNOWN_GPUS)
        elif node.phase == "releasing" and self._state.stage is not Stage.PAUSED:
            self._pause()  # Its lease ran out, or someone released it.
        elif not node.is_changing and not self._advance(request):
            request = None
        is_done = self._state.stage is Stage.OPEN or self._is_overdue
        if node.is_retiring and not node.composition and is_done:
            return Step(Marks())
        stopping = [
            pod for pod in self._stopping() if not (_operator_labels(pod) or pod.deleted_by)
        ]
        devices = self._lines(request)
        return Step(self._marks(), stopping, self._admitted(), request, devices, self._problem())

    def _request(self) -> Request | None:
        """The change that the node needs, whether or not it is ready for it."""
        node, target = self._node, self._target
        can_shrink = len(node.must_keep) < len(node.pooled) and not (target.pods or target.waiting)
        idle_since = (self._state.idle_since or self._now) if can_shrink else None
        self._update(idle_since=idle_since)
        is_idle = idle_since is not None and self._now - idle_since >= self._rules.idle_seconds
        if node.is_changing or node.phase == "failed":
            return None
        if node.queued_for:
            wanted = (target.model.name, target.count) if target.model else None
            return None if node.queued_for == wanted else Request.RELEASE
        if not node.composition:
            return Request.COMPOSE if target.count else None
        request: Request | None
        if not target.count or target.model != node.model:
            request = Request.RELEASE
        elif can_shrink and (is_idle or target.gives_way):
            request = Request.SHRINK if node.must_keep else Request.RELEASE
        elif node.phase == "degraded":
            has_spares = node.model and self._snapshot.pool.free[node.model] >= self._spares_needed
            request = Request.REPAIR if has_spares else None
        else:
            request = Request.GROW if target.count > len(node.pooled) else None
        return None if request in node.refused else request

    @property
    def _spares_needed(self) -> int:
        """A GPU that was only detached needs none, since it is attached again."""
        failed = sum(gpu["health"] in BROKEN for gpu in self._node.pooled)
        # A fault that only the host sees shows in neither count.
        return failed if self._node.broken else 1

    def _advance(self, request: Request | None) -> bool:
        """Move to the next stage if the node is ready to. Returns whether to make the request."""
        node, stage = self._node, self._state.stage
        removes = request in _REMOVALS and bool(node.pooled)
        is_stale = self._state.seen != node.digest
        if stage is Stage.PAUSED:
            if is_stale:  # A plugin that tolerates the taint came back too early.
                self._pause()
            if self._stopping() and not self._is_overdue:
                return False
            if removes:
                return True
            self._resume()
        elif removes or (is_stale and self._has_vendor_pods()):
            self._enter(Stage.CLOSING)
            if stage is Stage.CLOSING and not self._state.taint_seen:
                # The last pass may have written the taint long after the time that it noted.
                self._update(since=self._now, taint_seen=True)
            # Nothing can be on its way to a node that shows no GPUs.
            if (stage is Stage.CLOSING and self._has_settled()) or not (removes or node.shown):
                self._pause()
            return False
        else:
            self._update(seen=node.digest)
            if is_stale or stage is not Stage.OPEN or node.shown > node.most_shown:
                self._resume()
        return True

    def _has_vendor_pods(self) -> bool:
        labels = self._node.raw["metadata"].get("labels", {})
        running = (labels.get(key) == "true" for key in vendors.OPERATOR_LABELS)
        return bool(self._vendor_pods) or any(running)

    def _has_settled(self) -> bool:
        """Whether every binding that began before the taint must have been written by now."""
        node = self._node
        earlier = (pod for pod in self._snapshot.cluster.pods if pod.created <= self._state.since)
        waits = [self._rules.settle_seconds]
        if any(pod.may_be_binding_to(node.name) for pod in earlier):
            waits.append(_LATE_BINDING_SECONDS)
        # The kubelet fails a pod that it first sees while the device plugin is away.
        if self._vendor_pods and any(pod.uses_gpus and not pod.is_admitted for pod in node.pods):
            waits.append(_ADMISSION_SECONDS)
        return self._has_waited(max(waits))

    def _pause(self) -> None:
        stopping = tuple(pod.uid for pod in self._vendor_pods)
        self._update(stage=Stage.PAUSED, since=self._now, seen=self._node.digest, stopping=stopping)

    def _stopping(self) -> list[Pod]:
        return [pod for pod in self._vendor_pods if pod.uid in self._state.stopping]

    def _resume(self) -> None:
        node = self._node
        self._enter(Stage.RESUMING)
        if node.shown <= node.most_shown and (node.shown >= node.working or self._is_overdue):
            self._enter(Stage.OPEN)

    @property
    def _is_overdue(self) -> bool:
        return self._state.stage is not Stage.OPEN and self._has_waited(GIVE_UP_SECONDS)

    def _lines(self, request: Request | None) -> list[Json]:
        target = self._target
        if request is Request.SHRINK:
            return [{"device": gpu["id"]} for gpu in self._node.must_keep]
        if request in (Request.COMPOSE, Request.GROW) and target.model:
            # A host's own GPUs are the node's whether or not it has a composition.
            line = {"kind": "gpu", "model": target.model.name, "built_in": False}
            return [line | {"count": target.count}]
        return []

    def _marks(self) -> Marks:
        node, stage = self._node, self._state.stage
        is_reserved, cordons = self._target.is_reserved, False
        is_resizing = stage in (Stage.CLOSING, Stage.PAUSED)
        if stage is Stage.RESUMING:
            may_overstate = node.shown > node.most_shown or node.is_changing
            # A taint keeps the vendor's pods from coming back, and a cordon does not. But an
            # admin's cordon cannot be told from ours, so first let the kubelet lower the count.
            is_resizing = may_overstate and not self._has_waited(_STATUS_SECONDS)
            cordons, is_reserved = (is_reserved or may_overstate) and not is_resizing, False
        self._update(cordoned=cordons and not marks.is_cordoned_by_others(node.raw))
        taints = {
            Taint.RESIZING: is_resizing,
            Taint.RESERVED: is_reserved,
            Taint.HELD_ELSEWHERE: node.is_held_elsewhere,
        }
        paused: set[str] = set()
        if stage is Stage.PAUSED or node.is_held_elsewhere:
            paused |= vendors.OPERATOR_LABELS
        if any(_operator_labels(pod) - {vendors.DRA_DRIVER_LABEL} for pod in self._stopping()):
            paused.remove(vendors.DRA_DRIVER_LABEL)  # The others need it, to give up their claims.
        models = {Model.of(gpu).label for gpu in (*node.built_in, *node.pooled)}
        model = models.pop() if len(models) == 1 else None
        return Marks(self._state, [key for key in taints if taints[key]], paused, model)

    def _admitted(self) -> list[Pod]:
        """The pods for which the node has GPUs now. None is let in before an earlier one."""
        node, target = self._node, self._target
        if not target.is_reserved or self._state.stage is not Stage.OPEN:
            return []
        admitted, load = [], node.used
        for pod, gpus in target.pods.items():
            if (load := load + gpus) > min(node.shown, node.working):
                break
            admitted.append(pod)
        taint = marks.taint(Taint.RESERVED, node.raw)
        return [pod for pod in admitted if not fit.tolerates(pod, taint)]

    def _problem(self) -> str | None:
        node = self._node
        if node.is_held_elsewhere:
            return f"someone else has its host, {node.host['name']}, so it takes no new pods"
        if node.will_expire:
            return "its composition has a lease or an idle time, so it takes no new pods"
        if node.composition and node.phase in ("degraded", "releasing", "failed"):
            return node.composition["reason"] and f"{node.phase}: {node.composition['reason']}"
        is_late = self._state.stage is Stage.RESUMING and self._has_waited(_SLOW_SECONDS)
        if is_late:
            return f"it shows {node.shown} GPUs, but has {node.working}; check its device plugin"
        refusals = (f"cannot {kind}: {each.why}" for kind, each in node.refused.items() if each.why)
        return next(refusals, None)


def _operator_labels(pod: Pod) -> set[str]:
    """The labels by which NVIDIA's GPU Operator stops and starts this pod."""
    return {key for key in pod.spec.get("nodeSelector", ()) if key in vendors.OPERATOR_LABELS}
