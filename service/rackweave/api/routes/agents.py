from datetime import timedelta
from typing import Annotated

from fastapi import Query

from rackweave.api import gate
from rackweave.api.call import Poster
from rackweave.api.routes.benchmarks import BenchmarkId
from rackweave.control import agents
from rackweave.domain.agents import Receipt, Report, Work, WorkRequest

router = gate.router("agent")


@router.post("/agent/work")
async def take_work(
    request: WorkRequest,
    call: Poster,
    wait: Annotated[float, Query(ge=0, le=60, description="How long to wait for work.")] = 0,
) -> Work:
    """For a host's agent: say that it is idle, and take the next benchmark for its host."""
    patience = call.service.agent_patience
    await call.write(agents.check_in, request, patience + timedelta(seconds=wait))
    host = agents.own_host(call.who)
    if await call.until(host, lambda: call.read(agents.has_work, request), wait):
        return await call.once(Work, agents.take_work, request, patience)
    return Work(assignment=None)


@router.post("/agent/benchmarks/{benchmark}/reports")
async def report_on_benchmark(benchmark: BenchmarkId, report: Report, call: Poster) -> Receipt:
    """For a host's agent: send logs, progress or the outcome. Each report is a sign of life."""
    return await call.once(Receipt, agents.report, benchmark, report, call.service.agent_patience)
