"""The agent's main loop: ask the server for a job, run it, and ask again."""

import itertools
import logging
import secrets
from pathlib import Path

from rackweave import __version__
from rackweave.agent.benchmarks import Benchmark
from rackweave.agent.host.detaching.bus import Bus
from rackweave.agent.host.discovery.cards import Scanner
from rackweave.agent.host.loop import HostLoop
from rackweave.agent.host.manager import HostManager
from rackweave.agent.jobs.job import Job
from rackweave.agent.jobs.outbox import Outbox
from rackweave.agent.jobs.policy import Policy
from rackweave.agent.jobs.runner import JobRunner
from rackweave.agent.jobs.scratch import Scratch
from rackweave.agent.logins.loop import LoginLoop
from rackweave.agent.retry import call_until_answered
from rackweave.agent.user_jobs import apptainer
from rackweave.agent.user_jobs.job import UserJob
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.hosts.agents import Assignment, Work
from rackweave.domain.identity.access import Role
from rackweave.remote import Remote

log = logging.getLogger(__name__)

_WAIT_FOR_WORK_SECONDS = 20


class Agent:
    def __init__(self, remote: Remote, policy: Policy, data_dir: Path, logins: LoginLoop) -> None:
        self._remote, self._policy, self._data_dir = remote, policy, data_dir
        self._logins = logins
        self._instance = secrets.token_hex(8)

    def serve(self) -> None:
        """Run until interrupted, or until the token is revoked."""
        remote, policy = self._remote, self._policy
        me = call_until_answered(lambda: remote.call("GET", "whoami"))
        if me["role"] != Role.AGENT:
            raise Refusal(
                Code.FORBIDDEN,
                f"the agent needs a token for its host, not one with the role {me['role']}; an "
                "admin makes one with `rackweave token create NAME --role agent --host HOST`",
            )
        fabric, host = me["fabric"], me["host"]
        log.info("agent for %s in fabric %s, calling %s", host, fabric, remote.url)
        scratch = Scratch(policy.scratch_dirs, fabric, host, self._data_dir)
        outbox = Outbox(self._data_dir, fabric, host)
        runner = JobRunner(remote, self._instance, policy, scratch, outbox)
        runner.recover()
        manager = HostManager(Scanner(Path("/")), Bus(Path("/")), clean_up=runner.clean_for_release)
        HostLoop(remote, self._instance, manager).start()
        self._logins.start()  # The server takes its report only from an agent that it knows.

        def make_job(assignment: Assignment) -> Job:
            if assignment.user_job:
                return UserJob(assignment, policy, remote)
            return Benchmark(assignment, policy, host, remote.is_local)

        composition_id = None
        for turn in itertools.count():
            # The first request does not wait, so that an earlier agent's files are removed soon.
            work = self._ask_for_work(composition_id, _WAIT_FOR_WORK_SECONDS if turn else 0)
            composition_id = work.composition_id
            if work.assignment:
                runner.run(work.assignment, composition_id or "", make_job)
            # A release normally cleans the host, but a forced one does not wait for the agent.
            runner.clean_except(composition_id)

    def _ask_for_work(self, composition_id: str | None, wait: float) -> Work:
        body = {
            "instance": self._instance,
            "version": __version__,
            "data_roots": self._policy.data_roots.shared,
            "project_data_roots": self._policy.data_roots.by_project,
            "keeps_files_of": composition_id,
            "allows_jobs": self._policy.allow_jobs,
            "runs_images": self._policy.allow_jobs and apptainer.problem() is None,
        }
        reply = call_until_answered(
            lambda: self._remote.call("POST", "agent", "work", body=body, wait=wait)
        )
        return Work.model_validate(reply)
