"""Works out where the parts of a chart go.

Horizontal positions are percentages, so that a chart can take any width while its text keeps its
size. Vertical positions are pixels.
"""

import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from rackweave.domain.benchmarks.training import Basis
from rackweave.reports import scales, words
from rackweave.reports.charts import BarChart, Chart, LineChart, Mark, Origin, Series
from rackweave.reports.scales import Scale

Item = TypeVar("Item")

COLOURS = 8
_TOP, _PLOT, _BELOW = 28, 200, 46
_GROUP = 26
_ROWS = {Basis.MEASURED: 21, Basis.ESTIMATED: 15, Basis.PUBLISHED: 21}
_MOST_MARKERS = 32
"""A longer series is drawn as a plain line. Only this many marks get tooltips and table rows."""


@dataclass(frozen=True)
class Style:
    basis: Basis
    colour: int | None
    """An index into the palette, which also sets the marker's shape. None is the neutral colour."""


@dataclass(frozen=True)
class Marker:
    x: float
    y: float
    style: Style
    tooltip: str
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
    lines: list[tuple[Style, str]] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    headings: list[tuple[int, str]] = field(default_factory=list)
    names: dict[str, Style] = field(default_factory=dict)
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

    def style(self, name: str, origin: Origin) -> Style:
        if origin.basis is Basis.PUBLISHED:
            return Style(origin.basis, None)
        first = self.names.setdefault(name, Style(Basis.MEASURED, len(self.names) % COLOURS))
        return Style(origin.basis, first.colour)


def lines(chart: LineChart) -> Drawing:
    placed = [[m for m in series.marks if _can_place(m.x, m.y)] for series in chart.series]
    xs = [mark.x for marks in placed for mark in marks] or [0]
    ys = [[mark.y for mark in marks if mark.y is not None] for marks in placed]
    all_ys = [y for own in ys for y in own]
    # Use a logarithmic scale only if a whole series would otherwise be too flat to see.
    wide = scales.is_wide([max(own) for own in ys if own]) and min(all_ys) > 0
    y_scale = scales.logarithmic(all_ys) if wide else scales.linear(all_ys, chart.from_zero)
    if chart.discrete:
        x_scale = scales.discrete(xs, max(len(chart.x_words(x)) for x in xs))
    else:
        x_scale = scales.linear(xs, from_zero=not xs[1:])
    x_words = chart.x_words if chart.discrete else words.short
    drawing = Drawing(
        chart,
        height=_TOP + _PLOT + _BELOW,
        top=_TOP,
        bottom=_TOP + _PLOT,
        logarithmic=wide,
        x_logarithmic=x_scale.logarithmic,
        columns=("Series", chart.x_name, chart.unit, "Basis", "Note"),
        x_ticks=[(_x_percent(x_scale, x), x_words(x)) for x in x_scale.ticks],
        y_ticks=[(_y_pixels(y_scale, y), words.short(y)) for y in y_scale.ticks],
        origins=_origins(s.origin for s, own in zip(chart.series, ys, strict=True) if own),
    )
    for series, marks in zip(chart.series, placed, strict=True):
        _add_series(drawing, chart, series, marks, x_scale, y_scale)
    return drawing


def _add_series(
    drawing: Drawing,
    chart: LineChart,
    series: Series,
    marks: Sequence[Mark],
    x_scale: Scale,
    y_scale: Scale,
) -> None:
    style = drawing.style(series.name, series.origin)
    vertices = [
        f"{_x_percent(x_scale, m.x)},{_y_pixels(y_scale, m.y)}" for m in marks if m.y is not None
    ]
    if vertices[1:] and style.basis is not Basis.PUBLISHED:
        drawing.lines.append((style, " ".join(vertices)))
    dense = len(marks) > _MOST_MARKERS
    drawing.abridged |= dense
    for mark in _sample(marks):
        if mark.y is None and not mark.note:
            continue
        value = "" if mark.y is None else words.figure(mark.y)
        x = chart.x_words(mark.x)
        drawing.rows.append((series.name, x, value, value and style.basis, mark.note))
        tooltip = _tooltip(
            series.name, f"{chart.x_name}: {x}", value, chart.unit, series.origin, mark.note
        )
        y = drawing.bottom if mark.y is None else _y_pixels(y_scale, mark.y)
        quiet = not chart.discrete and len(marks) > 1
        drawing.markers.append(
            Marker(
                _x_percent(x_scale, mark.x), y, style, tooltip, has_figure=bool(value), quiet=quiet
            )
        )


def bars(chart: BarChart) -> Drawing:
    """On a logarithmic scale a length means nothing, so the template then draws dots."""
    shown = [bar for bar in chart.bars if _can_place(bar.value)]
    values = [bar.value for bar in shown if bar.value is not None]
    x_scale = scales.logarithmic(values) if scales.is_wide(values) else scales.linear(values)
    groups = list(dict.fromkeys(bar.group for bar in shown))
    bottom = sum(_ROWS[bar.origin.basis] for bar in shown) + _GROUP * sum(map(bool, groups)) + 4
    drawing = Drawing(
        chart,
        height=bottom + _BELOW,
        top=0,
        bottom=bottom,
        logarithmic=x_scale.logarithmic,
        columns=("Group", "Of", chart.unit, "Basis", "Note"),
        x_ticks=[(_x_percent(x_scale, x), words.short(x)) for x in x_scale.ticks],
        origins=_origins(bar.origin for bar in shown if bar.value is not None),
    )
    y = 0
    for group in groups:
        if group:
            y += _GROUP
            drawing.headings.append((y - 6, group))
        for bar in (bar for bar in shown if bar.group == group):
            style = drawing.style(bar.name, bar.origin)
            value = "" if bar.value is None else words.figure(bar.value)
            drawing.rows.append((group, bar.name, value, value and style.basis, bar.note))
            tooltip = _tooltip(group, bar.name, value, chart.unit, bar.origin, bar.note)
            x = 0 if bar.value is None else _x_percent(x_scale, bar.value)
            label = "estimated" if style.basis is Basis.ESTIMATED else bar.name
            drawing.markers.append(
                Marker(
                    x,
                    y + _ROWS[style.basis] // 2,
                    style,
                    tooltip,
                    label,
                    value or bar.note,
                    bool(value),
                )
            )
            y += _ROWS[style.basis]
    drawing.names.clear()  # Each bar has its name beside it.
    return drawing


def _can_place(*values: float | None) -> bool:
    return all(value is None or scales.can_place(value) for value in values)


def _x_percent(scale: Scale, value: float) -> float:
    return round(100 * scale.share(value), 2)


def _y_pixels(scale: Scale, value: float) -> float:
    return round(_TOP + _PLOT * (1 - scale.share(value)), 1)


def _origins(origins: Iterable[Origin]) -> list[Origin]:
    return sorted(dict.fromkeys(origins), key=lambda origin: list(Basis).index(origin.basis))


def _sample(items: Sequence[Item]) -> Sequence[Item]:
    """Picks up to `_MOST_MARKERS` evenly spaced items, always including the last."""
    return items[:: -max(math.ceil(len(items) / _MOST_MARKERS), 1)][::-1]


def _tooltip(name: str, position: str, value: str, unit: str, origin: Origin, note: str) -> str:
    parts = (value and f"{value} {unit}", name, position, note, value and origin.text)
    return "\n".join(filter(None, parts))
