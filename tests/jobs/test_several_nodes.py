"""The server's side of one job on several nodes."""

import time

import pytest

from tests.support.api import blamed, eventually, lines
from tests.support.played_agent import MEASUREMENT, STOP, PlayedAgent

FIRST = {"address": "10.0.0.1", "port": 4000}
SECOND = {"address": "10.0.0.2"}


def two_agents(api):
    api.compose(node_count=2, devices=lines(gpu=2))
    agents = [PlayedAgent(api.as_agent(host)) for host in ("host-1", "host-2")]
    for agent in agents:
        agent.take()
    return agents


@pytest.fixture
def agents(pod):
    return two_agents(pod)


@pytest.fixture
def running(pod, agents):
    run = pod.benchmark()
    jobs = [agent.take()["job"] for agent in agents]
    assert [(job["node"], job["nodes"]) for job in jobs] == [(0, 2), (1, 2)]
    return run


def state(api, run):
    return api.get(f"benchmarks/{run['id']}")["state"]


def test_a_job_takes_every_node_unless_it_names_one(pod, agents):
    body = {"composition": "big", "workload": "storage"}

    assert pod.benchmark()["hosts"] == ["host-1", "host-2"]
    assert pod.benchmark(node=1)["hosts"] == ["host-2"]
    assert blamed(pod.attempt("POST", "benchmarks", body)) == ["node"]
    assert blamed(pod.attempt("POST", "benchmarks", {**body, "node": 2})) == ["node"]


def test_it_waits_until_every_host_has_an_agent(pod):
    pod.compose(node_count=2)
    run, first = pod.benchmark(), PlayedAgent(pod.as_agent())

    assert first.take() is None
    assert pod.get(f"benchmarks/{run['id']}")["reason"].endswith("`rackweave agent` on host-2")
    assert PlayedAgent(pod.as_agent("host-2")).take()["benchmark_id"] == run["id"]
    assert first.take()["benchmark_id"] == run["id"]


def test_it_waits_for_a_busy_node_and_is_not_overtaken(pod, agents):
    first, second = agents
    earlier = pod.benchmark(node=1)
    second.take()
    run, _ = pod.benchmark(), pod.benchmark(node=0)

    assert first.take() is None
    second.report(earlier, measurement=MEASUREMENT)
    assert first.take()["benchmark_id"] == run["id"]


def test_no_node_learns_where_to_meet_until_all_are_prepared(agents, running):
    first, second = agents

    assert first.report(running, prepared=FIRST)["meeting"] is None
    assert second.report(running, prepared=SECOND)["meeting"] == FIRST
    assert first.report(running, prepared=FIRST)["meeting"] == FIRST
    assert blamed(first.try_report(running, prepared={"address": "--x"})) == ["prepared.address"]


def test_a_node_that_cannot_prepare_keeps_the_others_from_starting(pod, agents, running):
    first, second = agents

    second.report(running, error="no such folder")

    assert first.report(running, prepared=FIRST) == STOP
    assert state(pod, running) == "running"
    first.report(running, error="stopped at the server's request")
    ended = pod.outcome(running)
    assert (ended["state"], ended["reason"]) == ("failed", "host-2: no such folder")


def test_the_node_that_failed_first_is_named_even_if_it_reports_last(pod, agents, running):
    agents[0].report(running, error="lost a peer", cause="error")
    agents[1].report(running, error="too large", cause="does_not_fit")

    ended = pod.outcome(running)

    assert (ended["cause"], ended["reason"]) == (
        "does_not_fit",
        "host-1: lost a peer; host-2: too large",
    )


def test_it_succeeds_once_every_node_is_done_and_has_all_their_logs(pod, agents, running):
    first, second = agents

    first.report(running, lines=["one"], measurement=MEASUREMENT)
    assert pod.get(f"benchmarks/{running['id']}")["result"] is None
    second.report(running, lines=["uno"])
    second.report(running, lines=["uno", "due"], done=True)

    assert pod.outcome(running)["result"]["rate"] == MEASUREMENT["rate"]
    assert pod.log(running) == ["host-1: one", "host-2: uno", "host-2: due"]


@pytest.mark.system
def test_one_silent_agent_ends_it_for_all(serve):
    api = serve(agent_timeout_seconds=3)
    api.add_fabric()
    first, second = two_agents(api)
    run = api.benchmark()
    eventually(lambda: (second.take(), first.take())[1])

    eventually(lambda: first.report(run)["stop"], every=0.1)
    first.report(run, error="stopped")

    ended = api.outcome(run)
    assert (ended["cause"], "agent on host-2 was lost" in ended["reason"]) == ("agent_lost", True)


@pytest.mark.system
def test_an_agent_that_is_alive_but_slow_to_ask_for_work_is_waited_for(serve):
    api = serve(agent_timeout_seconds=4)
    api.add_fabric()
    first, second = two_agents(api)
    run = api.benchmark()

    def show_life():
        second.api.post("agent/host", {"instance": "first", "version": "0.1.0", "devices": []})

    eventually(lambda: show_life() or first.take())
    for _ in range(35):
        show_life()
        assert not first.report(run)["stop"]
        time.sleep(0.2)

    assert second.take()["benchmark_id"] == run["id"]
