"""Showing a benchmark and its result."""

from collections import Counter
from collections.abc import Callable

from rackweave.cli import output
from rackweave.cli.output import checks
from rackweave.domain.benchmarks.wording import caveats
from rackweave.remote import Json

_SETTINGS = (
    "preset",
    "model_size",
    "batch_size",
    "precision",
    "compute_type",
    "processes",
    "nodes",
    "strategy",
    "backend",
    "engine",
)
_MOST_CURVE_ROWS = 12


def print_benchmark(benchmark: Json, as_json: bool = False) -> None:
    columns: output.Columns = {
        "id": "id",
        "workload": "workload",
        "composition": lambda b: f"{b['composition']} on {', '.join(b['hosts'])}",
        "owner": "owner",
        "state": "state",
        "reason": "reason",
        "progress": _progress,
        "throughput": of_result(rate),
        "predicted": of_result(_predicted),
        "warning": of_result(lambda r: "\n".join(r["warnings"])),
        "baseline": _baseline,
        "straggler": of_result(_straggler),
        "limit": of_result(lambda r: r["bottleneck"] and f"{r['bottleneck']}: {r['verdict']}"),
        "step": of_result(_step),
        "waiting": of_result(_waiting),
        "load": of_result(_load),
        "host": of_result(host_load),
        "loss": of_result(_loss),
        "validation": of_result(_goal),
        "settings": of_result(_settings),
        "data": of_result(lambda r: ", ".join(f"{k} {v}" for k, v in r["dataset"].items())),
        "volume": of_result(volume),
        "reading": of_result(lambda r: format_present(r, read_mbytes_per_s="{:,.1f} MB/s")),
        "ran on": of_result(ran_on),
        "network": of_result(_network),
        "note": of_result(_notes),
    }
    output.details(benchmark, columns, as_json)
    if not as_json and benchmark["result"]:
        _print_tables(benchmark["result"])
        if benchmark["result"].get("check"):
            print()
            checks.print_report(benchmark["result"])


def of_result(describe: Callable[[Json], str | None]) -> Callable[[Json], str | None]:
    """A column that describes a benchmark's result, and is empty until there is one."""
    return lambda benchmark: benchmark["result"] and describe(benchmark["result"])


def rate(result: Json) -> str:
    """The rate of a whole result, of its flat summary, or of a prediction."""
    is_whole = "hardware" in result
    on_cpus = (
        not (result["hardware"]["gpus"] or result["reads"]) if is_whole else result.get("on_cpus")
    )
    stand_in = ", on a simulated volume" if (result.get("volume") or {}).get("simulated") else ""
    figure = f"{output.number(result['rate'])} {result['unit']} ({result['basis']}{stand_in})"
    return ", ".join([figure, *caveats(result.get("settings", result), on_cpus)])


def _predicted(result: Json) -> str | None:
    if not (predicted := result.get("predicted")):
        why = result.get("no_prediction_because")
        return why and f"nothing, since {why}"
    ratio = "" if predicted["ratio"] is None else f"; it measured {predicted['ratio']:.0%} of that"
    return f"{rate(predicted)}{ratio}\nfrom the rate of one GPU: {predicted['rests_on']}"


def _figure(field: str, style: str) -> Callable[[Json], str | None]:
    return of_result(lambda result: None if result[field] is None else style.format(result[field]))


def _to_loss(result: Json) -> str | None:
    if (loss := result["validation_loss"]) is None:
        return None
    seconds = result["seconds_to_loss"]
    return f"not reached; {loss:.3f}" if seconds is None else f"{loss:.3f} in {seconds:,.1f} s"


FIGURES = {
    "to loss": of_result(_to_loss),
    "time": _figure("seconds", "{:,.1f} s"),
    "staging": _figure("staging_seconds", "{:,.1f} s"),
    "random reads": _figure("random_reads_per_s", "{:,.0f}/s"),
    "p50": _figure("read_p50_us", "{:,.0f} us"),
    "p99": _figure("read_p99_us", "{:,.0f} us"),
    "data wait": _figure("data_wait_share", "{:.0%}"),
    "cpu cores": _figure("cpu_cores_used", "{:.1f}"),
    "limit": _figure("bottleneck", "{}"),
}
"""Columns with a result's main figures."""

GPU_FIGURES = {
    "gpu use": _figure("gpu_use", "{:.0%}"),
    "memory": _figure("peak_memory_gib", "{:,.1f} GiB"),
    "power": _figure("gpu_watts", "{:,.0f} W"),
    "links": _figure("link_mbytes_per_s", "{:,.0f} MB/s"),
}


def against_baseline(run: Json) -> str | None:
    """How a benchmark or a sweep's point compares with its baseline."""
    if run.get("is_baseline"):
        return "is the baseline"
    if not (against := run["baseline"]):
        return None
    how = "missed its loss" if against["ratio"] is None else f"{against['ratio']:.1%}"
    return f"BEHIND: {how}" if against["behind"] else how


def _baseline(run: Json) -> str | None:
    if run["is_baseline"] or not (against := run["baseline"]):
        return against_baseline(run)
    of = "unlike" if against["ratio"] is None else "of the speed of"
    return f"{against_baseline(run)} {of} {against['benchmark_id']}"


def ran_on(result: Json) -> str:
    hardware = result["hardware"]
    gpus = Counter(gpu["name"] for gpu in hardware["gpus"])
    on_cpu = f"CPU: {hardware['cpu']}, {hardware['cpu_cores']} cores"
    return ", ".join(f"{count} x {name}" for name, count in gpus.items()) or on_cpu


