"""job list, show, logs, cancel, fetch and delete-outputs."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.user_jobs import fetching
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import AsJson, InProject, Waiting, WaitTimeout, expand_options, names
from rackweave.cli.options.owners import Whose
from rackweave.cli.output import progress, prompts, user_jobs
from rackweave.cli.request import connect
from rackweave.domain.common.printable import printable
from rackweave.domain.states import UserJobState
from rackweave.remote import Json, Remote

app = typer.Typer()

Job = Annotated[
    str,
    typer.Argument(
        metavar="JOB", help="A job's id, or a name for its latest.", autocompletion=names.jobs
    ),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="DIR",
        help=f"Where to put its outputs. Default: a new folder in {fetching.DEFAULT_PARENT}.",
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that differ, and keep no NAME.~1~.")
]

_has_ended = progress.in_state(*(state for state in UserJobState if state.settled))


@app.command("list")
@expand_options
def list_jobs(
    whose: Whose,
    project: InProject = None,
    state: Annotated[UserJobState | None, typer.Option(help="Only in this state.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many of the latest to show.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List jobs, with the latest at the end."""
    only = {"project": project, "state": state, "owner": whose.person, "limit": min(limit, 1000)}
    latest = list(islice(connect().items("jobs", order="newest", **only), limit))
    output.table(latest[::-1], user_jobs.COLUMNS, as_json, "no jobs; `rackweave run` starts one")


@app.command()
def show(job: Job, as_json: AsJson = False) -> None:
    """Show a job, its attempts and its measurements."""
    user_jobs.print_job(connect().call("GET", "jobs", job), as_json)


@app.command()
def logs(
    job: Job,
    follow_log: Annotated[bool, typer.Option("--follow", "-f", help="Until the job ends.")] = False,
) -> None:
    """Print what a job has printed."""
    remote = connect()
    found = remote.call("GET", "jobs", job)
    if remote.call("GET", "jobs", found["id"], "logs", limit=1)["purged_at"]:
        output.note("its log was deleted for its age; see RACKWEAVE_KEEP_LOGS")
        return
    tail = _log_tail(remote, found, _print_line)
    if follow_log:
        progress.follow(remote, "jobs", found, _status, _has_ended, after_poll=tail)
    tail()


@app.command()
def cancel(job: Job, wait: Waiting = True, as_json: AsJson = False) -> None:
    """Cancel a job. Its outputs so far are kept, and its nodes are released."""
    remote = connect()
    # By its id: if the request is sent again, the name may be a newer job's by then.
    stopping = remote.call("POST", "jobs", remote.call("GET", "jobs", job)["id"], "cancel")
    if wait:
        stopping = progress.follow(remote, "jobs", stopping, _status, _has_ended)
    output.print_state(stopping, as_json)


@app.command()
def fetch(
    job: Job,
    to: Output = None,
    overwrite: Overwrite = False,
    wait: Annotated[
        bool, typer.Option("--wait", help="First follow it to its end, and exit with its status.")
    ] = False,
    wait_timeout: WaitTimeout = None,
) -> None:
    """Download a job's outputs. For one that is running, they are as it last saved them."""
    remote = connect()
    found = remote.call("GET", "jobs", job)
    if found["outputs_deleted_at"]:
        when = output.local_time("outputs_deleted_at")(found)
        raise Unsuccessful(f"its outputs were deleted on {when}", Exit.NOT_FOUND)
    if wait:
        see_through(remote, found, to, overwrite, wait_timeout, as_json=False)
        return
    if not _has_ended(found):
        output.note(f"it is still {found['state']}, so its outputs may change")
    if not found["output_files"]:
        output.note("it has written nothing to $RACKWEAVE_OUTPUT")
    fetching.fetch(remote, found, to, overwrite)


@app.command()
def delete_outputs(job: Job, yes: prompts.Yes = False) -> None:
    """Delete an ended job's outputs from the server, to make room for the project's others."""
    remote = connect()
    found = remote.call("GET", "jobs", job)
    if not yes and (kept := user_jobs.outputs(found)):
        prompts.confirm_at_a_terminal(f"The outputs of {found['id']} will be deleted: {kept}.")
    remote.call("DELETE", "jobs", found["id"], "outputs")
    output.say(f"the outputs of {found['id']} are deleted")


def see_through(
    remote: Remote,
    job: Json,
    to: Path | None,
    overwrite: bool,
    wait_timeout: float | None,
    as_json: bool,
) -> None:
    """Follow a job to its end, fetch its outputs, and exit with its script's status."""
    tail = _log_tail(
        remote, job, (lambda text: output.note(text or " ")) if as_json else _print_line
    )
    try:
        job = progress.follow(remote, "jobs", job, _status, _has_ended, wait_timeout, tail)
    except (KeyboardInterrupt, Unsuccessful):
        again = f"rackweave job fetch {job['id']} --wait" + (f" --output {to}" if to else "")
        output.note(f"the job goes on. To come back to it: {again}")
        raise
    tail()  # It may have ended before the first poll.
    fetching.fetch(remote, job, to, overwrite)
    if as_json:
        output.print_json(job)
    if job["state"] == UserJobState.SUCCEEDED:
        output.note("; ".join(filter(None, (f"{job['id']} succeeded", user_jobs.figures(job)))))
    else:
        output.note(f"error: {job['id']} {job['state']}: {output.with_local_times(job['reason'])}")
        raise typer.Exit(job["exit_status"] or Exit.FAILED)


def _print_line(text: str) -> None:
    print(printable(text), flush=True)


def _log_tail(remote: Remote, job: Json, emit: Callable[[str], None]) -> Callable[[], None]:
    """A function that emits the log lines that have arrived since its last call."""
    seen = 0

    def emit_new_lines() -> None:
        nonlocal seen
        for line in remote.items("jobs", job["id"], "logs", after=seen):
            if missing := line["number"] - seen - 1:
                output.note(f"({missing:,} lines are no longer kept)")
            emit(line["text"])
            seen = line["number"]

    return emit_new_lines


def _status(job: Json) -> progress.Status:
    latest = (job["state"] == UserJobState.RUNNING and job["progress"]) or {}
    text = output.with_local_times(job["reason"] or latest.get("phase") or job["state"])
    return text, latest.get("step", 0), latest.get("total_steps") or None
