"""A rack file's steps, carried out as any client would."""

import pytest

from rackweave.control.apply import retries
from rackweave.domain.apply.racks import MOST_COMPOSITIONS
from rackweave.domain.apply.sites import MOST_PROFILES
from tests.support.api import SETTLE, blamed, chassis, lines, names, refused, with_drives
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew


@pytest.fixture
def pool(api):
    """Four A100s, two T4s, two drives, two NICs and four hosts."""
    topology = chassis(4, hosts=4)
    topology["devices"] += [
        {"kind": "gpu", "model": "T4", "switch": "tor", "count": 2},
        {"kind": "nvme", "model": "NVMe", "switch": "tor", "count": 2},
        {"kind": "nic", "model": "CX6", "switch": "tor", "count": 2},
    ]
    api.add_fabric(topology=topology)
    return api


def gpus(count, model="A100"):
    return [{"kind": "gpu", "count": count, "model": model}]


def node(name, devices, **more):
    return {"name": name, "devices": devices, **more}


def ask(api, *compositions, prune=False, force=False, **rack):
    body = {"compositions": compositions, **rack}
    return api.attempt("POST", "differences", body, prune=prune, force=force)


def steps_for(api, *compositions, **more):
    reply = ask(api, *compositions, **more)
    assert reply.status_code == 200, reply.text
    return reply.json()["steps"]


def apply(api, *compositions, **more):
    """Carry out the steps. Check that each does what it said, and that none is left after."""
    steps = steps_for(api, *compositions, **more)
    for step in steps:
        call, before = step["call"], set(api.devices_in("attached"))
        reply = api.call(call["method"], call["path"][4:], call["body"], **call["query"])
        if step["until"] and reply["state"] not in step["until"]:
            assert api.settled(reply)["state"] in step["until"]
        if step["until_attachment"]:
            path = f"volumes/{reply['volume_id']}/attachments/{reply['id']}"
            assert api.get(path, wait=SETTLE)["state"] in step["until_attachment"]
        after = set(api.devices_in("attached"))
        if step["action"] != "wait":
            assert (moved(step, "attached"), moved(step, "detached")) == (
                after - before,
                before - after,
            )
    assert steps_for(api, *compositions, **more) == []
    return steps


def moved(step, how):
    return {move["name"] for move in step[how]}


def summary(steps):
    return [f"{step['action']} {step['name']}" for step in steps]


@pytest.mark.system
def test_asking_changes_nothing_and_a_profile_carries_its_compositions_along(pool):
    before = pool.snapshot()
    big = {"name": "big", "profile": "dl", "lease": "1h30m"}
    steps_for(pool, big, profiles=[node("dl", gpus(2))])
    assert (pool.snapshot(), pool.items("profiles"), pool.items("usage")) == (before, [], [])

    first = apply(pool, big, profiles=[node("dl", gpus(2))])
    second = apply(pool, big, profiles=[node("dl", gpus(3))])

    assert summary(first + second) == [
        "create_profile dl",
        "compose big",
        "replace_profile dl",
        "resize big",
    ]
    assert first[1]["summary"] == "2 gpu (model A100); profile dl; lease 1h30m"
    assert second[1]["changes"] == [{"field": "devices", "before": gpus(2), "after": gpus(3)}]
    big = pool.get("compositions/big")
    assert (big["lease_seconds"], big["profile"], len(names(big))) == (5400, "dl", 3)


@pytest.mark.system
def test_a_node_that_has_what_is_wanted_is_left_alone_however_that_is_spelled(pool):
    pool.compose("big", gpus(2) + lines(nvme=1), lease_seconds=3600, auto_repair=True)

    for same in (
        node("big", lines(nvme=1, gpu=2), lease="60m"),
        node("big", [*gpus(1, "a100"), {"device": "gpu0"}, {"device": "nvme0"}], p2p=True),
        node("big", lines(gpu=2, nvme=1), host="host-1", fabric="pod", mix_gpu_models=True),
    ):
        assert steps_for(pool, same) == []
    for other in (gpus(2, "T4") + lines(nvme=1), [*gpus(2), {"device": "nvme1"}], gpus(2)):
        assert summary(steps_for(pool, node("big", other))) == ["resize big"]


