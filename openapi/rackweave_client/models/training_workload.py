from typing import Literal, cast

TrainingWorkload = Literal["llm", "resnet50", "transformer", "vgg19"]


def check_training_workload(value: str) -> TrainingWorkload:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(TrainingWorkload, value)
