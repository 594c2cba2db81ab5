"""Calibrates the estimator on published figures, and measures its error on ones it has not seen.

    .venv/bin/python benchmarks/estimator.py [--rows]

It prints the parameters for `placement/estimator/calibration.py`, and the table for
`docs/guides/estimates.md`.
"""

import csv
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from rackweave.domain.estimates import EstimateSpec, Layout, RateOrigin, SingleGpu
from rackweave.placement.estimator import Calibration, complete, estimate

# The search starts here, and a parameter that the rows say nothing about stays here. These values
# are neutral (no losses, and half the overlap), so that they carry nothing from a held-out source.
PRIOR = Calibration(jitter=0, stall_seconds=0, imbalance=0, overlap=0.5)
HIGHEST = Calibration(jitter=0.2, stall_seconds=0.05, imbalance=0.5, overlap=1)
# Regularisation: moving a parameter across its whole range costs as much as this error on one row.
PENALTY = 0.05


@dataclass(frozen=True)
class Row:
    use: str
    source: str
    system: str
    spec: EstimateSpec
    layout: Layout
    single_gpu: SingleGpu
    rate: float

    @classmethod
    def of(cls, use: str, source: str, system: str, rate: float, **fields: object) -> "Row":
        spec = EstimateSpec.model_validate(fields, strict=False)
        assert spec.gpus
        assert spec.single_gpu_rate
        nodes = spec.nodes or 1
        layout, _ = complete(spec, nodes, spec.gpus // nodes)
        single_gpu = SingleGpu(rate=spec.single_gpu_rate, origin=RateOrigin.GIVEN)
        return cls(use, source, system, spec, layout, single_gpu, rate)

    def error(self, calibration: Calibration) -> float:
        return (
            estimate(self.spec, self.single_gpu, self.layout, [], calibration).rate / self.rate - 1
        )


Errors = list[tuple[Row, float]]

# Orange Silicon Valley and Liqid, 2021. They gave no rate for one GPU, so this is source F's for
# an A100 40 GB: an SXM card, at 10,240 tokens.
ORANGE = Row.of(
    "check",
    "Orange",
    "16 A100 in two chassis",
    935_343,
    workload="transformer",
    batch_size=16_000,
    gpus=16,
    single_gpu_rate=82_059,
    gpu_link_gbytes_per_s=32,
    gpus_per_chassis=8,
    uplink_gbytes_per_s=32,
)


def published(use: str) -> list[Row]:
    lines = Path(__file__).with_suffix(".csv").read_text().splitlines()
    return [
        Row.of(
            use,
            fields.pop("source"),
            fields.pop("system"),
            float(fields.pop("rate")),
            **{name: value for name, value in fields.items() if value},
        )
        for fields in csv.DictReader(line for line in lines if not line.startswith("#"))
        if fields.pop("use") == use
    ]


def fit(rows: Sequence[Row]) -> Calibration:
    """Least squares on the logarithm of the rate, by compass search within the bounds."""

    def cost(trial: Calibration) -> float:
        squared_error = sum(math.log1p(row.error(trial)) ** 2 for row in rows)
        ranges = zip(trial, PRIOR, HIGHEST, strict=True)
        return squared_error + sum(
            (PENALTY * (value - prior) / most) ** 2 for value, prior, most in ranges
        )

    best, least, step = PRIOR, cost(PRIOR), 0.25
    while step > 1e-3:
        trials = [
            best._replace(**{name: min(max(value + sign * step * most, 0), most)})
            for name, value, most in zip(best._fields, best, HIGHEST, strict=True)
            for sign in (1, -1)
        ]
        found, trial = min((cost(trial), trial) for trial in trials)
        if found < least:
            best, least = trial, found
        else:
            step /= 2
    return Calibration(*(float(f"{value:.2g}") for value in best))


def held_out(rows: Sequence[Row], group: Callable[[Row], object]) -> Errors:
    """Each row's error, under a fit to the rows outside its group."""
    fits = {key: fit([r for r in rows if group(r) != key]) for key in set(map(group, rows))}
    return [(row, row.error(fits[group(row)])) for row in rows]


def evaluate() -> tuple[Calibration, dict[str, Errors]]:
    rows = published("fit")
    fitted = fit(rows)
    return fitted, {
        "Each source left out of the fit in turn": held_out(rows, lambda row: row.source),
        "Further rows, never fitted": [(row, row.error(fitted)) for row in published("check")],
        "Orange's 935,343 tokens/s, never fitted": [(ORANGE, ORANGE.error(fitted))],
    }


def table(results: dict[str, Errors]) -> str:
    lines = ["| Test | Rows | Mean error | Worst | Over 15% |", "| --- | --- | --- | --- | --- |"]
    for name, errors in results.items():
        sizes = [abs(error) for _, error in errors]
        worst = max((error for _, error in errors), key=abs)
        over = sum(size > 0.15 for size in sizes)
        lines.append(f"| {name} | {len(sizes)} | {fmean(sizes):.1%} | {worst:+.1%} | {over} |")
    return "\n".join(lines)


def main() -> None:
    fitted, results = evaluate()
    print(fitted, table(results), sep="\n\n")
    for name, errors in results.items() if "--rows" in sys.argv else ():
        print(f"\n{name}")
        for row, error in errors:
            job = f"{row.spec.gpus} x {row.spec.workload}, batch {row.spec.batch_size}"
            print(f"{error:+7.1%}  {row.source} {row.system}: {job}, {row.spec.precision}")


if __name__ == "__main__":
    main()
