"""What DRA's objects say of GPUs: which are asked for, published and allocated."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rackweave.integrations.kubernetes import selectors
from rackweave.integrations.kubernetes.vendors import BY_DRIVER, Model, Vendor
from rackweave.remote import Json

_WHOLE_GPU_TYPES = (None, "gpu", "amdgpu")


@dataclass(frozen=True)
class Option:
    """A number of GPUs that would meet a need."""

    vendor: Vendor
    count: int
    selectors: tuple[str, ...] = ()

    def accepts(self, model: Model) -> bool:
        is_selected = all(selectors.may_select(each, model) for each in self.selectors)
        return model.vendor == self.vendor and is_selected


@dataclass(frozen=True)
class Need:
    """One of a pod's requests for GPUs. The first option is the one that it prefers."""

    options: tuple[Option, ...]
    claim: str | None = None
    """The claim that makes the request, which other pods may share."""


class Claims:
    """A cluster's claims, by `namespace/name`, with its device classes and resource slices."""

    def __init__(
        self, claims: Sequence[Json] = (), classes: Sequence[Json] = (), slices: Sequence[Json] = ()
    ) -> None:
        self._claims = {f"{c['metadata']['namespace']}/{c['metadata']['name']}": c for c in claims}
        self._classes = {each["metadata"]["name"]: each for each in classes}
        self.published: dict[str, dict[str, str | None]] = defaultdict(dict)
        """For each node, the UUID of each GPU that its driver has published, by device name."""
        for node, device in _published(slices):
            self.published[node][device["name"]] = _attribute(device, "uuid")
        self.nodes_with_driver = {
            each["spec"].get("nodeName") for each in slices if each["spec"]["driver"] in BY_DRIVER
        }
        self.allocated: dict[str, set[str]] = defaultdict(set)
        """For each node, the names of the devices that claims have, even before a pod is bound."""
        for key in self._claims:
            for node, name in self.devices_of(key):
                self.allocated[node].add(name)

    def __contains__(self, key: str) -> bool:
        return key in self._claims

    def _allocation(self, key: str) -> Json:
        allocation: Json = self._claims[key].get("status", {}).get("allocation") or {}
        return allocation

    def devices_of(self, key: str) -> Iterator[tuple[str, str]]:
        """The node and the name of each GPU that the claim has been given."""
        allocation = self._allocation(key)
        terms = allocation.get("nodeSelector", {}).get("nodeSelectorTerms", ())
        named = [node for t in terms for f in t.get("matchFields", ()) for node in f["values"]]
        for result in allocation.get("devices", {}).get("results", ()):
            # Monitors have admin access, which takes a device from nobody.
            if result["driver"] in BY_DRIVER and not result.get("adminAccess"):
                yield named[0] if named else result["pool"], result["device"]

    def needs_of(self, key: str) -> Iterator[Need]:
        """The GPUs that the claim still waits for."""
        if self._allocation(key):
            return
        for request in self._claims[key]["spec"].get("devices", {}).get("requests", ()):
            choices = request.get("firstAvailable") or [request.get("exactly", {})]
            if options := tuple(filter(None, map(self._option, choices))):
                yield Need(options, key)

    def _option(self, request: Json) -> Option | None:
        name = request.get("deviceClassName", "")
        if name not in self._classes or request.get("adminAccess"):
            return None
        expressions = (*_expressions(self._classes[name].get("spec", {})), *_expressions(request))
        text = " ".join(expressions).replace('"', "'")
        vendor = next((v for d, v in BY_DRIVER.items() if name == d or f"'{d}'" in text), None)
        if vendor is None or re.search(r"== ?'(mig|\w*vfio)'", text):
            return None
        # A request for all of a node's GPUs has no count, and is content with one.
        return Option(vendor, request.get("count", 1), expressions)


def _expressions(selecting: Json) -> list[str]:
    return [each["cel"]["expression"] for each in selecting.get("selectors", ()) if "cel" in each]


def _attribute(device: Json, name: str) -> str | None:
    value: str | None = device.get("attributes", {}).get(name, {}).get("string")
    return value


def _published(slices: Sequence[Json]) -> Iterator[tuple[str, Json]]:
    """Each whole GPU with its node. A pool's slices of an earlier generation no longer count."""
    specs = [each["spec"] for each in slices if each["spec"]["driver"] in BY_DRIVER]
    specs.sort(key=lambda spec: spec["pool"].get("generation", 0))
    latest = {(spec["driver"], spec["pool"]["name"]): spec["pool"] for spec in specs}
    for spec in specs:
        pool = latest[spec["driver"], spec["pool"]["name"]]
        if "nodeName" in spec and spec["pool"].get("generation") == pool.get("generation"):
            for device in spec.get("devices") or ():
                if _attribute(device, "type") in _WHOLE_GPU_TYPES:
                    yield spec["nodeName"], device
