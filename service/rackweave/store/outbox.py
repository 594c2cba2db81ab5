"""The events, notifications and wake-ups that a transaction sends when it commits."""

from datetime import UTC, datetime
from typing import Any

from rackweave.domain.notifications.messages import Message

# Each background thread has a topic. Every other topic is the id of something that changed.
RECONCILER = "reconciler"
SWEEPS = "sweeper"
QUEUE = "queue"
STORAGE = "storage"
NOTIFICATIONS = "notifications"
EVENTS = "events"
LOGINS = "logins"
"""A person's keys or access have changed. Agents that admit people listen to this."""


class Outbox:
    """Collects a transaction's events, notifications and wake-ups, and holds its current time.

    Code that only decides takes an `Outbox` instead of a `Tx`, and so cannot run a query.
    """

    def __init__(self) -> None:
        self.now = datetime.now(UTC)
        self.events: list[dict[str, Any]] = []
        """New rows for the table `events`."""
        self.messages: list[Message] = []
        self.topics: set[str] = set()
        self.fabrics_with_work: set[str] = set()
        """The ids of the fabrics on which the reconciler has been given something to do."""

    def tell(self, message: Message) -> None:
        """Notify people. The message is stored with the transaction, and sent after it."""
        self.messages.append(message)
        self.announce(NOTIFICATIONS)

    def announce(self, topic: str) -> None:
        """Wake the waiters on `topic` once the transaction has committed."""
        self.topics.add(topic)
