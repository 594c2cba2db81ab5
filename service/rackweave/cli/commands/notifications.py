"""`notify`, for the routes that notifications take, and `mail`, for a person's own choice."""

import getpass
import sys
from itertools import islice
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.options import AsJson, name_or_id, names
from rackweave.cli.output import prompts
from rackweave.cli.request import connect, given
from rackweave.domain.notifications.kinds import OCCASIONS, NotificationKind, RouteType
from rackweave.remote import Json

app = typer.Typer()

_ROUTES = "notification-routes"
_SECRET_FORMS = "Or env:NAME or file:/PATH on the server, or - to read it from standard input."

Route = Annotated[str, name_or_id("route", names.notification_routes)]
Secret = Annotated[str | None, typer.Option(help=f"A webhook's signing secret. {_SECRET_FORMS}")]
Mute = Annotated[
    list[NotificationKind] | None,
    typer.Option(metavar="KIND", help=f"Turn a kind off: {', '.join(NotificationKind)}."),
]
Unmute = Annotated[
    list[NotificationKind] | None, typer.Option(metavar="KIND", help="Turn a kind on again.")
]


def _serves(route: Json) -> str:
    if route["type"] == RouteType.EMAIL:
        return "each person"
    return f"project {route['project']}" if route["project"] else "admins"


_ROUTE: output.Columns = {
    **output.fields("name", "type"),
    "serves": _serves,
    **output.fields("state", "pending"),
    "last sent": output.local_time("last_sent_at"),
    "error": "error",
}
_WHOLE_ROUTE: output.Columns = {
    **_ROUTE,
    "failing since": output.local_time("failing_since"),
    "muted": lambda route: ", ".join(route["muted"]),
    "url from": "url_reference",
    "id": "id",
}
_DELIVERY: output.Columns = {
    "time": output.local_time("created_at"),
    **output.fields("state", "attempts", "user", "title", "reason"),
}


def _read(value: str | None, label: str) -> str | None:
    """Read `-` from standard input, which keeps a secret out of `ps` and the shell's history."""
    if value != "-":
        return value
    return getpass.getpass(f"{label}: ") if prompts.is_at_a_terminal() else sys.stdin.readline()


@app.command("add")
def add_route(
    name: Annotated[str, typer.Argument(help="A name for the route.")],
    route_type: Annotated[RouteType, typer.Option("--type")],
    url: Annotated[
        str,
        typer.Option(
            help="smtp://USER:PASSWORD@HOST?from=ADDRESS, or the https:// address of Slack's "
            f"incoming webhook or of your own. {_SECRET_FORMS}"
        ),
    ],
    project: Annotated[
        str | None,
        typer.Option(help="Serve this project, not the admins.", autocompletion=names.projects),
    ] = None,
    secret: Secret = None,
    mute: Mute = None,
    as_json: AsJson = False,
) -> None:
    """Add a route. A webhook's new signing secret goes to standard output, once."""
    body = given(name=name, type=route_type, project=project, muted=mute)
    body |= given(url=_read(url, "URL"), secret=_read(secret, "Secret"))
    route = connect().call("POST", _ROUTES, body=body)
    if route_type is RouteType.WEBHOOK and not (secret or route["secret"]):
        raise Unsuccessful(f"{name} was added, but the reply with its secret was lost; remove it")
    if as_json:
        output.print_json(route)
        return
    test = f"notify test {name}" + (" --to ADDRESS" if route_type is RouteType.EMAIL else "")
    output.note(f"added {name}, which serves {_serves(route)}; try `rackweave {test}`")
    if route["secret"]:
        output.note("its signing secret cannot be shown again")
        output.say(route["secret"])


@app.command("list")
def list_routes(as_json: AsJson = False) -> None:
    """List routes, and whether each is working."""
    output.table(connect().items(_ROUTES), _ROUTE, as_json, "no routes, so nobody is notified")


@app.command()
def show(name: Route, as_json: AsJson = False) -> None:
    """Show a route. Its URL is never shown."""
    output.details(connect().call("GET", _ROUTES, name), _WHOLE_ROUTE, as_json)


@app.command("set")
def set_route(
    name: Route,
    url: Annotated[str | None, typer.Option(help=f"A new URL. {_SECRET_FORMS}")] = None,
    secret: Secret = None,
    mute: Mute = None,
    unmute: Unmute = None,
    enabled: Annotated[
        bool | None, typer.Option("--enable/--disable", help="A disabled route sends nothing.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Change a route, and try its pending messages again."""
    remote = connect()
    body = given(url=_read(url, "URL"), secret=_read(secret, "Secret"), enabled=enabled)
    if mute or unmute:
        muted = {*remote.call("GET", _ROUTES, name)["muted"], *(mute or ())}
        body["muted"] = sorted(muted.difference(unmute or ()))
    output.details(remote.call("PATCH", _ROUTES, name, body=body), _WHOLE_ROUTE, as_json)


@app.command("test")
def try_route(
    name: Route,
    to: Annotated[str | None, typer.Option(help="For e-mail. Default: your own address.")] = None,
    as_json: AsJson = False,
) -> None:
    """Send a test message, and say whether it was accepted."""
    outcome = connect().call("POST", _ROUTES, name, "test", body=given(to=to))
    if as_json:
        output.print_json(outcome)
    if not outcome["delivered"]:
        raise Unsuccessful(f"the test was not delivered: {outcome['error']}")
    if not as_json:
        output.say("the test was delivered")


@app.command()
def log(
    name: Route,
    last: Annotated[int, typer.Option(min=1, max=10**6, help="How many to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List a route's latest messages, and what became of each."""
    newest = connect().items(_ROUTES, name, "deliveries", order="newest", limit=min(last, 1000))
    output.table(reversed([*islice(newest, last)]), _DELIVERY, as_json, "no messages yet")


@app.command()
def remove(name: Route) -> None:
    """Remove a route, with the messages that it has not sent yet."""
    connect().call("DELETE", _ROUTES, name)
    output.note(f"removed {name}")


def mail(
    mute: Mute = None,
    unmute: Unmute = None,
    user: Annotated[str, typer.Option(help="Another person (for admins).")] = "me",
    as_json: AsJson = False,
) -> None:
    body = given(mute=mute, unmute=unmute) or None
    settings = connect().call("POST" if body else "GET", "users", user, "mail", body=body)
    if as_json:
        output.print_json(settings)
        return
    if not settings["site_sends_mail"]:
        output.note("this site sends no mail, since no admin has added an e-mail route")
    elif settings["email"]:
        output.note(f"mail goes to {settings['email']}")
    else:
        output.note(f"{settings['user']} has no e-mail address; an admin can set one")
    rows = [
        {"kind": kind, "mail": "off" if kind in settings["muted"] else "on", "when": occasion}
        for kind, occasion in OCCASIONS.items()
    ]
    output.table(rows, output.fields("kind", "mail", "when"), False, "")
