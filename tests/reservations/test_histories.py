"""Whatever is asked, in any order or all at once, no lease overlaps what was promised before it."""

import random
from collections import Counter
from datetime import datetime
from itertools import combinations

import pytest

from rackweave.control.scheduling import planning
from rackweave.store.transaction import Tx
from tests.scheduling.test_races import race
from tests.support.api import lines, refused
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.reservations import (
    DAY,
    HOUR,
    entries,
    reserve,
    try_reserve,
    try_window,
    window,
)

QUOTA, GRACE = 5, 3 * HOUR
COVERED = {"box-0": {f"gpu{n}" for n in range(4)}, "box-1": {f"gpu{n}" for n in range(4, 8)}}


def period(entry, grace=0):
    start, end = (entry[f] and datetime.fromisoformat(entry[f]) for f in ("starts_at", "ends_at"))
    return start.timestamp(), end.timestamp() + grace if end else float("inf")


def overlap(one, other, grace=0):
    (start, end), (other_start, other_end) = period(one, grace), period(other, grace)
    return start < other_end and other_start < end


def check(api):
    """Check the promises against the timeline. Returns the kinds of entry that it saw."""
    work = [each for each in entries(api) if each["kind"] != "maintenance"]
    for one, other in combinations(work, 2):
        if shared := {one["host"], *one["devices"]} & {other["host"], *other["devices"]}:
            has_drive = any(name.startswith("nvme") for name in shared)
            assert not overlap(one, other, GRACE * has_drive), (one, other)
    told = api.items("events", action="composition.maintenance_scheduled")
    told = {(event["subject_id"], event["data"]["window_id"]) for event in told}
    for each in api.items("maintenance-windows"):
        covered = COVERED.get(each["switch"], {each["host"]})
        for entry in work:
            if covered & {entry["host"], *entry["devices"]} and overlap(entry, each):
                assert (entry["id"], each["id"]) in told, (entry, each)
    limited = [each for each in work if each["project"] == "lab"]
    for time in (period(each)[0] for each in limited if each["kind"] == "reservation"):
        then = (each for each in limited if period(each)[0] <= time < period(each)[1])
        assert sum(d.startswith("gpu") for each in then for d in each["devices"]) <= QUOTA
    return {each["kind"] for each in work}


def ask_something(api, draw, name):
    """Make one random request. Half hours keep leases from ending just as something starts."""
    hours = draw.randint(1, 12) * HOUR
    start = draw.randint(2, 12) * HOUR + HOUR / 2
    devices = lines(gpu=draw.randint(1, 4), **draw.choice([{}, {}, {"nvme": 1}]))
    host = f"host-{draw.randint(1, 6)}"
    spec = {"project": draw.choice(["lab", "default"]), "host": draw.choice([None, None, host])}
    live = [c["name"] for c in api.items("compositions") if c["state"] != "releasing"]
    action = draw.choice(
        ["compose", "reserve", "renew"] * 3 + ["release", "resize"] * 2 + ["window"]
    )
    if action == "reserve":
        return try_reserve(api, name, start=start, lease=hours // 4, devices=devices, **spec)
    if action == "window":
        where = draw.choice([{"host": host}, {"switch": draw.choice(list(COVERED))}])
        return try_window(api, start, start + HOUR, **where)
    if action == "compose" or not live:
        spec |= {"queue": draw.random() < 0.3, "priority": draw.choice([0, 0, 5])}
        return api.try_compose(name, devices, lease_seconds=draw.choice([0, *[hours] * 4]), **spec)
    path = f"compositions/{draw.choice(live)}"
    if action == "renew":
        return api.attempt("POST", f"{path}/renew", {"lease_seconds": hours})
    if action == "resize":
        return api.attempt("PATCH", path, {"devices": devices}, wait=60)
    return api.attempt("DELETE", path, wait=60)


@pytest.fixture
def site(pool):
    pool.post("projects", {"name": "lab", "quotas": [{"kind": "gpu", "count": QUOTA}]})
    for project in ("lab", "default"):
        pool.call("PATCH", f"projects/{project}", {"drive_grace_seconds": GRACE})
    return pool


@pytest.mark.system
@on_sqlite
@pytest.mark.parametrize("seed", range(3))
def test_promises_hold_under_a_random_history(site, seed):
    draw, statuses, seen = random.Random(seed), Counter(), set()

    for step in range(80):
        statuses[ask_something(site, draw, f"c{step}").status_code] += 1
        seen |= check(site)

    assert statuses.keys() == {200, 201, 202, 409}
    assert seen == {"lease", "reservation"}


@on_postgresql
def test_promises_hold_when_requests_race_on_two_servers(site, beside):
    servers = [site, beside(site)]

    def client(api, number):
        name, devices = f"c{number}", lines(gpu=1 + number % 2)
        if number % 6 == 5:
            return try_window(api, host=f"host-{number // 6 + 1}")
        if number % 3 == 1:
            return try_reserve(api, name, devices=devices)
        return api.try_compose(name, devices, lease_seconds=DAY)

    for _ in range(4):
        replies = race(servers, 12, client)

        assert {reply.status_code for reply in replies} == {201, 202, 409}
        check(site)
        for each in site.items("compositions"):
            site.release(each["id"])
        for each in site.items("maintenance-windows"):
            site.call("DELETE", f"maintenance-windows/{each['id']}")


@on_postgresql
@pytest.mark.parametrize("promise", [reserve, window])
def test_a_request_that_took_no_lock_sees_a_promise_made_meanwhile(pool, monkeypatch, promise):
    choose, promises = planning.choose, [promise]

    def after_a_promise(*arguments, **options):
        if promises:
            promises.pop()(pool)
        return choose(*arguments, **options)

    monkeypatch.setattr(planning, "choose", after_a_promise)

    refused(pool.try_compose("endless"), 409, "insufficient_capacity")


@on_sqlite
def test_a_far_off_reservation_or_window_makes_a_short_lease_take_no_lock(pool, monkeypatch):
    reserve(pool, start=100 * DAY)
    window(pool, 200 * DAY, 201 * DAY)
    locks = []
    monkeypatch.setattr(Tx, "lock_admission", lambda tx: locks.append(tx))

    pool.start_composing("short", lease_seconds=DAY)

    assert locks == []

    refused(pool.try_compose("long", lease_seconds=150 * DAY), 409, "insufficient_capacity")
    assert locks
