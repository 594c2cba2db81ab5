"""events."""

from itertools import islice
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, InProject, connect

app = typer.Typer()


@app.command(epilog="Example: rackweave events big")
def events(
    subject: Annotated[str | None, typer.Argument(help="Only about this name or id.")] = None,
    action: Annotated[str | None, typer.Option(help="Such as composition.ready.")] = None,
    actor: Annotated[str | None, typer.Option(help="Only by this token.")] = None,
    project: InProject = None,
    last: Annotated[int, typer.Option(min=1, max=10**9, help="How many to show.")] = 50,
    as_json: AsJson = False,
) -> None:
    """Show who changed what, with the latest at the end."""
    filters = {"subject": subject, "action": action, "actor": actor, "project": project}
    newest = connect().items("events", **filters, order="newest", limit=min(last, 1000))
    columns: output.Columns = {
        "time": output.moment("time"),
        **{name: name for name in ("actor", "action", "subject", "message")},
    }
    output.table(reversed(list(islice(newest, last))), columns, as_json, "no events match")
