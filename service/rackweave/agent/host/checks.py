"""Whether a card works. Each sentence is written to follow the card's name."""

from rackweave.agent.host import pci
from rackweave.agent.host.cards import Card
from rackweave.domain.inventory import DeviceKind

_SILENT = {
    DeviceKind.GPU: "does not answer through NVML; see `nvidia-smi` and `dmesg`",
    DeviceKind.NVME: "has a controller that is not live; see `dmesg`",
    DeviceKind.NIC: "has no network interface; see `dmesg`",
}


def problems(card: Card) -> list[str]:
    main = card.main
    assigned, unassigned = main.memory_windows()
    # A BAR that got no space often just vanishes from the list. An NVIDIA GPU has two or more.
    needed = 2 if card.kind is DeviceKind.GPU and main.vendor == pci.NVIDIA else 1
    if unassigned or assigned < needed:
        return [
            f"at {main.address} has no address space for its memory; enable above-4G decoding and "
            "boot with pci=realloc=on and a larger hpmmioprefsize, or attach it with the host off"
        ]
    if main.driver is None:
        return [f"at {main.address} has no driver bound; install or load its driver"]
    return [] if card.answers else [f"at {main.address} {_SILENT[card.kind]}"]


def link_warnings(card: Card) -> list[str]:
    """The slowest hop between the card and the CPU decides."""
    path = [card.main, *card.main.upstream]
    found = []
    widths = [(width, hop.address) for hop in path if (width := hop.width("current"))]
    if widths and (able := card.main.width("max")) and min(widths)[0] < able:
        found.append(f"can use x{able:g}, but the link at {min(widths)[1]} is x{min(widths)[0]:g}")
    # An idle GPU slows its own link to save power, so there only what the two ends can do counts.
    resting = 2 if card.kind is DeviceKind.GPU else 0
    speeds = [
        (speed, hop.address)
        for n, hop in enumerate(path)
        if (speed := hop.speed("max" if n < resting else "current"))
    ]
    if speeds and (able := card.main.speed("max")) and min(speeds)[0] < able:
        found.append(
            f"can use {able:g} GT/s, but the link at {min(speeds)[1]} has {min(speeds)[0]:g} GT/s"
        )
    return found


def peer_to_peer(card: Card) -> tuple[list[str], list[str]]:
    """What breaks a GPU's peer traffic, and what could not be checked. Nothing is changed."""
    broken = []
    if card.main.iommu_translates:
        broken.append(
            "is behind a translating IOMMU, which breaks peer-to-peer; boot with iommu=pt"
        )
    # Traffic that reaches the root port has left the switches anyway.
    switches = {port.address: port.redirects_peer_traffic() for port in card.main.upstream[:-1]}
    if redirecting := [address for address, redirects in switches.items() if redirects]:
        broken.append(
            f"has ACS redirection at {', '.join(redirecting)}, which breaks peer-to-peer; turn ACS "
            "off there, or compose without peer-to-peer"
        )
    unread = None in switches.values()
    return broken, ["may have ACS in its way: checking that takes root"] if unread else []
