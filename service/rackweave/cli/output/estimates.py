"""Printing an estimate of training throughput."""

from rackweave.cli import output
from rackweave.remote import Json


def print_estimate(estimate: Json, as_json: bool = False) -> None:
    columns: output.Columns = {
        "rate": lambda e: f"{_number(e['rate'])} {e['unit']} ({e['basis']})",
        "bottleneck": "bottleneck",
        "slowest link": "slowest_link",
        "scaling": lambda e: f"{e['scaling_efficiency']:.0%} of the rate of as many separate GPUs",
        "one GPU": _single_gpu,
        "step": _step,
        "strategies": lambda e: ", ".join(
            f"{s['strategy']} {_number(s['rate'])}" for s in e["strategies"]
        ),
        "assumed": lambda e: "\n".join(e["assumptions"]),
    }
    output.details(estimate, columns, as_json)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _single_gpu(estimate: Json) -> str:
    one = estimate["single_gpu"]
    origin = f"measured by {one['benchmark_id']} on {one['gpu']}" if one["gpu"] else one["origin"]
    return f"{_number(one['rate'])} {estimate['unit']} ({origin})"


def _step(estimate: Json) -> str:
    times = {
        name.removesuffix("_seconds"): _number(1000 * s) for name, s in estimate["step"].items()
    }
    whole = times.pop("seconds")
    return f"{whole} ms = " + " + ".join(f"{ms} {part}" for part, ms in times.items())
