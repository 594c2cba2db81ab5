"""Wherever a rate is shown, so is what it takes to read it rightly."""

import pytest

from tests.support.api import chassis, lines
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, measured

SMALL = {"preset": "small"}


@pytest.mark.system
@on_sqlite
def test_a_rate_says_if_it_is_of_the_small_preset_of_one_model_size_or_on_cpus(
    api, monkeypatch, capsys
):
    api.add_fabric(topology=chassis(2))
    api.compose("big", lines(gpu=1), host="host-1")
    crew, cli, browser = Crew(api), connected(api, monkeypatch, capsys), Browser(api)
    small, full, llm = api.benchmark(), api.benchmark(), api.benchmark(workload="llm")
    crew.finish(crew.start(), lambda job: measured(job, 295, settings=SMALL))
    crew.finish(crew.start(), lambda job: measured(job, 870, gpu="A100"))
    crew.finish(crew.start(), lambda job: measured(job, 650, "A100", {"model_size": "8b"}))

    listed = browser.open("/benchmarks").text

    assert "295 images/s small preset, on CPUs" in listed
    assert "870 images/s 1 x A100" in listed
    assert "650 images/s 8b model" in listed
    for path in (f"/benchmarks/{small['id']}", f"/benchmarks/{small['id']}/report.html"):
        assert "295 images/s, small preset, on CPUs" in browser.open(path).text
    assert "small preset" not in browser.open(f"/benchmarks/{full['id']}").text
    for command in ("list", f"show {small['id']}", f"compare {small['id']} {llm['id']}"):
        assert "images/s (measured), small preset, on CPUs" in cli(f"benchmark {command}").out
    assert "images/s, small preset" in cli(f"baseline set {small['id']}").out


@on_sqlite
def test_a_sweep_says_that_scaling_is_for_each_process(api, monkeypatch, capsys):
    api.add_fabric(topology=chassis(2))
    crew, sweep = Crew(api), api.sweep(gpus=[1, 2])
    rates = {1: 100, 2: 218}
    crew.see_through(sweep, lambda job: measured(job, rates[job["processes"]], settings=SMALL))

    page = Browser(api).open(f"/sweeps/{sweep['id']}").text

    assert "Measured (small preset, on CPUs) Scaling per process" in page
    assert "218 images/s 109% of #1" in page
    assert (
        "SCALING PER PROCESS"
        in connected(api, monkeypatch, capsys)(f"sweep report {sweep['id']}").out
    )
    ended = api.items("events", action="sweep.point_ended")
    assert {event["message"].partition("/s")[2] for event in ended} == {", small preset, on CPUs"}
