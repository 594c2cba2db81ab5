"""Notification routes, for admins, and each person's own choice of mail."""

from starlette.responses import Response

from rackweave.api.routes import notifications as api
from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.identity import projects
from rackweave.control.notifications import mail_settings, routes
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.identity.access import Role
from rackweave.domain.notifications.kinds import OCCASIONS, NotificationKind
from rackweave.domain.notifications.routes import (
    MailSettingsUpdate,
    NotificationRouteSpec,
    NotificationRouteUpdate,
    RouteTest,
    RouteTestSpec,
)

section = Section()


def _unticked(ctx: PageContext) -> list[NotificationKind]:
    return [kind for kind in NotificationKind if not ctx.fields.flag(f"send_{kind}")]


@section.get("/notifications")
async def listing(ctx: PageContext) -> Response:
    found = await ctx.read(routes.page, ctx.paging(order=Order.OLDEST))
    return await ctx.page("notifications/list.html", routes=found)


@section.get("/notifications/new")
async def new(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    known = await ctx.read(projects.page, PageRequest())
    return await ctx.page("notifications/new.html", refresh=0, projects=known)


@section.post("/notifications/new")
async def create(ctx: PageContext) -> Response:
    fields = ctx.fields.pick("name", "type", "url", "secret", "project")
    route = await api.create_notification_route(validated(NotificationRouteSpec, fields), ctx)
    if route.secret:  # We do not redirect, because that would put the secret in an address.
        return await ctx.page("notifications/added.html", route=route)
    return go_to("notifications", route.id)


@section.get("/notifications/{route}")
@section.get("/notifications/{route}/test")
async def one(ctx: PageContext, route: str, outcome: RouteTest | None = None) -> Response:
    return await ctx.page(
        "notifications/one.html",
        route=await ctx.read(routes.get, route),
        deliveries=await ctx.read(routes.page_of_deliveries, ctx.paging(20), route),
        occasions=OCCASIONS,
        outcome=outcome,
    )


@section.post("/notifications/{route}")
async def update(ctx: PageContext, route: str) -> Response:
    fields = ctx.fields.pick("url", "secret")
    fields |= {"muted": _unticked(ctx), "enabled": ctx.fields.flag("enabled")}
    asked = validated(NotificationRouteUpdate, fields)
    await ctx.write(routes.update, route, asked, ctx.service.sender.secrets)
    return go_to("notifications", route)


@section.post("/notifications/{route}/test")
async def send_test(ctx: PageContext, route: str) -> Response:
    spec = validated(RouteTestSpec, ctx.fields.pick("to"))
    return await one(ctx, route, await api.try_notification_route(route, ctx, spec))


@section.get("/notifications/{route}/remove")
async def ask_to_remove(ctx: PageContext, route: str) -> Response:
    found = await ctx.read(routes.get, route)
    return await ctx.page("notifications/remove.html", refresh=0, route=found)


@section.post("/notifications/{route}/remove")
async def remove(ctx: PageContext, route: str) -> Response:
    await ctx.write(routes.remove, route)
    return go_to("notifications")


@section.get("/people/{user}/mail")
async def mail(ctx: PageContext, user: str) -> Response:
    found = await ctx.read(mail_settings.get, user)
    return await ctx.page("notifications/mail.html", refresh=0, mail=found, occasions=OCCASIONS)


@section.post("/people/{user}/mail")
async def update_mail(ctx: PageContext, user: str) -> Response:
    muted = _unticked(ctx)
    asked = MailSettingsUpdate(mute=muted, unmute=[k for k in NotificationKind if k not in muted])
    await ctx.write(mail_settings.update, user, asked)
    return go_to("people", user, "mail", saved=1)
