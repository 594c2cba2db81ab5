"""Compares training from a local copy of the data with training from shared storage."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from rackweave.domain.benchmarks.reports import LatencySource, SideBySide
from rackweave.domain.benchmarks.workloads import Workload
from rackweave.domain.sweeps.experiments import Matrix, Storage
from rackweave.experiments.report import Measured

_OTHER_AXES = [axis for axis in Matrix.model_fields if axis != "storage"]


def pairs(measured: Sequence[Measured]) -> list[tuple[Measured, Measured]]:
    """Pairs the points that trained on images and differ only in storage, staged one first."""
    alike: dict[tuple[Any, ...], dict[Storage | None, Measured]] = defaultdict(dict)
    for one in measured:
        if one.trained and one.figures.data in ("images", "shards"):
            key = (one.point.experiment, *(getattr(one.point, axis) for axis in _OTHER_AXES))
            alike[key][one.point.storage] = one
    return [
        (by_storage[Storage.STAGED], by_storage[Storage.IN_PLACE])
        for by_storage in alike.values()
        if {Storage.STAGED, Storage.IN_PLACE} <= by_storage.keys()
    ]


def side_by_side(measured: Sequence[Measured]) -> list[SideBySide]:
    return [
        SideBySide(
            experiment=local.point.experiment,
            workload=local.point.workload,
            batch_size=local.figures.batch_size,
            local=local.point.number,
            shared=shared.point.number,
        )
        for local, shared in pairs(measured)
    ]


def latencies(measured: Sequence[Measured]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields paired points' read latencies. Both of a pair come from the same kind of run."""
    for pair in pairs(measured):
        source, values = LatencySource.TRAINING, [one.figures.device_read_us for one in pair]
        if None in values:
            source, values = (
                LatencySource.STORAGE,
                [_storage_latency(one, measured) for one in pair],
            )
        if None not in values:
            for one, value in zip(pair, values, strict=True):
                yield one.point.number, {"read_latency_us": value, "read_latency_from": source}


def _storage_latency(one: Measured, measured: Sequence[Measured]) -> float | None:
    """Returns the read latency that the `storage` workload measured for the same files."""
    for other in measured:
        if other.point.workload is Workload.STORAGE and _place(other) == _place(one):
            return other.figures.read_p50_us
    return None


def _place(one: Measured) -> tuple[Any, ...]:
    return one.point.storage, one.point.parameters.get("data"), one.figures.read_from, one.hosts[0]


def notes(measured: Sequence[Measured]) -> list[str]:
    """Returns the caveats that a reader needs in order to interpret the comparison."""
    caveats = [
        f"Volume {volume.name} is simulated: the folder {volume.stand_in} was read in its place, "
        "so no figure here is one of NVMe-oF."
        for one in measured
        if (volume := one.figures.volume) and volume.simulated
    ]
    for local, shared in pairs(measured):
        place = shared.figures.read_from or "an unknown file system"
        if shared.figures.volume is None:
            caveats.append(
                f"No volume was named, so the shared side is the given path, on {place}."
            )
        if local.figures.read_from == place:
            caveats.append(f"Both sides read from {place}, so they do not compare two stores.")
    return list(dict.fromkeys(caveats))
