"""Sending a job's log lines, progress and outcome to the server."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from rackweave.agent.jobs.outbox import FinalReport
from rackweave.agent.retry import call_until_answered, heartbeat
from rackweave.domain.errors import Code
from rackweave.domain.hosts.agents import LONGEST_LOG_LINE, MOST_LINES_IN_A_REPORT, Receipt
from rackweave.remote import Json, Remote, RemoteError

_HEARTBEAT_SECONDS = 1


class Reporter:
    """Sends a job's reports. Log lines are resent until acknowledged; the server drops repeats."""

    def __init__(self, remote: Remote, job_id: str, instance: str) -> None:
        self._remote = remote
        self._job_id = job_id
        self._path = ("agent", "benchmarks", job_id, "reports")
        self._instance = instance
        self._sent = 0
        self.lines: list[str] = []
        """The lines that the server does not have yet. Others may append to it."""

    @classmethod
    def deliver(cls, remote: Remote, report: FinalReport) -> None:
        """Send the remaining log lines and the outcome, retrying for as long as it takes."""
        self = cls(remote, report.benchmark_id, report.instance)
        self.lines = report.lines[report.lines_sent - report.lines_omitted :]
        self._sent = report.lines_sent
        while len(self.lines) > MOST_LINES_IN_A_REPORT:
            call_until_answered(lambda: self._send({}))
        call_until_answered(lambda: self._send(report.outcome))

    def _send(self, fields: Json) -> Receipt:
        lines = self.lines[:MOST_LINES_IN_A_REPORT]
        body = {"instance": self._instance, "first_line": self._sent + 1, "lines": lines, **fields}
        try:
            receipt = self._remote.call("POST", *self._path, body=body)
        except RemoteError as error:
            if error.code != Code.NOT_FOUND:
                raise
            receipt = {"stop": True}  # The server no longer knows the job.
        self._sent += len(lines)
        del self.lines[: len(lines)]
        return Receipt.model_validate(receipt)

    def try_to_send(self, fields: Json) -> Receipt | None:
        """Send a report, ignoring temporary errors: a job goes on while the server is down."""
        try:
            return self._send(fields)
        except RemoteError as error:
            if not error.passing:
                raise
            return None

    def heartbeat(self, fields: Callable[[], Json] = dict) -> AbstractContextManager[None]:
        """Keep reporting from another thread, while this one is blocked."""
        return heartbeat(lambda: self._send(fields()), _HEARTBEAT_SECONDS)

    def final_report(self, outcome: Json) -> FinalReport:
        if "error" in outcome:
            storable = outcome["error"].encode(errors="replace").decode().replace("\0", "")
            outcome = {**outcome, "error": storable[:LONGEST_LOG_LINE]}
        return FinalReport(
            benchmark_id=self._job_id,
            instance=self._instance,
            lines=self.lines,
            lines_sent=self._sent,
            lines_omitted=self._sent,
            outcome=outcome,
        )
