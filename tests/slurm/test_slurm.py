"""Jobs under Debian's Slurm, configured by `rackweave slurm config`, on one host with four GPUs.

slurmctld starts a job on a fresh node only at its half-minute tick, which sets these tests' pace.
"""

import re
import tempfile
from pathlib import Path

import pytest

from tests.conftest import serving
from tests.support.api import chassis, eventually, lines
from tests.support.hardware import Hardware
from tests.support.slurm import Cluster, loopback_only

pytestmark = [pytest.mark.system, pytest.mark.timeout(400)]

FOUR = "rw-four-1"


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'rackweave.db'}"


@pytest.fixture
def api(database_url):
    with loopback_only(), serving(database_url=database_url) as api:
        api.add_fabric(topology=chassis(4, hosts=1))
        api.post("profiles", {"name": "four", "devices": lines(gpu=4)})
        pair = [{"kind": "gpu", "count": 2, "model": "A100"}]
        api.post("profiles", {"name": "2.small_ones", "devices": pair})
        yield api


@pytest.fixture
def cluster(api, processes):
    # Not under tmp_path, which is too long for a socket.
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder:
        cluster = Cluster(Path(folder), processes)
        try:
            yield cluster
        finally:
            cluster.end()


def soon(probe):
    return eventually(probe, seconds=100, every=0.25)


def submit(cluster, gpus):
    """A job that says what Slurm gave it, and runs until it is told to end."""
    script = "srun printenv SLURM_GPUS_ON_NODE; until [ -e end-$SLURM_JOB_ID ]; do sleep 0.1; done"
    return cluster.run("sbatch", "--parsable", f"--gres=gpu:{gpus}", "--wrap", script).strip()


def await_start(cluster, job, hardware):
    """How many GPUs Slurm gave the job, and how many the fabric has on the host meanwhile."""
    given = soon(lambda: re.search(r"^\d+$", cluster.text(f"slurm-{job}.out"), re.M))
    return int(given[0]), len(hardware.devices_on("host-1"))


def finish(cluster, job):
    (cluster.folder / f"end-{job}").touch()
    soon(lambda: cluster.show("job", job, "JobState") == "COMPLETED")


def test_jobs_for_four_then_two_then_four_gpus_share_one_host(api, cluster, database_url):
    hardware = Hardware.of_mock(database_url)
    # No node is ever idle for long enough: each must be asked to make room.
    cluster.start(api.as_member("slurm"), idle_seconds=3600)

    first = submit(cluster, 4)
    soon(lambda: api.items("compositions"))
    second = submit(cluster, 2)
    assert await_start(cluster, first, hardware) == (4, 4)

    before = api.items("events"), cluster.text("slurmd.pid")
    program = re.search("ResumeProgram=(.*)", cluster.text("slurm.conf"))[1]
    cluster.run(program, FOUR)
    assert (api.items("events"), cluster.text("slurmd.pid")) == before

    finish(cluster, first)
    assert await_start(cluster, second, hardware) == (2, 2)
    finish(cluster, second)

    third = submit(cluster, 4)  # The host is now held by an idle node that is too small.
    assert await_start(cluster, third, hardware) == (4, 4)
    finish(cluster, third)

    assert [cluster.show("job", job, "Restarts") for job in (first, second, third)] == ["0"] * 3


def test_a_job_can_open_only_its_own_gpus_whatever_their_numbers(api, cluster):
    cluster.start(api.as_member("slurm"), profiles=["four"])
    script = "cat host/dev/nvidia*; echo tried; until [ -e end-$SLURM_JOB_ID ]; do sleep 0.1; done"

    job = cluster.run("sbatch", "--parsable", "--gres=gpu:1", "--wrap", script).strip()

    soon(lambda: "tried" in cluster.text(f"slurm-{job}.out"))
    denied = re.findall(r"(nvidia\d): Operation not permitted", cluster.text(f"slurm-{job}.out"))
    assert denied == ["nvidia1", "nvidia3", "nvidia5"]  # The first on the bus is nvidia7.
    finish(cluster, job)
    assert re.search(r"PrivateData += cloud,usage", cluster.run("scontrol", "show", "config"))


def test_a_drive_is_erased_before_a_second_user_gets_it(api, cluster, database_url, processes):
    topology = chassis(4, hosts=1)
    topology["devices"].append({"kind": "nvme", "model": "drive", "switch": "tor"})
    api.configure(topology=topology)
    api.post("profiles", {"name": "data", "devices": lines(gpu=4, nvme=1)})
    hardware = Hardware.of_mock(database_url)
    cluster.start(api.as_member("slurm"), profiles=["data"], cpus=2, idle_seconds=3600)
    work = cluster.folder / "work"
    work.mkdir()
    work.chmod(0o777)

    # The node has room for both at once, and would stay up for an hour after the first.
    for user, (submitter, *how) in {"1": ("sbatch", "--wrap"), "2": ("srun", "sh", "-c")}.items():
        as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        script = f"touch began-{user}; until [ -e end-{user} ]; do sleep 0.1; done"
        job = [submitter, "--gres=gpu:1", "--mem=10", *how, script]
        processes.start([*as_user, *job], cluster.env, cwd=work)
        soon(lambda user=user: user in cluster.run("squeue", "--noheader", "--format=%U").split())

    soon((work / "began-1").exists)
    assert cluster.show("job", "2", "JobState") == "PENDING"
    assert hardware.wiring.erasures == {}
    (work / "end-1").touch()

    soon((work / "began-2").exists)
    assert hardware.wiring.erasures == {"nvme0": 1}
    assert "nvme0" in hardware.devices_on("host-1")
    (work / "end-2").touch()


@pytest.mark.thorough
def test_a_job_outlives_a_failed_compose_and_its_gpus_come_back(api, cluster, database_url):
    hardware = Hardware.of_mock(database_url)
    member = api.as_member("slurm")
    api.configure(faults=[{"call": "reprogram", "times": None}])
    cluster.start(member, idle_seconds=2, down_seconds=4)

    job = submit(cluster, 4)

    reason = soon(lambda: cluster.show("node", FOUR, "Reason"))
    assert "DOWN+" in cluster.show("node", FOUR, "State")
    assert re.match("rackweave: composition failed: .*reprogram", reason)
    assert cluster.show("job", job, "Restarts") == "1"
    assert api.everything_is_free()

    api.configure(faults=None)
    assert await_start(cluster, job, hardware) == (4, 4)
    finish(cluster, job)

    soon(lambda: cluster.show("node", FOUR, "State") == "IDLE+CLOUD+POWERED_DOWN")
    assert api.everything_is_free()
    assert hardware.is_untouched()
    assert api.items("compositions") == []
    assert "Slurmd shutdown" in cluster.text("slurmd.log")
    assert "getaddrinfo" not in cluster.text("slurmctld.log")  # Each stalls slurmctld.
    assert member.token not in cluster.text("rackweave.log") + cluster.text("slurmctld.log")
