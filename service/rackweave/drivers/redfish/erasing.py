"""Erasing a device's drives a little at a time, so that the fabric's other work goes on."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import ChangeRefused, StillWorking
from rackweave.drivers.redfish.waiting import OutOfPatience
from rackweave.drivers.redfish.writer import Outcome, Writer

# Retries come far sooner. After a longer absence, a task's address may have been reused.
_FRESH_SECONDS = 300


def erase(
    context: DriverContext,
    device: str,
    targets: Iterable[str],
    body: Mapping[str, str],
    writer_for: Callable[[str], Writer],
) -> None:
    """`targets` are the erase actions of the device's drives."""
    earlier = _progress(context).get(device)
    fresh = earlier is not None and time.time() - earlier["at"] < _FRESH_SECONDS
    done = list(earlier["done"]) if earlier else []
    try:
        for target in (target for target in targets if target not in done):
            writer = writer_for(target)
            outcome = writer.resume(even_if_ended=fresh) or writer.write("POST", target, body)
            _check(device, outcome)
            done.append(target)
    except OutOfPatience:
        _remember(context, _progress(context) | {device: {"done": done, "at": time.time()}})
        raise StillWorking(f"erasing {device}") from None
    except ChangeRefused:
        forget(context, [device])
        raise
    forget(context, [device])


def forget(context: DriverContext, devices: Iterable[str]) -> None:
    """Also before an attach: what was erased until then says nothing about what comes after."""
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
    """No field of a drive shows that it was erased, so only the service's word counts."""
    if not outcome.confirmed:
        raise ChangeRefused(f"the service left no record of how the erase of {device} ended")
    if outcome.complaints:
        raise ChangeRefused(f"the erase of {device} is in doubt: {outcome.complaints}")
