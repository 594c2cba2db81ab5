from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.sweep_program_env import SweepProgramEnv
    from ..models.sweep_program_secrets import SweepProgramSecrets


T = TypeVar("T", bound="SweepProgram")


@_attrs_define
class SweepProgram:
    """A script of your own, which every point runs as a job.

    Attributes:
        script (str): Its path in the working folder.
        arguments (list[str] | Unset): Passed to the script.
        requirements (None | str | Unset): A requirements file or a pyproject.toml, to install first.
        image (None | str | Unset): An Apptainer image to run it in: a `docker://` or `oras://` reference, or the path
            of a .sif file in a data root or below `$RACKWEAVE_VOLUMES`.
        volume (None | str | Unset): To mount read-only on every node.
        env (SweepProgramEnv | Unset): Only their names are ever shown.
        secrets (SweepProgramSecrets | Unset): Like `env`, and also masked in the log.
        code (None | str | Unset): The digest of an upload of the same project. A plan needs none.
    """

    script: str
    arguments: list[str] | Unset = UNSET
    requirements: None | str | Unset = UNSET
    image: None | str | Unset = UNSET
    volume: None | str | Unset = UNSET
    env: SweepProgramEnv | Unset = UNSET
    secrets: SweepProgramSecrets | Unset = UNSET
    code: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        script = self.script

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

        volume: None | str | Unset
        if isinstance(self.volume, Unset):
            volume = UNSET
        else:
            volume = self.volume

        env: dict[str, Any] | Unset = UNSET
        if not isinstance(self.env, Unset):
            env = self.env.to_dict()

        secrets: dict[str, Any] | Unset = UNSET
        if not isinstance(self.secrets, Unset):
            secrets = self.secrets.to_dict()

        code: None | str | Unset
        if isinstance(self.code, Unset):
            code = UNSET
        else:
            code = self.code

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "script": script,
            }
        )
        if arguments is not UNSET:
            field_dict["arguments"] = arguments
        if requirements is not UNSET:
            field_dict["requirements"] = requirements
        if image is not UNSET:
            field_dict["image"] = image
        if volume is not UNSET:
            field_dict["volume"] = volume
        if env is not UNSET:
            field_dict["env"] = env
        if secrets is not UNSET:
            field_dict["secrets"] = secrets
        if code is not UNSET:
            field_dict["code"] = code

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.sweep_program_env import SweepProgramEnv  # noqa: PLC0415
        from ..models.sweep_program_secrets import SweepProgramSecrets  # noqa: PLC0415

        d = dict(src_dict)
        script = d.pop("script")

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

        def _parse_volume(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        volume = _parse_volume(d.pop("volume", UNSET))

        _env = d.pop("env", UNSET)
        env: SweepProgramEnv | Unset
        if isinstance(_env, Unset):
            env = UNSET
        else:
            env = SweepProgramEnv.from_dict(_env)

        _secrets = d.pop("secrets", UNSET)
        secrets: SweepProgramSecrets | Unset
        if isinstance(_secrets, Unset):
            secrets = UNSET
        else:
            secrets = SweepProgramSecrets.from_dict(_secrets)

        def _parse_code(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        code = _parse_code(d.pop("code", UNSET))

        sweep_program = cls(
            script=script,
            arguments=arguments,
            requirements=requirements,
            image=image,
            volume=volume,
            env=env,
            secrets=secrets,
            code=code,
        )

        return sweep_program
