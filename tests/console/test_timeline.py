"""The timeline, reserving in the compose form, and maintenance windows."""

import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from rackweave.console.timeline import Period, Span
from rackweave.domain.common import times
from tests.console.test_in_a_browser import sign_in
from tests.support.api import lines
from tests.support.chromium import chromium
from tests.support.console import MARKUP, Browser

TOKYO = ZoneInfo("Asia/Tokyo")


def as_ada(api):
    api.post("projects", {"name": "vision"})
    return api.as_person("ada", "vision")


def in_tokyo(api):
    browser = Browser(api)
    browser.http.cookies["rackweave_zone"] = TOKYO.key
    return browser


def at(days, hour):
    """An hour in Tokyo, some days from now."""
    return datetime.combine(datetime.now(TOKYO).date() + timedelta(days=days), time(hour), TOKYO)


def typed(moment):
    return f"{moment:%d %b %I%p}"


def bars(page):
    return [tag["aria-label"] for tag in page.having("entry") if tag["tag"] == "a"]


def add_window(api, days, **spec):
    period = {"starts_at": at(days, 8).isoformat(), "ends_at": at(days, 20).isoformat()}
    return api.post("maintenance-windows", {"fabric": "pod", **period, **spec})


def test_leases_reservations_and_windows_are_on_one_timeline(local_pod):
    ada = as_ada(local_pod)
    ada.compose("endless", lines(gpu=1), host="host-1")
    course = {"starts_at": at(2, 9).isoformat(), "lease_seconds": 3 * 3600}
    ada.compose("course", lines(gpu=1), host="host-2", **course)
    add_window(local_pod, 3, host="host-1", note=MARKUP)
    browser = in_tokyo(ada)

    lease, window, reservation = bars(browser.open("/timeline"))

    assert re.fullmatch(r"host-1: lease endless \(ada, vision\), from .* JST with no end", lease)
    assert window.startswith(f"host-1: maintenance {MARKUP}, from {times.show(at(3, 8), TOKYO)}")
    assert reservation.endswith(f"to {times.show(at(2, 12), TOKYO)}")
    one_day = browser.open("/timeline", span="day", **{"from": typed(at(2, 9))})
    assert bars(one_day) == [lease, reservation]
    assert ("37.5%", "12.5%") in [(tag.get("x"), tag.get("width")) for tag in one_day.tags]
    assert not one_day.having("now")
    assert browser.open("/timeline", span="month").having("now")
    assert "3 Apr" in browser.open("/timeline", **{"from": "3/4"}).text
    assert "No such fabric" in browser.open("/timeline", fabric="po").text


def test_a_member_sees_when_other_projects_work_runs_but_not_whose_it_is(local_pod):
    secret = as_ada(local_pod).compose("secret", lines(gpu=1), host="host-1")
    window = add_window(local_pod, 1, host="host-1")
    outsider = Browser(local_pod.as_member("speech"))

    pages = [outsider.open(path) for path in ("/timeline", f"/maintenance/{window['id']}")]

    assert bars(pages[0])[0].startswith("host-1: lease (another project)")
    for page in pages:
        assert not re.search(rf"secret|vision|\bada\b|{secret['id']}", page.reply.text)


def test_a_reservation_that_is_at_risk_is_marked(local_pod):
    course = {"starts_at": at(2, 9).isoformat(), "lease_seconds": 3600}
    local_pod.compose("course", lines(gpu=1), host="host-1", **course)
    browser = in_tokyo(local_pod)
    assert not browser.open("/timeline").having("at-risk")

    add_window(local_pod, 2, host="host-1")

    page = browser.open("/timeline")
    (marked,) = page.having("at-risk")
    assert re.fullmatch("host-1: reservation course .*, at risk", marked["aria-label"])
    assert "▲ course" in page.text
    for path in ("/attention", "/compositions/course"):
        assert f"window from {times.show(at(2, 8), TOKYO)}" in browser.open(path).text


def test_many_hosts_are_paged(local_pod):
    hosts = [{"name": "node", "count": 101, "switch": "top"}]
    local_pod.add_fabric("wide", {"switches": [{"name": "top"}], "hosts": hosts, "devices": []})
    browser = Browser(local_pod)

    def names(page):
        return [tag["aria-label"] for tag in page.having("row")]

    first = browser.open("/timeline", fabric="wide")
    (more,) = {t["href"] for t in first.tags if "after=" in t.get("href", "")}

    assert "All hosts of wide" in browser.open("/timeline").text
    assert len(names(first)) == 100
    assert len({*names(first), *names(browser.open(more))}) == 101


