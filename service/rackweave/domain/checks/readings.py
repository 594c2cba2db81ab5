"""What the workload `check` measures. These are stored, so every new field needs a default."""

from typing import Annotated, Literal

from pydantic import Field

from rackweave.domain.common.values import View

Figure = Annotated[float, Field(gt=0, le=1e9)]
Count = Annotated[int, Field(ge=0, lt=2**64)]
Failure = Annotated[str, Field(max_length=500)]


class GpuRates(View):
    """The rates of one GPU. One that was not measured is null."""

    matrix_tflops: Figure | None = Field(default=None, description="Dense, in 16 bits.")
    memory_gbytes_per_s: Figure | None = Field(default=None, description="Read plus written.")
    from_host_gbytes_per_s: Figure | None = None
    to_host_gbytes_per_s: Figure | None = None


class GpuReading(GpuRates):
    """All that was measured of one GPU. What its driver cannot report is null."""

    uuid: Annotated[str, Field(max_length=64)] | None = None
    together_gbytes_per_s: Figure | None = Field(
        default=None, description="From the host, while all of the node's GPUs were copying."
    )
    memory_tested_gib: Figure | None = None
    wrong_products: Count = 0
    wrong_words: Count = 0
    host_link_corrupts: bool = False
    uncorrected_ecc_errors: Count | None = Field(
        default=None, description="Since the driver's load."
    )
    corrected_ecc_errors: Count | None = None
    row_remapping_failed: bool | None = None
    xids: Annotated[list[Count], Field(max_length=256)] | None = Field(
        default=None, description="The Xid errors that came during the check."
    )
    throttled_by: (
        Annotated[list[Literal["heat", "power_brake", "hardware"]], Field(max_length=3)] | None
    ) = None
    hottest_celsius: Count | None = None
    other_processes: Count | None = None
    error: Failure | None = Field(default=None, description="Why its tests did not finish.")


class PeerReading(View):
    """A direct copy from one GPU to another. They are given as positions in `gpu_readings`."""

    source: Count
    target: Count
    gbytes_per_s: Figure
    nvlink: bool = False
    corrupts: bool = False
