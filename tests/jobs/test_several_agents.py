"""One job on two nodes, each with a real agent."""

import os
import socket
from contextlib import suppress

import psutil
import pytest

from rackweave.workloads.job_folder import WorkloadError
from rackweave.workloads.keyed_store import KeyedStore
from tests.support.api import eventually, lines
from tests.support.processes import living
from tests.support.results import succeeded
from tests.support.samples import write_images


@pytest.fixture
def api(local_pod):
    local_pod.compose(node_count=2, devices=lines(gpu=1))
    return local_pod


def greeting(address):
    with socket.create_connection(address, 1) as caller, suppress(TimeoutError):
        return caller.recv(100)


def two_agents(processes, api, first=(), second=()):
    return processes.agent(api, *first), processes.agent(api, *second, host="host-2")


@pytest.mark.system
def test_two_nodes_train_as_one_and_the_result_names_their_interfaces(processes, api):
    two_agents(processes, api)

    result = succeeded(api, api.benchmark(steps=20, strategy="parameter_server_cpu"))

    assert result["rate"] * result["seconds"] == pytest.approx(2 * 20 * 32)
    assert result["last_loss"] < result["first_loss"] / 2
    assert result["communication_share"] > 0
    assert [(n["host"], n["name"]) for n in result["network"]] == [
        ("host-1", "lo"),
        ("host-2", "lo"),
    ]


@pytest.mark.system
@pytest.mark.thorough
def test_the_nodes_agree_on_the_largest_batch_and_on_falling_back(processes, api, monkeypatch):
    monkeypatch.setenv("CXX", "/no/such/compiler")
    two_agents(processes, api)
    job = {"batch_size": "max", "memory_limit_gib": 0.3, "fast": True, "steps": 1}

    result = succeeded(api, api.benchmark(workload="vgg19", **job), patience=170)

    assert result["rate"] * result["seconds"] == pytest.approx(2 * result["settings"]["batch_size"])
    assert (result["settings"]["batch_searched"], result["settings"]["fast"]) == (True, False)


@pytest.mark.system
def test_no_stranger_joins_and_when_one_process_dies_all_end(processes, api):
    agents = two_agents(processes, api)
    run = api.benchmark(steps=10**8)
    eventually(lambda: (api.get(f"benchmarks/{run['id']}")["progress"] or {}).get("loss"))
    trees = [psutil.Process(agent.pid).children(recursive=True) for agent in agents]
    sockets = [c for tree in trees for process in tree for c in process.net_connections()]
    listening = [c.laddr for c in sockets if c.status == psutil.CONN_LISTEN]
    assert {address.ip for address in listening} == {"127.0.0.1"}
    # Gloo's ports send nothing to a late caller. The port of torch's store asks for the key.
    (store,) = filter(greeting, listening)
    with pytest.raises(WorkloadError, match="does not have this run's key"):
        KeyedStore(*store, "a guess")
    step = api.get(f"benchmarks/{run['id']}")["progress"]["step"]
    eventually(lambda: api.get(f"benchmarks/{run['id']}")["progress"]["step"] > step)

    trees[1][-1].kill()

    ended = api.outcome(run)
    assert (ended["state"], living(trees[0] + trees[1])) == ("failed", [])
    assert "host-2: process 1 ended with SIGKILL" in ended["reason"]


@pytest.mark.system
@pytest.mark.thorough
def test_a_class_may_be_named_in_any_encoding(processes, api, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8:strict")  # As in most locales.
    images = write_images(tmp_path / "images")
    (images / "red").rename(images / os.fsdecode(b"caf\xe9"))
    two_agents(processes, api, *[("--data-root", images)] * 2)

    result = succeeded(api, api.benchmark(data={"images": str(images)}, steps=2))

    assert (result["dataset"]["classes"], len(result["network"])) == (3, 2)


@pytest.mark.system
def test_when_one_node_lacks_the_data_none_trains(processes, api, tmp_path):
    images = write_images(tmp_path / "images")
    run = api.benchmark(data={"images": str(images)})

    two_agents(processes, api, first=("--data-root", images))

    assert api.outcome(run)["reason"].startswith("host-2: data.images: not under a data root")
    assert not any("step" in line for line in api.log(run))


@pytest.mark.system
def test_a_named_interface_that_the_host_lacks_is_an_error(processes, api):
    two_agents(processes, api, second=("--interface", "ib7"))

    reason = api.outcome(api.benchmark())["reason"]

    assert reason == "host-2: the agent's --interface ib7 has no address on this host"
