"""One change to many devices or hosts: those that are ticked, or those of a chassis."""

import pytest

from rackweave.domain.inventory.inventory import MOST_LABELS
from tests.support.api import chassis, eventually, lines, with_drives
from tests.support.console import Browser


def ticks(browser, path, *names):
    boxes = {box["aria-label"]: box["value"] for box in browser.open(path).having("tick")}
    return [boxes[f"Select {name}"] for name in names]


def confirm(browser, page, **typed):
    sent = {}
    for tag in page.tags:
        if tag.get("type") == "hidden":
            sent.setdefault(tag["name"], []).append(tag["value"])
    return browser.try_submit(page.path, **sent | typed)


def out_of_service(api, kind="devices"):
    return {each["name"]: each["note"] for each in api.items(kind) if not each["in_service"]}


def test_a_chassis_goes_out_of_service_and_returns_without_its_faulty_device(api):
    topology = chassis(2, 1, 1)
    topology["switches"][2]["parent"] = "box-0"
    api.add_fabric(topology=topology)
    api.call("PATCH", "devices/gpu0", {"in_service": False, "note": "smoke"})
    browser = Browser(api)

    page = browser.open("/devices/selected", chassis="box-0", action="disable")
    confirm(browser, page, note="new fans")

    assert "gpu0 : it stays out of service: smoke" in page.text
    fans = dict.fromkeys(["gpu1", "gpu2"], "with chassis box-0: new fans")
    assert out_of_service(api) == {"gpu0": "smoke", **fans}
    confirm(browser, browser.open("/devices/selected", chassis="box-0", action="enable"))
    assert out_of_service(api) == {"gpu0": "smoke"}
    assert "box-0" in browser.try_open("/devices/selected", chassis="bx-0").alert


def test_a_label_that_one_device_has_no_room_for_is_given_to_none(pod):
    pod.call("PATCH", "devices/gpu2", {"labels": {f"k{n}": "v" for n in range(MOST_LABELS)}})
    browser = Browser(pod)
    gpus, events = ticks(browser, "/devices", "gpu0", "gpu2"), pod.actions(subject="gpu0")

    page = confirm(
        browser, browser.open("/devices/selected", id=gpus, action="label"), labels="a=b"
    )

    assert f"gpu2 would have more than {MOST_LABELS} labels" in page.alert
    assert (pod.get("devices/gpu0")["labels"], pod.actions(subject="gpu0")) == ({}, events)


def test_ticked_devices_are_labelled_and_ticked_hosts_disabled(local_pod):
    local_pod.call("PATCH", "devices/gpu0", {"labels": {"old": "1", "u": "7"}})
    browser = Browser(local_pod)
    gpus = ticks(browser, "/devices", "gpu0", "gpu2")
    hosts = ticks(browser, "/hosts", "host-1", "host-2")

    page = browser.open("/devices/selected", id=gpus, action="label")
    assert confirm(browser, page, labels="a b=").alert.startswith("Labels: must be")
    confirm(browser, page, labels="rack=B4\r\nold=")
    confirm(browser, browser.open("/hosts/selected", id=hosts, action="disable"), note="BIOS")

    labels = {each["name"]: each["labels"] for each in local_pod.items("devices") if each["labels"]}
    assert labels == {"gpu0": {"rack": "B4", "u": "7"}, "gpu2": {"rack": "B4"}}
    assert out_of_service(local_pod, "hosts") == {"host-1": "BIOS", "host-2": "BIOS"}
    assert not Browser(local_pod.as_member("lab")).open("/devices").having("tick")


@pytest.mark.parametrize("action", ["erase", "declare-blank"])
def test_ticked_drives_are_freed_only_as_they_were_shown(api, action):
    api.add_fabric(topology=with_drives(4), drives_with_data=["nvme0", "nvme1", "nvme2"])
    api.compose("big", lines(nvme=1))
    browser = Browser(api)

    def asked(*names):
        return browser.open(
            "/devices/selected", id=ticks(browser, "/devices", *names), action=action
        )

    in_use = asked("nvme0", "nvme3")
    stale = asked("nvme0", "nvme1", "gpu0")
    api.call("PATCH", "devices/nvme1", {"in_service": False, "note": "keep this"})
    again = confirm(browser, stale)

    assert "the 1 drive below" in in_use.text
    assert "Left out nvme3 : it is in use" in in_use.text
    assert ("have changed" in again.alert, "the 2 drives below" in again.text) == (True, True)
    assert api.actions(subject="nvme0") == []
    assert confirm(browser, again).status == 200
    assert eventually(lambda: api.get("devices/nvme0")["state"] == "free")
    assert api.devices_in("held") == ["nvme2"]
