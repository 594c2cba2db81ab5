"""The options that describe a node, and their translation into a request's `devices` lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, get_args

import typer

from rackweave.cli.options import in_panel, names
from rackweave.cli.options.choices import Affinity, DeviceKind
from rackweave.cli.request import given
from rackweave.domain.common import sizes
from rackweave.domain.compositions import overlay
from rackweave.remote import Json


class Origin(StrEnum):
    POOL = "pool"
    HOST = "host"
    ANY = "any"


_KINDS = get_args(DeviceKind)
_BUILT_IN = {Origin.POOL: False, Origin.HOST: True, Origin.ANY: None}
_COUNT_FLAGS = {"gpu": "gpus", "nic": "nics", "fpga": "fpgas"}


_option = in_panel("Each node")

Nvme = Annotated[int | None, _option("NVMe drives.", min=0, metavar="N")]
Nics = Annotated[int | None, _option("Network cards.", min=0, metavar="N")]
GpuModel = Annotated[
    str | None,
    _option("Such as a100. `rackweave capacity` lists them.", autocompletion=names.gpu_models),
]
MinNvmeCapacity = Annotated[float | None, _option("For each drive.", metavar="GIB")]


def _amount(text: str) -> float:
    try:
        return sizes.memory_gib(text)
    except ValueError as error:
        raise typer.BadParameter(f"{error}. For a count, use --memory-devices") from None


@dataclass(frozen=True)
class ProfileOptions:
    """What a profile can say of a node, which is all but the names of devices."""

    gpus: Annotated[int | None, _option("GPUs.", min=0, metavar="N")] = None
    nvme: Nvme = None
    nics: Nics = None
    fpgas: Annotated[int | None, _option("FPGAs.", min=0, metavar="N")] = None
    memory: Annotated[
        float | None,
        _option("Pooled memory, such as 512G or 1T.", parser=_amount, metavar="SIZE"),
    ] = None
    memory_devices: Annotated[
        int | None, _option("Or so many units of memory, of any size.", min=0, metavar="N")
    ] = None
    gpu_model: GpuModel = None
    min_gpu_memory: Annotated[float | None, _option("For each GPU.", metavar="GIB")] = None
    min_nvme_capacity: MinNvmeCapacity = None
    p2p: Annotated[
        bool | None, _option("GPU peer-to-peer. Default: on from two GPUs.", "--p2p/--no-p2p")
    ] = None
    mix_gpu_models: Annotated[
        bool | None,
        _option("Whether GPUs may differ. Default: one model.", "--mix-gpu-models/--one-gpu-model"),
    ] = None
    same_chassis: Annotated[Affinity | None, _option("The GPUs all in one chassis.")] = None
    same_socket: Annotated[Affinity | None, _option("The GPUs all on one CPU socket.")] = None
    gpus_from: Annotated[Origin | None, _option("Only pooled GPUs, or only built-in ones.")] = None
    nvme_from: Annotated[Origin | None, _option("Only pooled drives, or only built-in ones.")] = (
        None
    )
    label: Annotated[
        list[str] | None,
        _option(
            "Only GPUs, or devices of that kind, with this label. No value drops it. Repeatable.",
            metavar="[KIND:]KEY=VALUE",
        ),
    ] = None

    def for_new(self) -> Json:
        return {**self._placement_rules(), "devices": self._applied_to([], ())}

    def changes_to(self, request: Json, held: Sequence[Json] = ()) -> Json:
        """The fields that these options change in a composition's or a profile's request."""
        if not (self._by_kind() or self._named_devices()):
            return self._placement_rules()
        return {**self._placement_rules(), "devices": self._applied_to(request["devices"], held)}

    def _named_devices(self) -> list[str]:
        return []

    def _placement_rules(self) -> Json:
        rules = ("p2p", "mix_gpu_models", "same_chassis", "same_socket")
        return given(**{name: getattr(self, name) for name in rules})

    def _by_kind(self) -> dict[str, Json]:
        """The request fields for each kind of device that the options mention."""
        if self.memory is not None and self.memory_devices is not None:
            raise typer.BadParameter("give --memory or --memory-devices, not both")
        wanted: dict[str, Json] = {
            "gpu": given(count=self.gpus, model=self.gpu_model, min_memory_gib=self.min_gpu_memory),
            "nvme": given(count=self.nvme, min_capacity_gib=self.min_nvme_capacity),
            "nic": given(count=self.nics),
            "fpga": given(count=self.fpgas),
            "memory": given(count=self.memory_devices, total_gib=self.memory),
        }
        for kind, origin in ("gpu", self.gpus_from), ("nvme", self.nvme_from):
            if origin is not None:
                wanted[kind]["built_in"] = _BUILT_IN[origin]
        for kind, key, value in map(_label, self.label or ()):
            wanted[kind].setdefault("labels", {})[key] = value
        return {kind: fields for kind, fields in wanted.items() if fields}

    def _applied_to(self, request: list[Json], held: Sequence[Json]) -> list[Json]:
        wanted = self._by_kind()
        try:
            lines = overlay.overlaid(request, wanted, {each["id"]: each["kind"] for each in held})
        except overlay.SeveralWays as error:
            message = f"it asks for {error.kind} in several ways; use the API's PATCH"
            raise typer.BadParameter(message) from None
        except overlay.NoAmount as error:
            if error.kind == "gpu" and wanted["gpu"].keys() == {"labels"}:
                others = {*wanted, *(line.get("kind") for line in request)} - {"gpu"}
                _suggest_kind(wanted["gpu"]["labels"], [kind for kind in _KINDS if kind in others])
            flag = _COUNT_FLAGS.get(error.kind, error.kind)
            raise typer.BadParameter(f"also say how many, with --{flag}") from None
        lines += [{"device": name} for name in self._named_devices()]
        if not lines:
            raise typer.BadParameter("a node needs at least one device, such as --gpus 4")
        return lines


@dataclass(frozen=True)
class NodeOptions(ProfileOptions):
    device: Annotated[
        list[str] | None,
        _option("Also this exact device. Repeatable.", autocompletion=names.devices),
    ] = None

    def _named_devices(self) -> list[str]:
        return self.device or []


def _label(text: str) -> tuple[str, str, str]:
    name, equals, value = text.partition("=")
    kind, _, key = name.rpartition(":")
    if not (equals and key and (kind or "gpu") in _KINDS):
        raise typer.BadParameter(f"--label takes rack=B4 or nvme:tier=fast, not {text!r}")
    return kind or "gpu", key, value


def _suggest_kind(labels: Json, others: list[str]) -> None:
    """A label with no kind applies to GPUs. If the node has none, suggest its other kinds."""
    if others:
        label = "=".join(next(iter(labels.items())))
        ways = " or ".join(f"--label {kind}:{label}" for kind in others)
        raise typer.BadParameter(f"--label {label} is for GPUs; write {ways}, or add --gpus")
