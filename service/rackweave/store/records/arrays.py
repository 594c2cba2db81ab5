"""The record of a storage array, with its drives and volumes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rackweave.domain.states import CompositionState
from rackweave.domain.volumes.volumes import DriveState
from rackweave.store.records.base import Record
from rackweave.store.records.compositions import CompositionRecord, NodeRecord
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.records.volumes import VolumeRecord


@dataclass(kw_only=True, eq=False)
class ArrayRecord(Record):
    """A storage host and its drives, which are held by a composition that the server owns."""

    id: str
    composition_id: str
    fabric_id: str
    host_id: str
    drives: Mapping[str, DriveState] = field(default_factory=dict)
    """The state of each drive, by device id."""

    # Loaded and saved with the array.
    composition: CompositionRecord = field(init=False)
    volumes: list[VolumeRecord] = field(default_factory=list)

    @property
    def node(self) -> NodeRecord:
        return self.composition.nodes[0]

    @cached_property
    def devices(self) -> dict[str, DeviceRecord]:
        """The claimed drives by id, including those that are still being given back."""
        return {device.id: device for device in self.node.devices}

    @property
    def simulated(self) -> bool:
        return self.node.capabilities.simulated

    @property
    def is_ending(self) -> bool:
        composition = self.composition
        return composition.state is CompositionState.RELEASING or composition.ended_at is not None

    def trouble(self, drive: str) -> str | None:
        """Why the drive cannot be used, worded to follow its name: "has failed"."""
        state, device = self.drives[drive], self.devices[drive]
        # Once it has joined, its host's storage reports are fresher than the last verification.
        fault = None if state.joined else device.fault
        return state.unusable or device.trouble_on_fabric or fault

    def identity(self, drive: str) -> str | None:
        """The drive's identity on its host. None if it is not yet seen there, or is ambiguous."""
        state, device = self.drives[drive], self.devices[drive]
        if self.simulated:
            return drive if device.is_in_place or state.joined else None
        seen = device.identities or ()
        return state.identity or (seen[0] if len(seen) == 1 else None)

    def volumes_on(self, drive: str) -> list[VolumeRecord]:
        return [v for v in self.volumes if drive in v.members and not v.destroyed]

    def update_drive(self, drive: str, **changes: object) -> None:
        self.drives = {**self.drives, drive: self.drives[drive].model_copy(update=changes)}
