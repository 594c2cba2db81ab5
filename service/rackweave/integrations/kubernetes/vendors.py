"""How GPU vendors name things in Kubernetes, and which of their pods hold GPUs open."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from rackweave.remote import Json


@dataclass(frozen=True)
class Vendor:
    resource: str
    """What a container asks the vendor's device plugin for."""
    driver: str
    """The name of the vendor's DRA driver, and of its device class for whole GPUs."""
    product_label: str
    """The node label in which the vendor's feature discovery names the GPU model."""
    presence_labels: tuple[str, ...]
    """The labels that become `true` once a node has one of the vendor's GPUs."""


NVIDIA = Vendor(
    "nvidia.com/gpu",
    "gpu.nvidia.com",
    "nvidia.com/gpu.product",
    ("nvidia.com/gpu.present", "feature.node.kubernetes.io/pci-10de.present"),
)
AMD = Vendor(
    "amd.com/gpu",
    "gpu.amd.com",
    "amd.com/gpu.product-name",
    ("feature.node.kubernetes.io/amd-gpu",),
)
VENDORS = (NVIDIA, AMD)
BY_DRIVER = {vendor.driver: vendor for vendor in VENDORS}

# NVIDIA's GPU Operator runs each of these pods only while its node label is `true`. We leave the
# driver and the container toolkit alone, since stopping them would disturb running pods.
DRA_DRIVER_LABEL = "nvidia.com/gpu.deploy.dra-driver"
OPERATOR_LABELS = frozenset(
    f"nvidia.com/gpu.deploy.{name}"
    for name in (
        "client",
        "dcgm",
        "dcgm-dra",
        "dcgm-exporter",
        "dcgm-exporter-dra",
        "device-plugin",
        "dra-driver",
        "dra-validator",
        "gpu-feature-discovery",
        "mig-manager",
        "nvsm",
        "operator-validator",
    )
)
# Not the value that NVIDIA's driver manager uses, so that neither ends the other's pause.
PAUSED = "paused-for-rackweave"

# The DaemonSets of the vendors' own manifests and charts. A chart puts its release's name first.
DAEMON_SETS = (
    r".*(nvidia|amd).*(device-plugin|kubelet-?plugin|labeller)(-daemonset)?"
    r"|.*gpu-dra-driver-kubeletplugin|.*gpu-feature-discovery|.*dcgm-exporter"
)


@dataclass(frozen=True, order=True)
class Model:
    """A GPU model on one fabric. Any two such GPUs can stand in for each other."""

    fabric_id: str
    name: str
    memory_gib: float | None = field(default=None, compare=False)

    @classmethod
    def of(cls, device: Json) -> "Model":
        return cls(device["fabric_id"], device["model"], device["memory_gib"])

    @cached_property
    def vendor(self) -> Vendor | None:
        """Fabrics report no vendor, and often leave NVIDIA's name out of the model's."""
        if re.search(r"amd|instinct|radeon|\bmi\d", self.name, re.I):
            return AMD
        return None if re.search(r"intel|gaudi|\b(arc|flex)\b", self.name, re.I) else NVIDIA

    @property
    def label(self) -> str:
        """The name as a label's value."""
        return re.sub(r"[^A-Za-z0-9._-]+", "-", self.name)[:63].strip("._-")


def plain_name(product: str) -> str:
    """A model's name without the vendor's, so that `NVIDIA A100` and `a100` are equal."""
    return re.sub(r"nvidia|tesla|amd|instinct|[^a-z0-9]", "", product.lower())
