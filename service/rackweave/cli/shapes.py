"""The options that describe a node, and the request lines that they stand for."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any

import typer

from rackweave.cli import names
from rackweave.cli.options import given
from rackweave.domain.inventory import DeviceKind
from rackweave.domain.shapes import Affinity
from rackweave.remote import Json


class Origin(StrEnum):
    POOL = "pool"
    HOST = "host"
    ANY = "any"


_BUILT_IN = {Origin.POOL: False, Origin.HOST: True, Origin.ANY: None}
_COUNT_FLAGS = {"gpu": "gpus", "nic": "nics", "fpga": "fpgas", "memory": "memory-devices"}


def _option(*flags: str, help: str, **more: Any) -> Any:
    return typer.Option(*flags, help=help, rich_help_panel="Each node", **more)


Gpus = Annotated[int | None, _option(min=0, metavar="N", help="GPUs.")]
Nvme = Annotated[int | None, _option(min=0, metavar="N", help="NVMe drives.")]
Nics = Annotated[int | None, _option(min=0, metavar="N", help="Network cards.")]
Fpgas = Annotated[int | None, _option(min=0, metavar="N", help="FPGAs.")]
MemoryDevices = Annotated[int | None, _option(min=0, metavar="N", help="Memory devices.")]
GpuModel = Annotated[
    str | None, _option(help="As `rackweave capacity` names it.", autocompletion=names.gpu_models)
]
MinGpuMemory = Annotated[float | None, _option(metavar="GIB", help="For each GPU.")]
MinNvmeCapacity = Annotated[float | None, _option(metavar="GIB", help="For each drive.")]
Devices = Annotated[
    list[str] | None,
    _option(help="This very device, on top. Repeatable.", autocompletion=names.devices),
]
P2p = Annotated[
    bool | None, _option("--p2p/--no-p2p", help="GPU peer-to-peer. Default: on from two GPUs.")
]
MixGpuModels = Annotated[
    bool | None,
    _option(
        "--mix-gpu-models/--one-gpu-model", help="Whether GPUs may differ. Default: one model."
    ),
]
SameChassis = Annotated[Affinity | None, _option(help="The GPUs all in one chassis.")]
SameSocket = Annotated[Affinity | None, _option(help="The GPUs all on one CPU socket.")]
GpusFrom = Annotated[Origin | None, _option(help="Only pooled GPUs, or only built-in ones.")]
NvmeFrom = Annotated[Origin | None, _option(help="Only pooled drives, or only built-in ones.")]
Labels = Annotated[
    list[str] | None,
    _option(
        metavar="[KIND:]KEY=VALUE",
        help="Only GPUs, or devices of that kind, with this label. No value drops it. Repeatable.",
    ),
]


@dataclass(frozen=True)
class NodeOptions:
    gpus: Gpus = None
    nvme: Nvme = None
    nics: Nics = None
    fpgas: Fpgas = None
    memory_devices: MemoryDevices = None
    gpu_model: GpuModel = None
    min_gpu_memory: MinGpuMemory = None
    min_nvme_capacity: MinNvmeCapacity = None
    device: Devices = None
    p2p: P2p = None
    mix_gpu_models: MixGpuModels = None
    same_chassis: SameChassis = None
    same_socket: SameSocket = None
    gpus_from: GpusFrom = None
    nvme_from: NvmeFrom = None
    label: Labels = None

    def for_new(self) -> Json:
        return {**self._switches(), "devices": _lines(self._by_kind(), self.device or [])}

    def changes_to(self, request: Json, held: Sequence[Json] = ()) -> Json:
        """The fields of a composition's or a profile's request that are to differ."""
        if not (self._by_kind() or self.device):
            return self._switches()
        return {**self._switches(), "devices": self._applied_to(request, held)}

    def _switches(self) -> Json:
        return given(
            p2p=self.p2p,
            mix_gpu_models=self.mix_gpu_models,
            same_chassis=self.same_chassis,
            same_socket=self.same_socket,
        )

    def _by_kind(self) -> dict[str, Json]:
        """What was said about each kind, if anything was."""
        said: dict[DeviceKind, Json] = {
            DeviceKind.GPU: given(
                count=self.gpus, model=self.gpu_model, min_memory_gib=self.min_gpu_memory
            ),
            DeviceKind.NVME: given(count=self.nvme, min_capacity_gib=self.min_nvme_capacity),
            DeviceKind.NIC: given(count=self.nics),
            DeviceKind.FPGA: given(count=self.fpgas),
            DeviceKind.MEMORY: given(count=self.memory_devices),
        }
        for kind, origin in (DeviceKind.GPU, self.gpus_from), (DeviceKind.NVME, self.nvme_from):
            if origin is not None:
                said[kind]["built_in"] = _BUILT_IN[origin]
        for kind, key, value in map(_label, self.label or ()):
            said[kind].setdefault("labels", {})[key] = value
        return {kind.value: fields for kind, fields in said.items() if fields}

    def _applied_to(self, request: Json, devices: Sequence[Json]) -> list[Json]:
        """Its lines, with each kind that was mentioned replaced by one."""
        held = {device["id"]: device for device in devices}
        said = self._by_kind()
        kept: list[Json] = []
        before: dict[str, list[Json]] = {kind: [] for kind in said}
        for line in request["devices"]:
            kind = line["kind"] or held.get(line["device"], {}).get("kind", "")
            before.get(kind, kept).append(given(**line))
        for kind, lines in before.items():
            # With one line before, its model and sizes still hold unless they were given anew.
            inherited = lines[0] if len(lines) == 1 and "kind" in lines[0] else {}
            if len(lines) > 1 and any(line.keys() - {"kind", "count", "device"} for line in lines):
                raise typer.BadParameter(f"it asks for {kind} in several ways; use the API's PATCH")
            count = {"count": sum(line.get("count", 1) for line in lines)} if lines else {}
            labels = {**inherited.get("labels", {}), **said[kind].get("labels", {})}
            said[kind] = {**inherited, **count, **said[kind], "labels": labels}
        return _lines(said, self.device or [], kept)


def _label(text: str) -> tuple[DeviceKind, str, str]:
    name, equals, value = text.partition("=")
    kind, _, key = name.rpartition(":")
    if not (equals and key and (kind or "gpu") in list(DeviceKind)):
        raise typer.BadParameter(f"--label takes rack=B4 or nvme:tier=fast, not {text!r}")
    return DeviceKind(kind or "gpu"), key, value


def _suggest_kind(labels: Json, others: list[str]) -> None:
    """For a label that means GPUs, on a node that asks for other things only."""
    if others:
        label = "=".join(next(iter(labels.items())))
        ways = " or ".join(f"--label {kind}:{label}" for kind in others)
        raise typer.BadParameter(f"--label {label} is for GPUs; write {ways}, or add --gpus")


def _lines(said: dict[str, Json], exact: list[str], kept: list[Json] | None = None) -> list[Json]:
    lines = list(kept or [])
    for kind, fields in said.items():
        if kind == "gpu" and fields.keys() == {"labels"} and fields["labels"]:
            others = [*said, *(line.get("kind") for line in lines)]
            _suggest_kind(fields["labels"], [k for k in DeviceKind if k != kind and k in others])
        if "count" not in fields:
            raise typer.BadParameter(f"also say how many, with --{_COUNT_FLAGS.get(kind, kind)}")
        if fields["count"]:
            labels = {key: value for key, value in fields.get("labels", {}).items() if value}
            lines.append(given(**{"kind": kind, **fields, "labels": labels or None}))
    lines += [{"device": name} for name in exact]
    if not lines:
        raise typer.BadParameter("a node needs at least one device, such as --gpus 4")
    return lines
