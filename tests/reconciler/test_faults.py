import pytest

from rackweave.control.reconciler import fabric_worker
from rackweave.drivers.mock import MockDriver
from tests.support.api import SETTLE, chassis, eventually, lines, names, refused
from tests.support.marks import on_sqlite

COMPOSING_CALLS = [
    "create_group",
    "edit_pool",
    "add_to_group",
    "finish_pool_edit",
    "create_machine",
    "edit_fabric",
    "connect",
    "reprogram",
    "set_p2p",
]
RELEASING_CALLS = [
    "survey",
    "set_p2p",
    "edit_fabric",
    "disconnect",
    "reprogram",
    "delete_machine",
    "edit_pool",
    "remove_from_group",
    "finish_pool_edit",
    "erase",
]


@pytest.mark.parametrize("call", COMPOSING_CALLS)
@on_sqlite
def test_a_lost_reply_while_composing_costs_no_second_device_or_reprogram(pod, hardware, call):
    pod.configure(faults=[{"call": call, "effect": "lose_reply"}])

    node = pod.compose(devices=lines(gpu=2, nvme=1))

    assert (node["state"], node["reason"]) == ("ready", None)
    assert "composition.held_up" in pod.actions()
    assert hardware.devices_on("host-1") == set(names(node)) == {"gpu0", "gpu1", "nvme0"}
    assert (hardware.wiring.reprograms, hardware.wiring.edit) == (1, None)


@pytest.mark.parametrize("call", RELEASING_CALLS)
@on_sqlite
def test_a_lost_reply_while_releasing_leaks_nothing(pod, hardware, call):
    pod.compose(devices=lines(gpu=2, nvme=1))
    pod.configure(faults=[{"call": call, "effect": "lose_reply", "after": int(call == "survey")}])

    assert pod.release()["state"] == "released"
    assert {"composition.held_up", "fabric.unreachable"} & set(pod.actions())
    assert pod.everything_is_free()
    assert hardware.is_untouched()


# An edit that cannot be opened is waited for, as someone else's would be.
@pytest.mark.parametrize("call", [call for call in COMPOSING_CALLS if not call.startswith("edit")])
def test_a_refusal_at_any_call_is_rolled_back_and_says_why(pod, hardware, call):
    pod.configure(faults=[{"call": call}])

    node = pod.compose(devices=lines(gpu=2, nvme=1))

    assert (node["state"], names(node)) == ("failed", [])
    assert f"{call} failed" in node["reason"]
    assert pod.everything_is_free()
    assert hardware.is_untouched()


def test_one_node_failing_takes_the_others_apart(pod, hardware):
    pod.configure(faults=[{"call": "reprogram", "after": 1}])

    pair = pod.compose(node_count=2)

    assert (pair["state"], "host-2" in pair["reason"]) == ("failed", True)
    assert hardware.wiring.reprograms == 2
    assert hardware.is_untouched()


def test_a_drive_that_was_never_offered_to_a_host_is_not_erased(pod, hardware):
    pod.configure(faults=[{"call": "survey", "effect": "unavailable", "times": None}])
    node = pod.start_composing(devices=lines(nvme=1))
    pod.release(wait=0)

    pod.configure(faults=[])

    assert pod.settled(node)["state"] == "released"
    assert hardware.wiring.erasures == {}


def test_a_failure_can_be_read_by_name_until_the_name_is_used_again(pod):
    pod.configure(faults=[{"call": "reprogram"}])
    failed = pod.compose()

    assert pod.get("compositions/big") == failed
    assert pod.compose()["state"] == pod.get("compositions/big")["state"] == "ready"
    pod.release()
    assert pod.release()["id"] == failed["id"]
    assert pod.items("compositions") == []


def test_someone_elses_edit_is_waited_for_and_reported(pod, hardware):
    pod.configure(foreign_edit=True)

    node = pod.start_composing()

    assert "another edit is open" in pod.held_up(node)["reason"]
    assert hardware.wiring.edit is not None
    pod.configure(foreign_edit=False)
    assert pod.settled(node)["state"] == "ready"


def test_a_composition_gives_up_at_its_deadline(serve):
    api = serve(compose_timeout_seconds=1)
    api.add_fabric(foreign_edit=True)

    node = api.compose()

    assert node["state"] == "failed"
    assert "not done in 1 s: waiting for the director to allow an edit" in node["reason"]
    assert api.everything_is_free()


