"""Waking those who wait for a change.

A signal is only a hint to look again. Every listener also polls, so one that is lost, or is
raised on another server, costs time and nothing else.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

RECONCILER = "reconciler"
SWEEPER = "sweeper"
QUEUE = "queue"
STORAGE = "storage"
EVENTS = "events"
"""The topics of those threads, and of any new event. Every other is the id of what changed."""


class Signals:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listeners: dict[str, set[Callable[[], object]]] = {}
        self.closed = False

    @contextmanager
    def listening(self, topic: str, wake: Callable[[], object]) -> Iterator[None]:
        """`wake` is called from any thread, and must not block."""
        with self._lock:
            self._listeners.setdefault(topic, set()).add(wake)
        try:
            yield
        finally:
            with self._lock:
                self._listeners[topic].discard(wake)
                if not self._listeners[topic]:
                    del self._listeners[topic]

    def publish(self, topics: Iterable[str]) -> None:
        with self._lock:
            for topic in topics:
                for wake in self._listeners.get(topic, ()):
                    wake()

    def close(self) -> None:
        """Send every waiter home, so that the server can stop."""
        self.closed = True
        with self._lock:
            topics = list(self._listeners)
        self.publish(topics)
