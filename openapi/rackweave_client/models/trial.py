from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.trial_state import TrialState, check_trial_state

if TYPE_CHECKING:
    from ..models.trial_capabilities import TrialCapabilities
    from ..models.trial_check import TrialCheck
    from ..models.trial_step import TrialStep


T = TypeVar("T", bound="Trial")


@_attrs_define
class Trial:
    """A trial and its report, which fills in as the trial goes on.

    Attributes:
        id (str):
        fabric (str):
        fabric_id (str):
        host (str):
        devices (list[str]):
        erase (list[str]):
        allow_power_cycle (bool):
        ignore_agent (bool):
        state (TrialState):
        reason (None | str): What it is waiting for, or why it did not pass.
        simulated (bool): The fabric is simulated, and so are the times.
        capabilities (TrialCapabilities): The outcome for each of `hot_plug`, `power`, `p2p` and `erase`.
        checks (list[TrialCheck]):
        steps (list[TrialStep]):
        warnings (list[str]): What the host's agent found, and drives now held.
        created_by (str):
        created_at (datetime.datetime):
        ended_at (datetime.datetime | None):
    """

    id: str
    fabric: str
    fabric_id: str
    host: str
    devices: list[str]
    erase: list[str]
    allow_power_cycle: bool
    ignore_agent: bool
    state: TrialState
    reason: None | str
    simulated: bool
    capabilities: TrialCapabilities
    checks: list[TrialCheck]
    steps: list[TrialStep]
    warnings: list[str]
    created_by: str
    created_at: datetime.datetime
    ended_at: datetime.datetime | None
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        fabric = self.fabric

        fabric_id = self.fabric_id

        host = self.host

        devices = self.devices

        erase = self.erase

        allow_power_cycle = self.allow_power_cycle

        ignore_agent = self.ignore_agent

        state: str = self.state

        reason: None | str
        reason = self.reason

        simulated = self.simulated

        capabilities = self.capabilities.to_dict()

        checks = []
        for checks_item_data in self.checks:
            checks_item = checks_item_data.to_dict()
            checks.append(checks_item)

        steps = []
        for steps_item_data in self.steps:
            steps_item = steps_item_data.to_dict()
            steps.append(steps_item)

        warnings = self.warnings

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        ended_at: None | str
        if isinstance(self.ended_at, datetime.datetime):
            ended_at = self.ended_at.isoformat()
        else:
            ended_at = self.ended_at

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "fabric": fabric,
                "fabric_id": fabric_id,
                "host": host,
                "devices": devices,
                "erase": erase,
                "allow_power_cycle": allow_power_cycle,
                "ignore_agent": ignore_agent,
                "state": state,
                "reason": reason,
                "simulated": simulated,
                "capabilities": capabilities,
                "checks": checks,
                "steps": steps,
                "warnings": warnings,
                "created_by": created_by,
                "created_at": created_at,
                "ended_at": ended_at,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.trial_capabilities import TrialCapabilities  # noqa: PLC0415
        from ..models.trial_check import TrialCheck  # noqa: PLC0415
        from ..models.trial_step import TrialStep  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        fabric = d.pop("fabric")

        fabric_id = d.pop("fabric_id")

        host = d.pop("host")

        devices = cast(list[str], d.pop("devices"))

        erase = cast(list[str], d.pop("erase"))

        allow_power_cycle = d.pop("allow_power_cycle")

        ignore_agent = d.pop("ignore_agent")

        state = check_trial_state(d.pop("state"))

        def _parse_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        reason = _parse_reason(d.pop("reason"))

        simulated = d.pop("simulated")

        capabilities = TrialCapabilities.from_dict(d.pop("capabilities"))

        checks = []
        _checks = d.pop("checks")
        for checks_item_data in _checks:
            checks_item = TrialCheck.from_dict(checks_item_data)

            checks.append(checks_item)

        steps = []
        _steps = d.pop("steps")
        for steps_item_data in _steps:
            steps_item = TrialStep.from_dict(steps_item_data)

            steps.append(steps_item)

        warnings = cast(list[str], d.pop("warnings"))

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        def _parse_ended_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                ended_at_type_0 = datetime.datetime.fromisoformat(data)

                return ended_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        ended_at = _parse_ended_at(d.pop("ended_at"))

        trial = cls(
            id=id,
            fabric=fabric,
            fabric_id=fabric_id,
            host=host,
            devices=devices,
            erase=erase,
            allow_power_cycle=allow_power_cycle,
            ignore_agent=ignore_agent,
            state=state,
            reason=reason,
            simulated=simulated,
            capabilities=capabilities,
            checks=checks,
            steps=steps,
            warnings=warnings,
            created_by=created_by,
            created_at=created_at,
            ended_at=ended_at,
        )

        trial.additional_properties = d
        return trial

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
