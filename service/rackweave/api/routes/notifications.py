import asyncio
from typing import Annotated

from fastapi import Path

from rackweave.api import routing
from rackweave.api.call import Caller, Paging, PostCaller, errors
from rackweave.api.etags import IfMatch
from rackweave.api.routes.users import UserRef
from rackweave.control.notifications import mail_settings, routes
from rackweave.domain.errors import Code
from rackweave.domain.notifications.messages import DeliveryPage
from rackweave.domain.notifications.routes import (
    MailSettings,
    MailSettingsUpdate,
    NewNotificationRoute,
    NotificationRoute,
    NotificationRoutePage,
    NotificationRouteSpec,
    NotificationRouteUpdate,
    RouteTest,
    RouteTestSpec,
)

router = routing.router("notifications")

RouteRef = Annotated[str, Path(description="A route's name or id.", examples=["mail"])]

_PLAIN_TEST = RouteTestSpec()


@router.post(
    "/notification-routes",
    status_code=201,
    openapi_extra=errors(Code.NOT_FOUND, Code.NAME_TAKEN, Code.IN_USE),
)
async def create_notification_route(
    spec: NotificationRouteSpec, call: PostCaller
) -> NewNotificationRoute:
    """Add a mail server, a Slack channel or a webhook to send notifications to. For admins."""
    call.body_is_secret = True
    return await call.once(NewNotificationRoute, routes.create, spec, call.service.sender.secrets)


@router.get("/notification-routes")
async def list_notification_routes(call: Caller, paging: Paging) -> NotificationRoutePage:
    """List notification routes. For admins."""
    return await call.read(routes.page, paging)


@router.get("/notification-routes/{route}")
async def get_notification_route(route: RouteRef, call: Caller) -> NotificationRoute:
    """Read a notification route. For admins."""
    return await call.read(routes.get, route)


@router.patch("/notification-routes/{route}")
async def update_notification_route(
    route: RouteRef, update: NotificationRouteUpdate, call: Caller, if_match: IfMatch
) -> NotificationRoute:
    """Change a route, and try its pending messages again at once. For admins."""
    secrets = call.service.sender.secrets
    return await call.write(if_match.guard(routes.update), route, update, secrets)


@router.delete("/notification-routes/{route}", status_code=204)
async def remove_notification_route(route: RouteRef, call: Caller, if_match: IfMatch) -> None:
    """Remove a route, with its pending messages and its history. For admins."""
    await call.write(if_match.guard(routes.remove), route)


@router.get("/notification-routes/{route}/deliveries")
async def list_deliveries(route: RouteRef, call: Caller, paging: Paging) -> DeliveryPage:
    """List a route's messages, and what became of each. For admins."""
    return await call.read(routes.page_of_deliveries, paging, route)


@router.post("/notification-routes/{route}/test")
async def try_notification_route(
    route: RouteRef, call: PostCaller, spec: RouteTestSpec = _PLAIN_TEST
) -> RouteTest:
    """Send a test message, and answer with the outcome within 30 seconds. For admins."""
    if earlier := await call.earlier_reply(RouteTest):
        return earlier
    envelope = await call.read(routes.prepare_test, route, spec)
    attempt = call.service.sender.attempt(envelope)
    while not attempt.has_ended(is_stopping=call.service.signals.closed):
        await asyncio.sleep(0.02)
    return await call.once(RouteTest, routes.record_test, envelope.route.id, attempt.error)


@router.get("/users/{user}/mail")
async def get_mail_settings(user: UserRef, call: Caller) -> MailSettings:
    """Read which kinds of mail a person has turned off. For that person, and admins."""
    return await call.read(mail_settings.get, user)


@router.post("/users/{user}/mail")
async def update_mail_settings(
    user: UserRef, update: MailSettingsUpdate, call: PostCaller
) -> MailSettings:
    """Turn kinds of mail off or on. For that person, and admins."""
    return await call.once(MailSettings, mail_settings.update, user, update)
