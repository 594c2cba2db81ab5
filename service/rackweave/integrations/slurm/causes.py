"""Explaining why the hosts and devices that Slurm may use cannot make a node of a profile."""

from rackweave.integrations.slurm.inventory import Inventory, enough, lacks_agent, matches
from rackweave.remote import Json

_RULES = (
    ({"p2p": None}, "it requires peer-to-peer, which the fabric lacks"),
    ({"same_socket": "any"}, "it requires one CPU socket, and none has enough GPUs"),
    ({"same_chassis": "any"}, "it requires one chassis, and none has enough GPUs"),
    ({"mix_gpu_models": True}, "no host can get enough GPUs of one model"),
)


def unknown_model(line: Json, devices: list[Json]) -> str | None:
    """A message if none of `devices` has the model that a request's line names."""
    models = sorted({device["model"] for device in devices if device["kind"] == line["kind"]})
    if not line["model"] or line["model"].casefold() in map(str.casefold, models):
        return None
    known = f"; the models are {', '.join(models)}" if models else ""
    return f"there is no {line['kind']} of model {line['model']}{known}"


def admin_warnings(inventory: Inventory) -> list[str]:
    """Warnings about hosts and drives that are counted, but need an admin before they are used."""
    warnings = [
        f"{host['name']} has no agent, so no node is composed on it yet"
        for host in inventory.hosts
        if lacks_agent(host)
    ]
    if any(device["state"] == "held" for device in inventory.devices):
        warnings.append(
            "some drives are held, and no node gets them yet; see `rackweave attention`"
        )
    return warnings


def _is_own_gpu(device: Json, host: Json) -> bool:
    is_here = (device["fabric"], device["host"]) == (host["fabric"], host["name"])
    return bool(device["kind"] == "gpu" and device["built_in"] and is_here)


def why_no_node(inventory: Inventory, request: Json) -> str:
    if not inventory.hosts:
        return "Slurm has no host: each is for storage, or cannot hot-plug"
    for line in request["devices"]:
        if why := unknown_model(line, inventory.devices):
            return why
        found = [device for device in inventory.devices if matches(line, device)]
        if enough(line, found):
            continue
        if amount := line.get("total_gib"):
            return f"it needs {amount:g} GiB of memory, and less can be had that matches"
        return (
            f"it needs {line['count']} {line['kind']}, and only {len(found)} can be had that match"
        )
    for relaxed, why in _RULES:
        if inventory.nodes(request := request | relaxed):
            return why
    if all(any(_is_own_gpu(d, host) for d in inventory.devices) for host in inventory.hosts):
        return "no host can take its devices and have no GPU of its own left over, open to all jobs"
    return "no one host can reach and take all of its devices"
