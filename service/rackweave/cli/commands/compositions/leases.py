"""`renew` and `queue`, and the options for leases, queueing and reservations."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, Existing, InProject, expand_options, times
from rackweave.cli.options.owners import Whose
from rackweave.cli.output import prompts
from rackweave.cli.output.compositions import describe_request
from rackweave.cli.request import connect, given
from rackweave.remote import Json, Remote

_CLOCK_SKEW = 60
"""By how many seconds this machine's clock may differ from the server's."""
_PANEL = "Sharing the pool"
Lease = Annotated[
    int | None,
    times.lease("--lease", help="Release it after this long, such as 8h.", rich_help_panel=_PANEL),
]
Idle = Annotated[
    int | None,
    times.length(
        "--idle", help="Release it once unused for this long, or `none`.", rich_help_panel=_PANEL
    ),
]
Queue = Annotated[
    bool, typer.Option("--queue", help="Wait for room, not be refused.", rich_help_panel=_PANEL)
]
Priority = Annotated[
    int | None, typer.Option(help="The higher goes first in the queue.", rich_help_panel=_PANEL)
]
Start = Annotated[
    str | None,
    times.period_part(help="Reserve it from this time, such as `tue 9am`.", rich_help_panel=_PANEL),
]
Until = Annotated[
    str | None,
    times.period_part(help="The end of the reservation, such as 12:00.", rich_help_panel=_PANEL),
]


def lease_fields(start: str | None, until: str | None, lease: int | None) -> Json:
    """The request's fields for `--start`, `--until` and `--lease`."""
    if until is None:
        return given(starts_at=start and times.read(start, past=False), lease_seconds=lease)
    if start is None or lease is not None:
        raise typer.BadParameter("--until goes with --start, and takes the place of --lease")
    starts_at, ends_at = times.period(start, until)
    seconds = round((ends_at - starts_at).total_seconds())
    return {"starts_at": starts_at.isoformat(), "lease_seconds": seconds}


def renew(
    name: Existing,
    lease: Annotated[
        int | None, times.lease(help="From now, or `none`. Default: as long as the last time.")
    ] = None,
    yes: prompts.Yes = False,
    project: InProject = None,
    as_json: AsJson = False,
) -> None:
    """The new lease counts from now. You are warned if it would end sooner than the old."""
    remote = connect()
    now = remote.call("GET", "compositions", name, project=project)
    if warning := _shortening(remote, now, lease):
        output.note(f"warning: {warning}")
        if not yes and prompts.is_at_a_terminal():
            prompts.confirm("Shorten it?")
    body = {"endless": True} if lease == 0 else given(lease_seconds=lease)
    renewed = remote.call("POST", "compositions", now["id"], "renew", body=body)
    columns: output.Columns = {
        "name": "name",
        "state": "state",
        "lease": lambda c: output.duration("lease_seconds")(c) or "no end",
        "expires": output.deadline("expires_at"),
    }
    output.details(renewed, columns, as_json)


def _shortening(remote: Remote, composition: Json, lease: int | None) -> str | None:
    """A warning, if renewing the composition for `lease` seconds would make it end sooner."""
    from rackweave.domain.common import durations  # Loads pydantic, so not for other commands.

    left = composition["lease_seconds"]
    if lease is None:
        longest = remote.call("GET", "projects", composition["project"])["longest_lease_seconds"]
        lease = min(filter(None, (left, longest)), default=0)
    if composition["nodes"] and composition["expires_at"]:
        left = output.seconds_until(composition["expires_at"])
    if not lease or composition["ended_at"] or (left is not None and lease + _CLOCK_SKEW >= left):
        return None
    has = "no end" if left is None else f"{durations.humanize(left // 60 * 60)} left"
    return (
        f"this shortens the lease of {composition['name']}, which has {has}, to "
        f"{durations.humanize(lease)}. A renewal replaces the time that is left, and adds nothing"
    )


@expand_options
def queue(whose: Whose, project: InProject = None, as_json: AsJson = False) -> None:
    columns: output.Columns = {
        "position": "queue_position",
        **output.fields("name", "project", "owner", "priority"),
        "nodes": "node_count",
        "each node": lambda c: describe_request(c["request"]),
        "lease": output.duration("lease_seconds"),
        "expected": output.deadline("expected_start"),
        "reason": lambda c: c["reason"] and output.with_local_times(c["reason"]),
    }
    waiting = connect().items("compositions", state="queued", project=project, owner=whose.person)
    in_order = sorted(waiting, key=lambda composition: composition["queue_position"])
    output.table(in_order, columns, as_json, "nothing is waiting in the projects that you can see")
