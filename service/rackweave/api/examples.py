"""An example of every body, by the name of its schema. A test validates each of them."""

from typing import Any

_TIME = "2026-03-02T09:30:00Z"
_FABRIC_ID = "fab_019cadd1a2b3c4d5e6f701"
_HOST_ID = "hst_019cadd1a2b3c4d5e6f702"
_COMPOSITION_ID = "cmp_019cadd1a2b3c4d5e6f703"
_BENCHMARK_ID = "bmk_019cadd1a2b3c4d5e6f704"
_TOKEN_ID = "tok_019cadd1a2b3c4d5e6f705"

_IN_POD = {"fabric": "pod", "fabric_id": _FABRIC_ID}
_IN_BIG = {"composition": "big", "composition_id": _COMPOSITION_ID}
_MADE = {"created_by": "admin", "created_at": _TIME}
_MOCK = {"name": "pod", "driver": "mock", "config": {"topology": "orange-pod"}}
_ORANGE_NODE = [{"kind": "gpu", "count": 16}, {"kind": "nvme", "count": 2}]

_DEVICE = {
    "id": "dev_019cadd1a2b3c4d5e6f706",
    "name": "gpu0",
    "kind": "gpu",
    "model": "A100-PCIE-40GB",
    "serial": "SIM5C1D0E7A9B42",
    "memory_gib": 40,
    "capacity_gib": None,
    "link": {"generation": 4, "lanes": 16},
    **_IN_POD,
    "switch": "jbog-1",
    "socket": None,
    "built_in": False,
    "state": "attached",
    "health": "ok",
    "in_service": True,
    "note": None,
    "host": "host-1",
    **_IN_BIG,
    "labels": {"rack": "B4"},
}
_FREE = {"state": "free", "host": None, "composition": None, "composition_id": None}
_NODE = {"host": "host-1", "host_id": _HOST_ID, "fabric": "pod", "p2p": False}
_TOKEN = {
    "id": _TOKEN_ID,
    "name": "vision-ci",
    "role": "member",
    "project": "vision",
    "host": None,
    "fabric": None,
    **_MADE,
    "revoked_at": None,
}
_PROGRESS = {"step": 4, "total_steps": 60, "loss": 6.91, "rate": None, "unit": "images/s"}

