"""PyTorch's process-wide backend flags."""

import gc
import hashlib
import os
import shutil
import threading
from pathlib import Path

import torch
from torch._functorch import config as compiler_config

from rackweave.workloads import models
from rackweave.workloads.settings import TrainingSettings


def apply(settings: TrainingSettings) -> None:
    torch.backends.cudnn.benchmark = True
    # cuDNN's attention builds a plan for each new shape, and sentences have many shapes.
    # `llm`, whose batches all have one shape, turns it on for itself.
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.backends.cudnn.allow_tf32 = settings.precision != "fp32"  # So that fp32 is fp32.
    # The shortcut for evaluating a Transformer fails under mixed precision on a CPU.
    torch.backends.mha.set_fastpath_enabled(False)
    if settings.fast:
        _shorten_compiling()
        if settings.device == "cuda":
            _prepare_triton()


def _shorten_compiling() -> None:
    # The compiler makes millions of objects, and searching them for garbage takes a fifth of its
    # time.
    gc.set_threshold(100_000)
    # Without this, a model that has a backward pass of its own is traced anew at every start.
    compiler_config.autograd_cache_allow_custom_autograd_functions = True
    # The cache's keys leave out the code of our operators, which an upgrade may have changed.
    sources = b"".join(map(Path.read_bytes, sorted(Path(models.__file__).parent.glob("*.py"))))
    torch.compiler.config.cache_key_tag = hashlib.sha256(sources).hexdigest()


def _prepare_triton() -> None:
    from torch._inductor.runtime.triton_compat import triton_key

    # The cache's keys include this digest of Triton's own files, which takes a second to compute.
    threading.Thread(target=triton_key, daemon=True).start()
    # PyTorch gives Triton its own assembler only when it has something to compile. A later run
    # would use Triton's, which is part of the cache's keys, and so compile our kernels again.
    if assembler := shutil.which("ptxas", path=Path(torch.__file__).with_name("bin")):
        os.environ.setdefault("TRITON_PTXAS_PATH", assembler)
