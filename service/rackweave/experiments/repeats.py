"""Folds the runs of a repeated point into one: the median run, with the spread of them all."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rackweave.domain.benchmarks.reports import ReportedPoint
from rackweave.domain.states import PointState
from rackweave.experiments import figures, scripts
from rackweave.experiments.report import Measured


def fold(
    runs: Sequence[ReportedPoint], measured: Sequence[Measured]
) -> tuple[dict[int, ReportedPoint], list[Measured]]:
    """Returns each point by its number, and the median run of each point that has a result."""
    runs_of, measured_of = defaultdict(list), defaultdict(list)
    for run in runs:
        runs_of[run.number].append(run)
    for one in measured:
        measured_of[one.point.number].append(one)
    points, medians = {}, []
    for number, own in runs_of.items():
        ids = {"runs": [key for run in own if (key := run.benchmark_id or run.job_id)]}
        if measured_of[number]:
            median = _median(own, measured_of[number])
            points[number] = median.point.model_copy(update=ids)
            medians.append(median)
        else:
            run = min(own, key=lambda run: run.state.settled)
            notes = [scripts.UNMEASURED] if run.state is PointState.SUCCEEDED else []
            points[number] = run.model_copy(update=ids | {"notes": notes})
    return points, medians


def _median(runs: Sequence[ReportedPoint], measured: Sequence[Measured]) -> Measured:
    """Of an even number of runs, this takes the slower middle one, so that it is a real run."""
    alike = [one for one in measured if one.figures.unit == measured[0].figures.unit]
    median = sorted(alike, key=lambda one: one.figures.rate)[(len(alike) - 1) // 2]
    rates = [one.figures.rate for one in alike]
    lost = [f"one of its runs has no result: {run.reason}" for run in runs if run.reason]
    found = {
        "result": median.figures,
        "rates": rates,
        "spread": figures.ratio(max(rates) - min(rates), median.figures.rate)
        if rates[1:]
        else None,
        "notes": [*median.point.notes, *dict.fromkeys(lost)],
    }
    return replace(median, point=median.point.model_copy(update=found))
