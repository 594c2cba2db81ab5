"""Examples of fabrics, their inventory, compositions, and who may make them."""

from typing import Any

TIME = "2026-03-02T09:30:00Z"
_FABRIC_ID = "fab_019cadd1a2b3c4d5e6f701"
_HOST_ID = "hst_019cadd1a2b3c4d5e6f702"
COMPOSITION_ID = "cmp_019cadd1a2b3c4d5e6f703"
_TOKEN_ID = "tok_019cadd1a2b3c4d5e6f705"

_IN_POD = {"fabric": "pod", "fabric_id": _FABRIC_ID}
IN_BIG = {"composition": "big", "composition_id": COMPOSITION_ID}
MADE = {"created_by": "admin", "created_at": TIME}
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
    **IN_BIG,
    "labels": {"rack": "B4"},
}
_FREE = {"state": "free", "host": None, "composition": None, "composition_id": None}
_NODE = {"host": "host-1", "host_id": _HOST_ID, "fabric": "pod", "p2p": False}
_UPLINK = {"switch": "jbog-1", "parent": "tor", "gbytes_per_s": 32}
_TOKEN = {
    "id": _TOKEN_ID,
    "name": "vision-ci",
    "role": "member",
    "project": "vision",
    "host": None,
    "fabric": None,
    **MADE,
    "revoked_at": None,
    "suspended_at": None,
}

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
        "observed_at": TIME,
        "error": None,
        "paused": False,
        "restored_from": None,
        "created_at": TIME,
    },
    "FabricDifference": {
        "kind": "change_pending",
        "subject": "big",
        "subject_id": COMPOSITION_ID,
        "message": "is releasing on host-1",
        "on_resume": "gpu0, nvme0 would be detached; nvme0 would be erased",
        "disruptive": True,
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
        **IN_BIG,
        "agent": {
            "online": True,
            "version": "0.1.0",
            "seen_at": TIME,
            "data_roots": ["/data"],
            "checks_devices": True,
        },
    },
    "DeviceUpdate": {"in_service": False, "note": "ECC errors"},
    "CheckSpec": {"burn_in_seconds": 3600},
    "Device": _DEVICE,
    "Capacity": {"kind": "gpu", "model": "A100-PCIE-40GB", "total": 16, "free": 15},
    "PlanSpec": {"devices": _ORANGE_NODE},
    "Plan": {
        "nodes": [{**_NODE, "devices": [{**_DEVICE, **_FREE}]}],
        "reasons": ["host-1: 1 A100-PCIE-40GB (gpu), 1 in jbog-1; all in one chassis"],
        "paths": [
            {
                "host_id": _HOST_ID,
                "gpu_chassis": ["jbog-1"],
                "hub": "jbog-1",
                "links": [_UPLINK],
                "narrowest_link": _UPLINK,
            }
        ],
        "network": None,
        "search_complete": True,
    },
    "CompositionSpec": {"name": "big", "devices": _ORANGE_NODE},
    "CompositionUpdate": {"devices": [{"kind": "gpu", "count": 8}]},
    "Composition": {
        "id": COMPOSITION_ID,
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
        **MADE,
        "updated_at": TIME,
        "ended_at": None,
    },
    "AdoptionSpec": {"name": "legacy", "host": "host-2"},
    "HostReport": {
        "instance": "5f0c2a9e",
        "version": "0.1.0",
        "devices": [{"identity": "nvme:S4YN", "kind": "nvme", "address": "0000:3b:00.0"}],
    },
    "HostOrders": {"task": None},
    "TokenSpec": {"name": "vision-ci", "role": "member", "project": "vision"},
    "Token": _TOKEN,
    "RevokedToken": {
        **_TOKEN,
        "revoked_at": TIME,
        "cancelled": [],
        "holds": [
            {
                "kind": "composition",
                "id": IN_BIG["composition_id"],
                "name": "big",
                "project": "vision",
            }
        ],
    },
    "ConfirmedTokens": {"confirmed": [_TOKEN]},
    "IssuedToken": {**_TOKEN, "secret": "rw_..."},
    "Event": {
        "id": 12,
        "time": TIME,
        "actor": "vision-ci",
        "actor_id": _TOKEN_ID,
        "action": "composition.requested",
        "subject": "big",
        "subject_id": COMPOSITION_ID,
        "project": "vision",
        "message": "asked for 1 gpu on host-1",
        "data": {"devices": {"host-1": ["gpu0"]}},
        "devices": [{"id": _DEVICE["id"], "name": "gpu0"}],
    },
}
