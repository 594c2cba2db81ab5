"""The simulator, as a client of Liqid's REST API sees it."""

import re

import httpx
import pytest

from tests.support.api import eventually
from tests.support.director import DirectorClient


@pytest.fixture
def director(simulate):
    return simulate()


def refusal(director, *request):
    reply = director.attempt(*request)
    envelope = reply.json()["response"]
    assert (reply.status_code, envelope.keys()) == (200, {"code", "data", "errors"})
    (error,) = envelope["errors"]
    assert envelope["code"] > 0
    assert error.keys() == {"code", "message", "type"}
    return error["message"]


def make_machine(director, group, name="one"):
    (number,) = director.get("machine/nextid")
    assert isinstance(number, str)
    body = {"mach_id": int(number), "mach_name": name, "grp_id": group["grp_id"], "p2p": None}
    return director.call("POST", "machine", body)[0]


def relation(director, group, machine, name):
    (status,) = [status for status in director.get("status") if status["name"] == name]
    return {"groupDeviceRelator": {"deviceStatus": status, "group": group}, "machine": machine}


def test_discovery_has_the_shapes_of_a_director(director):
    gpu, drive = director.get("status/gpu?filter=false")[8], director.get("status/storage")[0]

    assert (gpu["name"], gpu["type"], gpu["device_state"]) == (
        "gpu8",
        "GpuDeviceStatus",
        "active | online",
    )
    assert all(
        re.fullmatch("0x[0-9a-f]{8}", gpu[key]) for key in ("dev_id", "fabr_gid", "swit_gid")
    )
    assert (drive["device_type"], type(drive["capacity(MB)"])) == ("target/SSD", int)
    assert [host["name"] for host in director.get("status/compute")] == ["pcpu0", "pcpu1"]
    assert {type(value) for value in director.get("device/info/gpu")[0].values()} == {str}
    assert director.get("device/info/mem") == director.get("group") == director.get("machine") == []
    assert director.get("devices/count") == [
        {"comp_cnt": 2, "gpu_cnt": 16, "targ_cnt": 2, "link_cnt": 2, "fpga_cnt": 0, "plx_cnt": 4}
    ]
    assert [item["name"] for item in director.get("fabric/topology")[0]][:2] == ["tor", "jbog-1"]
    assert (director.get("fabric/id"), director.get("coordinates")[0].keys()) == (
        [1],
        {"rack", "shelf", "node"},
    )


def test_a_client_composes_by_the_rules_and_is_refused_when_it_breaks_them(director):
    group = director.make_group("lab", "pcpu0", "gpu0", "gpu1")
    machine = make_machine(director, group)
    host, gpu, stray = (relation(director, group, machine, n) for n in ("pcpu0", "gpu0", "gpu9"))

    assert "no fabric edit" in refusal(director, "POST", "relate/gpu", gpu)
    director.call("POST", "fabric/edit", machine)
    assert "another edit" in refusal(director, "POST", "fabric/edit", machine)
    assert "another edit" in refusal(director, "POST", "pool/edit", group)
    assert "not in the free pool" in refusal(director, "POST", "relate/gpu", stray)
    assert "not of the kind" in refusal(director, "POST", "relate/storage", gpu)
    director.call("POST", "relate/compute", host)
    director.call("POST", "relate/gpu", gpu)
    assert director.get("predevice?grp_id=1&mach_id=1") == []
    assert director.call("POST", "fabric/reprogram", machine)[0]["comp_name"] == "pcpu0"

    (held,) = director.get("predevice?grp_id=1&mach_id=1&dev_type=gpu")
    assert (held["name"], held["mach_id"], "dev_id" in held) == ("gpu0", "1", False)
    assert [(p["name"], p["mach_id"]) for p in director.get("predevice?grp_id=1")] == [
        ("gpu1", "n/a")
    ]
    assert len(director.get("status/gpu?filter=true")) == 14
    assert "already off" in refusal(director, "POST", "machine/p2p", {**machine, "p2p": "off"})
    assert "out of range" in refusal(
        director, "POST", "machine", {**machine, "mach_name": "x", "mach_id": 16384}
    )
    director.call("PUT", "power/shutdown/1/1")
    assert director.hardware.wiring.switched_off == {"host:host-1"}
    assert director.get("machine?mach_name=one")[0]["mach_id"] == 1
    director.call("DELETE", "group/1")
    assert director.hardware.is_untouched()


