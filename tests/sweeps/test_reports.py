"""What a sweep's report concludes from its points, and when it draws no conclusion."""

import pytest

from tests.support.api import column
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, measured, to_loss

TEXT = {"source": "/data/train.de", "target": "/data/train.en"}
RATES = {1: 100, 2: 180, 4: 320}


def ranks(job):
    return job["processes"] * job.get("nodes", 1)


def test_scaling_efficiency_is_against_the_smallest_run_with_equal_settings(pod):
    crew = Crew(pod, "host-1", "host-2")
    sweep = pod.sweep(nodes=[1, 2], gpus=[1, 2], batch_size=[8, 16])

    report = crew.see_through(
        sweep, lambda job: measured(job, RATES[ranks(job)] * job["batch_size"])
    )

    assert column(report, "scaling_efficiency") == pytest.approx(
        [1, 1, 0.9, 0.9, 0.9, 0.9, 0.8, 0.8]
    )
    assert column(report, "scaled_from") == [1, 2] * 4


@on_sqlite
def test_one_gpu_starts_the_series_with_and_without_peer_to_peer(pod):
    crew = Crew(pod)

    def outcome(job):
        return measured(job, RATES[ranks(job)] / (2 if job.get("p2p_off") else 1))

    report = crew.see_through(pod.sweep(gpus=[1, 2], p2p=[True, False]), outcome)

    assert column(report, "scaling_efficiency") == pytest.approx([1, 0.9, 0.45])
    assert column(report, "relative_rate") == [None, 1, 0.5]
    assert column(report, "relative_to") == [None, 2, 2]


@pytest.mark.system
@on_sqlite
def test_scaling_goes_by_what_truly_ran(pod):
    crew = Crew(pod)

    def efficiency(outcome, *workload):
        report = crew.see_through(pod.sweep(*workload, gpus=[2, 4]), outcome)
        return column(report, "scaling_efficiency")

    assert efficiency(measured) == [1, 0.5]
    for unlike in (
        lambda job: measured(job, gpu="H100" if ranks(job) == 2 else None),
        lambda job: measured(job, settings={"processes": 1}),
        lambda job: measured(job, settings={"fast": ranks(job) == 2}),
    ):
        assert efficiency(unlike) == [None, None]
    assert efficiency(lambda job: measured(job, first_loss=None), "allreduce") == [None, None]


@on_sqlite
def test_reads_of_a_scratch_file_are_not_set_against_reads_of_a_data_set(pod):
    crew = Crew(pod)
    job = {"data": {"images": "/data/images"}}
    sweep = pod.sweep("storage", job, storage=["synthetic", "staged", "in_place"])

    def outcome(job):
        return measured(job, 100 if "staging" in job else 102, first_loss=None)

    assert column(crew.see_through(sweep, outcome), "relative_rate") == [None, 1, 1.02]


def orange(api, crew, gpu="A100", **more):
    body = {"suite": "orange-pod", "only": ["transformer-batch", "time-to-loss"], "size": "full"}

    def outcome(job):
        found = {"batch_size": 8000, "batch_searched": True} if job["batch_size"] == "max" else {}
        goal = to_loss(13_080) if "mode" in job else {}
        return measured(job, 467_671.5, gpu, found, **goal)

    sweep = api.post("sweeps", {**body, "job": {"data": TEXT}, **more})
    return [f for f in crew.see_through(sweep, outcome)["published"] if f["value"]]


@pytest.mark.system
@on_sqlite
def test_a_published_figure_is_labelled_and_compared_only_with_a_run_like_it(api):
    api.add_fabric(real_devices=True)
    crew = Crew(api)

    batch, rate, time = orange(api, crew)

    assert (rate["basis"], rate["value"], rate["point"]) == ("published", 935_343, 2)
    assert "Orange Silicon Valley" in rate["source"]
    assert "16 A100" in rate["hardware"]
    assert [(f["measured"], f["ratio"]) for f in (batch, rate, time)] == [
        *((8000, 0.5), (467_671.5, 0.5), (13_080, 2))
    ]
    for why, unlike in {
        "it ran on CPUs": {"gpu": None},
        "it ran at the small size": {"job": {"data": TEXT, "preset": "small"}},
        "it differs in gpus": {"max_gpus": 8},
        "it differs in storage": {"job": {}},
    }.items():
        rate = orange(api, crew, **unlike)[1]
        assert (rate["measured"], rate["ratio"], rate["no_ratio_because"]) == (467_671.5, None, why)


@on_sqlite
def test_a_run_on_a_simulated_fabric_gets_no_ratio_even_on_real_gpus(pod):
    figures = orange(pod, Crew(pod))

    assert [(f["ratio"], f["no_ratio_because"]) for f in figures] == [
        (None, "the fabric is simulated")
    ] * 3


def test_the_csv_has_a_row_for_each_point(pod):
    crew = Crew(pod)
    sweep = pod.sweep(gpus=[1, 2, 32])
    report = crew.see_through(sweep, lambda job: measured(job, RATES[ranks(job)]))

    rows = pod.csv(f"sweeps/{sweep['id']}/report.csv")

    fields = ("gpus", "state", "result_basis", "result_rate", "scaling_efficiency")
    assert [[row[field] for field in fields] for row in rows] == [
        ["1", "succeeded", "measured", "100.0", "1.0"],
        ["2", "succeeded", "measured", "180.0", "0.9"],
        ["32", "skipped", "", "", ""],
    ]
    assert rows[2]["reason"] == report["points"][2]["reason"]
