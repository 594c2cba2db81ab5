"""The content of a chart. `layout` decides where its parts are drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rackweave.domain.benchmarks.training import Basis
from rackweave.reports import words


@dataclass(frozen=True)
class Origin:
    """Where figures come from. The basis (measured, estimated or published) sets their style."""

    basis: Basis
    text: str


@dataclass(frozen=True)
class Mark:
    x: float
    y: float | None
    note: str = ""
    """A remark on `y`, or why it is missing. A mark with neither has not been measured yet."""


@dataclass(frozen=True)
class Series:
    """Marks that differ only in x, joined by a line. Series with the same name share a colour."""

    name: str
    origin: Origin
    marks: Sequence[Mark]


@dataclass(frozen=True)
class LineChart:
    title: str
    subtitle: str
    x_name: str
    unit: str
    series: Sequence[Series]
    discrete: bool = False
    """Whether x takes a few chosen values, which are then its ticks."""
    x_words: Callable[[float], str] = words.exact
    from_zero: bool = True


@dataclass(frozen=True)
class Bar:
    group: str
    name: str
    origin: Origin
    value: float | None
    note: str = ""


@dataclass(frozen=True)
class BarChart:
    title: str
    subtitle: str
    unit: str
    bars: Sequence[Bar]


Chart = LineChart | BarChart
