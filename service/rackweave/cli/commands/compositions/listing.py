"""`list` and `show`."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, Existing, InFabric, InProject, expand_options
from rackweave.cli.options.owners import Whose
from rackweave.cli.output.compositions import (
    count_by_kind,
    describe_former_drives,
    describe_request,
    lease_end,
    print_composition,
)
from rackweave.cli.output.logins import print_logins
from rackweave.cli.request import connect
from rackweave.domain.common.name_lists import first_few
from rackweave.domain.states import CompositionState
from rackweave.remote import Json, Remote, RemoteError

_RECENT_SECONDS = 3 * 86_400
_MOST_RECENT = 3


def _hosts(composition: Json) -> str:
    nodes = composition["nodes"]
    spans = len({node["fabric"] for node in nodes}) > 1
    return first_few([f"{n['fabric']}/{n['host']}" if spans else n["host"] for n in nodes])


@expand_options
def list_compositions(
    whose: Whose,
    state: Annotated[
        CompositionState | None, typer.Option(help="Only in this state. Default: all but released.")
    ] = None,
    project: InProject = None,
    fabric: InFabric = None,
    awaited: Annotated[
        bool, typer.Option("--awaited", help="Only those that hold what the queue waits for.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    columns: output.Columns = {
        **output.fields("name", "project", "owner", "state"),
        "hosts": _hosts,
        "each node": lambda c: (
            count_by_kind(c["nodes"][0]["devices"])
            if c["nodes"]
            else describe_request(c["request"])
        ),
        "expires": lease_end,
        "id": "id",
    }
    remote = connect()
    only = {"project": project, "owner": whose.person}
    items = list(
        remote.items("compositions", state=state, fabric=fabric, awaited=awaited or None, **only)
    )
    if any(each["ended_at"] for each in items):
        columns = {**columns, "ended": output.deadline("ended_at"), "reason": "reason"}
    output.table(items, columns, as_json, "no compositions; make one with `rackweave compose`")
    if not (as_json or state or fabric or awaited):
        _note_expired(remote, only, listed={each["id"] for each in items})


def _note_expired(remote: Remote, only: Json, listed: set[str]) -> None:
    """Say what has lately left the list unasked, because a lease or an idle time ran out."""
    page = remote.call("GET", "events", action="composition.expired", order="newest", **only)
    recent = [
        event
        for event in page["items"]
        if event["subject_id"] not in listed
        and -output.seconds_until(event["time"]) < _RECENT_SECONDS
    ]
    if len(recent) > _MOST_RECENT:
        me = remote.call("GET", "whoami")["user"]
        recent.sort(key=lambda event: event["owner"] != me)
    for event in recent[:_MOST_RECENT]:
        when = output.deadline("time")(event)
        output.note(f"{event['subject']} was released at {when}: {event['message']}")
        for line in describe_former_drives(_former(remote, event["subject_id"]).get("drives", [])):
            output.note(f"  {line}")


def _former(remote: Remote, reference: str, project: str | None = None) -> Json:
    """A composition's id and former drives. Empty if the server knows nothing of it."""
    try:
        return remote.call("GET", "compositions", reference, "former-drives", project=project)
    except RemoteError as error:
        if error.code != "not_found":
            raise
        return {}


def show(name: Existing, project: InProject = None, as_json: AsJson = False) -> None:
    remote = connect()
    try:
        composition = remote.call("GET", "compositions", name, project=project)
    except RemoteError as error:
        # Show a released one, but still fail: scripts use `show` to ask whether a name is in use.
        if error.code == "not_found" and not as_json and (former := _former(remote, name, project)):
            _print(remote, remote.call("GET", "compositions", former["composition_id"]))
        raise
    if as_json:
        output.print_json(composition)
    else:
        _print(remote, composition)


def _print(remote: Remote, composition: Json) -> None:
    print_composition(composition)
    if not composition["ended_at"]:
        print_logins(remote, composition)
    elif lines := describe_former_drives(_former(remote, composition["id"]).get("drives", [])):
        output.say("\n".join(["", *lines]))
