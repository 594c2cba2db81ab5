"""What a pod asks for, and where it stands with its scheduler."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice, product

from rackweave.integrations.kubernetes.claims import Claims, Need, Option
from rackweave.integrations.kubernetes.quantities import Resources, amounts
from rackweave.integrations.kubernetes.vendors import VENDORS, Model, Vendor
from rackweave.remote import Json

_SERVICE_OWNERS = {"ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet"}
_MOST_COMBINATIONS = 16


def timestamp(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def requests_of(spec: Json) -> Resources:
    """What the scheduler sets aside for a pod.

    Init containers run one at a time, beside the sidecars that come before them.
    """
    sidecars, peak = Resources(), Resources()
    for container in spec.get("initContainers", ()):
        asked = amounts(container.get("resources", {}).get("requests"))
        if container.get("restartPolicy") == "Always":
            sidecars += asked
        else:
            peak |= sidecars + asked
    main = (amounts(each.get("resources", {}).get("requests")) for each in spec["containers"])
    total = sum(main, sidecars) | peak | amounts(spec.get("resources", {}).get("requests"))
    return total + amounts(spec.get("overhead")) + amounts({"pods": "1"})


@dataclass(eq=False)
class Pod:
    """A pod that has not finished."""

    raw: Json
    claims: Claims

    def __post_init__(self) -> None:
        self.metadata: Json = self.raw["metadata"]
        self.spec: Json = self.raw["spec"]
        self.status: Json = self.raw.get("status", {})
        self.uid: str = self.metadata["uid"]
        self.node: str | None = self.spec.get("nodeName")
        self.created = timestamp(self.metadata["creationTimestamp"])

    def __str__(self) -> str:
        return f"{self.metadata['namespace']}/{self.metadata['name']}"

    @cached_property
    def requests(self) -> Resources:
        return requests_of(self.spec)

    @cached_property
    def _claim_keys(self) -> set[str]:
        """A claim from a template has no name until it is made, and then only in the status."""
        made = {
            each["name"]: each.get("resourceClaimName")
            for each in self.status.get("resourceClaimStatuses", ())
        }
        names = [
            each.get("resourceClaimName") or made.get(each["name"], "")
            for each in self.spec.get("resourceClaims", ())
        ]
        names.append(self.status.get("extendedResourceClaimStatus", {}).get("resourceClaimName"))
        return {f"{self.metadata['namespace']}/{name}" for name in names if name is not None}

    @property
    def lacks_a_claim(self) -> bool:
        return any(key not in self.claims for key in self._claim_keys)

    def _known_claims(self) -> Iterator[str]:
        return (key for key in sorted(self._claim_keys) if key in self.claims)

    @cached_property
    def _limits(self) -> dict[Vendor, int]:
        """The GPUs that its containers ask for. A scheduler may meet these with a claim."""
        if "extendedResourceClaimStatus" in self.status:
            return {}
        counts = {vendor: self.requests[vendor.resource] // 1000 for vendor in VENDORS}
        return {vendor: count for vendor, count in counts.items() if count}

    @property
    def plugin_gpus(self) -> int:
        """How many GPUs it asks of a device plugin."""
        return sum(self._limits.values())

    @cached_property
    def needs(self) -> list[Need]:
        of_plugins = [Need((Option(vendor, count),)) for vendor, count in self._limits.items()]
        return of_plugins + [n for key in self._known_claims() for n in self.claims.needs_of(key)]

    @cached_property
    def claimed_devices(self) -> set[tuple[str, str]]:
        """The node and the name of each GPU that its claims already have."""
        return {each for key in self._known_claims() for each in self.claims.devices_of(key)}

    @cached_property
    def uses_unknown_gpus(self) -> bool:
        """Whether it has GPUs, or parts of them, that Kubernetes does not name."""
        prefixes = tuple(vendor.resource.removesuffix("gpu") for vendor in VENDORS)
        return any(name.startswith(prefixes) for name in self.requests) or self.lacks_a_claim

    @property
    def uses_gpus(self) -> bool:
        return bool(self.uses_unknown_gpus or self.needs or self.claimed_devices)

    def counts_of(self, models: Collection[Model], met: Collection[str] = ()) -> list[int]:
        """The numbers of GPUs that would do, best first, on a node that has these models.

        `met` names the claims that other pods have been given GPUs for.
        """
        choices = [
            [option.count for option in need.options if all(map(option.accepts, models))]
            for need in self.needs
            if need.claim not in met
        ]
        return [sum(counts) for counts in islice(product(*choices), _MOST_COMBINATIONS)]

    @property
    def owners(self) -> list[Json]:
        return list(self.metadata.get("ownerReferences", ()))

    @property
    def deleted_by(self) -> float | None:
        """When the grace period of a pod that is being deleted ends."""
        text = self.metadata.get("deletionTimestamp")
        return timestamp(text) if text else None

    @property
    def is_service(self) -> bool:
        """Whether it is meant to run until someone stops it."""
        return not self.deleted_by and any(o["kind"] in _SERVICE_OWNERS for o in self.owners)

    @property
    def is_admitted(self) -> bool:
        """Whether its kubelet has accepted it, and so has given it its devices."""
        return "startTime" in self.status or self.status.get("phase") == "Running"

    @property
    def _scheduled(self) -> Json:
        conditions = self.status.get("conditions", ())
        return next((each for each in conditions if each["type"] == "PodScheduled"), {})

    @property
    def waits_for_gpus(self) -> bool:
        """Whether a scheduler has found no node for it, and GPUs might change that."""
        if self.node or self.deleted_by or self.status.get("nominatedNodeName"):
            return False
        if self._scheduled.get("reason") != "Unschedulable" or self.lacks_a_claim:
            return False
        lacks_storage = "persistentvolumeclaim" in self._scheduled.get("message", "").lower()
        return bool(self.needs or self.claimed_devices) and not lacks_storage

    def may_be_binding_to(self, node: str) -> bool:
        """Whether a scheduler may have chosen this node, and not yet written that down."""
        if self.node or self.deleted_by or not self.uses_gpus:
            return False
        return not self._scheduled or self.status.get("nominatedNodeName") == node
