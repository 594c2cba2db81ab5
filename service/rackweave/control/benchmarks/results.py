"""Use cases that read many benchmarks at once: lists, exports and comparisons."""

from dataclasses import dataclass
from functools import cache, partial

from rackweave import store
from rackweave.control.benchmarks.views import benchmark_view
from rackweave.control.common import lookup
from rackweave.control.common.pages import bounded
from rackweave.domain.benchmarks.benchmarks import BenchmarkPage
from rackweave.domain.benchmarks.reports import (
    BenchmarkSummaryPage,
    Comparison,
    ComparisonSpec,
)
from rackweave.domain.benchmarks.workloads import Workload
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import READERS, Principal
from rackweave.domain.states import BenchmarkState
from rackweave.experiments import comparison, figures
from rackweave.store.transaction import Tx


@dataclass(frozen=True)
class Selection:
    """The filters of a list of benchmarks. A project, composition or sweep is a name or an id."""

    project: str | None
    composition: str | None
    sweep: str | None
    state: BenchmarkState | None
    workload: Workload | None
    behind: bool | None
    owner: str | None = None


def _page(tx: Tx, who: Principal, request: PageRequest, only: Selection) -> BenchmarkPage:
    who.require(*READERS)
    composition, sweep = only.composition, only.sweep
    scope = lookup.scope(tx, who, only.project)
    # Runs outlive their composition, so a name stands for every composition that has had it.
    is_old_name = composition and store.compositions.latest_ended(tx, composition, scope)
    name, reference = (composition, None) if is_old_name else (None, composition)
    chosen = store.benchmarks.Filter(
        scope,
        reference and lookup.composition(tx, who, reference, "composition", only.project).id,
        sweep and lookup.sweep(tx, who, sweep, "sweep").id,
        only.state,
        only.workload,
        only.behind,
        lookup.owner(tx, who, only.owner),
        name,
    )
    found, cursor = store.benchmarks.page(tx, request, chosen)
    load = cache(partial(store.compositions.load, tx))
    return BenchmarkPage(items=[benchmark_view(tx, one, load) for one in found], next_cursor=cursor)


def _summaries(
    tx: Tx, who: Principal, request: PageRequest, only: Selection
) -> BenchmarkSummaryPage:
    runs = _page(tx, who, request, only)
    items = [figures.summary(run) for run in runs.items]
    return BenchmarkSummaryPage(items=items, next_cursor=runs.next_cursor)


page = bounded(_page, first_part=20)
summary_page = bounded(_summaries, first_part=20)


def compare(tx: Tx, who: Principal, spec: ComparisonSpec) -> Comparison:
    who.require(*READERS)
    found = (
        lookup.benchmark(tx, who, reference, f"benchmarks[{index}]")
        for index, reference in enumerate(spec.benchmarks)
    )
    return comparison.compare([benchmark_view(tx, benchmark) for benchmark in found])
