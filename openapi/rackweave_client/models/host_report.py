from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.gpu_utilization import GpuUtilization
    from ..models.host_answer import HostAnswer
    from ..models.host_device import HostDevice


T = TypeVar("T", bound="HostReport")


@_attrs_define
class HostReport:
    """A host's current devices, and the outcome of its last task, if any.

    Attributes:
        instance (str): New each time that the agent starts.
        version (str):
        devices (list[HostDevice]):
        answer (HostAnswer | None | Unset):
        in_use (bool | None | Unset): Whether anything uses a watched device. Null is unknown.
        gpus (list[GpuUtilization] | None | Unset): Each GPU's utilization. Null if the report has no new readings.
        cleans (bool | Unset): The agent can carry out `clean`. Default: False.
        p2p_problem (None | str | Unset): Why peer-to-peer would not work on this host, whichever GPUs it were given.
    """

    instance: str
    version: str
    devices: list[HostDevice]
    answer: HostAnswer | None | Unset = UNSET
    in_use: bool | None | Unset = UNSET
    gpus: list[GpuUtilization] | None | Unset = UNSET
    cleans: bool | Unset = False
    p2p_problem: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.host_answer import HostAnswer  # noqa: PLC0415

        instance = self.instance

        version = self.version

        devices = []
        for devices_item_data in self.devices:
            devices_item = devices_item_data.to_dict()
            devices.append(devices_item)

        answer: dict[str, Any] | None | Unset
        if isinstance(self.answer, Unset):
            answer = UNSET
        elif isinstance(self.answer, HostAnswer):
            answer = self.answer.to_dict()
        else:
            answer = self.answer

        in_use: bool | None | Unset
        if isinstance(self.in_use, Unset):
            in_use = UNSET
        else:
            in_use = self.in_use

        gpus: list[dict[str, Any]] | None | Unset
        if isinstance(self.gpus, Unset):
            gpus = UNSET
        elif isinstance(self.gpus, list):
            gpus = []
            for gpus_type_0_item_data in self.gpus:
                gpus_type_0_item = gpus_type_0_item_data.to_dict()
                gpus.append(gpus_type_0_item)

        else:
            gpus = self.gpus

        cleans = self.cleans

        p2p_problem: None | str | Unset
        if isinstance(self.p2p_problem, Unset):
            p2p_problem = UNSET
        else:
            p2p_problem = self.p2p_problem

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "instance": instance,
                "version": version,
                "devices": devices,
            }
        )
        if answer is not UNSET:
            field_dict["answer"] = answer
        if in_use is not UNSET:
            field_dict["in_use"] = in_use
        if gpus is not UNSET:
            field_dict["gpus"] = gpus
        if cleans is not UNSET:
            field_dict["cleans"] = cleans
        if p2p_problem is not UNSET:
            field_dict["p2p_problem"] = p2p_problem

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.gpu_utilization import GpuUtilization  # noqa: PLC0415
        from ..models.host_answer import HostAnswer  # noqa: PLC0415
        from ..models.host_device import HostDevice  # noqa: PLC0415

        d = dict(src_dict)
        instance = d.pop("instance")

        version = d.pop("version")

        devices = []
        _devices = d.pop("devices")
        for devices_item_data in _devices:
            devices_item = HostDevice.from_dict(devices_item_data)

            devices.append(devices_item)

        def _parse_answer(data: object) -> HostAnswer | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                answer_type_0 = HostAnswer.from_dict(data)

                return answer_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(HostAnswer | None | Unset, data)

        answer = _parse_answer(d.pop("answer", UNSET))

        def _parse_in_use(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        in_use = _parse_in_use(d.pop("in_use", UNSET))

        def _parse_gpus(data: object) -> list[GpuUtilization] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                gpus_type_0 = []
                _gpus_type_0 = data
                for gpus_type_0_item_data in _gpus_type_0:
                    gpus_type_0_item = GpuUtilization.from_dict(gpus_type_0_item_data)

                    gpus_type_0.append(gpus_type_0_item)

                return gpus_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[GpuUtilization] | None | Unset, data)

        gpus = _parse_gpus(d.pop("gpus", UNSET))

        cleans = d.pop("cleans", UNSET)

        def _parse_p2p_problem(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        p2p_problem = _parse_p2p_problem(d.pop("p2p_problem", UNSET))

        host_report = cls(
            instance=instance,
            version=version,
            devices=devices,
            answer=answer,
            in_use=in_use,
            gpus=gpus,
            cleans=cleans,
            p2p_problem=p2p_problem,
        )

        return host_report
