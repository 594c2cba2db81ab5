"""sweep follow, report, export, list, cancel and suites."""

import json
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.errors.flags import fields_to_flags
from rackweave.cli.options import (
    AsJson,
    InProject,
    Waiting,
    WaitTimeout,
    expand_options,
    names,
)
from rackweave.cli.options.owners import Whose
from rackweave.cli.output import exports, progress
from rackweave.cli.output.exports import InFormat, ToFile, ToHtml
from rackweave.cli.output.sweeps import (
    points_done,
    points_ended,
    print_report,
    print_sweep,
)
from rackweave.cli.request import connect
from rackweave.domain.states import SweepState
from rackweave.remote import Json, Remote

app = typer.Typer()

Existing = Annotated[
    str,
    typer.Argument(
        metavar="NAME",
        help="A sweep's id, or a name for the latest to have it.",
        autocompletion=names.sweeps,
    ),
]

_is_settled = progress.in_state(*(state for state in SweepState if state.settled))


@app.command()
def follow(sweep: Existing, wait_timeout: WaitTimeout = None, as_json: AsJson = False) -> None:
    """Follow a sweep to its report."""
    remote = connect()
    follow_to_report(remote, remote.call("GET", "sweeps", sweep), wait_timeout, as_json)


@app.command()
def report(sweep: Existing, html: ToHtml = None, as_json: AsJson = False) -> None:
    """Show what a sweep has found so far, beside the published figures."""
    print_report(connect().call("GET", "sweeps", sweep, "report"), as_json)
    if html:
        exports.write(connect().text("sweeps", sweep, "report.html"), html)


@app.command()
def export(sweep: Existing, chosen: InFormat = None, file: ToFile = None) -> None:
    """Write a sweep's points as CSV, or its whole report as JSON."""
    if exports.is_json(chosen, file):
        whole = connect().call("GET", "sweeps", sweep, "report")
        exports.write(iter([json.dumps(whole, indent=2), "\n"]), file)
    else:
        exports.write_csv(connect().text("sweeps", sweep, "report.csv"), file)


@app.command("list")
@expand_options
def list_sweeps(
    whose: Whose,
    state: Annotated[SweepState | None, typer.Option(help="Only in this state.")] = None,
    project: InProject = None,
    as_json: AsJson = False,
) -> None:
    """List sweeps."""
    columns: output.Columns = {
        "name": "name",
        "project": "project",
        "owner": "owner",
        "created": output.local_time("created_at"),
        "state": "state",
        "ended": points_done,
        "id": "id",
        "reason": "reason",
    }
    items = connect().items("sweeps", state=state, project=project, owner=whose.person)
    output.table(items, columns, as_json, "no sweeps; start one with `rackweave sweep run`")


@app.command()
def cancel(
    sweep: Existing, wait: Waiting = True, wait_timeout: WaitTimeout = None, as_json: AsJson = False
) -> None:
    """Cancel a sweep, and release its nodes. What it has measured is kept."""
    remote = connect()
    stopping = remote.call("POST", "sweeps", sweep, "cancel")
    if wait:
        stopping = progress.follow(remote, "sweeps", stopping, _status, _is_settled, wait_timeout)
    print_sweep(stopping, as_json)


@app.command()
def suites(
    suite: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]", help="Show this one's experiments.", autocompletion=names.suites
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the bundled suites. One of them, with --json, is a file for `sweep run -f`."""
    columns: output.Columns = {"name": "name", "about": "description"}
    if suite is None:
        output.table(connect().items("suites"), columns, as_json, "no suites")
    elif as_json:
        output.print_json(connect().call("GET", "suites", suite))
    else:
        output.table(connect().call("GET", "suites", suite)["experiments"], columns, False, "")


def follow_to_report(
    remote: Remote, sweep: Json, wait_timeout: float | None, as_json: bool
) -> None:
    seen = None

    def print_new_events() -> None:
        nonlocal seen
        for event in remote.items("events", subject=sweep["id"], cursor=seen):
            if event["action"].startswith(("sweep.requested", "sweep.point_")):
                output.note(output.with_local_times(fields_to_flags(event["message"])))
            seen = event["id"]

    print_new_events()
    ended = progress.follow(
        remote, "sweeps", sweep, _status, _is_settled, wait_timeout, print_new_events
    )
    print_report(remote.call("GET", "sweeps", sweep["id"], "report"), as_json)
    if ended["state"] != SweepState.SUCCEEDED:
        raise Unsuccessful(f"sweep {ended['state']}: {ended['reason']}")


def _status(sweep: Json) -> progress.Status:
    """The whole sweep's progress, including the steps of the point that is running."""
    text, done = sweep["reason"] or sweep["state"], 100 * points_ended(sweep)
    if point := sweep["progress"]:
        text += "" if text.endswith(point["phase"]) else f", {point['phase']}"
        # Count only training: each phase starts from zero, which would move the bar backwards.
        if point["phase"] in ("training", "running") and point["total_steps"]:
            done += min(100 * point["step"] // point["total_steps"], 100)
    return text, done, 100 * sweep["point_count"]
