"""How much of a new shape a composition can make from the devices that it already has."""

import json
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from rackweave import placement, store
from rackweave.control.compositions import intent
from rackweave.control.scheduling import candidates
from rackweave.domain.compositions.shapes import DeviceRequest, Shape
from rackweave.placement import HostCandidate, NoFit, Pool
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.transaction import Tx


def same_request(one: Shape, other: Shape) -> bool:
    """Whether two shapes are equal, ignoring line order, split lines and the case of models."""

    def normalized(shape: Shape) -> object:
        lines: Counter[str] = Counter()
        for line in shape.devices:
            test = line.model_dump(exclude={"count"}) | {"model": (line.model or "").casefold()}
            lines[json.dumps(test, sort_keys=True)] += line.count or 1
        return lines, shape.model_dump(exclude={"devices"})

    return normalized(one) == normalized(other)


def specificity(line: DeviceRequest) -> int:
    """How many conditions a line sets on a device. It is highest for a line that names one."""
    if line.device is not None:
        return len(DeviceRequest.model_fields)
    return len(line.model_dump(exclude={"kind", "count", "total_gib"}, exclude_defaults=True))


def with_p2p_stated(composition: CompositionRecord, shape: Shape) -> Shape:
    """Replace an unset `p2p` with what its default would give, since a resize cannot unset it."""
    if shape.p2p is not None or composition.shape.p2p is None:
        return shape
    is_possible = all(node.capabilities.p2p for node in composition.nodes)
    return shape.model_copy(update={"p2p": is_possible})


def changes_p2p(composition: CompositionRecord, shape: Shape) -> bool:
    return any(
        node.p2p != intent.p2p_for(shape, node.capabilities, (d for d in node.devices if d.wanted))
        for node in composition.nodes
    )


class HeldDevices:
    """Runs the planner on a composition's own devices, as if nothing else were free."""

    def __init__(self, tx: Tx, composition: CompositionRecord) -> None:
        self.nodes = composition.nodes
        self.devices = [device for device in composition.devices if device.wanted]
        self.ids = {device.id for device in self.devices}
        self._empty_pools = {}
        for node in {node.host.fabric_id: node for node in self.nodes}.values():
            switches = [*map(candidates.switch, store.fabrics.switches_of(tx, node.host.fabric_id))]
            pool = Pool((), (), switches, node.fabric_name, node.capabilities.p2p)
            self._empty_pools[node.fabric_name] = pool

    def within(self, shape: Shape, giving_up: Collection[str] = ()) -> set[str] | None:
        """The ids of the held devices that make up `shape`, or None if it needs others."""
        hosts: dict[str, list[HostCandidate]] = defaultdict(list)
        for node in self.nodes:
            usable = [
                candidates.device(device)
                # A resize gives up the last devices first, and those out of service before others.
                for device in sorted(node.devices, key=lambda device: not device.in_service)
                if not (device.is_to_be_erased or device.trouble or device.id in giving_up)
            ]
            hosts[node.fabric_name].append(candidates.host(node.host, usable))
        own = {device.id: device for some in hosts.values() for h in some for device in h.held}
        if any(line.device and line.device not in own for line in shape.devices):
            return None
        need = candidates.need(shape, len(self.nodes), own.__getitem__)
        pools = (replace(self._empty_pools[name], hosts=some) for name, some in hosts.items())
        found = placement.resize(need, *pools)
        return None if isinstance(found, NoFit) else found.device_ids

    def part_of(self, shape: Shape) -> Shape | None:
        """The largest part of `shape` that the held devices can make up, or None if no part."""
        lines: list[DeviceRequest] = []
        for line in sorted(shape.devices, key=specificity, reverse=True):
            lines += self._most_of(line, shape.model_copy(update={"devices": lines}))
        return shape.model_copy(update={"devices": lines}) if lines else None

    def _most_of(self, line: DeviceRequest, besides: Shape) -> list[DeviceRequest]:
        def cut(count: int) -> DeviceRequest:
            if line.total_gib:
                return line.model_copy(update={"total_gib": min(count, line.total_gib)})
            return line if line.device else line.model_copy(update={"count": count})

        def is_too_many(count: int) -> bool:
            lines = [*besides.devices, cut(count)]
            return self.within(besides.model_copy(update={"devices": lines})) is None

        asked = math.ceil(line.total_gib or line.count or 1)
        most = bisect_left(range(1, asked + 1), True, key=is_too_many)
        return [cut(most)] if most else []
