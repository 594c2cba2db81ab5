"""Groups a sweep's points by the hardware, software and settings that the matrix did not set."""

from collections.abc import Sequence

from rackweave.domain.benchmarks.reports import Conditions
from rackweave.domain.sweeps.experiments import Matrix
from rackweave.experiments.report import Measured

_SET_BY_AN_AXIS = {"processes", "data", "data_kind", "staging", "cold_reads"}


def of(measured: Sequence[Measured]) -> list[Conditions]:
    groups: dict[str, tuple[Conditions, list[Measured]]] = {}
    for one in measured:
        own = _conditions_of(one)
        groups.setdefault(own.model_dump_json(), (own, []))[1].append(one)
    return [
        shared.model_copy(
            update={
                "points": [one.point.number for one in members],
                "hosts": sorted({host for one in members for host in one.hosts}),
            }
        )
        for shared, members in groups.values()
    ]


def _conditions_of(one: Measured) -> Conditions:
    chosen = {axis for axis in Matrix.model_fields if getattr(one.point, axis) is not None}
    return Conditions(
        points=[],
        hosts=[],
        processor=one.processor,
        on_gpus=one.on_gpus,
        cpu=one.hardware.cpu,
        software=one.hardware.software,
        simulated_fabric=one.figures.simulated_fabric,
        settings={
            name: value
            for name, value in one.settings.items()
            if value is not None and name not in chosen | _SET_BY_AN_AXIS
        },
    )
