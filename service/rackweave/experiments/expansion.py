"""Expands a sweep's matrices into its points, in the order in which they are to run."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from rackweave.domain.benchmarks.training import needs_llm
from rackweave.domain.benchmarks.workloads import (
    DATA_FORMS,
    IMAGE_PARAMETERS,
    TIME_TO_LOSS_PARAMETERS,
    DataSource,
    Mode,
    Preset,
    Staging,
    Workload,
    WorkloadSpec,
)
from rackweave.domain.errors import Refusal, field_path
from rackweave.domain.states import PointState
from rackweave.domain.sweeps.experiments import Experiment, Matrix, Storage, takes
from rackweave.domain.sweeps.sweeps import (
    MOST_POINTS,
    MOST_SHAPES,
    Point,
    SweepSize,
    SweepSpec,
    SweptScript,
)
from rackweave.experiments import suites

Values = dict[str, Any]

_AXES = list(Matrix.model_fields)
_SCRATCH_FILE = ["directory"]
_NEEDS = {
    "shards": "a workload that reads images, and no data.images",
    "text": "the workload llm",
    "model_size": "the workload llm, at the full size",
    "p2p": "two GPUs on a node",
    **dict.fromkeys(IMAGE_PARAMETERS, "images to read"),
    "drive_as_scratch": "the storage `staged`",
    **dict.fromkeys(TIME_TO_LOSS_PARAMETERS, "the mode `time_to_loss`"),
    **dict.fromkeys(
        ["source", "target"], "the other text as well, and a transformer that reads them"
    ),
}


def experiments_of(spec: SweepSpec) -> list[Experiment]:
    if spec.program is not None:
        return []
    if spec.suite is not None:
        listed = suites.named(spec.suite).experiments
    elif spec.experiments is not None:
        listed = spec.experiments
    else:
        workloads = spec.choices()["workload"]
        listed = [Experiment(name="-".join(workloads), matrix=Matrix(workload=workloads))]
    names = [experiment.name for experiment in listed]
    for index, name in enumerate(spec.only or ()):
        if name not in names:
            message = f"there is no experiment '{name}'; there are {', '.join(names)}"
            raise Refusal.of_field(f"only[{index}]", message)
    return [experiment for experiment in listed if experiment.name in (spec.only or names)]


def expand(spec: SweepSpec, experiments: Sequence[Experiment], size: SweepSize) -> list[Point]:
    grids = {experiment.name: _choices(spec, experiment, size) for experiment in experiments}
    if spec.program is not None:
        grids = {spec.program.script: _choices(spec, None, size)}
    count = spec.repeat * sum(math.prod(map(len, choices.values())) for choices in grids.values())
    if count > MOST_POINTS:
        repeats = " with their repeats" * (spec.repeat > 1)
        message = f"{count:,} combinations{repeats}, and a sweep may have {MOST_POINTS}"
        raise Refusal.of_field("matrix", message)
    points: list[Point] = []
    for name, choices in grids.items():
        for values in _combinations(choices):
            make = partial(_script_point, spec.program) if spec.program else _point
            points.append(make(len(points) + 1, name, values))
    _check_overrides_apply(spec, points)
    if (shapes := len({point.wiring for point in points})) > MOST_SHAPES:
        message = (
            f"{shapes} combinations of nodes, gpus and p2p, and a sweep may have {MOST_SHAPES}"
        )
        raise Refusal.of_field("matrix", message)
    # The points of one shape take turns, so that a drift over time does not favour one of them.
    again = [point for point in points if point.state is PointState.PENDING] * (spec.repeat - 1)
    return sorted(points + again, key=_run_order)


def _run_order(point: Point) -> tuple[int, int, bool, bool]:
    """Sorts points so that each shape is composed once, largest first. Later points then only give
    up GPUs, so they keep the same host and GPU model, and nobody else can take what they need.
    """
    return -point.nodes, -point.gpus, point.p2p is False, point.p2p is None


def _choices(
    spec: SweepSpec, experiment: Experiment | None, size: SweepSize
) -> dict[str, list[Any]]:
    choices: dict[str, list[Any]] = {"nodes": [1], "gpus": [1]}
    choices |= experiment.choices() if experiment else {}
    if experiment and size is SweepSize.SMALL:
        choices["preset"] = [Preset.SMALL]
        choices |= experiment.small.choices() if experiment.small else {}
    choices |= spec.choices()
    choices["gpus"] = [min(gpus, spec.max_gpus or gpus) for gpus in choices["gpus"]]
    return {name: choices[name] for name in (*_AXES, *choices) if name in choices}


def _combinations(choices: dict[str, list[Any]]) -> Iterator[Values]:
    """Yields each combination once, after dropping the settings that do not apply to it."""
    seen = []
    for combination in itertools.product(*choices.values()):
        values = _applicable(dict(zip(choices, combination, strict=True)))
        if values not in seen:
            seen.append(values)
            yield values


def _applicable(asked: Values) -> Values:
    if (workload := asked.get("workload")) is None:  # The point runs a script.
        return asked | ({"p2p": None} if asked["gpus"] == 1 else {})
    values = {name: value for name, value in asked.items() if takes(workload, name)}
    values.setdefault("nodes", 1)
    unused = set() if values.get("mode") is Mode.TIME_TO_LOSS else set(TIME_TO_LOSS_PARAMETERS)
    if values["gpus"] == 1:
        unused.add("p2p")
    if values.get("preset") is Preset.SMALL:
        unused.add("model_size")
    if takes(workload, "data"):
        source: DataSource = values.pop("data", DataSource())
        paths = source.paths()
        data_set = _first_form(paths, _data_sets(workload))
        if source.volume is not None:
            if source.directory is not None:
                message = "a sweep attaches its volume read-only, so it can make no file there"
                raise Refusal.of_field("job.data.directory", message)
            data_set |= {"volume": source.volume} if data_set else {}
        storage = values.setdefault("storage", Storage.IN_PLACE if data_set else Storage.SYNTHETIC)
        if storage is Storage.SYNTHETIC:
            unused |= IMAGE_PARAMETERS
            data = _first_form(paths, [_SCRATCH_FILE] if workload is Workload.STORAGE else [])
            needs_scratch = workload is Workload.STORAGE and not data
        else:
            unused.add("file_mib")
            data, needs_scratch = data_set, storage is Storage.STAGED
        values |= {"data": data} if data else {}
        unused |= set() if needs_scratch else {"drive_as_scratch"}
    return {name: value for name, value in values.items() if name not in unused}


def _data_sets(workload: Workload) -> list[list[str]]:
    return [form for form in DATA_FORMS[workload] if form != _SCRATCH_FILE]


def _first_form(paths: dict[str, str], forms: list[list[str]]) -> dict[str, str]:
    form = next((form for form in forms if paths.keys() >= set(form)), [])
    return {field: paths[field] for field in form}


def _script_point(script: SweptScript, number: int, experiment: str, values: Values) -> Point:
    return Point(
        **values,
        workload=None,
        number=number,
        experiment=experiment,
        parameters={"data": {"volume": script.volume}} if script.volume else {},
        state=PointState.PENDING,
    )


def _point(number: int, experiment: str, values: Values) -> Point:
    workload, storage = values["workload"], values.get("storage")
    parameters = {
        name: value for name, value in values.items() if name in WorkloadSpec.model_fields
    }
    if takes(workload, "processes"):
        # Set explicitly, so that a simulated fabric also runs one process for each GPU.
        parameters["processes"] = values["gpus"]
    if storage is Storage.STAGED:
        parameters["staging"] = Staging.STAGED
    reason = None
    if storage in (Storage.IN_PLACE, Storage.STAGED) and "data" not in values:
        forms = (" and ".join(f"data.{field}" for field in form) for form in _data_sets(workload))
        reason = f"needs your data: give {' or '.join(forms)}"
    elif workload is Workload.ALLREDUCE and values["gpus"] == values["nodes"] == 1:
        reason = "allreduce needs two GPUs or two nodes"
    elif problem := needs_llm(workload, values.get("precision"), values.get("strategy")):
        reason = problem
    else:
        parameters = WorkloadSpec(**parameters).parameters()
    return Point(
        **{axis: values.get(axis) for axis in _AXES},
        number=number,
        experiment=experiment,
        parameters={name: value for name, value in parameters.items() if name != "workload"},
        state=PointState.SKIPPED if reason else PointState.PENDING,
        reason=reason,
    )


def _check_overrides_apply(spec: SweepSpec, points: Sequence[Point]) -> None:
    """Refuses a setting that no point uses. It is probably a mistake, which could waste hours."""
    used = {name for point in points for name in point.parameters}
    used |= {axis for point in points for axis in _AXES if getattr(point, axis) is not None}
    used |= {field for point in points for field in point.parameters.get("data", ())}
    given: list[tuple[str, ...]] = [spec.path_of(name) for name in spec.choices() if name != "data"]
    if spec.job.data is not None:
        given += [("job", "data", field) for field in spec.job.data.paths()]
    for path in given:
        if path[-1] not in used:
            needs = f"; it needs {_NEEDS[path[-1]]}" if path[-1] in _NEEDS else ""
            raise Refusal.of_field(field_path(path), f"applies to no point of this sweep{needs}")
