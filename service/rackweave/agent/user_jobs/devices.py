"""The device files that a job may open."""

from contextlib import suppress
from pathlib import Path

from rackweave.agent.host import programs
from rackweave.agent.host.discovery import pci
from rackweave.agent.host.discovery.cards import Card, Scanner
from rackweave.agent.jobs.policy import JobRefused
from rackweave.domain.hosts.agents import Assignment

# A host serves one composition at a time, so its RDMA cards are all for that one's jobs.
_RDMA = ("infiniband/uverbs*", "infiniband/rdma_cm")
_NVIDIA_DRIVER = ("nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "gdrdrv")
_ANY_GPU = ("nvidia[0-9]*", *_NVIDIA_DRIVER, "kfd", "dri/renderD*", "dxg")


def of_node(assignment: Assignment, root: Path = Path("/")) -> list[Path]:
    """List the files of the node's GPUs. The machine's own GPUs stand in for simulated ones."""
    patterns = list(_RDMA)
    if assignment.gpu_uuids is not None:
        cards = Scanner(root, ask_nvml=dict).scan()
        for identity in assignment.gpu_uuids:
            card = next((card for card in cards if identity in card.identities), None)
            if card is None:
                raise JobRefused(f"the node's GPU {identity} is no longer on this host")
            patterns += _files_of(card)
    elif assignment.gpus and assignment.simulated:
        patterns += _ANY_GPU
    elif assignment.gpus:
        raise JobRefused("this host has not verified the node's GPUs, so it cannot tell which")
    dev = root / "dev"
    if "nvidia-uvm" in patterns and (dev / "nvidiactl").exists():
        # CUDA loads this module on first use, through a setuid program that a job cannot run.
        with suppress(programs.ProgramFailed):
            programs.run("nvidia-modprobe", "--unified-memory", "--create-nvidia-device-file=0")
    return sorted({file for pattern in patterns for file in dev.glob(pattern)})


def _files_of(card: Card) -> list[str]:
    if card.is_nvidia_gpu:
        return [f"nvidia{card.minor}", *_NVIDIA_DRIVER]
    return [
        *(f"dri/{node.name}" for node in card.below("drm/renderD*")),
        *(f"accel/{node.name}" for node in card.below("accel/accel*")),
        *(["kfd"] if card.main.vendor == pci.AMD else []),
    ]
