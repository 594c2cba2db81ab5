"""Devices that one composition asks for by name, label or model, while another holds them."""

from collections.abc import Iterator, Sequence

from rackweave.control.apply.goals import Goal
from rackweave.control.apply.reuse import HeldDevices, specificity
from rackweave.control.scheduling import candidates
from rackweave.domain.compositions.shapes import DeviceRequest, Shape
from rackweave.domain.errors import FieldError, Refusal
from rackweave.placement import DeviceLine
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.inventory import DeviceRecord


def specific_lines(goal: Goal) -> list[DeviceRequest]:
    return list(filter(specificity, goal.shape.devices))


def shape_without(held: HeldDevices, shape: Shape, takers: Sequence[Goal]) -> Shape | None:
    """Shrink the holder's `shape` to named devices, leaving out those that the `takers` want.

    None if a plain resize would give those up anyway, or if the holder cannot do without them.
    """
    if len(held.nodes) != 1 or (usual := held.within(shape)) is None:
        return None
    # The devices that it would give up anyway come first, and may be enough.
    devices = sorted(held.devices, key=lambda device: device.id in usual)
    given_up: set[str] = set()
    kept = usual
    for taker in takers:
        for line in specific_lines(taker):
            lacking = (line.count or 1) * taker.entry.node_count
            for device in _matching(line, devices):
                if not lacking or device.id in given_up:
                    continue
                if rest := held.within(shape, given_up | {device.id}):
                    given_up.add(device.id)
                    kept, lacking = rest, lacking - 1
    if not given_up & usual:
        return None
    return shape.model_copy(update={"devices": [DeviceRequest(device=d) for d in sorted(kept)]})


def naming_holders(refusal: Refusal, goal: Goal, live: Sequence[CompositionRecord]) -> Refusal:
    """Add to a refusal which of the project's other compositions hold what the goal lacks."""
    lacks = {shortage.what for shortage in refusal.facts.get("shortages", ())}
    holders = []
    for other in (each for each in live if each.name != goal.entry.name):
        names = [
            device.name
            for line in specific_lines(goal)
            for device in _matching(line, other.devices)
            if device.wanted and str(_line(line, device)) in lacks
        ]
        if names:
            holders.append(f"{other.name} holds {', '.join(names[:3])}{', ...' * bool(names[3:])}")
    if not holders:
        return refusal
    hint = f"; {'; '.join(holders[:3])}: shrink the holder, or name the devices that it is to keep"
    errors = [FieldError(field=e.field, message=e.message + hint) for e in refusal.facts["errors"]]
    return Refusal(refusal.code, refusal.detail + hint, **refusal.facts | {"errors": errors})


def _matching(line: DeviceRequest, devices: Sequence[DeviceRecord]) -> Iterator[DeviceRecord]:
    for device in devices:
        possible = line.device in (None, device.id, device.name) and not device.built_in
        if possible and _line(line, device).accepts(candidates.device(device)):
            yield device


def _line(line: DeviceRequest, device: DeviceRecord) -> DeviceLine:
    """Convert a request line to the planner's form. If it names a device, `device` is used."""
    shape = Shape(devices=[line], p2p=None, mix_gpu_models=False)
    return candidates.need(shape, 1, lambda _: candidates.device(device)).lines[0]
