"""Summaries of devices, for the console."""

from typing import NamedTuple

from rackweave.domain.inventory.inventory import DeviceKind


class DeviceCount(NamedTuple):
    fabric_id: str
    kind: DeviceKind
    total: int
    free: int
    unhealthy: int


class DeviceSummary(NamedTuple):
    """The few device fields that the console's diagram needs, since a fabric may have 20,000."""

    id: str
    name: str
    kind: str
    model: str
    switch: str | None
    state: str
    health: str
    in_service: bool
    built_into: str | None
    """The id of the host that it is built into."""
    composition: str | None
    composition_id: str | None
