"""Examples of group mappings, invitations and the CLI's sign-in."""

from typing import Any

from rackweave.api.examples.composing import TIME

_MAPPING = {"group": "vision-lab", "role": "member", "project": "vision"}
_SECRET = "an-example-and-no-real-secret"

EXAMPLES: dict[str, dict[str, Any]] = {
    "GroupMappingSpec": _MAPPING,
    "GroupMapping": {"id": "grp_019cadd1a2b3c4d5e6f70b", **_MAPPING, "created_at": TIME},
    "Invitation": {
        "user": "ada@example.org",
        "expires_at": TIME,
        "secret_link": f"https://rack.example.org/invitation#{_SECRET}",
    },
    "LoginRequestSpec": {"machine": "login-1"},
    "LoginRequest": {
        "device_code": _SECRET,
        "user_code": "KQTX-BHNR",
        "verification_uri": "https://rack.example.org/approve",
        "expires_in": 600,
        "interval": 2.0,
    },
    "LoginClaim": {"secret": _SECRET, "machine": "login-1"},
    "LoginResult": {"token": None},
    "LoginSecret": {"secret": _SECRET},
}
