"""People: the list, one person's page, and changing or ending their access."""

from typing import Any

from starlette.responses import Response

from rackweave.api.routes import access as token_routes
from rackweave.console.fields import Fields, validated
from rackweave.console.form_rows import FormRows
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.identity import handover, projects, users
from rackweave.control.logins import ssh_keys
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import Role
from rackweave.domain.identity.users import HandoverSpec, User, UserPage, UserSpec, UserUpdate

_PROJECTS = FormRows("projects", "project", ("project", "role"), required="project")

section = Section()


@section.get("/people")
async def listing(ctx: PageContext) -> Response:
    paging, project = ctx.paging(100, Order.OLDEST), ctx.fields.text("project")
    if (name := ctx.fields.text("name")) is None:
        found = await ctx.read_page(users.page, paging, project)
    else:
        person = await ctx.read_or_none(users.get, name)
        found = UserPage(items=[person] if person else [], next_cursor=None)
    return await ctx.page("people/list.html", 60, people=found)


@section.get("/people/new")
async def new(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    return await _show_form(ctx, None)


@section.post("/people/new")
async def create(ctx: PageContext) -> Response:
    with _PROJECTS.errors_by_row(ctx.fields):
        spec = validated(UserSpec, _access(ctx.fields) | ctx.fields.pick("name"))
        return go_to("people", (await ctx.write(users.create, spec)).id)


@section.get("/people/{user}")
async def show(ctx: PageContext, user: str) -> Response:
    work = await ctx.read(users.work, user)
    person, is_own = work.user, work.user.id == ctx.who.account_id
    values: dict[str, Any] = {"person": person, "holds": work.holds, "is_own": is_own}
    if is_own or ctx.is_admin:
        values["tokens"] = await token_routes.list_tokens(ctx, ctx.paging(20), person.id)
        values["keys"] = (await ctx.read(ssh_keys.page, person.id)).items
    # Someone in no project may not follow events, so their page cannot be live.
    return await ctx.page("people/one.html", 0 if ctx.is_in_no_project else 60, **values)


@section.get("/people/{user}/edit")
async def edit(ctx: PageContext, user: str) -> Response:
    ctx.who.require(Role.ADMIN)
    return await _show_form(ctx, await ctx.read(users.get, user))


@section.post("/people/{user}/edit")
async def update(ctx: PageContext, user: str) -> Response:
    with _PROJECTS.errors_by_row(ctx.fields):
        asked = validated(UserUpdate, _access(ctx.fields) | ctx.fields.pick("directory_account"))
        # These are removed only by an explicit None, so mark them as set.
        asked = asked.model_copy(update=asked.model_dump(include={"email", "directory_account"}))
        return go_to("people", (await ctx.write(users.update, user, asked)).id)


@section.get("/people/{user}/disable")
async def ask_to_disable(ctx: PageContext, user: str) -> Response:
    work = await ctx.read(users.preview_disabling, user)
    return await ctx.page("people/disable.html", refresh=0, person=work.user, work=work)


@section.post("/people/{user}/disable")
async def disable(ctx: PageContext, user: str) -> Response:
    return go_to("people", (await ctx.write(users.disable, user)).user.id)


@section.post("/people/{user}/enable")
async def enable(ctx: PageContext, user: str) -> Response:
    return go_to("people", (await ctx.write(users.enable, user)).id)


@section.get("/people/{user}/handover")
async def choose_work(ctx: PageContext, user: str) -> Response:
    held = await ctx.read(handover.held_by, user)
    known = await ctx.read(users.page, PageRequest(200))
    others = [each for each in known.items if each.name != held.owner and not each.disabled_at]
    receivers = UserPage(items=others, next_cursor=known.next_cursor)
    return await ctx.page("people/handover.html", refresh=0, held=held, receivers=receivers)


@section.post("/people/{user}/handover")
async def hand_over(ctx: PageContext, user: str) -> Response:
    fields = ctx.fields
    if not (work := fields.all("work")):  # To the use case, no list means everything.
        raise Refusal.of_field("work", "tick what is to be handed over")
    if fields.flag("to_project"):
        receiver: dict[str, Any] = {"to_project": True}
    elif not (receiver := fields.pick("to")):
        raise Refusal.of_field("to", "choose who is to have it")
    spec = validated(HandoverSpec, {"work": work, **receiver})
    return await ctx.page(
        "people/handed_over.html", done=await ctx.write(handover.hand_over, user, spec)
    )


async def _show_form(ctx: PageContext, person: User | None) -> Response:
    return await ctx.page(
        "people/form.html",
        refresh=0,
        person=person,
        projects=await ctx.read(projects.page, PageRequest(200)),
        rows=_PROJECTS.count(ctx.fields, len(person.projects) if person else 0),
    )


def _access(fields: Fields) -> dict[str, Any]:
    return fields.pick("email", "admin") | {"projects": _PROJECTS.items(fields)}
