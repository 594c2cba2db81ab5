"""Stock PyTorch, tuned as a practised user would: the baseline for `training.py`.

It shares no code with Rackweave. Batches are on the GPU already, and the optimizer step is timed.
"""

import json
import math
import sys
import time
from collections.abc import Callable

import torch
import torchvision
from torch import Tensor, nn
from torch.nn import functional

_VOCABULARY, _WIDTH, _SENTENCE = 33_712, 1024, 32


class Translator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(_VOCABULARY, _WIDTH)
        nn.init.normal_(self.embedding.weight, std=_WIDTH**-0.5)
        self.core = nn.Transformer(_WIDTH, 16, 6, 6, 4096, batch_first=True, norm_first=True)
        self.future = nn.Transformer.generate_square_subsequent_mask(
            _SENTENCE, torch.device("cuda")
        )

    def forward(self, source: Tensor, previous: Tensor, target: Tensor) -> Tensor:
        ends = (self.embedding(tokens) * math.sqrt(_WIDTH) for tokens in (source, previous))
        hidden = self.core(*ends, tgt_mask=self.future, tgt_is_causal=True)
        scores = functional.linear(hidden, self.embedding.weight)
        return functional.cross_entropy(scores.flatten(0, 1), target.flatten(), label_smoothing=0.1)


class Classifier(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.network = torchvision.models.get_model(name).to(memory_format=torch.channels_last)

    def forward(self, pixels: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(self.network(pixels), labels)


def measure(workload: str, batch_size: int, warmup_steps: int, steps: int) -> dict[str, float]:
    torch.backends.cudnn.benchmark = True
    optimizer: torch.optim.Optimizer
    model: nn.Module
    if workload == "transformer":
        model = Translator().cuda()
        optimizer = torch.optim.Adam(model.parameters(), 1e-4, betas=(0.9, 0.98), fused=True)
        shape = (batch_size // _SENTENCE, _SENTENCE)
        batch = [torch.randint(_VOCABULARY, shape, device="cuda") for _ in range(3)]
    else:
        model = Classifier(workload).cuda()
        optimizer = torch.optim.SGD(model.parameters(), 1e-3, 0.9, weight_decay=1e-4, fused=True)
        pixels = torch.randn(batch_size, 224, 224, 3, device="cuda").permute(0, 3, 1, 2)
        batch = [pixels, torch.randint(1000, (batch_size,), device="cuda")]
    loss_of: Callable[..., Tensor] = torch.compile(model)

    def train(count: int) -> float:
        started = time.perf_counter()
        for _ in range(count):
            with torch.autocast("cuda", torch.bfloat16):
                loss = loss_of(*batch)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        torch.cuda.synchronize()
        return time.perf_counter() - started

    train(warmup_steps)
    return {
        "rate": batch_size * steps / train(steps),
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
    }


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], *map(int, sys.argv[2:]))))
