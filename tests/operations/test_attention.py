"""What needs a person."""

import shlex
from datetime import UTC, datetime, timedelta
from functools import partial

from rackweave.cli.main import every_command
from rackweave.control.operations.attention import _WORDINGS
from rackweave.domain.operations.attention import ConcernKind
from rackweave.store import tables
from tests.support.api import blamed, chassis, eventually, lines, names, with_drives
from tests.support.cli import connected
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, PlayedAgent, measured
from tests.support.records import change

ALWAYS = {"times": None}


def concerns(api):
    return [(one["kind"], one["subject"]) for one in api.items("attention")]


def test_the_worst_comes_first_and_each_goes_with_its_cause(api):
    assert api.get("attention")["total"] == 0
    api.add_fabric(topology=chassis(8, hosts=4), foreign_machines={"host-4": ["gpu7"]})
    (gpu,) = names(api.compose("big", lines(gpu=1), lease_seconds=86_400))
    brief = api.compose("brief", lines(gpu=1), lease_seconds=1800)
    api.call("PATCH", "devices/gpu6", {"in_service": False, "note": "fan {noise}"})
    api.configure(failed_devices=[gpu])

    found = api.get("attention")

    assert concerns(api) == [
        ("composition_degraded", "big"),
        ("lease_ending", "brief"),
        ("device_failed", gpu),
        ("device_out_of_service", "gpu6"),
        ("host_foreign", "host-4"),
    ]
    assert [found[n] for n in ("total", "critical", "warning", "notice")] == [5, 1, 2, 2]
    degraded, ending, failed, disabled, _ = found["items"]
    assert (degraded["cause"], degraded["project"]) == (f"{gpu} has failed", "default")
    assert (ending["time"], failed["fabric"]) == (brief["expires_at"], "pod")
    assert disabled["cause"] == "fan {noise}"
    first = api.get("attention", limit=3)
    rest = api.get("attention", limit=3, cursor=first["next_cursor"])
    assert first["items"] + rest["items"] == found["items"]
    assert (rest["total"], rest["next_cursor"]) == (5, None)
    assert blamed(api.attempt("GET", "attention", cursor="x")) == ["cursor"]

    api.post("compositions/big/repair", wait=60)
    api.post("compositions/brief/renew", {"lease_seconds": 7200})
    api.call("PATCH", "devices/gpu6", {"in_service": True})
    for known in (f"devices/{gpu}", "hosts/host-4"):
        api.call("PATCH", known, {"in_service": False})
    assert concerns(api) == []


def test_a_member_is_told_of_their_own_work_and_what_it_stands_on(api, database_url):
    api.add_fabric(topology=chassis(8, hosts=3))
    ours, theirs = api.as_member("ours"), api.as_member("theirs")
    gpus = []
    for member, name, host in ((ours, "mine", "host-1"), (theirs, "secret", "host-2")):
        node = member.compose(name, lines(gpu=1), host=host)
        gpus += names(node)
        PlayedAgent(api.as_agent(host)).take()
        key = node["nodes"][0]["host_id"]
        change(database_url, tables.agents, key, expires_at=datetime.now(UTC))
    api.configure(failed_devices=gpus)
    api.pause()

    assert concerns(ours) == [
        ("composition_degraded", "mine"),
        ("fabric_paused", "pod"),
        ("agent_silent", "host-1"),
    ]
    assert (ours.get("attention")["total"], api.get("attention")["total"]) == (3, 7)


