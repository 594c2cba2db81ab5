"""A device's state, which follows from its claim and from what the fabric last showed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from rackweave.domain.states import BROKEN, DeviceState, Health
from rackweave.placement import Candidate
from rackweave.store import claims, inventory, rooms, tables
from rackweave.store.transaction import Row, Tx


def is_in_place(device: Row) -> bool:
    """Whether a claimed device is attached to the host that it is claimed for."""
    return bool(device.attached_host_id == device.claimed_for_host_id and not device.is_foreign)


def is_leaving(device: Row) -> bool:
    """Whether no shape, present or to roll back to, has a use for a claimed device."""
    return not (device.wanted or device.committed)


def is_taken(device: Row) -> bool:
    """Whether someone else has it."""
    attached_elsewhere = device.attached_host_id not in (None, device.claimed_for_host_id)
    return bool(device.is_foreign or (attached_elsewhere and not device.built_in))


def socket_of(device: Row) -> int | None:
    socket: int | None = device.socket if device.stated_socket is None else device.stated_socket
    return socket


def trouble(device: Row) -> str | None:
    """Why a claimed device is of no use, in words that follow its name."""
    return trouble_on_fabric(device) or device.fault


def trouble_on_fabric(device: Row) -> str | None:
    if device.health == Health.MISSING:
        return "is missing from the fabric"
    if is_taken(device):
        return "was taken by someone else" + (f", for {device.host}" if device.host else "")
    if device.health == Health.FAILED:
        return "has failed"
    return None


def _state(device: Row) -> DeviceState:
    if device.node_id is not None:
        if is_in_place(device):
            return DeviceState.ATTACHED
        erasing = is_leaving(device) and device.needs_erase
        return DeviceState.CLEANING if erasing else DeviceState.CLAIMED
    if is_taken(device):
        return DeviceState.FOREIGN
    if device.health in BROKEN or not device.in_service:
        return DeviceState.UNAVAILABLE
    return DeviceState.FREE


def state_after(device: Row, changes: Mapping[str, Any]) -> DeviceState:
    return _state(device._replace(**changes))


def note_claimed(tx: Tx, devices: Sequence[Candidate]) -> None:
    """For those that were free, and so are in place only if they are built in."""
    for state, built_in in ((DeviceState.CLAIMED, False), (DeviceState.ATTACHED, True)):
        tx.update_all(
            tables.devices, [d.id for d in devices if d.built_in == built_in], state=state
        )


def set_free(tx: Tx, node_id: str, device_ids: Collection[str]) -> None:
    """Drop some of a node's claims, with its fabric locked."""
    if device_ids:
        rows = [device for device in claims.of_nodes(tx, [node_id]) if device.id in device_ids]
        claims.drop(tx, [device.id for device in rows])
        restate_rows(tx, [d._replace(node_id=None, claimed_for_host_id=None) for d in rows])


def restate(tx: Tx, device_ids: Sequence[str]) -> None:
    """Call after changing any fact about these devices, with their fabric locked."""
    restate_rows(tx, inventory.devices_by_id(tx, device_ids))


def restate_rows(tx: Tx, devices: Iterable[Row]) -> None:
    moved, fabric_ids = defaultdict(list), set()
    for device in devices:
        if (state := _state(device)) != device.state:
            moved[state].append(device.id)
            if DeviceState.FREE in (state, device.state):
                fabric_ids.add(device.fabric_id)
    for state, ids in moved.items():
        tx.update_all(tables.devices, ids, state=state)
    for fabric_id in sorted(fabric_ids):
        rooms.recount(tx, fabric_id)
