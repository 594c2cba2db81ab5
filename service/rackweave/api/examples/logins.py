"""Examples of SSH keys and logins."""

from typing import Any

from rackweave.api.examples.composing import COMPOSITION_ID, TIME

_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFnLBOOODA7fIYDvnKlrQT0TaFNijj0KOS1qox/2fTG6"
_SSH = {"address": "192.0.2.11", "port": 22, "host_keys": [_KEY]}
_ORDERS_ID = "5d41402abc4b2a76b9719d911017c592"

EXAMPLES: dict[str, dict[str, Any]] = {
    "SshKeySpec": {"public_key": f"{_KEY} ada@laptop"},
    "SshKey": {
        "id": "key_019cadd1a2b3c4d5e6f70b",
        "name": "ada@laptop",
        "public_key": _KEY,
        "fingerprint": "SHA256:xbQfEm/D+X1yE7nu22/s+61X7naQxGh419lKMsI/eLc",
        "created_at": TIME,
    },
    "ShareSpec": {"user": "ben@example.org"},
    "CompositionLogins": {
        "id": COMPOSITION_ID,
        "name": "big",
        "owner": "ada@example.org",
        "shared_with": ["ben@example.org"],
        "may_share": True,
        "scratch": False,
        "nodes": [{"host": "host-1", **_SSH, "account": "rw-ada", "needs_key": True}],
        "settled": True,
    },
    "LoginReport": {"mode": "keys", "ssh": _SSH, "orders_id": _ORDERS_ID, "is_clean": True},
    "LoginOrders": {"id": _ORDERS_ID, "composition_id": None, "grant": None},
}
