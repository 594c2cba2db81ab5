import copy
import json

import pytest

from tests.support.api import blamed, chassis, lines, refused
from tests.support.played_agent import PlayedAgent, measured

JSON = {"Content-Type": "application/json"}


def check_all(api, cases):
    """Each (method, path, body) is refused naming its field, and none changes anything."""
    before = api.snapshot()

    found = [blamed(api.attempt(*request)) for request, _ in cases]

    assert found == [[field] for _, field in cases]
    assert api.snapshot() == before


@pytest.mark.system
def test_a_bad_composition_names_its_field(pod):
    pod.compose("taken")

    def composing(**fields):
        return "POST", "compositions", {"name": "big", "devices": lines(gpu=1), **fields}

    bad_counts = (0, -1, 1025, 10**30, 1.5, True, "two", None)
    bad_names = ("", "a b", "a/b", "-a", "<b>", "é", "x" * 64, "a\n", "cmp_" + "0" * 22, 7, "taken")
    check_all(
        pod,
        [
            *((composing(devices=lines(gpu=n)), "devices[0].count") for n in bad_counts),
            *((composing(name=name), "name") for name in bad_names),
            (composing(gpus=2), "gpus"),
            (composing(devices=[]), "devices"),
            (composing(devices=lines(gpu=1) * 17), "devices"),
            (composing(devices=["gpu0"]), "devices[0]"),
            (composing(devices=lines(tpu=1)), "devices[0].kind"),
            (composing(devices=[{"kind": "gpu", "count": 1, "modle": "x"}]), "devices[0].modle"),
            (composing(devices=[{"device": "gpu5", "count": 2}]), "devices[0].count"),
            (composing(devices=[{"device": "gpu99"}]), "devices[0].device"),
            (composing(devices=[{"device": "gpu5"}] * 2), "devices[1].device"),
            (composing(devices=[{"device": "gpu5"}], node_count=2), "devices[0].device"),
            (composing(node_count=0), "node_count"),
            (composing(node_count=10**6), "node_count"),
            (composing(node_count=2, host="host-2"), "host"),
            (composing(host="nowhere"), "host"),
            (composing(host=" "), "host"),
            (composing(host="a\0b"), "host"),
            (composing(fabric="nowhere"), "fabric"),
            (composing(p2p="yes"), "p2p"),
            (("POST", "compositions", []), "body"),
            (("PATCH", "compositions/taken", {}), "devices"),
            (("PATCH", "compositions/taken", {"devices": lines(gpu=1), "name": "x"}), "name"),
            (("DELETE", "compositions/taken", {"force": True}), "body"),
            (("PATCH", "devices/gpu0", {"state": "free"}), "state"),
        ],
    )


@pytest.mark.system
def test_a_bad_fabric_names_its_field(pod):
    def registering(**config):
        return "POST", "fabrics", {"name": "new", "driver": "mock", "config": config}

    def spoilt(section, index, **fields):
        topology = copy.deepcopy(chassis(2, 2))
        topology[section][index].update(fields)
        (field,) = fields
        return registering(topology=topology), f"config.topology.{section}[{index}].{field}"

    check_all(
        pod,
        [
            spoilt("switches", 0, parent="box-1"),
            spoilt("switches", 1, parent="box-0"),
            spoilt("switches", 1, parent="nowhere"),
            spoilt("switches", 1, parent=None),
            spoilt("switches", 2, name="box-0"),
            spoilt("switches", 1, uplink_gbytes_per_s=0),
            spoilt("hosts", 1, name="host-1"),
            spoilt("hosts", 0, switch="nowhere"),
            spoilt("devices", 1, switch="nowhere"),
            spoilt("devices", 0, count=0),
            spoilt("devices", 0, count=10**9),
            spoilt("devices", 0, colour="red"),
            (registering(topology=chassis(15_000, 15_000)), "config.topology.devices"),
            (registering(topology="/etc/passwd"), "config.topology"),
            (registering(topology="../topologies/orange-pod"), "config.topology"),
            (registering(topology="a: &a [x, x]\nb: [*a, *a]"), "config.topology"),
            (registering(), "config.topology"),
            (registering(topology="orange-pod", reprogram_seconds=-1), "config.reprogram_seconds"),
            (registering(topology="orange-pod", failed_devices=["x"]), "config.failed_devices[0]"),
            (registering(topology="orange-pod", delay=1), "config.delay"),
            (("POST", "fabrics", {"name": "new", "driver": "nothing"}), "driver"),
            (("POST", "fabrics", {**registering(topology="orange-pod")[2], "name": "pod"}), "name"),
            (("PATCH", "fabrics/pod", {"config": {"topology": None}}), "config.topology"),
        ],
    )


