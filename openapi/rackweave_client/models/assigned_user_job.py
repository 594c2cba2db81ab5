from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.volume_grant import VolumeGrant


T = TypeVar("T", bound="AssignedUserJob")


@_attrs_define
class AssignedUserJob:
    """The part of an assignment that only a user's job has.

    Attributes:
        job_id (str): The same in every attempt.
        attempt (int): From 1.
        code (str): SHA-256, in hexadecimal.
        script (str):
        most_output_bytes (int):
        arguments (list[str] | Unset):
        requirements (None | str | Unset): A requirements file or a pyproject.toml, to install. Without one, the script
            runs with the agent's own Python and PyTorch.
        image (None | str | Unset): An Apptainer image to run the script in. Only an agent whose `WorkRequest` says
            `runs_images` is given one.
        nodes (int | Unset):  Default: 1.
        node (int | Unset):  Default: 0.
        p2p_off (bool | Unset):  Default: False.
        volumes (list[VolumeGrant] | Unset): Mounted on this node.
        lease_seconds_left (float | None | Unset): Null without a lease. Each `Receipt` brings it up to date.
    """

    job_id: str
    attempt: int
    code: str
    script: str
    most_output_bytes: int
    arguments: list[str] | Unset = UNSET
    requirements: None | str | Unset = UNSET
    image: None | str | Unset = UNSET
    nodes: int | Unset = 1
    node: int | Unset = 0
    p2p_off: bool | Unset = False
    volumes: list[VolumeGrant] | Unset = UNSET
    lease_seconds_left: float | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        job_id = self.job_id

        attempt = self.attempt

        code = self.code

        script = self.script

        most_output_bytes = self.most_output_bytes

        arguments: list[str] | Unset = UNSET
        if not isinstance(self.arguments, Unset):
            arguments = self.arguments

        requirements: None | str | Unset
        if isinstance(self.requirements, Unset):
            requirements = UNSET
        else:
            requirements = self.requirements

        image: None | str | Unset
        if isinstance(self.image, Unset):
            image = UNSET
        else:
            image = self.image

        nodes = self.nodes

        node = self.node

        p2p_off = self.p2p_off

        volumes: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.volumes, Unset):
            volumes = []
            for volumes_item_data in self.volumes:
                volumes_item = volumes_item_data.to_dict()
                volumes.append(volumes_item)

        lease_seconds_left: float | None | Unset
        if isinstance(self.lease_seconds_left, Unset):
            lease_seconds_left = UNSET
        else:
            lease_seconds_left = self.lease_seconds_left

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "job_id": job_id,
                "attempt": attempt,
                "code": code,
                "script": script,
                "most_output_bytes": most_output_bytes,
            }
        )
        if arguments is not UNSET:
            field_dict["arguments"] = arguments
        if requirements is not UNSET:
            field_dict["requirements"] = requirements
        if image is not UNSET:
            field_dict["image"] = image
        if nodes is not UNSET:
            field_dict["nodes"] = nodes
        if node is not UNSET:
            field_dict["node"] = node
        if p2p_off is not UNSET:
            field_dict["p2p_off"] = p2p_off
        if volumes is not UNSET:
            field_dict["volumes"] = volumes
        if lease_seconds_left is not UNSET:
            field_dict["lease_seconds_left"] = lease_seconds_left

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.volume_grant import VolumeGrant  # noqa: PLC0415

        d = dict(src_dict)
        job_id = d.pop("job_id")

        attempt = d.pop("attempt")

        code = d.pop("code")

        script = d.pop("script")

        most_output_bytes = d.pop("most_output_bytes")

        arguments = cast(list[str], d.pop("arguments", UNSET))

        def _parse_requirements(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        requirements = _parse_requirements(d.pop("requirements", UNSET))

        def _parse_image(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        image = _parse_image(d.pop("image", UNSET))

        nodes = d.pop("nodes", UNSET)

        node = d.pop("node", UNSET)

        p2p_off = d.pop("p2p_off", UNSET)

        _volumes = d.pop("volumes", UNSET)
        volumes: list[VolumeGrant] | Unset = UNSET
        if _volumes is not UNSET:
            volumes = []
            for volumes_item_data in _volumes:
                volumes_item = VolumeGrant.from_dict(volumes_item_data)

                volumes.append(volumes_item)

        def _parse_lease_seconds_left(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        lease_seconds_left = _parse_lease_seconds_left(d.pop("lease_seconds_left", UNSET))

        assigned_user_job = cls(
            job_id=job_id,
            attempt=attempt,
            code=code,
            script=script,
            most_output_bytes=most_output_bytes,
            arguments=arguments,
            requirements=requirements,
            image=image,
            nodes=nodes,
            node=node,
            p2p_off=p2p_off,
            volumes=volumes,
            lease_seconds_left=lease_seconds_left,
        )

        assigned_user_job.additional_properties = d
        return assigned_user_job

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
