"""The group commands."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import AsJson, names
from rackweave.cli.output import prompts
from rackweave.cli.request import connect, given
from rackweave.domain.signin import MappedRole

app = typer.Typer()

Group = Annotated[str, typer.Argument(metavar="GROUP", help="Exactly as the provider sends it.")]
Project = Annotated[
    str | None, typer.Option(help="Leave it out for the role admin.", autocompletion=names.projects)
]

_MAPPING: output.Columns = output.fields("group", "role", "project", "id")


@app.command("map")
def map_group(
    group: Group,
    project: Project = None,
    role: Annotated[MappedRole, typer.Option(help="What its people become.")] = MappedRole.MEMBER,
    as_json: AsJson = False,
) -> None:
    """Give a role to the people in a group, or change the role that it gives."""
    body = given(group=group, role=role, project=project)
    output.details(connect().call("POST", "group-mappings", body=body), _MAPPING, as_json)


@app.command("list")
def list_mappings(as_json: AsJson = False) -> None:
    """List the group mappings."""
    output.table(connect().items("group-mappings"), _MAPPING, as_json, "no group is mapped")


@app.command()
def unmap(group: Group, project: Project = None, yes: prompts.Yes = False) -> None:
    """Remove a mapping. People lose what only it gave them at once."""
    remote = connect()
    name = project and remote.call("GET", "projects", project)["name"]
    mappings = [each for each in remote.items("group-mappings") if each["group"] == group]
    mapping = next((each for each in mappings if each["project"] == name), None)
    place = f"the project {name}" if name else "the role admin"
    if mapping is None:
        hint = "; name its project with --project" if mappings and not name else ""
        raise Unsuccessful(f"the group '{group}' is not mapped to {place}{hint}", Exit.NOT_FOUND)
    if not yes:
        prompts.confirm_at_a_terminal(f"Its people lose {place}, and the work they have queued.")
    remote.call("DELETE", "group-mappings", mapping["id"])
    output.say(f"{group} is no longer mapped to {place}")
