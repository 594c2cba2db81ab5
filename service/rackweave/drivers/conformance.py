"""The tests that every driver must pass. They need pytest, and change the fabric they are given.

    class TestMyDriver(DriverConformance):
        driver_class = MyDriver

        @pytest.fixture
        def config(self):
            return {"url": ...}

The fabric must have two free hosts; three free GPUs and a free drive that both can reach; and a
third host to which someone else has attached two GPUs. The checks themselves are in `checks.py`.
"""

import json
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pytest

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.drivers.attempts import MAX_ATTEMPTS
from rackweave.drivers.base import FabricDriver, HostChange, Observation, ObservedHost
from rackweave.drivers.checks import CHECKS
from rackweave.drivers.credentials import SecretRef
from rackweave.drivers.errors import ChangeRefused, DriverError, Interrupted
from rackweave.drivers.harness import Harness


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


class DriverHarness(Harness):
    """A fabric under test. Each call gets a new driver, as it might after a restart."""

    def __init__(
        self, driver_class: type[FabricDriver[Any]], config: dict[str, Any], context: TestContext
    ) -> None:
        self._class = driver_class
        self._config = driver_class.config_model.model_validate(config)
        self.context = context
        with self.driver() as driver:
            self.start = driver.observe()
            self.capabilities = driver.capabilities()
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
        self.devices, self.erasable = (*self.gpus[:3], self.drive), (self.drive,)

    def driver(self) -> closing[FabricDriver[Any]]:
        return closing(self._class(self._config, self.context))

    def observe(self) -> Observation:
        with self.driver() as driver:
            return driver.observe()

    def make_change(self, change: HostChange) -> None:
        with self.driver() as driver:
            driver.observe()
            driver.apply(change)

    def cut_short(self, change: HostChange, pauses: int) -> bool:
        with self.driver() as driver:
            driver.observe()
            self.context.pauses_left = pauses
            try:
                driver.apply(change)
            except Interrupted:
                return False
            finally:
                self.context.pauses_left = None
        return True

    def erase(self, drive: str) -> None:
        with self.driver() as driver:
            driver.observe()
            driver.erase(drive)

    def adopt(self, host: ObservedHost, is_adopted: bool) -> None:
        self.context.adopted = {host.ref: host.machine} if is_adopted else {}


class _WithHarness:
    driver_class: ClassVar[type[FabricDriver[Any]]]

    @pytest.fixture
    def context(self) -> TestContext:
        """Override it to supply `secrets`."""
        return TestContext()

    @pytest.fixture
    def harness(self, config: dict[str, Any], context: TestContext) -> DriverHarness:
        return DriverHarness(self.driver_class, config, context)


class UnconfirmedEraseConformance(_WithHarness):
    """For a driver that can erase. Here `config` names a fabric that never confirms an erase.

    The fixture `erases` is a function that says how many erases the fabric has been sent.
    """

    def test_an_erase_is_given_up_after_a_few_attempts_and_can_then_be_asked_for_again(
        self, harness: DriverHarness, erases: Callable[[], int]
    ) -> None:
        for _ in range(2):
            before = erases()
            for _ in range(1000):
                with pytest.raises(DriverError) as raised:
                    harness.erase(harness.drive)
                assert 0 < erases() - before <= MAX_ATTEMPTS
                if isinstance(raised.value, ChangeRefused):
                    break
                time.sleep(0.01)
            else:
                pytest.fail("the erase is never given up")


class DriverConformance(_WithHarness):
    @pytest.mark.parametrize("name", [n for n, check in CHECKS.items() if not check.capability])
    def test_it_keeps_the_contract(self, harness: DriverHarness, name: str) -> None:
        if name != "interruption" or harness.capabilities.hot_plug:
            CHECKS[name].run(harness)

    def test_it_can_do_what_it_declares(self, harness: DriverHarness) -> None:
        can = harness.capabilities
        for check in CHECKS.values():
            if check.capability and getattr(can, check.capability):
                check.run(harness)
        if can.p2p and can.power:  # Peer-to-peer must also outlast the host's restart.
            harness.capabilities = can.model_copy(update={"hot_plug": False})
            CHECKS["p2p"].run(harness)
        if not can.erase:
            with pytest.raises(ChangeRefused):
                harness.erase(harness.drive)
