import pytest

from rackweave.drivers.conformance import DriverConformance
from rackweave.drivers.liqid import LiqidDriver
from rackweave.drivers.mock import MockDriver
from tests.support.api import chassis


def shared_fabric():
    topology = chassis(5, hosts=3)
    topology["devices"].append({"kind": "nvme", "model": "drive", "switch": "tor"})
    return {"topology": topology, "foreign_machines": {"host-3": ["gpu3", "gpu4"]}}


class TestMock(DriverConformance):
    driver_class = MockDriver

    @pytest.fixture
    def config(self):
        return {**shared_fabric(), "reprogram_seconds": 0.001}


class TestLiqid(DriverConformance):
    driver_class = LiqidDriver

    @pytest.fixture
    def config(self, simulate):
        return {"url": simulate(**shared_fabric()).url, "pace_seconds": 0, "power_off_seconds": 0}
