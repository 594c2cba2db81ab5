"""A Llama-style decoder: RMS norm, rotary positions, grouped-query attention and SwiGLU."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from rackweave.workloads.models import chunked_loss
from rackweave.workloads.models.fp8 import Fp8Linear
from rackweave.workloads.models.layers import to_compute_type

ROTARY_BASE = 500_000.0
NORM_EPSILON = 1e-5
_INITIAL_SPREAD = 0.02
# PyTorch takes the first of these that can run on the device.
_ATTENTION_KERNELS = [
    SDPBackend.CUDNN_ATTENTION,
    SDPBackend.FLASH_ATTENTION,
    SDPBackend.EFFICIENT_ATTENTION,
    SDPBackend.MATH,
]


@dataclass(frozen=True)
class LlamaShape:
    layers: int
    width: int
    heads: int
    key_value_heads: int
    feed_forward: int
    vocabulary: int = 128_256
    tied_embeddings: bool = True

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @property
    def query_key_value_width(self) -> int:
        return (self.heads + 2 * self.key_value_heads) * self.head_width

    def flops_per_token(self, sequence_tokens: int) -> int:
        """Count the operations of the matrix products, forward and backward, for one token.

        Each weight costs six. Attention counts only the half that the causal mask leaves.
        """
        block = self.width * (self.query_key_value_width + self.width + 3 * self.feed_forward)
        weights = self.layers * block + self.vocabulary * self.width
        return 6 * weights + 6 * self.layers * self.width * sequence_tokens


class RmsNorm(nn.Module):
    """Normalises in float32, and returns the type that it was given."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        exact = x.float()
        scale = torch.rsqrt(exact.square().mean(-1, keepdim=True) + NORM_EPSILON)
        return (exact * scale * self.weight).to(x.dtype)


def _rotary_angles(tokens: int, head_width: int) -> Tensor:
    frequencies = ROTARY_BASE ** (-torch.arange(0, head_width, 2) / head_width)
    return torch.arange(tokens).view(-1, 1, 1) * frequencies


def _rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Turn the pairs of values that lie half a head apart, by their position's angles."""
    first, second = x.chunk(2, dim=-1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1).to(x.dtype)


class Block(nn.Module):
    """One layer. The narrow matrices for keys and values are joined to that for queries.

    `gate` and `up` stay apart: joining their gradients costs more than one larger product saves.
    """

    def __init__(self, shape: LlamaShape, fp8: bool) -> None:
        super().__init__()
        self.shape = shape
        linear = Fp8Linear if fp8 else nn.Linear
        self.attention_norm = RmsNorm(shape.width)
        self.query_key_value = linear(shape.width, shape.query_key_value_width, bias=False)
        self.attention_out = linear(shape.width, shape.width, bias=False)
        self.feed_forward_norm = RmsNorm(shape.width)
        self.gate = linear(shape.width, shape.feed_forward, bias=False)
        self.up = linear(shape.width, shape.feed_forward, bias=False)
        self.down = linear(shape.feed_forward, shape.width, bias=False)
        for layer in (self.query_key_value, self.attention_out, self.gate, self.up, self.down):
            nn.init.normal_(layer.weight, std=_INITIAL_SPREAD)

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        x = x + self._attend(self.attention_norm(x), cos, sin)
        normed = self.feed_forward_norm(x)
        fed_forward: Tensor = self.down(functional.silu(self.gate(normed)) * self.up(normed))
        return x + fed_forward

    def _attend(self, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        shape = self.shape
        heads = self.query_key_value(x).unflatten(-1, (-1, shape.head_width))
        query, key, value = heads.split([shape.heads, *[shape.key_value_heads] * 2], dim=2)
        if heads.dtype is not torch.bfloat16:
            # In float32, and in the float16 of GPUs before Ampere, the only fused kernel needs a
            # key for each query. Without it, every attention score is kept for the backward pass.
            group = shape.heads // shape.key_value_heads
            key, value = (shared.repeat_interleave(group, dim=2) for shared in (key, value))
        attended = functional.scaled_dot_product_attention(
            _rotate(query, cos, sin).transpose(1, 2),
            _rotate(key, cos, sin).transpose(1, 2),
            value.transpose(1, 2),
            is_causal=True,
            enable_gqa=True,
        )
        out: Tensor = self.attention_out(attended.transpose(1, 2).flatten(2))
        return out


class Llama(nn.Module):
    cos: Tensor
    sin: Tensor

    def __init__(
        self,
        shape: LlamaShape,
        sequence_tokens: int,
        fp8: bool = False,
        shard: Callable[[nn.Module], None] = lambda _: None,
    ) -> None:
        """`shard` gets each block as soon as it is made, so no GPU ever holds the whole model."""
        super().__init__()
        self.shape = shape
        self.embedding = self.head = _word_vectors(shape)
        if not shape.tied_embeddings:
            self.head = _word_vectors(shape)
        self.blocks = nn.ModuleList()
        for _ in range(shape.layers):
            self.blocks.append(Block(shape, fp8))
            shard(self.blocks[-1])
        self.norm = RmsNorm(shape.width)
        angles = _rotary_angles(sequence_tokens, shape.head_width)
        self.register_buffer("cos", angles.cos(), persistent=False)
        self.register_buffer("sin", angles.sin(), persistent=False)
        self._cross_entropy: chunked_loss.CrossEntropy = chunked_loss.cross_entropy_and_gradient

    def compile_parts(self) -> None:
        """Compile in place. The blocks are alike, so they share the code compiled for the first."""
        for part in (*self.blocks, self.norm):
            # Only `forward` is compiled, which leaves out the hooks that sharding adds.
            part.forward = torch.compile(part.forward, dynamic=False)  # type: ignore[method-assign]
        if self.cos.is_cuda:
            from rackweave.workloads.models import llama_kernels  # Only GPU builds have Triton.

            self._cross_entropy = llama_kernels.cross_entropy_and_gradient

    def forward(self, sequences: Tensor) -> Tensor:
        """The mean loss of predicting each token, but the first, from those before it."""
        x = to_compute_type(functional.embedding(sequences[:, :-1], self.embedding))
        with sdpa_kernel(_ATTENTION_KERNELS, set_priority=True):
            for block in self.blocks:
                x = block(x, self.cos, self.sin)
        hidden, targets = self.norm(x).flatten(0, 1), sequences[:, 1:].flatten()
        return chunked_loss.mean_loss(hidden, self.head, targets, self._cross_entropy)


def _word_vectors(shape: LlamaShape) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape.vocabulary, shape.width).normal_(std=_INITIAL_SPREAD))
