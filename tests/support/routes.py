"""Every route, a sound request to it, and what each caller is answered.

A new route needs one line in `TABLE`. A `{part}` is a thing of `site.fill`, and is tried by name
and by id. A query parameter that names a project's work is tried with no line of its own.
"""

import json
import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

OK = "2xx"


class Answers(NamedTuple):
    """A status for each of the site's callers."""

    nobody: int | str
    revoked: int | str
    admin: int | str
    owner: int | str
    """The person whose work is asked about."""
    lead: int | str
    colleague: int | str
    service: int | str
    """A service token of the owner's project."""
    other: int | str
    """A service token of another project."""
    other_lead: int | str
    newcomer: int | str
    """A person who is in no project."""
    viewer: int | str
    other_viewer: int | str
    agent: int | str
    other_agent: int | str


# fmt: off
# The columns are the fields of `Answers`, in order.
OPEN        = Answers(OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK)
ANY_TOKEN   = Answers(401, 401, OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK,  OK)
ADMINS      = Answers(401, 401, OK,  403, 403, 403, 403, 403, 403, 403, 403, 403, 403, 403)
PEOPLE      = Answers(401, 401, OK,  OK,  OK,  OK,  403, 403, OK,  OK,  403, 403, 403, 403)
WHOLE_SITE  = Answers(401, 401, OK,  403, 403, 403, 403, 403, 403, 403, OK,  403, 403, 403)
READERS     = Answers(401, 401, OK,  OK,  OK,  OK,  OK,  OK,  OK,  403, OK,  OK,  403, 403)
ITS_READERS = Answers(401, 401, OK,  OK,  OK,  OK,  OK,  404, 404, 403, OK,  404, 403, 403)
WRITERS     = Answers(401, 401, OK,  OK,  OK,  OK,  OK,  OK,  OK,  403, 403, 403, 403, 403)
ITS_WRITERS = Answers(401, 401, OK,  OK,  OK,  OK,  OK,  404, 404, 403, 403, 403, 403, 403)
ITS_OWNER   = Answers(401, 401, OK,  OK,  OK,  403, 403, 404, 404, 403, 403, 403, 403, 403)
ITS_LEADS   = Answers(401, 401, OK,  403, OK,  403, 403, 404, 404, 403, 403, 403, 403, 403)
AGENTS      = Answers(401, 401, 403, 403, 403, 403, 403, 403, 403, 403, 403, 403, OK,  OK)
ITS_AGENT   = Answers(401, 401, 403, 403, 403, 403, 403, 403, 403, 403, 403, 403, OK,  404)
# fmt: on
ITS_COLLEAGUES = ITS_READERS._replace(newcomer=404)
OWN_TOKENS = ADMINS._replace(owner=404, lead=404, colleague=404, other_lead=404, newcomer=404)
THE_PERSON = ADMINS._replace(owner=OK)
NOBODY = Answers(*[404] * len(Answers._fields))
INVITING = ADMINS._replace(owner=OK, other_lead=404, newcomer=404)
THE_PERSONS_OWN = ITS_COLLEAGUES._replace(lead=403, colleague=403, service=403, viewer=403)
NO_LOGINS = ITS_OWNER._replace(admin=409, owner=409, lead=409)  # The site's hosts have them off.
NOT_RUNNING = ITS_AGENT._replace(agent=404)
"""A third host runs the attempt. tests/user_jobs/ shows what its agent is answered."""
HANDING_OVER = ITS_OWNER._replace(other=403)


class Row(NamedTuple):
    answers: Answers
    request: str
    body: dict | str | None = None
    """JSON, or the text of a file."""

    @property
    def route(self):
        return route(*self.request.partition("?")[0].split())

    def filled(self, references):
        """The method, the URL and the body, with these names or ids in them."""
        text = re.sub(r"\{(\w+)\}", lambda part: references[part[1]], json.dumps(self[1:]))
        request, body = json.loads(text)
        return *request.split(), body


def route(method, path):
    """The same for a line of the table and for the application's own route."""
    return f"{method.upper()} {re.sub(r'{.*?}', '{}', path)}"


