"""`ETag` and `If-Match`, on everything that can be edited."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from rackweave.api.app import describe
from tests.support.api import lines, refused, with_drives
from tests.support.marks import on_sqlite

API = describe()
SHAPE_EDITS = {
    "devices": lines(gpu=2),
    "p2p": False,
    "mix_gpu_models": True,
    "same_chassis": "preferred",
    "same_socket": "preferred",
}
SERVICE_EDITS = {"in_service": False, "note": "flaky"}
# For each route that edits a resource: one such resource, and a new value for each field.
EDITS = {
    "/v1/compositions/{composition}": (
        "big",
        SHAPE_EDITS
        | {"profile": "small", "allow_power_cycle": True, "auto_repair": True}
        | {"idle_seconds": 600, "priority": 1},
    ),
    "/v1/fabrics/{fabric}": (
        "pod",
        {"config": {"failed_devices": ["gpu3"]}, "observe_seconds": 77, "paused": True}
        | {"burn_in_seconds": 60, "check_interval_seconds": 3600},
    ),
    "/v1/devices/{device}": ("gpu3", SERVICE_EDITS | {"labels": {"rack": "B4"}, "socket": 1}),
    "/v1/hosts/{host}": (
        "host-2",
        SERVICE_EDITS
        | {"hot_plug": False, "agentless": False, "max_devices": 3, "role": "storage"}
        | {"links": {"network": "blue"}},
    ),
    "/v1/projects/{project}": (
        "default",
        {"quotas": [{"kind": "gpu", "count": 9}], "longest_lease_seconds": 600}
        | {"highest_priority": 1, "volume_quota_gib": 1e6, "drive_grace_seconds": 0}
        | {"person_quotas": lines(gpu=4), "idle_limit_seconds": 3600},
    ),
    "/v1/projects/{project}/members/{user}": ("ada", {"role": "lead"}),
    "/v1/users/{user}": (
        "ada",
        {"email": "ada@example.org", "admin": True, "projects": []} | {"directory_account": "ada1"},
    ),
    "/v1/notification-routes/{route}": (
        "hook",
        {"url": "https://two.example", "secret": "whsec_" + "A" * 32}
        | {"muted": ["attention"], "enabled": True},
    ),
    "/v1/profiles/{profile}": ("small", SHAPE_EDITS | {"description": "two GPUs"}),
    "/v1/volumes/{volume}": ("data", {"size_gib": 200, "sealed": True}),
}
EDITING_ROUTES = [
    (method, path)
    for path, operations in API["paths"].items()
    for method in operations.keys() & {"patch", "put"}
    if not path.startswith("/v1/agent")  # An agent reports what it sees, and edits nothing.
]


@pytest.mark.system
@on_sqlite
@pytest.mark.parametrize(("method", "route"), EDITING_ROUTES)
def test_each_field_that_can_be_edited_changes_the_version(api, method, route):
    operation = API["paths"][route][method]
    model = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
    name, edits = EDITS[route]
    assert edits.keys() == API["components"]["schemas"][model]["properties"].keys()
    assert "412" in operation["responses"]
    api.add_fabric(topology=with_drives(4))
    api.post("profiles", {"name": "small", "devices": lines(gpu=1)})
    api.compose("big", lines(gpu=1))
    api.volume()
    api.as_person("ada", "default")
    hook = {"name": "hook", "type": "webhook", "url": "https://one.example", "enabled": False}
    api.post("notification-routes", hook)
    *_, kind = re.findall(r"\{(\w+)\}", route)
    path, body = route.removeprefix("/v1/").format_map({"project": "default", kind: name}), {}
    read = f"{kind}s/{name}" if "/members/" in route else path
    wait = {"wait": 60} if "202" in operation["responses"] else {}

    for field, value in edits.items():
        seen = {"If-Match": api.attempt("GET", read).headers["etag"]}
        body = (body if method == "put" else {}) | {field: value}
        reply = api.attempt(method, path, body, seen, **wait)
        assert reply.is_success, reply.text
        assert reply.headers["etag"] == api.attempt("GET", read).headers["etag"], field
        refused(api.attempt(method, path, body, seen), 412, "stale_version")
    if "delete" in API["paths"][route]:
        refused(api.attempt("DELETE", path, None, seen), 412, "stale_version")


def etag(api, name="big"):
    return api.attempt("GET", f"compositions/{name}", wait=60).headers["etag"]


def test_every_change_is_refused_for_a_stale_version(pod):
    pod.compose("big", lines(gpu=1))
    stale = {"If-Match": etag(pod)}
    pod.resize("big", lines(gpu=1, nvme=1))
    before = pod.snapshot()

    for request in (
        ("PATCH", "compositions/big", {"devices": lines(gpu=2)}),
        ("POST", "compositions/big/renew", {"lease_seconds": 60}),
        ("POST", "compositions/big/repair", None),
        ("POST", "compositions/big/forget", None),
        ("DELETE", "compositions/big", None),
    ):
        refused(pod.attempt(*request, stale), 412, "stale_version")
    refused(pod.attempt("DELETE", "compositions/big", None, stale, wait=60), 412, "stale_version")

    assert pod.snapshot() == before


@pytest.mark.system
@on_sqlite
def test_the_version_follows_what_a_user_can_edit_or_lose(api):
    api.add_fabric(topology=with_drives(4))
    api.volume()
    seen = [api.try_compose("big", lines(gpu=2)).headers["etag"]]
    assert etag(api) == seen[0]
    api.post("fabrics/pod/discover", wait=60)
    api.configure(failed_devices=["gpu1"])
    api.until("compositions/big", "degraded")
    assert etag(api) == seen[0]

    for change in (
        lambda: api.post("compositions/big/repair"),
        lambda: api.resize("big", lines(gpu=3)),
        lambda: api.call("PATCH", "compositions/big", {"auto_repair": True}),
        lambda: api.post("compositions/big/renew", {"lease_seconds": 600}),
        lambda: api.attach("big"),
    ):
        change()
        assert etag(api) not in seen
        seen.append(etag(api))


@on_sqlite
def test_if_match_takes_a_list_a_star_and_a_tag_that_a_proxy_weakened(pod):
    pod.compose("big")
    for priority, header in enumerate(("{}", '"other", {}', "W/{}", "*"), start=1):
        headers = {"If-Match": header.format(etag(pod))}
        reply = pod.attempt("PATCH", "compositions/big", {"priority": priority}, headers)
        assert (reply.status_code, reply.headers["etag"]) == (202, etag(pod))
    refused(pod.attempt("DELETE", "compositions/big", None, {"If-Match": ""}), 412, "stale_version")


@on_sqlite
def test_a_version_does_not_fit_a_later_composition_of_that_name(pod):
    pod.compose("big")
    old = {"If-Match": etag(pod)}
    pod.release()
    pod.compose("big")

    refused(pod.attempt("DELETE", "compositions/big", None, old), 412, "stale_version")


@on_sqlite
def test_a_repeated_request_gets_its_first_reply_and_not_412(pod):
    pod.compose("big")
    headers = {"If-Match": etag(pod), "Idempotency-Key": "k"}
    request = ("POST", "compositions/big/renew", {"lease_seconds": 600}, headers)

    assert [pod.attempt(*request).status_code for _ in range(2)] == [200, 200]


@pytest.mark.parametrize(("method", "path"), [("PATCH", "compositions/big"), ("PUT", "profiles/p")])
def test_of_several_changes_to_one_version_only_one_is_made(pod, method, path):
    pod.compose("big", lines(gpu=1))
    pod.post("profiles", {"name": "p", "devices": lines(gpu=1)})
    headers = {"If-Match": pod.attempt("GET", path).headers["etag"]}

    def resize(count):
        return pod.attempt(method, path, {"devices": lines(gpu=count)}, headers)

    with ThreadPoolExecutor(6) as pool:
        statuses = sorted(reply.status_code for reply in pool.map(resize, range(2, 8)))

    assert statuses[0] < 300
    assert statuses[1:] == [412] * 5
