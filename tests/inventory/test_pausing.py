"""A fabric that an admin has paused."""

import pytest

from tests.support import cli as command
from tests.support.api import SETTLE, eventually, lines, refused, with_drives
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, PlayedAgent

PAUSED = "fabric pod is paused"


def test_a_paused_fabric_is_observed_and_not_changed_until_it_is_resumed(api, hardware):
    api.add_fabric(topology=with_drives(4))
    old = api.compose("old", lines(gpu=1, nvme=1))
    api.compose("fragile", lines(gpu=1), auto_repair=True)
    assert api.pause()["paused"]
    wiring = hardware.wiring

    api.release("old", wait=0)
    queued = api.start_composing("next", queue=True)
    api.configure(failed_devices=["gpu1"])

    api.until("compositions/old", "releasing", PAUSED)
    assert PAUSED in refused(api.try_compose(), 409, "insufficient_capacity")["detail"]
    assert PAUSED in refused(api.try_volume(), 409, "wrong_state")["detail"]
    refused(api.attempt("POST", "compositions/fragile/repair"), 409, "wrong_state")
    assert api.differences() == {
        ("change_pending", "old"): True,
        ("degraded", "fragile"): True,
        ("queued", "next"): False,
    }
    assert hardware.wiring.machines == wiring.machines

    assert not api.pause(False)["paused"]

    assert [api.settled(one)["state"] for one in (old, queued)] == ["released", "ready"]
    api.until("compositions/fragile", "ready")
    assert api.differences() == {}
    assert {"fabric.paused", "fabric.resumed"} <= {*api.actions(subject="pod")}


@on_sqlite
def test_new_work_goes_to_the_fabrics_that_are_not_paused(pod):
    pod.add_fabric("other")
    pod.pause()

    assert pod.compose()["nodes"][0]["fabric"] == "other"


@pytest.mark.system
@on_sqlite
def test_a_pause_runs_down_neither_a_lease_nor_the_time_for_a_change(serve):
    api = serve(compose_timeout_seconds=3)
    api.add_fabric()
    api.compose("leased", lease_seconds=3600)
    api.configure(foreign_edit=True)
    late = api.start_composing("late")
    api.pause()
    api.post("compositions/leased/renew", {"lease_seconds": 3})
    api.configure(foreign_edit=False)

    eventually(lambda: ("expiring", "leased") in api.differences())
    api.post("fabrics/pod/discover", wait=SETTLE)
    assert api.get("compositions/leased")["state"] == "ready"
    assert api.get("compositions/late")["state"] == "composing"

    api.pause(False)

    assert api.settled(late)["state"] == "ready"
    eventually(lambda: "composition.released" in api.actions(subject="leased"))
    assert "composition.expiring" in api.actions(subject="leased")


def test_benchmarks_and_volumes_wait_for_a_paused_fabric(api):
    api.add_fabric(topology=with_drives(4))
    api.compose()
    api.volume()
    agent = PlayedAgent(api.as_agent())
    api.pause()

    run, attachment = api.benchmark(), api.attach("big", wait=0)

    assert (agent.take(), run["reason"]) == (None, "waiting for fabric pod to be resumed")
    assert api.differences() == {("storage_pending", "data"): True}
    api.pause(False)
    assert agent.take(wait=SETTLE)["benchmark_id"] == run["id"]
    api.until(f"volumes/data/attachments/{attachment['id']}", "attached")


@pytest.mark.system
def test_a_sweep_waits_for_a_paused_fabric_and_skips_nothing(pod):
    crew = Crew(pod)
    sweep = pod.sweep(gpus=[1, 2])
    first = crew.start()
    pod.pause()
    crew.finish(first)

    pod.until(f"sweeps/{sweep['id']}", "running", "its fabric is paused")
    pod.pause(False)

    assert [point["state"] for point in crew.see_through(sweep)["points"]] == ["succeeded"] * 2


def test_forgetting_needs_a_pause_and_leaves_the_machine_to_be_adopted(
    pod, hardware, monkeypatch, capsys
):
    cli = command.connected(pod, monkeypatch, capsys)
    pod.compose(devices=lines(gpu=2, nvme=1))
    assert "is not paused" in cli("fabric forget big", expect=6).err

    assert cli("fabric pause pod").out == "paused pod\n"
    cli("fabric forget big")

    assert "has gpu0, gpu1, nvme0, which no composition holds" in cli("fabric differences pod").out
    cli("adopt again --host host-1")
    assert not cli("fabric resume pod --json").json["paused"]
    assert pod.get("compositions/again")["state"] == "ready"
    assert hardware.devices_on("host-1") == {"gpu0", "gpu1", "nvme0"}
    pod.release("again")
    assert pod.post("devices/nvme0/erase", wait=SETTLE)["state"] == "free"
    assert hardware.is_untouched()


@on_sqlite
@pytest.mark.system
def test_forgetting_an_array_ends_its_volumes_and_frees_no_drive(api):
    api.add_fabric(topology=with_drives(3))
    api.compose()
    volume = api.volume()
    api.attach("big")
    (holder,) = api.items("compositions", project="(storage)")
    api.pause()

    api.post(f"compositions/{holder['id']}/forget")
    api.pause(False)

    assert api.get(f"volumes/{volume['id']}")["state"] == "deleted"
    assert api.devices_in("foreign") == ["nvme0", "nvme1", "nvme2"]
    assert api.release()["state"] == "released"
