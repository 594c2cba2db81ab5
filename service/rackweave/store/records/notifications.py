"""Records of notification routes, and of the messages in their outbox."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from rackweave.domain.notifications.kinds import NotificationKind, RouteType
from rackweave.domain.notifications.messages import DeliveryState, Message
from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class RouteRecord(Record):
    id: str
    name: str
    type: RouteType
    project_id: str | None
    url: str
    """Like `secret`, as `RouteSecrets.protect` returns it, so never with a readable secret."""
    secret: str | None
    muted: Sequence[NotificationKind]
    enabled: bool
    error: str | None = None
    """The last failure. It is cleared when something is sent and no failed message still waits."""
    failing_since: datetime | None = None
    last_sent_at: datetime | None = None
    created_by: str
    created_at: datetime
    updated_at: datetime

    # Read from other tables.
    project: str | None
    pending: int = 0


@dataclass(kw_only=True, eq=False)
class DeliveryRecord(Record):
    """One message for one route and, on an e-mail route, for one person."""

    id: int
    route_id: str
    user: str | None
    message: Message
    repeat_key: str | None
    state: DeliveryState
    reason: str | None
    attempts: int
    created_at: datetime
    due_at: datetime | None
    """When to try it next. None exactly when it is no longer pending."""
    claimed_until: datetime | None
    """A server is sending it, and no other may until this time."""
    ended_at: datetime | None

    def end(self, now: datetime, state: DeliveryState, reason: str | None) -> None:
        self.state, self.reason, self.due_at, self.ended_at = state, reason, None, now
