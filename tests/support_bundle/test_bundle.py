"""The support bundle: what is in it, that nothing planted leaks, and that it can be replayed."""

import base64
import json
import re
import sqlite3
import zlib
from contextlib import closing

import httpx
import pytest

from rackweave.drivers import recording, replay
from rackweave.drivers.redfish import RedfishDriver
from tests.conftest import serving
from tests.support import cli as commands
from tests.support.api import chassis, lines, with_drives
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.redfish_fabrics import Blocks, Zones
from tests.support.redfish_http import PASSWORD, ROOT, Reply, connect_fixture, error  # noqa: F401
from tests.support.redfish_service import link
from tests.support.trials import run_trial

# What a manager says of things that Rackweave never lists, by the field that it is in.
UNLISTED = {
    "SerialNumber": "CN7792163B0147",
    "UUID": "7f3c2a10-9b4e-4d6a-8c21-5e0f9a7b3d44",
    "HostName": "wolpertinger",
    "MACAddress": "B8:CE:F6:A1:B2:C3",
    "AssetTag": "Inventar 0815",
    "Description": "borrowed by Hildegard",
    "VendorsOwnField": "Kellerraum",
    "Address": "172.19.44.201",
    "ip_address": "bmc-dachs",
    "Location": "Nebengebaeude",
    "Gateway": "fd12:3456:789a::17",
    "Contact": "h.zimmermann@uni.example.org",
    "SnmpCommunity": "hush-hush-now",
    "PortWWN": "0x500a098280a1b2c3",
}


def bundle_of(api, **spec):
    return api.post("support-bundle", spec)


def leaks(bundle, *planted):
    text = json.dumps(bundle, ensure_ascii=False).lower()
    return [word for word in planted if word.lower() in text]


def differences(bundle):
    calls = [call for each in bundle["recordings"] for call in replay.run(each)]
    assert calls
    return [(call.action, call.argument, call.difference) for call in calls if call.difference]


def add_people_and_work(api, host):
    api.post("projects", {"name": "nightjar"})
    person = api.as_person("ottoline@institute.example.org", "nightjar")
    person.compose("secret-model", lines(gpu=1), host=host)
    person.release("secret-model")
    api.call("PATCH", f"hosts/{host}", {"in_service": False, "note": "ask Bartholomew"})
    return ["nightjar", "ottoline", "institute", "secret-model", "Bartholomew", person.token]


@pytest.mark.system
def test_a_directors_bundle_leaks_nothing_and_replays(serve, beside, simulate, monkeypatch):
    monkeypatch.setenv("DIRECTOR_PW", 'tr0ub"4dor')
    api = serve(secret_env=["DIRECTOR_PW"], public_url="https://rack.campus.example.org")
    director = simulate(topology=with_drives(1, hosts=3), credentials='quentin:tr0ub"4dor')
    director.make_group("Astrophysik", "gpu3")
    login = {"username": "quentin", "password": "env:DIRECTOR_PW", "group": "Zaunkoenig"}
    director.register(api, host_names={"pcpu0": "lovelace", "pcpu1": "hopper"}, **login)
    director.configure(faults=[{"call": "set_p2p", "times": None}])
    assert (
        run_trial(api, "gpu0", "gpu1", "nvme0", host="lovelace", erase=["nvme0"])["state"]
        == "failed"
    )
    planted = add_people_and_work(api, "hopper")
    planted += [device["serial"] for device in api.items("devices")]
    planted += ["tr0ub", base64.b64encode(b'quentin:tr0ub"4dor').decode(), api.token, "quentin"]
    planted += ["lovelace", "hopper", "Astrophysik", "Zaunkoenig", "127.0.0.1", "campus"]

    bundle = bundle_of(beside(api))

    assert leaks(bundle, *planted, "DIRECTOR_PW") == []
    assert differences(bundle) == []
    (failed,) = [each for each in bundle["recordings"] if re.match("p2p: [^p]", each["reason"])]
    calls = replay.run(failed)
    assert type(calls[-1].error).__name__ == "ChangeRefused"
    (fabric,) = bundle["fabrics"]
    seen = calls[0].observation
    assert [h.name for h in seen.hosts] == [host["name"] for host in fabric["hosts"]]
    assert [d.serial for d in seen.devices] == [device["serial"] for device in fabric["devices"]]
    assert [d.name for d in seen.devices if d.foreign] == ["gpu3"]
    assert bundle["trials"][0]["host"] == fabric["hosts"][0]["name"]
    assert "fabric.capability_failed" in [event["action"] for event in bundle["events"]]


