"""The `llm` workload: its settings, its text, and its runs through the API."""

import itertools
import statistics

import pytest

from rackweave.workloads.job_folder import WorkloadError
from rackweave.workloads.models.transformer import END
from rackweave.workloads.settings import resolve_settings
from rackweave.workloads.training import timer
from tests.support.results import succeeded
from tests.support.samples import write_text
from tests.support.workloads import spec, task


@pytest.fixture
def api(local_pod):
    local_pod.compose()
    return local_pod


@pytest.fixture
def run(processes, api, data):
    processes.agent(api, "--data-root", data)
    return lambda **fields: succeeded(api, api.benchmark(workload="llm", **fields))


def resolved(gpus=0, **fields):
    return resolve_settings(spec(workload="llm", **fields), visible_gpus=gpus)


def on_text(folder, text, rank=0, **fields):
    (file := folder / "text").write_bytes(text)
    return task(folder, rank=rank, workload="llm", data={"text": str(file)}, **fields)


def rows(batches):
    return [tuple(row) for batch in batches for row in batch.tensors[0].tolist()]


NUMBERED = "".join(f"line {n}\n" for n in range(2000)).encode()


@pytest.mark.parametrize(
    ("gpus", "asked", "size", "strategy"),
    [
        (0, {}, None, "replicated"),
        (8, {}, "1b", "replicated"),
        (1, {"model_size": "3b"}, "3b", "replicated"),
        (8, {"model_size": "8b"}, "8b", "sharded"),
        (8, {"model_size": "3b", "strategy": "replicated"}, "3b", "replicated"),
    ],
)
def test_a_larger_model_is_sharded_unless_asked_otherwise(gpus, asked, size, strategy):
    settings, _ = resolved(gpus, **asked)

    assert (settings.model_size, settings.strategy) == (size, strategy)


def test_a_batch_is_whole_sequences():
    settings, notes = resolved(1, batch_size=10_000)

    assert (settings.batch, "lowered to 8,192" in notes[0]) == (8192, True)
    with pytest.raises(WorkloadError, match="counts tokens, and one sequence has 2,048"):
        resolved(1, batch_size=8)
    with pytest.raises(WorkloadError, match="cannot size a sharded run"):
        resolved(8, batch_size="max", model_size="8b")


