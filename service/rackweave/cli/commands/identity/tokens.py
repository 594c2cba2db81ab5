"""whoami, and the token commands."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.options import AsJson, names, times
from rackweave.cli.output.people import print_work, projects_of
from rackweave.cli.request import connect, default_project, given
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Role
from rackweave.remote import RemoteError

app = typer.Typer()

_TOKEN: output.Columns = {
    **output.fields("name", "role", "project", "host", "user"),
    "last used": output.local_time("last_used_at"),
    "expires": output.deadline("expires_at"),
    "revoked": output.local_time("revoked_at"),
    "suspended": lambda token: token["suspended_at"] and "yes",
    "id": "id",
}


def whoami(as_json: AsJson = False) -> None:
    remote = connect()
    token = remote.call("GET", "whoami")
    columns: output.Columns = {
        "server": lambda _: remote.url,
        **_TOKEN,
        "last used": lambda _: None,
    }
    if token["user"]:
        columns = {
            "server": lambda _: remote.url,
            **output.fields("user", "role"),
            "projects": lambda _: projects_of(remote.call("GET", "users", "me")) or "none yet",
            "default project": lambda _: default_project(),
            "token": "name",
            "expires": output.deadline("expires_at"),
            "id": "id",
        }
    output.details(token, columns, as_json)


@app.command("create")
def create_token(
    name: Annotated[str, typer.Argument(help="Say what will use it.")],
    role: Annotated[
        Role | None, typer.Option(help="For a project's, a host's or the site's token (admins).")
    ] = None,
    user: Annotated[
        str | None,
        typer.Option(help="For a token that acts as them (admins).", autocompletion=names.users),
    ] = None,
    expires: Annotated[
        str | None,
        times.moment(help="Such as 30d or 30 Jun. Default: 90d, or never if an admin makes it."),
    ] = None,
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
    """Issue a token. With neither --role nor --user, it acts as you.

    Only its secret goes to standard output, for use in $(...).
    """
    body = given(name=name, role=role, project=project, host=host, fabric=fabric)
    is_own = body.keys() == {"name"} and user is None
    body |= given(user="me" if is_own else user, expires_at=expires)
    try:
        token = connect().call("POST", "tokens", body=body)
    except RemoteError as error:
        if is_own and error.code == Code.NOT_FOUND:
            message = "you are not signed in as a person, so give --role or --user"
            raise typer.BadParameter(message) from None
        raise
    if token["secret"] is None:
        raise Unsuccessful(f"{name} was issued, but the reply with its secret was lost; revoke it")
    if as_json:
        output.print_json(token)
    else:
        until = f", until {end}" if (end := output.deadline("expires_at")(token)) else ""
        output.note(f"issued {token['name']}{until}; its secret cannot be shown again")
        output.say(token["secret"])


@app.command("list")
def list_tokens(
    user: Annotated[
        str | None, typer.Option(help="Only this person's.", autocompletion=names.users)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List your tokens or, for an admin, all tokens."""
    output.table(connect().items("tokens", user=user), _TOKEN, as_json, "no tokens")


@app.command()
def revoke(
    name: Annotated[str, typer.Argument(help="A token's name or id.", autocompletion=names.tokens)],
    as_json: AsJson = False,
) -> None:
    """Revoke a token. For a project's token, cancel what it has queued and list what it holds."""
    token = connect().call("DELETE", "tokens", name)
    output.details(token, _TOKEN, as_json)
    if not as_json:
        print_work("Cancelled:", token["cancelled"])
        print_work("It still holds:", token["holds"])


@app.command()
def confirm(
    chosen: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Names or ids.", autocompletion=names.tokens),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every suspended token and person.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let tokens that a restore suspended work again.

    First revoke the tokens, and disable the people, whose access ended after the backup was made.
    """
    if bool(chosen) == every:
        raise Refusal(Code.INVALID_REQUEST, "either name the tokens to confirm, or pass --all")
    remote = connect()
    if chosen:
        confirmed = [remote.call("POST", "tokens", name, "confirm") for name in chosen]
    else:
        confirmed = remote.call("POST", "tokens", "confirm")["confirmed"]
    output.table(confirmed, _TOKEN, as_json, "no token is suspended")