EXAMPLES: dict[str, dict[str, Any]] = {
    "Status": {"status": "ok", "version": "0.1.0"},
    "FabricSpec": _MOCK,
    "FabricUpdate": {"config": {"reprogram_seconds": 2}},
    "Fabric": {
        "id": _FABRIC_ID,
        **_MOCK,
        "capabilities": {
            "p2p": True,
            "erase": True,
            "hot_plug": True,
            "power": True,
            "simulated": True,
        },
        "observe_seconds": 0,
        "discovery_pending": False,
        "observed_at": _TIME,
        "error": None,
        "created_at": _TIME,
    },
    "Switch": {
        "id": "swt_019cadd1a2b3c4d5e6f707",
        "name": "jbog-1",
        **_IN_POD,
        "parent": "tor",
        "uplink_gbytes_per_s": 32,
        "device_count": 8,
    },
    "HostUpdate": {"in_service": False, "note": "firmware update"},
    "Host": {
        "id": _HOST_ID,
        "name": "host-1",
        **_IN_POD,
        "switch": "tor",
        "max_devices": 24,
        "hot_plug": True,
        "links": {"network_gbits_per_s": 100, "network_kind": "rdma", "edge_switch": "leaf-3"},
        "state": "composed",
        "in_service": True,
        "note": None,
        **_IN_BIG,
        "agent": {
            "online": True,
            "version": "0.1.0",
            "seen_at": _TIME,
            "data_roots": ["/data"],
            "checks_devices": True,
        },
    },
    "DeviceUpdate": {"in_service": False, "note": "ECC errors"},
    "Device": _DEVICE,
    "Capacity": {"kind": "gpu", "model": "A100-PCIE-40GB", "total": 16, "free": 15},
    "PlanSpec": {"devices": _ORANGE_NODE},
    "Plan": {
        "nodes": [{**_NODE, "devices": [{**_DEVICE, **_FREE}]}],
        "reasons": ["host-1: 1 A100-PCIE-40GB (gpu), 1 in jbog-1; all in one chassis"],
    },
    "CompositionSpec": {"name": "big", "devices": _ORANGE_NODE},
    "CompositionUpdate": {"devices": [{"kind": "gpu", "count": 8}]},
    "Composition": {
        "id": _COMPOSITION_ID,
        "name": "big",
        "project": "default",
        "state": "ready",
        "reason": None,
        "rolled_back": False,
        "request": {"devices": [{"kind": "gpu", "count": 1}], "p2p": None, "mix_gpu_models": False},
        "allow_power_cycle": False,
        "auto_repair": False,
        "node_count": 1,
        "p2p": False,
        "nodes": [{**_NODE, "verified": False, "warnings": [], "devices": [_DEVICE]}],
        **_MADE,
        "updated_at": _TIME,
        "ended_at": None,
    },
    "EstimateSpec": {
        "workload": "resnet50",
        "batch_size": 256,
        "precision": "amp",
        "gpus": 8,
        "single_gpu_rate": 2000,
        "gpu_link_gbytes_per_s": 300,
    },
    "Estimate": {
        "basis": "estimated",
        "rate": 14_400,
        "unit": "images/s",
        "bottleneck": "compute",
        "slowest_link": "GPU link",
        "scaling_efficiency": 0.9,
        "step": {
            "seconds": 0.1425,
            "compute_seconds": 0.128,
            "straggler_seconds": 0.014,
            "exchange_seconds": 0.0005,
            "input_seconds": 0,
        },
        "strategies": [{"strategy": "replicated", "rate": 14_400}],
        "single_gpu": {"rate": 2000, "origin": "given"},
        "layout": {
            "nodes": 1,
            "gpus_per_node": 8,
            "gpu_link_gbytes_per_s": 300,
            "nvlink": True,
            "p2p": True,
            "gpus_per_chassis": None,
            "uplink_gbytes_per_s": None,
            "gpus_per_socket": 8,
            "host_link_gbytes_per_s": 64,
            "network_gbits_per_s": 100,
            "network_kind": "rdma",
            "nodes_per_edge_switch": 1,
            "blocking_factor": 1,
            "storage_gbytes_per_s": None,
            "shared_storage_gbytes_per_s": None,
            "decode_rate": None,
        },
        "assumptions": ["so fast a GPU link is NVLink", "storage keeps up"],
    },
    "BenchmarkSpec": {"composition": "big", "workload": "resnet50"},
    "Benchmark": {
        "id": _BENCHMARK_ID,
        "project": "default",
        **_IN_BIG,
        "hosts": ["host-1"],
        "workload": "resnet50",
        "parameters": {"batch_size": 256},
        "timeout_seconds": 3600,
        "state": "running",
        "reason": None,
        "progress": _PROGRESS,
        "result": None,
        **_MADE,
        "started_at": _TIME,
        "ended_at": None,
    },
    "LogLine": {"number": 1, "time": _TIME, "text": "step 4/60  loss 6.910"},
    "WorkRequest": {"instance": "5f0c2a9e", "version": "0.1.0", "data_roots": ["/data"]},
    "Work": {
        "assignment": {
            "benchmark_id": _BENCHMARK_ID,
            "job": {"workload": "resnet50", "batch_size": 256},
            "timeout_seconds": 3600,
            "gpus": 16,
            "simulated": True,
        }
    },
    "Report": {"instance": "5f0c2a9e", "lines": ["step 4/60  loss 6.910"], "progress": _PROGRESS},
    "AdoptionSpec": {"name": "legacy", "host": "host-2"},
    "HostReport": {
        "instance": "5f0c2a9e",
        "version": "0.1.0",
        "devices": [{"identity": "nvme:S4YN", "kind": "nvme", "address": "0000:3b:00.0"}],
    },
    "HostOrders": {"task": None},
    "Receipt": {"stop": False},
    "ProjectSpec": {"name": "vision"},
    "Project": {"id": "prj_019cadd1a2b3c4d5e6f708", "name": "vision", "created_at": _TIME},
    "TokenSpec": {"name": "vision-ci", "role": "member", "project": "vision"},
    "Token": _TOKEN,
    "IssuedToken": {**_TOKEN, "secret": "rw_..."},
    "Event": {
        "id": 12,
        "time": _TIME,
        "actor": "vision-ci",
        "actor_id": _TOKEN_ID,
        "action": "composition.requested",
        "subject": "big",
        "subject_id": _COMPOSITION_ID,
        "project": "vision",
        "message": "asked for 1 gpu on host-1",
        "data": {"devices": {"host-1": ["gpu0"]}},
    },
}


def example(schema: str) -> dict[str, Any]:
    if schema.endswith("Page"):
        item = {"LogPage": "LogLine"}.get(schema, schema.removesuffix("Page"))
        return {"items": [EXAMPLES[item]], "next_cursor": None}
    return EXAMPLES[schema]
