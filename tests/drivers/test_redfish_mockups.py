"""Discovery of DMTF's published mockups, which are not kept in this repository."""

import os
from pathlib import Path

import pytest

from tests.support.redfish_http import connect_fixture, folder  # noqa: F401

pytestmark = pytest.mark.system


@pytest.fixture
def mockup(connect):
    if not (mockups := os.environ.get("TEST_REDFISH_MOCKUPS")):
        pytest.skip("TEST_REDFISH_MOCKUPS does not name the folder of DMTF's mockups")
    return lambda name, **config: connect(folder(Path(mockups, name)), **config)


def test_the_composability_mockup_has_a_gpu_that_one_host_reaches(mockup):
    seen = mockup("public-composability")

    assert {name: host.machine for name, host in seen.hosts.items()} == {
        "ComputeBlock1": "ComposedSystem",
        "ComputeBlock2": "ComposedSystem2",
        "SystemBlock11": "SystemAfterResourceBlock",
        "SystemBlock12": "SystemAfterAddResourceAction",
    }
    assert {name: (d.kind, d.capacity_gib) for name, d in seen.devices.items()} == {
        **{f"DriveBlock{n}": ("nvme", 256) for n in (3, 4, 5, 6, 10)},
        "NetworkBlock8": ("nic", None),
        "OffloadBlock9": ("gpu", None),
    }
    gpu = seen.devices["OffloadBlock9"]
    assert (gpu.model, gpu.serial, gpu.memory_gib) == ("Contoso Workstation VID2000", None, None)
    assert seen.reach("OffloadBlock9") == {"ComputeBlock2"}
    assert seen.reach("DriveBlock5") == {"ComputeBlock1", "ComputeBlock2"}
    assert seen.reach("DriveBlock10") == {"SystemBlock11", "SystemBlock12"}
    assert seen.attachments() == {
        "DriveBlock4": "ComputeBlock1",
        "NetworkBlock8": "ComputeBlock2",
        "DriveBlock10": "SystemBlock12",
    }
    assert seen.foreign() == {
        *("ComputeBlock1", "ComputeBlock2"),
        *("DriveBlock3", "DriveBlock4", "NetworkBlock8"),
    }
    assert (seen.capabilities.power, seen.capabilities.erase) == (True, False)


def test_the_compose_action_mockup_has_eight_hosts_and_its_sas_sleds_are_not_devices(mockup):
    seen = mockup("public-compose-action", client="VCF1001")

    blades = {f"BladeServer-{n}" for n in (1, 2, 3)}
    racks = {f"RackServer-{n}" for n in (1, 2, 4, 5)}
    first, second, third = (f"NVMe-TargetsAppliance-{n}" for n in (1, 2, 3))
    assert set(seen.hosts) == {"Appliance", *blades, *racks}
    assert seen.hosts["Appliance"].machine == "RackServer-3"
    assert set(seen.devices) == {first, second, third}
    assert {(d.kind, d.capacity_gib) for d in seen.devices.values()} == {("nvme", 279.4)}
    assert seen.attachments() == {first: "BladeServer-1"}
    assert seen.reach(first) == blades
    assert seen.reach(second) == seen.reach(third) == blades | racks
    assert seen.skipped.keys() == {f"SASSled-{n}" for n in (1, 2, 3)}
    assert seen.foreign() == {"BladeServer-1", "BladeServer-2", first}


def test_all_in_the_compose_action_mockup_is_assigned_to_one_client(mockup):
    seen = mockup("public-compose-action")

    assert seen.foreign() == {*seen.hosts, *seen.devices}


def test_the_cxl_mockup_is_one_server_that_has_all_the_memory(api, mockup):
    seen = mockup("public-cxl")

    assert {name: (d.kind, d.capacity_gib) for name, d in seen.devices.items()} == {
        "T1": ("fpga", None),
        "T2": ("gpu", None),
        "T3": ("memory", 16),
        "T4": ("memory", 4),
        "T5": ("memory", 16),
    }
    assert seen.attachments() == dict.fromkeys(seen.devices, "I1")
    assert {thing.switch for thing in (seen.hosts | seen.devices).values()} == {"CXL"}
    assert (seen.foreign(), seen.skipped) == (set(), {})
    api.post("fabrics", {"name": "dmtf", "driver": "redfish", "config": seen.config})
    assert [(host["name"], host["state"]) for host in api.items("hosts")] == [("I1", "foreign")]


def test_the_block_that_its_collection_leaves_out_is_found(mockup, connect):
    answer, read = folder(Path(os.environ["TEST_REDFISH_MOCKUPS"], "public-compose-action")), []

    connect(lambda request: read.append(request.path) or answer(request))

    blocks = [path for path in read if path.rpartition("/")[0].endswith("/ResourceBlocks")]
    assert len(blocks) == len(set(blocks)) == 14
    assert any(block.endswith("/SASSled-2") for block in blocks)


def test_the_jbof_has_three_drives_in_use_and_its_controller_is_not_a_host(mockup):
    seen = mockup("public-nvmeof-jbof")

    assert set(seen.hosts) == {"Initiator1", "Initiator2"}
    assert [(d.kind, d.capacity_gib) for d in seen.devices.values()] == [("nvme", 837.75)] * 3
    assert seen.attachments() == {"1": "Initiator1", "2": "Initiator2"}
    assert seen.foreign() == {"1", "2", "3", "Initiator1", "Initiator2"}


@pytest.mark.parametrize(
    ("name", "devices", "free"),
    [("public-composability", 7, 3), ("public-compose-action", 3, 0), ("public-nvmeof-jbof", 3, 0)],
)
def test_a_mockup_registers_with_a_url_alone(api, mockup, name, devices, free):
    api.post("fabrics", {"name": "dmtf", "driver": "redfish", "config": mockup(name).config})

    assert len(api.items("devices")) == devices
    assert len(api.devices_in("free") + api.devices_in("held")) == free
