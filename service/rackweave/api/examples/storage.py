"""Examples of volumes, and of what hosts say about them."""

from typing import Any

from rackweave.api.examples.composing import IN_BIG, MADE

_VOLUME_ID = "vol_019cadd1a2b3c4d5e6f70a"
_ATTACHMENT = {
    "id": "att_019cadd1a2b3c4d5e6f70b",
    "volume": "imagenet",
    "volume_id": _VOLUME_ID,
    **IN_BIG,
    "node": None,
    "access": "read_only",
    "state": "attached",
    "reason": None,
    "path": "/mnt/rackweave/imagenet",
    "mounts": [{"host": "host-1", "mounted": True, "transport": "tcp"}],
    "fill": None,
    **MADE,
    "ended_at": None,
}
_ASKED = {"name": "imagenet", "fabric": "pod", "size_gib": 200, "protection": "raid1"}
_DRIVE = {"capacity_gib": 7451, "free_gib": 7251, "problem": None}

EXAMPLES: dict[str, dict[str, Any]] = {
    "VolumeSpec": _ASKED,
    "VolumeUpdate": {"sealed": True},
    "Volume": {
        "id": _VOLUME_ID,
        **_ASKED,
        "project": "default",
        "state": "ready",
        "reason": None,
        "format": "ext4",
        "multi_writer": False,
        "sealed": True,
        "host": "host-2",
        "simulated": True,
        "drives": ["nvme0", "nvme1"],
        "gib_per_drive": 200,
        "uuid": "0b0e6c0e-5d0b-4c55-9d59-3f3f0d6f1a27",
        "last_fill": None,
        "attachments": [_ATTACHMENT],
        **MADE,
        "ended_at": None,
    },
    "AttachmentSpec": {"composition": "big", "access": "read_only"},
    "Attachment": _ATTACHMENT,
    "Array": {
        "id": "arr_019cadd1a2b3c4d5e6f70c",
        "fabric": "pod",
        "host": "host-2",
        "drives": [
            {"id": f"dev_019cadd1a2b3c4d5e6f71{n}", "name": f"nvme{n}", **_DRIVE} for n in range(2)
        ],
        "largest_gib": {"none": 14_502, "raid1": 7251, "raid5": 0, "raid6": 0},
    },
    "StorageReport": {"portals": [{"transport": "tcp", "address": "192.0.2.7", "port": 4420}]},
    "StorageOrders": {"id": "9c1185a5c5e9fc54612808977ee8f548", "array": None, "mounts": []},
}
