"""`run`: from a script in the working folder to its outputs."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from rackweave import documents
from rackweave.cli import output
from rackweave.cli.commands.advice import GoalOptions, with_advised_nodes
from rackweave.cli.commands.compositions.changes import PowerCycle, Profile, volume_requests
from rackweave.cli.commands.compositions.leases import Lease, Priority, Start, Until, lease_fields
from rackweave.cli.commands.user_jobs import jobs
from rackweave.cli.commands.user_jobs.job_file import JobFile
from rackweave.cli.commands.user_jobs.script import (
    ScriptOptions,
    script_option,
    upload,
    with_script,
)
from rackweave.cli.errors import files
from rackweave.cli.options import (
    AsJson,
    InFabric,
    WaitTimeout,
    expand_options,
    in_panel,
    names,
    times,
)
from rackweave.cli.options.nodes import NodeOptions
from rackweave.cli.parser import passes_arguments_on
from rackweave.cli.request import connect, default_project, given
from rackweave.documents.sending import body_of
from rackweave.domain.user_jobs.user_jobs import Resources
from rackweave.remote import Json, Remote

_where = in_panel("Where it runs")


@dataclass(frozen=True)
class Where:
    on: Annotated[
        str | None,
        _where(
            "Use this composition, and leave it.", metavar="NAME", autocompletion=names.compositions
        ),
    ] = None
    nodes: Annotated[int | None, _where("How many nodes, all alike.", metavar="N")] = None
    host: Annotated[str | None, _where("On this host.", autocompletion=names.hosts)] = None
    volume: Annotated[
        list[str] | None,
        _where("Mount it. Repeatable.", metavar="NAME[:rw]", autocompletion=names.volumes),
    ] = None
    profile: Profile = None
    fabric: InFabric = None
    allow_power_cycle: PowerCycle = None
    lease: Lease = None
    start: Start = None
    until: Until = None
    priority: Priority = None

    def as_fields(self) -> Json:
        return lease_fields(self.start, self.until, self.lease) | given(
            composition=self.on,
            node_count=self.nodes,
            host=self.host,
            volumes=volume_requests(self.volume),
            profile=self.profile,
            fabric=self.fabric,
            allow_power_cycle=self.allow_power_cycle,
            priority=self.priority,
        )


@passes_arguments_on
@expand_options
def run(
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="SCRIPT [ARGS]...", help="All after the script is passed to it."),
    ] = None,
    *,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="Read the job from a file. Flags win.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Default: the script's.")] = None,
    project: Annotated[
        str | None, typer.Option(help="If you are in several.", autocompletion=names.projects)
    ] = None,
    to: jobs.Output = None,
    overwrite: jobs.Overwrite = False,
    script: ScriptOptions,
    restarts: Annotated[
        int | None, script_option("After a lost device or agent. Default: 3.", metavar="N")
    ] = None,
    timeout: Annotated[
        int | None, times.length(help="End it after this long.", rich_help_panel="The script")
    ] = None,
    resume: Annotated[
        str | None,
        script_option("Start with this job's outputs.", metavar="JOB", autocompletion=names.jobs),
    ] = None,
    node: NodeOptions,
    where: Where,
    goal: GoalOptions,
    wait: Annotated[bool, typer.Option("--wait/--no-wait", help="Follow it to its end.")] = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Uploads the working folder, waits for nodes (one GPU by default), runs the script under
    torchrun, brings back what it writes to $RACKWEAVE_OUTPUT, and releases the nodes. It exits
    with the script's status. The job goes on if you close the terminal.
    """
    if not (command or file):
        raise typer.BadParameter("name a script, such as train.py, or a file with -f")
    if to and not wait:
        raise typer.BadParameter("--no-wait fetches nothing; give --output to `job fetch` later")
    document = documents.Document(file, JobFile) if file else None
    body = body_of(document) if document else {}
    folder = script.working_folder(file)
    if (in_file := body.pop("output", None)) and to is None:
        to = folder / Path(in_file).expanduser()
    if to:
        _require_writable(to)

    remote = connect()
    body = with_script(body, folder, command or [], script)
    body |= given(restarts=restarts, timeout_seconds=timeout or None, resume=resume)
    body = _with_nodes(remote, body, node, where)
    body |= given(name=name, project=project)
    body.setdefault("name", _name_after(body["script"]))
    body |= given(project=body.get("project") or _project(remote, body))
    body = with_advised_nodes(remote, body, goal)
    body["code"] = upload(remote, folder, body, body.get("project"), to)
    with files.with_error_location(document, body):
        job = remote.call("POST", "jobs", body=body)
    if wait:
        output.note(f"started {job['id']}. Ctrl-C leaves it running; `job cancel` ends it")
        jobs.see_through(remote, job, to, overwrite, wait_timeout, as_json)
    elif as_json:
        output.print_json(job)
    else:
        output.say(job["id"])


def _require_writable(to: Path) -> None:
    """Find out now, and not when the job has ended, that its outputs cannot go there."""
    existing = next(each for each in (to, *to.absolute().parents) if each.exists())
    if not existing.is_dir():
        raise typer.BadParameter(f"--output: {existing} is a file, not a folder")
    if not os.access(existing, os.W_OK):
        raise typer.BadParameter(f"--output: you may not write to {existing}")


def _with_nodes(remote: Remote, body: Json, node: NodeOptions, where: Where) -> Json:
    body = dict(body)
    if gpus := body.pop("gpus", None):
        body["devices"] = [{"kind": "gpu", "count": gpus}]
    if where.on:  # The flag takes the place of the nodes that a file asks for.
        body = {name: value for name, value in body.items() if name not in Resources.model_fields}
    if where.profile:
        body.pop("devices", None)
    body |= where.as_fields()
    if "composition" in body:
        if node != NodeOptions():
            raise typer.BadParameter("--on uses the composition as it is, so ask for no devices")
        return body
    if lines := body.get("devices"):
        start = {"devices": lines}
    elif "profile" in body:
        start = remote.call("GET", "profiles", body["profile"])["request"]
    else:
        body["devices"] = [] if node.device else [{"kind": "gpu", "count": 1}]
        start = {"devices": body["devices"]}
    return body | node.changes_to(start)


def _name_after(script: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", Path(script).stem).lstrip("._-")[:63] or "job"


def _project(remote: Remote, body: Json) -> str | None:
    """The upload comes first, and must be made in the project that the job will be in."""
    if "composition" in body:
        return str(remote.call("GET", "compositions", body["composition"])["project"])
    return default_project()
