"""PyTorch's process-wide backend flags."""

import torch

from rackweave.workloads.settings import TrainingSettings


def apply(settings: TrainingSettings) -> None:
    torch.backends.cudnn.benchmark = True
    # cuDNN's attention builds a plan for each new shape, and sentences have many shapes.
    # `llm`, whose batches all have one shape, turns it on for itself.
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.backends.cudnn.allow_tf32 = settings.precision != "fp32"  # So that fp32 is fp32.
    # The shortcut for evaluating a Transformer fails under mixed precision on a CPU.
    torch.backends.mha.set_fastpath_enabled(False)
