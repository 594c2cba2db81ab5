"""When a lease or an idle time runs out, the project keeps its drives for a grace period."""

import pytest

from tests.support.api import SETTLE, eventually, lines, names, refused
from tests.support.drives import NVME0, backdate, hours_until, run_out
from tests.support.marks import on_sqlite

HOUR = 3600


@pytest.fixture
def lab(pod):
    return pod.as_member("lab")


@pytest.fixture
def end_grace(api, database_url):
    return lambda name, **ago: backdate(
        database_url, api.get(f"devices/{name}"), "kept_until", **ago
    )


@pytest.mark.system
def test_the_gpus_return_at_once_and_the_project_can_have_its_drive_again(pod, lab, hardware):
    other = pod.as_member("other")

    run_out(lab, lines(gpu=16, nvme=1))

    drive = lab.get("devices/nvme0")
    assert (drive["state"], drive["kept_for"], hours_until(drive["kept_until"])) == (
        "kept",
        "lab",
        72,
    )
    assert len(pod.devices_in("free", kind="gpu")) == 16
    (told,) = lab.items("events", action="composition.drives_kept")
    assert "--device nvme0" in told["message"]
    assert [concern["kind"] for concern in lab.items("attention")] == ["drive_kept"]

    assert (other.get("devices/nvme0")["kept_for"], other.items("attention")) == (None, [])
    assert "it is kept" in other.try_compose(devices=NVME0).json()["detail"]
    assert "1 kept" in lab.try_compose(devices=lines(nvme=2)).json()["detail"]
    refused(other.attempt("POST", "devices/nvme0/erase"), 403, "forbidden")
    refused(pod.attempt("POST", "devices/nvme0/declare-blank"), 409, "wrong_state")

    again = lab.compose("again", [*lines(gpu=1), *NVME0])
    assert (again["state"], hardware.wiring.erasures) == ("ready", {})
    assert lab.get("devices/nvme0")["kept_until"] is None
    lab.release("again")
    assert hardware.wiring.erasures == {"nvme0": 1}


@pytest.mark.system
@on_sqlite
def test_an_idle_composition_keeps_its_drive_too(pod, lab, hardware):
    node = lab.compose(devices=lines(nvme=1), idle_seconds=1)

    lab.until(f"compositions/{node['id']}", "released")

    assert (pod.devices_in("kept"), hardware.wiring.erasures) == (["nvme0"], {})


@pytest.mark.system
def test_a_kept_drive_is_erased_when_its_grace_period_ends(pod, lab, end_grace, hardware):
    run_out(lab, lines(nvme=1))

    end_grace("nvme0")

    eventually(pod.everything_is_free)
    assert hardware.wiring.erasures == {"nvme0": 1}


@pytest.mark.system
def test_a_kept_drive_counts_in_the_quota_once_until_it_is_given_up(pod, lab):
    pod.call("PATCH", "projects/lab", {"quotas": [{"kind": "nvme", "count": 1}]})
    run_out(lab, lines(nvme=1))

    assert lab.get("projects/lab")["quotas"][0]["used"] == 1
    assert (
        "1 kept" in refused(lab.try_compose(devices=lines(nvme=1)), 409, "quota_exceeded")["detail"]
    )
    assert lab.post("plans", {"devices": NVME0})["nodes"]

    assert lab.post("devices/nvme0/erase", wait=SETTLE)["state"] == "free"
    assert lab.compose(devices=lines(nvme=1))["state"] == "ready"


@on_sqlite
@pytest.mark.system
def test_a_failure_to_take_it_back_leaves_it_kept(pod, lab, hardware):
    run_out(lab, lines(nvme=1))
    lab.compose(devices=lines(gpu=1))
    pod.configure(faults=[{"call": "reprogram", "times": 2}])

    assert lab.compose("again", NVME0)["state"] == "failed"
    assert lab.resize("big", [*lines(gpu=1), *NVME0])["rolled_back"]

    assert (pod.devices_in("kept"), hardware.wiring.erasures) == (["nvme0"], {})
    assert names(lab.resize("big", [*lines(gpu=1), *NVME0])) == ["gpu0", "nvme0"]


