"""The planner against brute force, on small random fabrics."""

from dataclasses import replace
from functools import cache
from itertools import combinations, product
from operator import sub

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rackweave import placement
from rackweave.domain.compositions.shapes import Affinity
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement import (
    DeviceCandidate,
    DeviceLine,
    HostCandidate,
    Need,
    NoFit,
    Pool,
    RequestPlanner,
    Switch,
    place,
)
from tests.support import brute_force

GPU, NVME, NIC = DeviceKind.GPU, DeviceKind.NVME, DeviceKind.NIC
FAST = frozenset({("tier", "fast")})


def random_pool(rng, name="pod", gpus=9, others=4, hosts=3, two_models=0.3):
    """Each complication appears in few fabrics; otherwise most requests would be refused."""

    def varied(usual, *unusual, odds=0.3):
        choices = [usual, usual, *unusual] if rng.random() < odds else [usual]
        return lambda: rng.choice(choices)

    width = varied(32, 8, 16, None, odds=0.6)
    switches = [Switch("s0")]
    for n in range(1, rng.randint(2, 8)):
        switches.append(Switch(f"s{n}", rng.choice(switches[: n // 2 + 1]).name, width()))
    places = [switch.name for switch in switches] + [None, "unlisted"] * (rng.random() < 0.15)
    limit, edge = varied(None, 2, 3, 4), varied(None, "e1", "e1", "e2", "e2", odds=0.5)
    all_hosts = [
        HostCandidate(
            f"{name}-h{n}", f"h{n}", limit(), edge_switch=edge(), switch=rng.choice(places)
        )
        for n in range(rng.randint(max(hosts - 1, 1), hosts))
    ]
    model = varied("A", "B", "B", odds=two_models)
    memory, socket = varied(rng.choice([40, None]), 16, 80), varied(None, 0, 0, 1, odds=0.5)
    labels, built_in, zoned = varied(FAST, frozenset()), varied(False, True), varied(False, True)
    devices = []
    kinds = [GPU] * rng.randint(gpus // 2, gpus) + rng.choices([NVME, NVME, NIC], k=others)
    for n, kind in enumerate(kinds):
        own = kind is not NIC and built_in()
        reach = rng.sample(all_hosts, 1 if own else rng.randint(1, len(all_hosts)))
        hosts = frozenset(host.id for host in reach) if own or zoned() else None
        facts = (model(), None if own else rng.choice(places), memory(), None, hosts, own)
        devices.append(DeviceCandidate(f"{name}-d{n}", f"d{n}", kind, *facts, socket(), labels()))
    return Pool(all_hosts, devices, switches, name)


def random_need(rng, pool, nodes=1, most=5):
    def line(kind, count):
        filters = [{"model": "A"}, {"model": "B"}, {"min_memory_gib": 40}, {"labels": FAST}]
        filters += [{"built_in": False}, {"built_in": True}]
        return DeviceLine(kind, count, **rng.choice(filters + [{}] * 14))

    count = rng.randint(0, most)
    first = rng.choice([count, count, count // 2])
    counts = [(GPU, first), (GPU, count - first)]
    counts += [(kind, rng.random() < 0.4 / nodes) for kind in (NVME, NVME, NIC)]
    lines = [line(kind, int(count)) for kind, count in counts if count] or [DeviceLine(GPU, most)]
    if nodes == 1 and rng.random() < 0.15:
        device = rng.choice(pool.devices)
        lines.append(DeviceLine(device.kind, 1, exact=device))
    chassis, socket = rng.choices(list(Affinity), [1, 2, 7], k=2)
    return Need(tuple(lines), nodes, rng.random() < 0.3, chassis, socket)


def holding(rng, pool, count):
    """The pool during a resize. Hosts have no limits, since a resize never swaps to meet one."""
    free, hosts = list(pool.devices), []
    for host in pool.hosts[:count]:
        held = [device for device in free if device.reaches(host) and rng.random() < 0.4 / count]
        free = [device for device in free if device not in held]
        hosts.append(replace(host, held=tuple(held), max_devices=None))
    return replace(pool, hosts=hosts, devices=free)


def key(chosen):
    return frozenset((host.id, devices) for _, host, devices, _ in chosen)


def agrees(found, need, pools, cost):
    """The planner's answer is one of the legal ones, and as cheap as any."""
    costs = {}
    for chosen in brute_force.placements(need, pools):
        costs.setdefault(key(chosen), []).append(cost(chosen))
    assert not found.cut_short
    assert isinstance(found, NoFit) == (not costs)
    if costs:
        mine = frozenset((node.host.id, frozenset(node.devices)) for node in found.nodes)
        assert min(costs[mine]) == min(map(min, costs.values()))
        assert placement.reasons(need, found)


def whole_cost(need):
    return lambda chosen: (
        brute_force.leading_cost(need, chosen),
        brute_force.node_cost(*chosen[0][:3]),
    )


def one_node_is_the_cheapest(rng):
    pool = random_pool(rng)
    need = random_need(rng, pool)

    agrees(place(need, pool), need, [pool], whole_cost(need))


def the_best_chassis_of_a_larger_tree_are_found(rng):
    """GPUs of one chassis are alike here, so sets of chassis are tried in place of devices."""
    switches = [Switch("root")]
    switches += [Switch(f"leaf{n}", "root", 64) for n in range(rng.randint(0, 3))]
    above = [switch.name for switch in switches]
    width, memory = rng.choice([[32], [32], [16, 32]]), rng.choice([40, None])
    boxes = [Switch(f"box{n}", rng.choice(above), rng.choice(width)) for n in range(6)]
    gpus = [
        [
            DeviceCandidate(f"{b.name}-{n}", "", GPU, "A", b.name, memory)
            for n in range(rng.randint(1, 8))
        ]
        for b in boxes
    ]
    drives = [
        DeviceCandidate(f"d{n}", "", NVME, "D", rng.choice(switches + boxes).name) for n in range(3)
    ]
    hosts = [HostCandidate(f"h{n}", "", switch=rng.choice(above)) for n in range(rng.randint(1, 2))]
    pool = Pool(hosts, [*(gpu for box in gpus for gpu in box), *drives], switches + boxes)
    count = rng.randint(1, min(sum(map(len, gpus)), 16))
    for size in range(1, 7):
        if enough := [some for some in combinations(gpus, size) if sum(map(len, some)) >= count]:
            break

    (node,) = place(Need((DeviceLine(GPU, count), DeviceLine(NVME, 1))), pool).nodes

    assert (len(node.gpu_chassis), len(set(node.devices))) == (size, count + 1)
    assert brute_force.node_cost(pool, node.host, node.devices) == min(
        brute_force.node_cost(pool, host, [drive, *(box[0] for box in some)])
        for host, drive, some in product(hosts, drives, enough)
    )


def a_resize_is_the_cheapest(rng):
    whole = random_pool(rng, two_models=0.7)
    need, pool = random_need(rng, whole), holding(rng, whole, 1)

    agrees(placement.resize(need, pool), need, [pool], whole_cost(need))


def several_nodes_have_the_fewest_chassis_and_then_one_edge_switch(rng):
    pool = random_pool(rng, gpus=7, others=3, hosts=4)
    need = random_need(rng, pool, rng.randint(2, 3), most=2)

    def cost(chosen):
        edges = {host.edge_switch or host.id for _, host, _, _ in chosen}
        return brute_force.leading_cost(need, chosen), len(edges) > 1

    agrees(place(need, pool), need, [pool], cost)


def several_nodes_are_resized_as_well(rng):
    pool = holding(rng, random_pool(rng, gpus=7, others=3), 2)
    need = random_need(rng, pool, 2, most=3)

    found = placement.resize(need, pool)

    agrees(found, need, [pool], lambda chosen: brute_force.leading_cost(need, chosen))


def fabrics_are_spanned_only_if_need_be(rng):
    pools = [random_pool(rng, name, gpus=5, others=2, hosts=2) for name in "abc"]
    need = random_need(rng, pools[0], rng.randint(1, 3), most=3)
    alone = {p.fabric for p in pools if next(brute_force.placements(need, [p]), None)}

    found = place(need, *pools)

    if not alone:
        agrees(found, need, pools, lambda chosen: brute_force.leading_cost(need, chosen))
        return

    def fabric_cost(fit):
        chosen = [(n.pool, n.host, frozenset(n.devices), ()) for n in fit.nodes]
        extra_chassis = sum(max(len(node.gpu_chassis) - 1, 0) for node in fit.nodes)
        return brute_force.leading_cost(need, chosen)[1:3], extra_chassis

    (fabric,) = {node.pool.fabric for node in found.nodes}
    assert fabric in alone
    if need.node_count == 1:
        assert found == min((place(need, p) for p in pools if p.fabric in alone), key=fabric_cost)


def a_refusal_has_a_cause_and_a_nearest_request_that_fits(rng):
    pool = random_pool(rng, gpus=5, others=2)
    found = place(random_need(rng, pool, rng.randint(1, 2)), pool)

    if isinstance(found, NoFit):
        assert found.shortfalls
        assert all(short.free < short.wanted for short in found.shortfalls)
        if found.nearest:
            assert next(brute_force.placements(found.nearest, [pool]))
        else:
            least = [Need((DeviceLine(line.kind, 1),)) for line in found.need.lines]
            assert not any(next(brute_force.placements(need, [pool]), None) for need in least)


def a_fitter_knows_all_that_could_be_used_and_chooses_as_the_planner_does(rng):
    pools = [random_pool(rng, name, gpus=5, others=2, hosts=2) for name in "ab"]
    need = random_need(rng, pools[0], rng.randint(1, 2), most=3)
    free = {x.id for pool in pools for x in (*pool.hosts, *pool.devices) if rng.random() < 0.8}
    used = {
        thing.id
        for chosen in brute_force.placements(need, pools)
        for _, host, devices, _ in chosen
        for thing in (host, *devices)
    }

    fitter = RequestPlanner(need, pools)

    assert fitter.usable >= used
    assert bool(fitter.usable) == bool(used)
    left = [
        replace(
            pool,
            hosts=[host for host in pool.hosts if host.id in free],
            devices=[device for device in pool.devices if device.id in free],
        )
        for pool in pools
    ]
    assert fitter.place(free) == place(need, *left)


def nodes_share_chassis_so_as_to_use_the_fewest(rng):
    """There are too many GPUs to try each, so this tries how many a node takes from a chassis."""
    shapes = [[5], [5], [3, 4], [2, 3, 3]]
    models = [[rng.randint(1, 7) for _ in range(chassis)] for chassis in rng.choice(shapes)]
    count = max(sum(map(sum, models)) // rng.randint(3, 5), 1)
    if (
        rng.random() < 0.1
    ):  # Random cases are seldom like this: the best first node spoils the rest.
        models, count = [[1, 6, 7, 7]] * len(models), 10
    nodes = sum(sum(sizes) // count for sizes in models)
    devices = [
        DeviceCandidate(f"g{model}-{box}-{n}", "", GPU, f"M{model}", f"box{model}-{box}")
        for model, sizes in enumerate(models)
        for box, size in enumerate(sizes)
        for n in range(size)
    ]

    @cache
    def fewest(left, nodes):
        if not nodes:
            return 0
        return min(
            sum(map(bool, share)) + fewest(tuple(sorted(map(sub, left, share))), nodes - 1)
            for share in product(*(range(min(size, count) + 1) for size in left))
            if sum(share) == count
        )

    most_of_one_model = max(sum(sizes) // count for sizes in models)
    nodes = max(nodes - rng.randint(0, 1), most_of_one_model + (nodes > most_of_one_model))
    hosts = [HostCandidate(f"h{n}", f"h{n}") for n in range(nodes)]

    found = place(Need((DeviceLine(GPU, count),), nodes), Pool(hosts, devices))

    assert (len(found.device_ids), found.cut_short) == (count * nodes, False)
    assert all(len({gpu.model for gpu in node.devices}) == 1 for node in found.nodes)
    assert sum(len(node.gpu_chassis) for node in found.nodes) == min(
        sum(map(fewest, map(tuple, models), of_each))
        for of_each in product(*(range(sum(sizes) // count + 1) for sizes in models))
        if sum(of_each) == nodes
    )


def each_of_many_nodes_is_the_best_that_was_left(rng):
    """For many nodes the planner skips repeated subtrees, which must not change what it finds."""
    switches, hosts, devices = [Switch("root")], [], []
    for leaf in range(8):
        switches.append(Switch(f"leaf{leaf}", "root", rng.choice([64] * 7 + [32])))
        hosts += [HostCandidate(f"h{leaf}-{n}", "", switch=f"leaf{leaf}") for n in range(3)]
        for box in [f"box{leaf}-{n}" for n in range(5)]:
            switches.append(Switch(box, f"leaf{leaf}", rng.choice([32] * 40 + [16])))
            kinds = [GPU] * rng.choice([2] * 40 + [4]) + [NIC] * (rng.random() < 0.98)
            devices += [DeviceCandidate(f"{box}-{n}", "", k, "A", box) for n, k in enumerate(kinds)]
    rng.shuffle(hosts)
    pool = Pool(hosts, devices, switches)
    lines = (DeviceLine(GPU, rng.choice([1, 2, 4])), DeviceLine(NIC, rng.randint(1, 2)))[
        : rng.randint(1, 2)
    ]

    for node in place(Need(lines, 16), pool).nodes:
        (best,) = place(Need(lines), pool).nodes
        cost = brute_force.node_cost(pool, node.host, node.devices)
        assert cost == brute_force.node_cost(pool, best.host, best.devices)
        hosts.remove(node.host)
        for device in node.devices:
            devices.remove(device)


PROPERTIES = {
    one_node_is_the_cheapest: 500,
    the_best_chassis_of_a_larger_tree_are_found: 500,
    a_resize_is_the_cheapest: 300,
    several_nodes_have_the_fewest_chassis_and_then_one_edge_switch: 120,
    several_nodes_are_resized_as_well: 60,
    fabrics_are_spanned_only_if_need_be: 200,
    a_refusal_has_a_cause_and_a_nearest_request_that_fits: 100,
    a_fitter_knows_all_that_could_be_used_and_chooses_as_the_planner_does: 60,
    nodes_share_chassis_so_as_to_use_the_fewest: 80,
    each_of_many_nodes_is_the_best_that_was_left: 20,
}


@pytest.mark.parametrize("effort", [1, pytest.param(3, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("holds", PROPERTIES)
def test_that(holds, effort):
    # One seed for a whole fabric: drawing each fact would cost more than the brute force does.
    @settings(max_examples=PROPERTIES[holds] * effort)
    @given(st.randoms(use_true_random=True))
    def check(rng):
        holds(rng)

    check()
