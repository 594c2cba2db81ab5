import pytest

from tests.support.api import blamed, chassis, lines, names, refused
from tests.support.marks import on_sqlite
from tests.support.reservations import (
    DAY,
    HOUR,
    at,
    booked,
    entries,
    reserve,
    seconds_until,
    try_renew,
    try_window,
    window,
)

FULL = (409, "insufficient_capacity")


def test_no_lease_runs_into_a_fabrics_window_until_it_is_removed(pool):
    made = window(pool, note="New firmware")

    assert pool.items("maintenance-windows", fabric="pod") == [made]
    assert pool.get(f"maintenance-windows/{made['id']}") == made
    refused(pool.try_compose("endless", priority=1000), *FULL)
    problem = refused(pool.try_compose("long", lease_seconds=DAY), *FULL)
    assert "maintenance window" in problem["detail"]
    pool.compose("short", lease_seconds=problem["longest_lease_seconds"])
    assert "maintenance window" in refused(try_renew(pool, "short", DAY), *FULL)["detail"]

    pool.call("DELETE", f"maintenance-windows/{made['id']}")

    assert try_renew(pool, "short", DAY).status_code == 200
    refused(pool.attempt("GET", f"maintenance-windows/{made['id']}"), 404, "not_found")


@on_sqlite
def test_leases_are_placed_away_from_a_host_a_chassis_or_a_fabric(pool):
    window(pool, host="host-1")
    window(pool, switch="box-0")

    first = pool.compose("first", lines(gpu=3))

    assert (first["nodes"][0]["host"], names(first)) == ("host-2", ["gpu4", "gpu5", "gpu6"])
    refused(pool.try_compose("second", lines(gpu=2)), *FULL)
    window(pool, switch="tor")
    pool.add_fabric("other", chassis(1))
    assert pool.compose("second", lines(gpu=1))["nodes"][0]["fabric"] == "other"


@on_sqlite
def test_holders_are_listed_and_told_but_not_ended_and_can_still_be_repaired(pool):
    member = pool.as_member("lab")
    long = member.compose("long", lease_seconds=DAY)
    pool.compose("endless")
    pool.compose("short", lease_seconds=HOUR)

    made = window(pool, note="New firmware")

    assert [each["name"] for each in made["affected"]] == ["long", "endless"]
    (seen,) = member.items("maintenance-windows")
    assert [each["name"] for each in seen["affected"]] == ["long"]
    (told,) = member.items("events", action="composition.maintenance_scheduled")
    assert (told["subject"], told["data"]["window_id"]) == ("long", made["id"])
    assert "New firmware" in told["message"]
    assert "composition.maintenance_scheduled" not in pool.actions(subject="short")
    pool.configure(failed_devices=names(long)[:1])
    member.until("compositions/long", "degraded")
    assert member.post("compositions/long/repair", wait=60)["state"] == "ready"
    assert try_renew(member, "long", HOUR).status_code == 200


@on_sqlite
def test_a_reservation_in_its_way_is_moved_or_told(pool):
    reserve(pool, gpus=4)

    assert window(pool, switch="box-0")["affected"] == []
    assert booked(pool) == {"host-1", "gpu4", "gpu5", "gpu6", "gpu7"}

    assert [each["name"] for each in window(pool, switch="box-1")["affected"]] == ["course"]
    assert pool.actions(subject="course")[-2:] == [
        "composition.reservation_at_risk",
        "composition.maintenance_scheduled",
    ]


@on_sqlite
def test_a_queued_request_is_booked_after_it_and_a_kept_drive_does_not_matter(pool):
    made = window(pool)

    long = pool.start_composing("long", lease_seconds=DAY, queue=True)

    assert seconds_until(long["expected_start"]) == pytest.approx(12 * HOUR, abs=60)
    assert pool.compose("scratch", lines(nvme=1), lease_seconds=HOUR)["state"] == "ready"
    pool.call("DELETE", f"maintenance-windows/{made['id']}")
    assert pool.settled(long)["state"] == "ready"


@on_sqlite
def test_bad_windows_name_their_field(pool):
    for field, spec in [
        ("ends_at", {"start": 60, "end": 30}),
        ("ends_at", {"start": -60, "end": -30}),
        ("ends_at", {"end": 400 * DAY}),
        ("starts_at", {"starts_at": "2030-01-01T09:00:00"}),
        ("fabric", {"fabric": "nowhere"}),
        ("switch", {"switch": "nowhere"}),
        ("host", {"host": "nowhere"}),
        ("host", {"host": "host-1", "switch": "tor"}),
        ("note", {"note": "two\nlines"}),
    ]:
        assert blamed(try_window(pool, **spec)) == [field]
    assert pool.items("maintenance-windows") == []


def test_the_timeline_shows_all_three_and_hides_other_projects_names(pool):
    member = pool.as_member("lab")
    member.compose("own", lines(gpu=1), lease_seconds=HOUR)
    reserve(pool, gpus=2, host="host-1")
    window(pool, DAY, 2 * DAY, host="host-1", note="Fans")
    window(pool, DAY, 2 * DAY, switch="box-1")

    found = [(e["host"], e["kind"], e["name"], e["project"]) for e in entries(member)]

    assert found == [
        ("host-1", "lease", "own", "lab"),
        ("host-1", "reservation", None, None),
        ("host-1", "maintenance", "Fans", None),
    ]
    assert [each["name"] for each in entries(pool)] == ["own", "course", "Fans"]
    assert len(member.get("fabrics/pod/timeline")["windows"]) == 2
    part = pool.get("fabrics/pod/timeline", since=at(2 * HOUR), until=at(20 * HOUR))
    assert ([e["name"] for e in part["hosts"][0]["entries"]], part["windows"]) == (["course"], [])
    assert blamed(pool.attempt("GET", "fabrics/pod/timeline", until=at(-5))) == ["until"]
