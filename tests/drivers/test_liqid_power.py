"""Power and peer-to-peer on a Liqid director, which takes its time and does not say what worked."""

import pytest

from rackweave.simulator.wire import routes
from tests.support.api import SETTLE, chassis, eventually, lines, names, refused
from tests.support.director import answer_instead, changes
from tests.support.marks import on_sqlite

pytestmark = on_sqlite


@pytest.fixture
def director(simulate):
    return simulate(topology=chassis(4))


def has_p2p(director):
    return director.hardware.wiring.has_p2p(director.hardware.machine("host-1"))


def switch(director, verb):
    machine = director.hardware.machine("host-1")
    director.call("PUT", f"power/{verb}/{machine.group}/{machine.id}")


def test_devices_move_once_the_host_is_off_and_peer_to_peer_is_set_once_it_is_on(
    api, director, monkeypatch
):
    director.register(api, hot_plug=False).raise_for_status()
    director.configure(power_seconds=0.1)
    wiring, find, was_off = director.server.fabric.wiring, routes.find, []

    def note_power(method, path):
        if path == "relate/gpu":
            was_off.append(bool(wiring.switched_off))
        return find(method, path)

    monkeypatch.setattr(routes, "find", note_power)

    assert (api.compose(allow_power_cycle=True)["state"], has_p2p(director)) == ("ready", True)
    assert (api.resize("big", lines(gpu=3))["state"], has_p2p(director)) == ("ready", True)
    assert was_off == [True] * 3


@pytest.mark.parametrize("trouble", [{"power_seconds": 3600}, {"hides_power": True}])
def test_no_device_moves_unless_the_director_shows_that_the_host_is_off(api, director, trouble):
    director.register(api, hot_plug=False, power_off_seconds=0.05).raise_for_status()
    director.configure(**trouble)

    node = api.compose(allow_power_cycle=True)

    assert (node["state"], "does not show it as off" in node["reason"]) == ("failed", True)
    assert "POST relate/gpu" not in director.calls
    assert (director.hardware.is_untouched(), director.hardware.wiring.switched_off) == (
        True,
        set(),
    )


def test_a_director_that_refuses_every_power_call_is_left_as_it_was(api, director):
    director.register(api, hot_plug=False).raise_for_status()
    director.configure(faults=[{"call": "set_power", "times": None}])

    assert api.compose(allow_power_cycle=True)["state"] == "failed"
    assert director.hardware.is_untouched()


def test_an_admin_can_say_that_the_director_does_not_show_power(api, director):
    waits = {"power_off_seconds": 0, "power_on_seconds": 0}
    director.register(api, hot_plug=False, shows_power=False, **waits).raise_for_status()
    director.configure(hides_power=True)

    assert (api.compose(allow_power_cycle=True)["state"], has_p2p(director)) == ("ready", True)


def test_a_host_whose_bmc_the_director_does_not_know_is_never_switched_off(api, director):
    director.configure(hosts_without_bmc=["host-1"])
    director.register(api, hot_plug=False).raise_for_status()

    reply = api.try_compose(host="host-1", allow_power_cycle=True)

    assert "cannot switch it off" in refused(reply, 409, "insufficient_capacity")["detail"]
    assert api.compose(allow_power_cycle=True)["nodes"][0]["host"] == "host-2"

    before = len(director.calls)
    director.configure(hosts_without_bmc=["host-2"])
    assert "no BMC settings for pcpu1" in api.resize("big", lines(gpu=3))["reason"]
    director.configure(hosts_without_bmc=["host-1", "host-2"])
    assert "cannot switch it off" in api.resize("big", lines(gpu=3))["reason"]
    assert changes(director, before) == []
    assert not api.get("fabrics/pod")["capabilities"]["power"]
    assert "simulated-bmc-password" not in str(api.snapshot())


def test_peer_to_peer_is_set_again_after_someone_else_restarts_the_host(api, director):
    director.register(api).raise_for_status()
    node = api.compose()

    switch(director, "shutdown")
    api.post("fabrics/pod/discover", wait=SETTLE)

    assert not api.until("compositions/big", reason="pcpu0 is off")["p2p"]
    switch(director, "start")
    again = api.until("compositions/big", "ready")
    assert (again["p2p"], has_p2p(director), names(again)) == (True, True, names(node))


def test_a_flag_that_was_set_with_one_gpu_is_set_again_when_the_node_has_two(api, director):
    director.configure(foreign_machines={"host-1": ["gpu0"]})
    director.call("POST", "machine/p2p", {**director.get("machine")[0], "p2p": "on"})
    director.register(api).raise_for_status()
    assert not api.post("adoptions", {"name": "big", "host": "host-1"}, wait=SETTLE)["p2p"]

    body = {"devices": lines(gpu=2), "p2p": True}
    grown = api.call("PATCH", "compositions/big", body, wait=SETTLE)

    assert (grown["state"], grown["p2p"], has_p2p(director)) == ("ready", True, True)


def test_a_flag_that_does_not_take_is_set_again(api, director, monkeypatch):
    director.register(api).raise_for_status()
    with monkeypatch.context() as patch:
        answer_instead(patch, lambda path: path == "machine/p2p", lambda *_: [])
        node = api.start_composing()
        assert "still shows it off" in api.held_up(node)["reason"]
        eventually(lambda: director.calls.count("POST machine/p2p") > 1)

    assert (api.settled(node)["state"], has_p2p(director)) == ("ready", True)


def test_a_rollback_ends_although_too_few_gpus_are_left_for_peer_to_peer(api, simulate):
    director = simulate(topology=chassis(3))
    director.register(api).raise_for_status()
    api.compose(devices=[{"device": "gpu0"}, {"device": "gpu2"}])
    director.configure(topology=chassis(2), faults=[{"call": "connect"}])
    api.post("fabrics/pod/discover", wait=SETTLE)

    node = api.resize("big", lines(gpu=2))

    assert (node["state"], node["p2p"]) == ("degraded", False)
