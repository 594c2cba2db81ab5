"""Bringing the inventory into line with what a driver saw."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rackweave.control import device_states, events
from rackweave.domain.ids import new_id
from rackweave.domain.inventory import Capabilities, DeviceKind
from rackweave.domain.states import DeviceState, Health
from rackweave.drivers import FabricDriver, FabricUnavailable, Observation
from rackweave.store import inventory, tables
from rackweave.store.transaction import Row, Tx

Facts = dict[str, dict[str, Any]]
"""Column values, by the key that the driver knows each thing by."""


@dataclass(frozen=True)
class Sighting:
    observed: Observation
    capabilities: Capabilities


def look(driver: FabricDriver[Any]) -> Sighting:
    """Observe, and distrust an answer that cannot be the truth."""
    observed = driver.observe()
    if not observed.hosts and not observed.devices:
        # A manager that has just restarted may answer so. Believed, it would empty the pool.
        raise FabricUnavailable("the fabric manager lists no hosts and no devices")
    for keys in (
        [switch.name for switch in observed.switches],
        [host.ref for host in observed.hosts],
        [device.ref for device in observed.devices],
    ):
        for key, count in Counter(keys).most_common(1):
            if count > 1:
                raise FabricUnavailable(f"the fabric manager lists {key} {count} times")
    return Sighting(observed, driver.capabilities())


def record(tx: Tx, fabric: Row, sighting: Sighting) -> set[str]:
    """Store a sighting, with the fabric locked. Return the compositions that it bears on."""
    observed = sighting.observed
    _record_switches(tx, fabric, observed)
    hosts = inventory.hosts_of(tx, fabric.id)
    changed_hosts, host_ids = _merge(
        tx, tables.hosts, "hst", fabric, hosts, _host_facts(observed), gone={"present": False}
    )
    before = inventory.devices_of(tx, fabric.id)
    changed, _ = _merge(
        tx,
        tables.devices,
        "dev",
        fabric,
        before,
        _device_facts(observed, host_ids),
        gone={"health": Health.MISSING, "attached_host_id": None, "is_foreign": False},
        fresh={"state": DeviceState.FREE},
    )
    after = inventory.devices_by_id(tx, changed)
    # From the moment that a host could write to a drive, the drive may hold its user's data.
    exposed = [
        device.id
        for device in after
        if device.kind == DeviceKind.NVME and device.node_id and device_states.is_in_place(device)
    ]
    tx.update_all(tables.claims, exposed, needs_erase=True)
    device_states.restate_rows(tx, after)
    _tell_of_changes(tx, fabric, {device.id: device for device in before}, after)
    tx.update(
        tables.fabrics,
        fabric.id,
        capabilities=sighting.capabilities.model_dump(),
        observed_at=tx.now,
    )
    affected = [*after, *(host for host in hosts if host.id in changed_hosts)]
    return {row.composition_id for row in affected if row.composition_id}


def _host_facts(observed: Observation) -> Facts:
    occupied = {device.attached_to for device in observed.devices}
    return {
        host.ref: {
            "name": host.name,
            "switch": host.switch,
            "max_devices": host.max_devices,
            "present": True,
            "is_foreign": host.foreign,
            "has_devices": host.ref in occupied,
            "p2p": host.p2p,
        }
        for host in observed.hosts
    }


def _device_facts(observed: Observation, host_ids: Mapping[str, str]) -> Facts:
    return {
        device.ref: {
            "name": device.name,
            "kind": device.kind,
            "model": device.model,
            "serial": device.serial,
            "memory_gib": device.memory_gib,
            "capacity_gib": device.capacity_gib,
            "link_generation": device.link_generation,
            "link_lanes": device.link_lanes,
            "switch": device.switch,
            "health": device.health,
            "attached_host_id": host_ids.get(device.attached_to or ""),
            # Attached to a host that we do not know is still attached.
            "is_foreign": device.foreign
            or (device.attached_to is not None and device.attached_to not in host_ids),
        }
        for device in observed.devices
    }


def _merge(
    tx: Tx,
    table: Any,
    prefix: str,
    fabric: Row,
    known: Sequence[Row],
    seen: Facts,
    gone: dict[str, Any],
    fresh: dict[str, Any] | None = None,
) -> tuple[list[str], dict[str, str]]:
    """Write only what differs. What vanished is kept, with its labels and its history.

    Returns the ids of the rows written, and every row's id by its ref.
    """
    ids = {row.ref: row.id for row in known}
    by_difference: dict[tuple[tuple[str, Any], ...], list[str]] = {}
    for row in known:
        facts = seen.get(row.ref, gone)
        if difference := tuple((k, v) for k, v in facts.items() if getattr(row, k) != v):
            by_difference.setdefault(difference, []).append(row.id)
    for difference, keys in by_difference.items():
        tx.update_all(table, keys, **dict(difference))
    new = [
        {"id": new_id(prefix), "fabric_id": fabric.id, "ref": ref, **facts, **(fresh or {})}
        for ref, facts in seen.items()
        if ref not in ids
    ]
    tx.insert_all(table, new)
    written = [key for keys in by_difference.values() for key in keys] + [r["id"] for r in new]
    return written, ids | {row["ref"]: row["id"] for row in new}


def _record_switches(tx: Tx, fabric: Row, observed: Observation) -> None:
    known = {row.name: row for row in inventory.switches_of(tx, fabric.id)}
    new = []
    for switch in observed.switches:
        facts = {"parent": switch.parent, "uplink_gbytes_per_s": switch.uplink_gbytes_per_s}
        row = known.pop(switch.name, None)
        if row is None:
            new.append({"id": new_id("swt"), "fabric_id": fabric.id, "name": switch.name, **facts})
        elif any(getattr(row, name) != value for name, value in facts.items()):
            tx.update(tables.switches, row.id, **facts)
    tx.insert_all(tables.switches, new)
    tx.delete_all(tables.switches, [row.id for row in known.values()])


def _tell_of_changes(tx: Tx, fabric: Row, before: Mapping[str, Row], after: Iterable[Row]) -> None:
    found = []
    for device in after:
        if device.id not in before:
            found.append(device.name)
        elif (was := before[device.id].health) != device.health:
            message = f"health went from {was} to {device.health}"
            events.record(tx, None, "device.health_changed", device, message, health=device.health)
    if found:
        events.record(tx, None, "fabric.devices_found", fabric, f"found {len(found)} devices")