@pytest.mark.system
def test_settings_change_with_no_device_moved(pool):
    pool.compose("big", gpus(2), p2p=False, lease_seconds=3600, idle_seconds=600)

    steps = apply(pool, node("big", gpus(2), lease="8h", idle="none", priority=3))

    assert [step["summary"] for step in steps] == [
        "priority 0 -> 3; idle 10m -> none",
        "p2p false -> true",
        "lease 1h -> 8h; it counts from now",
    ]
    assert not any(step["attached"] or step["detached"] for step in steps)


@pytest.mark.system
def test_on_a_full_pool_what_gives_goes_first_and_only_the_difference_moves(pool):
    apply(pool, node("a", gpus(1)), node("b", gpus(2) + lines(nvme=2)), node("c", gpus(1)))

    steps = apply(pool, node("a", gpus(3)), node("b", gpus(1) + lines(nvme=1)), prune=True)

    assert summary(steps) == ["release c", "resize b", "resize a"]
    assert [len(step["attached"]) for step in steps] == [0, 0, 2]
    assert [moved(step, "erased") for step in steps] == [set(), {"nvme1"}, set()]


@pytest.mark.system
def test_two_nodes_swap_kinds_on_a_full_pool(pool):
    apply(pool, node("a", gpus(3) + lines(nvme=1)), node("b", gpus(1) + lines(nvme=1, nic=2)))

    steps = apply(
        pool, node("a", gpus(1) + lines(nvme=1, nic=2)), node("b", gpus(3) + lines(nvme=1))
    )

    assert summary(steps) == ["resize a", "resize b", "resize a"]
    assert sum(len(step["attached"]) for step in steps) == 4
    assert "device.erased" not in pool.actions()


@pytest.mark.system
def test_nodes_that_keep_nothing_can_swap_too(pool):
    apply(pool, node("a", gpus(4)), node("b", gpus(2, "T4")))

    steps = apply(pool, node("a", gpus(2, "T4")), node("b", gpus(4)))

    assert summary(steps) == ["release a", "resize b", "compose a"]


@pytest.mark.system
def test_another_host_or_node_count_recreates_and_says_so(pool):
    apply(pool, node("a", lines(nvme=1), host="host-1"), node("b", gpus(1), host="host-2"))

    steps = apply(pool, node("b", gpus(1), node_count=2), node("a", lines(nvme=1), host="host-2"))

    assert summary(steps) == ["release b", "release a", "compose a", "compose b"]
    assert all(step["recreates"] for step in steps)
    assert "node count goes from 1 to 2" in steps[0]["summary"]
    assert moved(steps[1], "erased") == {"nvme0"}


@pytest.mark.system
def test_one_that_could_take_any_leaves_what_another_needs(pool):
    steps = apply(pool, node("any", lines(gpu=3), mix_gpu_models=True), node("many", lines(gpu=3)))

    assert summary(steps) == ["compose many", "compose any"]


@pytest.mark.system
def test_what_cannot_be_done_is_refused_whole_with_its_place_in_the_file(pool):
    lab = pool.as_member("lab")
    limits = {"quotas": lines(gpu=3), "longest_lease_seconds": 3600}
    pool.call("PATCH", "projects/lab", limits)
    lab.compose("old", lines(gpu=3, nvme=1))
    before, small = pool.snapshot(), node("small", gpus(1))

    for wrong, status, code, field in (
        (node("new", lines(nic=3)), 409, "insufficient_capacity", ""),
        (node("new", lines(nic=3), queue=True), 409, "insufficient_capacity", ""),
        (node("new", gpus(3)), 409, "quota_exceeded", ""),
        (node("new", gpus(1), priority=5), 403, "forbidden", ".priority"),
        (node("new", gpus(1), lease="none"), 422, "invalid_request", ".lease"),
        (node("new", gpus(1), lease="8"), 422, "invalid_request", ".lease"),
        (node("new", gpus(1), project="lab"), 422, "invalid_request", ".project"),
        (node("old", gpus(1), host="host-9"), 404, "not_found", ".host"),
        (small, 422, "invalid_request", ".name"),
    ):
        reply = ask(lab, small, wrong, prune=True)
        refused(reply, status, code)
        assert blamed(reply) == [f"compositions[1]{field}"]
    refused(ask(lab, profiles=[node("dl", gpus(1))]), 403, "forbidden")
    refused(ask(lab, project="default"), 404, "not_found")
    assert blamed(lab.attempt("POST", "differences", {"profiles": []}, prune=True))
    assert pool.snapshot() == before
    assert summary(apply(lab, node("new", gpus(3)), prune=True)) == ["release old", "compose new"]


