"""A trial on the mock fabric: what it reports, what it may do, and what it leaves behind."""

from datetime import UTC, datetime, timedelta

import pytest

from rackweave.control.operations import backups
from rackweave.drivers.checks import CHECKS
from rackweave.settings import ServerSettings
from tests.conftest import serving
from tests.support import cli as commands
from tests.support.api import Api, blamed, eventually, lines, names, refused, with_drives
from tests.support.console import Browser
from tests.support.fake_host import FakeHost
from tests.support.marks import on_sqlite
from tests.support.processes import free_port
from tests.support.trials import checks_that, ended, held_up, run_trial, start_trial, try_trial

NEEDS_OTHERS = {"taken_device", "adoption"}


@pytest.fixture
def rack(api):
    api.add_fabric(topology=with_drives(2, hosts=3), drives_with_data=["nvme1"])
    return api


def stuck_trial(api, *devices):
    """A trial whose first change waits for another tenant's edit."""
    api.configure(foreign_edit=True)
    return held_up(api, start_trial(api, *devices), "allow an edit")


def test_a_trial_runs_the_suite_times_its_steps_and_touches_nothing_else(rack, hardware):
    rack.configure(foreign_machines={"host-3": ["gpu7"]})
    ours = rack.compose(devices=[{"device": "gpu6"}], host="host-2")

    trial = run_trial(rack, erase=["nvme0"], allow_power_cycle=True)

    assert (trial["state"], trial["reason"], trial["simulated"]) == ("passed", None, True)
    assert checks_that("passed", trial) == CHECKS.keys() - NEEDS_OTHERS
    assert checks_that("not_tried", trial) == NEEDS_OTHERS
    assert rack.get("fabrics/pod")["trial_results"] == trial["capabilities"]
    steps = {step["action"]: step for step in trial["steps"]}
    assert {"observe", "attach", "release", "erase", "attach, switching power"} <= steps.keys()
    assert all(0 <= s["median_seconds"] <= s["longest_seconds"] for s in steps.values())
    assert [hardware.devices_on(f"host-{n}") for n in (1, 2, 3)] == [set(), {"gpu6"}, {"gpu7"}]
    assert not hardware.wiring.switched_off
    assert rack.settled(ours)["state"] == "ready"
    assert rack.get("hosts/host-1")["state"] == rack.get("devices/nvme0")["state"] == "free"
    actions = rack.actions(subject="pod")
    assert actions[-2:] == ["fabric.trial_started", "fabric.trial_passed"]


@on_sqlite
def test_unasked_it_erases_nothing_switches_nothing_off_and_trusts_no_drive(rack, hardware):
    forbidden = [{"call": call, "times": None} for call in ("erase", "set_power")]
    rack.configure(faults=forbidden)

    trial = run_trial(rack, "nvme0", "nvme1")

    assert trial["state"] == "passed"
    assert not {"erase", "set_power"} & hardware.wiring.calls.keys()
    assert trial["capabilities"] == dict.fromkeys(["power", "p2p", "erase"], "not_tried") | {
        "hot_plug": "passed"
    }
    assert rack.get("fabrics/pod")["capabilities"]["erase"]
    assert rack.devices_in("held") == ["nvme0", "nvme1"]
    assert trial["warnings"] == ["nvme0 is held, because a host has had it during a trial"]
    assert "nvme1" in hardware.wiring.with_data


def test_a_capability_that_failed_is_not_used_until_a_later_trial_passes_it(rack, hardware):
    rack.configure(faults=[{"call": "set_p2p", "times": None}])
    trial = run_trial(rack, "gpu0", "gpu1")

    assert (trial["state"], checks_that("failed", trial)) == ("failed", {"p2p"})
    assert hardware.is_untouched()
    rack.configure(faults=[])
    assert run_trial(rack, "gpu0")["capabilities"]["p2p"] == "not_tried"
    assert not rack.get("fabrics/pod")["capabilities"]["p2p"]
    assert rack.compose()["state"] == "ready"
    assert not hardware.machine("host-1").p2p
    rack.release()

    assert run_trial(rack, "gpu0", "gpu1")["state"] == "passed"
    rack.compose()
    assert hardware.machine("host-1").p2p
    assert {"fabric.capability_failed", "fabric.capability_restored"} <= set(rack.actions())


