"""The server's own checks: burn-ins, those that an admin asks for, and those at intervals."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import cli as command_line
from tests.support.api import chassis, eventually, lines, refused
from tests.support.checks import WRONG, real_site
from tests.support.console import Browser
from tests.support.marks import on_sqlite


@pytest.mark.system
def test_new_gpus_wait_for_their_burn_in(api):
    with real_site(api, 2, burn_in_seconds=3600) as (site, _):
        assert not api.devices_in("free")
        assignment = site.take()
        assert assignment["job"]["burn_in_seconds"] == 3600 < assignment["timeout_seconds"]

        site.finish(assignment, gpu1=WRONG)

        assert site.settled("gpu0")["state"] == "free"
        assert "matrix product(s) wrong" in site.settled("gpu1")["note"]
        assert "gpu1" in [concern["subject"] for concern in api.items("attention")]

        repaired = api.call("PATCH", "devices/gpu1", {"in_service": True})
        assert (repaired["in_service"], repaired["note"]) == (False, "waiting for its burn-in")
        site.finish(site.take())
        assert site.settled("gpu1")["state"] == "free"


@pytest.mark.system
def test_a_burn_in_needs_no_attention_unless_an_admin_disables_the_gpu(api):
    with real_site(api, 2, burn_in_seconds=60) as (site, _):
        assignment = site.take()
        assert api.items("attention") == []

        api.call("PATCH", "devices/gpu1", {"in_service": False})
        site.finish(assignment)

        device = site.settled("gpu1")
        assert (device["in_service"], device["note"]) == (False, None)
        assert [concern["subject"] for concern in api.items("attention")] == ["gpu1"]


@on_sqlite
def test_a_card_that_is_added_later_waits_unless_an_admin_cancels_that(api, monkeypatch, capsys):
    cli = command_line.connected(api, monkeypatch, capsys)
    api.add_fabric(topology=chassis(1))
    cli("fabric configure pod --burn-in 1h")

    api.configure(topology=chassis(2))

    refused(api.try_compose(devices=lines(gpu=2)), 409, "insufficient_capacity")
    assert "a burn-in of 1h waits" in cli("device show gpu1").out
    cli("device check gpu1 --cancel")
    assert api.compose(devices=lines(gpu=2))["state"] == "ready"


@on_sqlite
@pytest.mark.system
def test_an_admin_tests_a_disabled_gpu_which_stays_disabled(api):
    with real_site(api, 2) as (site, _):
        api.call("PATCH", "devices/gpu1", {"in_service": False, "note": "noisy fan"})

        Browser(api).submit("/devices/gpu1/check", burn_in_seconds="5m")
        assignment = site.take()
        refused(api.attempt("POST", "devices/gpu1/check", {}), 409, "in_use")
        site.finish(assignment)

        device = site.settled("gpu1")
        assert (device["state"], device["note"]) == ("unavailable", "noisy fan")
        expected = {"verdict": "passed", "by_server": True, "burn_in_seconds": 300}
        assert device["last_check"].items() >= expected.items()


@on_sqlite
@pytest.mark.system
def test_a_burn_in_that_cannot_run_is_tried_alone_and_then_given_up(api):
    with real_site(api, 2, burn_in_seconds=60) as (site, _):
        for gpus in (2, 1, 1):
            assignment = site.take()
            assert assignment["gpus"] == gpus
            site.agent.report({"id": assignment["benchmark_id"]}, error="this host lacks PyTorch")

        for name in ("gpu0", "gpu1"):
            assert site.settled(name)["note"].endswith("tested: this host lacks PyTorch")


@pytest.mark.system
def test_a_check_at_an_interval_gives_way_to_a_queued_request(api):
    with real_site(api, 2) as (site, _):
        api.call("PATCH", "fabrics/pod", {"check_interval_seconds": 86_400})
        run = {"id": site.take()["benchmark_id"]}

        api.start_composing(queue=True)

        eventually(lambda: site.agent.report(run)["stop"])
        site.agent.report(run, error="stopped")
        api.until("compositions/big", "ready")
        api.release()
        site.finish(site.take())
        assert site.settled("gpu0")["last_check"]["verdict"] == "passed"
        assert site.settled("gpu1")["state"] == "free"


@pytest.mark.system
@on_sqlite
def test_a_burn_in_keeps_clear_of_a_reservation(api):
    with real_site(api, 2) as (site, _):
        soon = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
        api.start_composing(devices=lines(gpu=1), starts_at=soon, lease_seconds=3600)

        api.post("devices/gpu0/check", {"burn_in_seconds": 7200})
        api.post("devices/gpu1/check", {"burn_in_seconds": 60})

        assert site.take()["gpu_uuids"] == ["gpu1"]
        assert site.device("gpu0")["pending_check"]["composition_id"] is None
