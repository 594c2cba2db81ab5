"""How a request is expanded into points, and how a bad request is refused."""

import pytest

from tests.support.api import blamed, column, lines, names, refused
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew

RESNET = {"workload": "resnet50"}
IMAGES = {"images": "/data/images"}
TEXT = {"source": "/data/train.de", "target": "/data/train.en"}
SUITES = ["graham-cedar", "orange-pod", "shared-nvme"]


def points(api, **body):
    return sorted(api.post("sweep-plans", body)["points"], key=lambda point: point["number"])


def one(**fields):
    return {"experiments": [{"name": "mine", "job": RESNET, **fields}]}


@on_sqlite
def test_each_point_gets_only_what_applies_to_it(pod):
    job = {"data": IMAGES, "cold_reads": True, "drive_as_scratch": True, "seconds": 2}
    job["decode_on"] = "cpu"
    matrix = {"workload": ["vgg19", "storage", "allreduce"], "gpus": [2], "batch_size": [8]}

    found = points(pod, job=job, matrix={**matrix, "storage": ["synthetic", "in_place", "staged"]})

    training, read = {"batch_size": 8, "processes": 2}, {"data": IMAGES}
    staged = {**read, "staging": "staged", "drive_as_scratch": True}
    assert [point["parameters"] for point in found] == [
        training,
        {**training, **read, "cold_reads": True, "decode_on": "cpu"},
        {**training, **staged, "cold_reads": True, "decode_on": "cpu"},
        {"seconds": 2, "drive_as_scratch": True},
        {"seconds": 2, **read},
        {"seconds": 2, **staged},
        {"processes": 2},
    ]


def test_a_drive_is_composed_only_when_asked_for_and_then_stays(pod, hardware):
    crew = Crew(pod)
    staged = {"gpus": [1, 2], "storage": ["staged"]}

    crew.see_through(pod.sweep(job={"data": IMAGES}, **staged))
    crew.see_through(pod.sweep(job={"data": IMAGES, "drive_as_scratch": True}, **staged))

    drives = [names(run["result"]["composition"], "nvme") for run in pod.items("benchmarks")]
    assert drives == [[], [], ["nvme0"], ["nvme0"]]
    assert hardware.wiring.erasures == {"nvme0": 1}


@pytest.mark.parametrize("suite", SUITES)
@on_sqlite
def test_a_suite_fits_its_topology_at_both_sizes(api, suite):
    api.add_fabric(topology=suite)
    job = {"data": IMAGES | (TEXT if suite == "orange-pod" else {})}

    full = api.post("sweep-plans", {"suite": suite, "job": job, "size": "full"})
    by_default = api.post("sweep-plans", {"suite": suite, "job": job})

    assert set(column(full, "state")) == set(column(by_default, "state")) == {"pending"}
    assert set(column(full, "experiment")) == set(column(by_default, "experiment"))
    assert by_default["size"] == "small"
    assert {parameters["preset"] for parameters in column(by_default, "parameters")} == {"small"}
    assert len(by_default["points"]) <= 14 <= len(full["points"])


@on_sqlite
def test_the_full_suites_have_the_experiments_of_their_sources(api):
    api.add_fabric(real_devices=True)

    def tried(suite, *axes):
        found = points(api, suite=suite, job={"data": IMAGES})
        return {tuple(point[axis] for axis in axes) for point in found}

    assert tried("orange-pod", "workload", "gpus", "batch_size") >= {
        *(("resnet50", 16, batch) for batch in (512, 768, 1024)),
        *(("transformer", 16, batch) for batch in (10240, "max")),
    }
    assert tried("shared-nvme", "workload", "batch_size", "storage") == {
        (workload, batch, storage)
        for workload, batches in {
            "resnet50": [32, 64, 128],
            "vgg19": [32, 64, 128],
            "storage": [None],
        }.items()
        for batch in batches
        for storage in ("in_place", "staged")
    }
    assert len(tried("graham-cedar", "nodes", "gpus", "strategy")) > 3 * 3 * 3
    assert tried("graham-cedar", "workload", "backend") >= {
        ("allreduce", "nccl"),
        ("resnet50", "gloo"),
    }


