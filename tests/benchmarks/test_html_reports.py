"""Reports as HTML files: which charts they have, what those claim, and that they stand alone."""

import base64
import hashlib
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from rackweave.control.benchmarks import samples
from rackweave.store.database import Database
from rackweave.store.queries.operations import retention
from tests.support.charts import charts_in, text_of
from tests.support.cli import connected
from tests.support.console import MARKUP, Page
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, measured, to_loss

A100 = "NVIDIA A100-PCIE-40GB"
DOES_NOT_FIT = {"error": "out of memory", "cause": "does_not_fit"}


def report_of(api, crew, sweep, outcome=measured):
    crew.see_through(sweep, outcome)
    return download(api, f"sweeps/{sweep['id']}")


def download(api, path):
    return api.attempt("GET", f"{path}/report.html").raise_for_status().text


def progress(step, loss=2.0, rate=100.0):
    return {"step": step, "total_steps": 1000, "loss": loss, "rate": rate, "unit": "images/s"}


@pytest.mark.system
@on_sqlite
def test_each_axis_that_varies_has_a_chart_that_holds_the_others_equal(pod):
    def outcome(job):
        if (job["processes"], job["batch_size"]) == (4, 16):
            return DOES_NOT_FIT
        return measured(job, job["processes"] * job["batch_size"] * 12.5)

    page = report_of(pod, Crew(pod), pod.sweep(gpus=[1, 2, 4], batch_size=[8, 16]), outcome)

    by_gpus, by_batch = charts_in(page)
    assert by_gpus.title == "ResNet-50 throughput by GPU count"
    assert by_gpus.names == ["batch 8", "batch 16"]
    assert by_gpus.lines() == [[(0, 178), (33.33, 128), (100, 28)], [(0, 128), (33.33, 28)]]
    assert ["batch 16", "4", "", "", "does not fit"] in by_gpus.rows
    assert "No figure: does not fit" in by_gpus.origins
    assert by_batch.names == ["1 GPU", "2 GPUs", "4 GPUs"]
    assert len(by_batch.markers()) == 5
    assert "Point 6: out of memory" in text_of(page)


@pytest.mark.system
@on_sqlite
def test_points_that_truly_ran_in_another_way_are_not_joined(pod):
    def outcome(job):
        return measured(job, settings={"fast": job["processes"] < 4})

    [chart] = charts_in(report_of(pod, Crew(pod), pod.sweep(gpus=[1, 2, 4]), outcome))

    assert chart.names == ["fast on", "fast off"]
    assert ([len(line) for line in chart.lines()], len(chart.markers())) == ([2], 3)


@pytest.mark.system
@on_sqlite
def test_one_gpu_starts_both_lines_and_categories_are_bars(pod):
    def outcome(job):
        return measured(job, 50 if job.get("p2p_off") else 100)

    sweep = pod.sweep(gpus=[1, 2], p2p=[True, False])
    scaling, p2p = charts_in(report_of(pod, Crew(pod), sweep, outcome))

    assert scaling.lines() == [[(0, 28), (100, 28)], [(0, 28), (100, 128)]]
    assert p2p.bars() == [100, 50]


@pytest.mark.system
@on_sqlite
def test_local_and_shared_storage_are_side_by_side(pod):
    crew = Crew(pod)
    sweep = pod.sweep(job={"data": {"images": "/data/a"}}, storage=["staged", "in_place"])

    page = report_of(pod, crew, sweep, lambda job: measured(job, 100 if "staging" in job else 80))

    [chart] = charts_in(page)
    assert [row[:2] for row in chart.rows] == [["local copy", "100"], ["shared, in place", "80"]]
    assert "100 | 80" in text_of(page)


@pytest.mark.system
def test_measured_estimated_and_published_figures_stay_apart_and_readable(pod):
    crew = Crew(pod)
    job = {"batch_size": 64, "precision": "amp"}
    assert crew.see_through(pod.sweep(job=job, gpus=[2]))["estimated"] == []
    crew.see_through(pod.sweep(job=job), lambda job: measured(job, 2000, A100))
    far_off = pod.sweep(job=job | {"batch_size": 31}, gpus=[2])
    assert crew.see_through(far_off)["estimated"] == []
    figure = {"what": "Eight", "value": 16_000, "unit": "images/s", "at": {"gpus": [8]}}
    experiment = {
        "name": "scaling",
        "job": {"workload": "resnet50", **job},
        "matrix": {"gpus": [1, 2]},
        "published": [figure | {"hardware": "A DGX", "source": "Its maker"}],
    }
    sweep = pod.post("sweeps", {"experiments": [experiment]})

    [chart] = charts_in(report_of(pod, crew, sweep, lambda job: measured(job, job["processes"])))

    one, two = pod.report(sweep)["estimated"]
    assert (one["basis"], one["rate"], one["gpu"]) == ("estimated", pytest.approx(2000), A100)
    assert 2000 < two["rate"] < 4000
    assert chart.is_logarithmic
    assert [row[-2] for row in chart.rows] == [*["measured"] * 2, *["estimated"] * 2, "published"]
    assert (len(chart.lines()), len(chart.lines("estimated")), chart.lines("published")) == (
        1,
        1,
        [],
    )
    assert [x for x, _ in chart.markers() + chart.markers("published")] == [0, 14.29, 100]
    ours, guessed, theirs = chart.origins
    assert ours == "Measured on CPU (test, 1 cores), not on the fabric's simulated devices"
    assert A100 in guessed
    assert "A DGX. Source: Its maker. Not comparable" in theirs


