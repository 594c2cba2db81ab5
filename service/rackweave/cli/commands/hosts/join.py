"""`join`: getting a token for this host, and running its agent under systemd."""

import getpass
import os
import socket
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from rackweave.agent.host.programs import ProgramFailed
from rackweave.agent.install import service, settings_file
from rackweave.cli import output
from rackweave.cli.commands.hosts.agent_policy import login_mode_of, policy_of
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import AsJson
from rackweave.domain.common.values import LONGEST_LINE
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.hosts.enrolments import is_name_of
from rackweave.remote import Json, Remote, RemoteError
from rackweave.settings import AgentSettings

_SETTINGS = AgentSettings.model_fields.keys() - {"url", "token", "ca_cert"}
_WAIT_SECONDS = 180
_OUTAGE_SECONDS = 30


def join(
    url: Annotated[str, typer.Argument(metavar="URL", help="The server's address.")],
    host: Annotated[
        str | None,
        typer.Option(help="This host's name or id in Rackweave. Default: the machine's name."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="A setting of the agent, such as allow_jobs=true. An empty value removes it, and "
            "those that you leave out stay as they are. Repeatable.",
        ),
    ] = None,
    ca_cert: Annotated[
        Path | None, typer.Option(help="A certificate authority to trust for the server.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """It asks for the token, or reads it from standard input. It is safe to repeat, and needs no
    token once the host has joined. It restarts the agent only if a setting or the unit has changed.
    """
    try:
        joined, changed = _join(url, host, _parse(settings or []), ca_cert)
    except ProgramFailed as error:
        raise Unsuccessful(str(error)) from None
    if as_json:
        output.print_json({"changed": changed, "host": joined})
    else:
        output.say(
            f"the agent of {joined['name']} in {joined['fabric']} is online, at version "
            + joined["agent"]["version"]
            + ("" if changed else "; nothing had to change")
        )


def _join(
    url: str, name: str | None, wanted: dict[str, str], ca_cert: Path | None
) -> tuple[Json, bool]:
    # The enrolment token works once for this host, so all that can be checked is checked first.
    if os.geteuid() != 0:
        raise Refusal(Code.FORBIDDEN, "run this as root, because it installs a service")
    unit, was_running = service.unit(), service.state() == "active"
    text = settings_file.read()
    saved = settings_file.settings_in(text)
    text = settings_file.with_settings(text, wanted)
    checked = _checked(text)
    trusted = ca_cert or checked.ca_cert
    stranger = Remote(url if "://" in url else f"https://{url}", None, trusted)
    if stranger.url.startswith("http://") and not stranger.is_local:
        output.note(f"warning: {stranger.url} has no TLS, so tokens are sent unencrypted")
    settings_file.FOLDER.mkdir(mode=0o755, exist_ok=True)

    token = _saved_token(saved, stranger.url, trusted, name) or _trade(stranger, name)
    ours = {"url": stranger.url, "token": token}
    if ca_cert:
        ours["ca_cert"] = str(settings_file.CA_CERT)
    text = settings_file.with_settings(text, ours)
    changed = service.install(settings_file.PATH, text.encode(), 0o600)
    changed |= service.install(service.UNIT, unit.encode(), 0o644)
    if ca_cert:
        changed |= service.install(settings_file.CA_CERT, ca_cert.read_bytes(), 0o644)

    must_start = changed or not was_running
    if changed := must_start or not service.is_enabled():
        service.enable()
    if must_start:
        service.restart()
    remote = Remote(stranger.url, token, trusted, outage_seconds=_OUTAGE_SECONDS)
    return _await_agent(remote, is_new=must_start), changed


def _parse(settings: list[str]) -> dict[str, str]:
    wanted = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        name = name.lower().removeprefix("rackweave_").replace("-", "_")
        if not equals or name not in _SETTINGS or name in wanted:
            known = ", ".join(sorted(_SETTINGS))
            raise typer.BadParameter(f"--set takes NAME=VALUE, with each of these once: {known}")
        wanted[name] = value
    return wanted


def _checked(text: str) -> AgentSettings:
    """Refuse the settings if the agent would."""
    given = settings_file.settings_in(text)
    settings = AgentSettings.load(**{name: given.get(name) for name in AgentSettings.model_fields})
    policy_of(settings)
    login_mode_of(settings)
    return settings


def _saved_token(
    saved: dict[str, str], url: str, ca_cert: Path | None, name: str | None
) -> str | None:
    """The agent's token from an earlier join, if it still works. No other server is sent it."""
    if not {"url", "token"} <= saved.keys():
        return None
    remote = Remote(saved["url"], saved["token"], ca_cert)
    if remote.url != url:
        return None
    try:
        host = remote.call("GET", "agent", "host")
    except RemoteError as error:
        if error.code in (Code.UNAUTHENTICATED, Code.FORBIDDEN):
            return None
        raise
    if name and not is_name_of(name, host["id"], host["name"]):
        message = f"this machine has joined as {host['name']}; first revoke that agent's token"
        raise Refusal(Code.IN_USE, message)
    return saved["token"]


def _trade(remote: Remote, name: str | None) -> str:
    # Never an argument, which `ps`, sudo's log and the shell's history would show.
    if sys.stdin.isatty():
        secret = getpass.getpass("Enrolment token: ")
    else:
        secret = sys.stdin.readline(LONGEST_LINE)
    if not (secret := secret.strip()):
        message = f"this host has no working token for {remote.url}, so give an enrolment token"
        raise Refusal(Code.UNAUTHENTICATED, f"{message} at the prompt or on standard input")
    body = {"secret": secret, "host": name or socket.gethostname()}
    return str(remote.call("POST", "/sign-ins/agent", body=body)["secret"])


def _await_agent(remote: Remote, is_new: bool) -> Json:
    """Wait until the server hears the agent. For a while it shows a stopped one as online too."""
    host = remote.call("GET", "agent", "host")
    last_heard = is_new and host["agent"] and host["agent"]["seen_at"]
    deadline = time.monotonic() + _WAIT_SECONDS
    advice = f"`journalctl -u {service.NAME}` says why"
    while not ((agent := host["agent"]) and agent["online"] and agent["seen_at"] != last_heard):
        if service.state() != "active":
            raise Unsuccessful(f"the agent has stopped; {advice}")
        if time.monotonic() > deadline:
            raise Unsuccessful(f"the agent has not called in; {advice}", Exit.STILL_WAITING)
        time.sleep(1)
        host = remote.call("GET", "agent", "host")
    return host
