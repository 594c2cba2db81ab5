from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.model_size import ModelSize, check_model_size
from ..models.network_kind import NetworkKind, check_network_kind
from ..models.precision import Precision, check_precision
from ..models.strategy import Strategy, check_strategy
from ..models.training_workload import TrainingWorkload, check_training_workload
from ..types import UNSET, Unset

T = TypeVar("T", bound="TrainingSpec")


@_attrs_define
class TrainingSpec:
    """Training to estimate on known nodes. A hardware field overrides the stored topology.

    Attributes:
        workload (TrainingWorkload):
        batch_size (int): For each GPU: images, or target tokens.
        precision (Precision | Unset):
        strategy (Strategy | Unset):
        single_gpu_rate (float | None | Unset): Images or tokens a second on one GPU. Default: a measured run's.
        gpu_model (None | str | Unset): Whose measured runs to start from, such as `H200`.
        sample_bytes (int | None | Unset): Read from storage for each image or token.
        model_size (ModelSize | None | Unset): For `llm`. Default: `1b`.
        gpu_link_gbytes_per_s (float | None | Unset): One GPU's link to the others, one way.
        nvlink (bool | None | Unset): Whether that link is NVLink, which passes by PCIe and sockets.
        p2p (bool | None | Unset): Whether GPUs reach each other without host memory.
        gpus_per_chassis (int | None | Unset): The most of a node's GPUs in one expansion chassis.
        uplink_gbytes_per_s (float | None | Unset): Out of one chassis.
        gpus_per_socket (int | None | Unset): The most of a node's GPUs under one CPU socket.
        host_link_gbytes_per_s (float | None | Unset): Between one CPU socket and all the GPUs under it.
        network_gbits_per_s (float | None | Unset): One node's link to the others.
        network_kind (NetworkKind | None | Unset): `rdma` for InfiniBand, Omni-Path and RoCE.
        nodes_per_edge_switch (int | None | Unset): The most of the nodes under one network switch.
        blocking_factor (float | None | Unset): 8 if the edge switches' uplinks are oversubscribed 8:1.
        storage_gbytes_per_s (float | None | Unset): How fast one node reads the training data.
        shared_storage_gbytes_per_s (float | None | Unset): How fast all nodes together read it from shared storage.
        decode_rate (float | None | Unset): Images or tokens a second that one node's CPUs prepare.
    """

    workload: TrainingWorkload
    batch_size: int
    precision: Precision | Unset = UNSET
    strategy: Strategy | Unset = UNSET
    single_gpu_rate: float | None | Unset = UNSET
    gpu_model: None | str | Unset = UNSET
    sample_bytes: int | None | Unset = UNSET
    model_size: ModelSize | None | Unset = UNSET
    gpu_link_gbytes_per_s: float | None | Unset = UNSET
    nvlink: bool | None | Unset = UNSET
    p2p: bool | None | Unset = UNSET
    gpus_per_chassis: int | None | Unset = UNSET
    uplink_gbytes_per_s: float | None | Unset = UNSET
    gpus_per_socket: int | None | Unset = UNSET
    host_link_gbytes_per_s: float | None | Unset = UNSET
    network_gbits_per_s: float | None | Unset = UNSET
    network_kind: NetworkKind | None | Unset = UNSET
    nodes_per_edge_switch: int | None | Unset = UNSET
    blocking_factor: float | None | Unset = UNSET
    storage_gbytes_per_s: float | None | Unset = UNSET
    shared_storage_gbytes_per_s: float | None | Unset = UNSET
    decode_rate: float | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        workload: str = self.workload

        batch_size = self.batch_size

        precision: str | Unset = UNSET
        if not isinstance(self.precision, Unset):
            precision = self.precision

        strategy: str | Unset = UNSET
        if not isinstance(self.strategy, Unset):
            strategy = self.strategy

        single_gpu_rate: float | None | Unset
        if isinstance(self.single_gpu_rate, Unset):
            single_gpu_rate = UNSET
        else:
            single_gpu_rate = self.single_gpu_rate

        gpu_model: None | str | Unset
        if isinstance(self.gpu_model, Unset):
            gpu_model = UNSET
        else:
            gpu_model = self.gpu_model

        sample_bytes: int | None | Unset
        if isinstance(self.sample_bytes, Unset):
            sample_bytes = UNSET
        else:
            sample_bytes = self.sample_bytes

        model_size: None | str | Unset
        if isinstance(self.model_size, Unset):
            model_size = UNSET
        elif isinstance(self.model_size, str):
            model_size = self.model_size
        else:
            model_size = self.model_size

        gpu_link_gbytes_per_s: float | None | Unset
        if isinstance(self.gpu_link_gbytes_per_s, Unset):
            gpu_link_gbytes_per_s = UNSET
        else:
            gpu_link_gbytes_per_s = self.gpu_link_gbytes_per_s

        nvlink: bool | None | Unset
        if isinstance(self.nvlink, Unset):
            nvlink = UNSET
        else:
            nvlink = self.nvlink

        p2p: bool | None | Unset
        if isinstance(self.p2p, Unset):
            p2p = UNSET
        else:
            p2p = self.p2p

        gpus_per_chassis: int | None | Unset
        if isinstance(self.gpus_per_chassis, Unset):
            gpus_per_chassis = UNSET
        else:
            gpus_per_chassis = self.gpus_per_chassis

        uplink_gbytes_per_s: float | None | Unset
        if isinstance(self.uplink_gbytes_per_s, Unset):
            uplink_gbytes_per_s = UNSET
        else:
            uplink_gbytes_per_s = self.uplink_gbytes_per_s

        gpus_per_socket: int | None | Unset
        if isinstance(self.gpus_per_socket, Unset):
            gpus_per_socket = UNSET
        else:
            gpus_per_socket = self.gpus_per_socket

        host_link_gbytes_per_s: float | None | Unset
        if isinstance(self.host_link_gbytes_per_s, Unset):
            host_link_gbytes_per_s = UNSET
        else:
            host_link_gbytes_per_s = self.host_link_gbytes_per_s

        network_gbits_per_s: float | None | Unset
        if isinstance(self.network_gbits_per_s, Unset):
            network_gbits_per_s = UNSET
        else:
            network_gbits_per_s = self.network_gbits_per_s

        network_kind: None | str | Unset
        if isinstance(self.network_kind, Unset):
            network_kind = UNSET
        elif isinstance(self.network_kind, str):
            network_kind = self.network_kind
        else:
            network_kind = self.network_kind

        nodes_per_edge_switch: int | None | Unset
        if isinstance(self.nodes_per_edge_switch, Unset):
            nodes_per_edge_switch = UNSET
        else:
            nodes_per_edge_switch = self.nodes_per_edge_switch

        blocking_factor: float | None | Unset
        if isinstance(self.blocking_factor, Unset):
            blocking_factor = UNSET
        else:
            blocking_factor = self.blocking_factor

        storage_gbytes_per_s: float | None | Unset
        if isinstance(self.storage_gbytes_per_s, Unset):
            storage_gbytes_per_s = UNSET
        else:
            storage_gbytes_per_s = self.storage_gbytes_per_s

        shared_storage_gbytes_per_s: float | None | Unset
        if isinstance(self.shared_storage_gbytes_per_s, Unset):
            shared_storage_gbytes_per_s = UNSET
        else:
            shared_storage_gbytes_per_s = self.shared_storage_gbytes_per_s

        decode_rate: float | None | Unset
        if isinstance(self.decode_rate, Unset):
            decode_rate = UNSET
        else:
            decode_rate = self.decode_rate

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "workload": workload,
                "batch_size": batch_size,
            }
        )
        if precision is not UNSET:
            field_dict["precision"] = precision
        if strategy is not UNSET:
            field_dict["strategy"] = strategy
        if single_gpu_rate is not UNSET:
            field_dict["single_gpu_rate"] = single_gpu_rate
        if gpu_model is not UNSET:
            field_dict["gpu_model"] = gpu_model
        if sample_bytes is not UNSET:
            field_dict["sample_bytes"] = sample_bytes
        if model_size is not UNSET:
            field_dict["model_size"] = model_size
        if gpu_link_gbytes_per_s is not UNSET:
            field_dict["gpu_link_gbytes_per_s"] = gpu_link_gbytes_per_s
        if nvlink is not UNSET:
            field_dict["nvlink"] = nvlink
        if p2p is not UNSET:
            field_dict["p2p"] = p2p
        if gpus_per_chassis is not UNSET:
            field_dict["gpus_per_chassis"] = gpus_per_chassis
        if uplink_gbytes_per_s is not UNSET:
            field_dict["uplink_gbytes_per_s"] = uplink_gbytes_per_s
        if gpus_per_socket is not UNSET:
            field_dict["gpus_per_socket"] = gpus_per_socket
        if host_link_gbytes_per_s is not UNSET:
            field_dict["host_link_gbytes_per_s"] = host_link_gbytes_per_s
        if network_gbits_per_s is not UNSET:
            field_dict["network_gbits_per_s"] = network_gbits_per_s
        if network_kind is not UNSET:
            field_dict["network_kind"] = network_kind
        if nodes_per_edge_switch is not UNSET:
            field_dict["nodes_per_edge_switch"] = nodes_per_edge_switch
        if blocking_factor is not UNSET:
            field_dict["blocking_factor"] = blocking_factor
        if storage_gbytes_per_s is not UNSET:
            field_dict["storage_gbytes_per_s"] = storage_gbytes_per_s
        if shared_storage_gbytes_per_s is not UNSET:
            field_dict["shared_storage_gbytes_per_s"] = shared_storage_gbytes_per_s
        if decode_rate is not UNSET:
            field_dict["decode_rate"] = decode_rate

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        workload = check_training_workload(d.pop("workload"))

        batch_size = d.pop("batch_size")

        _precision = d.pop("precision", UNSET)
        precision: Precision | Unset
        if isinstance(_precision, Unset):
            precision = UNSET
        else:
            precision = check_precision(_precision)

        _strategy = d.pop("strategy", UNSET)
        strategy: Strategy | Unset
        if isinstance(_strategy, Unset):
            strategy = UNSET
        else:
            strategy = check_strategy(_strategy)

        def _parse_single_gpu_rate(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        single_gpu_rate = _parse_single_gpu_rate(d.pop("single_gpu_rate", UNSET))

        def _parse_gpu_model(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        gpu_model = _parse_gpu_model(d.pop("gpu_model", UNSET))

        def _parse_sample_bytes(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        sample_bytes = _parse_sample_bytes(d.pop("sample_bytes", UNSET))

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

        def _parse_gpu_link_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        gpu_link_gbytes_per_s = _parse_gpu_link_gbytes_per_s(d.pop("gpu_link_gbytes_per_s", UNSET))

        def _parse_nvlink(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        nvlink = _parse_nvlink(d.pop("nvlink", UNSET))

        def _parse_p2p(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        p2p = _parse_p2p(d.pop("p2p", UNSET))

        def _parse_gpus_per_chassis(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        gpus_per_chassis = _parse_gpus_per_chassis(d.pop("gpus_per_chassis", UNSET))

        def _parse_uplink_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        uplink_gbytes_per_s = _parse_uplink_gbytes_per_s(d.pop("uplink_gbytes_per_s", UNSET))

        def _parse_gpus_per_socket(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        gpus_per_socket = _parse_gpus_per_socket(d.pop("gpus_per_socket", UNSET))

        def _parse_host_link_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        host_link_gbytes_per_s = _parse_host_link_gbytes_per_s(
            d.pop("host_link_gbytes_per_s", UNSET)
        )

        def _parse_network_gbits_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        network_gbits_per_s = _parse_network_gbits_per_s(d.pop("network_gbits_per_s", UNSET))

        def _parse_network_kind(data: object) -> NetworkKind | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                network_kind_type_0 = check_network_kind(data)

                return network_kind_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(NetworkKind | None | Unset, data)

        network_kind = _parse_network_kind(d.pop("network_kind", UNSET))

        def _parse_nodes_per_edge_switch(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        nodes_per_edge_switch = _parse_nodes_per_edge_switch(d.pop("nodes_per_edge_switch", UNSET))

        def _parse_blocking_factor(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        blocking_factor = _parse_blocking_factor(d.pop("blocking_factor", UNSET))

        def _parse_storage_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        storage_gbytes_per_s = _parse_storage_gbytes_per_s(d.pop("storage_gbytes_per_s", UNSET))

        def _parse_shared_storage_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        shared_storage_gbytes_per_s = _parse_shared_storage_gbytes_per_s(
            d.pop("shared_storage_gbytes_per_s", UNSET)
        )

        def _parse_decode_rate(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        decode_rate = _parse_decode_rate(d.pop("decode_rate", UNSET))

        training_spec = cls(
            workload=workload,
            batch_size=batch_size,
            precision=precision,
            strategy=strategy,
            single_gpu_rate=single_gpu_rate,
            gpu_model=gpu_model,
            sample_bytes=sample_bytes,
            model_size=model_size,
            gpu_link_gbytes_per_s=gpu_link_gbytes_per_s,
            nvlink=nvlink,
            p2p=p2p,
            gpus_per_chassis=gpus_per_chassis,
            uplink_gbytes_per_s=uplink_gbytes_per_s,
            gpus_per_socket=gpus_per_socket,
            host_link_gbytes_per_s=host_link_gbytes_per_s,
            network_gbits_per_s=network_gbits_per_s,
            network_kind=network_kind,
            nodes_per_edge_switch=nodes_per_edge_switch,
            blocking_factor=blocking_factor,
            storage_gbytes_per_s=storage_gbytes_per_s,
            shared_storage_gbytes_per_s=shared_storage_gbytes_per_s,
            decode_rate=decode_rate,
        )

        return training_spec
