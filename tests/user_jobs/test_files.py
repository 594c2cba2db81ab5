"""Uploads, outputs and secrets: who gets them, how large they may be, and when they go."""

import gzip
import time
from contextlib import closing

import pytest

from rackweave.control.operations import backups
from rackweave.settings import ServerSettings
from rackweave.store.backup.backups import save
from rackweave.store.database import Database
from tests.conftest import serving
from tests.support.api import blamed, eventually, refused
from tests.support.marks import on_sqlite
from tests.support.user_jobs import CODE, JobAgent, ended, outputs_of, run_job, try_job, upload

KIB = 2**-20
"""In GiB, as the settings take it."""
VARIABLES = {"secrets": {"HF_TOKEN": "hf_very_secret"}, "env": {"MODE": "also_private"}}


def test_one_project_can_neither_use_nor_detect_another_s_upload(pod, agent, stored):
    ours, theirs = pod.as_member("lab"), pod.as_member("rivals")
    digest = upload(ours)
    assert upload(ours) == digest
    assert ours.get(f"uploads/{digest}")["bytes"] == len(CODE)
    assert stored() == [CODE]

    real, made_up = (theirs.attempt("GET", f"uploads/{each}") for each in (digest, "0" * 64))
    assert refused(real, 404, "not_found") == made_up.json()
    assert blamed(try_job(theirs, code=digest)) == ["code"]
    job = run_job(ours)
    agent.start().save({"model.pt": b"ours"}).succeed()
    assert blamed(try_job(theirs, resume=ended(ours, job)["id"])) == ["resume"]


def test_only_the_latest_outputs_take_room(pod, agent, stored):
    job = run_job(pod)
    agent.start().save({"last.pt": b"1", "old/1.pt": b"one", "logs": b"a file"})
    agent.save({"last.pt": b"2", "copy.pt": b"2", "logs/0.txt": b"now a folder"}, ["old/1.pt"])

    assert outputs_of(pod, job) == {"last.pt": b"2", "copy.pt": b"2", "logs/0.txt": b"now a folder"}
    assert stored() == sorted([CODE, b"2", b"now a folder"])
    refused(pod.attempt("DELETE", f"jobs/{job['id']}/outputs"), 409, "wrong_state")
    agent.succeed()
    pod.call("DELETE", f"jobs/{ended(pod, job)['id']}/outputs")
    assert (stored(), ended(pod, job)["output_bytes"]) == ([CODE], 0)


@on_sqlite
def test_changes_to_outputs_apply_whole_or_not_at_all(pod, agent):
    job = run_job(pod)
    agent.start().save({"a": b"old"})
    sent = agent.try_send(b"new").json()
    unsent = {"path": "b", "digest": "0" * 64, "bytes": 1}

    for other in (unsent, sent | {"path": "../b"}, sent | {"path": "/b"}, sent | {"path": "a/b"}):
        assert blamed(agent.ask("POST", "outputs", {"written": [sent | {"path": "a"}, other]}))

    assert outputs_of(pod, job) == {"a": b"old"}


def test_content_that_an_agent_abandons_takes_no_room(pod, agent, stored):
    run_job(pod)
    agent.start().save({"config.json": b"in use"})
    digests = [agent.try_send(content).json()["digest"] for content in (b"in use", b"outdated")]

    agent.ask("POST", "outputs", {"abandoned": [*digests, "0" * 64]}).raise_for_status()

    assert stored() == sorted([CODE, b"in use"])


@on_sqlite
def test_what_no_process_could_be_started_with_is_refused_at_once(pod, agent):
    long = "hush" * 2**15

    for field, value in {"arguments": [long], "env": {"A": long}, "secrets": {"A": long}}.items():
        reply = try_job(pod, **{field: value})
        assert blamed(reply)[0].startswith(field)
        assert "hush" not in reply.text


