"""Computes the cost in docs/concepts/placement.md for every possible placement.

It uses no planner code.
"""

import math
from itertools import combinations, product

GPU = "gpu"


def accepts(line, device):
    if line.exact:
        return device.id == line.exact.id
    return (
        device.kind == line.kind
        and line.model in (None, device.model)
        and (device.memory_gib or 0) >= (line.min_memory_gib or 0)
        and all(label in device.labels for label in line.labels)
        and line.built_in in (None, device.built_in)
    )


def _is_open(line):
    return line.kind == GPU and not line.model and not line.exact


def _gpus(devices):
    return [device for device in devices if device.kind == GPU]


def _pooled(devices):
    return [device for device in devices if not device.built_in]


def _in_one_chassis(devices):
    return len({"host" if gpu.built_in else ("in", gpu.switch) for gpu in _gpus(devices)}) < 2


def _on_one_socket(devices):
    def socket(gpu):
        return (gpu.id if gpu.built_in else "port") if gpu.socket is None else gpu.socket

    return len(set(map(socket, _gpus(devices)))) < 2


def nodes(need, pool, host):
    """Each set of devices that the host could have, with the models of the lines that name none."""
    available = [*host.held, *(d for d in pool.devices if d.hosts is None or host.id in d.hosts)]
    named = {line.exact.id for line in need.lines if line.exact}
    open_lines = [line for line in need.lines if _is_open(line)]
    kept = {
        d.model for d in host.held if d.id not in named and any(accepts(x, d) for x in open_lines)
    }
    found = set()
    for parts in product(
        *(combinations([d for d in available if accepts(x, d)], x.count) for x in need.lines)
    ):
        devices = frozenset(device for part in parts for device in part)
        pairs = zip(need.lines, parts, strict=True)
        models = frozenset(d.model for line, part in pairs if _is_open(line) for d in part)
        if (
            len(devices) == sum(line.count for line in need.lines)
            and len(_pooled(devices)) <= (host.max_devices or math.inf)
            and (need.mix_gpu_models or (len(models) < 2 and (not kept or models <= kept)))
            and (need.same_chassis != "required" or _in_one_chassis(devices))
            and (need.same_socket != "required" or _on_one_socket(devices))
        ):
            found.add((devices, frozenset() if need.mix_gpu_models else models))
    return found


def placements(need, pools):
    """Every legal placement, as a list of (pool, host, devices, models) with one for each node."""
    hosts = [(pool, host, nodes(need, pool, host)) for pool in pools for host in pool.hosts]

    def extend(chosen, used, start):
        if len(chosen) == need.node_count:
            yield chosen
            return
        for n, (pool, host, options) in enumerate(hosts[start:], start + 1):
            for devices, models in options:
                if not devices & used:
                    yield from extend([*chosen, (pool, host, devices, models)], used | devices, n)

    return extend([], frozenset(), 0)


def leading_cost(need, chosen):
    """Rows 1 to 5 of the cost, which the planner minimises over all nodes together."""
    each = [devices for _, _, devices, _ in chosen]
    return (
        sum(len(set(host.held) - devices) for _, host, devices, _ in chosen),
        need.same_chassis == "preferred" and not all(map(_in_one_chassis, each)),
        need.same_socket == "preferred" and not all(map(_on_one_socket, each)),
        len({model for *_, models in chosen for model in models}) > 1,
        sum(0 if need.mix_gpu_models else len({g.model for g in _gpus(d)}) for d in each),
        sum(len(_pooled(_gpus(devices))) for devices in each),
        sum(len({gpu.switch for gpu in _pooled(_gpus(devices))}) for devices in each),
    )


def node_cost(pool, host, devices):
    """Rows 7 to 11 of the cost, for one node."""
    switches = {switch.name: switch for switch in pool.switches}

    def way_up(name):
        way = [name or "an unknown chassis"]
        while way[-1] in switches and switches[way[-1]].parent:
            way.append(switches[way[-1]].parent)
        return way

    def path(one, other):
        return set(one) ^ set(other)

    def narrowest_first(links):
        known = [switches.get(link) for link in links]
        widths = [(s.uplink_gbytes_per_s or 0) if s and s.parent else 0 for s in known]
        return [-width for width in sorted(widths)]

    at_host = way_up(host.switch) if host.switch else []
    chassis = {gpu.switch for gpu in _pooled(_gpus(devices))}
    ways = [way_up(name) for name in chassis]
    hub = [name for name in ways[0] if all(name in way for way in ways)] if ways else at_host
    between = set().union(*(path(way, hub) for way in ways))
    with_host = between | path(hub, at_host)
    others = [device for device in devices if device.kind != GPU]
    to_hub = [link for d in _pooled(others) for link in path(way_up(d.switch), hub)]
    to_host = [link for d in _pooled(others) for link in path(way_up(d.switch), at_host)]
    free = _gpus(pool.devices)
    there = [[gpu for gpu in _pooled(free) if gpu.switch == name] for name in chassis]
    built_in = [gpu for gpu in free if gpu.built_in and host.id in gpu.hosts]
    touched = built_in + [gpu for gpus in there for gpu in gpus]
    return (
        len(between),
        len(with_host),
        len(_pooled(others)),
        len(to_hub),
        len(to_host),
        narrowest_first(with_host),
        narrowest_first(to_hub + to_host),
        sum(gpu.memory_gib or 0 for gpu in touched),
        len(touched),
        sum(len(gpus) ** 2 for gpus in there),
        sum((device.memory_gib or 0) + (device.capacity_gib or 0) for device in others),
        host.max_devices or math.inf,
    )
