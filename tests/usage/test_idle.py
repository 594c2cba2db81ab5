"""Who holds idle GPUs, and a project's idle limit."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from rackweave.control.compositions import leasing
from rackweave.store import tables
from rackweave.store.database import Database
from tests.support.api import blamed, eventually, lines, names, refused, with_drives
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.fake_host import FakeHost
from tests.support.marks import on_sqlite
from tests.support.played_agent import PlayedAgent
from tests.support.played_storage import PlayedHost
from tests.support.records import change

HOUR, DAY = 3600, 86_400
MIG = "NVML does not measure a GPU in MIG mode"


class Node:
    """A composition that was made a week ago, on a real host whose agent the test plays."""

    def __init__(self, admin, url, owner, name, host, devices, **spec):
        self._url, self.admin, self._reports = url, admin, 0
        with PlayedHost(admin, host).running() as self._host:
            self.made = owner.compose(name, devices, host=host, **spec)
        self.agent = self._host.api
        week_ago = datetime.now(UTC) - timedelta(days=7)
        self.change(created_at=week_ago, updated_at=week_ago)

    def change(self, **values):
        change(self._url, tables.compositions, self.made["id"], **values)

    def report(self, *gpus, in_use=True):
        """Each GPU is its seconds at 0%, or why that is unknown. An older agent tells of none."""
        body = {"instance": "first", "version": "1", "devices": self._host.devices}
        readings = [
            {"identity": name, "unknown": gpu}
            if isinstance(gpu, str)
            else {
                "identity": name,
                "measured": {
                    "percent": 0 if gpu else 90,
                    "idle_seconds": gpu,
                    "idle_period": f"{gpu or -self._reports}",
                },
            }
            for name, gpu in zip(names(self.made, "gpu"), gpus, strict=False)
        ]
        self._reports += 1
        self.agent.post(
            "agent/host", body | {"in_use": in_use} | ({"gpus": readings} if gpus else {})
        )

    def quiet_for_a_day(self, *gpus):
        """Report that no program has had a device open since yesterday."""
        self.report(*gpus, in_use=False)
        with closing(Database(self._url)) as database:
            own = tables.nodes.update().where(tables.nodes.c.composition_id == self.made["id"])
            database.write(lambda tx: tx.run(own.values(quiet_since=tx.now - timedelta(days=1))))

    def warnings(self):
        """The warnings so far, once the composition has been reviewed as it is now."""
        with closing(Database(self._url)) as database:
            database.write(leasing.review, self.made["id"], timedelta(minutes=15))
        return self.admin.items("events", action="composition.expiring", subject=self.made["id"])


@pytest.fixture
def node(api, database_url):
    api.add_fabric(topology=with_drives(2), real_devices=True)
    hosts = (f"host-{number}" for number in count(1))

    def make(name="big", devices=None, owner=api, **spec):
        return Node(api, database_url, owner, name, next(hosts), devices or lines(gpu=2), **spec)

    return make


def limit(api, seconds, project="default"):
    return api.call("PATCH", f"projects/{project}", {"idle_limit_seconds": seconds})


def test_the_worst_holder_comes_first_and_members_see_their_own_projects(
    api, node, monkeypatch, capsys
):
    api.post("projects", {"name": "vision"})
    ada = api.as_person("ada", "vision")
    node("train", owner=ada).report(2 * HOUR, 0)
    node("notebook").report(3 * DAY, DAY)
    node("busy").report(0, 599)

    worst, second = api.items("idle-gpus")

    fields = ("composition", "project", "owner", "idle_gpus", "gpus", "utilization_percent")
    assert [worst[f] for f in fields] == ["notebook", "default", None, 2, 2, 0]
    assert [second[f] for f in fields] == ["train", "vision", "ada", 1, 2, 45]
    assert (worst["idle_gpu_hours"], second["idle_gpu_hours"]) == (96, 2)
    age = datetime.now(UTC) - datetime.fromisoformat(worst["idle_since"])
    assert timedelta(days=1) <= age < timedelta(days=2)
    assert ada.items("idle-gpus") == api.items("idle-gpus", owner="ada") == [second]
    cli = connected(api, monkeypatch, capsys)
    (row,) = cli("idle --for 2d").rows[1:]
    assert " ".join(row[:6] + row[-3:]) == "notebook ready default 1 of 2 72.0 0% -"
    page = Browser(ada).open("/idle").text
    assert "train vision ada 1 of 2 2 h ago 2.0 45%" in page
    assert "notebook" not in page


@on_sqlite
def test_what_is_not_measured_is_unknown_and_never_zero(api, node, database_url):
    node("older").report()
    node("mig").report(MIG, DAY)
    silent = node("silent")
    silent.report(DAY, DAY)
    host_id = silent.made["nodes"][0]["host_id"]
    change(database_url, tables.agents, host_id, expires_at=datetime.now(UTC))
    api.hand_over()
    api.compose("agentless", host="host-4")
    api.add_fabric("mock")
    api.compose("simulated", fabric="mock")

    mig, *others = api.items("idle-gpus")

    assert (mig["idle_gpus"], mig["unknown_gpus"], mig["unknown_reason"]) == (1, 1, MIG)
    assert {each["composition"]: each["unknown_reason"] for each in others} == {
        "older": "the host's agent is too old to measure GPUs",
        "silent": "the host's agent is offline",
        "agentless": "the host has no agent",
        "simulated": "the fabric is simulated",
    }
    figures = ("idle_gpus", "idle_since", "idle_gpu_hours", "utilization_percent")
    assert {each[figure] for each in others for figure in figures} == {None}
    assert "unknown 2 GPUs: the fabric is" in Browser(api).open("/idle").text


def test_a_new_limit_warns_once_of_a_composition_whose_open_gpus_have_long_been_idle(api, node):
    big = node()
    big.report(DAY, DAY)

    limit(api, HOUR)

    (warning,) = eventually(lambda: api.items("events", action="composition.expiring"))
    assert "released in 15m, and any drives kept for 3d" in warning["message"]
    big.report(DAY, DAY)
    assert big.warnings() == [warning]
    assert api.get("compositions/big")["state"] == "ready"


@on_sqlite
@pytest.mark.parametrize(
    ("gpus", "is_open", "is_idle"),
    [
        ((DAY, 0), True, False),
        ((DAY, MIG), True, False),
        ((), True, False),
        ((DAY, 60), False, False),
        ((60, MIG), False, False),
        ((DAY, MIG), False, True),
    ],
    ids=["one works", "one unknown", "older agent", "short programs", "and MIG", "nothing open"],
)
def test_a_limit_takes_only_what_is_known_to_be_idle(api, node, gpus, is_open, is_idle):
    big = node()
    (big.report if is_open else big.quiet_for_a_day)(*gpus)

    limit(api, HOUR)

    assert bool(big.warnings()) == is_idle


@on_sqlite
def test_a_running_job_keeps_a_composition_whose_gpus_are_idle(api, node):
    big = node()
    api.benchmark()
    assert PlayedAgent(big.agent).take()
    big.report(DAY, DAY)

    limit(api, HOUR)

    assert big.warnings() == []


@on_sqlite
def test_a_composition_with_no_gpu_is_idle_while_nothing_uses_its_drive(api, node):
    big = node(devices=lines(nvme=1))
    limit(api, HOUR)

    big.report(in_use=True)
    assert (big.warnings(), api.items("idle-gpus")) == ([], [])
    big.quiet_for_a_day()
    assert len(big.warnings()) == 1


@on_sqlite
def test_a_users_own_idle_time_still_counts_an_open_gpu_as_in_use(api, node):
    big = node(idle_seconds=HOUR)
    big.report(DAY, DAY)
    assert big.warnings() == []

    limit(api, 3 * DAY)
    assert big.warnings() == []

    big.quiet_for_a_day(DAY, DAY)
    assert len(big.warnings()) == 1


@on_sqlite
def test_a_limit_is_the_default_and_the_ceiling_until_it_is_lifted(pod, monkeypatch, capsys):
    cli = connected(pod, monkeypatch, capsys)
    pod.compose("older", idle_seconds=DAY)

    assert "idle limit 4h" in " ".join(cli("project set default --idle-limit 4h").out.split())

    assert (
        pod.compose()["idle_seconds"] == pod.get("compositions/older")["idle_seconds"] == 4 * HOUR
    )
    assert blamed(pod.try_compose("long", idle_seconds=DAY)) == ["idle_seconds"]
    assert "allows at most 4h" in cli("resize big --idle none", expect=2).err
    pod.release()
    assert pod.compose("short", idle_seconds=HOUR)["idle_seconds"] == HOUR

    browser = Browser(pod)
    form = browser.open("/projects/default").filled
    assert form["idle_limit_seconds"] == "4h"
    browser.submit("/projects/default", **form | {"idle_limit_seconds": ""})
    assert [each["idle_seconds"] for each in pod.items("compositions")] == [DAY, HOUR]


@on_sqlite
def test_slurms_nodes_and_storage_arrays_cannot_be_put_under_a_limit(api):
    api.add_fabric(topology=with_drives(4))
    api.as_member("slurm").compose("rw-dl-2-1")
    api.volume()
    asked = {"idle_limit_seconds": HOUR}

    slurm = refused(api.attempt("PATCH", "projects/slurm", asked), 409, "in_use")

    assert "Slurm's nodes (rw-dl-2-1)" in slurm["detail"]
    assert blamed(api.attempt("PATCH", "projects/(storage)", asked)) == ["idle_limit_seconds"]


@pytest.mark.system
@on_sqlite
def test_the_agent_keeps_a_working_node_and_gives_up_an_idle_one_with_its_drive_kept(
    api, hardware, tmp_path
):
    api.add_fabric(real_devices=True)
    api.add_fabric("mock")
    host = FakeHost(tmp_path / "host")
    serials = {device["name"]: device["serial"] for device in api.items("devices", fabric="pod")}
    agent = api.as_new("agent", "agent", host="host-1", fabric="pod")
    with host.agent(agent, lambda: {n: serials[n] for n in hardware.devices_on("host-1")}):
        big = api.compose(devices=lines(gpu=1, nvme=1), fabric="pod", host="host-1")
        host.samples.load["gpu0"] = 80
        host.process(42, "python", opens=host.device_file("gpu0"))
        eventually(lambda: api.items("idle-gpus") == [])
        limit(api, 2)

        clock = api.compose("clock", fabric="mock")
        api.until(f"compositions/{clock['id']}", "released", "its project's limit")
        assert api.get("compositions/big")["state"] == "ready"

        host.samples.load["gpu0"] = 0
        api.until("compositions/big", "releasing", "held open by python (pid 42)")
        host.process(42, "python")
        assert "idle for 2s, which is its project's limit" in api.settled(big)["reason"]

    assert api.actions(subject="big")[-1] == "composition.released"
    assert "composition.expiring" in api.actions(subject="big")
    assert api.devices_in("kept") == names(big, "nvme")