@on_sqlite
def test_a_job_and_a_project_may_each_store_only_so_much(serve, stored):
    pod = serve(job_outputs_gib=2 * KIB, project_files_gib=4 * KIB)
    pod.add_fabric()
    agent = JobAgent(pod)
    job = run_job(pod)
    agent.start().save({"a": b"a" * 1500})

    streamed = agent.try_send(iter([b"x" * 1024] * 3))
    assert "at most 2 KiB" in refused(streamed, 413, "body_too_large")["detail"]
    refused(agent.try_save({"b": b"b" * 1500}), 413, "body_too_large")
    full = pod.http.post("/v1/uploads", content=b"c" * 1500)
    assert "delete-outputs" in refused(full, 413, "body_too_large")["detail"]
    assert upload(pod.as_member("lab"), b"c" * 1500)
    assert list(outputs_of(pod, job)) == ["a"]
    assert not any(b"x" in content for content in stored())


@pytest.mark.system
@on_sqlite
def test_a_large_file_may_take_longer_than_a_request_while_it_keeps_coming(serve):
    api = serve(request_timeout_seconds=1)

    def slowly():
        for _ in range(8):
            time.sleep(0.25)
            yield bytes(2**20)

    assert api.get(f"uploads/{upload(api, slowly())}")["bytes"] == 8 * 2**20


@pytest.mark.system
def test_outputs_are_deleted_for_their_age(serve, stored):
    pod = serve(keep_outputs="1s")
    pod.add_fabric()
    agent = JobAgent(pod)
    job = run_job(pod)
    agent.start().save({"a": b"weights"}).succeed()

    eventually(lambda: stored() == [CODE])

    assert ended(pod, job)["outputs_deleted_at"]
    assert pod.actions(subject=job["id"])[-1] == "job.outputs_deleted"


def test_any_server_serves_a_job_s_files(pod, beside):
    second = beside(pod)
    agent = JobAgent(second)
    job = run_job(pod, **VARIABLES)

    assert agent.start().ask("GET", "variables").json() == VARIABLES
    agent.save({"a": b"weights"}).succeed()

    assert outputs_of(pod, ended(pod, job)) == {"a": b"weights"}


@on_sqlite
def test_variables_reach_the_agent_and_nothing_else(
    pod, agent, stored, database_url, tmp_path, caplog
):
    key = {"Idempotency-Key": "once"}
    first, repeat = (try_job(pod, key, **VARIABLES) for _ in range(2))
    bad = [try_job(pod, **VARIABLES, **wrong) for wrong in ({"host": "none"}, {"restarts": -1})]
    job = first.json()
    assert (repeat.json()["id"], job["variables"]) == (job["id"], ["HF_TOKEN", "MODE"])
    assert len(stored("variables")) == 1

    assert agent.start().ask("GET", "variables").json() == VARIABLES
    with closing(Database(database_url)) as database:
        save(database, tmp_path / "backup.gz")
    seen = [
        *(reply.text for reply in (first, *bad)),
        str([agent.assignment, pod.items("jobs"), pod.items("events")]),
        gzip.decompress((tmp_path / "backup.gz").read_bytes()).decode(),
        caplog.text,
    ]
    assert not any(value in text for text in seen for value in ("very_secret", "also_private"))
    agent.succeed()
    ended(pod, job)
    assert stored("variables") == []
    refused(agent.ask("GET", "variables"), 404, "not_found")


@pytest.mark.system
@on_sqlite
def test_a_restore_ends_live_jobs_and_keeps_their_outputs(
    pod, agent, stored, database_url, tmp_path
):
    job = run_job(pod, **VARIABLES)
    agent.start().save({"a": b"weights"})
    backups.back_up(ServerSettings(database_url=database_url), tmp_path / "backup.gz")
    url = f"sqlite:///{tmp_path / 'restored.db'}"
    backups.restore(ServerSettings(database_url=url), tmp_path / "backup.gz")

    with serving(database_url=url) as restored:
        assert restored.get(f"jobs/{job['id']}")["state"] == "cancelled"
        assert outputs_of(restored, job) == {"a": b"weights"}
        eventually(lambda: stored("variables") == [])
