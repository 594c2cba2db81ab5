import json
import re
import subprocess
import sys

import psutil
import pytest

from rackweave.cli.sandbox import Sandbox
from rackweave.remote import Remote
from tests.support.api import Api, eventually, names
from tests.support.processes import environment, living


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.mark.system
def test_the_demo_composes_trains_and_releases_and_leaves_no_trace(tmp_path, scratch):
    real = {"data_dir": tmp_path / "real", "database_url": f"sqlite:///{tmp_path}/real.db"}
    command = [sys.executable, "-m", "rackweave", "demo", "--json"]
    demo = psutil.Popen(
        command, env=environment(**real), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    started = set()

    def has_ended():
        started.update(demo.children(recursive=True))
        return demo.poll() is not None

    eventually(has_ended, seconds=150, every=0.3)

    printed, told = demo.communicate()
    assert demo.returncode == 0, told
    composition, benchmark = json.loads(printed).values()
    assert (composition["state"], composition["p2p"]) == ("ready", True)
    assert (len(names(composition, "gpu")), len(names(composition, "nvme"))) == (16, 2)
    assert benchmark["result"]["last_loss"] < benchmark["result"]["first_loss"] / 2
    assert b"20 of 20 devices are free again" in told
    assert len(started) >= 6
    assert living(started) == []
    assert list(tmp_path.rglob("*")) == [scratch]


@pytest.mark.system
def test_the_sandbox_runs_until_it_is_stopped(processes, scratch):
    sandbox = processes.rackweave("sandbox", "--port", 0)
    told = eventually(lambda: re.search(r"URL=(\S+) \w+TOKEN=(\S+)", sandbox.log.read_text()))
    assert [host["agent"]["online"] for host in Api(*told.groups()).items("hosts")] == [True] * 2
    tree = psutil.Process(sandbox.pid).children(recursive=True)

    sandbox.terminate()

    assert sandbox.wait() == 0
    assert living(tree) == list(scratch.iterdir()) == []


def test_the_sandbox_makes_no_volume_on_a_topology_with_too_few_drives(local_pod, tmp_path):
    local_pod.call("PATCH", "hosts/host-2", {"role": "storage"})
    remote = Remote(local_pod.url, local_pod.token)

    assert Sandbox(remote, local_pod.token, {}, tmp_path, ["host-1"]).share(tmp_path) is None
