"""One training process, as torchrun starts it."""

import os
import sys
import traceback

import torch
from torch import distributed

from rackweave.workloads.catalogue import TASKS
from rackweave.workloads.order import Folder, Settings, WorkloadError
from rackweave.workloads.trainer import Trainer


def _train(folder: Folder, settings: Settings) -> None:
    rank = int(os.environ["RANK"])
    device = torch.device("cpu")
    if settings.device == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
        torch.backends.cudnn.benchmark = True
        # cuDNN's attention builds a plan for each new shape, and text has many shapes.
        torch.backends.cuda.enable_cudnn_sdp(False)
        torch.backends.cudnn.allow_tf32 = settings.precision != "fp32"  # So that fp32 is fp32.
    if settings.processes > 1:
        distributed.init_process_group(
            "nccl" if settings.device == "cuda" else "gloo",
            init_method=f"file://{folder.path / 'store'}",
            rank=rank,
            world_size=settings.processes,
        )
    result = Trainer(TASKS[settings.workload](settings, folder, device, rank)).run()
    if rank == 0:
        folder.write("result", result)
    if settings.processes > 1:
        distributed.destroy_process_group()


def main() -> int:
    folder = Folder(sys.argv[1])
    settings = folder.read_settings()
    try:
        _train(folder, settings)
    except WorkloadError as error:
        folder.fail(str(error))
    except torch.OutOfMemoryError:
        folder.fail(f"a batch of {settings.batch_size:,} does not fit in memory; lower batch_size")
    except Exception as error:
        traceback.print_exc()
        folder.fail(f"{type(error).__name__}: {error}")
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
