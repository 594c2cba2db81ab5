"""`sweep run`: from flags or a file to a request for a sweep."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.jobs.benchmarks import number_or_text
from rackweave.cli.commands.sweeps.sweeps import follow_to_report
from rackweave.cli.commands.user_jobs.job_file import SweepFile
from rackweave.cli.commands.user_jobs.script import ScriptOptions, upload, with_script
from rackweave.cli.errors import files
from rackweave.cli.options import (
    AsJson,
    InFabric,
    Waiting,
    WaitTimeout,
    expand_options,
    in_panel,
    names,
)
from rackweave.cli.options.data import ColdReads, DataOptions, data_option
from rackweave.cli.options.nodes import GpuModel, MinNvmeCapacity, Nics, NodeOptions, Nvme
from rackweave.cli.output.sweeps import (
    print_plan,
    print_sweep,
)
from rackweave.cli.parser import may_take_a_script, names_a_script
from rackweave.cli.request import connect, default_project, given, with_settings
from rackweave.documents import Document
from rackweave.documents.sending import body_of
from rackweave.domain.benchmarks.training import Precision, Strategy
from rackweave.domain.benchmarks.workloads import Backend, Workload
from rackweave.domain.sweeps.experiments import Storage
from rackweave.domain.sweeps.sweeps import SweepSize

app = typer.Typer()

_SWITCHES = {"on": True, "off": False, "true": True, "false": False, "yes": True, "no": False}

_what, _axis, _job = map(
    in_panel, ("What to run", "Matrix: values with commas between", "Each job")
)


def _axis_of(texts: list[str] | None, read: Callable[[str], object] = str) -> list[object] | None:
    """Split comma-separated values. Invalid ones are passed on for the server to refuse."""
    values = [value.strip().lower() for text in texts or () for value in text.split(",")]
    return [read(value) for value in values if value] or None


def _batch_sizes(texts: list[str] | None, of_tokens: bool) -> list[object] | None:
    """Refuse a thousands separator: in 4,096 always, and in 10,240 if the sizes count tokens."""
    for text in texts or ():
        if re.search(r",0\d", text) or (of_tokens and re.search(r"(?<!\d)\d{1,2},\d{3}\b", text)):
            raise typer.BadParameter(
                f"--batch-size {text}: commas part the values, so write a number without any; "
                "for a list, you may repeat the option"
            )
    return _axis_of(texts, number_or_text)


def _as_field(setting: str) -> str:
    key, equals, value = setting.partition("=")
    return key.replace("-", "_") + equals + value


@app.command()
@may_take_a_script
@expand_options
def run(
    *,
    workloads: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORKLOAD]... | SCRIPT [ARGS]...",
            help=f"{', '.join(Workload)}; or a script of yours, with all after it passed to it.",
            show_default=False,
            autocompletion=names.choices(Workload),
        ),
    ] = None,
    suite: Annotated[
        str | None, _what("A bundled suite; see `sweep suites`.", autocompletion=names.suites)
    ] = None,
    file: Annotated[Path | None, _what("Your own, in YAML or JSON.", "--file", "-f")] = None,
    only: Annotated[
        list[str] | None,
        _what("This experiment. Repeatable.", metavar="NAME", autocompletion=names.experiments),
    ] = None,
    size: Annotated[
        SweepSize | None, _what("Of a suite. Default: small on a simulated fabric.")
    ] = None,
    name: Annotated[str | None, _what("For the sweep. Default: the suite's.")] = None,
    gpus: Annotated[list[str] | None, _axis("On each node.", metavar="N,...")] = None,
    max_gpus: Annotated[int | None, _axis("Use this many where it asks for more.")] = None,
    nodes: Annotated[list[str] | None, _axis("Default: 1.", metavar="N,...")] = None,
    batch_size: Annotated[list[str] | None, _axis("Per GPU.", metavar="N|max,...")] = None,
    precision: Annotated[
        list[str] | None, _axis("amp, fp32, fp8.", autocompletion=names.choices(Precision))
    ] = None,
    strategy: Annotated[
        list[str] | None,
        _axis(
            "replicated, parameter_server_cpu, parameter_server_gpu, sharded.",
            autocompletion=names.choices(Strategy),
        ),
    ] = None,
    backend: Annotated[
        list[str] | None, _axis("nccl, gloo.", autocompletion=names.choices(Backend))
    ] = None,
    p2p: Annotated[
        list[str] | None,
        _axis("on, off, both.", "--p2p", autocompletion=names.choices(["on", "off", "both"])),
    ] = None,
    storage: Annotated[
        list[str] | None,
        _axis("synthetic, in_place, staged.", autocompletion=names.choices(Storage)),
    ] = None,
    repeat: Annotated[
        int | None, _axis("Run each point this often, and show the spread.", metavar="N")
    ] = None,
    script: ScriptOptions,
    steps: Annotated[int | None, _job("Timed steps; to a loss, the most.")] = None,
    settings: Annotated[
        list[str] | None,
        _job("Any other parameter, such as fast=false. Repeatable.", "--set", metavar="KEY=VALUE"),
    ] = None,
    timeout: Annotated[
        int | None,
        _job("Default: an hour, a day to a loss, or 30 days for a script.", metavar="SECONDS"),
    ] = None,
    data_options: DataOptions,
    drive_as_scratch: Annotated[
        bool, data_option("Compose a pooled drive, and format it if blank.", "--drive-as-scratch")
    ] = False,
    cold_reads: ColdReads = False,
    gpu_model: GpuModel = None,
    nvme: Nvme = None,
    min_nvme_capacity: MinNvmeCapacity = None,
    nics: Nics = None,
    host: Annotated[
        list[str] | None,
        typer.Option(help="Only these hosts. Repeatable.", autocompletion=names.hosts),
    ] = None,
    fabric: InFabric = None,
    project: Annotated[
        str | None,
        typer.Option(help="For this project, not the file's.", autocompletion=names.projects),
    ] = None,
    allow_power_cycle: Annotated[
        bool, typer.Option("--allow-power-cycle", help="Switch off a host that cannot hot-plug.")
    ] = False,
    agent_wait: Annotated[
        int | None, typer.Option(metavar="SECONDS", help="For a missing agent. Default: 120.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the points only.")] = False,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Start a sweep, and follow it to its report. Options override a suite's or a file's."""
    if not (workloads or suite or file):
        raise typer.BadParameter("name a workload, a script, a --suite or a --file")
    document = Document(file, SweepFile) if file else None
    body = body_of(document) if document else {}
    others = NodeOptions(nvme=nvme or None, nics=nics or None, min_nvme_capacity=min_nvme_capacity)
    body |= given(
        suite=suite,
        only=only or None,
        size=size,
        name=name,
        max_gpus=max_gpus,
        repeat=repeat,
        timeout_seconds=timeout,
        gpu_model=gpu_model,
        devices=None if others == NodeOptions() else others.for_new()["devices"],
        hosts=host or None,
        fabric=fabric,
        project=project or body.get("project") or default_project(),
        allow_power_cycle=allow_power_cycle or None,
        agent_wait_seconds=agent_wait,
    )
    command = workloads if workloads and names_a_script(workloads) else []
    named = None if command else _axis_of(workloads)
    if any(str(word).isdigit() for word in named or ()):
        raise typer.BadParameter("write a list with no spaces, as in --gpus 1,2")
    of_tokens = any(workload in (named or ()) for workload in (Workload.TRANSFORMER, Workload.LLM))
    body["matrix"] = body.get("matrix", {}) | given(
        workload=named,
        nodes=_axis_of(nodes, number_or_text),
        gpus=_axis_of(gpus, number_or_text),
        batch_size=_batch_sizes(batch_size, of_tokens),
        precision=_axis_of(precision),
        strategy=_axis_of(strategy),
        backend=_axis_of(backend),
        p2p=_axis_of(
            ["on,off"] if p2p == ["both"] else p2p, lambda text: _SWITCHES.get(text, text)
        ),
        storage=_axis_of(storage),
    )
    job = body.get("job", {})
    data, folder = data_options.as_fields(), script.working_folder(file)
    if command or body.get("program"):
        program = with_script(body.get("program") or {}, folder, command, script)
        body["program"] = program | given(volume=data.pop("volume", None))
        if not (body["matrix"] or body.get("repeat")):
            raise typer.BadParameter("put what to vary before the script: --gpus 1,2 train.py")
    elif script != ScriptOptions():
        raise typer.BadParameter("the options under 'The script' need a script, such as train.py")
    flags = given(
        steps=steps,
        data=(job.get("data") or {}) | data if data else None,
        drive_as_scratch=drive_as_scratch or None,
        cold_reads=cold_reads or None,
    )
    body["job"] = job | with_settings(flags, [_as_field(text) for text in settings or ()])

    remote = connect()
    if body.get("program") and not dry_run:
        body["program"]["code"] = upload(remote, folder, body["program"], body.get("project"))
    with files.with_error_location(document, body, otherwise="matrix"):
        sweep = remote.call("POST", "sweep-plans" if dry_run else "sweeps", body=body)
    if dry_run:
        print_plan(sweep, as_json)
        return
    if not wait:
        print_sweep(sweep, as_json)
        return
    output.note(f"started {sweep['name']}. Ctrl-C leaves it running; `sweep cancel` ends it")
    follow_to_report(remote, sweep, wait_timeout, as_json)
