"""One attempt at a training run, and what to try instead if it cannot go as asked."""

from typing import Any

import torch

from rackweave.workloads.job_folder import DoesNotFit, JobFolder, WorkloadError, in_brief
from rackweave.workloads.rendezvous import Restart
from rackweave.workloads.settings import TrainingSettings
from rackweave.workloads.training import backend_flags, batch_growth, memory
from rackweave.workloads.training.registry import TASKS
from rackweave.workloads.training.task import Task
from rackweave.workloads.training.trainer import Trainer
from rackweave.workloads.world import World

_STEP_DOWN = 0.94


def train(settings: TrainingSettings, folder: JobFolder, world: World) -> dict[str, Any]:
    backend_flags.apply(settings)
    if settings.fast and settings.device == "cuda" and torch.cuda.get_device_capability() < (8, 0):
        raise _restart_on_plain_path("it needs an Ampere GPU or a later one")
    task = TASKS[settings.workload](settings, folder, world.device, world.rank)
    allowed_gib = memory.limit(settings, world.device)
    trainer = None
    try:
        if settings.batch_may_grow:
            raise batch_growth.measure(task, world, allowed_gib)
        trainer = Trainer(task, world)
        return trainer.run()
    except (WorkloadError, Restart):
        raise
    except Exception as error:
        summary = in_brief(error)
        if memory.is_out_of_memory(error):
            print(summary)
            raise _too_large(task, allowed_gib) from None
        # Compilers fail in many ways. If the cause is something else, the plain run will show it.
        if settings.fast and not (trainer and trainer.warmed_up):
            raise _restart_on_plain_path(summary) from None
        raise


def _restart_on_plain_path(why: str) -> Restart:
    note = f"ran the plain path, since the fast one cannot run here ({why})"
    return Restart(note, fast=False, batch_may_grow=None)


def _too_large(task: Task, allowed_gib: float) -> Exception:
    settings = task.settings
    where = f"{allowed_gib:.1f} GiB of {'GPU' if settings.device == 'cuda' else 'host'} memory"
    multiple = task.batch_multiple(settings)
    smaller = int(settings.batch * _STEP_DOWN) // multiple * multiple
    if settings.batch_searched and smaller:
        note = f"a batch of {settings.batch:,} does not fit the whole run; trying {smaller:,}"
        return Restart(note, batch_size=smaller, batch_may_grow=None)
    if settings.batch_searched:
        return DoesNotFit(f"not even a batch of {settings.batch:,} fits in {where}")
    advice = 'batch_size "max" finds the largest'
    if settings.strategy == "sharded":
        advice = "try a smaller batch, or more GPUs"
    elif settings.workload == "llm":
        advice += ", and the strategy `sharded` spreads the model over several GPUs"
    return DoesNotFit(f"a batch of {settings.batch:,} does not fit in {where}; {advice}")