def test_the_ranks_share_out_each_epoch_and_none_trains_on_what_is_validated(tmp_path):
    ranks = [
        on_text(tmp_path, NUMBERED, rank, processes=3, batch_size=64, mode="time_to_loss")
        for rank in range(3)
    ]
    count = ranks[0].dataset["samples"]

    validated = [rows(made.validation()) for made in ranks]
    turns = itertools.chain.from_iterable(zip(*(made.batches() for made in ranks), strict=True))
    epoch = set(rows(itertools.islice(turns, count - count // 10)))

    held_out = set(itertools.chain(*validated))
    assert (len(held_out), len(epoch | held_out)) == (count // 10, count)
    assert len({len(own) for own in validated}) == 1  # Or sharded ranks would wait for ever.


def test_text_is_read_in_utf_16_and_as_one_long_line(tmp_path):
    usual = rows([next(on_text(tmp_path, NUMBERED).batches())])
    from_windows = NUMBERED.decode().replace("\n", "\r\n").encode("utf-16")

    assert END in usual[0]
    assert rows([next(on_text(tmp_path, from_windows).batches())]) == usual
    assert END not in rows([next(on_text(tmp_path, NUMBERED.replace(b"\n", b" ")).batches())])[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b" \n\n", "has no text"),
        (b"too short", "this run needs 65 or more"),
        ("grüße aus köln".encode("latin-1"), "not text in UTF-8"),
    ],
)
def test_unusable_text_is_refused_with_the_cause(text, message, tmp_path):
    with pytest.raises(WorkloadError, match=rf"data\.text: .*{message}"):
        on_text(tmp_path, text)


def test_every_wait_of_a_step_counts_as_communication(tmp_path, monkeypatch):
    made = task(tmp_path, workload="llm")
    steps, loss = timer.StepTimer(made.device), made.trial_batch(64).tensors[0].sum()
    monkeypatch.setattr(timer.time, "perf_counter", itertools.count().__next__)

    for name in ("began", "fed", "computed", "exchanged", "exchanged", "computed", "exchanged"):
        steps.mark(name)
    steps.end_step(loss, 64)

    assert [(step.seconds, step.communication) for step in steps.finished()] == [(7, 2)]


@pytest.mark.parametrize(
    ("job", "problem"),
    [
        ({"workload": "vgg19", "precision": "fp8"}, "`fp8` is only for the workload llm"),
        ({"workload": "transformer", "strategy": "sharded"}, "`sharded` is only for"),
        ({"workload": "vgg19", "model_size": "3b"}, "vgg19 has no such parameter"),
        ({"workload": "llm", "model_size": "3b", "preset": "small"}, "needs the preset `full`"),
        ({"workload": "llm", "data": {"images": "/data"}}, "llm takes text"),
    ],
)
def test_a_choice_that_does_not_suit_the_workload_is_refused(api, job, problem):
    reply = api.http.post("/v1/benchmarks", json={"composition": "big", **job})

    assert (reply.status_code, problem in reply.text) == (422, True)


def test_a_sweep_skips_the_points_that_only_the_language_model_can_run(api):
    matrix = {"workload": ["llm", "vgg19"], "precision": ["amp", "fp8"]}
    body = {"matrix": matrix, "job": {"model_size": "3b"}, "size": "full"}

    points = api.http.post("/v1/sweep-plans", json=body).json()["points"]

    assert [(p["state"], p["parameters"].get("model_size")) for p in points] == [
        *[("pending", "3b")] * 2,
        ("pending", None),
        ("skipped", None),
    ]
    assert points[-1]["reason"] == "`fp8` is only for the workload llm"


def test_only_the_language_model_is_estimated_sharded(api):
    def estimate(**training):
        known = {"batch_size": 8192, "single_gpu_rate": 60_000, "gpus": 8}
        return api.http.post("/v1/estimates", json=known | training)

    def rates(**training):
        return {s["strategy"]: s["rate"] for s in estimate(**training).json()["strategies"]}

    mixed, exact = rates(workload="llm"), rates(workload="llm", precision="fp32")
    assert exact["sharded"] < mixed["sharded"] == mixed["replicated"] < 8 * 60_000
    assert "sharded" not in rates(workload="transformer")
    assert estimate(workload="transformer", strategy="sharded").status_code == 422


@pytest.mark.system
def test_two_processes_train_a_sharded_model_on_the_users_text(run, data):
    text = {"text": str(write_text(data, pairs=600)[1])}

    result = run(
        data=text, processes=2, strategy="sharded", mode="time_to_loss", target_loss=2.6, steps=200
    )

    assert (result["time_to_loss"]["reached"], result["first_loss"] > 6) == (True, True)
    assert result["dataset"]["samples"] == (result["dataset"]["tokens"] - 1) // 64
    assert (result["unit"], result["settings"]["parameters"]) == ("tokens/s", 162_624)
    assert result["communication_share"] > 0
    assert (result["model_flops_utilization"], result["peak_tflops"]) == (None, None)


@pytest.mark.thorough
@pytest.mark.system
def test_fp8_learns_as_bfloat16_does(run):
    results = [run(precision=precision, steps=30) for precision in ("amp", "fp8")]

    usual, eight_bit = ([point["loss"] for point in result["curve"]] for result in results)
    assert usual[-1] < usual[0] - 1.5
    assert eight_bit != usual
    assert eight_bit[:10] == pytest.approx(usual[:10], abs=0.05)
    # Rounding then sends so small a model along another path, which depends on the CPU.
    gap = statistics.fmean(abs(a - b) for a, b in zip(eight_bit, usual, strict=True))
    assert gap < 0.05 * (usual[0] - usual[-1])
    assert results[1]["rate"] == pytest.approx(30 * 512 / results[1]["seconds"])


@pytest.mark.system
@pytest.mark.thorough
@pytest.mark.parametrize("strategy", ["replicated", "sharded"])
def test_the_compiled_blocks_learn_as_the_plain_ones_in_two_processes(api, run, strategy):
    same = {"steps": 10, "processes": 2, "strategy": strategy}

    plain = run(**same)
    fast = succeeded(api, api.benchmark(workload="llm", fast=True, **same), patience=500)

    assert (fast["settings"]["fast"], fast["notes"]) == (True, [])
    losses = [[point["loss"] for point in result["curve"]] for result in (fast, plain)]
    assert losses[0] == pytest.approx(losses[1], abs=0.01)
