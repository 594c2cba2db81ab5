"""`advise`: choosing a machine for a goal. `run --within` takes the same advice."""

from dataclasses import asdict, dataclass
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import AsJson, expand_options, in_panel, names, times
from rackweave.cli.output.advice import print_advice
from rackweave.cli.request import connect, default_project, given
from rackweave.domain.benchmarks.training import Precision
from rackweave.domain.benchmarks.workloads import ModelSize
from rackweave.domain.common import durations
from rackweave.domain.estimates import TrainingWorkload
from rackweave.remote import Json, Remote

_PANEL = "The goal"
_goal = in_panel(_PANEL)


@dataclass(frozen=True)
class GoalOptions:
    within: Annotated[
        int | None,
        times.length(
            help="Choose the cheapest machine that is done by then.", rich_help_panel=_PANEL
        ),
    ] = None
    like: Annotated[
        str | None,
        _goal("A job or a benchmark that has run.", metavar="JOB", autocompletion=names.jobs),
    ] = None
    workload: Annotated[TrainingWorkload | None, _goal("In place of --like.")] = None
    model_size: Annotated[ModelSize | None, _goal("For llm. Default: 1b.")] = None
    tokens: Annotated[
        float | None, _goal("How many, such as 2e9.", metavar="N", min=1, max=1e18)
    ] = None
    samples: Annotated[
        float | None, _goal("How many, if not tokens.", metavar="N", min=1, max=1e18)
    ] = None

    def as_fields(self) -> Json:
        fields = asdict(self)
        return given(within_seconds=fields.pop("within"), **fields)


@expand_options
def advise(
    goal: GoalOptions,
    precision: Annotated[Precision | None, _goal("Default: amp.")] = None,
    batch_size: Annotated[
        int | None, _goal("For each GPU. Default: the largest that fits.")
    ] = None,
    gpu_model: Annotated[str | None, typer.Option(help="Only machines with this model.")] = None,
    for_job: Annotated[bool, typer.Option("--for-job", help="Only hosts that allow jobs.")] = False,
    project: Annotated[
        str | None, typer.Option(help="If you are in several.", autocompletion=names.projects)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Every figure is an estimate, and nothing is claimed. `run --within` takes the advice."""
    body = goal.as_fields() | given(
        precision=precision,
        batch_size=batch_size,
        gpu_model=gpu_model,
        for_job=for_job,
        project=project or default_project(),
    )
    print_advice(connect().call("POST", "advice", body=body), as_json)


def with_advised_nodes(remote: Remote, job: Json, goal: GoalOptions) -> Json:
    """The request for a job, with the recommended machine in place of its default one GPU."""
    if not (asked := goal.as_fields()):
        return job
    if goal.within is None:
        raise typer.BadParameter("a goal needs a deadline, such as --within 12h")
    lines = job.get("devices", [])
    gpus = [line for line in lines if line.get("kind") == "gpu"]
    placed = {"composition", "profile", "node_count", "host", "fabric", "starts_at"} & job.keys()
    if placed or len(lines) != 1 or [line.get("count") for line in gpus] != [1]:
        raise typer.BadParameter(
            "--within chooses the nodes, so ask for none; --gpu-model may stay"
        )
    if not (goal.like or goal.workload):
        asked["like"] = job["name"]
        output.note(f"going by the latest job named {job['name']}; --like names another")
    asked |= given(for_job=True, project=job.get("project"), gpu_model=gpus[0].get("model"))
    asked["for_image"] = bool(job.get("image"))
    advice = remote.call("POST", "advice", body=asked)
    if (best := advice["recommended"]) is None:
        print_advice(advice, as_json=False)
        raise Unsuccessful("no machine meets the deadline, so nothing was started", Exit.FAILED)
    for limit in ("lease", "timeout"):
        if 0 < (job.get(f"{limit}_seconds") or 0) < best["run_seconds"]:
            needed = durations.humanize(best["run_seconds"])
            raise typer.BadParameter(f"its {limit} would stop the job, which needs about {needed}")
    output.note(advice["summary"])
    output.note(f"that is for {advice['amount']:,.0f} {advice['unit'].removesuffix('/s')}")
    if best["strategy"]:
        output.note(f"it assumes a batch of {best['batch_size']:,} a GPU, {best['strategy']}")
    line = gpus[0] | {"count": best["gpus"] // best["nodes"], "model": best["gpu_model"]}
    predicted = {"rate": best["rate"], "unit": advice["unit"], "seconds": best["run_seconds"]}
    chosen = {"devices": [line], "node_count": best["nodes"], "predicted": predicted}
    return {"lease_seconds": best["lease_seconds"]} | job | chosen
