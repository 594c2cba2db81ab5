"""Where the `liqid` driver sends its requests, and which ids it puts in them."""

import ssl

import pytest
import trustme

from rackweave.drivers.liqid.config import LiqidConfig
from rackweave.simulator.wire import objects, routes
from tests.support.api import SETTLE, chassis, lines, with_drives
from tests.support.director import answer_instead, changes
from tests.support.marks import on_sqlite

LOGIN = {"username": "admin", "password": "env:DIRECTOR_PASSWORD"}


@pytest.mark.parametrize(
    ("written", "settings", "meant"),
    [
        ("director", {}, "http://director:8080"),
        ("director:81/liqid/api/v2", {}, "http://director:81/liqid/api/v2"),
        ("[::1]", {}, "http://[::1]:8080"),
        ("director:8443", {}, "https://director:8443"),
        ("director", LOGIN, "https://director:8443"),
        ("director:443", LOGIN, "https://director"),
        ("director:8080", {"api_key": "env:KEY"}, "https://director:8080"),
        ("http://director", LOGIN, "http://director"),
    ],
)
def test_a_short_address_is_completed_and_never_sends_a_secret_in_clear(written, settings, meant):
    assert LiqidConfig(url=written, **settings).url == meant


@on_sqlite
class TestRedirects:
    @pytest.fixture
    def api(self, serve, monkeypatch):
        authority, self.tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(self.tls)
        monkeypatch.setenv("DIRECTOR_PASSWORD", "hunter2")
        monkeypatch.setenv("DIRECTOR_CA", authority.cert_pem.bytes().decode())
        return serve(secret_env=["DIRECTOR_PASSWORD", "DIRECTOR_CA"])

    def test_one_up_to_https_is_followed_if_the_certificate_is_trusted(self, api, simulate):
        secure = simulate(topology=chassis(2), credentials="admin:hunter2", tls=self.tls)
        front = simulate(redirect_to=secure.url)
        assert "certificate verify failed" in front.register(api, **LOGIN).json()["detail"]

        front.register(api, ca_cert="env:DIRECTOR_CA", **LOGIN).raise_for_status()

        assert api.compose()["state"] == "ready"
        assert secure.hardware.devices_on("host-1") == {"gpu0", "gpu1"}

    def test_none_is_followed_to_another_host_or_down_to_http_or_for_ever(self, api, simulate):
        other, front = simulate(), simulate(tls=self.tls)

        def refusal(director, target):
            director.configure(redirect_to=target)
            return director.register(api, ca_cert="env:DIRECTOR_CA", **LOGIN).json()["detail"]

        assert "is not followed" in refusal(front, other.url)
        assert "is not followed" in refusal(simulate(), other.url.replace("127.0.0.1", "localhost"))
        assert "too many redirects" in refusal(front, front.url)
        assert other.calls == []


@on_sqlite
def test_an_id_without_0x_is_hexadecimal_so_the_right_drive_is_erased(api, simulate):
    director = simulate(topology=with_drives(17), bare_ids=True)
    director.register(api, hand_over=False).raise_for_status()

    for drive in ("nvme10", "nvme16"):
        assert api.post(f"devices/{drive}/erase", wait=SETTLE)["state"] == "free"

    assert director.hardware.wiring.erasures == {"nvme10": 1, "nvme16": 1}


@on_sqlite
def test_a_drive_whose_id_is_in_doubt_is_held_and_nothing_is_erased(api, simulate, monkeypatch):
    doubtful = {"nvme0": 196608, "nvme1": "-0x1", "nvme2": "0x3_0003", "nvme3": "0x00030004"}
    status = objects.Catalogue.status

    def with_doubtful_ids(*arguments):
        found = status(*arguments)
        return found | {"dev_id": doubtful.get(found["name"], found["dev_id"])}

    monkeypatch.setattr(objects.Catalogue, "status", with_doubtful_ids)
    director = simulate(topology=with_drives(5))
    director.register(api, hand_over=False).raise_for_status()

    for drive in doubtful:
        assert "dev_id" in api.post(f"devices/{drive}/erase", wait=SETTLE)["hold_reason"]
    assert changes(director) == []


@on_sqlite
def test_the_success_of_another_drives_erase_does_not_count(api, simulate, monkeypatch):
    simulate(topology=with_drives(2)).register(api, hand_over=False).raise_for_status()
    other = {"device_id": "0x00030001", "command_execution_state": "SUCCESS"}
    answer_instead(monkeypatch, lambda path: path.startswith("device/erase"), lambda *_: [other])

    assert api.post("devices/nvme0/erase", wait=SETTLE)["state"] == "held"


@on_sqlite
def test_the_ids_that_the_director_gives_are_used_and_not_those_asked_for(
    api, simulate, monkeypatch
):
    director = simulate(topology=chassis(4), foreign_machines={"host-2": ["gpu3"]})
    director.register(api, hot_plug=False).raise_for_status()
    find = routes.find

    def create_with_its_own_id(fabric, request):
        made = fabric.director.create_machine(request.body["grp_id"], request.body["mach_name"])
        return [fabric.catalogue.machine(made)]

    instead = {
        ("GET", "machine/nextid"): (None, lambda *_: ["1"], ()),
        ("POST", "machine"): (None, create_with_its_own_id, ()),
    }
    monkeypatch.setattr(routes, "find", lambda *call: instead.get(call) or find(*call))

    assert api.compose(devices=lines(gpu=2), allow_power_cycle=True)["state"] == "ready"
    assert {call for call in director.calls if "power" in call} == {
        "PUT power/shutdown/2/2",
        "PUT power/start/2/2",
    }


@on_sqlite
def test_a_director_that_no_longer_suggests_ids_is_given_unused_ones(api, simulate, monkeypatch):
    director = simulate(topology=chassis(4), foreign_machines={"host-2": ["gpu3"]})
    director.register(api).raise_for_status()
    find = routes.find
    monkeypatch.setattr(routes, "find", lambda m, path: find(m, path.replace("nextid", "no/more")))

    assert api.compose(devices=lines(gpu=2))["state"] == "ready"
