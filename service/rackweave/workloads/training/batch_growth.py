"""Raising the batch that `batch_search` found, into the memory that the fast path leaves free.

The fast path is compiled again for each size, so it cannot try many. It measures the memory that
one size takes, and works out the next size from that.
"""

import torch

from rackweave.workloads.rendezvous import Restart
from rackweave.workloads.training import memory
from rackweave.workloads.training.batch_search import MAX_BATCH
from rackweave.workloads.training.engine import TrainingEngine
from rackweave.workloads.training.task import Task
from rackweave.workloads.training.timer import StepTimer
from rackweave.workloads.world import World

_WARMUP_STEPS, _MEASURED_STEPS = 4, 2
_SHARE_TO_FILL = 0.98
# A smaller gain is not worth compiling again.
_LEAST_GROWTH = 1.05


def grown(batch: int, multiple: int, fixed_gib: float, peak_gib: float, usable_gib: float) -> int:
    """Return the batch that would fill the usable memory, or `batch` if that is hardly larger.

    All memory above `fixed_gib` is taken to grow with the batch. Some of it does not, so the answer
    is too small rather than too large, and a second measurement comes closer.
    """
    factor = (usable_gib * _SHARE_TO_FILL - fixed_gib) / (peak_gib - fixed_gib)
    larger = min(int(batch * factor), MAX_BATCH) // multiple * multiple
    return larger if larger >= batch * _LEAST_GROWTH else batch


def measure(task: Task, world: World, allowed_gib: float) -> Restart:
    """Train for a few steps. Returns the restart with a larger batch, or that of the real run."""
    settings, batch = task.settings, task.settings.batch
    task.folder.progress("finding the largest batch")
    engine = TrainingEngine(task, world, StepTimer(task.device))
    batches = task.batches()
    for step in range(_WARMUP_STEPS + _MEASURED_STEPS):
        if step == _WARMUP_STEPS:
            memory.reset_peak(task.device)
        engine.step(next(batches)).item()
    if settings.validates:
        engine.total_loss([task.trial_batch(batch)])

    peak = memory.peak_gib(task.device)
    # NCCL, the driver and other programs hold memory that PyTorch cannot have.
    usable = min(allowed_gib, (torch.cuda.memory_reserved() + torch.cuda.mem_get_info()[0]) / 2**30)
    ours = grown(batch, task.batch_multiple(settings), engine.state_gib(), peak, usable)
    larger = min(world.gather(ours))
    note = f"a batch of {batch:,} takes {peak:.1f} of {usable:.1f} GiB on the fast path"
    if larger == batch:
        return Restart(note, batch_size=batch, batch_may_grow=None)
    return Restart(f"{note}; trying {larger:,}", batch_size=larger)
