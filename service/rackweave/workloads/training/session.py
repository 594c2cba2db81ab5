"""One attempt at a training run, and what to try instead if it cannot go as asked."""

from typing import Any

import torch

from rackweave.workloads.meeting import Revision
from rackweave.workloads.order import DoesNotFit, Folder, WorkloadError
from rackweave.workloads.settings import TrainingSettings
from rackweave.workloads.team import Team
from rackweave.workloads.training import memory, tuning
from rackweave.workloads.training.catalogue import TASKS
from rackweave.workloads.training.task import Task
from rackweave.workloads.training.trainer import Trainer

_STEP_DOWN = 0.94


def train(settings: TrainingSettings, folder: Folder, team: Team) -> dict[str, Any]:
    tuning.apply(settings)
    if settings.fast and settings.device == "cuda" and torch.cuda.get_device_capability() < (8, 0):
        raise _plain_instead("it needs an Ampere GPU or a later one")
    task = TASKS[settings.workload](settings, folder, team.device, team.rank)
    allowed_gib = memory.limit(settings, team.device)
    trainer = None
    try:
        trainer = Trainer(task, team)
        return trainer.run()
    except WorkloadError:
        raise
    except Exception as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        gist = f"{type(error).__name__}: {' '.join(lines[:2])[:300]}"
        if memory.ran_out(error):
            print(gist)
            raise _too_large(task, allowed_gib) from None
        # Compilers fail in many ways. If the cause is another, the plain run will show it too.
        if settings.fast and not (trainer and trainer.warmed_up):
            raise _plain_instead(gist) from None
        raise


def _plain_instead(why: str) -> Revision:
    return Revision(f"ran the plain path, since the fast one cannot run here ({why})", fast=False)


def _too_large(task: Task, allowed_gib: float) -> Exception:
    settings = task.settings
    where = f"{allowed_gib:.1f} GiB of {'GPU' if settings.device == 'cuda' else 'host'} memory"
    smaller = int(settings.batch * _STEP_DOWN) // task.granule * task.granule
    if settings.batch_searched and smaller:
        note = f"a batch of {settings.batch:,} did not fit the whole run; went down to {smaller:,}"
        return Revision(note, batch_size=smaller)
    return DoesNotFit(
        f'a batch of {settings.batch:,} does not fit in {where}; batch_size "max" finds the largest'
    )
