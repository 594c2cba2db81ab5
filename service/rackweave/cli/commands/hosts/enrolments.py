"""The `enrolment` commands, which make the tokens that `rackweave join` takes."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.options import AsJson, names, times
from rackweave.cli.request import connect, given

app = typer.Typer()

_COLUMNS: output.Columns = {
    "id": "id",
    "waiting": lambda enrolment: ", ".join(enrolment["waiting"]),
    "joined": lambda enrolment: ", ".join(enrolment["joined"]),
    "replaces agents": "replace",
    "made by": "created_by",
    "expires": output.local_time("expires_at"),
}


@app.command()
def create(
    hosts: Annotated[
        list[str] | None,
        typer.Argument(metavar="[HOST]...", help="Names or ids.", autocompletion=names.hosts),
    ] = None,
    fabric: Annotated[
        str | None,
        typer.Option(
            help="The hosts' fabric. With no HOST, all its hosts that have not joined.",
            autocompletion=names.fabrics,
        ),
    ] = None,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Let hosts join again. That revokes their earlier agents' tokens."
        ),
    ] = False,
    expires: Annotated[
        str | None, times.moment(help="Such as 4h or 5pm. Default: 1h. At most 7d.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a token with which each of these hosts can join once.

    Only its secret goes to standard output, for use in a pipe or a file.
    """
    body = given(hosts=hosts, fabric=fabric, replace=replace, expires_at=expires)
    made = connect().call("POST", "enrolments", body=body)
    if made["secret"] is None:
        raise Unsuccessful("the reply with the token's secret was lost; make another")
    if as_json:
        output.print_json(made)
    else:
        until = output.local_time("expires_at")(made)
        output.note(f"{', '.join(made['waiting'])} can run `rackweave join` until {until}")
        output.say(made["secret"])


@app.command("list")
def list_enrolments(as_json: AsJson = False) -> None:
    """List the enrolment tokens that have not expired, and who has joined with each."""
    output.table(connect().items("enrolments"), _COLUMNS, as_json, "no enrolment tokens")


@app.command()
def withdraw(
    enrolment: Annotated[str, typer.Argument(metavar="ID", help="From `enrolment list`.")],
    as_json: AsJson = False,
) -> None:
    """End an enrolment token. The hosts that have joined with it keep their agents."""
    output.details(connect().call("DELETE", "enrolments", enrolment), _COLUMNS, as_json)
