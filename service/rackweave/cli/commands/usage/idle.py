"""`idle`: who holds idle GPUs."""

from typing import Annotated

from rackweave.cli import output
from rackweave.cli.options import AsJson, InProject, expand_options, times
from rackweave.cli.options.owners import Whose
from rackweave.cli.request import connect
from rackweave.remote import Json


def _idle(holder: Json) -> str:
    count = holder["idle_gpus"]
    return f"{'unknown' if count is None else count} of {holder['gpus']}"


def _utilization(holder: Json) -> str:
    percent = holder["utilization_percent"]
    if percent is None:
        return "unknown"
    return "<1%" if 0 < percent < 1 else f"{percent:.0f}%"


_COLUMNS: output.Columns = {
    **output.fields("composition", "state", "project", "owner"),
    "idle GPUs": _idle,
    "since": output.local_time("idle_since"),
    "idle GPU-hours": lambda h: f"{h['idle_gpu_hours']:,.1f}" if h["idle_gpus"] else None,
    "last 10m": _utilization,
    "not measured": lambda h: h["unknown_reason"] and f"{h['unknown_gpus']}: {h['unknown_reason']}",
}


@expand_options
def idle(
    whose: Whose,
    least: Annotated[
        int | None, times.length("--for", help="How long a GPU must have been at 0%. Default: 10m.")
    ] = None,
    project: InProject = None,
    as_json: AsJson = False,
) -> None:
    """Compositions whose use cannot be measured come last, each with the reason."""
    holders = connect().items("idle-gpus", least_seconds=least, project=project, owner=whose.person)
    output.table(holders, _COLUMNS, as_json, "no GPU is idle in the projects that you can see")
