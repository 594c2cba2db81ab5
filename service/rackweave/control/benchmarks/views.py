"""Benchmarks as the API shows them."""

from collections.abc import Callable
from functools import partial

from rackweave import store
from rackweave.control.benchmarks import data_checks
from rackweave.control.common.wording import some_of
from rackweave.control.jobs import jobs
from rackweave.domain.benchmarks.benchmarks import Benchmark
from rackweave.domain.states import CompositionState, JobState
from rackweave.store.records.benchmarks import BenchmarkRecord
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.transaction import Tx


def benchmark_view(
    tx: Tx, benchmark: BenchmarkRecord, load: Callable[[str], CompositionRecord] | None = None
) -> Benchmark:
    """Build a benchmark's view. `load` fetches its composition, needed only while it is queued."""
    job, parameters = benchmark.job, dict(benchmark.parameters)
    derived = {
        "workload": parameters.pop("workload"),
        "parameters": parameters,
        "baseline": benchmark.standing,
        "cause": job.cause if job.state is JobState.FAILED else None,
        "result": None,
    }
    if job.state is JobState.QUEUED:
        load = load or partial(store.compositions.load, tx)
        derived["reason"] = _waiting_for(tx, benchmark, load(job.composition_id))
    elif job.state is JobState.SUCCEEDED:
        derived["result"] = vars(benchmark.measurement) | vars(benchmark.context)
    return Benchmark.model_validate(vars(job) | vars(benchmark) | derived)


def _waiting_for(tx: Tx, benchmark: BenchmarkRecord, composition: CompositionRecord) -> str:
    if composition.state is not CompositionState.READY:
        return f"waiting for {composition.name} to be ready; it is {composition.state}"
    if paused := composition.paused_fabric:
        return f"waiting for fabric {paused} to be resumed"
    if why := data_checks.waits_for(tx, benchmark, composition):
        return f"waiting: {why}"
    if absent := jobs.hosts_without_an_agent(benchmark.job.nodes_in(composition), tx.now):
        return f"waiting for an agent: run `rackweave agent` on {some_of(absent)}"
    return f"waiting for {some_of(benchmark.job.hosts)} to take it"
