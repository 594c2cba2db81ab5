"""Telling someone who is short of drives about those that are held or kept."""

from rackweave import store
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import DeviceState
from rackweave.store.records.inventory import DeviceRecord, FabricRecord
from rackweave.store.transaction import Tx


def about_fabric(tx: Tx, fabric: FabricRecord, kind: DeviceKind) -> list[str]:
    hints = []
    if held := store.drives.count_in_state(tx, fabric.id, kind, DeviceState.HELD):
        hints.append(
            f"{held} held, with unknown contents: {_commands(f'--fabric {fabric.name} --all')}"
        )
    if kept := store.drives.count_in_state(tx, fabric.id, kind, DeviceState.KEPT):
        hints.append(
            f"{kept} kept with a project's data, which only that project can ask for, by name"
        )
    return hints


def about_device(device: DeviceRecord) -> str:
    """Why a device that was asked for by name is not on offer."""
    said = f"it is {device.shown_state}"
    if device.hold_reason and device.state in (DeviceState.HELD, DeviceState.UNAVAILABLE):
        return f"{said}, since {device.hold_reason}; {_commands(device.id)}"
    return said


def _commands(which: str) -> str:
    return (
        f"an admin can run `rackweave device erase {which}` or "
        f"`rackweave device declare-blank {which}`"
    )
