"""The options that describe the training to estimate, for `estimate` and `compose --dry-run`."""

from dataclasses import dataclass
from typing import Annotated

from rackweave.cli.options import in_panel
from rackweave.cli.request import given
from rackweave.domain.benchmarks.training import Precision, Strategy

training_option = in_panel("Training to estimate")
BATCH_SIZE = training_option("For each GPU: images, or target tokens.")


@dataclass(frozen=True)
class TrainingOptions:
    precision: Annotated[
        Precision | None, training_option("Which measured runs to start from.")
    ] = None
    strategy: Annotated[Strategy | None, training_option("How the GPUs share their gradients.")] = (
        None
    )
    single_gpu_rate: Annotated[
        float | None,
        training_option("Images or tokens a second on one GPU. Default: a measured run's."),
    ] = None
    # The API calls this `gpu_model`, but `compose` uses --gpu-model to choose devices.
    measured_on: Annotated[
        str | None, training_option("Whose measured runs to start from, such as `H200`.")
    ] = None

    def as_fields(self) -> dict[str, object]:
        fields = given(**vars(self), gpu_model=self.measured_on)
        fields.pop("measured_on", None)
        return fields
