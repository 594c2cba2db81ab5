"""login and logout."""

import re
import socket
import time
from contextlib import suppress
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.common import environment, saved_login
from rackweave.common.saved_login import SavedLogin
from rackweave.remote import Json, Remote, RemoteError, default_url

_OUTAGE_SECONDS = 30


def login(
    address: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL]", help="The server, or an invitation's link. Default: the last server."
        ),
    ] = None,
) -> None:
    """It shows a code, which you approve in a browser on any machine."""
    url, _, invitation = (address or default_url()).partition("#")
    if url.endswith("/invitation") and not invitation:
        raise typer.BadParameter("the link lacks its end, from the '#' on; put it in quotes")
    url = url.removesuffix("/invitation")
    remote = Remote.without_token(url if "://" in url else f"https://{url}", _OUTAGE_SECONDS)
    if remote.url.startswith("http://") and not remote.is_local:
        output.note(f"warning: {remote.url} has no TLS, so your token is sent unencrypted")
    earlier = saved_login.load()
    token = _claim(remote, invitation) if invitation else _await_approval(remote)
    if token is None:
        raise typer.BadParameter("this is not an invitation's link")
    saved_login.save(SavedLogin(remote.url, token["secret"]))
    output.say(f"signed in to {remote.url} as {token['user']}")
    if earlier:
        with suppress(RemoteError):  # If its server is gone, the old token is left to expire.
            _revoke(earlier)
    if environment.setting("TOKEN") is not None:
        output.note("warning: RACKWEAVE_TOKEN is set, and is used instead until you unset it")
    elif Remote.without_token(default_url()).url != remote.url:
        output.note("warning: RACKWEAVE_URL names another server; unset it to use this one")


def _await_approval(remote: Remote) -> Json:
    request = remote.call("POST", "/sign-ins/requests", body={"machine": _machine()})
    output.note(f"In a browser on any machine, open {request['verification_uri']}")
    output.note(f"and enter the code {request['user_code']}")
    try:
        while (token := _claim(remote, request["device_code"])) is None:
            time.sleep(request["interval"])
    except RemoteError as error:
        if error.code != "not_found":
            raise
        message = "the sign-in was denied, or was not approved in time"
        raise Unsuccessful(message, Exit.DENIED) from None
    return token


def _claim(remote: Remote, secret: str) -> Json | None:
    claim = {"secret": secret, "machine": _machine()}
    token: Json | None = remote.call("POST", "/sign-ins/token", body=claim)["token"]
    return token


def _machine() -> str:
    """This machine's name, in the letters that a token's name may have."""
    return re.sub(r"[^A-Za-z0-9.-]", "-", socket.gethostname()).lstrip(".-")[:63] or "cli"


def logout() -> None:
    if (saved := saved_login.load()) is None:
        output.note("not signed in")
        return
    try:
        _revoke(saved)
    except RemoteError as error:
        way_out = f"try again, or delete {saved_login.path()} to forget the token unrevoked"
        raise Unsuccessful(f"still signed in: {error}; {way_out}", Exit.UNREACHABLE) from None
    saved_login.path().unlink()
    output.say(f"signed out of {saved.url}")


def _revoke(saved: SavedLogin) -> None:
    Remote.without_token(saved.url).call("POST", "/sign-ins/revoke", body={"secret": saved.token})
