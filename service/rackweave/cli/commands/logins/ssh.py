"""`ssh`: logging in to a composition's node."""

import hashlib
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from rackweave.cli import output
from rackweave.cli.commands.logins import key_files
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import Existing, InProject
from rackweave.cli.output import prompts
from rackweave.cli.request import connect
from rackweave.common.durable import replacing
from rackweave.domain.logins import names
from rackweave.remote import Json, Remote

_ADMIT_SECONDS = 30
_ALIAS = "rackweave-node"
_SSH_FAILED = 255


def ssh(
    name: Existing,
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- COMMAND]", help="Run this, in place of a shell."),
    ] = None,
    node: Annotated[int, typer.Option(min=0, help="Which node, counted from 0.")] = 0,
    identity: Annotated[
        Path | None,
        typer.Option("--identity", "-i", help="A private key. Default: yours in ~/.ssh."),
    ] = None,
    tty: Annotated[bool, typer.Option("--tty", "-t", help="Give the command a terminal.")] = False,
    config: Annotated[
        bool,
        typer.Option("--config", help="Print an ssh_config entry, for scp, rsync or an editor."),
    ] = False,
    project: InProject = None,
) -> None:
    """It exits with the command's status, as ssh does."""
    remote = connect()
    login = _login(remote, name, node, project)
    if login["obstacle"] == "no_key":
        _offer_to_add_key(remote, identity)
        login = _login(remote, name, node, project)
    if login["obstacle"]:
        is_denied = login["obstacle"] in ("not_shared", "no_directory_account")
        raise Unsuccessful(login["reason"], Exit.DENIED if is_denied else Exit.CONFLICT)
    identities = [identity.absolute()] if identity else []
    if login["needs_key"] and not identity:
        keys = remote.call("GET", "users", "me", "ssh-keys")["items"]
        identities = key_files.private_keys_for({key["public_key"] for key in keys})
    options = _options(login, identities)
    if config:
        output.say("\n    ".join([f"Host {name}" + (f"-{node}" if node else ""), *options]))
        return
    if not shutil.which("ssh"):
        raise Unsuccessful("there is no `ssh` on this machine; install OpenSSH's client")
    flags = [*(f"-o{option}" for option in options), *(["-t"] if tty else [])]
    status = subprocess.call(["ssh", *flags, "--", login["address"], *(command or ())])
    if status == _SSH_FAILED and login["needs_key"] and not identities:
        output.note("if your key was refused, add this machine's with `rackweave ssh-key add`")
    raise typer.Exit(status if status >= 0 else 128 - status)


def _login(remote: Remote, name: str, index: int, project: str | None) -> Json:
    logins = remote.call(
        "GET", "compositions", name, "logins", project=project, wait=_ADMIT_SECONDS
    )
    nodes: list[Json] = logins["nodes"]
    if not nodes:
        state = remote.call("GET", "compositions", logins["id"])["state"]
        raise Unsuccessful(f"{name} is {state}, and has no node to log in to", Exit.CONFLICT)
    if index >= len(nodes):
        raise typer.BadParameter(f"--node is counted from 0, and {name} has {len(nodes)}")
    return nodes[index]


def _offer_to_add_key(remote: Remote, identity: Path | None) -> None:
    path = Path(f"{identity}.pub") if identity else key_files.usual()
    if not prompts.is_at_a_terminal():
        way_out = f"rackweave ssh-key add {shlex.quote(str(path))}"
        raise Unsuccessful(f"you have no SSH key in Rackweave yet; run `{way_out}`", Exit.DENIED)
    public_key = key_files.read(path)
    prompts.confirm(f"You have no SSH key in Rackweave yet. Add {path}?")
    remote.call("POST", "users", "me", "ssh-keys", body={"public_key": public_key})


def _options(login: Json, identities: list[Path]) -> list[str]:
    """Build ssh's options. Each value from the server must have a form that cannot be an option."""
    host_keys = [_checked("a host key", key, names.PUBLIC_KEY) for key in login["host_keys"]]
    return [
        f"HostName {_checked('an address', login['address'], names.ADDRESS)}",
        f"Port {_checked('a port', login['port'], '[0-9]{1,5}')}",
        f"User {_checked('an account', login['account'], names.ACCOUNT)}",
        *(f"IdentityFile {_quoted(path)}" for path in identities),
        # Only the keys that the agent reported are trusted, and the user's own file is left alone.
        f"HostKeyAlias {_ALIAS}",
        f"UserKnownHostsFile {_quoted(_known_hosts_file(host_keys))}",
        "GlobalKnownHostsFile /dev/null",
        "StrictHostKeyChecking yes",
        "CheckHostIP no",
        "UpdateHostKeys no",
    ]


def _checked(what: str, value: object, pattern: str) -> str:
    if not re.fullmatch(pattern, str(value)):
        raise Unsuccessful(f"the server sent {what} that is not valid: {value!a}")
    return str(value)


def _quoted(path: Path) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", str(path)).replace("%", "%%") + '"'


def _known_hosts_file(host_keys: list[str]) -> Path:
    """Write a file that has only these keys. It stays, since `--config` refers to it."""
    contents = "".join(f"{_ALIAS} {key}\n" for key in host_keys).encode()
    folder = platformdirs.user_cache_path("rackweave") / "known_hosts"
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path := folder / hashlib.sha256(contents).hexdigest()[:16]) as file:
        file.write(contents)
    return path
