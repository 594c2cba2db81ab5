"""The planner's choice of memory by amount, against brute force."""

import random
from itertools import combinations

from rackweave.domain.compositions.plans import Constraint
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement import (
    DeviceCandidate,
    DeviceLine,
    HostCandidate,
    Need,
    NoFit,
    Pool,
    Switch,
    place,
    resize,
)

MEMORY, GPU = DeviceKind.MEMORY, DeviceKind.GPU
GPUS = [DeviceCandidate(f"g{n}", f"g{n}", GPU, "A") for n in range(4)]


def units(*sizes, name="m", **more):
    return [
        DeviceCandidate(f"{name}{n}", f"{name}{n}", MEMORY, "CXL", capacity_gib=size, **more)
        for n, size in enumerate(sizes)
    ]


def need(gib, nodes=1, gpus=0):
    others = [DeviceLine(GPU, gpus)] if gpus else []
    return Need((DeviceLine(MEMORY, 1, total_gib=gib), *others), nodes)


def hosts(*names, **more):
    return [HostCandidate(name, name, **more) for name in names]


def sizes(node):
    return sorted(device.size_gib for device in node.devices if device.kind is MEMORY)


def test_one_node_gets_the_least_total_that_its_host_can_take_and_then_the_fewest_units():
    rng, fitted = random.Random(18), 0
    for _ in range(300):
        free = [rng.choice([16, 48, 64, 100, 128, 256, 7.5]) for _ in range(rng.randint(1, 8))]
        wanted, gpus, limit = rng.randint(1, 600), rng.randint(0, 2), rng.choice([None, 2, 4])
        ways = [way for n in range((limit or 99) - gpus) for way in combinations(free, n + 1)]
        best = min(((sum(way), len(way)) for way in ways if sum(way) >= wanted), default=None)

        found = place(
            need(wanted, gpus=gpus), Pool(hosts("a", max_devices=limit), units(*free) + GPUS)
        )

        if best is None:
            assert found.shortfalls
            assert not found.nearest or not isinstance(place(found.nearest, *found.pools), NoFit)
        else:
            (node,), fitted = found.nodes, fitted + 1
            assert (sum(sizes(node)), len(sizes(node))) == best
            assert len(node.devices) == best[1] + gpus
    assert 100 < fitted < 250


def test_nodes_may_get_their_amounts_in_different_sizes_but_never_share_a_unit():
    pool = Pool(hosts("a", "b", "c"), units(512, 256, 256))

    assert sorted(map(sizes, place(need(512, nodes=2), pool).nodes)) == [[256, 256], [512]]
    (short,) = place(need(300, nodes=3), pool).shortfalls
    assert (short.wanted, short.free) == (3, 2)
    assert "cannot share a unit" in short.note


def test_hosts_are_chosen_that_can_all_reach_enough():
    left = units(256, name="left", hosts=frozenset("ab"))
    pool = Pool(hosts("a", "b", "c", "d"), left + units(256, name="right", hosts=frozenset("d")))

    assert place(need(256, nodes=2), pool).host_ids == {"a", "d"}
    (short,) = place(need(512), pool).shortfalls
    assert (short.constraint, short.wanted, short.free) == (Constraint.REACH, 512, 256)


def test_of_equal_units_the_nearest_is_taken():
    switches = [Switch("top"), Switch("near", "top"), Switch("far", "top")]
    free = units(64, name="far", switch="far") + units(64, name="near", switch="near")

    assert place(need(64), Pool(hosts("a", switch="near"), free, switches)).device_ids == {"near0"}


def test_a_resize_keeps_the_units_that_it_still_needs():
    def after(gib, held, free):
        pool = Pool(hosts("a", held=tuple(units(*held, name="held"))), units(*free))
        return sorted(resize(need(gib), pool).device_ids)

    assert after(300, [256, 128], [300]) == ["held0", "held1"]
    assert after(100, [256, 128], [100]) == ["held1"]
    assert after(512, [256, 128], [512, 128]) == ["held0", "held1", "m1"]
    assert after(512, [128], [512]) == ["m0"]


def test_a_thousand_different_sizes_still_get_an_answer():
    found = place(need(200_000.5), Pool(hosts("a"), units(*(100 + n / 3 for n in range(1000)))))

    assert 200_000.5 <= sum(sizes(found.nodes[0])) < 200_000.5 + 434
