from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.backend import Backend, check_backend
from ..models.latency_source import LatencySource, check_latency_source
from ..models.point_state import PointState, check_point_state
from ..models.precision import Precision, check_precision
from ..models.storage import Storage, check_storage
from ..models.strategy import Strategy, check_strategy
from ..models.workload import Workload, check_workload
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.figures import Figures
    from ..models.reported_point_parameters import ReportedPointParameters
    from ..models.standing import Standing


T = TypeVar("T", bound="ReportedPoint")


@_attrs_define
class ReportedPoint:
    """A point with what it measured, and how that compares within its experiment.

    Attributes:
        workload (None | Workload): Null if the sweep runs a script.
        nodes (int):
        gpus (int): On each node.
        number (int): From 1, in the order of the experiments and their matrices.
        experiment (str):
        parameters (ReportedPointParameters): The parameters of its benchmark.
        state (PointState):
        batch_size (int | Literal['max'] | None | Unset):
        precision (None | Precision | Unset):
        strategy (None | Strategy | Unset):
        backend (Backend | None | Unset):
        p2p (bool | None | Unset):
        storage (None | Storage | Unset):
        reason (None | str | Unset): Why it has no result.
        benchmark_id (None | str | Unset):
        job_id (None | str | Unset): Its job, if the sweep runs a script.
        result (Figures | None | Unset):
        scaling_efficiency (float | None | Unset): Its rate for each process, over that of point `scaled_from`.
        scaled_from (int | None | Unset): The point with fewest processes that ran like it otherwise.
        relative_rate (float | None | Unset): Its rate over that of point `relative_to`.
        relative_to (int | None | Unset): The first point with the same workload, GPUs, nodes and batch.
        baseline (None | Standing | Unset):
        read_latency_us (float | None | Unset): For a point of a pair.
        read_latency_from (LatencySource | None | Unset): `training`: the block device's mean during this run.
            `storage_workload`: the median of single random reads of the same files, by another point.
        verdict (None | str | Unset): Why its bottleneck is what it is.
        notes (list[str] | Unset): Its run's warnings and notes.
        runs (list[str] | Unset): Its benchmarks or jobs, by id.
        rates (list[float] | Unset): Of each run that has one. `result` is the median run's.
        spread (float | None | Unset): The highest rate less the lowest, over the median.
        within_spread (bool | Unset): Its rates overlap those of `relative_to`, so no difference has been shown.
            Default: False.
    """

    workload: None | Workload
    nodes: int
    gpus: int
    number: int
    experiment: str
    parameters: ReportedPointParameters
    state: PointState
    batch_size: int | Literal["max"] | None | Unset = UNSET
    precision: None | Precision | Unset = UNSET
    strategy: None | Strategy | Unset = UNSET
    backend: Backend | None | Unset = UNSET
    p2p: bool | None | Unset = UNSET
    storage: None | Storage | Unset = UNSET
    reason: None | str | Unset = UNSET
    benchmark_id: None | str | Unset = UNSET
    job_id: None | str | Unset = UNSET
    result: Figures | None | Unset = UNSET
    scaling_efficiency: float | None | Unset = UNSET
    scaled_from: int | None | Unset = UNSET
    relative_rate: float | None | Unset = UNSET
    relative_to: int | None | Unset = UNSET
    baseline: None | Standing | Unset = UNSET
    read_latency_us: float | None | Unset = UNSET
    read_latency_from: LatencySource | None | Unset = UNSET
    verdict: None | str | Unset = UNSET
    notes: list[str] | Unset = UNSET
    runs: list[str] | Unset = UNSET
    rates: list[float] | Unset = UNSET
    spread: float | None | Unset = UNSET
    within_spread: bool | Unset = False
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.figures import Figures  # noqa: PLC0415
        from ..models.standing import Standing  # noqa: PLC0415

        workload: None | str
        if isinstance(self.workload, str):
            workload = self.workload
        else:
            workload = self.workload

        nodes = self.nodes

        gpus = self.gpus

        number = self.number

        experiment = self.experiment

        parameters = self.parameters.to_dict()

        state: str = self.state

        batch_size: int | Literal["max"] | None | Unset
        if isinstance(self.batch_size, Unset):
            batch_size = UNSET
        else:
            batch_size = self.batch_size

        precision: None | str | Unset
        if isinstance(self.precision, Unset):
            precision = UNSET
        elif isinstance(self.precision, str):
            precision = self.precision
        else:
            precision = self.precision

        strategy: None | str | Unset
        if isinstance(self.strategy, Unset):
            strategy = UNSET
        elif isinstance(self.strategy, str):
            strategy = self.strategy
        else:
            strategy = self.strategy

        backend: None | str | Unset
        if isinstance(self.backend, Unset):
            backend = UNSET
        elif isinstance(self.backend, str):
            backend = self.backend
        else:
            backend = self.backend

        p2p: bool | None | Unset
        if isinstance(self.p2p, Unset):
            p2p = UNSET
        else:
            p2p = self.p2p

        storage: None | str | Unset
        if isinstance(self.storage, Unset):
            storage = UNSET
        elif isinstance(self.storage, str):
            storage = self.storage
        else:
            storage = self.storage

        reason: None | str | Unset
        if isinstance(self.reason, Unset):
            reason = UNSET
        else:
            reason = self.reason

        benchmark_id: None | str | Unset
        if isinstance(self.benchmark_id, Unset):
            benchmark_id = UNSET
        else:
            benchmark_id = self.benchmark_id

        job_id: None | str | Unset
        if isinstance(self.job_id, Unset):
            job_id = UNSET
        else:
            job_id = self.job_id

        result: dict[str, Any] | None | Unset
        if isinstance(self.result, Unset):
            result = UNSET
        elif isinstance(self.result, Figures):
            result = self.result.to_dict()
        else:
            result = self.result

        scaling_efficiency: float | None | Unset
        if isinstance(self.scaling_efficiency, Unset):
            scaling_efficiency = UNSET
        else:
            scaling_efficiency = self.scaling_efficiency

        scaled_from: int | None | Unset
        if isinstance(self.scaled_from, Unset):
            scaled_from = UNSET
        else:
            scaled_from = self.scaled_from

        relative_rate: float | None | Unset
        if isinstance(self.relative_rate, Unset):
            relative_rate = UNSET
        else:
            relative_rate = self.relative_rate

        relative_to: int | None | Unset
        if isinstance(self.relative_to, Unset):
            relative_to = UNSET
        else:
            relative_to = self.relative_to

        baseline: dict[str, Any] | None | Unset
        if isinstance(self.baseline, Unset):
            baseline = UNSET
        elif isinstance(self.baseline, Standing):
            baseline = self.baseline.to_dict()
        else:
            baseline = self.baseline

        read_latency_us: float | None | Unset
        if isinstance(self.read_latency_us, Unset):
            read_latency_us = UNSET
        else:
            read_latency_us = self.read_latency_us

        read_latency_from: None | str | Unset
        if isinstance(self.read_latency_from, Unset):
            read_latency_from = UNSET
        elif isinstance(self.read_latency_from, str):
            read_latency_from = self.read_latency_from
        else:
            read_latency_from = self.read_latency_from

        verdict: None | str | Unset
        if isinstance(self.verdict, Unset):
            verdict = UNSET
        else:
            verdict = self.verdict

        notes: list[str] | Unset = UNSET
        if not isinstance(self.notes, Unset):
            notes = self.notes

        runs: list[str] | Unset = UNSET
        if not isinstance(self.runs, Unset):
            runs = self.runs

        rates: list[float] | Unset = UNSET
        if not isinstance(self.rates, Unset):
            rates = self.rates

        spread: float | None | Unset
        if isinstance(self.spread, Unset):
            spread = UNSET
        else:
            spread = self.spread

        within_spread = self.within_spread

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "workload": workload,
                "nodes": nodes,
                "gpus": gpus,
                "number": number,
                "experiment": experiment,
                "parameters": parameters,
                "state": state,
            }
        )
        if batch_size is not UNSET:
            field_dict["batch_size"] = batch_size
        if precision is not UNSET:
            field_dict["precision"] = precision
        if strategy is not UNSET:
            field_dict["strategy"] = strategy
        if backend is not UNSET:
            field_dict["backend"] = backend
        if p2p is not UNSET:
            field_dict["p2p"] = p2p
        if storage is not UNSET:
            field_dict["storage"] = storage
        if reason is not UNSET:
            field_dict["reason"] = reason
        if benchmark_id is not UNSET:
            field_dict["benchmark_id"] = benchmark_id
        if job_id is not UNSET:
            field_dict["job_id"] = job_id
        if result is not UNSET:
            field_dict["result"] = result
        if scaling_efficiency is not UNSET:
            field_dict["scaling_efficiency"] = scaling_efficiency
        if scaled_from is not UNSET:
            field_dict["scaled_from"] = scaled_from
        if relative_rate is not UNSET:
            field_dict["relative_rate"] = relative_rate
        if relative_to is not UNSET:
            field_dict["relative_to"] = relative_to
        if baseline is not UNSET:
            field_dict["baseline"] = baseline
        if read_latency_us is not UNSET:
            field_dict["read_latency_us"] = read_latency_us
        if read_latency_from is not UNSET:
            field_dict["read_latency_from"] = read_latency_from
        if verdict is not UNSET:
            field_dict["verdict"] = verdict
        if notes is not UNSET:
            field_dict["notes"] = notes
        if runs is not UNSET:
            field_dict["runs"] = runs
        if rates is not UNSET:
            field_dict["rates"] = rates
        if spread is not UNSET:
            field_dict["spread"] = spread
        if within_spread is not UNSET:
            field_dict["within_spread"] = within_spread

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.figures import Figures  # noqa: PLC0415
        from ..models.reported_point_parameters import ReportedPointParameters  # noqa: PLC0415
        from ..models.standing import Standing  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_workload(data: object) -> None | Workload:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                workload_type_0 = check_workload(data)

                return workload_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Workload, data)

        workload = _parse_workload(d.pop("workload"))

        nodes = d.pop("nodes")

        gpus = d.pop("gpus")

        number = d.pop("number")

        experiment = d.pop("experiment")

        parameters = ReportedPointParameters.from_dict(d.pop("parameters"))

        state = check_point_state(d.pop("state"))

        def _parse_batch_size(data: object) -> int | Literal["max"] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            batch_size_type_1 = cast(Literal["max"], data)
            if batch_size_type_1 != "max":
                raise ValueError(
                    f"batch_size_type_1 must match const 'max', got '{batch_size_type_1}'"
                )
            return batch_size_type_1
            return cast(int | Literal["max"] | None | Unset, data)

        batch_size = _parse_batch_size(d.pop("batch_size", UNSET))

        def _parse_precision(data: object) -> None | Precision | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                precision_type_0 = check_precision(data)

                return precision_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Precision | Unset, data)

        precision = _parse_precision(d.pop("precision", UNSET))

        def _parse_strategy(data: object) -> None | Strategy | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                strategy_type_0 = check_strategy(data)

                return strategy_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Strategy | Unset, data)

        strategy = _parse_strategy(d.pop("strategy", UNSET))

        def _parse_backend(data: object) -> Backend | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                backend_type_0 = check_backend(data)

                return backend_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Backend | None | Unset, data)

        backend = _parse_backend(d.pop("backend", UNSET))

        def _parse_p2p(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        p2p = _parse_p2p(d.pop("p2p", UNSET))

        def _parse_storage(data: object) -> None | Storage | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                storage_type_0 = check_storage(data)

                return storage_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Storage | Unset, data)

        storage = _parse_storage(d.pop("storage", UNSET))

        def _parse_reason(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        reason = _parse_reason(d.pop("reason", UNSET))

        def _parse_benchmark_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        benchmark_id = _parse_benchmark_id(d.pop("benchmark_id", UNSET))

        def _parse_job_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        job_id = _parse_job_id(d.pop("job_id", UNSET))

        def _parse_result(data: object) -> Figures | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                result_type_0 = Figures.from_dict(data)

                return result_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Figures | None | Unset, data)

        result = _parse_result(d.pop("result", UNSET))

        def _parse_scaling_efficiency(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        scaling_efficiency = _parse_scaling_efficiency(d.pop("scaling_efficiency", UNSET))

        def _parse_scaled_from(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        scaled_from = _parse_scaled_from(d.pop("scaled_from", UNSET))

        def _parse_relative_rate(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        relative_rate = _parse_relative_rate(d.pop("relative_rate", UNSET))

        def _parse_relative_to(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        relative_to = _parse_relative_to(d.pop("relative_to", UNSET))

        def _parse_baseline(data: object) -> None | Standing | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                baseline_type_0 = Standing.from_dict(data)

                return baseline_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Standing | Unset, data)

        baseline = _parse_baseline(d.pop("baseline", UNSET))

        def _parse_read_latency_us(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        read_latency_us = _parse_read_latency_us(d.pop("read_latency_us", UNSET))

        def _parse_read_latency_from(data: object) -> LatencySource | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                read_latency_from_type_0 = check_latency_source(data)

                return read_latency_from_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(LatencySource | None | Unset, data)

        read_latency_from = _parse_read_latency_from(d.pop("read_latency_from", UNSET))

        def _parse_verdict(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        verdict = _parse_verdict(d.pop("verdict", UNSET))

        notes = cast(list[str], d.pop("notes", UNSET))

        runs = cast(list[str], d.pop("runs", UNSET))

        rates = cast(list[float], d.pop("rates", UNSET))

        def _parse_spread(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        spread = _parse_spread(d.pop("spread", UNSET))

        within_spread = d.pop("within_spread", UNSET)

        reported_point = cls(
            workload=workload,
            nodes=nodes,
            gpus=gpus,
            number=number,
            experiment=experiment,
            parameters=parameters,
            state=state,
            batch_size=batch_size,
            precision=precision,
            strategy=strategy,
            backend=backend,
            p2p=p2p,
            storage=storage,
            reason=reason,
            benchmark_id=benchmark_id,
            job_id=job_id,
            result=result,
            scaling_efficiency=scaling_efficiency,
            scaled_from=scaled_from,
            relative_rate=relative_rate,
            relative_to=relative_to,
            baseline=baseline,
            read_latency_us=read_latency_us,
            read_latency_from=read_latency_from,
            verdict=verdict,
            notes=notes,
            runs=runs,
            rates=rates,
            spread=spread,
            within_spread=within_spread,
        )

        reported_point.additional_properties = d
        return reported_point

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> Any:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties
