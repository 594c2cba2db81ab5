"""Volumes in the console."""

import pytest

from tests.support.api import eventually, lines, with_drives
from tests.support.console import MARKUP, Browser
from tests.support.marks import on_sqlite
from tests.support.played_storage import PlayedHost


@pytest.mark.system
@on_sqlite
def test_a_volume_from_its_making_to_its_end(api):
    member = api.as_member("vision")
    browser = Browser(member)
    assert "No volumes yet" in browser.open("/volumes").text
    assert "There is no fabric yet" in browser.open("/volumes/new").text
    api.add_fabric(topology=with_drives(3))

    too_large = browser.try_submit("/volumes/new", name="data", size_gib="90000")
    path = browser.submit("/volumes/new", name="data", size_gib="100", protection="raid5").path

    assert too_large.status == 409
    assert "90000" in [tag.get("value") for tag in too_large.tags]
    api.until("volumes/data", "ready")
    assert "data ready 100 GiB raid5 nothing vision" in browser.open("/volumes").text
    assert "nothing to attach it to" in browser.open(f"{path}/attach").text
    assert "cannot shrink" in browser.try_submit(f"{path}/grow", size_gib="50").alert
    assert "write a number of GiB" in browser.try_submit(f"{path}/grow").alert
    browser.submit(f"{path}/grow", size_gib="200")
    assert api.until("volumes/data", "ready")["size_gib"] == 200

    member.compose("loader", lines(gpu=1))
    source = f"/data/{MARKUP}"
    browser.submit(f"{path}/attach", composition="loader", access="read_write", fill_from=source)
    eventually(lambda: "loader attached read and write" in browser.open(path).text)
    assert source in browser.open(path).text
    assert "detach it first" in browser.try_submit(f"{path}/delete").alert
    warned = browser.try_submit(f"{path}/seal")  # As from a page that named no writer.
    assert "nothing was done" in warned.alert
    assert "This detaches it from loader" in warned.text
    browser.submit(f"{path}/seal", **warned.hidden)
    assert api.until("volumes/data", "ready")["sealed"]

    browser.submit(f"{path}/attach", composition="loader")
    assert "The volume keeps its data" in browser.open(f"{path}/detach/loader").text
    browser.submit(f"{path}/detach/loader")
    eventually(lambda: "Not attached" in browser.open(path).text)
    browser.submit(f"{path}/seal", **browser.open(f"{path}/seal").hidden)
    assert "All data on it is lost. The 200 GiB" in browser.open(f"{path}/delete").text
    assert api.get("volumes/data")["state"] == "ready"
    browser.submit(f"{path}/delete")
    eventually(lambda: "data deleted" in browser.open(path).text)
    assert f"{path}/" not in browser.open(path).reply.text


@on_sqlite
def test_a_failed_drive_shows_and_a_viewer_is_offered_no_change(api):
    api.add_fabric(topology=with_drives(3))
    path = f"/volumes/{api.volume(protection='none', drives=3)['id']}"
    viewer = Browser(api.as_new("eye", "viewer"))
    assert "in pod all drives ok" in viewer.open("/volumes").text

    api.configure(failed_devices=["nvme1"])
    api.until("volumes/data", "unavailable")

    listed = viewer.open("/volumes")
    assert "data unavailable nvme1 has failed" in listed.text
    assert "in pod 1 drive in trouble" in listed.text
    assert "/volumes/new" not in listed.reply.text
    assert f"{path}/" not in viewer.open(path).reply.text


@pytest.mark.system
@on_sqlite
def test_a_silent_writer_can_be_cut_off(api):
    api.add_fabric(topology=with_drives(3, hosts=2), real_devices=True)
    admin = Browser(api)
    with PlayedHost(api, "host-1").running() as client, PlayedHost(api, "host-2").running():
        api.volume(host="host-2")
        api.compose("writer")
        api.attach("writer", "read_write")

        with client.silent():
            assert "not yet written is lost" in admin.open("/volumes/data/detach/writer").text
            admin.submit("/volumes/data/detach/writer", fence="on")
            eventually(lambda: not api.get("volumes/data")["attachments"])

        assert "Nothing is zeroed" in admin.open("/volumes/data/delete").text
        assert "can be reached" in admin.try_submit("/volumes/data/delete", abandon="on").alert


@on_sqlite
def test_only_an_admin_is_offered_to_overwrite_drives(api):
    api.add_fabric(topology=with_drives(3, hosts=2), real_devices=True)
    admin = Browser(api)
    assert "cannot be brought back" in admin.open("/volumes/new").text
    assert "overwrite" not in Browser(api.as_member("lab")).open("/volumes/new").reply.text

    with PlayedHost(api, "host-2").running() as host:
        admin.submit("/volumes/new", name="data", size_gib="1T", host="host-2", overwrite="on")
        drives = eventually(lambda: host.orders and host.orders.array and host.orders.array.drives)

    assert [drive.overwrite for drive in drives] == [True] * 3
    assert api.get("volumes/data")["size_gib"] == 1024