@on_sqlite
@pytest.mark.parametrize(("capability", "call"), [("hot_plug", "connect"), ("power", "set_power")])
def test_a_composition_that_relied_on_a_capability_is_released_after_that_has_failed(
    rack, hardware, capability, call
):
    by_power = capability == "power"
    rack.call("PATCH", "hosts/host-2", {"hot_plug": not by_power})
    wanted = {"devices": [{"device": "gpu6"}], "host": "host-2", "allow_power_cycle": by_power}
    rack.compose(**wanted)
    rack.configure(faults=[{"call": call, "times": None}])
    assert (
        run_trial(rack, "gpu0", allow_power_cycle=by_power)["capabilities"][capability] == "failed"
    )
    rack.configure(faults=[])

    assert rack.release()["state"] == "released"

    assert hardware.devices_on("host-2") == set()
    assert rack.try_compose(**wanted).status_code == 409


@on_sqlite
def test_after_a_failed_erase_the_drive_is_held_and_no_release_erases(rack):
    rack.configure(faults=[{"call": "erase", "times": None}])

    trial = run_trial(rack, "nvme0", erase=["nvme0"])

    assert trial["capabilities"]["erase"] == "failed"
    assert rack.get("devices/nvme0")["state"] == "held"
    refused(rack.attempt("POST", "devices/nvme0/erase"), 409, "wrong_state")


@on_sqlite
def test_one_lost_reply_rules_nothing_out(rack, hardware):
    rack.configure(faults=[{"call": "reprogram", "effect": "lose_reply"}])

    trial = run_trial(rack, "gpu0")

    assert (trial["state"], trial["checks"][1]["attempts"]) == ("passed", 2)
    assert hardware.is_untouched()


@on_sqlite
def test_parts_that_are_not_spare_are_refused_and_nothing_changes(rack):
    rack.configure(foreign_machines={"host-3": ["gpu7"]})
    rack.compose(devices=[{"device": "gpu6"}], host="host-2")
    before = rack.snapshot()

    for devices, spec, field in [
        (["gpu0"], {"host": "host-2"}, "host"),
        (["gpu0"], {"host": "host-3"}, "host"),
        (["gpu0", "gpu6"], {}, "devices[1]"),
        (["gpu7"], {}, "devices[0]"),
        (["gpu0", "gpu0"], {}, "devices[1]"),
        (["gpu99"], {}, "devices[0]"),
        (["gpu0"], {"erase": ["nvme1"]}, "erase[0]"),
        (["gpu0"], {"erase": ["gpu0"]}, "erase[0]"),
    ]:
        assert blamed(try_trial(rack, *devices, **spec)) == [field]
    assert rack.snapshot() == before

    rack.call("PATCH", "hosts/host-1", {"hot_plug": False})
    assert "allow_power_cycle" in refused(try_trial(rack), 409, "wrong_state")["detail"]
    rack.call("PATCH", "hosts/host-1", {"hot_plug": True, "agentless": False})
    assert "has no agent" in refused(try_trial(rack), 409, "wrong_state")["detail"]
    assert rack.items("trials") == []


def test_nobody_gets_the_parts_meanwhile_and_the_queue_gets_them_afterwards(rack):
    trial = stuck_trial(rack, "gpu0", "nvme1")
    its_gpu = [{"device": "gpu0"}]
    soon = (datetime.now(UTC) + timedelta(minutes=30)).isoformat()

    for spec in (
        {"devices": its_gpu},
        {"host": "host-1"},
        {"devices": lines(gpu=8)},
        {"devices": its_gpu, "starts_at": soon, "lease_seconds": 60},
    ):
        assert rack.try_compose(**spec).status_code == 409
    for path in ("devices/nvme1/erase", "devices/nvme1/declare-blank"):
        refused(rack.attempt("POST", path), 409, "in_use")
    refused(rack.attempt("DELETE", "fabrics/pod"), 409, "in_use")
    refused(try_trial(rack, "gpu3", host="host-2"), 409, "in_use")
    waiting = rack.start_composing(devices=its_gpu, host="host-1", queue=True)
    assert waiting["state"] == "queued"

    rack.configure(foreign_edit=False)
    assert ended(rack, trial)["state"] == "passed"
    assert names(rack.until(f"compositions/{waiting['id']}", "ready")) == ["gpu0"]


@on_sqlite
def test_a_trial_does_not_take_what_a_reservation_is_about_to_need(rack):
    soon = (datetime.now(UTC) + timedelta(minutes=30)).isoformat()
    rack.start_composing(devices=[{"device": "gpu0"}], starts_at=soon, lease_seconds=60)

    problem = refused(try_trial(rack, "gpu0"), 409, "insufficient_capacity")

    assert "would run into a reservation" in problem["detail"]


