from datetime import datetime, timedelta

import pytest

from rackweave import store
from rackweave.store.database import Database
from tests.support.api import blamed, eventually, lines, refused
from tests.support.played_agent import MEASUREMENT, STOP, PlayedAgent
from tests.support.played_storage import PlayedHost

HOUR = 3600


@pytest.fixture
def age(database_url):
    """Moves a composition's times into the past, as if the server had been down for so long."""
    database = Database(database_url)

    def by(composition, seconds):
        def move(tx):
            row = store.compositions.lock(tx, composition["id"])
            times = {n: getattr(row, n) for n in ("expires_at", "updated_at")}
            earlier = {n: t - timedelta(seconds=seconds) for n, t in times.items() if t}
            vars(row).update(earlier, review_at=tx.now)
            store.compositions.save(tx, row)

        database.write(move)

    yield by
    database.close()


def released(api, composition):
    path = f"compositions/{composition['id']}"
    return eventually(lambda: (now := api.get(path))["state"] == "released" and now)


def warnings(api, at_least=1):
    def found():
        events = api.items("events", action="composition.expiring")
        return len(events) >= at_least and events

    return eventually(found)


def left(composition):
    end, now = (datetime.fromisoformat(composition[f]) for f in ("expires_at", "updated_at"))
    return (end - now).total_seconds()


@pytest.mark.system
def test_a_lease_warns_runs_out_stops_the_benchmark_and_lets_the_next_in(pod):
    big = pod.compose(devices=lines(gpu=16), lease_seconds=2)
    agent, run = PlayedAgent(pod.as_agent()), pod.benchmark()
    agent.take()
    waiting = pod.start_composing("next", lines(gpu=16), queue=True)

    eventually(lambda: agent.report(run) == STOP, every=0.2)
    agent.report(run, error="stopped")

    assert released(pod, big)["reason"] == "its lease ran out"
    assert pod.actions(subject="big")[-3:] == [
        "composition.expiring",
        "composition.expired",
        "composition.released",
    ]
    assert pod.items("events", action="composition.expired")[0]["time"] >= big["expires_at"]
    assert "its lease ran out" in pod.outcome(run)["reason"]
    assert pod.settled(waiting)["state"] == "ready"


@pytest.mark.system
def test_a_late_warning_still_leaves_time_to_renew_and_the_next_end_warns_again(pod, age):
    big = pod.compose(lease_seconds=HOUR)

    age(big, 2 * HOUR)

    (warning,) = warnings(pod)
    assert "released in 15m" in warning["message"]
    renewed = pod.post("compositions/big/renew", {})
    assert (renewed["state"], left(renewed)) == ("ready", HOUR)
    age(big, HOUR - 600)
    assert len(warnings(pod, 2)) == 2


def test_a_projects_longest_lease_is_the_default_and_the_limit(pod):
    lab = pod.as_member("lab")
    older = lab.compose("older")
    pod.call("PATCH", "projects/lab", {"longest_lease_seconds": HOUR})

    assert blamed(lab.try_compose(lease_seconds=HOUR + 1)) == ["lease_seconds"]
    assert left(lab.start_composing()) == HOUR
    for renewal in ({"lease_seconds": HOUR + 1}, {"endless": True}):
        reply = lab.attempt("POST", "compositions/big/renew", renewal)
        assert "at most 1h" in reply.json()["detail"]
    assert lab.settled(older)["expires_at"] is None

    pod.call("PATCH", "projects/lab", {"longest_lease_seconds": 0})
    assert lab.post("compositions/big/renew", {"endless": True})["expires_at"] is None
    gone = lab.release()
    refused(lab.attempt("POST", f"compositions/{gone['id']}/renew", {}), 409, "wrong_state")


@pytest.mark.system
def test_a_composition_is_idle_from_the_end_of_its_last_benchmark(pod, age):
    busy = pod.compose(idle_seconds=HOUR)
    agent, run = PlayedAgent(pod.as_agent(busy["nodes"][0]["host"])), pod.benchmark()
    agent.take()
    idle = pod.compose("idle", idle_seconds=HOUR)

    age(busy, 2 * HOUR)
    age(idle, 2 * HOUR)

    assert [(w["subject"], w["data"]["cause"]) for w in warnings(pod)] == [("idle", "idle")]
    agent.report(run, measurement=MEASUREMENT)
    pod.call("PATCH", "compositions/big", {"idle_seconds": 1})
    assert released(pod, busy)["reason"] == "it was idle for 1s"
    assert pod.get("compositions/idle")["state"] == "ready"


@pytest.mark.system
def test_an_idle_node_is_released_only_on_a_report_from_after_the_warning(api):
    api.add_fabric(real_devices=True)
    with PlayedHost(api, "host-1").running() as host:
        api.compose(idle_seconds=2, host="host-1")
    quiet = {"instance": "first", "version": "1", "devices": host.devices, "in_use": False}
    host.api.post("agent/host", quiet)
    clock = api.compose("clock", lease_seconds=4)

    released(api, clock)

    assert api.get("compositions/big")["state"] == "ready"
    host.api.post("agent/host", quiet)
    api.until("compositions/big", "releasing", "idle for 2s")


def test_a_renewal_of_no_length_is_refused_and_does_not_make_the_lease_endless(pod):
    node = pod.compose(lease_seconds=HOUR)

    reply = pod.attempt("POST", "compositions/big/renew", {"lease_seconds": 0})

    assert blamed(reply) == ["lease_seconds"]
    assert pod.get("compositions/big")["expires_at"] == node["expires_at"]


@pytest.mark.parametrize("thing", ["devices/gpu1", "hosts/host-1"])
def test_a_lease_is_not_extended_on_what_an_admin_wants_back(pod, thing):
    node = pod.compose(lease_seconds=HOUR)
    pod.call("PATCH", thing, {"in_service": False})

    for renewal in ({}, {"lease_seconds": 2 * HOUR}, {"endless": True}):
        reply = pod.attempt("POST", "compositions/big/renew", renewal)
        assert thing.split("/")[1] in refused(reply, 409, "wrong_state")["detail"]

    assert pod.get("compositions/big")["expires_at"] == node["expires_at"]
    assert left(pod.post("compositions/big/renew", {"lease_seconds": 60})) == 60
