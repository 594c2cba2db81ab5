from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.basis import Basis, check_basis
from ..models.bottleneck import Bottleneck, check_bottleneck

if TYPE_CHECKING:
    from ..models.layout import Layout
    from ..models.single_gpu import SingleGpu
    from ..models.step_time import StepTime
    from ..models.strategy_rate import StrategyRate


T = TypeVar("T", bound="Estimate")


@_attrs_define
class Estimate:
    """Predicted training throughput. It is calculated, and nothing was run.

    Attributes:
        basis (Basis):
        rate (float): Over all GPUs.
        unit (str):
        bottleneck (Bottleneck):
        slowest_link (None | str): The link that limits the gradient exchange.
        scaling_efficiency (float): `rate` over that of as many separate GPUs.
        step (StepTime): Where one training step's time goes. The four parts add up to `seconds`.
        strategies (list[StrategyRate]): The workload's, the fastest first.
        single_gpu (SingleGpu): The single-GPU throughput that an estimate is based on.
        layout (Layout): The hardware that an estimate is for: as given, as stored, or as assumed.
        assumptions (list[str]): What was assumed for each unknown value.
    """

    basis: Basis
    rate: float
    unit: str
    bottleneck: Bottleneck
    slowest_link: None | str
    scaling_efficiency: float
    step: StepTime
    strategies: list[StrategyRate]
    single_gpu: SingleGpu
    layout: Layout
    assumptions: list[str]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        basis: str = self.basis

        rate = self.rate

        unit = self.unit

        bottleneck: str = self.bottleneck

        slowest_link: None | str
        slowest_link = self.slowest_link

        scaling_efficiency = self.scaling_efficiency

        step = self.step.to_dict()

        strategies = []
        for strategies_item_data in self.strategies:
            strategies_item = strategies_item_data.to_dict()
            strategies.append(strategies_item)

        single_gpu = self.single_gpu.to_dict()

        layout = self.layout.to_dict()

        assumptions = self.assumptions

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "basis": basis,
                "rate": rate,
                "unit": unit,
                "bottleneck": bottleneck,
                "slowest_link": slowest_link,
                "scaling_efficiency": scaling_efficiency,
                "step": step,
                "strategies": strategies,
                "single_gpu": single_gpu,
                "layout": layout,
                "assumptions": assumptions,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.layout import Layout  # noqa: PLC0415
        from ..models.single_gpu import SingleGpu  # noqa: PLC0415
        from ..models.step_time import StepTime  # noqa: PLC0415
        from ..models.strategy_rate import StrategyRate  # noqa: PLC0415

        d = dict(src_dict)
        basis = check_basis(d.pop("basis"))

        rate = d.pop("rate")

        unit = d.pop("unit")

        bottleneck = check_bottleneck(d.pop("bottleneck"))

        def _parse_slowest_link(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        slowest_link = _parse_slowest_link(d.pop("slowest_link"))

        scaling_efficiency = d.pop("scaling_efficiency")

        step = StepTime.from_dict(d.pop("step"))

        strategies = []
        _strategies = d.pop("strategies")
        for strategies_item_data in _strategies:
            strategies_item = StrategyRate.from_dict(strategies_item_data)

            strategies.append(strategies_item)

        single_gpu = SingleGpu.from_dict(d.pop("single_gpu"))

        layout = Layout.from_dict(d.pop("layout"))

        assumptions = cast(list[str], d.pop("assumptions"))

        estimate = cls(
            basis=basis,
            rate=rate,
            unit=unit,
            bottleneck=bottleneck,
            slowest_link=slowest_link,
            scaling_efficiency=scaling_efficiency,
            step=step,
            strategies=strategies,
            single_gpu=single_gpu,
            layout=layout,
            assumptions=assumptions,
        )

        estimate.additional_properties = d
        return estimate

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
