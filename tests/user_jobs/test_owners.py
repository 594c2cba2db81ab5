"""Whose a job is, and who is told of it."""

from datetime import UTC, datetime, timedelta

from rackweave.store import tables
from tests.support import receivers
from tests.support.api import eventually, lines
from tests.support.marks import on_sqlite
from tests.support.notifications import SETTINGS, add_route, payloads
from tests.support.records import change
from tests.support.user_jobs import JobAgent, ended, run_job


def people(pod):
    pod.post("projects", {"name": "lab"})
    return pod.as_person("ada", "lab"), pod.as_person("ben", "lab")


def test_disabling_cancels_a_queued_job_and_lets_a_running_one_end_but_not_restart(pod, agent):
    ada, _ = people(pod)
    running, queued = run_job(ada), run_job(ada)
    agent.start()
    pod.until(f"jobs/{running['id']}", "running")

    cancelled = pod.post("users/ada/disable")["cancelled"]

    assert queued["id"] in [work["id"] for work in cancelled]
    assert ended(pod, queued)["reason"] == "ada was disabled"
    assert not agent.say()["stop"]
    agent.die()
    assert ended(pod, running)["state"] == "cancelled"
    assert pod.everything_is_free()


def test_a_job_is_handed_over_with_its_composition_and_restarts_for_its_new_owner(pod, agent):
    ada, ben = people(pod)
    job = run_job(ada)
    agent.start()
    pod.until(f"jobs/{job['id']}", "running")
    pod.post("users/ada/disable")

    pod.post("users/ada/handover", {"to": "ben", "work": [job["composition_id"]]})
    agent.die()
    agent.start()

    assert [each["id"] for each in ben.items("jobs", owner="me")] == [job["id"]]
    pod.until(f"jobs/{job['id']}", "running")
    pod.post("users/ben/handover", {"to_project": True, "work": [job["id"]]})
    assert pod.get(f"compositions/{job['composition_id']}")["owner"] is None
    agent.die()
    agent.start().succeed()
    assert ended(ben, job)["state"] == "succeeded"


@on_sqlite
def test_a_job_tells_once_when_it_ends(serve):
    pod = serve(**SETTINGS)
    pod.add_fabric()
    agent, (ada, _) = JobAgent(pod), people(pod)
    with receivers.receiver() as receiver:
        add_route(pod, "hook", "webhook", receiver.url, project="lab")
        job = run_job(ada, name="train")
        agent.start().die()
        agent.start().save({"a": b"weights"}).succeed()

        (told,) = eventually(lambda: payloads(receiver))

    assert f"rackweave job fetch {job['id']}" in str(told)
    assert "Job train succeeded" in str(told)


def test_a_job_that_cannot_get_nodes_again_needs_attention(pod, agent, database_url):
    job = run_job(pod, devices=lines(gpu=16))
    agent.start()
    pod.configure(failed_devices=["gpu0"])
    agent.stop_when_told()
    pod.until(f"jobs/{job['id']}", "queued", "cannot be composed again")

    long_ago = datetime.now(UTC) - timedelta(minutes=10)
    change(database_url, tables.user_jobs, job["id"], waiting_since=long_ago)

    (concern,) = [each for each in pod.items("attention") if each["kind"] == "job_held_up"]
    assert concern["command"] == f"rackweave job show {job['id']}"
    assert pod.post(f"jobs/{job['id']}/cancel", wait=60)["state"] == "cancelled"
