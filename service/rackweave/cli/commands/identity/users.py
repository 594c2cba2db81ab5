"""The user commands, and the project commands for members."""

import shlex
from dataclasses import dataclass
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.people import suggesting_user_add
from rackweave.cli.options import AsJson, InProject, expand_options, name_or_id, names
from rackweave.cli.output.people import USER, WORK, print_work
from rackweave.cli.request import connect, given
from rackweave.remote import Json

app = typer.Typer()
members = typer.Typer()

Person = Annotated[str, name_or_id("person", names.users)]
Project = Annotated[
    str,
    typer.Argument(
        metavar="PROJECT", help="A project's name or id.", autocompletion=names.projects
    ),
]
_DETAILS: output.Columns = {**USER, "directory account": "directory_account"}


@dataclass(frozen=True)
class Places:
    project: Annotated[
        list[str] | None,
        typer.Option(help="Make them a member of it. Repeatable.", autocompletion=names.projects),
    ] = None
    lead: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PROJECT",
            help="Make them a lead of it. Repeatable.",
            autocompletion=names.projects,
        ),
    ] = None

    @property
    def roles(self) -> dict[str, str]:
        """The role that was asked for in each project."""
        return dict.fromkeys(self.project or (), "member") | dict.fromkeys(self.lead or (), "lead")


def _as_projects(roles: dict[str, str]) -> list[Json]:
    return [{"project": project, "role": role} for project, role in roles.items()]


@app.command("add")
@expand_options
def add_user(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="It may be an e-mail address, and never changes.")
    ],
    places: Places,
    email: Annotated[str | None, typer.Option(help="Default: the name, if that is one.")] = None,
    admin: Annotated[bool, typer.Option("--admin", help="Let them do everything.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a person (for admins)."""
    body = given(name=name, email=email, admin=admin, projects=_as_projects(places.roles))
    output.details(connect().call("POST", "users", body=body), USER, as_json)


@app.command("list")
def list_users(project: InProject = None, as_json: AsJson = False) -> None:
    """List people. A member sees those who share a project with them."""
    items = connect().items("users", project=project)
    output.table(items, USER, as_json, "no people; an admin adds one with `rackweave user add`")


@app.command("show")
def show_user(name: Person = "me", as_json: AsJson = False) -> None:
    """Show a person, and what they hold."""
    if as_json:
        output.print_json(connect().call("GET", "users", name))
        return
    work = connect().call("GET", "users", name, "work")
    output.details(work["user"], _DETAILS)
    print_work("Holds:", work["holds"])


@app.command("set")
@expand_options
def set_user(
    name: Person,
    places: Places,
    leave: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PROJECT",
            help="Take them out of it, and cancel what they have queued there. Repeatable.",
            autocompletion=names.projects,
        ),
    ] = None,
    email: Annotated[str | None, typer.Option(help="A new address, or `none`.")] = None,
    admin: Annotated[
        bool | None, typer.Option("--admin/--no-admin", help="Whether they may do everything.")
    ] = None,
    directory_account: Annotated[
        str | None,
        typer.Option(help="Their account on hosts that use the site's own directory, or `none`."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Change a person (for admins). Projects that you do not mention stay as they are."""
    remote, body = connect(), given(admin=admin)
    for field, text in {"email": email, "directory_account": directory_account}.items():
        if text is not None:
            body[field] = None if text.lower() == "none" else text
    if places.roles or leave:
        roles = {p["project"]: p["role"] for p in remote.call("GET", "users", name)["projects"]}
        for project in leave or ():
            if roles.pop(project, None) is None:
                raise typer.BadParameter(f"{name} is not in a project named {project}")
        body["projects"] = _as_projects(roles | places.roles)
    if not body:
        raise typer.BadParameter("say what is to change, such as --project vision")
    output.details(remote.call("PATCH", "users", name, body=body), _DETAILS, as_json)


@app.command()
def disable(name: Person, as_json: AsJson = False) -> None:
    """End a person's sessions and tokens, and cancel what they have queued (for admins).

    What they already hold is left as it is, and listed.
    """
    _print_leaving(connect().call("POST", "users", name, "disable"), "is disabled", as_json)


@app.command()
def enable(name: Person, as_json: AsJson = False) -> None:
    """Let a disabled or suspended person sign in again (for admins). Old tokens stay revoked."""
    output.details(connect().call("POST", "users", name, "enable"), USER, as_json)


@app.command()
def handover(
    name: Person,
    to: Annotated[
        str | None, typer.Option(metavar="NAME", help="The new owner.", autocompletion=names.users)
    ] = None,
    to_project: Annotated[
        bool, typer.Option("--to-project", help="Let every member of its project change it.")
    ] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="WORK", help="A name or an id. Repeatable. Default: everything."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give what a person holds to another, or to its project. For that person, leads and admins."""
    if (to is None) != to_project:
        raise typer.BadParameter("give either --to NAME or --to-project")
    body = given(to=to, to_project=to_project, work=only or None)
    done = connect().call("POST", "users", name, "handover", body=body)
    if as_json:
        output.print_json(done)
    elif done["work"]:
        output.say(f"Now owned by {done['owner'] or 'the project'}:")
        output.table(done["work"], WORK, as_json, "")
    else:
        output.note(f"{name} holds nothing that you may hand over")


@members.command("add-member")
def add_member(
    project: Project,
    name: Person,
    lead: Annotated[bool, typer.Option("--lead", help="As a lead (for admins).")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a person to a project, or change their role in it (for its leads and admins)."""
    role = "lead" if lead else "member"
    with suggesting_user_add(name):
        user = connect().call("PUT", "projects", project, "members", name, body={"role": role})
    if as_json:
        output.print_json(user)
    else:
        output.say(f"{user['name']} is a {role} of {project}")


@members.command("remove-member")
def remove_member(project: Project, name: Person, as_json: AsJson = False) -> None:
    """Take a person out of a project (for its leads and admins).

    What they have queued there is cancelled. What they already hold is left as it is, and listed.
    """
    left = connect().call("DELETE", "projects", project, "members", name)
    _print_leaving(left, f"is no longer in {project}", as_json)


@members.command("members")
def list_members(project: Project, as_json: AsJson = False) -> None:
    """List the people in a project, with their roles."""
    remote = connect()
    name = remote.call("GET", "projects", project)["name"]

    def place(user: Json) -> Json:
        places: list[Json] = user["projects"]
        return next(each for each in places if each["project"] == name)

    columns: output.Columns = {
        "name": "name",
        "role": lambda user: place(user)["role"],
        "from provider": lambda user: place(user)["from_provider"] or None,
        "disabled": output.local_time("disabled_at"),
    }
    empty = "no members; add one with `rackweave project add-member`"
    output.table(remote.items("users", project=name), columns, as_json, empty)


def _print_leaving(work: Json, outcome: str, as_json: bool) -> None:
    if as_json:
        output.print_json(work)
        return
    name = work["user"]["name"]
    output.say(f"{name} {outcome}")
    print_work("Cancelled:", work["cancelled"])
    print_work("Still held:", work["holds"])
    if work["holds"]:
        command = f"rackweave user handover {shlex.quote(name)} --to NAME"
        output.note(f"\nrelease these, or give them to someone with `{command}`")
