"""Asking for pooled memory by amount, in each way that there is to ask."""

import pytest

from rackweave.integrations.slurm.causes import why_no_node
from rackweave.integrations.slurm.inventory import Inventory
from tests.apply.test_apply import apply, node
from tests.support.api import SETTLE, blamed, chassis, lines, names, refused
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.drives import run_out
from tests.support.marks import on_sqlite
from tests.support.reservations import reserve, try_reserve


@pytest.fixture
def rack(api):
    api.add_fabric(topology="cxl-pool")
    return api


def memory(gib):
    return [{"kind": "memory", "total_gib": gib}]


def sizes(composition):
    devices = [device for node in composition["nodes"] for device in node["devices"]]
    return [device["capacity_gib"] for device in devices if device["kind"] == "memory"]


def test_memory_is_granted_grown_shrunk_and_erased_after_use(rack, hardware):
    made = rack.compose(devices=memory(300) + lines(gpu=2))
    assert (made["state"], sizes(made)) == ("ready", [256, 64])
    assert hardware.devices_on("host-1") == set(names(made))

    assert sizes(rack.resize("big", memory(576))) == [256, 256, 64]
    assert sizes(rack.resize("big", memory(64))) == [64]
    assert hardware.wiring.erasures == {"memory0": 1, "memory1": 1}

    rack.release()
    assert (rack.everything_is_free(), hardware.wiring.erasures["memory9"]) == (True, 1)


@on_sqlite
def test_a_refusal_gives_the_amounts_and_a_request_that_fits(rack):
    rack.compose("first", memory(1024))

    problem = refused(rack.try_compose(devices=memory(1500)), 409, "insufficient_capacity")

    assert problem["detail"] == "pod: wanted 1500 GiB of memory, 1024 free"
    assert problem["nearest"]["summary"] == "1024 GiB of memory would fit"
    assert sum(sizes(rack.compose(**problem["nearest"]["request"]))) == 1024
    for devices, field in (
        ([{"kind": "nvme", "total_gib": 1}], "devices[0].total_gib"),
        ([{"kind": "memory", "total_gib": 1, "count": 1}], "devices[0].count"),
        (memory(0), "devices[0].total_gib"),
        (memory(1) + memory(2), "devices"),
    ):
        assert blamed(rack.try_compose("bad", devices)) == [field]


@on_sqlite
def test_memory_is_held_if_it_is_unknown_or_the_fabric_cannot_erase_it(api):
    api.add_fabric(topology="cxl-pool", drives_with_data=["memory0"], erases_memory=False)
    assert api.devices_in("held") == ["memory0"]
    assert "1 held" in api.try_compose(devices=memory(2048)).json()["detail"]

    assert names(api.compose(devices=memory(256))) == ["memory1"]
    api.release()

    assert api.devices_in("held") == ["memory0", "memory1"]
    assert "cannot erase memory" in api.get("devices/memory1")["hold_reason"]
    assert api.post("devices/memory1/declare-blank")["state"] == "free"
    api.configure(erases_memory=True)
    assert api.post("devices/memory0/erase", wait=SETTLE)["state"] == "free"


@on_sqlite
@pytest.mark.system
def test_memory_is_erased_and_not_kept_when_a_lease_runs_out(rack, hardware):
    run_out(rack.as_member("lab"), memory(256))

    assert (rack.everything_is_free(), hardware.wiring.erasures) == (True, {"memory0": 1})


@on_sqlite
def test_the_queue_reservations_and_quotas_count_the_units_that_an_amount_takes(rack):
    rack.compose("first", memory(1536), lease_seconds=3600)
    waiting = rack.start_composing("next", memory(1024), queue=True, lease_seconds=60)
    assert (waiting["state"], bool(waiting["expected_start"])) == ("queued", True)
    rack.release("first")
    assert sum(sizes(rack.until("compositions/next", "ready"))) == 1024
    rack.release("next")

    assert reserve(rack, devices=memory(1536))["state"] == "reserved"
    assert try_reserve(rack, "other", devices=memory(1024)).status_code == 409
    assert "kept for" in rack.try_compose(devices=memory(1024)).json()["detail"]

    lab = rack.as_member("lab")
    rack.call("PATCH", "projects/lab", {"quotas": [{"kind": "memory", "count": 1}]})
    over = lab.try_compose(devices=memory(512), lease_seconds=60)
    assert "wanted 2 memory" in refused(over, 409, "quota_exceeded")["detail"]


@on_sqlite
def test_a_rack_file_moves_memory_from_one_composition_to_another(rack):
    apply(rack, node("a", memory(1536)), node("b", memory(512)))

    apply(rack, node("a", memory(512)), node("b", memory(1536)))

    assert [sum(sizes(rack.get(f"compositions/{name}"))) for name in "ab"] == [512, 1536]


@on_sqlite
def test_the_command_takes_an_amount_with_its_unit(rack, monkeypatch, capsys):
    cli = connected(rack, monkeypatch, capsys)

    assert "(1 x 256 + 1 x 64) for the 300" in cli("compose big --memory 300G --dry-run").out
    assert "--memory-devices" in cli("compose big --memory 512", expect=2).err
    cli("profile create fat --memory 0.5T --gpus 1")
    assert "512 GiB of memory" in cli("compose big --profile fat").out
    assert sizes(cli("resize big --gpus 2 --json").json) == [256, 256]
    assert sizes(cli("resize big --memory-devices 1 --json").json) == [256]
    assert sum(sizes(cli("resize big --memory 640GiB --json").json)) == 640
    assert sizes(cli("resize big --memory 0 --json").json) == []


@on_sqlite
def test_the_console_composes_and_resizes_by_amount(rack):
    browser = Browser(rack)
    assert "such as 512G" in browser.open("/compose", memory_amount="512").text

    page = browser.open("/compose", name="big", memory_amount="512G")
    assert "512 GiB of memory" in browser.submit("/compose", **page.hidden).text
    rack.get("compositions/big", wait=SETTLE)
    version = browser.open("/compositions/big/resize").hidden
    page = browser.open("/compositions/big/resize", **version, memory_amount="256G", memory=0)
    assert "is erased" not in page.text
    browser.submit("/compositions/big/resize", **page.hidden)

    assert sizes(rack.get("compositions/big", wait=SETTLE)) == [256]


@on_sqlite
def test_slurm_counts_the_nodes_that_the_memory_is_enough_for(rack):
    request = rack.post("profiles", {"name": "fat", "devices": memory(1024)})["request"]
    inventory = Inventory(rack.items("hosts"), rack.items("devices"))

    assert len(inventory.nodes(request)) == 2
    request["devices"][0]["total_gib"] = 4096
    assert "4096 GiB of memory" in why_no_node(inventory, request)


@on_sqlite
def test_liqids_memory_devices_can_be_had_by_count_or_amount_and_are_held_after_use(api, simulate):
    cards = {"kind": "memory", "model": "DRAM", "memory_gib": 256, "switch": "tor", "count": 3}
    simulate(topology=chassis(1) | {"devices": [cards]}).register(api).raise_for_status()

    assert len(names(api.compose("counted", lines(memory=1)))) == 1
    assert len(names(api.compose(devices=memory(300)))) == 2
    api.release()

    assert len(api.devices_in("held")) == 2
