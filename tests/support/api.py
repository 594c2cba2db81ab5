"""The API as a test talks to it."""

import csv
import io
import time

import httpx

SETTLE = 60


def lines(**counts):
    return [{"kind": kind, "count": count} for kind, count in counts.items()]


def names(composition, kind=None):
    devices = [device for node in composition["nodes"] for device in node["devices"]]
    return [device["name"] for device in devices if kind in (None, device["kind"])]


def column(report, field):
    return [point[field] for point in report["points"]]


def chassis(*sizes, hosts=2, **gpu):
    """A topology with a chassis of GPUs for each size."""
    boxes = {f"box-{index}": size for index, size in enumerate(sizes)}
    return {
        "switches": [{"name": "tor"}, *({"name": box, "parent": "tor"} for box in boxes)],
        "hosts": [{"name": f"host-{n + 1}", "switch": "tor"} for n in range(hosts)],
        "devices": [
            {"kind": "gpu", "model": "A100", "switch": box, "count": size, **gpu}
            for box, size in boxes.items()
        ],
    }


def with_drives(count, hosts=4):
    """A topology with eight GPUs, and pooled drives of 1,000 GiB."""
    topology = chassis(8, hosts=hosts)
    drives = {"kind": "nvme", "model": "SSD", "capacity_gib": 1000, "switch": "tor", "count": count}
    return {**topology, "devices": [*topology["devices"], drives]}


def eventually(probe, seconds=SETTLE, every=0.02):
    """It asks less often as time passes, since asking takes CPU from what is awaited."""
    began = time.monotonic()
    while not (found := probe()):
        waited = time.monotonic() - began
        assert waited < seconds, "it never happened"
        time.sleep(every and max(every, min(waited / 20, 0.1)))
    return found


def refused(reply, status, code):
    """Check that a reply is this problem, and return it."""
    assert reply.status_code == status, reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.json()["code"] == code
    return reply.json()


def blamed(reply):
    """The fields that a refusal names."""
    assert 400 <= reply.status_code < 500, reply.text
    return [error["field"] for error in reply.json()["errors"]]


