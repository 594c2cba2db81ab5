"""user invite."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.errors.people import suggesting_user_add
from rackweave.cli.options import AsJson, names
from rackweave.cli.request import connect

app = typer.Typer()


@app.command()
def invite(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="A person (for admins), or `me` to sign in on another device.",
            autocompletion=names.users,
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Print a link that signs a person in once. Their earlier link stops working."""
    with suggesting_user_add(name):
        invitation = connect().call("POST", "users", name, "invitations")
    if invitation["secret_link"] is None:
        raise Unsuccessful("the reply with the link was lost; run this command again")
    if as_json:
        output.print_json(invitation)
    else:
        until = output.deadline("expires_at")(invitation)
        output.note(f"this link signs {invitation['user']} in once, until {until}")
        output.say(invitation["secret_link"])
