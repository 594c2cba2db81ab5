"""Data roots belong to projects, as far as the server is concerned."""

import pytest

from tests.support import cli as command_line
from tests.support.api import lines, with_drives
from tests.support.marks import on_sqlite
from tests.support.played_agent import PlayedAgent
from tests.support.played_storage import PlayedHost

ROOTS = {
    "data_roots": ["/public"],
    "project_data_roots": {"vision": ["/vision"], "speech": ["/speech"]},
}


@pytest.fixture
def vision(pod):
    return pod.as_member("vision")


@pytest.fixture
def agent(pod):
    return PlayedAgent(pod.as_agent())


def try_training(api, images):
    body = {"composition": "big", "workload": "resnet50", "data": {"images": images}}
    return api.attempt("POST", "benchmarks", body)


def test_a_project_trains_on_its_own_roots_and_the_shared_ones(vision, agent):
    agent.take(**ROOTS)
    vision.compose(host="host-1")

    refusal = try_training(vision, "/speech/set").json()["detail"]

    assert "for project vision (/public, /vision)" in refusal
    assert "--data-root vision=FOLDER" in refusal
    assert "--shared-data-root" in refusal
    assert all(try_training(vision, path).is_success for path in ("/vision/set", "/public/set"))
    assert agent.take(**ROOTS)["project"] == "vision"


@on_sqlite
def test_an_older_agents_roots_are_for_the_default_project_alone(pod, vision, agent):
    vision.compose(host="host-1")
    queued_before_the_agent_came = vision.benchmark(data={"images": "/data/set"})

    assert agent.take(data_roots=["/data"]) is None

    ended = vision.outcome(queued_before_the_agent_came)
    assert (ended["state"], ended["cause"]) == ("failed", "error")
    assert "for project vision (it has none)" in ended["reason"]
    assert try_training(vision, "/data/set").status_code == 422
    vision.release()
    pod.compose(host="host-1")
    assert try_training(pod, "/data/set").is_success


def test_a_member_sees_only_the_roots_that_it_may_use(pod, vision, agent, monkeypatch, capsys):
    agent.take(**ROOTS)

    assert vision.get("hosts/host-1")["agent"]["data_roots"] == ["/public", "/vision"]
    assert "speech" not in str(vision.items("hosts"))
    shown = command_line.connected(pod, monkeypatch, capsys)("host show host-1").out
    assert "/public (shared), /speech (speech), /vision (vision)" in shown


@on_sqlite
def test_a_sweep_goes_to_a_host_where_its_project_may_read(pod, vision, agent):
    agent.take(project_data_roots={"speech": ["/sets"]})
    job = {"data": {"images": "/sets/one"}}
    refusal = vision.attempt(
        "POST", "sweeps", {"job": {"workload": "resnet50", **job}, "matrix": {}}
    )
    assert "for project vision (it has none)" in refusal.json()["detail"]
    second = PlayedAgent(pod.as_agent("host-2"))
    roots = {"project_data_roots": {"vision": ["/sets"]}}
    second.take(**roots)

    vision.sweep(job=job, gpus=[1])

    assert second.take(wait=20, **roots)["job"]["data"] == job["data"]


@pytest.mark.system
@on_sqlite
def test_a_volume_is_filled_only_from_its_projects_roots(api):
    api.add_fabric(topology=with_drives(3, hosts=2), real_devices=True)
    vision = api.as_member("vision")
    with PlayedHost(api, "host-1").running() as host, PlayedHost(api, "host-2").running():
        vision.compose(devices=lines(gpu=1), host="host-1")
        vision.volume()

        # Until its agent shows that it knows of projects, the host is not told to copy.
        vision.attach("big", "read_write", fill_from="/vision/set", wait=0)
        vision.until("volumes/data/attachments/big", "filling", "upgrade it")
        assert [mount.fill_from for mount in host.orders.mounts] == [None]
        PlayedAgent(host.api).take(**ROOTS)
        vision.until("volumes/data/attachments/big", "attached")

        vision.detach("big")
        refusal = vision.try_attach("big", "read_write", fill_from="/speech/set").json()
    assert "for project vision (/public, /vision)" in refusal["detail"]