def test_only_prune_releases_and_never_a_sweeps_or_another_projects(pool):
    pool.as_member("lab").compose("theirs", lines(nic=1), host="host-4")
    pool.compose("ours", lines(nic=1), host="host-3")
    crew = Crew(pool)
    pool.sweep(gpus=[1])
    swept = crew.start()["composition"]

    assert (steps_for(pool), ask(pool).json()["unlisted"]) == ([], ["ours"])
    assert summary(steps_for(pool, prune=True, force=True)) == ["release ours"]
    refused(ask(pool, node(swept, gpus(2))), 409, "in_use")


@pytest.mark.system
def test_a_running_benchmark_is_in_the_way_unless_forced(pool):
    pool.compose("big", gpus(2))
    crew, run = Crew(pool), pool.benchmark()
    crew.start()

    refused(ask(pool, node("big", gpus(1))), 409, "in_use")
    (step,) = steps_for(pool, node("big", gpus(1)), force=True)

    assert step["warnings"] == [f"benchmark {run['id']} is cancelled"]
    assert step["call"]["query"] == {"force": True}
    assert "benchmark.cancel_requested" not in pool.actions()


@pytest.mark.system
def test_a_queued_one_goes_last_and_counts_as_present(pool):
    later, now = node("later", gpus(4), queue=True), node("now", gpus(1))

    assert summary(apply(pool, later, now)) == ["compose now", "compose later"]

    assert ask(pool, later, now).json()["notes"][0].startswith("later is queued")
    steps = apply(pool, node("later", gpus(3), queue=True), now)
    assert summary(steps) == ["release later", "compose later"]


@pytest.mark.system
def test_what_is_given_back_is_not_counted_on_when_the_queue_will_take_it(pool):
    pool.compose("a", gpus(4))
    pool.as_member("lab").start_composing("waits", gpus(4), queue=True)

    reply = ask(pool, node("b", gpus(4), priority=9), prune=True)

    refused(reply, 409, "insufficient_capacity")


@pytest.mark.system
@on_sqlite
def test_a_step_after_a_wait_is_only_for_the_devices_that_were_expected(api):
    api.add_fabric(topology=with_drives(1))
    api.volume(protection="none", drives=1)
    api.compose("a", gpus(4), volumes=[{"volume": "data"}])
    api.configure(faults=[{"call": "reprogram", "effect": "unavailable", "times": None}])
    api.resize("a", gpus(2), wait=0)

    steps = steps_for(api, node("a", gpus(1), volumes=[]))

    # If the shrink is rolled back, the last step would take three GPUs, and not the one it names.
    assert summary(steps) == ["wait a", "detach_volume a", "resize a"]
    assert (len(steps[-1]["detached"]), len(steps[-1]["holds"])) == (1, 2)


@pytest.mark.system
def test_a_release_that_is_still_under_way_is_waited_for(pool):
    pool.compose("old", gpus(4))
    pool.configure(faults=[{"call": "reprogram", "effect": "unavailable", "times": None}])
    pool.release("old", wait=0)

    assert steps_for(pool, prune=True) == []
    assert summary(steps_for(pool, node("new", gpus(2, "T4")))) == ["compose new"]
    assert summary(steps_for(pool, node("new", gpus(4)))) == ["wait old", "compose new"]
    assert summary(steps_for(pool, node("old", lines(nic=1)))) == ["wait old", "compose old"]


