"""Where the parts of a chart go.

Across, places are percentages, so a chart takes any width while its text keeps its size. Down,
they are pixels.
"""

import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from rackweave.domain.training import Basis
from rackweave.reports import scales, words
from rackweave.reports.charts import BarChart, Chart, LineChart, Mark, Origin, Series
from rackweave.reports.scales import Scale

Item = TypeVar("Item")

COLOURS = 8
_TOP, _PLOT, _BELOW = 28, 200, 46
_GROUP = 26
_ROWS = {Basis.MEASURED: 21, Basis.ESTIMATED: 15, Basis.PUBLISHED: 21}
_MOST_MARKERS = 32
"""A longer series is a plain line, with tooltips and table rows for so many of its marks."""


@dataclass(frozen=True)
class Look:
    basis: Basis
    colour: int | None
    """It also chooses the marker's shape. None is neutral."""


@dataclass(frozen=True)
class Spot:
    x: float
    y: float
    look: Look
    tip: str
    label: str = ""
    value: str = ""
    has_figure: bool = True
    quiet: bool = False


@dataclass
class Drawing:
    chart: Chart
    height: int
    top: int
    bottom: int
    logarithmic: bool
    columns: Sequence[str]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]] = field(default_factory=list)
    lines: list[tuple[Look, str]] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    headings: list[tuple[int, str]] = field(default_factory=list)
    names: dict[str, Look] = field(default_factory=dict)
    origins: list[Origin] = field(default_factory=list)
    rows: list[Sequence[str]] = field(default_factory=list)
    abridged: bool = False
    x_logarithmic: bool = False

    @property
    def id(self) -> str:
        return f"chart-{zlib.crc32(repr((self.chart.title, self.rows)).encode()):08x}"

    @property
    def used_columns(self) -> list[int]:
        return [at for at in range(len(self.columns)) if any(row[at] for row in self.rows)]

    def look(self, name: str, origin: Origin) -> Look:
        if origin.basis is Basis.PUBLISHED:
            return Look(origin.basis, None)
        first = self.names.setdefault(name, Look(Basis.MEASURED, len(self.names) % COLOURS))
        return Look(origin.basis, first.colour)


def lines(chart: LineChart) -> Drawing:
    placed = [[m for m in series.marks if _can_place(m.x, m.y)] for series in chart.series]
    xs = [mark.x for marks in placed for mark in marks] or [0]
    ys = [[mark.y for mark in marks if mark.y is not None] for marks in placed]
    every = [y for own in ys for y in own]
    # A curve may fall as far as it likes. It is a whole series that must not vanish.
    wide = scales.is_wide([max(own) for own in ys if own]) and min(every) > 0
    down = scales.logarithmic(every) if wide else scales.linear(every, chart.from_zero)
    if chart.discrete:
        across = scales.discrete(xs, max(len(chart.x_words(x)) for x in xs))
    else:
        across = scales.linear(xs, from_zero=not xs[1:])
    x_words = chart.x_words if chart.discrete else words.short
    drawing = Drawing(
        chart,
        height=_TOP + _PLOT + _BELOW,
        top=_TOP,
        bottom=_TOP + _PLOT,
        logarithmic=wide,
        x_logarithmic=across.logarithmic,
        columns=("Series", chart.x_name, chart.unit, "Basis", "Note"),
        x_ticks=[(_across(across, x), x_words(x)) for x in across.ticks],
        y_ticks=[(_down(down, y), words.short(y)) for y in down.ticks],
        origins=_origins(s.origin for s, own in zip(chart.series, ys, strict=True) if own),
    )
    for series, marks in zip(chart.series, placed, strict=True):
        _add_series(drawing, chart, series, marks, across, down)
    return drawing


def _add_series(
    drawing: Drawing,
    chart: LineChart,
    series: Series,
    marks: Sequence[Mark],
    across: Scale,
    down: Scale,
) -> None:
    look = drawing.look(series.name, series.origin)
    way = [f"{_across(across, m.x)},{_down(down, m.y)}" for m in marks if m.y is not None]
    if way[1:] and look.basis is not Basis.PUBLISHED:
        drawing.lines.append((look, " ".join(way)))
    dense = len(marks) > _MOST_MARKERS
    drawing.abridged |= dense
    for mark in _spread(marks):
        if mark.y is None and not mark.note:
            continue
        value = "" if mark.y is None else words.figure(mark.y)
        x = chart.x_words(mark.x)
        drawing.rows.append((series.name, x, value, value and look.basis, mark.note))
        tip = _tip(series.name, f"{chart.x_name}: {x}", value, chart.unit, series.origin, mark.note)
        y = drawing.bottom if mark.y is None else _down(down, mark.y)
        quiet = not chart.discrete and len(marks) > 1
        drawing.spots.append(
            Spot(_across(across, mark.x), y, look, tip, has_figure=bool(value), quiet=quiet)
        )


def bars(chart: BarChart) -> Drawing:
    """On a logarithmic scale a length means nothing, so the template then draws dots."""
    shown = [bar for bar in chart.bars if _can_place(bar.value)]
    values = [bar.value for bar in shown if bar.value is not None]
    across = scales.logarithmic(values) if scales.is_wide(values) else scales.linear(values)
    groups = list(dict.fromkeys(bar.group for bar in shown))
    bottom = sum(_ROWS[bar.origin.basis] for bar in shown) + _GROUP * sum(map(bool, groups)) + 4
    drawing = Drawing(
        chart,
        height=bottom + _BELOW,
        top=0,
        bottom=bottom,
        logarithmic=across.logarithmic,
        columns=("Group", "Of", chart.unit, "Basis", "Note"),
        x_ticks=[(_across(across, x), words.short(x)) for x in across.ticks],
        origins=_origins(bar.origin for bar in shown if bar.value is not None),
    )
    y = 0
    for group in groups:
        if group:
            y += _GROUP
            drawing.headings.append((y - 6, group))
        for bar in (bar for bar in shown if bar.group == group):
            look = drawing.look(bar.name, bar.origin)
            value = "" if bar.value is None else words.figure(bar.value)
            drawing.rows.append((group, bar.name, value, value and look.basis, bar.note))
            tip = _tip(group, bar.name, value, chart.unit, bar.origin, bar.note)
            x = 0 if bar.value is None else _across(across, bar.value)
            label = "estimated" if look.basis is Basis.ESTIMATED else bar.name
            drawing.spots.append(
                Spot(
                    x, y + _ROWS[look.basis] // 2, look, tip, label, value or bar.note, bool(value)
                )
            )
            y += _ROWS[look.basis]
    drawing.names.clear()  # Each bar has its name beside it.
    return drawing


def _can_place(*values: float | None) -> bool:
    return all(value is None or scales.can_place(value) for value in values)


def _across(scale: Scale, value: float) -> float:
    return round(100 * scale.share(value), 2)


def _down(scale: Scale, value: float) -> float:
    return round(_TOP + _PLOT * (1 - scale.share(value)), 1)


def _origins(origins: Iterable[Origin]) -> list[Origin]:
    return sorted(dict.fromkeys(origins), key=lambda origin: list(Basis).index(origin.basis))


def _spread(items: Sequence[Item]) -> Sequence[Item]:
    """Evenly, and always with the last."""
    return items[:: -max(math.ceil(len(items) / _MOST_MARKERS), 1)][::-1]


def _tip(whose: str, where: str, value: str, unit: str, origin: Origin, note: str) -> str:
    said = (value and f"{value} {unit}", whose, where, note, value and origin.text)
    return "\n".join(filter(None, said))
