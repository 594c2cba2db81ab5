"""Taking messages from the outbox, and recording what became of them."""

from datetime import datetime, timedelta
from typing import NamedTuple

from rackweave import store
from rackweave.control.identity import access
from rackweave.control.notifications import attempts
from rackweave.control.notifications.attempts import Envelope
from rackweave.domain.identity.access import Role
from rackweave.domain.notifications.kinds import NotificationKind
from rackweave.domain.notifications.messages import DeliveryState, Message
from rackweave.domain.states import CompositionState, DeviceState, can_move
from rackweave.store.records.identity import AccountRecord
from rackweave.store.records.notifications import DeliveryRecord, RouteRecord
from rackweave.store.transaction import Tx

_GIVE_UP_AFTER = timedelta(hours=24)
_LONGEST_BACKOFF_SECONDS = 300
# Longer than an attempt, so a claim runs out only if its server has died or lost the database.
_CLAIM = timedelta(seconds=2 * attempts.LONGEST_SECONDS)


class Claim(NamedTuple):
    delivery: DeliveryRecord
    envelope: Envelope | None
    """None if the message was not to be sent any more."""


def claim_next(tx: Tx, route_id: str) -> Claim | None:
    """Take a route's next message for this server to send. None if it has none that is due."""
    route = store.notification_routes.lock(tx, route_id)
    if route is None or (delivery := store.deliveries.next_due(tx, route_id)) is None:
        return None
    person = store.accounts.person(tx, delivery.user) if delivery.user else None
    message, envelope = delivery.message, None
    if why := _why_unwanted(tx, route, person, message) or _why_outdated(tx, message):
        delivery.end(tx.now, DeliveryState.WITHDRAWN, why)
    elif tx.now - delivery.created_at > _GIVE_UP_AFTER:
        why = f"given up after 24 hours: {delivery.reason or 'no server was running'}"
        delivery.end(tx.now, DeliveryState.FAILED, why)
    else:
        delivery.attempts, delivery.claimed_until = delivery.attempts + 1, tx.now + _CLAIM
        envelope = Envelope(route, message, person.email if person else None)
    store.deliveries.save(tx, delivery)
    return Claim(delivery, envelope)


def _why_unwanted(
    tx: Tx, route: RouteRecord, person: AccountRecord | None, message: Message
) -> str | None:
    if not route.enabled:
        return "the route was disabled"
    if message.kind in route.muted:
        return "the route mutes this kind"
    if person is None:
        return None
    if message.project_id is None and person.role is not Role.ADMIN:
        return f"{person.name} is no longer an admin"
    if message.project_id is None and person.admin_from_provider and person.must_sign_in(tx.now):
        return f"the identity provider has yet to confirm that {person.name} is still an admin"
    if message.kind in (person.muted_mail or ()):
        return f"{person.name} has muted this kind"
    if person.email is None:
        return f"{person.name} has no e-mail address"
    return access.why_barred(tx, person, message.project_id or "")


def _why_outdated(tx: Tx, message: Message) -> str | None:
    """Why a warning no longer holds. Checking here spares each renewal and release a statement."""
    if message.kind is NotificationKind.EXPIRING and not _is_still_due(tx, message):
        return "the composition was renewed, used, released, handed over or warned of again"
    if message.drive_ids:
        drives = store.devices.by_ids(tx, message.drive_ids)
        if not any(d.state is DeviceState.KEPT and not d.erase_warning_at for d in drives):
            return "the drives were taken back, erased or given more time"
    return None


def _is_still_due(tx: Tx, warning: Message) -> bool:
    found = store.compositions.live_named(tx, warning.subject_id or "", None)
    if not (found and can_move(found[0].state, CompositionState.RELEASING)):
        return False
    if found[0].owner != warning.owner:
        return False
    notices = found[0].notices or {}
    if warning.notice is None:  # The reminder a day ahead, which the last warning replaces.
        return found[0].expires_at == warning.deadline and "lease" not in notices
    notice = notices.get(warning.notice)
    return notice is not None and datetime.fromisoformat(notice["release_at"]) == warning.deadline


def record_outcome(
    tx: Tx, claimed: DeliveryRecord, error: str | None, first_backoff_seconds: float
) -> None:
    if (route := store.notification_routes.lock(tx, claimed.route_id)) is None:
        return
    delivery = store.deliveries.reload(tx, claimed)
    if delivery is None:
        return  # The claim ran out, and another server has taken the message.
    delivery.claimed_until = None
    if error is None:
        delivery.end(tx.now, DeliveryState.SENT, None)
    else:
        backoff = first_backoff_seconds * 2 ** min(delivery.attempts - 1, 20)
        delivery.due_at = tx.now + timedelta(seconds=min(backoff, _LONGEST_BACKOFF_SECONDS))
        delivery.reason = error
    store.deliveries.save(tx, delivery)
    update_health(tx, route, error)


def update_health(tx: Tx, route: RouteRecord, error: str | None) -> None:
    """Note the outcome of an attempt on a route that the caller has locked."""
    if error is not None:
        route.error, route.failing_since = error, route.failing_since or tx.now
    else:
        route.last_sent_at = tx.now
        # Mail to one address may fail while the rest goes through, which must not go unseen.
        if route.error and not store.deliveries.any_awaiting_retry(tx, route.id):
            route.error = route.failing_since = None
    store.notification_routes.save(tx, route)
