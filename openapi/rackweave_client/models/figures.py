from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.basis import Basis, check_basis
from ..models.bottleneck import Bottleneck, check_bottleneck
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.volume_used import VolumeUsed


T = TypeVar("T", bound="Figures")


@_attrs_define
class Figures:
    """A result as one flat row, with the settings that it ran with. Null means not applicable.

    Attributes:
        basis (Basis):
        rate (float):
        unit (str):
        ran_on (str): The real hardware, in words.
        simulated_fabric (bool):
        seconds (float): How long the timed steps took, or the whole script.
        preset (None | str | Unset):
        nodes (int | None | Unset):
        processes (int | None | Unset): On each node.
        batch_size (int | None | Unset):
        precision (None | str | Unset):
        strategy (None | str | Unset):
        backend (None | str | Unset):
        p2p (bool | None | Unset):
        data (None | str | Unset): Its kind, such as `synthetic`.
        staging (None | str | Unset):
        read_from (None | str | Unset):
        staging_seconds (float | None | Unset):
        seconds_to_loss (float | None | Unset): Null if it was not reached.
        validation_loss (float | None | Unset):
        last_loss (float | None | Unset):
        data_wait_share (float | None | Unset):
        communication_share (float | None | Unset):
        peak_memory_gib (float | None | Unset):
        cpu_cores_used (float | None | Unset):
        random_reads_per_s (float | None | Unset): At the deepest queue.
        read_p50_us (float | None | Unset): Random reads, shallowest queue.
        read_p99_us (float | None | Unset):
        bottleneck (Bottleneck | None | Unset):
        data_source (None | str | Unset): Where it read, in words.
        volume (None | Unset | VolumeUsed): Read in place, or staged from.
        read_mbytes_per_s (float | None | Unset): While training.
        device_read_us (float | None | Unset): The block device's mean time.
        network_mbytes_per_s (float | None | Unset): In and out of the hosts, RDMA included.
        host_cpu_cores_used (float | None | Unset): The kernel included.
        gpu_use (float | None | Unset): The mean over time and GPUs.
        gpu_watts (float | None | Unset):
        link_mbytes_per_s (float | None | Unset): Over the GPUs' PCIe links.
        predicted_rate (float | None | Unset): Estimated before the run.
        model_size (None | str | Unset): For `llm`, such as `8b`.
        on_cpus (bool | None | Unset): It computed, and used no GPU.
    """

    basis: Basis
    rate: float
    unit: str
    ran_on: str
    simulated_fabric: bool
    seconds: float
    preset: None | str | Unset = UNSET
    nodes: int | None | Unset = UNSET
    processes: int | None | Unset = UNSET
    batch_size: int | None | Unset = UNSET
    precision: None | str | Unset = UNSET
    strategy: None | str | Unset = UNSET
    backend: None | str | Unset = UNSET
    p2p: bool | None | Unset = UNSET
    data: None | str | Unset = UNSET
    staging: None | str | Unset = UNSET
    read_from: None | str | Unset = UNSET
    staging_seconds: float | None | Unset = UNSET
    seconds_to_loss: float | None | Unset = UNSET
    validation_loss: float | None | Unset = UNSET
    last_loss: float | None | Unset = UNSET
    data_wait_share: float | None | Unset = UNSET
    communication_share: float | None | Unset = UNSET
    peak_memory_gib: float | None | Unset = UNSET
    cpu_cores_used: float | None | Unset = UNSET
    random_reads_per_s: float | None | Unset = UNSET
    read_p50_us: float | None | Unset = UNSET
    read_p99_us: float | None | Unset = UNSET
    bottleneck: Bottleneck | None | Unset = UNSET
    data_source: None | str | Unset = UNSET
    volume: None | Unset | VolumeUsed = UNSET
    read_mbytes_per_s: float | None | Unset = UNSET
    device_read_us: float | None | Unset = UNSET
    network_mbytes_per_s: float | None | Unset = UNSET
    host_cpu_cores_used: float | None | Unset = UNSET
    gpu_use: float | None | Unset = UNSET
    gpu_watts: float | None | Unset = UNSET
    link_mbytes_per_s: float | None | Unset = UNSET
    predicted_rate: float | None | Unset = UNSET
    model_size: None | str | Unset = UNSET
    on_cpus: bool | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.volume_used import VolumeUsed  # noqa: PLC0415

        basis: str = self.basis

        rate = self.rate

        unit = self.unit

        ran_on = self.ran_on

        simulated_fabric = self.simulated_fabric

        seconds = self.seconds

        preset: None | str | Unset
        if isinstance(self.preset, Unset):
            preset = UNSET
        else:
            preset = self.preset

        nodes: int | None | Unset
        if isinstance(self.nodes, Unset):
            nodes = UNSET
        else:
            nodes = self.nodes

        processes: int | None | Unset
        if isinstance(self.processes, Unset):
            processes = UNSET
        else:
            processes = self.processes

        batch_size: int | None | Unset
        if isinstance(self.batch_size, Unset):
            batch_size = UNSET
        else:
            batch_size = self.batch_size

        precision: None | str | Unset
        if isinstance(self.precision, Unset):
            precision = UNSET
        else:
            precision = self.precision

        strategy: None | str | Unset
        if isinstance(self.strategy, Unset):
            strategy = UNSET
        else:
            strategy = self.strategy

        backend: None | str | Unset
        if isinstance(self.backend, Unset):
            backend = UNSET
        else:
            backend = self.backend

        p2p: bool | None | Unset
        if isinstance(self.p2p, Unset):
            p2p = UNSET
        else:
            p2p = self.p2p

        data: None | str | Unset
        if isinstance(self.data, Unset):
            data = UNSET
        else:
            data = self.data

        staging: None | str | Unset
        if isinstance(self.staging, Unset):
            staging = UNSET
        else:
            staging = self.staging

        read_from: None | str | Unset
        if isinstance(self.read_from, Unset):
            read_from = UNSET
        else:
            read_from = self.read_from

        staging_seconds: float | None | Unset
        if isinstance(self.staging_seconds, Unset):
            staging_seconds = UNSET
        else:
            staging_seconds = self.staging_seconds

        seconds_to_loss: float | None | Unset
        if isinstance(self.seconds_to_loss, Unset):
            seconds_to_loss = UNSET
        else:
            seconds_to_loss = self.seconds_to_loss

        validation_loss: float | None | Unset
        if isinstance(self.validation_loss, Unset):
            validation_loss = UNSET
        else:
            validation_loss = self.validation_loss

        last_loss: float | None | Unset
        if isinstance(self.last_loss, Unset):
            last_loss = UNSET
        else:
            last_loss = self.last_loss

        data_wait_share: float | None | Unset
        if isinstance(self.data_wait_share, Unset):
            data_wait_share = UNSET
        else:
            data_wait_share = self.data_wait_share

        communication_share: float | None | Unset
        if isinstance(self.communication_share, Unset):
            communication_share = UNSET
        else:
            communication_share = self.communication_share

        peak_memory_gib: float | None | Unset
        if isinstance(self.peak_memory_gib, Unset):
            peak_memory_gib = UNSET
        else:
            peak_memory_gib = self.peak_memory_gib

        cpu_cores_used: float | None | Unset
        if isinstance(self.cpu_cores_used, Unset):
            cpu_cores_used = UNSET
        else:
            cpu_cores_used = self.cpu_cores_used

        random_reads_per_s: float | None | Unset
        if isinstance(self.random_reads_per_s, Unset):
            random_reads_per_s = UNSET
        else:
            random_reads_per_s = self.random_reads_per_s

        read_p50_us: float | None | Unset
        if isinstance(self.read_p50_us, Unset):
            read_p50_us = UNSET
        else:
            read_p50_us = self.read_p50_us

        read_p99_us: float | None | Unset
        if isinstance(self.read_p99_us, Unset):
            read_p99_us = UNSET
        else:
            read_p99_us = self.read_p99_us

        bottleneck: None | str | Unset
        if isinstance(self.bottleneck, Unset):
            bottleneck = UNSET
        elif isinstance(self.bottleneck, str):
            bottleneck = self.bottleneck
        else:
            bottleneck = self.bottleneck

        data_source: None | str | Unset
        if isinstance(self.data_source, Unset):
            data_source = UNSET
        else:
            data_source = self.data_source

        volume: dict[str, Any] | None | Unset
        if isinstance(self.volume, Unset):
            volume = UNSET
        elif isinstance(self.volume, VolumeUsed):
            volume = self.volume.to_dict()
        else:
            volume = self.volume

        read_mbytes_per_s: float | None | Unset
        if isinstance(self.read_mbytes_per_s, Unset):
            read_mbytes_per_s = UNSET
        else:
            read_mbytes_per_s = self.read_mbytes_per_s

        device_read_us: float | None | Unset
        if isinstance(self.device_read_us, Unset):
            device_read_us = UNSET
        else:
            device_read_us = self.device_read_us

        network_mbytes_per_s: float | None | Unset
        if isinstance(self.network_mbytes_per_s, Unset):
            network_mbytes_per_s = UNSET
        else:
            network_mbytes_per_s = self.network_mbytes_per_s

        host_cpu_cores_used: float | None | Unset
        if isinstance(self.host_cpu_cores_used, Unset):
            host_cpu_cores_used = UNSET
        else:
            host_cpu_cores_used = self.host_cpu_cores_used

        gpu_use: float | None | Unset
        if isinstance(self.gpu_use, Unset):
            gpu_use = UNSET
        else:
            gpu_use = self.gpu_use

        gpu_watts: float | None | Unset
        if isinstance(self.gpu_watts, Unset):
            gpu_watts = UNSET
        else:
            gpu_watts = self.gpu_watts

        link_mbytes_per_s: float | None | Unset
        if isinstance(self.link_mbytes_per_s, Unset):
            link_mbytes_per_s = UNSET
        else:
            link_mbytes_per_s = self.link_mbytes_per_s

        predicted_rate: float | None | Unset
        if isinstance(self.predicted_rate, Unset):
            predicted_rate = UNSET
        else:
            predicted_rate = self.predicted_rate

        model_size: None | str | Unset
        if isinstance(self.model_size, Unset):
            model_size = UNSET
        else:
            model_size = self.model_size

        on_cpus: bool | None | Unset
        if isinstance(self.on_cpus, Unset):
            on_cpus = UNSET
        else:
            on_cpus = self.on_cpus

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "basis": basis,
                "rate": rate,
                "unit": unit,
                "ran_on": ran_on,
                "simulated_fabric": simulated_fabric,
                "seconds": seconds,
            }
        )
        if preset is not UNSET:
            field_dict["preset"] = preset
        if nodes is not UNSET:
            field_dict["nodes"] = nodes
        if processes is not UNSET:
            field_dict["processes"] = processes
        if batch_size is not UNSET:
            field_dict["batch_size"] = batch_size
        if precision is not UNSET:
            field_dict["precision"] = precision
        if strategy is not UNSET:
            field_dict["strategy"] = strategy
        if backend is not UNSET:
            field_dict["backend"] = backend
        if p2p is not UNSET:
            field_dict["p2p"] = p2p
        if data is not UNSET:
            field_dict["data"] = data
        if staging is not UNSET:
            field_dict["staging"] = staging
        if read_from is not UNSET:
            field_dict["read_from"] = read_from
        if staging_seconds is not UNSET:
            field_dict["staging_seconds"] = staging_seconds
        if seconds_to_loss is not UNSET:
            field_dict["seconds_to_loss"] = seconds_to_loss
        if validation_loss is not UNSET:
            field_dict["validation_loss"] = validation_loss
        if last_loss is not UNSET:
            field_dict["last_loss"] = last_loss
        if data_wait_share is not UNSET:
            field_dict["data_wait_share"] = data_wait_share
        if communication_share is not UNSET:
            field_dict["communication_share"] = communication_share
        if peak_memory_gib is not UNSET:
            field_dict["peak_memory_gib"] = peak_memory_gib
        if cpu_cores_used is not UNSET:
            field_dict["cpu_cores_used"] = cpu_cores_used
        if random_reads_per_s is not UNSET:
            field_dict["random_reads_per_s"] = random_reads_per_s
        if read_p50_us is not UNSET:
            field_dict["read_p50_us"] = read_p50_us
        if read_p99_us is not UNSET:
            field_dict["read_p99_us"] = read_p99_us
        if bottleneck is not UNSET:
            field_dict["bottleneck"] = bottleneck
        if data_source is not UNSET:
            field_dict["data_source"] = data_source
        if volume is not UNSET:
            field_dict["volume"] = volume
        if read_mbytes_per_s is not UNSET:
            field_dict["read_mbytes_per_s"] = read_mbytes_per_s
        if device_read_us is not UNSET:
            field_dict["device_read_us"] = device_read_us
        if network_mbytes_per_s is not UNSET:
            field_dict["network_mbytes_per_s"] = network_mbytes_per_s
        if host_cpu_cores_used is not UNSET:
            field_dict["host_cpu_cores_used"] = host_cpu_cores_used
        if gpu_use is not UNSET:
            field_dict["gpu_use"] = gpu_use
        if gpu_watts is not UNSET:
            field_dict["gpu_watts"] = gpu_watts
        if link_mbytes_per_s is not UNSET:
            field_dict["link_mbytes_per_s"] = link_mbytes_per_s
        if predicted_rate is not UNSET:
            field_dict["predicted_rate"] = predicted_rate
        if model_size is not UNSET:
            field_dict["model_size"] = model_size
        if on_cpus is not UNSET:
            field_dict["on_cpus"] = on_cpus

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.volume_used import VolumeUsed  # noqa: PLC0415

        d = dict(src_dict)
        basis = check_basis(d.pop("basis"))

        rate = d.pop("rate")

        unit = d.pop("unit")

        ran_on = d.pop("ran_on")

        simulated_fabric = d.pop("simulated_fabric")

        seconds = d.pop("seconds")

        def _parse_preset(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        preset = _parse_preset(d.pop("preset", UNSET))

        def _parse_nodes(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        nodes = _parse_nodes(d.pop("nodes", UNSET))

        def _parse_processes(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        processes = _parse_processes(d.pop("processes", UNSET))

        def _parse_batch_size(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        batch_size = _parse_batch_size(d.pop("batch_size", UNSET))

        def _parse_precision(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        precision = _parse_precision(d.pop("precision", UNSET))

        def _parse_strategy(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        strategy = _parse_strategy(d.pop("strategy", UNSET))

        def _parse_backend(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        backend = _parse_backend(d.pop("backend", UNSET))

        def _parse_p2p(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        p2p = _parse_p2p(d.pop("p2p", UNSET))

        def _parse_data(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        data = _parse_data(d.pop("data", UNSET))

        def _parse_staging(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        staging = _parse_staging(d.pop("staging", UNSET))

        def _parse_read_from(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        read_from = _parse_read_from(d.pop("read_from", UNSET))

        def _parse_staging_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        staging_seconds = _parse_staging_seconds(d.pop("staging_seconds", UNSET))

        def _parse_seconds_to_loss(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        seconds_to_loss = _parse_seconds_to_loss(d.pop("seconds_to_loss", UNSET))

        def _parse_validation_loss(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        validation_loss = _parse_validation_loss(d.pop("validation_loss", UNSET))

        def _parse_last_loss(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        last_loss = _parse_last_loss(d.pop("last_loss", UNSET))

        def _parse_data_wait_share(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        data_wait_share = _parse_data_wait_share(d.pop("data_wait_share", UNSET))

        def _parse_communication_share(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        communication_share = _parse_communication_share(d.pop("communication_share", UNSET))

        def _parse_peak_memory_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        peak_memory_gib = _parse_peak_memory_gib(d.pop("peak_memory_gib", UNSET))

        def _parse_cpu_cores_used(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        cpu_cores_used = _parse_cpu_cores_used(d.pop("cpu_cores_used", UNSET))

        def _parse_random_reads_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        random_reads_per_s = _parse_random_reads_per_s(d.pop("random_reads_per_s", UNSET))

        def _parse_read_p50_us(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        read_p50_us = _parse_read_p50_us(d.pop("read_p50_us", UNSET))

        def _parse_read_p99_us(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        read_p99_us = _parse_read_p99_us(d.pop("read_p99_us", UNSET))

        def _parse_bottleneck(data: object) -> Bottleneck | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                bottleneck_type_0 = check_bottleneck(data)

                return bottleneck_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Bottleneck | None | Unset, data)

        bottleneck = _parse_bottleneck(d.pop("bottleneck", UNSET))

        def _parse_data_source(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        data_source = _parse_data_source(d.pop("data_source", UNSET))

        def _parse_volume(data: object) -> None | Unset | VolumeUsed:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                volume_type_0 = VolumeUsed.from_dict(data)

                return volume_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Unset | VolumeUsed, data)

        volume = _parse_volume(d.pop("volume", UNSET))

        def _parse_read_mbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        read_mbytes_per_s = _parse_read_mbytes_per_s(d.pop("read_mbytes_per_s", UNSET))

        def _parse_device_read_us(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        device_read_us = _parse_device_read_us(d.pop("device_read_us", UNSET))

        def _parse_network_mbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        network_mbytes_per_s = _parse_network_mbytes_per_s(d.pop("network_mbytes_per_s", UNSET))

        def _parse_host_cpu_cores_used(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        host_cpu_cores_used = _parse_host_cpu_cores_used(d.pop("host_cpu_cores_used", UNSET))

        def _parse_gpu_use(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        gpu_use = _parse_gpu_use(d.pop("gpu_use", UNSET))

        def _parse_gpu_watts(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        gpu_watts = _parse_gpu_watts(d.pop("gpu_watts", UNSET))

        def _parse_link_mbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        link_mbytes_per_s = _parse_link_mbytes_per_s(d.pop("link_mbytes_per_s", UNSET))

        def _parse_predicted_rate(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        predicted_rate = _parse_predicted_rate(d.pop("predicted_rate", UNSET))

        def _parse_model_size(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        model_size = _parse_model_size(d.pop("model_size", UNSET))

        def _parse_on_cpus(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        on_cpus = _parse_on_cpus(d.pop("on_cpus", UNSET))

        figures = cls(
            basis=basis,
            rate=rate,
            unit=unit,
            ran_on=ran_on,
            simulated_fabric=simulated_fabric,
            seconds=seconds,
            preset=preset,
            nodes=nodes,
            processes=processes,
            batch_size=batch_size,
            precision=precision,
            strategy=strategy,
            backend=backend,
            p2p=p2p,
            data=data,
            staging=staging,
            read_from=read_from,
            staging_seconds=staging_seconds,
            seconds_to_loss=seconds_to_loss,
            validation_loss=validation_loss,
            last_loss=last_loss,
            data_wait_share=data_wait_share,
            communication_share=communication_share,
            peak_memory_gib=peak_memory_gib,
            cpu_cores_used=cpu_cores_used,
            random_reads_per_s=random_reads_per_s,
            read_p50_us=read_p50_us,
            read_p99_us=read_p99_us,
            bottleneck=bottleneck,
            data_source=data_source,
            volume=volume,
            read_mbytes_per_s=read_mbytes_per_s,
            device_read_us=device_read_us,
            network_mbytes_per_s=network_mbytes_per_s,
            host_cpu_cores_used=host_cpu_cores_used,
            gpu_use=gpu_use,
            gpu_watts=gpu_watts,
            link_mbytes_per_s=link_mbytes_per_s,
            predicted_rate=predicted_rate,
            model_size=model_size,
            on_cpus=on_cpus,
        )

        figures.additional_properties = d
        return figures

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
