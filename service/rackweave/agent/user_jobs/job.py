"""The `Job` for a user's script. It starts `workloads/user_job/launch.py` in a confinement."""

import json
import os
import re
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from pydantic import BaseModel, ValidationError

from rackweave.agent.jobs import exchange
from rackweave.agent.jobs.accounts import Account, private_folder
from rackweave.agent.jobs.job import Command, Job, Workspace
from rackweave.agent.jobs.policy import JobRefused, Policy
from rackweave.agent.retry import call_until_answered
from rackweave.agent.user_jobs import code, devices, variables, volumes
from rackweave.agent.user_jobs.apptainer import Apptainer
from rackweave.agent.user_jobs.confinement import Access, Confinement
from rackweave.agent.user_jobs.disk import DiskReserve
from rackweave.agent.user_jobs.figures import Figures
from rackweave.agent.user_jobs.log import Log
from rackweave.agent.user_jobs.outputs import Ending, OutputSync
from rackweave.domain.hosts.agents import Assignment, Endpoint
from rackweave.domain.jobs import Cause
from rackweave.domain.user_jobs.agents import LONGEST_REMARK, JobMeasurement, Variables
from rackweave.remote import Json, Remote, RemoteError

LEASE_NOTICE_SECONDS = 120
"""How long before its lease ends a script gets SIGTERM."""
STOP_SECONDS = 60
"""From SIGTERM until a stopped job is killed."""

_TRANSFER_SECONDS = 300  # The server may take long to flush a large file before it replies.
_MEASUREMENT_SECONDS = 10
_LONGEST_DOCUMENT = 2**14
_PHASES = ("starting", "installing", "waiting for the other nodes", "running")
_INSIDE = Path("/job")
_KILLED, _TERMINATED = 128 + 9, 128 + 15


