"""Detecting the IOMMU and ACS settings that stop GPUs from reaching each other directly."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rackweave.agent.host.discovery import pci
from rackweave.agent.host.discovery.cards import Card
from rackweave.agent.host.discovery.pci import Function, read

_OTHERWISE = "or compose without peer-to-peer"


class Obstacles(NamedTuple):
    """Messages that follow the GPU's name: obstacles found, and checks that were not possible."""

    found: list[str]
    unchecked: list[str]


def obstacles(gpu: Card, gpus: Sequence[Card]) -> Obstacles:
    """Find what blocks direct traffic between this GPU and the others in `gpus`."""
    peers = {peer.main.address for peer in gpus} - {gpu.main.address}
    if peers and peers <= set(gpu.nvml.get("nvlink_peers", ())):
        return Obstacles([], [])  # All of its peer traffic goes over NVLink.
    # Traffic that reaches the root port has left the switches anyway.
    ports = gpu.main.upstream[:-1]
    redirects = [port.redirects_peer_traffic() for port in ports]
    redirecting = [port for port, does in zip(ports, redirects, strict=True) if does]
    broken = []
    if gpu.main.iommu_translates:
        broken.append(f"is behind {_translating_iommu(redirecting)}")
    elif redirecting:
        broken.append(f"has {_redirection(redirecting)}")
    unchecked = ["may have ACS in its way: checking that takes root"] if None in redirects else []
    return Obstacles(broken, unchecked)


def host_problem(root: Path) -> str | None:
    """Describe a host setting that would break peer-to-peer for any GPUs, if there is one."""
    bridges = [function for function in pci.functions(root) if function.is_bridge]
    # Below a root port, the upstream and downstream ports of switches alternate.
    ports = [bridge for bridge in bridges if (depth := len(bridge.upstream)) and depth % 2 == 0]
    redirecting = [port for port in ports if port.redirects_peer_traffic()]
    # The kernel exempts some devices either way, so predict a new one from the majority.
    if sum(bridge.iommu_translates for bridge in bridges) > len(bridges) / 2:
        return f"the host has {_translating_iommu(redirecting)}"
    # The fabric's ports may appear only with its devices, and these options may exempt them.
    options = read(root / "proc/cmdline")
    may_differ = "disable_acs_redir=" in options or "config_acs=" in options
    if ports and redirecting == ports and not may_differ:
        return f"the host has {_redirection(redirecting)}"
    return None


def _translating_iommu(redirecting: Sequence[Function]) -> str:
    return (
        "a translating IOMMU, which breaks peer-to-peer; turn the IOMMU off (intel_iommu=off or "
        f"amd_iommu=off), or boot with iommu=pt and also {_acs_option(redirecting)}, since the "
        f"kernel turns ACS on whenever the IOMMU is on; {_OTHERWISE}"
    )


def _redirection(ports: Sequence[Function]) -> str:
    where = ", ".join(port.address for port in ports[:4]) + (" and more" if ports[4:] else "")
    return (
        f"ACS redirection at {where}, which breaks peer-to-peer; boot with {_acs_option(ports)}, "
        f"or turn off the IOMMU and ACS in the firmware (iommu=pt leaves ACS on); {_OTHERWISE}"
    )


def _acs_option(ports: Sequence[Function]) -> str:
    """Build the kernel option. It names ports by model, to cover those that are added later."""
    models = {
        f"pci:{port.vendor:04x}:{read(port.path / 'device').removeprefix('0x')}" for port in ports
    }
    return f"pci=disable_acs_redir={';'.join(sorted(models)) or 'SWITCH_PORTS'}"
