"""Erases a device over several short calls, so that other work can go on between them."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rackweave.drivers.attempts import MAX_ATTEMPTS, Attempts
from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import ChangeRefused, StillWorking
from rackweave.drivers.polling import PollTimeout
from rackweave.drivers.redfish.hardware import Erase, erases_of
from rackweave.drivers.redfish.state import Device, FabricState
from rackweave.drivers.redfish.writer import Outcome, Writer

# The reconciler calls again far sooner than this. After a longer gap we start again, because a
# task's address may have been reused, and someone may have written to a drive that we had erased.
_PROGRESS_VALID_SECONDS = 300


def targets(state: FabricState, device: str) -> Sequence[Erase]:
    """The requests that erase the device. Raises unless all of it may be erased."""
    found = state.devices.get(device)
    if found is None:
        raise ChangeRefused(f"{device} is not on the fabric")
    if found.hosts or found.foreign:
        raise ChangeRefused(f"{device} is in use")
    own = _stores(found)
    for uri, other in state.devices.items():
        # A device with exactly the same drives is this one, seen through another port.
        theirs = _stores(other)
        if own & theirs and own != theirs:
            raise ChangeRefused(f"{min(own & theirs)} is also a part of {uri}")
    if not found.hardware.erases:
        lacking = (d.uri for d in found.hardware.drives if not erases_of(d))
        raise ChangeRefused(f"the service does not offer an erase of {next(lacking, device)}")
    return found.hardware.erases


def _stores(device: Device) -> set[str]:
    """The device's drives and memory chunk, and the memory that an erase of it would clear."""
    regions = (erase.key for erase in device.hardware.erases if erase.parameters)
    chunks = [device.memory.chunk] if device.memory and device.memory.chunk else []
    return {*(part.uri for part in (*device.hardware.drives, *chunks)), *regions}


def erase(
    context: DriverContext,
    device: str,
    erases: Iterable[Erase],
    drive_options: Mapping[str, str],
    writer_for: Callable[[str], Writer],
    attempts: Attempts,
) -> None:
    earlier = _progress(context).get(device)
    fresh = earlier is not None and time.time() - earlier["at"] < _PROGRESS_VALID_SECONDS
    done = list(earlier["done"]) if earlier and fresh else []
    try:
        for each in (each for each in erases if each.key not in done):
            writer = writer_for(each.key)
            outcome = writer.resume(even_if_ended=fresh)
            if outcome is None:
                attempts.count(each.key, f"{MAX_ATTEMPTS} erases of {device} were not confirmed")
                outcome = writer.write("POST", each.target, dict(each.parameters or drive_options))
            _check(device, outcome)
            done.append(each.key)
    except PollTimeout:
        _remember(context, _progress(context) | {device: {"done": done, "at": time.time()}})
        raise StillWorking(f"erasing {device}") from None
    forget(context, [device])


def forget(context: DriverContext, devices: Iterable[str]) -> None:
    """Drop the stored progress. Call it before an attach too, since a host will write new data."""
    progress = _progress(context)
    if over := progress.keys() & set(devices):
        _remember(
            context, {device: note for device, note in progress.items() if device not in over}
        )


def _progress(context: DriverContext) -> dict[str, Any]:
    return dict(context.recall().get("erasing", {}))


def _remember(context: DriverContext, progress: dict[str, Any]) -> None:
    context.remember(context.recall() | {"erasing": progress})


def _check(device: str, outcome: Outcome) -> None:
    """No field of a drive shows that it was erased, so we rely on the service's reply."""
    if not outcome.confirmed:
        raise ChangeRefused(f"the service left no record of how the erase of {device} ended")
    if outcome.warnings:
        raise ChangeRefused(f"the erase of {device} is in doubt: {outcome.warnings}")
