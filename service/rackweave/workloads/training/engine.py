"""A model, its optimizer, and one step of training under the chosen strategy."""

import inspect
import math
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook
from torch.nn.parallel import DistributedDataParallel

from rackweave.workloads.settings import TrainingSettings
from rackweave.workloads.training.parameter_server import ParameterServer
from rackweave.workloads.training.task import Batch, Task
from rackweave.workloads.training.timer import StepTimer
from rackweave.workloads.world import World

# The compiler cuts the model at each bucket, so that communication can overlap what follows.
_FAST_BUCKET_MIB = 64
# Each process keeps its own batch statistics. The option has a new name in later PyTorch releases.
_OWN_BUFFERS: dict[str, Any] = (
    {"forward_sync_buffers": False}
    if "forward_sync_buffers" in inspect.signature(DistributedDataParallel).parameters
    else {"broadcast_buffers": False}
)


def compute_type(precision: str, device: torch.device) -> torch.dtype:
    if precision == "fp32":
        return torch.float32
    # GPUs before Ampere have no bfloat16, and their float16 needs its loss scaled.
    old_gpu = device.type == "cuda" and torch.cuda.get_device_capability(device) < (8, 0)
    return torch.float16 if old_gpu else torch.bfloat16


def learning_rate(settings: TrainingSettings, step: int) -> float:
    """The rate rises linearly from step 1, then decays with the inverse square root of the step."""
    share = step / settings.learning_rate_warmup
    return settings.learning_rate * min(share, 1 / math.sqrt(share))


class TrainingEngine:
    def __init__(self, task: Task, world: World | None, timer: StepTimer) -> None:
        """With no `world`, as in the batch search, it trains alone and in the plain form."""
        self._settings = settings = task.settings
        self._timer, self._device = timer, task.device
        self.dtype = compute_type(settings.precision, task.device)
        torch.manual_seed(settings.seed)
        if world is not None and settings.strategy == "sharded":
            # FSDP is slow to import, and most runs do not need it.
            from rackweave.workloads.training.sharding import Sharder

            self.model = task.sharded_model(Sharder(world, self.dtype, timer).shard)
        else:
            self.model = task.model()
        torch.manual_seed(settings.seed + 1 + task.rank)  # Same weights, different dropout.
        self._scaler = torch.GradScaler(task.device.type, enabled=self.dtype is torch.float16)
        self._steps = 0

        fast = settings.fast and world is not None
        module = task.fast_form(self.model) if fast else self.model
        parameters: list[Tensor] = list(self.model.parameters())
        self._optimizer: torch.optim.Optimizer
        on_cpu = settings.strategy == "parameter_server_cpu"
        if world is None and on_cpu and task.device.type == "cuda":
            self._optimizer = torch.optim.SGD(parameters)  # The real one keeps nothing on a GPU.
        elif world is None or settings.strategy == "sharded":
            self._optimizer = task.optimizer(parameters)
        elif settings.strategy == "replicated":
            self._optimizer = task.optimizer(parameters)
            if world.size > 1:
                module = self._replicated(module, world, _FAST_BUCKET_MIB if fast else None)
        else:
            self._optimizer = ParameterServer(
                parameters, task.optimizer, world, settings.nodes, on_cpu
            )
        self._loss_of = task.compiled(module) if fast else module

    def _replicated(self, module: nn.Module, world: World, bucket: int | None) -> nn.Module:
        group = world.device_group()
        replica = DistributedDataParallel(
            module,
            process_group=group,
            gradient_as_bucket_view=True,
            bucket_cap_mb=bucket,
            **_OWN_BUFFERS,
        )

        def reduce(_: None, bucket: distributed.GradBucket) -> torch.futures.Future[Tensor]:
            if bucket.is_last():
                self._timer.mark("computed")  # From here on, the device only waits.
            return allreduce_hook(group, bucket)

        replica.register_comm_hook(None, reduce)
        return replica

    def _autocast(self) -> torch.autocast:
        mixed = self.dtype is not torch.float32
        return torch.autocast(self._device.type, self.dtype if mixed else None, enabled=mixed)

    def step(self, batch: Batch) -> Tensor:
        self._steps += 1
        for group in self._optimizer.param_groups:
            group["lr"] = learning_rate(self._settings, self._steps)
        with self._autocast():
            loss: Tensor = self._loss_of(*batch.tensors)
        self._scaler.scale(loss).backward()
        uses_server = isinstance(self._optimizer, ParameterServer)
        self._timer.mark("computed" if uses_server else "exchanged")
        if isinstance(self._optimizer, ParameterServer) and self._scaler.is_enabled():
            self._optimizer.share_overflow()
        self._scaler.step(self._optimizer)
        if uses_server:
            self._timer.mark("exchanged")
        self._scaler.update()
        self._optimizer.zero_grad()
        return loss.detach()

    def state_gib(self) -> float:
        """Return the memory of the weights, their gradients and the optimizer's values."""
        weights = sum(parameter.nbytes for parameter in self.model.parameters())
        values = [value for state in self._optimizer.state.values() for value in state.values()]
        return (2 * weights + sum(int(value.nbytes) for value in values)) / 2**30

    def total_loss(self, batches: list[Batch]) -> float:
        """Return the loss summed over every sample, with no dropout and no gradients."""
        self.model.eval()
        # Parts that were compiled in place would be compiled again, while the run is timed.
        with torch.no_grad(), self._autocast(), torch.compiler.set_stance("force_eager"):
            total = sum(self.model(*batch.tensors).double() * batch.size for batch in batches)
        self.model.train()
        return float(total)
