"""A user's job on one node: install its packages, meet the other nodes, and run its script."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from rackweave.workloads import hardware, network
from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.user_job import environment, monitor
from rackweave.workloads.user_job.image import Image
from rackweave.workloads.user_job.tunnel import LOOPBACK, Meeting, meet

_PREFIX = "RACKWEAVE_FOR_SCRIPT_"
_MOST_SIMULATED_PROCESSES = 2
_OUR_FOLDERS = re.compile(r"\$(\{)?(RACKWEAVE_(?:OUTPUT|VOLUMES))(?(1)\}|\b)")


class _Signals:
    """Passes the agent's signals on to the script's own processes."""

    def __init__(self, folder: JobFolder) -> None:
        self._file = folder.path / "signal.json"
        self.child: psutil.Process | None = None
        self.is_torchrun = self.was_caught = False
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            time.sleep(0.1)
            with suppress(FileNotFoundError, psutil.Error):
                self._file.unlink()
                if self.child is None:  # The script has not started, so there is nothing to save.
                    os._exit(128 + signal.SIGTERM)
                # torchrun would signal the data loaders too, and kill the script 30 s later.
                workers = self.child.children() if self.is_torchrun else []
                self.was_caught = all(map(_catches_sigterm, workers or [self.child]))
                for process in workers or [self.child]:
                    with suppress(psutil.Error):
                        process.terminate()


def _catches_sigterm(process: psutil.Process) -> bool:
    with suppress(OSError):
        status = Path(f"/proc/{process.pid}/status").read_bytes()
        if caught := re.search(rb"^SigCgt:\s*(\w+)", status, re.MULTILINE):
            return bool(int(caught[1], 16) & 1 << (signal.SIGTERM - 1))
    return False


def _with_our_folders(text: str) -> str:
    """Fill in the paths of the job's folders, which the user could not know in advance."""
    return _OUR_FOLDERS.sub(lambda found: os.environ[found[2]], text)


def _processes(order: dict[str, Any]) -> tuple[int, bool]:
    """Return how many processes this node runs, and whether each has a GPU."""
    gpus = order["node_gpus"]
    if not order["simulated"]:
        return max(gpus, 1), gpus > 0
    shares_the_machine = order["nodes"] > 1 and order["interface"] == "lo"
    if real := 0 if shares_the_machine else min(gpus, monitor.count_gpus()):
        print(f"the fabric is simulated: the job uses {real} of this machine's own GPUs")
        return real, True
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    print("the fabric is simulated: the job runs on this machine's CPUs")
    return min(max(gpus, 1), _MOST_SIMULATED_PROCESSES), False


def _variables(order: dict[str, Any], meeting: Meeting, interface: str) -> dict[str, str]:
    """The variables for one process on each node. torchrun sets its own for each worker."""
    variables = {
        **dict.fromkeys(("RANK", "NODE_RANK", "GROUP_RANK"), order["node"]),
        **dict.fromkeys(("WORLD_SIZE", "NNODES"), order["nodes"]),
        "LOCAL_RANK": 0,
        "LOCAL_WORLD_SIZE": 1,
        "MASTER_ADDR": LOOPBACK,
        "MASTER_PORT": meeting.port,
        "RACKWEAVE_FIRST_NODE": meeting.first_node,
        "RACKWEAVE_JOB": order["job_id"],
        "RACKWEAVE_ATTEMPT": order["attempt"],
    }
    if sys.platform == "linux":
        variables |= {"GLOO_SOCKET_IFNAME": interface, "NCCL_SOCKET_IFNAME": f"={interface}"}
    if order["p2p_off"]:
        variables["NCCL_P2P_DISABLE"] = 1
    return {name: str(value) for name, value in variables.items()}


def _launch(folder: JobFolder) -> None:
    order, signals = folder.read("order"), _Signals(folder)
    os.umask(0o022)  # Its own folders are closed, and what it writes to a volume is for others.
    os.chdir(order["folder"])
    script = Path(order["script"]).absolute()
    if not script.is_file():
        raise WorkloadError(f"the job's code has no file {order['script']}")
    processes, has_gpus = _processes(order)
    given = [name.removeprefix(_PREFIX) for name in os.environ if name.startswith(_PREFIX)]
    for name in given:
        value = os.environ.pop(_PREFIX + name)
        # A secret that was changed here would no longer be masked in the log.
        os.environ[name] = value if name in order["secret_names"] else _with_our_folders(value)
    image = Image(order, given) if order["image"] else None
    python = image.prepare(folder) if image else environment.prepare(order, folder)

    interface = None
    if order["nodes"] > 1:
        interface = network.choose(order["interface"], network.addresses(), Path("/sys/class/net"))
        network.require_own_subnet(interface)
        print(f"using {interface.name} ({interface.kind}, {interface.address})")
    meeting = meet(folder, order["node"], order["nodes"], interface)
    threads = 1 if has_gpus else max(hardware.usable_cores() // processes, 1)
    env = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "PASSIVE", **os.environ}
    if not has_gpus:
        # Or each process of Hugging Face's Trainer trains alone, and all write the same checkpoint.
        env.setdefault("ACCELERATE_USE_CPU", "true")
        # Without this, they cannot resume, since `torch.load` refuses their device, `cpu:0`.
        env.setdefault("ACCELERATE_TORCH_DEVICE", "cpu")
    env |= _variables(order, meeting, interface.name if interface else "lo")
    if image is None:
        env["PATH"] = os.pathsep.join([str(python.path.parent), env.get("PATH", os.defpath)])
    env["PYTHON_EXEC"] = str(python.path)  # For a shell script that calls the host's torchrun.

    arguments = map(_with_our_folders, order["arguments"])
    interpreter = {".py": [str(python.path)], ".sh": ["bash"]}.get(script.suffix, [])
    command, keep = [*interpreter, str(script), *arguments], []
    if script.suffix == ".py" and "torch" in python.software:
        signals.is_torchrun = True
        keep = [meeting.listener.fileno()] if meeting.listener else []
        # An image's Python may be too old for -P, and sees only this one file of ours.
        starter = [str(image.torchrun)] if image else ["-P", str(environment.TORCHRUN)]
        command[1:1] = [*starter, str(keep[0] if keep else ""), str(processes)]
        print(f"starting {order['script']} under torchrun, in {processes} process(es)")
    else:
        print(f"starting {order['script']}")
        if meeting.listener:
            meeting.listener.close()  # The port is the script's, to listen on if it wants to.

    folder.progress("running")
    with monitor.measuring(folder, processes if has_gpus else 0, python.software):
        if image:
            child, pid = image.start(command, env, keep)
        else:
            pid = (child := subprocess.Popen(command, env=env, pass_fds=keep)).pid
        with suppress(psutil.NoSuchProcess):
            signals.child = psutil.Process(pid)
        status = child.wait()
    status = status if status >= 0 else 128 - status
    folder.write("exit", {"status": status, "caught_sigterm": signals.was_caught})


def main() -> int:
    folder = JobFolder(sys.argv[1])
    try:
        _launch(folder)
    except (WorkloadError, OSError, subprocess.SubprocessError) as error:
        folder.fail(error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
