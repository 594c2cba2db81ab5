from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.agent_project_data_roots import AgentProjectDataRoots


T = TypeVar("T", bound="Agent")


@_attrs_define
class Agent:
    """The agent on a host, as it last described itself.

    Attributes:
        online (bool):
        version (str):
        seen_at (datetime.datetime):
        data_roots (list[str]): The folders under which your jobs may read data.
        checks_devices (bool): It verifies attaches, and quiesces before detaches.
        project_data_roots (AgentProjectDataRoots | Unset): Which of those belong to which project. The rest are shared.
        allows_jobs (bool | Unset): It runs users' own jobs. Default: False.
        runs_images (bool | Unset): It can run them in an Apptainer image. Default: False.
    """

    online: bool
    version: str
    seen_at: datetime.datetime
    data_roots: list[str]
    checks_devices: bool
    project_data_roots: AgentProjectDataRoots | Unset = UNSET
    allows_jobs: bool | Unset = False
    runs_images: bool | Unset = False
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        online = self.online

        version = self.version

        seen_at = self.seen_at.isoformat()

        data_roots = self.data_roots

        checks_devices = self.checks_devices

        project_data_roots: dict[str, Any] | Unset = UNSET
        if not isinstance(self.project_data_roots, Unset):
            project_data_roots = self.project_data_roots.to_dict()

        allows_jobs = self.allows_jobs

        runs_images = self.runs_images

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "online": online,
                "version": version,
                "seen_at": seen_at,
                "data_roots": data_roots,
                "checks_devices": checks_devices,
            }
        )
        if project_data_roots is not UNSET:
            field_dict["project_data_roots"] = project_data_roots
        if allows_jobs is not UNSET:
            field_dict["allows_jobs"] = allows_jobs
        if runs_images is not UNSET:
            field_dict["runs_images"] = runs_images

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.agent_project_data_roots import AgentProjectDataRoots  # noqa: PLC0415

        d = dict(src_dict)
        online = d.pop("online")

        version = d.pop("version")

        seen_at = datetime.datetime.fromisoformat(d.pop("seen_at"))

        data_roots = cast(list[str], d.pop("data_roots"))

        checks_devices = d.pop("checks_devices")

        _project_data_roots = d.pop("project_data_roots", UNSET)
        project_data_roots: AgentProjectDataRoots | Unset
        if isinstance(_project_data_roots, Unset):
            project_data_roots = UNSET
        else:
            project_data_roots = AgentProjectDataRoots.from_dict(_project_data_roots)

        allows_jobs = d.pop("allows_jobs", UNSET)

        runs_images = d.pop("runs_images", UNSET)

        agent = cls(
            online=online,
            version=version,
            seen_at=seen_at,
            data_roots=data_roots,
            checks_devices=checks_devices,
            project_data_roots=project_data_roots,
            allows_jobs=allows_jobs,
            runs_images=runs_images,
        )

        agent.additional_properties = d
        return agent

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
