"""The kubernetes commands."""

import re
from importlib.util import find_spec
from typing import Annotated

import typer

from rackweave.cli.commands.operations.serve import until_stopped
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import times
from rackweave.integrations.kubernetes.vendors import DAEMON_SETS
from rackweave.remote import Remote
from rackweave.settings import AgentSettings

app = typer.Typer()

_REPLY_SECONDS = 10


def _pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise typer.BadParameter(f"not a regular expression: {error}") from None


@app.command("run")
def run_controller(
    idle: Annotated[
        int | None, times.length(help="How long a node keeps GPUs that no pod has. Default: 30s.")
    ] = None,
    restart: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN",
            parser=_pattern,
            help="A DaemonSet, besides the vendors' own, whose pod must start again when its "
            "node's GPUs change. It is a regular expression for the whole name. Repeatable.",
        ),
    ] = None,
    settle_seconds: Annotated[
        float,
        typer.Option(
            min=0.1, max=600, help="How long to wait for late bindings after tainting a node."
        ),
    ] = 2,
    leader_seconds: Annotated[
        int, typer.Option(min=1, max=600, help="How soon another copy takes over from a dead one.")
    ] = 10,
    metrics_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve Prometheus metrics on this port.")
    ] = None,
    metrics_host: Annotated[str, typer.Option(help="The address to serve them on.")] = "127.0.0.1",
) -> None:
    """Give the nodes that have the label rackweave.io/host the GPUs that pods ask for."""
    if not find_spec("lightkube"):
        message = "this needs a Kubernetes client; in a checkout, run: pip install '.[kubernetes]'"
        raise Unsuccessful(message, Exit.BAD_INPUT)
    from prometheus_client import start_http_server

    from rackweave.integrations.kubernetes.controller import Controller
    from rackweave.integrations.kubernetes.steps import Rules

    if idle == 0:
        raise typer.BadParameter("must be 1s or more", param_hint="--idle")
    daemon_sets = [re.compile(each) for each in (DAEMON_SETS, *(restart or ()))]
    rules = Rules(idle or Rules.idle_seconds, settle_seconds, daemon_sets)
    with until_stopped(AgentSettings.load()):
        remote = Remote.from_environment(reply_seconds=_REPLY_SECONDS)
        controller = Controller(remote, rules, leader_seconds)
        if metrics_port:
            start_http_server(metrics_port, metrics_host, controller.metrics.registry)
        controller.run()
