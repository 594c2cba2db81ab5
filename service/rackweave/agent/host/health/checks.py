"""Checking whether a card works. Each message is written to follow the card's name."""

from typing import NamedTuple

from rackweave.agent.host.discovery.cards import Card
from rackweave.domain.inventory.inventory import DeviceKind


class Problem(NamedTuple):
    text: str
    faulty: bool = False
    """True if the card itself is at fault and not the host, so that a spare would work."""


def problem(card: Card) -> Problem | None:
    main, at = card.main, f"at {card.main.address}"
    if main.is_off_the_bus:
        return Problem(f"{at} has fallen off the bus; see `dmesg`", faulty=True)
    assigned, unassigned = main.memory_windows()
    # A BAR that got no space often just vanishes from the list. An NVIDIA GPU has two or more.
    if unassigned or assigned < (2 if card.is_nvidia_gpu else 1):
        return Problem(
            f"{at} has no address space for its memory; enable above-4G decoding and "
            "boot with pci=realloc=on and a larger hpmmioprefsize, or attach it with the host off"
        )
    if main.driver is None:
        return Problem(f"{at} has no driver bound; install or load its driver")
    if card.answers:
        return None
    if card.is_passed_through:
        return Problem(f"{at} is passed through with vfio, so the host cannot check it")
    if card.kind is DeviceKind.GPU:
        silent = f"{at} does not answer through NVML; see `nvidia-smi` and `dmesg`"
        return Problem(silent, faulty=card.nvml_works)
    if card.kind is DeviceKind.NVME:
        return Problem(f"{at} has a controller that is not live; see `dmesg`", faulty=True)
    if card.kind is DeviceKind.MEMORY:
        return Problem(f"{at} is not linked to the host by CXL; see `cxl list` and `dmesg`")
    # Not the card's fault: a module may be missing, or a container may have taken the interface.
    return Problem(f"{at} has no network interface; see `dmesg`")
