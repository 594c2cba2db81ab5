"""A form that was left open must not undo what someone else has changed meanwhile."""

import pytest

from tests.support.api import lines, names, with_drives
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.sheets import labels


def test_a_second_tab_does_not_restore_a_lowered_quota(pod):
    pod.post("projects", {"name": "vision", "quotas": lines(gpu=8)})
    browser = Browser(pod)
    first, second = (browser.open("/projects/vision") for _ in range(2))
    browser.submit(first.path, **first.filled | {"quotas[0].count": "2"})

    mistyped = browser.try_submit(second.path, **second.filled | {"longest_lease_seconds": "8"})
    stale = browser.try_submit(second.path, **mistyped.filled | {"longest_lease_seconds": "8h"})

    assert (mistyped.status, stale.status) == (422, 412)
    assert "vision has changed" in stale.alert
    browser.submit(stale.path, **stale.filled | {"longest_lease_seconds": "8h"})
    project = pod.get("projects/vision")
    assert (project["quotas"][0]["count"], project["longest_lease_seconds"]) == (2, 28_800)


@on_sqlite
def test_saving_a_project_keeps_exactly_what_was_not_touched(pod):
    limits = {"longest_lease_seconds": 90_061, "volume_quota_gib": 1000 / 3, "highest_priority": 3}
    before = pod.post("projects", {"name": "vision", "quotas": lines(gpu=0, nvme=2), **limits})
    browser = Browser(pod)
    page = browser.open("/projects/vision")
    pod.compose(devices=lines(nvme=1), project="vision")  # This leaves the limits unchanged.
    pod.release()

    browser.submit(page.path, **page.filled)

    assert pod.get("projects/vision") == before


@on_sqlite
def test_an_open_resize_page_does_not_drop_a_drive_that_was_added_meanwhile(pod):
    pod.compose("big", lines(gpu=2))
    browser = Browser(pod)
    opened = browser.open("/compositions/big/resize")
    typed = {name: value for name, value in opened.filled.items() if name != "csrf"} | {"gpu": 4}
    previewed = browser.open(opened.path, **typed)
    pod.resize("big", lines(gpu=2, nvme=1))

    again = browser.open(opened.path, **typed)
    posted = browser.try_submit(opened.path, **previewed.hidden)

    assert "big has changed" in again.text
    assert "seen" not in again.hidden
    assert (posted.status, "Each node has 2 GPUs, 1 NVMe drive" in posted.text) == (412, True)
    assert names(pod.get("compositions/big")) == ["gpu0", "gpu1", "nvme0"]


OUT = {"in_service": False, "note": "smells of smoke"}


@pytest.mark.parametrize(
    ("page", "typed", "meanwhile"),
    [
        ("/devices/gpu5", {"note": "mine"}, ("PATCH", "devices/gpu5", OUT)),
        ("/devices/gpu6", {}, ("PATCH", "devices/gpu6", OUT)),
        ("/hosts/host-4", {"note": "mine"}, ("PATCH", "hosts/host-4", OUT)),
        (
            "/compositions/big/renew",
            {},
            ("POST", "compositions/big/renew", {"lease_seconds": 9000}),
        ),
        ("/volumes/data/delete", {}, ("PATCH", "volumes/data", {"size_gib": 200})),
        ("/volumes/data/grow", {"size_gib": "300"}, ("PATCH", "volumes/data", {"size_gib": 200})),
        ("/fabrics/pod/resume", {}, ("PATCH", "fabrics/pod", {"observe_seconds": 77})),
    ],
)
@on_sqlite
def test_a_form_is_refused_once_its_subject_has_changed(api, page, typed, meanwhile):
    api.add_fabric(topology=with_drives(3))
    api.volume()
    api.compose("big", lease_seconds=3600)
    api.call("PATCH", "devices/gpu6", {"in_service": False})
    if page.endswith("/resume"):
        api.pause()
    browser = Browser(api)
    opened = browser.open(page)
    api.call(*meanwhile)
    actions = api.actions(actor="admin")

    assert browser.try_submit(page, **opened.filled | typed).status == 412
    assert api.actions(actor="admin") == actions


@on_sqlite
def test_a_sheet_does_not_overwrite_a_label_that_its_preview_did_not_show(pod):
    browser, sheet = Browser(pod), "name,rack\ngpu0,A1\ngpu1,A1"
    pod.call("PATCH", "devices/gpu1", {"labels": {"rack": "A1"}})

    def apply(preview):
        seen = next(tag["data-apply"] for tag in preview.tags if "data-apply" in tag)
        return browser.try_upload(preview.path, sheet, apply="on", seen=seen)

    preview = browser.try_upload("/fabrics/pod/import", sheet)
    pod.call("PATCH", "devices/gpu1", {"labels": {"rack": "B2"}})

    assert apply(preview).status == 412
    assert labels(pod) == {"gpu1": {"rack": "B2"}}
    assert "2 devices updated" in apply(browser.try_upload(preview.path, sheet)).text
