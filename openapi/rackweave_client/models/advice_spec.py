from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.model_size import ModelSize, check_model_size
from ..models.precision import Precision, check_precision
from ..models.training_workload import TrainingWorkload, check_training_workload
from ..types import UNSET, Unset

T = TypeVar("T", bound="AdviceSpec")


@_attrs_define
class AdviceSpec:
    """What to train, how much of it, and by when.

    Attributes:
        workload (None | TrainingWorkload | Unset):
        like (None | str | Unset): In place of `workload`: a job or a benchmark that has run on real GPUs.
        tokens (float | None | Unset): How many to train on. With `like`, default: as that run did.
        samples (float | None | Unset): The same, for work that is not counted in tokens.
        within_seconds (int | None | Unset): The deadline, from now. Default: none.
        model_size (ModelSize | None | Unset): For `llm`. Default: `1b`.
        precision (None | Precision | Unset): Default: `amp`.
        batch_size (int | None | Unset): For each GPU. Default: the largest usual one that fits.
        gpu_model (None | str | Unset): List only machines with this model.
        project (None | str | Unset): Default: the caller's only project, or `default` for an admin.
        for_job (bool | Unset): Use only hosts that allow users' jobs. Default: False.
        for_image (bool | Unset): Use only hosts that run jobs in images. Default: False.
    """

    workload: None | TrainingWorkload | Unset = UNSET
    like: None | str | Unset = UNSET
    tokens: float | None | Unset = UNSET
    samples: float | None | Unset = UNSET
    within_seconds: int | None | Unset = UNSET
    model_size: ModelSize | None | Unset = UNSET
    precision: None | Precision | Unset = UNSET
    batch_size: int | None | Unset = UNSET
    gpu_model: None | str | Unset = UNSET
    project: None | str | Unset = UNSET
    for_job: bool | Unset = False
    for_image: bool | Unset = False

    def to_dict(self) -> dict[str, Any]:
        workload: None | str | Unset
        if isinstance(self.workload, Unset):
            workload = UNSET
        elif isinstance(self.workload, str):
            workload = self.workload
        else:
            workload = self.workload

        like: None | str | Unset
        if isinstance(self.like, Unset):
            like = UNSET
        else:
            like = self.like

        tokens: float | None | Unset
        if isinstance(self.tokens, Unset):
            tokens = UNSET
        else:
            tokens = self.tokens

        samples: float | None | Unset
        if isinstance(self.samples, Unset):
            samples = UNSET
        else:
            samples = self.samples

        within_seconds: int | None | Unset
        if isinstance(self.within_seconds, Unset):
            within_seconds = UNSET
        else:
            within_seconds = self.within_seconds

        model_size: None | str | Unset
        if isinstance(self.model_size, Unset):
            model_size = UNSET
        elif isinstance(self.model_size, str):
            model_size = self.model_size
        else:
            model_size = self.model_size

        precision: None | str | Unset
        if isinstance(self.precision, Unset):
            precision = UNSET
        elif isinstance(self.precision, str):
            precision = self.precision
        else:
            precision = self.precision

        batch_size: int | None | Unset
        if isinstance(self.batch_size, Unset):
            batch_size = UNSET
        else:
            batch_size = self.batch_size

        gpu_model: None | str | Unset
        if isinstance(self.gpu_model, Unset):
            gpu_model = UNSET
        else:
            gpu_model = self.gpu_model

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        for_job = self.for_job

        for_image = self.for_image

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if workload is not UNSET:
            field_dict["workload"] = workload
        if like is not UNSET:
            field_dict["like"] = like
        if tokens is not UNSET:
            field_dict["tokens"] = tokens
        if samples is not UNSET:
            field_dict["samples"] = samples
        if within_seconds is not UNSET:
            field_dict["within_seconds"] = within_seconds
        if model_size is not UNSET:
            field_dict["model_size"] = model_size
        if precision is not UNSET:
            field_dict["precision"] = precision
        if batch_size is not UNSET:
            field_dict["batch_size"] = batch_size
        if gpu_model is not UNSET:
            field_dict["gpu_model"] = gpu_model
        if project is not UNSET:
            field_dict["project"] = project
        if for_job is not UNSET:
            field_dict["for_job"] = for_job
        if for_image is not UNSET:
            field_dict["for_image"] = for_image

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_workload(data: object) -> None | TrainingWorkload | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                workload_type_0 = check_training_workload(data)

                return workload_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | TrainingWorkload | Unset, data)

        workload = _parse_workload(d.pop("workload", UNSET))

        def _parse_like(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        like = _parse_like(d.pop("like", UNSET))

        def _parse_tokens(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        tokens = _parse_tokens(d.pop("tokens", UNSET))

        def _parse_samples(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        samples = _parse_samples(d.pop("samples", UNSET))

        def _parse_within_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        within_seconds = _parse_within_seconds(d.pop("within_seconds", UNSET))

        def _parse_model_size(data: object) -> ModelSize | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                model_size_type_0 = check_model_size(data)

                return model_size_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(ModelSize | None | Unset, data)

        model_size = _parse_model_size(d.pop("model_size", UNSET))

        def _parse_precision(data: object) -> None | Precision | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                precision_type_0 = check_precision(data)

                return precision_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Precision | Unset, data)

        precision = _parse_precision(d.pop("precision", UNSET))

        def _parse_batch_size(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        batch_size = _parse_batch_size(d.pop("batch_size", UNSET))

        def _parse_gpu_model(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        gpu_model = _parse_gpu_model(d.pop("gpu_model", UNSET))

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        for_job = d.pop("for_job", UNSET)

        for_image = d.pop("for_image", UNSET)

        advice_spec = cls(
            workload=workload,
            like=like,
            tokens=tokens,
            samples=samples,
            within_seconds=within_seconds,
            model_size=model_size,
            precision=precision,
            batch_size=batch_size,
            gpu_model=gpu_model,
            project=project,
            for_job=for_job,
            for_image=for_image,
        )

        return advice_spec
