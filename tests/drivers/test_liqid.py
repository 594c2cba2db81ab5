"""The `liqid` driver, through the API, against the simulator over HTTP."""

import logging
import ssl

import pytest
import trustme

from rackweave.common.director import Refused
from rackweave.drivers.liqid import values
from rackweave.simulator.wire import objects, routes
from tests.support.api import SETTLE, blamed, chassis, eventually, lines, names, refused
from tests.support.director import answer_instead, changes
from tests.support.marks import on_sqlite
from tests.support.processes import free_port


@pytest.fixture
def director(simulate):
    return simulate()


@pytest.fixture
def pod(api, director):
    director.register(api).raise_for_status()
    return api


@on_sqlite
def test_discovery_finds_what_the_mock_finds_and_changes_nothing(pod, director):
    pod.add_fabric("mock")

    def seen(fabric):
        fields = ("name", "kind", "model", "switch", "memory_gib", "capacity_gib", "link", "state")
        devices = [
            [device[field] for field in fields] for device in pod.items("devices", fabric=fabric)
        ]
        switches = [(s["name"], s["parent"]) for s in pod.items("switches", fabric=fabric)]
        return devices, switches, [host["name"] for host in pod.items("hosts", fabric=fabric)]

    assert seen("pod") == seen("mock")
    assert pod.get("fabrics/pod")["capabilities"]["simulated"]
    assert changes(director) == []


def test_the_orange_node_is_composed_and_erased_with_tasks_to_poll(pod, director):
    director.configure(reprogram_seconds=0.1)

    node = pod.compose(devices=lines(gpu=16, nvme=2))

    assert director.hardware.devices_on("host-1") == set(names(node))
    assert director.hardware.machine("host-1").p2p
    assert changes(director).count("POST fabric/edit") == director.hardware.wiring.reprograms == 1
    assert pod.release()["state"] == "released"
    assert director.hardware.wiring.erasures == {"nvme0": 1, "nvme1": 1}
    assert pod.everything_is_free()
    assert director.hardware.is_untouched()
    assert not any("clear" in call or "system/" in call for call in director.calls)


@on_sqlite
def test_growing_from_8_to_12_gpus_is_one_reprogram_that_touches_nothing_else(pod, director):
    first, neighbour = pod.compose(devices=lines(gpu=8)), pod.compose("other")
    before = len(director.calls)

    grown = pod.resize("big", lines(gpu=12))

    assert changes(director, before) == [
        *("POST pool/edit", *["POST predevice/gpu"] * 4, "POST pool/done"),
        *("POST fabric/edit", *["POST relate/gpu"] * 4, "POST fabric/reprogram"),
    ]
    assert set(names(first)) < set(names(grown)) == director.hardware.devices_on("host-1")
    assert director.hardware.devices_on("host-2") == set(names(neighbour))


@pytest.mark.thorough
@pytest.mark.system
@pytest.mark.timeout(900)
@pytest.mark.parametrize("effect", ["lose_reply", "restart"])
@on_sqlite
def test_whichever_call_of_a_compose_or_release_goes_wrong_all_ends_in_agreement(
    api, simulate, effect
):
    topology = chassis(2, hosts=1)
    topology["devices"].append({"kind": "nvme", "model": "drive", "switch": "tor"})
    director = simulate(topology=topology)
    director.register(api).raise_for_status()

    def with_fault(number, action):
        director.configure(faults=[{"effect": effect, "after": number}])
        return action(), director.hardware.wiring.calls["any"] > number

    for number in range(1000):
        node, in_compose = with_fault(number, lambda: api.compose(devices=lines(gpu=2, nvme=1)))
        wiring = director.hardware.wiring
        assert (node["state"], wiring.edit, wiring.reprograms) == ("ready", None, 2 * number + 1), (
            number
        )
        assert (
            director.hardware.devices_on("host-1")
            == set(api.devices_in("attached"))
            == set(names(node))
        )
        assert director.hardware.machine("host-1").p2p

        released, in_release = with_fault(number, api.release)
        assert (released["state"], api.everything_is_free()) == ("released", True), number
        assert director.hardware.is_untouched(), number
        assert director.hardware.wiring.erasures["nvme0"] > wiring.erasures.get("nvme0", 0)
        if not (in_compose or in_release):
            break
    assert 40 < number < 999


