"""The agent's life: ask for work, run it while reporting, and ask again."""

import logging
import secrets
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

from rackweave import __version__
from rackweave.agent import jobs
from rackweave.agent.host.bus import Bus
from rackweave.agent.host.cards import Scanner
from rackweave.agent.host.operator import Operator
from rackweave.agent.host_watch import HostWatch
from rackweave.agent.retry import persist
from rackweave.agent.run import Run
from rackweave.domain.access import Role
from rackweave.domain.agents import LONGEST_LOG_LINE, MOST_LINES_IN_A_REPORT, Assignment, Work
from rackweave.domain.errors import Code, Refusal
from rackweave.remote import Json, Remote, RemoteError

log = logging.getLogger(__name__)

_WAIT_FOR_WORK_SECONDS = 20
_REPORT_SECONDS = 0.4


class Agent:
    def __init__(self, remote: Remote, data_roots: Sequence[Path], job_user: str | None) -> None:
        self._job_user = job_user
        self._remote = remote
        self._data_roots = data_roots
        self._instance = secrets.token_hex(8)

    def serve(self) -> None:
        """Until interrupted, or until the token is revoked."""
        me = persist(lambda: self._remote.call("GET", "whoami"))
        if me["role"] != Role.AGENT:
            raise Refusal(
                Code.FORBIDDEN,
                f"the agent needs a token for its host, not one with the role {me['role']}; an "
                "admin makes one with `rackweave token create NAME --role agent --host HOST`",
            )
        log.info(
            "agent for %s in fabric %s, calling %s", me["host"], me["fabric"], self._remote.url
        )
        # A user may know a root by its link or by its target.
        roots = {str(form) for root in self._data_roots for form in (root, root.resolve())}
        hello = {"instance": self._instance, "version": __version__, "data_roots": sorted(roots)}
        root = Path("/")
        HostWatch(self._remote, self._instance, Operator(Scanner(root), Bus(root))).start()
        while True:
            reply = persist(
                lambda: self._remote.call(
                    "POST", "agent", "work", body=hello, wait=_WAIT_FOR_WORK_SECONDS
                )
            )
            if assignment := Work.model_validate(reply).assignment:
                self._work(assignment)

    def _work(self, assignment: Assignment) -> None:
        log.info("starting benchmark %s", assignment.benchmark_id)
        reporter = _Reporter(self._remote, assignment.benchmark_id, self._instance)
        try:
            order = jobs.prepare(assignment, self._data_roots)
            with tempfile.TemporaryDirectory(prefix="rackweave-job-") as folder:
                run = Run(order, Path(folder), self._job_user, assignment.gpu_uuids)
                try:
                    outcome = _supervise(run, reporter, assignment.timeout_seconds)
                finally:
                    run.stop()
        except (jobs.JobRefused, OSError) as error:
            outcome = {"error": str(error)}
        except KeyboardInterrupt:
            reporter.try_to_send({"error": "the agent was stopped"})
            raise
        log.info("benchmark %s: %s", assignment.benchmark_id, outcome.get("error", "succeeded"))
        reporter.deliver(outcome)


def _supervise(run: Run, reporter: "_Reporter", timeout_seconds: int) -> Json:
    """Reports go on while the processes are being ended, or the server would think us lost."""
    reporter.lines = run.lines
    error = None

    def stop(why: str) -> None:
        nonlocal error
        error = error or why
        run.ask_to_stop()

    # On a timer, so that a server that is slow to answer cannot extend the limit.
    timer = threading.Timer(timeout_seconds, stop, [f"timed out after {timeout_seconds} s"])
    timer.daemon = True
    timer.start()
    try:
        while not run.ended_within(_REPORT_SECONDS):
            if reporter.try_to_send({"progress": run.progress()}):
                stop("stopped at the server's request")
    finally:
        timer.cancel()
    return {"progress": run.progress(), **({"error": error} if error else run.outcome())}


class _Reporter:
    """Sends each log line until it is acknowledged; the server drops those it already has."""

    def __init__(self, remote: Remote, benchmark_id: str, instance: str) -> None:
        self._remote = remote
        self._path = ("agent", "benchmarks", benchmark_id, "reports")
        self._instance = instance
        self._sent = 0
        self.lines: list[str] = []

    def _send(self, news: Json) -> bool:
        lines = self.lines[self._sent : self._sent + MOST_LINES_IN_A_REPORT]
        body = {"instance": self._instance, "first_line": self._sent + 1, "lines": lines, **news}
        try:
            receipt = self._remote.call("POST", *self._path, body=body)
        except RemoteError as error:
            if error.code != Code.NOT_FOUND:
                raise
            receipt = {"stop": True}  # The server gave up on us, and the node is gone.
        self._sent += len(lines)
        return bool(receipt["stop"])

    def try_to_send(self, news: Json) -> bool:
        """Whether the run must stop. It goes on while the server is away."""
        try:
            return self._send(news)
        except RemoteError as error:
            if not error.passing:
                raise
            return False

    def deliver(self, outcome: Json) -> None:
        """A result may have cost hours, so it is kept until the server has it."""
        if "error" in outcome:
            storable = outcome["error"].encode(errors="replace").decode().replace("\0", "")
            outcome = {**outcome, "error": storable[:LONGEST_LOG_LINE]}
        while len(self.lines) - self._sent > MOST_LINES_IN_A_REPORT:
            persist(lambda: self._send({}))
        persist(lambda: self._send(outcome))
