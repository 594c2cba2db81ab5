"""Chooses an experiment's charts: one for each axis that varies, with all else held equal."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import mode
from typing import Any, TypeVar

from rackweave.domain.benchmarks.reports import (
    RUNS_AN_HOUR,
    Conditions,
    PublishedFigure,
    ReportedPoint,
    SweepReport,
)
from rackweave.domain.benchmarks.training import Basis
from rackweave.domain.benchmarks.workloads import Mode, Workload
from rackweave.domain.states import PointState
from rackweave.domain.sweeps.experiments import Metric
from rackweave.reports import words
from rackweave.reports.charts import Bar, BarChart, Chart, LineChart, Mark, Origin, Series

Item = TypeVar("Item")
Points = Sequence[ReportedPoint]

_BY = {
    "gpus": "by GPU count",
    "nodes": "by node count",
    "batch_size": "by batch size",
    "strategy": "by strategy",
    "storage": "from local and shared storage",
    "p2p": "with and without peer-to-peer",
    "backend": "by backend",
    "precision": "by precision",
}
_NUMERIC = ("gpus", "nodes", "batch_size")
_ESTIMATED = ("gpus", "nodes", "strategy", "p2p")
"""The axes that the estimator models. Along any other, its estimate would be a flat line."""
_MOST_SERIES, _MOST_BARS = 6, 18
_UNMEASURED = Origin(Basis.MEASURED, "")


def of(report: SweepReport, experiment: str) -> list[Chart]:
    """Each workload gets its own charts, because their rates are not comparable."""
    own = (p for p in report.points if p.experiment == experiment)
    published = [f for f in report.published if f.experiment == experiment and f.value]
    charts: list[Chart] = []
    for points in _grouped((p for p in own if p.state is not PointState.SKIPPED), _workload):
        if any(point.result for point in points):
            builder = _ChartBuilder(report, points, published)
            charts += builder.charts()
    return charts


def _varying(points: Points, axes: Iterable[str]) -> list[str]:
    return [axis for axis in axes if len(_values(points, axis)) > 1]


def processor(conditions: Conditions) -> str:
    return conditions.processor if conditions.on_gpus else f"CPU ({conditions.processor})"


def _workload(point: ReportedPoint) -> Workload | None:
    return point.workload


def _values(points: Points, axis: str) -> list[Any]:
    return list(dict.fromkeys(v for point in points if (v := getattr(point, axis)) is not None))


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _split(points: Points, axes: Sequence[str]) -> list[Points]:
    """Groups points by their values on these axes. A point with no value on an axis joins every
    group: for example, a run on one GPU starts both the series with peer-to-peer and that without.
    """
    parts = [points]
    for axis in axes:
        parts = [
            [point for point in part if getattr(point, axis) in (value, None)]
            for part in parts
            for value in _values(part, axis) or [None]
        ]
    return parts


def _shared(points: Points, axes: Iterable[str]) -> str:
    """Describes the axis values that all these points have in common."""
    values = ((axis, _values(points, axis)) for axis in axes)
    return ", ".join(words.coordinate(axis, own[0]) for axis, own in values if len(own) == 1)


class _ChartBuilder:
    """Builds the charts for one workload in one experiment. At least one point has a result."""

    def __init__(
        self, report: SweepReport, points: Points, published: Sequence[PublishedFigure]
    ) -> None:
        self._points = points
        numbers = {point.number for point in points}
        self._published = [figure for figure in published if figure.point in numbers]
        self._unplaced = list(self._published)
        self._estimates = {estimate.point: estimate for estimate in report.estimated}
        self._conditions = {n: c for c in report.conditions for n in c.points if n in numbers}
        self._to_loss = points[0].parameters.get("mode") == Mode.TIME_TO_LOSS
        self._rate_unit = mode(p.result.unit for p in points if p.result)
        self._is_timed = self._rate_unit == RUNS_AN_HOUR
        self._unit = "s" if self._to_loss or self._is_timed else self._rate_unit
        figure = "time to loss" if self._to_loss else "run time" if self._is_timed else "throughput"
        workload = points[0].workload
        self._subject = words.WORKLOADS[workload] if workload else points[0].experiment
        self._title = f"{self._subject} {figure}"
        facts = {number: _facts(ran) for number, ran in self._conditions.items()}
        common = set.intersection(*map(set, facts.values())) if facts else set()
        self._differences = {n: ", ".join(f for f in facts[n] if f not in common) for n in facts}

    def charts(self) -> Iterator[Chart]:
        axes = _varying(self._points, _BY)
        for axis in axes:
            others = [other for other in axes if other != axis]
            for points in self._facets(self._points, axis, others):
                if any(p.result for p in points) and _varying(points, [axis]):
                    draw = self._lines if axis in _NUMERIC else self._bars
                    yield draw(points, axis, _varying(points, others))
        for figures in _grouped(self._unplaced, lambda figure: (figure.metric, figure.unit)):
            if any(figure.measured is not None for figure in figures):
                yield self._beside_published(figures)

    def _facets(self, points: Points, axis: str, others: Sequence[str]) -> Iterator[Points]:
        """Splits the points into several charts until each has few enough series or bars."""
        if axis in _NUMERIC:
            fits = len(_split(points, others)) <= _MOST_SERIES
        else:
            fits = len(points) <= _MOST_BARS
        if fits or not others:
            yield points
            return
        for part in _split(points, others[-1:]):
            yield from self._facets(part, axis, others[:-1])

    def _heading(self, points: Points, axis: str) -> tuple[str, str]:
        return f"{self._title} {_BY[axis]}", _shared(points, (a for a in _BY if a != axis))

    def _lines(self, points: Points, axis: str, others: Sequence[str]) -> LineChart:
        series = []
        for alike in _split(points, others):
            name = _shared(alike, others)
            placed = [(x, point) for point in alike if (x := _x_value(point, axis)) is not None]
            placed.sort(key=lambda pair: pair[0])
            ran = (pair for pair in placed if pair[1].result)
            # Points that ran under different conditions, such as on other GPUs, get separate lines.
            for part in _grouped(ran, lambda pair: self._differences.get(pair[1].number)):
                first = part[0][1]
                full = ", ".join(filter(None, (name, self._differences.get(first.number))))
                marks = [Mark(x, *self._outcome(point)) for x, point in part]
                series.append(Series(full, self._origin(first), marks))
                estimates = (
                    (x, estimate) for x, p in part if (estimate := self._estimate(p, axis))
                )
                for same in _grouped(estimates, lambda pair: pair[1][0]):
                    marks = [Mark(x, rate) for x, (_, rate) in same]
                    series.append(Series(full, same[0][1][0], marks))
            if rest := [Mark(x, *self._outcome(p)) for x, p in placed if not p.result]:
                series.append(Series(name, _UNMEASURED, rest))
        series += self._published_along(points, axis)
        x_name = words.AXES[axis]
        if axis == "gpus" and not all(ran.on_gpus for ran in self._conditions.values()):
            x_name += " (on CPUs: processes)" if points[0].workload else " (simulated)"
        return LineChart(*self._heading(points, axis), x_name, self._unit, series, discrete=True)

    def _published_along(self, points: Points, axis: str) -> Iterator[Series]:
        """Yields each published figure at its own x, which may be far from any point's."""
        metric = Metric.TIME_TO_LOSS if self._to_loss else Metric.RATE
        for figure in self._published:
            at = getattr(figure.at, axis, None) or []
            near = any(point.number == figure.point for point in points)
            is_placed = len(at) == 1 and isinstance(at[0], int)
            if near and is_placed and (figure.metric, figure.unit) == (metric, self._unit):
                self._unplaced = [other for other in self._unplaced if other is not figure]
                yield Series(figure.what, _cited(figure), [Mark(at[0], figure.value)])

    def _bars(self, points: Points, axis: str, others: Sequence[str]) -> BarChart:
        bars = []
        for point in points:
            if getattr(point, axis) is None:
                continue
            group, name = words.describe(point, others), _category(point, axis)
            value, note = self._outcome(point)
            if difference := self._differences.get(point.number):
                note = f"{note}; {difference}"
            bars.append(Bar(group, name, self._origin(point), value, note or "not yet run"))
            if estimate := self._estimate(point, axis):
                bars.append(Bar(group, name, *estimate))
        return BarChart(*self._heading(points, axis), self._unit, bars)

    def _beside_published(self, figures: Sequence[PublishedFigure]) -> BarChart:
        bars = []
        alone = "" if figures[1:] else figures[0].what
        for figure in figures:
            group = "" if alone else figure.what
            point = next(point for point in self._points if point.number == figure.point)
            if figure.measured is not None:
                note = f"point {point.number}: {words.describe(point, _BY)}"
                bars.append(Bar(group, "measured", self._origin(point), figure.measured, note))
            bars.append(Bar(group, "published", _cited(figure), figure.value))
        title = f"{self._subject} beside published figures"
        return BarChart(title, alone, str(figures[0].unit), bars)

    def _outcome(self, point: ReportedPoint) -> tuple[float | None, str]:
        if point.result is None:
            return None, words.name(point.state) if point.state.settled else ""
        if point.result.unit != self._rate_unit:
            return None, f"measured in {point.result.unit}"
        figure = point.result.seconds if self._is_timed else point.result.rate
        value = point.result.seconds_to_loss if self._to_loss else figure
        if value is None:
            return None, "loss not reached"
        note = f"point {point.number}"
        if point.scaling_efficiency is not None and point.scaled_from != point.number:
            note += f", scaling efficiency {words.share(point.scaling_efficiency)} per process"
        if point.spread is not None and not self._to_loss:
            note += f", spread {point.spread:.1%}"
        if point.within_spread and not self._to_loss:
            note += f", no difference from point {point.relative_to}"
        return value, note

    def _origin(self, point: ReportedPoint) -> Origin:
        if (ran := self._conditions.get(point.number)) is None:
            return _UNMEASURED
        text = words.measured_on(processor(ran), ran.simulated_fabric)
        return Origin(
            Basis.MEASURED, text + "; small preset" * (ran.settings.get("preset") == "small")
        )

    def _estimate(self, point: ReportedPoint, axis: str) -> tuple[Origin, float] | None:
        found = self._estimates.get(point.number)
        if found is None or axis not in _ESTIMATED or found.unit != self._unit:
            return None
        text = f"Estimated for the full model on {found.gpu}"
        return Origin(Basis.ESTIMATED, text), found.rate