GPU = {"devices": [{"kind": "gpu", "count": 1}]}
NEW = {"name": "new", **GPU}
OWNED = {"project": "{project}"}
MOUNTING = {"volumes": [{"volume": "{volume}"}]}
JOB = {"workload": "resnet50"}
SCRIPT = {"script": "train.py", "code": "{upload}"}
TRAINING = {**JOB, "batch_size": 64, "single_gpu_rate": 1000}
GRID = {"job": JOB, "matrix": {"gpus": [1]}}
SPACE = {"size_gib": 1, "protection": "raid1", "fabric": "{fabric}"}
MOCK = {"driver": "mock", "config": {"topology": "orange-pod"}}
MEMBERSHIP = "/v1/projects/{project}/members/{spare_user}"
SOON, LATER = ((datetime.now(UTC) + timedelta(days=n)).isoformat() for n in (100, 101))
RESERVING = {"name": "reserved", "starts_at": SOON, "lease_seconds": 60, "host": "host-14"}
WINDOW = {"fabric": "{spare_fabric}", "starts_at": SOON, "ends_at": LATER}
ROUTE = {"type": "webhook", "url": "{own_url}", "enabled": False}
TRIAL = {"host": "host-13", "devices": ["gpu22"]}
HELLO = {"instance": "first", "version": "1"}