@pytest.mark.system
@on_sqlite
def test_a_time_to_a_loss_is_charted_as_a_time_and_only_if_it_was_reached(pod):
    def outcome(job):
        return measured(job, **to_loss(60, reached=job["batch_size"] == 8))

    sweep = pod.sweep(job={"mode": "time_to_loss"}, batch_size=[8, 16])
    [chart] = charts_in(report_of(pod, Crew(pod), sweep, outcome))

    assert chart.title == "ResNet-50 time to loss by batch size"
    assert [row[:2] for row in chart.rows] == [["8", "60"], ["16", ""]]


@pytest.mark.system
@on_sqlite
def test_a_file_needs_nothing_else_and_markup_in_it_stays_text(pod, monkeypatch, capsys, tmp_path):
    def outcome(job):
        said = {"bottleneck": "compute", "verdict": MARKUP, "notes": [MARKUP]}
        news = measured(job, 10, MARKUP, {MARKUP: MARKUP, "preset": MARKUP}, unit=MARKUP, **said)
        news["measurement"]["hardware"]["software"] = {"torch": MARKUP}
        return news | {"progress": progress(1) | {"unit": MARKUP}}

    crew, cli = Crew(pod), connected(pod, monkeypatch, capsys)
    figure = dict.fromkeys(("what", "unit", "hardware", "source"), MARKUP)
    experiment = {"name": "one", "description": MARKUP, "matrix": {"gpus": [1, 2]}}
    experiment["published"] = [figure | {"value": 1, "at": {"gpus": [1, 2]}}]
    experiment["job"] = {"workload": "resnet50"}
    sweep = pod.post("sweeps", {"name": "odd", "description": MARKUP, "experiments": [experiment]})
    run = crew.see_through(sweep, outcome)["points"][0]["benchmark_id"]

    for path, command in (("sweeps/odd", "sweep report"), (f"benchmarks/{run}", "benchmark show")):
        name, file = path.partition("/")[2], tmp_path / "report.html"
        reply = pod.attempt("GET", f"{path}/report.html")
        page = Page(reply)
        assert reply.headers["content-disposition"] == f'attachment; filename="{name}.html"'
        assert f"torch {MARKUP}" in page.text
        assert all(MARKUP in "".join(chart.origins) for chart in charts_in(reply.text))
        assert not {tag["tag"] for tag in page.tags} & {"img", "script", "link"}
        assert not [tag for tag in page.tags if tag.keys() & {"style", "src", "href", "onerror"}]
        [style] = re.findall("<style>(.*?)</style>", reply.text, re.DOTALL)
        assert not re.search(r"url\(|@import", style)
        [policy] = [tag["content"] for tag in page.tags if "http-equiv" in tag]
        assert policy == reply.headers["content-security-policy"]
        digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
        assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")
        cli(f"{command} {name} --html {file}")
        assert file.read_text() == reply.text
    assert "--html" in cli(f"sweep export odd -o {tmp_path}/odd.html", expect=2).err


@pytest.mark.system
@on_sqlite
def test_figures_at_the_ends_of_what_a_number_can_be_spoil_no_report(pod):
    rates = iter([0, 1.7e308, 5e-324, -3, 7, 7])
    sweep = pod.sweep(batch_size=[2, 3, 1_000_000], precision=["amp", "fp32"])
    assert "had not ended" in download(pod, f"sweeps/{sweep['id']}")

    page = report_of(pod, Crew(pod), sweep, lambda job: measured(job, next(rates)))

    lines, bars = charts_in(page)
    assert all(0 <= x <= 100 and 28 <= y <= 228 for x, y in lines.markers())
    assert all(0 <= length <= 100 for length in bars.bars())
    assert "1.7e+308" in text_of(page)


@pytest.mark.system
def test_a_runs_progress_is_kept_over_time_and_stays_small(pod, database_url, monkeypatch):
    monkeypatch.setattr(samples, "MOST", 5)
    crew = Crew(pod)
    pod.compose()
    pod.benchmark()
    run = crew.start()
    path = f"benchmarks/{run['id']}"

    def steps_after(*reported):
        for news in reported:
            crew.agents["host-1"].report(run, progress=news)
        return [sample["step"] for sample in pod.items(f"{path}/samples")]

    assert steps_after(progress(500, None, None)) == []
    assert steps_after(progress(5), progress(5), None, progress(6)) == [5, 6]
    assert steps_after(progress(1, 9.0, None)) == [1]  # It started again.
    assert steps_after(*map(progress, range(2, 10))) == [1, 3, 5, 7, 9]
    assert pod.get(path)["progress"] == progress(9) | {"phase": "training"}

    rate, loss = charts_in(download(pod, path))
    assert [row[1] for row in rate.rows] == ["100"] * 4
    assert [row[1:3] for row in loss.rows[:2]] == [["1", "9"], ["3", "2"]]
    curve = [{"step": 4, "seconds": 1, "loss": 3, "validation_loss": 3.5}]
    crew.finish(run, lambda job: measured(job, curve=curve))
    assert charts_in(download(pod, path))[1].names == ["training", "validation"]
    assert steps_after() == [1, 3, 5, 7, 9]

    with closing(Database(database_url)) as database:
        database.write(retention.samples, datetime.now(UTC) + timedelta(days=1), None)
    assert (steps_after(), pod.get(path)["progress"]["step"]) == ([], 9)
    assert "deleted for their age" in download(pod, path)
