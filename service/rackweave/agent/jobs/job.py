"""The interface between the job runner and a kind of job."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple, Protocol

from rackweave.agent.jobs.accounts import Account
from rackweave.agent.jobs.scratch import Scratch
from rackweave.domain.hosts.agents import Endpoint
from rackweave.remote import Json


@dataclass(frozen=True)
class Workspace:
    """What the runner provides for one job."""

    folder: Path
    """The job's working folder, which is removed when the job ends."""
    account: Account | None
    """The project's account, or None if the job runs as the agent's own user."""
    composition_id: str
    scratch: Scratch
    cache: Path | None
    """The project's cache, unless it could not be made."""
    cleanup: ExitStack
    """Clean-up actions, which run after the job's processes have ended."""


class LogReader(Protocol):
    lines: list[str]
    """The lines to send. The reporter removes those that the server has."""

    def read(self, output: IO[bytes]) -> None:
        """Take in a process's output, until it is closed."""


class Command(NamedTuple):
    arguments: Sequence[str]
    paths: Sequence[Path] | None
    """The folders that the command must be able to reach, besides its working folder and cache.

    None if the command confines itself, and so must be started as the agent's own user.
    """
    env: Mapping[str, str] = {}
    """Variables beyond those that every job gets.

    The programs that start the job run as root and get them too, so a user must not choose them.
    """
    log: LogReader | None = None
    """Without one, the log is the command's output, up to the server's limit."""


class Job(Protocol):
    """The part of running a job that depends on its kind. `Json` values are report fields."""

    nodes: int

    def prepare(self, workspace: Workspace) -> Command:
        """Set up the job's inputs, and return what to run. Raises JobRefused or OSError."""

    def status(self) -> Json:
        """Return the fields of a report while the job runs, `progress` among them."""

    def set_rendezvous(self, first_node: Endpoint) -> None:
        """Tell a job on several nodes where its first node listens. Safe to repeat."""

    def set_lease(self, seconds_left: float | None) -> None:
        """Tell the job how long its composition will last. None means that it has no lease."""
        return

    def ask_to_stop(self) -> float:
        """Ask the job to end, and return how many seconds it gets before it is killed."""
        return 0

    def reason_to_kill(self) -> str | None:
        """Say why the job must be killed at once, if it must. This is asked very often."""
        return None

    def failure(self) -> Json | None:
        """Return `error` and `cause`, if the job has already said that it failed."""

    def outcome(self, exit_status: int) -> Json:
        """Return the fields of the final report, once the job has ended by itself."""

    def finish(self, outcome: Json) -> Json:
        """Save what the job has left, however it ended, and return the final report's fields."""
        return outcome
