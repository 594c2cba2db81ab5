"""Events list the devices that they are about, and are filtered by identity, not only by name."""

import json
import re

from tests.support.api import chassis, eventually, lines, with_drives
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.marks import on_sqlite


def devices_by_action(api, **query):
    events = api.items("events", **query)
    return {event["action"]: [d["name"] for d in event["devices"]] for event in events}


def test_a_repair_names_the_swap_in_the_history_of_both_devices(api, monkeypatch, capsys):
    api.add_fabric(topology=chassis(11))
    ours, theirs = api.as_member("vision"), api.as_member("speech")
    ours.compose("big", [{"device": "gpu1"}, {"device": "gpu10"}])
    api.configure(failed_devices=["gpu10"])
    ours.until("compositions/big", "degraded")
    ours.post("compositions/big/repair", wait=60)
    (spare,) = [d for d in api.items("devices", composition="big") if d["name"] != "gpu1"]
    ours.release("big")

    swap = f"{spare['name']} in place of gpu10"
    repair, release = ours.items("events", subject=spare["name"])
    assert repair["message"].endswith(swap)
    assert release["action"] == "composition.release_requested"
    assert devices_by_action(api, subject="gpu10") == {
        "composition.requested": ["gpu1", "gpu10"],
        "device.health_changed": [],
        "composition.degraded": ["gpu10"],
        "composition.repair_requested": [d["name"] for d in repair["devices"]],
    }
    assert api.actions(subject="gpu1") == ["composition.requested", release["action"]]
    assert theirs.items("events", subject=spare["id"]) == []
    stream = ours.attempt("GET", "events/stream", subject=spare["id"], after=0, wait=0).text
    sent = [json.loads(line[5:]) for line in stream.splitlines() if line.startswith("data:")]
    assert sent == [repair, release]
    page = Browser(ours).open(f"/devices/{spare['id']}")
    assert "big · Repair requested" in page.text
    assert swap in page.text
    assert "(gpu1, gpu10)" in connected(api, monkeypatch, capsys)("events big").out


@on_sqlite
def test_resizes_volumes_and_discoveries_list_their_devices(api):
    topology = with_drives(4)
    api.add_fabric(topology=topology)
    api.compose("big", [{"device": "gpu0"}])
    api.resize("big", [{"device": "gpu0"}, {"device": "gpu1"}])
    api.resize("big", [{"device": "gpu1"}])
    api.volume(protection="raid1")
    lost = api.devices_in("attached", kind="nvme")[0]
    api.configure(failed_devices=[lost])
    one_more = {"kind": "nic", "model": "CX-6", "switch": "tor"}
    api.configure(topology=topology | {"devices": [*topology["devices"], one_more]})

    resizes = api.items("events", subject="big", action="composition.resize_requested")
    assert [event["message"].split(": ")[1] for event in resizes] == [
        "adding gpu1",
        "giving up gpu0",
    ]
    eventually(lambda: "volume.rebuilding" in api.actions(subject="data"))
    of_volume = devices_by_action(api, subject="data")
    assert of_volume["volume.member_lost"] == [lost]
    assert "volume.rebuilding" in api.actions(subject=of_volume["volume.rebuilding"][0])
    assert devices_by_action(api, subject="nic0") == {"fabric.devices_found": ["nic0"]}


def test_links_to_an_actors_events_leave_out_others_of_that_name(api):
    api.add_fabric(topology=chassis(4, hosts=4))
    api.as_new("ada", "admin").compose("of-the-revoked", lines(gpu=1))
    api.call("DELETE", "tokens/ada")
    api.as_new("ada", "admin").compose("of-the-new", lines(gpu=1))
    api.post("projects", {"name": "vision"})
    api.as_person("ada", "vision").compose("of-the-person", lines(gpu=1))
    browser = Browser(api)

    def compositions_behind(page):
        links = {tag["href"] for tag in page.tags if re.search("actor=..._", tag.get("href", ""))}
        texts = [browser.open(link).text.split() for link in links]
        return sorted(filter(None, (sorted({w for w in t if "of-the-" in w}) for t in texts)))

    assert compositions_behind(browser.open("/people/ada")) == [["of-the-person"]]
    assert ["of-the-new"] in compositions_behind(browser.open("/tokens"))
    assert compositions_behind(browser.open("/events", actor="ada")) == [
        ["of-the-new"],
        ["of-the-person"],
        ["of-the-revoked"],
    ]