def test_a_slow_reprogram_is_a_task_to_poll(director):
    director.configure(reprogram_seconds=0.3)
    machine = make_machine(director, director.make_group("lab"))
    director.call("POST", "fabric/edit", machine)

    reply = director.attempt("POST", "fabric/reprogram", machine)

    link = reply.json()["response"]["data"][0]["links"][0]["href"]
    assert (reply.status_code, link.startswith(director.url)) == (202, True)
    assert eventually(lambda: "SUCCESS" in director.http.get(link).text)
    assert director.hardware.wiring.reprograms == 1


def test_a_drive_is_erased_by_its_id(director):
    dev_id = director.get("status/storage")[0]["dev_id"]

    assert director.call("PUT", f"device/{dev_id}")[0]["device_id"] == dev_id

    assert director.get(f"device/erase//{dev_id}")[0]["command_execution_state"] == "SUCCESS"


def test_keys_are_issued_under_basic_and_can_be_revoked(simulate):
    director = simulate(credentials="admin:right")
    assert (
        DirectorClient(director.url, auth=("admin", "wrong")).attempt("GET", "group").status_code
        == 401
    )
    assert "reserved" in refusal(director, "POST", "digest/slurm")

    key = director.call("POST", "digest/mine")[0]["digest_key"]

    keyed = DirectorClient(director.url, headers={"X-API-Key": key})
    assert keyed.get("group") == []
    assert director.call("DELETE", "digest/mine") == ["mine"]
    assert keyed.attempt("GET", "group").status_code == 401


def test_faults_apply_to_http_requests(director):
    director.configure(
        faults=[{"effect": "unavailable"}, {"call": "create_group", "effect": "lose_reply"}],
        failed_devices=["gpu0"],
    )

    assert director.attempt("GET", "group").status_code == 503
    with pytest.raises(httpx.RemoteProtocolError):
        director.attempt("POST", "group", {"grp_id": 7, "group_name": "lab"})
    assert director.get("group")[0]["grp_id"] == 7
    assert director.get("status/gpu")[0]["device_state"] != "active | online"


def test_a_bad_request_gets_an_error_in_the_envelope(director):
    for request, status in [
        (("POST", "group", None), 400),
        (("POST", "group", {"grp_id": 1, "group_name": 7}), 400),
        (("POST", "relate/gpu", {"machine": []}), 400),
        (("GET", "predevice"), 400),
        (("POST", "group/clear"), 404),
    ]:
        reply = director.attempt(*request)
        assert (reply.status_code, reply.json()["response"]["code"]) == (status, 1)


@pytest.mark.system
def test_the_command_serves_a_topology(processes):
    command = processes.rackweave("simulate", "--topology", "orange-pod", "--port", 0)

    url = eventually(lambda: re.search(r"http://\S+", command.log.read_text()))[0]

    assert len(DirectorClient(url).get("status/gpu")) == 16


@pytest.mark.system
def test_with_a_state_file_the_wiring_and_keys_outlive_a_kill(processes, tmp_path):
    def start():
        command = processes.rackweave("simulate", "--port", 0, "--state", tmp_path / "state.json")
        url = eventually(lambda: re.search(r"http://\S+", command.log.read_text()))[0]
        return command, DirectorClient(url)

    first, director = start()
    group = director.make_group("ours", "gpu0")
    director.call("POST", "digest/tool")
    director.call("POST", "pool/edit", group)
    before = director.hardware.wiring
    first.kill()
    first.wait()

    _, director = start()

    after = director.hardware.wiring
    assert (after.groups, after.grouped()) == (before.groups, {"gpu0"})
    assert (before.edit.of, after.edit) == ("pool", None)
    assert "in use" in refusal(director, "POST", "digest/tool")


@pytest.mark.system
@pytest.mark.parametrize(
    ("name", "said"),
    [("rack.json", "not a simulator's"), (".", "not a simulator's"), ("no/file", "No such file")],
)
def test_a_state_file_replaces_nothing_else(processes, tmp_path, name, said):
    (tmp_path / "rack.json").write_text("{}")

    command = processes.rackweave("simulate", "--port", 0, "--state", tmp_path / name)

    assert command.wait() == 2
    assert said in " ".join(command.log.read_text().split())
    assert (tmp_path / "rack.json").read_text() == "{}"