def _progress(benchmark: Json) -> str | None:
    if benchmark["result"] or not (progress := benchmark["progress"]):
        return None
    counted = ", {step:,} of {total_steps:,}" if progress["total_steps"] else ""
    return ("{phase}" + counted).format(**progress)


def _straggler(result: Json) -> str | None:
    if not (late := result.get("straggler")):
        return None
    who = late["device"] or f"process {late['rank']}"
    return f"{who} on {late['host']} computed {late['slower_by']:.0%} longer than the others"


def _step(result: Json) -> str | None:
    percentiles = result["step_ms"] or {}
    return ", ".join(f"{name} {ms:,.1f} ms" for name, ms in percentiles.items())


def format_present(result: Json, **formats: str) -> str:
    return ", ".join(
        text.format(result[k]) for k, text in formats.items() if result.get(k) is not None
    )


def _waiting(result: Json) -> str:
    return format_present(
        result, data_wait_share="{:.1%} for data", communication_share="{:.1%} for communication"
    )


def _load(result: Json) -> str:
    return format_present(
        result,
        peak_memory_gib="{:.1f} GiB at peak",
        gpu_use="GPUs {:.0%} busy",
        model_flops_utilization="model FLOPs {:.1%} of the bfloat16 peak",
        gpu_watts="{:,.0f} W",
        cpu_cores_used="{:.1f} CPU cores",
    )


def host_load(result: Json) -> str:
    return format_present(
        result.get("host_load") or {},
        cpu_cores_used="{:.1f} CPU cores in all",
        network_in_mbytes_per_s="network {:,.1f} MB/s in",
        network_out_mbytes_per_s="{:,.1f} out",
        device_read_us="{:,.0f} us for a read",
    )


def volume(result: Json) -> str | None:
    if not (used := result.get("volume")):
        return None
    made = "{name}: {protection} on {drives} drive(s), over {transport}".format(**used)
    made += ", degraded" * used["degraded"]
    return f"{made}; SIMULATED, by the folder {used['stand_in']}" if used["simulated"] else made


def _loss(result: Json) -> str | None:
    trains = result["first_loss"] is not None
    return f"{result['first_loss']:.3f} -> {result['last_loss']:.3f}" if trains else None


def _goal(result: Json) -> str | None:
    if not (goal := result["time_to_loss"]):
        return None
    aim = "its minimum" if goal["target_loss"] is None else f"the target of {goal['target_loss']:g}"
    best = "{validation_loss:.3f} at step {step:,}, after {seconds:,.1f} s".format(**goal)
    return f"{best}: {'reached' if goal['reached'] else 'did not reach'} {aim}"


def _settings(result: Json) -> str:
    settings = result["settings"]
    path = {True: ["fast path"], False: ["plain path"]}.get(settings.get("fast"), [])
    return ", ".join([f"{name} {settings[name]}" for name in _SETTINGS if name in settings] + path)


def _network(result: Json) -> str:
    return ", ".join("{host} {name} ({kind})".format(**chosen) for chosen in result["network"])


def _notes(result: Json) -> str:
    caveat = "the fabric is simulated, so this figure says nothing about its devices"
    no_p2p = ["peer-to-peer was off, because it was not checked"] * result["p2p_off"]
    return "\n".join([caveat] * result["simulated_fabric"] + no_p2p + result["notes"])


def _number(field: str, style: str, within: str | None = None) -> Callable[[Json], str]:
    return lambda row: format((row[within] if within else row)[field], style)


def _print_tables(result: Json) -> None:
    curve = result["curve"] if result["time_to_loss"] else []
    sampled = curve[:: -max(-(-len(curve) // _MOST_CURVE_ROWS), 1)][::-1]
    tables: list[tuple[list[Json], output.Columns]] = [
        (
            sampled,
            {
                "step": _number("step", ","),
                "seconds": _number("seconds", ",.1f"),
                "loss": _number("loss", ".3f"),
                "validation": _number("validation_loss", ".3f"),
            },
        ),
        (
            result["allreduce"],
            {
                "bytes": _number("bytes", ","),
                "ms": _number("p50", ",.3f", "ms"),
                "gb/s": _number("gbytes_per_s", ",.3f"),
                "bus gb/s": _number("bus_gbytes_per_s", ",.3f"),
            },
        ),
        _matrix(result["peers"]),
        (
            result["reads"],
            {
                "reads": lambda row: f"{row['pattern']}, {row['block_bytes'] // 1024:,} KiB",
                "at once": "depth",
                "mb/s": _number("mbytes_per_s", ",.0f"),
                "a second": _number("reads_per_s", ",.0f"),
                **{f"{p} us": _number(p, ",.0f", "latency_us") for p in ("p50", "p90", "p99")},
                "cpu cores": _number("cpu_cores_used", ".2f"),
            },
        ),
    ]
    for rows, columns in tables:
        if rows:
            print()
            output.table(rows, columns, False, "")


def _matrix(peers: list[Json]) -> tuple[list[Json], output.Columns]:
    ranks = sorted({peer["source"] for peer in peers})
    rows: dict[int, Json] = {
        rank: {"from": rank, **dict.fromkeys(map(str, ranks))} for rank in ranks
    }
    for peer in peers:
        shown = f"{peer['gbytes_per_s']:,.1f}{' p2p' if peer['p2p'] else ''}"
        rows[peer["source"]][str(peer["target"])] = shown
    return list(rows.values()), {"gb/s from": "from", **{f"to {r}": str(r) for r in ranks}}
