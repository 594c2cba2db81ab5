from tests.support.api import SETTLE, blamed, chassis, lines, names, refused


def test_discovery_finds_the_orange_pod(pod):
    gpu = pod.get("devices/gpu8")

    assert gpu | {"id": None, "fabric_id": None, "serial": None} == {
        "id": None,
        "name": "gpu8",
        "kind": "gpu",
        "model": "A100-PCIE-40GB",
        "serial": None,
        "memory_gib": 40,
        "capacity_gib": None,
        "link": {"generation": 4, "lanes": 16},
        "fabric": "pod",
        "fabric_id": None,
        "switch": "jbog-2",
        "socket": None,
        "built_in": False,
        "state": "free",
        "health": "ok",
        "kept_owner": None,
        "in_service": True,
        "note": None,
        "host": None,
        "composition": None,
        "trial_id": None,
        "composition_id": None,
        "labels": {},
        **dict.fromkeys(["contents", "hold_reason", "kept_for", "kept_until"]),
        **dict.fromkeys(["last_check", "pending_check"]),
    }
    assert len({device["serial"] for device in pod.items("devices")}) == 20
    assert [host["name"] for host in pod.items("hosts", fabric="pod")] == ["host-1", "host-2"]
    assert [(s["name"], s["parent"], s["device_count"]) for s in pod.items("switches")] == [
        ("tor", None, 0),
        ("jbog-1", "tor", 8),
        ("jbog-2", "tor", 8),
        ("io-1", "tor", 4),
    ]


def test_every_kind_of_device_can_be_discovered_and_composed(api):
    kinds = ["gpu", "nvme", "nic", "fpga", "memory"]
    devices = [{"kind": kind, "model": "m", "switch": "tor"} for kind in kinds]
    api.add_fabric(topology={**chassis(), "devices": devices})

    node = api.compose(devices=lines(**dict.fromkeys(kinds, 1)))

    assert (node["state"], names(node)) == ("ready", [f"{kind}0" for kind in kinds])


def test_filters_narrow_the_device_list(pod):
    pod.add_fabric("other", chassis(2))
    pod.compose(devices=lines(gpu=2, nvme=1), fabric="pod")

    def found(**filters):
        return [device["name"] for device in pod.items("devices", **filters)]

    assert found(fabric="other") == ["gpu0", "gpu1"]
    assert found(kind="nvme", state="free") == ["nvme1"]
    assert found(model="cx6-100g") == ["nic0", "nic1"]
    assert found(switch="jbog-1", state="attached") == ["gpu0", "gpu1"]
    assert found(composition="big") == ["gpu0", "gpu1", "nvme0"]
    assert found(health="failed") == []
    assert [host["name"] for host in pod.items("hosts", state="composed")] == ["host-1"]


def test_devices_are_found_by_a_label(pod):
    for device, tag in (("gpu1", "00417"), ("gpu2", "417"), ("nic0", "a=b'\"%")):
        pod.call("PATCH", f"devices/{device}", {"labels": {"asset.tag": tag, "rack": "B4"}})

    def found(label, **more):
        return [device["name"] for device in pod.items("devices", label=label, **more)]

    assert found("rack=B4", kind="gpu") == ["gpu1", "gpu2"]
    assert found("asset.tag=00417") == found(" asset.tag = 00417 ") == ["gpu1"]
    assert found("asset.tag=417") == ["gpu2"]
    assert found("asset.tag=a=b'\"%") == ["nic0"]
    assert found("rack=B") == found("row=B4") == []
    for malformed in ("rack", "rack=", "=B4", 'ra"ck=B4'):
        assert blamed(pod.attempt("GET", "devices", label=malformed)) == ["label"]


def test_pages_cover_a_list_once_in_either_order(pod):
    def walk(path, **query):
        page = pod.get(path, limit=2, **query)
        found = page["items"]
        while page["next_cursor"]:
            page = pod.get(path, limit=2, cursor=page["next_cursor"], **query)
            found += page["items"]
        return found

    for path in ("devices", "events", "capacity"):
        everything = pod.items(path)
        assert len(everything) > 2
        assert walk(path) == everything
        assert walk(path, order="newest") == everything[::-1]


