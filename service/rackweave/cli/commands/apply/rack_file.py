"""`apply`: show the steps that a rack file needs, ask, and carry them out."""

from pathlib import Path
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.apply import steps
from rackweave.cli.errors import files
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.errors.report import exit_code
from rackweave.cli.options import AsJson, WaitTimeout, names
from rackweave.cli.output import prompts
from rackweave.cli.request import connect, default_project, given
from rackweave.documents import Document
from rackweave.documents.sending import body_of
from rackweave.domain.apply import progress, wording
from rackweave.domain.apply.racks import RackSpec
from rackweave.domain.apply.wording import title
from rackweave.domain.errors import Code, Refusal
from rackweave.remote import Json, Remote, RemoteError


def apply(
    file: Annotated[Path, typer.Option("--file", "-f", help="YAML or JSON; - for standard input.")],
    prune: Annotated[
        bool,
        typer.Option("--prune", help="Remove the compositions, groups and routes that it omits."),
    ] = False,
    yes: prompts.Yes = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the steps only.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Cancel jobs and benchmarks that are in the way.")
    ] = False,
    project: Annotated[
        str | None,
        typer.Option(help="For this project, not the file's.", autocompletion=names.projects),
    ] = None,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    rack, remote = Document(file, RackSpec), connect()
    body = body_of(rack)
    body |= given(project=project or body.get("project") or default_project())

    def get_difference() -> Json:
        with files.with_error_location(rack, body):
            return remote.call("POST", "differences", body=body, prune=prune, force=force)

    difference = get_difference()
    will_apply = bool(difference["steps"]) and not dry_run
    if not as_json:
        output.say(_describe(difference, rack.content.sets_up_site))
    elif will_apply and not yes:
        output.note(_describe(difference, rack.content.sets_up_site))
    if will_apply and not yes:
        _ask()
        # The user may have taken a long time to answer, so check that the steps are the same.
        if progress.effects(now := get_difference()) != progress.effects(difference):
            message = "things changed while you were asked, so nothing was done; apply it again"
            raise Refusal(Code.WRONG_STATE, message)
        difference = now
    if will_apply:
        _carry_out(remote, difference, wait_timeout, as_json)
    elif as_json:
        output.print_json(difference | {"done": 0})
    elif difference["steps"]:
        output.say("A dry run: nothing was changed.")


def _describe(difference: Json, is_site: bool) -> str:
    lines = [wording.heading(difference, is_site)]
    for number, step in enumerate(difference["steps"], start=1):
        lines.append(f"{number:3}. {title(step)}: {step['summary']}")
        lines += [f"       {line}" for line in wording.details(step)]
    lines += wording.remarks(difference, "--prune") + wording.losses(difference["steps"])
    return "\n".join(lines)


def _ask() -> None:
    if not prompts.is_at_a_terminal():
        message = "nothing was changed: there is no terminal to ask on; pass --yes, or --dry-run"
        raise Refusal(Code.INVALID_REQUEST, message)
    prompts.confirm("Carry this out?")


def _carry_out(remote: Remote, difference: Json, wait_timeout: float | None, as_json: bool) -> None:
    planned, done = difference["steps"], 0
    try:
        for step in planned:
            outcome = steps.run(remote, step, wait_timeout)
            done += 1
            (output.note if as_json else output.say)(
                f"[{done}/{len(planned)}] {title(step)}: {outcome}"
            )
    except (Refusal, RemoteError, Unsuccessful, KeyboardInterrupt) as error:
        output.note(
            f"Stopped at step {done + 1} of {len(planned)}, {title(planned[done])}. "
            f"Done: {', '.join(map(title, planned[:done])) or 'nothing'}. "
            "Apply the file again to go on."
        )
        if not as_json or isinstance(error, KeyboardInterrupt):
            raise
        # Print one JSON document with the progress. Raising a refusal would print a second one.
        output.print_json(difference | {"done": done, "error": str(error)})
        status = error.status if isinstance(error, Unsuccessful) else exit_code(error.code)
        raise Unsuccessful(str(error), status) from None
    if as_json:
        output.print_json(difference | {"done": done})
