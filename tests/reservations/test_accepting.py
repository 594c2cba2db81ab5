from datetime import datetime, timedelta, timezone

import pytest

from rackweave.control.reservations import reserving
from tests.support.api import blamed, eventually, lines, names, refused
from tests.support.marks import on_sqlite
from tests.support.reservations import (
    DAY,
    HOUR,
    at,
    booked,
    reserve,
    seconds_until,
    try_renew,
    try_reserve,
    window,
)

pytestmark = on_sqlite
FULL = (409, "insufficient_capacity")


def test_a_reservation_holds_nothing_yet_and_nobody_waits_for_it(pool):
    start = datetime.fromisoformat(at(DAY)).astimezone(timezone(timedelta(hours=9)))
    body = {"name": "course", "devices": lines(gpu=4), "lease_seconds": HOUR}

    course = pool.post("compositions", body | {"starts_at": start.isoformat()}, wait=60)

    assert (course["state"], course["nodes"], course["reason"]) == ("reserved", [], None)
    assert pool.settled(course) == course
    assert datetime.fromisoformat(course["starts_at"]) == start
    assert datetime.fromisoformat(course["expires_at"]) == start + timedelta(hours=1)
    assert booked(pool) == {"host-1", "gpu0", "gpu1", "gpu2", "gpu3"}
    assert pool.everything_is_free()
    assert pool.actions(subject="course") == ["composition.reserved"]


def test_bad_requests_name_their_field(pool, monkeypatch):
    for field, spec in [
        ("starts_at", {"start": -5}),
        ("starts_at", {"start": 400 * DAY}),
        ("starts_at", {"starts_at": "2030-01-01T09:00:00"}),
        ("starts_at", {"starts_at": "9999-12-31T23:00:00-05:00"}),
        ("lease_seconds", {"lease": None}),
        ("lease_seconds", {"lease": 0}),
        ("queue", {"queue": True}),
    ]:
        assert blamed(try_reserve(pool, **spec)) == [field]
    assert "even with everything free" in refused(try_reserve(pool, gpus=9), *FULL)["detail"]
    monkeypatch.setattr(reserving, "MOST_OF_A_PROJECT", 1)
    reserve(pool, gpus=1)
    assert "already has 1" in refused(try_reserve(pool, "second", 1), 409, "in_use")["detail"]


def test_a_lease_in_the_way_refuses_it_and_the_suggested_start_works(pool):
    pool.compose("long", lines(gpu=1), lease_seconds=DAY)

    problem = refused(try_reserve(pool), *FULL)

    assert "wanted 8 gpu, 7 free" in problem["detail"]
    assert seconds_until(problem["earliest_start"]) == pytest.approx(DAY, abs=60)
    reserve(pool, starts_at=problem["earliest_start"])


def test_a_lease_with_no_end_blocks_every_time(pool):
    pool.compose("endless", lines(gpu=1))

    problem = refused(try_reserve(pool, start=300 * DAY), *FULL)

    assert "held with no end" in problem["detail"]
    assert "earliest_start" not in problem


def test_reservations_may_touch_but_not_overlap_and_cancelling_frees_the_time(pool):
    first = reserve(pool)
    refused(try_reserve(pool, "overlapping", 1, start=12 * HOUR), *FULL)
    reserve(pool, "next", starts_at=first["expires_at"])

    assert pool.release("course")["state"] == "released"

    reserve(pool, "instead", lease=HOUR)


def test_a_drive_is_not_reserved_while_it_may_still_be_kept(pool):
    pool.compose("scratch", lines(nvme=2), lease_seconds=HOUR)

    refused(try_reserve(pool, devices=lines(nvme=1), start=2 * DAY), *FULL)

    reserve(pool, devices=lines(nvme=1), start=4 * DAY)
    refused(try_renew(pool, "scratch", 2 * DAY), *FULL)


