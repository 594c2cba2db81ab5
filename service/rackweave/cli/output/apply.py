"""How the steps of a rack file are printed."""

from itertools import groupby

from rackweave.cli import output
from rackweave.cli.output.compositions import first_few, ranges
from rackweave.remote import Json

_MOVES = {"detached": "detach from", "erased": "ERASE, from", "attached": "attach to"}


def title(step: Json) -> str:
    preposition = {"attach_volume": " to", "detach_volume": " from"}.get(step["action"], "")
    return f"{step['action'].replace('_', ' ')}{preposition} {step['name']}"


def describe(difference: Json, is_site: bool) -> str:
    steps, subject = difference["steps"], "Site" if is_site else f"Project {difference['project']}"
    lines = [f"{subject}: {_count(steps, 'step') if steps else 'no changes'}"]
    for number, step in enumerate(steps, start=1):
        lines.append(f"{number:3}. {title(step)}: {step['summary']}")
        for field, verb in _MOVES.items():
            for host, moves in groupby(sorted(step[field], key=_host), _host):
                lines.append(f"       {verb} {host}: {ranges([move['name'] for move in moves])}")
        lines += [f"       warning: {warning}" for warning in step["warnings"]]
    if difference["unchanged"]:
        lines.append(f"As the file says: {first_few(difference['unchanged'])}")
    lines += difference["notes"]
    if difference["unlisted"]:
        lines.append(
            f"Not in the file, and kept without --prune: {first_few(difference['unlisted'])}"
        )
    return output.plain("\n".join([*lines, *_totals(steps)]))


def _totals(steps: list[Json]) -> list[str]:
    moves = {field: [move for step in steps for move in step[field]] for field in _MOVES}
    lines = []
    if moves["attached"] or moves["detached"]:
        lines.append(
            f"Devices: {len(moves['attached'])} to attach, {len(moves['detached'])} to detach"
        )
    if recreated := dict.fromkeys(step["name"] for step in steps if step["recreates"]):
        lines.append(f"WARNING: released and composed anew: {', '.join(recreated)}")
    if erased_from := dict.fromkeys(step["name"] for step in steps if step["erased"]):
        drives = _count(moves["erased"], "drive")
        lines.append(f"WARNING: all data is ERASED on {drives} of {', '.join(erased_from)}")
    return lines


def _host(move: Json) -> str:
    return str(move["host"])


def _count(things: list[Json], noun: str) -> str:
    return f"{len(things)} {noun}{'s' * (len(things) != 1)}"
