"""Services that differ from the usual: their ways to compose, their gaps, and their topology."""

import pytest

from rackweave.drivers import ChangeRefused
from tests.support.api import lines
from tests.support.marks import on_sqlite
from tests.support.redfish_fabrics import FABRIC, Blocks, Manifests, Nec, Zones
from tests.support.redfish_http import ROOT, connect_fixture, error  # noqa: F401
from tests.support.redfish_service import SYSTEMS, link


def test_blocks_with_no_type_are_judged_by_their_contents(connect):
    seen = connect(Nec())

    memory, nic = seen.devices["memory-1"], seen.devices["nic-1"]
    assert set(seen.hosts) == {"host-1", "host-2", "host-3"}
    assert (memory.kind, memory.capacity_gib, nic.kind) == ("memory", 8, "nic")


@pytest.mark.parametrize(("allowed", "method"), [("GET", "PATCH"), ("GET, POST", "POST")])
def test_the_allow_header_says_whether_a_physical_system_is_edited(connect, allowed, method):
    fabric = Nec()
    fabric.allowed[SYSTEMS] = allowed
    fabric.reply_to(method, "", error(400, "GeneralError", "as expected"))

    with pytest.raises(ChangeRefused, match="as expected"):
        connect(fabric).apply("host-1", ["gpu-1"])


def test_a_system_is_composed_if_the_physical_one_turns_out_to_take_no_blocks(connect):
    fabric = Blocks()
    fabric.add_system("server", SystemType="Physical", Links={})
    view, own = fabric.view, {"Links": {"ResourceBlocks": [link(fabric.uri("host-1"))]}}
    fabric.view = lambda uri: view(uri) | (own if uri == f"{SYSTEMS}/server" else {})
    fabric.reply_to("PATCH", "server", error(405, "OperationNotAllowed"))

    connect(fabric).apply("host-1", ["gpu-1"])

    assert fabric.on_host("host-1") == {"gpu-1"}


@pytest.mark.parametrize(("allowed", "writes"), [("GET", 1), ("GET, POST", 2)])
def test_the_compose_action_is_used_where_a_post_is_not_offered_or_fails(connect, allowed, writes):
    fabric = Manifests()
    fabric.allowed[SYSTEMS] = allowed

    connect(fabric).apply("host-1", ["gpu-1"])

    assert (fabric.on_host("host-1"), len(fabric.writes())) == ({"gpu-1"}, writes)


def test_a_stanza_that_fails_under_status_200_is_a_refusal(connect):
    fabric = Manifests()
    fabric.on("POST", "Compose", lambda _: fabric.plug("gpu-1", "host-3"))

    with pytest.raises(ChangeRefused, match="It cannot be done"):
        connect(fabric).apply("host-1", ["gpu-1"])


def test_a_system_that_cannot_be_edited_is_composed_anew_only_with_a_power_cycle(connect):
    fabric = Manifests(actions=False)
    client = connect(fabric)
    client.apply("host-1", ["gpu-1", "gpu-2"])

    with pytest.raises(ChangeRefused, match="restarts the host"):
        client.apply("host-1", ["gpu-3"], ["gpu-1"])
    client.apply("host-1", ["gpu-3"], ["gpu-1"], power_cycle=True)

    assert fabric.on_host("host-1") == {"gpu-2", "gpu-3"}
    client.apply("host-1", detach=["gpu-2", "gpu-3"], release=True)
    assert fabric.machine_of("host-1") is None


def test_a_service_that_wants_a_slash_after_every_uri_is_read_and_changed(connect):
    fabric = Blocks()

    connect(lambda r: fabric(r) if r.has_slash else error(404, "NotFound")).apply(
        "host-1", ["gpu-1"]
    )

    assert fabric.on_host("host-1") == {"gpu-1"}


@pytest.mark.parametrize("style", [Zones, Blocks])
def test_a_description_that_is_missing_is_reported_and_blocks_nothing(connect, style):
    fabric, gone = style(), {"PCIeDevice": link(f"{ROOT}/Card"), "Memory": [link(f"{ROOT}/Hbm")]}
    fabric.part("gpu-1").update(Links=gone | {"Chassis": link(f"{ROOT}/Box")}, MemorySummary=None)
    client = connect(fabric)

    client.apply("host-1", ["gpu-1"])
    client.apply("host-1", detach=["gpu-1"], release=True)

    assert (client.devices["gpu-1"].model, client.devices["gpu-1"].memory_gib) == ("A100", None)
    assert client.skipped.keys() == {"Card", "Hbm", "Box"}
    assert "status 404" in client.skipped["Card"]


