"""whoami, and the token commands."""

from typing import Annotated

import typer

from rackweave.cli import names, output
from rackweave.cli.exits import Unsuccessful
from rackweave.cli.options import AsJson, connect, given, group
from rackweave.domain.access import Role

app = typer.Typer()
tokens = group("Issue and revoke tokens (for admins).")

_TOKEN: output.Columns = {
    "name": "name",
    "role": "role",
    "project": "project",
    "host": "host",
    "revoked": output.moment("revoked_at"),
    "id": "id",
}


@app.command()
def whoami(as_json: AsJson = False) -> None:
    """Show which server and which token the CLI is using."""
    remote = connect()
    columns: output.Columns = {"server": lambda _: remote.url, **_TOKEN}
    output.details(remote.call("GET", "whoami"), columns, as_json)


@tokens.command("create")
def create_token(
    name: Annotated[str, typer.Argument(help="Shown in the event history as the actor.")],
    role: Annotated[Role, typer.Option()],
    project: Annotated[
        str | None,
        typer.Option(help="For a member; may limit a viewer.", autocompletion=names.projects),
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="For an agent.", autocompletion=names.hosts)
    ] = None,
    fabric: Annotated[
        str | None, typer.Option(help="Settles an ambiguous --host.", autocompletion=names.fabrics)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Issue a token. Only its secret goes to standard output, for use in $(...)."""
    body = given(name=name, role=role, project=project, host=host, fabric=fabric)
    token = connect().call("POST", "tokens", body=body)
    if token["secret"] is None:
        raise Unsuccessful(f"{name} was issued, but the reply with its secret was lost; revoke it")
    if as_json:
        output.print_json(token)
    else:
        output.note(f"issued {token['name']}; its secret cannot be shown again")
        output.say(token["secret"])


@tokens.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List tokens."""
    output.table(connect().items("tokens"), _TOKEN, as_json, "no tokens")


@tokens.command()
def revoke(
    name: Annotated[str, typer.Argument(help="A token's name or id.", autocompletion=names.tokens)],
    as_json: AsJson = False,
) -> None:
    """Revoke a token, by name or id."""
    output.details(connect().call("DELETE", "tokens", name), _TOKEN, as_json)
