"""Whatever any part of the Redfish model gives to someone else is foreign, and is not taken."""

import pytest

from rackweave.drivers import ChangeRefused
from tests.support.marks import on_sqlite
from tests.support.redfish_fabrics import COMPOSITION, FABRIC, HOSTS, Blocks, Zones
from tests.support.redfish_http import ROOT, connect_fixture  # noqa: F401
from tests.support.redfish_service import link

DRIVE = f"{ROOT}/Chassis/1/Drives/drive-1"
COMPOSED = {"host-3", "gpu-4", "gpu-5"}


def add(fabric, owner, collection, document):
    """Put a document in a collection of `owner`, and return a link to it."""
    fabric.documents[owner][collection] = link(f"{owner}/{collection}")
    fabric.collections.add(f"{owner}/{collection}")
    uri = f"{owner}/{collection}/{len(fabric.documents)}"
    fabric.documents[uri] = document
    return link(uri)


def endpoint(name):
    return link(f"{Zones.pool}/{name}")


def grant(fabric, host, links=None, **more):
    links = {"InitiatorEndpoints": [endpoint(host)], **(links or {})}
    return add(fabric, FABRIC, "Connections", {"Links": links, **more})


def both_styles():
    fabric, zones = Blocks(), Zones()
    fabric.documents[ROOT] |= zones.documents[ROOT]
    fabric.documents |= {uri: d for uri, d in zones.documents.items() if uri.startswith(FABRIC)}
    fabric.collections |= zones.collections
    for host in HOSTS:
        fabric.add_system(host)
    return fabric


def assert_not_taken(client, fabric, device):
    with pytest.raises(ChangeRefused, match="someone else's"):
        client.apply("host-1", [device])
    assert fabric.writes() == []


@pytest.mark.parametrize("name", ["gpu-1", "host-2"])
@pytest.mark.parametrize(
    "mark",
    [
        {"Client": "lab-b", "Pool": "Free"},
        {"Pool": "Active"},
        {"CompositionStatus": {"NumberOfCompositions": 1}},
    ],
    ids=str,
)
def test_a_block_that_says_it_is_someone_elses_is_foreign(connect, name, mark):
    fabric = Blocks()
    fabric.documents[fabric.uri(name)] |= mark

    assert connect(fabric).foreign() == {name, *COMPOSED}


def test_our_own_client_is_the_user_name_unless_it_is_set(connect):
    fabric = Blocks(login="basic")
    for name, client in {"gpu-1": "admin", "gpu-2": "lab-a", "gpu-3": ""}.items():
        fabric.documents[fabric.uri(name)]["Client"] = client

    assert connect(fabric).foreign() - COMPOSED == {"gpu-2"}
    assert connect(fabric, client="lab-a").foreign() - COMPOSED == {"gpu-1"}


def test_a_block_that_a_reservation_or_another_block_names_is_foreign(connect):
    fabric = Blocks()
    reserved = [link(fabric.uri("gpu-1")), link(fabric.uri("host-2"))]
    add(fabric, COMPOSITION, "CompositionReservations", {"ReservedResourceBlocks": reserved})
    fabric.documents[fabric.uri("gpu-2")]["Links"] = {
        "ConsumingResourceBlocks": [link(fabric.uri("gpu-4"))]
    }
    fabric.documents[fabric.uri("gpu-4")]["Links"] = {
        "SupplyingResourceBlocks": [link(fabric.uri("gpu-3"))]
    }

    client = connect(fabric)

    assert client.foreign() - COMPOSED == {"host-2", "gpu-1", "gpu-2", "gpu-3"}
    assert_not_taken(client, fabric, "gpu-1")


def test_a_block_that_the_service_assigns_to_us_under_another_name_can_be_given_back(connect):
    fabric = Blocks()
    client = connect(fabric)
    client.apply("host-1", ["gpu-1"])
    for name in ("host-1", "gpu-1"):
        fabric.documents[fabric.uri(name)] |= {"Client": "session-7", "Pool": "Active"}

    assert client.observe().foreign() == COMPOSED
    client.apply("host-1", detach=["gpu-1"], release=True)
    assert fabric.machine_of("host-1") is None


@pytest.mark.parametrize("way", ["target", "group", "volume", "pool", "back link"])
def test_a_drive_that_a_connection_grants_is_foreign_and_so_is_its_host(connect, way):
    fabric, targets = Zones(), [endpoint("drive-1")]
    if way == "target":
        grant(fabric, "host-2", {"TargetEndpoints": targets})
    elif way == "group":
        group = add(fabric, FABRIC, "EndpointGroups", {"Links": {"Endpoints": targets}})
        grant(fabric, "host-2", {"TargetEndpointGroups": [group]})
    elif way == "back link":
        connection = grant(fabric, "host-2")
        fabric.documents[fabric.uri("drive-1")]["Links"] = {"Connections": [connection]}
    else:
        about = {"Links": {"Drives": [link(DRIVE)]}}
        if way == "pool":
            drives, pools = f"{ROOT}/PoolDrives", f"{ROOT}/Pools"
            fabric.documents[drives] = {"Members": [link(DRIVE)]}
            pool = add(fabric, ROOT, "Pools", {"CapacitySources": [{"ProvidingDrives": drives}]})
            source = add(fabric, ROOT, "Sources", {"ProvidingPools": link(pools)})
            about = {"CapacitySources": [source], "Links": {"ProvidingStoragePool": pool}}
        grant(fabric, "host-2", VolumeInfo=[{"Volume": add(fabric, ROOT, "Volumes", about)}])

    client = connect(fabric)

    assert client.foreign() == {"drive-1", "host-2"}
    assert_not_taken(client, fabric, "drive-1")
    with pytest.raises(ChangeRefused, match="in use"):
        client.erase("drive-1")


