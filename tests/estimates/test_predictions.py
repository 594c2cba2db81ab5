"""A benchmark's result has the rate that was predicted for it."""

import pytest

from tests.support.api import eventually, lines
from tests.support.checks import real_site
from tests.support.cli import connected
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, PlayedAgent, measured

A100 = "NVIDIA A100-PCIE-40GB"


def run(api, agent, composition, rate, gpu=A100, **parameters):
    spec = {"workload": "resnet50", "batch_size": 256, "precision": "amp", "processes": 1}
    queued = api.post("benchmarks", spec | parameters | {"composition": composition})
    agent.report(queued, **measured(eventually(lambda: agent.take(0.2))["job"], rate, gpu))
    return api.get(f"benchmarks/{queued['id']}")


def test_a_run_is_predicted_from_its_projects_earlier_runs_and_never_from_itself(
    pod, monkeypatch, capsys
):
    agent, rivals = Crew(pod).agents["host-1"], pod.as_member("rivals")
    rivals.compose("theirs", lines(gpu=1), host="host-1")
    run(rivals, agent, "theirs", 7)
    rivals.release("theirs")
    lab = pod.as_member("lab")
    lab.compose("ours", lines(gpu=1), host="host-1")
    asked = {"workload": "resnet50", "samples": 1e6, "batch_size": 256}
    advised = lab.post("advice", asked)["options"][0]["rate"]

    first, second = run(lab, agent, "ours", 1000), run(lab, agent, "ours", 900)

    predicted = pod.get(f"benchmarks/{first['id']}")["result"]["predicted"]
    assert (predicted["basis"], predicted["rate"]) == ("estimated", pytest.approx(advised))
    assert "Rackweave's own figure" in predicted["rests_on"]
    assert second["result"]["predicted"]["ratio"] == pytest.approx(0.9)
    shown = connected(pod, monkeypatch, capsys)(f"benchmark show {second['id']}").out
    assert "images/s (estimated); it measured 90% of that" in shown
    html = pod.attempt("GET", f"benchmarks/{second['id']}/report.html").text
    assert "Estimated before the run" in html
    assert f"measured by {first['id']}" in html


@on_sqlite
def test_a_run_on_several_real_gpus_is_predicted_as_an_estimate_would_have(api):
    with real_site(api, 4) as (_, host):
        agent = PlayedAgent(host.api)
        api.compose("four", lines(gpu=4))
        run(api, agent, "four", 1000)
        asked = {"workload": "resnet50", "batch_size": 256, "composition": "four"}
        estimate = api.post("estimates", asked)

        result = run(api, agent, "four", 3000, processes=4)["result"]
        half = run(api, agent, "four", 1500, processes=2)["result"]

    assert result["predicted"]["rate"] == pytest.approx(estimate["rate"])
    assert 2000 < estimate["rate"] < 4000
    assert "one process on each" in half["no_prediction_because"]


def test_a_prediction_that_would_mislead_is_left_out_with_the_reason(local_pod):
    agent = Crew(local_pod).agents["host-1"]
    local_pod.compose("two", lines(gpu=2), host="host-1")

    for why, parameters in {
        "it ran on CPUs": {"gpu": None},
        "the small preset": {"preset": "small"},
        "without the fast path": {"fast": False},
        "not the simulated ones": {"processes": 2},
        "had not been measured on one Unheard-of": {"gpu": "Unheard-of"},
    }.items():
        ended = run(local_pod, agent, "two", 10, **parameters)
        assert ended["result"]["predicted"] is None
        assert why in local_pod.attempt("GET", f"benchmarks/{ended['id']}/report.html").text
