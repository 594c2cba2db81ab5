"""Examples of notification routes and their messages."""

from typing import Any

from rackweave.api.examples.composing import TIME

_ROUTE: dict[str, Any] = {
    "id": "rte_019cadd1a2b3c4d5e6f70b",
    "name": "mail",
    "type": "email",
    "project": None,
    "url_reference": None,
    "muted": [],
    "enabled": True,
    "state": "ok",
    "error": None,
    "failing_since": None,
    "last_sent_at": None,
    "pending": 0,
    "created_by": "admin",
    "created_at": TIME,
    "updated_at": TIME,
}

EXAMPLES: dict[str, dict[str, Any]] = {
    "NotificationRouteSpec": {
        "name": "mail",
        "type": "email",
        "url": "smtp://mail.example.org?from=rackweave@example.org",
    },
    "NotificationRouteUpdate": {"muted": ["run_ended"]},
    "NotificationRoute": _ROUTE,
    "NewNotificationRoute": {**_ROUTE, "secret": None},
    "RouteTestSpec": {"to": "ada@example.org"},
    "RouteTest": {"delivered": False, "error": "Connection refused"},
    "Delivery": {
        "id": 7,
        "kind": "ready",
        "title": "big is ready",
        "user": "ada@example.org",
        "state": "sent",
        "reason": None,
        "attempts": 1,
        "created_at": TIME,
        "due_at": None,
        "ended_at": TIME,
    },
    "MailSettingsUpdate": {"mute": ["run_ended"]},
    "MailSettings": {
        "user": "ada@example.org",
        "email": "ada@example.org",
        "muted": ["run_ended"],
        "site_sends_mail": True,
    },
}
