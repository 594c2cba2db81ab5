"""Turning records and requests into the values that the planner takes."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from rackweave.domain.compositions.shapes import DeviceRequest, PlacementRequest, Shape
from rackweave.domain.inventory.inventory import Capabilities, HostRole
from rackweave.placement import DeviceCandidate, DeviceLine, HostCandidate, Need, Switch
from rackweave.store.queries.scheduling.pools import FreeDevice
from rackweave.store.records.inventory import DeviceRecord, HostRecord, SwitchRecord


def host(record: HostRecord, held: Sequence[DeviceCandidate] = ()) -> HostCandidate:
    links = record.effective_links
    return HostCandidate(
        record.id,
        record.name,
        record.effective_device_limit,
        tuple(held),
        links.network,
        links.edge_switch,
        links.blocking_factor,
        record.switch,
    )


def switch(record: SwitchRecord) -> Switch:
    return Switch(record.name, record.parent, record.uplink_gbytes_per_s)


def device(record: DeviceRecord) -> DeviceCandidate:
    return _candidate(record, record.effective_socket, record.labels, record.reachable_from)


@lru_cache(maxsize=8192)
def free_device(free: FreeDevice) -> DeviceCandidate:
    """Convert a free device to a placement candidate. Cached, because devices rarely change."""
    reachable_from = json.loads(free.reachable_from_json or "null")
    return _candidate(free, free.socket, json.loads(free.labels_json), reachable_from)


def _candidate(
    of: DeviceRecord | FreeDevice,
    socket: int | None,
    labels: Mapping[str, str],
    reachable_from: Sequence[str] | None,
) -> DeviceCandidate:
    hosts = [of.attached_host_id or ""] if of.built_in else reachable_from
    return DeviceCandidate(
        of.id,
        of.name,
        of.kind,
        of.model,
        of.switch,
        of.memory_gib,
        of.capacity_gib,
        hosts=None if hosts is None else frozenset(hosts),
        built_in=of.built_in,
        socket=socket,
        labels=frozenset(labels.items()),
    )


def need(shape: Shape, node_count: int, device: Callable[[str], DeviceCandidate]) -> Need:
    """Convert a shape to the planner's `Need`. `device` looks up a named device by its id."""
    return Need(
        tuple(_line(asked, device) for asked in shape.devices),
        node_count,
        shape.mix_gpu_models,
        shape.same_chassis,
        shape.same_socket,
        p2p=bool(shape.p2p),
    )


def _line(asked: DeviceRequest, device: Callable[[str], DeviceCandidate]) -> DeviceLine:
    if asked.device is not None:
        exact = device(asked.device)
        return DeviceLine(exact.kind, 1, exact=exact)
    assert asked.kind is not None, "a line that names no device has a kind"
    return DeviceLine(
        asked.kind,
        asked.count or 1,
        asked.model,
        asked.min_memory_gib,
        asked.min_capacity_gib,
        labels=frozenset((asked.labels or {}).items()),
        built_in=asked.built_in,
        total_gib=asked.total_gib,
    )


def host_ids(request: PlacementRequest) -> set[str] | None:
    """The ids of the hosts that a resolved request is limited to, or None if any will do."""
    if request.host is not None:
        return {request.host}
    return None if request.among is None else set(request.among)


def why_unfit(request: PlacementRequest, host: HostRecord, can: Capabilities) -> str | None:
    if host.effective_role is HostRole.STORAGE:
        return f"{host.name} is a storage host"
    if why := host.lack_of_agent:
        return why
    can_switch = can.power and host.name not in can.power_except
    if host.can_hot_plug(can) or (request.allow_power_cycle and can_switch):
        return None
    way_out = "it needs allow_power_cycle" if can_switch else "the fabric cannot switch it off"
    return f"{host.name} cannot hot-plug, and {way_out}"
