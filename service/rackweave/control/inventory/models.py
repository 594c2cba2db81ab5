"""Finding the model that a short name stands for, such as `a100` for `A100-PCIE-40GB`.

A request gets the whole name as it arrives, so quotas and bookings never see a short one.
"""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.common.wording import some_of
from rackweave.domain.compositions.shapes import Shape
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement.estimator.reference import is_model
from rackweave.store.transaction import Tx


def matching(
    tx: Tx, typed: str, kind: DeviceKind | None, fabric_id: str | None = None
) -> list[str]:
    """The model of exactly this name, or else those whose names have all of its words."""
    if store.devices.has_model(tx, kind, typed):
        return [typed]
    if is_model("", typed):  # It has no word but a brand, and would match every model.
        return []
    return [model for model in store.devices.models(tx, kind, fabric_id) if is_model(model, typed)]


def whole_name(tx: Tx, typed: str, kind: DeviceKind, fabric: str | None, field: str) -> str:
    """The one model that is meant. An unknown one stays as it is, for the planner to explain."""
    found = matching(tx, typed, kind)
    if len(found) > 1 and fabric:
        found = matching(tx, typed, kind, lookup.fabric_id(tx, fabric)) or found
    if len(found) > 1:
        message = f"'{typed}' names several models: {some_of(found)}. Give more of the name"
        raise Refusal.of_field(field, message, Code.AMBIGUOUS_NAME)
    return found[0] if found else typed


def with_whole_names(tx: Tx, shape: Shape, fabric: str | None) -> Shape:
    lines = list(shape.devices)
    for index, line in enumerate(lines):
        if line.kind and line.model:
            model = whole_name(tx, line.model, line.kind, fabric, f"devices[{index}].model")
            lines[index] = line.model_copy(update={"model": model})
    return shape.model_copy(update={"devices": lines})


def why_unknown(tx: Tx, model: str, kind: DeviceKind) -> str | None:
    """Name the site's models, if this is none of them."""
    if store.devices.has_model(tx, kind, model):
        return None
    known = some_of(store.devices.models(tx, kind))
    return f"the site has no such model, only {known}" if known else f"the site has no {kind}"
