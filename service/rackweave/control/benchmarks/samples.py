"""Samples of a benchmark's progress over time. A limited number are stored with its progress."""

from datetime import datetime

from rackweave import store
from rackweave.domain.benchmarks.benchmarks import Sample, SamplePage
from rackweave.domain.benchmarks.results import Progress, SampledProgress, StoredSample
from rackweave.domain.common.pages import PageRequest
from rackweave.store.records.benchmarks import BenchmarkRecord

MOST = 200


def page(benchmark: BenchmarkRecord, request: PageRequest) -> SamplePage:
    kept, cursor = store.paging.part(_kept(benchmark), request)
    return SamplePage(
        items=[Sample(**sample._asdict()) for sample in kept],
        next_cursor=cursor,
        simulated_fabric=benchmark.context.simulated_fabric if benchmark.context else None,
    )


def add(benchmark: BenchmarkRecord, progress: Progress, now: datetime) -> None:
    """Set the benchmark's progress, and keep it as a sample if it has a loss or a rate."""
    kept = _kept(benchmark)
    if progress.loss is not None or progress.rate is not None:
        if kept and progress.step < kept[-1].step:
            kept = []  # The run has started again, with a smaller batch or without compiling.
        if not kept or progress.step > kept[-1].step:
            seconds = round(benchmark.job.running_time(now).total_seconds(), 3)
            kept.append(StoredSample(seconds, progress.step, progress.loss, progress.rate))
        if len(kept) > MOST:
            # Drop the one that leaves the smallest gap, so the rest stay spread over the run.
            del kept[min(range(1, MOST), key=lambda at: kept[at + 1].step - kept[at - 1].step)]
    benchmark.progress = SampledProgress(**dict(progress), samples=kept)


def _kept(benchmark: BenchmarkRecord) -> list[StoredSample]:
    return list(benchmark.progress.samples) if benchmark.progress else []
