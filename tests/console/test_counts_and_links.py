"""A count leads to a list of just what it counted, and a link keeps its meaning."""

import html
import re

import pytest

from rackweave.console.picture import drawing
from tests.support.api import chassis, lines, with_drives
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, measured

COUNT = re.compile(r'<a [^>]*href="(/(?:devices|hosts)\?[^"]+)"[^>]*>(\d+)([^<]*)</a>')


def rows(page):
    return page.reply.text.count("<tr><td")


def two_clusters():
    gpus = {"kind": "gpu", "model": "P100"}
    return {
        "switches": [{"name": "site"}, *({"name": n, "parent": "site"} for n in ("east", "west"))],
        "hosts": [
            {"name": "e", "count": 9, "switch": "east"},
            {"name": "w", "count": 10, "switch": "west"},
        ],
        "devices": [
            gpus | {"host": "e", "count": 2},
            gpus | {"host": "w", "count": 1},
            gpus | {"switch": "east", "count": 3},
        ],
    }


def test_every_count_in_the_rack_opens_a_list_of_that_many(api, monkeypatch):
    monkeypatch.setattr(drawing, "MOST_SLOTS", 30)
    api.add_fabric(topology=two_clusters())
    api.add_fabric("other", chassis(2))
    api.compose("big", [{"kind": "gpu", "count": 1, "built_in": True}], fabric="pod", host="e-1")
    broken = api.items("devices", host="e-2")[0]["name"]
    api.call("PATCH", f"devices/{broken}", {"in_service": False})
    browser = Browser(api)

    rack = browser.open("/fabrics/pod")

    links = COUNT.findall(rack.reply.text) + COUNT.findall(browser.open("/").reply.text)
    said = {number + words for _, number, words in links}
    assert {"15 free", "3 free", "18 GPUs", "9 hosts", "1 out of service"} <= said
    for link, number, _ in links:
        assert rows(browser.open(html.unescape(link))) == int(number), link
    (marked,) = [tag for tag in rack.having("slot") if tag["title"].startswith("e-2:")]
    assert marked["title"].endswith(f"{broken} out of service")
    assert "e-2 free !" in rack.text
    assert rows(browser.open("/devices", switch="east")) == 18 + 3
    host = browser.open("/hosts/e-2")
    assert rows(host) == 2
    assert f"{broken} P100 built in unavailable out of service" in host.text


@on_sqlite
def test_a_link_to_a_removed_fabric_does_not_show_a_new_one_of_its_name(api):
    api.add_fabric(topology=chassis(2))
    browser = Browser(api)
    links = [
        html.unescape(found[0]) for found in COUNT.findall(browser.open("/fabrics/pod").reply.text)
    ]
    assert browser.open(links[0]).filled["fabric"] == "pod"

    api.call("DELETE", "fabrics/pod")
    api.add_fabric(topology=chassis(2))

    assert {rows(browser.open(link)) for link in links} == {0}


def test_runs_are_found_by_the_name_of_a_composition_that_is_gone_or_reused(api):
    api.add_fabric(topology=chassis(2))
    browser, crew, made = Browser(api), Crew(api), []
    for rate in (111, 222):
        made.append(api.compose("big", lines(gpu=1), host="host-1"))
        assert ("111 images/s" in browser.open("/benchmarks", composition="big").text) == (
            rate > 111
        )
        api.benchmark("big")
        crew.finish(crew.start(), lambda job, rate=rate: measured(job, rate))
        api.release("big")

    assert len(api.items("benchmarks", composition="big")) == 2
    first = browser.open("/benchmarks", composition=made[0]["id"]).text
    assert "Runs on big" in first
    assert ("111 images/s" in first, "222 images/s" in first) == (True, False)
    assert "No run matches" in browser.open("/benchmarks", composition="never").text
    assert (
        api.as_member("speech").attempt("GET", "benchmarks", composition="big").status_code == 404
    )


@pytest.mark.system
def test_lists_are_narrowed_by_project_fabric_and_composition(api):
    api.add_fabric(topology=with_drives(2))
    vision, speech = api.as_member("vision"), api.as_member("speech")
    for member, name in (vision, "zebra"), (speech, "okapi"):
        member.volume(f"{name}-data", protection="none", drives=1)
    host = vision.compose("zebra-first", lines(gpu=1))["nodes"][0]["host"]
    for member, name in (vision, "zebra"), (speech, "okapi"):
        member.start_composing(f"{name}-next", lines(gpu=1), host=host, queue=True)
    admin, outsider = Browser(api), Browser(speech)

    def shown(browser, path, **only):
        return [name for name in ("zebra-", "okapi-") if name in browser.open(path, **only).text]

    for path in ("/queue", "/volumes", "/compositions"):
        assert shown(admin, path) == ["zebra-", "okapi-"]
        assert shown(admin, path, project="vision") == ["zebra-"]
        assert shown(admin, path, project="vis") == shown(outsider, path, project="vision") == []
    assert shown(admin, "/volumes", fabric="pod") == ["zebra-", "okapi-"]
    assert shown(admin, "/volumes", fabric="po") == []
    assert len(admin.open("/devices", composition="zebra-first").having("tick")) == 1
    assert "gpu0" not in outsider.open("/devices", composition="zebra-first").text
