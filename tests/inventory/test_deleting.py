"""Deleting the devices and hosts that a fabric no longer lists."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.api import blamed, chassis, lines, refused, with_drives
from tests.support.cli import connected
from tests.support.marks import on_sqlite


def listed(api, kind):
    return [each["name"] for each in api.items(kind)]


def with_a_built_in_drive(hosts):
    drive = {"kind": "nvme", "model": "SSD", "host": "host-2"}
    topology = chassis(2, hosts=hosts)
    return topology | {"devices": topology["devices"] + [drive] * (hosts > 1)}


def test_history_and_usage_outlast_a_deleted_drive_and_it_is_held_when_it_comes_back(api):
    api.add_fabric(topology=with_drives(2))
    api.post("prices", {"kind": "nvme", "per_hour": "3600", "currency": "EUR"})
    api.compose(devices=[{"device": "nvme1"}])
    api.release()
    api.configure(topology=with_drives(1))
    old, usage, costs = api.get("devices/nvme1"), api.items("usage"), api.get("costs")

    api.call("DELETE", "devices/nvme1")

    refused(api.attempt("GET", "devices/nvme1"), 404, "not_found")
    assert usage
    assert (api.items("usage"), api.get("costs")) == (usage, costs)
    assert {"device.health_changed", "device.deleted"} <= set(api.actions(subject=old["id"]))
    assert api.items("attention") == []
    for _ in range(2):  # The simulated fabric says that it is blank, which must not count.
        api.configure(topology=with_drives(2))
        assert api.devices_in("held") == ["nvme1"]
        api.configure(topology=with_drives(1))
        api.call("DELETE", "devices/nvme1")


@on_sqlite
def test_what_is_present_or_held_by_a_composition_is_not_deleted(api):
    api.add_fabric(topology=chassis(2))
    api.compose(devices=[{"device": "gpu1"}], host="host-2")
    api.configure(topology=chassis(1, hosts=1))
    before = api.snapshot()

    for path in ("devices/gpu0", "hosts/host-1"):
        assert (
            "is not missing" in refused(api.attempt("DELETE", path), 409, "wrong_state")["detail"]
        )
    for path in ("devices/gpu1", "hosts/host-2"):
        assert "held by big" in refused(api.attempt("DELETE", path), 409, "in_use")["detail"]
        refused(api.attempt("DELETE", path, headers={"If-Match": '"old"'}), 412, "stale_version")

    assert api.snapshot() == before


def test_a_host_goes_with_its_drive_and_token_and_is_not_given_out_with_data_on_its_return(api):
    api.add_fabric(topology=with_a_built_in_drive(2))
    agent = api.as_agent("host-2")
    api.compose(devices=[{"device": "nvme0"}], host="host-2")
    api.configure(topology=with_a_built_in_drive(1))
    api.release()
    assert not api.get("hosts/host-2")["present"]

    api.call("DELETE", "hosts/host-2")

    assert (listed(api, "hosts"), listed(api, "devices")) == (["host-1"], ["gpu0", "gpu1"])
    assert agent.attempt("GET", "whoami").status_code == 401
    assert blamed(api.try_compose(host="host-2")) == ["host"]
    api.configure(topology=with_a_built_in_drive(2))
    assert api.devices_in("held") == ["nvme0"]
    assert api.get("hosts/host-2")["has_uncleaned_drive"]


@on_sqlite
def test_what_a_waiting_request_names_is_not_deleted_until_that_is_released(api):
    api.add_fabric(topology=chassis(3))
    api.compose(devices=[{"device": "gpu1"}], host="host-2")
    api.start_composing("for-host", lines(gpu=1), host="host-2", queue=True)
    api.configure(topology=chassis(3, hosts=1))
    api.release()
    later = {"starts_at": (datetime.now(UTC) + timedelta(days=1)).isoformat(), "lease_seconds": 60}
    api.start_composing("for-gpu", [{"device": "gpu2"}], **later)
    api.configure(topology=chassis(2, hosts=1))

    for path, request in {"hosts/host-2": "for-host", "devices/gpu2": "for-gpu"}.items():
        assert request in refused(api.attempt("DELETE", path), 409, "in_use")["detail"]
        api.release(request)
        api.call("DELETE", path)


@pytest.mark.parametrize("noun", ["device", "host"])
@on_sqlite
def test_the_cli_deletes_several_or_all_that_can_be_and_names_the_rest(
    api, monkeypatch, capsys, noun
):
    cli = connected(api, monkeypatch, capsys)
    api.add_fabric(topology=chassis(5, hosts=5))
    api.compose(devices=[{"device": "gpu1"}], host="host-2")
    api.configure(topology=chassis(1, hosts=1))
    present, held, first, second, last = everything = listed(api, f"{noun}s")

    cli(f"{noun} delete {first} {present}", expect=6)
    cli(f"{noun} delete {first} mistyped", expect=5)
    cli(f"{noun} delete --all", expect=2)
    assert listed(api, f"{noun}s") == everything
    cli(f"{noun} delete {first} {second}")
    rest = cli(f"{noun} delete --fabric pod --all", expect=6)

    assert (rest.rows[1][0], f"{held} is held by big" in rest.err) == (last, True)
    assert listed(api, f"{noun}s") == [present, held]
