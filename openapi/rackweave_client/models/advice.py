from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.basis import Basis, check_basis

if TYPE_CHECKING:
    from ..models.advice_option import AdviceOption


T = TypeVar("T", bound="Advice")


@_attrs_define
class Advice:
    """The machines for a goal. It is calculated: nothing was run, claimed or reserved.

    Attributes:
        basis (Basis):
        amount (float): The tokens or samples that it is for.
        unit (str): Of each `rate`.
        currency (None | str):
        options (list[AdviceOption]):
        recommended (AdviceOption | None): The cheapest that meets the deadline.
        nearest (AdviceOption | None): If none does: the first to finish.
        summary (str):
        assumptions (list[str]):
    """

    basis: Basis
    amount: float
    unit: str
    currency: None | str
    options: list[AdviceOption]
    recommended: AdviceOption | None
    nearest: AdviceOption | None
    summary: str
    assumptions: list[str]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.advice_option import AdviceOption  # noqa: PLC0415

        basis: str = self.basis

        amount = self.amount

        unit = self.unit

        currency: None | str
        currency = self.currency

        options = []
        for options_item_data in self.options:
            options_item = options_item_data.to_dict()
            options.append(options_item)

        recommended: dict[str, Any] | None
        if isinstance(self.recommended, AdviceOption):
            recommended = self.recommended.to_dict()
        else:
            recommended = self.recommended

        nearest: dict[str, Any] | None
        if isinstance(self.nearest, AdviceOption):
            nearest = self.nearest.to_dict()
        else:
            nearest = self.nearest

        summary = self.summary

        assumptions = self.assumptions

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "basis": basis,
                "amount": amount,
                "unit": unit,
                "currency": currency,
                "options": options,
                "recommended": recommended,
                "nearest": nearest,
                "summary": summary,
                "assumptions": assumptions,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.advice_option import AdviceOption  # noqa: PLC0415

        d = dict(src_dict)
        basis = check_basis(d.pop("basis"))

        amount = d.pop("amount")

        unit = d.pop("unit")

        def _parse_currency(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        currency = _parse_currency(d.pop("currency"))

        options = []
        _options = d.pop("options")
        for options_item_data in _options:
            options_item = AdviceOption.from_dict(options_item_data)

            options.append(options_item)

        def _parse_recommended(data: object) -> AdviceOption | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                recommended_type_0 = AdviceOption.from_dict(data)

                return recommended_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AdviceOption | None, data)

        recommended = _parse_recommended(d.pop("recommended"))

        def _parse_nearest(data: object) -> AdviceOption | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                nearest_type_0 = AdviceOption.from_dict(data)

                return nearest_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AdviceOption | None, data)

        nearest = _parse_nearest(d.pop("nearest"))

        summary = d.pop("summary")

        assumptions = cast(list[str], d.pop("assumptions"))

        advice = cls(
            basis=basis,
            amount=amount,
            unit=unit,
            currency=currency,
            options=options,
            recommended=recommended,
            nearest=nearest,
            summary=summary,
            assumptions=assumptions,
        )

        advice.additional_properties = d
        return advice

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
