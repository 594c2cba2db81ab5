"""The values of some options of `compose` and `device list`.

The enums for these are in modules of `domain/` that load pydantic, which would double the start-up
time of those commands. tests/cli/test_startup.py checks that the values agree.
"""

from typing import Literal

Affinity = Literal["required", "preferred", "any"]
DeviceKind = Literal["gpu", "nvme", "nic", "fpga", "memory"]
TrainingWorkload = Literal["resnet50", "vgg19", "transformer", "llm"]
