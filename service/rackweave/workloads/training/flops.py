"""Model FLOPs utilisation: the arithmetic that a model needs, as a share of its GPUs' peak."""

from typing import Any

import torch

# NVIDIA's figures for dense bfloat16, which are half of those that it gives with sparsity.
# The names are whole, since a MIG slice or a PCIe card of the same family has a lower peak.
_PEAK_TFLOPS = {
    "NVIDIA A100-PCIE-40GB": 312,
    "NVIDIA A100 80GB PCIe": 312,
    "NVIDIA A100-SXM4-40GB": 312,
    "NVIDIA A100-SXM4-80GB": 312,
    "NVIDIA L40S": 362,
    "NVIDIA H100 PCIe": 756,
    "NVIDIA H100 NVL": 835,
    "NVIDIA H100 80GB HBM3": 989,
    "NVIDIA H200 NVL": 835,
    "NVIDIA H200": 989,
    "NVIDIA B200": 2250,
}


def peak_tflops(device: torch.device) -> int | None:
    return _PEAK_TFLOPS.get(torch.cuda.get_device_name(device)) if device.type == "cuda" else None


def utilization(flops_per_second: float, peaks: list[int | None]) -> dict[str, Any]:
    """The result's fields, from each rank's peak. There are none if any peak is unknown."""
    if None in peaks:
        return {}
    peak = sum(filter(None, peaks))
    return {"model_flops_utilization": flops_per_second / (peak * 1e12), "peak_tflops": peak}