@pytest.mark.system
@on_sqlite
@pytest.mark.parametrize("style", [Zones, Blocks])
def test_a_redfish_bundle_leaks_nothing_and_replays(serve, connect, monkeypatch, style):
    monkeypatch.setenv("FABRIC_PASSWORD", PASSWORD)
    api, service = serve(secret_env=["FABRIC_PASSWORD"]), style(login="session", polls=1)
    service.documents[ROOT] |= {"Oem": UNLISTED, "Managers": link(f"{ROOT}/Managers/bmc-Qx7731")}
    # Hosts' names are part of their URIs, and so of the digests that name our machines.
    service.documents = json.loads(json.dumps(service.documents).replace("host-1", "host-quokka"))
    config = connect(service, observe=False).config
    api.post("fabrics", {"name": "eisvogel", "driver": "redfish", "config": config})
    api.hand_over("eisvogel")
    parts = {"host": "host-quokka", "fabric": "eisvogel", "erase": ["drive-1"]}
    assert run_trial(api, "gpu-1", "drive-1", **parts)["state"] == "passed"
    planted = [*UNLISTED.values(), *add_people_and_work(api, "host-2"), "Hildegard", "Qx7731"]

    bundle = bundle_of(api)

    assert leaks(bundle, *planted, PASSWORD, "token-1", "quokka", "eisvogel", "SN-gpu") == []
    assert differences(bundle) == []
    seen = replay.run(bundle["recordings"][0])[0].observation
    assert sorted(d.name for d in seen.devices if d.attached_to) == ["gpu-4", "gpu-5"]
    assert {device.model for device in seen.devices} == {"A100", "P55"}


def test_a_failed_registration_is_recorded_without_the_secrets_that_its_error_quotes(
    connect, monkeypatch, tmp_path
):
    monkeypatch.setenv("FABRIC_PASSWORD", PASSWORD)
    service = Zones(login="session")

    def quote(request):
        token = request.headers["x-auth-token"]
        words = f"{token} with {PASSWORD} from 10.9.8.7 for card 1652020043817"
        return error(400, "GeneralError", f"{words} on mgr.lab.example.org in /home/ursula/x")

    service.on("GET", "/Fabrics", quote, times=100)
    body = {"name": "eisvogel", "driver": "redfish", "config": connect(service, False).config}
    with serving(secret_env=["FABRIC_PASSWORD"]) as api:
        assert not api.attempt("POST", "fabrics", body).is_success
        bundle = bundle_of(api)

    planted = ["10.9.8.7", "1652020043817", "lab.example", "ursula", "eisvogel"]
    assert leaks(bundle, *planted, PASSWORD, "token-1") == []
    (recorded,) = bundle["recordings"]
    (call,) = replay.run(recorded)
    assert (recorded["kind"], call.difference) == ("registration", None)
    assert "from 240.0.0." in str(call.error)
    with closing(sqlite3.connect(tmp_path / "data/rackweave.db")) as database:
        ((stored,),) = database.execute("SELECT content FROM recordings")
    assert not re.search(f"{PASSWORD}|token-1", zlib.decompress(base64.b64decode(stored)).decode())


def test_only_trouble_is_stored_and_a_changed_driver_shows_in_the_replay(api, connect):
    service = Zones()
    config = connect(service, observe=False).config
    api.post("fabrics", {"name": "pod", "driver": "redfish", "config": config})
    api.hand_over()
    api.compose(host="host-1")
    api.release()
    assert [each["kind"] for each in bundle_of(api)["recordings"]] == ["registration"]

    service.reply_to("PATCH", "zone-1", error(405, "OperationNotAllowed"))
    for _ in range(2):
        assert api.compose(host="host-1")["state"] == "failed"

    _, failure = bundle_of(api)["recordings"]
    assert "405" in failure["reason"]
    assert differences({"recordings": [failure]}) == []

    class Idle(RedfishDriver):
        def apply(self, change):
            pass

    assert "it did not send PATCH" in str([call.difference for call in replay.run(failure, Idle)])


