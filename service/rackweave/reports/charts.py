"""What a chart says, with nothing of where it is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rackweave.domain.training import Basis
from rackweave.reports import words


@dataclass(frozen=True)
class Origin:
    """Where figures come from. Their look follows from the basis alone."""

    basis: Basis
    text: str


@dataclass(frozen=True)
class Mark:
    x: float
    y: float | None
    note: str = ""
    """More about the figure or, if there is none, why not. With neither, it is still to come."""


@dataclass(frozen=True)
class Series:
    """Marks that differ in x alone, and so may be joined. Series of one name share a colour."""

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
