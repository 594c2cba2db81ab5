"""The profile commands."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, expand_options, name_or_id, names
from rackweave.cli.options.nodes import ProfileOptions
from rackweave.cli.output.compositions import describe_request
from rackweave.cli.request import connect, given
from rackweave.integrations.slurm.causes import unknown_model
from rackweave.remote import Json, Remote

app = typer.Typer()

Existing = Annotated[str, name_or_id("profile", names.profiles)]
Description = Annotated[str | None, typer.Option(help="What it is for.")]

_PROFILE: output.Columns = {
    "name": "name",
    "each node": lambda profile: describe_request(profile["request"]),
    "description": "description",
    "id": "id",
}


@app.command()
@expand_options
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name for the profile.")],
    node: ProfileOptions,
    description: Description = None,
    as_json: AsJson = False,
) -> None:
    """Create a profile (for admins)."""
    body = node.for_new() | given(name=name, description=description)
    remote = connect()
    _print_stored(remote, remote.call("POST", "profiles", body=body), as_json)


@app.command("set")
@expand_options
def change(
    name: Existing, node: ProfileOptions, description: Description = None, as_json: AsJson = False
) -> None:
    """Change a profile (for admins). What you do not mention stays as it is."""
    remote = connect()
    now = remote.call("GET", "profiles", name)
    if not (changes := node.changes_to(now["request"]) | given(description=description)):
        raise typer.BadParameter("say what is to change, such as --gpus 8")
    body = {**now["request"], "description": now["description"], **changes}
    _print_stored(remote, remote.call("PUT", "profiles", now["id"], body=body), as_json)


def _print_stored(remote: Remote, profile: Json, as_json: bool) -> None:
    """Print the profile. An unknown model is only a warning: the hardware may arrive later."""
    output.details(profile, _PROFILE, as_json)
    named = [line for line in profile["request"]["devices"] if line["model"]]
    known = list(remote.items("capacity")) if named else []
    for line in named:
        if why := unknown_model(line, known):
            output.note(f"warning: {why}")


@app.command()
def show(name: Existing, as_json: AsJson = False) -> None:
    """Show a profile."""
    output.details(connect().call("GET", "profiles", name), _PROFILE, as_json)


@app.command("list")
def list_profiles(as_json: AsJson = False) -> None:
    """List profiles."""
    empty = "no profiles; an admin can make one with `rackweave profile create`"
    output.table(connect().items("profiles"), _PROFILE, as_json, empty)


@app.command()
def remove(name: Existing) -> None:
    """Remove a profile (for admins). Compositions that were made from it go on."""
    connect().call("DELETE", "profiles", name)
    output.say(f"removed {name}")
