"""Converts between device requests and form fields: a count, model and label for each kind.

Memory may have an amount in place of its count.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rackweave.console.fields import Fields, validated
from rackweave.domain.common import sizes
from rackweave.domain.compositions.shapes import MOST_DEVICES_IN_A_LINE, DeviceRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.inventory.inventory import Device, DeviceKind, parse_label

AMOUNT = "memory_amount"


def asks_for_any(fields: Fields) -> bool:
    how_many = (fields.text(name) for name in (*DeviceKind, AMOUNT))
    return fields.flag("device") or any(text not in (None, "0") for text in how_many)


def lines(fields: Fields) -> list[dict[str, Any]]:
    named = (fields.text("device") or "").replace(",", " ").split()
    return _lines_by_kind(fields) + [{"device": name} for name in named]


def _lines_by_kind(fields: Fields) -> list[dict[str, Any]]:
    return [
        {
            "kind": kind,
            **how_much,
            "model": fields.text(f"{kind}_model"),
            "labels": parse_label(fields.text(f"{kind}_label"), f"{kind}_label") or None,
        }
        for kind in DeviceKind
        if (how_much := _how_much(fields, kind))
    ]


def _how_much(fields: Fields, kind: DeviceKind) -> dict[str, float]:
    count, amount = _count(fields, kind), _amount(fields) if kind is DeviceKind.MEMORY else None
    if count and amount:
        raise Refusal.of_field(AMOUNT, "give an amount or a number of units, not both")
    return {"total_gib": amount} if amount else {"count": count} if count else {}


def amount_of(request: Sequence[DeviceRequest]) -> str | None:
    """The amount of memory that the request asks for, as it would be typed."""
    return next((f"{line.total_gib:.10g}G" for line in request if line.total_gib), None)


def fields_of(request: Sequence[DeviceRequest]) -> dict[str, object]:
    found: dict[str, object] = {AMOUNT: amount_of(request)}
    for kind in DeviceKind:
        alike = [line for line in request if line.kind is kind]
        found[kind] = sum(line.count or 0 for line in alike)
        model, labels = (alike[0].model, alike[0].labels) if len(alike) == 1 else (None, None)
        found[f"{kind}_model"] = model
        found[f"{kind}_label"] = next(map("=".join, (labels or {}).items()), None)
    return found


def counts(request: Sequence[DeviceRequest], held: Sequence[Device]) -> Counter[DeviceKind | None]:
    found: Counter[DeviceKind | None] = Counter()
    for line in request:
        found[_kind(line, held)] += 1 if line.device else line.count or 0
    return found


def recounted(
    request: Sequence[DeviceRequest], held: Sequence[Device], fields: Fields
) -> list[DeviceRequest]:
    """The request with the form's counts. A kind whose count is unchanged keeps its lines."""
    result, before = list(request), counts(request, held)
    for kind in DeviceKind:
        if (count := _count(fields, kind)) in (None, before[kind]):
            continue
        old = [line for line in request if _kind(line, held) is kind and not line.total_gib]
        resized = [line.model_copy(update={"count": count}) for line in old if line.kind]
        if count and any(line != resized[0] for line in resized):
            raise Refusal.of_field(kind, "it asks for these in several ways; use the API's PATCH")
        result = [line for line in result if line not in old]
        result += (resized[:1] or [DeviceRequest(kind=kind, count=count)]) if count else []
    if (amount := _amount(fields)) is not None:
        earlier = next((line for line in request if line.total_gib), None)
        if amount != (earlier.total_gib if earlier else 0):
            fixed = earlier.model_dump() if earlier else {"kind": DeviceKind.MEMORY}
            result = [line for line in result if line is not earlier]
            result += [validated(DeviceRequest, fixed | {"total_gib": amount})] if amount else []
    if not result:
        raise Refusal.of_field("devices", "a node needs at least one; to give up all, release it")
    return result


def _kind(line: DeviceRequest, held: Sequence[Device]) -> DeviceKind | None:
    return line.kind or next((device.kind for device in held if device.id == line.device), None)


def _amount(fields: Fields) -> float | None:
    try:
        return None if (text := fields.text(AMOUNT)) is None else sizes.memory_gib(text)
    except ValueError as error:
        raise Refusal.of_field(AMOUNT, str(error)) from None


def _count(fields: Fields, kind: DeviceKind) -> int | None:
    if (text := fields.text(kind)) is None:
        return None
    if not (text.isdecimal() and len(text) < 9 and int(text) <= MOST_DEVICES_IN_A_LINE):
        raise Refusal.of_field(kind, f"must be a whole number from 0 to {MOST_DEVICES_IN_A_LINE:,}")
    return int(text)
