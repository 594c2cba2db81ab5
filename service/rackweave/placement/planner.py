"""Placing a whole request in one fabric."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from rackweave.domain.inventory import DeviceKind
from rackweave.placement import chassis, network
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


# Shared among a request's nodes, which keeps a hard one from holding the fabric for long.
_MOST_CHASSIS_SETS_TRIED = 2_000


def place(need: Need, pool: Pool) -> Placement | NoFit:
    """Choose hosts and devices for a new composition, or say all that is short."""
    roomy = [host for host in pool.hosts if _has_room(host, need, pool.devices)]
    # The most limited hosts that will do, so that the others stay free for larger requests.
    roomy.sort(key=lambda host: host.max_devices or math.inf)
    if len(roomy) < need.node_count:
        anywhere = [replace(device, hosts=None) for device in pool.devices]
        rest = reshape(need, [Site("", "")] * need.node_count, anywhere)
        no_hosts = _too_few_hosts(need, pool.hosts, roomy)
        return NoFit((*(rest.shortfalls if isinstance(rest, NoFit) else ()), no_hosts))
    for close in network.neighbourhoods(roomy, need.node_count):
        if isinstance(found := _place_among(need, close, pool.devices), Placement):
            return found
    return _place_among(need, roomy, pool.devices)


def _place_among(need: Need, hosts: Sequence[Site], free: Sequence[Candidate]) -> Placement | NoFit:
    if all(device.hosts is None for device in free):
        return reshape(need, hosts[: need.node_count], free)
    ids = {host.id for host in hosts}
    return _place_within_reach(need, hosts, [d for d in free if d.hosts is None or d.hosts & ids])


def _place_within_reach(
    need: Need, hosts: Sequence[Site], free: Sequence[Candidate]
) -> Placement | NoFit:
    """Where hosts differ in what they can have, try each, and take those that borrow least."""
    one = replace(need, node_count=1)
    alone = [(host, reshape(one, [host], free)) for host in hosts]
    fitting = [(host, found) for host, found in alone if isinstance(found, Placement)]
    if fitting:
        fitting.sort(key=lambda fit: (len(fit[1].nodes[0].pooled), fit[1].spread))
        return _place_on_alike(need, fitting, free)
    misfits = [(host, found) for host, found in alone if isinstance(found, NoFit)]
    host, nearest = min(misfits, key=lambda m: sum(s.wanted - s.free for s in m[1].shortfalls))
    within = f"within reach of {host.name}"
    return NoFit(
        tuple(
            replace(s, note="; ".join(filter(None, (within, s.note)))) for s in nearest.shortfalls
        )
    )


def _place_on_alike(
    need: Need, fitting: Sequence[tuple[Site, Placement]], free: Sequence[Candidate]
) -> Placement | NoFit:
    """Hosts that each fit alone may do so with GPUs of different models."""
    outcome = _place_on_first(need, [host for host, _ in fitting], free)
    alike: dict[frozenset[str], list[Site]] = {}
    for host, found in fitting:
        models = frozenset(d.model for d in found.nodes[0].devices if d.kind is DeviceKind.GPU)
        alike.setdefault(models, []).append(host)
    if isinstance(outcome, Placement) or len(alike) == 1 or need.mix_gpu_models:
        return outcome
    for hosts in alike.values():
        if isinstance(other := _place_on_first(need, hosts, free), Placement):
            return other
    if (most := max(map(len, alike.values()))) < need.node_count <= len(fitting):
        what, hint = "host with GPUs of one model", "mix_gpu_models allows a mix"
        return NoFit((Shortfall(what, need.node_count, most, hint),))
    return outcome


def _place_on_first(
    need: Need, hosts: Sequence[Site], free: Sequence[Candidate]
) -> Placement | NoFit:
    """Take hosts in order, passing over one that the others have left too little."""
    one = replace(need, node_count=1)
    chosen, left = [], free
    for host in hosts:
        if isinstance(found := reshape(one, [host], left), Placement):
            chosen.append(host)
            taken = found.device_ids
            left = [device for device in left if device.id not in taken]
        if len(chosen) == need.node_count:
            return reshape(need, chosen, free)
    return NoFit((Shortfall("host", need.node_count, len(chosen), "no others reach such devices"),))


def reshape(need: Need, hosts: Sequence[Site], free: Sequence[Candidate]) -> Placement | NoFit:
    """Give each of these hosts what the need asks for, keeping all it can of what they hold."""
    shortfalls = []
    chosen: PerNode = [[] for _ in hosts]
    for kind in DeviceKind:
        lines = _merged(line for line in need.lines if line.kind is kind)
        if not lines:
            continue
        sites = [
            replace(host, held=tuple(d for d in host.held if d.kind is kind)) for host in hosts
        ]
        supply = [d for d in free if d.kind is kind and any(map(d.reaches, hosts))]
        one_model = kind is DeviceKind.GPU and not need.mix_gpu_models
        found = (_share_one_model if one_model else _share)(lines, sites, supply)
        if found is None:
            shortfalls += _explain(lines, sites, supply)
        else:
            chosen = [before + more for before, more in zip(chosen, found, strict=True)]
    nodes = tuple(NodePlacement(host, tuple(d)) for host, d in zip(hosts, chosen, strict=True))
    roomy = [node.host for node in nodes if len(node.pooled) <= (node.host.max_devices or math.inf)]
    if len(roomy) < len(hosts):
        shortfalls.append(_too_few_hosts(need, hosts, roomy))
    if shortfalls:
        return NoFit(tuple(shortfalls))
    reasons = (reason for node in nodes for reason in _reasons(node))
    return Placement(nodes, (*reasons, *network.reasons(hosts)))


def _merged(lines: Iterable[Line]) -> list[Line]:
    counts: Counter[Line] = Counter()
    for line in lines:
        counts[replace(line, count=0)] += line.count
    return [replace(line, count=count) for line, count in counts.items()]


def _has_room(host: Site, need: Need, free: Sequence[Candidate]) -> bool:
    if host.max_devices is None or host.max_devices >= need.per_node():
        return True
    built_in = sum(device.built_in and device.reaches(host) for device in free)
    return host.max_devices + built_in >= need.per_node()


def _too_few_hosts(need: Need, hosts: Sequence[Site], roomy: Sequence[Site]) -> Shortfall:
    limited = [host for host in hosts if host not in roomy]
    note = ", ".join(f"{host.name} takes at most {host.max_devices}" for host in limited[:3])
    what = f"host with room for {need.per_node()} devices" if limited else "host"
    return Shortfall(what, need.node_count, len(roomy), note)


def _held(sites: Sequence[Site]) -> list[Candidate]:
    return [device for site in sites for device in site.held]


def _lacking(lines: Sequence[Line], sites: Sequence[Site], free: Sequence[Candidate]) -> int:
    """How many devices are short even if any could go to any node. Quick, and rules most out."""
    demands = [(line.count * len(sites), line.accepts) for line in lines]
    return Matching(demands).offer([*_held(sites), *free]).missing


def _share(
    lines: Sequence[Line], sites: Sequence[Site], free: Sequence[Candidate]
) -> PerNode | None:
    if len(sites) > 1 and _lacking(lines, sites, free):
        return None
    chosen: PerNode = []
    left = free
    for site in sites:
        in_reach = [device for device in left if device.reaches(site)]
        devices = chassis.choose(lines, site.held, in_reach, _MOST_CHASSIS_SETS_TRIED // len(sites))
        if devices is None:
            # An earlier node may have taken what only this one could use.
            return _share_at_once(lines, sites, free) if chosen else None
        chosen.append(devices)
        taken = {device.id for device in devices}
        left = [device for device in left if device.id not in taken]
    return chosen


def _share_at_once(
    lines: Sequence[Line], sites: Sequence[Site], free: Sequence[Candidate]
) -> PerNode | None:
    """Any way that fits all nodes, with no regard for chassis."""
    owner = {device.id: site for site in sites for device in site.held}

    def accepts(site: Site, line: Line, device: Candidate) -> bool:
        return owner.get(device.id, site) is site and device.reaches(site) and line.accepts(device)

    demands = [(line.count, partial(accepts, site, line)) for site in sites for line in lines]
    matching = Matching(demands).offer([*_held(sites), *free])
    if matching.missing:
        return None
    taken = iter(matching.taken)
    return [[device for _ in lines for device in next(taken)] for _ in sites]


def _open(line: Line) -> bool:
    return line.model is None and line.exact is None


def _models(lines: Sequence[Line], devices: Iterable[Candidate]) -> Counter[str]:
    """The models that could fill the lines which name none."""
    lines = [line for line in lines if _open(line)]
    return Counter(d.model for d in devices if any(line.accepts(d) for line in lines))


def _share_one_model(
    lines: Sequence[Line], sites: Sequence[Site], free: Sequence[Candidate]
) -> PerNode | None:
    """Training goes at the pace of its slowest GPU, so models are not mixed unasked."""
    if not any(map(_open, lines)):
        return _share(lines, sites, free)
    # A node grows in the model that it has; it is not emptied and refilled with another.
    models = _models(lines, _held(sites)) or _models(lines, free)
    options = [
        _share([replace(line, model=model) if _open(line) else line for line in lines], sites, free)
        for model in models
    ]

    def cost(option: PerNode) -> tuple[int, int, int, float]:
        return (
            len({device.model for node in option for device in node}),
            sum(not device.built_in for node in option for device in node),
            sum(len({device.switch for device in node}) for node in option),
            sum(device.memory_gib or 0 for node in option for device in node),
        )

    return min(filter(None, options), key=cost, default=None)


def _explain(
    lines: Sequence[Line], sites: Sequence[Site], free: Sequence[Candidate]
) -> list[Shortfall]:
    own = _held(sites)
    supply = [*own, *free]
    note = "free: " + _tally(device.model for device in free) if free else ""
    if own:
        note = "; ".join(filter(None, (f"counting the {len(own)} it has", note)))
    alone = [
        Shortfall(str(line), line.count * len(sites), able, "" if line.exact else note)
        for line in lines
        if (able := sum(map(line.accepts, supply))) < line.count * len(sites)
    ]
    if alone:
        return alone
    kind, wanted = lines[0].kind, sum(line.count for line in lines) * len(sites)
    if _share(lines, sites, free) is None:
        able = wanted - max(_lacking(lines, sites, free), 1)
        return [Shortfall(f"{kind} in all", wanted, able, note)]
    counts = _models(lines, supply)
    most = max(counts[model] for model in _models(lines, own) or counts)
    hint = f"{note}; {'a node keeps its model, but ' if own else ''}mix_gpu_models allows a mix"
    return [Shortfall(f"{kind} of one model", wanted, min(most, wanted - 1), hint)]


def _tally(models: Iterable[str]) -> str:
    return ", ".join(f"{count} {model}" for model, count in Counter(models).most_common(5))


def _reasons(node: NodePlacement) -> Iterable[str]:
    for kind in DeviceKind:
        devices = [device for device in node.devices if device.kind is kind]
        if devices:
            switches = Counter(
                "the host" if d.built_in else d.switch or "an unknown chassis" for d in devices
            )
            where = ", ".join(f"{count} in {switch}" for switch, count in switches.items())
            text = f"{node.host.name}: {_tally(d.model for d in devices)} ({kind}), {where}"
            if kind is DeviceKind.GPU and node.gpu_chassis:
                one = len(node.gpu_chassis) == 1
                text += "; all in one chassis" if one else "; no single chassis can supply them"
            yield text
