"""How many nodes of a profile some hosts and devices could make.

An estimate, which errs high: it knows nothing of quotas, or of zones that a host cannot reach.
It sizes the configuration and picks nodes to power down. What is composed is the planner's choice.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import accumulate

from rackweave.remote import Json


@dataclass(frozen=True)
class Inventory:
    hosts: list[Json]
    devices: list[Json]
    without_p2p: Collection[str] = ()
    """The ids of the fabrics that lack peer-to-peer."""

    def free_without(self, compositions: Collection[str]) -> "Inventory":
        """What would be free if the compositions with these ids were released."""

        def free(things: list[Json]) -> list[Json]:
            return [
                t for t in things if t["state"] == "free" or t["composition_id"] in compositions
            ]

        hosts = [host for host in free(self.hosts) if not lacks_agent(host)]
        return Inventory(hosts, free(self.devices), self.without_p2p)

    def nodes(self, request: Json) -> list[list[Json]]:
        """The devices of each node that could exist at one time."""
        left, made = self.devices, []
        gpus = sum(line["count"] for line in request["devices"] if line["kind"] == "gpu")
        for host in self.hosts:
            if request.get("p2p") and gpus > 1 and host["fabric_id"] in self.without_p2p:
                continue
            if taken := _devices_for(host, request, left):
                made.append(taken)
                gone = {device["id"] for device in taken}
                left = [device for device in left if device["id"] not in gone]
        return made

    def hosts_for(self, request: Json) -> set[str]:
        """The ids of the hosts that could each make a node for the request."""
        return {
            host["id"]
            for host in self.hosts
            if Inventory([host], self.devices, self.without_p2p).nodes(request)
        }

    def fabrics_for(self, request: Json) -> set[str]:
        """The names of the fabrics that could make a node for the request."""
        return {devices[0]["fabric"] for devices in self.nodes(request)}


def count_gpus(devices: list[Json]) -> int:
    return sum(device["kind"] == "gpu" for device in devices)


def lacks_agent(host: Json) -> bool:
    return not (host["agent"] or host["agentless"])


def has_drives(devices: list[Json]) -> bool:
    """Whether any device stores data: a drive, or a device such as a GPU with drives on it."""
    return any(device["contents"] for device in devices)


def _devices_for(host: Json, request: Json, devices: list[Json]) -> list[Json] | None:
    near = [
        device
        for device in devices
        if device["fabric_id"] == host["fabric_id"]
        and (not device["built_in"] or device["host"] == host["name"])
    ]
    near.sort(key=lambda device: not device["built_in"])
    models = sorted({device["model"] for device in near if device["kind"] == "gpu"})
    choices = [{model} for model in models] if not request["mix_gpu_models"] else []
    for together in _groups(request, near):
        for allowed in choices or [set(models)]:
            taken = _take(request["devices"], together, allowed)
            pooled = sum(not device["built_in"] for device in taken or [])
            if (
                taken
                and pooled <= (host["max_devices"] or pooled)
                and _uses_all_built_in_gpus(taken, near)
            ):
                return taken
    return None


def _uses_all_built_in_gpus(taken: list[Json], near: list[Json]) -> bool:
    """A node must take all its host's built-in GPUs, or any job could use the leftover ones."""
    return all(d in taken for d in near if d["kind"] == "gpu" and d["built_in"])


def _groups(request: Json, devices: list[Json]) -> Iterator[list[Json]]:
    """Yield each set of GPUs that meets the chassis and socket rules, plus all other devices."""
    places: dict[tuple[object, object], list[Json]] = defaultdict(list)
    for gpu in (device for device in devices if device["kind"] == "gpu"):
        chassis = socket = None
        if request.get("same_chassis") == "required":
            chassis = gpu["built_in"] or gpu["switch"]
        if request.get("same_socket") == "required":
            socket = gpu["socket"]
            if socket is None and gpu["built_in"]:
                continue  # Its socket is unknown. Pooled GPUs all share the host's one port.
        places[chassis, socket].append(gpu)
    others = [device for device in devices if device["kind"] != "gpu"]
    for gpus in places.values() or [[]]:
        yield gpus + others


def _take(lines: list[Json], devices: list[Json], gpu_models: set[str]) -> list[Json] | None:
    of_one_model = [d for d in devices if d["kind"] != "gpu" or d["model"] in gpu_models]
    offers = [
        [d for d in (devices if line["model"] else of_one_model) if matches(line, d)]
        for line in lines
    ]
    taken: dict[str, Json] = {}
    # Fill the line with the fewest candidates first, so that "any GPU" does not take them.
    for line, offered in sorted(zip(lines, offers, strict=True), key=lambda pair: len(pair[1])):
        if not (chosen := enough(line, [d for d in offered if d["id"] not in taken])):
            return None
        taken |= {device["id"]: device for device in chosen}
    return list(taken.values())


def enough(line: Json, devices: list[Json]) -> list[Json]:
    """The first of these devices that give a line its count or its amount, or none."""
    amount = line.get("total_gib")
    sizes = (d["capacity_gib"] or d["memory_gib"] or 0 if amount else 1 for d in devices)
    totals = enumerate(accumulate(sizes), start=1)
    return devices[: next((n for n, total in totals if total >= (amount or line["count"])), 0)]


def matches(line: Json, device: Json) -> bool:
    return bool(
        line["kind"] == device["kind"]
        and (not line["model"] or line["model"].casefold() == device["model"].casefold())
        and line.get("built_in") in (None, device["built_in"])
        and (line["min_memory_gib"] or 0) <= (device["memory_gib"] or 0)
        and (line["min_capacity_gib"] or 0) <= (device["capacity_gib"] or 0)
        and (line.get("labels") or {}).items() <= device["labels"].items()
    )
