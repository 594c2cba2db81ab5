"""The charts of one run, while it goes on and once it has a result."""

from collections.abc import Iterator, Sequence

from rackweave.domain.benchmarks.benchmarks import Benchmark, BenchmarkResult, SamplePage
from rackweave.domain.benchmarks.training import Basis
from rackweave.domain.benchmarks.wording import caveats
from rackweave.domain.user_jobs.user_jobs import Job
from rackweave.reports import words
from rackweave.reports.charts import Bar, BarChart, Chart, LineChart, Mark, Origin, Series


def of(run: Benchmark, samples: SamplePage) -> Iterator[Chart]:
    result = run.result
    where = words.processors(result.hardware) if result else ", ".join(run.hosts)
    size = caveats(result.settings if result else run.parameters, on_cpus=None)
    measured_on = words.measured_on(where, bool(samples.simulated_fabric))
    origin = Origin(Basis.MEASURED, "; ".join([measured_on, *size]))
    rates = [Mark(s.seconds, s.rate) for s in samples.items if s.rate is not None]
    if rates and run.progress:
        series = [Series("", origin, rates)]
        about = "the mean since the warm-up"
        yield LineChart("Throughput", about, "Seconds since the start", run.progress.unit, series)
    if losses := _losses(result, samples, origin):
        yield LineChart("Loss", "lower is better", "Step", "loss", losses, from_zero=False)
    if result:
        yield from _transfers(result, origin)


def of_job(job: Job) -> list[Chart]:
    """The loss that a user's script has printed in its latest attempt."""
    if not (found := job.measurement) or not found.curve:
        return []
    where = words.processors(found.hardware) if found.hardware else "its nodes"
    origin = Origin(Basis.MEASURED, words.measured_on(where, job.simulated_fabric))
    series = [Series("", origin, [Mark(point.step, point.loss) for point in found.curve])]
    return [LineChart("Loss", "as the script printed it", "Step", "loss", series, from_zero=False)]


def _losses(result: BenchmarkResult | None, samples: SamplePage, origin: Origin) -> list[Series]:
    curve = result.curve if result else []
    losses: dict[str, Sequence[tuple[int, float | None]]] = {
        "training": [(p.step, p.loss) for p in curve] or [(s.step, s.loss) for s in samples.items],
        "validation": [(p.step, p.validation_loss) for p in curve],
    }
    marks = {name: [Mark(x, y) for x, y in own if y is not None] for name, own in losses.items()}
    return [Series(name, origin, own) for name, own in marks.items() if own]


def _transfers(result: BenchmarkResult, origin: Origin) -> Iterator[Chart]:
    if result.allreduce:
        marks = [Mark(size.bytes, size.bus_gbytes_per_s) for size in result.allreduce]
        yield LineChart(
            "Bus bandwidth by message size",
            "what each link of a ring carried, one way",
            "Message size",
            "GB/s",
            [Series("", origin, marks)],
            discrete=True,
            x_words=words.size,
        )
    if result.reads:
        reads = [
            (
                f"{read.pattern} reads of {words.size(read.block_bytes)}",
                f"{read.depth} at once",
                read,
            )
            for read in result.reads
        ]
        rates = [Bar(group, name, origin, read.mbytes_per_s) for group, name, read in reads]
        yield BarChart("Read throughput", "past the page cache", "MB/s", rates)
        times = [Bar(group, name, origin, read.latency_us.p50) for group, name, read in reads]
        yield BarChart("Read latency", "the median; lower is better", "µs", times)
