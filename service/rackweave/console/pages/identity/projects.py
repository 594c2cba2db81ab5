"""Projects, their limits and their usage."""

from datetime import datetime, time, timedelta
from typing import Any

from starlette.responses import Response

from rackweave.console import filters
from rackweave.console.fields import Fields, validated
from rackweave.console.form_rows import FormRows
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.identity import projects, users
from rackweave.domain.common.pages import Order
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Role
from rackweave.domain.identity.projects import Project, ProjectSpec, ProjectUpdate, UsagePage
from rackweave.domain.inventory.inventory import DeviceKind

_DEFAULT_DAYS = 30
_QUOTAS = FormRows("quotas", "quota", ("kind", "model", "count"), required="count")
_PERSON_QUOTAS = FormRows("person_quotas", "quota for each person", _QUOTAS.parts, required="count")
_KINDS = [(kind, filters.plural(kind)) for kind in DeviceKind]

section = Section()


@section.get("/projects")
async def listing(ctx: PageContext) -> Response:
    found = await ctx.read(projects.page, ctx.paging(24, Order.OLDEST))
    return await ctx.page("projects/list.html", 60, projects=found, **await _usage(ctx, None))


@section.get("/projects/new")
async def new(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    return await ctx.page("projects/new.html", refresh=0, **_form(ctx, None))


@section.post("/projects/new")
async def create(ctx: PageContext) -> Response:
    with _QUOTAS.errors_by_row(ctx.fields), _PERSON_QUOTAS.errors_by_row(ctx.fields):
        spec = validated(ProjectSpec, _limits(ctx.fields) | ctx.fields.pick("name"))
        return go_to("projects", (await ctx.write(projects.create, spec)).id)


@section.get("/projects/{project}")
async def show(ctx: PageContext, project: str) -> Response:
    found = await ctx.read(projects.get, project)
    values = _form(ctx, found) | await _usage(ctx, found.id)
    values["members"] = await ctx.read(users.page, ctx.paging(50, Order.OLDEST), found.id)
    return await ctx.page("projects/one.html", 60, project=found, **values)


@section.post("/projects/{project}")
async def update(ctx: PageContext, project: str) -> Response:
    with _QUOTAS.errors_by_row(ctx.fields), _PERSON_QUOTAS.errors_by_row(ctx.fields):
        no_limits = {"longest_lease_seconds": 0, "idle_limit_seconds": 0, "highest_priority": 0}
        asked = validated(ProjectUpdate, no_limits | _limits(ctx.fields))
        # The volume quota is removed only by an explicit None, so mark the field as set.
        asked = asked.model_copy(update={"volume_quota_gib": asked.volume_quota_gib})
        return go_to("projects", (await ctx.write(projects.update, project, asked)).id)


async def _usage(ctx: PageContext, project: str | None) -> dict[str, Any]:
    now = datetime.now(filters.zone.get())
    first_day = now.date() - timedelta(days=_DEFAULT_DAYS - 1)
    since, until = datetime.combine(first_day, time(), now.tzinfo), None
    try:
        since = ctx.fields.moment("from", past=True) or since
        last = ctx.fields.moment("to", past=True, whole_day=True)
        if last and last < since:
            raise Refusal.of_field("to", f"must not be before {filters.local(since)}")
        until = last if last and last < now else None
        paging = ctx.paging(100, Order.OLDEST, "usage")
        usage = await ctx.read(projects.usage, paging, project, since, until, ctx.owner)
    except Refusal as refusal:
        if refusal.code not in (Code.INVALID_REQUEST, Code.NOT_FOUND):
            raise
        ctx.refusal, usage = refusal, UsagePage(items=[], next_cursor=None)
    period = {"since": since.isoformat(), "until": until and until.isoformat(), "project": project}
    period["owner"] = ctx.owner
    return {"usage": usage, "period": period, "since": since, "until": until}


def _form(ctx: PageContext, project: Project | None) -> dict[str, Any]:
    stored = (project.quotas, project.person_quotas) if project else ((), ())
    return {
        "rows": _QUOTAS.count(ctx.fields, len(stored[0])),
        "person_rows": _PERSON_QUOTAS.count(ctx.fields, len(stored[1])),
        "kinds": _KINDS,
    }


def _limits(fields: Fields) -> dict[str, Any]:
    lengths = {n: fields.seconds(n) for n in ("longest_lease_seconds", "idle_limit_seconds")}
    given = fields.pick("highest_priority", "volume_quota_gib")
    given["drive_grace_seconds"] = fields.seconds("drive_grace_seconds")
    given |= {rows.name: rows.items(fields) for rows in (_QUOTAS, _PERSON_QUOTAS)}
    return given | {name: seconds for name, seconds in lengths.items() if seconds}
