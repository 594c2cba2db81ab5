"""The entry point, which turns every expected error into a sentence and an exit code."""

import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from rackweave import __version__
from rackweave.cli import (
    access,
    apply,
    backups,
    benchmarks,
    compositions,
    daemons,
    demo,
    doctor,
    estimates,
    events,
    exits,
    fabrics,
    inventory,
    leases,
    metrics,
    output,
    profiles,
    projects,
    results,
    simulate,
    slurm,
    sweeps,
    volumes,
)
from rackweave.cli.flags import in_flags
from rackweave.domain.errors import Code, Refusal
from rackweave.remote import RemoteError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
for commands in (
    compositions,
    apply,
    leases,
    projects,
    estimates,
    inventory,
    events,
    metrics,
    access,
    daemons,
    backups,
    doctor,
    simulate,
    demo,
):
    app.add_typer(commands.app)
benchmarks.app.add_typer(results.app)
app.add_typer(benchmarks.app, name="benchmark")
app.add_typer(sweeps.app, name="sweep")
app.add_typer(results.baselines, name="baseline")
app.add_typer(profiles.app, name="profile")
app.add_typer(volumes.app, name="volume")
app.add_typer(fabrics.app, name="fabric")
app.add_typer(inventory.devices, name="device")
app.add_typer(inventory.hosts, name="host")
app.add_typer(projects.projects, name="project")
app.add_typer(access.tokens, name="token")
app.add_typer(slurm.app, name="slurm")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"rackweave {__version__}")
        raise typer.Exit


@app.callback()
def rackweave(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Compose pooled GPUs, drives and NICs onto bare-metal hosts, and measure the result.

    RACKWEAVE_URL and RACKWEAVE_TOKEN say which server to use. A local one is found without them.
    """


def run(arguments: Sequence[str]) -> int:
    try:
        app(list(arguments), prog_name="rackweave")
    except SystemExit as done:
        return int(done.code or 0)
    except (Refusal, RemoteError) as error:
        if "--json" in arguments:
            local = {"code": error.code, "detail": str(error)}
            output.print_json(error.problem if isinstance(error, RemoteError) else local)
        cause = getattr(error.__cause__, "orig", None) if error.code == Code.UNAVAILABLE else None
        # A refusal of our own is about a file or a variable, in which fields are fields.
        said = in_flags(str(error)) if isinstance(error, RemoteError) else str(error)
        output.note(f"error: {said}" + (f": {cause}" if cause else ""))
        if isinstance(error, RemoteError) and (nearest := error.problem.get("nearest")):
            output.note(f"nearest: {in_flags(nearest['summary'])}")
        return exits.for_code(error.code)
    except exits.Unsuccessful as error:
        output.note(f"error: {error}")
        return error.status
    except (OSError, UnicodeError) as error:
        output.note(f"error: {error}")
        return exits.Exit.FAILED
    return 0


def main() -> None:
    # So that being told to stop runs the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(run(sys.argv[1:]))
