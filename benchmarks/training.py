"""Rackweave's training on this machine's GPU, through the API and the agent, against its targets.

It needs torchvision and transformers for the baselines. Name some checks, or none for all. With
`--text`, the folder that `ding.py` wrote, `learning` and `llm` use real text and `to-loss` runs.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import jpegs
from rackweave.cli import sandbox
from rackweave.domain.estimates import Training
from rackweave.placement.estimator.memory import peak_gib
from rackweave.remote import Json, Remote

_WARMUP, _STEPS = 10, 100
# The batch, and the least ratio to the tuned baseline.
_MODELS = {"resnet50": (512, 1.05), "vgg19": (128, 1.05), "transformer": (10_240, 1.15)}
_WIDEST_LOSS_GAP = 0.03
# For each precision, the least ratio to Hugging Face's model in bfloat16.
_LLM_TARGETS = {"amp": 1.15, "fp8": 1.4}
# Hugging Face's model is fastest at this batch on an H200, which it nearly fills.
_LLM_BATCH = 49_152
# A run of up to 100 steps has a point on its curve for each step, as the baseline does.
_LLM_WARMUP, _LLM_STEPS = 5, 65
_START_SECONDS = 15
# The memory in which to find each model's largest batch, and the least share that it must fill.
_LIMIT_GIB, _LEAST_FILLED = {"resnet50": 11, "vgg19": 11, "transformer": 11, "llm": 39}, 0.85
# The estimate of memory was fitted to none of these.
_MEMORY_POINTS: dict[str, list[Json]] = {
    "resnet50": [
        {"batch_size": 128},
        {"batch_size": 128, "fast": False},
        {"batch_size": 128, "fast": False, "precision": "fp32"},
    ],
    "vgg19": [
        {"batch_size": 256},
        {"batch_size": 64, "fast": False},
        {"batch_size": 64, "fast": False, "precision": "fp32"},
    ],
    "transformer": [
        {"batch_size": 20_480},
        {"batch_size": 10_240, "fast": False},
        {"batch_size": 8192, "fast": False, "precision": "fp32"},
    ],
    "llm": [
        {"batch_size": 16_384},
        {"batch_size": 8192, "precision": "fp8"},
        {"batch_size": 16_384, "fast": False},
        {"batch_size": 4096, "precision": "fp32"},
        {"batch_size": 8192, "model_size": "3b"},
        {"batch_size": 2048, "model_size": "8b"},
    ],
}


@dataclass
class Bench:
    remote: Remote
    folder: Path
    text: Path | None
    workloads: list[str]
    llm_batch: int
    missed: int = 0

    def __post_init__(self) -> None:
        self._results: dict[str, Json] = {}

    @property
    def models(self) -> list[str]:
        """The workloads whose baseline is in `stock.py`."""
        return [workload for workload in self.workloads if workload in _MODELS]

    def job(self, workload: str, **more: Any) -> Json:
        usual = {"warmup_steps": _WARMUP, "steps": _STEPS, "fast": True}
        if workload in _MODELS:
            usual["batch_size"] = _MODELS[workload][0]
        return {"workload": workload, "processes": 1, **usual, **more}

    def run(self, workload: str, **more: Any) -> Json:
        """Once for each job, however many checks ask."""
        job = self.job(workload, **more)
        if (key := json.dumps(job, sort_keys=True)) not in self._results:
            run = self.remote.call("POST", "benchmarks", body={"composition": "node", **job})
            while run["state"] in ("queued", "running"):
                run = self.remote.call("GET", "benchmarks", run["id"], wait=20)
            result = run["result"]
            if not result or result["settings"]["fast"] != job["fast"]:
                sys.exit(f"{workload}: {result['notes'] if result else run['reason']}")
            self._results[key] = result
        return self._results[key]

    def seconds_until(self, job: Json, shows: Callable[[Json], object]) -> float:
        """Start a run, wait until its progress shows something, and cancel it."""
        started = time.perf_counter()
        run = self.remote.call("POST", "benchmarks", body={"composition": "node", **job})
        while not (run["progress"] and shows(run["progress"])):
            if run["state"] not in ("queued", "running"):
                sys.exit(f"{job['workload']} has {run['state']}: {run['reason']}")
            time.sleep(0.02)
            run = self.remote.call("GET", "benchmarks", run["id"])
        seconds = time.perf_counter() - started
        self.remote.call("POST", "benchmarks", run["id"], "cancel", wait=20)
        return seconds

    def judge(self, what: str, figure: float, met: bool, target: str) -> None:
        self.missed += not met
        print(f"{what}: {figure:.3f} (target {target}: {'met' if met else 'MISSED'})", flush=True)

    def judge_curve(self, result: Json, reference: list[float], learnt: float) -> None:
        gap = fmean(abs(a - b) for a, b in zip(_losses(result), reference, strict=True)) / learnt
        target = f"under {_WIDEST_LOSS_GAP}"
        self.judge("  mean gap over what was learnt", gap, 0 <= gap < _WIDEST_LOSS_GAP, target)

    def text_data(self) -> Json:
        if self.text is None:
            return {}
        return {"data": {"source": f"{self.text}/train.de", "target": f"{self.text}/train.en"}}


def speed(bench: Bench) -> None:
    for workload in bench.models:
        batch_size, target = _MODELS[workload]
        command = ["-m", "benchmarks.stock", workload, str(batch_size), str(_WARMUP), str(_STEPS)]
        stock = json.loads(subprocess.check_output([sys.executable, *command]))
        ours = bench.run(workload)
        assert ours["settings"]["parameters"] == stock["parameters"], "not the same model"
        line = "{rate:,.0f} {unit}, start {startup_seconds:.0f} s, {peak_memory_gib:.1f} GiB, "
        line += "GPU {gpu_use:.0%} busy, {gpu_watts:.0f} W"
        gpu = ours["hardware"]["gpus"][0]["name"]
        print(f"{workload} on {gpu}: stock {stock['rate']:,.0f}; ours {line.format(**ours)}")
        ratio = ours["rate"] / stock["rate"]
        bench.judge("  ours over stock", ratio, ratio >= target, f"{target} or more")


def jpeg(bench: Bench) -> None:
    size = jpegs.write(folder := bench.folder / "jpegs")
    decoding, synthetic = jpegs.decoding_rate(folder), bench.run("resnet50")["rate"]
    print(f"JPEG files of {size:.0f} kB: the CPUs decode {decoding:,.0f} a second")
    print(f"  synthetic data: {synthetic:,.0f} images/s")
    for decoder, best, target in (("cpu", min(decoding, synthetic), 0.9), ("gpu", synthetic, 0.85)):
        ours = bench.run("resnet50", data={"images": str(folder)}, decode_on=decoder)
        if ours["settings"]["decode_on"] != decoder:
            sys.exit(f"resnet50: {ours['notes']}")
        line = "{rate:,.0f} images/s, {cpu_cores_used:.1f} cores, limited by {bottleneck}, "
        print(f"  {decoder}: {line}last loss {{last_loss:.3f}}".format(**ours))
        ratio = ours["rate"] / best
        bench.judge(f"    over {best:,.0f}", ratio, ratio >= target, f"{target} or more")


def start(bench: Bench) -> None:
    """Time the second run of each model, whose compiled code the first has left in the cache."""
    for workload in bench.workloads:
        job = {"workload": workload, "processes": 1}
        # Only timed steps have a rate.
        first, seconds = (bench.seconds_until(job, itemgetter("rate")) for _ in range(2))
        print(f"{workload}: the first run took {first:.0f} s from the POST to a timed step")
        what = "  seconds for the second run"
        bench.judge(what, seconds, seconds <= _START_SECONDS, f"{_START_SECONDS} or less")


def memory(bench: Bench) -> None:
    for workload in bench.workloads:
        for settings in _MEMORY_POINTS[workload]:
            measured = bench.run(workload, **settings, steps=10)["peak_memory_gib"]
            fast = settings.get("fast", True)
            known = {name: value for name, value in settings.items() if name != "fast"}
            training = Training.model_validate({"workload": workload, **known})
            estimated = peak_gib(training, 1, fast_path=fast)
            what = f"{workload} {settings}: estimated {estimated:.1f} GiB over {measured:.1f}"
            ratio = estimated / measured
            bench.judge(what, ratio, abs(ratio - 1) <= 0.15, "0.85 to 1.15")


def largest(bench: Bench) -> None:
    for workload in bench.workloads:
        limit = _LIMIT_GIB[workload]
        result = bench.run(workload, batch_size="max", memory_limit_gib=limit, steps=10)
        what = f"{workload}: share of {limit} GiB that a batch of {{batch_size:,}} fills"
        share, target = result["peak_memory_gib"] / limit, f"{_LEAST_FILLED} or more"
        bench.judge(what.format(**result["settings"]), share, share >= _LEAST_FILLED, target)


def dispatch(bench: Bench) -> None:
    dispatched = bench.run("transformer")["rate"]
    (folder := bench.folder / "direct").mkdir()
    alone = {"node_gpus": 1, "simulated": True, "node": 0, "host": "here", "p2p_off": False}
    (folder / "order.json").write_text(json.dumps(bench.job("transformer") | alone))
    launch = [sys.executable, "-m", "rackweave.workloads.launch", str(folder)]
    subprocess.run(launch, check=True, stdout=subprocess.DEVNULL)
    ratio = dispatched / json.loads((folder / "result.json").read_text())["rate"]
    bench.judge("dispatched over started by hand", ratio, ratio > 0.98, "over 0.98")

    delays = [bench.seconds_until({"workload": "vgg19"}, lambda _: True) for _ in range(5)]
    what = "seconds from POST until the API shows its process at work, the worst of 5"
    bench.judge(what, max(delays), max(delays) < 1, "under 1")


def learning(bench: Bench) -> None:
    for workload in bench.models:
        more: Json = {"steps": 300}
        if workload == "transformer":
            more |= bench.text_data()
        fast, plain = (bench.run(workload, fast=path, **more) for path in (True, False))
        for name, result in (("fast", fast), ("plain", plain)):
            losses = " ".join(f"{point['loss']:.3f}" for point in result["curve"][::-11][::-1])
            print(f"{workload}, {name}: {result['rate']:,.0f} {result['unit']}, losses {losses}")
        bench.judge_curve(fast, _losses(plain), plain["first_loss"] - plain["last_loss"])


def _losses(result: Json) -> list[float]:
    return [point["loss"] for point in result["curve"]]


def llm(bench: Bench) -> None:
    """Compare the rates and the loss curves of runs with the same weights and batches."""
    same: Json = {"batch_size": bench.llm_batch, "warmup_steps": _LLM_WARMUP, "steps": _LLM_STEPS}
    if bench.text:
        same["data"] = {"text": f"{bench.text}/train.en"}
    command = ["-m", "benchmarks.stock_llm", json.dumps(bench.job("llm", **same))]
    stock = json.loads(subprocess.check_output([sys.executable, *command]))
    curve = stock["losses"]
    print(
        f"Hugging Face, batch {bench.llm_batch:,}: {stock['rate']:,.0f} tokens/s, "
        f"{stock['peak_memory_gib']:.1f} GiB\n  losses {_every_tenth(curve)}",
        flush=True,
    )
    for precision, target in _LLM_TARGETS.items():
        ours = bench.run("llm", precision=precision, **same)
        assert ours["settings"]["parameters"] == stock["parameters"], "not the same model"
        print(f"{_llm_figures(ours)}\n  losses {_every_tenth(_losses(ours))}")
        bench.judge_curve(ours, curve, curve[0] - curve[-1])
        ratio = ours["rate"] / stock["rate"]
        bench.judge("  ours over Hugging Face", ratio, ratio >= target, f"{target} or more")


def _every_tenth(losses: list[float]) -> str:
    return " ".join(f"{loss:.3f}" for loss in [losses[0], *losses[9::10]])


def _llm_figures(result: Json) -> str:
    line = "ours in {precision}, batch {batch_size:,}: ".format(**result["settings"])
    line += "{rate:,.0f} {unit}, {peak_memory_gib:.1f} GiB, start {startup_seconds:.0f} s"
    if share := result["model_flops_utilization"]:
        line += f", {share:.1%} of the bfloat16 peak"
    return line.format(**result)


def to_loss(bench: Bench) -> None:
    if bench.text is None:
        print("to-loss needs --text")
        return
    more = {"mode": "time_to_loss", "steps": 20_000, "validate_every": 100, **bench.text_data()}
    result = bench.run("transformer", **more)
    curve = " ".join(f"{p['step']}:{p['validation_loss']:.2f}" for p in result["curve"])
    print(f"{result['rate']:,.0f} tokens/s, {result['time_to_loss']}\n{curve}")


_CHECKS: dict[str, Callable[[Bench], None]] = {
    check.__name__.replace("_", "-"): check
    for check in (speed, start, jpeg, memory, largest, dispatch, learning, to_loss, llm)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="|".join(_CHECKS))
    parser.add_argument("--text", type=lambda path: Path(path).resolve())
    parser.add_argument("--model", action="append", choices=_MEMORY_POINTS, help="default: all")
    parser.add_argument("--llm-batch", type=int, default=_LLM_BATCH, help="in tokens")
    arguments = parser.parse_args()
    if unknown := set(arguments.checks) - set(_CHECKS):
        parser.error(f"no such check: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)  # Under a root agent, jobs run as another user.
        with sandbox.running(data_roots=[Path(name), *filter(None, [arguments.text])]) as box:
            node = {"name": "node", "host": sandbox.HOST, "devices": [{"kind": "gpu", "count": 1}]}
            box.remote.call("POST", "compositions", body=node, wait=20)
            models = arguments.model or list(_MEMORY_POINTS)
            bench = Bench(box.remote, Path(name), arguments.text, models, arguments.llm_batch)
            for check in arguments.checks or _CHECKS:
                _CHECKS[check](bench)
    return int(bench.missed > 0)


if __name__ == "__main__":
    sys.exit(main())
