"""Benchmarks: the jobs that run one of `rackweave.workloads`.

This is all that the agent knows of the workloads: their command line, the files that they read and
write (see `workloads/__init__.py`), and which paths their data sets may come from.
"""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from rackweave import __version__
from rackweave.agent.jobs import environment, exchange, scratch_drive
from rackweave.agent.jobs.job import Command, Job, Workspace
from rackweave.agent.jobs.policy import JobRefused, Policy
from rackweave.domain.benchmarks.workloads import Staging
from rackweave.domain.errors import Refusal
from rackweave.domain.hosts.agents import AssignedJob, Assignment, Endpoint
from rackweave.domain.jobs import Cause
from rackweave.remote import Json


class Benchmark(Job):
    """The `Job` for a benchmark. It checks the assignment against the host's own policy."""

    def __init__(
        self, assignment: Assignment, policy: Policy, host: str, server_is_local: bool = False
    ) -> None:
        try:
            self._job = AssignedJob.model_validate(assignment.job)
        except ValidationError as error:
            why = Refusal.of_validation(error.errors()).detail
            raise JobRefused(f"agent {__version__} cannot run this ({why}); upgrade it") from None
        self._assignment, self._policy, self._host = assignment, policy, host
        # The other agents of a local simulation are on this machine too.
        loopback = "lo" if assignment.simulated and server_is_local else None
        self._interface = policy.interface or loopback
        self._has_rendezvous = False
        self.nodes = self._job.nodes

    def prepare(self, workspace: Workspace) -> Command:
        self._workspace = workspace
        spec = self.spec(workspace.cleanup.enter_context(self.open_volume()))
        scratch = self._scratch_folder(spec.get("data", {}).get("directory"))
        order = spec | {"scratch": scratch and str(scratch)}
        exchange.write(workspace.folder, "order", json.dumps(order))
        arguments = [sys.executable, "-m", "rackweave.workloads.launch", str(workspace.folder)]
        paths = [*map(Path, spec["data_roots"]), *filter(None, [scratch])]
        return Command(environment.with_bytecode_cache(arguments, workspace.cache), paths)

    @contextmanager
    def open_volume(self) -> Iterator[Path | None]:
        """Yield the root folder of the job's volume, if any, held open to prevent an unmount."""
        if self._job.data is None or (name := self._job.data.volume) is None:
            yield None
            return
        grant = self._assignment.volume
        if grant is None or grant.name != name:
            raise JobRefused(
                f"data.volume: the server has not said that this host has volume {name}"
            )
        if grant.stand_in is not None:
            if not self._assignment.simulated:
                raise JobRefused(f"data.volume: no folder stands in for {name} on a real fabric")
            yield self._host_path("volume", grant.stand_in)
            return
        top = self._policy.mount_root.resolve() / grant.name
        # Without a mount we would measure the host's own disk, and report it as the volume.
        if not os.path.ismount(top):
            raise JobRefused(f"data.volume: volume {name} is not mounted at {top}")
        descriptor = os.open(top, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield top
        finally:
            os.close(descriptor)

    def spec(self, volume: Path | None) -> Json:
        """Build the workload's input: validated parameters, and data paths with links resolved."""
        spec = self._job.model_dump(mode="json", exclude_none=True)
        if self._job.data is not None:
            spec["data"] = {
                field: str(
                    _volume_path(field, path, volume) if volume else self._host_path(field, path)
                )
                for field, path in self._job.data.paths().items()
            }
        roots = [volume] if volume else self._policy.roots_of(self._assignment.project)
        return spec | {
            "data_roots": [str(root) for root in roots],
            "host": self._host,
            "interface": self._interface,
            "node_gpus": self._assignment.gpus,
            "simulated": self._assignment.simulated,
        }

    def _host_path(self, field: str, given: str) -> Path:
        policy, project = self._policy, self._assignment.project
        if field == "directory":  # The only field that is written to.
            roots = policy.scratch_dirs
            listed = ", ".join(map(str, roots)) or "it has none; see `rackweave agent --scratch`"
            if_outside = f"not under a scratch folder of the agent ({listed})"
        else:
            roots, if_outside = policy.roots_of(project), policy.data_roots.refusal(project)
        path = _resolve_under(roots, field, Path(given), if_outside)
        if path.is_relative_to(policy.mount_root.resolve()):
            raise JobRefused(f"data.{field}: {given} is in a volume; name that with data.volume")
        return path

    def _scratch_folder(self, directory: str | None) -> Path | None:
        """Choose where the workload may write. `directory` is the user's own choice, if any."""
        workspace, job, assignment = self._workspace, self._job, self._assignment
        account, enter = workspace.account, workspace.cleanup.enter_context
        if directory:
            if account and not account.has_access(Path(directory), os.W_OK | os.X_OK):
                return enter(workspace.scratch.temporary(account, Path(directory)))
            return Path(directory)
        if not job.needs_scratch:
            return None
        # A simulated drive stores nothing. The result names the storage that was used instead.
        if job.drive_as_scratch and not assignment.simulated:
            root = enter(scratch_drive.mounted(assignment.drives))
        elif self._policy.scratch_dirs:
            root = self._policy.scratch_dirs[0]
        elif job.staging is Staging.STAGED:
            raise JobRefused(
                "staging: this host has no scratch space; start its agent with --scratch FOLDER"
                + ("" if assignment.simulated else ", or compose a drive and set drive_as_scratch")
            )
        else:
            return None
        return workspace.scratch.folder_for(root, workspace.composition_id, account)

    def status(self) -> Json:
        folder = self._workspace.folder
        status = {"progress": exchange.read(folder, "progress")}
        if not self._has_rendezvous and (prepared := exchange.read(folder, "prepared")):
            status["prepared"] = prepared
        if exchange.read(self._workspace.folder, "stuck") is not None:
            status["measurement"] = exchange.read(self._workspace.folder, "result")
        return status

    def set_rendezvous(self, first_node: Endpoint) -> None:
        if not self._has_rendezvous:
            self._has_rendezvous = True
            exchange.write(self._workspace.folder, "rendezvous", first_node.model_dump_json())

    def failure(self) -> Json | None:
        if (failure := exchange.read(self._workspace.folder, "error")) is None:
            return None
        why, account = failure["error"], self._workspace.account
        if account and failure.get("permission_denied"):
            why += (
                f". The project's jobs run as user id {account.uid}; the host's admin can "
                "give that access, or name another user with `rackweave agent --job-user`"
            )
        cause = Cause.DOES_NOT_FIT if failure["does_not_fit"] else Cause.ERROR
        return {"error": why, "cause": cause}

    def outcome(self, exit_status: int) -> Json:
        if failure := self.failure():
            return failure
        if exit_status == 0 and self._job.node != 0:  # Only the first node has the figures.
            return {"done": True}
        if exit_status == 0 and (measurement := exchange.read(self._workspace.folder, "result")):
            return {"measurement": measurement}
        why = f"the workload ended with status {exit_status} and no result; see its log"
        return {"error": why, "cause": Cause.ERROR}


def _volume_path(field: str, given: str, top: Path) -> Path:
    return _resolve_under([top], field, top / given, f"{given} is a link that leaves the volume")


def _resolve_under(roots: Sequence[Path], field: str, given: Path, if_outside: str) -> Path:
    """Resolve a data path, and refuse it unless it exists under one of `roots`."""
    try:
        path = given.resolve()
        # Check the root first, so that the error reveals nothing about paths outside it.
        if not any(path.is_relative_to(root.resolve()) for root in roots):
            raise JobRefused(f"data.{field}: {if_outside}")
        kind = "file" if field in ("source", "target", "text") else "folder"
        if not (path.is_file() if kind == "file" else path.is_dir()):
            other = f"; that is not a {kind}" if path.exists() else ""
            raise JobRefused(f"data.{field}: there is no {kind} {given} on this host{other}")
    except (OSError, RuntimeError) as error:
        raise JobRefused(f"data.{field}: cannot read {given}: {error}") from None
    return path
