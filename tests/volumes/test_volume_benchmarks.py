"""Benchmarks and sweeps that name a volume as their data, with played agents."""

from contextlib import ExitStack

import pytest

from tests.support.api import blamed, column, lines, refused, with_drives
from tests.support.played_agent import Crew, PlayedAgent, measured
from tests.support.played_storage import PlayedHost

TRAIN = {"volume": "data", "images": "train"}


def try_benchmark(api, data=TRAIN, workload="resnet50", **spec):
    body = {"composition": "big", "workload": workload, "data": data, **spec}
    return api.attempt("POST", "benchmarks", body)


def why_not(*arguments, **spec):
    return refused(try_benchmark(*arguments, **spec), 409, "wrong_state")["detail"]


def fill(api, composition, folder="/data/set"):
    api.attach(composition, "read_write", fill_from=folder, node=0)


def test_a_benchmark_is_refused_unless_its_nodes_can_read_the_volume(api):
    api.add_fabric(topology=with_drives(3))
    api.volume("raw", format="raw")
    api.volume()
    api.compose(node_count=2, volumes=[{"volume": "raw"}])

    for path in ("/train", "train/../..", ""):
        assert blamed(try_benchmark(api, TRAIN | {"images": path})) == ["data.images"]
    assert blamed(try_benchmark(api, {"images": "train"})) == ["data.images"]
    refused(try_benchmark(api, {"volume": "nothing"}), 404, "not_found")
    assert "needs an ext4 one" in why_not(api, {"volume": "raw"})
    assert "not attached" in why_not(api)
    api.attach("big")
    assert "holds nothing" in why_not(api)
    api.detach("big")
    fill(api, "big", "/elsewhere")
    assert "node 0 only" in why_not(api)
    assert "no scratch file" in why_not(
        api, {"volume": "data", "directory": "."}, "storage", node=0
    )
    Crew(api)
    assert "/elsewhere, which stands in" in try_benchmark(api, node=0).json()["detail"]


@pytest.mark.system
def test_a_benchmark_waits_for_its_volume_and_says_what_it_read(api):
    api.add_fabric(topology=with_drives(3, hosts=2), real_devices=True)
    with ExitStack() as stack:
        client, _ = [stack.enter_context(PlayedHost(api, f"host-{n}").running()) for n in (1, 2)]
        volume = api.volume()
        api.compose()
        with client.silent():
            api.attach("big", wait=0)
            first, second = (api.benchmark(data=TRAIN | {"volume": volume["id"]}) for _ in "12")
            agent = PlayedAgent(client.api)
            assert agent.take() is None
            assert "volume data is attaching" in first["reason"]

        assignment = agent.take(wait=30)

        assert assignment["job"]["data"] == TRAIN
        assert assignment["volume"] == {"name": "data", "stand_in": None}
        assert "read-only" in why_not(api, {"volume": "data", "directory": "."}, "storage")
        api.detach("big")
        agent.report(first, **measured(assignment["job"]))
        assert agent.take() is None
    assert api.outcome(first)["result"]["volume"] == {
        "id": volume["id"],
        "name": "data",
        "simulated": False,
        "stand_in": None,
        "protection": "raid5",
        "drives": 3,
        "transport": "tcp",
        "degraded": False,
    }
    ended = api.outcome(second)
    assert (ended["state"], "not attached" in ended["reason"]) == ("cancelled", True)


def as_storage_would(job):
    """Only VGG's runs have a device's latency on both sides."""
    staged = job.get("staging") == "staged"
    dataset = {"kind": "images", "read_from": "local" if staged else "remote"}
    if job["workload"] == "storage":
        spread = dict.fromkeys(["p50", "p90", "p99", "max"], 80 if staged else 95)
        rates = dict.fromkeys(["block_bytes", "mbytes_per_s", "reads_per_s", "cpu_cores_used"], 1)
        reads = [{"pattern": "random", "depth": 1, "latency_us": spread, **rates}]
        return measured(job, dataset=dataset, reads=reads, first_loss=None)
    load = {
        "cpu_cores_used": 3,
        "network_in_mbytes_per_s": 0 if staged else 40,
        "network_out_mbytes_per_s": 1,
        "device_read_us": 200 if staged else 300 if job["workload"] == "vgg19" else None,
    }
    return measured(job, dataset=dataset, host_load=load, read_mbytes_per_s=39)


def test_the_suite_attaches_its_volume_and_compares_it_with_a_local_copy(api):
    api.add_fabric(topology="shared-nvme")
    api.volume()
    api.compose("loader", lines(gpu=1))
    fill(api, "loader")
    spec = {"suite": "shared-nvme", "job": {"data": TRAIN}, "matrix": {"batch_size": [64]}}
    assert "seal it" in refused(api.attempt("POST", "sweeps", spec), 409, "in_use")["detail"]
    api.release("loader")
    Crew(api, "host-1", data_roots=["/other"])
    assert blamed(api.attempt("POST", "sweeps", spec)) == ["data.volume"]
    crew = Crew(api, "host-2")

    report = crew.see_through(api.post("sweeps", spec), as_storage_would)

    assert {one["volume"]["stand_in"] for one in crew.assignments} == {"/data/set"}
    assert [(p["workload"], p["local"], p["shared"]) for p in report["side_by_side"]] == [
        ("resnet50", 1, 2),
        ("vgg19", 3, 4),
    ]
    assert column(report, "read_latency_us")[:4] == [80, 95, 200, 300]
    assert column(report, "read_latency_from")[1:3] == ["storage_workload", "training"]
    assert ["no figure here is one of NVMe-oF" in note for note in report["notes"]] == [True]
    row = api.csv("sweeps/shared-nvme/report.csv")[1]
    figures = (
        "rate",
        "seconds",
        "read_mbytes_per_s",
        "network_mbytes_per_s",
        "host_cpu_cores_used",
    )
    assert [float(row[f"result_{name}"]) for name in figures] == [100, 3, 39, 41, 3]
    assert (row["result_data_source"], row["result_volume_simulated"], row["read_latency_us"]) == (
        "simulated volume data",
        "true",
        "95.0",
    )
    (attachment,) = api.outcome({"id": row["benchmark_id"]})["result"]["composition"]["volumes"]
    assert (attachment["access"], api.get("volumes/data")["attachments"]) == ("read_only", [])

    spec |= {"job": {"data": {"images": "/data/set"}}, "only": ["training"]}
    spec["matrix"]["workload"] = ["resnet50"]
    report = crew.see_through(api.post("sweeps", spec), as_storage_would)

    assert report["notes"] == [
        "No volume was named, so the shared side is the given path, on remote."
    ]
    assert column(report, "read_latency_us") == [None, None]
