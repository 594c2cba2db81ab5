"""Runs the workload `check` on CPUs, with a different fault in each of the first five."""

import os
import sys
import time

import torch

from rackweave.workloads import launch
from rackweave.workloads.check import probes, run

forks = []
os.register_at_fork(after_in_parent=lambda: forks.append(1))
matmul, invert, memory = torch.matmul, torch.Tensor.bitwise_not_, probes.memory


def fault():
    # The first child only counts the machine's GPUs.
    return dict(enumerate(["product", "bit", "crash", "hang", "error"], start=1)).get(len(forks))


def multiply(left, right, out):
    matmul(left, right, out=out)
    out[5, 7] += fault() == "product"


def invert_all_but_a_bit(block):
    invert(block)
    block[9] ^= fault() == "bit"


def test_memory(*arguments):
    if fault() == "crash":
        os.kill(os.getpid(), 9)
    if fault() == "error":
        raise RuntimeError("CUDA error: unspecified launch failure\nand much advice")
    return memory(*arguments)


def host_link(*arguments, real=probes.host_link):
    time.sleep(600 * (fault() == "hang"))
    return real(*arguments)


torch.matmul, torch.Tensor.bitwise_not_ = multiply, invert_all_but_a_bit
probes.memory, probes.host_link, run._LINK_SECONDS = test_memory, host_link, 4
sys.exit(launch.main())