def _facts(ran: Conditions) -> list[str]:
    """Lists the conditions that must be equal for two points to be joined by a line."""
    named = {**ran.settings, **ran.software, "CPU": ran.cpu if ran.on_gpus else None}
    return [
        processor(ran),
        "simulated fabric" if ran.simulated_fabric else "real fabric",
        *(f"{words.name(k)} {words.plain(v)}" for k, v in named.items() if v is not None),
    ]


def _x_value(point: ReportedPoint, axis: str) -> int | None:
    """Returns the x value with which a point ran. None for a batch size `max` not yet found."""
    ran = getattr(point.result, "processes" if axis == "gpus" else axis, None)
    value = ran or getattr(point, axis)
    return value if isinstance(value, int) else None


def _category(point: ReportedPoint, axis: str) -> str:
    if axis == "storage" and point.storage == "synthetic" and point.workload is Workload.STORAGE:
        return "local scratch file"
    if axis == "storage" and point.storage == "in_place":
        if point.result is None or (volume := point.result.volume) is None:
            return "shared, in place"
        return "simulated volume" if volume.simulated else "shared volume"
    return words.describe(point, [axis])


def _cited(figure: PublishedFigure) -> Origin:
    text = f"Published for {figure.hardware}. Source: {figure.source}"
    if figure.no_ratio_because:
        text += ". Not comparable with these runs"
    return Origin(Basis.PUBLISHED, text)