def test_a_device_is_not_free_until_it_was_seen_detached(pod):
    node = pod.compose()
    pod.configure(faults=[{"call": "disconnect", "times": None}])

    pod.release(wait=0)

    assert pod.held_up(node)["state"] == "releasing"
    assert pod.devices_in("attached") == ["gpu0", "gpu1"]
    pod.configure(faults=[])
    assert pod.settled(node)["state"] == "released"


@on_sqlite
def test_a_drive_is_cleaning_until_it_is_erased(pod, serve):
    node = pod.compose(devices=lines(nvme=1))
    pod.configure(faults=[{"call": "erase", "effect": "unavailable", "times": None}])
    pod = serve(retry_seconds=30)

    pod.release(wait=0)

    pod.until(f"compositions/{node['id']}", "releasing", "erasing nvme0")
    assert pod.devices_in("cleaning") == ["nvme0"]


def test_what_others_attached_is_foreign_and_never_touched(pod, hardware):
    pod.configure(foreign_machines={"host-1": ["gpu0", "gpu1"]})

    node = pod.compose(devices=lines(gpu=14))
    pod.release()

    assert node["nodes"][0]["host"] == "host-2"
    assert pod.get("hosts/host-1")["state"] == "foreign"
    assert pod.devices_in("foreign") == ["gpu0", "gpu1"]
    assert hardware.devices_on("host-1") == {"gpu0", "gpu1"}


@pytest.mark.parametrize(
    ("taken", "why"),
    [
        ({"host-2": ["gpu1"]}, "gpu1 was taken by someone else, for host-2"),
        ({"host-1": []}, "host-1 was taken by someone else"),
    ],
)
def test_what_is_taken_between_claim_and_attach_is_not_fought_over(pod, hardware, taken, why):
    pod.configure(foreign_edit=True)
    node = pod.start_composing()

    pod.configure(foreign_machines=taken)

    node = pod.settled(node)
    assert (node["state"], node["reason"]) == ("failed", why)
    assert {host: list(hardware.devices_on(host)) for host in taken} == taken


def test_a_device_moved_by_hand_degrades_its_node_and_stays_where_it_was_put(pod, hardware):
    pod.compose(devices=lines(gpu=2, nvme=1))

    pod.configure(foreign_machines={"host-2": ["nvme0"]})

    assert pod.get("compositions/big")["state"] == "degraded"
    assert pod.release()["state"] == "released"
    assert (hardware.devices_on("host-2"), hardware.wiring.erasures) == ({"nvme0"}, {})


def test_devices_are_given_back_though_their_host_was_taken(pod):
    pod.compose()
    pod.configure(foreign_machines={"host-1": []})

    assert pod.release()["state"] == "released"

    assert pod.compose(host="host-2", devices=lines(gpu=16))["state"] == "ready"


def test_a_host_that_was_taken_and_given_back_is_not_ready_without_its_devices(pod):
    pod.compose()
    pod.configure(foreign_machines={"host-1": []})

    pod.configure(foreign_machines={})

    assert pod.get("compositions/big")["state"] == "degraded"
    assert (pod.release()["state"], pod.everything_is_free()) == ("released", True)


def test_a_step_that_hangs_is_given_up(serve, hardware):
    api = serve(compose_timeout_seconds=1)
    api.add_fabric(reprogram_seconds=3600)

    node = api.compose()

    assert (node["state"], "for one step" in node["reason"]) == ("failed", True)
    assert hardware.is_untouched()


def test_one_slow_fabric_delays_no_other(pod):
    pod.add_fabric("slow", reprogram_seconds=3600)
    slow = pod.start_composing("slow", fabric="slow")

    assert pod.compose(fabric="pod")["state"] == "ready"
    assert pod.get(f"compositions/{slow['id']}")["state"] == "composing"


@pytest.mark.system
def test_a_reprogram_longer_than_the_lease_is_not_taken_over(serve, beside, hardware):
    first = serve(lease_seconds=2)
    second = beside(first, lease_seconds=2)
    first.add_fabric(reprogram_seconds=3)

    assert second.compose()["state"] == "ready"
    assert hardware.wiring.reprograms == 1


