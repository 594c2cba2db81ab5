"""The training loop, the same for every workload."""

import math
import time
from typing import Any

from rackweave.workloads import host_load
from rackweave.workloads.job_folder import WorkloadError
from rackweave.workloads.training import flops, memory, summary
from rackweave.workloads.training.early_stopping import EarlyStopping
from rackweave.workloads.training.engine import TrainingEngine
from rackweave.workloads.training.history import StepHistory
from rackweave.workloads.training.task import Task
from rackweave.workloads.training.timer import StepTimer
from rackweave.workloads.utilization import UtilizationMonitor
from rackweave.workloads.world import World

_CURVE_POINTS = 100
_LOG_LINES = 10
_PROGRESS_SECONDS = 0.4


class Trainer:
    def __init__(self, task: Task, world: World) -> None:
        self._created = time.perf_counter()
        self._task, self._world = task, world
        self._settings = settings = task.settings
        self._total = settings.warmup_steps + settings.steps
        self._timer = StepTimer(task.device)
        self._history = StepHistory(settings.warmup_steps)
        self._stopping = EarlyStopping(settings)
        self._reported_at = self._started = 0.0
        self._last_loss: float | None = None
        self._host_load: host_load.HostLoad | None = None
        self.engine = TrainingEngine(task, world, self._timer)
        self.warmed_up = False

    def run(self) -> dict[str, Any]:
        settings, timer = self._settings, self._timer
        self._task.folder.progress("compiling" if settings.fast else "warming up", 0, self._total)
        if settings.fast:
            self._world.log("compiling; the first time on a host, this takes a minute or two")
        batches = self._task.batches()
        self._validation = self._task.validation() if settings.validates else []
        monitor = UtilizationMonitor(self._task.device)
        timer.mark("began")
        for step in range(1, self._total + 1):
            timed = step - settings.warmup_steps
            if step == max(settings.warmup_steps, 1):
                # Data that was prefetched during compilation would make slow storage look fast.
                self._task.discard_prefetched()
            if timed == 1:
                self._start_timing(monitor)
            batch = next(batches)
            timer.mark("fed")
            timer.end_step(self.engine.step(batch), batch.size)
            due = settings.validate_every and timed > 0 and timed % settings.validate_every == 0
            validate = settings.validates and bool(due or step == self._total)
            self._record_finished_steps(wait=validate or step == self._total)
            if validate and self._validate():
                break
        return self._result(monitor.stop())

    def _start_timing(self, monitor: UtilizationMonitor) -> None:
        self._record_finished_steps(wait=True)
        memory.reset_peak(self._task.device)
        loader_stats, world = self._task.loader_stats, self._world
        loader_stats.waiting_seconds = loader_stats.busy_seconds = loader_stats.read_bytes = 0
        world.barrier()
        # Only one rank measures each machine, or its load would be counted several times.
        if world.rank % self._settings.processes_here == 0:
            self._host_load = host_load.HostLoad(self._task.dataset.get("device"))
        self.warmed_up, self._started = True, time.perf_counter()
        monitor.start()
        self._timer.mark("began")

    def _finite(self, loss: float) -> float:
        if not math.isfinite(loss):
            rate = self._settings.learning_rate
            raise WorkloadError(f"the loss became {loss}; try a learning_rate below {rate:g}")
        return loss

    def _record_finished_steps(self, wait: bool) -> None:
        history = self._history
        for step in self._timer.finished(wait):
            self._last_loss = self._finite(step.loss)
            history.add(step)
            last = history.steps == self._total
            if not self._settings.validates:
                if last or history.steps % -(-self._total // _CURVE_POINTS) == 0:
                    history.point(history.seconds, None, last)
                if last or history.steps == 1 or history.steps % -(-self._total // _LOG_LINES) == 0:
                    self._world.log(
                        f"step {history.steps}/{self._total}  {self._status(step.loss)}"
                    )
            if self._world.rank == 0 and (
                last or time.monotonic() - self._reported_at > _PROGRESS_SECONDS
            ):
                self._write_progress()

    def _rate(self) -> float | None:
        """Estimate the run's rate so far, assuming that the other ranks match this one."""
        history = self._history
        return history.work * self._world.size / history.seconds if history.seconds else None

    def _status(self, loss: float) -> str:
        rate = self._rate()
        return f"loss {loss:.3f}  " + (f"{rate:,.0f} {self._task.unit}" if rate else "warming up")

    def _write_progress(self) -> None:
        self._reported_at = time.monotonic()
        progress = {"loss": self._last_loss, "rate": self._rate(), "unit": self._task.unit}
        self._task.folder.progress("training", self._history.steps, self._total, **progress)

    def _validate(self) -> bool:
        """Validate, and return whether to stop. Every rank gets the same loss, and so agrees."""
        ours = (self.engine.total_loss(self._validation), sum(b.size for b in self._validation))
        total, count = map(sum, zip(*self._world.gather(ours), strict=True))
        if not count:
            raise WorkloadError("data: none of the samples set aside for validation can be read")
        loss, step = self._finite(total / count), self._history.steps
        seconds = time.perf_counter() - self._started
        over = self._stopping.should_stop(step, seconds, loss) or step == self._total
        trained = self._history.point(seconds, loss, over)
        self._world.log(
            f"step {step}  {seconds:,.0f} s  validation {loss:.3f}  {self._status(trained)}"
        )
        if self._world.rank == 0:
            self._write_progress()
        self._timer.mark("began")  # Validating counts towards the time to a loss, not the rate.
        return over

    def _result(self, usage: dict[str, float | None]) -> dict[str, Any]:
        task, loader_stats = self._task, self._task.loader_stats
        ours = self._history.as_dict() | usage
        ours |= {
            "peak_memory_gib": memory.peak_gib(task.device),
            "peak_tflops": flops.peak_tflops(task.device),
            "host_load": self._host_load and self._host_load.stop(),
            "read_bytes": loader_stats.read_bytes,
            "skipped": sorted(loader_stats.skipped),
            "reading": (loader_stats.waiting_seconds, loader_stats.busy_seconds),
            "decode_on": self._settings.decode_on,
            "loaders_feeding_a_gpu": loader_stats.loaders if task.device.type == "cuda" else 0,
        }
        ranks = self._world.gather(ours)
        skipped = len({number for rank in ranks for number in rank["skipped"]})
        result: dict[str, Any] = summary.of(ranks, self._history.curve) | {
            "unit": task.unit,
            "startup_seconds": self._started - self._created,
            "dataset": task.dataset | {"skipped": task.dataset.get("skipped", 0) + skipped},
            "settings": {
                **self._settings.as_dict(),
                **task.describe(),
                "compute_type": str(self.engine.dtype).removeprefix("torch."),
                "parameters": sum(p.numel() for p in self.engine.model.parameters()),
            },
        }
        loads = [rank["host_load"] for rank in ranks if rank["host_load"]]
        result["host_load"] = host_load.combined(loads)
        if task.flops_per_sample:
            peaks = [rank["peak_tflops"] for rank in ranks]
            result |= flops.utilization(result["rate"] * task.flops_per_sample, peaks)
        if loader_stats.loaders:
            read = sum(rank["read_bytes"] for rank in ranks)
            result["read_mbytes_per_s"] = read / result["seconds"] / 1e6
        result["notes"] = []
        if self._settings.batch_searched:
            result["notes"].append(f"the largest batch that fits is {self._settings.batch:,}")
        if self._settings.validates:
            result["time_to_loss"] = self._stopping.outcome()
            result["notes"] += self._stopping.notes()
        return result