def test_capacity_counts_what_is_free_by_kind_and_model(pod):
    pod.compose(devices=lines(gpu=5))

    assert [(c["kind"], c["model"], c["free"], c["total"]) for c in pod.items("capacity")] == [
        ("gpu", "A100-PCIE-40GB", 11, 16),
        ("nvme", "NVMe-8TB", 2, 2),
        ("nic", "CX6-100G", 2, 2),
    ]


def test_a_name_that_two_fabrics_use_is_refused_with_its_matches(pod):
    pod.add_fabric("other")
    twins = [pod.get("devices/gpu0", fabric=fabric)["id"] for fabric in ("pod", "other")]

    problem = refused(pod.attempt("GET", "devices/gpu0"), 409, "ambiguous_name")

    assert problem["matches"] == twins
    assert "in fabric other" in problem["detail"]
    assert pod.get(f"devices/{twins[1]}")["fabric"] == "other"
    assert blamed(pod.try_compose(host="host-1")) == ["host"]


def test_what_is_out_of_service_is_not_given_out(pod):
    pod.call("PATCH", "devices/gpu0", {"in_service": False, "note": "ECC errors"})
    pod.call("PATCH", "hosts/host-1", {"in_service": False})

    node = pod.compose(devices=lines(gpu=15))

    assert node["nodes"][0]["host"] == "host-2"
    assert pod.devices_in("unavailable") == ["gpu0"]
    assert pod.get("devices/gpu0")["note"] == "ECC errors"
    returned = pod.call("PATCH", "devices/gpu0", {"in_service": True})
    assert (returned["state"], returned["note"]) == ("free", None)


def test_a_device_taken_out_of_service_in_use_stays_until_it_is_released(pod):
    pod.compose()

    assert pod.call("PATCH", "devices/gpu0", {"in_service": False})["state"] == "attached"
    assert pod.get("compositions/big")["state"] == "ready"
    pod.release()
    assert pod.devices_in("unavailable") == ["gpu0"]


def test_rediscovery_follows_the_hardware_and_keeps_labels(api):
    api.add_fabric(topology=chassis(2))
    labelled = api.call("PATCH", "devices/gpu1", {"labels": {"rack": "B4", "owner": "x"}})
    api.call("PATCH", "devices/gpu1", {"labels": {"owner": None}})

    api.configure(topology=chassis(1))
    assert (api.get("devices/gpu1")["health"], api.devices_in("free")) == ("missing", ["gpu0"])

    api.configure(topology=chassis(2, 1), failed_devices=["gpu0"])
    assert api.devices_in("free") == ["gpu1", "gpu2"]
    assert api.get("devices/gpu1") == {**labelled, "labels": {"rack": "B4"}}
    assert api.actions(subject="gpu0") == ["device.health_changed"]


def test_a_different_card_in_a_claimed_place_degrades_its_node(api):
    api.add_fabric(topology=chassis(2))
    api.compose()

    api.configure(topology=chassis(2, model="L40S"))

    node = api.get("compositions/big")
    assert (node["state"], "gpu0 is now another card: L40S" in node["reason"]) == ("degraded", True)


def test_a_failed_discovery_says_why_and_leaves_the_inventory_alone(pod):
    before = pod.items("devices")

    fabric = pod.configure(faults=[{"call": "survey", "effect": "unavailable"}])

    assert "no connection" in fabric["error"]
    assert pod.items("devices") == before
    again = pod.post("fabrics/pod/discover", wait=SETTLE)
    assert (again["error"], again["discovery_pending"]) == (None, False)
    assert again["observed_at"] > fabric["observed_at"]


def test_a_fabric_can_be_removed_only_when_it_is_not_in_use(pod):
    node = pod.compose()
    agent = pod.as_agent()

    assert "big" in refused(pod.attempt("DELETE", "fabrics/pod"), 409, "in_use")["detail"]
    pod.release()
    pod.call("DELETE", "fabrics/pod")

    assert pod.items("devices") == pod.items("hosts") == pod.items("fabrics") == []
    assert pod.get(f"compositions/{node['id']}")["nodes"][0]["fabric"] == "pod"
    assert agent.attempt("GET", "whoami").status_code == 401
    assert pod.add_fabric()["name"] == "pod"
