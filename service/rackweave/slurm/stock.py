"""How many nodes of a profile some hosts and devices could make.

An estimate, which errs high: it knows nothing of chassis, sockets or quotas. It sizes the
configuration and picks nodes to power down. What is composed is the planner's choice alone.
"""

from collections.abc import Collection
from dataclasses import dataclass

from rackweave.remote import Json


@dataclass(frozen=True)
class Stock:
    hosts: list[Json]
    devices: list[Json]

    def free_without(self, compositions: Collection[str]) -> "Stock":
        """What would be free if the compositions with these ids were released."""

        def free(things: list[Json]) -> list[Json]:
            return [
                t for t in things if t["state"] == "free" or t["composition_id"] in compositions
            ]

        return Stock(free(self.hosts), free(self.devices))

    def nodes(self, request: Json) -> list[list[Json]]:
        """The devices of each node that could exist at one time."""
        left, made = self.devices, []
        for host in self.hosts:
            if taken := _equip(host, request, left):
                made.append(taken)
                gone = {device["id"] for device in taken}
                left = [device for device in left if device["id"] not in gone]
        return made

    def fabrics_for(self, request: Json) -> set[str]:
        """The names of the fabrics that could make one."""
        return {devices[0]["fabric"] for devices in self.nodes(request)}


def _equip(host: Json, request: Json, devices: list[Json]) -> list[Json] | None:
    near = [
        device
        for device in devices
        if device["fabric_id"] == host["fabric_id"]
        and (device["host"] == host["name"] if device["built_in"] else host["hot_plug"])
    ]
    near.sort(key=lambda device: not device["built_in"])
    models = sorted({device["model"] for device in near if device["kind"] == "gpu"})
    choices = [{model} for model in models] if not request["mix_gpu_models"] else []
    for allowed in choices or [set(models)]:
        taken = _take(request["devices"], near, allowed)
        pooled = sum(not device["built_in"] for device in taken or [])
        if taken and pooled <= (host["max_devices"] or pooled):
            return taken
    return None


def _take(lines: list[Json], devices: list[Json], gpu_models: set[str]) -> list[Json] | None:
    offers = [[d for d in devices if _suits(line, d, gpu_models)] for line in lines]
    taken: dict[str, Json] = {}
    # The choosiest line first, so that "any GPU" leaves it what it needs.
    for line, offered in sorted(zip(lines, offers, strict=True), key=lambda pair: len(pair[1])):
        count = line["count"]
        chosen = [device for device in offered if device["id"] not in taken][:count]
        if len(chosen) < count:
            return None
        taken |= {device["id"]: device for device in chosen}
    return list(taken.values())


def _suits(line: Json, device: Json, gpu_models: set[str]) -> bool:
    if line["model"]:
        right_model = line["model"].casefold() == device["model"].casefold()
    else:
        right_model = device["kind"] != "gpu" or device["model"] in gpu_models
    return bool(
        right_model
        and line["kind"] == device["kind"]
        and (line["min_memory_gib"] or 0) <= (device["memory_gib"] or 0)
        and (line["min_capacity_gib"] or 0) <= (device["capacity_gib"] or 0)
        and (line.get("labels") or {}).items() <= device["labels"].items()
    )
