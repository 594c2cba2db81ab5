"""No lease may run into a reservation, or use the quota that it needs."""

import pytest

from tests.support.api import chassis, eventually, lines, names, refused
from tests.support.marks import on_sqlite
from tests.support.reservations import (
    DAY,
    HOUR,
    booked,
    reserve,
    seconds_until,
    try_renew,
    try_reserve,
)

pytestmark = on_sqlite
FULL, OVER_QUOTA = (409, "insufficient_capacity"), (409, "quota_exceeded")


def test_a_lease_is_placed_elsewhere_or_told_the_longest_that_fits(pool):
    reserve(pool, gpus=4)
    reserve(pool, "early", 2, start=2 * HOUR, lease=HOUR)

    assert booked(pool).isdisjoint(names(pool.compose("endless", lines(gpu=4))))
    refused(pool.try_compose("urgent", lines(gpu=1), priority=1000), *FULL)
    problem = refused(pool.try_compose("two", lines(gpu=2), lease_seconds=DAY), *FULL)

    assert "kept for a reservation" in problem["detail"]
    assert "course" not in problem["detail"]
    assert problem["longest_lease_seconds"] == 10 * HOUR - 60
    pool.start_composing("two", lines(gpu=2), lease_seconds=problem["longest_lease_seconds"])


def test_a_reservation_moves_for_a_request_that_names_its_device(pool):
    reserve(pool, gpus=4)
    assert "gpu0" in booked(pool)
    pool.post("plans", {"devices": [{"device": "gpu0"}]})
    assert "gpu0" in booked(pool)

    pool.compose("particular", [{"device": "gpu0"}], host="host-1")

    assert len(booked(pool) - {"gpu0", "host-1"}) == 5
    assert pool.actions(subject="course")[-1] == "composition.reservation_moved"


def test_a_reservation_does_not_move_to_another_model(api):
    gpus = [{"kind": "gpu", "model": model, "switch": "tor", "count": 1} for model in ("A", "T4")]
    hosts = [{"name": f"host-{n}", "switch": "tor"} for n in (1, 2)]
    api.add_fabric(topology={"switches": [{"name": "tor"}], "hosts": hosts, "devices": gpus})
    reserve(api, gpus=1)
    (gpu,) = (name for name in booked(api) if name.startswith("gpu"))

    refused(api.try_compose("particular", [{"device": gpu}]), *FULL)


def test_a_renewal_moves_it_or_is_refused(pool):
    first = pool.compose("first", lines(gpu=4), lease_seconds=HOUR)
    pool.compose("second", lines(gpu=4), lease_seconds=HOUR)
    reserve(pool, gpus=4)
    assert set(names(first)) <= booked(pool)

    assert try_renew(pool, "first", DAY).status_code == 200

    assert booked(pool).isdisjoint(names(first))
    longest = refused(try_renew(pool, "second", DAY), *FULL)["longest_lease_seconds"]
    refused(pool.attempt("POST", "compositions/second/renew", {"endless": True}), *FULL)
    assert try_renew(pool, "second", longest).status_code == 200


def test_neither_a_resize_nor_a_repair_takes_its_devices(pool):
    endless = pool.compose("endless", lines(gpu=2))
    reserve(pool, gpus=6)

    refused(pool.attempt("PATCH", "compositions/endless", {"devices": lines(gpu=3)}), *FULL)
    pool.configure(failed_devices=names(endless)[:1])
    pool.until("compositions/endless", "degraded")
    refused(pool.attempt("POST", "compositions/endless/repair"), *FULL)


def test_an_array_does_not_take_its_drives(pool):
    reserve(pool, devices=lines(nvme=1))

    refused(pool.try_volume(protection="raid1"), *FULL)

    pool.release("course")
    assert pool.volume(protection="raid1")["state"] == "ready"


@pytest.mark.system
def test_a_degraded_array_takes_a_booked_drive_only_if_there_is_no_other(api):
    drives = {"kind": "nvme", "model": "SSD", "capacity_gib": 1000, "switch": "tor", "count": 4}
    topology = chassis(1, hosts=3)
    api.add_fabric(topology=topology | {"devices": [*topology["devices"], drives]})
    first, second = api.volume(protection="raid1")["drives"]
    reserve(api, devices=lines(nvme=1))
    (promised,) = (name for name in booked(api) if name.startswith("nvme"))
    (spare,) = {f"nvme{n}" for n in range(4)} - {first, second, promised}

    api.configure(failed_devices=[first])
    eventually(lambda: spare in api.until("volumes/data", "ready")["drives"])
    api.configure(failed_devices=[first, second])

    eventually(lambda: promised in api.get("volumes/data")["drives"])
    api.until("compositions/course", "reserved", "wanted 1 nvme")


