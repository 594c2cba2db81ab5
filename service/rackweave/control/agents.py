"""Use cases for benchmarks, on the agent's side."""

from datetime import timedelta
from typing import Any

from rackweave.control import access, benchmarks, events, lookup, views
from rackweave.control.host_states import agent_is_online
from rackweave.domain.access import Principal, Role
from rackweave.domain.agents import MOST_LOG_LINES, Assignment, Receipt, Report, Work, WorkRequest
from rackweave.domain.benchmarks import Basis
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.inventory import Capabilities, DeviceKind
from rackweave.domain.states import BenchmarkState, move
from rackweave.store import benchmarks as stored
from rackweave.store import inventory, tables
from rackweave.store.transaction import Row, Stale, Tx


def own_host(who: Principal) -> str:
    who.require(Role.AGENT)
    assert who.host_id is not None, "an agent's token always has a host"
    return who.host_id


def check_in(tx: Tx, who: Principal, request: WorkRequest, patience: timedelta) -> None:
    heard_from(tx, own_host(who), request.version, patience, data_roots=request.data_roots)


def heard_from(tx: Tx, host_id: str, version: str, patience: timedelta, **facts: Any) -> None:
    """Note that the agent is alive, and will be heard from again within `patience`."""
    facts |= {"version": version, "seen_at": tx.now, "expires_at": tx.now + patience}
    if not tx.update(tables.agents, host_id, **facts):
        tx.insert(tables.agents, host_id=host_id, **facts)


def has_work(tx: Tx, who: Principal, request: WorkRequest) -> bool:
    access.require_unrevoked(tx, who)
    return _job_for(tx, own_host(who), request.instance) is not None


def _job_for(tx: Tx, host_id: str, instance: str) -> Row | None:
    running = stored.running_on(tx, host_id)
    if running is None:
        return stored.next_in_line(tx, host_id)
    # An idle agent that has a job never got the reply that gave it the job.
    return running if running.agent_instance == instance else None


def take_work(tx: Tx, who: Principal, request: WorkRequest, patience: timedelta) -> Work:
    seen = _job_for(tx, own_host(who), request.instance)
    if seen is None:
        return Work(assignment=None)
    row = benchmarks.lock(tx, seen)
    still = _job_for(tx, own_host(who), request.instance)
    if still is None or still.id != row.id:
        raise Stale("the queue moved before it was locked")
    composition = views.composition(tx, row.composition_id)
    simulated = Capabilities(**lookup.fabric(tx, row.fabric_id).capabilities).simulated
    if row.state == BenchmarkState.QUEUED:
        tx.update(
            tables.benchmarks,
            row.id,
            state=move(row.state, BenchmarkState.RUNNING),
            agent_instance=request.instance,
            started_at=tx.now,
            expires_at=tx.now + patience,
            context={
                "basis": Basis.MEASURED,
                "simulated_fabric": simulated,
                "composition": composition.model_dump(mode="json"),
            },
        )
        events.record(tx, who, "benchmark.running", row, f"started on {row.host}")
    node = next(node for node in composition.nodes if node.host_id == row.host_id)
    gpus = [d for d in inventory.devices_claimed_by(tx, [row.node_id]) if d.kind == DeviceKind.GPU]
    assignment = Assignment(
        benchmark_id=row.id,
        job=row.job,
        timeout_seconds=row.timeout_seconds,
        gpus=len(gpus),
        gpu_uuids=sorted({i for gpu in gpus for i in gpu.identities or ()})
        if node.verified
        else None,
        simulated=simulated,
    )
    return Work(assignment=assignment)


def report(tx: Tx, who: Principal, benchmark_id: str, news: Report, patience: timedelta) -> Receipt:
    host_id = own_host(who)
    seen = stored.find(tx, benchmark_id)
    if seen is None or seen.host_id != host_id:
        raise Refusal(Code.NOT_FOUND, f"this host has no benchmark '{benchmark_id}'")
    row = benchmarks.lock(tx, seen)
    if row.state != BenchmarkState.RUNNING or row.agent_instance != news.instance:
        return Receipt(stop=True)

    lines = [
        {"benchmark_id": row.id, "number": number, "time": tx.now, "text": text}
        for number, text in enumerate(news.lines, start=news.first_line)
        if row.log_lines < number <= MOST_LOG_LINES
    ]
    tx.insert_all(tables.log_lines, lines)
    tx.update(
        tables.benchmarks,
        row.id,
        # A run that is told to stop and does not must not hold its node for ever.
        expires_at=row.expires_at if row.cancelling or _is_overdue(tx, row) else tx.now + patience,
        log_lines=lines[-1]["number"] if lines else row.log_lines,
        progress=news.progress.model_dump() if news.progress else row.progress,
    )
    tx.update(tables.agents, host_id, seen_at=tx.now, expires_at=tx.now + patience)
    if news.measurement is not None:
        # Even if a cancel is on its way: the run is over, and its figure is sound.
        measurement = news.measurement.model_dump(mode="json")
        benchmarks.finish(tx, who, row, BenchmarkState.SUCCEEDED, None, measurement=measurement)
    elif news.error is not None:
        _end_early(tx, who, row, news.error)
    return Receipt(stop=row.cancelling)


def give_up_on(tx: Tx, benchmark_id: str, patience: timedelta) -> None:
    """End a run whose agent has gone silent, unless it has just spoken."""
    row = benchmarks.lock(tx, stored.get(tx, benchmark_id))
    if row.state == BenchmarkState.RUNNING and row.expires_at < tx.now:
        why = f"the agent on {row.host} was lost: no word for {patience.total_seconds():g} s"
        if agent_is_online(tx, row) and _is_overdue(tx, row):
            why = f"timed out after {row.timeout_seconds} s, and its processes did not end"
        _end_early(tx, None, row, why)


def _is_overdue(tx: Tx, row: Row) -> bool:
    return bool(tx.now > row.started_at + timedelta(seconds=row.timeout_seconds))


def _end_early(tx: Tx, who: Principal | None, row: Row, why: str) -> None:
    if row.cancelling:
        benchmarks.finish(tx, who, row, BenchmarkState.CANCELLED, row.reason)
    else:
        benchmarks.finish(tx, who, row, BenchmarkState.FAILED, why)
