"""When the server refuses a value, the CLI names its line in the file, or its flag."""

from pathlib import Path

import pytest

from rackweave.cli.errors import files
from rackweave.cli.errors.exits import FileRefused
from rackweave.documents import Document
from rackweave.documents.sending import body_of
from rackweave.remote import Remote
from rackweave.simulator.topology import Topology
from tests.support.cli import connected

SUITE = """\
experiments:
  - name: a
    job: {workload: resnet50}
    matrix: {gpus: [32]}
  - name: b
    job:
      workload: vgg19
    matrix: {gpus: [64]}
"""
RACK = """\
project: default
compositions:
  - name: a
    profile: nope
"""
TOPOLOGY = """\
switches: [{name: tor}]
hosts: [{name: h, switch: tor}]
devices:
  - {kind: gpu, model: m, switch: tor, count: 2}
"""


def test_the_servers_refusals_name_the_line_or_the_flag(local_pod, monkeypatch, capsys, tmp_path):
    cli = connected(local_pod, monkeypatch, capsys)
    monkeypatch.chdir(tmp_path)
    on_a_volume = SUITE.replace("vgg19", "vgg19\n      data: {volume: nope}")
    sweep, add = "sweep run -f f", "fabric add mine --driver mock --topology f"

    for text, command, status, said in [
        (RACK, "apply -f f", 5, "f:4: compositions[0].profile: a: there is no profile"),
        (RACK.replace("default", "nope"), "apply -f f", 5, "f:1: project: there is no"),
        (RACK, "apply -f f --project nope", 5, "project: there is no"),
        (SUITE + "hosts:\n- host-1\n- nope\n", sweep, 5, "f:11: hosts[1]: there is no"),
        (SUITE + "hosts: [host-1]\n", f"{sweep} --host nope", 5, "hosts[0]: there is no"),
        (on_a_volume, sweep, 5, "f:8: experiments[1].job.data.volume: there is no"),
        (on_a_volume, f"{sweep} --volume other", 5, "--volume: there is no"),
        (SUITE + "job:\n  file_mib: 8\n", sweep, 2, "f:10: job.file_mib: applies to no point"),
        (SUITE, f"{sweep} --cold-reads", 2, "--cold-reads: applies to no point"),
        (SUITE, sweep, 3, "f:1: experiments: no point can be composed"),
        ("\nsuite: nope", sweep, 5, "f:2: suite: there is no suite"),
        (TOPOLOGY, add.replace("mine", "pod"), 6, "name: fabric 'pod' exists"),
        (TOPOLOGY, f"{add} --set 'failed_devices=[\"x\"]'", 2, "config.failed_devices[0]: "),
        (TOPOLOGY, add.replace("mock", "liqid"), 2, "config.url: required\nf:1: unknown field"),
    ]:
        Path("f").write_text(text)
        assert cli(command, status).err.startswith(f"error: {said}")
    Path("f").write_text(SUITE)
    assert cli(f"{sweep} --json", 3).json["shortages"][0]["free"] == 16

    # As from a server that is stricter than the CLI.
    Path("f").write_text(TOPOLOGY)
    file = Document(Path("f"), Topology)
    body = {"name": "x", "driver": "mock", "config": {"topology": body_of(file)}}
    stricter = {**body, "config": {"topology": body_of(file)}}
    stricter["config"]["topology"]["devices"][0]["count"] = 0
    with (
        pytest.raises(FileRefused, match=r"^f:4: devices\[0\].count: "),
        files.with_error_location(file, body, ("config", "topology")),
    ):
        Remote(local_pod.url, local_pod.token).call("POST", "fabrics", body=stricter)
