"""The driver interface. What this module exports only ever grows."""

from rackweave.domain.inventory.inventory import Capabilities, DeviceKind, HostLinks, NetworkKind
from rackweave.domain.states import Health
from rackweave.drivers.base import (
    DriverContext,
    FabricDriver,
    HostChange,
    Observation,
    ObservedDevice,
    ObservedHost,
    ObservedSwitch,
    Skipped,
)
from rackweave.drivers.credentials import SecretRef
from rackweave.drivers.errors import (
    ChangeRefused,
    DriverError,
    FabricBusy,
    FabricTimeout,
    FabricUnavailable,
    Interrupted,
    StillWorking,
)

__all__ = [
    "Capabilities",
    "ChangeRefused",
    "DeviceKind",
    "DriverContext",
    "DriverError",
    "FabricBusy",
    "FabricDriver",
    "FabricTimeout",
    "FabricUnavailable",
    "Health",
    "HostChange",
    "HostLinks",
    "Interrupted",
    "NetworkKind",
    "Observation",
    "ObservedDevice",
    "ObservedHost",
    "ObservedSwitch",
    "SecretRef",
    "Skipped",
    "StillWorking",
]
