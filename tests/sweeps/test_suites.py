"""Sweeps with real servers, real agents and real training."""

import json
import re
import shlex

import pytest

from tests.support.api import Api, column, eventually
from tests.support.processes import free_port

pytestmark = [pytest.mark.system, pytest.mark.timeout(600)]


@pytest.fixture
def try_suite(processes):
    """As a new user would: with the command that the sandbox prints."""

    def try_suite(suite, *more):
        sandbox = processes.rackweave("sandbox", "--port", 0, "--topology", suite)
        pattern = r"URL=(\S+) \w+TOKEN=(\S+).*rackweave (sweep run [^\n]*)\n"
        told = eventually(lambda: re.search(pattern, sandbox.log.read_text(), re.S))
        url, token, command = told.groups()

        run = processes.rackweave(*shlex.split(command), *more, url=url, token=token)

        assert run.wait() == 0, run.log.read_text()
        api = Api(url, token)
        report = api.get(f"sweeps/{suite}/report")
        assert api.items("compositions") == []
        assert "published: " in run.log.read_text()
        assert {figure["ratio"] for figure in report["published"]} == {None}
        for point in report["points"]:
            if result := point["result"]:
                assert result["rate"] > 0, json.dumps(point)
                assert result["ran_on"].startswith("CPU")
                assert (result["processes"] or 1, result["nodes"] or 1) == (
                    point["gpus"],
                    point["nodes"],
                )
        return report

    return try_suite


def of(report, experiment):
    return [point for point in report["points"] if point["experiment"] == experiment]


@pytest.mark.thorough
def test_orange_pod(try_suite):
    report = try_suite("orange-pod")

    assert column(report, "state") == ["succeeded", "does_not_fit", *["succeeded"] * 6]
    assert of(report, "transformer-batch")[0]["result"]["batch_size"] >= 256
    assert of(report, "time-to-loss")[0]["result"]["seconds_to_loss"] > 0
    assert of(report, "scaling")[1]["scaling_efficiency"] > 0
    assert [point["result"]["p2p"] for point in of(report, "p2p")] == [True, False]


@pytest.mark.thorough
def test_graham_cedar(try_suite):
    report = try_suite("graham-cedar")

    assert set(column(report, "state")) == {"succeeded"}
    assert [point["scaled_from"] for point in of(report, "strategies")] == [1, 2, 1, 2]
    assert of(report, "backends")[0]["result"]["unit"] == "GB/s"


@pytest.mark.thorough
def test_shared_nvme(try_suite):
    report = try_suite("shared-nvme", "--batch-size", 32)

    assert [result["staging"] for result in column(report, "result")][::2] == ["staged"] * 3
    assert column(report, "relative_to") == [1, 1, 3, 3, 5, 5]
    assert {result["volume"]["simulated"] for result in column(report, "result")} == {True}
    assert [pair["shared"] for pair in report["side_by_side"]] == [2, 4]
    for point in of(report, "training"):
        result = point["result"]
        image_mbytes = (3 * 64**2 + len("P6 64 64 255\n")) / 1e6
        assert result["read_mbytes_per_s"] == pytest.approx(result["rate"] * image_mbytes)
        assert min(point["read_latency_us"], result["host_cpu_cores_used"]) > 0
    for point in of(report, "reads"):
        assert min(point["result"]["read_p99_us"], point["result"]["cpu_cores_used"]) > 0


def test_a_sweep_outlives_kill_9_during_a_run_and_during_a_reprogram(
    processes, database_url, hardware
):
    port = free_port()

    def restart(server):
        server.kill()
        server.wait()
        return processes.server(port, database_url=database_url, lease_seconds=1)[0]

    server, api = processes.server(port, database_url=database_url, lease_seconds=1)
    api.add_fabric(reprogram_seconds=2)
    processes.agent(api)
    sweep = api.sweep("storage", {"seconds": 1, "file_mib": 8}, gpus=[1, 2])
    follower = processes.rackweave("sweep", "follow", sweep["id"], url=api.url, token=api.token)
    eventually(lambda: follower.log.read_text() and api.items("benchmarks", state="running"))

    server = restart(server)
    eventually(lambda: hardware.wiring.edit)
    restart(server)

    assert follower.wait() == 0, follower.log.read_text()
    assert [run["state"] for run in api.items("benchmarks")] == ["succeeded"] * 2
    assert api.everything_is_free()
    assert hardware.is_untouched()
