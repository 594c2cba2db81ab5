"""The one search, through the API, the CLI and the console."""

import pytest

from tests.support.api import chassis, lines
from tests.support.cli import connected
from tests.support.console import MARKUP, Browser
from tests.support.marks import on_sqlite
from tests.support.site import OTHER, OWNER, SETTINGS, fill


def names(api, text, **query):
    return [hit["name"] for hit in api.get("search", q=text, **query)["items"]]


def label(api, device, **labels):
    api.call("PATCH", f"devices/{device}", {"labels": labels})


def test_a_device_is_found_by_its_name_serial_label_or_id_and_the_text_stays_text(api):
    api.add_fabric(topology=chassis(12))
    label(api, "gpu3", rack="B4", note="50% off")
    label(api, "gpu4", rack="B41", note='a_b "c" \\d')
    label(api, "gpu5", site="Zürich (Nord)", note="axb")
    gpu7 = api.get("devices/gpu7")

    (hit,) = api.get("search", q=f" {gpu7['serial'][2:].lower()} ")["items"]

    assert (hit["id"], hit["matched"], hit["exact"]) == (gpu7["id"], gpu7["serial"], False)
    assert (hit["kind"], hit["state"], hit["fabric"]) == ("device", "free", "pod")
    expected = {
        gpu7["id"]: ["gpu7"],
        "GPU1": ["gpu1", "gpu10", "gpu11"],
        "RACK=b4": ["gpu3", "gpu4"],
        "rack=B41": ["gpu4"],
        "%": ["gpu3"],
        "a_b": ["gpu4"],
        '"c" \\': ["gpu4"],
        "ZÜRICH (n": ["gpu5"],
        "Ü": ["gpu5"],
        "zü.ich": [],
        "gpu_": [],
        '":"': [],  # This is in the JSON that stores the labels, but not in a label.
        "' OR 1=1 --": [],
    }
    assert {text: names(api, text) for text in expected} == expected
    assert [hit["exact"] for hit in api.get("search", q="rack=b4")["items"]] == [True, False]


@on_sqlite
def test_hits_are_limited_for_each_kind_and_the_exact_one_is_never_left_out(api):
    api.add_fabric(topology=chassis(12))
    label(api, "gpu11", kind="gpu")
    old = api.compose("gpu-job", lines(gpu=1))
    api.release("gpu-job")
    live = api.compose("gpu-job", lines(gpu=1))

    found = api.get("search", q="gpu", limit=2)

    assert [hit["name"] for hit in found["items"][:2]] == ["gpu11", "gpu0"]
    assert [hit["id"] for hit in found["items"][2:]] == [live["id"], old["id"]]
    assert found["more"] == ["device"]
    assert names(api, "gpu", kind="composition", limit=1) == ["gpu-job"]
    for bad in ({"q": " "}, {"q": "x" * 256}, {"q": "a\0"}, {"q": "a", "limit": 201}):
        assert api.attempt("GET", "search", **bad).status_code == 422


@pytest.mark.system
def test_each_kind_is_found_but_only_by_those_who_may_see_it(serve):
    site = fill(admin := serve(**SETTINGS))

    def kinds(caller, text):
        return {hit["kind"] for hit in site.callers[caller].get("search", q=text)["items"]}

    work = {"composition", "job", "sweep", "volume", "project", "user"}
    assert kinds("admin", OWNER) == {*work, "token"}
    assert kinds("colleague", OWNER) == kinds("viewer", OWNER) == work
    for outsider in ("other", "other_lead", "other_viewer"):
        assert kinds(outsider, OTHER)
        assert not [secret for secret in site.secrets() if kinds(outsider, secret)]
    shared = {"host-1": "host", "tor": "switch", "pod": "fabric", "small": "profile"}
    assert all(kinds("other", text) == {kind} for text, kind in shared.items())
    assert (kinds("admin", "hook"), kinds("viewer", "hook")) == ({"notification_route"}, set())
    browser = Browser(admin)
    for text in (OWNER, "hook", "pod", "tor"):
        html = browser.open("/search", q=text).reply.text
        table = html[html.index("<tbody>") :]
        links = [part.partition('"')[0].replace("&amp;", "&") for part in table.split('href="')[1:]]
        assert len(links) >= len(names(admin, text)) > 0
        assert all(browser.open(link) for link in set(links))


@on_sqlite
def test_the_cli_and_the_console_search_too(api, monkeypatch, capsys):
    api.add_fabric(topology=chassis(12))
    label(api, "gpu3", note=MARKUP)
    cli, browser, gpu3 = connected(api, monkeypatch, capsys), Browser(api), api.get("devices/gpu3")

    row = ["device", "gpu3", "free", "pod", gpu3["serial"], gpu3["id"]]
    assert cli(f"search {gpu3['serial']}").rows[1:] == [row]
    assert "there are more of the kind device" in cli("search gpu").err
    assert len(cli("search gpu --kind device --limit 20 --json").json["items"]) == 12
    assert "nothing has 'tpu'" in cli("search tpu").err

    assert [tag for tag in browser.open("/queue").tags if tag.get("action") == "/search"]
    assert f"gpu3 device free pod note={MARKUP}" in browser.open("/search", q=MARKUP).text
    assert "gpu9 device free pod More devices" in browser.open("/search", q="gpu").text
    assert "gpu11" in browser.open("/search", q="gpu", kind="device").text
    assert "Nothing was found" in browser.open("/search", q="tpu").text
