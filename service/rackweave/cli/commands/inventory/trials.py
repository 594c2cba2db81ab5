"""The `fabric` commands that start, show and cancel trials."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.inventory.fabrics import Existing
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import AsJson, names
from rackweave.cli.output import progress, prompts
from rackweave.cli.request import connect
from rackweave.remote import Json, Remote

app = typer.Typer()

IgnoreAgent = Annotated[
    bool,
    typer.Option("--ignore-agent", help="Move devices without asking the host. It may crash."),
]


@app.command()
def trial(
    name: Existing,
    host: Annotated[str, typer.Option(help="A free host.", autocompletion=names.hosts)],
    devices: Annotated[
        list[str],
        typer.Option(
            "--device",
            help="A free device or a held drive. Repeatable.",
            autocompletion=names.devices,
        ),
    ],
    erase: Annotated[
        list[str] | None,
        typer.Option(metavar="DRIVE", help="One of those that may be erased. Repeatable."),
    ] = None,
    allow_power_cycle: Annotated[
        bool, typer.Option("--allow-power-cycle", help="The host may be switched off.")
    ] = False,
    ignore_agent: IgnoreAgent = False,
    wait: Annotated[bool, typer.Option(help="Wait for the report.")] = True,
    yes: prompts.Yes = False,
    as_json: AsJson = False,
) -> None:
    """Find out what a fabric can really do, on spare parts, which are then put back."""
    losses = [f"{drive} will be erased" for drive in erase or ()]
    losses += [f"{host} will be switched off and on"] * allow_power_cycle
    if losses and not yes:
        prompts.confirm_at_a_terminal(", and ".join(losses) + ".")
    body = {"host": host, "devices": devices, "erase": erase or []}
    flags = {"allow_power_cycle": allow_power_cycle, "ignore_agent": ignore_agent}
    remote = connect()
    found = remote.call("POST", "fabrics", name, "trials", body=body | flags)
    output.note(f"the trial runs on the server; `rackweave fabric cancel-trial {name}` stops it")
    found = _ended(remote, found) if wait else found
    _print(found, as_json)
    if found["state"] in ("failed", "cancelled"):
        raise Unsuccessful(f"the trial did not pass: {found['reason']}")


@app.command("show-trial")
def show_trial(name: Existing, as_json: AsJson = False) -> None:
    """Show the report of a fabric's latest trial."""
    _print(_latest(connect(), name), as_json)


@app.command("cancel-trial")
def cancel_trial(
    name: Existing,
    ignore_agent: IgnoreAgent = False,
    abandon: Annotated[
        bool, typer.Option("--abandon", help="End it in the records alone, and put nothing back.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Stop a fabric's trial, and wait until its parts are back."""
    remote = connect()
    key = _latest(remote, name)["id"]
    found = remote.call("POST", "trials", key, "cancel", ignore_agent=ignore_agent, abandon=abandon)
    _print(_ended(remote, found), as_json)


def _latest(remote: Remote, fabric: str) -> Json:
    found: list[Json] = remote.call("GET", "trials", fabric=fabric, order="newest", limit=1)[
        "items"
    ]
    if not found:
        raise Unsuccessful(f"fabric {fabric} has had no trial", Exit.NOT_FOUND)
    return found[0]


def _ended(remote: Remote, first: Json) -> Json:
    def status(trial: Json) -> progress.Status:
        pending = [check["title"] for check in trial["checks"] if check["outcome"] == "pending"]
        total = len(trial["checks"])
        return trial["reason"] or next(iter(pending), "finishing"), total - len(pending), total

    return progress.follow(remote, "trials", first, status, lambda trial: bool(trial["ended_at"]))


def _print(trial: Json, as_json: bool) -> None:
    def with_outcome(outcome: str) -> str:
        return ", ".join(name for name, was in trial["capabilities"].items() if was == outcome)

    summary: output.Columns = {
        **output.fields("fabric", "state", "reason", "host"),
        "devices": lambda _: ", ".join(trial["devices"]),
        "works": lambda _: with_outcome("passed"),
        "failed, so not used": lambda _: with_outcome("failed"),
        "not tried": lambda _: with_outcome("not_tried"),
        "times": lambda _: "of a simulated fabric" if trial["simulated"] else None,
        "id": "id",
    }
    output.details(trial, summary, as_json)
    if as_json:
        return
    print()
    checks: output.Columns = {
        "check": "title",
        "outcome": lambda check: check["outcome"].replace("_", " "),
        "why": "message",
    }
    output.sparse_table(trial["checks"], checks)
    if trial["steps"]:
        print()
        steps: output.Columns = {
            "step": "action",
            "count": "count",
            "median": lambda step: f"{step['median_seconds']:.2f} s",
            "longest": lambda step: f"{step['longest_seconds']:.2f} s",
        }
        output.table(trial["steps"], steps, False, "")
    for warning in trial["warnings"]:
        output.note(f"warning: {warning}")
