"""Describes a placement in sentences: why these devices, and why these hosts."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rackweave.domain.compositions.shapes import Affinity
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement.model import DeviceCandidate, Need
from rackweave.placement.result import NodePlacement, Placement
from rackweave.placement.search.device_groups import socket_of

GPU = DeviceKind.GPU
CUT_SHORT = "the search reached its limit"


def reasons(need: Need, placement: Placement) -> list[str]:
    found: list[str] = []
    free: dict[str, Counter[str | None]] = {}
    for node in placement.nodes:
        if node.pool.fabric not in free:
            gpus = (d for d in node.pool.devices if d.kind is GPU and not d.built_in)
            free[node.pool.fabric] = Counter(gpu.switch for gpu in gpus)
        free[node.pool.fabric].subtract(d.switch for d in node.pooled if d.kind is GPU)
    for node in placement.nodes:
        about = _of_node(need, placement, node, free[node.pool.fabric])
        # A host's name is unique within its fabric only.
        host = f"{node.host.name} in {node.pool.fabric}" if len(free) > 1 else node.host.name
        found += [f"{host}: {text}" for text in about]
    if placement.cut_short:
        found.append(f"{CUT_SHORT}: this fits, but a better placement may exist")
    return [*found, *_of_nodes(need, placement)]


def tally(models: Iterable[str]) -> str:
    return ", ".join(f"{count} {model}" for model, count in Counter(models).most_common(5))


def _of_node(
    need: Need, placement: Placement, node: NodePlacement, left: Counter[str | None]
) -> Iterator[str]:
    for kind in DeviceKind:
        if devices := [device for device in node.devices if device.kind is kind]:
            places = Counter(map(_place, devices))
            where = ", ".join(f"{count} in {place}" for place, count in places.items())
            why = _why_gpus(placement, node, left) if kind is GPU else _why_others(node, devices)
            yield f"{tally(d.model for d in devices)} ({kind}), {where}; {why}"
    if line := need.amount:
        sizes = Counter(device.size_gib for device in node.devices if line.accepts(device))
        units = " + ".join(f"{n} x {gib:g}" for gib, n in sorted(sizes.items(), reverse=True))
        yield f"{sum(sizes.elements()):g} GiB of memory ({units}) for the {line.quantity:g} asked"
    yield from _of_affinity(need, [d for d in node.devices if d.kind is GPU])
    if link := node.paths.narrowest_link:
        known = "" if all(link.gbytes_per_s for link in node.paths.links) else " of known width"
        rate = f"{link.gbytes_per_s:g} GB/s"
        yield f"the narrowest link{known} is from {link.switch} to {link.parent}, at {rate}"


def _place(device: DeviceCandidate) -> str:
    return "the host" if device.built_in else device.switch or "an unknown chassis"


def _why_gpus(placement: Placement, node: NodePlacement, left: Counter[str | None]) -> str:
    count = len(node.gpu_chassis)
    if not count:
        return "the host's own come first"
    if count == 1:
        text = "all in one chassis" if len(set(map(_place, _gpus(node)))) == 1 else "one chassis"
    elif placement.cut_short:
        text = f"{count} chassis"
    else:
        beside = " beside the other nodes" if placement.nodes[1:] else ""
        text = f"no fewer than {count} chassis can supply them{beside}"
    spare = sum(left[chassis] for chassis in node.gpu_chassis)
    alone = len(placement.nodes) == 1 and not placement.cut_short
    best = ", the tightest fit on the shortest and widest paths" if alone else ""
    return f"{text}{best}, leaving {spare} free there"


def _gpus(node: NodePlacement) -> list[DeviceCandidate]:
    return [device for device in node.devices if device.kind is GPU]


def _why_others(node: NodePlacement, devices: list[DeviceCandidate]) -> str:
    pooled = [device.switch for device in devices if not device.built_in]
    if not pooled:
        return "the host's own come first"
    start = node.paths.hub if node.gpu_chassis else node.host.switch
    if start is None or None in pooled:
        return "the fabric does not say how far away that is"
    tree = node.tree
    links = max(tree.path(tree.number(start), tree.number(switch))[0] for switch in pooled)
    switch = "the switch where the GPUs meet" if node.gpu_chassis else "the host's switch"
    return f"within {links} link{'s' * (links > 1)} of {switch}" if links else f"on {switch}"


def _of_affinity(need: Need, gpus: list[DeviceCandidate]) -> Iterator[str]:
    if len(gpus) < 2:
        return
    if need.same_chassis is Affinity.PREFERRED and len(set(map(_place, gpus))) > 1:
        yield "one chassis was preferred, but could not be had"
    if need.same_socket is not Affinity.ANY:
        first, *others = set(map(socket_of, gpus))
        if others or first is None:
            yield "one CPU socket was preferred, but could not be had"
        elif gpus[0].socket is None:
            yield "the GPUs all come in by the host's fabric port, so on one CPU socket"
        else:
            yield f"the GPUs are all on CPU socket {first}"


def _of_nodes(need: Need, placement: Placement) -> Iterator[str]:
    nodes, span = placement.nodes, placement.network
    if span is None:
        return
    models = {frozenset(gpu.model.casefold() for gpu in _gpus(node)) for node in nodes}
    if len(models) > 1 and not need.mix_gpu_models:
        yield "no GPU model is enough for all nodes, so they differ, and the slowest sets the pace"
    if len(fabrics := {node.pool.fabric for node in nodes}) > 1:
        yield f"no single fabric has room for all nodes; these are in {len(fabrics)}"
    if span.networks[1:]:
        yield f"the hosts span networks: they are on {' and '.join(span.networks)}"
    elif all(node.host.edge_switch for node in nodes):
        if not span.edge_switches[1:]:
            yield f"the hosts are under one edge switch, {span.edge_switches[0]}"
        else:
            at = (
                f"at a blocking factor of {span.blocking_factor:g}, "
                if span.blocking_factor
                else ""
            )
            yield f"{at}the hosts are under {len(span.edge_switches)} edge switches"
