"""The project commands, and usage."""

import re
from dataclasses import dataclass
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, InProject, expand_options, name_or_id, names, times
from rackweave.cli.options.owners import Whose
from rackweave.cli.output import exports
from rackweave.cli.output.exports import InFormat, ToFile
from rackweave.cli.request import connect, given
from rackweave.remote import Json

app = typer.Typer()

Existing = Annotated[str, name_or_id("project", names.projects)]


@dataclass(frozen=True)
class Limits:
    quota: Annotated[
        list[str] | None,
        typer.Option(
            "--quota",
            metavar="KIND[:MODEL]=N",
            help="The most that it may hold, as in gpu=8. `none` for N lifts it. Repeatable.",
        ),
    ] = None
    person_quota: Annotated[
        list[str] | None,
        typer.Option(
            "--person-quota",
            metavar="KIND[:MODEL]=N",
            help="Likewise, for what one person may hold in it.",
        ),
    ] = None
    volume_quota: Annotated[
        str | None, typer.Option(metavar="GIB", help="For its volumes together, or `none`.")
    ] = None
    longest_lease: Annotated[
        int | None, times.length(help="Such as 2d, or `none`. Also the default.")
    ] = None
    idle_limit: Annotated[
        int | None,
        times.length(help="Release a composition whose GPUs sit at 0% for this long, or `none`."),
    ] = None
    highest_priority: Annotated[int | None, typer.Option(help="That its members may ask for.")] = (
        None
    )
    drive_grace: Annotated[
        int | None,
        times.length(
            help="How long its drives are kept after a lease; 0 erases them. At first, 72h."
        ),
    ] = None

    def as_fields(self) -> Json:
        """The request's fields, except for the lists of quotas."""
        return given(
            longest_lease_seconds=self.longest_lease,
            idle_limit_seconds=self.idle_limit,
            highest_priority=self.highest_priority,
            drive_grace_seconds=self.drive_grace,
        ) | _volume_quota(self.volume_quota)

    def quota_fields(self, project: Json) -> Json:
        """The lists of quotas that were mentioned, each merged with the project's present one."""
        lists = [
            ("quotas", "--quota", self.quota),
            ("person_quotas", "--person-quota", self.person_quota),
        ]
        return {
            field: _merged(project.get(field, []), typed, flag)
            for field, flag, typed in lists
            if typed
        }


def _subject(quota: Json) -> str:
    return ":".join(filter(None, (quota["kind"], quota["model"])))


_PROJECT: output.Columns = {
    "name": "name",
    "quotas": lambda p: ", ".join(
        f"{_subject(q)} {q['used']} of {q['count']}" for q in p["quotas"]
    ),
    "for each person": lambda p: ", ".join(
        f"{_subject(q)} {q['count']}" + (f" (you hold {q['used']})" if q["used"] else "")
        for q in p["person_quotas"]
    ),
    "volumes": lambda p: (
        None
        if p["volume_quota_gib"] is None
        else f"{p['volume_gib']:,g} of {p['volume_quota_gib']:,g} GiB"
    ),
    "longest lease": output.duration("longest_lease_seconds"),
    "idle limit": output.duration("idle_limit_seconds"),
    "highest priority": "highest_priority",
    "drive grace": output.duration("drive_grace_seconds"),
    "created": output.local_time("created_at"),
    "id": "id",
}


def _merged(present: list[Json], typed: list[str], flag: str) -> list[Json]:
    quotas = {
        _subject(q).casefold(): {k: q[k] for k in ("kind", "model", "count")} for q in present
    }
    for text in typed:
        subject, _, count = (part.strip() for part in text.rpartition("="))
        kind, _, model = (part.strip() for part in subject.partition(":"))
        quota: Json = {"kind": kind, "model": model or None}
        key = _subject(quota).casefold()
        if kind and count.isdecimal():
            quotas[key] = {**quota, "count": int(count)}
        elif not kind or count.lower() != "none":
            raise typer.BadParameter(f"write {flag} gpu=8 or gpu:MODEL=4, not {text!r}")
        elif quotas.pop(key, None) is None:
            raise typer.BadParameter(f"there is no quota for {subject} to lift")
    return list(quotas.values())


def _volume_quota(text: str | None) -> Json:
    if text is None:
        return {}
    if not re.fullmatch(r"none|\d+(\.\d+)?", text := text.strip().lower()):
        raise typer.BadParameter("--volume-quota takes a number of GiB, or none")
    return {"volume_quota_gib": None if text == "none" else float(text)}


@app.command("create")
@expand_options
def create_project(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name for the project.")],
    limits: Limits,
    as_json: AsJson = False,
) -> None:
    """Create a project (for admins)."""
    body = given(name=name) | limits.quota_fields({}) | limits.as_fields()
    for field in ("longest_lease_seconds", "idle_limit_seconds"):
        if body.get(field) == 0:  # `none`, which a new project says by leaving the field out.
            del body[field]
    output.details(connect().call("POST", "projects", body=body), _PROJECT, as_json)


@app.command("set")
@expand_options
def set_limits(
    name: Existing,
    limits: Limits,
    as_json: AsJson = False,
) -> None:
    """Change a project's limits (for admins). Those that you do not mention stay as they are."""
    remote = connect()
    body = limits.as_fields()
    if limits.quota or limits.person_quota:
        body |= limits.quota_fields(remote.call("GET", "projects", name))
    if not body:
        raise typer.BadParameter("say what is to change, such as --quota gpu=8")
    output.details(remote.call("PATCH", "projects", name, body=body), _PROJECT, as_json)


@app.command("show")
def show_project(name: Existing, as_json: AsJson = False) -> None:
    """Show a project's limits, and how much of each quota it holds."""
    output.details(connect().call("GET", "projects", name), _PROJECT, as_json)


@app.command("list")
def list_projects(as_json: AsJson = False) -> None:
    """List projects."""
    output.table(connect().items("projects"), _PROJECT, as_json, "no projects")


@expand_options
def usage(
    whose: Whose,
    since: Annotated[
        str | None, times.moment(help="Such as 1 Mar, mon 9am, or 30d for so long ago.", past=True)
    ] = None,
    until: Annotated[
        str | None, times.moment(help="Likewise; a date is its start. Default: now.", past=True)
    ] = None,
    project: InProject = None,
    as_json: AsJson = False,
    chosen: InFormat = None,
    file: ToFile = None,
) -> None:
    only = {"since": since, "until": until, "project": project, "owner": whose.person}
    if chosen or file:
        chosen = chosen or (exports.Format.JSON if as_json else None)
        exports.export("usage", chosen, file, **only)
        return
    columns: output.Columns = {
        **output.fields("project", "owner", "kind", "model"),
        "device-hours": lambda usage: output.number(usage["device_hours"]),
    }
    items = connect().items("usage", **only)
    output.table(items, columns, as_json, "nothing was held in that period")
