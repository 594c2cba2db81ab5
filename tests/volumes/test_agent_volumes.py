"""What the agent lets a job read of a volume, whatever the server says."""

import os
from dataclasses import replace

import pytest

from rackweave.agent.benchmarks import Benchmark
from rackweave.agent.jobs.policy import JobRefused
from rackweave.domain.hosts.agents import Assignment
from tests.support.policies import PROJECT, policy_for


@pytest.fixture
def spec(tmp_path, monkeypatch):
    """A host on which `data` is mounted and `bare` is not. A real mount would need root."""
    for folder in ("data/train", "bare/train"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setattr(os.path, "ismount", lambda path: path == tmp_path / "data")
    policy = replace(policy_for(tmp_path, tmp_path), mount_root=tmp_path)

    def spec(grant, **data):
        job = {"workload": "storage", "data": data}
        assignment = Assignment(
            benchmark_id="b",
            job=job,
            timeout_seconds=1,
            gpus=0,
            simulated=False,
            volume=grant,
            **PROJECT,
        )
        benchmark = Benchmark(assignment, policy, "host-1")
        with benchmark.open_volume() as top:
            return benchmark.spec(top)

    return spec


def test_a_job_is_confined_to_its_volume(spec, tmp_path):
    (tmp_path / "data/out").symlink_to("../bare")

    made = spec({"name": "data"}, volume="data", images="train")

    assert made["data"] == {"images": f"{tmp_path}/data/train"}
    assert made["data_roots"] == [f"{tmp_path}/data"]
    with pytest.raises(JobRefused, match="leaves the volume"):
        spec({"name": "data"}, volume="data", images="out/train")
    with pytest.raises(JobRefused, match="is in a volume"):
        spec(None, images=f"{tmp_path}/data/train")


@pytest.mark.parametrize(
    ("grant", "volume", "why"),
    [
        (None, "data", "has not said"),
        ({"name": "bare"}, "data", "has not said"),
        ({"name": "bare"}, "bare", "is not mounted"),
        ({"name": "data", "stand_in": "/data"}, "data", "on a real fabric"),
    ],
)
def test_a_volume_must_be_granted_and_mounted(spec, grant, volume, why):
    with pytest.raises(JobRefused, match=why):
        spec(grant, volume=volume, images="train")
