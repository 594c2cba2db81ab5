"""Baselines, comparisons and exports."""

from functools import partial

import pytest

from tests.support.api import blamed, lines, refused
from tests.support.played_agent import Crew, measured, to_loss


@pytest.fixture
def run(pod):
    """Runs a benchmark on `big`, or on another composition, to this outcome."""
    pod.compose()
    crew = Crew(pod, "host-1", "host-2")

    def run(rate=100, job=(), who=pod, outcome=None, **more):
        who.benchmark(**dict(job))
        return crew.finish(crew.start(), outcome or partial(measured, rate=rate, **more))

    return run


def mark(api, benchmark, **more):
    return api.post("baselines", {"benchmark": benchmark["id"], **more})


def standing(benchmark):
    return benchmark["baseline"] and (
        benchmark["baseline"]["ratio"],
        benchmark["baseline"]["behind"],
    )


def compare(api, *benchmarks):
    return api.post("comparisons", {"benchmarks": [benchmark["id"] for benchmark in benchmarks]})


@pytest.mark.system
def test_a_later_run_that_falls_behind_its_baseline_is_flagged(pod, run):
    first = run(100)
    baseline = mark(pod, first)

    later = [run(rate) for rate in (110, 95, 94)]

    assert (baseline["value"], baseline["unit"], baseline["tolerance"]) == (100, "images/s", 0.05)
    assert [standing(one) for one in later] == [(1.1, False), (0.95, False), (0.94, True)]
    (event,) = pod.items("events", action="benchmark.fell_behind")
    assert (event["subject_id"], event["data"]["benchmark_id"]) == (later[2]["id"], first["id"])
    assert pod.items("benchmarks", behind=True) == later[2:]
    assert [one["is_baseline"] for one in pod.items("benchmarks", behind=False)] == [
        True,
        False,
        False,
    ]


@pytest.mark.system
def test_only_a_run_of_the_same_shape_is_held_to_it(pod, run):
    mark(pod, run(job={"batch_size": 8}))
    same = {"batch_size": 8}

    assert standing(run(job={**same, "steps": 5, "seed": 3}, settings={"new": 1})) == (1, False)
    for job in ({"batch_size": 9}, {"workload": "vgg19"}, {"data": {"images": "/data/a"}}):
        assert standing(run(job=same | job)) is None
    assert standing(run(job=same, gpu="A100")) is None
    pod.compose("twin")
    assert standing(run(job={**same, "composition": "twin"})) == (1, False)
    for change in ({"p2p": False}, {"p2p": True, "devices": lines(gpu=3)}):
        pod.call("PATCH", "compositions/big", change)
        assert standing(run(job=same)) is None


def test_the_largest_batch_is_one_shape_whatever_the_search_finds(pod, run):
    def largest(size):
        return run(job={"batch_size": "max"}, settings={"batch_size": size, "batch_searched": True})

    mark(pod, largest(512))

    assert standing(largest(504)) == (1, False)


def test_a_baseline_that_names_no_decoder_holds_for_the_cpus_and_not_for_the_gpu(pod, run):
    job = {"data": {"images": "/data/a"}}
    mark(pod, run(job=job))

    assert standing(run(job=job, settings={"decode_on": "cpu"})) == (1, False)
    assert standing(run(job=job, settings={"decode_on": "gpu"})) is None


def test_to_a_loss_less_time_is_better_and_missing_it_is_behind(pod, run):
    job = {"mode": "time_to_loss"}
    mark(pod, run(job=job, **to_loss(100)))

    missed = run(job=job, **to_loss(10, reached=False))

    assert standing(run(1, job, **to_loss(50))) == (2, False)
    assert standing(run(999, job, **to_loss(200))) == (0.5, True)
    assert standing(missed) == (None, True)
    refused(pod.attempt("POST", "baselines", {"benchmark": missed["id"]}), 409, "wrong_state")


