"""The training loop, the same for every workload."""

import math
import time
from typing import Any

import torch

from rackweave.workloads import host_load
from rackweave.workloads.gauges import Gauges
from rackweave.workloads.order import WorkloadError
from rackweave.workloads.team import Team
from rackweave.workloads.training import memory, summary
from rackweave.workloads.training.clock import Clock
from rackweave.workloads.training.goal import Goal
from rackweave.workloads.training.learner import Learner
from rackweave.workloads.training.record import Record
from rackweave.workloads.training.task import Task

_POINTS = 100
_LINES = 10
_NEWS_SECONDS = 0.4


class Trainer:
    def __init__(self, task: Task, team: Team) -> None:
        self._created = time.perf_counter()
        self._task, self._team = task, team
        self._settings = settings = task.settings
        self._total = settings.warmup_steps + settings.steps
        self._clock = Clock(task.device)
        self._record = Record(settings.warmup_steps)
        self._goal = Goal(settings)
        self._told = self._started = 0.0
        self._last_loss: float | None = None
        self._host_load: host_load.HostLoad | None = None
        self.learner = Learner(task, team, self._clock)
        self.warmed_up = False

    def run(self) -> dict[str, Any]:
        settings, clock = self._settings, self._clock
        self._task.folder.progress("compiling" if settings.fast else "warming up", 0, self._total)
        if settings.fast:
            self._team.say("compiling; the first time on a host, this takes a minute or two")
        batches = self._task.batches()
        self._validation = self._task.validation() if settings.validates else []
        gauges = Gauges(self._task.device)
        clock.mark("began")
        for step in range(1, self._total + 1):
            timed = step - settings.warmup_steps
            if step == max(settings.warmup_steps, 1):
                # Gathered while the first steps compiled, it would flatter slow storage.
                self._task.discard_stock()
            if timed == 1:
                self._start_timing(gauges)
            batch = next(batches)
            clock.mark("fed")
            clock.end_step(self.learner.step(batch), batch.size)
            due = settings.validate_every and timed > 0 and timed % settings.validate_every == 0
            validate = settings.validates and bool(due or step == self._total)
            self._take_news(wait=validate or step == self._total)
            if validate and self._validate():
                break
        return self._result(gauges.stop())

    def _start_timing(self, gauges: Gauges) -> None:
        self._take_news(wait=True)
        if self._task.device.type == "cuda":  # Tuning has tried ways that take far more.
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
        reading, team = self._task.reading, self._team
        reading.waiting_seconds = reading.busy_seconds = reading.read_bytes = 0
        team.meet()
        # One process speaks for each machine, or its load would be counted several times.
        if team.rank % self._settings.processes_here == 0:
            self._host_load = host_load.HostLoad(self._task.dataset.get("device"))
        self.warmed_up, self._started = True, time.perf_counter()
        gauges.start()
        self._clock.mark("began")

    def _finite(self, loss: float) -> float:
        if not math.isfinite(loss):
            rate = self._settings.learning_rate
            raise WorkloadError(f"the loss became {loss}; try a learning_rate below {rate:g}")
        return loss

    def _take_news(self, wait: bool) -> None:
        record = self._record
        for step in self._clock.finished(wait):
            self._last_loss = self._finite(step.loss)
            record.add(step)
            last = record.steps == self._total
            if not self._settings.validates:
                if last or record.steps % -(-self._total // _POINTS) == 0:
                    record.point(record.seconds, None, last)
                if last or record.steps == 1 or record.steps % -(-self._total // _LINES) == 0:
                    self._team.say(f"step {record.steps}/{self._total}  {self._news(step.loss)}")
            if self._team.rank == 0 and (last or time.monotonic() - self._told > _NEWS_SECONDS):
                self._tell()

    def _rate(self) -> float | None:
        """So far, taking the other processes to be like this one."""
        record = self._record
        return record.work * self._team.size / record.seconds if record.seconds else None

    def _news(self, loss: float) -> str:
        rate = self._rate()
        return f"loss {loss:.3f}  " + (f"{rate:,.0f} {self._task.unit}" if rate else "warming up")

    def _tell(self) -> None:
        self._told = time.monotonic()
        news = {"loss": self._last_loss, "rate": self._rate(), "unit": self._task.unit}
        self._task.folder.progress("training", self._record.steps, self._total, **news)

    def _validate(self) -> bool:
        """Whether the run is over. Every process gets the same loss, and so the same answer."""
        ours = (self.learner.total_loss(self._validation), sum(b.size for b in self._validation))
        total, count = map(sum, zip(*self._team.gather(ours), strict=True))
        if not count:
            raise WorkloadError("data: none of the samples set aside for validation can be read")
        loss, step = self._finite(total / count), self._record.steps
        seconds = time.perf_counter() - self._started
        over = self._goal.is_over(step, seconds, loss) or step == self._total
        trained = self._record.point(seconds, loss, over)
        self._team.say(
            f"step {step}  {seconds:,.0f} s  validation {loss:.3f}  {self._news(trained)}"
        )
        if self._team.rank == 0:
            self._tell()
        self._clock.mark("began")  # Validating counts towards the time to a loss, not the rate.
        return over

    def _result(self, gauges: dict[str, float | None]) -> dict[str, Any]:
        task, reading = self._task, self._task.reading
        ours = self._record.plain() | gauges
        ours |= {
            "peak_memory_gib": memory.peak_gib(task.device),
            "host_load": self._host_load and self._host_load.stop(),
            "read_bytes": reading.read_bytes,
            "skipped": sorted(reading.skipped),
            "reading": (reading.waiting_seconds, reading.busy_seconds),
            "loaders_feeding_a_gpu": reading.loaders if task.device.type == "cuda" else 0,
        }
        everyone = self._team.gather(ours)
        skipped = len({number for rank in everyone for number in rank["skipped"]})
        result: dict[str, Any] = summary.of(everyone, self._record.curve) | {
            "unit": task.unit,
            "startup_seconds": self._started - self._created,
            "dataset": task.dataset | {"skipped": task.dataset.get("skipped", 0) + skipped},
            "settings": {
                **self._settings.plain(),
                **task.describe(),
                "compute_type": str(self.learner.dtype).removeprefix("torch."),
                "parameters": sum(p.numel() for p in self.learner.model.parameters()),
            },
        }
        loads = [rank["host_load"] for rank in everyone if rank["host_load"]]
        result["host_load"] = host_load.combined(loads)
        if reading.loaders:
            read = sum(rank["read_bytes"] for rank in everyone)
            result["read_mbytes_per_s"] = read / result["seconds"] / 1e6
        if self._settings.validates:
            result |= {"time_to_loss": self._goal.outcome(), "notes": self._goal.notes()}
        return result
