"""A run's first process on a host. It loads PyTorch only for a workload that needs it."""

import importlib.util
import os
import sys
import tempfile
import traceback
from multiprocessing import forkserver

from rackweave.workloads.job_folder import JobFolder, WorkloadError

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


def _start_fork_server() -> None:
    """Start the process that the workers are forked from.

    Importing PyTorch takes seconds. That process does it once for all workers, while this one does
    it for itself.
    """
    # Threads that spin while they wait are many times slower if another program has one core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Its socket goes in the temporary folder, and a socket's path may have only 107 bytes.
    handle = os.open(tempfile.gettempdir(), os.O_RDONLY)
    tempfile.tempdir = f"/proc/{os.getpid()}/fd/{handle}"
    forkserver.set_forkserver_preload(["rackweave.workloads.worker"])
    forkserver.ensure_running()


def _launch(folder: JobFolder) -> None:
    spec = folder.read("order")
    folder.progress("starting")
    print(f"starting {spec['workload']}")
    if spec["workload"] == "storage":
        from rackweave.workloads.storage.run import measure

        folder.write("result", measure(spec, folder))
    elif spec["workload"] == "check":
        _check_installed()
        from rackweave.workloads.check import run

        folder.write("result", run.measure(spec, folder))
    else:
        _check_installed()
        _start_fork_server()
        from rackweave.workloads.node import run_node

        run_node(spec, folder)


def main() -> int:
    folder = JobFolder(sys.argv[1])
    try:
        _launch(folder)
    except Exception as error:
        if not isinstance(error, WorkloadError):
            traceback.print_exc()
        folder.fail(error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
