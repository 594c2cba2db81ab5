"""Trials through the real drivers: on the Liqid simulator, and on a Redfish service."""

import pytest

from tests.drivers.test_conformance import shared_fabric
from tests.support.marks import on_sqlite
from tests.support.redfish_fabrics import Blocks, Zones
from tests.support.redfish_http import connect_fixture, error  # noqa: F401
from tests.support.trials import checks_that, run_trial

pytestmark = [on_sqlite, pytest.mark.system]

ALL = {"erase": ["nvme0"], "allow_power_cycle": True}


def test_a_director_passes_and_its_other_tenant_is_untouched(api, simulate):
    director = simulate(**shared_fabric())
    director.register(api, power_off_seconds=0)

    trial = run_trial(api, **ALL)

    assert (trial["state"], set(trial["capabilities"].values())) == ("passed", {"passed"})
    assert director.hardware.machine("host-1") is None
    assert director.hardware.devices_on("host-3") == {"gpu3", "gpu4"}
    assert director.drives["nvme0"]["erasures"] == 1
    assert api.devices_in("free") == ["gpu0", "gpu1", "gpu2", "nvme0"]


def test_a_director_that_refuses_a_shutdown_and_forgets_its_erases_is_found_out(api, simulate):
    faults = [{"call": "set_power"}]
    director = simulate(**shared_fabric(), faults=faults, forgets_erases=True)
    director.register(api, power_off_seconds=0)

    trial = run_trial(api, "gpu0", "nvme0", **ALL)

    assert checks_that("failed", trial) == {"power", "erase"}
    can = api.get("fabrics/pod")["capabilities"]
    assert (can["power"], can["erase"], can["hot_plug"]) == (False, False, True)
    assert director.hardware.machine("host-1") is None
    assert api.devices_in("held") == ["nvme0"]


def register(api, connect, service):
    config = connect(service, observe=False).config
    api.post("fabrics", {"name": "pod", "driver": "redfish", "config": config})
    api.call("PATCH", "hosts/host-1", {"agentless": True})


@pytest.mark.parametrize("style", [Zones, Blocks])
def test_a_redfish_service_passes_and_keeps_its_held_drive(api, connect, style):
    register(api, connect, service := style())

    trial = run_trial(api, "gpu-1", "gpu-2", "drive-1")

    assert (trial["state"], trial["simulated"]) == ("passed", False)
    assert {"hot_plug", "swap", "isolation", "interruption"} <= checks_that("passed", trial)
    assert set(service.history) <= {"move", "delete"}
    assert (service.on_host("host-1"), service.on_host("host-3")) == (set(), {"gpu-4", "gpu-5"})
    assert api.devices_in("held") == ["drive-1"]


def test_a_service_that_changes_only_hosts_that_are_off_loses_hot_plug(api, connect):
    register(api, connect, service := Zones())
    system = service.documents["/redfish/v1/Systems/host-1"]
    refusal = error(400, "ActionNotSupported")
    service.on("PATCH", "zone-1", lambda _: system["PowerState"] == "On" and refusal, times=1000)

    trial = run_trial(api, "gpu-1", "gpu-2", allow_power_cycle=True)

    assert checks_that("failed", trial) == {"hot_plug"}
    assert {"power", "swap"} <= checks_that("passed", trial)
    assert (system["PowerState"], service.on_host("host-1")) == ("On", set())
    assert "needs allow_power_cycle" in api.try_compose(host="host-1").json()["detail"]
