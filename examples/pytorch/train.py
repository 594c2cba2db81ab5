"""Train a small classifier with plain PyTorch, on any number of GPUs or on CPUs.

    rackweave run --gpus 4 --output out train.py --steps 2000

It also runs without Rackweave, under `python` or `torchrun`.
"""

import argparse
import os
import signal
import threading
import time
from pathlib import Path

import torch
from torch import distributed, nn

FEATURES, CLASSES, REPORT_EVERY = 64, 10, 20


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--batch-size", type=int, default=256, help="for each process")
    parser.add_argument("--lr", type=float, default=1e-3)
    parser.add_argument("--save-every", type=int, default=100)
    options = parser.parse_args()
    checkpoint = Path(os.environ.get("RACKWEAVE_OUTPUT", "out"), "checkpoint.pt")

    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    device = torch.device("cpu")
    if torch.cuda.is_available():
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))))
    if processes > 1:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")

    torch.manual_seed(0)
    teacher = torch.randn(FEATURES, CLASSES).to(device)  # It stands in for a data set.
    model = nn.Sequential(nn.Linear(FEATURES, 512), nn.ReLU(), nn.Linear(512, CLASSES)).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), options.lr)
    done = 0
    if checkpoint.exists():  # An earlier attempt left it.
        saved = torch.load(checkpoint, map_location=device)
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]
        if rank == 0:
            print(f"resuming after step {done}")
    parallel = nn.parallel.DistributedDataParallel(model) if processes > 1 else model

    # Rackweave sends SIGTERM before a lease ends, and at a cancel.
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    began = time.monotonic()
    for step in range(done + 1, options.steps + 1):
        torch.manual_seed(step * processes + rank)
        inputs = torch.randn(options.batch_size, FEATURES, device=device)
        loss = nn.functional.cross_entropy(parallel(inputs), (inputs @ teacher).argmax(1))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

        must_stop = torch.tensor(int(stopping.is_set()), device=device)
        if processes > 1:  # All processes must leave the loop at the same step.
            distributed.all_reduce(must_stop)
        is_last = bool(must_stop) or step == options.steps
        if rank == 0 and (is_last or step % REPORT_EVERY == 0):
            rate = (step - done) * options.batch_size * processes / (time.monotonic() - began)
            print(f"step {step}/{options.steps}  loss {loss.item():.4f}  {rate:.0f} samples/s")
        if rank == 0 and (is_last or step % options.save_every == 0):
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
            checkpoint.parent.mkdir(exist_ok=True)
            # Rename it into place, so that a crash never leaves half a checkpoint.
            torch.save(state, draft := checkpoint.with_suffix(".tmp"))
            draft.replace(checkpoint)
        if is_last:
            break
    if processes > 1:
        distributed.barrier()  # Gloo can abort a process that exits right after an all-reduce.
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
