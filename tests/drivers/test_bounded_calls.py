"""No erase or shutdown is repeated without a limit, even if each call gets a new driver."""

from contextlib import suppress

import pytest

from rackweave.drivers import ChangeRefused, DriverError, StillWorking
from rackweave.drivers.conformance import DriverHarness, TestContext, UnconfirmedEraseConformance
from rackweave.drivers.liqid import LiqidDriver
from rackweave.drivers.redfish import RedfishDriver
from tests.drivers.test_conformance import shared_fabric
from tests.support.redfish_fabrics import Zones
from tests.support.redfish_http import connect_fixture, error  # noqa: F401
from tests.support.redfish_service import SYSTEMS

QUICK = {"pace_seconds": 0, "power_off_seconds": 0}


class TestLiqid(UnconfirmedEraseConformance):
    driver_class = LiqidDriver

    @pytest.fixture(
        params=[
            {"forgets_erases": True},
            {"faults": [{"call": "erase", "effect": "lose_reply", "times": None}]},
        ],
        ids=["404", "lost reply"],
    )
    def director(self, simulate, request):
        return simulate(**shared_fabric(), **request.param)

    @pytest.fixture
    def config(self, director):
        return {"url": director.url, **QUICK}

    @pytest.fixture
    def erases(self, director):
        return lambda: director.drives["nvme0"]["erasures"]


class TestRedfish(UnconfirmedEraseConformance):
    driver_class = RedfishDriver

    @pytest.fixture
    def fabric(self):
        fabric = Zones()
        fabric.reply_to("POST", "SecureErase", error(500, "InternalError"))
        return fabric

    @pytest.fixture
    def config(self, connect, fabric):
        return connect(fabric, observe=False).config

    @pytest.fixture
    def erases(self, fabric):
        return lambda: len(fabric.writes())


def test_an_erase_that_a_directors_restart_cut_short_is_made_again(simulate):
    director = simulate(**shared_fabric(), reprogram_seconds=3600)
    harness = DriverHarness(LiqidDriver, {"url": director.url, **QUICK}, TestContext())
    with pytest.raises(StillWorking):
        harness.erase(harness.drive)

    director.configure(reprogram_seconds=0, faults=[{"effect": "restart"}])
    harness.erase(harness.drive)

    assert director.drives["nvme0"]["erasures"] == 2


def test_a_redfish_erase_whose_end_is_always_seen_too_late_is_given_up(connect, monkeypatch):
    monkeypatch.setattr("rackweave.drivers.redfish.erasing._PROGRESS_VALID_SECONDS", 0)
    fabric = Zones(polls=10**6)
    client = connect(fabric, task_seconds=0.01)

    for task in "123":
        with pytest.raises(StillWorking):
            client.erase("drive-1")
        fabric.tasks[task]["polls"] = 0

    with pytest.raises(ChangeRefused, match="3 erases"):
        client.erase("drive-1")
    assert len(fabric.writes()) == 3


def test_a_liqid_host_is_shut_down_three_times_at_most_for_one_change(simulate):
    director = simulate(**shared_fabric())
    harness = DriverHarness(LiqidDriver, {"url": director.url, **QUICK}, TestContext())
    host = harness.hosts[0]
    harness.apply(host=host, attach=harness.gpus[:2])
    director.configure(faults=[{"call": "reprogram", "times": None}])

    for _ in range(3):
        with pytest.raises(ChangeRefused, match="injected"):
            harness.release(host, power_cycle=True)
    for _ in range(2):
        with pytest.raises(ChangeRefused, match="shut down 3 times"):
            harness.release(host, power_cycle=True)

    assert sum("power/shutdown" in call for call in director.calls) == 3
    director.configure(faults=[])
    harness.apply(host=host, detach=harness.gpus[:1], power_cycle=True)
    assert (harness.on(host), director.hardware.wiring.switched_off) == ({harness.gpus[1]}, set())


def test_a_redfish_host_that_stays_on_is_left_for_an_admin_to_switch_off(connect):
    fabric = Zones()
    fabric.reply_to("POST", "Reset", error(500, "InternalError"), times=3)
    client = connect(fabric)

    for _ in range(3):
        with suppress(DriverError):
            client.apply("host-1", ["gpu-1"], power_cycle=True)
    with pytest.raises(ChangeRefused, match="switch it off by hand"):
        client.apply("host-1", ["gpu-1"], power_cycle=True)
    assert len(fabric.writes()) == 3

    fabric.documents[f"{SYSTEMS}/host-1"]["PowerState"] = "Off"
    client.apply("host-1", ["gpu-1"], power_cycle=True)
    assert fabric.on_host("host-1") == {"gpu-1"}
