"""A site that is restored to a moment after which its fabric has moved on."""

from contextlib import ExitStack, contextmanager

import pytest

from rackweave.agent.storage.linux import LinuxStorage
from rackweave.agent.storage.records import Records
from rackweave.control.operations import backups
from rackweave.settings import ServerSettings
from tests.conftest import serving
from tests.support.api import Api, eventually, lines, names, refused, with_drives
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew
from tests.support.played_storage import PlayedHost
from tests.support.policies import policy_for


class Site:
    def __init__(self, url, new_url, file):
        self._url, self._new_url, self._file = url, new_url, file

    def before(self):
        return serving(database_url=self._url)

    def back_up(self):
        backups.back_up(ServerSettings(database_url=self._url), self._file)

    @contextmanager
    def restored(self):
        backups.restore(ServerSettings(database_url=self._new_url), self._file)
        with serving(database_url=self._new_url) as api:
            api.post("tokens/confirm")
            yield api


@pytest.fixture
def site(database_url, engine, tmp_path):
    new_url = engine.new_database() if engine else f"sqlite:///{tmp_path / 'restored.db'}"
    return Site(database_url, new_url, tmp_path / "backup.gz")


def try_resume(api):
    return api.attempt("PATCH", "fabrics/pod", {"paused": False})


def leave_releasing(api):
    api.compose("old", lines(gpu=2, nvme=1), host="host-1")
    api.pause()
    api.release("old", wait=0)


def leave_composing(api):
    api.compose("old", lines(gpu=1), host="host-1")
    api.call("PATCH", "fabrics/pod", {"config": {"pace_seconds": 0.05}})
    api.resize("old", lines(gpu=4, nvme=2), wait=0)
    api.pause()


def leave_expired(api):
    api.compose("old", lines(gpu=2, nvme=1), host="host-1")
    api.pause()
    api.post("compositions/old/renew", {"lease_seconds": 1})
    eventually(lambda: ("expiring", "old") in api.differences())


def leave_smaller(api):
    api.compose("old", lines(gpu=1), host="host-1")


def leave_to_be_repaired(api):
    api.compose("old", lines(gpu=4, nvme=1), host="host-1", auto_repair=True)


@pytest.mark.system
@pytest.mark.parametrize(
    ("leave", "kind"),
    [
        (leave_releasing, "change_pending"),
        pytest.param(leave_smaller, "foreign", marks=pytest.mark.system),
        pytest.param(leave_composing, "change_pending", marks=pytest.mark.system),
        pytest.param(leave_expired, "expiring", marks=pytest.mark.system),
        pytest.param(leave_to_be_repaired, "degraded", marks=pytest.mark.system),
    ],
)
@on_sqlite
def test_a_later_machine_outlives_the_restore_and_the_resuming(site, simulate, leave, kind):
    director = simulate()
    with site.before() as api:
        director.register(api).raise_for_status()
        leave(api)
        site.back_up()
        api.call("PATCH", "fabrics/pod", {"paused": False, "config": {"pace_seconds": 0}})
        api.release("old")
        later = api.compose("later", lines(gpu=2, nvme=1), host="host-1")
    wiring = director.hardware.wiring

    with site.restored() as api:
        assert api.differences()[kind, "host-1" if kind == "foreign" else "old"] is True
        assert api.get("fabrics/pod")["restored_from"]
        refused(api.try_compose("new"), 409, "insufficient_capacity")
        why = refused(try_resume(api), 409, "wrong_state")["detail"]
        assert ("host-1" if kind == "foreign" else "old") in why
        assert director.hardware.wiring == wiring

        api.post("compositions/old/forget")
        adopted = api.post("adoptions", {"name": "later", "host": "host-1"}, wait=60)
        assert (adopted["state"], names(adopted)) == ("ready", names(later))
        assert api.differences() == {}
        assert api.pause(False)["restored_from"] is None

        assert director.hardware.wiring == wiring
        assert api.compose("new", lines(gpu=1))["nodes"][0]["host"] == "host-2"
        assert api.get("compositions/later")["state"] == "ready"


