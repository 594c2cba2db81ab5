"""Use cases for notification routes, which only admins may see or change."""

from collections.abc import Iterator
from contextlib import contextmanager

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.notifications import deliveries, messages, route_secrets, urls
from rackweave.control.notifications.attempts import Envelope
from rackweave.control.notifications.route_secrets import RouteSecrets
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.notifications.kinds import RouteType
from rackweave.domain.notifications.messages import Delivery, DeliveryPage
from rackweave.domain.notifications.routes import (
    NewNotificationRoute,
    NotificationRoute,
    NotificationRoutePage,
    NotificationRouteSpec,
    NotificationRouteUpdate,
    RouteState,
    RouteTest,
    RouteTestSpec,
)
from rackweave.store.outbox import NOTIFICATIONS
from rackweave.store.records.notifications import RouteRecord
from rackweave.store.transaction import Stale, Tx

_MOST_ROUTES = 200


def create(
    tx: Tx, who: Principal, spec: NotificationRouteSpec, secrets: RouteSecrets
) -> NewNotificationRoute:
    who.require(Role.ADMIN)
    if store.notification_routes.named(tx, spec.name):
        raise Refusal.of_field("name", f"route '{spec.name}' exists", Code.NAME_TAKEN)
    if store.notification_routes.count(tx) >= _MOST_ROUTES:
        raise Refusal(Code.IN_USE, f"there are {_MOST_ROUTES} routes already; remove one")
    project = lookup.project_for_people(tx, who, spec.project) if spec.project else None
    needs_secret = spec.type is RouteType.WEBHOOK and spec.secret is None
    new_secret = route_secrets.new_signing_secret() if needs_secret else None
    secret = spec.secret or new_secret
    route = RouteRecord(
        id=new_id("rte"),
        name=spec.name,
        type=spec.type,
        project_id=project.id if project else None,
        project=project.name if project else None,
        url=_url_to_store(spec.type, spec.url, secrets),
        secret=secret and _secret_to_store(spec.type, secret, secrets),
        muted=sorted(set(spec.muted)),
        enabled=spec.enabled,
        created_by=who.name,
        created_at=tx.now,
        updated_at=tx.now,
    )
    store.notification_routes.save(tx, route)
    events.record(tx, who, "notification_route.created", route, f"added, of type {route.type}")
    tx.announce(NOTIFICATIONS)
    return NewNotificationRoute(**dict(_view(route)), secret=new_secret)


def update(
    tx: Tx, who: Principal, reference: str, asked: NotificationRouteUpdate, secrets: RouteSecrets
) -> NotificationRoute:
    route = lock(tx, who, reference)
    if asked.url is not None:
        route.url = _url_to_store(route.type, asked.url, secrets)
    if asked.secret is not None:
        route.secret = _secret_to_store(route.type, asked.secret, secrets)
    if asked.muted is not None:
        route.muted = sorted(set(asked.muted))
    if asked.enabled is not None:
        route.enabled = asked.enabled
    if changed := route.changes(NotificationRouteUpdate.model_fields):
        route.updated_at = tx.now
        store.notification_routes.save(tx, route)
        events.record(tx, who, "notification_route.updated", route, f"changed {', '.join(changed)}")
        _retry_now(tx, route)
    return _view(route)


def _url_to_store(route_type: RouteType, given: str, secrets: RouteSecrets) -> str:
    with _blaming("url"):
        url = urls.check(route_type, secrets.look_up(given := given.strip()))
        holds_no_secret = route_type is RouteType.EMAIL and url.password is None
        return given if holds_no_secret else secrets.protect(given)


def _secret_to_store(route_type: RouteType, given: str, secrets: RouteSecrets) -> str:
    with _blaming("secret"):
        if route_type is not RouteType.WEBHOOK:
            raise ValueError("only a webhook has one; a mail server's password goes in the URL")
        route_secrets.signing_key(secrets.look_up(given := given.strip()))
        return secrets.protect(given)


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Refusal.of_field(field, str(error)) from None


def _retry_now(tx: Tx, route: RouteRecord) -> None:
    store.deliveries.make_due(tx, route.id)
    tx.announce(NOTIFICATIONS)


def remove(tx: Tx, who: Principal, reference: str) -> None:
    route = lock(tx, who, reference)
    store.notification_routes.delete(tx, route)
    events.record(tx, who, "notification_route.removed", route, "removed")


def get(tx: Tx, who: Principal, reference: str) -> NotificationRoute:
    return _view(_find(tx, who, reference))


def page(tx: Tx, who: Principal, request: PageRequest) -> NotificationRoutePage:
    who.require(Role.ADMIN)
    found, cursor = store.notification_routes.page(tx, request)
    return NotificationRoutePage(items=[_view(route) for route in found], next_cursor=cursor)


def page_of_deliveries(tx: Tx, who: Principal, request: PageRequest, route: str) -> DeliveryPage:
    found, cursor = store.deliveries.page(tx, request, _find(tx, who, route).id)
    items = [Delivery(**vars(d), kind=d.message.kind, title=d.message.title) for d in found]
    return DeliveryPage(items=items, next_cursor=cursor)


def prepare_test(tx: Tx, who: Principal, reference: str, spec: RouteTestSpec) -> Envelope:
    route, address = _find(tx, who, reference), spec.to
    if route.type is RouteType.EMAIL:
        if not (address := address or store.accounts.get(tx, who.account_id).email):
            raise Refusal.of_field("to", f"required, since {who.name} has no e-mail address")
    elif address is not None:
        raise Refusal.of_field("to", "only an e-mail route takes an address")
    return Envelope(route, messages.for_a_test(tx.now, who, route.name), address)


def record_test(tx: Tx, who: Principal, route_id: str, error: str | None) -> RouteTest:
    route = lock(tx, who, route_id)
    deliveries.update_health(tx, route, error)
    outcome = "it was not delivered" if error else "it was delivered"
    events.record(tx, who, "notification_route.tested", route, f"sent a test, and {outcome}")
    if error is None:
        _retry_now(tx, route)
    return RouteTest(delivered=error is None, error=error)


def _find(tx: Tx, who: Principal, reference: str) -> RouteRecord:
    who.require(Role.ADMIN)
    return lookup.notification_route(tx, reference)


def lock(tx: Tx, who: Principal, reference: str) -> RouteRecord:
    if route := store.notification_routes.lock(tx, _find(tx, who, reference).id):
        return route
    raise Stale("the route was removed")


def _view(route: RouteRecord) -> NotificationRoute:
    health = RouteState.FAILING if route.error else RouteState.OK
    derived = {
        "state": health if route.enabled else RouteState.DISABLED,
        "url_reference": route.url if route_secrets.is_reference(route.url) else None,
    }
    return NotificationRoute.model_validate(vars(route) | derived)
