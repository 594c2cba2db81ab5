"""Looks at the host, prepares the data once, and hands over to torchrun."""

import importlib.util
import os
import sys

from rackweave.workloads.order import Folder, WorkloadError, settle

_PACKAGES = {
    "torch": "PyTorch",
    "numpy": "NumPy",
    "PIL": "Pillow",
    "sentencepiece": "SentencePiece",
}


def _check_installed() -> None:
    missing = [name for module, name in _PACKAGES.items() if not importlib.util.find_spec(module)]
    if missing:
        raise WorkloadError(
            f"this host lacks {', '.join(missing)}. Install Rackweave with its `train` extra "
            f"where the agent runs: in a checkout, {sys.executable} -m pip install '.[train]'"
        )


def _launch(folder: Folder) -> None:
    _check_installed()
    # Imported only now, so that a host without them gets the advice above.
    import torch
    from torch.distributed import run as torchrun
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    from rackweave.workloads import hardware
    from rackweave.workloads.catalogue import TASKS

    order = folder.read("order")
    settings = settle(order, torch.cuda.device_count() if torch.cuda.is_available() else 0)
    folder.write_settings(settings)
    where = "GPU" if settings.device == "cuda" else "CPU"
    print(f"{settings.workload} ({settings.preset}) on {settings.processes} {where} process(es)")
    if order["simulated"]:
        print(f"the fabric is simulated: training runs on this machine's own {where}")
    if settings.data:
        TASKS[settings.workload].prepare(settings, folder, order["data_roots"])

    threads = max(1, hardware.usable_cores() // settings.processes)
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    # All processes are on this host, so nothing may listen on its network. PyTorch's TCP store
    # would, on every interface and with no authentication; they meet through files instead.
    os.environ["TORCH_DISABLE_SHARE_RDZV_TCP_STORE"] = "1"
    if sys.platform == "linux":
        os.environ.update(GLOO_SOCKET_IFNAME="lo", NCCL_SOCKET_IFNAME="lo")
    arguments = [
        *("--nnodes=1", f"--nproc-per-node={settings.processes}", "--local-addr=127.0.0.1"),
        *("--rdzv-backend=c10d", "--rdzv-conf=store_type=file", "--max-restarts=0"),
        f"--rdzv-endpoint={folder.path / 'rendezvous'}",
        *("--module", "rackweave.workloads.worker", str(folder.path)),
    ]
    try:
        torchrun.main(arguments)
    except ChildFailedError as error:
        rank, failure = error.get_first_failure()
        how = failure.signal_name() if failure.exitcode < 0 else f"status {failure.exitcode}"
        hint = ", often a sign that the host ran out of memory" if how == "SIGKILL" else ""
        raise WorkloadError(f"training process {rank} ended with {how}{hint}") from None


def main() -> int:
    folder = Folder(sys.argv[1])
    try:
        _launch(folder)
    except WorkloadError as error:
        folder.fail(str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