def test_trouble_with_a_fabric_and_with_changes_to_it(api, database_url):
    api.add_fabric(topology=chassis(4, hosts=3))
    api.compose("stuck", lines(gpu=1), host="host-1")
    api.configure(topology=chassis(3, hosts=2), faults=[{"call": "connect"}])
    assert api.compose("doomed", lines(gpu=1))["state"] == "failed"
    api.configure(faults=[{"call": "disconnect", **ALWAYS}])
    api.release("stuck", wait=0)

    eventually(lambda: ("composition_held_up", "stuck") in concerns(api))

    assert api.items("attention")[0]["cause"].startswith("host-1: ")
    assert concerns(api)[1:] == [
        ("host_missing", "host-3"),
        ("device_missing", "gpu3"),
        ("composition_failed", "doomed"),
    ]
    fabric = api.configure(faults=[{"call": "survey", "effect": "unavailable", **ALWAYS}])
    change(database_url, tables.devices, api.get("devices/gpu2")["id"], health="warning")
    worst = api.items("attention")[0]
    assert (worst["kind"], worst["cause"]) == ("fabric_unreachable", fabric["error"])
    assert ("device_warning", "gpu2") in concerns(api)


def test_an_ordinary_wait_is_listed_once_it_is_long(pod, database_url):
    made = pod.compose("waits", lines(gpu=1))
    pod.pause()
    pod.release("waits", wait=0)
    assert concerns(pod) == [("fabric_paused", "pod")]

    earlier = datetime.now(UTC) - timedelta(minutes=6)
    change(database_url, tables.compositions, made["id"], progressed_at=earlier)

    assert concerns(pod)[1:] == [("composition_held_up", "waits")]


def test_volumes_and_arrays(api):
    topology = with_drives(3, hosts=1)
    api.add_fabric(topology=topology)
    api.volume("safe")
    api.volume("bare", protection="none")

    api.configure(failed_devices=["nvme0"])

    expected = [("volume_unavailable", "bare"), ("volume_degraded", "safe")]
    eventually(lambda: concerns(api)[:3] == [*expected, ("array_degraded", "host-1")])
    assert "nvme0 has failed" in api.items("attention")[2]["cause"]
    assert "composition_degraded" not in dict(concerns(api))


def test_a_drive_that_an_array_has_set_aside_is_named(api):
    api.add_fabric(topology=with_drives(3, hosts=1))
    api.volume(protection="raid1")

    api.configure(failed_devices=["nvme0"])

    eventually(lambda: not api.get("devices/nvme0")["in_service"])
    assert ("device_failed", "nvme0") in concerns(api)


def test_a_run_that_fell_behind_is_listed_for_a_week(pod, database_url):
    pod.compose()
    crew = Crew(pod, "host-1")

    def run(rate):
        pod.benchmark()
        return crew.finish(crew.start(), partial(measured, rate=rate))

    pod.post("baselines", {"benchmark": run(100)["id"]})
    slow = run(50)

    (concern,) = pod.items("attention")
    assert (concern["subject_id"], concern["cause"][:11]) == (slow["id"], "50.0% short")
    assert concerns(pod.as_member("other")) == []
    (event,) = pod.items("events", action="benchmark.fell_behind")
    change(database_url, tables.events, event["id"], time=datetime.now(UTC) - timedelta(days=8))
    assert concerns(pod) == []


@on_sqlite
def test_the_command_says_what_to_run_and_that_works(pod, monkeypatch, capsys):
    cli = connected(pod, monkeypatch, capsys)
    assert cli("attention").err == "nothing needs attention\n"
    pod.configure(failed_devices=names(pod.compose("big", lines(gpu=1))))

    shown = cli("attention --first 1")

    assert shown.out.startswith("critical  composition degraded: big in default\n")
    assert "there are more" in shown.err
    for concern in cli("attention --json").json:
        cli(concern["command"].removeprefix("rackweave "))
    assert cli("attention --json").json == []


def test_every_kind_has_a_valid_command_and_none_is_before_a_worse_one():

    commands = every_command()
    severities = [_WORDINGS[kind].severity for kind in ConcernKind]
    assert severities == sorted(severities, key=["critical", "warning", "notice"].index)
    for wording in _WORDINGS.values():
        line = f"rackweave {wording.command}"
        (path,) = [path for path in commands if f"{line} ".startswith(path + " ")]
        commands[path].make_context(path, shlex.split(line.removeprefix(path)))
