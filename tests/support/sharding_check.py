"""One of three processes: trains the language model with each strategy, and saves what it found."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import torch
from torch import distributed
from torch.distributed.tensor import DTensor

from rackweave.workloads.training.engine import TrainingEngine
from rackweave.workloads.training.timer import StepTimer
from rackweave.workloads.world import World
from tests.support.workloads import task

PROCESSES, STEPS = 3, 6  # Three divides none of the model's dimensions but the feed-forward's.


def train(made, world):
    engine = TrainingEngine(made, world, StepTimer(made.device))
    for step, batch in zip(range(STEPS), made.batches(), strict=False):
        if step == STEPS // 2:
            engine.total_loss(made.validation())  # Training must go on unharmed after this.
        engine.step(batch)
    weights = [p.detach() for p in engine.model.parameters()]
    whole = [w.full_tensor() if isinstance(w, DTensor) else w for w in weights]
    return {
        "weights": torch.cat([w.flatten() for w in whole]),
        "held": sum((w.to_local() if isinstance(w, DTensor) else w).numel() for w in weights),
    }


if __name__ == "__main__":
    folder, rank = Path(sys.argv[1]), int(os.environ["RANK"])
    made = task(folder, rank=rank, workload="llm", processes=PROCESSES, batch_size=128)
    world = World(made.settings, distributed.FileStore(str(folder / "store")))
    found = {"alone": train(made, None)}
    for strategy in ("replicated", "sharded", "parameter_server_cpu"):
        made.settings = replace(made.settings, strategy=strategy)
        found[strategy] = train(made, world)
    torch.save(found, folder / f"{rank}.pt")
    world.barrier()
