from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.work_request_project_data_roots_type_0 import WorkRequestProjectDataRootsType0


T = TypeVar("T", bound="WorkRequest")


@_attrs_define
class WorkRequest:
    """An idle agent's request for work.

    Attributes:
        instance (str): New each time that the agent starts.
        version (str):
        data_roots (list[str] | Unset): The folders that every project may read. If `project_data_roots` is null, they
            are for the project `default` alone.
        project_data_roots (None | Unset | WorkRequestProjectDataRootsType0): Each project's folders, by its name.
        keeps_files_of (None | str | Unset): The composition whose staged data it holds. The server answers at once when
            that one has left the host.
        allows_jobs (bool | Unset): Whether it runs users' own jobs. Default: False.
        runs_images (bool | Unset): Whether it can run them in an image. Default: False.
    """

    instance: str
    version: str
    data_roots: list[str] | Unset = UNSET
    project_data_roots: None | Unset | WorkRequestProjectDataRootsType0 = UNSET
    keeps_files_of: None | str | Unset = UNSET
    allows_jobs: bool | Unset = False
    runs_images: bool | Unset = False

    def to_dict(self) -> dict[str, Any]:
        from ..models.work_request_project_data_roots_type_0 import WorkRequestProjectDataRootsType0  # noqa: PLC0415

        instance = self.instance

        version = self.version

        data_roots: list[str] | Unset = UNSET
        if not isinstance(self.data_roots, Unset):
            data_roots = self.data_roots

        project_data_roots: dict[str, Any] | None | Unset
        if isinstance(self.project_data_roots, Unset):
            project_data_roots = UNSET
        elif isinstance(self.project_data_roots, WorkRequestProjectDataRootsType0):
            project_data_roots = self.project_data_roots.to_dict()
        else:
            project_data_roots = self.project_data_roots

        keeps_files_of: None | str | Unset
        if isinstance(self.keeps_files_of, Unset):
            keeps_files_of = UNSET
        else:
            keeps_files_of = self.keeps_files_of

        allows_jobs = self.allows_jobs

        runs_images = self.runs_images

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "instance": instance,
                "version": version,
            }
        )
        if data_roots is not UNSET:
            field_dict["data_roots"] = data_roots
        if project_data_roots is not UNSET:
            field_dict["project_data_roots"] = project_data_roots
        if keeps_files_of is not UNSET:
            field_dict["keeps_files_of"] = keeps_files_of
        if allows_jobs is not UNSET:
            field_dict["allows_jobs"] = allows_jobs
        if runs_images is not UNSET:
            field_dict["runs_images"] = runs_images

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.work_request_project_data_roots_type_0 import WorkRequestProjectDataRootsType0  # noqa: PLC0415

        d = dict(src_dict)
        instance = d.pop("instance")

        version = d.pop("version")

        data_roots = cast(list[str], d.pop("data_roots", UNSET))

        def _parse_project_data_roots(
            data: object,
        ) -> None | Unset | WorkRequestProjectDataRootsType0:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                project_data_roots_type_0 = WorkRequestProjectDataRootsType0.from_dict(data)

                return project_data_roots_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Unset | WorkRequestProjectDataRootsType0, data)

        project_data_roots = _parse_project_data_roots(d.pop("project_data_roots", UNSET))

        def _parse_keeps_files_of(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        keeps_files_of = _parse_keeps_files_of(d.pop("keeps_files_of", UNSET))

        allows_jobs = d.pop("allows_jobs", UNSET)

        runs_images = d.pop("runs_images", UNSET)

        work_request = cls(
            instance=instance,
            version=version,
            data_roots=data_roots,
            project_data_roots=project_data_roots,
            keeps_files_of=keeps_files_of,
            allows_jobs=allows_jobs,
            runs_images=runs_images,
        )

        return work_request
