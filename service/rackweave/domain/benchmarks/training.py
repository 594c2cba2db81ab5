"""The choices about training that benchmarks and estimates share."""

from enum import StrEnum


class Precision(StrEnum):
    AMP = "amp"
    FP32 = "fp32"
    FP8 = "fp8"


class Basis(StrEnum):
    MEASURED = "measured"
    ESTIMATED = "estimated"
    PUBLISHED = "published"


class Strategy(StrEnum):
    REPLICATED = "replicated"
    PARAMETER_SERVER_CPU = "parameter_server_cpu"
    PARAMETER_SERVER_GPU = "parameter_server_gpu"
    SHARDED = "sharded"


def needs_llm(workload: str, *choices: Precision | Strategy | None) -> str | None:
    """Why the workload cannot train with this precision or strategy, or None if it can."""
    for choice in choices:
        if choice in (Precision.FP8, Strategy.SHARDED) and workload != "llm":
            return f"`{choice}` is only for the workload llm"
    return None


class Bottleneck(StrEnum):
    COMPUTE = "compute"
    INTERCONNECT = "interconnect"
    STORAGE = "storage"
    INPUT_DECODING = "input_decoding"
