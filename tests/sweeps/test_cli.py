"""Sweeps, baselines and exports from the command line, with played agents."""

import csv
import json
import re
from pathlib import Path

import pytest

from tests.support.api import with_drives
from tests.support.cli import connected
from tests.support.played_agent import Crew, measured
from tests.support.processes import ROOT


@pytest.fixture
def cli(local_pod, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    return connected(local_pod, monkeypatch, capsys)


@pytest.fixture
def crew(local_pod):
    return Crew(local_pod, "host-1", "host-2")


@pytest.mark.system
def test_the_manuals_commands_succeed_in_order(cli, local_pod):
    local_pod.call("DELETE", "fabrics/pod")
    local_pod.add_fabric(topology=with_drives(3, hosts=3))
    local_pod.volume("imagenet", host="host-3")
    local_pod.compose("loader")
    local_pod.attach("loader", "read_write", "imagenet", fill_from="/data/imagenet")
    local_pod.release("loader")
    crew = Crew(local_pod, "host-1", "host-2")
    page = (ROOT / "docs/guides/experiments.md").read_text()
    (own,) = re.findall(r"```yaml\n(.*?)```", page, re.S)
    Path("acceptance.yaml").write_text(own)

    with crew.at_work():
        for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines():
            runs = local_pod.get("benchmarks", limit=2)["items"]
            for word, run in zip(("$FIRST", "$SECOND"), runs, strict=False):
                line = line.replace(word, run["id"])
            cli(line.removeprefix("rackweave "))

    assert [sweep["state"] for sweep in local_pod.items("sweeps")] == ["succeeded"] * 6
    assert len(json.loads(Path("scaling.json").read_text())["points"]) == 4
    with Path("runs.csv").open(newline="") as file:
        assert {row["workload"] for row in csv.DictReader(file)} == {"resnet50"}
    assert local_pod.items("baselines")[0]["tolerance"] == 0.03


def test_a_sweep_is_followed_to_a_report_that_says_what_it_ran_on(cli, crew):
    def outcome(job):
        if job["batch_size"] == 1024:
            return {"error": "too large", "cause": "does_not_fit"}
        return measured(job, {1: 100, 2: 150}[job["processes"]])

    with crew.at_work(outcome):
        followed = cli("sweep run --suite orange-pod --only resnet-batch --only scaling")

    assert (
        "point 4 (transformer, 2 GPUs, batch 256, fp32, synthetic): 150.0 tokens/s" in followed.err
    )
    assert ["4", "2", "150.0", "tokens/s", "75%", "of", "#3"] in [row[:7] for row in followed.rows]
    assert ["2", "1024", "does", "not", "fit"] in [row[:5] for row in followed.rows]
    assert "ran on CPU: test, 1 cores; preset small" in followed.out
    assert "published: One GPU, on WMT14 English-German: 82,059 tokens/s" in followed.out
    assert "100.0 tokens/s; not comparable: the fabric is simulated" in followed.out
    assert cli("sweep report orange-pod").out == cli("sweep follow orange-pod").out == followed.out
    assert len(cli("sweep export orange-pod").out.splitlines()) == 5


def test_a_sweep_that_does_not_succeed_fails_the_command(cli):
    started = cli("sweep run vgg19 --gpus 2 --p2p on,off --name mine --no-wait --json").json

    assert "waiting for `rackweave agent`" in cli("sweep follow mine --wait-timeout 1", 8).err
    assert ["state", "cancelled"] in cli("sweep cancel mine").rows
    assert "sweep cancelled" in cli(f"sweep follow {started['id']}", 1).err


def test_errors_name_the_flag_or_the_line_of_the_file(cli):
    Path("mine.yaml").write_text(
        "experiments:\n  - name: a\n    job: {workload: allreduce}\n"
        "    matrix:\n      gpus: [2]\n      batch_size: [8]\n"
    )
    Path("kept.csv").write_text("precious")

    assert "mine.yaml:6: experiments[0].matrix.batch_size" in cli("sweep run -f mine.yaml", 2).err
    assert "give --images or --shards" in cli("sweep run --suite shared-nvme", 2).err
    assert "--gpus: " in cli("sweep run resnet50 --gpus 1,two", 2).err
    assert "--images: applies to no point" in cli("sweep run transformer --images /a", 2).err
    assert "--source and --target" in cli("sweep run --suite orange-pod --size full --dry-run").out
    cli("sweep export nope -o kept.csv", 5)
    assert Path("kept.csv").read_text() == "precious"


def test_a_suite_printed_as_json_runs_as_a_file(cli):
    Path("mine.json").write_text(cli("sweep suites graham-cedar --json").out)

    from_file = cli("sweep run -f mine.json --size full --dry-run")

    assert from_file.out == cli("sweep run --suite graham-cedar --size full --dry-run").out


def test_a_run_behind_its_baseline_is_shown_as_that_wherever_it_appears(cli, crew, local_pod):
    local_pod.compose()
    rates = iter([200, 100, 50])
    with crew.at_work(lambda job: measured(job, next(rates))):
        first = cli("benchmark run big resnet50 --json").json["id"]
        cli(f"baseline set {first}")
        behind = cli("benchmark run big resnet50").out
        other = cli("benchmark run big resnet50 --batch-size 8 --json").json["id"]

    assert f"BEHIND: 50.0% of the speed of {first}" in behind
    assert "is the baseline" in cli("benchmark list").out.splitlines()[1]
    (listed,) = cli("benchmark list --behind").out.splitlines()[1:]
    assert "BEHIND: 50.0%" in listed
    compared = cli(f"benchmark compare {first} {other}").rows
    assert ["rate", "/", "first", "1.000", "0.250"] in compared
    assert ["batch_size", "-", "8"] in compared
    exported = cli("benchmark export --format json").json
    assert [run["result"]["rate"] for run in exported] == [200, 100, 50]
    cli(f"baseline remove {first}")
    assert "no baselines" in cli("baseline list").err
    assert cli("benchmark export --format json --workload vgg19").json == []


def test_lists_and_numbers_as_people_type_them(cli):
    tidy = cli("sweep run resnet50 vgg19 --gpus 1,2 --batch-size 32,128 --dry-run").out

    typed = 'sweep run ResNet50,vgg19 --gpus "1, 2," --batch-size 32,128 --set warmup-steps=1'
    assert cli(f"{typed} --dry-run").out == tidy
    for mistake, words in {
        "sweep run transformer --batch-size 10,240": "commas part the values",
        "sweep run resnet50 --batch-size 1,024": "commas part the values",
        "sweep run resnet50 --gpus 1, 2": "no spaces",
        "benchmark export -o runs.xlsx": "CSV or JSON",
    }.items():
        assert words in cli(mistake, expect=2).err
    assert (
        "--learning-rate: " in cli("benchmark run big resnet50 --learning-rate nan", expect=2).err
    )
