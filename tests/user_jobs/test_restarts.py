"""What becomes of a job when its script, a device, its agent or its lease gives out."""

import pytest

from rackweave.store import tables
from tests.support.api import eventually, names, refused
from tests.support.marks import on_sqlite
from tests.support.notifications import lease_ends_in
from tests.support.records import change
from tests.support.user_jobs import JobAgent, ended, log_of, outputs_of, run_job

CHECKPOINT = {"checkpoint.pt": b"step 100"}


def gpus_of(api, job):
    return names(api.get(f"compositions/{api.get('jobs/' + job['id'])['composition_id']}"))


@on_sqlite
def test_a_script_s_own_failure_is_not_retried(pod, agent):
    job = run_job(pod)
    agent.start().save(CHECKPOINT).crash(42)

    job = ended(pod, job)
    assert (job["state"], job["exit_status"], job["restarts_used"]) == ("failed", 42, 0)
    assert outputs_of(pod, job) == CHECKPOINT
    assert pod.everything_is_free()


def test_a_failed_device_is_replaced_and_the_job_goes_on_from_its_outputs(pod, agent):
    job = run_job(pod)
    agent.start().save(CHECKPOINT).say(lines=["before"])
    broken = gpus_of(pod, job)

    pod.configure(failed_devices=broken)
    agent.stop_when_told()

    assert agent.start().restored() == CHECKPOINT
    assert agent.assignment["user_job"]["attempt"] == 2
    assert gpus_of(pod, job) != broken
    agent.succeed(lines=["after"])
    job = ended(pod, job)
    assert (job["state"], job["restarts_used"]) == ("succeeded", 1)
    assert [attempt["cause"] for attempt in job["attempts"]] == ["device_failed", None]
    assert log_of(pod, job) == ["before", "== attempt 2, on host-1", "after"]


@on_sqlite
def test_a_script_that_dies_before_its_device_is_seen_to_fail_starts_again(
    pod, agent, database_url
):
    job = run_job(pod)
    agent.start()
    fabric = pod.get("fabrics/pod")
    config = fabric["config"] | {"failed_devices": gpus_of(pod, job)}
    change(database_url, tables.fabrics, fabric["id"], config=config)  # Nothing observes it yet.

    agent.crash()

    agent.start().succeed()
    assert ended(pod, job)["restarts_used"] == 1


@on_sqlite
def test_restarts_have_a_limit(pod, agent):
    job = run_job(pod, restarts=1)
    agent.start().die()
    agent.start().die()

    job = ended(pod, job)
    assert (job["state"], job["cause"], len(job["attempts"])) == ("failed", "agent_lost", 2)
    assert "all its restarts" in job["reason"]
    assert pod.everything_is_free()


@pytest.mark.system
@on_sqlite
def test_a_job_leaves_a_host_that_stays_silent_and_that_host_can_change_nothing(serve):
    pod = serve(agent_timeout_seconds=1)
    pod.add_fabric()
    lost = JobAgent(pod, "host-1")
    job = run_job(pod)
    lost.start().save(CHECKPOINT)

    other = JobAgent(pod, "host-2").start()

    assert other.restored() == CHECKPOINT
    refused(lost.ask("POST", "outputs", {"removed": [*CHECKPOINT]}), 404, "not_found")
    assert lost.say(done=True)["stop"]
    other.succeed()
    job = ended(pod, job)
    assert (job["state"], job["restarts_used"]) == ("succeeded", 1)
    assert [attempt["state"] for attempt in job["attempts"]] == ["failed", "succeeded"]
    eventually(pod.everything_is_free)


@pytest.mark.system
@on_sqlite
def test_a_lease_that_ends_loses_no_outputs_and_another_job_resumes_from_them(serve, database_url):
    pod = serve(release_warning_seconds=0.01)
    pod.add_fabric()
    agent = JobAgent(pod)
    job = run_job(pod, lease_seconds=3600)
    assert 3500 < agent.start().assignment["user_job"]["lease_seconds_left"] <= 3600
    pod.post(f"compositions/{job['composition_id']}/renew", {"lease_seconds": 7200})
    assert agent.say()["lease_seconds_left"] > 7100

    lease_ends_in(database_url, {"id": job["composition_id"]}, seconds=0)
    agent.stop_when_told(CHECKPOINT)

    job = ended(pod, job)
    assert (job["state"], job["cause"]) == ("failed", "lease_ended")
    assert f"--resume {job['id']}" in job["reason"]
    assert pod.everything_is_free()
    run_job(pod, resume=job["name"])
    pod.call("DELETE", f"jobs/{job['id']}/outputs")
    assert agent.start().restored() == CHECKPOINT


@pytest.mark.system
@on_sqlite
def test_a_stopped_job_may_take_longer_to_save_than_an_agent_may_be_silent(serve):
    pod = serve(agent_timeout_seconds=1)
    pod.add_fabric()
    agent = JobAgent(pod)
    job = run_job(pod)
    agent.start()
    pod.post(f"jobs/{job['id']}/cancel")

    for _ in range(10):
        agent.say(saving=True)
        assert pod.get(f"jobs/{job['id']}", wait=0.25)["state"] == "stopping"
    agent.stop_when_told(CHECKPOINT)

    assert outputs_of(pod, ended(pod, job)) == CHECKPOINT
