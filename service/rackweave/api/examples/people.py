"""Examples of people and their work."""

from typing import Any

from rackweave.api.examples.composing import TIME

_LEAD = {"project": "vision", "role": "lead"}
_USER = {
    "id": "acc_019cadd1a2b3c4d5e6f70a",
    "name": "ada@example.org",
    "email": "ada@example.org",
    "admin": False,
    "projects": [{**_LEAD, "from_provider": False}],
    "created_at": TIME,
    "disabled_at": None,
    "suspended_at": None,
}
_WORK = {
    "kind": "composition",
    "id": "cmp_019cadd1a2b3c4d5e6f704",
    "name": "big",
    "project": "vision",
}

EXAMPLES: dict[str, dict[str, Any]] = {
    "UserSpec": {"name": "ada@example.org", "projects": [_LEAD]},
    "UserUpdate": {"projects": [_LEAD]},
    "User": _USER,
    "UserWork": {"user": _USER, "cancelled": [], "holds": [_WORK]},
    "MemberSpec": {"role": "member"},
    "HandoverSpec": {"to": "ben@example.org", "work": ["big"]},
    "Handover": {"owner": "ben@example.org", "work": [_WORK]},
}
