"""One node's part in a PyTorch run: prepare the data, meet the others, and start the workers."""

import itertools
import logging
import os
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from torch.multiprocessing.spawn import ProcessExitedException, start_processes

from rackweave.workloads import hardware, network, rendezvous, worker
from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.settings import Settings, TrainingSettings, resolve_settings
from rackweave.workloads.training import batch_search
from rackweave.workloads.training.registry import TASKS


def run_node(spec: dict[str, Any], folder: JobFolder) -> None:
    visible_gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    settings, notes = resolve_settings(spec, visible_gpus)
    where = "GPU" if settings.device == "cuda" else "CPU"
    print(f"{settings.workload} ({settings.preset}) on {settings.processes} {where} process(es)")
    if spec["simulated"]:
        print(f"the fabric is simulated: the run is on this machine's own {where}")
    dataset = {"kind": "synthetic"}
    if isinstance(settings, TrainingSettings) and settings.data:
        folder.progress("reading the data")
        dataset = TASKS[settings.workload].prepare(settings, spec, folder)
    folder.write("dataset", dataset)

    node, interface, peers = spec["node"], None, []
    if settings.nodes == 1:
        store = rendezvous.connect(folder)
    else:
        interface = network.choose(spec["interface"], network.addresses(), Path("/sys/class/net"))
        network.require_own_subnet(interface)
        print(f"using {interface.name} ({interface.kind}, {interface.address})")
        store = rendezvous.join(folder, node, interface)
        # Paths may differ between hosts, so compare the data sets by their counts.
        counts = {name: dataset.get(name) for name in ("samples", "classes")}
        rendezvous.require_same(store, settings.as_dict() | {"data": None} | counts)
        hosts = rendezvous.gather(store, "addresses", node, settings.nodes, network.every_address())
        peers = [address for addresses in hosts for address in addresses]
    _set_environment(spec, settings, interface)

    if isinstance(settings, TrainingSettings) and settings.batch_size == "max":
        settings = batch_search.with_largest_batch(settings, folder)
        size = min(rendezvous.gather(store, "batch", node, settings.nodes, settings.batch))
        settings = replace(settings, batch_size=size)

    place = {"host": spec["host"], "interface": interface and asdict(interface)}
    place |= {"node": node, "peers": peers}
    for attempt in itertools.count():
        folder.write(
            "attempt", {"number": attempt, "settings": settings.as_dict(), "notes": notes} | place
        )
        _run_workers(folder, settings, node)
        if (restart := rendezvous.requested_restart(store, attempt)) is None:
            break
        print(restart)
        settings = replace(settings, **restart.changes)
        if "batch_size" not in restart.changes:  # The result notes only the size that was found.
            notes.append(str(restart))
    if settings.nodes > 1:
        # The store lives in the first node's process, so that process must exit last.
        if store.add("left", 1) == settings.nodes:
            store.set("empty", "")
        if node == 0:
            store.wait(["empty"])


def _set_environment(
    spec: dict[str, Any], settings: Settings, interface: network.Interface | None
) -> None:
    # On a GPU the cores are for decoding, and idle OpenMP threads would spin on them.
    threads = 1 if settings.device == "cuda" else hardware.usable_cores() // settings.processes_here
    os.environ.setdefault("OMP_NUM_THREADS", str(max(threads, 1)))
    os.environ["TORCH_GLOO_LAZY_INIT"] = "0"  # Gloo's members are checked as a group is made.
    if sys.platform == "linux":
        name = interface.name if interface else "lo"
        os.environ.update(GLOO_SOCKET_IFNAME=name, NCCL_SOCKET_IFNAME=f"={name}")
    if isinstance(settings, TrainingSettings) and settings.decode_on == "gpu":
        # CUDA spreads streams over this many queues. With its usual 8, a stream of the decoder
        # shares the queue of the training steps, and waits for each of them to end.
        os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")
        os.environ.setdefault("PYNVIMGCODEC_VERBOSITY", "0")  # It logs each file that it refuses.
    if spec["p2p_off"]:
        os.environ["NCCL_P2P_DISABLE"] = "1"


def _run_workers(folder: JobFolder, settings: Settings, node: int) -> None:
    """Run this node's processes. They find those of other nodes through our own store."""
    arguments = (folder.path.absolute(), dict(os.environ))
    # PyTorch would log each worker that it ends, though another's error is the cause.
    logging.disable(logging.WARNING)
    try:
        start_processes(worker.main, arguments, settings.processes, start_method="forkserver")
    except ProcessExitedException as error:
        rank = node * settings.processes + error.error_index
        how = error.signal_name or f"status {error.exit_code}"
        hint = ", often a sign that the host ran out of memory" if how == "SIGKILL" else ""
        raise WorkloadError(f"process {rank} ended with {how}{hint}") from None
