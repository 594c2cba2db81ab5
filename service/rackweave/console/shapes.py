"""Converts between device requests and the fields of a form, which has a few for each kind.

A kind's count is in the field `gpu`, for example, and its conditions are in `gpu_model`,
`gpu_size`, `gpu_from` and `gpu_label`. Memory may have an amount in place of its count.
"""

import re
from collections.abc import Sequence
from typing import Any

from rackweave.console.fields import Fields, validated
from rackweave.domain.common import sizes
from rackweave.domain.compositions.shapes import MOST_DEVICES_IN_A_LINE, DeviceRequest, Shape
from rackweave.domain.errors import Refusal
from rackweave.domain.inventory.inventory import Device, DeviceKind, parse_label

AMOUNT = "memory_amount"
RULES = ("same_chassis", "same_socket", "p2p", "mix_gpu_models")
"""The fields that a form and the API name alike."""

_SIZES = {DeviceKind.GPU: "min_memory_gib", DeviceKind.NVME: "min_capacity_gib"}
_ORIGINS = {True: "host", False: "pool", None: None}
_BETWEEN_LABELS = re.compile(r",\s*(?=[\w.-]+=)")  # A label's value may have a comma too.

Texts = dict[str, str | None]


def asks_for_any(fields: Fields) -> bool:
    how_many = (fields.text(name) for name in (*DeviceKind, AMOUNT))
    return fields.flag("device") or any(text not in (None, "0") for text in how_many)


def fields_of(request: Sequence[DeviceRequest], held: Sequence[Device] = ()) -> Texts:
    """The request as a form shows it. A named device is counted if it is among `held`."""
    return {
        name: text
        for kind in DeviceKind
        for name, text in _texts(kind, _of_kind(kind, request, held)).items()
    }


def rules_of(shape: Shape) -> Texts:
    values = {name: getattr(shape, name) for name in RULES}
    return {name: None if value is None else str(value).lower() for name, value in values.items()}


def overlaid(
    request: Sequence[DeviceRequest], fields: Fields, held: Sequence[Device] = ()
) -> list[DeviceRequest]:
    """The request with what was typed. As in the CLI, what is not mentioned stays as it is."""
    texts = fields_of(request, held)
    if fields.pick(DeviceKind.MEMORY, AMOUNT):  # A count replaces an amount, and the reverse.
        texts |= {DeviceKind.MEMORY: None, AMOUNT: None}
    for name, text in fields.pick(*texts).items():
        adds_labels = name.endswith("_label") and texts[name]
        texts[name] = f"{texts[name]}, {text}" if adds_labels else text
    named = (fields.text("device") or "").replace(",", " ").split()
    exact = [validated(DeviceRequest, {"device": name}) for name in named]
    return _edited(request, texts, held) + exact


def edited(request: Sequence[DeviceRequest], fields: Fields) -> list[DeviceRequest]:
    """The request after an edit in a form that showed all of it. An empty field removes a value."""
    return _edited(request, {name: fields.text(name) for name in fields_of(request)}, ())


def _edited(
    request: Sequence[DeviceRequest], texts: Texts, held: Sequence[Device]
) -> list[DeviceRequest]:
    """A kind whose fields are unchanged keeps its lines, which may say more than a form can."""
    result = list(request)
    for kind in DeviceKind:
        old = _of_kind(kind, request, held)
        before, after = _values(kind, _texts(kind, old)), _values(kind, texts)
        if after == before:
            continue
        if after["count"] and after["total_gib"]:
            raise Refusal.of_field(AMOUNT, "give an amount or a number of units, not both")
        result = [line for line in result if line not in old]
        if after["count"] or after["total_gib"]:
            result.append(_line(kind, old, {k: v for k, v in after.items() if v != before[k]}))
    return result


def _line(kind: DeviceKind, old: list[DeviceRequest], changes: dict[str, Any]) -> DeviceRequest:
    conditions = [line.model_dump(exclude={"count"}) for line in old if line.kind]
    if any(each != conditions[0] for each in conditions):
        raise Refusal.of_field(
            kind, "it asks for these in several ways, which only the API can edit"
        )
    earlier = {"kind": kind, "count": _count(old) or None, **(conditions[0] if conditions else {})}
    try:
        return validated(DeviceRequest, earlier | changes)
    except Refusal as refusal:
        error = refusal.facts["errors"][0]
        names = {"total_gib": AMOUNT, "model": f"{kind}_model", _SIZES.get(kind): f"{kind}_size"}
        raise Refusal.of_field(names.get(error.field, f"{kind}_label"), error.message) from None


def _of_kind(
    kind: DeviceKind, request: Sequence[DeviceRequest], held: Sequence[Device]
) -> list[DeviceRequest]:
    ids = {device.id for device in held if device.kind is kind}
    return [line for line in request if line.kind is kind or line.device in ids]


def _count(lines: list[DeviceRequest]) -> int:
    return sum(1 if line.device else line.count or 0 for line in lines)


def _texts(kind: DeviceKind, lines: list[DeviceRequest]) -> Texts:
    by_kind = [line for line in lines if line.kind]
    only = by_kind[0].model_dump() if len(by_kind) == 1 else {}
    size = only.get(_SIZES.get(kind, ""))
    texts: Texts = {
        kind: str(_count(lines)),
        f"{kind}_model": only.get("model"),
        f"{kind}_size": size and f"{size:.10g}",
        f"{kind}_from": _ORIGINS[only.get("built_in")],
        f"{kind}_label": ", ".join(map("=".join, (only.get("labels") or {}).items())) or None,
    }
    if kind is DeviceKind.MEMORY:
        texts[AMOUNT] = next((f"{each.total_gib:.10g}G" for each in lines if each.total_gib), None)
    return texts


def _values(kind: DeviceKind, texts: Texts) -> dict[str, Any]:
    """What a kind's fields say, under the names of a request's line."""
    labels: dict[str, str] = {}
    for label in filter(None, _BETWEEN_LABELS.split(texts[f"{kind}_label"] or "")):
        labels |= parse_label(label, f"{kind}_label")
    values = {
        "count": _parse_count(texts[kind] or "0", kind) or None,
        "total_gib": _parse_amount(texts[AMOUNT]) if kind is DeviceKind.MEMORY else None,
        "model": texts[f"{kind}_model"],
        "built_in": {"host": True, "pool": False}.get(texts[f"{kind}_from"] or ""),
        "labels": labels or None,
    }
    return values | ({_SIZES[kind]: texts[f"{kind}_size"]} if kind in _SIZES else {})


def _parse_amount(text: str | None) -> float | None:
    try:
        return sizes.memory_gib(text or "0") or None
    except ValueError as error:
        raise Refusal.of_field(AMOUNT, str(error)) from None


def _parse_count(text: str, kind: DeviceKind) -> int:
    if not (text.isdecimal() and len(text) < 9 and int(text) <= MOST_DEVICES_IN_A_LINE):
        raise Refusal.of_field(kind, f"must be a whole number from 0 to {MOST_DEVICES_IN_A_LINE:,}")
    return int(text)
