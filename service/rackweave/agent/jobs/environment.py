"""The environment variables that a job gets."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from rackweave.agent.host.discovery import pci
from rackweave.agent.host.discovery.cards import Scanner
from rackweave.agent.jobs.policy import JobRefused
from rackweave.domain.inventory.inventory import DeviceKind

# Only these are passed on, since any other variable of the agent's may hold a secret.
_INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ", "CC", "CXX", "CPATH", "LIBRARY_PATH")
_INHERITED_PREFIXES = (
    *("LC_", "LD_", "DYLD_", "PYTHON", "TORCH", "PYTORCH_", "TRITON_", "OMP_", "MKL_", "OPENBLAS_"),
    *("CUDA", "CUDNN_", "CUBLAS", "NVIDIA_", "NCCL_", "GLOO_", "UCX_", "FI_"),
    *("HIP_", "HSA_", "ROC", "RCCL_", "MIOPEN_", "ZE_", "ONEAPI_"),
)
_VISIBILITY = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES")


def for_job(
    folder: Path, cache: Path, gpus: Sequence[str] | None, root: Path = Path("/")
) -> dict[str, str]:
    """Build the environment. `gpus` are the node's GPU identities, or None if not verified."""
    env = {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED or name.startswith(_INHERITED_PREFIXES)
    }
    if gpus is not None:
        env = {name: value for name, value in env.items() if name not in _VISIBILITY}
        env |= _gpu_visibility(gpus, root)
    return env | {
        "PYTHONIOENCODING": "utf-8:backslashreplace",  # A file's name may be in any encoding.
        "PYTHONUNBUFFERED": "1",
        # A killed job cannot clean up, so its temporary files go in a folder that we remove.
        "TMPDIR": str(folder),
        # These caches hold executable code, so two projects must never share them.
        "TORCHINDUCTOR_CACHE_DIR": str(cache / "inductor"),
        "TRITON_CACHE_DIR": str(cache / "triton"),
        "CUDA_CACHE_PATH": str(cache / "cuda"),
    }


def with_bytecode_cache(command: Sequence[str], cache: Path | None) -> list[str]:
    """Have Python keep its bytecode in the project's cache, if PyTorch was installed without any.

    uv and many container images install it so. A job may not write beside PyTorch's files, and
    would spend over ten seconds of every start on compiling them.
    """
    torch = find_spec("torch")
    if cache is None or torch is None or torch.cached is None or Path(torch.cached).exists():
        return list(command)
    # These are not among the job's variables, since the Python that drops from root gets those
    # too. It must never run code from a folder that a project can write to.
    variables = [f"PYTHONPYCACHEPREFIX={cache / 'python'}", "PYTHONDONTWRITEBYTECODE="]
    return ["/usr/bin/env", *variables, *command]


def _gpu_visibility(gpus: Sequence[str], root: Path) -> dict[str, str]:
    nvidia = [gpu for gpu in gpus if gpu.startswith("GPU-")]
    amd = [f"GPU-{gpu.removeprefix('amd:')}" for gpu in gpus if gpu.startswith("amd:")]
    intel = []
    if any(gpu.startswith("pci:") for gpu in gpus):  # Such GPUs can be selected only by index.
        cards = [c for c in Scanner(root, ask_nvml=dict).scan() if c.kind is DeviceKind.GPU]
        by_intel = [card for card in cards if card.main.vendor == pci.INTEL]
        intel = [str(index) for index, card in enumerate(by_intel) if card.identity in gpus]
        amd += [
            _rocm_index(card.main.address, root)
            for card in cards
            if card.main.vendor == pci.AMD and card.identity in gpus and "pci:" in card.identity
        ]
    env = {"ROCR_VISIBLE_DEVICES": ",".join(amd)} if amd else {}
    # An empty value hides every GPU. ROCm obeys this variable too, so it must not hide AMD's.
    if nvidia or not amd:
        env["CUDA_VISIBLE_DEVICES"] = ",".join(nvidia)
    if intel:
        env["ZE_AFFINITY_MASK"] = ",".join(intel)
        # Level Zero then counts whole cards, in the order of their addresses.
        env |= {"ZE_ENABLE_PCI_ID_DEVICE_ORDER": "1", "ZE_FLAT_DEVICE_HIERARCHY": "COMPOSITE"}
    return env


def _rocm_index(address: str, root: Path) -> str:
    """Return the GPU's index in ROCm's order, which differs from PCI order after a hot plug."""
    addresses = []
    nodes = (root / "sys/class/kfd/kfd/topology/nodes").glob("[0-9]*")
    for node in sorted(nodes, key=lambda node: int(node.name)):
        facts = dict(map(str.split, pci.read(node / "properties").splitlines()))
        if int(facts.get("simd_count", 0)):  # The others are CPUs.
            bus, slot = divmod(int(facts["location_id"]), 256)
            addresses.append(f"{int(facts.get('domain', 0)):04x}:{bus:02x}:{slot // 8:02x}.0")
    if address not in addresses:
        raise JobRefused(f"ROCm does not list the GPU at {address}; check the amdgpu driver")
    return str(addresses.index(address))
