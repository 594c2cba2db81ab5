"""Gives torchvision's image models and ours the same weights, and compares scores and gradients."""

import sys

import torch
import torchvision
from torch import Tensor, nn

from rackweave.workloads.models.resnet import ResNet
from rackweave.workloads.models.vgg import Vgg

_TOLERANCE = 1e-9


def _outcome(model: nn.Module, *inputs: object) -> list[Tensor]:
    torch.manual_seed(0)  # The same dropout.
    scores = model(*inputs)
    return [scores, *torch.autograd.grad(scores.square().sum(), list(model.parameters()))]


def main() -> int:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    models = {
        "resnet50": ResNet((3, 4, 6, 3), 64, 224, 1000),
        "vgg19": Vgg((2, 2, 4, 4, 4), 64, 224, 1000),
    }
    pixels = torch.randn(4, 3, 224, 224, dtype=torch.float64, device=device)
    worst = 0.0
    for name, ours in models.items():
        theirs = torchvision.models.get_model(name).to(device, torch.float64)
        for parameter in theirs.parameters():
            if parameter.dim() == 1:  # Ones and zeros would hide a bias in the wrong place.
                parameter.data += 0.1 * torch.randn_like(parameter)
        weights = zip(ours.state_dict(), theirs.state_dict().values(), strict=True)
        ours.to(device, torch.float64).load_state_dict(dict(weights))
        expected = _outcome(theirs, pixels)
        for fast in (False, True):
            pairs = zip(_outcome(ours, pixels, fast), expected, strict=True)
            error = max(float((a - b).detach().norm() / b.detach().norm()) for a, b in pairs)
            print(f"{name}, {'fast' if fast else 'plain'} form: relative error {error:.1e}")
            worst = max(worst, error)
    return int(not worst < _TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
