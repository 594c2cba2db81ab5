from typing import Literal, cast

DeviceKind = Literal["fpga", "gpu", "memory", "nic", "nvme"]


def check_device_kind(value: str) -> DeviceKind:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(DeviceKind, value)
