"""The planner against brute force."""

from dataclasses import replace
from itertools import combinations, permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from rackweave.domain.inventory import DeviceKind
from rackweave.placement import Candidate, Line, Need, NoFit, Pool, Site, place, reshape

GPU = DeviceKind.GPU
HOSTS = [Site(f"h{n}", f"h{n}") for n in range(2)]

gpus = st.lists(
    st.tuples(st.sampled_from("AB"), st.sampled_from("wxyz"), st.sampled_from([16, 80])), max_size=7
).map(lambda found: [Candidate(f"g{n}", f"g{n}", GPU, *facts) for n, facts in enumerate(found)])
requests = st.lists(
    st.builds(
        Line,
        kind=st.just(GPU),
        count=st.integers(1, 3),
        model=st.sampled_from([None, None, "A", "B"]),
        min_memory_gib=st.sampled_from([None, None, 40]),
    ),
    min_size=1,
    max_size=2,
).map(tuple)


def meets(need, devices):
    """Whether these devices, in this order, are what the need asks for on all of its nodes."""
    slots = [line for line in need.lines for _ in range(line.count)] * need.node_count
    pairs = list(zip(slots, devices, strict=True))
    open_models = {device.model for line, device in pairs if line.model is None}
    return all(line.accepts(d) for line, d in pairs) and (
        need.mix_gpu_models or len(open_models) < 2
    )


def ways(need, devices):
    count = need.per_node() * need.node_count
    return (chosen for chosen in permutations(devices, count) if meets(need, chosen))


@settings(max_examples=300)
@given(gpus, requests, st.integers(1, 2), st.booleans())
def test_a_request_is_placed_exactly_when_some_choice_meets_it(devices, lines, nodes, mix):
    need = Need(lines, nodes, mix)

    outcome = place(need, Pool(HOSTS, devices))

    if isinstance(outcome, NoFit):
        assert next(ways(need, devices), None) is None
        assert outcome.shortfalls
        assert all(short.free < short.wanted for short in outcome.shortfalls)
    else:
        chosen = [device for node in outcome.nodes for device in node.devices]
        assert meets(need, chosen)
        assert len(set(chosen)) == len(chosen)


@settings(max_examples=300)
@given(gpus, requests, st.booleans())
def test_no_choice_as_uniform_in_model_uses_fewer_chassis(devices, lines, mix):
    need = Need(lines, 1, mix)

    def cost(chosen):
        models = 0 if mix else len({device.model for device in chosen})
        return models, len({device.switch for device in chosen})

    outcome = place(need, Pool(HOSTS, devices))

    found = None if isinstance(outcome, NoFit) else cost(outcome.nodes[0].devices)
    assert found == min(map(cost, ways(need, devices)), default=None)


@settings(max_examples=300)
@given(gpus, requests, st.integers(0, 7))
def test_a_resize_keeps_as_many_devices_as_any_choice_could(devices, lines, held_count):
    need, held = Need(lines, 1, mix_gpu_models=True), devices[:held_count]
    kept = [len(set(chosen) & set(held)) for chosen in ways(need, devices)]

    outcome = reshape(need, [Site("h", "h", held=tuple(held))], devices[held_count:])

    found = None if isinstance(outcome, NoFit) else len(set(outcome.nodes[0].devices) & set(held))
    assert found == max(kept, default=None)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=9), st.integers(1, 30))
def test_larger_pools_use_the_fewest_chassis_too(sizes, count):
    boxes = [f"box{box}" for box, size in enumerate(sizes) for _ in range(size)]
    devices = [Candidate(f"g{n}", f"g{n}", GPU, "A", box) for n, box in enumerate(boxes)]
    enough = [k for k in range(10) if any(sum(some) >= count for some in combinations(sizes, k))]

    outcome = place(Need((Line(GPU, count),)), Pool(HOSTS, devices))

    found = None if isinstance(outcome, NoFit) else len(outcome.nodes[0].gpu_chassis)
    assert found == min(enough, default=None)


@settings(max_examples=300)
@given(gpus, st.lists(st.sets(st.sampled_from(["h0", "h1"])), min_size=7, max_size=7), requests)
def test_a_node_is_placed_exactly_when_some_host_can_reach_enough(devices, reach, lines):
    devices = [replace(d, hosts=frozenset(hosts)) for d, hosts in zip(devices, reach, strict=False)]
    need = Need(lines)
    able = [h for h in HOSTS if next(ways(need, [d for d in devices if d.reaches(h)]), None)]

    outcome = place(need, Pool(HOSTS, devices))

    assert isinstance(outcome, NoFit) == (not able)
    if able:
        (node,) = outcome.nodes
        assert all(device.reaches(node.host) for device in node.devices)
