"""Profiles, devices by size, baselines, and the settings of hosts and devices."""

from tests.support.api import chassis, lines, names
from tests.support.console import MARKUP, Browser
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, measured


def request_of(thing):
    """Its lines by kind, without the fields that are not set."""
    given = [
        {k: v for k, v in line.items() if v is not None} for line in thing["request"]["devices"]
    ]
    return {line.pop("kind"): line for line in given}


def mixed_rack():
    topology = chassis(2)
    switch = {"switch": topology["devices"][0]["switch"]}
    topology["devices"] = [
        {"kind": "gpu", "model": "V100", "memory_gib": 16, "count": 3, **switch},
        {"kind": "gpu", "model": "A100", "memory_gib": 80, "count": 3, **switch},
        {"kind": "nvme", "model": "small", "capacity_gib": 900, **switch},
        {"kind": "nvme", "model": "large", "capacity_gib": 7000, **switch},
        {"kind": "nic", "model": "CX-6", **switch},
    ]
    return topology


def test_an_edited_profile_keeps_what_was_not_touched_and_loses_what_was_emptied(local_pod):
    browser = Browser(local_pod)
    typed = {"gpu": 4, "gpu_size": 40, "gpu_label": "rack=B4, owner=Lee, Ada", "nic": 1}
    listed = browser.submit("/profiles/new", name="dl", description=MARKUP, p2p="false", **typed)
    form, stale = (browser.open("/profiles/dl/edit") for _ in range(2))

    browser.submit(form.path, **form.filled | {"gpu": "8", "gpu_size": ""})

    assert "dl 4 GPUs (at least 40 GiB, rack=B4, owner=Lee, Ada), 1 NIC" in listed.text
    assert browser.try_submit(stale.path, **stale.filled).status == 412
    profile = local_pod.get("profiles/dl")
    gpus = {"count": 8, "labels": {"rack": "B4", "owner": "Lee, Ada"}}
    assert request_of(profile) == {"gpu": gpus, "nic": {"count": 1}}
    assert (profile["description"], profile["request"]["p2p"]) == (MARKUP, False)
    assert "no profiles yet" in browser.submit("/profiles/dl/remove").text


def test_a_profile_that_says_more_than_the_form_is_not_flattened(local_pod):
    two = [{"kind": "gpu", "count": 1, "model": model} for model in ("A100", "V100")]
    local_pod.post("profiles", {"name": "mix", "devices": two})
    browser = Browser(local_pod)
    form = browser.open("/profiles/mix/edit")

    refused = browser.try_submit(form.path, **form.filled | {"gpu": "3"})
    browser.submit(form.path, **form.filled | {"nvme": "1"})

    assert "GPUs: it asks for these in several ways" in refused.alert
    stored = local_pod.get("profiles/mix")["request"]["devices"]
    assert [line["model"] for line in stored] == ["A100", "V100", None]


@on_sqlite
def test_composing_from_a_profile_changes_only_what_is_typed(api):
    api.add_fabric(topology=mixed_rack())
    gpus = {"kind": "gpu", "count": 1, "model": "A100"}
    api.post("profiles", {"name": "dl", "devices": [gpus, *lines(nvme=1, nic=1)]})

    Browser(api).submit("/compose", name="big", profile="dl", gpu=2, nvme=0)

    made = api.get("compositions/big", wait=60)
    assert request_of(made) == {"gpu": {"count": 2, "model": "A100"}, "nic": {"count": 1}}
    assert made["profile"] == "dl"


@on_sqlite
def test_devices_are_asked_for_by_size_and_by_name_also_in_a_resize(api):
    api.add_fabric(topology=mixed_rack())
    browser = Browser(api)

    browser.submit("/compose", name="big", gpu=1, gpu_size=40, nvme=1, nvme_size=2000)
    assert names(api.get("compositions/big", wait=60)) == ["gpu3", "nvme1"]
    page = browser.open("/compositions/big/resize", gpu=2, device="nic0")
    browser.submit(page.path, **page.hidden)

    assert sorted(names(api.get("compositions/big", wait=60))) == ["gpu3", "gpu4", "nic0", "nvme1"]
    assert "0 free" in browser.open("/compose", gpu=1, gpu_from="host").text


def test_a_run_is_made_a_baseline_and_a_slower_one_is_flagged(local_pod):
    local_pod.compose(host="host-1")
    browser, crew = Browser(local_pod), Crew(local_pod)

    def run(rate):
        local_pod.benchmark()
        return crew.finish(crew.start(), lambda job: measured(job, rate))["id"]

    def is_behind(rate):
        return local_pod.get(f"benchmarks/{run(rate)}")["baseline"]["behind"]

    path = f"/benchmarks/{run(1000)}/baseline"
    assert path in browser.open(path.removesuffix("/baseline")).reply.text
    assert browser.try_submit(path, percent=100).alert == "Tolerance, %: must be at most 99"
    assert "1,000 images/s simulated fabric 10%" in browser.submit(path, percent=10).text
    assert browser.open(path).filled["percent"] == "10"
    assert [is_behind(920), is_behind(880)] == [False, True]
    browser.submit(f"{path}/remove")
    assert local_pod.items("baselines") == []


def test_saving_a_hosts_or_a_devices_settings_changes_only_what_was_edited(local_pod):
    links = {"network": "ib", "network_gbits_per_s": 100}
    before = local_pod.call("PATCH", "hosts/host-1", {"max_devices": 8, "links": links})
    local_pod.call("PATCH", "devices/gpu0", {"labels": {"rack": "B4", "u": "7"}, "socket": 1})
    browser = Browser(local_pod)
    host, gpu = browser.open("/hosts/host-1/settings"), browser.open("/devices/gpu0/settings")

    edits = {"hot_plug": "false", "max_devices": "", "network": "", "blocking_factor": "8"}
    browser.submit(host.path, **host.filled | edits)
    browser.submit(gpu.path, **gpu.filled | {"labels": "u=7\r\nowner=Lee, Ada", "socket": ""})

    links = before["links"] | {"network": None, "blocking_factor": 8}
    changed = {"hot_plug": False, "max_devices": None, "links": links}
    assert local_pod.get("hosts/host-1") == before | changed
    device = local_pod.get("devices/gpu0")
    assert (device["labels"], device["socket"]) == ({"u": "7", "owner": "Lee, Ada"}, None)
