from typing import Literal, cast

Workload = Literal["allreduce", "check", "llm", "resnet50", "storage", "transformer", "vgg19"]


def check_workload(value: str) -> Workload:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Workload, value)
