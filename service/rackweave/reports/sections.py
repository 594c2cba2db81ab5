"""A sweep's report, arranged by experiment."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rackweave.domain.benchmarks.reports import (
    ExperimentHeading,
    PublishedFigure,
    ReportedPoint,
    SweepReport,
)
from rackweave.reports import sweep_charts, words
from rackweave.reports.charts import Chart

MOST_CHARTS = 12
"""The limit for one experiment. A sweep with many axes could otherwise have hundreds of charts."""

Cell = Callable[[ReportedPoint], str]


@dataclass(frozen=True)
class Section:
    heading: ExperimentHeading
    shared: str
    caveats: str
    """Such as the small preset, if that holds for every result. Otherwise each row says its own."""
    charts: Sequence[Chart]
    charts_left_out: int
    points: Sequence[ReportedPoint]
    axes: dict[str, Cell]
    figures: dict[str, Cell]
    pairs: Sequence[tuple[ReportedPoint, ReportedPoint]]
    published: Sequence[PublishedFigure]
    remarks: dict[str, list[int]]


def of(report: SweepReport) -> Iterator[Section]:
    by_number = {point.number: point for point in report.points}
    for heading in report.experiments:
        points = [point for point in report.points if point.experiment == heading.name]
        axes = [axis for axis in words.AXES if len({getattr(p, axis) for p in points}) > 1]
        charts = sweep_charts.of(report, heading.name)
        figures = {"Estimated": _estimated(report)} | _FIGURES
        caveats = {", ".join(point.result.caveats) for point in points if point.result}
        yield Section(
            heading,
            shared=words.describe(points[0], (a for a in words.AXES if a not in axes)),
            caveats=caveats.pop() if len(caveats) == 1 else "",
            charts=_limit_charts(charts),
            charts_left_out=max(len(charts) - MOST_CHARTS, 0),
            points=points,
            axes={words.AXES[axis]: _coordinate(axis) for axis in axes},
            figures={name: cell for name, cell in figures.items() if any(map(cell, points))},
            pairs=[
                (by_number[pair.local], by_number[pair.shared])
                for pair in report.side_by_side
                if pair.experiment == heading.name
            ],
            published=[f for f in report.published if f.experiment == heading.name],
            remarks=_remarks(points),
        )


def _limit_charts(charts: Sequence[Chart]) -> list[Chart]:
    """Keeps up to `MOST_CHARTS`, taking one of each title before a second of any."""
    titles = [chart.title for chart in charts]
    by_priority = sorted(range(len(charts)), key=lambda at: titles[:at].count(titles[at]))
    return [charts[at] for at in sorted(by_priority[:MOST_CHARTS])]


def _remarks(points: Sequence[ReportedPoint]) -> dict[str, list[int]]:
    """Groups point numbers by remark. The reasons for missing results come first."""
    numbers = defaultdict(list)
    for point in sorted(points, key=lambda point: point.reason is None):
        for remark in filter(None, (point.reason, point.verdict, *point.notes)):
            numbers[remark].append(point.number)
    return dict(numbers)


def _coordinate(axis: str) -> Cell:
    def cell(point: ReportedPoint) -> str:
        value = getattr(point, axis)
        if value == "max" and point.result and point.result.batch_size:
            return f"{point.result.batch_size:,} (largest)"
        return words.describe(point, [axis]) if isinstance(value, str) else words.plain(value)

    return cell


def _estimated(report: SweepReport) -> Cell:
    rates = {e.point: f"{words.figure(e.rate)} {e.unit}" for e in report.estimated}
    return lambda point: rates.get(point.number, "")


def _figure(field: str, style: str) -> Cell:
    return lambda p: (
        "" if (value := getattr(p.result, field, None)) is None else style.format(value)
    )


def _against(field: str, other: str) -> Cell:
    def cell(point: ReportedPoint) -> str:
        if (ratio := getattr(point, field)) is None:
            return ""
        base = getattr(point, other)
        if other == "relative_to" and point.within_spread:
            return f"no difference from #{base}"
        return "base" if base == point.number else f"{ratio:.0%} of #{base}"

    return cell


def _against_baseline(point: ReportedPoint) -> str:
    if point.baseline is None:
        return ""
    how = "missed its loss" if point.baseline.ratio is None else f"{point.baseline.ratio:.1%}"
    return f"behind: {how}" if point.baseline.behind else how


_FIGURES: dict[str, Cell] = {
    "Spread": lambda p: "" if p.spread is None else f"{p.spread:.1%} in {len(p.rates)} runs",
    "Scaling per process": _against("scaling_efficiency", "scaled_from"),
    "Relative": _against("relative_rate", "relative_to"),
    "Baseline": _against_baseline,
    "To loss": _figure("seconds_to_loss", "{:,.1f} s"),
    "Validation loss": _figure("validation_loss", "{:.3f}"),
    "Time": _figure("seconds", "{:,.1f} s"),
    "Staging": _figure("staging_seconds", "{:,.1f} s"),
    "Random reads": _figure("random_reads_per_s", "{:,.0f}/s"),
    "P50": _figure("read_p50_us", "{:,.0f} µs"),
    "P99": _figure("read_p99_us", "{:,.0f} µs"),
    "Data wait": _figure("data_wait_share", "{:.0%}"),
    "GPU use": _figure("gpu_use", "{:.0%}"),
    "Peak memory": _figure("peak_memory_gib", "{:,.1f} GiB"),
    "Power": _figure("gpu_watts", "{:,.0f} W"),
    "Link traffic": _figure("link_mbytes_per_s", "{:,.0f} MB/s"),
    "Limited by": lambda point: words.name((point.result and point.result.bottleneck) or ""),
}