def test_a_firm_promise_to_the_queue_and_a_window_are_respected(pool):
    pool.compose("running", lines(gpu=8), lease_seconds=9 * HOUR)
    pool.start_composing("waiting", lines(gpu=8), lease_seconds=2 * HOUR, queue=True)
    window(pool, 20 * HOUR, 22 * HOUR)

    assert "kept for the queue" in refused(try_reserve(pool, gpus=1), *FULL)["detail"]
    assert "maintenance" in refused(try_reserve(pool, start=19 * HOUR), *FULL)["detail"]
    reserve(pool, start=12 * HOUR)


def test_a_reservation_for_a_moment_from_now_does_not_jump_the_queue(pool):
    pool.compose("endless", lines(gpu=4))
    pool.start_composing("waiting", lines(gpu=8), lease_seconds=HOUR, queue=True)

    refused(try_reserve(pool, gpus=4, start=60), *FULL)

    reserve(pool, gpus=4)


def test_another_reservation_moves_for_one_that_names_its_host(pool):
    reserve(pool, gpus=2)

    reserve(pool, "particular", 2, host="host-1")

    assert "host-1" in booked(pool, "particular")
    assert booked(pool).isdisjoint(booked(pool, "particular"))


def test_a_dry_run_shows_what_would_be_booked(pool):
    running = pool.compose("running", lines(gpu=8), lease_seconds=HOUR)
    before = pool.snapshot()
    body = {"devices": lines(gpu=8), "lease_seconds": HOUR}

    plan = pool.post("plans", body | {"starts_at": at(2 * HOUR)})

    assert names(plan) == names(running)
    refused(pool.attempt("POST", "plans", body | {"starts_at": at(60)}), *FULL)
    assert pool.snapshot() == before


def test_renewing_changes_its_length_if_that_can_be_kept_but_its_shape_is_fixed(pool):
    reserve(pool)
    reserve(pool, "next", start=15 * HOUR)

    longer = try_renew(pool, "course", 4 * HOUR).json()

    assert seconds_until(longer["expires_at"]) == pytest.approx(14 * HOUR, abs=60)
    refused(try_renew(pool, "course", 6 * HOUR), *FULL)
    refused(try_reserve(pool, "between", 1, start=13.5 * HOUR, lease=60), *FULL)
    reply = pool.attempt("PATCH", "compositions/course", {"devices": lines(gpu=1)})
    refused(reply, 409, "wrong_state")


def test_disabling_its_owner_cancels_it(pool):
    pool.post("projects", {"name": "lab"})
    course = reserve(pool.as_person("ada", "lab"))

    pool.post("users/ada/disable")

    eventually(lambda: pool.settled(course)["state"] == "released")
    reserve(pool, "instead")


def test_apply_neither_prunes_a_reservation_nor_takes_it_over(pool):
    reserve(pool)

    assert pool.post("differences", {"compositions": []}, prune=True)["steps"] == []
    entry = {"name": "course", "devices": lines(gpu=8)}
    refused(pool.attempt("POST", "differences", {"compositions": [entry]}), 409, "in_use")


def test_it_cannot_lock_a_volume_by_being_its_writer(pool):
    pool.volume(protection="raid1")
    writing = {"volumes": [{"volume": "data", "access": "read_write"}]}
    plan = {"devices": lines(gpu=1), "starts_at": at(DAY), "lease_seconds": HOUR} | writing
    reserve(pool, "plain", 1)

    for reply in (
        try_reserve(pool, gpus=1, **writing),
        pool.attempt("POST", "plans", plan),
        pool.try_attach("plain", "read_write", wait=0),
    ):
        assert "once it has started" in refused(reply, 409, "wrong_state")["detail"]


def test_one_that_has_no_nodes_yet_gets_no_estimate(pool):
    reserve(pool)
    body = {"composition": "course", "workload": "resnet50", "batch_size": 64}

    reply = pool.attempt("POST", "estimates", body)

    assert "course is reserved" in refused(reply, 409, "wrong_state")["detail"]
