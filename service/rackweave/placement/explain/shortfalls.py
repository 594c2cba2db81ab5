"""Names the constraints that keep a request out of one fabric.

It first counts devices and hosts. If there are enough of both, it drops all the request's rules
and puts them back one at a time, to find the first with which the request no longer fits.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from rackweave.domain.compositions.plans import Constraint
from rackweave.domain.compositions.shapes import Affinity
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement.explain.nearest import largest
from rackweave.placement.explain.reasons import tally
from rackweave.placement.model import DeviceCandidate, DeviceLine, Need, Pool
from rackweave.placement.search import planner
from rackweave.placement.search.budget import Budget
from rackweave.placement.search.matching import Matching

GPU = DeviceKind.GPU


@dataclass(frozen=True)
class Shortfall:
    constraint: Constraint
    what: str
    wanted: int
    free: int
    note: str = ""
    fabric: str = ""

    def __str__(self) -> str:
        text = f"wanted {self.wanted} {self.what}, {self.free} free"
        return f"{text} ({self.note})" if self.note else text


def shortfalls(need: Need, pool: Pool, cut_short: bool) -> list[Shortfall]:
    if need.lacks_p2p(pool):
        gpus = need.per_node(GPU)
        found = [
            Shortfall(Constraint.P2P, "gpu with peer-to-peer", gpus, 0, "this fabric has none")
        ]
    else:
        held = [device for host in pool.hosts for device in host.held]
        found = [*_of_devices(need, held, pool.devices), *_of_hosts(need, pool)]
        # No rule can be blamed for a search that did not finish.
        found = found if found or cut_short else _of_rules(need, pool)
    return [replace(short, fabric=pool.fabric) for short in found]


def _of_devices(
    need: Need, held: Sequence[DeviceCandidate], free: Sequence[DeviceCandidate]
) -> Iterator[Shortfall]:
    if need.amount:
        yield from _of_amount(need.amount, need.node_count, held, free)
    for kind, lines in need.lines_by_kind().items():
        own, others = ([d for d in devices if d.kind is kind] for devices in (held, free))
        masks = _count_by_mask(lines, own + others)
        wants = [line.count * need.node_count for line in lines]
        able = [sum(n for mask, n in masks.items() if mask >> at & 1) for at in range(len(lines))]
        alone = [
            Shortfall(Constraint.FREE_DEVICES, str(line), wanted, got, _note([line], own, others))
            for line, wanted, got in zip(lines, wants, able, strict=True)
            if got < wanted
        ]
        yield from alone
        matching = Matching(wants)
        got = sum(matching.offer(mask, count) for mask, count in masks.items())
        if matching.missing and not alone:
            note = _note(lines, own, others)
            yield Shortfall(Constraint.FREE_DEVICES, f"{kind} in all", sum(wants), got, note)


def _of_amount(
    line: DeviceLine, nodes: int, held: Sequence[DeviceCandidate], free: Sequence[DeviceCandidate]
) -> Iterator[Shortfall]:
    own, others = ([d for d in devices if d.kind is line.kind] for devices in (held, free))
    has, can_get = (sum(d.size_gib for d in some if line.accepts(d)) for some in (own, others))
    if has + can_get < line.quantity * nodes:
        notes = [f"counting the {has:g} GiB it has"] if has else []
        if unsuited := [device.model for device in others if not line.accepts(device)]:
            notes.append(f"free, but not matching or of unknown size: {tally(unsuited)}")
        wanted, got = math.ceil(line.quantity * nodes), int(has + can_get)
        yield Shortfall(Constraint.FREE_DEVICES, str(line), wanted, got, "; ".join(notes))


def _note(
    lines: Sequence[DeviceLine], own: Sequence[DeviceCandidate], free: Sequence[DeviceCandidate]
) -> str:
    if all(line.exact for line in lines):
        return ""

    def suits(device: DeviceCandidate) -> bool:
        return any(line.accepts(device) for line in lines)

    counted = sum(map(suits, own))
    notes = [f"counting the {counted} it has"] if counted else []
    if unsuited := [device.model for device in free if not suits(device)]:
        notes.append(f"free, but not matching: {tally(unsuited)}")
    elif free:
        notes.append(f"free: {tally(device.model for device in free)}")
    return "; ".join(notes)


def _count_by_mask(lines: Sequence[DeviceLine], devices: Sequence[DeviceCandidate]) -> Counter[int]:
    """Count the devices by their mask: a bit for each line that accepts them."""
    named = {line.exact.id: 1 << n for n, line in enumerate(lines) if line.exact}
    others = [(1 << n, line) for n, line in enumerate(lines) if not line.exact]
    known: dict[Hashable, int] = {}
    masks: Counter[int] = Counter()
    for d in devices:
        if (facts := (d.model, d.memory_gib, d.capacity_gib, d.built_in, d.labels)) not in known:
            known[facts] = sum(bit for bit, line in others if line.accepts(d))
        masks[known[facts] | named.get(d.id, 0)] += 1
    return masks


def _of_hosts(need: Need, pool: Pool) -> Iterator[Shortfall]:
    wanted = need.per_node()
    built_in = Counter(host for d in pool.devices if d.built_in for host in d.hosts or ())
    built_in.update(host.id for host in pool.hosts for d in host.held if d.built_in)
    limited = [h for h in pool.hosts if (h.max_devices or wanted) + built_in[h.id] < wanted]
    large_enough = len(pool.hosts) - len(limited)
    if large_enough >= need.node_count:
        return
    if limited:
        note = ", ".join(f"{host.name} takes at most {host.max_devices}" for host in limited[:3])
        what = f"host with room for {wanted} devices"
        yield Shortfall(Constraint.HOST_LIMIT, what, need.node_count, large_enough, note)
    else:
        note = ", ".join(pool.absent_hosts[:3]) + (", ..." if pool.absent_hosts[3:] else "")
        yield Shortfall(Constraint.FREE_HOSTS, "host", need.node_count, large_enough, note)


def _of_rules(need: Need, pool: Pool) -> list[Shortfall]:
    budget = Budget()
    loose = replace(need, mix_gpu_models=True, same_chassis=Affinity.ANY, same_socket=Affinity.ANY)
    unlimited = replace(pool, hosts=[replace(host, max_devices=None) for host in pool.hosts])
    fits = planner.FitChecker([pool], budget).fits

    def nodes(need: Need, fits: Callable[[Need], bool] = fits) -> int:
        return largest(need.node_count, lambda n: fits(replace(need, node_count=n)))

    wanted = need.node_count
    if (able := nodes(loose, planner.FitChecker([unlimited], budget).fits)) < wanted:
        return _of_reach(need, pool, able)
    if (able := nodes(loose)) < wanted:
        what = f"host with room for {need.per_node()} such devices"
        what = "host with room for that many units of memory" if need.amount else what
        return [Shortfall(Constraint.HOST_LIMIT, what, wanted, able)]
    resizing = any(host.held for host in pool.hosts)
    keeps = "a node keeps its model, but " if resizing else ""
    whose = "composition" if resizing else "request"

    def insists(field: str) -> str:
        return f"the {whose} has {field} required; {field} preferred allows several"

    one_model = replace(loose, mix_gpu_models=need.mix_gpu_models)
    one_chassis = replace(one_model, same_chassis=need.same_chassis)
    steps = [
        (Constraint.GPU_MODEL, one_model, "of one model", f"{keeps}mix_gpu_models allows a mix"),
        (Constraint.SAME_CHASSIS, one_chassis, "in one chassis", insists("same_chassis")),
        (Constraint.SAME_SOCKET, need, "on one CPU socket", insists("same_socket")),
    ]
    for constraint, stricter, how, note in steps:
        if (able := nodes(stricter)) == wanted:
            continue
        if wanted > 1:
            return [Shortfall(constraint, f"host with GPUs {how}", wanted, able, note)]
        most = largest(need.per_node(GPU) - 1, partial(_fits_with_gpus, fits, stricter))
        return [Shortfall(constraint, f"gpu {how}", need.per_node(GPU), most, note)]
    return []


def _fits_with_gpus(fits: Callable[[Need], bool], need: Need, count: int) -> bool:
    """Whether the request's first `count` GPUs fit, without its other devices."""
    lines = []
    for line in need.lines:
        if line.kind is GPU and count:
            lines.append(replace(line, count=min(line.count, count)))
            count -= lines[-1].count
    return fits(replace(need, lines=tuple(lines)))


def _of_reach(need: Need, pool: Pool, able: int) -> list[Shortfall]:
    if not able:
        reach = Counter(host for device in pool.devices for host in device.hosts or ())
        likeliest = sorted(pool.hosts, key=lambda host: -reach[host.id])[:8]
        one = replace(need, node_count=1)
        lacks = {
            host.name: list(
                _of_devices(one, host.held, [d for d in pool.devices if d.reaches(host)])
            )
            for host in likeliest
        }
        name = min(lacks, key=lambda name: sum(s.wanted - s.free for s in lacks[name]))
        if lacks[name]:
            within = f"within reach of {name}"
            return [
                replace(s, constraint=Constraint.REACH, note=f"{within}; {s.note}".rstrip("; "))
                for s in lacks[name]
            ]
    note = "no others reach such devices"
    if need.amount:
        note += ", or enough memory: two nodes cannot share a unit of it"
    return [Shortfall(Constraint.REACH, "host", need.node_count, able, note)]