class UserJob(Job):
    def __init__(self, assignment: Assignment, policy: Policy, remote: Remote) -> None:
        assert assignment.user_job is not None
        if not policy.allow_jobs:
            raise JobRefused("this host does not run users' jobs; see `agent --allow-jobs`")
        self._assignment, self._job, self._policy = assignment, assignment.user_job, policy
        self._remote = remote.with_reply_seconds(_TRANSFER_SECONDS)
        self._url = ("agent", "jobs", assignment.benchmark_id)
        self._figures = Figures()
        self._has_rendezvous = self._is_saving = False
        self._measured_at = time.monotonic()
        self._lease_ends: float | None = None
        self._lease_is_ending = False
        self._unsaved: str | None = None
        left = self._job.lease_seconds_left
        # A job that starts near the end of its lease still gets half of the time to work in.
        self._lease_notice = min(LEASE_NOTICE_SECONDS, left / 2) if left else LEASE_NOTICE_SECONDS
        self.set_lease(left)
        self.nodes = self._job.nodes

    def prepare(self, workspace: Workspace) -> Command:
        assignment, account, enter = self._assignment, workspace.account, workspace.cleanup
        self._exchange = workspace.folder
        confinement = Confinement.for_host(account, self._policy.trust_jobs)
        # The folder above the job's own is the agent's, so the job cannot swap them for links.
        scratch = next(iter(self._policy.scratch_dirs), None)
        top = enter.enter_context(workspace.scratch.temporary(None, scratch))
        top.chmod(0o711)
        written_to = (top, workspace.folder, workspace.cache)
        self._disks = DiskReserve(folder.parent for folder in written_to if folder)
        own = [private_folder(top / name, None) for name in ("code", "output", "home", "tmp")]
        try:
            given = self._fetch_inputs(top)
        except RemoteError as error:
            raise JobRefused(f"cannot fetch the job's code and outputs: {error}") from None
        mounted = self._link_volumes(top / "volumes", workspace)
        for folder in own:
            _hand_over(folder, account)
        enter.enter_context(self._outputs.saving_meanwhile())

        inside = _INSIDE if confinement.has_namespaces else top
        order = self._order(inside, workspace.cache) | {"secret_names": [*given.secrets]}
        in_place = [workspace.folder, *filter(None, [workspace.cache])]
        in_place += [] if assignment.simulated else mounted  # A stand-in is only for reading.
        access = Access(
            read_only=[*map(Path, self._policy.data_roots.of(assignment.project))],
            writable=[
                *((folder, inside / folder.name) for folder in (*own, top / "volumes")),
                *((top / "tmp", Path(path)) for path in ("/tmp", "/var/tmp")),
                *((path, path) for path in in_place),
            ],
            hidden=self._policy.private_folders(),
            devices=devices.of_node(assignment),
        )
        if self._job.image:
            apptainer, roots = Apptainer.find(), self._policy.roots_of(assignment.project)
            shown = map(str, (inside, *in_place, *access.read_only, *roots))
            order |= {"apptainer": str(apptainer.program), "image_folders": [*shown]}
            access = apptainer.added_to(access, account, top, inside / "home")
        exchange.write(self._exchange, "order", json.dumps(order))
        env = variables.for_launcher(given, inside, account)
        env |= {"TMPDIR": "/tmp"} if confinement.has_namespaces else {}
        launch = [sys.executable, "-P", "-m", "rackweave.workloads.user_job.launch"]
        arguments = confinement.command([*launch, str(workspace.folder)], access)
        return Command(arguments, paths=None, env=env, log=self._log)

    def _fetch_inputs(self, top: Path) -> Variables:
        reply = call_until_answered(partial(self._remote.call, "GET", *self._url, "variables"))
        given = Variables.model_validate(reply)
        self._log = Log(given.secrets.values(), self._figures.observe)
        with tempfile.TemporaryFile(dir=top) as archive:
            call_until_answered(partial(self._download_code, archive))
            code.unpack(archive, top / "code")
        self._outputs = OutputSync(
            self._remote,
            self._assignment.benchmark_id,
            top / "output",
            self._job.most_output_bytes,
            self._say,
        )
        self._outputs.restore()
        return given

    def _say(self, remark: str) -> None:
        self._log.add(self._log.mask(remark))

    def _download_code(self, archive: IO[bytes]) -> None:
        archive.seek(0)
        archive.truncate()
        for chunk in self._remote.download(*self._url, "code"):
            archive.write(chunk)
            if archive.tell() > code.MOST_ARCHIVE_BYTES:
                raise JobRefused("the job's code is larger than this agent takes")
        archive.seek(0)

    def _link_volumes(self, links: Path, workspace: Workspace) -> list[Path]:
        """Make a folder with a link to each of the node's volumes, and return where they are."""
        links.mkdir()
        found = []
        for grant in self._job.volumes:
            opened = volumes.held_open(grant, self._assignment, self._policy)
            found.append(workspace.cleanup.enter_context(opened))
            (links / grant.name).symlink_to(found[-1])
        return found

    def _order(self, inside: Path, cache: Path | None) -> Json:
        assignment = self._assignment
        # The other agents of a local simulation are on this machine too.
        loopback = "lo" if assignment.simulated and self._remote.is_local else None
        return self._job.model_dump(mode="json") | {
            "folder": str(inside / "code"),
            "cache": cache and str(cache),
            "interface": self._policy.interface or loopback,
            "node_gpus": assignment.gpus,
            "simulated": assignment.simulated,
        }

    def status(self) -> Json:
        self._log.hand_on()
        if self._is_saving:
            return {"progress": self._figures.progress("saving the outputs"), "saving": True}
        ends = self._lease_ends
        is_ending = ends is not None and ends - time.monotonic() <= self._lease_notice
        if is_ending and not self._lease_is_ending:
            self._say("[the lease is about to end, so the script gets SIGTERM]")
            self._signal()
        self._lease_is_ending = is_ending
        phase = self._read("progress").get("phase")
        if phase != "running":
            self._outputs.watch.not_started_yet()
        status = {"progress": self._figures.progress(phase if phase in _PHASES else _PHASES[0])}
        if not self._has_rendezvous and (prepared := _valid(Endpoint, self._read("prepared"))):
            status["prepared"] = prepared
        if time.monotonic() - self._measured_at > _MEASUREMENT_SECONDS:
            self._measured_at = time.monotonic()
            status["job_measurement"] = self._measurement()
        return status

    def set_rendezvous(self, first_node: Endpoint) -> None:
        if not self._has_rendezvous:
            self._has_rendezvous = True
            exchange.write(self._exchange, "rendezvous", first_node.model_dump_json())

    def set_lease(self, seconds_left: float | None) -> None:
        self._lease_ends = None if seconds_left is None else time.monotonic() + seconds_left

    def ask_to_stop(self) -> float:
        if not self._lease_is_ending:  # A second signal could interrupt the script's last save.
            self._signal()
        return STOP_SECONDS

    def reason_to_kill(self) -> str | None:
        return self._disks.breach()

    def _signal(self) -> None:
        with suppress(OSError):  # The job has spoilt its own folder, and will be killed instead.
            exchange.write(self._exchange, "signal", "{}")

    def failure(self) -> Json | None:
        if isinstance(error := self._read("error").get("error"), str):
            return {"error": self._log.mask(error), "cause": Cause.ERROR}
        return None

    def outcome(self, exit_status: int) -> Json:
        if self._lease_is_ending:
            why = "the script was stopped because its lease was about to end"
            return {"error": why, "cause": Cause.LEASE_ENDED}
        if failure := self.failure():
            return failure
        status = self._exit_status()
        if status == 0:
            return {"done": True}
        why = f"the script ended with status {status}"
        if status is None:
            why = f"the job's launcher ended with status {exit_status}; see its log"
        if _KILLED in (status, exit_status):
            why += ". It was killed, which is often a sign that it ran out of memory"
        return {"error": why, "cause": Cause.ERROR}

    def finish(self, outcome: Json) -> Json:
        self._is_saving = True
        if problem := self._outputs.save_finally(self._ending()):
            self._unsaved = self._log.mask(problem)[:LONGEST_REMARK]
            self._say(f"[{problem}]")
            if outcome.get("done"):
                why = "the script ended with status 0, but not all of its outputs were saved"
                outcome = {"progress": outcome["progress"], "error": why, "cause": Cause.ERROR}
        self._log.hand_on(everything=True)
        return outcome | {
            "exit_status": self._exit_status(),
            "job_measurement": self._measurement(),
        }

    def _ending(self) -> Ending:
        if (status := self._exit_status()) == 0:
            return Ending.SUCCEEDED
        has_caught = status == _TERMINATED and self._read("exit").get("caught_sigterm")
        return Ending.FAILED if has_caught or (status and status < 128) else Ending.KILLED

    def _exit_status(self) -> int | None:
        status = self._read("exit").get("status")
        return status if type(status) is int and 0 <= status <= 255 else None

    def _measurement(self) -> Json:
        usage = _valid(JobMeasurement, self._read("usage"))
        return usage | self._figures.measurement() | {"unsaved_outputs": self._unsaved}

    def _read(self, name: str) -> Json:
        """Read one of the launcher's files. The script can write them too, so it may be junk."""
        document = exchange.read(self._exchange, name) or {}
        with suppress(RecursionError):
            text = json.dumps(document, ensure_ascii=False)
            # The server's database takes neither a NUL nor half of a surrogate pair.
            if len(text) <= _LONGEST_DOCUMENT and not re.search(r"\\u0000|[\ud800-\udfff]", text):
                return document
        return {}


def _valid(model: type[BaseModel], document: Any) -> Json:
    try:
        return model.model_validate(document).model_dump(mode="json")
    except ValidationError:
        return {}


def _hand_over(folder: Path, account: Account | None) -> None:
    """Give the job's account a folder that we have filled, and that holds no link."""
    if account is not None:
        for path in (*folder.rglob("*"), folder):
            os.chown(path, account.uid, account.gid)
