"""Placing a whole request in one fabric."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from rackweave.domain.inventory import DeviceKind
from rackweave.placement import chassis
from rackweave.placement.matching import Matching
from rackweave.placement.model import (
    Candidate,
    Line,
    Need,
    NodePlacement,
    NoFit,
    Placement,
    Pool,
    Shortfall,
    Site,
)

PerNode = list[list[Candidate]]


def place(need: Need, pool: Pool) -> Placement | NoFit:
    """Choose hosts and devices for a new composition, or say all that is short."""
    roomy = [host for host in pool.hosts if _has_room(host, need)]
    # The most limited hosts that will do, so that the others stay free for larger requests.
    hosts = sorted(roomy, key=lambda host: host.max_devices or math.inf)[: need.node_count]
    if len(hosts) == need.node_count:
        return reshape(need, hosts, pool.devices)
    no_hosts = _too_few_hosts(need, pool.hosts, len(roomy))
    rest = reshape(need, [Site("", "")] * need.node_count, pool.devices)
    return NoFit((*(rest.shortfalls if isinstance(rest, NoFit) else ()), no_hosts))


def reshape(need: Need, hosts: Sequence[Site], free: Sequence[Candidate]) -> Placement | NoFit:
    """Give each of these hosts what the need asks for, keeping all it can of what they hold."""
    shortfalls = []
    if (roomy := sum(_has_room(host, need) for host in hosts)) < len(hosts):
        shortfalls.append(_too_few_hosts(need, hosts, roomy))
    chosen: PerNode = [[] for _ in hosts]
    for kind in DeviceKind:
        lines = [line for line in need.lines if line.kind is kind]
        if not lines:
            continue
        held = [[device for device in host.held if device.kind is kind] for host in hosts]
        supply = [device for device in free if device.kind is kind]
        one_model = kind is DeviceKind.GPU and not need.mix_gpu_models
        found = (_share_one_model if one_model else _share)(lines, held, supply)
        if found is None:
            shortfalls += _explain(lines, held, supply)
        else:
            chosen = [before + more for before, more in zip(chosen, found, strict=True)]
    if shortfalls:
        return NoFit(tuple(shortfalls))
    nodes = tuple(NodePlacement(host, tuple(d)) for host, d in zip(hosts, chosen, strict=True))
    return Placement(nodes, tuple(reason for node in nodes for reason in _reasons(node)))


def _has_room(host: Site, need: Need) -> bool:
    return host.max_devices is None or host.max_devices >= need.per_node()


def _too_few_hosts(need: Need, hosts: Sequence[Site], roomy: int) -> Shortfall:
    limited = [host for host in hosts if not _has_room(host, need)]
    note = ", ".join(f"{host.name} takes at most {host.max_devices}" for host in limited[:3])
    return Shortfall(
        "host", need.node_count, roomy, note and f"{need.per_node()} devices a node, but {note}"
    )


def _share(lines: Sequence[Line], held: PerNode, free: Sequence[Candidate]) -> PerNode | None:
    chosen: PerNode = []
    left = free
    for own in held:
        devices = chassis.choose(lines, own, left)
        if devices is None:
            # With several lines, an earlier node may have taken what only this one could use.
            return _share_at_once(lines, held, free) if chosen and len(lines) > 1 else None
        chosen.append(devices)
        taken = {device.id for device in devices}
        left = [device for device in left if device.id not in taken]
    return chosen


def _share_at_once(
    lines: Sequence[Line], held: PerNode, free: Sequence[Candidate]
) -> PerNode | None:
    """Any way that fits all nodes, with no regard for chassis."""
    owner = {device.id: node for node, own in enumerate(held) for device in own}

    def accepts(node: int, line: Line, device: Candidate) -> bool:
        return owner.get(device.id, node) == node and line.accepts(device)

    nodes = range(len(held))
    demands = [(line.count, partial(accepts, node, line)) for node in nodes for line in lines]
    matching = Matching(demands).offer(device for own in held for device in own).offer(free)
    if matching.missing:
        return None
    taken = iter(matching.taken)
    return [[device for _ in lines for device in next(taken)] for _ in nodes]


def _open(line: Line) -> bool:
    return line.model is None and line.exact is None


def _models(lines: Sequence[Line], devices: Iterable[Candidate]) -> Counter[str]:
    """The models that could fill the lines which name none."""
    lines = [line for line in lines if _open(line)]
    return Counter(d.model for d in devices if any(line.accepts(d) for line in lines))


def _share_one_model(
    lines: Sequence[Line], held: PerNode, free: Sequence[Candidate]
) -> PerNode | None:
    """Training goes at the pace of its slowest GPU, so models are not mixed unasked."""
    if not any(map(_open, lines)):
        return _share(lines, held, free)
    # A node grows in the model that it has; it is not emptied and refilled with another.
    models = _models(lines, (device for own in held for device in own)) or _models(lines, free)
    options = [
        _share([replace(line, model=model) if _open(line) else line for line in lines], held, free)
        for model in models
    ]

    def cost(option: PerNode) -> tuple[int, int, float]:
        return (
            len({device.model for node in option for device in node}),
            sum(len({device.switch for device in node}) for node in option),
            sum(device.memory_gib or 0 for node in option for device in node),
        )

    return min(filter(None, options), key=cost, default=None)


def _explain(lines: Sequence[Line], held: PerNode, free: Sequence[Candidate]) -> list[Shortfall]:
    own = [device for node in held for device in node]
    supply = [*own, *free]
    note = "free: " + _tally(device.model for device in free) if free else ""
    if own:
        note = "; ".join(filter(None, (f"counting the {len(own)} it has", note)))
    alone = [
        Shortfall(str(line), line.count * len(held), able, "" if line.exact else note)
        for line in lines
        if (able := sum(map(line.accepts, supply))) < line.count * len(held)
    ]
    if alone:
        return alone
    kind, wanted = lines[0].kind, sum(line.count for line in lines) * len(held)
    if _share(lines, held, free) is None:
        demands = [(line.count * len(held), line.accepts) for line in lines]
        able = wanted - max(Matching(demands).offer(supply).missing, 1)
        return [Shortfall(f"{kind} in all", wanted, able, note)]
    counts = _models(lines, supply)
    most = max(counts[model] for model in _models(lines, own) or counts)
    hint = f"{note}; mix_gpu_models allows a mix"
    return [Shortfall(f"{kind} of one model", wanted, min(most, wanted - 1), hint)]


def _tally(models: Iterable[str]) -> str:
    return ", ".join(f"{count} {model}" for model, count in Counter(models).most_common(5))


def _reasons(node: NodePlacement) -> Iterable[str]:
    for kind in DeviceKind:
        devices = [device for device in node.devices if device.kind is kind]
        if devices:
            switches = Counter(device.switch or "an unknown chassis" for device in devices)
            where = ", ".join(f"{count} in {switch}" for switch, count in switches.items())
            text = f"{node.host.name}: {_tally(d.model for d in devices)} ({kind}), {where}"
            if kind is DeviceKind.GPU:
                one = len(switches) == 1
                text += "; all in one chassis" if one else "; no single chassis can supply them"
            yield text
