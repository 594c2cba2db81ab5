"""Saying which host and device a run's straggler is. The workload knows only its rank."""

from rackweave import store
from rackweave.store.records.benchmarks import BenchmarkRecord
from rackweave.store.transaction import Tx


def name(tx: Tx, benchmark: BenchmarkRecord) -> None:
    job, measured = benchmark.job, benchmark.measurement
    if measured is None or (straggler := measured.straggler) is None:
        return
    processes, gpus, rank = (
        measured.settings.get("processes"),
        measured.hardware.gpus,
        straggler.rank,
    )
    node = rank // processes if isinstance(processes, int) and processes > 0 else 0
    uuid = gpus[rank].uuid if rank < len(gpus) else None
    devices = store.compositions.load(tx, job.composition_id).devices
    found = {
        "host": job.hosts[node] if node < len(job.hosts) else None,
        "device": " or ".join(d.name for d in devices if uuid in (d.identities or ())) or None,
    }
    named = straggler.model_copy(update=found)
    benchmark.measurement = measured.model_copy(update={"straggler": named})
    store.benchmarks.save(tx, benchmark)