@on_sqlite
@pytest.mark.system
def test_a_project_with_no_grace_period_has_its_drives_erased_at_once(pod, lab, hardware):
    pod.call("PATCH", "projects/lab", {"drive_grace_seconds": 0})

    run_out(lab, lines(nvme=1))

    assert (pod.everything_is_free(), hardware.wiring.erasures) == (True, {"nvme0": 1})


@on_sqlite
@pytest.mark.system
def test_a_queued_request_for_its_kept_drive_outlasts_the_grace_period(
    pod, lab, end_grace, hardware
):
    run_out(lab, lines(nvme=1))
    pod.compose("all", lines(gpu=16))
    rival = pod.start_composing("rival", lines(nvme=2), queue=True, priority=1)
    waiting = lab.start_composing("again", [*lines(gpu=1), *NVME0], queue=True)

    end_grace("nvme0")
    eventually(lambda: hours_until(pod.get("devices/nvme0")["kept_until"]) == 1)
    pod.release("all")

    assert names(lab.until(f"compositions/{waiting['id']}", "ready"), "nvme") == ["nvme0"]
    assert (pod.get(f"compositions/{rival['id']}")["state"], hardware.wiring.erasures) == (
        "queued",
        {},
    )


@on_sqlite
@pytest.mark.system
def test_the_queue_expects_a_drive_only_after_the_grace_period(pod, lab, end_grace):
    lab.compose("holder", lines(nvme=1), lease_seconds=2 * HOUR)
    waiting = pod.start_composing("both", lines(nvme=2), queue=True)
    assert hours_until(waiting["expected_start"]) == 74
    # Its lease would end in time, but the drive that it then keeps would not be free.
    refused(
        lab.try_compose(devices=lines(nvme=1), lease_seconds=3 * HOUR), 409, "insufficient_capacity"
    )

    lab.post("compositions/holder/renew", {"lease_seconds": 1})
    eventually(lambda: pod.devices_in("kept"))
    eventually(lambda: hours_until(pod.get("compositions/both")["expected_start"]) == 72)
    end_grace("nvme0")

    pod.until("compositions/both", "ready")


@on_sqlite
@pytest.mark.system
def test_time_in_which_the_project_could_not_ask_for_its_drive_does_not_count(pod, lab, end_grace):
    run_out(lab, lines(nvme=1))
    pod.pause()
    end_grace("nvme0")
    pod.pause(False)
    assert hours_until(pod.get("devices/nvme0")["kept_until"]) == 72

    end_grace("nvme0", hours=5)  # As if no server had run since before then.

    eventually(lambda: hours_until(pod.get("devices/nvme0")["kept_until"]) == 72)


@on_sqlite
@pytest.mark.system
def test_a_time_that_was_promised_is_not_brought_forward(pod, lab):
    run_out(lab, lines(nvme=1))
    pod.call("PATCH", "projects/lab", {"drive_grace_seconds": 0})
    pod.configure(faults=[{"call": "reprogram"}])

    assert lab.compose("again", NVME0)["state"] == "failed"

    assert hours_until(pod.get("devices/nvme0")["kept_until"]) == 72


@on_sqlite
def test_a_repair_keeps_the_drive_that_it_replaces(pod, hardware):
    pod.compose(devices=lines(gpu=1, nvme=1), auto_repair=True)

    pod.configure(failed_devices=["nvme0"], delay_seconds=0.1)
    pod.configure(failed_devices=[], delay_seconds=0)

    assert names(pod.get("compositions/big", wait=SETTLE)) == ["gpu0", "nvme1"]
    assert (pod.devices_in("kept"), hardware.wiring.erasures) == (["nvme0"], {})
