"""Renders results as HTML charts and tables, for the console and for downloadable files.

`sweep_charts` and `run_charts` choose what to show, and describe it with the classes in `charts`.
`layout` and `scales` work out the positions, and the templates write the markup. The markup has no
inline styles or scripts, so it works under a strict content security policy. The styles are in
`static/charts.css`.
"""

from rackweave.reports.rendering import (
    POLICY,
    File,
    benchmark_file,
    benchmark_findings,
    job_findings,
    sweep_file,
    sweep_findings,
)
