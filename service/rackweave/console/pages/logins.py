"""Logins: a person's SSH keys, sharing a composition, and its scratch drive."""

from starlette.responses import Response

from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import compositions
from rackweave.control.identity import users
from rackweave.control.logins import logins, ssh_keys
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import WRITERS
from rackweave.domain.identity.users import UserPage
from rackweave.domain.logins.ssh_keys import SshKeySpec

section = Section()


@section.get("/people/{user}/ssh-keys/new")
async def new_key(ctx: PageContext, user: str) -> Response:
    await ctx.read(ssh_keys.page, user)  # Refuses those who may not add one.
    return await ctx.page("logins/new_key.html", 0, person=await ctx.read(users.get, user))


@section.post("/people/{user}/ssh-keys/new")
async def add_key(ctx: PageContext, user: str) -> Response:
    spec = validated(SshKeySpec, ctx.fields.pick("public_key", "name"))
    await ctx.write(ssh_keys.add, user, spec)
    return go_to("people", user)


@section.get("/people/{user}/ssh-keys/{key}/remove")
async def ask_to_remove_key(ctx: PageContext, user: str, key: str) -> Response:
    found, person = await ctx.read(ssh_keys.get, user, key), await ctx.read(users.get, user)
    return await ctx.page("logins/remove_key.html", 0, person=person, key=found)


@section.post("/people/{user}/ssh-keys/{key}/remove")
async def remove_key(ctx: PageContext, user: str, key: str) -> Response:
    await ctx.write(ssh_keys.remove, user, key)
    return go_to("people", user)


@section.get("/compositions/{composition}/share")
async def choose_person(ctx: PageContext, composition: str) -> Response:
    ctx.who.require(*WRITERS)
    found = await ctx.read(compositions.get, composition)
    ctx.require_unfinished(found, found.name)
    known = await ctx.read(users.page, PageRequest(200), found.project)
    admitted = {found.owner, *found.shared_with}
    others = [each for each in known.items if each.name not in admitted and not each.disabled_at]
    people = UserPage(items=others, next_cursor=known.next_cursor)
    return await ctx.page("logins/share.html", 0, composition=found, people=people)


@section.post("/compositions/{composition}/share")
async def share(ctx: PageContext, composition: str) -> Response:
    if (user := ctx.fields.text("user")) is None:
        raise Refusal.of_field("user", "choose whom to share it with")
    return go_to("compositions", (await ctx.write(logins.share, composition, user)).id)


@section.get("/compositions/{composition}/unshare/{user}")
async def ask_to_unshare(ctx: PageContext, composition: str, user: str) -> Response:
    ctx.who.require(*WRITERS)
    found = await ctx.read(compositions.get, composition)
    return await ctx.page("logins/unshare.html", 0, composition=found, user=user)


@section.post("/compositions/{composition}/unshare/{user}")
async def unshare(ctx: PageContext, composition: str, user: str) -> Response:
    return go_to("compositions", (await ctx.write(logins.unshare, composition, user)).id)


@section.post("/compositions/{composition}/scratch")
async def set_scratch(ctx: PageContext, composition: str) -> Response:
    changed = await ctx.write(logins.set_scratch, composition, ctx.fields.flag("mount"))
    return go_to("compositions", changed.id)