# In an order in which one caller can make every request.
# fmt: off
TABLE = [Row(*line) for line in [
    (OPEN,        "GET /docs"),
    (OPEN,        "GET /docs/oauth2-redirect"),
    (OPEN,        "GET /docs/static/swagger-ui.css"),
    (OPEN,        "GET /openapi.json"),
    (OPEN,        "GET /healthz"),
    (OPEN,        "GET /readyz"),
    (ANY_TOKEN,   "GET /v1/whoami"),
    (ADMINS,      "GET /v1/backup-attempts"),
    (ADMINS,      "GET /v1/enrolments"),
    (ADMINS,      "POST /v1/enrolments", {"fabric": "pod"}),
    (NOBODY,      "POST /sign-ins/agent", {"secret": "unknown", "host": "host-1"}),
    (AGENTS,      "GET /v1/agent/host"),
    (OPEN,        "POST /sign-ins/requests", {"machine": "login-1"}),
    (NOBODY,      "POST /sign-ins/token", {"secret": "unknown", "machine": "login-1"}),
    (OPEN,        "POST /sign-ins/revoke", {"secret": "unknown"}),

    (READERS,     "GET /v1/fabrics"),
    (READERS,     "GET /v1/fabrics/{fabric}"),
    (READERS,     "GET /v1/fabrics/{fabric}/timeline"),
    (READERS,     "GET /v1/maintenance-windows"),
    (READERS,     "GET /v1/maintenance-windows/{window}"),
    (READERS,     "GET /v1/switches"),
    (READERS,     "GET /v1/capacity"),
    (READERS,     "GET /v1/devices"),
    (READERS,     "GET /v1/devices/{device}"),
    (READERS,     "GET /v1/hosts"),
    (READERS,     "GET /v1/hosts/{host}"),
    (READERS,     "GET /v1/arrays"),
    (READERS,     "GET /v1/profiles"),
    (READERS,     "GET /v1/profiles/{profile}"),
    (READERS,     "GET /v1/suites"),
    (READERS,     "GET /v1/suites/{suite}"),
    (READERS,     "GET /v1/events"),
    (READERS,     "GET /v1/attention"),
    (READERS,     "GET /v1/search?q=a"),
    (READERS,     "GET /v1/usage"),
    (READERS,     "GET /v1/idle-gpus"),
    (READERS,     "GET /v1/costs"),
    (READERS,     "GET /v1/prices"),
    (READERS,     "GET /v1/projects"),
    (ITS_READERS, "GET /v1/projects/{project}"),
    (PEOPLE,      "GET /v1/tokens"),
    (READERS,     "GET /v1/users"),
    (ITS_COLLEAGUES, "GET /v1/users/{user}"),
    (ITS_COLLEAGUES, "GET /v1/users/{user}/work"),
    (THE_PERSONS_OWN, "GET /v1/users/{user}/ssh-keys"),
    (THE_PERSONS_OWN, "POST /v1/users/{user}/ssh-keys", {"public_key": "{public_key}"}),
    (THE_PERSONS_OWN, "DELETE /v1/users/{user}/ssh-keys/{ssh_key}"),

    (READERS,     "GET /v1/compositions"),
    (ITS_READERS, "GET /v1/compositions/{composition}"),
    (ITS_READERS, "GET /v1/compositions/{composition}/former-drives"),
    (READERS,     "POST /v1/plans", GPU),
    (ITS_READERS, "POST /v1/plans", GPU | OWNED),
    (WRITERS,     "POST /v1/differences", {"compositions": [NEW]}),
    (ITS_WRITERS, "POST /v1/differences", {"compositions": [NEW]} | OWNED),
    (WRITERS,     "POST /v1/compositions", NEW),
    (ITS_WRITERS, "POST /v1/compositions", NEW | OWNED | {"name": "owned"}),
    (ITS_WRITERS, "POST /v1/compositions", NEW | OWNED | MOUNTING | {"name": "mounting"}),
    (ADMINS,      "POST /v1/compositions", NEW | {"name": "urgent", "priority": 1}),
    (ITS_OWNER,   "POST /v1/compositions/{idle}/preview", GPU),
    (ITS_OWNER,   "POST /v1/compositions/{composition}/renew", {"lease_seconds": 90_000}),
    (ITS_OWNER,   "POST /v1/compositions/{broken}/repair"),
    (ITS_OWNER,   "PATCH /v1/compositions/{idle}", GPU),
    (ITS_READERS, "GET /v1/compositions/{composition}/logins"),
    (NO_LOGINS,   "POST /v1/compositions/{composition}/scratch"),
    (ITS_OWNER,   "DELETE /v1/compositions/{composition}/scratch"),
    (ITS_OWNER,   "POST /v1/compositions/{composition}/shares", {"user": "{user}"}),
    (ITS_OWNER,   "DELETE /v1/compositions/{composition}/shares/{user}"),
    (ADMINS,      "POST /v1/adoptions", {"name": "adopted", "host": "{foreign_host}"}),

    (READERS,     "GET /v1/volumes"),
    (ITS_READERS, "GET /v1/volumes/{volume}"),
    (ITS_READERS, "GET /v1/volumes/{volume}/attachments"),
    (ITS_READERS, "GET /v1/volumes/{volume}/attachments/{attachment}"),
    (WRITERS,     "POST /v1/volumes", {"name": "new"} | SPACE),
    (ITS_WRITERS, "POST /v1/volumes", {"name": "owned"} | SPACE | OWNED),
    (ADMINS,      "POST /v1/volumes", {"name": "placed", "host": "{storage_host}"} | SPACE),
    (ADMINS,      "POST /v1/volumes", {"name": "forced", "overwrite": True} | SPACE),
    (ITS_OWNER,   "POST /v1/volumes/{volume}/attachments", {"composition": "{composition}"}),
    (ITS_OWNER,   "PATCH /v1/volumes/{spare_volume}?wait=60", {"size_gib": 101}),

    (ITS_AGENT,   "POST /v1/agent/benchmarks/{running}/reports", {"instance": "first"}),
    (READERS,     "POST /v1/estimates", TRAINING | {"gpus": 2}),
    (READERS,     "POST /v1/advice", {"workload": "llm", "tokens": 2e9}),
    (ITS_READERS, "POST /v1/estimates", TRAINING | {"composition": "{composition}"}),
    (READERS,     "GET /v1/benchmarks"),
    (ITS_READERS, "GET /v1/benchmarks/{result}"),
    (ITS_READERS, "GET /v1/benchmarks/{result}/logs"),
    (ITS_READERS, "GET /v1/benchmarks/{result}/samples"),
    (ITS_READERS, "GET /v1/benchmarks/{result}/report.html"),
    (READERS,     "GET /v1/exports/benchmarks"),
    (READERS,     "GET /v1/exports/benchmarks.csv"),
    (READERS,     "GET /v1/exports/devices.csv"),
    (READERS,     "GET /v1/exports/hosts.csv"),
    (READERS,     "GET /v1/exports/usage.csv"),
    (READERS,     "GET /v1/exports/costs.csv"),
    (READERS,     "GET /v1/baselines"),
    (ITS_READERS, "POST /v1/comparisons", {"benchmarks": ["{result}", "{running}"]}),
    (ITS_OWNER,   "POST /v1/benchmarks", JOB | {"composition": "{composition}"}),
    (ITS_WRITERS, "POST /v1/baselines", {"benchmark": "{result}"}),

    (WRITERS,     "GET /v1/uploads/{upload}"),
    (WRITERS,     "POST /v1/uploads", "code"),
    (ITS_OWNER,   "POST /v1/jobs", SCRIPT | {"composition": "{job_node}"}),
    (READERS,     "GET /v1/jobs"),
    (ITS_READERS, "GET /v1/jobs/{job}"),
    (ITS_READERS, "GET /v1/jobs/{job}/logs"),
    (ITS_READERS, "GET /v1/jobs/{job}/outputs"),
    (ITS_WRITERS, "GET /v1/jobs/{job}/outputs/{output}"),
    (ITS_OWNER,   "DELETE /v1/jobs/{ended_job}/outputs"),
    (ITS_OWNER,   "POST /v1/jobs/{job}/cancel"),
    (NOT_RUNNING, "GET /v1/agent/jobs/{attempt}/code"),
    (NOT_RUNNING, "GET /v1/agent/jobs/{attempt}/variables"),
    (NOT_RUNNING, "GET /v1/agent/jobs/{attempt}/outputs"),
    (NOT_RUNNING, "GET /v1/agent/jobs/{attempt}/files/{output}"),
    (NOT_RUNNING, "POST /v1/agent/jobs/{attempt}/files", "weights"),
    (NOT_RUNNING, "POST /v1/agent/jobs/{attempt}/outputs", {}),

    (READERS,     "GET /v1/sweeps"),
    (ITS_READERS, "GET /v1/sweeps/{sweep}"),
    (ITS_READERS, "GET /v1/sweeps/{sweep}/report"),
    (ITS_READERS, "GET /v1/sweeps/{sweep}/report.csv"),
    (ITS_READERS, "GET /v1/sweeps/{sweep}/report.html"),
    (READERS,     "POST /v1/sweep-plans", GRID),
    (ITS_READERS, "POST /v1/sweep-plans", GRID | OWNED),
    (WRITERS,     "POST /v1/sweeps", GRID | {"name": "new"}),
    (ITS_WRITERS, "POST /v1/sweeps", GRID | OWNED | {"name": "owned"}),

    (READERS,     "GET /v1/events/stream?after=0&wait=0"),
    (WHOLE_SITE,  "GET /metrics"),

    (AGENTS,      "POST /v1/agent/work", HELLO),
    (AGENTS,      "POST /v1/agent/storage", {}),
    (AGENTS,      "POST /v1/agent/logins", {"mode": "off", "is_clean": True}),
    (AGENTS,      "POST /v1/agent/host", HELLO | {"devices": []}),

    (ITS_WRITERS, "POST /v1/compositions", GPU | OWNED | RESERVING),
    (ADMINS,      "POST /v1/maintenance-windows", WINDOW),
    (ADMINS,      "DELETE /v1/maintenance-windows/{window}"),
    (ADMINS,      "POST /v1/profiles", NEW),
    (ADMINS,      "PUT /v1/profiles/{profile}", GPU),
    (ADMINS,      "POST /v1/prices", {"kind": "gpu", "per_hour": "2"}),
    (ADMINS,      "POST /v1/projects", {"name": "new"}),
    (ADMINS,      "PATCH /v1/projects/{project}", {"highest_priority": 1}),
    (ADMINS,      "POST /v1/tokens", {"name": "new", "role": "member"} | OWNED),
    (PEOPLE._replace(admin=404), "POST /v1/tokens", {"name": "own", "user": "me"}),
    (ADMINS,      "POST /v1/users", {"name": "new@example.org"}),
    (ADMINS,      "PATCH /v1/users/{spare_user}", {"email": "spare@example.org"}),
    (ITS_LEADS,   f"PUT {MEMBERSHIP}", {"role": "member"}),
    (ITS_LEADS,   f"DELETE {MEMBERSHIP}"),
    (ITS_LEADS._replace(lead=403), f"PUT {MEMBERSHIP}", {"role": "lead"}),
    (ADMINS,      "GET /v1/group-mappings"),
    (ADMINS,      "POST /v1/group-mappings", {"group": "lab"} | OWNED),
    (ADMINS,      "DELETE /v1/group-mappings/{mapping}"),
    (INVITING,    "POST /v1/users/{user}/invitations"),
    (ADMINS,      "POST /v1/users/{spare_user}/disable"),
    (ADMINS,      "POST /v1/users/{spare_user}/enable"),
    (THE_PERSON,  "GET /v1/users/{user}/mail"),
    (THE_PERSON,  "POST /v1/users/{user}/mail", {"mute": ["run_ended"]}),
    (ADMINS,      "GET /v1/notification-routes"),
    (ADMINS,      "GET /v1/notification-routes/{route}"),
    (ADMINS,      "GET /v1/notification-routes/{route}/deliveries"),
    (ADMINS,      "POST /v1/notification-routes", {"name": "new"} | ROUTE),
    (ADMINS,      "PATCH /v1/notification-routes/{route}", {"muted": ["attention"]}),
    (ADMINS,      "POST /v1/notification-routes/{route}/test", {}),
    (ADMINS,      "PATCH /v1/devices/{device}", {"labels": {"rack": "B4"}}),
    (ADMINS,      "POST /v1/devices/{device}/check", {}),
    (ADMINS,      "DELETE /v1/devices/{device}/check"),
    (ADMINS,      "POST /v1/fabrics/{fabric}/imports", "name,row\ngpu0,7"),
    (ADMINS,      "POST /v1/devices/{drive}/declare-blank"),
    (ADMINS,      "POST /v1/devices/{drive}/erase"),
    (ADMINS,      "PATCH /v1/hosts/{host}", {"max_devices": 20}),
    (ADMINS,      "POST /v1/fabrics/{fabric}/discover"),
    (ADMINS,      "POST /v1/fabrics/{fabric}/trials?wait=60", TRIAL),
    (ADMINS,      "GET /v1/trials"),
    (ADMINS,      "GET /v1/trials/{trial}"),
    (ADMINS,      "POST /v1/trials/{trial}/cancel"),
    (ADMINS,      "POST /v1/support-bundle", {}),
    (ADMINS,      "PATCH /v1/fabrics/{spare_fabric}", {"observe_seconds": 3600}),

    (ITS_OWNER,   "POST /v1/sweeps/{sweep}/cancel"),
    (ITS_OWNER,   "POST /v1/benchmarks/{running}/cancel"),
    (ITS_WRITERS, "DELETE /v1/baselines/{result}"),
    (ITS_OWNER,   "DELETE /v1/volumes/{volume}/attachments/{attachment}"),
    (ITS_OWNER,   "DELETE /v1/volumes/{spare_volume}"),
    (ITS_OWNER,   "DELETE /v1/compositions/{idle}"),
    (ADMINS,      "DELETE /v1/compositions/{broken}?ignore_agent=true"),
    (ADMINS,      "DELETE /v1/hosts/{host}/agent"),
    (ADMINS,      "DELETE /v1/devices/{missing_device}"),
    (ADMINS,      "DELETE /v1/hosts/{missing_host}"),
    (ADMINS,      "DELETE /v1/profiles/{profile}"),
    (ADMINS,      "DELETE /v1/prices/{price}"),
    (ADMINS,      "DELETE /v1/notification-routes/{route}"),
    (ADMINS,      "DELETE /v1/fabrics/{spare_fabric}"),
    (ADMINS,      "POST /v1/fabrics", {"name": "new"} | MOCK),
    (ADMINS,      "DELETE /v1/enrolments/{enrolment}"),
    (ADMINS,      "POST /v1/tokens/confirm"),
    (ADMINS,      "POST /v1/tokens/{token}/confirm"),
    (OWN_TOKENS,  "DELETE /v1/tokens/{token}"),
    (HANDING_OVER, "POST /v1/users/{user}/handover", {"to_project": True, "work": ["{stray}"]}),
    (ADMINS,      "PATCH /v1/fabrics/{fabric}?wait=60", {"paused": True}),
    (ADMINS,      "GET /v1/fabrics/{fabric}/differences"),
    (ADMINS,      "GET /v1/exports/site"),
    (ADMINS,      "POST /v1/differences", {"projects": [{"name": "new"}]}),
    (ADMINS,      "POST /v1/compositions/{stray}/forget"),
]]
# fmt: on