@on_sqlite
@pytest.mark.system
def test_what_came_and_went_is_reported_and_left_alone(site, simulate):
    director = simulate()
    with site.before() as api:
        director.register(api).raise_for_status()
        api.compose("gone", lines(gpu=1, nvme=1), host="host-1")
        site.back_up()
        api.compose("since", lines(gpu=1), host="host-2")
        api.release("gone")
    wiring = director.hardware.wiring

    with site.restored() as api:
        assert api.differences() == {("degraded", "gone"): False, ("foreign", "host-2"): False}
        api.post("compositions/gone/forget")
        api.pause(False)

        assert director.hardware.wiring == wiring
        assert api.get("devices/nvme0")["state"] == "held"


@on_sqlite
@pytest.mark.system
def test_no_drive_is_given_out_or_erased_on_the_word_of_a_backup(site, simulate):
    director = simulate()
    with site.before() as api:
        director.register(api).raise_for_status()
        api.compose("old", lines(nvme=1))
        drives = [drive["name"] for drive in api.items("devices", kind="nvme")]
        assert api.devices_in("free", kind="nvme") == drives[1:]
        site.back_up()

    with site.restored() as api:
        assert api.differences() == {}
        api.pause(False)
        refused(api.try_compose("new", lines(nvme=1)), 409, "insufficient_capacity")
        api.release("old")

        assert api.devices_in("held") == drives
        assert "device.erased" not in api.actions()


@pytest.mark.system
def test_runs_and_sweeps_do_not_go_on_and_a_release_does_when_forced(site):
    with site.before() as api:
        api.add_fabric()
        crew = Crew(api)
        sweep = api.sweep(gpus=[1, 2])
        run = crew.start()
        old = api.compose("old")
        api.pause()
        api.release("old", wait=0)
        site.back_up()

    with site.restored() as api:
        assert api.differences() == {("change_pending", "old"): True}
        api.pause(False, force=True)

        assert api.settled(old)["state"] == "released"
        assert (api.ended(sweep)["state"], api.outcome(run)["state"]) == ("cancelled",) * 2
        assert [point["state"] for point in api.report(sweep)["points"]] == ["cancelled"] * 2
        assert api.get(f"compositions/{run['composition_id']}")["state"] == "ready"
        agent = crew.agents["host-1"]
        agent.api = Api(api.url, agent.api.token)
        assert agent.take() is None
        assert agent.report(run)["stop"]


@pytest.mark.system
@on_sqlite
def test_hosts_get_no_stale_orders_and_say_what_storage_they_have(site, tmp_path):
    with site.before() as api, ExitStack() as stack:
        api.add_fabric(topology=with_drives(3, hosts=2), real_devices=True)
        client, storage = (
            stack.enter_context(PlayedHost(api, f"host-{n}").running()) for n in "12"
        )
        api.compose()
        known = api.volume("known")
        with client.silent():
            api.release(wait=0)
            api.until("compositions/big", "releasing", "to let go of its devices")
            site.back_up()
        since = api.volume("since")
    for volume in (known, since):
        Records(tmp_path / "notes/volumes").add(volume["id"], nqn="nqn")
    survey = LinuxStorage(tmp_path / "notes", policy_for(tmp_path), list).survey()

    with site.restored() as api:
        client, storage = (Api(api.url, host.api.token) for host in (client, storage))
        assert api.differences()["not_observed", "host-2"] is True

        hello = {"instance": "first", "version": "1", "devices": []}
        assert client.post("agent/host", hello)["task"] is None
        refused(client.attempt("POST", "agent/storage", {}), 409, "wrong_state")
        report = survey.model_dump(mode="json")
        refused(storage.attempt("POST", "agent/storage", report), 409, "wrong_state")

        api.post("compositions/big/forget")
        assert api.differences() == {
            ("unknown_storage", "host-2"): True,
            ("foreign", "host-1"): False,
        }
        assert since["id"] in refused(try_resume(api), 409, "wrong_state")["detail"]
        assert api.get("volumes/known")["state"] == "ready"
