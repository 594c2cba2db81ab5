"""The server's side of running benchmarks. The test plays the agent, over the same HTTP."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rackweave.domain.hosts.agents import MOST_LOG_LINES
from tests.support.api import SETTLE, blamed, eventually, lines, names, refused
from tests.support.played_agent import MEASUREMENT, STOP, PlayedAgent


@pytest.fixture
def agent(pod):
    pod.compose(devices=lines(gpu=4))
    return PlayedAgent(pod.as_agent())


@pytest.fixture
def running(pod, agent):
    run = pod.benchmark()
    assert agent.take()["benchmark_id"] == run["id"]
    return run


def state(api, run):
    return api.get(f"benchmarks/{run['id']}")["state"]


def test_a_job_says_what_it_waits_for(pod):
    pod.configure(foreign_edit=True)
    node = pod.start_composing()
    agent = PlayedAgent(pod.as_agent())

    run = pod.benchmark()
    assert "waiting for big to be ready" in run["reason"]
    pod.configure(foreign_edit=False)
    pod.settled(node)
    assert "run `rackweave agent` on host-1" in pod.get(f"benchmarks/{run['id']}")["reason"]
    assert agent.take()["benchmark_id"] == run["id"]


def test_a_waiting_agent_gets_only_what_the_user_set(pod, agent):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.take, wait=SETTLE)
        eventually(lambda: pod.get("hosts/host-1")["agent"])
        run = pod.benchmark(steps=7, timeout_seconds=90)

    assert waiting.result() == {
        "project": "default",
        "project_id": pod.get("projects/default")["id"],
        "benchmark_id": run["id"],
        "job": {"workload": "resnet50", "steps": 7},
        "timeout_seconds": 90,
        "gpus": 4,
        "gpu_uuids": None,
        "simulated": True,
        "drives": [],
        "volume": None,
    }


def test_a_result_keeps_the_composition_as_it_was(pod, agent, running):
    agent.report(running, measurement=MEASUREMENT)
    pod.resize("big", lines(gpu=1))
    pod.release()
    pod.call("DELETE", "fabrics/pod")

    result = pod.outcome(running)["result"]

    assert result.items() >= {**MEASUREMENT, "basis": "measured", "simulated_fabric": True}.items()
    assert (result["composition"]["state"], len(names(result["composition"]))) == ("ready", 4)


def test_a_host_runs_one_job_at_a_time_in_order(pod, agent, running):
    second, _ = pod.benchmark(), pod.benchmark()

    assert PlayedAgent(agent.api, "a twin").take() is None
    agent.report(running, error="it broke")
    assert agent.take()["benchmark_id"] == second["id"]
    assert pod.outcome(running)["reason"] == "it broke"
    assert len(pod.items("benchmarks", state="queued", composition="big")) == 1


def test_an_assignment_whose_reply_was_lost_is_given_again(agent, running):
    assert agent.take()["benchmark_id"] == running["id"]


def test_an_agent_has_nothing_to_do_with_another_hosts_job(pod, running):
    pod.benchmark()
    neighbour = PlayedAgent(pod.as_agent("host-2"))

    assert neighbour.take() is None
    refused(neighbour.try_report(running, error="sabotage"), 404, "not_found")
    assert state(pod, running) == "running"


@pytest.mark.system
def test_a_repeated_report_adds_no_line_twice_and_the_log_is_bounded(pod, agent, running):
    agent.report(running, lines=["one", "two"])
    agent.report(running, first_line=2, lines=["two", "<b>three</b>"])
    assert pod.log(running) == ["one", "two", "<b>three</b>"]

    for first in range(4, MOST_LOG_LINES + 100, 100):
        agent.report(running, first_line=first, lines=[str(first + n) for n in range(100)])

    later = pod.items(f"benchmarks/{running['id']}/logs", after=MOST_LOG_LINES - 1)
    assert [(line["number"], line["text"]) for line in later] == [(20_000, "20000")]


def test_a_cancelled_job_runs_until_its_agent_confirms(pod, agent, running):
    queued = pod.benchmark()

    assert pod.post(f"benchmarks/{queued['id']}/cancel")["state"] == "cancelled"
    assert pod.post(f"benchmarks/{running['id']}/cancel")["state"] == "running"
    assert agent.report(running) == STOP
    agent.report(running, error="stopped")
    ended = pod.outcome(running)
    assert (ended["state"], ended["reason"]) == ("cancelled", "cancelled by admin")
    assert agent.take() is None


def test_a_finished_job_cannot_be_changed(pod, agent, running):
    agent.report(running, measurement=MEASUREMENT)

    assert agent.report(running, error="late") == STOP
    refused(pod.attempt("POST", f"benchmarks/{running['id']}/cancel"), 409, "wrong_state")
    assert state(pod, running) == "succeeded"


def test_a_running_job_blocks_release_and_shrinking_but_not_growing(pod, running):
    for method, body in [
        ("DELETE", None),
        ("PATCH", {"devices": lines(gpu=2)}),
        ("PATCH", {"p2p": False}),
    ]:
        problem = refused(pod.attempt(method, "compositions/big", body), 409, "in_use")
        assert running["id"] in problem["detail"]

    assert len(names(pod.resize("big", lines(gpu=6)))) == 6
    assert state(pod, running) == "running"


@pytest.mark.parametrize(
    ("method", "body", "end", "left"),
    [("DELETE", None, "released", 0), ("PATCH", {"devices": lines(gpu=1)}, "ready", 1)],
)
def test_force_cancels_the_job_and_detaches_only_once_it_has_stopped(
    pod, hardware, agent, running, method, body, end, left
):
    node = pod.call(method, "compositions/big", body, force=True)

    assert f"waiting for benchmark {running['id']}" in pod.held_up(node)["reason"]
    assert len(hardware.devices_on("host-1")) == 4
    agent.report(running, error="stopped")
    assert pod.settled(node)["state"] == end
    assert len(hardware.devices_on("host-1")) == left
    assert "by force by admin" in pod.outcome(running)["reason"]


def test_release_cancels_jobs_that_have_not_started(pod, agent):
    run = pod.benchmark()

    released = pod.release()

    assert state(pod, run) == "cancelled"
    body = {"composition": released["id"], "workload": "resnet50"}
    refused(pod.attempt("POST", "benchmarks", body), 409, "wrong_state")


@pytest.mark.system
def test_a_silent_agent_fails_its_job_and_is_told_to_stop_if_it_returns(serve):
    api = serve(agent_timeout_seconds=1)
    api.add_fabric()
    api.compose()
    run, agent = api.benchmark(), PlayedAgent(api.as_agent())
    agent.take()

    ended = api.outcome(run)

    assert (ended["state"], "agent on host-1 was lost" in ended["reason"]) == ("failed", True)
    assert not api.get("hosts/host-1")["agent"]["online"]
    assert agent.report(run) == STOP


@pytest.mark.system
def test_a_run_that_will_not_end_does_not_hold_its_node_for_ever(serve):
    api = serve(agent_timeout_seconds=3)
    api.add_fabric()
    api.compose()
    run, agent = api.benchmark(timeout_seconds=1), PlayedAgent(api.as_agent())
    agent.take()

    eventually(lambda: agent.report(run)["stop"], every=0.1)

    assert "timed out after 1 s" in api.outcome(run)["reason"]


def test_data_outside_the_agents_roots_is_refused_at_once(pod, agent):
    agent.take(data_roots=["/data"])
    body = {"composition": "big", "workload": "resnet50", "data": {"images": "/database/x"}}

    assert blamed(pod.attempt("POST", "benchmarks", body)) == ["data.images"]
    assert pod.benchmark(data={"images": "/data/x"})["state"] == "queued"


@pytest.mark.parametrize(
    ("fields", "culprit", "words"),
    [
        ({"batch_size": "biggest"}, "batch_size", 'or "max"'),
        ({"batch_size": True}, "batch_size", "whole number"),
        ({"workload": "storage", "batch_size": 8}, "batch_size", "no such parameter"),
        ({"workload": "allreduce", "data": {"images": "/d"}}, "data", "no such parameter"),
        ({"target_loss": 2.5}, "target_loss", "time_to_loss"),
        ({"staging": "staged"}, "staging", "no data to stage"),
        ({"cold_reads": True}, "cold_reads", "no data to read"),
        ({"decode_on": "gpu"}, "decode_on", "no images to decode"),
        ({"data": {"images": "/a", "shards": "/b"}}, "data", "images, or shards"),
        ({"data": {"images": "/a"}, "drive_as_scratch": True}, "drive_as_scratch", "staged"),
        (
            {"workload": "storage", "data": {"images": "/a"}, "file_mib": 8},
            "file_mib",
            "no scratch",
        ),
    ],
)
def test_a_parameter_that_would_do_nothing_is_refused(local_pod, fields, culprit, words):
    reply = local_pod.attempt(
        "POST", "benchmarks", {"composition": "big", "workload": "vgg19", **fields}
    )

    assert (blamed(reply), words in reply.json()["detail"]) == ([culprit], True)


def test_a_node_composed_without_peer_to_peer_trains_without_it(pod):
    pod.compose(devices=lines(gpu=2), p2p=False)
    pod.benchmark()

    assert PlayedAgent(pod.as_agent()).take()["job"] == {"workload": "resnet50", "p2p_off": True}


def test_a_batch_that_does_not_fit_is_told_from_other_failures(pod, agent, running):
    agent.report(running, error="too large", cause="does_not_fit")

    assert pod.outcome(running).items() >= {"state": "failed", "cause": "does_not_fit"}.items()
