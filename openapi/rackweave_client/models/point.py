from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.backend import Backend, check_backend
from ..models.point_state import PointState, check_point_state
from ..models.precision import Precision, check_precision
from ..models.storage import Storage, check_storage
from ..models.strategy import Strategy, check_strategy
from ..models.workload import Workload, check_workload
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.point_parameters import PointParameters


T = TypeVar("T", bound="Point")


@_attrs_define
class Point:
    """One benchmark or job of a sweep.

    Attributes:
        workload (None | Workload): Null if the sweep runs a script.
        nodes (int):
        gpus (int): On each node.
        number (int): From 1, in the order of the experiments and their matrices.
        experiment (str):
        parameters (PointParameters): The parameters of its benchmark.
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
    """

    workload: None | Workload
    nodes: int
    gpus: int
    number: int
    experiment: str
    parameters: PointParameters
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
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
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

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.point_parameters import PointParameters  # noqa: PLC0415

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

        parameters = PointParameters.from_dict(d.pop("parameters"))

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

        point = cls(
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
        )

        point.additional_properties = d
        return point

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
