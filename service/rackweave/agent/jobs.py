"""Checking an assignment before anything runs. The agent does not take the server's word."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rackweave import __version__
from rackweave.domain.agents import AssignedJob, Assignment
from rackweave.domain.errors import Refusal


@dataclass(frozen=True)
class Policy:
    """What the host's admin has set aside for jobs."""

    data_roots: Sequence[Path]
    scratch_dirs: Sequence[Path]
    cache_dir: Path
    user: str | None = None
    interface: str | None = None


class JobRefused(Exception):
    """The job cannot start on this host. The message goes to the user."""


def check(assignment: Assignment) -> AssignedJob:
    try:
        return AssignedJob.model_validate(assignment.job)
    except ValidationError as error:
        detail = Refusal.of_validation(error.errors()).detail
        raise JobRefused(f"agent {__version__} cannot run this ({detail}); upgrade it") from None


def order_for(job: AssignedJob, assignment: Assignment, policy: Policy) -> dict[str, Any]:
    """For the workload: typed parameters only, and paths with links resolved."""
    order = job.model_dump(mode="json", exclude_none=True)
    if job.data is not None:
        order["data"] = {n: _allowed(n, path, policy) for n, path in job.data.paths().items()}
    return {
        **order,
        "data_roots": [str(root.resolve()) for root in policy.data_roots],
        "interface": policy.interface,
        "node_gpus": assignment.gpus,
        "simulated": assignment.simulated,
    }


def _allowed(field: str, given: str, policy: Policy) -> str:
    what, flag, roots = "data root", "--data-root", policy.data_roots
    if field == "directory":  # The one that is written to.
        what, flag, roots = "scratch folder", "--scratch", policy.scratch_dirs
    try:
        path = Path(given).resolve()
        # The root comes first, so that the answer tells nothing of what lies outside.
        if not any(path.is_relative_to(root.resolve()) for root in roots):
            listed = ", ".join(map(str, roots)) or f"it has none; see `rackweave agent {flag}`"
            raise JobRefused(f"data.{field}: not under a {what} of the agent ({listed})")
        kind = "file" if field in ("source", "target") else "folder"
        if not (path.is_file() if kind == "file" else path.is_dir()):
            other = f"; that is not a {kind}" if path.exists() else ""
            raise JobRefused(f"data.{field}: there is no {kind} {given} on this host{other}")
    except (OSError, RuntimeError) as error:
        raise JobRefused(f"data.{field}: cannot read {given}: {error}") from None
    return str(path)
