"""Results as HTML: charts and tables for the console, and the same as files to keep.

`sweep_charts` and `run_charts` choose what to show, as the values in `charts`; `layout` and
`scales` place it; the templates write it. Nothing here has a style or a script of its own, so it
is fit for a strict content security policy: `static/charts.css` has the looks.
"""

from rackweave.reports.rendering import (
    POLICY,
    File,
    benchmark_file,
    benchmark_findings,
    sweep_file,
    sweep_findings,
)

__all__ = [
    "POLICY",
    "File",
    "benchmark_file",
    "benchmark_findings",
    "sweep_file",
    "sweep_findings",
]
