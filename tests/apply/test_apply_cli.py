import io
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.project.test_manual import commands
from tests.support.api import lines, names
from tests.support.cli import connected
from tests.support.processes import ROOT

MANUAL = (ROOT / "docs/guides/apply.md").read_text()
RACK = re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1]
TWO = """\
compositions:
  - {name: a, devices: [{kind: gpu, count: 1}]}
  - {name: b, devices: [{kind: gpu, count: 2}]}
"""


@pytest.fixture
def cli(local_pod, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("rack.yaml").write_text(TWO)
    return connected(local_pod, monkeypatch, capsys)


@pytest.fixture
def answer(monkeypatch):
    """Simulate a user at a terminal. An optional action runs before they type the answer."""

    def sit(reply, meanwhile=lambda: None):
        class Terminal(io.StringIO):
            def isatty(self):
                return True

            def readline(self):
                meanwhile()
                return reply

        monkeypatch.setattr(sys, "stdin", Terminal())

    return sit


@pytest.mark.system
def test_the_manual_is_true_and_a_second_apply_writes_nothing(cli, local_pod, answer):
    Path("rack.yaml").write_bytes(RACK.replace("\n", "\r\n").encode("utf-8-sig"))
    *first, again = (" ".join(command) for command in commands("docs/guides/apply.md"))
    for command in first:
        cli(command)
    before = local_pod.snapshot()

    assert "no changes" in cli(again).out
    assert local_pod.snapshot() == before

    Path("rack.yaml").write_text(re.sub(r"count: (12|4)", "count: 8", RACK).replace(": 2}", ": 1}"))
    answer("y\n")
    shown = re.search(r"```\n(Project .*?)Carry", MANUAL, re.S)[1]
    assert cli(again).out.startswith(shown)
    assert len(names(local_pod.get("compositions/notebook"))) == 8


def test_nothing_is_done_without_a_yes(cli, local_pod, answer):
    assert "no terminal" in cli("apply -f rack.yaml", expect=2).err
    assert cli("apply -f rack.yaml --dry-run --json").json["done"] == 0
    answer("\n")
    cli("apply -f rack.yaml", expect=1)

    assert local_pod.items("compositions") == []


def test_a_yes_does_not_cover_what_changed_while_the_question_stood(cli, local_pod, answer):
    answer("y\n", lambda: local_pod.compose("precious", lines(nvme=1)))

    assert "nothing was done" in cli("apply -f rack.yaml --prune", expect=6).err

    assert [c["name"] for c in local_pod.items("compositions")] == ["precious"]


@pytest.mark.system
def test_a_step_is_not_taken_on_a_composition_that_has_changed(cli, local_pod, monkeypatch):
    local_pod.compose("a", lines(gpu=2))
    # Between showing the steps and taking the first, someone gives it a drive.
    grow = [lambda: local_pod.resize("a", lines(gpu=2, nvme=1))]
    monkeypatch.setattr("rackweave.cli.output.say", lambda _: grow and grow.pop()())

    assert "a has changed" in cli("apply -f rack.yaml --yes", expect=6).err

    assert names(local_pod.get("compositions/a"), "nvme") == ["nvme0"]


def test_a_step_that_fails_stops_the_run_and_a_rerun_goes_on(cli, local_pod):
    local_pod.configure(faults=[{"call": "reprogram", "after": 1}])

    stopped = cli("apply -f rack.yaml --yes --json", expect=1)

    assert (stopped.json["done"], "refused" in stopped.json["error"]) == (1, True)
    assert "Stopped at step 2 of 2, compose b. Done: compose a." in stopped.err
    assert cli("apply -f rack.yaml --yes").out.endswith("[1/1] compose b: ready\n")


def test_errors_give_the_file_and_line_even_when_the_server_finds_them(cli):
    for text, status, said in (
        ("# nothing\n", 2, "rack.yaml: the file is empty"),
        (TWO.replace("  - {name: b", "\t- {name: b"), 2, "rack.yaml:3: a tab"),
        (TWO + "compositions: []\n", 2, "rack.yaml:4: compositions: duplicate key"),
        (TWO.replace("b,", "b, lease: 8,"), 2, "rack.yaml:3: compositions[1].lease: '8' is no"),
        (TWO.replace("b,", "b, host: h,"), 5, "rack.yaml:3: compositions[1].host: b: there is no"),
        (TWO.replace("2}", "17}"), 3, "rack.yaml:3: compositions[1]: b: pod: wanted 17 gpu"),
    ):
        Path("rack.yaml").write_text(text)
        assert said in cli("apply -f rack.yaml --yes", expect=status).err


@pytest.mark.system
def test_the_file_may_come_down_a_pipe(cli, local_pod):
    command = [sys.executable, "-m", "rackweave", "apply", "-f", "-", "--yes"]

    subprocess.run(command, input=TWO, text=True, check=True)

    assert [c["state"] for c in local_pod.items("compositions")] == ["ready", "ready"]


@pytest.mark.system
def test_it_waits_for_a_volume_to_be_attached_and_detached(cli, local_pod):
    local_pod.volume(protection="none", drives=1)
    local_pod.compose("a", lines(gpu=1))
    entry = "compositions: [{name: a, devices: [{kind: gpu, count: 1}], volumes: [%s]}]"

    Path("rack.yaml").write_text(entry % "{volume: data, access: read_write}")
    assert "attach volume to a: data is attached" in cli("apply -f rack.yaml --yes").out
    Path("rack.yaml").write_text(entry % "")
    assert "detach volume from a: data is detached" in cli("apply -f rack.yaml --yes").out
