"""How the server deals with hosts that are slow or silent, or that report storage faults."""

from contextlib import ExitStack

import pytest

from tests.support.api import SETTLE, eventually, lines, refused, with_drives
from tests.support.played_storage import PlayedHost


@pytest.fixture
def hosts(api):
    """Two client hosts, followed by the storage host."""
    api.add_fabric(topology=with_drives(5, hosts=3), real_devices=True)
    with ExitStack() as stack:
        yield [stack.enter_context(PlayedHost(api, f"host-{n}").running()) for n in (1, 2, 3)]


def drive_trouble(api, name, **status):
    key = api.get(f"devices/{name}")["id"]

    def amend(report):
        for drive in report["drives"]:
            drive |= status if drive["id"] == key else {}
        for volume in report["volumes"]:
            volume["in_sync"] = [member for member in volume["in_sync"] if member != key]

    return amend


@pytest.mark.system
def test_a_composition_is_ready_only_once_mounted_and_released_only_once_disconnected(api, hosts):
    client, _, storage = hosts
    api.volume()
    client.amend = lambda r: [m.update(mounted=False, problem="no route") for m in r["mounts"]]

    big = api.start_composing(volumes=[{"volume": "data", "access": "read_write"}])

    api.until("compositions/big", "composing", "not mounted yet: host-1: no route")
    client.amend = lambda report: None
    assert api.settled(big)["state"] == "ready"
    (mount,) = client.orders.mounts
    assert storage.orders.array.volumes[0].hosts == [mount.host_nqn]
    secret = mount.host_nqn.rpartition(":")[2]
    assert secret not in str(api.snapshot())
    assert secret != mount.host_id  # The kernel shows that to every user.
    assert all(drive.was_blank for drive in storage.orders.array.drives)

    client.amend = lambda r: r.update(mounts=[{"id": mount.id, "problem": "is still connected"}])
    api.until("compositions/big", "degraded", "data is no longer mounted on host-1")
    api.release(wait=0)
    api.until("compositions/big", "releasing", "let go of volume data: is still connected")
    api.compose("next")
    assert "detaching" in refused(api.try_attach("next"), 409, "in_use")["detail"]
    client.amend = lambda report: None
    assert api.settled(big)["state"] == "released"
    assert api.attach("next")["state"] == "attached"
    (volume,) = storage.orders.array.volumes
    assert (volume.writable, mount.host_nqn in volume.hosts) == (False, False)


@pytest.mark.system
@pytest.mark.parametrize("way", ["fence", "release"])
def test_a_silent_writer_is_a_writer_until_the_storage_host_has_cut_it_off(api, hosts, way):
    client, _, storage = hosts
    api.volume()
    api.compose("writer")
    api.compose("reader")
    path = f"volumes/data/attachments/{api.attach('writer', 'read_write')['id']}"

    with client.silent():
        assert api.detach("writer", wait=0.3)["state"] == "detaching"
        refused(api.try_attach("reader"), 409, "in_use")
        storage.amend = lambda report: report["volumes"][0].update(served=False)
        if way == "fence":
            api.detach("writer", fence=True, wait=0)
        else:
            api.release("writer", ignore_agent=True, wait=0)
            api.until("compositions/writer", "releasing", "to be cut off")
        eventually(lambda: storage.orders.array.volumes[0].hosts == [])
        assert api.get(path, wait=0.3)["state"] == "fencing"
        refused(api.try_attach("reader"), 409, "in_use")

        storage.amend = lambda report: None

        api.until(path, "detached")
        assert api.attach("reader")["state"] == "attached"


@pytest.mark.system
def test_a_drive_with_unknown_data_is_set_aside_unerased_and_another_is_taken(api, hosts):
    hosts[2].amend = drive_trouble(api, "nvme1", joined=False, has_unknown_data=True)

    volume = api.volume()

    assert (volume["state"], volume["drives"]) == ("ready", ["nvme0", "nvme2", "nvme3"])
    eventually(lambda: api.devices_in("unavailable") == ["nvme1"])
    drive = api.get("devices/nvme1")
    assert (drive["note"].endswith("holds unknown data"), drive["contents"]) == (True, "unknown")
    hosts[2].amend = drive_trouble(api, "nvme4", joined=False, has_unknown_data=True)
    failed = api.volume("wide", drives=4)
    assert (failed["state"], "nvme4 holds unknown data" in failed["reason"]) == ("failed", True)
    listed = {concern["kind"]: concern["cause"] for concern in api.items("attention")}
    assert listed["volume_failed"] == failed["reason"]
    for name in ("wide", "data"):
        assert api.call("DELETE", f"volumes/{name}", wait=SETTLE)["state"] == "deleted"
    erased = {event["subject"] for event in api.items("events", action="device.erased")}
    assert erased == {"nvme0", "nvme2", "nvme3"}


