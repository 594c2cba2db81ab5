"""support-bundle: one file to send to those who help a site."""

import json
import platform
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.hosts import doctor
from rackweave.cli.request import connect
from rackweave.common import durable

_REPLY_SECONDS = 600


def support_bundle(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="Default: rackweave-support-DATE-TIME.json."),
    ] = None,
) -> None:
    """It has no secret, and names, addresses and serials are replaced. Nothing is sent anywhere.

    The output of `doctor` in it is that of this machine.
    """
    file = file or Path(f"rackweave-support-{datetime.now().astimezone():%Y%m%d-%H%M%S}.json")
    remote = connect().with_reply_seconds(_REPLY_SECONDS)
    findings = [each | {"message": each["message"][:4000]} for each in doctor.all_findings()]
    body = {"doctor": findings, "doctor_host": platform.node() or None}
    bundle = remote.call("POST", "support-bundle", body=body)
    try:
        with durable.replacing(file) as written:
            written.write(json.dumps(bundle, indent=1).encode())
    except OSError as error:
        raise typer.BadParameter(f"cannot write {file}: {error.strerror}") from None
    counts = f"{len(bundle['events'])} events and {len(bundle['recordings'])} recordings"
    output.say(f"wrote {file}, with {counts}")
    output.note("Names and serials are replaced. Look through it all the same before you send it.")
