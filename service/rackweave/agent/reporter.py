"""Telling the server about a run."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rackweave.agent.outbox import Ending
from rackweave.agent.retry import persist
from rackweave.domain.agents import LONGEST_LOG_LINE, MOST_LINES_IN_A_REPORT, Receipt
from rackweave.domain.errors import Code
from rackweave.remote import Json, Remote, RemoteError

_ALIVE_SECONDS = 1


class Reporter:
    """Sends each log line until it is acknowledged; the server drops those it already has."""

    def __init__(self, remote: Remote, benchmark_id: str, instance: str) -> None:
        self._remote = remote
        self._benchmark_id = benchmark_id
        self._path = ("agent", "benchmarks", benchmark_id, "reports")
        self._instance = instance
        self._sent = 0
        self.lines: list[str] = []

    @classmethod
    def deliver(cls, remote: Remote, ending: Ending) -> None:
        """Return when the server has it, however long that takes."""
        self = cls(remote, ending.benchmark_id, ending.instance)
        self.lines, self._sent = ending.lines, ending.lines_sent
        while len(self.lines) - self._sent > MOST_LINES_IN_A_REPORT:
            persist(lambda: self._send({}))
        persist(lambda: self._send(ending.outcome))

    def _send(self, news: Json) -> Receipt:
        lines = self.lines[self._sent : self._sent + MOST_LINES_IN_A_REPORT]
        body = {"instance": self._instance, "first_line": self._sent + 1, "lines": lines, **news}
        try:
            receipt = self._remote.call("POST", *self._path, body=body)
        except RemoteError as error:
            if error.code != Code.NOT_FOUND:
                raise
            receipt = {"stop": True}  # The server no longer knows the run.
        self._sent += len(lines)
        return Receipt.model_validate(receipt)

    def try_to_send(self, news: Json) -> Receipt:
        """A run goes on while the server is away."""
        try:
            return self._send(news)
        except RemoteError as error:
            if not error.passing:
                raise
            return Receipt(stop=False)

    @contextmanager
    def keeping_alive(self) -> Iterator[None]:
        """Report from another thread, while this one is held up."""
        over = threading.Event()

        def speak() -> None:
            with suppress(RemoteError):
                while not over.wait(_ALIVE_SECONDS):
                    self.try_to_send({})

        speaker = threading.Thread(target=speak, daemon=True)
        speaker.start()
        try:
            yield
        finally:
            over.set()
            speaker.join()

    def ending(self, outcome: Json) -> Ending:
        if "error" in outcome:
            storable = outcome["error"].encode(errors="replace").decode().replace("\0", "")
            outcome = {**outcome, "error": storable[:LONGEST_LOG_LINE]}
        return Ending(
            benchmark_id=self._benchmark_id,
            instance=self._instance,
            lines=self.lines,
            lines_sent=self._sent,
            outcome=outcome,
        )
