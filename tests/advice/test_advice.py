"""Advice, through the API, the CLI and the console."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.api import blamed, chassis, lines, refused
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.played_agent import MEASUREMENT, Crew, measured
from tests.support.user_jobs import JobAgent, ended, run_job

HOUR = 3600
A100 = "NVIDIA A100-PCIE-40GB"
LLM = {"workload": "llm", "tokens": 2e9, "within_seconds": 12 * HOUR}


def advise(api, goal=LLM, **more):
    return api.post("advice", goal | more)


def by_size(advice):
    return {(option["nodes"], option["gpus"]): option for option in advice["options"]}


def benchmarked(api, crew, **outcome):
    run = api.benchmark(workload="llm", batch_size=8192, precision="amp")
    return crew.finish(crew.start(), lambda job: measured(job, **outcome)) and run["id"]


def ran_script(api, agent, device="cuda", rate=10_000, unit="tokens/s"):
    gpus = [{"name": A100, "memory_gib": 40, "uuid": None}] if device == "cuda" else []
    hardware = MEASUREMENT["hardware"] | {"device": device, "gpus": gpus}
    figures = {"rate": rate, "unit": unit, "seconds": 600, "peak_memory_gib": 21}
    agent.start().succeed(job_measurement=figures | {"hardware": hardware})
    return ended(api, api.items("jobs")[-1])


def test_a_fresh_site_gets_the_cheapest_machine_that_is_in_time_and_nothing_changes(pod):
    before = pod.snapshot()

    advice = advise(pod)

    options, best = by_size(advice), advice["recommended"]
    assert list(options) == [(1, 1), (1, 2), (1, 4), (1, 8), (1, 16), (2, 16)]
    assert (advice["basis"], best["fits"], best["wait_seconds"]) == ("estimated", True, 0)
    in_time = [each for each in options.values() if each["run_seconds"] <= 12 * HOUR]
    assert best == min(in_time, key=lambda each: each["gpu_hours"]) != options[1, 1]
    assert (best["rests_on"]["source"], best["rests_on"]["scaled"]) == ("reference", True)
    one = advise(pod, batch_size=8192)["options"][0]
    assert one["rate"] == pytest.approx(62_505 * 312 / 989, rel=0.001)
    assert advise(pod, batch_size=10_000)["options"][0]["batch_size"] == 8192
    assert pod.snapshot() == before


@on_sqlite
def test_a_deadline_that_nothing_meets_gives_the_nearest(pod):
    advice = advise(pod, within_seconds=600)

    assert advice["recommended"] is None
    assert advice["nearest"] == min(advice["options"], key=lambda each: each["finishes_at"])
    assert advise(pod, tokens=1e18)["nearest"] is None


@on_sqlite
def test_a_large_model_fits_only_when_it_is_sharded_over_enough_gpus(pod):
    options = by_size(advise(pod, model_size="8b"))

    assert [options[1, gpus]["fits"] for gpus in (1, 4, 8)] == [False, False, True]
    assert (options[1, 1]["rate"], options[1, 8]["strategy"]) == (None, "sharded")


@on_sqlite
def test_an_unknown_gpu_gets_no_rate_and_an_old_one_no_fp8(api):
    api.add_fabric(topology=chassis(2, model="Mystery 9000", memory_gib=80))
    api.add_fabric("old")

    advice = advise(api, precision="fp8")

    assert {each["rate"] for each in advice["options"]} == {None}
    assert len({each["reason"] for each in advice["options"]}) == 2
    assert advise(api)["recommended"]["gpu_model"] == "A100-PCIE-40GB"


@on_sqlite
def test_prices_choose_between_models(api):
    api.add_fabric(topology=chassis(8, model="H200", memory_gib=140))
    api.add_fabric("old")
    assert advise(api)["recommended"]["gpu_model"] == "H200"

    api.post("prices", {"kind": "gpu", "per_hour": "1", "currency": "EUR"})
    api.post("prices", {"kind": "gpu", "model": "H200", "per_hour": "50"})

    best = advise(api)["recommended"]
    assert best["gpu_model"] == "A100-PCIE-40GB"
    assert float(best["cost"]) == pytest.approx(best["gpu_hours"], abs=0.01)


@on_sqlite
def test_quotas_and_the_longest_lease_limit_the_machines(pod):
    member = pod.as_member("lab")
    limits = {"quotas": [{"kind": "gpu", "count": 6}], "longest_lease_seconds": 12 * HOUR}
    pod.call("PATCH", "projects/lab", limits)

    options = by_size(advise(member))

    assert max(gpus for _, gpus in options) == 6
    assert (options[1, 1]["finishes_at"], options[1, 6]["lease_seconds"]) == (None, 12 * HOUR)


def test_the_wait_is_the_one_that_the_queue_then_gives(pod):
    pod.compose("first", lines(gpu=16), lease_seconds=2 * HOUR)
    pod.start_composing("second", lines(gpu=16), lease_seconds=HOUR, queue=True)

    best = advise(pod)["recommended"]

    assert best["wait_seconds"] == pytest.approx(3 * HOUR, abs=60)
    lease = best["lease_seconds"]
    queued = pod.start_composing("third", lines(gpu=best["gpus"]), lease_seconds=lease, queue=True)
    wait = datetime.fromisoformat(queued["expected_start"]) - datetime.now(UTC)
    assert wait.total_seconds() == pytest.approx(best["wait_seconds"], abs=60)


@on_sqlite
def test_a_reservation_delays_what_would_run_into_it_and_no_lease_leaves_the_start_unknown(pod):
    start = (datetime.now(UTC) + timedelta(hours=2)).isoformat()
    pod.start_composing("class", lines(gpu=16), starts_at=start, lease_seconds=HOUR)
    assert advise(pod)["recommended"]["wait_seconds"] == pytest.approx(3 * HOUR, abs=60)
    assert advise(pod, tokens=1e6)["recommended"]["wait_seconds"] == 0

    pod.release("class")
    pod.compose("endless", lines(gpu=15))

    options = by_size(advise(pod))
    assert (options[1, 1]["wait_seconds"], options[1, 2]["wait_seconds"]) == (0, None)


@pytest.mark.system
@on_sqlite
def test_only_the_sites_real_runs_correct_the_rate(pod):
    crew = Crew(pod)
    pod.compose(devices=lines(gpu=1), host="host-1")
    before = advise(pod)["options"][0]["rate"]
    on_cpus = benchmarked(pod, crew)
    small = benchmarked(pod, crew, gpu=A100, settings={"preset": "small"})
    assert advise(pod)["options"][0]["rate"] == before
    for unusable in (on_cpus, small):
        refused(pod.attempt("POST", "advice", {"like": unusable}), 409, "wrong_state")

    real = benchmarked(pod, crew, gpu=A100, rate=15_000, peak_memory_gib=31)

    one = advise(pod, batch_size=8192)["options"][0]
    assert (one["rate"], one["rests_on"]["run_id"]) == (pytest.approx(15_000), real)
    like = advise(pod, {"like": real, "tokens": 1e9})["options"][0]
    assert (like["rate"], like["memory_gib"]) == (15_000, pytest.approx(31))
    refused(pod.as_member("other").attempt("POST", "advice", {"like": real}), 404, "not_found")


@on_sqlite
def test_a_run_on_a_larger_card_of_the_same_name_does_not_show_that_it_fits(api):
    api.add_fabric(topology=chassis(2, model="A100", memory_gib=40))
    crew = Crew(api)
    api.compose(devices=lines(gpu=1))

    run = benchmarked(api, crew, gpu="NVIDIA A100-SXM4-80GB", rate=15_000, peak_memory_gib=70)

    advice = advise(api, {"like": run, "tokens": 1e9})
    assert (advice["options"][0]["fits"], advice["recommended"]) == (False, None)


@on_sqlite
@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "workload"),
        ({"workload": "llm"}, "tokens"),
        ({"workload": "resnet50", "tokens": 5}, "tokens"),
        ({"workload": "vgg19", "samples": 5, "model_size": "8b"}, "model_size"),
        (LLM | {"like": "train"}, "workload"),
        (LLM | {"gpu_model": "H900"}, "gpu_model"),
        (LLM | {"batch_size": 32}, "batch_size"),
    ],
)
def test_an_unclear_goal_is_refused(api, body, field):
    assert field in blamed(api.attempt("POST", "advice", body))


@pytest.mark.system
def test_run_takes_the_advice_and_shows_it_beside_the_result(
    local_pod, monkeypatch, capsys, tmp_path
):
    pod, agent, cli = local_pod, JobAgent(local_pod), connected(local_pod, monkeypatch, capsys)
    (tmp_path / "work").mkdir()
    (tmp_path / "work/train.py").write_text("pass")
    monkeypatch.chdir(tmp_path / "work")
    for unusable in ({"device": "cpu"}, {"unit": "steps/s"}):
        run_job(pod, name="train")
        ran_script(pod, agent, **unusable)
        refused(pod.attempt("POST", "advice", {"like": "train"}), 409, "wrong_state")
    run_job(pod, name="train")
    ran_script(pod, agent)
    again = advise(pod, {"like": "train"})
    assert again["amount"] == 10_000 * 600
    assert "none lost to starting" in str(again["assumptions"])
    best = advise(pod, {"like": "train"}, tokens=1e9, within_seconds=12 * HOUR)["recommended"]
    cli("run --within 1m --tokens 1e9 --no-wait train.py", expect=1)
    cli("run --within 12h --gpus 2 --no-wait train.py", expect=2)
    for limit in ("lease", "timeout"):
        too_short = cli(f"run --within 12h --tokens 1e9 --{limit} 1h --no-wait train.py", expect=2)
        assert f"its {limit} would stop the job" in too_short.err
    no_host = cli("run --within 12h --image docker://torch --no-wait train.py", expect=1)
    assert "no GPUs on hosts that run images" in no_host.out
    assert len(pod.items("jobs")) == 3

    job = cli("run --within 12h --tokens 1e9 --no-wait --json train.py").json

    devices = pod.get(f"compositions/{job['composition_id']}")["nodes"][0]["devices"]
    assert len(devices) == best["gpus"] > 1
    ran_script(pod, agent, rate=best["rate"] / 2)
    assert "is 50% of that" in cli(f"job show {job['id']}").out
    assert "is 50% of that" in Browser(pod).open(f"/jobs/{job['id']}").text


@pytest.mark.system
def test_the_cli_and_the_console_show_the_advice(local_pod, monkeypatch, capsys):
    advice, browser = advise(local_pod), Browser(local_pod)
    cli = connected(local_pod, monkeypatch, capsys)

    printed = cli("advise --workload llm --tokens 2e9 --within 12h").out
    page = browser.open("/advice", workload="llm", tokens="2e9", within_seconds="12h").text

    for text in (printed, page):
        assert advice["summary"] in text
        assert advice["recommended"]["rests_on"]["explanation"] in text
        assert f"{advice['recommended']['rate']:,.0f}" in text
    assert browser.try_open("/advice", workload="llm").alert.startswith("Tokens: ")

    for option in ({"batch_size": 2048}, {"gpu_model": "a100", "precision": "fp32"}):
        typed = browser.open(
            "/advice", workload="llm", tokens="2e9", within_seconds="12h", **option
        )
        assert advise(local_pod, **option)["summary"] in typed.text
        assert advice["summary"] not in typed.text
    no_hosts = browser.try_open("/advice", workload="llm", tokens="2e9", for_job="on")
    assert "hosts that allow jobs" in no_hosts.text.replace("Only hosts that allow jobs", "")


@pytest.mark.system
@on_sqlite
def test_a_site_of_built_in_gpus_gets_machines_of_many_nodes(api):
    api.add_fabric(topology="graham-cedar")

    best = advise(api, {"workload": "resnet50", "samples": 115e6}, within_seconds=12 * HOUR)

    assert (best["recommended"]["nodes"] > 1, best["recommended"]["fits"]) == (True, True)
