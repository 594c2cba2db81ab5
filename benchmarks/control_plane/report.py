"""Figures, their targets, and the table of them."""

import operator
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from rich.console import Console
from rich.table import Table

_RELATIONS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}


@dataclass(frozen=True)
class Target:
    relation: Literal["<", "<=", ">="]
    limit: float
    of: Literal["ratio", "figure"] = "ratio"


@dataclass(frozen=True)
class Figure:
    what: str
    figure: float
    unit: str
    baseline: float | None = None
    baseline_is: str | None = None
    target: Target | None = None
    as_speed_up: bool = False
    """The ratio of two times is then the baseline's over ours."""

    @property
    def ratio(self) -> float | None:
        if not self.baseline:
            return None
        return self.baseline / self.figure if self.as_speed_up else self.figure / self.baseline

    @property
    def met(self) -> bool | None:
        """None without a target, or without the baseline that it needs."""
        if self.target is None:
            return None
        value = self.ratio if self.target.of == "ratio" else self.figure
        if value is None:
            return None
        return bool(_RELATIONS[self.target.relation](value, self.target.limit))

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"ratio": self.ratio, "met": self.met}


def show(figures: Iterable[Figure]) -> None:
    table = Table("What", "Figure", "Baseline", "Ratio", "Target", "", box=None, pad_edge=False)
    for row in figures:
        times = "x faster" if row.as_speed_up else "x"
        target = ""
        if row.target:
            unit = times if row.target.of == "ratio" else f" {row.unit}"
            target = f"{row.target.relation} {row.target.limit:g}{unit}"
        table.add_row(
            row.what,
            f"{_number(row.figure)} {row.unit}",
            "" if row.baseline is None else f"{_number(row.baseline)} {row.baseline_is}",
            "" if row.ratio is None else f"{row.ratio:.2f}{times}",
            target,
            {True: "met", False: "MISSED", None: ""}[row.met],
        )
    console = Console(markup=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
