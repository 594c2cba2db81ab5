from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.precision import Precision, check_precision
from ..models.preset import Preset, check_preset
from ..models.workload import Workload, check_workload
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.data_source import DataSource


T = TypeVar("T", bound="BenchmarkSpec")


@_attrs_define
class BenchmarkSpec:
    """A benchmark to run on a composed node.

    Attributes:
        workload (Workload):
        composition (str):
        preset (None | Preset | Unset): Default: `full` on a GPU, `small` on a CPU.
        batch_size (int | None | Unset): For each GPU: images, or target tokens.
        steps (int | None | Unset): Timed steps, after the warm-up.
        warmup_steps (int | None | Unset): Steps that train but are not timed.
        precision (None | Precision | Unset): Default: `amp` on a GPU, `fp32` on a CPU.
        learning_rate (float | None | Unset):
        seed (int | None | Unset):
        processes (int | None | Unset): Default: one for each of the node's GPUs, or one on a CPU.
        data (DataSource | None | Unset): Default: synthetic data.
        node (int | None | Unset): Which node, from 0. Required where there are several.
        timeout_seconds (int | Unset): Counted from the start of the run. Default: 3600.
    """

    workload: Workload
    composition: str
    preset: None | Preset | Unset = UNSET
    batch_size: int | None | Unset = UNSET
    steps: int | None | Unset = UNSET
    warmup_steps: int | None | Unset = UNSET
    precision: None | Precision | Unset = UNSET
    learning_rate: float | None | Unset = UNSET
    seed: int | None | Unset = UNSET
    processes: int | None | Unset = UNSET
    data: DataSource | None | Unset = UNSET
    node: int | None | Unset = UNSET
    timeout_seconds: int | Unset = 3600

    def to_dict(self) -> dict[str, Any]:
        from ..models.data_source import DataSource  # noqa: PLC0415

        workload: str = self.workload

        composition = self.composition

        preset: None | str | Unset
        if isinstance(self.preset, Unset):
            preset = UNSET
        elif isinstance(self.preset, str):
            preset = self.preset
        else:
            preset = self.preset

        batch_size: int | None | Unset
        if isinstance(self.batch_size, Unset):
            batch_size = UNSET
        else:
            batch_size = self.batch_size

        steps: int | None | Unset
        if isinstance(self.steps, Unset):
            steps = UNSET
        else:
            steps = self.steps

        warmup_steps: int | None | Unset
        if isinstance(self.warmup_steps, Unset):
            warmup_steps = UNSET
        else:
            warmup_steps = self.warmup_steps

        precision: None | str | Unset
        if isinstance(self.precision, Unset):
            precision = UNSET
        elif isinstance(self.precision, str):
            precision = self.precision
        else:
            precision = self.precision

        learning_rate: float | None | Unset
        if isinstance(self.learning_rate, Unset):
            learning_rate = UNSET
        else:
            learning_rate = self.learning_rate

        seed: int | None | Unset
        if isinstance(self.seed, Unset):
            seed = UNSET
        else:
            seed = self.seed

        processes: int | None | Unset
        if isinstance(self.processes, Unset):
            processes = UNSET
        else:
            processes = self.processes

        data: dict[str, Any] | None | Unset
        if isinstance(self.data, Unset):
            data = UNSET
        elif isinstance(self.data, DataSource):
            data = self.data.to_dict()
        else:
            data = self.data

        node: int | None | Unset
        if isinstance(self.node, Unset):
            node = UNSET
        else:
            node = self.node

        timeout_seconds = self.timeout_seconds

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "workload": workload,
                "composition": composition,
            }
        )
        if preset is not UNSET:
            field_dict["preset"] = preset
        if batch_size is not UNSET:
            field_dict["batch_size"] = batch_size
        if steps is not UNSET:
            field_dict["steps"] = steps
        if warmup_steps is not UNSET:
            field_dict["warmup_steps"] = warmup_steps
        if precision is not UNSET:
            field_dict["precision"] = precision
        if learning_rate is not UNSET:
            field_dict["learning_rate"] = learning_rate
        if seed is not UNSET:
            field_dict["seed"] = seed
        if processes is not UNSET:
            field_dict["processes"] = processes
        if data is not UNSET:
            field_dict["data"] = data
        if node is not UNSET:
            field_dict["node"] = node
        if timeout_seconds is not UNSET:
            field_dict["timeout_seconds"] = timeout_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.data_source import DataSource  # noqa: PLC0415

        d = dict(src_dict)
        workload = check_workload(d.pop("workload"))

        composition = d.pop("composition")

        def _parse_preset(data: object) -> None | Preset | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                preset_type_0 = check_preset(data)

                return preset_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Preset | Unset, data)

        preset = _parse_preset(d.pop("preset", UNSET))

        def _parse_batch_size(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        batch_size = _parse_batch_size(d.pop("batch_size", UNSET))

        def _parse_steps(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        steps = _parse_steps(d.pop("steps", UNSET))

        def _parse_warmup_steps(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        warmup_steps = _parse_warmup_steps(d.pop("warmup_steps", UNSET))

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

        def _parse_learning_rate(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        learning_rate = _parse_learning_rate(d.pop("learning_rate", UNSET))

        def _parse_seed(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        seed = _parse_seed(d.pop("seed", UNSET))

        def _parse_processes(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        processes = _parse_processes(d.pop("processes", UNSET))

        def _parse_data(data: object) -> DataSource | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                data_type_0 = DataSource.from_dict(data)

                return data_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(DataSource | None | Unset, data)

        data = _parse_data(d.pop("data", UNSET))

        def _parse_node(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        node = _parse_node(d.pop("node", UNSET))

        timeout_seconds = d.pop("timeout_seconds", UNSET)

        benchmark_spec = cls(
            workload=workload,
            composition=composition,
            preset=preset,
            batch_size=batch_size,
            steps=steps,
            warmup_steps=warmup_steps,
            precision=precision,
            learning_rate=learning_rate,
            seed=seed,
            processes=processes,
            data=data,
            node=node,
            timeout_seconds=timeout_seconds,
        )

        return benchmark_spec
