"""benchmark run, list, show, logs and cancel."""

from collections import Counter
from collections.abc import Callable
from typing import Annotated

import typer

from rackweave.cli import output, waiting
from rackweave.cli.exits import Unsuccessful
from rackweave.cli.options import AsJson, InProject, Patience, Waiting, connect, given, group
from rackweave.domain.benchmarks import Precision, Preset, Workload
from rackweave.domain.states import BenchmarkState
from rackweave.remote import Json, Remote

app = group("Train on a composed node, and see how fast it is.")

Id = Annotated[str, typer.Argument(metavar="ID", help="A benchmark's id.")]

_SETTLED = {state.value for state in BenchmarkState if state.settled}


@app.command(epilog="Example: rackweave benchmark run big resnet50 --images /data/imagenet/train")
def run(
    composition: Annotated[str, typer.Argument(help="A composition's name or id.")],
    workload: Workload,
    preset: Annotated[
        Preset | None, typer.Option(help="Default: full on a GPU, else small.")
    ] = None,
    batch_size: Annotated[int | None, typer.Option(help="Per GPU: images, or tokens.")] = None,
    steps: Annotated[int | None, typer.Option(help="Timed steps.")] = None,
    warmup_steps: Annotated[int | None, typer.Option(help="Untimed steps before them.")] = None,
    precision: Annotated[Precision | None, typer.Option(help="Default: amp on a GPU.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Default: the preset's.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="For weights and data order. Default: 0.")
    ] = None,
    processes: Annotated[int | None, typer.Option(help="Default: one per GPU.")] = None,
    images: Annotated[str | None, typer.Option(help="On the host: a folder per class.")] = None,
    source: Annotated[str | None, typer.Option(help="On the host: a sentence a line.")] = None,
    target: Annotated[str | None, typer.Option(help="On the host: its translation.")] = None,
    node: Annotated[int | None, typer.Option(help="Which of several nodes, from 0.")] = None,
    timeout: Annotated[
        int | None, typer.Option(metavar="SECONDS", help="End the run after this. Default: 3600.")
    ] = None,
    wait: Waiting = True,
    patience: Patience = None,
    as_json: AsJson = False,
) -> None:
    """Run a workload, on synthetic data or your own, and follow it to its result."""
    body = given(
        composition=composition,
        workload=workload,
        preset=preset,
        batch_size=batch_size,
        steps=steps,
        warmup_steps=warmup_steps,
        precision=precision,
        learning_rate=learning_rate,
        seed=seed,
        processes=processes,
        data=given(images=images, source=source, target=target) or None,
        node=node,
        timeout_seconds=timeout,
    )
    remote = connect()
    benchmark = remote.call("POST", "benchmarks", body=body)
    if wait:
        output.note(
            f"started {benchmark['id']}. Ctrl-C leaves it running; `benchmark cancel` ends it"
        )
        benchmark = follow(remote, benchmark, output.note, patience)
    print_benchmark(benchmark, as_json)
    if wait:
        require_success(benchmark)


@app.command("list")
def list_benchmarks(
    composition: Annotated[str | None, typer.Option(help="Only on this composition.")] = None,
    state: Annotated[BenchmarkState | None, typer.Option(help="Only in this state.")] = None,
    project: InProject = None,
    as_json: AsJson = False,
) -> None:
    """List benchmarks."""
    columns: output.Columns = {
        "id": "id",
        "created": output.moment("created_at"),
        "composition": "composition",
        "workload": "workload",
        "state": "state",
        "rate": _of_result(_rate),
        "ran on": _of_result(_ran_on),
    }
    items = connect().items("benchmarks", composition=composition, state=state, project=project)
    output.table(items, columns, as_json, "no benchmarks; start one with `rackweave benchmark run`")


@app.command()
def show(benchmark: Id, as_json: AsJson = False) -> None:
    """Show a benchmark and its result."""
    print_benchmark(connect().call("GET", "benchmarks", benchmark), as_json)


@app.command()
def logs(
    benchmark: Id,
    keep_on: Annotated[bool, typer.Option("--follow", "-f", help="Until the run ends.")] = False,
) -> None:
    """Print what a run has printed."""
    remote = connect()
    if keep_on:
        follow(remote, remote.call("GET", "benchmarks", benchmark), output.say)
    else:
        _LogTail(remote, benchmark, output.say).catch_up()


@app.command()
def cancel(benchmark: Id, wait: Waiting = True, as_json: AsJson = False) -> None:
    """Cancel a benchmark, and end all of its processes."""
    remote = connect()
    stopping = remote.call("POST", "benchmarks", benchmark, "cancel")
    print_benchmark(follow(remote, stopping, None) if wait else stopping, as_json)


class _LogTail:
    def __init__(self, remote: Remote, benchmark: str, emit: Callable[[str], None] | None) -> None:
        self._remote = remote
        self._benchmark = benchmark
        self._emit = emit
        self._seen = 0

    def catch_up(self) -> None:
        if self._emit:
            for line in self._remote.items("benchmarks", self._benchmark, "logs", after=self._seen):
                self._emit(line["text"] or " ")
                self._seen = line["number"]


def follow(
    remote: Remote,
    benchmark: Json,
    emit: Callable[[str], None] | None,
    patience: float | None = None,
) -> Json:
    tail = _LogTail(remote, benchmark["id"], emit)

    def refresh() -> Json:
        tail.catch_up()
        return remote.call("GET", "benchmarks", benchmark["id"], wait=waiting.ROUND_SECONDS)

    ended = waiting.follow(benchmark, refresh, lambda b: b["state"] in _SETTLED, _status, patience)
    tail.catch_up()
    return ended


def require_success(benchmark: Json) -> None:
    if benchmark["state"] != BenchmarkState.SUCCEEDED:
        raise Unsuccessful(f"benchmark {benchmark['state']}: {benchmark['reason']}")


def _status(benchmark: Json) -> waiting.Status:
    progress = benchmark["progress"] or {}
    text = benchmark["reason"] or benchmark["state"]
    return text, progress.get("step", 0), progress.get("total_steps")


def print_benchmark(benchmark: Json, as_json: bool = False) -> None:
    columns: output.Columns = {
        "id": "id",
        "workload": "workload",
        "composition": lambda b: f"{b['composition']} on {', '.join(b['hosts'])}",
        "state": "state",
        "reason": "reason",
        "step": lambda b: b["progress"] and "{step} of {total_steps}".format(**b["progress"]),
        "throughput": _of_result(_rate),
        "loss": _of_result(_loss),
        "settings": _of_result(_settings),
        "data": _of_result(lambda r: ", ".join(f"{k} {v}" for k, v in r["dataset"].items())),
        "ran on": _of_result(_ran_on),
        "note": _of_result(_caveat),
    }
    output.details(benchmark, columns, as_json)


def _of_result(describe: Callable[[Json], str | None]) -> Callable[[Json], str | None]:
    return lambda benchmark: benchmark["result"] and describe(benchmark["result"])


def _rate(result: Json) -> str:
    return f"{result['rate']:,.1f} {result['unit']} ({result['basis']})"


def _loss(result: Json) -> str | None:
    trains = result["first_loss"] is not None
    return f"{result['first_loss']:.3f} -> {result['last_loss']:.3f}" if trains else None


def _settings(result: Json) -> str:
    shown = ("preset", "batch_size", "compute_type", "processes")
    return ", ".join(f"{name} {result['settings'].get(name)}" for name in shown)


def _ran_on(result: Json) -> str:
    hardware = result["hardware"]
    gpus = Counter(gpu["name"] for gpu in hardware["gpus"])
    on_cpu = f"CPU: {hardware['cpu']}, {hardware['cpu_cores']} cores"
    return ", ".join(f"{count} x {name}" for name, count in gpus.items()) or on_cpu


def _caveat(result: Json) -> str | None:
    if result["simulated_fabric"]:
        return "the fabric is simulated, so this figure says nothing about its GPUs"
    return None
