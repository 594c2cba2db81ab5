"""Examples of enrolment tokens."""

from typing import Any

from rackweave.api.examples.composing import TIME

_SECRET = "an-example-and-no-real-secret"
_ENROLMENT = {
    "id": "enr_019cadd1a2b3c4d5e6f711",
    "waiting": ["host-1", "host-2"],
    "joined": [],
    "replace": False,
    "created_by": "admin",
    "created_at": TIME,
    "expires_at": TIME,
}

EXAMPLES: dict[str, dict[str, Any]] = {
    "EnrolmentSpec": {"fabric": "pod"},
    "Enrolment": _ENROLMENT,
    "IssuedEnrolment": {**_ENROLMENT, "secret": _SECRET},
    "JoinRequest": {"secret": _SECRET, "host": "host-1"},
}
