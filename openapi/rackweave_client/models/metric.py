from typing import Literal, cast

Metric = Literal["batch_size", "rate", "time_to_loss"]


def check_metric(value: str) -> Metric:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Metric, value)
