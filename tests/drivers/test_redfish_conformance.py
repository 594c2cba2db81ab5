"""The driver contract, and the main job through the API, for each style of Redfish fabric."""

import pytest

from rackweave.drivers.conformance import DriverConformance
from rackweave.drivers.redfish import RedfishDriver
from tests.support.api import lines, names
from tests.support.marks import on_sqlite
from tests.support.redfish_cxl import Cxl
from tests.support.redfish_fabrics import Blocks, Manifests, Nec, Zones
from tests.support.redfish_http import QuickContext, connect_fixture  # noqa: F401


class RedfishConformance(DriverConformance):
    driver_class = RedfishDriver

    @pytest.fixture
    def context(self):
        return QuickContext()

    @pytest.fixture
    def config(self, connect):
        return connect(self.fabric(), observe=False).config


class TestStandingZonesEditedAsWholeLists(RedfishConformance):
    def fabric(self):
        return Zones(login="session")


@pytest.mark.system  # One variant of each style is enough for the quick run.
class TestCreatedZonesEditedByActions(RedfishConformance):
    def fabric(self):
        return Zones(actions=True, standing=False)


class TestComposedSystemsEditedAsWholeListsThroughTasks(RedfishConformance):
    def fabric(self):
        return Blocks(polls=1)


@pytest.mark.system  # One variant of each style is enough for the quick run.
class TestExpandableSystemsEditedByActions(RedfishConformance):
    def fabric(self):
        return Blocks(actions=True, expandable=True, login="basic")


@pytest.mark.system
class TestPhysicalSystemsThatOfferNothing(RedfishConformance):
    def fabric(self):
        return Nec()


@pytest.mark.system
class TestSystemsComposedByManifests(RedfishConformance):
    def fabric(self):
        fabric = Manifests()
        fabric.offer_expand()
        return fabric


@pytest.mark.system
class TestCxlWithASlashAfterItsRoot(RedfishConformance):
    def fabric(self):
        return Cxl(login="session")


@pytest.mark.parametrize("style", [Zones, Blocks])
def test_a_fabric_is_registered_composed_on_and_released_through_the_api(api, connect, style):
    fabric = style()
    config = connect(fabric, observe=False, host_names={"host-1": "ada"}).config
    api.post("fabrics", {"name": "rack", "driver": "redfish", "config": config})
    assert sorted(api.devices_in("foreign")) == ["gpu-4", "gpu-5"]
    api.hand_over("rack")

    composition = api.compose(devices=lines(gpu=2, nvme=1), host="ada")

    assert composition["state"] == "ready"
    assert len(names(composition)) == 3
    assert fabric.on_host("host-1") == set(names(composition))

    assert api.release()["state"] == "released"
    assert fabric.on_host("host-1") == set()
    assert fabric.on_host("host-3") == {"gpu-4", "gpu-5"}
    assert fabric.history[-1] == "erase drive-1"
    assert sorted(api.devices_in("free")) == ["drive-1", "gpu-1", "gpu-2", "gpu-3"]


@pytest.mark.system
@on_sqlite
@pytest.mark.parametrize("style", [Nec, Manifests, Cxl, Zones, Blocks])
def test_a_composition_is_made_grown_shrunk_and_released_through_the_api(api, connect, style):
    fabric = style()
    config = connect(fabric, observe=False).config
    api.post("fabrics", {"name": "pod", "driver": "redfish", "config": config})
    api.hand_over()
    assert api.compose(devices=lines(gpu=1), host="host-1")["state"] == "ready"

    for wanted in ({"gpu": 3, "nvme": 1}, {"gpu": 2}):
        resized = api.resize("big", lines(**wanted))

        assert (resized["state"], len(names(resized))) == ("ready", sum(wanted.values()))
        assert fabric.on_host("host-1") == set(names(resized))

    assert api.release()["state"] == "released"
    assert (fabric.on_host("host-1"), fabric.on_host("host-3")) == (set(), {"gpu-4", "gpu-5"})
    assert api.get("hosts/host-1")["state"] == "free"
    assert {"drive-1", "gpu-1", "gpu-2", "gpu-3"} <= set(api.devices_in("free"))
