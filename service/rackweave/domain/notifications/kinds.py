"""The kinds of notification, and the types of route that carry them."""

from enum import StrEnum


class RouteType(StrEnum):
    EMAIL = "email"
    SLACK = "slack"
    WEBHOOK = "webhook"


class NotificationKind(StrEnum):
    """What a message is about. A person or a route can mute each kind."""

    READY = "ready"
    FAILED = "failed"
    EXPIRING = "expiring"
    RELEASED = "released"
    DRIVES_EXPIRING = "drives_expiring"
    DEGRADED = "degraded"
    RUN_ENDED = "run_ended"
    MAINTENANCE = "maintenance"
    RESERVATION_AT_RISK = "reservation_at_risk"
    ATTENTION = "attention"


OCCASIONS = {
    NotificationKind.READY: "A queued or reserved node is ready",
    NotificationKind.FAILED: "A queued or reserved node could not be composed",
    NotificationKind.EXPIRING: "A lease or an idle time is about to end",
    NotificationKind.RELEASED: "A node was released, and its owner had not asked for that",
    NotificationKind.DRIVES_EXPIRING: "Kept drives are about to be erased",
    NotificationKind.DEGRADED: "A node is degraded",
    NotificationKind.RUN_ENDED: "A job, a benchmark or a sweep has ended",
    NotificationKind.MAINTENANCE: "Maintenance during a lease is planned, or called off",
    NotificationKind.RESERVATION_AT_RISK: "A reservation may not be kept",
    NotificationKind.ATTENTION: "Something needs attention (admins only)",
}
