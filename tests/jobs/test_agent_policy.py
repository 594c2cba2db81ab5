"""What the agent's settings give each project, and what a job's environment holds."""

import os
import py_compile
import subprocess
import sys

import pytest

from rackweave.agent.benchmarks import Benchmark
from rackweave.agent.jobs import accounts, environment
from rackweave.agent.jobs.policy import JobRefused
from rackweave.cli.commands.hosts.agent_policy import policy_of
from rackweave.domain.errors import Refusal
from rackweave.domain.hosts.agents import Assignment
from rackweave.settings import AgentSettings
from tests.support.fake_host import write
from tests.support.policies import PROJECT

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root has accounts to give")


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    for name in ("own", "public", "admins", "own/inner"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path)


def test_the_agent_gives_a_project_only_its_roots_whatever_the_server_sends(tmp_path, monkeypatch):
    monkeypatch.setenv("RACKWEAVE_DATA_ROOTS", "admins:vision=own")
    monkeypatch.setenv("RACKWEAVE_SHARED_DATA_ROOTS", "public")
    policy = policy_of(AgentSettings.load())

    def may_read(project, folder):
        job = {"workload": "storage", "data": {"images": str(tmp_path / folder)}}
        facts = {"benchmark_id": "b", "timeout_seconds": 1, "gpus": 0, "simulated": False}
        assignment = Assignment(job=job, **facts, **PROJECT | {"project": project})
        try:
            return bool(Benchmark(assignment, policy, "host-1").spec(volume=None))
        except JobRefused:
            return False

    readable = {
        project: [folder for folder in ("own", "public", "admins") if may_read(project, folder)]
        for project in ("vision", "speech", "default")
    }
    assert readable == {
        "vision": ["own", "public"],
        "speech": ["public"],
        "default": ["public", "admins"],
    }


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"data_roots": ["vision=own/inner"], "shared_data_roots": ["own"]}, "which is shared"),
        ({"data_roots": ["vision=own/inner", "own"]}, "which project default may read"),
        ({"data_roots": ["vision=absent"]}, "must be a folder"),
        pytest.param({"job_users": ["root"]}, "never run as root", marks=as_root),
        pytest.param({"job_users": ["a=no-such-user"]}, "has no user", marks=as_root),
        pytest.param({"job_users": ["a=nobody", "b=nobody"]}, "of its own", marks=as_root),
    ],
)
def test_settings_that_would_join_two_projects_are_refused(settings, why):
    with pytest.raises(Refusal, match=why):
        policy_of(AgentSettings.load(**settings))


@as_root
def test_a_named_user_serves_one_project_and_no_two_projects_share_an_id(monkeypatch):
    monkeypatch.setattr(accounts, "UIDS", range(70_000, 70_008))  # So few that they collide.
    known = policy_of(AgentSettings.load(job_users=["nobody"])).accounts

    uids = [known.of("vision", f"prj_{number}").uid for number in range(8)]

    assert sorted(uids) == list(range(70_000, 70_008))
    assert known.of("vision", "prj_5").uid == uids[5]
    assert known.of("default", "prj_9").name == "nobody"


def test_a_job_inherits_settings_but_no_secret_and_no_common_cache(tmp_path, monkeypatch):
    for name in ("rackweave_token", "HTTPS_PROXY", "SITE_KEY", "TRITON_CACHE_DIR"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("NCCL_IB_HCA", "mlx5")

    env = environment.for_job(tmp_path, tmp_path / "cache", None)

    assert "secret" not in env.values()
    assert env["NCCL_IB_HCA"] == "mlx5"


def gpu(root, address, vendor):
    card = root / "sys/devices/pci0000:00" / address
    write(card, vendor=vendor, **{"class": "0x030200"})
    (root / "sys/bus/pci/devices").mkdir(parents=True, exist_ok=True)
    (root / "sys/bus/pci/devices" / address).symlink_to(card)


@pytest.mark.parametrize(
    ("gpus", "expected"),
    [
        (["GPU-a", "GPU-b"], {"CUDA_VISIBLE_DEVICES": "GPU-a,GPU-b"}),
        (["amd:00ff", "pci:0000:c1:00.0"], {"ROCR_VISIBLE_DEVICES": "GPU-00ff,1"}),
        (["pci:0000:4b:00.0"], {"ZE_AFFINITY_MASK": "1", "CUDA_VISIBLE_DEVICES": ""}),
        ([], {"CUDA_VISIBLE_DEVICES": ""}),
    ],
)
def test_each_makers_gpus_are_named_in_its_own_variable(tmp_path, gpus, expected):
    for bus, vendor in {"3a": "0x8086", "4b": "0x8086", "c1": "0x1002", "c5": "0x1002"}.items():
        gpu(tmp_path, f"0000:{bus}:00.0", vendor)
    for node, (simds, bus) in enumerate([(0, 0), (8, 0xC5), (8, 0xC1)]):  # c1 was plugged in last.
        facts = f"simd_count {simds}\nlocation_id {bus * 256}\ndomain 0"
        write(tmp_path / f"sys/class/kfd/kfd/topology/nodes/{node}", properties=facts)

    env = environment.for_job(tmp_path, tmp_path, gpus, root=tmp_path)

    assert {k: v for k, v in env.items() if k.endswith(("VISIBLE_DEVICES", "_MASK"))} == expected


def test_bytecode_goes_to_the_projects_cache_only_if_pytorch_was_installed_with_none(
    tmp_path, monkeypatch
):
    (source := tmp_path / "site/torch/__init__.py").parent.mkdir(parents=True)
    source.touch()
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    cache = tmp_path / "cache"
    command = [sys.executable, "-c", "import torch"]

    wrapped = environment.with_bytecode_cache(command, cache)
    subprocess.run(wrapped, env={"PYTHONDONTWRITEBYTECODE": "1"}, cwd=tmp_path / "site", check=True)
    py_compile.compile(source)

    assert list(cache.glob("**/torch/__init__.*.pyc"))
    assert environment.with_bytecode_cache(command, cache) == command
