"""A model can be given by words of its name, such as `a100`."""

import pytest

from tests.support.api import chassis, refused
from tests.support.marks import on_sqlite

A100, BIG_A100, A10 = "NVIDIA A100-PCIE-40GB", "NVIDIA A100-SXM4-80GB", "NVIDIA A10"


def of_models(*models):
    topology = chassis(*[2] * len(models))
    for line, model in zip(topology["devices"], models, strict=True):
        line["model"] = model
    return topology


def gpus(model, count=1):
    return [{"kind": "gpu", "count": count, "model": model}]


def models_in(reply):
    return {device["model"] for node in reply["nodes"] for device in node["devices"]}


@pytest.fixture
def site(api):
    api.add_fabric(topology=of_models(A10, A100))
    return api


def test_a_short_name_works_wherever_a_model_is_given(site):
    site.post("profiles", {"name": "one", "devices": gpus("a100")})
    sweep = {"gpu_model": "a100", "matrix": {"workload": ["resnet50"], "gpus": [1]}}

    assert models_in(site.post("plans", {"profile": "one"})) == {A100}
    assert models_in(site.compose("big", gpus("a10"))) == {A10}
    assert models_in(site.resize("big", gpus("A100", 2))) == {A100}
    assert {device["model"] for device in site.items("devices", model="a100")} == {A100}
    rack = {"compositions": [{"name": "big", "devices": gpus("a100", 2)}]}
    assert site.post("differences", rack)["steps"] == []

    site.add_fabric("new", of_models(BIG_A100))

    assert {d["model"] for d in site.items("devices", model="a100")} == {A100, BIG_A100}
    assert models_in(site.post("plans", {"devices": gpus("a100 80gb")})) == {BIG_A100}
    assert models_in(site.post("plans", {"profile": "one", "fabric": "new"})) == {BIG_A100}
    for reply in (site.try_compose("x", gpus("a100")), site.attempt("POST", "sweeps", sweep)):
        assert f"{A100}, {BIG_A100}" in refused(reply, 409, "ambiguous_name")["detail"]


@on_sqlite
def test_an_unknown_model_is_refused_with_the_known_ones_and_quotas_still_hold(site):
    lab = site.as_member("lab")
    site.call("PATCH", "projects/lab", {"quotas": [{"kind": "gpu", "model": A100, "count": 1}]})

    for unknown in ("h100", "a1", "nvidia", "-"):
        problem = refused(lab.try_compose("x", gpus(unknown)), 409, "insufficient_capacity")
        assert f"no such model, only {A10}, {A100}" in problem["detail"]
    for queue in (False, True):
        refused(lab.try_compose("x", gpus("a100", 2), queue=queue), 409, "quota_exceeded")
