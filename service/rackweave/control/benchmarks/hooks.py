"""What a benchmark does at each stage of its job. See `control/jobs/kinds.py`."""

from rackweave import store
from rackweave.control.benchmarks import baselines, data_checks, predictions, samples, stragglers
from rackweave.control.checks import results as check_results
from rackweave.control.compositions.views import composition_view
from rackweave.control.jobs.starting import Obstacle, has_unchecked_peers
from rackweave.domain.benchmarks.benchmarks import RunContext
from rackweave.domain.benchmarks.training import Basis
from rackweave.domain.benchmarks.workloads import Workload
from rackweave.domain.errors import Refusal
from rackweave.domain.hosts.agents import Assignment, DataRoots, Report, VolumeGrant
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import JobState
from rackweave.store.records.compositions import CompositionRecord, NodeRecord
from rackweave.store.records.jobs import JobRecord, RunnerRecord
from rackweave.store.transaction import Stale, Tx

_MOST_WARNINGS = 200


def waits_for(tx: Tx, job: JobRecord, composition: CompositionRecord) -> str | None:
    """What a queued job must wait for, apart from its nodes and their agents."""
    return data_checks.waits_for(tx, store.benchmarks.of_job(tx, job), composition)


def prepare(tx: Tx, job: JobRecord, composition: CompositionRecord) -> Obstacle | None:
    """Just before the start, check the data again and record what the benchmark will run on."""
    benchmark, nodes = store.benchmarks.of_job(tx, job), job.nodes_in(composition)
    try:
        volume = data_checks.volume_for(tx, composition, nodes, benchmark.data)
    except Refusal as refusal:
        return Obstacle(JobState.CANCELLED, refusal.detail)
    if isinstance(volume, data_checks.Wait):
        raise Stale("its volume has just changed")
    stand_in = volume.stand_in if volume else None
    for node in nodes:  # The benchmark may have been queued before an agent told us its roots.
        roots, host = node.host.data_roots or DataRoots(), node.host_name
        if refused := data_checks.outside_roots(benchmark.data, stand_in, job.project, host, roots):
            return Obstacle(JobState.FAILED, job.attribute(refused.detail, host))
    is_simulated = any(node.capabilities.simulated for node in nodes)
    benchmark.context = RunContext(
        basis=Basis.MEASURED,
        simulated_fabric=is_simulated,
        composition=composition_view(tx, composition),
        volume=volume,
        p2p_off=not is_simulated and any(map(has_unchecked_peers, nodes)),
        warnings=[warning for node in nodes for warning in _warnings_of(node)],
    )
    store.benchmarks.save(tx, benchmark)
    return None


def _warnings_of(node: NodeRecord) -> list[str]:
    """What is wrong with a node now, as sentences that name its host."""
    troubles = [f"{device.name} {why}" for device in node.devices if (why := device.trouble)]
    return [f"{node.host_name}: {sentence}" for sentence in (*node.warnings, *troubles)]


def assignment(tx: Tx, job: JobRecord, runner: RunnerRecord) -> Assignment:
    """What one node's agent is told to run."""
    benchmark = store.benchmarks.of_job(tx, job)
    context = benchmark.context
    assert context is not None, "the benchmark has started"
    node = next(n for n in context.composition.nodes if n.host_id == job.host_ids[runner.rank])
    # Only the devices that the node had at the start, so that all nodes use the same number.
    at_start = {device.id for device in node.devices}
    devices = [d for d in store.devices.of_nodes(tx, [runner.node_id]) if d.id in at_start]
    gpus = [device for device in devices if device.kind is DeviceKind.GPU]
    gpu_uuids = sorted({identity for gpu in gpus for identity in gpu.identities or ()})
    blank = [d for d in devices if d.kind is DeviceKind.NVME and not d.built_in and d.was_blank]
    # The host may format only a drive that it can tell from every other.
    drives = [d.identities[0] for d in blank if d.identities and len(d.identities) == 1]
    parameters = dict(benchmark.parameters)
    if job.all_nodes:
        parameters |= {"nodes": len(job.hosts), "node": runner.rank}
    if len(gpus) > 1 and (context.composition.request.p2p is False or context.p2p_off):
        parameters["p2p_off"] = True
    return Assignment(
        benchmark_id=job.id,
        project=job.project,
        project_id=job.project_id,
        job=parameters,
        timeout_seconds=job.timeout_seconds,
        gpus=len(gpus),
        gpu_uuids=gpu_uuids if node.verified else None,
        simulated=context.simulated_fabric,
        drives=drives if node.verified else [],
        volume=VolumeGrant.model_validate(context.volume) if context.volume else None,
    )


def record_report(
    tx: Tx, job: JobRecord, host_id: str, report: Report, is_late: bool = False
) -> None:
    """Store the first node's progress and measurement, and every node's warnings."""
    benchmark = store.benchmarks.of_job(tx, job)
    if host_id == job.host_ids[0]:
        benchmark.measurement = report.measurement or benchmark.measurement
        if report.progress is not None:
            samples.add(benchmark, report.progress, tx.now)
    # By the time of a late report, the host may be in another composition.
    if not is_late and benchmark.context and (node := store.compositions.node_on(tx, host_id)):
        # A warning stays even if its cause passes, since that may have slowed part of the run.
        known = benchmark.context.warnings
        warnings = list(dict.fromkeys([*known, *_warnings_of(node)]))[:_MOST_WARNINGS]
        if len(warnings) > len(known):
            benchmark.context = benchmark.context.model_copy(update={"warnings": warnings})
    store.benchmarks.save(tx, benchmark)


def has_result(tx: Tx, job: JobRecord) -> bool:
    return store.benchmarks.of_job(tx, job).measurement is not None


def succeeded(tx: Tx, job: JobRecord) -> None:
    benchmark = store.benchmarks.of_job(tx, job)
    if benchmark.parameters["workload"] == Workload.CHECK:
        check_results.record(tx, benchmark)
    stragglers.name(tx, benchmark)
    predictions.record(tx, benchmark)
    baselines.compare(tx, benchmark)
