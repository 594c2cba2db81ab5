"""`share`, `unshare` and `scratch`."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import AsJson, Existing, InProject
from rackweave.cli.request import connect
from rackweave.remote import Remote

_ADMIT_SECONDS = 30
_FORMAT_SECONDS = 600

People = Annotated[
    list[str], typer.Argument(metavar="PERSON...", help="People of the composition's project.")
]


def share(
    name: Existing, people: People, project: InProject = None, as_json: AsJson = False
) -> None:
    """They cannot resize, renew or release it."""
    remote = connect()
    for person in people:
        remote.call("POST", "compositions", name, "shares", body={"user": person}, project=project)
    _print_shares(remote, name, project, as_json)


def unshare(
    name: Existing, people: People, project: InProject = None, as_json: AsJson = False
) -> None:
    """Their files stay until the composition is released."""
    remote = connect()
    for person in people:
        remote.call("DELETE", "compositions", name, "shares", person, project=project)
    _print_shares(remote, name, project, as_json)


def _print_shares(remote: Remote, name: str, project: str | None, as_json: bool) -> None:
    """Wait for the hosts to make the change, and print the outcome."""
    path = ("compositions", name, "logins")
    logins = remote.call("GET", *path, project=project, wait=_ADMIT_SECONDS)
    if as_json:
        output.print_json(logins)
    else:
        output.say(f"{name} is shared with {', '.join(logins['shared_with']) or 'nobody'}")


def scratch(
    name: Existing,
    unmount: Annotated[
        bool, typer.Option("--unmount", help="Unmount it again. Its data stays on the drive.")
    ] = False,
    project: InProject = None,
    as_json: AsJson = False,
) -> None:
    """A blank drive is formatted. A drive that was kept for you is mounted with its data."""
    method, path = "DELETE" if unmount else "POST", ("compositions", name, "scratch")
    logins = connect().call(method, *path, body=None, project=project, wait=_FORMAT_SECONDS)
    if as_json:
        output.print_json(logins)
    for node in logins["nodes"]:
        if node["scratch_problem"]:
            raise Unsuccessful(f"{node['host']}: {node['scratch_problem']}")
        if bool(node["scratch_path"]) == unmount:
            raise Unsuccessful(f"{node['host']} has not done it yet", Exit.STILL_WAITING)
        if not as_json:
            done = "unmounted" if unmount else f"mounted at {node['scratch_path']}"
            output.say(f"{node['host']}: {done}")
    if not (logins["nodes"] or unmount):
        output.note(f"it will be mounted once {name} is ready")
