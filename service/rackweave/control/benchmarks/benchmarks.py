"""Use cases for one benchmark: requesting it, reading it and cancelling it."""

from collections.abc import Sequence

from rackweave import store
from rackweave.control.benchmarks import data_checks, samples
from rackweave.control.benchmarks.views import benchmark_view
from rackweave.control.common import lookup
from rackweave.control.jobs import jobs
from rackweave.domain.benchmarks.benchmarks import Benchmark, BenchmarkSpec, SamplePage
from rackweave.domain.benchmarks.results import VolumeUsed
from rackweave.domain.benchmarks.workloads import DataSource, Mode, Workload
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import READERS, WRITERS, Principal
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.jobs import JobKind, LogPage
from rackweave.store.records.benchmarks import BenchmarkRecord
from rackweave.store.records.compositions import CompositionRecord, NodeRecord
from rackweave.store.transaction import Tx

_HOUR, _DAY = 3600, 86_400


def create(tx: Tx, who: Principal, spec: BenchmarkSpec) -> Benchmark:
    who.require(*WRITERS)
    found = lookup.composition(tx, who, spec.composition, "composition")
    (composition,) = store.compositions.with_nodes(tx, store.compositions.lock(tx, found.id))
    who.require_owner_or_lead(composition, composition.name)
    nodes = jobs.choose_nodes(composition, spec.node)
    if spec.workload in (Workload.STORAGE, Workload.CHECK) and len(nodes) > 1:
        choice = f"{composition.name} has nodes 0 to {len(nodes) - 1}"
        raise Refusal.of_field("node", f"{spec.workload} measures one node at a time; {choice}")
    has_gpus = any(device.kind is DeviceKind.GPU for device in nodes[0].devices)
    if spec.workload is Workload.CHECK and not has_gpus:
        raise Refusal.of_field("composition", f"{composition.name} has no GPU to check")
    usual_timeout = _DAY if spec.mode is Mode.TIME_TO_LOSS else _HOUR + (spec.burn_in_seconds or 0)
    if spec.data is not None:
        spec = spec.model_copy(update={"data": _checked(tx, who, composition, nodes, spec.data)})
    benchmark = BenchmarkRecord(id=new_id("bmk"), parameters=spec.parameters())
    benchmark.job = jobs.enqueue(
        tx,
        who,
        composition,
        nodes,
        job_id=benchmark.id,
        kind=JobKind.BENCHMARK,
        title=spec.workload,
        timeout_seconds=spec.timeout_seconds or usual_timeout,
    )
    store.benchmarks.save(tx, benchmark)
    return benchmark_view(tx, benchmark, lambda _: composition)


def _checked(
    tx: Tx,
    who: Principal,
    composition: CompositionRecord,
    nodes: Sequence[NodeRecord],
    data: DataSource,
) -> DataSource:
    """Refuse data that is known to be unreadable. Returns it with its volume given by name."""
    if data.volume is not None:
        volume = lookup.volume(tx, who, data.volume, data_checks.FIELD, composition.project_id)
        data_checks.require_files(volume)  # A deleted volume's name may be another's by now.
        data = data.model_copy(update={"volume": volume.name})
    used = data_checks.volume_for(tx, composition, nodes, data)
    stand_in, project = used.stand_in if isinstance(used, VolumeUsed) else None, composition.project
    # This is only an early answer. The roots are checked again at the start, and by the agent.
    for host in (node.host for node in nodes if node.host.agent_is_online(tx.now)):
        if (roots := host.data_roots) and (
            refusal := data_checks.outside_roots(data, stand_in, project, host.name, roots)
        ):
            raise refusal
    return data


def hosts_without_an_agent(tx: Tx, who: Principal, reference: str) -> list[str]:
    """The hosts that a benchmark on the whole of this composition would wait for."""
    who.require(*READERS)
    (composition,) = store.compositions.with_nodes(tx, lookup.composition(tx, who, reference))
    return jobs.hosts_without_an_agent(composition.nodes, tx.now)


def get(tx: Tx, who: Principal, reference: str) -> Benchmark:
    who.require(*READERS)
    return benchmark_view(tx, lookup.benchmark(tx, who, reference))


def log_page(tx: Tx, who: Principal, request: PageRequest, reference: str, after: int) -> LogPage:
    who.require(*READERS)
    job = lookup.benchmark(tx, who, reference).job
    lines, cursor = store.jobs.log_page(tx, request, job.id, after)
    return LogPage(items=lines, next_cursor=cursor, purged_at=job.log_purged_at)


def sample_page(tx: Tx, who: Principal, request: PageRequest, reference: str) -> SamplePage:
    who.require(*READERS)
    return samples.page(lookup.benchmark(tx, who, reference), request)


def with_samples(tx: Tx, who: Principal, reference: str) -> tuple[Benchmark, SamplePage]:
    who.require(*READERS)
    benchmark = lookup.benchmark(tx, who, reference)
    return benchmark_view(tx, benchmark), samples.page(benchmark, PageRequest(samples.MOST))


def cancel(tx: Tx, who: Principal, reference: str) -> Benchmark:
    who.require(*WRITERS)
    job = store.jobs.lock(tx, lookup.benchmark(tx, who, reference).job)
    who.require_owner_or_lead(job, job.id)
    jobs.cancel(tx, who, job)
    return benchmark_view(tx, store.benchmarks.of_job(tx, job))
