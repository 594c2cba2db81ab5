"""The `sharded` strategy: FSDP2 spreads weights, gradients and optimizer state over all ranks."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard

from rackweave.workloads.training.timer import StepTimer
from rackweave.workloads.world import World


class Sharder:
    def __init__(self, world: World, dtype: torch.dtype, timer: StepTimer) -> None:
        self._mesh = DeviceMesh.from_group(world.device_group(), world.device.type)
        # Weights travel in the type that computes with them, and gradients in float32.
        self._types = MixedPrecisionPolicy(dtype, torch.float32, cast_forward_inputs=False)
        self._timer = timer

    def shard(self, module: nn.Module) -> None:
        """Make the module's weights one unit, which is gathered only while the module runs."""
        fully_shard(module, mesh=self._mesh, mp_policy=self._types)
        # FSDP waits for the other ranks in hooks of its own. Ours lie on both sides of those.
        module.register_forward_pre_hook(self._before_gathering, prepend=True)
        module.register_forward_pre_hook(self._after_gathering)
        module.register_forward_hook(self._after_forward)

    def _before_gathering(self, module: nn.Module, _: Any) -> None:
        if module.training:
            self._timer.mark("computed")

    def _after_gathering(self, module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if module.training:
            self._timer.mark("exchanged")
        if inputs[0].requires_grad:  # Its gradient is the last thing that the module computes.
            inputs[0].register_hook(lambda _: self._timer.mark("computed"))

    def _after_forward(self, _: nn.Module, __: Any, output: Tensor) -> None:
        if output.requires_grad:  # This runs once FSDP has gathered the weights again.
            output.register_hook(lambda _: self._timer.mark("exchanged"))
