"""The words in which the CLI and the console show a `RackDifference`, which they have as JSON."""

from itertools import groupby
from typing import Any

from rackweave.domain.common.name_lists import first_few, ranges

Json = dict[str, Any]

_MOVES = {"detached": "detach from", "erased": "ERASE, from", "attached": "attach to"}


def title(step: Json) -> str:
    preposition = {"attach_volume": " to", "detach_volume": " from"}.get(step["action"], "")
    return f"{step['action'].replace('_', ' ')}{preposition} {step['name']}"


def heading(difference: Json, is_site: bool) -> str:
    steps, subject = difference["steps"], "Site" if is_site else f"Project {difference['project']}"
    return f"{subject}: {_count(steps, 'step') if steps else 'no changes'}"


def details(step: Json) -> list[str]:
    """The devices that a step moves or erases, and its warnings."""
    lines = [
        f"{verb} {host}: {ranges([move['name'] for move in moves])}"
        for field, verb in _MOVES.items()
        for host, moves in groupby(sorted(step[field], key=_host), _host)
    ]
    return lines + [f"warning: {warning}" for warning in step["warnings"]]


def remarks(difference: Json, prune_option: str) -> list[str]:
    """What is left alone, and how many devices move."""
    lines = []
    if difference["unchanged"]:
        lines.append(f"As the file says: {first_few(difference['unchanged'])}")
    lines += difference["notes"]
    if unlisted := difference["unlisted"]:
        lines.append(f"Not in the file, and kept without {prune_option}: {first_few(unlisted)}")
    attached, detached = (_moves(difference["steps"], way) for way in ("attached", "detached"))
    if attached or detached:
        lines.append(f"Devices: {len(attached)} to attach, {len(detached)} to detach")
    return lines


def losses(steps: list[Json]) -> list[str]:
    lines = []
    if recreated := dict.fromkeys(step["name"] for step in steps if step["recreates"]):
        lines.append(f"WARNING: released and composed anew: {', '.join(recreated)}")
    if erased_from := dict.fromkeys(step["name"] for step in steps if step["erased"]):
        drives = _count(_moves(steps, "erased"), "drive")
        lines.append(f"WARNING: all data is ERASED on {drives} of {', '.join(erased_from)}")
    return lines


def _moves(steps: list[Json], field: str) -> list[Json]:
    return [move for step in steps for move in step[field]]


def _host(move: Json) -> str:
    return str(move["host"])


def _count(things: list[Json], noun: str) -> str:
    return f"{len(things)} {noun}{'s' * (len(things) != 1)}"
