from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.attachment_state import AttachmentState, check_attachment_state
from ..models.composition_state import CompositionState, check_composition_state
from ..models.step_action import StepAction, check_step_action
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device_move import DeviceMove
    from ..models.field_change import FieldChange
    from ..models.step_call import StepCall


T = TypeVar("T", bound="RackStep")


@_attrs_define
class RackStep:
    """One step in applying a rack file, and its effect once the earlier steps have finished.

    Attributes:
        action (StepAction):
        name (str): Of the thing that the step makes or changes.
        summary (str): What changes, in words.
        call (StepCall): The API request that carries out a step.
        changes (list[FieldChange] | Unset):
        recreates (bool | Unset): Whether this step releases or composes a composition that is made again. Default:
            False.
        attached (list[DeviceMove] | Unset): From what is free now. The call chooses again.
        detached (list[DeviceMove] | Unset):
        erased (list[DeviceMove] | Unset): Drives whose data is lost.
        warnings (list[str] | Unset):
        holds (list[str] | None | Unset): The ids of the devices that the composition at `call.path` has now. If it has
            others when the step's turn comes, the step is out of date.
        until (list[CompositionState] | Unset): Wait for one of these states before going on. The step has failed if it
            settles in another, or is `rolled_back`. If empty, do not wait.
        until_attachment (list[AttachmentState] | Unset): Like `until`, for a call that answers with an attachment.
    """

    action: StepAction
    name: str
    summary: str
    call: StepCall
    changes: list[FieldChange] | Unset = UNSET
    recreates: bool | Unset = False
    attached: list[DeviceMove] | Unset = UNSET
    detached: list[DeviceMove] | Unset = UNSET
    erased: list[DeviceMove] | Unset = UNSET
    warnings: list[str] | Unset = UNSET
    holds: list[str] | None | Unset = UNSET
    until: list[CompositionState] | Unset = UNSET
    until_attachment: list[AttachmentState] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        action: str = self.action

        name = self.name

        summary = self.summary

        call = self.call.to_dict()

        changes: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.changes, Unset):
            changes = []
            for changes_item_data in self.changes:
                changes_item = changes_item_data.to_dict()
                changes.append(changes_item)

        recreates = self.recreates

        attached: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.attached, Unset):
            attached = []
            for attached_item_data in self.attached:
                attached_item = attached_item_data.to_dict()
                attached.append(attached_item)

        detached: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.detached, Unset):
            detached = []
            for detached_item_data in self.detached:
                detached_item = detached_item_data.to_dict()
                detached.append(detached_item)

        erased: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.erased, Unset):
            erased = []
            for erased_item_data in self.erased:
                erased_item = erased_item_data.to_dict()
                erased.append(erased_item)

        warnings: list[str] | Unset = UNSET
        if not isinstance(self.warnings, Unset):
            warnings = self.warnings

        holds: list[str] | None | Unset
        if isinstance(self.holds, Unset):
            holds = UNSET
        elif isinstance(self.holds, list):
            holds = self.holds

        else:
            holds = self.holds

        until: list[str] | Unset = UNSET
        if not isinstance(self.until, Unset):
            until = []
            for until_item_data in self.until:
                until_item: str = until_item_data
                until.append(until_item)

        until_attachment: list[str] | Unset = UNSET
        if not isinstance(self.until_attachment, Unset):
            until_attachment = []
            for until_attachment_item_data in self.until_attachment:
                until_attachment_item: str = until_attachment_item_data
                until_attachment.append(until_attachment_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "action": action,
                "name": name,
                "summary": summary,
                "call": call,
            }
        )
        if changes is not UNSET:
            field_dict["changes"] = changes
        if recreates is not UNSET:
            field_dict["recreates"] = recreates
        if attached is not UNSET:
            field_dict["attached"] = attached
        if detached is not UNSET:
            field_dict["detached"] = detached
        if erased is not UNSET:
            field_dict["erased"] = erased
        if warnings is not UNSET:
            field_dict["warnings"] = warnings
        if holds is not UNSET:
            field_dict["holds"] = holds
        if until is not UNSET:
            field_dict["until"] = until
        if until_attachment is not UNSET:
            field_dict["until_attachment"] = until_attachment

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device_move import DeviceMove  # noqa: PLC0415
        from ..models.field_change import FieldChange  # noqa: PLC0415
        from ..models.step_call import StepCall  # noqa: PLC0415

        d = dict(src_dict)
        action = check_step_action(d.pop("action"))

        name = d.pop("name")

        summary = d.pop("summary")

        call = StepCall.from_dict(d.pop("call"))

        _changes = d.pop("changes", UNSET)
        changes: list[FieldChange] | Unset = UNSET
        if _changes is not UNSET:
            changes = []
            for changes_item_data in _changes:
                changes_item = FieldChange.from_dict(changes_item_data)

                changes.append(changes_item)

        recreates = d.pop("recreates", UNSET)

        _attached = d.pop("attached", UNSET)
        attached: list[DeviceMove] | Unset = UNSET
        if _attached is not UNSET:
            attached = []
            for attached_item_data in _attached:
                attached_item = DeviceMove.from_dict(attached_item_data)

                attached.append(attached_item)

        _detached = d.pop("detached", UNSET)
        detached: list[DeviceMove] | Unset = UNSET
        if _detached is not UNSET:
            detached = []
            for detached_item_data in _detached:
                detached_item = DeviceMove.from_dict(detached_item_data)

                detached.append(detached_item)

        _erased = d.pop("erased", UNSET)
        erased: list[DeviceMove] | Unset = UNSET
        if _erased is not UNSET:
            erased = []
            for erased_item_data in _erased:
                erased_item = DeviceMove.from_dict(erased_item_data)

                erased.append(erased_item)

        warnings = cast(list[str], d.pop("warnings", UNSET))

        def _parse_holds(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                holds_type_0 = cast(list[str], data)

                return holds_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        holds = _parse_holds(d.pop("holds", UNSET))

        _until = d.pop("until", UNSET)
        until: list[CompositionState] | Unset = UNSET
        if _until is not UNSET:
            until = []
            for until_item_data in _until:
                until_item = check_composition_state(until_item_data)

                until.append(until_item)

        _until_attachment = d.pop("until_attachment", UNSET)
        until_attachment: list[AttachmentState] | Unset = UNSET
        if _until_attachment is not UNSET:
            until_attachment = []
            for until_attachment_item_data in _until_attachment:
                until_attachment_item = check_attachment_state(until_attachment_item_data)

                until_attachment.append(until_attachment_item)

        rack_step = cls(
            action=action,
            name=name,
            summary=summary,
            call=call,
            changes=changes,
            recreates=recreates,
            attached=attached,
            detached=detached,
            erased=erased,
            warnings=warnings,
            holds=holds,
            until=until,
            until_attachment=until_attachment,
        )

        rack_step.additional_properties = d
        return rack_step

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
