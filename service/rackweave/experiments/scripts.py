"""Turns the job of a point that ran a user's script into figures, and says what they can show."""

from collections.abc import Sequence

from rackweave.domain.benchmarks.reports import RUNS_AN_HOUR, Figures, ReportedPoint
from rackweave.domain.benchmarks.training import Basis
from rackweave.domain.sweeps.sweeps import Coordinates
from rackweave.domain.user_jobs.user_jobs import Job
from rackweave.experiments import shapes
from rackweave.experiments.report import Measured

UNMEASURED = "its script ended with status 0, but the agent sent no measurement"

# A step or a whole run may hold more work on more GPUs, so these say nothing about scaling.
_UNITS_OF_UNKNOWN_WORK = (RUNS_AN_HOUR, "steps/s", "it/s")
# A script can print any number, and a chart cannot draw every one.
_LEAST, _MOST = 1e-9, 1e18


def figures_of(point: Coordinates, job: Job) -> Figures | None:
    """Returns None if the agent did not say how long the script ran, or on what."""
    found = job.measurement
    if not (found and found.hardware and found.seconds and _LEAST < found.seconds < _MOST):
        return None
    rate, unit = found.rate, found.unit or "a second"
    if rate is None or not _LEAST < rate < _MOST:
        rate, unit = 3600 / found.seconds, RUNS_AN_HOUR
    real_gpus = len(found.hardware.gpus) // point.nodes
    return Figures.model_validate(
        {
            **dict(found),
            "basis": Basis.MEASURED,
            "rate": rate,
            "unit": unit,
            "ran_on": shapes.ran_on(found.hardware),
            "on_cpus": not found.hardware.gpus,
            "simulated_fabric": job.simulated_fabric,
            "nodes": point.nodes,
            # Behind simulated GPUs, a script gets fewer processes than the point asks for.
            "processes": (real_gpus or None) if job.simulated_fabric else point.gpus,
            "p2p": point.p2p,
            "host_cpu_cores_used": found.host_load and found.host_load.cpu_cores_used,
        }
    )


def measured(point: ReportedPoint, job: Job) -> Measured | None:
    found, figures = job.measurement, figures_of(point, job)
    if not (figures and found and found.hardware):
        return None
    return Measured(
        point.model_copy(update={"notes": [*found.notes, *filter(None, [found.unsaved_outputs])]}),
        figures,
        settings={},
        processor=shapes.processor(found.hardware),
        on_gpus=bool(found.hardware.gpus),
        trained=figures.unit not in _UNITS_OF_UNKNOWN_WORK,
        hosts=job.attempts[-1].hosts,
        hardware=found.hardware,
    )


def notes(points: Sequence[Measured]) -> list[str]:
    """Returns the caveats that a reader needs in order to interpret a script's figures."""
    units = {one.figures.unit for one in points}
    caveats = {
        "A rate is the last that the script printed. It is taken to be that of all its GPUs "
        "together.": any(one.trained for one in points),
        f"Where the script printed no rate, its run time stands in, as {RUNS_AN_HOUR}. That "
        "includes its start-up. It gives no scaling efficiency, since the script may do more "
        "work on more GPUs.": RUNS_AN_HOUR in units,
        "A rate in steps gives no scaling efficiency, since a step on more GPUs usually holds "
        "more samples.": bool(units.intersection(_UNITS_OF_UNKNOWN_WORK) - {RUNS_AN_HOUR}),
        "Behind simulated GPUs the script ran on CPUs, and not in a process for each GPU, so "
        "there is no scaling efficiency.": any(not one.ranks for one in points),
    }
    return [caveat for caveat, holds in caveats.items() if holds]
