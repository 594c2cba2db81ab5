"""Sweeps whose points run a user's own script, with the agent played by the test."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest

from rackweave.control.operations import backups
from rackweave.control.user_jobs import cleaning
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.domain.common import ids
from rackweave.settings import ServerSettings
from rackweave.store import tables
from rackweave.store.database import Database
from tests.support import receivers
from tests.support.api import blamed, column, eventually, lines, refused, with_drives
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.notifications import SETTINGS, add_route, lease_ends_in, payloads
from tests.support.played_agent import MEASUREMENT, Crew
from tests.support.records import change
from tests.support.user_jobs import JobAgent, outputs_of, upload


def body(api, program=(), **matrix):
    program = {"script": "train.py", "code": upload(api), **dict(program)}
    return {"name": "scale", "program": program, "matrix": matrix}


def finish(agent, rate=None, unit="tokens/s", seconds=10, on_gpus=True):
    gpus = [{"name": "H200", "memory_gib": 141, "uuid": None}] * agent.assignment["gpus"]
    hardware = MEASUREMENT["hardware"] | {"gpus": gpus if on_gpus else []}
    found = {"rate": rate, "unit": rate and unit, "seconds": seconds, "hardware": hardware}
    agent.succeed(job_measurement=found | {"gpu_use": 0.9})


def report_of(api, sweep):
    api.ended(sweep)
    return api.report(sweep)


def test_each_point_is_a_job_of_its_own_and_its_rate_is_the_result(pod):
    agent = JobAgent(pod)
    Crew(pod, "host-2")  # Its agent does not allow jobs.
    program = {"arguments": ["--lr", "<b>"]}
    sweep = pod.post("sweeps", body(pod, program, gpus=[1, 4], p2p=[True, False]))

    seen = []
    for rate in (360, 180, 100):
        job = agent.start().assignment["user_job"]
        seen.append((agent.assignment["gpus"], job["p2p_off"], job["arguments"], agent.restored()))
        finish(agent.save({"last.pt": str(rate).encode()}), rate)
    report = report_of(pod, sweep)

    shapes = [(4, False), (4, True), (1, False)]
    assert seen == [(*shape, ["--lr", "<b>"], {}) for shape in shapes]
    assert report["sweep"]["state"] == "succeeded"
    assert column(report, "scaling_efficiency") == [1, 0.9, 0.45]
    assert column(report, "relative_rate") == [None, 1, 0.5]
    assert outputs_of(pod, {"id": "scale-3"}) == {"last.pt": b"180"}
    rows = pod.csv("sweeps/scale/report.csv")
    assert [(r["result_rate"], r["result_gpu_use"]) for r in rows][1] == ("360.0", "0.9")
    html = pod.attempt("GET", "sweeps/scale/report.html").text
    assert "train.py throughput by GPU count" in html
    assert "The fabric is simulated" in html
    assert "<b>" not in html
    assert f"/jobs/{report['points'][0]['job_id']}" in Browser(pod).http.get("/sweeps/scale").text
    assert pod.everything_is_free()


@pytest.mark.parametrize(
    ("outcome", "figure", "chart", "caveat"),
    [
        ({}, (360, "runs/h"), "run time", "printed no rate"),
        ({"rate": 5, "unit": "steps/s"}, (5, "steps/s"), "throughput", "A rate in steps"),
        ({"rate": 5, "on_gpus": False}, (5, "tokens/s"), "throughput", "ran on CPUs"),
    ],
)
def test_there_is_no_scaling_efficiency_where_it_would_mislead(
    local_pod, outcome, figure, chart, caveat
):
    agent = JobAgent(local_pod)
    sweep = local_pod.post("sweeps", body(local_pod, gpus=[1, 4]))
    for _ in range(2):
        finish(agent.start(), **outcome)

    report = report_of(local_pod, sweep)

    assert [(r["rate"], r["unit"]) for r in column(report, "result")] == [figure] * 2
    assert column(report, "scaling_efficiency") == [None, None]
    html = local_pod.attempt("GET", "sweeps/scale/report.html").text
    assert f"train.py {chart} by GPU count" in html
    assert caveat in html


@on_sqlite
def test_a_lost_agent_gives_the_point_a_fresh_job_and_a_crash_fails_only_that_point(pod):
    agent = JobAgent(pod)
    sweep = pod.post("sweeps", body(pod, gpus=[1, 2, 4]))

    agent.start().save({"last.pt": b"half done"}).die()
    assert (agent.start().assignment["gpus"], agent.restored()) == (4, {})
    finish(agent, 400)
    agent.start().crash(3)
    agent.start().succeed()
    report = report_of(pod, sweep)

    assert column(report, "state") == ["succeeded", "failed", "succeeded"]
    assert "status 3" in report["points"][1]["reason"]
    assert "no measurement" in report["points"][0]["notes"][0]
    assert report["sweep"]["state"] == "failed"
    assert pod.everything_is_free()


def test_on_a_busy_site_its_points_queue_and_only_what_could_never_fit_is_skipped(pod):
    agent = JobAgent(pod)
    pod.compose("busy", lines(gpu=12), host="host-2")
    request = body(pod, gpus=[8, 16, 32])

    assert column(pod.post("sweep-plans", request), "state") == ["skipped", "pending", "pending"]
    sweep = pod.post("sweeps", request)
    pod.until("sweeps/scale", "running", "point 2 (16 GPUs): queued, waiting for 16 gpu, 4 free")
    pod.release("busy")
    for rate in (160, 80):
        finish(agent.start(), rate)
    report = report_of(pod, sweep)

    assert column(report, "state") == ["succeeded", "succeeded", "skipped"]
    assert "even with everything free" in report["points"][2]["reason"]
    assert pod.everything_is_free()


@on_sqlite
def test_a_sweep_that_is_cancelled_in_the_queue_leaves_it(pod):
    JobAgent(pod)
    pod.compose("busy", lines(gpu=16), host="host-2")
    sweep = pod.post("sweeps", body(pod, gpus=[1, 2]))
    pod.until("sweeps/scale", "running", "queued")

    pod.post("sweeps/scale/cancel")

    assert pod.ended(sweep)["points_by_state"] == {"cancelled": 2}
    assert [each["name"] for each in pod.items("compositions")] == ["busy"]


@on_sqlite
@pytest.mark.parametrize("when", ["warned", "running", "not yet taken"])
def test_a_point_that_the_end_of_the_lease_cuts_short_runs_again_on_a_new_lease(
    serve, database_url, when
):
    pod = serve(release_warning_seconds=0.01)
    pod.add_fabric()
    pod.call("PATCH", "projects/default", {"longest_lease_seconds": 3600})
    agent = JobAgent(pod)
    sweep = pod.post("sweeps", body(pod, gpus=[1, 2]))
    finish(agent.start(), 200)
    pod.until("sweeps/scale", "running", "point 1 (1 GPU): waiting for its turn")
    first = {"id": pod.get("sweeps/scale")["composition_id"]}

    if when == "warned":
        agent.start().say(error="its lease is about to end", cause="lease_ended")
    elif when == "running":
        agent.start()
        lease_ends_in(database_url, first, seconds=0)
        agent.stop_when_told()
    else:
        lease_ends_in(database_url, first, seconds=0)
    pod.until(f"compositions/{first['id']}", "released")
    finish(agent.start(), 100)

    assert column(report_of(pod, sweep), "state") == ["succeeded"] * 2
    assert pod.everything_is_free()


def test_secrets_and_the_upload_last_as_long_as_the_sweep_and_no_longer(
    pod, database_url, tmp_path, caplog, monkeypatch
):
    agent, given = JobAgent(pod), {"secrets": {"HF_TOKEN": "very_secret"}, "env": {"A": "private"}}
    settings = ServerSettings(database_url=database_url, data_dir=tmp_path / "data")
    folder, request = JobFolder(settings), body(pod, given, gpus=[1, 2])
    sweep = pod.post("sweeps", request)
    refused(pod.attempt("POST", "sweeps", request), 409, "name_taken")

    def clean_a_month_later():
        (file,) = folder.files.iterdir()
        long_ago = datetime.now(UTC) - timedelta(days=30)
        change(database_url, tables.job_files, file.name, keep_until=long_ago)
        monkeypatch.setattr(cleaning, "made_at", lambda key: ids.made_at(key) - timedelta(days=30))
        database = Database(database_url)
        cleaning.clean(database, folder, None)
        database.close()
        return len([*folder.files.iterdir()]), len([*folder.variables.iterdir()])

    agent.start()
    pod.pause()
    finish(agent, 1)
    pod.until("sweeps/scale", "running", "point 1 (1 GPU): its fabric is paused")
    assert clean_a_month_later() == (1, 1)
    pod.pause(False)
    assert agent.start().ask("GET", "variables").json() == given
    backups.back_up(settings, tmp_path / "backup.gz")
    seen = [sweep, pod.report(sweep), pod.items("jobs"), pod.items("events"), caplog.text]
    seen.append(gzip.decompress((tmp_path / "backup.gz").read_bytes()))
    finish(agent, 1)
    pod.ended(sweep)

    assert "HF_TOKEN" in str(seen)
    assert "very_secret" not in str(seen)
    assert '"private"' not in str(seen).replace("'", '"')
    assert [*folder.variables.iterdir()] == []
    assert clean_a_month_later() == (0, 0)


@on_sqlite
@pytest.mark.parametrize(
    ("path", "outcome"), [("sweeps/scale/cancel", "cancelled"), ("users/ada/disable", "failed")]
)
def test_a_sweep_that_is_stopped_stops_its_job_and_keeps_the_outputs(pod, path, outcome):
    pod.post("projects", {"name": "lab"})
    agent, ada = JobAgent(pod), pod.as_person("ada", "lab")
    sweep = ada.post("sweeps", body(ada, gpus=[1, 2]))
    agent.start()

    pod.post(path)
    agent.stop_when_told({"last.pt": b"so far"})

    assert pod.ended(sweep)["state"] == outcome
    assert column(pod.report(sweep), "state") == ["cancelled"] * 2
    (job,) = pod.items("jobs")
    assert (job["state"], outputs_of(pod, job)) == ("cancelled", {"last.pt": b"so far"})
    assert pod.everything_is_free()


@on_sqlite
def test_its_jobs_get_its_volume_and_only_the_sweep_tells_of_its_end(serve):
    pod = serve(**SETTINGS)
    pod.add_fabric(topology=with_drives(3, hosts=3))
    pod.volume("imagenet", host="host-3")
    pod.compose("loader")
    pod.attach("loader", "read_write", "imagenet", fill_from="/data/imagenet")
    pod.release("loader")
    agent = JobAgent(pod)
    agent.take = partial(agent.take, data_roots=["/data"])
    agent.take(allows_jobs=True)
    with receivers.receiver() as receiver:
        add_route(pod, "hook", "webhook", receiver.url, project="default")
        pod.post("sweeps", body(pod, {"volume": "imagenet"}, gpus=[2]))
        finish(agent.start(), 1)

        eventually(lambda: "Sweep scale succeeded" in str(payloads(receiver)))

        assert len(payloads(receiver)) == 1
    assert [each["name"] for each in agent.assignment["user_job"]["volumes"]] == ["imagenet"]


def test_what_cannot_run_is_refused_at_once(local_pod):
    def attempt(*program, **more):
        return local_pod.attempt("POST", "sweeps", body(local_pod, *program, gpus=[1]) | more)

    Crew(local_pod, "host-2")
    assert "--allow-jobs" in refused(attempt(), 409, "wrong_state")["detail"]
    JobAgent(local_pod)
    assert "Apptainer" in refused(attempt({"image": "docker://a"}), 409, "wrong_state")["detail"]
    assert blamed(attempt({"code": None})) == ["program.code"]
    assert blamed(attempt({"code": "0" * 64})) == ["code"]
    assert blamed(attempt(matrix={"batch_size": [8]})) == ["matrix.batch_size"]
    assert blamed(attempt(suite="orange-pod")) == ["suite"]
    assert local_pod.items("sweeps") == []


def test_one_command_or_a_file_sweeps_a_script(local_pod, monkeypatch, capsys, tmp_path):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HF_TOKEN", "very_secret")
    Path("train.py").write_text("print('hello')")
    program = {"script": "train.py", "secrets": ["HF_TOKEN"]}
    Path("sweep.json").write_text(json.dumps({"program": program, "matrix": {"gpus": [2]}}))
    agent, cli = JobAgent(local_pod), connected(local_pod, monkeypatch, capsys)

    def play():
        for rate in (200, 100):
            finish(agent.start(), rate)

    with ThreadPoolExecutor() as pool:
        playing = pool.submit(play)
        ran = cli("sweep run --gpus 2 --p2p both train.py --gpus 9 --help")
        playing.result()

    assert agent.assignment["user_job"]["arguments"] == ["--gpus", "9", "--help"]
    assert "100.0 tokens/s  50.0% of #1" in ran.out
    assert "before the script" in cli("sweep run train.py --gpus 1,2", expect=2).err
    assert "need a script" in cli("sweep run resnet50 --secret HF_TOKEN", expect=2).err
    cli("sweep run -f sweep.json --no-wait")
    assert agent.start().ask("GET", "variables").json()["secrets"] == {"HF_TOKEN": "very_secret"}
    assert "predicted" not in cli("schema job").out
