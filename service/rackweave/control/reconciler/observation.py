"""Observing a fabric, and updating its records to match what the driver saw."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Set
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from rackweave.control.checks import waiting
from rackweave.control.compositions import completion
from rackweave.control.drives import built_in, contents
from rackweave.control.events import events
from rackweave.control.reconciler.driver_calls import is_storable, storable
from rackweave.domain.common.ids import new_id
from rackweave.domain.inventory.inventory import (
    MOST_SKIPPED,
    Capabilities,
    DeviceKind,
    SkippedResource,
)
from rackweave.domain.states import Health
from rackweave.drivers.base import (
    FabricDriver,
    Observation,
    ObservedDevice,
    ObservedHost,
    ObservedSwitch,
)
from rackweave.drivers.errors import FabricUnavailable
from rackweave.store.outbox import Outbox
from rackweave.store.records.base import Record
from rackweave.store.records.inventory import DeviceRecord, HostRecord, SwitchRecord
from rackweave.store.records.reconciler import FabricState

Observed = TypeVar("Observed", ObservedSwitch, ObservedHost, ObservedDevice)


@dataclass(frozen=True)
class FabricSnapshot:
    observed: Observation
    capabilities: Capabilities
    is_whole: bool = True
    """False if the driver may have repeated parts of its last observation without reading them."""

    @cached_property
    def digest(self) -> str:
        things = chain(self.observed.switches, self.observed.hosts, self.observed.devices)
        text = "\n".join("\t".join(map(str, vars(thing).values())) for thing in things)
        return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


@dataclass(frozen=True)
class Difference:
    """The refs of the hosts and devices that differ between two observations."""

    hosts: Set[str] = frozenset()
    devices: Set[str] = frozenset()

    def is_within(self, state: FabricState) -> bool:
        return self.hosts <= state.hosts.keys() and self.devices <= state.devices.keys()


def observe(driver: FabricDriver[Any]) -> FabricSnapshot:
    return checked(driver, driver.observe())


def checked(driver: FabricDriver[Any], observed: Observation) -> FabricSnapshot:
    """Raises `FabricUnavailable` if the driver's observation is empty or has duplicates."""
    if not observed.hosts and not observed.devices:
        # A manager that has just restarted may answer so. Believing it would empty the pool.
        raise FabricUnavailable("the fabric manager lists no hosts and no devices")
    for keys in (
        [switch.name for switch in observed.switches],
        [host.ref for host in observed.hosts],
        [device.ref for device in observed.devices],
    ):
        if len(set(keys)) < len(keys):
            key, count = Counter(keys).most_common(1)[0]
            raise FabricUnavailable(f"the fabric manager lists {key} {count} times")
    return FabricSnapshot(observed, driver.capabilities())


def difference(before: Observation, now: Observation) -> Difference | None:
    """Compare two observations. None means that the structure changed, so compare everything."""
    if before.switches != now.switches or _refs(before) != _refs(now):
        return None
    hosts = {new.ref for old, new in zip(before.hosts, now.hosts, strict=True) if old != new}
    devices = set()
    for old, new in zip(before.devices, now.devices, strict=True):
        if old is not new and old != new:
            if old.reachable_from != new.reachable_from:
                return None
            devices.add(new.ref)
            hosts.update(filter(None, (old.attached_to, new.attached_to)))
    return Difference(hosts, devices)


def _refs(observed: Observation) -> tuple[list[str], list[str]]:
    return [host.ref for host in observed.hosts], [device.ref for device in observed.devices]


def record(
    outbox: Outbox, state: FabricState, snapshot: FabricSnapshot, only: Difference | None = None
) -> None:
    """Update the records in `state`, which must be the whole fabric unless `only` is given."""
    observed = snapshot.observed
    _record_skipped(state, observed)
    if only is None:
        _require_plausible(state, observed)
        _record_switches(state, observed)
    elif not (only.hosts or only.devices):
        return
    hosts = _record_hosts(state, observed, only)
    devices = _record_devices(outbox, state, observed, only)
    state.fabric.observation_digest = snapshot.digest

    unclaimed = [host for host in hosts if not host.composition_id]
    taken = {h.id for h in unclaimed if h.is_foreign or (h.has_devices and not h.trial_id)}
    if taken:
        own = (d for d in state.devices.values() if d.built_in and d.stores_data)
        built_in.note_host_taken(
            outbox, [drive for drive in own if drive.attached_host_id in taken]
        )
    affected = {host.composition_id for host in hosts} | {d.composition_id for d in devices}
    for composition in state.compositions:
        if composition.id in affected:
            completion.reassess(outbox, composition)


def _require_plausible(state: FabricState, observed: Observation) -> None:
    if state.hosts and not observed.hosts:
        raise FabricUnavailable("the fabric manager lists no hosts")
    if not observed.devices and any(not device.built_in for device in state.devices.values()):
        raise FabricUnavailable("the fabric manager lists no devices")


def _storable(thing: Observed) -> Observed:
    clean: dict[str, Any] = {
        name: storable(text)
        for name, text in vars(thing).items()
        if type(text) is str and not is_storable(text) and name not in ("ref", "attached_to")
    }
    return replace(thing, **clean) if clean else thing


def _update(record: Record, facts: Mapping[str, Any]) -> bool:
    """Set the record's fields from `facts`, and return whether any has changed."""
    differs = not facts.items() <= vars(record).items()
    vars(record).update(facts)
    return differs


def _record_skipped(state: FabricState, observed: Observation) -> None:
    state.fabric.skipped_count = len(observed.skipped)
    state.fabric.skipped = [
        SkippedResource(ref=storable(each.ref), reason=storable(each.reason))
        for each in observed.skipped[:MOST_SKIPPED]
    ] or None


