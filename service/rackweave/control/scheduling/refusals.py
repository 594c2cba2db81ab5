"""Turning the planner's `NoFit` into the refusal that the caller gets."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.drives import hints
from rackweave.control.inventory import models
from rackweave.domain.compositions.plans import Nearest, NearestRequest, Shortage
from rackweave.domain.compositions.shapes import Affinity, DeviceRequest, PlacementRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.states import DeviceState
from rackweave.placement import DeviceLine, Need, NoFit, Shortfall
from rackweave.placement.explain.reasons import CUT_SHORT
from rackweave.store.transaction import Tx

_MOST_LINES_SHOWN = 8


def refusal(
    tx: Tx, asked_for: PlacementRequest, no_fit: NoFit, fits_elsewhere: bool = False
) -> Refusal:
    """Explain a `NoFit` as a refusal. `fits_elsewhere` means that another host would do."""
    found = [_with_cause(tx, no_fit.need, short) for short in no_fit.shortfalls]
    notes = [f"{short.fabric}: {short}" for short in found]
    if no_fit.cut_short:
        notes.append(f"{CUT_SHORT} before it found a way, though there may be one")
    facts: dict[str, Any] = {
        "shortages": [Shortage.model_validate(short) for short in found],
    }
    if fits_elsewhere:
        request = _request(asked_for.model_copy(update={"host": None}), no_fit.need, resizing=False)
        facts["nearest"] = Nearest(summary="the same would fit on another host", request=request)
    elif need := no_fit.nearest:
        summary = ", ".join(_differences(no_fit.need, need))
        facts["nearest"] = Nearest(
            summary=summary, request=_request(asked_for, need, no_fit.resizing)
        )
    otherwise = "what is free has just changed" if no_fit.pools else "no fabric is registered"
    return Refusal(Code.INSUFFICIENT_CAPACITY, "; ".join(notes) or otherwise, **facts)


def _with_cause(tx: Tx, need: Need, short: Shortfall) -> Shortfall:
    """Add to a shortfall why devices are not free. The planner sees only the free ones."""
    for line in need.lines:
        if short.what not in (str(line), f"{line.kind} in all"):
            continue
        if line.model and (why := models.why_unknown(tx, line.model, line.kind)):
            return replace(short, note=why)
        if line.exact is None:
            notes = hints.about_fabric(tx, lookup.fabric(tx, short.fabric), line.kind)
            return replace(short, note="; ".join(filter(None, (short.note, *notes))))
        for device in store.devices.by_ids(tx, [line.exact.id]):
            if device.shown_state != DeviceState.FREE:
                return replace(short, note=hints.about_device(device))
    return short


def _request(asked_for: PlacementRequest, need: Need, resizing: bool) -> NearestRequest:
    fields: dict[str, Any] = {
        "p2p": None if asked_for.shape.p2p is None else need.p2p,
        "mix_gpu_models": need.mix_gpu_models or None,
        "same_chassis": None if need.same_chassis is Affinity.ANY else need.same_chassis,
        "same_socket": None if need.same_socket is Affinity.ANY else need.same_socket,
    }
    if resizing:
        # A PATCH leaves a missing field unchanged, so the suggestion must state these.
        fields |= {
            "mix_gpu_models": need.mix_gpu_models,
            "same_chassis": need.same_chassis,
            "same_socket": need.same_socket,
        }
    else:
        fields |= {
            "node_count": need.node_count,
            "host": asked_for.host,
            "fabric": asked_for.fabric,
            "allow_power_cycle": asked_for.allow_power_cycle or None,
        }
    return NearestRequest(devices=[_line(line) for line in need.lines], **_given(fields))


def _line(line: DeviceLine) -> DeviceRequest:
    if line.exact is not None:
        return DeviceRequest(device=line.exact.id)
    differently = {
        "count": None if line.total_gib else line.count,
        "labels": dict(line.labels) or None,
    }
    return DeviceRequest(**_given(vars(line) | differently))


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _differences(asked: Need, need: Need) -> Iterator[str]:
    lines = [str(line) if line.exact else f"{line.quantity:.10g} {line}" for line in need.lines]
    if more := lines[_MOST_LINES_SHOWN:]:
        lines[_MOST_LINES_SHOWN:] = [f"{len(more)} more lines"]
    nodes = f"{need.node_count} nodes, each with " if need.node_count > 1 else "one node with "
    yield f"{nodes if asked.node_count > 1 else ''}{' and '.join(lines)} would fit"
    if dropped := list(dict.fromkeys(_dropped(asked, need)))[:_MOST_LINES_SHOWN]:
        yield f"without {' or '.join(dropped)}"
    if need.mix_gpu_models != asked.mix_gpu_models:
        yield "with mix_gpu_models"
    if need.same_chassis != asked.same_chassis:
        yield "with one chassis only preferred"
    if need.same_socket != asked.same_socket:
        yield "with one CPU socket only preferred"
    if need.p2p != asked.p2p:
        yield "without peer-to-peer"


def _dropped(asked: Need, need: Need) -> Iterator[str]:
    """The requested conditions, such as a model or a label, that the suggestion `need` drops."""
    for kind in dict.fromkeys(line.kind for line in asked.lines):
        before, after = (
            [test for line in one.lines if line.kind is kind for test in _conditions(line)]
            for one in (asked, need)
        )
        if need.per_node(kind):
            yield from (test for test in before if test not in after)
        else:
            yield f"any {kind}"


def _conditions(line: DeviceLine) -> Iterator[str]:
    if line.exact is not None:
        yield f"insisting on {line.exact.name}"
    if line.built_in is not None:
        yield f"insisting on {'built-in' if line.built_in else 'pooled'} {line.kind}"
    if line.model is not None:
        yield f"the model {line.model}"
    yield from (f"the label {key}={value}" for key, value in sorted(line.labels))
    for least in filter(None, (line.min_memory_gib, line.min_capacity_gib)):
        yield f"the minimum of {least:g} GiB"
