"""Showing a sweep, its plan and its report."""

from collections.abc import Callable

from rackweave.cli import output
from rackweave.cli.errors.flags import fields_to_flags
from rackweave.cli.output.jobs import FIGURES, GPU_FIGURES, against_baseline, of_result, volume
from rackweave.cli.output.storage_comparison import print_pairs
from rackweave.domain.states import PointState
from rackweave.domain.sweeps.experiments import Matrix, Metric
from rackweave.remote import Json

_ENDED = {state.value for state in PointState if state.settled}


def points_ended(sweep: Json) -> int:
    return sum(count for state, count in sweep["points_by_state"].items() if state in _ENDED)


def points_done(sweep: Json) -> str:
    return f"{points_ended(sweep)} of {sweep['point_count']}"


def print_sweep(sweep: Json, as_json: bool = False) -> None:
    columns: output.Columns = {
        "id": "id",
        "name": "name",
        "owner": "owner",
        "about": "description",
        "script": lambda sweep: sweep.get("script"),
        # With no suite, `full` only means that each host chose its preset.
        "size": lambda sweep: sweep["size"] if sweep["suite"] or sweep["size"] != "full" else None,
        "state": "state",
        "reason": "reason",
        "ended": lambda sweep: None if sweep["ended_at"] else f"{points_done(sweep)} points",
    }
    output.details(sweep, columns, as_json)


def print_plan(plan: Json, as_json: bool) -> None:
    if as_json:
        output.print_json(plan)
        return
    columns: output.Columns = {
        "point": "number",
        "experiment": "experiment",
        **{_heading(axis): axis for axis in Matrix.model_fields},
        "skipped": _reason,
    }
    output.sparse_table(plan["points"], columns)
    size = ", at small size" if plan["size"] == "small" else ""
    output.note(f"They would run in this order{size}; nothing was started")


def print_report(report: Json, as_json: bool = False) -> None:
    if as_json:
        output.print_json(report)
        return
    print_sweep(report["sweep"])
    if any(p["result"] and p["result"]["simulated_fabric"] for p in report["points"]):
        output.say("\nThe fabric is simulated, so these figures say nothing about its devices.")
    for note in report["notes"]:
        output.say(note)
    for experiment in report["experiments"]:
        name = experiment["name"]
        output.say("\n== " + ": ".join(filter(None, (name, experiment["description"]))))
        _print_points([point for point in report["points"] if point["experiment"] == name])
        print_pairs(report, name)
        for figure in report["published"]:
            if figure["experiment"] == name:
                _print_published(figure)
    if any(point.get("job_id") for point in report["points"]):
        output.note("`rackweave job logs JOB` and `job fetch JOB` have a point's log and outputs")


def _heading(axis: str) -> str:
    return axis.removesuffix("_size")


def _reason(point: Json) -> str | None:
    return point["reason"] and output.with_local_times(fields_to_flags(point["reason"]))


def _print_points(points: list[Json]) -> None:
    """Print a table of the points. Values that they all share are printed once, above it."""
    axes = {_heading(axis): axis for axis in Matrix.model_fields}
    varied = {h: axis for h, axis in axes.items() if len({point[axis] for point in points}) > 1}
    shared = [(h, points[0][axis]) for h, axis in axes.items() if h not in varied]
    output.say(", ".join(f"{h} {output.plain(value)}" for h, value in shared if value is not None))
    places = {_ran_on(point["result"]) for point in points if point["result"]}
    if len(places) == 1:
        output.say(f"ran on {min(places)}")
    for words in sorted({volume(p["result"]) or "" for p in points if p["result"]} - {""}):
        output.say(f"volume {words}")
    columns: output.Columns = {
        "point": "number",
        **varied,
        "measured": _measured,
        "spread": _spread,
        "found batch": lambda p: p["result"]["batch_size"] if _searched(p) else None,
        "scaling per process": _against("scaling_efficiency", "scaled_from", ".0%"),
        "relative": _against("relative_rate", "relative_to", ".1%"),
        **FIGURES,
        **(GPU_FIGURES if points[0]["workload"] is None else {}),
        "baseline": against_baseline,
        "ran on": of_result(lambda result: _ran_on(result) if len(places) > 1 else None),
        "benchmark": "benchmark_id",
        "job": lambda point: point.get("job_id"),
    }
    output.sparse_table(points, columns)
    reasons: dict[str, list[str]] = {}
    for point in points:
        # A point with one run leaves its notes to `benchmark show` or `job show`.
        notes = point["notes"] if point.get("runs", [])[1:] else []
        for reason in filter(None, (_reason(point), *notes)):
            reasons.setdefault(reason, []).append(str(point["number"]))
    for reason, numbers in reasons.items():
        output.say(f"point{'s' * (len(numbers) > 1)} {', '.join(numbers)}: {reason}")


def _ran_on(result: Json) -> str:
    preset, size = result["preset"], result.get("model_size")
    parts = (result["ran_on"], preset and f"preset {preset}", size and f"{size} model")
    return "; ".join(filter(None, parts))


def _searched(point: Json) -> bool:
    return bool(point["result"]) and point["batch_size"] == "max"


def _measured(point: Json) -> str:
    if result := point["result"]:
        return f"{output.number(result['rate'])} {result['unit']}"
    return str(point["state"]).replace("_", " ")


def _spread(point: Json) -> str | None:
    spread = point.get("spread")
    return None if spread is None else f"{spread:.1%} in {len(point['rates'])} runs"


def _against(field: str, other: str, style: str) -> Callable[[Json], str | None]:
    def show(point: Json) -> str | None:
        if point[field] is None:
            return None
        if other == "relative_to" and point.get("within_spread"):
            return f"no difference from #{point[other]}"
        itself = point[other] == point["number"]
        return "base" if itself else f"{point[field]:{style}} of #{point[other]}"

    return show


def _print_published(figure: Json) -> None:
    stated = "" if figure["value"] is None else f": {figure['value']:,.10g} {figure['unit']}"
    output.say(f"{figure['basis']}: {figure['what']}{stated}")
    output.say(f"  {figure['hardware']}. Source: {figure['source']}")
    if figure["value"] is not None and figure["measured"] is not None:
        counted = figure["metric"] == Metric.BATCH_SIZE
        ours = f"{figure['measured']:,.0f}" if counted else output.number(figure["measured"])
        verdict = (
            f"not comparable: {figure['no_ratio_because']}"
            if figure["ratio"] is None
            else f"{figure['ratio']:.1%} of the published figure"
        )
        output.say(f"  measured at point {figure['point']}: {ours} {figure['unit']}; {verdict}")
