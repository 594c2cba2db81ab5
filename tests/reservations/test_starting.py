"""Reservations as time passes and hardware fails. These wait for real seconds."""

from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from rackweave.control.operations import backups
from rackweave.settings import ServerSettings
from rackweave.store import tables
from tests.conftest import serving
from tests.support.api import chassis, eventually, lines, names
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.reservations import HOUR, booked, entries, reserve, window

pytestmark = pytest.mark.system


def event(api, action, subject="course"):
    found = eventually(lambda: api.items("events", subject=subject, action=f"composition.{action}"))
    (only,) = found
    return only


@on_postgresql
def test_it_starts_once_on_several_servers_and_ends_on_time(pool, serve):
    course = reserve(pool, start=2, lease=3)
    devices = booked(pool)
    api = serve()

    ready = api.until("compositions/course", "ready")

    assert {*names(ready), ready["nodes"][0]["host"]} == devices
    assert (ready["starts_at"], ready["expires_at"]) == (course["starts_at"], course["expires_at"])
    api.until(f"compositions/{course['id']}", "released")
    for action, earliest in (("admitted", "starts_at"), ("expired", "expires_at")):
        happened = datetime.fromisoformat(event(api, action)["time"])
        assert happened >= datetime.fromisoformat(course[earliest])


@on_sqlite
def test_it_starts_late_if_no_server_ran_at_its_start_and_still_ends_on_time(database_url):
    with serving(database_url=database_url) as api:
        api.add_fabric()
        reserve(api, lease=HOUR)
    # While no server runs, its hour comes, and all but five minutes of it go by.
    end = datetime.now(UTC) + timedelta(minutes=5)
    with sa.create_engine(database_url, poolclass=sa.NullPool).begin() as connection:
        period = {"starts_at": end - timedelta(hours=1), "expires_at": end}
        connection.execute(tables.compositions.update().values(period))

    with serving(database_url=database_url) as api:
        ready = api.until("compositions/course", "ready")
        admitted, warned = event(api, "admitted"), event(api, "expiring")

    assert datetime.fromisoformat(ready["expires_at"]) == end
    # The usual 15 minutes of warning would put the release off, into the next reservation.
    delay = datetime.fromisoformat(warned["time"]) - datetime.fromisoformat(admitted["time"])
    assert datetime.fromisoformat(warned["data"]["release_at"]) <= end + delay + timedelta(
        seconds=1
    )


@on_sqlite
def test_it_starts_without_a_volume_that_was_detached_from_it(pool):
    pool.volume(protection="raid1")
    reserve(pool, start=2, lease=HOUR, volumes=[{"volume": "data"}])

    pool.detach("course")

    event(pool, "admitted")
    assert pool.get("compositions/course", wait=20)["state"] == "ready"


@on_sqlite
def test_it_follows_a_lease_that_ends_at_its_start(pool):
    before = pool.compose("before", lines(gpu=8), lease_seconds=2)
    reserve(pool, starts_at=before["expires_at"])

    pool.until("compositions/course", "ready")

    assert "composition.reservation_at_risk" not in pool.actions(subject="course")


@on_postgresql
def test_a_failed_device_is_replaced_and_without_a_spare_it_is_at_risk(pool):
    reserve(pool, gpus=7)
    (spare,) = {f"gpu{n}" for n in range(8)} - booked(pool)

    pool.configure(failed_devices=["gpu1"])
    eventually(lambda: spare in booked(pool))
    pool.configure(failed_devices=["gpu1", spare])

    assert "wanted 7 gpu" in event(pool, "reservation_at_risk")["message"]
    (concern,) = (c for c in pool.items("attention") if c["kind"] == "reservation_at_risk")
    assert concern["subject"] == "course"
    pool.configure(failed_devices=[spare])
    event(pool, "reservation_secured")
    assert ("gpu1" in booked(pool), pool.get("compositions/course")["reason"]) == (True, None)


@on_sqlite
def test_one_that_is_short_starts_late_or_fails_at_its_end(pool):
    reserve(pool, "late", start=2, lease=HOUR, devices=[{"device": "gpu0"}])
    reserve(pool, "never", start=2, lease=1, devices=[{"device": "gpu1"}])
    pool.configure(failed_devices=["gpu0", "gpu1"])

    assert "could not start" in pool.until("compositions/never", "failed")["reason"]

    assert pool.get("compositions/late")["state"] == "reserved"
    pool.configure(failed_devices=[])
    pool.until("compositions/late", "ready")
    event(pool, "reservation_at_risk", "late")


@on_sqlite
def test_it_waits_for_a_window_that_is_under_way_but_not_for_a_later_one(pool):
    reserve(pool, start=2, lease=HOUR)
    window(pool, 600, 1200)
    first = window(pool, 0, 3)

    started = event(pool, "admitted")["time"]

    assert datetime.fromisoformat(started) >= datetime.fromisoformat(first["ends_at"])


@on_sqlite
def test_after_a_restore_it_waits_for_the_admin_and_then_starts(pool, database_url, tmp_path):
    pool.volume(protection="raid1")
    reserve(pool, start=2, lease=HOUR, volumes=[{"volume": "data"}])
    copy = f"sqlite:///{tmp_path}/copy.db"
    backups.back_up(ServerSettings(database_url=database_url), tmp_path / "backup.gz")
    backups.restore(ServerSettings(database_url=copy), tmp_path / "backup.gz")

    with serving(database_url=copy) as api:
        assert "paused" in event(api, "reservation_at_risk")["message"]
        assert api.differences()["queued", "course"] is False
        api.pause(False, force=True)

        (mounted,) = api.until("compositions/course", "ready")["volumes"]

    assert mounted["state"] == "attached"


@on_sqlite
def test_it_moves_to_another_fabric_when_its_own_is_removed(pool):
    reserve(pool)
    pool.add_fabric("other", chassis(8))

    pool.call("DELETE", "fabrics/pod")

    eventually(lambda: entries(pool, "other"))
