"""Setting up notification routes, and causing things to be told of."""

import json
import re
from datetime import UTC, datetime, timedelta

from rackweave.store import tables
from tests.support.api import eventually, lines
from tests.support.records import change

SETTINGS = {"secret_key": "k" * 32, "public_url": "https://rw.example.org"}


def try_route(api, name, kind, url, **spec):
    return api.attempt(
        "POST", "notification-routes", {"name": name, "type": kind, "url": url, **spec}
    )


def add_route(api, *arguments, **spec):
    reply = try_route(api, *arguments, **spec)
    assert reply.status_code == 201, reply.text
    return reply.json()


def deliveries(api, route="mail"):
    return api.items(f"notification-routes/{route}/deliveries")


def drained(api, route="mail"):
    """A route's deliveries, once none is pending."""
    eventually(lambda: not api.get(f"notification-routes/{route}")["pending"])
    return deliveries(api, route)


def failing(api, route="mail"):
    return eventually(lambda: (now := api.get(f"notification-routes/{route}"))["error"] and now)


def take_away(admin, member, name="big"):
    """The quickest way to one message: an admin releases a member's node."""
    admin.release(member.compose(name, lines(gpu=1))["id"])


def lease_ends_in(database_url, composition, **left):
    now = datetime.now(UTC)
    end = now + timedelta(**left)
    change(database_url, tables.compositions, composition["id"], expires_at=end, review_at=now)
    return end


def command_in(mail):
    return re.search(r"^ +rackweave (.*)", mail.body, re.M)[1]


def payloads(receiver):
    return [json.loads(post.body) for post in receiver.accepted]
