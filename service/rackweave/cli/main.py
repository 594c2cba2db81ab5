"""The entry point. It also runs for each Tab completion, so it imports little."""

import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.main import get_command

from rackweave import __version__
from rackweave.cli.parser import Menu

app = typer.Typer(
    cls=Menu,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_CLIENT_ONLY = (
    "this command needs the whole of Rackweave, and only its client is installed. Install the "
    "wheel whose name has no `+client`, or run `pip install .` at the top of a checkout"
)


def _print_version(requested: bool) -> None:
    if requested:
        print(f"rackweave {__version__}")
        raise typer.Exit


@app.callback()
def rackweave(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Compose pooled GPUs, drives and NICs onto bare-metal hosts, and measure the result.

    Sign in with `rackweave login URL`, or set RACKWEAVE_URL and RACKWEAVE_TOKEN.
    A server on this machine is found without either.
    """


def every_command() -> dict[str, Any]:
    """Load every command, keyed by the words that run it, such as `rackweave fabric add`."""
    menu: Any = get_command(app)
    found = {}
    for name in menu.commands:
        menu.load(name)
        group = menu.commands[name]
        for word, command in getattr(group, "commands", {"": group}).items():
            command.rich_help_panel = group.rich_help_panel
            found[f"rackweave {name} {word}".strip()] = command
    return found


def _rejoin_bash_words() -> None:
    """For completion, bash splits `--fabric=pod` into three words. Typer needs it as one."""
    words, at = os.environ["COMP_WORDS"].split("\n"), int(os.environ["COMP_CWORD"])
    typed = "\n".join(words[:at]).removesuffix("\n=").replace("\n=\n", "=").split("\n")
    os.environ.update(COMP_WORDS="\n".join(typed + words[at:]), COMP_CWORD=str(len(typed)))


def run(arguments: Sequence[str]) -> int:
    if os.environ.get("_RACKWEAVE_COMPLETE") == "complete_bash":
        _rejoin_bash_words()
    flags: dict[str, bool] = {}  # The command that runs puts its own here.
    try:
        app(list(arguments), prog_name="rackweave", obj=flags)
    except SystemExit as done:
        return int(done.code or 0)
    except ModuleNotFoundError:
        from importlib import metadata

        if not metadata.version("rackweave").endswith("+client"):
            raise
        print(f"error: {_CLIENT_ONLY}", file=sys.stderr)
        return 1
    except Exception as error:
        from rackweave.cli.errors import report  # Loads pydantic, so only after an error.

        if not isinstance(error, report.EXPECTED):
            raise
        return report.print_error(error, as_json="--json" in arguments, command=flags)
    return 0


def main() -> None:
    # Make SIGTERM run the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(run(sys.argv[1:]))
