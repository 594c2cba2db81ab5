"""The generated Python client."""

import asyncio
import os
import re
import sys

import pytest
import yaml

import rackweave_client
from rackweave.api.examples import example
from rackweave_client.api.compositions import compose
from rackweave_client.api.inventory import get_device
from rackweave_client.api.sweeps import (
    export_sweep_csv,
    export_sweep_html,
    get_sweep_report,
    run_sweep,
)
from rackweave_client.models import CompositionSpec, Device, DeviceRequest, Matrix, SweepSpec
from tests.support.api import chassis, eventually, names
from tests.support.played_agent import Crew
from tests.support.processes import ROOT, environment
from tests.support.samples import write_images


@pytest.mark.system
def test_the_manuals_program_composes_from_a_file_trains_on_images_and_releases(
    processes, tmp_path
):
    _, program = re.findall(r"```python\n(.*?)```", (ROOT / "docs/guides/api.md").read_text(), re.S)
    (tmp_path / "rack.yaml").write_text(yaml.safe_dump(chassis(8, 8)))
    images = write_images(tmp_path / "images")
    _, api = processes.server()
    command = [sys.executable, "-c", program, "rack.yaml", images]
    script = processes.start(command, environment(url=api.url, token=api.token), cwd=tmp_path)
    queued = eventually(lambda: api.items("benchmarks") or script.poll())

    processes.agent(api, "--data-root", images)

    assert script.wait() == 0, script.log.read_text()
    result = api.outcome(queued[0])["result"]
    assert result["dataset"].pop("read_from")
    device = images.stat().st_dev
    assert result["dataset"].pop("device") == f"{os.major(device)}:{os.minor(device)}"
    assert result["dataset"] == {"kind": "images", "samples": 36, "classes": 3, "skipped": 0}
    assert result["last_loss"] < result["first_loss"] / 2
    assert len(names(result["composition"])) == 16
    assert f"{result['rate']:.0f} images/s" in script.log.read_text()
    assert api.everything_is_free()


@pytest.mark.system
def test_it_runs_a_sweep_and_reads_its_report(local_pod):
    client = rackweave_client.connect(local_pod.url, local_pod.token)
    spec = SweepSpec(matrix=Matrix(workload=["resnet50"], gpus=[1, 2], batch_size=["max"]))

    with Crew(local_pod).at_work():
        sweep = run_sweep.sync(client=client, body=spec, wait=60)

    report = get_sweep_report.sync(sweep.id, client=client)
    assert [point.scaling_efficiency for point in report.points] == [1, 0.5]
    assert report.points[1].benchmark_id in export_sweep_csv.sync(sweep.id, client=client)
    assert "by GPU count" in export_sweep_html.sync(sweep.id, client=client)


def test_a_refusal_is_raised_with_its_problem(local_pod):
    client = rackweave_client.connect(local_pod.url, local_pod.token)
    spec = CompositionSpec(name="big", devices=[DeviceRequest(kind="gpu", count=20)])

    with pytest.raises(rackweave_client.ApiError) as raised:
        compose.sync(client=client, body=spec)
    with pytest.raises(rackweave_client.ApiError, match="not_found"):
        asyncio.run(get_device.asyncio("gpu99", client=client))

    assert raised.value.problem.code == "insufficient_capacity"
    assert raised.value.problem.shortages[0].free == 16


def test_a_newer_servers_states_and_fields_do_not_break_it():
    device = Device.from_dict({**example("Device"), "state": "levitating", "colour": "red"})

    assert (device.state, device["colour"]) == ("levitating", "red")