def test_a_recording_keeps_its_first_and_its_latest_exchanges_within_its_limit():
    kept = recording.Recording()
    for number in range(100):
        with kept.call("observe"):
            reply = httpx.Response(200, json={"number": number, "filler": "x" * 100_000})
            kept.add(httpx.Request("GET", "http://127.0.0.1/"), reply, 0)

    exported = kept.export([])

    numbers = [body["number"] for body in exported["bodies"]]
    assert (numbers[0], numbers[-1]) == (0, 99)
    assert 0.9 < len(json.dumps(exported)) / recording.LARGEST_RECORDING <= 1


@pytest.mark.parametrize(
    "reply",
    [
        {"json": {"ipmi": [{"user": "root", "pwd": "73914562"}]}},
        {"json": {"bmc_pass": "73914562"}},
        {"json": {"password": 73914562}},
        {"json": {"credentials": {"bmc": {"value": "73914562"}}}},
        {"json": {"Attributes": [{"Name": "AdminPassword", "Value": "73914562"}]}},
        {"json": {"password": "73914562", "message": "73914562 was not accepted"}},
        {"json": {"image": "nfs://root:73914562@files/boot.iso"}},
        {"json": {"settings": json.dumps({"password": "73914562"})}},
        {"headers": {"location": "/login?next=1&access_token=73914562"}},
        {"text": '{"data": [{"credentials": {"password": "73914562"}}, {"cred'},
        {"text": '<input name="csrf" value="73914562">'},
    ],
)
def test_a_secret_that_only_the_manager_knows_is_not_recorded(reply):
    kept = recording.Recording()
    kept.add(httpx.Request("GET", "http://127.0.0.1/"), httpx.Response(200, **reply), 0)

    assert "73914562" not in json.dumps(kept.export([]))


@on_sqlite
def test_an_old_trials_report_does_not_name_a_host_that_is_no_longer_on_record(api, monkeypatch):
    monkeypatch.setattr("rackweave.control.support.bundle._MOST_EVENTS", 1)
    api.add_fabric(topology=json.loads(json.dumps(chassis(1)).replace("host-2", "lovelace")))
    run_trial(api, "gpu0", host="lovelace")
    api.configure(topology=chassis(1, hosts=1))
    api.call("DELETE", "hosts/lovelace")
    api.post("projects", {"name": "later"})

    assert leaks(bundle_of(api), "lovelace") == []


def test_doctors_findings_lose_their_names_too(local_pod):
    found = [
        ("ok", "the service", "at https://ctl.campus.example.org:8700 knows this host as wombat"),
        ("in use", "nvme P55 (nvme:PHLJ9xyz)", "is mounted at /scratch by ursula"),
        ("ok", "gpu A100 (GPU-7f3c2a10-9b4e-4d6a-8c21-5e0f9a7b3d44)", "works, at 0000:3b:00.0"),
    ]
    doctor = [dict(zip(("level", "subject", "message"), each, strict=True)) for each in found]

    bundle = bundle_of(local_pod, doctor=doctor, doctor_host="wombat.campus.example.org")

    assert leaks(bundle, "campus", "wombat", "PHLJ9xyz", "ursula", "7f3c2a10") == []
    assert bundle["doctor"][2]["message"] == "works, at 0000:3b:00.0"
    assert (bundle["settings"]["admin_token"], bundle["settings"]["lease_seconds"]) == ("set", 10)


def test_the_cli_and_the_console_write_the_bundle(local_pod, monkeypatch, capsys, tmp_path):
    cli = commands.connected(local_pod, monkeypatch, capsys)

    cli(f"support-bundle {tmp_path}/bundle.json")

    written = json.loads((tmp_path / "bundle.json").read_text())
    assert "the token" in [finding["subject"] for finding in written["doctor"]]
    assert Browser(local_pod).open("/support/bundle").reply.json()["events"] == written["events"]
    assert "cannot write" in cli(f"support-bundle {tmp_path}/no/bundle.json", expect=2).err
