"""Compares an experiment's points with each other, and with published figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from rackweave.domain.benchmarks.benchmarks import Benchmark
from rackweave.domain.benchmarks.reports import Figures, PublishedFigure, ReportedPoint
from rackweave.domain.benchmarks.results import Hardware
from rackweave.domain.benchmarks.training import Basis
from rackweave.domain.benchmarks.workloads import Preset
from rackweave.domain.states import PointState
from rackweave.domain.sweeps.experiments import Matrix, Metric, Published
from rackweave.domain.sweeps.sweeps import Point
from rackweave.experiments import figures, shapes


@dataclass(frozen=True)
class Measured:
    """The parts of a point's result that a report needs. The whole result may be large."""

    point: ReportedPoint
    figures: Figures
    settings: dict[str, Any]
    processor: str
    on_gpus: bool
    trained: bool
    """Whether its rate counts training work, which more processes should do more of."""
    hosts: list[str]
    hardware: Hardware

    @classmethod
    def of(cls, point: ReportedPoint, run: Benchmark) -> Self:
        result = shapes.result_of(run)
        remarks = {"verdict": result.verdict, "notes": [*result.warnings, *result.notes]}
        return cls(
            point.model_copy(update=remarks | {"baseline": run.baseline}),
            figures.of(run),
            shapes.settings(result) | {"nodes": None, "processes": None},
            shapes.processor(result.hardware),
            on_gpus=bool(result.hardware.gpus),
            trained=result.first_loss is not None,
            hosts=run.hosts,
            hardware=result.hardware,
        )

    @property
    def ranks(self) -> int:
        """The number of processes that ran, on all nodes. 0 if the result does not say."""
        return (self.figures.processes or 0) * (self.figures.nodes or 0)


def relations(measured: Sequence[Measured]) -> dict[int, dict[str, Any]]:
    """Returns each point's scaling efficiency and relative rate, by point number."""
    found: dict[int, dict[str, Any]] = {one.point.number: {} for one in measured}
    for one in measured:
        ours = found[one.point.number]
        if smaller := [other for other in measured if _scales_to(other, one)]:
            base = min(smaller, key=lambda other: (other.ranks, other.point.nodes))
            each = figures.ratio(one.figures.rate / one.ranks, base.figures.rate / base.ranks)
            ours |= {"scaling_efficiency": each, "scaled_from": base.point.number}
            itself = {"scaling_efficiency": 1.0, "scaled_from": base.point.number}
            found[base.point.number] = itself | found[base.point.number]
        if len(alternatives := [other for other in measured if _is_alternative(other, one)]) > 1:
            first = alternatives[0]
            ours |= {
                "relative_rate": figures.ratio(one.figures.rate, first.figures.rate),
                "relative_to": first.point.number,
                "within_spread": first is not one and _overlap(one.point.rates, first.point.rates),
            }
    return found


def _overlap(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    """Whether two points' ranges of rates meet. Two single runs have no spread to judge by."""
    is_repeated = len(ours) > 1 or len(theirs) > 1
    return is_repeated and min(ours) <= max(theirs) and min(theirs) <= max(ours)


def _scales_to(base: Measured, one: Measured) -> bool:
    return (
        one.trained
        and 0 < base.ranks < one.ranks
        and _ran_alike(base, one)
        and base.settings == one.settings
        # With one GPU on a node there are no peers, so that run starts both series.
        and (base.point.gpus == 1 or base.point.p2p == one.point.p2p)
    )


def _is_alternative(other: Measured, one: Measured) -> bool:
    sizes = [(m.point.nodes, m.point.gpus, m.point.batch_size) for m in (other, one)]
    # Reading one large file and reading many small ones are not comparable.
    same_data = one.trained or other.figures.data == one.figures.data
    return sizes[0] == sizes[1] and same_data and _ran_alike(other, one)


def _ran_alike(other: Measured, one: Measured) -> bool:
    return (
        other.point.workload is one.point.workload
        and other.figures.unit == one.figures.unit
        and other.processor == one.processor
        and other.figures.simulated_fabric == one.figures.simulated_fabric
    )


def beside(
    figure: Published,
    experiment: str,
    points: Sequence[ReportedPoint],
    measured: Sequence[Measured],
) -> PublishedFigure:
    """Compares a published figure with the experiment's most similar point."""
    own = [point for point in points if point.experiment == experiment]
    point = _nearest(figure.at, own) if figure.at else None
    ours = next((one for one in measured if point and one.point.number == point.number), None)
    value = _value(figure, ours.figures) if ours else None
    why = None if figure.value is None else _why_not_comparable(figure, ours, value)
    return PublishedFigure(
        **dict(figure),
        basis=Basis.PUBLISHED,
        experiment=experiment,
        point=point and point.number,
        measured=value,
        ratio=None if why else figures.ratio(value, figure.value),
        no_ratio_because=why,
    )


def _differing_axes(at: Matrix | None, point: Point) -> list[str]:
    return [axis for axis, values in at or () if values and getattr(point, axis) not in values]


def _nearest(at: Matrix, points: Sequence[ReportedPoint]) -> ReportedPoint | None:
    def distance(point: ReportedPoint) -> tuple[bool, int, int]:
        ran = point.state in (PointState.SUCCEEDED, PointState.DOES_NOT_FIT)
        gpus = min(abs(point.gpus - count) for count in at.gpus or [point.gpus])
        return not ran, len(_differing_axes(at, point)), gpus

    alike = (point for point in points if "workload" not in _differing_axes(at, point))
    return min(alike, key=distance, default=None)


def _value(figure: Published, ours: Figures) -> float | None:
    if figure.metric is Metric.RATE:
        return ours.rate if figure.unit in (None, ours.unit) else None
    return ours.seconds_to_loss if figure.metric is Metric.TIME_TO_LOSS else ours.batch_size


def _why_not_comparable(
    figure: Published, ours: Measured | None, value: float | None
) -> str | None:
    if ours is None or value is None:
        return "no point has such a figure"
    causes = {
        "the fabric is simulated": ours.figures.simulated_fabric,
        "it ran on CPUs": ours.trained and not ours.on_gpus,
        "it ran at the small size": ours.figures.preset != Preset.FULL,
        "its memory was limited": ours.settings["memory_limit_gib"] is not None,
        "it aimed at a target loss": ours.settings.get("target_loss") is not None,
    }
    if differing := _differing_axes(figure.at, ours.point):
        causes[f"it differs in {', '.join(differing)}"] = True
    return "; ".join(cause for cause, holds in causes.items() if holds) or None
