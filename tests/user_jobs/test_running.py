"""A job from its request to its release."""

from datetime import UTC, datetime, timedelta

from rackweave.domain.hosts.agents import MOST_LOG_LINES
from tests.support.api import blamed, eventually, lines, refused
from tests.support.marks import on_sqlite
from tests.support.played_agent import PlayedAgent
from tests.support.user_jobs import CODE, JobAgent, ended, log_of, outputs_of, run_job, try_job


def test_a_job_is_composed_for_run_and_released(pod):
    PlayedAgent(pod.as_agent("host-1")).take()  # It does not allow jobs.
    agent = JobAgent(pod, "host-2")
    job = run_job(pod, name="train", arguments=["--lr", "3e-4"], devices=lines(gpu=4))

    given = agent.start().assignment
    assert (given["gpus"], given["user_job"]["arguments"]) == (4, ["--lr", "3e-4"])
    assert agent.ask("GET", "code").content == CODE
    pod.until("jobs/train", "running")
    agent.save({"model/weights.pt": b"weights"})
    agent.succeed(lines=["step 1"], job_measurement={"rate": 5.0, "unit": "tokens/s"})

    job = ended(pod, job)
    assert (job["state"], job["exit_status"], job["measurement"]["rate"]) == ("succeeded", 0, 5)
    assert [attempt["hosts"] for attempt in job["attempts"]] == [["host-2"]]
    assert log_of(pod, job) == ["step 1"]
    assert outputs_of(pod, job) == {"model/weights.pt": b"weights"}
    assert pod.everything_is_free()
    verbs = ["queued", "running", "stopping", "succeeded"]
    assert pod.actions(subject=job["id"]) == [f"job.{verb}" for verb in verbs]
    assert [each["id"] for each in pod.items("jobs", state="succeeded")] == [job["id"]]
    assert pod.items("benchmarks") == []


@on_sqlite
def test_a_job_that_could_never_run_is_refused_at_once(pod):
    PlayedAgent(pod.as_agent("host-2")).take()
    assert "--allow-jobs" in refused(try_job(pod), 409, "wrong_state")["detail"]
    JobAgent(pod, "host-1")
    pod.compose("other", host="host-2")

    assert blamed(try_job(pod, host="host-2")) == ["host"]
    assert blamed(try_job(pod, composition="other")) == ["composition"]
    assert blamed(try_job(pod, composition="other", lease_seconds=60)) == ["lease_seconds"]
    assert blamed(try_job(pod, script="../train.py")) == ["script"]
    refused(try_job(pod, node_count=2), 409, "insufficient_capacity")
    pod.call("PATCH", "projects/default", {"quotas": [{"kind": "gpu", "count": 2}]})
    refused(try_job(pod, devices=lines(gpu=3)), 409, "quota_exceeded")
    assert pod.items("jobs") == []
    assert [each["name"] for each in pod.items("compositions")] == ["other"]


@on_sqlite
def test_an_agent_that_no_longer_allows_jobs_is_never_given_one(pod, agent):
    pod.compose(host="host-1")
    first, second = run_job(pod, composition="big"), run_job(pod, composition="big")
    agent.start()
    pod.until(f"jobs/{second['id']}", reason="waiting for its turn")
    agent.succeed()

    assert eventually(lambda: agent.take() or pod.get(f"jobs/{second['id']}")["ended_at"])
    assert "--allow-jobs" in ended(pod, second)["reason"]
    assert (ended(pod, first)["state"], ended(pod, second)["attempts"]) == ("succeeded", [])
    assert pod.get("compositions/big")["state"] == "ready"


def test_jobs_queue_for_their_nodes_and_can_be_cancelled_at_any_point(pod, agent):
    running, cancelled, last = (run_job(pod) for _ in range(3))
    agent.start()
    assert "is queued" in pod.get(f"jobs/{last['id']}")["reason"]

    assert pod.post(f"jobs/{cancelled['id']}/cancel", wait=60)["state"] == "cancelled"
    pod.post(f"jobs/{running['id']}/cancel")
    agent.stop_when_told({"last.pt": b"saved on the way out"})
    agent.start().succeed()

    assert (ended(pod, running)["state"], ended(pod, running)["exit_status"]) == ("cancelled", None)
    assert outputs_of(pod, running) == {"last.pt": b"saved on the way out"}
    assert ended(pod, last)["state"] == "succeeded"
    refused(pod.attempt("POST", f"jobs/{last['id']}/cancel"), 409, "wrong_state")
    assert pod.everything_is_free()


