"""`estimate`: predicting training throughput without running anything."""

from typing import Annotated, Any

import typer

from rackweave.cli.options import AsJson, expand_options, names
from rackweave.cli.options.training import BATCH_SIZE, TrainingOptions
from rackweave.cli.output.estimates import print_estimate
from rackweave.cli.request import connect, given
from rackweave.domain.benchmarks.workloads import ModelSize
from rackweave.domain.estimates import EstimateSpec, TrainingWorkload
from rackweave.domain.inventory.inventory import NetworkKind


def _option(field: str, *flags: str, panel: str = "Hardware", **more: Any) -> Any:
    text = EstimateSpec.model_fields[field].description
    return typer.Option(*flags, help=text, rich_help_panel=panel, **more)


@expand_options
def estimate(
    context: typer.Context,
    workload: TrainingWorkload,
    batch_size: Annotated[int, BATCH_SIZE],
    training: TrainingOptions,
    sample_bytes: Annotated[
        int | None, _option("sample_bytes", panel="Training to estimate")
    ] = None,
    model_size: Annotated[
        ModelSize | None, _option("model_size", panel="Training to estimate")
    ] = None,
    composition: Annotated[
        str | None, _option("composition", autocompletion=names.compositions)
    ] = None,
    gpus: Annotated[int | None, _option("gpus")] = None,
    nodes: Annotated[int | None, _option("nodes")] = None,
    gpu_link_gbytes_per_s: Annotated[float | None, _option("gpu_link_gbytes_per_s")] = None,
    nvlink: Annotated[bool | None, _option("nvlink", "--nvlink/--no-nvlink")] = None,
    p2p: Annotated[bool | None, _option("p2p", "--p2p/--no-p2p")] = None,
    gpus_per_chassis: Annotated[int | None, _option("gpus_per_chassis")] = None,
    uplink_gbytes_per_s: Annotated[float | None, _option("uplink_gbytes_per_s")] = None,
    gpus_per_socket: Annotated[int | None, _option("gpus_per_socket")] = None,
    host_link_gbytes_per_s: Annotated[float | None, _option("host_link_gbytes_per_s")] = None,
    network_gbits_per_s: Annotated[float | None, _option("network_gbits_per_s")] = None,
    network_kind: Annotated[NetworkKind | None, _option("network_kind")] = None,
    nodes_per_edge_switch: Annotated[int | None, _option("nodes_per_edge_switch")] = None,
    blocking_factor: Annotated[float | None, _option("blocking_factor")] = None,
    storage_gbytes_per_s: Annotated[float | None, _option("storage_gbytes_per_s")] = None,
    shared_storage_gbytes_per_s: Annotated[
        float | None, _option("shared_storage_gbytes_per_s")
    ] = None,
    decode_rate: Annotated[float | None, _option("decode_rate")] = None,
    as_json: AsJson = False,
) -> None:
    fields = EstimateSpec.model_fields.keys() & context.params.keys()
    body = given(**{field: context.params[field] for field in fields}) | training.as_fields()
    print_estimate(connect().call("POST", "estimates", body=body), as_json)
