"""Running one job at a time: setting it up, supervising it, reporting on it, and cleaning up."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from rackweave.agent.jobs import environment, scratch_drive
from rackweave.agent.jobs.job import Job, Workspace
from rackweave.agent.jobs.outbox import FinalReport, Outbox
from rackweave.agent.jobs.policy import JobRefused, Policy
from rackweave.agent.jobs.process import JobProcess
from rackweave.agent.jobs.reporter import Reporter
from rackweave.agent.jobs.scratch import Scratch, compile_cache
from rackweave.domain.common.ids import is_id
from rackweave.domain.hosts.agents import Assignment
from rackweave.domain.jobs import Cause
from rackweave.remote import Json, Remote, RemoteError

log = logging.getLogger(__name__)

_REPORT_SECONDS = 0.4
# The nodes of a large job take turns on one lock in the server, so each reports less often.
_MAX_REPORTS_A_SECOND = 100
_CLEAN_WAIT_SECONDS = 10
_WATCH_SECONDS = 0.1


class JobRunner:
    def __init__(
        self, remote: Remote, instance: str, policy: Policy, scratch: Scratch, outbox: Outbox
    ) -> None:
        self._remote, self._instance, self._policy = remote, instance, policy
        self._scratch, self._outbox = scratch, outbox
        self._scratch_lock = threading.Lock()

    def recover(self) -> None:
        """Deliver the reports, and unmount the drive, that an earlier agent left behind."""
        for report in self._outbox.pending():
            log.info("delivering the saved final report of job %s", report.benchmark_id)
            self._deliver(report)
        with suppress(JobRefused, OSError):
            scratch_drive.unmount()

    def clean_except(self, composition_id: str | None) -> None:
        """Remove the scratch files of every other composition."""
        with self._scratch_lock:
            for problem in self._scratch.clean(keep=composition_id):
                log.warning("%s", problem)

    def clean_for_release(self) -> list[str]:
        """Remove everything that jobs have left, and return any problems."""
        if not self._scratch_lock.acquire(timeout=_CLEAN_WAIT_SECONDS):
            return ["a job is still using its scratch files"]
        try:
            scratch_drive.unmount()
            return self._scratch.clean(keep=None)
        except (JobRefused, OSError) as error:
            return [str(error)]
        finally:
            self._scratch_lock.release()

    def run(
        self, assignment: Assignment, composition_id: str, make_job: Callable[[Assignment], Job]
    ) -> None:
        """Run a job, and return once it has ended and the server has its final report."""
        log.info("starting job %s", assignment.benchmark_id)
        reporter = Reporter(self._remote, assignment.benchmark_id, self._instance)
        outcome: Json = {"error": "the agent was stopped", "cause": Cause.AGENT_LOST}
        try:
            job = make_job(assignment)
            with ExitStack() as cleanup:
                # Formatting or flushing a drive can take longer than the server waits for a report.
                with reporter.heartbeat():
                    process = self._start(job, assignment, composition_id, cleanup)
                ended = _supervise(job, process, reporter, assignment.timeout_seconds)
                with reporter.heartbeat(job.status):
                    outcome = job.finish(ended)
                self._outbox.save(reporter.final_report(outcome))  # Cleaning up may take long.
                with reporter.heartbeat():
                    cleanup.close()
        except (JobRefused, OSError) as error:
            outcome = {"error": str(error), "cause": Cause.ERROR}
        except KeyboardInterrupt:
            self._outbox.save(report := reporter.final_report(outcome))
            reporter.try_to_send(report.outcome)
            raise
        log.info("job %s: %s", assignment.benchmark_id, outcome.get("error", "succeeded"))
        self._outbox.save(report := reporter.final_report(outcome))
        self._deliver(report)

    def _start(
        self, job: Job, assignment: Assignment, composition_id: str, cleanup: ExitStack
    ) -> JobProcess:
        if not is_id(assignment.project_id):  # It becomes the name of a folder.
            raise JobRefused("the server named no project to run this for")
        cleanup.enter_context(self._scratch_lock)
        if problems := self._scratch.clean(keep=composition_id):
            raise JobRefused(f"an earlier job's files are still here: {problems[0]}")
        policy = self._policy
        account = policy.accounts.of(assignment.project, assignment.project_id)
        folder = cleanup.enter_context(self._scratch.temporary(account))
        cache_dir = policy.cache_dir / "projects" / assignment.project_id
        cache = cleanup.enter_context(compile_cache(cache_dir, account, policy.cache_limit_bytes))
        workspace = Workspace(folder, account, composition_id, self._scratch, cache, cleanup)
        command = job.prepare(workspace)
        if cache and command.paths is not None:
            command = command._replace(paths=[*command.paths, cache])
        env = environment.for_job(folder, cache or folder, assignment.gpu_uuids)
        process = JobProcess(command, folder, {**env, **command.env}, account)
        cleanup.callback(process.stop)
        return process

    def _deliver(self, report: FinalReport) -> None:
        try:
            Reporter.deliver(self._remote, report)
        except RemoteError as error:
            # It stays on disk: for a person to read, or for the next start with a new token.
            log.error("the server refuses the final report of %s: %s", report.benchmark_id, error)
            # The job must still end, or the server would assign it again.
            failure = {"error": f"the server refused the result: {error}", "cause": Cause.ERROR}
            reporter = Reporter(self._remote, report.benchmark_id, report.instance)
            Reporter.deliver(self._remote, reporter.final_report(failure))
        else:
            self._outbox.remove(report)


def _supervise(job: Job, process: JobProcess, reporter: Reporter, timeout_seconds: int) -> Json:
    """Report until the job's processes are gone, and stop them on a cancel or a time-out."""
    reporter.lines = process.lines
    stopped: Json | None = None
    timers: list[threading.Timer] = []

    def after(seconds: float, action: Callable[[], None]) -> None:
        """Use a timer, so that a server that is slow to answer cannot extend a limit."""
        timers.append(timer := threading.Timer(seconds, action))
        timer.daemon = True
        timer.start()

    def stop(why: str, cause: Cause | None) -> None:
        nonlocal stopped
        if stopped is None:
            # Fix the outcome now: any later error from the job is only about being stopped.
            stopped = job.failure() or {"error": why, "cause": cause}
            after(job.ask_to_stop(), process.ask_to_stop)

    def watch() -> None:
        nonlocal stopped
        while not has_ended.wait(_WATCH_SECONDS):
            if why := job.reason_to_kill():
                stopped = stopped or {"error": why, "cause": Cause.ERROR}
                process.ask_to_stop()
                return

    has_ended = threading.Event()
    threading.Thread(target=watch, name="watch", daemon=True).start()
    after(timeout_seconds, lambda: stop(f"timed out after {timeout_seconds} s", Cause.TIMED_OUT))
    try:
        while not process.ended_within(max(_REPORT_SECONDS, job.nodes / _MAX_REPORTS_A_SECOND)):
            receipt = reporter.try_to_send(job.status())
            if receipt is None:
                continue
            if receipt.stop:
                stop("stopped at the server's request", None)
                continue
            job.set_lease(receipt.lease_seconds_left)
            if receipt.meeting:
                job.set_rendezvous(receipt.meeting)
    finally:
        has_ended.set()
        for timer in timers:
            timer.cancel()
    outcome = stopped or job.outcome(process.exit_status)
    return {"progress": job.status()["progress"], **outcome}
