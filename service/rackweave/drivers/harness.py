"""What the conformance checks use to reach a fabric, in a driver's tests or a site's trial."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from rackweave.domain.inventory.inventory import Capabilities
from rackweave.drivers.base import HostChange, Observation, ObservedHost


class CheckFailed(AssertionError):
    """The driver or its fabric did not keep the contract."""


class NotTried(Exception):
    """The check needs a part or a permission that it was not given."""


def expect(holds: object, otherwise: str) -> None:
    """Fail the check unless `holds`. Unlike `assert`, this also works under `python -O`."""
    if not holds:
        raise CheckFailed(otherwise)


def need(has: object, what: str) -> None:
    if not has:
        raise NotTried(f"it needs {what}")


class Harness(ABC):
    """The parts that checks may use, by their refs, and the driver's calls."""

    start: Observation
    """The fabric before the check."""
    capabilities: Capabilities
    hosts: list[str]
    """Free hosts."""
    devices: tuple[str, ...]
    """Free devices, with the GPUs first."""
    gpus: tuple[str, ...]
    erasable: tuple[str, ...]
    """The drives among `devices` that may be erased."""
    other_host: ObservedHost | None = None
    """A host on which someone else has two GPUs, and which may be taken apart."""
    may_power_cycle: bool = True
    cut_points: tuple[int, ...] = tuple(range(1000))
    """After how many calls of `pause` a change is to be cut short."""

    @abstractmethod
    def observe(self) -> Observation: ...

    @abstractmethod
    def make_change(self, change: HostChange) -> None:
        """Have the driver make the change."""

    @abstractmethod
    def cut_short(self, change: HostChange, pauses: int) -> bool:
        """Interrupt the change after so many calls of `pause`. True if it ended before that."""

    @abstractmethod
    def erase(self, drive: str) -> None:
        """Call the driver's `erase` once."""

    def adopt(self, host: ObservedHost, is_adopted: bool) -> None:
        raise NotTried("it needs a machine of someone else's to take apart")

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)

    def apply(self, **change: Any) -> None:
        """Make a change. Where devices cannot be hot-plugged, the host is switched off for it."""
        self.make_change(HostChange(**{"power_cycle": not self.capabilities.hot_plug, **change}))

    def on(self, host: str) -> set[str]:
        return {d.ref for d in self.observe().devices if d.attached_to == host and not d.built_in}

    def release(self, host: str, **more: Any) -> None:
        self.apply(host=host, detach=tuple(sorted(self.on(host))), release=True, **more)

    def facts(self, seen: Observation) -> Mapping[str, object]:
        """What a check must leave as it found it, by the ref of each part."""
        parts: dict[str, object] = {f"host {host.ref}": host for host in seen.hosts}
        parts |= {device.ref: device for device in seen.devices}
        return parts | {"the rest of the fabric": seen}

    def expect_on(self, host: str, devices: set[str]) -> None:
        shown = self.on(host)
        expect(shown == devices, f"the fabric shows {sorted(shown)}, and not {sorted(devices)}")

    def expect_as_found(self) -> None:
        before, now = self.facts(self.start), self.facts(self.observe())
        for part in {**before, **now}:
            old, new = before.get(part), now.get(part)
            expect(old == new, f"{part} was {old}, and is now {new}")