def test_a_zoned_gpu_is_foreign_only_if_a_connection_grants_it_to_another_host(connect):
    fabric = Zones()
    grant(fabric, "host-3", {"TargetEndpoints": [endpoint("gpu-4")]})
    grant(fabric, "host-2", {"TargetEndpoints": [endpoint("gpu-5")]})

    assert connect(fabric).foreign() == {"gpu-5", "host-2"}


def test_hosts_whose_zones_are_routed_together_are_foreign(connect):
    fabric = Zones()
    inner = [link(fabric.machine_of(host)) for host in ("host-1", "host-2")]
    outer = {"ZoneType": "ZoneOfZones", "Links": {"ContainsZones": inner}}
    add(fabric, FABRIC, "Zones", outer)
    assert connect(fabric).foreign() == set()

    outer["DefaultRoutingEnabled"] = True

    assert connect(fabric).foreign() == {"host-1", "host-2"}


def test_a_zone_may_list_its_endpoints_outside_its_links(connect):
    fabric = Zones()
    add(fabric, FABRIC, "Zones", {"Endpoints": [endpoint("gpu-1")]})

    assert connect(fabric).foreign() == {"gpu-1"}


def test_either_endpoint_may_say_that_two_exclude_each_other(connect):
    fabric = Zones()
    for one, other in {"gpu-1": "gpu-4", "gpu-5": "gpu-2"}.items():
        fabric.documents[fabric.uri(one)]["Links"] = {
            "MutuallyExclusiveEndpoints": [endpoint(other)]
        }

    assert connect(fabric).foreign() == {"gpu-1", "gpu-2"}


@pytest.mark.parametrize("style", ["blocks", "zones"])
def test_what_the_other_style_gives_away_is_foreign_too(connect, style):
    fabric = both_styles()
    fabric.documents[fabric.uri("gpu-1")]["Client"] = "lab-b"
    fabric.plug("gpu-2", "host-3")
    fabric.documents[f"{Zones.home}/zone-3"]["Links"]["Endpoints"].append(endpoint("gpu-3"))
    grant(fabric, "host-3", {"TargetEndpoints": [endpoint("drive-1")]})

    seen = connect(fabric, style=style)

    assert [name for name, d in seen.devices.items() if not (d.foreign or d.attached_to)] == []


@pytest.mark.parametrize("actions", [False, True])
def test_a_block_that_is_assigned_while_we_read_the_fabric_is_not_taken(connect, actions):
    fabric = Blocks(expandable=actions, actions=actions)
    client = connect(fabric)
    block = fabric.documents[fabric.uri("gpu-1")]
    fabric.on("GET", "Drives/drive-1", lambda _: block.update(Client="lab-b"))

    assert_not_taken(client, fabric, "gpu-1")


def test_a_gpu_that_is_granted_while_the_host_shuts_down_is_not_taken(connect):
    fabric = Zones()
    targets = {"TargetEndpoints": [endpoint("gpu-1")]}
    fabric.on("POST", "Reset", lambda _: grant(fabric, "host-2", targets))

    with pytest.raises(ChangeRefused, match="someone else's"):
        connect(fabric).apply("host-1", ["gpu-1"], power_cycle=True)
    assert fabric.on_host("host-1") == set()


def test_an_action_carries_the_etag_of_the_block_that_it_takes(connect):
    fabric = Blocks(expandable=True, actions=True)
    etag = fabric.etag(fabric.uri("gpu-1"))

    connect(fabric).apply("host-1", ["gpu-1"])

    assert fabric.writes()[0].body["ResourceBlockETag"] == etag


@on_sqlite
@pytest.mark.system
def test_a_composition_can_be_released_after_a_connection_has_made_its_host_foreign(api, connect):
    fabric = Zones()
    config = connect(fabric, observe=False).config
    api.post("fabrics", {"name": "pod", "driver": "redfish", "config": config})
    api.hand_over()
    api.compose(devices=[{"device": "gpu-1"}], host="host-1")
    grant(fabric, "host-1", {"TargetEndpoints": [endpoint("gpu-2")]})

    assert api.release()["state"] == "released"
    assert {"gpu-1", "gpu-2"} <= set(api.devices_in("foreign"))
