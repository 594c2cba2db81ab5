from datetime import timedelta
from typing import Annotated

from fastapi import Query

from rackweave.api import gate
from rackweave.api.call import Poster, errors
from rackweave.api.routes.benchmarks import BenchmarkId
from rackweave.control import agents, host_reports, running
from rackweave.control.storage import reports as storage
from rackweave.domain.agents import Receipt, Report, Work, WorkRequest
from rackweave.domain.errors import Code
from rackweave.domain.host_checks import HostOrders, HostReport
from rackweave.domain.storage_orders import StorageOrders, StorageReport

router = gate.router("agent", only_transactions=True)

Patience = Annotated[float, Query(ge=0, le=60, description="How long to wait for something to do.")]


@router.post("/agent/work")
async def take_work(
    request: WorkRequest,
    call: Poster,
    wait: Patience = 0,
) -> Work:
    """For a host's agent: say that it is idle, and take the next benchmark for its host."""
    patience = call.service.agent_patience
    await call.write(agents.check_in, request, patience + timedelta(seconds=wait))
    host = agents.own_host(call.who)
    await call.until(host, lambda: call.glance(agents.has_news, request), wait, look_last=False)
    return await call.once(Work, agents.take_work, request, patience)


@router.post("/agent/benchmarks/{benchmark}/reports")
async def report_on_benchmark(benchmark: BenchmarkId, report: Report, call: Poster) -> Receipt:
    """For a host's agent: send logs, progress or the outcome. Each report is a sign of life."""
    return await call.once(Receipt, running.report, benchmark, report, call.service.agent_patience)


@router.post("/agent/host")
async def report_on_host(report: HostReport, call: Poster, wait: Patience = 0) -> HostOrders:
    """For a host's agent: say what the host has, answer the last task, and take the next.

    From its first report on, attaches are verified and detaches wait for the host's consent.
    """
    await call.write(
        host_reports.record, report, call.service.agent_patience + timedelta(seconds=wait)
    )
    orders = HostOrders(task=None)

    async def has_task() -> bool:
        nonlocal orders
        orders = await call.glance(host_reports.orders)
        return orders.task is not None

    await call.until(agents.own_host(call.who), has_task, wait, look_last=False)
    return orders


@router.post("/agent/storage", openapi_extra=errors(Code.WRONG_STATE))
async def report_on_storage(
    report: StorageReport, call: Poster, wait: Patience = 0
) -> StorageOrders:
    """For a host's agent: say how its storage stands, and get its orders once they differ."""
    if await call.glance(storage.is_news, report):
        await call.write(storage.record, report)
    orders = StorageOrders(id="")

    async def differ() -> bool:
        nonlocal orders
        orders = await call.read(storage.orders_of)
        return orders.id != report.orders_id

    await call.until(agents.own_host(call.who), differ, wait, look_last=False)
    return orders
