"""A language model's output layer and cross-entropy, computed a few thousand tokens at a time.

The scores of a whole batch would be the largest tensor of the step: 16 GiB for 65,536 tokens, and
as much again for their gradient. Here each chunk's gradients are computed as soon as its scores
are, in the forward pass, so no scores are kept and none are computed twice.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

CHUNK_TOKENS = 4096

CrossEntropy = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


def cross_entropy_and_gradient(scores: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Return each token's loss, and the gradient of their sum with respect to the scores."""
    exact, targets = scores.float(), targets.unsqueeze(1)
    log_total = exact.logsumexp(dim=1, keepdim=True)
    is_target = torch.arange(scores.shape[1], device=scores.device) == targets
    probabilities = (exact - log_total).exp()
    gradient = torch.where(is_target, probabilities - 1, probabilities)
    return (log_total - exact.gather(1, targets)).flatten(), gradient.to(scores.dtype)


class _MeanLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, head: Tensor, targets: Tensor, cross_entropy: CrossEntropy
    ) -> Tensor:
        ctx.head_type, head = head.dtype, head.to(hidden.dtype)
        for_hidden, for_head = torch.empty_like(hidden), torch.zeros_like(head)
        losses = []
        for start in range(0, len(hidden), CHUNK_TOKENS):
            chunk = slice(start, start + CHUNK_TOKENS)
            loss, for_scores = cross_entropy(hidden[chunk] @ head.T, targets[chunk])
            losses.append(loss)
            torch.mm(for_scores, head, out=for_hidden[chunk])
            for_head.addmm_(for_scores.T, hidden[chunk])
        ctx.save_for_backward(for_hidden, for_head)
        return torch.cat(losses).mean()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        for_hidden, for_head = ctx.saved_tensors
        scale = gradients[0] / len(for_hidden)
        for_hidden = (for_hidden.float() * scale).to(for_hidden.dtype)
        return for_hidden, for_head.to(ctx.head_type) * scale, None, None


def mean_loss(hidden: Tensor, head: Tensor, targets: Tensor, cross_entropy: CrossEntropy) -> Tensor:
    """The mean cross-entropy of the scores `hidden @ head.T`.

    `cross_entropy` is `cross_entropy_and_gradient`, or the GPU kernel that does the same.
    """
    loss: Tensor = _MeanLoss.apply(hidden, head, targets, cross_entropy)  # type: ignore[no-untyped-call]
    return loss
