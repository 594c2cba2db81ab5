"""The commands and the variables of the chart's containers, run as plain processes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import yaml

from tests.support.api import Api, eventually
from tests.support.kubernetes import CHART
from tests.support.processes import ADMIN_TOKEN, await_ready, free_port

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(not shutil.which("helm"), reason="needs helm"),
]


def containers(values):
    command = ["helm", "template", "rackweave", CHART, "--set", values]
    objects = yaml.safe_load_all(subprocess.check_output(command, text=True))
    pods = (each["spec"].get("template") for each in objects if "spec" in each)
    return {c["name"]: c for pod in pods if pod for c in pod["spec"]["containers"]}


def test_the_server_starts_an_agent_joins_once_and_the_controller_serves_metrics(
    processes, tmp_path
):
    port, metrics_port, programs = free_port(), free_port(), tmp_path / "bin"
    api = Api(f"http://127.0.0.1:{port}", ADMIN_TOKEN)
    chart = containers(
        f"image=it,server.enabled=true,url={api.url},agent.hosts.gpu-1=host-1,"
        f"controller.metricsPort={metrics_port}"
    )
    programs.mkdir()
    (programs / "nsenter").write_text("#!/bin/sh\n")  # A test stays out of the machine's own files.
    (programs / "nsenter").chmod(0o700)
    path = f"{programs}:{Path(sys.executable).parent}:{os.defpath}"

    def start(name, **given):
        """`given` has what Kubernetes would fill in, by variable or else by Secret or field."""

        def here(text):
            text = text.replace("0.0.0.0", "127.0.0.1").replace("$$", "$")
            return re.sub("^8700$", str(port), text.replace("/var/lib/rackweave", str(folder)))

        container, folder = chart[name], tmp_path / name
        folder.mkdir(exist_ok=True)
        env = {each["name"]: here(each["value"]) for each in container["env"] if "value" in each}
        filled = {each["name"] for each in container["env"] if "valueFrom" in each}
        assert given.keys() - filled <= {"RACKWEAVE_ADMIN_TOKEN", "KUBECONFIG"}
        command = [here(word) for word in (*container["command"], *container.get("args", ()))]
        return processes.start(command, env | given | {"PATH": path, "TMPDIR": str(folder)})

    await_ready(start("server", RACKWEAVE_ADMIN_TOKEN=ADMIN_TOKEN), api)
    api.add_fabric()
    secret = api.post("enrolments", {"fabric": "pod"})["secret"]

    stranger = start("agent", NODE_NAME="gpu-2", ENROLMENT_TOKEN=secret)
    assert stranger.wait() == 1
    assert "node gpu-2 cannot join" in stranger.log.read_text()
    first = start("agent", NODE_NAME="gpu-1", ENROLMENT_TOKEN=secret)
    eventually(lambda: api.get("hosts/host-1")["agent"])
    first.kill()
    first.wait()
    start("agent", NODE_NAME="gpu-1")
    seen = api.get("hosts/host-1")["agent"]["seen_at"]
    eventually(lambda: api.get("hosts/host-1")["agent"]["seen_at"] != seen)
    assert (tmp_path / "agent/agent-token").stat().st_mode & 0o077 == 0

    config = {
        "clusters": [{"name": "it", "cluster": {"server": api.url}}],
        "users": [{"name": "it", "user": {}}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "current-context": "it",
    }
    (tmp_path / "kubeconfig").write_text(yaml.safe_dump(config))
    token = api.as_member("cluster").token
    controller = start("controller", RACKWEAVE_TOKEN=token, KUBECONFIG=str(tmp_path / "kubeconfig"))
    eventually(lambda: "Kubernetes: " in controller.log.read_text() or controller.poll())
    metrics = httpx.get(f"http://127.0.0.1:{metrics_port}/metrics", trust_env=False)
    assert "rackweave_kubernetes_leader 0" in metrics.text
