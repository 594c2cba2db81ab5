"""Tokens: all of them for admins, and their own for people."""

from starlette.responses import Response

from rackweave.api.routes import access as routes
from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.identity import projects, revocation, tokens, users
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import Role
from rackweave.domain.identity.tokens import TokenPage, TokenSpec

section = Section()


@section.get("/tokens")
async def listing(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    if (name := ctx.fields.text("name")) is None:
        found = await routes.list_tokens(ctx, ctx.paging())
    else:
        token = await ctx.read_or_none(tokens.get, name)
        found = TokenPage(items=[token] if token else [], next_cursor=None)
    suspended = len(await ctx.read(tokens.suspended))
    return await ctx.page("tokens/list.html", tokens=found, suspended=suspended)


@section.get("/tokens/new")
async def new(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    known = await ctx.read(projects.page, PageRequest())
    return await ctx.page("tokens/new.html", refresh=0, projects=known)


@section.post("/tokens/new")
async def create(ctx: PageContext) -> Response:
    return await _issue(ctx, ctx.fields.pick("name", "role", "project", "host", "fabric"))


@section.get("/people/{user}/tokens/new")
async def new_for_a_person(ctx: PageContext, user: str) -> Response:
    person = await ctx.read(users.get, user)
    if person.id != ctx.who.account_id:
        ctx.who.require(Role.ADMIN)
    return await ctx.page("tokens/personal.html", refresh=0, person=person)


@section.post("/people/{user}/tokens/new")
async def create_for_a_person(ctx: PageContext, user: str) -> Response:
    return await _issue(ctx, ctx.fields.pick("name") | {"user": user})


async def _issue(ctx: PageContext, given: dict[str, str]) -> Response:
    spec = validated(TokenSpec, {**given, "expires_at": ctx.fields.moment("expires_at")})
    # We do not redirect, because that would put the secret in an address or a cookie.
    return await ctx.page("tokens/issued.html", token=await ctx.write(tokens.create, spec))


@section.get("/tokens/{token}/revoke")
async def ask_to_revoke(ctx: PageContext, token: str) -> Response:
    found = await ctx.read(revocation.preview, token)
    return await ctx.page("tokens/revoke.html", refresh=0, token=found)


@section.post("/tokens/{token}/revoke")
async def revoke(ctx: PageContext, token: str) -> Response:
    revoked = await routes.revoke_token(token, ctx)
    if revoked.id == ctx.who.credential.token_id:
        return go_to("sign-in")
    if revoked.cancelled or revoked.holds:
        return await ctx.page("tokens/revoke.html", token=revoked)
    return go_to("people", revoked.user) if revoked.user else go_to("tokens")


@section.post("/tokens/{token}/confirm")
async def confirm(ctx: PageContext, token: str) -> Response:
    await ctx.write(tokens.confirm, token)
    return go_to("tokens")


@section.get("/tokens/confirm")
async def ask_to_confirm_all(ctx: PageContext) -> Response:
    suspended = await ctx.read(tokens.suspended)
    return await ctx.page("tokens/confirm.html", refresh=0, suspended=suspended)


@section.post("/tokens/confirm")
async def confirm_all(ctx: PageContext) -> Response:
    await ctx.write(tokens.confirm_all)
    return go_to("tokens")
