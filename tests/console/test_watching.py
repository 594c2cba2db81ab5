"""The pages that an operator watches: attention, the queue and events."""

import pytest

from tests.support.api import lines, names
from tests.support.console import MARKUP, Browser


def links(page):
    return [tag["href"] for tag in page.tags if tag["tag"] == "a"]


def in_order(page, *words):
    places = [page.text.index(word) for word in words]
    return places == sorted(places)


@pytest.fixture
def admin(local_pod):
    return Browser(local_pod)


def test_attention_puts_the_worst_first_and_says_what_to_do(local_pod, admin):
    assert "Nothing needs attention" in admin.open("/attention").text
    big = local_pod.compose("big", lines(gpu=1), lease_seconds=1800)
    local_pod.call("PATCH", "devices/nvme0", {"in_service": False, "note": MARKUP})
    local_pod.configure(failed_devices=names(big))

    page = admin.open("/attention")

    assert "1 critical 2 warning 1 notice" in page.text
    assert in_order(page, "Composition degraded: big", "Ends in", "Device failed", MARKUP)
    assert "rackweave" not in page.text
    assert {f"/compositions/{big['id']}/{verb}" for verb in ("repair", "renew")} <= set(links(page))
    assert f"/compositions/{big['id']}" in links(page)
    assert "Nothing needs" in Browser(local_pod.as_member("other")).open("/attention").text


def test_the_queue_is_in_the_order_of_its_turns(local_pod, admin):
    assert "Nothing is waiting" in admin.open("/queue").text
    member = local_pod.as_member("vision")
    local_pod.compose("all", lines(gpu=16), lease_seconds=3 * 3600)
    early = member.start_composing("early", lines(gpu=16), queue=True)
    local_pod.start_composing("urgent", lines(gpu=4), queue=True, priority=5, lease_seconds=3600)
    withdraw = f"/compositions/{early['id']}/release"

    page, own = admin.open("/queue"), Browser(member).open("/queue")

    assert in_order(page, "1 urgent", "4 GPUs", "waiting for 4 gpu, 0 free in 3 h 1h", "2 early")
    assert "2 early" in own.text
    assert "urgent" not in own.text
    assert withdraw in links(own)
    assert withdraw not in links(Browser(local_pod.as_new("eye", "viewer")).open("/queue"))
    assert "urgent" not in admin.open("/queue", cursor="1").text


def test_events_are_filtered_and_paged_and_lead_to_their_subjects(local_pod, admin):
    member = Browser(local_pod.as_member("vision"))
    assert "Nothing has happened yet" in member.open("/events").text
    big = local_pod.compose()
    for number in range(51):
        local_pod.call("PATCH", "devices/gpu9", {"in_service": False, "note": f"{MARKUP}{number}."})

    first = admin.open("/events", subject="gpu9")
    (onward,) = {link for link in links(first) if "cursor=" in link}

    assert in_order(first, "&50.", "&1.")
    assert "&0." not in first.text
    assert "&0." in admin.open(onward).text
    assert "subject=gpu9" in onward
    ready = admin.open("/events", action="composition.ready", actor="(system)", project="default")
    assert links(ready).count(f"/compositions/{big['id']}") == 1
    assert "No events match" in admin.open("/events", actor=MARKUP).text
    assert "No events match" in member.open("/events", subject=big["id"]).text
    unknown = admin.try_open("/events", project="visoin")
    assert unknown.alert == "Project: there is no project 'visoin'; did you mean 'vision'?"
    assert "visoin" in [tag.get("value") for tag in unknown.tags]
