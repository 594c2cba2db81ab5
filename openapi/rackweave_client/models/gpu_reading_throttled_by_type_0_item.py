from typing import Literal, cast

GpuReadingThrottledByType0Item = Literal["hardware", "heat", "power_brake"]


def check_gpu_reading_throttled_by_type_0_item(value: str) -> GpuReadingThrottledByType0Item:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(GpuReadingThrottledByType0Item, value)
