"""Checking that a card's PCIe path is as fast as the card. Messages follow the card's name."""

import re

from rackweave.agent.host.discovery import pci
from rackweave.agent.host.discovery.cards import Card
from rackweave.agent.host.discovery.pci import Function, read
from rackweave.domain.inventory.inventory import DeviceKind

_SPEED_OF_GENERATION = {1: 2.5, 2: 5.0, 3: 8.0, 4: 16.0, 5: 32.0, 6: 64.0}


def warnings(card: Card) -> list[str]:
    """Warn if any hop between the card and the CPU is narrower or slower than the card."""
    path = _path(card)
    edge, found = path[0], []
    # An idle GPU slows its own link to save power. So that link is judged by its maximum.
    own_link = path[:2] if card.kind is DeviceKind.GPU else []

    idle = own_link if _narrows_when_idle(card) else []
    widths = [(w, hop.address) for hop in path if (w := hop.width(_which(hop, idle)))]
    if widths and (best := edge.width("max")) and min(widths)[0] < best:
        found.append(f"can use x{best:g}, but the link at {min(widths)[1]} is x{min(widths)[0]:g}")

    speeds = [(s, hop.address) for hop in path if (s := hop.speed(_which(hop, own_link)))]
    if under_load := _SPEED_OF_GENERATION.get(card.nvml.get("link_generation_under_load", 0)):
        speeds.append((under_load, edge.address))
    if speeds and (best := edge.speed("max")) and (slowest := min(speeds))[0] < best:
        found.append(f"can use {best:g} GT/s, but the link at {slowest[1]} has {slowest[0]:g} GT/s")
    return found


def _path(card: Card) -> list[Function]:
    """List the hops from the card's edge connector up to the root port.

    AMD's and Intel's GPUs have a switch of two bridges on the card. The links inside it say
    nothing, and the real one begins at the upper bridge.
    """
    above, vendor = card.main.upstream, card.main.vendor
    has_own_switch = (
        card.kind is DeviceKind.GPU
        and vendor in (pci.AMD, pci.INTEL)
        and len(above) > 2
        and above[0].vendor == above[1].vendor == vendor
    )
    return above[1:] if has_own_switch else [card.main, *above]


def _narrows_when_idle(card: Card) -> bool:
    """Whether the card has power levels with fewer lanes, as some AMD GPUs do."""
    return len(set(re.findall(r"x\d+", read(card.main.path / "pp_dpm_pcie")))) > 1


def _which(hop: Function, idle: list[Function]) -> str:
    return "max" if hop in idle else "current"
