from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.basis import Basis, check_basis

if TYPE_CHECKING:
    from ..models.benchmark_result_dataset import BenchmarkResultDataset
    from ..models.benchmark_result_settings import BenchmarkResultSettings
    from ..models.composition import Composition
    from ..models.hardware import Hardware


T = TypeVar("T", bound="BenchmarkResult")


@_attrs_define
class BenchmarkResult:
    """A run's figures, with all that is needed to judge them.

    Attributes:
        rate (float): Throughput after the warm-up, over all processes.
        unit (str): `images/s`, or `tokens/s` of target text without padding.
        first_loss (float | None): The loss of the first step, before any learning.
        last_loss (float | None): The mean loss of the last tenth of the steps.
        seconds (float): How long the timed steps took.
        settings (BenchmarkResultSettings): Every setting in force, defaults included.
        dataset (BenchmarkResultDataset): What was read, and how much was skipped.
        hardware (Hardware): What a run truly ran on. On a simulated fabric, that is not the composition's devices.
        basis (Basis):
        simulated_fabric (bool): True when the composition's devices were simulated and computed nothing.
        composition (Composition): One or more nodes, composed and released together.
    """

    rate: float
    unit: str
    first_loss: float | None
    last_loss: float | None
    seconds: float
    settings: BenchmarkResultSettings
    dataset: BenchmarkResultDataset
    hardware: Hardware
    basis: Basis
    simulated_fabric: bool
    composition: Composition
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        rate = self.rate

        unit = self.unit

        first_loss: float | None
        first_loss = self.first_loss

        last_loss: float | None
        last_loss = self.last_loss

        seconds = self.seconds

        settings = self.settings.to_dict()

        dataset = self.dataset.to_dict()

        hardware = self.hardware.to_dict()

        basis: str = self.basis

        simulated_fabric = self.simulated_fabric

        composition = self.composition.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "rate": rate,
                "unit": unit,
                "first_loss": first_loss,
                "last_loss": last_loss,
                "seconds": seconds,
                "settings": settings,
                "dataset": dataset,
                "hardware": hardware,
                "basis": basis,
                "simulated_fabric": simulated_fabric,
                "composition": composition,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.benchmark_result_dataset import BenchmarkResultDataset  # noqa: PLC0415
        from ..models.benchmark_result_settings import BenchmarkResultSettings  # noqa: PLC0415
        from ..models.composition import Composition  # noqa: PLC0415
        from ..models.hardware import Hardware  # noqa: PLC0415

        d = dict(src_dict)
        rate = d.pop("rate")

        unit = d.pop("unit")

        def _parse_first_loss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        first_loss = _parse_first_loss(d.pop("first_loss"))

        def _parse_last_loss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        last_loss = _parse_last_loss(d.pop("last_loss"))

        seconds = d.pop("seconds")

        settings = BenchmarkResultSettings.from_dict(d.pop("settings"))

        dataset = BenchmarkResultDataset.from_dict(d.pop("dataset"))

        hardware = Hardware.from_dict(d.pop("hardware"))

        basis = check_basis(d.pop("basis"))

        simulated_fabric = d.pop("simulated_fabric")

        composition = Composition.from_dict(d.pop("composition"))

        benchmark_result = cls(
            rate=rate,
            unit=unit,
            first_loss=first_loss,
            last_loss=last_loss,
            seconds=seconds,
            settings=settings,
            dataset=dataset,
            hardware=hardware,
            basis=basis,
            simulated_fabric=simulated_fabric,
            composition=composition,
        )

        benchmark_result.additional_properties = d
        return benchmark_result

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
