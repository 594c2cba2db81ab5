"""A synchronous parameter server on torch.distributed."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, distributed

from rackweave.workloads import hardware
from rackweave.workloads.team import Team

_ALIGNMENT = 128  # In elements. Kernels are fastest on tensors that start at round addresses.


class ParameterServer(torch.optim.Optimizer):
    """Each node's first process keeps an equal share of the parameters, with their optimizer.

    A step sends every gradient to its server, and brings the new parameters back.
    """

    def __init__(
        self,
        parameters: Sequence[Tensor],
        make_optimizer: Callable[[Iterable[Tensor]], torch.optim.Optimizer],
        team: Team,
        nodes: int,
        on_cpu: bool,
    ) -> None:
        super().__init__(parameters, {"lr": 0.0})
        self._parameters, self._team = parameters, team
        self._group = None if on_cpu else team.device_group()
        sizes = (-(-p.numel() // _ALIGNMENT) * _ALIGNMENT for p in parameters)
        *offsets, total = itertools.accumulate(sizes, initial=0)

        def views(flat: Tensor) -> list[Tensor]:
            pairs = zip(parameters, offsets, strict=True)
            return [flat.as_strided(p.shape, p.stride(), offset) for p, offset in pairs]

        self._weights, self._gradients = (torch.zeros(total, device=team.device) for _ in range(2))
        self._gradient_views = views(self._gradients)
        for parameter, view in zip(parameters, views(self._weights), strict=True):
            parameter.data = view.copy_(parameter.data)
        self._sent_weights, self._sent_gradients = self._weights, self._gradients
        if on_cpu and team.device.type == "cuda":
            self._sent_weights = self._weights.cpu().pin_memory()
            self._sent_gradients = self._gradients.cpu().pin_memory()
            if team.leads_node:
                torch.set_num_threads(hardware.usable_cores())

        self._shares = {
            team.size // nodes * node: slice(total * node // nodes, total * (node + 1) // nodes)
            for node in range(nodes)
        }
        self._own = None
        if (share := self._shares.get(team.rank)) is not None:
            kept = self._sent_weights[share]
            kept.grad = self._sent_gradients[share]
            self._own = make_optimizer([kept])
        self._hand_out()

    def share_overflow(self) -> None:
        """With float16, a step is skipped on an overflow. All must skip it, or the rest hang."""
        gradients = [p.grad for p in self._parameters if p.grad is not None]
        poison = torch.stack([gradient.sum() for gradient in gradients]).sum().cpu() * 0
        distributed.all_reduce(poison)
        gradients[0] += poison.item()

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        torch._foreach_copy_(self._gradient_views, [p.grad for p in self._parameters])  # type: ignore[misc]
        self._sent_gradients.copy_(self._gradients.div_(self._team.size))
        self._for_each_share(distributed.reduce, self._sent_gradients)
        if self._own is not None:
            self._own.param_groups[0]["lr"] = self.param_groups[0]["lr"]
            self._own.step()
        self._hand_out()

    def _hand_out(self) -> None:
        self._for_each_share(distributed.broadcast, self._sent_weights)
        self._weights.copy_(self._sent_weights)

    def _for_each_share(self, collective: Callable[..., Any], flat: Tensor) -> None:
        under_way = [
            collective(flat[share], server, group=self._group, async_op=True)
            for server, share in self._shares.items()
        ]
        for work in under_way:
            work.wait()
