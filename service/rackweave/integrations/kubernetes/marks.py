"""What the controller writes on a Node: its progress, its taints and its labels.

They are written together, in one patch, so a controller that is killed leaves them in agreement.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from pydantic import ValidationError

from rackweave.domain.common.values import View
from rackweave.integrations.kubernetes.vendors import OPERATOR_LABELS, PAUSED
from rackweave.remote import Json

HOST_LABEL = "rackweave.io/host"
MODEL_LABEL = "rackweave.io/gpu-model"
MANAGED_LABEL = "rackweave.io/managed"
"""It outlasts `HOST_LABEL` until the GPUs are back, and keeps the agent's pod on the node."""
STATE_ANNOTATION = "rackweave.io/state"
_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}


class Taint(StrEnum):
    RESIZING = "rackweave.io/resizing"
    RESERVED = "rackweave.io/reserved"
    HELD_ELSEWHERE = "rackweave.io/held-elsewhere"


class Stage(StrEnum):
    OPEN = "open"
    CLOSING = "closing"
    """Tainted, and waiting for bindings that a scheduler had already begun."""
    PAUSED = "paused"
    """Tainted, with the vendor's pods stopped. GPUs are taken away only in this stage."""
    RESUMING = "resuming"
    """Waiting for the node to show the GPUs that it now has."""


class State(View):
    """A node's progress, which is kept in its annotation."""

    host_id: str
    stage: Stage = Stage.OPEN
    since: float = 0
    """When the stage began."""
    taint_seen: bool = False
    """Whether a pass has read the node since it began closing. `since` is then that pass's time."""
    idle_since: float | None = None
    """Since when the node has had GPUs that it could give back."""
    seen: str = ""
    """A digest of the GPUs that the host had when the vendor's pods were last stopped."""
    stopping: tuple[str, ...] = ()
    """The ids of the vendor's pods that must end before the change goes on."""
    promised: tuple[str, ...] = ()
    """The ids of the waiting pods that the node's GPUs are for."""
    cordoned: bool = False
    """Whether the node's cordon is ours, and so is ours to lift."""


@dataclass(frozen=True)
class Marks:
    """Everything of ours that a node should carry. The default is nothing at all."""

    state: State | None = None
    taints: Collection[Taint] = ()
    paused: Collection[str] = ()
    """The GPU Operator's labels that should be paused."""
    model: str | None = None


def state_of(node: Json) -> State | None:
    try:
        return State.model_validate_json(node["metadata"]["annotations"][STATE_ANNOTATION])
    except (KeyError, ValidationError):
        return None


def taint(key: Taint, node: Json) -> Json:
    """The value lets a pod tolerate this taint on one node, and not on the others."""
    return {"key": key.value, "value": node["metadata"]["uid"], "effect": "NoSchedule"}


def is_cordoned_by_others(node: Json) -> bool:
    state = state_of(node)
    return bool(node.get("spec", {}).get("unschedulable")) and not (state and state.cordoned)


def _not_ours(node: Json) -> list[Json]:
    return [
        each for each in node.get("spec", {}).get("taints", ()) if each["key"] not in set(Taint)
    ]


def others_taints(node: Json) -> list[Json]:
    """The taints that will still be there when the controller has finished with the node."""
    taints = [each for each in _not_ours(node) if each["key"] != _CORDON["key"]]
    return [*taints, _CORDON] if is_cordoned_by_others(node) else taints


def patch(node: Json, marks: Marks) -> Json | None:
    """A merge patch that gives the node these marks, or None if it has them already.

    The patch fails if the node has changed since it was read.
    """
    metadata, spec, state = node["metadata"], node.get("spec", {}), marks.state
    labels = metadata.get("labels", {})
    wanted = {MODEL_LABEL: marks.model, MANAGED_LABEL: "true" if state else None}
    for key in OPERATOR_LABELS:
        if labels.get(key) in ("true", PAUSED):
            wanted[key] = PAUSED if key in marks.paused else "true"
    ours = [taint(key, node) for key in sorted(marks.taints)]
    cordoned = is_cordoned_by_others(node) or bool(state and state.cordoned)
    if (
        state == state_of(node)
        and wanted == {key: labels.get(key) for key in wanted}
        and ours == [each for each in spec.get("taints", ()) if each["key"] in set(Taint)]
        and cordoned == bool(spec.get("unschedulable"))
    ):
        return None
    annotation = state.model_dump_json(exclude_defaults=True) if state else None
    return {
        "metadata": {
            "resourceVersion": metadata["resourceVersion"],
            "labels": wanted,
            "annotations": {STATE_ANNOTATION: annotation},
        },
        "spec": {"taints": _not_ours(node) + ours or None, "unschedulable": cordoned or None},
    }
