"""A drive whose contents are unknown is neither given out nor erased, until an admin decides."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest

from rackweave.control.operations import backups
from rackweave.drivers import FabricUnavailable
from rackweave.drivers.mock import MockDriver
from rackweave.settings import ServerSettings
from tests.conftest import serving
from tests.support.api import SETTLE, lines, names, refused, with_drives
from tests.support.marks import on_sqlite


@pytest.fixture
def director(simulate):
    return simulate(drives_with_data=["nvme0", "nvme1"])


@pytest.fixture
def rack(api, director):
    """A real fabric as a new site finds it, but with hosts that need no agent."""
    director.register(api, hand_over=False).raise_for_status()
    for host in api.items("hosts"):
        api.call("PATCH", f"hosts/{host['id']}", {"agentless": True})
    return api


@pytest.fixture
def held(api):
    """A mock fabric, on which nvme0 is held."""
    api.add_fabric(drives_with_data=["nvme0"])
    return api


def erasures(director):
    return {name: drive["erasures"] for name, drive in director.drives.items() if drive["erasures"]}


def test_new_drives_are_held_and_the_refusal_and_attention_give_the_command(rack, director):
    by_kind = refused(rack.try_compose(devices=lines(nvme=1)), 409, "insufficient_capacity")
    by_name = refused(rack.try_compose(devices=[{"device": "nvme0"}]), 409, "insufficient_capacity")
    concerns = rack.items("attention")

    assert rack.devices_in("held") == ["nvme0", "nvme1"]
    assert "`rackweave device erase --fabric pod --all`" in by_kind["detail"]
    assert "it is held" in by_name["detail"]
    assert "rackweave device declare-blank dev_" in by_name["detail"]
    assert [(c["kind"], c["subject"]) for c in concerns] == [
        ("drive_held", "nvme0"),
        ("drive_held", "nvme1"),
    ]
    assert concerns[0]["command"] == f"rackweave device erase {concerns[0]['subject_id']}"
    assert erasures(director) == {}


def test_only_the_drive_that_an_admin_erases_is_given_out(rack, director):
    erased = rack.post("devices/nvme1/erase", wait=SETTLE)

    assert (erased["state"], erased["contents"], erased["hold_reason"]) == ("free", "blank", None)
    assert names(rack.compose(devices=lines(nvme=1))) == ["nvme1"]
    assert rack.get("devices/nvme1")["contents"] == "used"
    rack.release()
    assert erasures(director) == {"nvme1": 2}
    assert director.drives["nvme0"]["holds_data"]


def test_a_declaration_frees_a_drive_without_erasing_it(held, hardware):
    assert held.post("devices/nvme0/declare-blank")["state"] == "free"

    assert hardware.wiring.erasures == {}
    assert held.actions(subject="nvme0") == ["device.declared_blank"]


def test_no_note_and_no_return_to_service_frees_a_held_drive(held):
    held.call("PATCH", "devices/nvme0", {"in_service": False, "note": "looking into it"})
    assert held.call("PATCH", "devices/nvme0", {"in_service": True})["state"] == "held"


@on_sqlite
@pytest.mark.parametrize("action", ["erase", "declare-blank"])
def test_only_an_unused_drive_can_be_freed_and_only_by_an_admin(held, hardware, action):
    member = held.as_member("lab")
    member.compose(devices=lines(nvme=1))

    refused(member.attempt("POST", f"devices/nvme0/{action}"), 403, "forbidden")
    refused(held.attempt("POST", f"devices/nvme1/{action}"), 409, "in_use")
    refused(held.attempt("POST", f"devices/gpu0/{action}"), 409, "wrong_state")
    held.configure(foreign_machines={"host-2": ["nvme0"]})
    refused(held.attempt("POST", f"devices/nvme0/{action}"), 409, "in_use")
    assert hardware.wiring.erasures == {}


@on_sqlite
def test_a_compose_that_the_fabric_refuses_erases_nothing(pod, hardware):
    pod.configure(faults=[{"call": "reprogram"}])

    assert pod.compose(devices=lines(gpu=1, nvme=1))["state"] == "failed"

    assert hardware.wiring.erasures == {}
    assert pod.everything_is_free()


def test_a_drive_that_others_return_is_held(pod):
    pod.configure(foreign_machines={"host-2": ["nvme0"]})
    pod.configure(foreign_machines={})

    assert (pod.devices_in("held"), pod.devices_in("free", kind="nvme")) == (["nvme0"], ["nvme1"])


@on_sqlite
def test_a_drive_that_was_taken_out_and_put_back_is_held(api):
    api.add_fabric(topology=with_drives(2))
    api.configure(topology=with_drives(1))
    api.configure(topology=with_drives(2))

    assert (api.devices_in("held"), api.devices_in("free", kind="nvme")) == (["nvme1"], ["nvme0"])


def test_an_adopted_machines_drive_is_held_on_release(pod, hardware):
    pod.configure(foreign_machines={"host-2": ["gpu0", "nvme0"]})
    pod.post("adoptions", {"name": "big", "host": "host-2"}, wait=SETTLE)

    released = pod.release()

    assert "nvme0 is held with its data" in released["nodes"][0]["warnings"][0]
    assert (pod.devices_in("held"), hardware.wiring.erasures) == (["nvme0"], {})


@on_sqlite
def test_a_fabric_that_is_removed_and_added_again_has_its_drives_held(rack, director):
    rack.hand_over()
    rack.call("DELETE", "fabrics/pod")

    director.register(rack, hand_over=False).raise_for_status()

    assert rack.devices_in("held") == ["nvme0", "nvme1"]


@contextmanager
def restored(database_url, folder, meanwhile):
    """The site as it is now, brought back after that has happened, and resumed."""
    backups.back_up(ServerSettings(database_url=database_url), folder / "site.gz")
    meanwhile()
    url = f"sqlite:///{folder / 'restored.db'}"
    backups.restore(ServerSettings(database_url=url), folder / "site.gz")
    with serving(database_url=url, data_dir=folder / "restored") as api:
        api.get("fabrics/pod", wait=SETTLE)
        api.pause(False)
        yield api


@pytest.mark.system
@on_sqlite
def test_a_restored_site_neither_gives_out_nor_erases_a_drive(
    rack, director, database_url, tmp_path
):
    rack.hand_over()
    rack.compose(devices=lines(nvme=1))

    with restored(database_url, tmp_path, meanwhile=rack.pause) as api:
        assert api.devices_in("held") == ["nvme1"]
        api.release()
        assert api.devices_in("held") == ["nvme0", "nvme1"]
    assert erasures(director) == {}


@pytest.mark.system
@on_sqlite
def test_a_restored_site_does_not_attach_a_drive_that_left_after_the_backup(
    rack, director, database_url, tmp_path
):
    rack.hand_over()
    rack.compose(devices=lines(gpu=1, nvme=1))

    def shrink():
        rack.resize("big", lines(gpu=1))
        rack.pause()

    with restored(database_url, tmp_path, meanwhile=shrink) as api:
        assert "may hold someone else's data" in api.get("compositions/big")["reason"]
        refused(api.attempt("POST", "compositions/big/repair"), 409, "insufficient_capacity")


@on_sqlite
def test_an_erase_is_not_repeated_because_the_next_look_at_the_fabric_fails(pod, hardware):
    pod.compose(devices=lines(nvme=1))
    erase, observe, just_erased = MockDriver.erase, MockDriver.observe, []

    def erase_and_note(driver, drive):
        erase(driver, drive)
        just_erased.append(drive)

    def fail_after_an_erase(driver):
        if just_erased:
            raise FabricUnavailable(f"busy with {just_erased.pop()}")
        return observe(driver)

    with patch.multiple(MockDriver, erase=erase_and_note, observe=fail_after_an_erase):
        assert pod.release()["state"] == "released"

    assert hardware.wiring.erasures == {"nvme0": 1}


@pytest.mark.parametrize(("effect", "calls"), [("refuse", 0), ("lose_reply", 3)])
def test_an_erase_that_keeps_failing_is_given_up_and_the_drive_held(pod, hardware, effect, calls):
    pod.compose(devices=lines(gpu=1, nvme=1))
    pod.configure(faults=[{"call": "erase", "effect": effect, "times": None}])

    released = pod.release()

    assert released["state"] == "released"
    assert "nvme0 is held with its data" in released["nodes"][0]["warnings"][0]
    assert pod.devices_in("held") == ["nvme0"]
    assert hardware.wiring.erasures.get("nvme0", 0) == calls
    pod.configure(faults=[])
    assert pod.post("devices/nvme0/erase", wait=SETTLE)["state"] == "free"


def test_no_other_project_learns_a_compositions_name_from_its_drive(pod):
    lab, other = pod.as_member("lab"), pod.as_member("other")
    node = lab.compose("secret-plan", lines(nvme=1))
    pod.pause()

    pod.post(f"compositions/{node['id']}/forget")

    assert other.get("devices/nvme0")["contents"] == "unknown"
    assert "secret-plan" not in str(
        [other.items(kind) for kind in ("devices", "attention", "events")]
    )


def test_nothing_is_erased_while_its_fabric_is_paused(held, hardware):
    held.pause()

    refused(held.attempt("POST", "devices/nvme0/erase"), 409, "wrong_state")

    assert (held.devices_in("held"), hardware.wiring.erasures) == (["nvme0"], {})


def test_a_repair_does_not_attach_a_drive_that_someone_else_has_had(pod, hardware):
    pod.compose(devices=lines(nvme=1))
    pod.configure(foreign_machines={"host-2": ["nvme0"]})
    pod.configure(foreign_machines={})

    repaired = pod.post("compositions/big/repair", wait=SETTLE)

    assert (repaired["state"], names(repaired)) == ("ready", ["nvme1"])
    assert (pod.devices_in("held"), hardware.wiring.erasures) == (["nvme0"], {})
