"""The training loop, the same for every workload."""

import math
import time
from collections import deque
from dataclasses import asdict
from typing import Any

import torch
from torch import Tensor, distributed
from torch.nn.parallel import DistributedDataParallel

from rackweave.workloads import hardware
from rackweave.workloads.order import WorkloadError
from rackweave.workloads.task import Batch, Task

# Reading the loss makes the host wait for the GPU, so it is read only now and then.
_REPORTS_IN_A_SHORT_RUN = 10
_MOST_STEPS_BETWEEN_REPORTS = 50
_MOST_STEPS_IN_LAST_LOSS = 1000


class Trainer:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._settings = settings = task.settings
        torch.manual_seed(settings.seed)
        self._model = task.model()
        torch.manual_seed(settings.seed + 1 + task.rank)  # Same weights, different dropout.
        self._optimizer = task.optimizer(self._model)
        if settings.processes > 1:
            self._model = DistributedDataParallel(
                self._model, broadcast_buffers=False, gradient_as_bucket_view=True
            )
        self._dtype = _compute_type(settings.precision, task.device)
        self._scaler = torch.GradScaler(task.device.type, enabled=self._dtype is torch.float16)

    def run(self) -> dict[str, Any]:
        settings = self._settings
        total = settings.warmup_steps + settings.steps
        every = min(max(total // _REPORTS_IN_A_SHORT_RUN, 1), _MOST_STEPS_BETWEEN_REPORTS)
        tail: deque[Tensor] = deque(maxlen=min(max(total // 10, 1), _MOST_STEPS_IN_LAST_LOSS))
        batches = self._task.batches()
        first_loss, started, done = 0.0, 0.0, 0
        for step in range(1, total + 1):
            if step == settings.warmup_steps + 1:
                self._add_up(0)  # Every process has finished its warm-up, on its GPU too.
                started, done = time.perf_counter(), 0
            batch = next(batches)
            tail.append(self._step(batch))
            done += batch.size
            if step in (1, total) or step % every == 0:
                loss, work = self._mean(tail[-1]), self._add_up(done)
                seconds = time.perf_counter() - started
                first_loss = loss if step == 1 else first_loss
                self._report(step, total, loss, work / seconds if started else None)
        return {
            "rate": work / seconds,
            "unit": self._task.unit,
            "first_loss": first_loss,
            "last_loss": self._mean(torch.stack(list(tail)).mean()),
            "seconds": seconds,
            "settings": self._describe(),
            "dataset": self._dataset(),
            "hardware": hardware.describe(settings),
        }

    def _step(self, batch: Batch) -> Tensor:
        mixed = self._dtype is not torch.float32
        with torch.autocast(self._task.device.type, self._dtype if mixed else None, enabled=mixed):
            loss = self._task.loss(self._model(*batch.inputs), batch.targets)
        self._scaler.scale(loss).backward()
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()
        return loss.detach()

    def _add_up(self, value: Tensor | float) -> float:
        """The sum over all processes. It returns only when their devices have caught up."""
        total = torch.as_tensor(value, dtype=torch.float64, device=self._task.device).clone()
        if self._settings.processes > 1:
            distributed.all_reduce(total)
        return total.item()

    def _mean(self, loss: Tensor) -> float:
        mean = self._add_up(loss) / self._settings.processes
        if not math.isfinite(mean):
            rate = self._settings.learning_rate
            raise WorkloadError(f"the loss became {mean}; try a learning_rate below {rate:g}")
        return mean

    def _report(self, step: int, total: int, loss: float, rate: float | None) -> None:
        if self._task.rank == 0:
            unit = self._task.unit
            speed = "warming up" if rate is None else f"{rate:,.0f} {unit}"
            print(f"step {step}/{total}  loss {loss:.3f}  {speed}")
            progress = {
                "step": step,
                "total_steps": total,
                "loss": loss,
                "rate": rate,
                "unit": unit,
            }
            self._task.folder.write("progress", progress)

    def _describe(self) -> dict[str, Any]:
        return {
            **asdict(self._settings),
            **self._task.describe(),
            "compute_type": str(self._dtype).removeprefix("torch."),
            "parameters": sum(parameter.numel() for parameter in self._model.parameters()),
        }

    def _dataset(self) -> dict[str, Any]:
        unreadable = [self._task.unreadable()] * self._settings.processes
        if self._settings.processes > 1:
            distributed.all_gather_object(unreadable, self._task.unreadable())
        skipped = self._task.dataset.get("skipped", 0) + len(set().union(*unreadable))
        return {**self._task.dataset, "skipped": skipped}


def _compute_type(precision: str, device: torch.device) -> torch.dtype:
    if precision == "fp32":
        return torch.float32
    # GPUs before Ampere have no bfloat16, and their float16 needs its loss scaled.
    old_gpu = device.type == "cuda" and torch.cuda.get_device_capability(device) < (8, 0)
    return torch.float16 if old_gpu else torch.bfloat16
