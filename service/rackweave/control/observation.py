"""Bringing the inventory into line with what a driver saw."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from rackweave.control import device_states, events
from rackweave.control.driver_calls import is_storable, storable
from rackweave.domain.ids import new_id
from rackweave.domain.inventory import Capabilities
from rackweave.domain.states import DeviceState, Health
from rackweave.drivers import (
    FabricDriver,
    FabricUnavailable,
    Observation,
    ObservedDevice,
    ObservedHost,
    ObservedSwitch,
)
from rackweave.store import inventory, rooms, tables
from rackweave.store.transaction import Row, Tx

Thing = TypeVar("Thing", ObservedSwitch, ObservedHost, ObservedDevice)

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


def _storable(thing: Thing) -> Thing:
    clean: dict[str, Any] = {
        name: storable(text)
        for name, text in vars(thing).items()
        if type(text) is str and not is_storable(text) and name not in ("ref", "attached_to")
    }
    return replace(thing, **clean) if clean else thing


def doubt(tx: Tx, fabric: Row, sighting: Sighting) -> str | None:
    """Why a sighting is not to be believed, given what we knew."""
    if not sighting.observed.hosts and inventory.hosts_of(tx, fabric.id):
        return "the fabric manager lists no hosts"
    if not sighting.observed.devices and any(
        not d.built_in for d in inventory.devices_of(tx, fabric.id)
    ):
        return "the fabric manager lists no devices"
    return None


def record(tx: Tx, fabric: Row, sighting: Sighting, last: Sighting | None = None) -> set[str]:
    """Store a sighting, with the fabric locked. Return the compositions that it bears on.

    Given the `last` that was stored, only what differs from it is read and compared.
    """
    observed, earlier = sighting.observed, last and last.observed
    tx.update(
        tables.fabrics,
        fabric.id,
        capabilities=sighting.capabilities.model_dump(),
        observed_at=tx.now,
    )
    if observed == earlier:
        return set()
    if not earlier or observed.switches != earlier.switches:
        _record_switches(tx, fabric, observed)
    hosts = inventory.hosts_of(tx, fabric.id)
    changed_hosts, host_ids = _merge(
        tx, tables.hosts, "hst", fabric, hosts, _host_facts(observed), gone={"present": False}
    )
    if not changed_hosts <= {host.id for host in hosts if host.composition_id}:
        rooms.recount(tx, fabric.id)
    if earlier and len(host_ids) == len(hosts):
        seen, refs = _differing(observed.devices, earlier.devices)
        known = inventory.devices_known_as(tx, fabric.id, refs) if refs else ()
    else:
        seen, known = observed.devices, inventory.devices_of(tx, fabric.id)
    # Built-in GPUs that an agent found are not the fabric's to report.
    before = [device for device in known if device.host_identity is None]
    changed, _ = _merge(
        tx,
        tables.devices,
        "dev",
        fabric,
        before,
        _device_facts(seen, host_ids),
        gone={"health": Health.MISSING, "attached_host_id": None, "is_foreign": False},
        fresh={"state": DeviceState.UNAVAILABLE},  # Until it is restated.
    )
    after = inventory.devices_by_id(tx, list(changed))
    device_states.restate_rows(tx, after)
    _tell_of_changes(tx, fabric, {device.id: device for device in before}, after)
    affected = [*after, *(host for host in hosts if host.id in changed_hosts)]
    return {row.composition_id for row in affected if row.composition_id}


def _differing(
    now: Sequence[ObservedDevice], earlier: Sequence[ObservedDevice]
) -> tuple[Sequence[ObservedDevice], list[str]]:
    """Those that are new or have changed, and their refs with those of all that have gone."""
    gone = {device.ref: device for device in earlier}
    seen = [d for d in now if (was := gone.pop(d.ref, None)) is not d and was != d]
    return seen, [*gone, *(device.ref for device in seen)]


def _host_facts(observed: Observation) -> Facts:
    occupied = {device.attached_to for device in observed.devices if not device.built_in}
    return {
        host.ref: {
            "name": host.name,
            "switch": host.switch,
            "max_devices": host.max_devices,
            "present": True,
            "is_foreign": host.foreign,
            "has_devices": host.ref in occupied,
            "p2p": host.p2p,
            "machine": host.machine,
            "role": host.role,
            "links": host.links and host.links.model_dump(mode="json", exclude_none=True),
        }
        for host in map(_storable, observed.hosts)
    }


def _device_facts(seen: Sequence[ObservedDevice], host_ids: Mapping[str, str]) -> Facts:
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
            "socket": device.socket,
            "switch": device.switch,
            "health": device.health,
            "attached_host_id": host_ids.get(device.attached_to or ""),
            "built_in": device.built_in,
            "reachable_from": None
            if device.reachable_from is None
            else sorted(host_ids[ref] for ref in device.reachable_from & host_ids.keys()),
            # Attached to a host that we do not know is still attached.
            "is_foreign": device.foreign
            or (device.attached_to is not None and device.attached_to not in host_ids),
        }
        for device in map(_storable, seen)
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
) -> tuple[set[str], dict[str, str]]:
    """Write only what differs. What vanished is kept, with its labels and its history.

    Returns the ids of the rows written, and every row's id by its ref.
    """
    ids = {row.ref: row.id for row in known}
    # Rows that changed alike, as in an attach, share one statement.
    alike: dict[str, tuple[dict[str, Any], list[str]]] = {}
    for row in known:
        facts = seen.get(row.ref, gone)
        if difference := {k: v for k, v in facts.items() if getattr(row, k) != v}:
            alike.setdefault(repr(difference), (difference, []))[1].append(row.id)
    for difference, keys in alike.values():
        tx.update_all(table, keys, **difference)
    new = [
        {"id": new_id(prefix), "fabric_id": fabric.id, "ref": ref, **facts, **(fresh or {})}
        for ref, facts in seen.items()
        if ref not in ids
    ]
    tx.insert_all(table, new)
    written = {key for _, keys in alike.values() for key in keys} | {r["id"] for r in new}
    return written, ids | {row["ref"]: row["id"] for row in new}


def _record_switches(tx: Tx, fabric: Row, observed: Observation) -> None:
    known = {row.name: row for row in inventory.switches_of(tx, fabric.id)}
    new = []
    for switch in map(_storable, observed.switches):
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
            continue
        old = before[device.id]
        if old.serial and device.serial and old.serial != device.serial:
            message = (
                f"is now another card: {device.model} {device.serial}, not {old.model} {old.serial}"
            )
            tx.update(tables.claims, device.id, fault=message, identities=None)
            events.record(tx, None, "device.replaced", device, message)
        if (was := old.health) != device.health:
            message = f"health went from {was} to {device.health}"
            events.record(tx, None, "device.health_changed", device, message, health=device.health)
    if found:
        events.record(tx, None, "fabric.devices_found", fabric, f"found {len(found)} devices")