class Api:
    """`attempt` and `try_compose` give the raw reply. The rest insist on success."""

    def __init__(self, url, token, verify=False):
        self.url = url
        self.token = token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(
            base_url=url, headers=headers, timeout=2 * SETTLE, verify=verify, trust_env=False
        )

    def attempt(self, method, path, body=None, headers=None, **query):
        return self.http.request(method, f"/v1/{path}", json=body, params=query, headers=headers)

    def call(self, method, path, body=None, **query):
        reply = self.attempt(method, path, body, **query)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def get(self, path, **query):
        return self.call("GET", path, **query)

    def post(self, path, body=None, **query):
        return self.call("POST", path, body, **query)

    def items(self, path, **query):
        return self.get(path, limit=1000, **query)["items"]

    def add_fabric(self, name="pod", topology="orange-pod", **config):
        config = {"topology": topology, **config}
        return self.post("fabrics", {"name": name, "driver": "mock", "config": config})

    def hand_over(self, fabric="pod"):
        """What an admin does before a real fabric with no agents can be composed on."""
        for host in self.items("hosts", fabric=fabric):
            self.call("PATCH", f"hosts/{host['id']}", {"agentless": True})
        for drive in self.items("devices", fabric=fabric, state="held"):
            self.post(f"devices/{drive['id']}/declare-blank")

    def configure(self, fabric="pod", **config):
        return self.call("PATCH", f"fabrics/{fabric}", {"config": config}, wait=SETTLE)

    def try_compose(self, name="big", devices=None, **spec):
        body = {"name": name, "devices": devices or lines(gpu=2), **spec}
        return self.attempt("POST", "compositions", body)

    def start_composing(self, *arguments, **spec):
        reply = self.try_compose(*arguments, **spec)
        assert reply.status_code == 202, reply.text
        return reply.json()

    def settled(self, composition):
        return self.get(f"compositions/{composition['id']}", wait=SETTLE)

    def compose(self, *arguments, **spec):
        return self.settled(self.start_composing(*arguments, **spec))

    def held_up(self, composition):
        """The composition, once it has a reason to give."""
        path = f"compositions/{composition['id']}"
        return eventually(lambda: (now := self.get(path))["reason"] and now)

    def resize(self, name, devices, wait=SETTLE, **query):
        return self.call("PATCH", f"compositions/{name}", {"devices": devices}, wait=wait, **query)

    def release(self, name="big", wait=SETTLE, **query):
        return self.call("DELETE", f"compositions/{name}", wait=wait, **query)

    def benchmark(self, composition="big", workload="resnet50", wait=0, **spec):
        body = {"composition": composition, "workload": workload, **spec}
        return self.post("benchmarks", body, wait=wait)

    def outcome(self, benchmark):
        return self.get(f"benchmarks/{benchmark['id']}", wait=2 * SETTLE - 1)

    def log(self, benchmark):
        return [line["text"] for line in self.items(f"benchmarks/{benchmark['id']}/logs")]

    def sweep(self, workload="resnet50", job=(), wait=0, **matrix):
        body = {"job": {"workload": workload, **dict(job)}, "matrix": matrix}
        return self.post("sweeps", body, wait=wait)

    def ended(self, sweep):
        return self.get(f"sweeps/{sweep['id']}", wait=SETTLE)

    def report(self, sweep):
        return self.get(f"sweeps/{sweep['id']}/report")

    def csv(self, path, **query):
        reply = self.attempt("GET", path, **query)
        assert reply.headers["content-type"] == "text/csv; charset=utf-8", reply.text
        return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))

    def devices_in(self, state, **query):
        return [device["name"] for device in self.items("devices", state=state, **query)]

    def everything_is_free(self):
        return {thing["state"] for thing in self.items("devices") + self.items("hosts")} == {"free"}

    def actions(self, **query):
        return [event["action"] for event in self.items("events", **query)]

    def snapshot(self):
        """All that a refused request must leave as it was."""
        kinds = ("fabrics", "devices", "hosts", "compositions", "benchmarks", "events", "tokens")
        found = {kind: self.items(kind) for kind in (*kinds, "sweeps", "baselines", "volumes")}
        return found | {"tokens": [token | {"last_used_at": None} for token in found["tokens"]]}

    def as_new(self, name, role, **scope):
        issued = self.post("tokens", {"name": name, "role": role, **scope})
        return Api(self.url, issued["secret"])

    def as_member(self, project):
        self.post("projects", {"name": project})
        return self.as_new(f"{project}-member", "member", project=project)

    def as_person(self, name, *projects, role="member", **spec):
        """Add a person to these projects, and act as them."""
        memberships = [{"project": project, "role": role} for project in projects]
        self.post("users", {"name": name, "projects": memberships, **spec})
        return Api(self.url, self.post("tokens", {"name": "tests", "user": name})["secret"])

    def as_agent(self, host="host-1"):
        return self.as_new(f"{host}-agent", "agent", host=host)

    def try_volume(self, name="data", size_gib=100, protection="raid5", **spec):
        body = {"name": name, "size_gib": size_gib, "protection": protection, **spec}
        return self.attempt("POST", "volumes", body)

    def volume(self, *arguments, wait=SETTLE, **spec):
        reply = self.try_volume(*arguments, **spec)
        assert reply.status_code == 202, reply.text
        return self.get(f"volumes/{reply.json()['id']}", wait=wait)

    def try_attach(self, composition, access="read_only", volume="data", wait=SETTLE, **spec):
        body = {"composition": composition, "access": access, **spec}
        return self.attempt("POST", f"volumes/{volume}/attachments", body, wait=wait)

    def attach(self, *arguments, **spec):
        return self.try_attach(*arguments, **spec).raise_for_status().json()

    def detach(self, composition, volume="data", wait=SETTLE, **query):
        return self.call(
            "DELETE", f"volumes/{volume}/attachments/{composition}", wait=wait, **query
        )

    def until(self, path, state=None, reason=""):
        """A thing, once it is in this state and these words are in its reason."""

        def matching():
            now = self.get(path)
            return state in (None, now["state"]) and reason in (now["reason"] or "") and now

        return eventually(matching)

    def pause(self, paused=True, **query):
        return self.call("PATCH", "fabrics/pod", {"paused": paused}, wait=SETTLE, **query)

    def differences(self):
        """Whether each is disruptive, by its kind and subject."""
        self.get("fabrics/pod", wait=SETTLE)
        found = self.items("fabrics/pod/differences")
        return {(one["kind"], one["subject"]): one["disruptive"] for one in found}