@on_sqlite
def test_a_suite_can_be_fitted_to_other_hardware_or_taken_as_a_start(pod):
    full = {"suite": "orange-pod", "size": "full"}
    first = pod.get("suites", limit=2)
    listed = first["items"] + pod.items("suites", cursor=first["next_cursor"])

    capped = points(pod, **full, only=["scaling", "resnet-batch"], max_gpus=6, job={"steps": 7})
    replaced = points(pod, **full, only=["resnet-batch"], matrix={"batch_size": [64]})

    assert [point["gpus"] for point in capped] == [6, 6, 6, 1, 2, 4, 6]
    assert {point["parameters"]["steps"] for point in capped} == {7}
    assert [(point["gpus"], point["batch_size"]) for point in replaced] == [(16, 64)]
    assert [suite["name"] for suite in listed] == SUITES
    assert points(pod, **pod.get("suites/orange-pod"), size="full") == points(pod, **full)


def test_points_that_lack_data_are_skipped_and_a_sweep_of_only_those_is_refused(pod):
    found = points(pod, suite="orange-pod", size="full")
    problem = refused(
        pod.attempt("POST", "sweeps", {"suite": "shared-nvme"}), 422, "invalid_request"
    )

    skipped = {(p["experiment"], p["reason"]) for p in found if p["state"] == "skipped"}
    assert skipped == {("time-to-loss", "needs your data: give data.source and data.target")}
    assert "give data.images or data.shards" in problem["detail"]


def test_bad_requests_name_their_field_and_change_nothing(pod):
    Crew(pod)
    many = list(range(2, 34))
    source = {"what": "x", "hardware": "y", "source": "z"}
    cases = [
        ({}, "job.workload"),
        ({"suite": "orange"}, "suite"),
        ({"suite": "orange-pod", **one()}, "experiments"),
        ({"suite": "orange-pod", "only": ["p2p", "nope"]}, "only[1]"),
        ({"job": RESNET, "matrix": {"gpus": []}}, "matrix.gpus"),
        ({"job": RESNET, "matrix": {"gpus": [1, 0]}}, "matrix.gpus[1]"),
        ({"job": RESNET, "matrix": {"gpus": [2, 2]}}, "matrix.gpus[1]"),
        ({"job": RESNET, "matrix": {"gpus": many, "batch_size": many}}, "matrix"),
        ({"job": RESNET, "matrix": {"gpus": many, "nodes": [1, 2, 3]}}, "matrix"),
        ({"job": RESNET, "matrix": {"p2p": [True, False]}}, "matrix.p2p"),
        ({"job": {**RESNET, "processes": 2}}, "job.processes"),
        ({"job": {**RESNET, "patience": 2}}, "job.patience"),
        ({"job": {**RESNET, "drive_as_scratch": True}}, "job.drive_as_scratch"),
        ({"job": {**RESNET, "data": TEXT}}, "job.data.source"),
        ({"job": {**RESNET, "data": {"images": "/home/cats"}}}, "data.images"),
        ({"job": RESNET, "devices": lines(gpu=1)}, "devices[0]"),
        ({"job": RESNET, "hosts": ["host-1", "host-9"]}, "hosts[1]"),
        (one(job={}), "experiments[0].job.workload"),
        (one(job={**RESNET, "file_mib": 8}), "experiments[0].job.file_mib"),
        (one(job={**RESNET, "data": TEXT}), "experiments[0].job.data.source"),
        (one(small={"job": {"target_loss": 1}}), "experiments[0].small.job.target_loss"),
        (one(published=[{**source, "value": 5}]), "experiments[0].published[0].unit"),
        ({"experiments": one()["experiments"] * 2}, "experiments[1]"),
    ]
    before = pod.snapshot()

    for body, field in cases:
        assert blamed(pod.attempt("POST", "sweeps", body)) == [field], body
    too_large = {"job": RESNET, "matrix": {"gpus": [17, 32]}}
    problem = refused(pod.attempt("POST", "sweeps", too_large), 409, "insufficient_capacity")

    assert problem["shortages"][0]["wanted"] == 17
    assert pod.snapshot() == before


def test_a_project_has_a_limit_on_live_sweeps(pod):
    for _ in range(32):
        pod.sweep()

    refused(pod.attempt("POST", "sweeps", {"job": RESNET}), 409, "in_use")
