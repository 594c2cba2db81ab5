"""One process of a run. There is one for each GPU."""

import os
import threading
import time
import traceback
from pathlib import Path
from typing import Any

import torch
from torch import distributed

from rackweave.workloads import allreduce, hardware, rendezvous
from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.settings import AllreduceSettings, TrainingSettings, restore
from rackweave.workloads.training.attempt import train
from rackweave.workloads.world import World


def _work(folder: JobFolder, attempt: dict[str, Any], store: distributed.Store) -> None:
    settings = restore(attempt["settings"])
    workers = distributed.PrefixStore(f"workers-{attempt['number']}", store)
    world = World(settings, workers, attempt["node"], attempt["peers"])
    if isinstance(settings, AllreduceSettings):
        result = allreduce.measure(settings, folder, world)
    else:
        assert isinstance(settings, TrainingSettings)
        result = train(settings, folder, world)
    ours = {
        "host": attempt["host"],
        "interface": attempt["interface"],
        "hardware": hardware.describe(settings.processes if settings.device == "cuda" else 0),
    }
    nodes = world.gather(ours)[:: settings.processes]
    gpus = [gpu for node in nodes for gpu in node["hardware"]["gpus"]]
    result |= {
        "hardware": nodes[0]["hardware"] | {"gpus": gpus},
        "network": [{"host": n["host"], **n["interface"]} for n in nodes if n["interface"]],
        "notes": attempt["notes"] + result.get("notes", []),
    }
    if world.rank == 0:
        folder.write("result", result)
    world.barrier()
    distributed.destroy_process_group()


def _exit_on_restart(folder: JobFolder, attempt: int) -> None:
    """Exit when any rank asks for a restart. That rank is gone, and NCCL would wait for ever."""
    store = rendezvous.connect(folder)
    while rendezvous.requested_restart(store, attempt) is None:
        time.sleep(0.5)
    os._exit(0)


def _attempt(folder: JobFolder) -> int:
    """Returns the process's exit status."""
    attempt = folder.read("attempt")
    store = rendezvous.connect(folder)
    arguments = (folder, attempt["number"])
    threading.Thread(target=_exit_on_restart, args=arguments, daemon=True).start()
    try:
        _work(folder, attempt, store)
    except rendezvous.Restart as restart:
        rendezvous.request_restart(store, attempt["number"], restart)
    except Exception as error:
        if not isinstance(error, WorkloadError):
            if rendezvous.requested_restart(rendezvous.connect(folder), attempt["number"]):
                return 0  # The error only means that a peer has exited to restart.
            traceback.print_exc()
        folder.fail(error)
        return 1
    return 0


def main(rank_on_node: int, folder: Path, environment: dict[str, str]) -> None:
    # The fork server loaded PyTorch before these variables had been chosen.
    os.environ.update(environment, RANK=str(rank_on_node))
    torch.set_num_threads(int(environment["OMP_NUM_THREADS"]))
    # cuDNN compiles kernels as it tunes itself, and the keys of CUDA's cache for those include the
    # working folder. In a new folder for each run, it would never find them again.
    os.chdir("/")
    # Skip the interpreter's shutdown, which could wait for peers that are gone.
    os._exit(_attempt(JobFolder(folder)))
