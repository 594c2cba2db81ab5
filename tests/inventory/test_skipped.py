"""Admins are shown what discovery left out, and why."""

import pytest

from rackweave.domain.inventory.inventory import MOST_SKIPPED
from tests.support.api import SETTLE
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.redfish_fabrics import Zones
from tests.support.redfish_http import connect_fixture  # noqa: F401


@pytest.fixture
def fabric(api, connect):
    fabric = Zones()
    fabric.add_endpoint("bridge", "<b>Bridge", "Target")
    config = connect(fabric, observe=False).config
    api.post("fabrics", {"name": "pod", "driver": "redfish", "config": config})
    return fabric


@on_sqlite
def test_the_api_the_cli_and_the_console_show_it_to_admins_alone(api, fabric, monkeypatch, capsys):
    (skipped,) = api.get("fabrics/pod")["skipped"]
    page, viewer = Browser(api).open("/fabrics/pod"), api.as_new("eyes", "viewer")

    assert skipped["ref"] == fabric.uri("bridge")
    assert skipped["reason"].endswith("(found: <b>Bridge)")
    assert "<b>Bridge" in connected(api, monkeypatch, capsys)("fabric show pod").out
    assert skipped["reason"] in page.text
    assert viewer.get("fabrics/pod")["skipped"] is None
    assert "Bridge" not in Browser(viewer).open("/fabrics/pod").text


@pytest.mark.system
def test_the_list_is_bounded_and_follows_the_fabric(api, fabric):
    names = [f"{n}{'x' * 300}" for n in range(MOST_SKIPPED + 5)]
    for name in names:
        fabric.add_endpoint(name, "Bridge", "Target")

    seen = api.post("fabrics/pod/discover", wait=SETTLE)
    assert (len(seen["skipped"]), seen["skipped_count"]) == (MOST_SKIPPED, MOST_SKIPPED + 6)
    assert {len(each["ref"]) for each in seen["skipped"]} == {255}

    for name in (*names, "bridge"):
        fabric.remove(name)
    seen = api.post("fabrics/pod/discover", wait=SETTLE)
    assert (seen["skipped"], seen["skipped_count"]) == ([], 0)
