"""benchmark run, show, logs and cancel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.options import AsJson, Waiting, WaitTimeout, expand_options, in_panel, names
from rackweave.cli.options.data import ColdReads, DataOptions, data_option
from rackweave.cli.output import exports, progress
from rackweave.cli.output.exports import ToHtml
from rackweave.cli.output.jobs import print_benchmark
from rackweave.cli.request import connect, given
from rackweave.domain.benchmarks.training import Precision, Strategy
from rackweave.domain.benchmarks.workloads import (
    Backend,
    Decoder,
    Mode,
    ModelSize,
    Preset,
    Staging,
    Workload,
)
from rackweave.domain.states import BenchmarkState
from rackweave.remote import Json, Remote

app = typer.Typer()

Id = Annotated[
    str, typer.Argument(metavar="ID", help="A benchmark's id.", autocompletion=names.benchmarks)
]

_is_settled = progress.in_state(*(state for state in BenchmarkState if state.settled))


_training, _to_a_loss, _together, _others = map(
    in_panel, ("Training", "Time to a loss", "Several GPUs and nodes", "allreduce and storage")
)


def number_or_text(text: str) -> int | str:
    """Parse a number. Other text, such as `max`, is passed on for the server to check."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 12 else text.lower()


@dataclass(frozen=True)
class JobOptions:
    """Each option has the name of its field in the API."""

    preset: Annotated[Preset | None, typer.Option(help="Default: full on a GPU, else small.")] = (
        None
    )
    model_size: Annotated[ModelSize | None, _training("For llm. Default: 1b.")] = None
    batch_size: Annotated[str | None, _training("Per GPU: images, or tokens.", metavar="N|max")] = (
        None
    )
    steps: Annotated[int | None, _training("Timed steps; to a loss, the most.")] = None
    warmup_steps: Annotated[int | None, _training("Untimed steps before them.")] = None
    precision: Annotated[Precision | None, _training("Default: amp on a GPU. fp8 is for llm.")] = (
        None
    )
    fast: Annotated[bool | None, _training("Compile. Default: on a GPU.", "--fast/--plain")] = None
    learning_rate: Annotated[float | None, _training("At its peak.")] = None
    learning_rate_warmup: Annotated[int | None, _training("Steps until that peak.")] = None
    seed: Annotated[int | None, _training("For weights and data. Default: 0.")] = None
    memory_limit_gib: Annotated[float | None, _training("As if each GPU were this small.")] = None
    mode: Annotated[Mode | None, _to_a_loss("Default: throughput, unless there is a target.")] = (
        None
    )
    target_loss: Annotated[float | None, _to_a_loss("Default: the least validation loss.")] = None
    validate_every: Annotated[int | None, _to_a_loss("Steps between validations.")] = None
    patience: Annotated[int | None, _to_a_loss("Validations with no gain. Default: 5.")] = None
    node: Annotated[int | None, _together("Only this node, from 0. Default: all.")] = None
    processes: Annotated[int | None, _together("On each node. Default: one per GPU.")] = None
    strategy: Annotated[
        Strategy | None, _together("Default: replicated, or sharded for a large llm.")
    ] = None
    backend: Annotated[Backend | None, _together("Default: nccl on GPUs.")] = None
    staging: Annotated[Staging | None, data_option("staged: copy it to scratch space first.")] = (
        None
    )
    decode_on: Annotated[
        Decoder | None, data_option("What decodes JPEG files. Default: the GPU, if it can.")
    ] = None
    largest_mib: Annotated[int | None, _others("The largest all-reduce.")] = None
    file_mib: Annotated[int | None, _others("Its size.")] = None
    seconds: Annotated[float | None, _others("For each pattern of reads.")] = None


