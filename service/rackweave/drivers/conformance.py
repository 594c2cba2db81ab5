"""The tests that every driver must pass. They need pytest, and change the fabric they are given.

    class TestMyDriver(DriverConformance):
        driver_class = MyDriver

        @pytest.fixture
        def config(self):
            return {"url": ...}

The fabric must have two free hosts; three free GPUs and a free drive that both can reach; and a
third host to which someone else has attached two GPUs.
"""

import json
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pytest

from rackweave.domain.inventory.inventory import Capabilities, DeviceKind
from rackweave.drivers.attempts import MAX_ATTEMPTS
from rackweave.drivers.base import FabricDriver, HostChange, Observation
from rackweave.drivers.credentials import SecretRef
from rackweave.drivers.errors import ChangeRefused, DriverError, Interrupted, StillWorking


@dataclass
class TestContext:
    """A `DriverContext` with no server behind it."""

    __test__ = False

    fabric_name: str = "conformance"
    adopted: dict[str, str | None] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict)
    """Values by reference, such as `env:PASSWORD`."""
    pauses_left: int | None = None
    """How many more calls of `pause` succeed before it raises `Interrupted`. None: all."""
    _state: str = "{}"

    def secret(self, reference: SecretRef) -> str:
        return self.secrets[reference.root]

    def pause(self, seconds: float = 0) -> None:
        if self.pauses_left is not None:
            if self.pauses_left == 0:
                raise Interrupted("the lease is lost")
            self.pauses_left -= 1
        time.sleep(seconds)

    def recall(self) -> dict[str, Any]:
        return dict(json.loads(self._state))

    def remember(self, state: dict[str, Any]) -> None:
        self._state = json.dumps(state)


class Rig:
    """A fabric under test. Each call gets a new driver, as it might after a restart."""

    def __init__(
        self, driver_class: type[FabricDriver[Any]], config: dict[str, Any], context: TestContext
    ) -> None:
        self._class = driver_class
        self._config = driver_class.config_model.model_validate(config)
        self.context = context
        with self.driver() as driver:
            self.start = driver.observe()
            self.capabilities: Capabilities = driver.capabilities()
        busy = {device.attached_to for device in self.start.devices if not device.built_in}
        self.hosts = [h.ref for h in self.start.hosts if not h.foreign and h.ref not in busy]
        self.other_host = next(host for host in self.start.hosts if host.ref in busy)
        free = [
            device
            for device in self.start.devices
            if not (device.attached_to or device.foreign)
            and (device.reachable_from is None or device.reachable_from >= set(self.hosts[:2]))
        ]
        self.gpus = tuple(device.ref for device in free if device.kind is DeviceKind.GPU)
        self.drive = next(device.ref for device in free if device.kind is DeviceKind.NVME)

    def driver(self) -> closing[FabricDriver[Any]]:
        return closing(self._class(self._config, self.context))

    def observe(self) -> Observation:
        with self.driver() as driver:
            return driver.observe()

    def apply(self, **change: Any) -> None:
        with self.driver() as driver:
            driver.observe()
            driver.apply(HostChange(**change))

    def erase(self, drive: str) -> None:
        with self.driver() as driver:
            driver.observe()
            driver.erase(drive)

    def on(self, host: str) -> set[str]:
        return {d.ref for d in self.observe().devices if d.attached_to == host and not d.built_in}

    def release(self, host: str, **more: Any) -> None:
        self.apply(host=host, detach=tuple(self.on(host)), release=True, **more)


def _still_working(driver: FabricDriver[Any], drive: str) -> bool:
    try:
        driver.erase(drive)
    except StillWorking:
        return True
    return False


class _WithRig:
    driver_class: ClassVar[type[FabricDriver[Any]]]

    @pytest.fixture
    def context(self) -> TestContext:
        """Override it to supply `secrets`."""
        return TestContext()

    @pytest.fixture
    def rig(self, config: dict[str, Any], context: TestContext) -> Rig:
        return Rig(self.driver_class, config, context)


class UnconfirmedEraseConformance(_WithRig):
    """For a driver that can erase. Here `config` names a fabric that never confirms an erase.

    The fixture `erases` is a function that says how many erases the fabric has been sent.
    """

    def test_an_erase_is_given_up_after_a_few_attempts_and_can_then_be_asked_for_again(
        self, rig: Rig, erases: Callable[[], int]
    ) -> None:
        for _ in range(2):
            before = erases()
            for _ in range(1000):
                with pytest.raises(DriverError) as raised:
                    rig.erase(rig.drive)
                assert 0 < erases() - before <= MAX_ATTEMPTS
                if isinstance(raised.value, ChangeRefused):
                    break
                time.sleep(0.01)
            else:
                pytest.fail("the erase is never given up")


