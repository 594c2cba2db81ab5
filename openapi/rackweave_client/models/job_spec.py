from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.affinity import Affinity, check_affinity
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device_request import DeviceRequest
    from ..models.job_spec_env import JobSpecEnv
    from ..models.job_spec_secrets import JobSpecSecrets
    from ..models.prediction import Prediction
    from ..models.volume_request import VolumeRequest


T = TypeVar("T", bound="JobSpec")


@_attrs_define
class JobSpec:
    """A script to run: on nodes that are composed for it, or on a `composition` that exists.

    Attributes:
        script (str): Its path in the working folder.
        code (str): The digest of an upload of the same project.
        arguments (list[str] | Unset): Passed to the script.
        requirements (None | str | Unset): A requirements file or a pyproject.toml, to install first.
        image (None | str | Unset): An Apptainer image to run it in: a `docker://` or `oras://` reference, or the path
            of a .sif file in a data root or below `$RACKWEAVE_VOLUMES`.
        restarts (int | Unset): How often it may start again after a device or an agent is lost. Default: 3.
        timeout_seconds (int | None | Unset): For each attempt. Default: 30 days.
        predicted (None | Prediction | Unset): From `POST /v1/advice`.
        devices (list[DeviceRequest] | Unset): What each node is to have.
        p2p (bool | None | Unset): GPU peer-to-peer, which takes effect from two GPUs. Default: on where the fabric has
            it.
        mix_gpu_models (bool | Unset): Whether GPUs of no stated model may differ in model. Default: False.
        same_chassis (Affinity | Unset): How strictly a node's GPUs must share a chassis or a CPU socket.
        same_socket (Affinity | Unset): How strictly a node's GPUs must share a chassis or a CPU socket.
        profile (None | str | Unset): Gives `devices`.
        node_count (int | Unset): How many nodes, all alike. Default: 1.
        host (None | str | Unset): Default: any that allows jobs.
        fabric (None | str | Unset): Default: any fabric.
        allow_power_cycle (bool | Unset):  Default: False.
        lease_seconds (int | None | Unset): Default: the project's longest lease, or else none.
        priority (int | None | Unset): The higher goes first.
        volumes (list[VolumeRequest] | None | Unset): To mount on every node.
        env (JobSpecEnv | Unset): Only their names are ever shown.
        secrets (JobSpecSecrets | Unset): Like `env`, and also masked in the log.
        name (None | str | Unset): Need not be unique. Default: `job`.
        project (None | str | Unset): Default: the caller's only project, or `default` for an admin.
        composition (None | str | Unset): Run on this one, and leave it composed.
        starts_at (datetime.datetime | None | Unset): Reserve its nodes from this time.
        resume (None | str | Unset): An ended job of the project, whose outputs it starts with.
    """

    script: str
    code: str
    arguments: list[str] | Unset = UNSET
    requirements: None | str | Unset = UNSET
    image: None | str | Unset = UNSET
    restarts: int | Unset = 3
    timeout_seconds: int | None | Unset = UNSET
    predicted: None | Prediction | Unset = UNSET
    devices: list[DeviceRequest] | Unset = UNSET
    p2p: bool | None | Unset = UNSET
    mix_gpu_models: bool | Unset = False
    same_chassis: Affinity | Unset = UNSET
    same_socket: Affinity | Unset = UNSET
    profile: None | str | Unset = UNSET
    node_count: int | Unset = 1
    host: None | str | Unset = UNSET
    fabric: None | str | Unset = UNSET
    allow_power_cycle: bool | Unset = False
    lease_seconds: int | None | Unset = UNSET
    priority: int | None | Unset = UNSET
    volumes: list[VolumeRequest] | None | Unset = UNSET
    env: JobSpecEnv | Unset = UNSET
    secrets: JobSpecSecrets | Unset = UNSET
    name: None | str | Unset = UNSET
    project: None | str | Unset = UNSET
    composition: None | str | Unset = UNSET
    starts_at: datetime.datetime | None | Unset = UNSET
    resume: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.prediction import Prediction  # noqa: PLC0415

        script = self.script

        code = self.code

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

        restarts = self.restarts

        timeout_seconds: int | None | Unset
        if isinstance(self.timeout_seconds, Unset):
            timeout_seconds = UNSET
        else:
            timeout_seconds = self.timeout_seconds

        predicted: dict[str, Any] | None | Unset
        if isinstance(self.predicted, Unset):
            predicted = UNSET
        elif isinstance(self.predicted, Prediction):
            predicted = self.predicted.to_dict()
        else:
            predicted = self.predicted

        devices: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.devices, Unset):
            devices = []
            for devices_item_data in self.devices:
                devices_item = devices_item_data.to_dict()
                devices.append(devices_item)

        p2p: bool | None | Unset
        if isinstance(self.p2p, Unset):
            p2p = UNSET
        else:
            p2p = self.p2p

        mix_gpu_models = self.mix_gpu_models

        same_chassis: str | Unset = UNSET
        if not isinstance(self.same_chassis, Unset):
            same_chassis = self.same_chassis

        same_socket: str | Unset = UNSET
        if not isinstance(self.same_socket, Unset):
            same_socket = self.same_socket

        profile: None | str | Unset
        if isinstance(self.profile, Unset):
            profile = UNSET
        else:
            profile = self.profile

        node_count = self.node_count

        host: None | str | Unset
        if isinstance(self.host, Unset):
            host = UNSET
        else:
            host = self.host

        fabric: None | str | Unset
        if isinstance(self.fabric, Unset):
            fabric = UNSET
        else:
            fabric = self.fabric

        allow_power_cycle = self.allow_power_cycle

        lease_seconds: int | None | Unset
        if isinstance(self.lease_seconds, Unset):
            lease_seconds = UNSET
        else:
            lease_seconds = self.lease_seconds

        priority: int | None | Unset
        if isinstance(self.priority, Unset):
            priority = UNSET
        else:
            priority = self.priority

        volumes: list[dict[str, Any]] | None | Unset
        if isinstance(self.volumes, Unset):
            volumes = UNSET
        elif isinstance(self.volumes, list):
            volumes = []
            for volumes_type_0_item_data in self.volumes:
                volumes_type_0_item = volumes_type_0_item_data.to_dict()
                volumes.append(volumes_type_0_item)

        else:
            volumes = self.volumes

        env: dict[str, Any] | Unset = UNSET
        if not isinstance(self.env, Unset):
            env = self.env.to_dict()

        secrets: dict[str, Any] | Unset = UNSET
        if not isinstance(self.secrets, Unset):
            secrets = self.secrets.to_dict()

        name: None | str | Unset
        if isinstance(self.name, Unset):
            name = UNSET
        else:
            name = self.name

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        composition: None | str | Unset
        if isinstance(self.composition, Unset):
            composition = UNSET
        else:
            composition = self.composition

        starts_at: None | str | Unset
        if isinstance(self.starts_at, Unset):
            starts_at = UNSET
        elif isinstance(self.starts_at, datetime.datetime):
            starts_at = self.starts_at.isoformat()
        else:
            starts_at = self.starts_at

        resume: None | str | Unset
        if isinstance(self.resume, Unset):
            resume = UNSET
        else:
            resume = self.resume

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "script": script,
                "code": code,
            }
        )
        if arguments is not UNSET:
            field_dict["arguments"] = arguments
        if requirements is not UNSET:
            field_dict["requirements"] = requirements
        if image is not UNSET:
            field_dict["image"] = image
        if restarts is not UNSET:
            field_dict["restarts"] = restarts
        if timeout_seconds is not UNSET:
            field_dict["timeout_seconds"] = timeout_seconds
        if predicted is not UNSET:
            field_dict["predicted"] = predicted
        if devices is not UNSET:
            field_dict["devices"] = devices
        if p2p is not UNSET:
            field_dict["p2p"] = p2p
        if mix_gpu_models is not UNSET:
            field_dict["mix_gpu_models"] = mix_gpu_models
        if same_chassis is not UNSET:
            field_dict["same_chassis"] = same_chassis
        if same_socket is not UNSET:
            field_dict["same_socket"] = same_socket
        if profile is not UNSET:
            field_dict["profile"] = profile
        if node_count is not UNSET:
            field_dict["node_count"] = node_count
        if host is not UNSET:
            field_dict["host"] = host
        if fabric is not UNSET:
            field_dict["fabric"] = fabric
        if allow_power_cycle is not UNSET:
            field_dict["allow_power_cycle"] = allow_power_cycle
        if lease_seconds is not UNSET:
            field_dict["lease_seconds"] = lease_seconds
        if priority is not UNSET:
            field_dict["priority"] = priority
        if volumes is not UNSET:
            field_dict["volumes"] = volumes
        if env is not UNSET:
            field_dict["env"] = env
        if secrets is not UNSET:
            field_dict["secrets"] = secrets
        if name is not UNSET:
            field_dict["name"] = name
        if project is not UNSET:
            field_dict["project"] = project
        if composition is not UNSET:
            field_dict["composition"] = composition
        if starts_at is not UNSET:
            field_dict["starts_at"] = starts_at
        if resume is not UNSET:
            field_dict["resume"] = resume

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device_request import DeviceRequest  # noqa: PLC0415
        from ..models.job_spec_env import JobSpecEnv  # noqa: PLC0415
        from ..models.job_spec_secrets import JobSpecSecrets  # noqa: PLC0415
        from ..models.prediction import Prediction  # noqa: PLC0415
        from ..models.volume_request import VolumeRequest  # noqa: PLC0415

        d = dict(src_dict)
        script = d.pop("script")

        code = d.pop("code")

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

        restarts = d.pop("restarts", UNSET)

        def _parse_timeout_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        timeout_seconds = _parse_timeout_seconds(d.pop("timeout_seconds", UNSET))

        def _parse_predicted(data: object) -> None | Prediction | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                predicted_type_0 = Prediction.from_dict(data)

                return predicted_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Prediction | Unset, data)

        predicted = _parse_predicted(d.pop("predicted", UNSET))

        _devices = d.pop("devices", UNSET)
        devices: list[DeviceRequest] | Unset = UNSET
        if _devices is not UNSET:
            devices = []
            for devices_item_data in _devices:
                devices_item = DeviceRequest.from_dict(devices_item_data)

                devices.append(devices_item)

        def _parse_p2p(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        p2p = _parse_p2p(d.pop("p2p", UNSET))

        mix_gpu_models = d.pop("mix_gpu_models", UNSET)

        _same_chassis = d.pop("same_chassis", UNSET)
        same_chassis: Affinity | Unset
        if isinstance(_same_chassis, Unset):
            same_chassis = UNSET
        else:
            same_chassis = check_affinity(_same_chassis)

        _same_socket = d.pop("same_socket", UNSET)
        same_socket: Affinity | Unset
        if isinstance(_same_socket, Unset):
            same_socket = UNSET
        else:
            same_socket = check_affinity(_same_socket)

        def _parse_profile(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        profile = _parse_profile(d.pop("profile", UNSET))

        node_count = d.pop("node_count", UNSET)

        def _parse_host(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        host = _parse_host(d.pop("host", UNSET))

        def _parse_fabric(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fabric = _parse_fabric(d.pop("fabric", UNSET))

        allow_power_cycle = d.pop("allow_power_cycle", UNSET)

        def _parse_lease_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        lease_seconds = _parse_lease_seconds(d.pop("lease_seconds", UNSET))

        def _parse_priority(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        priority = _parse_priority(d.pop("priority", UNSET))

        def _parse_volumes(data: object) -> list[VolumeRequest] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                volumes_type_0 = []
                _volumes_type_0 = data
                for volumes_type_0_item_data in _volumes_type_0:
                    volumes_type_0_item = VolumeRequest.from_dict(volumes_type_0_item_data)

                    volumes_type_0.append(volumes_type_0_item)

                return volumes_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[VolumeRequest] | None | Unset, data)

        volumes = _parse_volumes(d.pop("volumes", UNSET))

        _env = d.pop("env", UNSET)
        env: JobSpecEnv | Unset
        if isinstance(_env, Unset):
            env = UNSET
        else:
            env = JobSpecEnv.from_dict(_env)

        _secrets = d.pop("secrets", UNSET)
        secrets: JobSpecSecrets | Unset
        if isinstance(_secrets, Unset):
            secrets = UNSET
        else:
            secrets = JobSpecSecrets.from_dict(_secrets)

        def _parse_name(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        name = _parse_name(d.pop("name", UNSET))

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        def _parse_composition(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        composition = _parse_composition(d.pop("composition", UNSET))

        def _parse_starts_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                starts_at_type_0 = datetime.datetime.fromisoformat(data)

                return starts_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        starts_at = _parse_starts_at(d.pop("starts_at", UNSET))

        def _parse_resume(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        resume = _parse_resume(d.pop("resume", UNSET))

        job_spec = cls(
            script=script,
            code=code,
            arguments=arguments,
            requirements=requirements,
            image=image,
            restarts=restarts,
            timeout_seconds=timeout_seconds,
            predicted=predicted,
            devices=devices,
            p2p=p2p,
            mix_gpu_models=mix_gpu_models,
            same_chassis=same_chassis,
            same_socket=same_socket,
            profile=profile,
            node_count=node_count,
            host=host,
            fabric=fabric,
            allow_power_cycle=allow_power_cycle,
            lease_seconds=lease_seconds,
            priority=priority,
            volumes=volumes,
            env=env,
            secrets=secrets,
            name=name,
            project=project,
            composition=composition,
            starts_at=starts_at,
            resume=resume,
        )

        return job_spec