@on_sqlite
def test_a_part_that_someone_takes_stops_the_trial_and_stays_theirs(rack, hardware):
    trial = stuck_trial(rack, "gpu0", "gpu1")

    rack.configure(foreign_edit=False, foreign_machines={"host-3": ["gpu1"]})

    trial = ended(rack, trial)
    assert (trial["state"], trial["reason"]) == ("failed", "gpu1 was taken by someone else")
    assert rack.get("fabrics/pod")["trial_results"] == {}
    assert (hardware.devices_on("host-3"), rack.devices_in("foreign")) == ({"gpu1"}, ["gpu1"])


@on_sqlite
def test_a_trial_waits_while_its_fabric_is_paused(rack, hardware):
    trial = stuck_trial(rack, "gpu0")
    rack.pause()
    rack.configure(foreign_edit=False)

    assert held_up(rack, trial, "is paused")["state"] == "running"
    assert hardware.machine("host-1") is None
    rack.pause(False)
    assert ended(rack, trial)["state"] == "passed"


@on_sqlite
def test_parts_that_cannot_be_put_back_stay_aside_until_an_admin_abandons_them(rack):
    rack.configure(faults=[{"call": "disconnect", "times": None}])
    trial = held_up(rack, start_trial(rack, "gpu0"), "cannot put the parts back yet")
    assert rack.get("devices/gpu0")["state"] == "unavailable"

    form = f"/trials/{trial['id']}/cancel"
    assert "Put nothing back" in Browser(rack).open(form).text
    assert Browser(rack.as_member("vision")).try_open(form).status == 403

    trial = rack.post(f"trials/{trial['id']}/cancel", abandon=True)

    assert (trial["state"], "not put back" in trial["reason"]) == ("cancelled", True)
    eventually(lambda: rack.devices_in("foreign") == ["gpu0"])
    assert rack.actions().count("fabric.trial_held_up") == 1


@on_sqlite
def test_parts_that_vanish_cannot_be_deleted_until_their_trial_has_ended(rack):
    trial = stuck_trial(rack, "gpu0", "nvme1")
    rack.pause()
    topology = with_drives(1, hosts=3)
    rack.configure(drives_with_data=[])
    rack.configure(topology=topology | {"hosts": topology["hosts"][1:]}, foreign_edit=False)
    for path in ("hosts/host-1", "devices/nvme1"):
        assert trial["id"] in refused(rack.attempt("DELETE", path), 409, "in_use")["detail"]
    rack.pause(False)

    assert "host-1 is missing" in ended(rack, trial)["reason"]
    assert rack.get("devices/gpu0")["state"] == "free"
    rack.call("DELETE", "hosts/host-1")
    rack.call("DELETE", "devices/nvme1")


@pytest.mark.system
def test_a_restored_backup_abandons_the_trial_that_was_under_way(local_pod, tmp_path):
    trial = stuck_trial(local_pod, "gpu0")
    backups.back_up(ServerSettings(), tmp_path / "site.gz")
    settings = ServerSettings(data_dir=tmp_path / "restored")
    backups.restore(settings, tmp_path / "site.gz", revoke_tokens=False)

    with serving(data_dir=settings.data_dir) as api:
        assert api.get(f"trials/{trial['id']}")["reason"].startswith("a backup was restored")
        assert api.get("devices/gpu0")["trial_id"] is None


@on_sqlite
def test_no_device_is_pulled_from_a_running_host_that_cannot_hot_plug(rack, hardware):
    rack.call("PATCH", "hosts/host-1", {"hot_plug": False})
    rack.configure(faults=[{"call": "set_power", "after": 2, "times": None}])

    held_up(rack, start_trial(rack, "gpu0", allow_power_cycle=True), "cannot hot-plug")

    assert hardware.devices_on("host-1") == {"gpu0"}