@app.command()
@expand_options
def run(
    composition: Annotated[
        str, typer.Argument(help="A composition's name or id.", autocompletion=names.compositions)
    ],
    workload: Annotated[Workload, typer.Argument(case_sensitive=False)],
    job: JobOptions,
    data: DataOptions,
    drive_as_scratch: Annotated[
        bool, data_option("Format and use the node's pooled drive, if blank.", "--drive-as-scratch")
    ] = False,
    cold_reads: ColdReads = False,
    timeout: Annotated[
        int | None, typer.Option(metavar="SECONDS", help="Default: an hour, or a day to a loss.")
    ] = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Run a workload, on synthetic data or your own, and follow it to its result."""
    body = given(**vars(job)) | given(
        composition=composition,
        workload=workload,
        batch_size=job.batch_size and number_or_text(job.batch_size),
        mode=job.mode or (Mode.TIME_TO_LOSS if job.target_loss is not None else None),
        data=data.as_fields() or None,
        drive_as_scratch=drive_as_scratch or None,
        cold_reads=cold_reads or None,
        timeout_seconds=timeout,
    )
    remote = connect()
    benchmark = remote.call("POST", "benchmarks", body=body)
    if wait:
        output.note(
            f"started {benchmark['id']}. Ctrl-C leaves it running; `benchmark cancel` ends it"
        )
        benchmark = follow(remote, benchmark, output.note, wait_timeout)
    print_benchmark(benchmark, as_json)
    if wait:
        require_success(benchmark)


@app.command()
def show(benchmark: Id, html: ToHtml = None, as_json: AsJson = False) -> None:
    """Show a benchmark and its result."""
    print_benchmark(connect().call("GET", "benchmarks", benchmark), as_json)
    if html:
        exports.write(connect().text("benchmarks", benchmark, "report.html"), html)


@app.command()
def logs(
    benchmark: Id,
    follow_log: Annotated[bool, typer.Option("--follow", "-f", help="Until the run ends.")] = False,
) -> None:
    """Print what a run has printed."""
    remote = connect()
    found = remote.call("GET", "benchmarks", benchmark)
    if found["log_purged_at"]:
        when = output.local_time("log_purged_at")(found)
        output.note(f"its log was deleted for its age on {when}; see RACKWEAVE_KEEP_LOGS")
    elif follow_log:
        follow(remote, found, output.say)
    else:
        _log_tail(remote, found, output.say)()


@app.command()
def cancel(benchmark: Id, wait: Waiting = True, as_json: AsJson = False) -> None:
    """Cancel a benchmark, and end all of its processes."""
    remote = connect()
    stopping = remote.call("POST", "benchmarks", benchmark, "cancel")
    print_benchmark(follow(remote, stopping, None) if wait else stopping, as_json)


def _log_tail(
    remote: Remote, benchmark: Json, emit: Callable[[str], None] | None
) -> Callable[[], None]:
    """A function that emits the log lines that have arrived since its last call."""
    seen = 0

    def emit_new_lines() -> None:
        nonlocal seen
        if emit:
            for line in remote.items("benchmarks", benchmark["id"], "logs", after=seen):
                emit(line["text"] or " ")
                seen = line["number"]

    return emit_new_lines


def follow(
    remote: Remote,
    benchmark: Json,
    emit: Callable[[str], None] | None,
    wait_timeout: float | None = None,
) -> Json:
    tail = _log_tail(remote, benchmark, emit)
    ended = progress.follow(
        remote, "benchmarks", benchmark, _status, _is_settled, wait_timeout, tail
    )
    tail()  # It may have settled before the first poll.
    return ended


def require_success(benchmark: Json) -> None:
    if benchmark["state"] != BenchmarkState.SUCCEEDED:
        raise Unsuccessful(f"benchmark {benchmark['state']}: {benchmark['reason']}")


def _status(benchmark: Json) -> progress.Status:
    latest = benchmark["progress"] or {}
    text = benchmark["reason"] or latest.get("phase") or benchmark["state"]
    return text, latest.get("step", 0), latest.get("total_steps") or None
