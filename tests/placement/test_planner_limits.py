"""The planner on sites that are large, odd, or too hard to search to the end."""

from dataclasses import replace

from rackweave import placement
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement import (
    DeviceCandidate,
    DeviceLine,
    HostCandidate,
    Need,
    Pool,
    Switch,
    place,
)
from rackweave.placement.search.fabric_choice import MAX_FABRICS, ListedFabrics

GPU = DeviceKind.GPU


def pool(sizes, hosts=1, name="pod", switches=()):
    boxes = [f"box{box}" for box, size in enumerate(sizes) for _ in range(size)]
    devices = [
        DeviceCandidate(f"{name}-g{n}", f"g{n}", GPU, "A", box, memory_gib=10 + n % 16)
        for n, box in enumerate(boxes)
    ]
    return Pool(
        [HostCandidate(f"{name}-h{n}", f"h{n}") for n in range(hosts)], devices, switches, name
    )


class Counting(ListedFabrics):
    reads = 0

    def with_room(self, *arguments):
        for found in super().with_room(*arguments):
            self.reads += 1
            yield found


def test_the_first_fabric_that_cannot_be_beaten_is_the_last_to_be_read():
    site = Counting([pool([2, 2], name="a"), *(pool([4], name=f"b{n}") for n in range(50))])

    found = placement.place_in(Need((DeviceLine(GPU, 4),)), site)

    assert (found.nodes[0].pool.fabric, found.cut_short, site.reads) == ("b0", False, 2)


def test_fabrics_with_no_larger_chassis_do_not_count_towards_the_limit():
    small = [pool([2, 2], name=f"a{n}") for n in range(2 * MAX_FABRICS)]

    found = place(Need((DeviceLine(GPU, 4),)), *small, pool([4], name="b"))

    assert (found.nodes[0].pool.fabric, found.cut_short) == ("b", False)


def test_a_hostile_request_is_placed_and_says_that_the_search_was_cut_short():
    lines = tuple(DeviceLine(GPU, 1, min_memory_gib=10 + n) for n in range(16))

    found = place(Need(lines, 512), pool([9] * 1024, hosts=512))

    assert (len(found.host_ids), len(found.device_ids)) == (512, 16 * 512)
    for node in found.nodes:
        sizes = sorted(device.memory_gib for device in node.devices)
        assert all(size >= line.min_memory_gib for size, line in zip(sizes, lines, strict=True))
    assert "the search reached its limit" in placement.reasons(Need(lines, 512), found)[-1]


def test_switches_whose_parents_form_a_cycle_still_place():
    switches = [Switch("box0", "box1", 8), Switch("box1", "box0", 8)]

    found = place(Need((DeviceLine(GPU, 3),)), pool([2, 2], switches=switches))

    assert found.nodes[0].paths.narrowest_link.gbytes_per_s == 8


def test_counting_refuses_nodes_that_would_need_other_hosts_built_in_gpus():
    site = pool([3] * 10, hosts=40)
    built_in = [
        DeviceCandidate(f"{host.id}-{n}", "", GPU, "A", hosts=frozenset([host.id]), built_in=True)
        for host in site.hosts
        for n in range(4)
    ]

    found = place(Need((DeviceLine(GPU, 8),), 8), replace(site, devices=[*site.devices, *built_in]))

    assert (found.cut_short, found.nearest.node_count) == (False, 7)


def test_the_search_for_512_nodes_on_a_regular_fabric_is_complete():
    site = pool([8] * 256, hosts=512)
    alike = [gpu._replace(memory_gib=40) for gpu in site.devices]

    found = place(Need((DeviceLine(GPU, 4),), 512), replace(site, devices=alike))

    assert (len(found.device_ids), found.cut_short) == (2048, False)
    assert all(len(node.gpu_chassis) == 1 for node in found.nodes)
