import re

import pytest

from rackweave.console.picture.drawing import MOST_SLOTS, draw
from rackweave.control.inventory.overview import FabricTopology
from rackweave.domain.inventory.overview import DeviceSummary
from rackweave.placement import Switch
from tests.support.api import chassis, lines
from tests.support.cli import connected
from tests.support.console import MARKUP, Browser
from tests.support.marks import on_sqlite


def slots(page, *classes):
    """The description of each slot that has these classes, by the slot's name."""
    return dict(tag["aria-label"].split(": ", 1) for tag in page.having("slot", *classes))


def uneven():
    topology = chassis(4, 4, 4, hosts=4)
    for switch, width in zip(topology["switches"][1:], (32, 16, 8), strict=True):
        switch["uplink_gbytes_per_s"] = width
    return topology


def test_the_rack_says_in_words_who_has_what_and_what_is_wrong(api):
    api.add_fabric(topology=uneven(), foreign_machines={"host-4": ["gpu11"]})
    ours, theirs = api.as_member("vision"), api.as_member("speech")
    ours.compose("mine", [{"device": "gpu0"}], host="host-1")
    theirs.compose("secret", [{"device": "gpu4"}], host="host-2")
    api.configure(failed_devices=["gpu0"])
    api.call("PATCH", "devices/gpu1", {"in_service": False})

    page = Browser(ours).open("/")

    said = slots(page)
    assert len(said) == 4 + 12
    assert said["gpu0"] == "A100, attached, in mine, failed"
    assert said["gpu1"] == "A100, unavailable, out of service"
    assert (said["gpu4"], said["gpu11"]) == ("A100, attached", "A100, foreign")
    assert "gpu0 mine ✕ gpu1 out ! gpu2 free" in page.text
    assert "8 of 12 free" in page.text
    assert "secret" not in page.reply.text
    assert slots(Browser(api).open("/"))["host-2"] == "host, composed, in secret"


@on_sqlite
def test_a_composition_lights_its_paths_and_the_narrowest_link(api):
    api.add_fabric(topology=uneven())
    api.compose("big", [{"device": "gpu0"}, {"device": "gpu4"}], host="host-2")
    api.compose("other", lines(gpu=1))
    browser = Browser(api)

    page = browser.open("/fabrics/pod", composition="big")

    assert slots(page, "lit").keys() == {"host-2", "gpu0", "gpu4"}
    assert (len(page.having("wire", "lit")), len(page.having("wire", "narrowest"))) == (3, 1)
    assert "Narrowest link: 16 GB/s each way, box-1 to tor." in page.text
    api.release("big")
    assert not browser.open("/fabrics/pod", composition="big").having("lit")


@on_sqlite
def test_an_empty_fleet_gives_a_command_that_works(api, monkeypatch, capsys):
    browser = Browser(api)
    (command,) = re.findall(r"<pre>rackweave (.*)</pre>", browser.first.reply.text)

    connected(api, monkeypatch, capsys)(command)

    assert "16 of 16 free" in browser.open("/").text


def test_many_fabrics_come_as_a_fleet_that_is_paged_and_searched(api):
    browser = Browser(api)
    for number in range(25):
        api.add_fabric(f"pod_{number}" if number else "podx0", chassis(2))
    api.configure("pod_1", failed_devices=["gpu0"])

    first = browser.open("/")
    (onward,) = (tag["href"] for tag in first.having("button") if "cursor" in tag["href"])

    assert "49 of 50 free" in first.text
    assert "pod_1 online simulated mock · 2 hosts 1 device unhealthy GPUs 1 of 2 free" in first.text
    assert ("pod_24" in first.text, "pod_24" in browser.open(onward).text) == (False, True)
    assert "podx0" not in browser.open("/", name="POD_").text
    assert "No fabric has that" in browser.open("/", name="%").text


@on_sqlite
def test_a_large_fabric_shows_counts_until_a_part_is_opened_or_lit(api):
    api.add_fabric(topology=chassis(16, 300, 600))
    api.compose("big", [{"device": "gpu0"}, {"device": "gpu900"}])
    browser = Browser(api)

    whole = browser.open("/fabrics/pod")

    assert slots(whole).keys() == {"host-1", "host-2"}
    assert "600 GPUs · A100 599 free" in whole.text
    assert len(slots(browser.open("/fabrics/pod", switch="box-1"))) == 300
    assert len(slots(browser.open("/fabrics/pod", switch="box-2"))) == MOST_SLOTS
    lit = browser.open("/compositions/big")
    assert slots(lit, "lit").keys() == {"host-1", "gpu0", "gpu900"}
    assert "box-1" not in lit.text
    assert "no switch 'box-9'" in browser.try_open("/fabrics/pod", switch="box-9").alert


@pytest.mark.parametrize(
    "switches",
    [[], [Switch("a", "b"), Switch("b", "a")], [Switch("a", "a")], [Switch("a", "unlisted")]],
)
def test_every_device_is_drawn_once_whatever_a_fabric_says_of_its_switches(switches):
    places = ["a", "b", None]
    parts = [
        DeviceSummary(str(n), str(n), "gpu", "A100", place, "free", "ok", True, None, None, None)
        for n, place in enumerate(places)
    ]

    def drawn(branch):
        own = [slot.name for group in branch.groups for slot in group.slots]
        return own + [name for child in branch.children for name in drawn(child)]

    picture = draw(FabricTopology(None, switches, [], parts))

    assert sorted(name for root in picture.roots for name in drawn(root)) == ["0", "1", "2"]


@on_sqlite
def test_an_admin_takes_a_device_out_of_service_and_its_words_stay_text(api):
    api.add_fabric(topology=chassis(2, model=MARKUP))
    api.call("PATCH", "devices/gpu0", {"labels": {"owner": MARKUP}})
    browser = Browser(api)

    page = browser.submit("/devices/gpu0", in_service="false", note=MARKUP)

    assert f"Out of service: {MARKUP}" in page.text
    assert f"owner {MARKUP}" in page.text
    assert api.devices_in("unavailable") == ["gpu0"]
    assert MARKUP in slots(browser.open("/"))["gpu0"]
    listed = browser.open("/devices", model=MARKUP, state="free").text
    assert ("gpu0" in listed, "gpu1" in listed) == (False, True)
    assert "No such devices" in browser.open("/devices", fabric="po").text
    browser.submit("/devices/gpu0", **page.hidden)
    assert api.everything_is_free()


@on_sqlite
def test_more_chassis_than_are_drawn_can_all_be_reached_and_lit(api):
    api.add_fabric(topology=chassis(*[1] * 200))
    api.compose("big", [{"device": "gpu199"}])
    browser = Browser(api)

    first = browser.open("/fabrics/pod")
    (rest,) = (tag["href"] for tag in first.tags if "after=" in tag.get("href", ""))

    assert len(slots(first) | slots(browser.open(rest))) == 2 + 200
    assert slots(browser.open("/compositions/big"), "lit").keys() == {"host-1", "gpu199"}