class DriverConformance(_WithRig):
    def test_observing_is_consistent_and_changes_nothing(self, rig: Rig) -> None:
        seen = rig.observe()
        hosts, switches = {h.ref for h in seen.hosts}, {s.name for s in seen.switches}

        assert seen == rig.start
        assert len({h.name for h in seen.hosts}) == len(hosts) == len(seen.hosts)
        assert len({d.ref for d in seen.devices}) == len(seen.devices)
        assert len({d.name for d in seen.devices}) == len(seen.devices)
        assert {d.attached_to for d in seen.devices} <= {None, *hosts}
        assert {d.switch for d in seen.devices} | {s.parent for s in seen.switches} <= {
            None,
            *switches,
        }

    def test_what_is_attached_shows_and_a_release_leaves_no_trace(self, rig: Rig) -> None:
        host, devices = rig.hosts[0], (*rig.gpus[:2], rig.drive)

        rig.apply(host=host, attach=devices)

        seen = rig.observe()
        assert rig.on(host) == set(devices)
        assert not any(d.foreign for d in seen.devices if d.ref in devices)
        assert not any(h.foreign for h in seen.hosts if h.ref == host)
        rig.release(host)
        assert rig.observe() == rig.start

    def test_one_change_adds_and_removes_and_is_safe_to_repeat(self, rig: Rig) -> None:
        host, (first, second, third, *_) = rig.hosts[0], rig.gpus
        rig.apply(host=host, attach=(first, second))

        for _ in range(2):
            rig.apply(host=host, attach=(third,), detach=(first,))
            assert rig.on(host) == {second, third}

    def test_a_change_leaves_alone_what_it_does_not_name(self, rig: Rig) -> None:
        first, second = rig.hosts[:2]
        theirs = rig.on(rig.other_host.ref)
        rig.apply(host=first, attach=rig.gpus[:2])
        rig.apply(host=second, attach=rig.gpus[2:3])

        rig.apply(host=first, detach=rig.gpus[:1], release=True)

        assert (rig.on(first), rig.on(second)) == ({rig.gpus[1]}, {rig.gpus[2]})
        assert rig.on(rig.other_host.ref) == theirs

    def test_a_device_that_another_host_has_is_refused(self, rig: Rig) -> None:
        with pytest.raises(ChangeRefused):
            rig.apply(host=rig.hosts[0], attach=(min(rig.on(rig.other_host.ref)),))

        rig.release(rig.hosts[0])
        assert rig.observe() == rig.start

    def test_releasing_what_is_not_ours_does_nothing(self, rig: Rig) -> None:
        for host in (rig.hosts[0], rig.other_host.ref, "a host that is gone"):
            rig.apply(host=host, release=True)

        assert rig.observe() == rig.start

    def test_an_adopted_machine_can_be_changed_and_released(self, rig: Rig) -> None:
        host, before = rig.other_host.ref, rig.on(rig.other_host.ref)
        rig.context.adopted[host] = rig.other_host.machine
        assert not any(d.foreign for d in rig.observe().devices if d.ref in before)

        rig.apply(host=host, detach=(min(before),))
        assert rig.on(host) == before - {min(before)}
        rig.release(host)

        rig.context.adopted.clear()
        seen = rig.observe()
        assert not any(d.foreign or d.attached_to for d in seen.devices if d.ref in before)
        assert not any(h.foreign for h in seen.hosts if h.ref == host)

    def test_a_change_cut_short_anywhere_can_be_finished_or_undone(self, rig: Rig) -> None:
        host, devices = rig.hosts[0], rig.gpus[:2]
        for allowed in range(1000):
            with rig.driver() as driver:
                driver.observe()
                rig.context.pauses_left = allowed
                try:
                    driver.apply(HostChange(host=host, attach=devices))
                except Interrupted:
                    finished = False
                else:
                    finished = True
                rig.context.pauses_left = None
            if allowed == 0:
                assert not finished, "the driver must call pause() before it changes anything"
                assert rig.observe() == rig.start
            if allowed % 2:
                rig.apply(host=host, attach=tuple(set(devices) - rig.on(host)))
                assert rig.on(host) == set(devices)
            rig.release(host)
            assert rig.observe() == rig.start
            if finished:
                return
        pytest.fail("the change never ends")

    def test_a_drive_that_a_host_has_is_not_erased(self, rig: Rig) -> None:
        rig.apply(host=rig.hosts[0], attach=(rig.drive,))

        with pytest.raises(ChangeRefused):
            rig.erase(rig.drive)

        rig.release(rig.hosts[0])

    def test_it_can_do_what_it_declares(self, rig: Rig) -> None:
        host, can = rig.hosts[0], rig.capabilities

        rig.apply(host=host, attach=(*rig.gpus[:2], rig.drive), p2p=can.p2p, power_cycle=can.power)

        assert [h.p2p for h in rig.observe().hosts if h.ref == host] == [can.p2p]
        rig.release(host, power_cycle=can.power)
        with rig.driver() as driver:
            driver.observe()
            if can.erase:
                while _still_working(driver, rig.drive):
                    time.sleep(0.1)
            else:
                with pytest.raises(ChangeRefused):
                    driver.erase(rig.drive)
        assert rig.observe() == rig.start
