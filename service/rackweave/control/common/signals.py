"""Waking the threads and requests that wait for a change, on this server and on the others.

A signal only tells a listener to read the database again. Every listener also polls, so a lost
signal only delays it.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from rackweave.store.outbox import NOTIFICATIONS, QUEUE, RECONCILER, STORAGE, SWEEPS

# Topics that wake background threads. They are not forwarded: this server's threads do the work.
_LOCAL_TOPICS = {RECONCILER, SWEEPS, QUEUE, STORAGE, NOTIFICATIONS}


class Signals:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listeners: dict[str, set[Callable[[], object]]] = {}
        self.closed = False
        self.forward: Callable[[Collection[str]], None] = lambda topics: None
        """Wakes the listeners on other servers. The `Relay` sets it."""

    @contextmanager
    def listening(self, topic: str, wake: Callable[[], object]) -> Iterator[None]:
        """Call `wake` whenever `topic` is signalled. It runs on any thread, and must not block."""
        with self._lock:
            self._listeners.setdefault(topic, set()).add(wake)
        try:
            yield
        finally:
            with self._lock:
                self._listeners[topic].discard(wake)
                if not self._listeners[topic]:
                    del self._listeners[topic]

    def publish(self, topics: Collection[str]) -> None:
        self.wake(topics)
        if shared := set(topics) - _LOCAL_TOPICS:
            self.forward(shared)

    def wake(self, topics: Iterable[str]) -> None:
        """Wake the listeners on this server only."""
        with self._lock:
            for topic in topics:
                for wake in self._listeners.get(topic, ()):
                    wake()

    def wake_all(self) -> None:
        with self._lock:
            topics = list(self._listeners)
        self.wake(topics)

    def close(self) -> None:
        """End every wait, so that the server can stop."""
        self.closed = True
        self.wake_all()