def test_a_day_on_which_the_clocks_change_has_its_true_hours():
    period = Period(date(2027, 3, 28), Span.DAY, ZoneInfo("Europe/Berlin"))

    assert len(period.columns) == 23
    noon = next(column for column in period.columns if column.label == "12:00")
    assert noon.left == period.position(datetime(2027, 3, 28, 10, tzinfo=UTC))


def test_the_compose_form_reserves_from_a_typed_time(local_pod):
    member = local_pod.as_member("vision")
    browser, period = in_tokyo(member), {"starts_at": typed(at(2, 9)), "ends_at": "noon"}
    start, end = (times.show(at(2, hour), TOKYO) for hour in (9, 12))

    plan = browser.open("/compose", name="course", gpu=16, **period)
    page = browser.submit("/compose", **plan.hidden)

    assert f"From {start} to {end}" in plan.text
    assert f"Starts {start}" in page.text
    assert "Resize" not in page.text
    made = member.get("compositions/course")
    assert (made["state"], made["lease_seconds"]) == ("reserved", 3 * 3600)
    assert datetime.fromisoformat(made["starts_at"]) == at(2, 9)
    assert start in browser.open("/compositions", state="reserved").text

    refused = browser.open("/compose", name="second", gpu=16, **period)
    assert "Join the queue" not in refused.text
    (later,) = [t["href"] for t in refused.tags if "starts_at=" in t.get("href", "")]
    browser.submit("/compose", **browser.open(later).hidden)
    assert member.get("compositions/second")["lease_seconds"] == 3 * 3600

    release = browser.open(f"{page.path}/release")
    assert "It gives up its reservation" in release.text
    assert "Nothing will be lost" not in release.text
    assert "released" in browser.submit(release.path, **release.hidden).text


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"starts_at": "9", "ends_at": "noon"}, "Start: '9': 9 could be morning or evening"),
        ({"starts_at": "yesterday 9am", "ends_at": "noon"}, "Start: must be in the future"),
        ({"ends_at": "noon"}, "End: needs a start"),
        ({"starts_at": "9am", "ends_at": "noon", "lease_seconds": "1h"}, "an end or a lease"),
    ],
)
def test_the_compose_form_refuses_an_unclear_period(local_pod, fields, error):
    assert error in Browser(local_pod).try_submit("/compose", name="a", gpu=1, **fields).alert
    assert not local_pod.items("compositions")


def test_an_admin_sees_who_is_affected_and_then_adds_and_removes_a_window(local_pod):
    node = as_ada(local_pod).compose("training", lines(gpu=1))["nodes"][0]
    chassis, admin = node["devices"][0]["switch"], in_tokyo(local_pod)
    events = local_pod.items("events")
    asked = {"fabric": "pod", "switch": chassis, "starts_at": typed(at(2, 9)), "ends_at": "5pm"}

    preview = admin.open("/maintenance/new", **asked)

    assert "training ready vision ada never" in preview.text
    assert (local_pod.items("maintenance-windows"), local_pod.items("events")) == ([], events)
    page = admin.submit("/maintenance/new", **preview.hidden)
    assert "training ready vision ada never" in page.text
    (window,) = local_pod.items("maintenance-windows")
    assert datetime.fromisoformat(window["ends_at"]) == at(2, 17)
    assert bars(admin.open("/timeline"))[0].startswith(f"{chassis}: maintenance")
    assert "has no switch" in admin.try_submit("/maintenance/new", **asked | {"switch": "x"}).alert

    assert admin.submit(f"{page.path}/remove").path == "/timeline"
    assert not local_pod.items("maintenance-windows")


@pytest.mark.system
def test_the_timeline_is_live_and_works_by_keyboard_in_the_browsers_zone(local_pod):
    phone = {"width": 375, "height": 700}
    with chromium(local_pod.url, timezone_id=TOKYO.key, viewport=phone) as page:
        with page.expect_response("/live"):
            sign_in(page, local_pod, "/timeline")
        expect(page.get_by_role("main")).to_contain_text("in Asia/Tokyo")
        local_pod.compose("big", lines(gpu=1), host="host-1", lease_seconds=3600)
        add_window(local_pod, 2, host="host-1")
        window = page.get_by_role("link", name="host-1: maintenance")
        expect(window).to_be_visible()

        assert page.evaluate("document.documentElement.scrollWidth") <= phone["width"]
        page.get_by_role("link", name="host-1: lease big").focus()
        page.keyboard.press("ArrowRight")
        expect(window).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.get_by_role("main")).to_contain_text(times.show(at(2, 8), TOKYO))
