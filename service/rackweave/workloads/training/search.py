"""Finding the largest batch that fits, in a process that may die of trying."""

import gc
import subprocess
import sys
import traceback
from dataclasses import replace
from typing import Any

import torch

from rackweave.workloads.order import DoesNotFit, Folder, WorkloadError
from rackweave.workloads.settings import TrainingSettings
from rackweave.workloads.training import memory, tuning
from rackweave.workloads.training.catalogue import TASKS
from rackweave.workloads.training.clock import Clock
from rackweave.workloads.training.learner import Learner

_LARGEST_BATCH = 1_000_000
_NCCL_BYTES = 2**30  # What its own buffers take, with some to spare.


def _next_size(fitting: int, failing: int | None, granule: int) -> int | None:
    """Double until one fails, then halve the gap until it is a granule or 2%."""
    if failing is None:
        return max(2 * fitting, granule) if 2 * fitting <= _LARGEST_BATCH else None
    if failing - fitting <= max(granule, fitting // 50):
        return None
    return (fitting + failing) // 2 // granule * granule


def largest_batch(settings: TrainingSettings, folder: Folder) -> int:
    """On this node's smallest GPU, or in one process's share of its memory."""
    folder.progress("finding the largest batch")
    granule = TASKS[settings.workload].granule
    state: dict[str, Any] = {"settings": settings.plain(), "fitting": 0, "failing": None}
    while _next_size(state["fitting"], state["failing"], granule):
        folder.write("search", state)
        status = subprocess.run([sys.executable, "-m", __name__, str(folder.path)]).returncode
        if folder.has("error"):
            raise WorkloadError(folder.read("error")["error"])
        state = folder.read("search")
        if status and (size := _next_size(state["fitting"], state["failing"], granule)):
            print(f"a batch of {size:,} does not fit: trying it ended the process")
            state["failing"] = size
    if not state["fitting"]:
        raise DoesNotFit(f"not even a batch of {granule:,} fits in memory")
    return int(state["fitting"])


def _search(folder: Folder) -> None:
    state = folder.read("search")
    settings = replace(TrainingSettings(**state["settings"]), fast=False)
    device = torch.device("cpu")
    if settings.device == "cuda":
        sizes = [
            torch.cuda.get_device_properties(n).total_memory for n in range(settings.processes)
        ]
        device = torch.device("cuda", sizes.index(min(sizes)))
        torch.cuda.set_device(device)
    tuning.apply(settings)
    torch.backends.cudnn.benchmark = False  # It would tune itself again for every size.
    task = TASKS[settings.workload](settings, folder, device, 0)
    memory.limit(settings, device)
    learner = Learner(task, None, Clock(device))
    stand_ins = []  # For the buffers in which gradients travel.
    if settings.ranks > 1 or settings.strategy != "replicated":
        stand_ins = [torch.empty_like(parameter) for parameter in learner.model.parameters()]
        if settings.backend == "nccl" and settings.strategy != "parameter_server_cpu":
            stand_ins.append(torch.nn.Parameter(torch.empty(_NCCL_BYTES // 4, device=device)))
    learner.step(task.trial(task.granule))  # The optimizer makes its state in the first step.

    while size := _next_size(state["fitting"], state["failing"], task.granule):
        try:
            learner.step(task.trial(size)).item()
            state["fitting"] = size
        except Exception as error:
            if not memory.ran_out(error):
                raise
            state["failing"] = size
        print(f"a batch of {size:,} {'fits' if state['fitting'] == size else 'does not fit'}")
        folder.write("search", state)
        learner.model.zero_grad()
        gc.collect()
        torch.cuda.empty_cache()


def main() -> int:
    folder = Folder(sys.argv[1])
    try:
        _search(folder)
    except Exception as error:
        # Past a size that worked, a failure is that size's, such as a tensor too large to index.
        if not memory.ran_out(error):
            traceback.print_exc(limit=-1)
            if not folder.read("search")["fitting"]:
                folder.fail(error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
