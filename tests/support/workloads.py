"""Workloads' parts, made as a run would make them."""

import torch

from rackweave.workloads.order import Folder
from rackweave.workloads.settings import settle
from rackweave.workloads.training.catalogue import TASKS


def order(**fields):
    return {
        "workload": "resnet50",
        "node_gpus": 16,
        "simulated": True,
        "data_roots": ["/"],
        **fields,
    }


def task(path, device="cpu", rank=0, **fields):
    settings, folder = settle(order(**fields), visible_gpus=0)[0], Folder(path)
    kind = TASKS[settings.workload]
    prepared = settings.data and kind.prepare(settings, order(**fields), folder)
    folder.write("dataset", prepared or {"kind": "synthetic"})
    return kind(settings, folder, torch.device(device), rank)
