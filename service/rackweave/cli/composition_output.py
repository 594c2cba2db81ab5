"""How compositions and plans are printed."""

from collections import Counter
from itertools import groupby
from string import digits

from rackweave.cli import output, times
from rackweave.cli.estimates import print_estimate
from rackweave.remote import Json


def print_composition(composition: Json, as_json: bool = False) -> None:
    columns: output.Columns = {
        "name": "name",
        "id": "id",
        "project": "project",
        "state": "state",
        "reason": "reason",
        "profile": "profile",
        "queue position": "queue_position",
        "expected start": output.moment("expected_start"),
        "expires": output.moment("expires_at"),
        "idle time": times.spelled("idle_seconds"),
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
        print_warnings(composition)


def print_plan(plan: Json, as_json: bool) -> None:
    if as_json:
        output.print_json(plan)
        return
    output.say("\n".join(["A dry run: nothing was changed.", *plan["reasons"]]))
    _print_nodes(plan["nodes"])
    if plan.get("estimate"):
        print()
        print_estimate(plan["estimate"])


def _print_nodes(nodes: list[Json]) -> None:
    fields = ("kind", "model", "switch", "state", "health")
    rows = []
    for node in nodes:
        for key, alike in groupby(node["devices"], lambda d: [d[field] for field in fields]):
            names = [device["name"] for device in alike]
            row = {"host": node["host"], "count": len(names), "devices": ranges(names)}
            rows.append(row | dict(zip(fields, key, strict=True)))
    if rows:
        print()
        headings = ("host", "count", "kind", "model", "switch", "state", "health", "devices")
        output.table(rows, {heading: heading for heading in headings}, False, "")


def ranges(names: list[str]) -> str:
    """`gpu0-2 gpu5` for gpu0, gpu1, gpu2 and gpu5."""
    runs: list[list[str]] = []
    for name in names:
        stem = name.rstrip(digits)
        follows = (
            runs and name != stem and runs[-1][-1] == f"{stem}{int(name.removeprefix(stem)) - 1}"
        )
        if follows:
            runs[-1].append(name)
        else:
            runs.append([name])
    return " ".join(
        f"{r[0]}-{r[-1].removeprefix(r[-1].rstrip(digits))}" if r[1:] else r[0] for r in runs
    )


def asked_for(request: Json) -> str:
    return ", ".join(
        line["device"] or " ".join(filter(None, (str(line["count"]), line["kind"], line["model"])))
        for line in request["devices"]
    )


def tally(devices: list[Json]) -> str:
    return ", ".join(f"{n} {kind}" for kind, n in Counter(d["kind"] for d in devices).items())


def some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")


def print_warnings(composition: Json) -> None:
    for node in composition["nodes"]:
        for warning in node["warnings"]:
            output.note(f"warning: {node['host']}: {warning}")
