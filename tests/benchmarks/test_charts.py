"""Charts of large sweeps. The results are made up, since running the points would be too slow."""

import pytest

from rackweave import reports
from rackweave.api.examples import example
from rackweave.domain.benchmarks.reports import SweepReport
from rackweave.domain.sweeps.sweeps import SweepSize, SweepSpec
from rackweave.experiments import expansion
from rackweave.reports import scales
from tests.support.charts import charts_in, text_of

STRATEGIES = ["replicated", "parameter_server_cpu", "parameter_server_gpu"]


def page_of(**matrix):
    spec = SweepSpec(job={"workload": "resnet50"}, matrix=matrix)
    report = example("SweepReport")
    result = report["points"][0]["result"]
    points = [
        dict(point)
        | {"state": "succeeded"}
        | {"result": result | {"nodes": point.nodes, "processes": point.gpus, "batch_size": None}}
        for point in expansion.expand(spec, expansion.experiments_of(spec), SweepSize.FULL)
    ]
    return reports.sweep_file(SweepReport(**report | {"points": points})).html


def test_a_crowded_chart_is_split_and_loses_no_point():
    charts = charts_in(page_of(nodes=[1, 2, 4], gpus=[1, 2, 4], strategy=STRATEGIES))

    for axis in ("GPU count", "node count", "strategy"):
        own = [chart for chart in charts if chart.title.endswith(axis)]
        assert [len(chart.rows) for chart in own] == [9, 9, 9]
        assert len({chart.subtitle for chart in own}) == 3


def test_where_charts_are_left_out_each_axis_keeps_some():
    page = page_of(nodes=[1, 2], gpus=[1, 2, 4, 8], batch_size=[8, 16, 32, 64], strategy=STRATEGIES)

    titles = [chart.title for chart in charts_in(page)]
    assert [titles.count(title) for title in set(titles)] == [3, 3, 3, 3]
    assert "more charts left out" in text_of(page)


@pytest.mark.parametrize(
    ("values", "from_zero", "ticks"),
    [
        ([935_343], True, [0, 2e5, 4e5, 6e5, 8e5, 1e6]),
        ([2.31, 7.04], False, [2, 3, 4, 5, 6, 7, 8]),
        ([0], True, [0, 0.2]),
        ([], False, [0, 0.2]),
    ],
)
def test_ticks_are_round_and_enclose_the_values(values, from_zero, ticks):
    assert scales.linear(values, from_zero).ticks == pytest.approx(ticks)
