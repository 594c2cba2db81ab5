"""Hugging Face's Llama with torch.compile and a fused optimizer: the baseline for `llm`.

It takes a job as JSON, and trains on the first weights, the batches and the learning rates that
Rackweave uses for that job, so that the two loss curves can be compared step by step.

When it is compiled, the stock model gives attention an explicit mask, which is slower than saying
that attention is causal. `--no-mask` registers an attention function that gets none.
"""

import argparse
import contextlib
import json
import sys
import tempfile
import time
from typing import Any

import torch
from transformers import AttentionInterface, LlamaConfig, LlamaForCausalLM

from rackweave.workloads.job_folder import JobFolder
from rackweave.workloads.models.llama import NORM_EPSILON, ROTARY_BASE, Llama
from rackweave.workloads.settings import TrainingSettings, resolve_settings
from rackweave.workloads.training.engine import learning_rate
from rackweave.workloads.training.language_model import LlmTask


def in_their_names(ours: Llama) -> dict[str, torch.Tensor]:
    """Our weights, as the state of a `LlamaForCausalLM`."""
    shape = ours.shape
    named: dict[str, torch.Tensor] = {
        "model.embed_tokens": ours.embedding,
        "model.norm": ours.norm.weight,
        "lm_head": ours.head,
    }
    key_width = shape.key_value_heads * shape.head_width
    for number, block in enumerate(ours.blocks):
        own = block.state_dict()
        query, key, value = own["query_key_value.weight"].split([shape.width, key_width, key_width])
        parts = {
            "input_layernorm": own["attention_norm.weight"],
            "self_attn.q_proj": query,
            "self_attn.k_proj": key,
            "self_attn.v_proj": value,
            "self_attn.o_proj": own["attention_out.weight"],
            "post_attention_layernorm": own["feed_forward_norm.weight"],
            **{f"mlp.{name}_proj": own[f"{name}.weight"] for name in ("gate", "up", "down")},
        }
        named |= {f"model.layers.{number}.{name}": weight for name, weight in parts.items()}
    return {f"{name}.weight": weight for name, weight in named.items()}


def their_model(ours: Llama) -> Any:
    shape = ours.shape
    config = LlamaConfig.from_dict(
        {
            "vocab_size": shape.vocabulary,
            "hidden_size": shape.width,
            "intermediate_size": shape.feed_forward,
            "num_hidden_layers": shape.layers,
            "num_attention_heads": shape.heads,
            "num_key_value_heads": shape.key_value_heads,
            "tie_word_embeddings": shape.tied_embeddings,
            "rms_norm_eps": NORM_EPSILON,
            "rope_parameters": {"rope_type": "default", "rope_theta": ROTARY_BASE},
        }
    )
    with ours.embedding.device:
        theirs = LlamaForCausalLM(config)
    theirs.load_state_dict(in_their_names(ours))
    return theirs


def their_loss(model: Any, sequences: torch.Tensor) -> torch.Tensor:
    inputs, targets = sequences[:, :-1].contiguous(), sequences[:, 1:].contiguous()
    loss: torch.Tensor = model(input_ids=inputs, labels=targets, shift_labels=targets).loss
    return loss


def measure(job: dict[str, Any], folder: JobFolder, no_mask: bool) -> dict[str, Any]:
    spec = job | {"node_gpus": 1, "simulated": True}
    settings = resolve_settings(spec, torch.cuda.device_count())[0]
    assert isinstance(settings, TrainingSettings)
    folder.write("dataset", LlmTask.prepare(settings, spec, folder) if settings.data else {})
    task = LlmTask(settings, folder, torch.device(settings.device), 0)
    torch.manual_seed(settings.seed)
    ours = task.model()
    assert isinstance(ours, Llama)
    model = their_model(ours)
    del ours
    if no_mask:
        AttentionInterface.register("unmasked", AttentionInterface()["sdpa"])
        model.set_attn_implementation("unmasked")
    optimizer, batches = task.optimizer(model.parameters()), task.batches()
    compiled = torch.compile(model) if settings.fast else model
    losses: list[torch.Tensor] = []

    def train(steps: int) -> float:
        started = time.perf_counter()
        for _ in range(steps):
            optimizer.param_groups[0]["lr"] = learning_rate(settings, len(losses) + 1)
            with torch.autocast(settings.device, torch.bfloat16, settings.precision != "fp32"):
                loss = their_loss(compiled, *next(batches).tensors)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.detach())
        losses[-1].item()  # This waits for the device.
        return time.perf_counter() - started

    train(settings.warmup_steps)
    return {
        "rate": settings.batch * settings.steps / train(settings.steps),
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "peak_memory_gib": torch.cuda.max_memory_reserved() / 2**30,
        "losses": torch.stack(losses).tolist(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=json.loads)
    parser.add_argument("--no-mask", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(sys.stderr):
        measured = measure(arguments.job, JobFolder(name), arguments.no_mask)
    print(json.dumps(measured))
