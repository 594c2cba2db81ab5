"""Finding the largest batch that fits on the plain path.

The search runs in a child process, since a trial may get it killed.
"""

import gc
import subprocess
import sys
import traceback
from dataclasses import replace
from typing import Any

import torch

from rackweave.workloads.job_folder import DoesNotFit, JobFolder, WorkloadError
from rackweave.workloads.settings import TrainingSettings
from rackweave.workloads.training import backend_flags, memory
from rackweave.workloads.training.engine import TrainingEngine
from rackweave.workloads.training.registry import TASKS
from rackweave.workloads.training.timer import StepTimer

MAX_BATCH = 1_000_000
_NCCL_BYTES = 2**30  # What its own buffers take, with some to spare.


def _next_size(fitting: int, failing: int | None, batch_multiple: int) -> int | None:
    """Pick the next size: double until one fails, then bisect down to one multiple or 2%."""
    if failing is None:
        return max(2 * fitting, batch_multiple) if 2 * fitting <= MAX_BATCH else None
    if failing - fitting <= max(batch_multiple, fitting // 50):
        return None
    return (fitting + failing) // 2 // batch_multiple * batch_multiple


def with_largest_batch(settings: TrainingSettings, folder: JobFolder) -> TrainingSettings:
    """Set the largest batch for the node's smallest GPU, or for one process's host memory."""
    folder.progress("finding the largest batch")
    batch_multiple = TASKS[settings.workload].batch_multiple(settings)
    state: dict[str, Any] = {"settings": settings.as_dict(), "fitting": 0, "failing": None}
    while _next_size(state["fitting"], state["failing"], batch_multiple):
        folder.write("search", state)
        status = subprocess.run([sys.executable, "-m", __name__, str(folder.path)]).returncode
        if folder.has("error"):
            raise WorkloadError(folder.read("error")["error"])
        state = folder.read("search")
        if status and (size := _next_size(state["fitting"], state["failing"], batch_multiple)):
            print(f"a batch of {size:,} does not fit: trying it ended the process")
            state["failing"] = size
    if settings.fast and settings.device == "cuda":
        # The fast path can need far less memory, so it may fit even if nothing did here.
        size = max(state["fitting"], batch_multiple)
        return replace(settings, batch_size=size, batch_searched=True, batch_may_grow=True)
    if not state["fitting"]:
        raise DoesNotFit(f"not even a batch of {batch_multiple:,} fits in memory")
    return replace(settings, batch_size=state["fitting"], batch_searched=True)


def _search(folder: JobFolder) -> None:
    state = folder.read("search")
    settings = replace(TrainingSettings(**state["settings"]), fast=False)
    device = torch.device("cpu")
    if settings.device == "cuda":
        sizes = [
            torch.cuda.get_device_properties(n).total_memory for n in range(settings.processes)
        ]
        device = torch.device("cuda", sizes.index(min(sizes)))
        torch.cuda.set_device(device)
    backend_flags.apply(settings)
    torch.backends.cudnn.benchmark = False  # It would tune itself again for every size.
    task = TASKS[settings.workload](settings, folder, device, 0)
    memory.limit(settings, device)
    engine = TrainingEngine(task, None, StepTimer(device))
    placeholders = []  # For the buffers in which gradients travel.
    if settings.ranks > 1 or settings.strategy != "replicated":
        placeholders = [torch.empty_like(parameter) for parameter in engine.model.parameters()]
        if settings.backend == "nccl" and settings.strategy != "parameter_server_cpu":
            placeholders.append(torch.nn.Parameter(torch.empty(_NCCL_BYTES // 4, device=device)))
    batch_multiple = task.batch_multiple(settings)
    # The optimizer allocates its state in the first step.
    engine.step(task.trial_batch(batch_multiple))

    while size := _next_size(state["fitting"], state["failing"], batch_multiple):
        try:
            engine.step(task.trial_batch(size)).item()
            state["fitting"] = size
        except Exception as error:
            if not memory.is_out_of_memory(error):
                raise
            state["failing"] = size
        print(f"a batch of {size:,} {'fits' if state['fitting'] == size else 'does not fit'}")
        folder.write("search", state)
        engine.model.zero_grad()
        gc.collect()
        torch.cuda.empty_cache()


def main() -> int:
    folder = JobFolder(sys.argv[1])
    try:
        _search(folder)
    except Exception as error:
        # Once a size has worked, blame any failure on the size, such as a tensor too large to
        # index.
        if not memory.is_out_of_memory(error):
            traceback.print_exc(limit=-1)
            if not folder.read("search")["fitting"]:
                folder.fail(error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