@pytest.mark.system
def test_one_that_shrinks_gives_up_the_device_that_another_asks_for(pool):
    pool.compose("a", gpus(1))
    pool.compose("b", gpus(3))
    pool.call("PATCH", "devices/gpu1", {"labels": {"rack": "B4"}})
    labelled = node("a", [{"kind": "gpu", "count": 1, "labels": {"rack": "B4"}}])

    problem = refused(ask(pool, labelled, node("b", gpus(3))), 409, "insufficient_capacity")
    steps = apply(pool, labelled, node("b", gpus(2)))

    assert "b holds gpu1: shrink the holder" in problem["errors"][0]["message"]
    assert [moved(step, "detached") for step in steps] == [{"gpu1"}, set(), {"gpu0"}]
    assert names(pool.get("compositions/a")) == ["gpu1"]
    assert pool.get("compositions/b")["request"]["devices"][0]["count"] == 2


@pytest.mark.system
def test_a_volume_passes_between_writers_in_place_and_through_a_release(api):
    api.add_fabric(topology=with_drives(1))
    api.volume(protection="none")
    writes, reads = [{"volume": "data", "access": "read_write"}], [{"volume": "data"}]

    def with_volumes(**volumes):
        return [node(name, gpus(1), volumes=asked) for name, asked in volumes.items()]

    apply(api, *with_volumes(a=writes, b=[]))
    assert steps_for(api, node("a", gpus(1))) == []
    assert blamed(ask(api, *with_volumes(a=writes, b=reads))) == ["compositions[1]"]
    assert blamed(ask(api, *with_volumes(b=reads * 2))) == ["compositions[0].volumes[1].volume"]

    passed = apply(api, *with_volumes(b=writes, a=[]))
    assert summary(passed) == ["detach_volume a", "attach_volume b"]
    pruned = apply(api, *with_volumes(a=writes), prune=True)
    assert summary(pruned) == ["release b", "attach_volume a"]
    assert pruned[0]["warnings"] == ["volume data is detached"]
    assert summary(apply(api, *with_volumes(a=reads))) == ["detach_volume a", "attach_volume a"]


@pytest.mark.system
def test_a_queued_one_hands_its_volume_to_its_successor(api):
    api.add_fabric(topology=with_drives(1))
    api.volume(protection="none")
    api.compose("all", gpus(8))
    more = {"queue": True, "volumes": [{"volume": "data", "access": "read_write"}]}
    apply(api, node("later", gpus(1), **more))

    steps = apply(api, node("later", gpus(2), **more))

    assert summary(steps) == ["detach_volume later", "release later", "compose later"]


@pytest.mark.system
def test_queued_requests_that_a_step_would_start_count_against_the_limit(pool, monkeypatch):
    pool.compose("a", gpus(4))
    lab = pool.as_member("lab")
    for name in "xy":
        lab.start_composing(name, gpus(1), queue=True)
    monkeypatch.setattr(retries, "MOST_RETRIES", 1)

    assert summary(steps_for(pool, prune=True)) == ["release a"]
    problem = refused(ask(pool, node("a", gpus(1))), 422, "invalid_request")
    assert problem["detail"].startswith("compositions: too many changes")


@pytest.mark.system
@on_sqlite
def test_a_file_at_its_limits_needs_no_retry(api, monkeypatch):
    api.add_fabric(topology=chassis(*[20] * 10, hosts=MOST_COMPOSITIONS))
    monkeypatch.setattr(retries, "MOST_RETRIES", 0)
    profiles = [node(f"p{n}", gpus(1)) for n in range(MOST_PROFILES)]
    wanted = [
        {"name": f"c{n}", "profile": f"p{n % MOST_PROFILES}"} for n in range(MOST_COMPOSITIONS)
    ]

    assert len(steps_for(api, *wanted, profiles=profiles)) == MOST_PROFILES + MOST_COMPOSITIONS


@pytest.mark.system
@on_sqlite
def test_many_nodes_that_swap_on_a_full_pool_need_one_retry_each(api, monkeypatch):
    topology = chassis(18, hosts=12)
    topology["devices"].append({"kind": "nic", "model": "CX6", "switch": "tor", "count": 18})
    api.add_fabric(topology=topology)
    shapes = [lines(gpu=2, nic=1), lines(gpu=1, nic=2)]
    for n in range(12):
        api.compose(f"c{n}", shapes[n % 2])
    monkeypatch.setattr(retries, "MOST_RETRIES", 12)

    steps = steps_for(api, *(node(f"c{n}", shapes[1 - n % 2]) for n in range(12)))

    assert sum(len(step["attached"]) for step in steps) == 12