@pytest.mark.system
def test_its_own_edit_left_open_by_a_crash_is_cleared(processes, director, database_url):
    port = free_port()
    server, api = processes.server(port, database_url=database_url, lease_seconds=1)
    director.register(api, pace_seconds=0.1).raise_for_status()
    node = api.start_composing(devices=lines(gpu=4))
    eventually(lambda: "POST relate/gpu" in director.calls)

    server.kill()
    server.wait()

    assert director.hardware.wiring.edit.of == "fabric"
    _, api = processes.server(port, database_url=database_url)
    assert api.settled(node)["state"] == "ready"
    assert changes(director).count("POST fabric/edit/cancel") == 1


def test_an_edit_whose_request_arrives_long_after_it_was_given_up_is_cleared(pod, director):
    """As from a server that froze just before it sent the request, and woke after its lease."""
    director.configure(faults=[{"call": "edit_pool", "effect": "unavailable"}])
    pod.compose()
    (ours,) = [group for group in director.get("group") if group["group_name"] == "rackweave"]

    director.call("POST", "pool/edit", ours)

    assert pod.release(wait=20)["state"] == "released"
    assert director.hardware.is_untouched()


@on_sqlite
def test_a_reprogram_that_ends_just_before_the_next_edit_opens_is_not_made_again(
    pod, director, monkeypatch
):
    director.configure(
        reprogram_seconds=3600, faults=[{"call": "reprogram", "effect": "lose_reply"}]
    )
    fabric, find = director.server.fabric, routes.find

    def find_after_the_reprogram(method, path):
        while path.endswith("/edit") and fabric.wiring.edit:
            fabric.lock.notify_all()
            fabric.lock.wait(0.01)
        return find(method, path)

    monkeypatch.setattr(routes, "find", find_after_the_reprogram)

    node = pod.compose()

    assert (node["state"], director.hardware.wiring.reprograms) == ("ready", 1)
    assert director.hardware.devices_on("host-1") == set(names(node))


@on_sqlite
def test_someone_elses_edit_is_waited_for_and_never_cancelled(pod, director):
    group = director.make_group("theirs")
    director.call("POST", "pool/edit", group)

    node = pod.start_composing()

    assert "another edit is open" in pod.held_up(node)["reason"]
    director.call("POST", "pool/done", group)
    assert pod.settled(node)["state"] == "ready"
    assert not any("cancel" in call for call in director.calls)


@on_sqlite
def test_an_error_inside_a_200_rolls_back(pod, director):
    director.configure(faults=[{"call": "connect", "after": 1}])

    node = pod.compose()

    assert (node["state"], "POST relate/" in node["reason"]) == ("failed", True)
    assert director.hardware.is_untouched()


def test_it_takes_only_from_groups_that_it_may_and_gives_back_to_them(api, simulate):
    director = simulate(topology=chassis(4))
    director.make_group("spares", "gpu0", "gpu1")
    director.make_group("theirs", "gpu2")
    director.register(api, source_groups=["spares"]).raise_for_status()

    assert api.devices_in("foreign") == ["gpu2"]
    assert names(api.compose(devices=lines(gpu=3))) == ["gpu0", "gpu1", "gpu3"]
    api.release()

    groups = {group.name: group.free for group in director.hardware.wiring.groups.values()}
    assert groups == {"spares": {"gpu0", "gpu1"}, "theirs": {"gpu2"}, "rackweave": set()}


@on_sqlite
def test_a_borrowed_device_that_vanishes_blocks_nothing(api, simulate):
    director = simulate(topology=chassis(3))
    director.make_group("spares", "gpu2")
    director.register(api, source_groups=["spares"]).raise_for_status()
    api.compose(devices=lines(gpu=3))

    director.configure(topology=chassis(2))

    assert (api.release()["state"], api.compose()["state"]) == ("released", "ready")


def test_an_edit_on_a_shared_group_is_its_owners_even_if_replies_get_lost(api, simulate):
    director = simulate(topology=chassis(2))
    spares = director.make_group("spares", "gpu0", "gpu1")
    director.register(api, source_groups=["spares"]).raise_for_status()
    director.call("POST", "pool/edit", spares)
    director.configure(faults=[{"call": "edit_pool", "effect": "lose_reply", "times": 2}])

    node = api.start_composing()

    eventually(lambda: director.hardware.wiring.calls.get("edit_pool", 0) > 3)
    director.call("POST", "pool/done", spares)
    assert api.settled(node)["state"] == "ready"


def test_its_edit_is_not_forgotten_because_one_cancel_was_refused(pod, director):
    director.configure(
        faults=[{"call": "connect", "effect": "lose_reply"}, {"call": "cancel_fabric_edit"}]
    )

    assert pod.compose()["state"] == "ready"


@on_sqlite
def test_a_drive_stays_out_of_others_reach_until_it_is_erased(pod, director):
    director.configure(faults=[{"call": "erase"}])
    pod.compose(devices=lines(gpu=1, nvme=1))

    pod.release()

    assert director.hardware.wiring.grouped() == {"nvme0"}


