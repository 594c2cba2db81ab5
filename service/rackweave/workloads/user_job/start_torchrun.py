"""Runs torchrun, and exits with the script's own status, which torchrun would turn into 1.

The job's Python runs this file by its path, so it must import nothing of Rackweave.
Usage: start_torchrun.py LISTENING_SOCKET_OR_NOTHING PROCESSES SCRIPT [ARGUMENT...]
"""

import logging
import os
import signal
import sys

import torch
from torch.distributed import TCPStore
from torch.distributed import run as torchrun
from torch.distributed.elastic.multiprocessing import SignalException
from torch.distributed.elastic.multiprocessing.errors import ChildFailedError


def main(listener: str, processes: str, *script: str) -> int:
    address, port = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
    stores = []
    if listener:
        # torchrun's own store would listen on every address. It shares this one, if that exists.
        options = {"is_master": True, "multi_tenant": True, "master_listen_fd": int(listener)}
        if (
            "2.4.0a0" <= torch.__version__ < "2.9"
        ):  # Their default backend may refuse an open socket.
            options["use_libuv"] = False
        store = TCPStore(address, port, **options)  # type: ignore[arg-type]
        stores.append(store)
    arguments = [
        *(f"--nnodes={os.environ['NNODES']}", f"--node-rank={os.environ['NODE_RANK']}"),
        *(f"--master-addr={address}", f"--master-port={port}", f"--local-addr={address}"),
        *(f"--nproc-per-node={processes}", "--max-restarts=0", "--", *script),
    ]
    logging.disable(logging.ERROR)  # Its report of a failure would bury the script's own.
    try:
        torchrun.run(torchrun.parse_args(arguments))
    except SignalException as error:
        return 128 + int(error.sigval)
    except ChildFailedError as error:
        # After the first failure, torchrun ends the other processes with SIGTERM.
        first = min(
            error.failures.values(),
            key=lambda failure: (failure.exitcode == -signal.SIGTERM, failure.timestamp),
        )
        return first.exitcode if first.exitcode > 0 else 128 - first.exitcode
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
