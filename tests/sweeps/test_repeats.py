"""A sweep that runs each point several times."""

from tests.support.api import blamed, column
from tests.support.cli import connected
from tests.support.played_agent import Crew, measured


def test_a_point_has_its_median_run_and_a_difference_within_the_spread_is_none(
    local_pod, monkeypatch, capsys
):
    strategies = ["replicated", "parameter_server_cpu", "parameter_server_gpu"]
    rates = dict(zip(strategies, ([90, 120, 100], [115, 130, 125], [50, None, 60]), strict=True))
    order = []

    def outcome(job):
        order.append(job["strategy"])
        rate = rates[job["strategy"]].pop(0)
        return measured(job, rate) if rate else {"error": "the driver crashed"}

    crew = Crew(local_pod)
    body = {"job": {"workload": "resnet50"}, "matrix": {"strategy": strategies}, "repeat": 3}
    report = crew.see_through(sweep := local_pod.post("sweeps", body), outcome)

    assert order == strategies * 3
    assert [result["rate"] for result in column(report, "result")] == [100, 125, 50]
    assert column(report, "spread") == [0.3, 0.12, 0.2]
    assert column(report, "within_spread") == [False, True, False]
    assert (
        local_pod.get(f"benchmarks/{report['points'][0]['benchmark_id']}")["result"]["rate"] == 100
    )
    shown = connected(local_pod, monkeypatch, capsys)(f"sweep report {sweep['id']}").out
    for text in (shown, local_pod.attempt("GET", f"sweeps/{sweep['id']}/report.html").text):
        assert "no difference from #1" in text
        assert "20.0% in 2 runs" in text
        assert "one of its runs has no result: the driver crashed" in text


def test_repeats_count_towards_the_limit_on_points(local_pod):
    body = {"job": {"workload": "resnet50"}, "matrix": {"batch_size": [*range(2, 28)]}}

    assert len(local_pod.post("sweep-plans", body | {"repeat": 19})["points"]) == 494
    assert blamed(local_pod.attempt("POST", "sweep-plans", body | {"repeat": 20})) == ["matrix"]