def test_a_sweep_with_no_lease_does_not_take_its_devices(pool):
    reserve(pool)

    reply = pool.attempt(
        "POST", "sweeps", {"job": {"workload": "resnet50"}, "matrix": {"gpus": [1]}}
    )

    assert "kept for a reservation" in refused(reply, *FULL)["detail"]


def test_an_adoption_moves_it(pool):
    reserve(pool, gpus=2)
    pool.configure(foreign_machines={"host-1": ["gpu0"]})

    pool.post("adoptions", {"name": "adopted", "host": "host-1"})

    assert len(booked(pool) - {"gpu0", "host-1"}) == 3


def test_the_queue_books_around_it(pool):
    reserve(pool)

    long = pool.start_composing("long", lines(gpu=1), lease_seconds=DAY, queue=True, priority=9)

    assert (long["state"], "run into a reservation" in long["reason"]) == ("queued", True)
    assert seconds_until(long["expected_start"]) == pytest.approx(13 * HOUR, abs=60)
    assert pool.compose("short", lines(gpu=8), lease_seconds=HOUR, queue=True)["state"] == "ready"
    pool.release("short")
    assert len(booked(pool)) == 9
    pool.release("course")
    assert pool.settled(long)["state"] == "ready"


@pytest.mark.parametrize("limit", ["quotas", "person_quotas"])
def test_quotas_count_at_the_time_of_the_reservation(pool, limit):
    pool.post("projects", {"name": "lab", limit: [{"kind": "gpu", "count": 4}]})
    ada = pool.as_person("ada", "lab")
    ada.compose("now", lines(gpu=3), lease_seconds=5 * HOUR)

    problem = refused(try_reserve(ada, gpus=2, start=2 * HOUR), *OVER_QUOTA)
    assert seconds_until(problem["earliest_start"]) == pytest.approx(5 * HOUR, abs=60)
    reserve(ada, gpus=4)

    refused(try_reserve(ada, "earlier", 1, start=8 * HOUR), *OVER_QUOTA)
    problem = refused(ada.try_compose("long", lines(gpu=1), lease_seconds=DAY), *OVER_QUOTA)
    assert "more reserved at" in problem["detail"]
    assert refused(try_renew(ada, "now", DAY), *OVER_QUOTA)["longest_lease_seconds"] < 10 * HOUR
    assert try_renew(ada, "now", 9 * HOUR).status_code == 200
    long = ada.start_composing("long", lines(gpu=1), lease_seconds=DAY, queue=True)
    assert seconds_until(long["expected_start"]) == pytest.approx(13 * HOUR, abs=60)
    ada.release("course")
    eventually(lambda: ada.settled(long)["state"] == "ready")


def test_one_persons_reservation_leaves_anothers_quota_alone(pool):
    pool.post("projects", {"name": "lab", "person_quotas": [{"kind": "gpu", "count": 4}]})
    reserve(pool.as_person("ada", "lab"), gpus=4)

    pool.as_person("ben", "lab").start_composing("endless", lines(gpu=4))


@pytest.mark.parametrize("limit", ["quotas", "person_quotas"])
def test_reservations_at_different_times_cannot_tie_up_more_than_the_quota(pool, limit):
    pool.post("projects", {"name": "lab", limit: [{"kind": "gpu", "count": 2}]})
    ada = pool.as_person("ada", "lab")

    def on_day(day, gpu, host):
        return try_reserve(ada, f"day-{day}", start=day * DAY, devices=[{"device": gpu}], host=host)

    on_day(1, "gpu0", "host-1").raise_for_status()
    on_day(2, "gpu1", "host-2").raise_for_status()

    assert "would name 3 gpu" in refused(on_day(3, "gpu2", "host-1"), *OVER_QUOTA)["detail"]
    assert "would name 3 hosts" in refused(on_day(3, "gpu0", "host-3"), *OVER_QUOTA)["detail"]
    on_day(3, "gpu0", "host-2").raise_for_status()
    reserve(ada, "anywhere", 2, start=4 * DAY)
