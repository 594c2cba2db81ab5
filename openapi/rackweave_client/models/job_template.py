from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define

from ..models.backend import Backend, check_backend
from ..models.decoder import Decoder, check_decoder
from ..models.mode import Mode, check_mode
from ..models.model_size import ModelSize, check_model_size
from ..models.precision import Precision, check_precision
from ..models.preset import Preset, check_preset
from ..models.strategy import Strategy, check_strategy
from ..models.workload import Workload, check_workload
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.data_source import DataSource


T = TypeVar("T", bound="JobTemplate")


@_attrs_define
class JobTemplate:
    """A job's workload and parameters, all of them optional.

    Attributes:
        workload (None | Unset | Workload):
        preset (None | Preset | Unset): Default: `full` on a GPU, `small` on a CPU.
        model_size (ModelSize | None | Unset): For `llm` at the `full` preset: its parameters. Default: `1b`.
        batch_size (int | Literal['max'] | None | Unset): For each GPU: images, or target tokens. "max" finds the
            largest that fits.
        steps (int | None | Unset): Timed steps, after the warm-up. In `time_to_loss`: the limit.
        warmup_steps (int | None | Unset): Steps that train but are not timed.
        precision (None | Precision | Unset): Default: `amp` on a GPU, `fp32` on a CPU. `fp8` is for `llm`.
        fast (bool | None | Unset): Compile the model, where that works. Default: on a GPU.
        learning_rate (float | None | Unset): The peak learning rate.
        learning_rate_warmup (int | None | Unset): Steps over which the learning rate rises, before it falls.
        seed (int | None | Unset):
        memory_limit_gib (float | None | Unset): For each process, as if its GPU were that small.
        mode (Mode | None | Unset): Default: `throughput`.
        target_loss (float | None | Unset): The validation loss to reach. Default: its minimum.
        validate_every (int | None | Unset): Steps between validations.
        patience (int | None | Unset): Validations with no gain, after which the run ends. Default: 5.
        strategy (None | Strategy | Unset): Default: `replicated`, but `sharded` for an `llm` of over `1b` on several
            GPUs. Only `llm` can be sharded.
        backend (Backend | None | Unset): Default: `nccl` on GPUs, `gloo` on CPUs.
        data (DataSource | None | Unset): Default: synthetic data.
        drive_as_scratch (bool | None | Unset): Make the node's largest pooled drive its scratch space. A blank one is
            formatted; one that holds anything else is refused.
        cold_reads (bool | None | Unset): Read every image from storage, as if the data were too large to cache.
        decode_on (Decoder | None | Unset): What decodes JPEG files. Default: `gpu` where that works, and else `cpu`.
        largest_mib (int | None | Unset): For `allreduce`: the largest message.
        file_mib (int | None | Unset): For `storage`: the size of its scratch file.
        seconds (float | None | Unset): For `storage`: how long to read in each pattern.
        burn_in_seconds (int | None | Unset): For `check`: how long to keep the GPUs under load afterwards.
    """

    workload: None | Unset | Workload = UNSET
    preset: None | Preset | Unset = UNSET
    model_size: ModelSize | None | Unset = UNSET
    batch_size: int | Literal["max"] | None | Unset = UNSET
    steps: int | None | Unset = UNSET
    warmup_steps: int | None | Unset = UNSET
    precision: None | Precision | Unset = UNSET
    fast: bool | None | Unset = UNSET
    learning_rate: float | None | Unset = UNSET
    learning_rate_warmup: int | None | Unset = UNSET
    seed: int | None | Unset = UNSET
    memory_limit_gib: float | None | Unset = UNSET
    mode: Mode | None | Unset = UNSET
    target_loss: float | None | Unset = UNSET
    validate_every: int | None | Unset = UNSET
    patience: int | None | Unset = UNSET
    strategy: None | Strategy | Unset = UNSET
    backend: Backend | None | Unset = UNSET
    data: DataSource | None | Unset = UNSET
    drive_as_scratch: bool | None | Unset = UNSET
    cold_reads: bool | None | Unset = UNSET
    decode_on: Decoder | None | Unset = UNSET
    largest_mib: int | None | Unset = UNSET
    file_mib: int | None | Unset = UNSET
    seconds: float | None | Unset = UNSET
    burn_in_seconds: int | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.data_source import DataSource  # noqa: PLC0415

        workload: None | str | Unset
        if isinstance(self.workload, Unset):
            workload = UNSET
        elif isinstance(self.workload, str):
            workload = self.workload
        else:
            workload = self.workload

        preset: None | str | Unset
        if isinstance(self.preset, Unset):
            preset = UNSET
        elif isinstance(self.preset, str):
            preset = self.preset
        else:
            preset = self.preset

        model_size: None | str | Unset
        if isinstance(self.model_size, Unset):
            model_size = UNSET
        elif isinstance(self.model_size, str):
            model_size = self.model_size
        else:
            model_size = self.model_size

        batch_size: int | Literal["max"] | None | Unset
        if isinstance(self.batch_size, Unset):
            batch_size = UNSET
        else:
            batch_size = self.batch_size

        steps: int | None | Unset
        if isinstance(self.steps, Unset):
            steps = UNSET
        else:
            steps = self.steps

        warmup_steps: int | None | Unset
        if isinstance(self.warmup_steps, Unset):
            warmup_steps = UNSET
        else:
            warmup_steps = self.warmup_steps

        precision: None | str | Unset
        if isinstance(self.precision, Unset):
            precision = UNSET
        elif isinstance(self.precision, str):
            precision = self.precision
        else:
            precision = self.precision

        fast: bool | None | Unset
        if isinstance(self.fast, Unset):
            fast = UNSET
        else:
            fast = self.fast

        learning_rate: float | None | Unset
        if isinstance(self.learning_rate, Unset):
            learning_rate = UNSET
        else:
            learning_rate = self.learning_rate

        learning_rate_warmup: int | None | Unset
        if isinstance(self.learning_rate_warmup, Unset):
            learning_rate_warmup = UNSET
        else:
            learning_rate_warmup = self.learning_rate_warmup

        seed: int | None | Unset
        if isinstance(self.seed, Unset):
            seed = UNSET
        else:
            seed = self.seed

        memory_limit_gib: float | None | Unset
        if isinstance(self.memory_limit_gib, Unset):
            memory_limit_gib = UNSET
        else:
            memory_limit_gib = self.memory_limit_gib

        mode: None | str | Unset
        if isinstance(self.mode, Unset):
            mode = UNSET
        elif isinstance(self.mode, str):
            mode = self.mode
        else:
            mode = self.mode

        target_loss: float | None | Unset
        if isinstance(self.target_loss, Unset):
            target_loss = UNSET
        else:
            target_loss = self.target_loss

        validate_every: int | None | Unset
        if isinstance(self.validate_every, Unset):
            validate_every = UNSET
        else:
            validate_every = self.validate_every

        patience: int | None | Unset
        if isinstance(self.patience, Unset):
            patience = UNSET
        else:
            patience = self.patience

        strategy: None | str | Unset
        if isinstance(self.strategy, Unset):
            strategy = UNSET
        elif isinstance(self.strategy, str):
            strategy = self.strategy
        else:
            strategy = self.strategy

        backend: None | str | Unset
        if isinstance(self.backend, Unset):
            backend = UNSET
        elif isinstance(self.backend, str):
            backend = self.backend
        else:
            backend = self.backend

        data: dict[str, Any] | None | Unset
        if isinstance(self.data, Unset):
            data = UNSET
        elif isinstance(self.data, DataSource):
            data = self.data.to_dict()
        else:
            data = self.data

        drive_as_scratch: bool | None | Unset
        if isinstance(self.drive_as_scratch, Unset):
            drive_as_scratch = UNSET
        else:
            drive_as_scratch = self.drive_as_scratch

        cold_reads: bool | None | Unset
        if isinstance(self.cold_reads, Unset):
            cold_reads = UNSET
        else:
            cold_reads = self.cold_reads

        decode_on: None | str | Unset
        if isinstance(self.decode_on, Unset):
            decode_on = UNSET
        elif isinstance(self.decode_on, str):
            decode_on = self.decode_on
        else:
            decode_on = self.decode_on

        largest_mib: int | None | Unset
        if isinstance(self.largest_mib, Unset):
            largest_mib = UNSET
        else:
            largest_mib = self.largest_mib

        file_mib: int | None | Unset
        if isinstance(self.file_mib, Unset):
            file_mib = UNSET
        else:
            file_mib = self.file_mib

        seconds: float | None | Unset
        if isinstance(self.seconds, Unset):
            seconds = UNSET
        else:
            seconds = self.seconds

        burn_in_seconds: int | None | Unset
        if isinstance(self.burn_in_seconds, Unset):
            burn_in_seconds = UNSET
        else:
            burn_in_seconds = self.burn_in_seconds

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if workload is not UNSET:
            field_dict["workload"] = workload
        if preset is not UNSET:
            field_dict["preset"] = preset
        if model_size is not UNSET:
            field_dict["model_size"] = model_size
        if batch_size is not UNSET:
            field_dict["batch_size"] = batch_size
        if steps is not UNSET:
            field_dict["steps"] = steps
        if warmup_steps is not UNSET:
            field_dict["warmup_steps"] = warmup_steps
        if precision is not UNSET:
            field_dict["precision"] = precision
        if fast is not UNSET:
            field_dict["fast"] = fast
        if learning_rate is not UNSET:
            field_dict["learning_rate"] = learning_rate
        if learning_rate_warmup is not UNSET:
            field_dict["learning_rate_warmup"] = learning_rate_warmup
        if seed is not UNSET:
            field_dict["seed"] = seed
        if memory_limit_gib is not UNSET:
            field_dict["memory_limit_gib"] = memory_limit_gib
        if mode is not UNSET:
            field_dict["mode"] = mode
        if target_loss is not UNSET:
            field_dict["target_loss"] = target_loss
        if validate_every is not UNSET:
            field_dict["validate_every"] = validate_every
        if patience is not UNSET:
            field_dict["patience"] = patience
        if strategy is not UNSET:
            field_dict["strategy"] = strategy
        if backend is not UNSET:
            field_dict["backend"] = backend
        if data is not UNSET:
            field_dict["data"] = data
        if drive_as_scratch is not UNSET:
            field_dict["drive_as_scratch"] = drive_as_scratch
        if cold_reads is not UNSET:
            field_dict["cold_reads"] = cold_reads
        if decode_on is not UNSET:
            field_dict["decode_on"] = decode_on
        if largest_mib is not UNSET:
            field_dict["largest_mib"] = largest_mib
        if file_mib is not UNSET:
            field_dict["file_mib"] = file_mib
        if seconds is not UNSET:
            field_dict["seconds"] = seconds
        if burn_in_seconds is not UNSET:
            field_dict["burn_in_seconds"] = burn_in_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.data_source import DataSource  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_workload(data: object) -> None | Unset | Workload:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                workload_type_0 = check_workload(data)

                return workload_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Unset | Workload, data)

        workload = _parse_workload(d.pop("workload", UNSET))

        def _parse_preset(data: object) -> None | Preset | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                preset_type_0 = check_preset(data)

                return preset_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Preset | Unset, data)

        preset = _parse_preset(d.pop("preset", UNSET))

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

        def _parse_batch_size(data: object) -> int | Literal["max"] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            batch_size_type_1 = cast(Literal["max"], data)
            if batch_size_type_1 != "max":
                raise ValueError(
                    f"batch_size_type_1 must match const 'max', got '{batch_size_type_1}'"
                )
            return batch_size_type_1
            return cast(int | Literal["max"] | None | Unset, data)

        batch_size = _parse_batch_size(d.pop("batch_size", UNSET))

        def _parse_steps(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        steps = _parse_steps(d.pop("steps", UNSET))

        def _parse_warmup_steps(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        warmup_steps = _parse_warmup_steps(d.pop("warmup_steps", UNSET))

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

        def _parse_fast(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        fast = _parse_fast(d.pop("fast", UNSET))

        def _parse_learning_rate(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        learning_rate = _parse_learning_rate(d.pop("learning_rate", UNSET))

        def _parse_learning_rate_warmup(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        learning_rate_warmup = _parse_learning_rate_warmup(d.pop("learning_rate_warmup", UNSET))

        def _parse_seed(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        seed = _parse_seed(d.pop("seed", UNSET))

        def _parse_memory_limit_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        memory_limit_gib = _parse_memory_limit_gib(d.pop("memory_limit_gib", UNSET))

        def _parse_mode(data: object) -> Mode | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                mode_type_0 = check_mode(data)

                return mode_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Mode | None | Unset, data)

        mode = _parse_mode(d.pop("mode", UNSET))

        def _parse_target_loss(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        target_loss = _parse_target_loss(d.pop("target_loss", UNSET))

        def _parse_validate_every(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        validate_every = _parse_validate_every(d.pop("validate_every", UNSET))

        def _parse_patience(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        patience = _parse_patience(d.pop("patience", UNSET))

        def _parse_strategy(data: object) -> None | Strategy | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                strategy_type_0 = check_strategy(data)

                return strategy_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Strategy | Unset, data)

        strategy = _parse_strategy(d.pop("strategy", UNSET))

        def _parse_backend(data: object) -> Backend | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                backend_type_0 = check_backend(data)

                return backend_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Backend | None | Unset, data)

        backend = _parse_backend(d.pop("backend", UNSET))

        def _parse_data(data: object) -> DataSource | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                data_type_0 = DataSource.from_dict(data)

                return data_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(DataSource | None | Unset, data)

        data = _parse_data(d.pop("data", UNSET))

        def _parse_drive_as_scratch(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        drive_as_scratch = _parse_drive_as_scratch(d.pop("drive_as_scratch", UNSET))

        def _parse_cold_reads(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        cold_reads = _parse_cold_reads(d.pop("cold_reads", UNSET))

        def _parse_decode_on(data: object) -> Decoder | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                decode_on_type_0 = check_decoder(data)

                return decode_on_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Decoder | None | Unset, data)

        decode_on = _parse_decode_on(d.pop("decode_on", UNSET))

        def _parse_largest_mib(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        largest_mib = _parse_largest_mib(d.pop("largest_mib", UNSET))

        def _parse_file_mib(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        file_mib = _parse_file_mib(d.pop("file_mib", UNSET))

        def _parse_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        seconds = _parse_seconds(d.pop("seconds", UNSET))

        def _parse_burn_in_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        burn_in_seconds = _parse_burn_in_seconds(d.pop("burn_in_seconds", UNSET))

        job_template = cls(
            workload=workload,
            preset=preset,
            model_size=model_size,
            batch_size=batch_size,
            steps=steps,
            warmup_steps=warmup_steps,
            precision=precision,
            fast=fast,
            learning_rate=learning_rate,
            learning_rate_warmup=learning_rate_warmup,
            seed=seed,
            memory_limit_gib=memory_limit_gib,
            mode=mode,
            target_loss=target_loss,
            validate_every=validate_every,
            patience=patience,
            strategy=strategy,
            backend=backend,
            data=data,
            drive_as_scratch=drive_as_scratch,
            cold_reads=cold_reads,
            decode_on=decode_on,
            largest_mib=largest_mib,
            file_mib=file_mib,
            seconds=seconds,
            burn_in_seconds=burn_in_seconds,
        )

        return job_template