@pytest.mark.system
def test_a_baseline_can_be_replaced_and_removed(pod, run):
    mark(pod, run(100))
    slow = run(50)

    mark(pod, slow, tolerance=0.2)

    assert [baseline["benchmark_id"] for baseline in pod.items("baselines")] == [slow["id"]]
    assert standing(run(41)) == (0.82, False)
    pod.call("DELETE", f"baselines/{slow['id']}")
    assert standing(run(1)) is None
    assert standing(pod.outcome(slow)) == (0.5, True)
    refused(pod.attempt("DELETE", f"baselines/{slow['id']}"), 404, "not_found")
    queued = {"benchmark": pod.benchmark()["id"]}
    refused(pod.attempt("POST", "baselines", queued), 409, "wrong_state")
    assert blamed(pod.attempt("POST", "baselines", {**queued, "tolerance": 5})) == ["tolerance"]


def test_baselines_and_results_stay_within_their_project(pod, run):
    first = run()
    mark(pod, first)
    lab = pod.as_member("lab")
    lab.compose("ours")

    ours = run(1, {"composition": "ours"}, lab)

    assert standing(ours) is None
    assert lab.items("baselines") == []
    assert [row["id"] for row in lab.csv("exports/benchmarks.csv")] == [ours["id"]]
    for method, path, body in (
        ("POST", "baselines", {"benchmark": first["id"]}),
        ("DELETE", f"baselines/{first['id']}", None),
        ("POST", "comparisons", {"benchmarks": [ours["id"], first["id"]]}),
    ):
        refused(lab.attempt(method, path, body), 404, "not_found")
    refused(lab.attempt("GET", "exports/benchmarks.csv", project="default"), 404, "not_found")


@pytest.mark.system
def test_any_runs_can_be_compared_but_only_like_figures_get_a_ratio(pod, run):
    runs = [
        run(100, {"batch_size": 8}),
        run(150, {"batch_size": 16}),
        run(9000, {"batch_size": 8, "workload": "transformer"}),
        run(outcome=lambda job: {"error": "crashed"}),
    ]

    comparison = compare(pod, *runs)

    assert [one["rate_ratio"] for one in comparison["runs"]] == [1, 1.5, None, None]
    assert {d["setting"]: d["values"] for d in comparison["differences"]} == {
        "workload": ["resnet50", "resnet50", "transformer", None],
        "batch_size": [8, 16, 8, None],
    }
    assert compare(pod, runs[0], run(100, {"workload": "vgg19"}))["runs"][1]["rate_ratio"] is None
    goals = [run(**to_loss(seconds, target=loss)) for seconds, loss in ((60, 2), (30, 2), (5, 3))]
    assert [one["time_to_loss_ratio"] for one in compare(pod, *goals)["runs"]] == [1, 2, None]


@pytest.mark.system
def test_csv_and_json_exports_agree_and_no_cell_is_a_formula(pod, run):
    texts = ["=1+1", " +SUM(A1)", "-2", "@cmd", 'a;=1,"b"\r\n=2']
    for text in texts:
        run(outcome=lambda job, text=text: {"error": text})
    run(123.5, {"workload": "vgg19"}, last_loss=-1.0, settings={"batch_size": "odd"})

    rows, items = pod.csv("exports/benchmarks.csv"), pod.items("exports/benchmarks")

    assert [row["id"] for row in rows] == [item["id"] for item in items]
    assert [item["reason"] for item in items] == [*texts, None]
    assert [row["reason"] for row in rows] == [*(f"'{text}" for text in texts[:4]), texts[4], ""]
    assert (rows[-1]["result_rate"], rows[-1]["result_last_loss"]) == ("123.5", "-1.0")
    assert pod.csv("exports/benchmarks.csv", workload="vgg19") == rows[-1:]


@pytest.mark.system
def test_an_export_is_not_limited_to_a_page(pod):
    pod.compose()
    ids = [pod.benchmark()["id"] for _ in range(205)]

    assert [row["id"] for row in pod.csv("exports/benchmarks.csv")] == ids
    assert [item["id"] for item in pod.items("benchmarks", order="newest")] == ids[::-1]


@pytest.mark.system
def test_a_page_of_large_results_ends_early_and_their_export_stays_small(pod, run):
    ids = [run(notes=["x" * 1_500_000])["id"] for _ in range(4)]

    first = pod.get("benchmarks")

    rest = pod.items("benchmarks", cursor=first["next_cursor"])
    assert [[one["id"] for one in page] for page in (first["items"], rest)] == [ids[:3], ids[3:]]
    assert len(pod.attempt("GET", "exports/benchmarks").content) < 10_000
