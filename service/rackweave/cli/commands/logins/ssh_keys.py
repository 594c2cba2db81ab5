"""`ssh-key`: the public keys with which a person logs in to nodes."""

from pathlib import Path
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.logins import key_files
from rackweave.cli.options import AsJson
from rackweave.cli.request import connect, given

app = typer.Typer()

OfUser = Annotated[str, typer.Option("--user", help="Whose keys. Another person's, for admins.")]
_COLUMNS: output.Columns = {
    "name": "name",
    "type": lambda key: key["public_key"].split()[0],
    "fingerprint": "fingerprint",
    "added": output.local_time("created_at"),
    "id": "id",
}


@app.command("add")
def add_key(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]",
            help="A public key, or - for standard input. Default: your usual one in ~/.ssh.",
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(help="Default: the key's comment.")] = None,
    user: OfUser = "me",
    as_json: AsJson = False,
) -> None:
    """Add a public key. It then works on every node that you may log in to."""
    body = given(public_key=key_files.read(file or key_files.usual()), name=name)
    output.details(connect().call("POST", "users", user, "ssh-keys", body=body), _COLUMNS, as_json)


@app.command("list")
def list_keys(user: OfUser = "me", as_json: AsJson = False) -> None:
    """List your keys."""
    keys = connect().call("GET", "users", user, "ssh-keys")["items"]
    output.table(keys, _COLUMNS, as_json, "no SSH keys; add one with `rackweave ssh-key add`")


@app.command("remove")
def remove_key(
    key: Annotated[str, typer.Argument(metavar="KEY", help="Its name, fingerprint or id.")],
    user: OfUser = "me",
) -> None:
    """Remove a key, and close all your SSH connections. Work under tmux or nohup goes on."""
    remote = connect()
    # A name or a fingerprint may have a slash in it, which a path cannot carry.
    keys = remote.call("GET", "users", user, "ssh-keys")["items"]
    ids = [each["id"] for each in keys if key in (each["name"], each["fingerprint"])]
    remote.call("DELETE", "users", user, "ssh-keys", ids[0] if len(ids) == 1 else key)
    output.say(f"removed {key}")
