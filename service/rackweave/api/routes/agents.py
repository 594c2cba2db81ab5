from datetime import timedelta
from typing import Annotated

from fastapi import Query

from rackweave.api import routing
from rackweave.api.call import PostCaller, errors
from rackweave.api.routes.benchmarks import BenchmarkId
from rackweave.control.hosts import agent_reports
from rackweave.control.jobs import dispatch, reports
from rackweave.control.logins import orders as logins
from rackweave.control.volumes import reports as storage
from rackweave.domain.errors import Code
from rackweave.domain.hosts.agents import Receipt, Report, Work, WorkRequest
from rackweave.domain.hosts.host_checks import HostOrders, HostReport
from rackweave.domain.logins.login_orders import LoginOrders, LoginReport
from rackweave.domain.volumes.storage_orders import StorageOrders, StorageReport

router = routing.router("agent", only_transactions=True)

LongPoll = Annotated[float, Query(ge=0, le=60, description="How long to wait for something to do.")]


@router.post("/agent/work")
async def take_work(
    request: WorkRequest,
    call: PostCaller,
    wait: LongPoll = 0,
) -> Work:
    """For a host's agent: say that it is idle, and take the next benchmark or job for its host."""
    host, agent_timeout = dispatch.own_host(call.who), call.service.agent_timeout
    with call.service.listening.receiving(host):
        await call.write(dispatch.check_in, request, agent_timeout + timedelta(seconds=wait))
    await call.until(
        host, lambda: call.read_autocommit(dispatch.has_news, request), wait, check_at_timeout=False
    )
    with call.service.listening.receiving(host):
        most_bytes = call.service.job_folder.most_job_bytes
        return await call.once(Work, dispatch.take_work, request, agent_timeout, most_bytes)


@router.post("/agent/benchmarks/{benchmark}/reports")
async def report_on_benchmark(benchmark: BenchmarkId, report: Report, call: PostCaller) -> Receipt:
    """For a host's agent: send logs, progress or the outcome. Each report is a sign of life."""
    agent_timeout = call.service.agent_timeout
    with call.service.listening.receiving(dispatch.own_host(call.who)):
        return await call.once(Receipt, reports.record, benchmark, report, agent_timeout)


@router.post("/agent/host")
async def report_on_host(report: HostReport, call: PostCaller, wait: LongPoll = 0) -> HostOrders:
    """For a host's agent: say what the host has, answer the last task, and take the next.

    From its first report on, attaches are verified and detaches wait for the host's consent.
    """
    host, agent_timeout = dispatch.own_host(call.who), call.service.agent_timeout
    with call.service.listening.receiving(host):
        await call.write(agent_reports.record, report, agent_timeout + timedelta(seconds=wait))
    orders = HostOrders(task=None)

    async def has_task() -> bool:
        nonlocal orders
        orders = await call.read_autocommit(agent_reports.orders)
        return orders.task is not None

    await call.until(host, has_task, wait, check_at_timeout=False)
    return orders


@router.post("/agent/storage", openapi_extra=errors(Code.WRONG_STATE))
async def report_on_storage(
    report: StorageReport, call: PostCaller, wait: LongPoll = 0
) -> StorageOrders:
    """For a host's agent: say how its storage stands, and get its orders once they differ."""
    if await call.read_autocommit(storage.has_changes, report):
        await call.write(storage.record, report)
    orders = StorageOrders(id="")

    async def differ() -> bool:
        nonlocal orders
        orders = await call.read(storage.orders_of)
        return orders.id != report.orders_id

    await call.until(dispatch.own_host(call.who), differ, wait, check_at_timeout=False)
    return orders


@router.post("/agent/logins")
async def report_on_logins(
    report: LoginReport, call: PostCaller, wait: LongPoll = 0
) -> LoginOrders:
    """For a host's agent: say whom it has admitted, and get its orders once they differ."""
    if await call.read_autocommit(logins.is_news, report):
        await call.write(logins.record, report)
    orders = LoginOrders(id="")

    async def differ() -> bool:
        nonlocal orders
        orders = await call.read(logins.for_agent)
        return orders.id != report.orders_id

    host = dispatch.own_host(call.who)
    await call.until(host, differ, wait, also=logins.topics(report), check_at_timeout=False)
    return orders
