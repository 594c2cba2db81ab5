"""Renders the templates, which escape all text from users and agents."""

import base64
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from rackweave import __version__
from rackweave.domain.benchmarks.benchmarks import Benchmark, SamplePage
from rackweave.domain.benchmarks.reports import SweepReport
from rackweave.domain.user_jobs.user_jobs import Job
from rackweave.reports import layout, run_charts, sections, sweep_charts, words
from rackweave.reports.charts import Chart, LineChart

_HERE = Path(__file__).parent

_STYLE = "".join(
    (_HERE / "static" / f).read_text("utf-8") for f in ("theme.css", "file.css", "charts.css")
)
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; form-action 'none'"
)
"""The content security policy of a downloaded report. It allows only the report's own styles."""


@dataclass(frozen=True)
class File:
    name: str
    html: str


def _draw(chart: Chart) -> layout.Drawing:
    return layout.lines(chart) if isinstance(chart, LineChart) else layout.bars(chart)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(words=words, draw=_draw, processor=sweep_charts.processor)


def _render(template: str, **values: Any) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))


def sweep_findings(report: SweepReport, runs_at: str | None = None) -> Markup:
    """With `runs_at`, each point links to that address with the id of its run added."""
    return _render("sweep.html", report=report, sections=sections.of(report), runs_at=runs_at)


def benchmark_findings(run: Benchmark, samples: SamplePage) -> Markup:
    charts = list(run_charts.of(run, samples))
    return _render("benchmark.html", run=run, result=run.result, samples=samples, charts=charts)


def job_findings(job: Job) -> Markup:
    if job.measurement is None:
        return Markup()
    return _render("job.html", job=job, found=job.measurement, charts=run_charts.of_job(job))


def sweep_file(report: SweepReport) -> File:
    sweep = report.sweep
    facts = {"Script": sweep.script, "Suite": sweep.suite, "Size": sweep.suite and sweep.size}
    body = sweep_findings(report)
    return _file(sweep.name, sweep.name, sweep.description, sweep, facts, body)


def benchmark_file(run: Benchmark, samples: SamplePage) -> File:
    title = f"{words.WORKLOADS[run.workload]} on {run.composition}"
    facts = {"Hosts": ", ".join(run.hosts)}
    return _file(run.id, title, None, run, facts, benchmark_findings(run, samples))


def _file(
    name: str, title: str, about: str | None, subject: Any, facts: dict[str, Any], body: Markup
) -> File:
    html = _render(
        "file.html",
        title=title,
        about=about,
        subject=subject,
        facts=facts,
        body=body,
        style=Markup(_STYLE),
        policy=POLICY,
        version=__version__,
    )
    return File(f"{name}.html", str(html))
