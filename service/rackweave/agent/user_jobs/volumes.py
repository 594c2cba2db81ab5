"""Finding the folder of a volume that a job may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rackweave.agent.jobs.policy import JobRefused, Policy
from rackweave.domain.hosts.agents import Assignment, VolumeGrant


@contextmanager
def held_open(grant: VolumeGrant, assignment: Assignment, policy: Policy) -> Iterator[Path]:
    """Yield the volume's root folder, held open to prevent an unmount."""
    name, project = grant.name, assignment.project
    if grant.stand_in is not None:
        if not assignment.simulated:
            raise JobRefused(f"no folder stands in for volume {name} on a real fabric")
        top = Path(os.path.realpath(grant.stand_in))
        if not any(map(top.is_relative_to, policy.roots_of(project))):
            raise JobRefused(f"volume {name}: its folder is {policy.data_roots.refusal(project)}")
    elif not os.path.ismount(top := policy.mount_root.resolve() / name):
        raise JobRefused(f"volume {name} is not mounted at {top}")
    descriptor = os.open(top, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield top
    finally:
        os.close(descriptor)
