"""Checking an assignment before anything runs. The agent does not take the server's word."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rackweave import __version__
from rackweave.domain.agents import Assignment
from rackweave.domain.benchmarks import Job
from rackweave.domain.errors import Refusal


class JobRefused(Exception):
    """The job cannot start on this host. The message goes to the user."""


def prepare(assignment: Assignment, data_roots: Sequence[Path]) -> dict[str, Any]:
    """The order for the workload: typed parameters only, and paths with links resolved."""
    try:
        job = Job.model_validate(assignment.job)
    except ValidationError as error:
        detail = Refusal.of_validation(error.errors()).detail
        raise JobRefused(f"agent {__version__} cannot run this ({detail}); upgrade it") from None
    roots = [root.resolve() for root in data_roots]
    order = job.model_dump(mode="json", exclude_none=True)
    if job.data is not None:
        order["data"] = {
            name: _allowed(name, path, roots) for name, path in job.data.paths().items()
        }
    return {
        **order,
        "data_roots": [str(root) for root in roots],
        "node_gpus": assignment.gpus,
        "simulated": assignment.simulated,
    }


def _allowed(field: str, given: str, roots: Sequence[Path]) -> str:
    try:
        path = Path(given).resolve()
        # The root comes first, so that the answer tells nothing of what lies outside.
        if not any(path.is_relative_to(root) for root in roots):
            listed = ", ".join(map(str, roots)) or "it has none; see `rackweave agent --data-root`"
            raise JobRefused(f"data.{field}: not under a data root of the agent ({listed})")
        if not (path.is_dir() if field == "images" else path.is_file()):
            kind = "folder" if field == "images" else "file"
            raise JobRefused(f"data.{field}: there is no {kind} {given} on this host")
    except (OSError, RuntimeError) as error:
        raise JobRefused(f"data.{field}: cannot read {given}: {error}") from None
    return str(path)