@on_sqlite
def test_a_job_s_composition_is_released_only_by_force_and_then_not_taken_again(pod, agent):
    job = run_job(pod)
    agent.start()
    path = f"compositions/{job['composition_id']}"
    assert job["id"] in refused(pod.attempt("DELETE", path), 409, "in_use")["detail"]
    assert pod.post("differences", {"compositions": []}, prune=True)["steps"] == []

    pod.call("DELETE", path, force=True)
    agent.stop_when_told()

    assert ended(pod, job)["state"] == "cancelled"
    assert pod.everything_is_free()


@on_sqlite
def test_a_job_can_wait_for_a_reservation(pod, agent):
    start = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    job = run_job(pod, starts_at=start, lease_seconds=3600)

    assert "is reserved" in job["reason"]
    assert pod.post(f"jobs/{job['id']}/cancel", wait=60)["state"] == "cancelled"
    assert pod.get(f"compositions/{job['composition_id']}")["state"] == "released"


@on_sqlite
def test_several_nodes_share_one_output_folder_and_one_measurement(pod):
    agents = JobAgent(pod, "host-1"), JobAgent(pod, "host-2")
    job = run_job(pod, node_count=2)
    for agent in agents:
        agent.start()
    for agent in agents:
        node = agent.assignment["user_job"]["node"]
        agent.save({f"shard-{node}": b"%d" % node})
        figures = {"rate": 10.0 + node, "gpu_use": 0.5 + node / 2, "gpu_watts": 300.0}
        agent.succeed(job_measurement=figures)

    measured = ended(pod, job)["measurement"]
    assert (measured["rate"], measured["gpu_use"], measured["gpu_watts"]) == (10, 0.75, 600)
    assert outputs_of(pod, job) == {"shard-0": b"0", "shard-1": b"1"}


@on_sqlite
def test_figures_that_a_script_has_forged_cannot_break_the_list_of_jobs(pod):
    agents = JobAgent(pod, "host-1"), JobAgent(pod, "host-2")
    run_job(pod, node_count=2)
    huge = {"gpu_watts": 1e308, "host_load": {"cpu_cores_used": 1e308}}

    for agent in agents:
        agent.start().say(job_measurement=huge)

    (job,) = pod.items("jobs")
    assert (job["measurement"]["gpu_watts"], job["measurement"]["host_load"]) == (None, None)


@on_sqlite
def test_a_long_log_keeps_its_end(pod, agent):
    job = run_job(pod)
    agent.start()
    for first in range(1, MOST_LOG_LINES + 101, 100):
        news = {"first_line": first, "lines": [str(n) for n in range(first, first + 100)]}
        agent.say(**news)
    agent.say(**news)

    path = f"jobs/{job['id']}/logs"
    assert pod.get(path, limit=1)["items"][0]["text"] == "101"
    last = pod.get(path, limit=1, order="newest")["items"][0]
    assert (last["number"], last["text"]) == (MOST_LOG_LINES + 100, str(MOST_LOG_LINES + 100))


def test_a_node_learns_where_to_meet_even_if_another_has_already_finished(local_pod):
    first, second = JobAgent(local_pod), JobAgent(local_pod, "host-2")
    job = run_job(local_pod, node_count=2)
    endpoint = {"address": "127.0.0.1", "port": 4000, "key": "ab" * 32}
    assert first.start().say(prepared=endpoint)["meeting"] is None
    assert second.start().say(prepared=endpoint | {"port": None})["meeting"] == endpoint

    second.succeed()

    assert first.say(prepared=endpoint)["meeting"] == endpoint
    first.succeed()
    assert ended(local_pod, job)["state"] == "succeeded"
