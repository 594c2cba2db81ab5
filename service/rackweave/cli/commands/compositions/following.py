"""Waiting for a composition to settle."""

from collections.abc import Sequence

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.output import progress
from rackweave.domain.states import CompositionState, DeviceState
from rackweave.remote import Json, Remote

_SETTLED = {state.value for state in CompositionState if state.settled}


def follow(
    remote: Remote,
    composition: Json,
    wait_timeout: float | None = None,
    also_until: Sequence[str] = (),
) -> Json:
    settled = progress.in_state(*_SETTLED, *also_until)
    return progress.follow(remote, "compositions", composition, _status, settled, wait_timeout)


def require_ready(composition: Json) -> None:
    as_asked = (CompositionState.READY, CompositionState.RESERVED)
    if composition["state"] not in as_asked or composition["rolled_back"]:
        raise Unsuccessful(
            f"{composition['name']}: {composition['reason'] or composition['state']}"
        )


def _status(composition: Json) -> progress.Status:
    devices = [device for node in composition["nodes"] for device in node["devices"]]
    attached = sum(device["state"] == DeviceState.ATTACHED for device in devices)
    text = f"{composition['name']}: {composition['state']}"
    if composition["queue_position"]:
        text += f", number {composition['queue_position']}"
    if attached < len(devices):
        text += f", {attached} of {len(devices)} attached"
    if composition["reason"]:
        text += f" ({output.with_local_times(composition['reason'])})"
    releasing = composition["state"] == CompositionState.RELEASING
    return text, len(devices) - attached if releasing else attached, len(devices) or None
