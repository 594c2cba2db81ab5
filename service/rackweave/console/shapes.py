"""Converts between device requests and the fields of a form, which has a few for each kind.

A kind's count is in the field `gpu`, for example, and its conditions are in `gpu_model`,
`gpu_size`, `gpu_from` and `gpu_label`. Memory may have an amount in place of its count.
The rule that lays them over a profile is in `domain/compositions/overlay.py`.
"""

import re
from collections.abc import Sequence

from rackweave.console.fields import Fields, validated
from rackweave.domain.common import sizes
from rackweave.domain.compositions import overlay
from rackweave.domain.compositions.overlay import Line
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


def fields_of(request: Sequence[DeviceRequest]) -> Texts:
    """The request as a form shows it."""
    lines = _as_lines(request)
    return {
        name: text
        for kind in DeviceKind
        for name, text in _texts(kind, overlay.of_kind(kind, lines, {})).items()
    }


def rules_of(shape: Shape) -> Texts:
    values = {name: getattr(shape, name) for name in RULES}
    return {name: None if value is None else str(value).lower() for name, value in values.items()}


def overlaid(
    request: Sequence[DeviceRequest], fields: Fields, held: Sequence[Device] = ()
) -> list[DeviceRequest]:
    """The request with what was typed. As in the CLI, what is not mentioned stays as it is."""
    typed = fields.pick(*fields_of([]))
    changes = {kind.value: _change(kind, typed) for kind in DeviceKind}
    named = [validated(DeviceRequest, {"device": name}) for name in fields.listed("device")]
    return _applied(request, changes, held) + named


def edited(request: Sequence[DeviceRequest], fields: Fields) -> list[DeviceRequest]:
    """The request after an edit in a form that showed all of it. An empty field removes a value.

    A kind whose fields are unchanged keeps its lines, which may say more than a form can.
    """
    shown, changes = fields_of(request), {}
    for kind in DeviceKind:
        before = _change(kind, shown)
        after = _change(kind, {name: fields.text(name) for name in shown})
        if after != before:
            after["labels"] = dict.fromkeys(before["labels"], "") | after["labels"]
            changes[kind.value] = after
    return _applied(request, changes, ())


def _applied(
    request: Sequence[DeviceRequest], changes: dict[str, Line], held: Sequence[Device]
) -> list[DeviceRequest]:
    mentioned = {kind: change for kind, change in changes.items() if change}
    try:
        lines = overlay.overlaid(_as_lines(request), mentioned, {d.id: d.kind for d in held})
    except overlay.SeveralWays as error:
        message = "it asks for these in several ways, which only the API can edit"
        raise Refusal.of_field(error.kind, message) from None
    except overlay.NoAmount as error:
        raise Refusal.of_field(error.kind, "also say how many") from None
    return [_checked(line) for line in lines]


def _checked(line: Line) -> DeviceRequest:
    try:
        return validated(DeviceRequest, line)
    except Refusal as refusal:
        error, kind = refusal.facts["errors"][0], line["kind"]
        names = {"total_gib": AMOUNT, "model": f"{kind}_model", _SIZES.get(kind): f"{kind}_size"}
        raise Refusal.of_field(names.get(error.field, f"{kind}_label"), error.message) from None


def _as_lines(request: Sequence[DeviceRequest]) -> list[Line]:
    return [line.model_dump(exclude_none=True) for line in request]


def _texts(kind: DeviceKind, lines: list[Line]) -> Texts:
    try:
        only = overlay.as_one(kind, lines)
    except overlay.SeveralWays:
        only = {}
    size = only.get(_SIZES.get(kind, ""))
    texts: Texts = {
        kind: str(overlay.count_of(lines)),
        f"{kind}_model": only.get("model"),
        f"{kind}_size": size and f"{size:.10g}",
        f"{kind}_from": _ORIGINS[only.get("built_in")],
        f"{kind}_label": ", ".join(map("=".join, only.get("labels", {}).items())) or None,
    }
    if kind is DeviceKind.MEMORY:
        amounts = (f"{line['total_gib']:.10g}G" for line in lines if "total_gib" in line)
        texts[AMOUNT] = next(amounts, None)
    return texts


def _change(kind: DeviceKind, texts: Texts) -> Line:
    """What the kind's fields among `texts` say, under the names of a request's line."""
    change: Line = {}
    if kind in texts:
        change["count"] = _parse_count(texts[kind] or "0", kind) or None
    if kind is DeviceKind.MEMORY and AMOUNT in texts:
        change["total_gib"] = _parse_amount(texts[AMOUNT])
        if change["total_gib"] and change.get("count"):
            raise Refusal.of_field(AMOUNT, "give an amount or a number of units, not both")
    if (name := f"{kind}_model") in texts:
        change["model"] = texts[name]
    if (name := f"{kind}_size") in texts and kind in _SIZES:
        change[_SIZES[kind]] = texts[name]
    if (name := f"{kind}_from") in texts:
        change["built_in"] = {"host": True, "pool": False}.get(texts[name] or "")
    if (name := f"{kind}_label") in texts:
        change["labels"] = parse_labels(_BETWEEN_LABELS.split(texts[name] or ""), name)
    return change


def parse_labels(typed: Sequence[str], field: str) -> dict[str, str]:
    """Read labels such as `rack=B4`. As in the CLI, `rack=` has an empty value, to remove one."""
    labels: dict[str, str] = {}
    for label in filter(None, map(str.strip, typed)):
        if label.partition("=")[1:] == ("=", ""):  # A stand-in value lets its key be checked.
            labels |= dict.fromkeys(parse_label(f"{label}none", field), "")
        else:
            labels |= parse_label(label, field)
    return labels


def _parse_amount(text: str | None) -> float | None:
    try:
        return sizes.memory_gib(text or "0") or None
    except ValueError as error:
        raise Refusal.of_field(AMOUNT, str(error)) from None


def _parse_count(text: str, kind: DeviceKind) -> int:
    if not (text.isdecimal() and len(text) < 9 and int(text) <= MOST_DEVICES_IN_A_LINE):
        raise Refusal.of_field(kind, f"must be a whole number from 0 to {MOST_DEVICES_IN_A_LINE:,}")
    return int(text)
