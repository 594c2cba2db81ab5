from typing import Annotated

from fastapi import Path

from rackweave.api import routing, spreadsheets
from rackweave.api.call import Caller, InProject, Paging, PostCaller, errors
from rackweave.api.routes.benchmarks import Selected
from rackweave.api.spreadsheets import Bom, CsvResponse
from rackweave.control.benchmarks import baselines, results
from rackweave.domain.benchmarks.baselines import Baseline, BaselinePage, BaselineSpec
from rackweave.domain.benchmarks.reports import (
    BenchmarkSummary,
    BenchmarkSummaryPage,
    Comparison,
    ComparisonSpec,
)
from rackweave.domain.errors import Code

router = routing.router("results")

_OF_FILTERS = (Code.NOT_FOUND, Code.AMBIGUOUS_NAME)


@router.post("/comparisons", openapi_extra=errors(Code.NOT_FOUND))
async def compare_benchmarks(spec: ComparisonSpec, call: PostCaller) -> Comparison:
    """Put runs side by side, with the settings in which they differ. Changes nothing."""
    return await call.read(results.compare, spec)


@router.post("/baselines", status_code=201, openapi_extra=errors(Code.NOT_FOUND, Code.WRONG_STATE))
async def set_baseline(spec: BaselineSpec, call: PostCaller) -> Baseline:
    """Make a run the baseline of its shape, in place of any other. For admins and members.

    Each run of that shape which the project finishes from now on is compared with it.
    """
    return await call.once(Baseline, baselines.mark, spec)


@router.get("/baselines", openapi_extra=errors(Code.NOT_FOUND))
async def list_baselines(call: Caller, paging: Paging, project: InProject = None) -> BaselinePage:
    """List baselines. A member sees those of their own project."""
    return await call.read(baselines.page, paging, project)


@router.delete("/baselines/{benchmark}", status_code=204)
async def remove_baseline(
    benchmark: Annotated[str, Path(description="The id of the baseline's benchmark.")], call: Caller
) -> None:
    """Remove a baseline. Runs that were already compared with it keep that comparison."""
    await call.write(baselines.unmark, benchmark)


@router.get("/exports/benchmarks", openapi_extra=errors(*_OF_FILTERS))
async def export_benchmarks(call: Caller, paging: Paging, only: Selected) -> BenchmarkSummaryPage:
    """List benchmarks in brief: the main figures, without curves, tables and devices."""
    return await call.read(results.summary_page, paging, only)


@router.get(
    "/exports/benchmarks.csv", response_class=CsvResponse, openapi_extra=errors(*_OF_FILTERS)
)
async def export_benchmarks_csv(call: Caller, only: Selected, bom: Bom = False) -> CsvResponse:
    """Export the benchmarks' summaries as CSV, oldest first and all in one reply."""
    return await spreadsheets.of_pages(
        "benchmarks",
        BenchmarkSummary,
        lambda page: call.read(results.summary_page, page, only),
        bom,
    )
