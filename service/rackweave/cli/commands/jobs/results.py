"""benchmark list, compare and export; baseline set, list and remove."""

import json
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from rackweave.cli import output
from rackweave.cli.commands.jobs.benchmarks import Id
from rackweave.cli.options import AsJson, InProject, expand_options, names
from rackweave.cli.options.owners import Whose
from rackweave.cli.output import exports
from rackweave.cli.output.exports import InFormat, ToFile
from rackweave.cli.output.jobs import FIGURES, against_baseline, of_result, rate, volume
from rackweave.cli.request import connect, given
from rackweave.domain.benchmarks.wording import caveats
from rackweave.domain.benchmarks.workloads import Workload
from rackweave.domain.states import BenchmarkState
from rackweave.remote import Json

app = typer.Typer()
baselines = typer.Typer()


@dataclass(frozen=True)
class Filters(Whose):
    composition: Annotated[
        str | None,
        typer.Option(help="Only on this composition.", autocompletion=names.compositions),
    ] = None
    sweep: Annotated[
        str | None, typer.Option(help="Only this sweep's points.", autocompletion=names.sweeps)
    ] = None
    state: Annotated[BenchmarkState | None, typer.Option(help="Only in this state.")] = None
    workload: Annotated[Workload | None, typer.Option(help="Only of this workload.")] = None
    behind: Annotated[bool, typer.Option("--behind", help="Only those behind their baseline.")] = (
        False
    )
    project: InProject = None

    def as_query(self) -> Json:
        derived = {"behind": self.behind or None, "mine": None, "owner": self.person}
        return given(**vars(self) | derived)


_RAN_ON = of_result(lambda result: result["ran_on"])


@app.command("list")
@expand_options
def list_benchmarks(filters: Filters, as_json: AsJson = False) -> None:
    """List benchmarks."""
    columns: output.Columns = {
        "id": "id",
        "created": output.local_time("created_at"),
        **output.fields("composition", "owner", "workload", "state"),
        "rate": of_result(rate),
        "baseline": against_baseline,
        "limit": of_result(lambda result: result["bottleneck"]),
        "ran on": _RAN_ON,
    }
    query = filters.as_query()
    path = ["benchmarks"] if as_json else ["exports", "benchmarks"]
    items = connect().items(*path, **query)
    hint = "" if query.keys() - {"project"} else "; start one with `rackweave benchmark run`"
    output.table(items, columns, as_json, f"no benchmarks{hint}")


@app.command()
@expand_options
def export(filters: Filters, chosen: InFormat = None, file: ToFile = None) -> None:
    """Write benchmarks as CSV or JSON, a row for each."""
    query = filters.as_query()
    if exports.is_json(chosen, file):
        exports.write(exports.json_list(connect().items("exports", "benchmarks", **query)), file)
    else:
        exports.write_csv(connect().text("exports", "benchmarks.csv", **query), file)


@app.command()
def compare(
    benchmarks: Annotated[
        list[str],
        typer.Argument(metavar="ID ID...", help="Two or more.", autocompletion=names.benchmarks),
    ],
    as_json: AsJson = False,
) -> None:
    """Put runs side by side. Ratios are of speeds, to the first."""
    if len(benchmarks) < 2:
        raise typer.BadParameter("give the ids of two runs or more")
    comparison = connect().call("POST", "comparisons", body={"benchmarks": benchmarks})
    if as_json:
        output.print_json(comparison)
        return
    runs = comparison["runs"]
    figures = {
        "workload": lambda run: run["workload"],
        "state": lambda run: run["state"],
        "rate": of_result(rate),
        "rate / first": lambda run: _ratio(run["rate_ratio"]),
        "speed to loss / first": lambda run: _ratio(run["time_to_loss_ratio"]),
        **FIGURES,
        "baseline": against_baseline,
        "ran on": _RAN_ON,
        "volume": of_result(volume),
        "fabric": of_result(lambda result: "simulated" if result["simulated_fabric"] else None),
    }
    rows = [[name, *map(show, runs)] for name, show in figures.items()]
    _print_side_by_side("", runs, [row for row in rows if any(row[1:])])
    print()
    rows = [[d["setting"], *map(_setting, d["values"])] for d in comparison["differences"]]
    _print_side_by_side("differs in", runs, rows)


def _ratio(ratio: float | None) -> str | None:
    return None if ratio is None else f"{ratio:.3f}"


def _setting(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _print_side_by_side(heading: str, runs: list[Json], rows: list[list[Any]]) -> None:
    headings = [heading, *(f"run {number}" for number in range(1, len(runs) + 1))]
    ids = [] if heading else [["id", *(run["id"] for run in runs)]]
    items = [dict(zip(headings, row, strict=True)) for row in ids + rows]
    output.table(items, output.fields(*headings), False, "no setting differs")


@baselines.command("set")
def set_baseline(
    benchmark: Id,
    tolerance: Annotated[
        float | None,
        typer.Option(min=0, max=99, metavar="PERCENT", help="Of its speed. Default: 5."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a run the baseline of its shape. Later runs that fall behind it are flagged."""
    body = given(benchmark=benchmark, tolerance=tolerance and tolerance / 100)
    baseline = connect().call("POST", "baselines", body=body)
    output.details(baseline, _BASELINE, as_json)
    if not as_json:
        print("\nIt holds for later runs with all of these:")
        shape = {name: _setting(value) for name, value in baseline["shape"].items()}
        output.details(shape, output.fields(*shape))


def _baseline_figure(baseline: Json) -> str:
    figure = f"{output.number(baseline['value'])} {baseline['unit']}"
    return ", ".join([figure, *caveats(baseline["shape"], on_cpus=None)])  # "Ran on" says that.


_BASELINE: output.Columns = {
    "benchmark": "benchmark_id",
    "project": "project",
    "workload": lambda baseline: baseline["shape"]["workload"],
    "figure": _baseline_figure,
    "tolerance": lambda baseline: f"{baseline['tolerance'] * 100:g}%",
}


@baselines.command("list")
def list_baselines(project: InProject = None, as_json: AsJson = False) -> None:
    """List baselines."""
    columns: output.Columns = {
        **_BASELINE,
        "devices": lambda baseline: baseline["shape"]["devices"],
        "ran on": lambda baseline: baseline["shape"]["ran_on"],
    }
    empty = "no baselines; choose one with `rackweave baseline set`"
    output.table(connect().items("baselines", project=project), columns, as_json, empty)


@baselines.command()
def remove(
    benchmark: Annotated[
        str, typer.Argument(metavar="ID", help="A benchmark's id.", autocompletion=names.baselines)
    ],
) -> None:
    """Stop comparing runs with this baseline."""
    connect().call("DELETE", "baselines", benchmark)
    output.say(f"{benchmark} is no longer a baseline")