@pytest.mark.parametrize(("status", "may_hold_data"), [(404, False), (403, True)])
def test_a_gpu_whose_memory_does_not_exist_is_an_ordinary_gpu(connect, status, may_hold_data):
    fabric = Blocks()
    fabric.documents[fabric.uri("gpu-1")]["Memory"] = [link(f"{ROOT}/Hbm")]
    fabric.reply_to("GET", "Hbm", error(status, "GeneralError"))

    assert connect(fabric).devices["gpu-1"].contains_drives is may_hold_data


@pytest.mark.parametrize("key", ["Drives", "Storage", "SimpleStorage"])
def test_a_gpu_whose_storage_cannot_be_read_counts_as_holding_data(connect, key):
    fabric = Blocks()
    fabric.documents[fabric.uri("gpu-1")][key] = [link(f"{ROOT}/Gone")]
    client = connect(fabric)

    assert client.devices["gpu-1"].contains_drives
    with pytest.raises(ChangeRefused, match="does not offer an erase"):
        client.erase("gpu-1")


@pytest.mark.parametrize("style", [Zones, Blocks])
def test_what_is_no_device_is_listed_with_the_reason(connect, style):
    fabric = style()
    fabric.part("drive-1")["Protocol"] = "SAS"
    fabric.part("gpu-1")["Status"] = {"State": "Absent"}
    del fabric.documents[f"{ROOT}/Chassis/1/Processors/gpu-2"]

    with connect(fabric, observe=False).driver() as driver:
        skipped = {each.ref: each.reason for each in driver.observe().skipped}

    assert "found: SAS drives" in skipped[fabric.uri("drive-1")]
    assert skipped[fabric.uri("gpu-1")] == "its slot is empty"
    assert "cannot be read" in skipped[fabric.uri("gpu-2")]


def two_switches():
    """gpu-1 and the hosts are on the top switch, and gpu-2 and gpu-3 on the one below it."""
    fabric, switches = Zones(), f"{FABRIC}/Switches"
    fabric.documents[FABRIC]["Switches"] = link(switches)
    fabric.collections.add(switches)

    def port(switch, name, **links):
        ports = f"{switches}/{switch}/Ports"
        fabric.collections.add(ports)
        fabric.documents[f"{switches}/{switch}"] = {"Ports": link(ports)}
        fabric.documents[f"{ports}/{name}"] = {"CurrentSpeedGbps": 256, "Links": links}
        return link(f"{ports}/{name}")

    for name in ("host-1", "host-2", "gpu-1"):
        port("top", name, AssociatedEndpoints=[link(fabric.uri(name))])
    for name in ("gpu-2", "gpu-3"):
        fabric.documents[fabric.uri(name)]["Links"] = {"ConnectedPorts": [port("box", name)]}
    for cable in "ab":
        behind = [link(fabric.uri("gpu-2"))]
        port("top", cable, ConnectedSwitchPorts=[port("box", cable)], AssociatedEndpoints=behind)
    return fabric


def two_enclosures():
    """The same, as blocks that are each in a module of an enclosure."""
    fabric = Blocks()
    for name, enclosure in {"gpu-1": "top", "gpu-2": "box", "gpu-3": "box"}.items():
        module, outer = f"{ROOT}/Chassis/{name}", f"{ROOT}/Chassis/{enclosure}"
        fabric.documents[outer] = {"ChassisType": "Enclosure"}
        fabric.documents[module] = {"ChassisType": "Module", "Links": {"ContainedBy": link(outer)}}
        fabric.documents[fabric.uri(name)]["Links"] = {"Chassis": [link(module)]}
    return fabric


def test_switches_form_a_tree_below_the_one_with_the_hosts(connect):
    seen = connect(two_switches())

    assert [(s.name, s.parent, s.uplink_gbytes_per_s) for s in seen.switches.values()] == [
        ("box", "top", 64),
        ("top", None, None),
    ]
    assert (seen.hosts["host-1"].switch, seen.hosts["host-3"].switch) == ("top", None)


def test_switches_that_cannot_be_read_are_reported_and_block_nothing(connect):
    fabric = two_switches()
    fabric.reply_to("GET", "box/Ports", error(501, "GeneralError"))

    seen = connect(fabric)

    assert (seen.switches, len(seen.devices)) == ({}, 6)
    assert "box/Ports gave status 501" in seen.skipped["switches and chassis"]


@on_sqlite
@pytest.mark.system
@pytest.mark.parametrize("make", [two_switches, two_enclosures])
def test_gpus_are_placed_by_chassis(api, connect, make):
    fabric = make()
    config = connect(fabric, observe=False).config
    api.post("fabrics", {"name": "pod", "driver": "redfish", "config": config})
    api.hand_over()

    assert api.try_compose(devices=lines(gpu=3), same_chassis="required").status_code == 409
    assert api.compose(devices=lines(gpu=2), host="host-1")["state"] == "ready"

    assert fabric.on_host("host-1") == {"gpu-2", "gpu-3"}
