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
from rackweave.cli.commands.user_jobs import jobs, working_folder
from rackweave.cli.commands.user_jobs.job_file import JobFile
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
from rackweave.domain.user_jobs.user_jobs import Resources, is_variable_name
from rackweave.remote import Json, Remote

_script, _where = in_panel("The script"), in_panel("Where it runs")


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


@dataclass(frozen=True)
class ScriptOptions:
    folder: Annotated[
        Path | None,
        _script("The folder to upload. Default: this one.", exists=True, file_okay=False),
    ] = None
    requirements: Annotated[
        Path | None,
        _script("What to install. Default: the nearest requirements.txt or pyproject.toml."),
    ] = None
    no_install: Annotated[
        bool, _script("Install nothing, and use the host's own PyTorch.", "--no-install")
    ] = False
    image: Annotated[
        str | None,
        _script("Run in this Apptainer image: docker://..., or a .sif file's path on the node."),
    ] = None
    env: Annotated[
        list[str] | None, _script("Set a variable. Repeatable.", metavar="NAME[=VALUE]")
    ] = None
    secret: Annotated[
        list[str] | None,
        _script("Pass on a variable of yours, and mask it in the log. Repeatable.", metavar="NAME"),
    ] = None
    restarts: Annotated[
        int | None, _script("After a lost device or agent. Default: 3.", metavar="N")
    ] = None
    timeout: Annotated[
        int | None, times.length(help="End it after this long.", rich_help_panel="The script")
    ] = None
    resume: Annotated[
        str | None,
        _script("Start with this job's outputs.", metavar="JOB", autocompletion=names.jobs),
    ] = None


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
    body = files.body_of(document) if document else {}
    folder = (script.folder or (file.expanduser().parent if file else Path())).resolve()
    if (in_file := body.pop("output", None)) and to is None:
        to = folder / Path(in_file).expanduser()
    if to and to.exists() and not to.is_dir():
        raise typer.BadParameter(f"--output {to} is a file, not a folder")

    remote = connect()
    body = _with_program(body, folder, command or [], script)
    body = _with_nodes(remote, body, node, where)
    body |= given(name=name, project=project)
    body.setdefault("name", _name_after(body["script"]))
    body |= given(project=body.get("project") or _project(remote, body))
    body = with_advised_nodes(remote, body, goal)
    needed = [folder / body[field] for field in ("script", "requirements") if body.get(field)]
    chosen = working_folder.choose(folder, needed, _earlier_outputs(folder, to, needed))
    body["code"] = working_folder.upload(remote, folder, chosen, body.get("project"))
    with files.with_error_location(document, body):
        job = remote.call("POST", "jobs", body=body)
    if wait:
        output.note(f"started {job['id']}. Ctrl-C leaves it running; `job cancel` ends it")
        jobs.see_through(remote, job, to, overwrite, wait_timeout, as_json)
    elif as_json:
        output.print_json(job)
    else:
        output.say(job["id"])


def _with_program(body: Json, folder: Path, command: list[str], options: ScriptOptions) -> Json:
    if options.requirements and options.no_install:
        raise typer.BadParameter("give either --requirements or --no-install")
    body = dict(body)
    if command:
        typed = Path(command[0])
        script = typed if typed.exists() else folder / typed
        body["arguments"] = command[1:]
    else:
        script = folder / body["script"]
    body["script"] = _within(folder, script)

    # A flag for either kind of environment takes the place of the file's.
    from_file, image = body.pop("requirements", None), body.pop("image", None)
    if options.image or options.requirements:
        from_file, image = None, options.image
    requirements = options.requirements or (from_file and folder / from_file)
    if options.no_install:
        requirements = None
    elif requirements is None and image is None:
        requirements = working_folder.find_requirements(folder, script.resolve())
    return body | given(
        requirements=requirements and _within(folder, requirements),
        image=image,
        env=body.get("env", {}) | _variables(options.env or []),
        secrets=_secrets([*body.get("secrets", ()), *(options.secret or ())]),
        restarts=options.restarts,
        timeout_seconds=options.timeout or None,
        resume=options.resume,
    )


def _within(folder: Path, file: Path) -> str:
    if not file.is_file():
        hint = "; leave out the interpreter" if file.name in ("python", "torchrun") else ""
        raise typer.BadParameter(f"there is no file {file}{hint}")
    if not (real := file.resolve()).is_relative_to(folder):
        raise typer.BadParameter(f"{file} is not in the folder that is uploaded, {folder}")
    return real.relative_to(folder).as_posix()


def _variables(typed: list[str]) -> dict[str, str]:
    """Read `NAME=VALUE`, and `NAME` alone for the value that it has in this environment."""
    found = {}
    for name, equals, value in (text.partition("=") for text in typed):
        if not (equals or name in os.environ):
            raise typer.BadParameter(f"--env {name}: no such variable is set here; export it")
        found[name] = value if equals else os.environ[name]
    return found


def _secrets(typed: list[str]) -> dict[str, str]:
    """Like `_variables`, but an error repeats nothing that was typed, which may be the value."""
    for number, text in enumerate(typed, start=1):
        name, _, value = text.partition("=")
        # A value in base64 can end with `=`, and must not pass as NAME=VALUE.
        if not (is_variable_name(name) and (value.strip("=") or name in os.environ)):
            raise typer.BadParameter(
                f"secret {number} of {len(typed)} names no variable that is set here. Export it, "
                "and give its name and not its value: --secret HF_TOKEN, with no $"
            )
    return _variables(typed)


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
        return body | node.changes_to({"devices": []})  # The server refuses any that were given.
    if lines := body.get("devices"):
        start = {"devices": [{"kind": None, "device": None, **line} for line in lines]}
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


def _earlier_outputs(folder: Path, to: Path | None, needed: list[Path]) -> list[Path]:
    """The output folder, if it lies in the working folder and so would be uploaded."""
    if to is None or not to.is_dir() or not (real := to.resolve()).is_relative_to(folder):
        return []
    if any(path.is_relative_to(real) for path in needed):
        return []
    output.note(f"{to} is not uploaded, since it is the output folder")
    return [real]
