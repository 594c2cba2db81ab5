"""Users' jobs as the API shows them."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from statistics import fmean

from pydantic import ValidationError

from rackweave import store
from rackweave.control.common.wording import some_of
from rackweave.control.compositions.views import composition_view
from rackweave.control.jobs.jobs import hosts_without_an_agent
from rackweave.control.user_jobs import hooks
from rackweave.domain.benchmarks.results import HostLoad
from rackweave.domain.states import CompositionState, UserJobState
from rackweave.domain.user_jobs.agents import JobMeasurement
from rackweave.domain.user_jobs.user_jobs import Job
from rackweave.store.records.user_jobs import AttemptRecord, UserJobRecord
from rackweave.store.transaction import Tx

_OVER_NODES: dict[str, Callable[[list[float]], float]] = {
    "gpu_use": fmean,
    "gpu_watts": sum,
    "peak_memory_gib": max,
    "link_mbytes_per_s": sum,
}


def job_view(tx: Tx, job: UserJobRecord) -> Job:
    return _view(tx, job, store.attempts.started(tx, [job.id]), is_whole=True)


def job_views(tx: Tx, jobs: Sequence[UserJobRecord]) -> list[Job]:
    attempts: dict[str, list[AttemptRecord]] = {job.id: [] for job in jobs}
    for attempt in store.attempts.started(tx, attempts):
        attempts[attempt.user_job_id].append(attempt)
    return [_view(tx, job, attempts[job.id], is_whole=False) for job in jobs]


def _view(tx: Tx, job: UserJobRecord, attempts: list[AttemptRecord], is_whole: bool) -> Job:
    latest = attempts[-1] if attempts else None
    measurement = _combined(latest.measurements) if latest else None
    if measurement and not is_whole:
        measurement = measurement.model_copy(update={"curve": []})
    reasons = job.reason, *_unsaved_outputs(latest), _activity(tx, job, latest)
    derived = {
        "reason": "; ".join(filter(None, reasons)) or None,
        "attempts": [vars(attempt.job) | vars(attempt) for attempt in attempts],
        "progress": latest and latest.progress,
        "measurement": measurement,
        "simulated_fabric": bool(latest and latest.simulated),
    }
    return Job.model_validate(vars(job) | dict(job.program) | derived)


def _unsaved_outputs(attempt: AttemptRecord | None) -> list[str | None]:
    return [part.unsaved_outputs for part in attempt.measurements.values()] if attempt else []


def _activity(tx: Tx, job: UserJobRecord, latest: AttemptRecord | None) -> str | None:
    """What a job is waiting for, if it is."""
    if job.state.settled or job.holdup or job.composition_id is None:
        return job.holdup
    if latest and latest.job.ended_at is None:
        is_stopping = latest.job.cancelling
        return "waiting for its script to end and its outputs to be saved" if is_stopping else None
    composition = store.compositions.load(tx, job.composition_id)
    if composition.state is not CompositionState.READY:
        why = composition_view(tx, composition).reason
        return f"{composition.name} is {composition.state}" + (f": {why}" if why else "")
    if job.state is not UserJobState.QUEUED:
        return None
    if paused := composition.paused_fabric:
        return f"waiting for fabric {paused} to be resumed"
    if absent := hosts_without_an_agent(composition.nodes, tx.now):
        return f"waiting for the agent on {some_of(absent)}"
    return hooks.volume_holdup(composition) or f"waiting for its turn on {composition.name}"


def _combined(by_rank: Mapping[str, JobMeasurement]) -> JobMeasurement | None:
    """The first node's measurement, with the figures of the hardware taken over all nodes."""
    if len(parts := [by_rank[rank] for rank in sorted(by_rank, key=int)]) < 2:
        return parts[0] if parts else None
    # A script can forge its figures, so that their sum is too large for a float.
    first, totals = parts[0], dict[str, object](host_load=None)
    for name, combine in _OVER_NODES.items():
        values = [value for part in parts if (value := getattr(part, name)) is not None]
        totals[name] = combine(values) if values and math.isfinite(sum(values)) else None
    if first.hardware:
        gpus = [gpu for part in parts if part.hardware for gpu in part.hardware.gpus]
        totals["hardware"] = first.hardware.model_copy(update={"gpus": gpus})
    if loads := [dict(part.host_load) for part in parts if part.host_load]:
        each = {name: [load[name] for load in loads] for name in HostLoad.model_fields}
        sums = {name: sum(values) for name, values in each.items() if None not in values}
        with suppress(ValidationError):
            totals["host_load"] = HostLoad(**sums | {"device_read_us": None})
    totals["unsaved_outputs"] = next(filter(None, (part.unsaved_outputs for part in parts)), None)
    totals["notes"] = list(dict.fromkeys(note for part in parts for note in part.notes))
    return first.model_copy(update=totals)