@on_sqlite
def test_a_cold_host_stays_on_while_someone_else_is_editing(api, director):
    director.register(api, hot_plug=False, power_off_seconds=0).raise_for_status()
    node = api.compose(allow_power_cycle=True)
    director.configure(foreign_edit=True)

    api.resize("big", lines(gpu=1), wait=0)

    assert "another edit is open" in api.held_up(node)["reason"]
    assert director.hardware.wiring.switched_off == set()


def test_a_machine_is_adopted_with_no_call_that_changes_anything(api, simulate):
    director = simulate(foreign_machines={"host-2": ["gpu0", "gpu1", "nvme0"]})
    director.register(api).raise_for_status()

    adopted = api.post("adoptions", {"name": "legacy", "host": "host-2"}, wait=SETTLE)

    assert (adopted["state"], adopted["p2p"], changes(director)) == ("ready", False, [])
    assert api.devices_in("attached") == ["gpu0", "gpu1", "nvme0"]
    assert len(names(api.resize("legacy", lines(gpu=4, nvme=1)))) == 5
    api.release("legacy")
    assert (api.devices_in("held"), director.hardware.wiring.erasures) == (["nvme0"], {})
    api.post("devices/nvme0/erase")
    eventually(api.everything_is_free)
    assert director.hardware.is_untouched()


@on_sqlite
def test_a_host_that_cannot_hot_plug_is_off_while_its_devices_move(api, director):
    director.register(api, hot_plug=False, power_off_seconds=0).raise_for_status()
    assert "needs allow_power_cycle" in api.try_compose().json()["detail"]

    assert api.compose(allow_power_cycle=True)["state"] == "ready"
    api.release()

    steps = [c.split("/")[1] for c in changes(director) if "power" in c or "relate/gpu" in c]
    assert steps == ["shutdown", "gpu", "gpu", "start"] * 2
    assert director.hardware.wiring.switched_off == set()


@pytest.mark.system
def test_regular_observation_finds_drift_and_the_policy_brings_a_spare(api, director):
    director.register(api, observe_seconds=1).raise_for_status()
    api.compose("left-alone")
    api.compose(auto_repair=True)

    director.configure(failed_devices=["gpu0", "gpu2"])

    eventually(lambda: director.hardware.devices_on("host-2") == {"gpu3", "gpu4"})
    assert api.get("compositions/big", wait=SETTLE)["state"] == "ready"
    assert api.get("compositions/left-alone")["reason"] == "gpu0 has failed"
    assert api.actions(subject="big")[-3:] == [
        f"composition.{a}" for a in ("degraded", "repair_requested", "ready")
    ]


@pytest.mark.parametrize(
    "silent_about",
    [("group", "machine", "predevice"), ("status",), ("",)],
    ids=["groups", "devices", "all"],
)
@on_sqlite
def test_a_director_that_lists_nothing_makes_nothing_look_free_or_gone(
    api, simulate, monkeypatch, silent_about
):
    simulate(foreign_machines={"host-2": ["gpu9"]}).register(api).raise_for_status()
    api.compose()
    before = api.items("devices")

    answer_instead(monkeypatch, lambda path: path.startswith(silent_about), lambda *_: [])

    assert api.post("fabrics/pod/discover", wait=SETTLE)["error"]
    assert api.items("devices") == before
    assert api.get("compositions/big")["state"] == "ready"


@on_sqlite
def test_without_a_topology_devices_are_grouped_by_their_switch(api, director, monkeypatch):
    def refuse(*_):
        raise Refused("not supported")

    answer_instead(monkeypatch, lambda path: path == "fabric/topology", refuse)

    director.register(api).raise_for_status()

    assert [switch["device_count"] for switch in api.items("switches")] == [0, 8, 8, 4]


@on_sqlite
def test_loose_types_and_unknown_keys_do_no_harm(api, director, monkeypatch):
    group, status = objects.group, objects.Catalogue.status
    answer_instead(monkeypatch, lambda path: path == "device/info/link", lambda *_: [None])
    monkeypatch.setattr(objects, "group", lambda g: {**group(g), "grp_id": str(g.id), "new": None})
    monkeypatch.setattr(
        objects.Catalogue, "status", lambda *a: {**status(*a), "lanes": "n/a", "swit_gid": None}
    )

    director.register(api).raise_for_status()

    gpu = api.compose()["nodes"][0]["devices"][0]
    assert (gpu["state"], gpu["switch"], gpu["link"]["lanes"]) == ("attached", None, 16)


