"""Keeps the state of a fabric up to date during one reconciler pass, with few requests."""

from collections.abc import Collection, Iterable

from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import FabricBusy
from rackweave.drivers.redfish import ownership
from rackweave.drivers.redfish.config import RedfishConfig
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.state import FabricState


class Survey:
    def __init__(self, reader: Reader, config: RedfishConfig, context: DriverContext) -> None:
        self.reader, self._config, self._context = reader, config, context
        self._latest: FabricState | None = None
        self._reported: FabricState | None = None
        self._compared: set[str] = set()

    def report(self) -> FabricState:
        """The state to give to the reconciler. Only what the reader lacks is fetched."""
        self._reported, self._compared = self.reread(()), set()
        return self._reported

    def reread(self, uris: Iterable[str]) -> FabricState:
        """The state once these resources have been read again."""
        self.reader.reread(uris)
        self.reader.assignments.clear()
        self.reader.unreadable.clear()
        self._latest = ownership.read_state(self.reader, self._config, self._context)
        return self._latest

    def recheck(self, refs: Collection[str], checked_later: Collection[str] = ()) -> FabricState:
        """Reread these hosts and devices, and everything that can give them to someone else.

        Raises `FabricBusy` if one of them is no longer as it was reported. To save requests, the
        block or endpoint of a free device in `checked_later` is skipped: the caller rereads that.
        """
        before = self._latest
        if before is None:
            return self.reread(())
        devices = [before.devices[ref] for ref in refs if ref in before.devices]
        parts = {part for device in devices for part in device.parts}
        uris = self.reader.assignments.union(*(device.hardware.sources for device in devices))
        uris.update(
            p.resource.uri for r in refs if r in before.hosts for p in before.hosts[r].ports
        )
        for device in before.devices.values():
            is_free = not (device.hosts or device.foreign or device.memory)
            # The same hardware may be in use through another block or endpoint.
            is_affected = device.ref in refs or not parts.isdisjoint(device.parts)
            if is_affected and not (is_free and device.ref in checked_later):
                uris.add(device.resource.uri)
        state = self.reread(uris)
        unchecked = sorted(set(refs) - self._compared)
        self.expect_changes(refs)
        for ref in unchecked:
            if self._reported and _standing(self._reported, ref) != _standing(state, ref):
                raise FabricBusy(f"{ref} has changed since the fabric was last observed")
        return state

    def expect_changes(self, refs: Iterable[str]) -> None:
        """Stop comparing these with the last report, because we are changing them ourselves."""
        self._compared.update(refs)


def _standing(state: FabricState, ref: str) -> object:
    """The facts about a host or a device on which the reconciler has based its decision."""
    if host := state.hosts.get(ref):
        return host.foreign, {d.ref for d in state.devices.values() if ref in d.hosts}
    if device := state.devices.get(ref):
        return device.hosts, device.foreign, device.hardware.serial, device.hardware.health
    return None