class TestAThirdPartyDriver:
    @pytest.fixture
    def plain(self, api):
        api.post("fabrics", {"name": "pod", "driver": "plain"})
        api.hand_over()
        return api

    def test_gets_no_more_asked_of_it_than_it_declares(self, plain):
        refused(plain.try_compose(p2p=True), 409, "insufficient_capacity")

        node = plain.compose(devices=lines(gpu=2, nvme=1))
        plain.release()

        assert (node["state"], node["p2p"]) == ("ready", False)
        assert "cannot erase" in plain.get("devices/nvme0")["hold_reason"]

    def test_is_not_believed_when_the_fabric_does_not_show_its_change(self, plain):
        plain.configure(quirk="ignores")

        node = plain.held_up(plain.start_composing())

        assert (node["state"], "does not show it" in node["reason"]) == ("composing", True)

    def test_can_crash_without_telling_users_its_secrets(self, plain):
        plain.configure(quirk="crashes")
        node = plain.start_composing()

        assert "KeyError" in plain.held_up(node)["reason"]
        assert "hunter2" not in str(plain.snapshot())
        plain.configure(quirk=None)
        assert plain.settled(node)["state"] == "ready"

    def test_cannot_empty_the_pool_by_listing_nothing(self, plain):
        plain.compose()

        assert "no hosts and no devices" in plain.configure(quirk="empty")["error"]
        assert plain.devices_in("attached") == ["gpu0", "gpu1"]

    def test_holds_work_up_while_its_fabric_is_unreachable(self, plain):
        plain.configure(quirk="unreachable")
        node = plain.start_composing()

        assert "connection refused" in plain.held_up(node)["reason"]
        plain.call("PATCH", "fabrics/pod", {"config": {"quirk": None}}, wait=SETTLE)
        assert plain.settled(node)["state"] == "ready"
        assert eventually(lambda: "fabric.reachable" in plain.actions())

    def test_is_not_given_a_host_that_someone_has_started_to_use(self, plain):
        plain.configure(quirk="unreachable")
        node = plain.start_composing(devices=lines(gpu=1))

        plain.configure(quirk="meddled")

        assert plain.settled(node)["reason"] == "node-a was taken by someone else"
        assert plain.devices_in("foreign") == ["nvme0"]

    def test_can_be_abandoned_only_when_it_is_gone_for_good(self, plain):
        node = plain.compose()
        refused(plain.attempt("DELETE", "fabrics/pod", abandon=True), 409, "in_use")
        plain.configure(quirk="unreachable")
        plain.release(wait=0)
        refused(plain.attempt("DELETE", "fabrics/pod"), 409, "in_use")

        plain.call("DELETE", "fabrics/pod", abandon=True)

        assert "nothing was detached" in plain.settled(node)["reason"]

    def test_is_not_registered_when_the_first_discovery_fails(self, api):
        body = {"name": "pod", "driver": "plain", "config": {"quirk": "unreachable"}}

        refused(api.attempt("POST", "fabrics", body), 502, "fabric_unreachable")

        assert api.items("fabrics") == []


class TestNodesThatMoveNothing:
    NODES = 8

    @pytest.fixture
    def servers(self, api):
        topology = chassis(hosts=self.NODES)
        gpus = [{"kind": "gpu", "model": "P100", "host": h["name"]} for h in topology["hosts"]]
        api.add_fabric(topology=topology | {"devices": gpus})
        return api

    def test_they_share_observations(self, servers, monkeypatch):
        looks, observe = [], MockDriver.observe
        monkeypatch.setattr(MockDriver, "observe", lambda self: looks.append(1) or observe(self))
        monkeypatch.setattr(fabric_worker, "_FRESH_SECONDS", 60)

        assert servers.compose(devices=lines(gpu=1), node_count=self.NODES)["state"] == "ready"

        assert len(looks) < self.NODES / 2

    @pytest.mark.system
    @pytest.mark.parametrize(("effect", "state"), [("lose_reply", "ready"), ("refuse", "failed")])
    def test_trouble_with_one_ends_as_it_would_alone(self, servers, hardware, effect, state):
        servers.configure(faults=[{"call": "reprogram", "effect": effect, "after": 3}])

        assert servers.compose(devices=lines(gpu=1), node_count=self.NODES)["state"] == state

        servers.release()
        assert servers.everything_is_free()
        assert hardware.is_untouched()