class TestWithAnAgent:
    """The fake host fails the test if a device is pulled that it has not let go of."""

    @pytest.fixture
    def host(self, api, hardware, tmp_path):
        api.add_fabric(topology=with_drives(1), real_devices=True)
        api.call("PATCH", "hosts/host-1", {"agentless": False})
        host, serials = FakeHost(tmp_path), {d["name"]: d["serial"] for d in api.items("devices")}
        host.is_attached = lambda: {name: serials[name] for name in hardware.devices_on("host-1")}
        return host

    @pytest.mark.system
    @on_sqlite
    def test_the_host_lets_go_before_every_detach(self, api, host, hardware):
        with host.agent(api.as_agent(), host.is_attached):
            trial = run_trial(api, "gpu0", "gpu1")

        assert (trial["state"], trial["warnings"]) == ("passed", [])
        assert "quiesce on the host" in [step["action"] for step in trial["steps"]]
        assert hardware.is_untouched()

    @pytest.mark.system
    @on_sqlite
    def test_it_waits_for_an_agent_that_has_gone_silent(self, api, serve, host):
        agent = api.as_agent()
        api = serve(agent_timeout_seconds=2)
        agent = Api(api.url, agent.token)
        agent.post("agent/host", host.manager.report("first", []).model_dump())
        trial = held_up(api, start_trial(api, "gpu0"), "is silent")

        with host.agent(agent, host.is_attached):
            assert ended(api, trial)["state"] == "passed"

    def test_other_work_goes_on_while_it_waits_and_a_cancel_pulls_nothing_unasked(
        self, api, host, hardware
    ):
        api.as_agent().post("agent/host", host.manager.report("first", []).model_dump())
        trial = held_up(api, start_trial(api, "gpu0"), "waiting for host-1")

        assert api.compose(host="host-2")["state"] == "ready"
        assert api.release()["state"] == "released"
        assert api.get("devices/gpu0")["state"] == api.get("hosts/host-1")["state"] == "unavailable"
        assert "host_foreign" not in [each["kind"] for each in api.items("attention")]

        api.post(f"trials/{trial['id']}/cancel")
        held_up(api, trial, "cancelled by admin; waiting for host-1")
        assert hardware.devices_on("host-1") == {"gpu0"}
        api.post(f"trials/{trial['id']}/cancel", ignore_agent=True)
        trial = ended(api, trial)
        assert (trial["state"], checks_that("passed", trial)) == ("cancelled", {"observe"})
        assert hardware.is_untouched()
        assert api.get("devices/gpu0")["state"] == "free"


@pytest.mark.system
@on_sqlite
def test_after_kill_9_in_a_power_cycle_the_next_server_puts_all_back(
    processes, database_url, hardware
):
    port = free_port()
    server, api = processes.server(port, database_url=database_url, lease_seconds=1)
    api.add_fabric(reprogram_seconds=1)
    api.call("PATCH", "hosts/host-1", {"hot_plug": False})
    trial = start_trial(api, "gpu0", allow_power_cycle=True)
    eventually(lambda: hardware.wiring.switched_off and hardware.wiring.edit)

    server.kill()
    server.wait()
    _, api = processes.server(port, database_url=database_url, lease_seconds=1)
    api.configure(reprogram_seconds=0)

    assert ended(api, trial)["capabilities"]["power"] == "passed"
    assert api.everything_is_free()
    assert hardware.is_untouched()
    assert not hardware.wiring.switched_off


def test_the_cli_shows_the_report_and_fails_with_the_trial(local_pod, monkeypatch, capsys):
    cli = commands.connected(local_pod, monkeypatch, capsys)
    cli("fabric show-trial pod", expect=5)
    local_pod.configure(faults=[{"call": "set_p2p", "times": None}])

    report = cli("fabric trial pod --host host-1 --device gpu0 --device gpu1", expect=1)

    assert ["failed,", "so", "not", "used", "p2p"] in report.rows
    assert ["not", "tried", "power,", "erase"] in report.rows
    assert "of a simulated fabric" in report.out
    assert cli("fabric show-trial pod").out == cli("fabric cancel-trial pod").out == report.out
    assert ["failed", "its", "trial", "p2p"] in cli("fabric show pod").rows


def test_the_console_starts_a_trial_and_shows_its_report(local_pod):
    browser = Browser(local_pod)
    assert "has had no trial" in browser.open("/fabrics/pod/trials").text
    unticked = browser.try_submit("/fabrics/pod/trials", host="host-1")
    assert unticked.alert == "Spare devices: tick at least one"
    assert (
        "not a drive"
        in browser.try_submit(
            "/fabrics/pod/trials", host="host-1", devices="gpu0", erase="nvme0"
        ).text
    )

    page = browser.submit("/fabrics/pod/trials", host="host-1", devices="nvme0", erase="nvme0")

    ended(local_pod, local_pod.items("trials")[0])
    assert "A drive is erased erase passed" in browser.open(page.path).text
    assert "the trial of pod is already passed" in browser.try_open(f"{page.path}/cancel").alert
