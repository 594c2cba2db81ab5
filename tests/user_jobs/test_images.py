"""Asking for an image, with the agents played by the test."""

from tests.support.api import blamed, eventually, lines, refused
from tests.support.cli import connected
from tests.support.marks import on_sqlite
from tests.support.user_jobs import JobAgent, ended, run_job, try_job

IMAGE = "docker://registry.example/torch:2"


@on_sqlite
def test_a_job_with_an_image_goes_only_to_a_host_that_runs_images(pod, agent):
    pod.compose(host="host-1", devices=lines(gpu=1))
    for where in ({}, {"host": "host-1"}, {"composition": "big"}):
        reply = try_job(pod, image=IMAGE, **where)
        refused(reply, 409, "wrong_state")
        assert "installs Apptainer" in reply.text
    pod.release("big")

    able = JobAgent(pod, "host-2", runs_images=True)

    assert run_job(pod, image=IMAGE)["image"] == IMAGE
    assert able.start().assignment["user_job"]["image"] == IMAGE


@on_sqlite
def test_an_agent_that_would_ignore_the_image_is_never_given_the_job(pod):
    agent = JobAgent(pod, runs_images=True)
    pod.compose(host="host-1")
    run_job(pod, composition="big")
    agent.start()
    job = run_job(pod, composition="big", image=IMAGE)
    pod.until(f"jobs/{job['id']}", reason="waiting for its turn")
    agent.succeed()

    def has_ended():
        assert not agent.take(allows_jobs=True)  # As an older agent asks.
        return pod.get(f"jobs/{job['id']}")["ended_at"]

    eventually(has_ended)
    assert "images cannot run on host-1" in ended(pod, job)["reason"]


@on_sqlite
def test_an_image_is_a_reference_or_a_path_on_the_node(pod):
    for image in ("torch.sif", "--fakeroot", "/data", "docker://ada:sesame@registry.example/torch"):
        reply = try_job(pod, image=image)
        assert (blamed(reply), "sesame" in reply.text) == (["image"], False)
    assert blamed(try_job(pod, image=IMAGE, requirements="requirements.txt")) == ["requirements"]


def test_run_installs_nothing_into_an_image(local_pod, monkeypatch, capsys, tmp_path):
    JobAgent(local_pod, runs_images=True)
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    for name in ("train.py", "requirements.txt"):
        (folder / name).touch()
    (folder / "job.yaml").write_text("{script: train.py, image: /data/torch.sif}")
    cli = connected(local_pod, monkeypatch, capsys)

    for flags in ("", f"--image {IMAGE}", "--requirements requirements.txt"):
        cli(f"run --no-wait -f job.yaml {flags}")

    assert {(job["image"], job["requirements"]) for job in local_pod.items("jobs")} == {
        ("/data/torch.sif", None),
        (IMAGE, None),
        (None, "requirements.txt"),
    }
