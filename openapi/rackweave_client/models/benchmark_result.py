from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.basis import Basis, check_basis
from ..models.bottleneck import Bottleneck, check_bottleneck
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.benchmark_result_dataset import BenchmarkResultDataset
    from ..models.benchmark_result_settings import BenchmarkResultSettings
    from ..models.check_report import CheckReport
    from ..models.composition import Composition
    from ..models.curve_point import CurvePoint
    from ..models.gpu_reading import GpuReading
    from ..models.hardware import Hardware
    from ..models.host_load import HostLoad
    from ..models.message_rate import MessageRate
    from ..models.network_interface import NetworkInterface
    from ..models.peer_rate import PeerRate
    from ..models.peer_reading import PeerReading
    from ..models.percentiles import Percentiles
    from ..models.predicted_rate import PredictedRate
    from ..models.read_rate import ReadRate
    from ..models.straggler import Straggler
    from ..models.time_to_loss import TimeToLoss
    from ..models.volume_used import VolumeUsed


T = TypeVar("T", bound="BenchmarkResult")


@_attrs_define
class BenchmarkResult:
    """A run's measurements, with the composition and conditions that it ran under.

    Attributes:
        rate (float): Throughput after the warm-up, over all processes.
        unit (str): `images/s`; `tokens/s` of target text without padding; `GB/s` on the bus for the largest all-reduce;
            `MB/s` of sequential reads; or `TFLOP/s` of a check's GPUs.
        first_loss (float | None): The loss of the first step, before any learning.
        last_loss (float | None): The mean loss of the last tenth of the steps.
        seconds (float): How long the timed steps took.
        settings (BenchmarkResultSettings): Every setting in force, defaults included.
        dataset (BenchmarkResultDataset): What was read, and how much was skipped.
        hardware (Hardware): The real hardware of a run. On a simulated fabric, it is not the composition's devices.
        basis (Basis):
        simulated_fabric (bool): True when the composition's devices were simulated and computed nothing.
        composition (Composition): One or more nodes, composed and released together.
        bottleneck (Bottleneck | None | Unset):
        verdict (None | str | Unset): Why that is the bottleneck.
        step_ms (None | Percentiles | Unset):
        data_wait_share (float | None | Unset): A fraction of the step time.
        communication_share (float | None | Unset): A fraction of the step time. Overlap with computing is left out.
        peak_memory_gib (float | None | Unset): The most that one process held: on its GPU, or else in RAM.
        model_flops_utilization (float | None | Unset): For `llm`: `rate` times `settings.flops_per_token`, as a
            fraction of `peak_tflops`. Null on a CPU, and on a GPU whose peak is not known.
        peak_tflops (float | None | Unset): The GPUs' dense bfloat16 peak together, whatever the precision.
        gpu_use (float | None | Unset): The mean over time and GPUs.
        gpu_watts (float | None | Unset): All GPUs together.
        cpu_cores_used (float | None | Unset): On all nodes together.
        host_load (HostLoad | None | Unset):
        read_mbytes_per_s (float | None | Unset): Of the image files that the timed steps trained on.
        startup_seconds (float | None | Unset): Building the model, compiling, and the warm-up.
        curve (list[CurvePoint] | Unset):
        time_to_loss (None | TimeToLoss | Unset):
        network (list[NetworkInterface] | Unset): One for each node.
        allreduce (list[MessageRate] | Unset):
        peers (list[PeerRate] | Unset):
        reads (list[ReadRate] | Unset):
        straggler (None | Straggler | Unset):
        gpu_readings (list[GpuReading] | Unset): For `check`.
        peer_readings (list[PeerReading] | Unset):
        peer_error (None | str | Unset): Why those are incomplete.
        notes (list[str] | Unset): Remarks, such as on a fall-back.
        volume (None | Unset | VolumeUsed): The volume that it read, if any.
        p2p_off (bool | Unset): Peer-to-peer was off, because not every host had checked it. Default: False.
        warnings (list[str] | Unset): What was wrong with its nodes at any time in the run, such as a slow link.
        check (CheckReport | None | Unset): For the workload `check`.
        predicted (None | PredictedRate | Unset): For a training run.
        no_prediction_because (None | str | Unset): Why a training run has none.
    """

    rate: float
    unit: str
    first_loss: float | None
    last_loss: float | None
    seconds: float
    settings: BenchmarkResultSettings
    dataset: BenchmarkResultDataset
    hardware: Hardware
    basis: Basis
    simulated_fabric: bool
    composition: Composition
    bottleneck: Bottleneck | None | Unset = UNSET
    verdict: None | str | Unset = UNSET
    step_ms: None | Percentiles | Unset = UNSET
    data_wait_share: float | None | Unset = UNSET
    communication_share: float | None | Unset = UNSET
    peak_memory_gib: float | None | Unset = UNSET
    model_flops_utilization: float | None | Unset = UNSET
    peak_tflops: float | None | Unset = UNSET
    gpu_use: float | None | Unset = UNSET
    gpu_watts: float | None | Unset = UNSET
    cpu_cores_used: float | None | Unset = UNSET
    host_load: HostLoad | None | Unset = UNSET
    read_mbytes_per_s: float | None | Unset = UNSET
    startup_seconds: float | None | Unset = UNSET
    curve: list[CurvePoint] | Unset = UNSET
    time_to_loss: None | TimeToLoss | Unset = UNSET
    network: list[NetworkInterface] | Unset = UNSET
    allreduce: list[MessageRate] | Unset = UNSET
    peers: list[PeerRate] | Unset = UNSET
    reads: list[ReadRate] | Unset = UNSET
    straggler: None | Straggler | Unset = UNSET
    gpu_readings: list[GpuReading] | Unset = UNSET
    peer_readings: list[PeerReading] | Unset = UNSET
    peer_error: None | str | Unset = UNSET
    notes: list[str] | Unset = UNSET
    volume: None | Unset | VolumeUsed = UNSET
    p2p_off: bool | Unset = False
    warnings: list[str] | Unset = UNSET
    check: CheckReport | None | Unset = UNSET
    predicted: None | PredictedRate | Unset = UNSET
    no_prediction_because: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.check_report import CheckReport  # noqa: PLC0415
        from ..models.host_load import HostLoad  # noqa: PLC0415
        from ..models.percentiles import Percentiles  # noqa: PLC0415
        from ..models.predicted_rate import PredictedRate  # noqa: PLC0415
        from ..models.straggler import Straggler  # noqa: PLC0415
        from ..models.time_to_loss import TimeToLoss  # noqa: PLC0415
        from ..models.volume_used import VolumeUsed  # noqa: PLC0415

        rate = self.rate

        unit = self.unit

        first_loss: float | None
        first_loss = self.first_loss

        last_loss: float | None
        last_loss = self.last_loss

        seconds = self.seconds

        settings = self.settings.to_dict()

        dataset = self.dataset.to_dict()

        hardware = self.hardware.to_dict()

        basis: str = self.basis

        simulated_fabric = self.simulated_fabric

        composition = self.composition.to_dict()

        bottleneck: None | str | Unset
        if isinstance(self.bottleneck, Unset):
            bottleneck = UNSET
        elif isinstance(self.bottleneck, str):
            bottleneck = self.bottleneck
        else:
            bottleneck = self.bottleneck

        verdict: None | str | Unset
        if isinstance(self.verdict, Unset):
            verdict = UNSET
        else:
            verdict = self.verdict

        step_ms: dict[str, Any] | None | Unset
        if isinstance(self.step_ms, Unset):
            step_ms = UNSET
        elif isinstance(self.step_ms, Percentiles):
            step_ms = self.step_ms.to_dict()
        else:
            step_ms = self.step_ms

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

        model_flops_utilization: float | None | Unset
        if isinstance(self.model_flops_utilization, Unset):
            model_flops_utilization = UNSET
        else:
            model_flops_utilization = self.model_flops_utilization

        peak_tflops: float | None | Unset
        if isinstance(self.peak_tflops, Unset):
            peak_tflops = UNSET
        else:
            peak_tflops = self.peak_tflops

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

        cpu_cores_used: float | None | Unset
        if isinstance(self.cpu_cores_used, Unset):
            cpu_cores_used = UNSET
        else:
            cpu_cores_used = self.cpu_cores_used

        host_load: dict[str, Any] | None | Unset
        if isinstance(self.host_load, Unset):
            host_load = UNSET
        elif isinstance(self.host_load, HostLoad):
            host_load = self.host_load.to_dict()
        else:
            host_load = self.host_load

        read_mbytes_per_s: float | None | Unset
        if isinstance(self.read_mbytes_per_s, Unset):
            read_mbytes_per_s = UNSET
        else:
            read_mbytes_per_s = self.read_mbytes_per_s

        startup_seconds: float | None | Unset
        if isinstance(self.startup_seconds, Unset):
            startup_seconds = UNSET
        else:
            startup_seconds = self.startup_seconds

        curve: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.curve, Unset):
            curve = []
            for curve_item_data in self.curve:
                curve_item = curve_item_data.to_dict()
                curve.append(curve_item)

        time_to_loss: dict[str, Any] | None | Unset
        if isinstance(self.time_to_loss, Unset):
            time_to_loss = UNSET
        elif isinstance(self.time_to_loss, TimeToLoss):
            time_to_loss = self.time_to_loss.to_dict()
        else:
            time_to_loss = self.time_to_loss

        network: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.network, Unset):
            network = []
            for network_item_data in self.network:
                network_item = network_item_data.to_dict()
                network.append(network_item)

        allreduce: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.allreduce, Unset):
            allreduce = []
            for allreduce_item_data in self.allreduce:
                allreduce_item = allreduce_item_data.to_dict()
                allreduce.append(allreduce_item)

        peers: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.peers, Unset):
            peers = []
            for peers_item_data in self.peers:
                peers_item = peers_item_data.to_dict()
                peers.append(peers_item)

        reads: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.reads, Unset):
            reads = []
            for reads_item_data in self.reads:
                reads_item = reads_item_data.to_dict()
                reads.append(reads_item)

        straggler: dict[str, Any] | None | Unset
        if isinstance(self.straggler, Unset):
            straggler = UNSET
        elif isinstance(self.straggler, Straggler):
            straggler = self.straggler.to_dict()
        else:
            straggler = self.straggler

        gpu_readings: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.gpu_readings, Unset):
            gpu_readings = []
            for gpu_readings_item_data in self.gpu_readings:
                gpu_readings_item = gpu_readings_item_data.to_dict()
                gpu_readings.append(gpu_readings_item)

        peer_readings: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.peer_readings, Unset):
            peer_readings = []
            for peer_readings_item_data in self.peer_readings:
                peer_readings_item = peer_readings_item_data.to_dict()
                peer_readings.append(peer_readings_item)

        peer_error: None | str | Unset
        if isinstance(self.peer_error, Unset):
            peer_error = UNSET
        else:
            peer_error = self.peer_error

        notes: list[str] | Unset = UNSET
        if not isinstance(self.notes, Unset):
            notes = self.notes

        volume: dict[str, Any] | None | Unset
        if isinstance(self.volume, Unset):
            volume = UNSET
        elif isinstance(self.volume, VolumeUsed):
            volume = self.volume.to_dict()
        else:
            volume = self.volume

        p2p_off = self.p2p_off

        warnings: list[str] | Unset = UNSET
        if not isinstance(self.warnings, Unset):
            warnings = self.warnings

        check: dict[str, Any] | None | Unset
        if isinstance(self.check, Unset):
            check = UNSET
        elif isinstance(self.check, CheckReport):
            check = self.check.to_dict()
        else:
            check = self.check

        predicted: dict[str, Any] | None | Unset
        if isinstance(self.predicted, Unset):
            predicted = UNSET
        elif isinstance(self.predicted, PredictedRate):
            predicted = self.predicted.to_dict()
        else:
            predicted = self.predicted

        no_prediction_because: None | str | Unset
        if isinstance(self.no_prediction_because, Unset):
            no_prediction_because = UNSET
        else:
            no_prediction_because = self.no_prediction_because

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "rate": rate,
                "unit": unit,
                "first_loss": first_loss,
                "last_loss": last_loss,
                "seconds": seconds,
                "settings": settings,
                "dataset": dataset,
                "hardware": hardware,
                "basis": basis,
                "simulated_fabric": simulated_fabric,
                "composition": composition,
            }
        )
        if bottleneck is not UNSET:
            field_dict["bottleneck"] = bottleneck
        if verdict is not UNSET:
            field_dict["verdict"] = verdict
        if step_ms is not UNSET:
            field_dict["step_ms"] = step_ms
        if data_wait_share is not UNSET:
            field_dict["data_wait_share"] = data_wait_share
        if communication_share is not UNSET:
            field_dict["communication_share"] = communication_share
        if peak_memory_gib is not UNSET:
            field_dict["peak_memory_gib"] = peak_memory_gib
        if model_flops_utilization is not UNSET:
            field_dict["model_flops_utilization"] = model_flops_utilization
        if peak_tflops is not UNSET:
            field_dict["peak_tflops"] = peak_tflops
        if gpu_use is not UNSET:
            field_dict["gpu_use"] = gpu_use
        if gpu_watts is not UNSET:
            field_dict["gpu_watts"] = gpu_watts
        if cpu_cores_used is not UNSET:
            field_dict["cpu_cores_used"] = cpu_cores_used
        if host_load is not UNSET:
            field_dict["host_load"] = host_load
        if read_mbytes_per_s is not UNSET:
            field_dict["read_mbytes_per_s"] = read_mbytes_per_s
        if startup_seconds is not UNSET:
            field_dict["startup_seconds"] = startup_seconds
        if curve is not UNSET:
            field_dict["curve"] = curve
        if time_to_loss is not UNSET:
            field_dict["time_to_loss"] = time_to_loss
        if network is not UNSET:
            field_dict["network"] = network
        if allreduce is not UNSET:
            field_dict["allreduce"] = allreduce
        if peers is not UNSET:
            field_dict["peers"] = peers
        if reads is not UNSET:
            field_dict["reads"] = reads
        if straggler is not UNSET:
            field_dict["straggler"] = straggler
        if gpu_readings is not UNSET:
            field_dict["gpu_readings"] = gpu_readings
        if peer_readings is not UNSET:
            field_dict["peer_readings"] = peer_readings
        if peer_error is not UNSET:
            field_dict["peer_error"] = peer_error
        if notes is not UNSET:
            field_dict["notes"] = notes
        if volume is not UNSET:
            field_dict["volume"] = volume
        if p2p_off is not UNSET:
            field_dict["p2p_off"] = p2p_off
        if warnings is not UNSET:
            field_dict["warnings"] = warnings
        if check is not UNSET:
            field_dict["check"] = check
        if predicted is not UNSET:
            field_dict["predicted"] = predicted
        if no_prediction_because is not UNSET:
            field_dict["no_prediction_because"] = no_prediction_because

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.benchmark_result_dataset import BenchmarkResultDataset  # noqa: PLC0415
        from ..models.benchmark_result_settings import BenchmarkResultSettings  # noqa: PLC0415
        from ..models.check_report import CheckReport  # noqa: PLC0415
        from ..models.composition import Composition  # noqa: PLC0415
        from ..models.curve_point import CurvePoint  # noqa: PLC0415
        from ..models.gpu_reading import GpuReading  # noqa: PLC0415
        from ..models.hardware import Hardware  # noqa: PLC0415
        from ..models.host_load import HostLoad  # noqa: PLC0415
        from ..models.message_rate import MessageRate  # noqa: PLC0415
        from ..models.network_interface import NetworkInterface  # noqa: PLC0415
        from ..models.peer_rate import PeerRate  # noqa: PLC0415
        from ..models.peer_reading import PeerReading  # noqa: PLC0415
        from ..models.percentiles import Percentiles  # noqa: PLC0415
        from ..models.predicted_rate import PredictedRate  # noqa: PLC0415
        from ..models.read_rate import ReadRate  # noqa: PLC0415
        from ..models.straggler import Straggler  # noqa: PLC0415
        from ..models.time_to_loss import TimeToLoss  # noqa: PLC0415
        from ..models.volume_used import VolumeUsed  # noqa: PLC0415

        d = dict(src_dict)
        rate = d.pop("rate")

        unit = d.pop("unit")

        def _parse_first_loss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        first_loss = _parse_first_loss(d.pop("first_loss"))

        def _parse_last_loss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        last_loss = _parse_last_loss(d.pop("last_loss"))

        seconds = d.pop("seconds")

        settings = BenchmarkResultSettings.from_dict(d.pop("settings"))

        dataset = BenchmarkResultDataset.from_dict(d.pop("dataset"))

        hardware = Hardware.from_dict(d.pop("hardware"))

        basis = check_basis(d.pop("basis"))

        simulated_fabric = d.pop("simulated_fabric")

        composition = Composition.from_dict(d.pop("composition"))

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

        def _parse_verdict(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        verdict = _parse_verdict(d.pop("verdict", UNSET))

        def _parse_step_ms(data: object) -> None | Percentiles | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                step_ms_type_0 = Percentiles.from_dict(data)

                return step_ms_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Percentiles | Unset, data)

        step_ms = _parse_step_ms(d.pop("step_ms", UNSET))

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

        def _parse_model_flops_utilization(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        model_flops_utilization = _parse_model_flops_utilization(
            d.pop("model_flops_utilization", UNSET)
        )

        def _parse_peak_tflops(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        peak_tflops = _parse_peak_tflops(d.pop("peak_tflops", UNSET))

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

        def _parse_cpu_cores_used(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        cpu_cores_used = _parse_cpu_cores_used(d.pop("cpu_cores_used", UNSET))

        def _parse_host_load(data: object) -> HostLoad | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                host_load_type_0 = HostLoad.from_dict(data)

                return host_load_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(HostLoad | None | Unset, data)

        host_load = _parse_host_load(d.pop("host_load", UNSET))

        def _parse_read_mbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        read_mbytes_per_s = _parse_read_mbytes_per_s(d.pop("read_mbytes_per_s", UNSET))

        def _parse_startup_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        startup_seconds = _parse_startup_seconds(d.pop("startup_seconds", UNSET))

        _curve = d.pop("curve", UNSET)
        curve: list[CurvePoint] | Unset = UNSET
        if _curve is not UNSET:
            curve = []
            for curve_item_data in _curve:
                curve_item = CurvePoint.from_dict(curve_item_data)

                curve.append(curve_item)

        def _parse_time_to_loss(data: object) -> None | TimeToLoss | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                time_to_loss_type_0 = TimeToLoss.from_dict(data)

                return time_to_loss_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | TimeToLoss | Unset, data)

        time_to_loss = _parse_time_to_loss(d.pop("time_to_loss", UNSET))

        _network = d.pop("network", UNSET)
        network: list[NetworkInterface] | Unset = UNSET
        if _network is not UNSET:
            network = []
            for network_item_data in _network:
                network_item = NetworkInterface.from_dict(network_item_data)

                network.append(network_item)

        _allreduce = d.pop("allreduce", UNSET)
        allreduce: list[MessageRate] | Unset = UNSET
        if _allreduce is not UNSET:
            allreduce = []
            for allreduce_item_data in _allreduce:
                allreduce_item = MessageRate.from_dict(allreduce_item_data)

                allreduce.append(allreduce_item)

        _peers = d.pop("peers", UNSET)
        peers: list[PeerRate] | Unset = UNSET
        if _peers is not UNSET:
            peers = []
            for peers_item_data in _peers:
                peers_item = PeerRate.from_dict(peers_item_data)

                peers.append(peers_item)

        _reads = d.pop("reads", UNSET)
        reads: list[ReadRate] | Unset = UNSET
        if _reads is not UNSET:
            reads = []
            for reads_item_data in _reads:
                reads_item = ReadRate.from_dict(reads_item_data)

                reads.append(reads_item)

        def _parse_straggler(data: object) -> None | Straggler | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                straggler_type_0 = Straggler.from_dict(data)

                return straggler_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Straggler | Unset, data)

        straggler = _parse_straggler(d.pop("straggler", UNSET))

        _gpu_readings = d.pop("gpu_readings", UNSET)
        gpu_readings: list[GpuReading] | Unset = UNSET
        if _gpu_readings is not UNSET:
            gpu_readings = []
            for gpu_readings_item_data in _gpu_readings:
                gpu_readings_item = GpuReading.from_dict(gpu_readings_item_data)

                gpu_readings.append(gpu_readings_item)

        _peer_readings = d.pop("peer_readings", UNSET)
        peer_readings: list[PeerReading] | Unset = UNSET
        if _peer_readings is not UNSET:
            peer_readings = []
            for peer_readings_item_data in _peer_readings:
                peer_readings_item = PeerReading.from_dict(peer_readings_item_data)

                peer_readings.append(peer_readings_item)

        def _parse_peer_error(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        peer_error = _parse_peer_error(d.pop("peer_error", UNSET))

        notes = cast(list[str], d.pop("notes", UNSET))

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

        p2p_off = d.pop("p2p_off", UNSET)

        warnings = cast(list[str], d.pop("warnings", UNSET))

        def _parse_check(data: object) -> CheckReport | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                check_type_0 = CheckReport.from_dict(data)

                return check_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(CheckReport | None | Unset, data)

        check = _parse_check(d.pop("check", UNSET))

        def _parse_predicted(data: object) -> None | PredictedRate | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                predicted_type_0 = PredictedRate.from_dict(data)

                return predicted_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | PredictedRate | Unset, data)

        predicted = _parse_predicted(d.pop("predicted", UNSET))

        def _parse_no_prediction_because(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        no_prediction_because = _parse_no_prediction_because(d.pop("no_prediction_because", UNSET))

        benchmark_result = cls(
            rate=rate,
            unit=unit,
            first_loss=first_loss,
            last_loss=last_loss,
            seconds=seconds,
            settings=settings,
            dataset=dataset,
            hardware=hardware,
            basis=basis,
            simulated_fabric=simulated_fabric,
            composition=composition,
            bottleneck=bottleneck,
            verdict=verdict,
            step_ms=step_ms,
            data_wait_share=data_wait_share,
            communication_share=communication_share,
            peak_memory_gib=peak_memory_gib,
            model_flops_utilization=model_flops_utilization,
            peak_tflops=peak_tflops,
            gpu_use=gpu_use,
            gpu_watts=gpu_watts,
            cpu_cores_used=cpu_cores_used,
            host_load=host_load,
            read_mbytes_per_s=read_mbytes_per_s,
            startup_seconds=startup_seconds,
            curve=curve,
            time_to_loss=time_to_loss,
            network=network,
            allreduce=allreduce,
            peers=peers,
            reads=reads,
            straggler=straggler,
            gpu_readings=gpu_readings,
            peer_readings=peer_readings,
            peer_error=peer_error,
            notes=notes,
            volume=volume,
            p2p_off=p2p_off,
            warnings=warnings,
            check=check,
            predicted=predicted,
            no_prediction_because=no_prediction_because,
        )

        benchmark_result.additional_properties = d
        return benchmark_result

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
