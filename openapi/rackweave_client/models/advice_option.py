from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.bottleneck import Bottleneck, check_bottleneck
from ..models.strategy import Strategy, check_strategy
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.starting_rate import StartingRate


T = TypeVar("T", bound="AdviceOption")


@_attrs_define
class AdviceOption:
    """A machine that the site can give. Every figure is an estimate, and null if it is unknown.

    Attributes:
        gpu_model (str):
        gpus (int): Over all nodes, which share them evenly.
        nodes (int):
        fits (bool | None): Whether the model fits in each GPU's memory.
        memory_gib (float | None): The peak on each GPU.
        gpu_memory_gib (float | None): What each GPU has.
        batch_size (int | None): For each GPU. Null for a user's script.
        strategy (None | Strategy): Null for a user's script.
        rate (float | None | Unset): Over all GPUs.
        bottleneck (Bottleneck | None | Unset):
        rests_on (None | StartingRate | Unset):
        wait_seconds (float | None | Unset): In the queue.
        run_seconds (float | None | Unset): Two minutes to start included.
        lease_seconds (int | None | Unset): The lease that the wait is for.
        finishes_at (datetime.datetime | None | Unset):
        gpu_hours (float | None | Unset):
        cost (None | str | Unset): Null if the GPUs have no price.
        meets_deadline (bool | Unset): With no deadline: whether its finishing time is known. Default: False.
        reason (None | str | Unset): Why it waits, or cannot do the work.
    """

    gpu_model: str
    gpus: int
    nodes: int
    fits: bool | None
    memory_gib: float | None
    gpu_memory_gib: float | None
    batch_size: int | None
    strategy: None | Strategy
    rate: float | None | Unset = UNSET
    bottleneck: Bottleneck | None | Unset = UNSET
    rests_on: None | StartingRate | Unset = UNSET
    wait_seconds: float | None | Unset = UNSET
    run_seconds: float | None | Unset = UNSET
    lease_seconds: int | None | Unset = UNSET
    finishes_at: datetime.datetime | None | Unset = UNSET
    gpu_hours: float | None | Unset = UNSET
    cost: None | str | Unset = UNSET
    meets_deadline: bool | Unset = False
    reason: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.starting_rate import StartingRate  # noqa: PLC0415

        gpu_model = self.gpu_model

        gpus = self.gpus

        nodes = self.nodes

        fits: bool | None
        fits = self.fits

        memory_gib: float | None
        memory_gib = self.memory_gib

        gpu_memory_gib: float | None
        gpu_memory_gib = self.gpu_memory_gib

        batch_size: int | None
        batch_size = self.batch_size

        strategy: None | str
        if isinstance(self.strategy, str):
            strategy = self.strategy
        else:
            strategy = self.strategy

        rate: float | None | Unset
        if isinstance(self.rate, Unset):
            rate = UNSET
        else:
            rate = self.rate

        bottleneck: None | str | Unset
        if isinstance(self.bottleneck, Unset):
            bottleneck = UNSET
        elif isinstance(self.bottleneck, str):
            bottleneck = self.bottleneck
        else:
            bottleneck = self.bottleneck

        rests_on: dict[str, Any] | None | Unset
        if isinstance(self.rests_on, Unset):
            rests_on = UNSET
        elif isinstance(self.rests_on, StartingRate):
            rests_on = self.rests_on.to_dict()
        else:
            rests_on = self.rests_on

        wait_seconds: float | None | Unset
        if isinstance(self.wait_seconds, Unset):
            wait_seconds = UNSET
        else:
            wait_seconds = self.wait_seconds

        run_seconds: float | None | Unset
        if isinstance(self.run_seconds, Unset):
            run_seconds = UNSET
        else:
            run_seconds = self.run_seconds

        lease_seconds: int | None | Unset
        if isinstance(self.lease_seconds, Unset):
            lease_seconds = UNSET
        else:
            lease_seconds = self.lease_seconds

        finishes_at: None | str | Unset
        if isinstance(self.finishes_at, Unset):
            finishes_at = UNSET
        elif isinstance(self.finishes_at, datetime.datetime):
            finishes_at = self.finishes_at.isoformat()
        else:
            finishes_at = self.finishes_at

        gpu_hours: float | None | Unset
        if isinstance(self.gpu_hours, Unset):
            gpu_hours = UNSET
        else:
            gpu_hours = self.gpu_hours

        cost: None | str | Unset
        if isinstance(self.cost, Unset):
            cost = UNSET
        else:
            cost = self.cost

        meets_deadline = self.meets_deadline

        reason: None | str | Unset
        if isinstance(self.reason, Unset):
            reason = UNSET
        else:
            reason = self.reason

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "gpu_model": gpu_model,
                "gpus": gpus,
                "nodes": nodes,
                "fits": fits,
                "memory_gib": memory_gib,
                "gpu_memory_gib": gpu_memory_gib,
                "batch_size": batch_size,
                "strategy": strategy,
            }
        )
        if rate is not UNSET:
            field_dict["rate"] = rate
        if bottleneck is not UNSET:
            field_dict["bottleneck"] = bottleneck
        if rests_on is not UNSET:
            field_dict["rests_on"] = rests_on
        if wait_seconds is not UNSET:
            field_dict["wait_seconds"] = wait_seconds
        if run_seconds is not UNSET:
            field_dict["run_seconds"] = run_seconds
        if lease_seconds is not UNSET:
            field_dict["lease_seconds"] = lease_seconds
        if finishes_at is not UNSET:
            field_dict["finishes_at"] = finishes_at
        if gpu_hours is not UNSET:
            field_dict["gpu_hours"] = gpu_hours
        if cost is not UNSET:
            field_dict["cost"] = cost
        if meets_deadline is not UNSET:
            field_dict["meets_deadline"] = meets_deadline
        if reason is not UNSET:
            field_dict["reason"] = reason

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.starting_rate import StartingRate  # noqa: PLC0415

        d = dict(src_dict)
        gpu_model = d.pop("gpu_model")

        gpus = d.pop("gpus")

        nodes = d.pop("nodes")

        def _parse_fits(data: object) -> bool | None:
            if data is None:
                return data
            return cast(bool | None, data)

        fits = _parse_fits(d.pop("fits"))

        def _parse_memory_gib(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        memory_gib = _parse_memory_gib(d.pop("memory_gib"))

        def _parse_gpu_memory_gib(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        gpu_memory_gib = _parse_gpu_memory_gib(d.pop("gpu_memory_gib"))

        def _parse_batch_size(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        batch_size = _parse_batch_size(d.pop("batch_size"))

        def _parse_strategy(data: object) -> None | Strategy:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                strategy_type_0 = check_strategy(data)

                return strategy_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Strategy, data)

        strategy = _parse_strategy(d.pop("strategy"))

        def _parse_rate(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        rate = _parse_rate(d.pop("rate", UNSET))

        def _parse_bottleneck(data: object) -> Bottleneck | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                bottleneck_type_0 = check_bottleneck(data)

                return bottleneck_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Bottleneck | None | Unset, data)

        bottleneck = _parse_bottleneck(d.pop("bottleneck", UNSET))

        def _parse_rests_on(data: object) -> None | StartingRate | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                rests_on_type_0 = StartingRate.from_dict(data)

                return rests_on_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | StartingRate | Unset, data)

        rests_on = _parse_rests_on(d.pop("rests_on", UNSET))

        def _parse_wait_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        wait_seconds = _parse_wait_seconds(d.pop("wait_seconds", UNSET))

        def _parse_run_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        run_seconds = _parse_run_seconds(d.pop("run_seconds", UNSET))

        def _parse_lease_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        lease_seconds = _parse_lease_seconds(d.pop("lease_seconds", UNSET))

        def _parse_finishes_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                finishes_at_type_0 = datetime.datetime.fromisoformat(data)

                return finishes_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        finishes_at = _parse_finishes_at(d.pop("finishes_at", UNSET))

        def _parse_gpu_hours(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        gpu_hours = _parse_gpu_hours(d.pop("gpu_hours", UNSET))

        def _parse_cost(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        cost = _parse_cost(d.pop("cost", UNSET))

        meets_deadline = d.pop("meets_deadline", UNSET)

        def _parse_reason(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        reason = _parse_reason(d.pop("reason", UNSET))

        advice_option = cls(
            gpu_model=gpu_model,
            gpus=gpus,
            nodes=nodes,
            fits=fits,
            memory_gib=memory_gib,
            gpu_memory_gib=gpu_memory_gib,
            batch_size=batch_size,
            strategy=strategy,
            rate=rate,
            bottleneck=bottleneck,
            rests_on=rests_on,
            wait_seconds=wait_seconds,
            run_seconds=run_seconds,
            lease_seconds=lease_seconds,
            finishes_at=finishes_at,
            gpu_hours=gpu_hours,
            cost=cost,
            meets_deadline=meets_deadline,
            reason=reason,
        )

        advice_option.additional_properties = d
        return advice_option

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
