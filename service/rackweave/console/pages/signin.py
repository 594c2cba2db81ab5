"""Approving `rackweave login`, making one-time links, and editing group mappings."""

from starlette.responses import Response

from rackweave.api.prefix import public_base
from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.identity import projects, users
from rackweave.control.signin import group_mappings, invitations, login_requests
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.identity.users import ME
from rackweave.domain.signin import GroupMappingSpec

section = Section()


@section.get("/approve")
async def ask_for_code(ctx: PageContext) -> Response:
    """The code must be typed. If a link could carry it, a stranger could send their own."""
    person = await ctx.read(users.get, ME) if ctx.who.is_person else None
    return await ctx.page("signin/enter_code.html", refresh=0, person=person)


@section.post("/approve")
async def approve(ctx: PageContext) -> Response:
    ctx.request.app.state.rate_limit.charge_sign_in(ctx.who.account_id)
    code = ctx.fields.text("code") or ""
    if (decision := ctx.fields.text("decision")) is None:
        login = await ctx.read(login_requests.find, code)
        return await ctx.page("signin/approve.html", login=login, code=code)
    login = await ctx.write(login_requests.decide, code, decision == "approve")
    return await ctx.page("signin/decided.html", login=login)


@section.post("/people/{user}/invite")
async def invite(ctx: PageContext, user: str) -> Response:
    invitation = await ctx.write(invitations.create, user, public_base(ctx.request))
    return await ctx.page("signin/link.html", invitation=invitation)


@section.get("/groups")
async def list_mappings(ctx: PageContext) -> Response:
    mappings = await ctx.read(group_mappings.page, ctx.paging(order=Order.OLDEST))
    known = await ctx.read(projects.page, PageRequest())
    issuer = ctx.service.settings.oidc_issuer
    return await ctx.page("signin/groups.html", mappings=mappings, projects=known, issuer=issuer)


@section.post("/groups")
async def map_group(ctx: PageContext) -> Response:
    spec = validated(GroupMappingSpec, ctx.fields.pick("group", "role", "project"))
    await ctx.write(group_mappings.put, spec)
    return go_to("groups")


@section.get("/groups/{mapping}/remove")
async def ask_to_unmap(ctx: PageContext, mapping: str) -> Response:
    found, people = await ctx.read(group_mappings.with_people, mapping)
    return await ctx.page("signin/unmap.html", refresh=0, mapping=found, people=people)


@section.post("/groups/{mapping}/remove")
async def unmap(ctx: PageContext, mapping: str) -> Response:
    await ctx.write(group_mappings.remove, mapping)
    return go_to("groups")
