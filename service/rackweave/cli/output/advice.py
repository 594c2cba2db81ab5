"""Printing the machines for a goal."""

from rackweave.cli import output
from rackweave.domain.common.durations import humanize
from rackweave.remote import Json


def print_advice(advice: Json, as_json: bool) -> None:
    if as_json:
        output.print_json(advice)
        return
    options = advice["options"]
    columns: output.Columns = {
        "": lambda option: "*" if option == advice["recommended"] else " ",
        "model": "gpu_model",
        "gpus": "gpus",
        "nodes": "nodes",
        "fits": "fits",
        "GiB": lambda option: _figure(option["memory_gib"], 1),
        "batch": _batch,
        advice["unit"]: lambda option: _figure(option["rate"], 0),
        "bottleneck": "bottleneck",
        "wait": lambda option: _length(option["wait_seconds"]),
        "run": lambda option: _length(option["run_seconds"]),
        "finishes": output.local_time("finishes_at"),
        "gpu-hours": lambda option: _figure(option["gpu_hours"], 1),
        advice["currency"] or "cost": "cost",
        "reason": "reason",
    }
    if options:
        output.sparse_table(options, columns)
        print()
    output.say(advice["summary"])
    starts = {o["gpu_model"]: o["rests_on"]["explanation"] for o in options if o["rests_on"]}
    for model, explanation in starts.items():
        output.say(f"The rate of one {model}: {explanation}.")
    if advice["assumptions"]:
        output.say(f"Every figure is estimated. Assumed: {'; '.join(advice['assumptions'])}.")


def _figure(value: float | None, decimals: int) -> str | None:
    return None if value is None else f"{value:,.{decimals}f}"


def _length(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return humanize(max(round(seconds / 60), 1) * 60) if seconds else "none"


def _batch(option: Json) -> str | None:
    sharded = " sharded" if option["strategy"] == "sharded" else ""
    return option["batch_size"] and f"{option['batch_size']:,}{sharded}"