def _record_switches(state: FabricState, observed: Observation) -> None:
    known, state.switches = state.switches, {}
    for seen in map(_storable, observed.switches):
        new = SwitchRecord(id=new_id("swt"), fabric_id=state.fabric.id, name=seen.name)
        switch = state.switches[seen.name] = known.pop(seen.name, new)
        switch.parent, switch.uplink_gbytes_per_s = seen.parent, seen.uplink_gbytes_per_s
    state.removed_switches += known.values()


def _record_hosts(
    state: FabricState, observed: Observation, only: Difference | None
) -> list[HostRecord]:
    """Update the hosts' records, and return the new or changed ones. A vanished host is kept."""
    occupied = {device.attached_to for device in observed.devices if not device.built_in}
    changed = []
    for seen in map(_storable, (h for h in observed.hosts if only is None or h.ref in only.hosts)):
        facts = {
            "name": seen.name,
            "switch": seen.switch,
            "max_devices": seen.max_devices,
            "present": True,
            "is_foreign": seen.foreign,
            "has_devices": seen.ref in occupied,
            "p2p": seen.p2p,
            "machine": seen.machine,
            "role": seen.role,
            "links": seen.links and seen.links.model_dump(mode="json", exclude_none=True),
        }
        if seen.ref not in state.hosts:
            state.hosts[seen.ref] = HostRecord(
                id=new_id("hst"),
                fabric_id=state.fabric.id,
                ref=seen.ref,
                name=seen.name,
                agentless=seen.agentless,
                present=False,
            )
        if _update(state.hosts[seen.ref], facts):
            changed.append(state.hosts[seen.ref])
    if only is None:
        vanished = state.hosts.keys() - {host.ref for host in observed.hosts}
        changed += [state.hosts[r] for r in vanished if _update(state.hosts[r], {"present": False})]
    return changed


def _record_devices(
    outbox: Outbox, state: FabricState, observed: Observation, only: Difference | None
) -> list[DeviceRecord]:
    """Update the devices' records, and return the known ones that changed. None is deleted."""
    updates: dict[str, dict[str, Any]] = {}
    found = []
    for seen in (d for d in observed.devices if only is None or d.ref in only.devices):
        facts = _device_facts(_storable(seen), state.hosts, with_reach=only is None)
        if seen.ref in state.devices:
            updates[seen.ref] = facts
        else:
            device = DeviceRecord(
                id=new_id("dev"), fabric_id=state.fabric.id, ref=seen.ref, **facts
            )
            contents.note_found(device, blank=seen.blank)
            contents.review(outbox, device, device)
            waiting.require_burn_in(state.fabric, device)
            state.devices[seen.ref] = device
            found.append(device)
    if only is None:
        for ref in state.devices.keys() - {device.ref for device in observed.devices}:
            # A built-in device that an agent found is not the fabric's to report.
            if state.devices[ref].host_identity is None:
                updates[ref] = _facts_when_missing(state.devices[ref])

    changed = []
    for ref, facts in updates.items():
        before = copy(device := state.devices[ref])
        if _update(device, facts):
            _record_events(outbox, before, device)
            contents.review(outbox, before, device)
            waiting.review(state.fabric, before, device)
            changed.append(device)
    if found:
        # A new fabric's first discovery is about the fabric, and may find 20,000 devices.
        added = found if len(found) < len(state.devices) else []
        message = f"found {len(found)} devices"
        events.record(outbox, None, "fabric.devices_found", state.fabric, message, added)
    return changed


def _device_facts(
    seen: ObservedDevice, hosts: Mapping[str, HostRecord], with_reach: bool
) -> dict[str, Any]:
    host = hosts.get(seen.attached_to) if seen.attached_to else None
    facts: dict[str, Any] = {
        "name": seen.name,
        "kind": seen.kind,
        "model": seen.model,
        "serial": seen.serial,
        "memory_gib": seen.memory_gib,
        "capacity_gib": seen.capacity_gib,
        "link_generation": seen.link_generation,
        "link_lanes": seen.link_lanes,
        "socket": seen.socket,
        "switch": seen.switch,
        "health": seen.health,
        "attached_host_id": host and host.id,
        "host": host and host.name,
        "built_in": seen.built_in,
        "stores_data": seen.kind in (DeviceKind.NVME, DeviceKind.MEMORY) or seen.contains_drives,
        # A device that is attached to a host that we do not know is someone else's.
        "is_foreign": seen.foreign or (seen.attached_to is not None and host is None),
    }
    if with_reach:  # This needs all of the fabric's hosts.
        refs = seen.reachable_from
        facts["reachable_from"] = (
            None if refs is None else sorted(hosts[r].id for r in refs & hosts.keys())
        )
    return facts


def _facts_when_missing(device: DeviceRecord) -> dict[str, Any]:
    facts = {"health": Health.MISSING, "is_foreign": False}
    # A built-in drive may come back with a project's data, so its host must stay on record.
    stays_with_host = device.built_in and device.stores_data
    return facts if stays_with_host else facts | {"attached_host_id": None, "host": None}


def _record_events(outbox: Outbox, before: DeviceRecord, device: DeviceRecord) -> None:
    if before.serial and device.serial and before.serial != device.serial:
        old, new = (f"{each.model} {each.serial}" for each in (before, device))
        message = f"is now another card: {new}, not {old}"
        if device.node_id:
            device.fault, device.identities = message, None
        events.record(outbox, None, "device.replaced", device, message)
    if before.health != device.health:
        message = f"health went from {before.health} to {device.health}"
        events.record(outbox, None, "device.health_changed", device, message, health=device.health)