def test_a_cycle_is_spelled_out(api):
    topology = chassis(1, 1)
    topology["switches"][1]["parent"], topology["switches"][2]["parent"] = "box-1", "box-0"
    body = {"name": "pod", "driver": "mock", "config": {"topology": topology}}

    assert "cycle: box-0 -> box-1 -> box-0" in api.attempt("POST", "fabrics", body).json()["detail"]


@pytest.mark.system
def test_a_bad_benchmark_names_its_field(pod):
    pod.compose()

    def running(**fields):
        return "POST", "benchmarks", {"composition": "big", "workload": "resnet50", **fields}

    check_all(
        pod,
        [
            (running(workload="rm -rf /"), "workload"),
            (running(command="id"), "command"),
            (running(composition="nothing"), "composition"),
            (running(batch_size=0), "batch_size"),
            (running(steps=10**12), "steps"),
            (running(timeout_seconds=0), "timeout_seconds"),
            (running(node=1), "node"),
            (running(data={}), "data"),
            (running(data={"source": "/a", "target": "/b"}), "data"),
            (running(data={"images": "relative"}), "data.images"),
            (running(data={"images": "/data/../etc"}), "data.images"),
        ],
    )


def test_a_bad_query_names_its_parameter(pod):
    for path, query, field in [
        ("devices", "limit=0", "limit"),
        ("devices", "limit=1001", "limit"),
        ("devices", "cursor=nonsense", "cursor"),
        ("events", "cursor=" + "9" * 30, "cursor"),
        ("devices", "knd=gpu", "knd"),
        ("devices", "kind=gpu&kind=nic", "kind"),
        ("devices", "state=busy", "state"),
        ("devices", "model=%00", "model"),
        ("devices", "fabric=nowhere", "fabric"),
        ("devices/%00", "", "device"),
        ("fabrics/pod", "wait=nan", "wait"),
    ]:
        assert blamed(pod.http.get(f"/v1/{path}?{query}")) == [field], query
    assert pod.items("events", cursor="9" * 17) == []


def test_a_body_that_is_not_sound_json_is_refused(pod):
    def send(content, headers=JSON):
        return pod.http.post("/v1/compositions", content=content, headers=headers)

    before = pod.snapshot()
    twice = '{"name": "big", "devices": [{"kind": "gpu", "count": 1, "count": 16}]}'

    assert blamed(send(twice)) == ["devices[0].count"]
    assert blamed(send('{"name": "\\ud800"}')) == ["name"]
    assert blamed(send('{"node_count": NaN}')) == ["node_count"]
    assert blamed(send('{"name": ' + "[" * 40 + "]" * 40 + "}")) == ["name"]
    assert blamed(send("[" * 100_000)) == blamed(send("")) == ["body"]
    assert "line 2" in refused(send('{"name":\n}'), 400, "malformed_request")["detail"]
    refused(send(b'{"name": "\xff"}'), 400, "malformed_request")
    refused(send('{"node_count": ' + "9" * 5000 + "}"), 400, "malformed_request")
    refused(send("name: big", {"Content-Type": "application/yaml"}), 415, "unsupported_media_type")
    refused(send(" " * (2**21 + 1)), 413, "body_too_large")
    refused(send(iter([b" " * 2**20] * 3)), 413, "body_too_large")
    assert pod.snapshot() == before
    with_bom = json.dumps({"name": "big", "devices": lines(gpu=1)}).encode("utf-8-sig")
    assert send(with_bom).status_code == 202


def test_absurd_figures_from_one_agent_spoil_no_export(pod):
    pod.compose()
    run, agent = pod.benchmark(), PlayedAgent(pod.as_agent())
    traffic = {"network_in_mbytes_per_s": 1e308, "network_out_mbytes_per_s": 1e308}

    agent.report(run, **measured(agent.take()["job"], host_load={"cpu_cores_used": 1, **traffic}))

    assert pod.items("exports/benchmarks")[0]["result"]["network_mbytes_per_s"] is None


def test_unknown_routes_and_methods_are_problems_too(api):
    refused(api.attempt("GET", "nothing"), 404, "not_found")
    refused(api.attempt("PUT", "compositions"), 405, "method_not_allowed")
