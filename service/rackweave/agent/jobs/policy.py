"""What the host's admin allows jobs to use. The agent enforces it whatever the server sends."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rackweave.agent.jobs.accounts import Accounts
from rackweave.domain.hosts.agents import DataRoots
from rackweave.domain.volumes.storage_orders import MOUNT_ROOT


@dataclass(frozen=True)
class Policy:
    """What the host's admin has set aside for jobs."""

    data_roots: DataRoots
    scratch_dirs: Sequence[Path]
    cache_dir: Path
    accounts: Accounts
    cache_limit_bytes: int = 10 * 2**30
    """The size limit of each project's compile cache."""
    interface: str | None = None
    mount_root: Path = Path(MOUNT_ROOT)
    allow_jobs: bool = False
    """Whether users' own scripts may run."""
    trust_jobs: bool = False
    """Whether they may run where they cannot be wholly confined."""

    def roots_of(self, project: str) -> list[Path]:
        return sorted({Path(root).resolve() for root in self.data_roots.of(project)})

    def private_folders(self) -> list[Path]:
        """The folders that hold the agent's own files, or those of any one project."""
        roots = [Path(root) for roots in self.data_roots.by_project.values() for root in roots]
        data_dir = self.accounts.registry.parent
        return [*roots, *self.scratch_dirs, self.cache_dir, self.mount_root, data_dir]


class JobRefused(Exception):
    """The job cannot start on this host. The message goes to the user."""