@pytest.mark.parametrize("size", ["40GB", "40 GiB", "40", "40960", "40960MB", "42949672960"])
def test_a_memory_size_is_read_in_any_unit(size):
    assert values.memory_gib(size) == 40


def test_one_director_cannot_be_registered_twice(pod, director):
    body = {"name": "twin", "driver": "liqid", "config": {"url": director.url + "/liqid/api/v2/"}}

    assert blamed(pod.attempt("POST", "fabrics", body)) == ["config.url"]


@on_sqlite
def test_an_unreachable_director_is_not_registered(api):
    body = {"name": "pod", "driver": "liqid", "config": {"url": f"http://127.0.0.1:{free_port()}"}}

    assert (
        "cannot connect"
        in refused(api.attempt("POST", "fabrics", body), 502, "fabric_unreachable")["detail"]
    )


class TestCredentials:
    @pytest.fixture
    def secrets(self, tmp_path):
        (tmp_path / "secrets").mkdir()
        return tmp_path / "secrets"

    @pytest.fixture
    def api(self, serve, secrets, monkeypatch):
        monkeypatch.setenv("DIRECTOR_PASSWORD", "hunter2")
        return serve(secret_env=["DIRECTOR_PASSWORD"], secret_dirs=[secrets])

    def test_a_password_from_the_environment_is_used_and_shown_nowhere(
        self, api, simulate, monkeypatch, caplog
    ):
        def quote_the_password(*_):
            raise Refused("admin:hunter2 (Basic YWRtaW46aHVudGVyMg==) may not")

        caplog.set_level(logging.INFO)
        director = simulate(credentials="admin:hunter2")
        assert "credentials" in director.register(api).json()["detail"]

        director.register(
            api, username="admin", password="env:DIRECTOR_PASSWORD"
        ).raise_for_status()

        answer_instead(monkeypatch, lambda path: path == "machine/p2p", quote_the_password)
        assert "admin:[secret] (Basic [secret]) may not" in api.compose()["reason"]
        assert "hunter2" not in str(api.snapshot()) + caplog.text

    def test_an_api_key_and_a_sites_ca_come_from_files(self, api, simulate, secrets, monkeypatch):
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.cert_pem.write_to_path(secrets / "ca.pem")
        director = simulate(credentials="admin:hunter2", tls=tls)
        (secrets / "key").write_text(director.call("POST", "digest/rw")[0]["digest_key"] + "\r\n")
        key = f"file:{secrets / 'key'}"
        monkeypatch.setenv("SSLKEYLOGFILE", "/absent/keys")
        monkeypatch.setenv("SSL_CERT_FILE", "/absent/ca.pem")
        detail = director.register(api, api_key=key).json()["detail"]
        assert "certificate verify failed" in detail
        assert "SSL_CERT_FILE names" in detail

        director.register(api, api_key=key, ca_cert=f"file:{secrets / 'ca.pem'}").raise_for_status()

        assert api.compose()["state"] == "ready"

    def test_only_references_that_the_server_allows_are_taken(
        self, api, director, secrets, tmp_path
    ):
        (tmp_path / "private").write_text("hunter2")
        (secrets / "link").symlink_to(tmp_path / "private")
        paths = [tmp_path / "private", secrets / "link", secrets / "../private", secrets / "absent"]

        for key in ("hunter2", "env:HOME", *(f"file:{path}" for path in paths)):
            reply = director.register(api, api_key=key)
            assert (blamed(reply), "hunter2" in reply.text) == (["config.api_key"], False)
        reply = director.register(api, url="http://admin:hunter2@127.0.0.1")
        assert (blamed(reply), "hunter2" in reply.text) == (["config.url"], False)
        assert director.calls == []


@pytest.mark.system
@on_sqlite
def test_a_drive_is_held_when_the_director_forgets_its_erases_until_an_admin_asks_again(
    pod, director
):
    director.configure(forgets_erases=True)
    pod.compose(devices=lines(nvme=1))

    assert pod.release()["state"] == "released"
    assert (pod.devices_in("held"), director.drives["nvme0"]["erasures"]) == (["nvme0"], 3)

    director.configure(forgets_erases=False)
    pod.post("devices/nvme0/erase")
    eventually(pod.everything_is_free)
    assert director.drives["nvme0"]["erasures"] == 4
    assert director.hardware.is_untouched()


@on_sqlite
def test_a_drive_whose_attach_was_refused_goes_back_to_the_system_pool(pod, director):
    director.configure(faults=[{"call": "reprogram"}])

    assert pod.compose(devices=lines(nvme=1))["state"] == "failed"

    assert director.hardware.is_untouched()
