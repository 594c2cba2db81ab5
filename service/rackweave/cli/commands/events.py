"""`events`: the history of changes, and following it live."""

import json
import re
import textwrap
from itertools import islice
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, InProject, expand_options, names
from rackweave.cli.options.owners import Whose
from rackweave.cli.output import following
from rackweave.cli.request import connect
from rackweave.remote import Json


@expand_options
def events(
    whose: Whose,
    subject: Annotated[
        str | None,
        typer.Argument(help="Only about this name or id.", autocompletion=names.compositions),
    ] = None,
    action: Annotated[str | None, typer.Option(help="Such as composition.ready.")] = None,
    actor: Annotated[
        str | None, typer.Option(help="Only by this person or token.", autocompletion=names.tokens)
    ] = None,
    project: InProject = None,
    last: Annotated[int, typer.Option(min=0, max=10**9, help="How many to show.")] = 50,
    follow: Annotated[
        bool,
        typer.Option(
            "--follow", "-f", help="Then show new ones until Ctrl-C; with --json, one to a line."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    filters = {"subject": subject, "action": action, "actor": actor, "project": project}
    filters["owner"] = whose.person
    if follow:
        for event in following.events(connect(), last, filters):
            output.say(json.dumps(event) if as_json else _line(event))
        return
    newest = connect().items("events", **filters, order="newest", limit=min(last, 1000))
    columns: output.Columns = {
        "time": output.local_time("time"),
        **output.fields("actor", "action", "subject", "owner"),
        "message": _message,
    }
    output.table(reversed(list(islice(newest, last))), columns, as_json, "no events match")


def _message(event: Json) -> str:
    """The message, followed by the event's devices unless it has named them."""
    message = output.with_local_times(event["message"])
    names = [device["name"] for device in event.get("devices", [])]
    if set(names) <= set(re.findall(r"[\w.-]+", message)):
        return message
    return f"{message} ({textwrap.shorten(', '.join(names), 60, placeholder=' ...')})"


def _line(event: Json) -> str:
    who_and_what = "{actor:12}  {action:24}  {subject:16}".format_map(event)
    message = _message(event)
    owner = f"  (owner: {event['owner']})" if event["owner"] else ""
    return f"{output.local_time('time')(event)}  {who_and_what}  {message}{owner}"
