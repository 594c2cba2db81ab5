"""How the driver reads a fabric: styles, names, kinds and owners."""

import pytest
from pydantic import TypeAdapter, ValidationError

from rackweave.domain.common.values import Name
from rackweave.drivers import DriverError
from rackweave.drivers.redfish import RedfishConfig
from rackweave.drivers.redfish.names import name_all
from tests.support.redfish_fabrics import COMPOSITION, FABRIC, HOSTS, Blocks, Zones
from tests.support.redfish_http import ROOT, connect_fixture  # noqa: F401
from tests.support.redfish_service import link


def test_a_service_with_both_styles_is_read_as_blocks_unless_told_otherwise(connect):
    fabric, zones = Blocks(), Zones()
    fabric.documents[ROOT] |= zones.documents[ROOT]
    fabric.documents |= {uri: d for uri, d in zones.documents.items() if uri.startswith(FABRIC)}
    fabric.collections |= zones.collections
    for host in HOSTS:
        fabric.add_system(host)

    assert connect(fabric).hosts["host-3"].machine == "server-3"
    assert connect(fabric, style="zones").hosts["host-3"].machine == "zone-3"


def test_a_composition_service_that_is_off_is_an_error(connect):
    fabric = Blocks()
    fabric.documents[COMPOSITION]["ServiceEnabled"] = False

    with pytest.raises(DriverError, match="absent or off"):
        connect(fabric)


def test_a_host_takes_the_sites_name_unless_another_has_it(connect):
    assert set(connect(Zones(), host_names={"host-1": "ada"}).hosts) == {"ada", "host-2", "host-3"}
    with pytest.raises(DriverError, match="another host has"):
        connect(Zones(), host_names={"host-1": "host-2"})
    with pytest.raises(ValidationError, match="same name"):
        RedfishConfig(url="http://127.0.0.1", host_names={"a": "ada", "b": "ada"})


def test_names_that_repeat_take_the_part_of_the_uri_that_differs():
    names = name_all(["/Fabrics/A/Endpoints/1", "/Fabrics/B/Endpoints/1", "/Fabrics/B/Endpoints/2"])

    assert list(names.values()) == ["A-1", "B-1", "2"]


def test_any_uri_gives_a_valid_name_of_its_own_whatever_the_order():
    uris = ["/a/x%20y", "/a/x:y", "/a/" + "z" * 99, "/a/" + "z" * 98, "/a/_", "/", "/a/b#/c/0"]

    names = name_all(uris)

    assert names == name_all(reversed(uris))
    assert len({TypeAdapter(Name).validate_python(name) for name in names.values()}) == len(uris)


@pytest.mark.parametrize("style", [Zones, Blocks])
def test_devices_are_described_from_loosely_typed_fields(connect, style):
    fabric = style()
    card = {"Model": "H100", "PCIeInterface": {"PCIeType": "Gen5", "LanesInUse": "16"}}
    fabric.documents[f"{ROOT}/Cards"] = {"Cards": [card]}
    fabric.part("gpu-2").update(
        Model=None,
        MemorySummary="lots",
        ProcessorMemory=[{"CapacityMiB": "1024"}, {"CapacityMiB": 1024}, None],
        Links={"PCIeDevice": link(f"{ROOT}/Cards#/Cards/0")},
    )
    fabric.part("gpu-3")["Status"] = {"Health": "Critical"}
    fabric.part("gpu-4")["Status"] = {"State": "Absent"}
    fabric.part("drive-1").update(CapacityBytes=None, FailurePredicted=True)

    devices = connect(fabric).devices

    plain, loose, drive = devices["gpu-1"], devices["gpu-2"], devices["drive-1"]
    assert (plain.model, plain.serial, plain.memory_gib) == ("A100", "SN-gpu-1", 40)
    assert (loose.model, loose.memory_gib) == ("H100", 2)
    assert (loose.link_generation, loose.link_lanes) == (5, 16)
    assert (drive.kind, drive.capacity_gib, drive.health) == ("nvme", None, "warning")
    assert devices["gpu-3"].health == "failed"
    assert "gpu-4" not in devices


def test_an_endpoint_with_no_entity_is_known_by_its_pci_ids(connect):
    fabric = Zones()
    ids = {"VendorId": "0x10de", "DeviceId": "0x20f1", "ClassCode": "0x030200"}
    fabric.add_endpoint("slot-9", "PCIeFunction", "Target", EntityPciId=ids)

    device = connect(fabric).devices["slot-9"]

    assert (device.kind, device.model) == ("gpu", "0x10de:0x20f1")


def test_a_reserved_block_is_foreign(connect):
    fabric = Blocks()
    for name, reserved in {"host-1": True, "gpu-1": "true", "gpu-2": "false"}.items():
        fabric.documents[fabric.uri(name)]["CompositionStatus"] = {"Reserved": reserved}

    assert connect(fabric).foreign() == {"host-1", "gpu-1", "host-3", "gpu-4", "gpu-5"}


@pytest.mark.parametrize("fabric", [lambda: Blocks(expandable=True), Zones])
def test_a_device_on_two_hosts_is_foreign(connect, fabric):
    fabric = fabric()
    fabric.plug("gpu-4", "host-1")

    assert connect(fabric).foreign() == {"gpu-4"}


def test_hosts_that_share_a_zone_are_foreign_and_so_is_a_device_zoned_with_no_host(connect):
    fabric = Zones()
    fabric.plug("host-1", "host-2")
    fabric.add_machine("aside", ["gpu-1"])

    assert connect(fabric).foreign() == {"host-1", "host-2", "gpu-1"}


def test_the_default_zone_attaches_nothing(connect):
    fabric = Zones()
    fabric.add_machine("default", ["host-1", "host-2", "gpu-1"], ZoneType="Default")

    seen = connect(fabric)

    assert (seen.foreign(), set(seen.attachments())) == (set(), {"gpu-4", "gpu-5"})


def test_the_second_port_of_a_drive_in_use_is_foreign(connect):
    fabric = Zones()
    fabric.documents[fabric.uri("port-b")] = fabric.documents[fabric.uri("drive-1")]
    fabric.plug("drive-1", "host-3")

    assert connect(fabric).foreign() == {"port-b"}


def test_a_device_reaches_only_the_hosts_of_its_own_fabric(connect):
    fabric, other = Zones(), f"{ROOT}/Fabrics/Other"
    fabric.documents[other] = {"FabricType": "PCIe", "Endpoints": link(f"{other}/Endpoints")}
    fabric.collections.add(f"{other}/Endpoints")
    fabric.documents[f"{other}/Endpoints/far"] = {
        "ConnectedEntities": [{"EntityRole": "Initiator"}]
    }

    seen = connect(fabric)

    assert seen.reach("gpu-1") == set(seen.hosts) - {"far"} == {"host-1", "host-2", "host-3"}


def test_an_expandable_server_that_is_no_block_is_a_host(connect):
    fabric = Blocks(expandable=True)
    fabric.add_system("bare", Composition={"UseCases": ["ExpandableSystem"]})
    fabric.add_machine("bare", ["gpu-1"], SystemType="Physical")

    seen = connect(fabric)

    assert (seen.attachments()["gpu-1"], seen.foreign()) == ("bare", set())
