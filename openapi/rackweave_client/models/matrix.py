from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeVar, cast

from attrs import define as _attrs_define

from ..models.backend import Backend, check_backend
from ..models.precision import Precision, check_precision
from ..models.storage import Storage, check_storage
from ..models.strategy import Strategy, check_strategy
from ..models.workload import Workload, check_workload
from ..types import UNSET, Unset

T = TypeVar("T", bound="Matrix")


@_attrs_define
class Matrix:
    """The values to try. Every combination is a point.

    Attributes:
        workload (list[Workload] | None | Unset):
        nodes (list[int] | None | Unset): Default: 1.
        gpus (list[int] | None | Unset): On each node, with a process for each. Default: 1.
        batch_size (list[int | Literal['max']] | None | Unset):
        precision (list[Precision] | None | Unset):
        strategy (list[Strategy] | None | Unset):
        backend (list[Backend] | None | Unset):
        p2p (list[bool] | None | Unset): Default: on where the fabric has it.
        storage (list[Storage] | None | Unset): Default: `in_place` if there is data, else `synthetic`.
    """

    workload: list[Workload] | None | Unset = UNSET
    nodes: list[int] | None | Unset = UNSET
    gpus: list[int] | None | Unset = UNSET
    batch_size: list[int | Literal["max"]] | None | Unset = UNSET
    precision: list[Precision] | None | Unset = UNSET
    strategy: list[Strategy] | None | Unset = UNSET
    backend: list[Backend] | None | Unset = UNSET
    p2p: list[bool] | None | Unset = UNSET
    storage: list[Storage] | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        workload: list[str] | None | Unset
        if isinstance(self.workload, Unset):
            workload = UNSET
        elif isinstance(self.workload, list):
            workload = []
            for workload_type_0_item_data in self.workload:
                workload_type_0_item: str = workload_type_0_item_data
                workload.append(workload_type_0_item)

        else:
            workload = self.workload

        nodes: list[int] | None | Unset
        if isinstance(self.nodes, Unset):
            nodes = UNSET
        elif isinstance(self.nodes, list):
            nodes = self.nodes

        else:
            nodes = self.nodes

        gpus: list[int] | None | Unset
        if isinstance(self.gpus, Unset):
            gpus = UNSET
        elif isinstance(self.gpus, list):
            gpus = self.gpus

        else:
            gpus = self.gpus

        batch_size: list[int | Literal["max"]] | None | Unset
        if isinstance(self.batch_size, Unset):
            batch_size = UNSET
        elif isinstance(self.batch_size, list):
            batch_size = []
            for batch_size_type_0_item_data in self.batch_size:
                batch_size_type_0_item: int | Literal["max"]
                batch_size_type_0_item = batch_size_type_0_item_data
                batch_size.append(batch_size_type_0_item)

        else:
            batch_size = self.batch_size

        precision: list[str] | None | Unset
        if isinstance(self.precision, Unset):
            precision = UNSET
        elif isinstance(self.precision, list):
            precision = []
            for precision_type_0_item_data in self.precision:
                precision_type_0_item: str = precision_type_0_item_data
                precision.append(precision_type_0_item)

        else:
            precision = self.precision

        strategy: list[str] | None | Unset
        if isinstance(self.strategy, Unset):
            strategy = UNSET
        elif isinstance(self.strategy, list):
            strategy = []
            for strategy_type_0_item_data in self.strategy:
                strategy_type_0_item: str = strategy_type_0_item_data
                strategy.append(strategy_type_0_item)

        else:
            strategy = self.strategy

        backend: list[str] | None | Unset
        if isinstance(self.backend, Unset):
            backend = UNSET
        elif isinstance(self.backend, list):
            backend = []
            for backend_type_0_item_data in self.backend:
                backend_type_0_item: str = backend_type_0_item_data
                backend.append(backend_type_0_item)

        else:
            backend = self.backend

        p2p: list[bool] | None | Unset
        if isinstance(self.p2p, Unset):
            p2p = UNSET
        elif isinstance(self.p2p, list):
            p2p = self.p2p

        else:
            p2p = self.p2p

        storage: list[str] | None | Unset
        if isinstance(self.storage, Unset):
            storage = UNSET
        elif isinstance(self.storage, list):
            storage = []
            for storage_type_0_item_data in self.storage:
                storage_type_0_item: str = storage_type_0_item_data
                storage.append(storage_type_0_item)

        else:
            storage = self.storage

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if workload is not UNSET:
            field_dict["workload"] = workload
        if nodes is not UNSET:
            field_dict["nodes"] = nodes
        if gpus is not UNSET:
            field_dict["gpus"] = gpus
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

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_workload(data: object) -> list[Workload] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                workload_type_0 = []
                _workload_type_0 = data
                for workload_type_0_item_data in _workload_type_0:
                    workload_type_0_item = check_workload(workload_type_0_item_data)

                    workload_type_0.append(workload_type_0_item)

                return workload_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[Workload] | None | Unset, data)

        workload = _parse_workload(d.pop("workload", UNSET))

        def _parse_nodes(data: object) -> list[int] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                nodes_type_0 = cast(list[int], data)

                return nodes_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[int] | None | Unset, data)

        nodes = _parse_nodes(d.pop("nodes", UNSET))

        def _parse_gpus(data: object) -> list[int] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                gpus_type_0 = cast(list[int], data)

                return gpus_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[int] | None | Unset, data)

        gpus = _parse_gpus(d.pop("gpus", UNSET))

        def _parse_batch_size(data: object) -> list[int | Literal["max"]] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                batch_size_type_0 = []
                _batch_size_type_0 = data
                for batch_size_type_0_item_data in _batch_size_type_0:

                    def _parse_batch_size_type_0_item(data: object) -> int | Literal["max"]:
                        batch_size_type_0_item_type_1 = cast(Literal["max"], data)
                        if batch_size_type_0_item_type_1 != "max":
                            raise ValueError(
                                f"batch_size_type_0_item_type_1 must match const 'max', got '{batch_size_type_0_item_type_1}'"
                            )
                        return batch_size_type_0_item_type_1
                        return cast(int | Literal["max"], data)

                    batch_size_type_0_item = _parse_batch_size_type_0_item(
                        batch_size_type_0_item_data
                    )

                    batch_size_type_0.append(batch_size_type_0_item)

                return batch_size_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[int | Literal["max"]] | None | Unset, data)

        batch_size = _parse_batch_size(d.pop("batch_size", UNSET))

        def _parse_precision(data: object) -> list[Precision] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                precision_type_0 = []
                _precision_type_0 = data
                for precision_type_0_item_data in _precision_type_0:
                    precision_type_0_item = check_precision(precision_type_0_item_data)

                    precision_type_0.append(precision_type_0_item)

                return precision_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[Precision] | None | Unset, data)

        precision = _parse_precision(d.pop("precision", UNSET))

        def _parse_strategy(data: object) -> list[Strategy] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                strategy_type_0 = []
                _strategy_type_0 = data
                for strategy_type_0_item_data in _strategy_type_0:
                    strategy_type_0_item = check_strategy(strategy_type_0_item_data)

                    strategy_type_0.append(strategy_type_0_item)

                return strategy_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[Strategy] | None | Unset, data)

        strategy = _parse_strategy(d.pop("strategy", UNSET))

        def _parse_backend(data: object) -> list[Backend] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                backend_type_0 = []
                _backend_type_0 = data
                for backend_type_0_item_data in _backend_type_0:
                    backend_type_0_item = check_backend(backend_type_0_item_data)

                    backend_type_0.append(backend_type_0_item)

                return backend_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[Backend] | None | Unset, data)

        backend = _parse_backend(d.pop("backend", UNSET))

        def _parse_p2p(data: object) -> list[bool] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                p2p_type_0 = cast(list[bool], data)

                return p2p_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[bool] | None | Unset, data)

        p2p = _parse_p2p(d.pop("p2p", UNSET))

        def _parse_storage(data: object) -> list[Storage] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                storage_type_0 = []
                _storage_type_0 = data
                for storage_type_0_item_data in _storage_type_0:
                    storage_type_0_item = check_storage(storage_type_0_item_data)

                    storage_type_0.append(storage_type_0_item)

                return storage_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[Storage] | None | Unset, data)

        storage = _parse_storage(d.pop("storage", UNSET))

        matrix = cls(
            workload=workload,
            nodes=nodes,
            gpus=gpus,
            batch_size=batch_size,
            precision=precision,
            strategy=strategy,
            backend=backend,
            p2p=p2p,
            storage=storage,
        )

        return matrix
