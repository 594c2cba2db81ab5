"""How compositions and plans are printed."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import get_args

from rackweave.cli import output
from rackweave.cli.options.choices import DeviceKind
from rackweave.cli.output.estimates import print_estimate
from rackweave.domain.common.name_lists import ranges
from rackweave.remote import Json


def print_composition(composition: Json, as_json: bool = False) -> None:
    columns: output.Columns = {
        **output.fields("name", "id", "project", "owner", "state"),
        "reason": lambda c: c["reason"] and output.with_local_times(c["reason"]),
        "profile": "profile",
        "managed by": lambda c: c.get("managed_by"),
        "each node": lambda c: describe_request(
            c["request"], [device for node in c["nodes"] for device in node["devices"]]
        ),
        "shared with": lambda c: ", ".join(c.get("shared_with", ())),
        "queue position": "queue_position",
        "expected start": output.deadline("expected_start"),
        "starts": output.deadline("starts_at"),
        "expires": lease_end,
        "ended": output.deadline("ended_at"),
        "idle time": output.duration("idle_seconds"),
        "project's idle limit": output.duration("idle_limit_seconds"),
    }
    of_nodes: output.Columns = {
        "peer-to-peer": lambda c: "on" if c["p2p"] else "off",
        "verified": lambda c: (
            all(node["verified"] for node in c["nodes"]) or "no (no host has checked these devices)"
        ),
    }
    output.details(composition, {**columns, **(of_nodes if composition["nodes"] else {})}, as_json)
    if not as_json:
        _print_nodes(composition["nodes"])
        _print_memory(composition["nodes"])
        _print_volumes(composition["volumes"])
        print_warnings(composition)


def lease_end(composition: Json) -> str | None:
    """When its lease ends. That no longer matters once the composition itself has ended."""
    return None if composition["ended_at"] else output.deadline("expires_at")(composition)


def describe_former_drives(drives: list[Json]) -> list[str]:
    """A sentence for each fate that the drives have met."""
    by_fate: dict[str, list[str]] = {}
    for drive in drives:
        if drive["erased_at"]:
            fate = f"erased at {output.local_time('erased_at')(drive)}"
        elif drive["kept_until"]:
            fate = f"kept until {output.deadline('kept_until')(drive)}"
        else:
            fate = "not known to be erased; `rackweave device show` says where a drive is now"
        by_fate.setdefault(fate, []).append(drive["name"])
    lines = [f"{ranges(names)}: {fate}" for fate, names in by_fate.items()]
    if kept := [drive["name"] for drive in drives if drive["kept_until"]]:
        lines.append(
            f"to get at the data: rackweave compose NAME --device {' --device '.join(kept)}"
        )
    return lines


def print_plan(plan: Json, as_json: bool) -> None:
    if as_json:
        output.print_json(plan)
        return
    output.say("\n".join(["A dry run: nothing was changed.", *plan["reasons"]]))
    _print_nodes(plan["nodes"])
    if plan["estimate"]:
        print()
        print_estimate(plan["estimate"])


def _print_nodes(nodes: list[Json]) -> None:
    fields = ("kind", "model", "switch", "state", "health")
    rows = []
    for node in nodes:
        for key, alike in groupby(node["devices"], lambda d: [d[field] for field in fields]):
            names = [device["name"] for device in alike]
            row = node | {"count": len(names), "devices": ranges(names)}
            rows.append(row | dict(zip(fields, key, strict=True)))
    if rows:
        print()
        headings = ("host", "count", "kind", "model", "switch", "state", "health", "devices")
        # A host's name is unique only within its fabric.
        where = ("fabric",) if len({node["fabric"] for node in nodes}) > 1 else ()
        output.table(rows, output.fields(*where, *headings), False, "")


def _print_memory(nodes: list[Json]) -> None:
    for node in nodes:
        if memory := node.get("memory"):
            numbers = ",".join(map(str, memory["numa_nodes"]))
            output.say(
                f"\n{node['host']} has {memory['total_gib']:.10g} GiB of pooled memory on NUMA "
                f"node {numbers}. To use it: numactl --membind={numbers} COMMAND"
            )


def _print_volumes(attachments: list[Json]) -> None:
    if attachments:
        print()
        headings = ("volume", "access", "state", "path", "node", "reason")
        output.sparse_table(attachments, output.fields(*headings))


def describe_request(request: Json, held: Sequence[Json] = ()) -> str:
    """Describe a request in one line. An exact device is shown by name if it is in `held`."""
    names = {device["id"]: device["name"] for device in held}
    by_kind = sorted(request["devices"], key=_rank)
    lines = [names.get(line["device"], line["device"]) or _line(line) for line in by_kind]
    rules = [
        f"{field.replace('_', ' ')} {request[field]}"
        for field in ("same_chassis", "same_socket")
        if request.get(field, "any") != "any"
    ]
    if request["mix_gpu_models"]:
        rules.append("GPU models may mix")
    if request["p2p"] is not None:
        rules.append("peer-to-peer required" if request["p2p"] else "no peer-to-peer")
    return "; ".join([", ".join(lines), *rules])


def _rank(line: Json) -> int:
    """Kinds are always shown in the same order, and named devices after them."""
    return (*get_args(DeviceKind), None).index(line["kind"])


def _line(line: Json) -> str:
    origin = {True: "built-in", False: "pooled", None: None}[line.get("built_in")]
    how_much = str(line["count"] or f"{line['total_gib']:.10g} GiB of")
    text = " ".join(filter(None, (how_much, origin, line["kind"], line["model"])))
    sizes = (line["min_memory_gib"], line["min_capacity_gib"])
    tests = [f"at least {size:g} GiB" for size in sizes if size]
    tests += [f"{key}={value}" for key, value in (line.get("labels") or {}).items()]
    return f"{text} ({', '.join(tests)})" if tests else text


def count_by_kind(devices: list[Json]) -> str:
    return ", ".join(f"{n} {kind}" for kind, n in Counter(d["kind"] for d in devices).items())


def print_warnings(composition: Json) -> None:
    for node in composition["nodes"]:
        for warning in node["warnings"]:
            output.note(f"warning: {node['host']}: {warning}")
