"""What is wrong with a card's memory. Each message is written to follow the card's name."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rackweave.agent.host.memory.cxl import Memdev, meminfo, unexplained_bytes
from rackweave.domain.common.sizes import humanize

# Fabrics round sizes, and some count them in thousands.
_LEAST_SHARE = 0.9
# The share of its remaining memory that a host must still have available after a detach.
_SPARE = 0.05


def obstacles(memdev: Memdev) -> Iterator[str]:
    """Why the agent will not take this memory from the running host."""
    decoders = memdev.decoders
    if memdev.is_shared:
        yield "shares a region or a dax device with other memory, which the agent does not touch"
    elif any(decoder.is_persistent for decoder in decoders):
        yield "has a region of persistent memory, which the agent does not destroy"
    elif any(decoder.is_locked for decoder in decoders) or (
        memdev.blocks and not memdev.dax_devices
    ):
        yield "was set up by the host's firmware, and can leave only while the host is off"


def doubts(root: Path) -> Iterator[str]:
    """Why a card that Linux cannot address may be in use even so. Firmware can map one at boot."""
    if size := unexplained_bytes(root):
        yield (
            f"may be in use as RAM: Linux cannot address it, and {humanize(size)} of the host's "
            "memory comes from an unknown source. It can leave only while the host is off"
        )


def lack_of_room(root: Path, leaving: Sequence[Memdev]) -> str | None:
    """Whether what is in this memory fits in the rest. If not, the kernel would kill programs."""
    if not (lost := sum(memdev.online_bytes for memdev in leaving)):
        return None
    host = meminfo(root / "proc/meminfo")
    short = lost + (host["MemTotal"] - lost) * _SPARE - host["MemAvailable"]
    return f"is in use: the host would be {humanize(short)} short of memory" if short > 0 else None


def warnings(memdev: Memdev) -> list[str]:
    """What its user should know about memory that the agent has tried to bring online."""
    if found := list(obstacles(memdev)):
        return found
    if not memdev.volatile_bytes:
        return ["has only persistent memory, which the agent does not bring online"]
    if not memdev.online:
        return ["is set up for direct use through /dev/dax, and so is not system RAM"]
    if not all(block.is_movable for block in memdev.online):
        return ["was put online as unmovable, perhaps by udev, so its detach may need a reboot"]
    return []


def shortfall(memdevs: Sequence[Memdev], expected_gib: float) -> str | None:
    """Compare the size of cards that cannot be told apart, or of one, with the fabric's figure."""
    found = sum(memdev.volatile_bytes + memdev.persistent_bytes for memdev in memdevs)
    if not memdevs or found >= expected_gib * 2**30 * _LEAST_SHARE:
        return None
    return f"has {humanize(found)} on the host, where the fabric says {expected_gib:g} GiB"
