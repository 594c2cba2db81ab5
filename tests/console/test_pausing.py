from datetime import UTC, datetime

import pytest

from rackweave.store import tables
from tests.support.api import eventually, lines
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.records import change


@on_sqlite
def test_a_fabric_is_paused_and_resumed_with_what_waits_in_view(pod):
    pod.compose("old", lines(gpu=1), host="host-1")
    browser = Browser(pod)

    paused = browser.submit("/fabrics/pod/pause")
    pod.release("old", wait=0)
    eventually(lambda: not pod.get("fabrics/pod")["discovery_pending"])

    assert "until an admin resumes it" in paused.text
    assert "gpu0 would be detached" in browser.open("/fabrics/pod/resume").text
    assert "until an admin" not in browser.submit("/fabrics/pod/resume").text
    eventually(lambda: pod.get("devices/gpu0")["state"] == "free")


@on_sqlite
def test_after_a_restore_a_disruptive_difference_needs_a_tick(pod, database_url):
    pod.compose("old", lines(gpu=1), host="host-1")
    pod.pause()
    pod.release("old", wait=0)
    fabric = pod.get("fabrics/pod")
    change(database_url, tables.fabrics, fabric["id"], restored_from=datetime.now(UTC))
    browser = Browser(pod)

    refused = browser.try_submit("/fabrics/pod/resume")

    assert (refused.status, pod.get("fabrics/pod")["paused"]) == (409, True)
    assert "in spite of disruptive differences" in refused.text
    browser.submit("/fabrics/pod/resume", force="on")
    assert not pod.get("fabrics/pod")["paused"]


@on_sqlite
def test_a_composition_is_forgotten_and_its_devices_stay_attached(pod, hardware):
    old = pod.compose("old", lines(gpu=1), host="host-1")
    browser, path = Browser(pod), f"/compositions/{old['id']}/forget"
    assert "is not paused" in browser.try_submit(path).alert
    pod.pause()
    pod.release("old", wait=0)
    assert path in browser.open("/fabrics/pod/forget").reply.text

    page = browser.submit(path, **browser.open(path).hidden)

    assert page.path == "/fabrics/pod/resume"
    assert pod.get(f"compositions/{old['id']}")["state"] == "released"
    assert hardware.devices_on("host-1") == {"gpu0"}
    assert "Nothing is left to do" in browser.try_open(path).text


@pytest.mark.system
def test_the_volumes_that_would_be_forgotten_with_their_drives_are_named(pod):
    pod.volume("imagenet", protection="none", drives=1)
    [storage] = pod.items("compositions", project="(storage)")
    browser, path = Browser(pod), f"/compositions/{storage['id']}/forget"
    assert "is not paused" in browser.try_open(path).alert
    pod.pause()
    assert path in browser.open("/fabrics/pod/forget").reply.text

    page = browser.open(path)
    browser.submit(path, **page.hidden)

    assert "forgets the volumes that it stores: imagenet (project default)" in page.text
    assert pod.items("volumes") == []
