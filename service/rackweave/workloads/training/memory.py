"""Running out of memory safely, and telling that failure from others."""

import resource
import sys

import psutil
import torch

from rackweave.workloads.settings import TrainingSettings

# Heap fragmentation varies from run to run, and a host, unlike a GPU, has room to spare.
_SLACK_AFTER_A_SEARCH = 1.2
# The libraries under PyTorch raise a plain RuntimeError, so only its text can identify these.
_OUT_OF_MEMORY_MESSAGES = (
    "out of memory",
    "can't allocate memory",
    "bad_alloc",
    "ALLOC_FAILED",
    "could not create a primitive",
    "could not execute a primitive",
)
# cuDNN says this when it has no workspace memory, but also when it is broken.
_NO_ENGINE = "unable to find an engine"


def is_out_of_memory(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, torch.OutOfMemoryError | MemoryError):
            return True
        if any(sign in str(error) for sign in _OUT_OF_MEMORY_MESSAGES):
            return True
        if _NO_ENGINE in str(error) and torch.cuda.memory_stats().get("num_ooms"):
            return True
        error = error.__cause__ or error.__context__
    return False


def limit(settings: TrainingSettings, device: torch.device) -> float:
    """Limit this process's memory, and return the limit in GiB."""
    asked = settings.memory_limit_gib and settings.memory_limit_gib * 2**30
    if device.type == "cuda":
        total = torch.cuda.get_device_properties(device).total_memory
        allowed = min(asked or total, total)
        torch.cuda.set_per_process_memory_fraction(allowed / total)
    else:
        # Linux would grant any amount, and then kill some process: perhaps not ours.
        spare = 0.8 * psutil.virtual_memory().available / settings.processes_here
        allowed = min(asked or spare, spare)
        if sys.platform == "linux" and (asked or not settings.fast):  # A compiler inherits limits.
            torch.ones(2**20).sum()  # Threads that cannot get a stack end the process.
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            slack = _SLACK_AFTER_A_SEARCH if settings.batch_searched else 1
            soft = int(psutil.Process().memory_info().data + allowed * slack)
            resource.setrlimit(resource.RLIMIT_DATA, (soft if hard < 0 else min(soft, hard), hard))
    return float(allowed / 2**30)


def reset_peak(device: torch.device) -> None:
    """Forget the warm-up's peak on a GPU, since cuDNN's autotuning takes far more than a step."""
    if device.type == "cuda":
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()


def peak_gib(device: torch.device) -> float:
    if device.type == "cuda":
        return torch.cuda.max_memory_reserved() / 2**30
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30