@pytest.mark.system
def test_a_drive_that_only_its_host_sees_fail_is_replaced_and_ready_waits_for_the_rebuild(
    api, hosts
):
    api.volume()
    pulled, spare = drive_trouble(api, "nvme0", failed=True), api.get("devices/nvme3")["id"]

    def rebuilding(report):
        pulled(report)
        volume = report["volumes"][0]
        if spare in volume["in_sync"]:
            volume["in_sync"].remove(spare)
            volume["progress"] = 0.4

    hosts[2].amend = rebuilding

    api.until("volumes/data", "degraded", "nvme3 is being rebuilt; 40% done")
    hosts[2].amend = lambda report: None
    assert api.until("volumes/data", "ready")["drives"] == ["nvme3", "nvme1", "nvme2"]
    assert api.devices_in("unavailable") == ["nvme0"]
    assert "device.erased" not in api.actions()


def test_a_member_that_its_host_still_uses_is_not_given_up_on_the_fabrics_word(api, hosts):
    drives = api.volume()["drives"]

    api.configure(failed_devices=["nvme0"])

    assert api.until("volumes/data", "degraded", "nvme0 has failed")["drives"] == drives
    api.configure(failed_devices=[])
    assert api.until("volumes/data", "ready")["drives"] == drives


def test_a_drive_that_fails_during_the_first_zeroing_fails_the_volume(api, hosts):
    def zeroing(report):
        for volume in report["volumes"]:
            volume.update(size_bytes=0, served=False, progress=0.1)
            report["drives"][1]["failed"] = True

    hosts[2].amend = zeroing

    assert (api.volume()["state"], api.get("volumes/data")["reason"]) == (
        "failed",
        "nvme1 has failed",
    )
    eventually(lambda: api.get("hosts/host-3")["state"] == "free")


@pytest.mark.system
def test_a_fence_takes_the_storage_hosts_word_and_a_release_the_clients_too(api, hosts):
    client, _, storage = hosts
    api.volume()
    big = api.compose(volumes=[{"volume": "data", "access": "read_write"}])
    (mount,) = client.orders.mounts

    with storage.silent():
        api.detach("big", fence=True, wait=0)
        eventually(lambda: not client.orders.mounts)
        assert api.get("volumes/data/attachments/big", wait=0.5)["state"] == "fencing"
        client.amend = lambda r: r.update(mounts=[{"id": mount.id, "problem": "in use by python"}])
        eventually(lambda: client.has_reported("in use by python"))
    api.release(wait=0)

    api.until("compositions/big", "releasing", "a fenced volume: in use by python")
    client.amend = lambda report: None
    assert api.settled(big)["state"] == "released"


def test_a_copy_that_failed_is_not_sealed(api, hosts):
    api.volume()
    api.compose("loader")
    full = {"files": 3, "bytes": 9, "problem": "the volume is full"}
    hosts[0].amend = lambda report: [mount.update(filling=full) for mount in report["mounts"]]

    attachment = api.attach("loader", "read_write", fill_from="/data")

    assert (attachment["state"], attachment["reason"]) == (
        "failed",
        "copying /data: the volume is full",
    )
    refused(api.attempt("PATCH", "volumes/data", {"sealed": True}), 409, "wrong_state")


def test_a_storage_hosts_own_drives_are_found_and_used(api, hosts):
    own = {"kind": "nvme", "address": "0", "capacity_gib": 50}
    for host in hosts[:2]:
        host.devices += [{**own, "identity": f"nvme:{n}", "serial": f"OWN-{n}"} for n in range(2)]
    api.call("PATCH", "hosts/host-1", {"role": "storage"})
    eventually(lambda: len(api.items("devices", kind="nvme")) == 7)
    assert api.devices_in("unavailable") == ["host-1.nvme0", "host-1.nvme1"]
    for drive in api.devices_in("unavailable"):
        api.post(f"devices/{drive}/declare-blank")

    volume = api.volume(size_gib=40, protection="raid1")

    assert (volume["state"], volume["drives"]) == ("ready", ["host-1.nvme0", "host-1.nvme1"])
    assert [drive.identity for drive in hosts[0].orders.array.drives] == ["nvme:0", "nvme:1"]


@pytest.mark.system
def test_a_volume_whose_host_is_gone_for_good_can_be_abandoned(serve):
    api = serve(agent_timeout_seconds=2)
    api.add_fabric(topology=with_drives(3), real_devices=True)
    assert "no free host has an agent" in api.try_volume().json()["detail"]
    with PlayedHost(api, "host-1").running():
        api.volume()
        refused(api.attempt("DELETE", "volumes/data", abandon=True), 409, "wrong_state")

    api.call("DELETE", "volumes/data")
    api.until("volumes/data", "deleting", "is silent")

    assert api.call("DELETE", "volumes/data", abandon=True, wait=SETTLE)["state"] == "deleted"
    assert api.compose(devices=lines(nvme=3), host="host-2")["state"] == "ready"
