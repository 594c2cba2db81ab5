"""A site with one of everything, at rest.

The project `kestrel` is the one whose work is asked about, and all its names begin alike.
Its work belongs to a person. `otter` has work of its own beside it, made with a service token.
"""

from dataclasses import dataclass

from tests.support.api import Api, eventually, lines, with_drives
from tests.support.logins import new_key
from tests.support.played_agent import PlayedAgent, measured
from tests.support.routes import TRIAL, WINDOW
from tests.support.user_jobs import JobAgent, run_job, upload

OWNER, OTHER = "kestrel", "otter"
SETTINGS = {"agent_timeout_seconds": 86_400, "requests_per_second": 10**6, "secret_key": "k" * 32}
"""For its server: played agents are silent for long, and tests ask without a pause."""


@dataclass
class Site:
    callers: dict[str, Api]
    things: dict[str, dict]
    """As the API showed them, by the part that they play."""

    def references(self, by):
        """Each thing's `name` or `id`. One that has only the other goes by that."""
        return {
            part: thing.get(by) or thing.get("id") or thing["name"]
            for part, thing in self.things.items()
        }

    def secrets(self):
        """Words that would tell an outsider of the owner's work."""
        owned = [t for t in self.things.values() if OWNER in (t.get("project"), t.get("name"))]
        return {OWNER, self.things["attachment"]["id"], *(thing["id"] for thing in owned)}

    def keep_running(self):
        """If the owner's running benchmark has ended, returns it and starts another."""
        owner, agent = self.callers["owner"], PlayedAgent(self.callers["agent"])
        run = owner.get(f"benchmarks/{self.things['running']['id']}")
        if not run["ended_at"]:
            return None
        started = agent.take() or (owner.benchmark(run["composition_id"]) and agent.take())
        if started:
            self.things["running"] = owner.get(f"benchmarks/{started['benchmark_id']}")
        return run


def fill(admin):
    things = _pool(admin)
    service, other = admin.as_member(OWNER), admin.as_member(OTHER)
    owner = admin.as_person(f"{OWNER}-ada", OWNER)
    callers = {
        "nobody": Api(admin.url, None),
        "revoked": admin.as_new("former", "admin"),
        "admin": admin,
        "owner": owner,
        "lead": admin.as_person(f"{OWNER}-lead", OWNER, role="lead"),
        "colleague": admin.as_person(f"{OWNER}-ben", OWNER),
        "service": service,
        "other": other,
        "other_lead": admin.as_person(f"{OTHER}-lead", OTHER, role="lead"),
        "newcomer": admin.as_person("newcomer"),
        "viewer": admin.as_new("watcher", "viewer"),
        "other_viewer": admin.as_new(f"{OTHER}-watcher", "viewer", project=OTHER),
        "agent": admin.as_agent("host-1"),
        "other_agent": admin.as_agent("host-2"),
    }
    callers["revoked"].get("whoami")  # So that anything which remembers tokens has met it.
    admin.call("DELETE", "tokens/former")
    things["project"] = admin.get(f"projects/{OWNER}")
    things["user"] = owner.get("users/me")
    things["public_key"] = {"name": new_key()}
    things["ssh_key"] = owner.post("users/me/ssh-keys", {"public_key": new_key(), "name": "laptop"})
    things["spare_user"] = admin.post("users", {"name": "spare"})
    things["mapping"] = admin.call("POST", "group-mappings", {"group": "staff", "role": "admin"})
    things["token"] = admin.post(
        "tokens", {"name": f"{OWNER}-ci", "role": "member", "project": OWNER}
    )
    things |= _work(owner, OWNER, "host-1", callers["agent"])
    theirs = _work(other, OTHER, "host-2", callers["other_agent"])
    things |= {f"other_{part}": thing for part, thing in theirs.items()}
    things |= _more_work(admin, owner)
    things |= _jobs(admin, owner, other)
    return Site(callers, things)


def _pool(admin):
    by_hand = {"host-16": ["gpu23"]}
    topology = with_drives(7, hosts=16)
    topology["devices"][0]["count"] = 24
    spare = {"switches": [{"name": "top"}], "hosts": [{"name": "spare-1", "switch": "top"}]}
    fabrics = {
        "fabric": admin.add_fabric(
            topology=topology, foreign_machines=by_hand, drives_with_data=["nvme6"]
        ),
    }
    # One more GPU and one more host come and go.
    gpu = {"kind": "gpu", "model": "A100", "switch": "tor"}
    host = {"name": "host-17", "switch": "tor"}
    more = {"devices": [*topology["devices"], gpu], "hosts": [*topology["hosts"], host]}
    admin.configure(topology=topology | more)
    admin.configure(topology=topology)
    return fabrics | {
        "missing_device": admin.get("devices/gpu24"),
        "missing_host": admin.get("hosts/host-17"),
        "driver": {"name": "mock"},
        "drive": admin.get("devices/nvme6"),
        "trial": admin.post("fabrics/pod/trials", TRIAL, wait=60),
        "spare_fabric": admin.add_fabric("spare", {**spare, "devices": []}),
        "window": admin.post("maintenance-windows", WINDOW | {"fabric": "spare"}),
        "host": admin.get("hosts/host-1"),
        "storage_host": admin.call("PATCH", "hosts/host-15", {"role": "storage"}),
        "foreign_host": admin.get("hosts/host-16"),
        "profile": admin.post("profiles", {"name": "small", "devices": lines(gpu=1)}),
        "price": admin.post("prices", {"kind": "gpu", "per_hour": "1.20", "currency": "EUR"}),
        # The only receiver that is sure to be there is the server itself, which answers 405.
        "own_url": {"name": (own_url := f"{admin.url}/healthz")},
        "route": admin.post(
            "notification-routes",
            {"name": "hook", "type": "webhook", "url": own_url, "enabled": False},
        ),
        "enrolment": {"id": admin.post("enrolments", {"fabric": "pod"})["id"]},
        "suite": {"name": "orange-pod"},
        "instance": {"name": "first"},
    }


def _work(member, project, host, agent_api):
    """A composition with one run behind it and one under way, and a volume."""
    composition = member.compose(f"{project}-node", lines(gpu=1), host=host, lease_seconds=86_400)
    agent = PlayedAgent(agent_api)
    result, running = (member.benchmark(composition["id"]) for _ in range(2))
    agent.report(result, lines=[f"{project} trains"], **measured(agent.take()["job"]))
    assert agent.take()["benchmark_id"] == running["id"]
    member.post("baselines", {"benchmark": result["id"]})
    return {
        "composition": composition,
        "device": composition["nodes"][0]["devices"][0],
        "result": result,
        "running": running,
        "volume": member.volume(f"{project}-data", protection="raid1", fabric="pod"),
    }


def _more_work(admin, owner):
    """What the owner alone has: something for each call to act on."""
    idle, broken, stray = (
        owner.compose(f"{OWNER}-{name}", lines(gpu=1), host=host)
        for name, host in (("idle", "host-3"), ("broken", "host-4"), ("stray", "host-6"))
    )
    admin.configure(failed_devices=[broken["nodes"][0]["devices"][0]["name"]])
    owner.until(f"compositions/{broken['id']}", "degraded")
    attachment = owner.attach(idle["id"], volume=f"{OWNER}-data")
    PlayedAgent(admin.as_agent("host-5")).take()
    grid = {"job": {"workload": "resnet50"}, "matrix": {"gpus": [1]}, "hosts": ["host-5"]}
    sweep = owner.post("sweeps", {"name": f"{OWNER}-sweep", **grid})
    sweep = eventually(lambda: (now := owner.get(f"sweeps/{sweep['id']}"))["benchmark_id"] and now)
    return {
        "idle": idle,
        "broken": broken,
        "stray": stray,
        "attachment": {"id": attachment["id"], "name": idle["name"]},
        "spare_volume": owner.volume(f"{OWNER}-spare", protection="raid1", fabric="pod"),
        "sweep": sweep,
        "sweep_node": owner.settled({"id": sweep["composition_id"]}),
        "sweep_run": owner.get(f"benchmarks/{sweep['benchmark_id']}"),
    }


def _jobs(admin, owner, other):
    """One job that has ended and one that is running, each with an output."""
    agent = JobAgent(admin, "host-7")
    node = owner.compose(f"{OWNER}-job-node", lines(gpu=1), host="host-7")
    ended = run_job(owner, name=f"{OWNER}-ended", composition=node["id"])
    agent.start().save({"model.pt": b"old"}).succeed()
    owner.until(f"jobs/{ended['id']}", "succeeded")
    job = run_job(owner, name=f"{OWNER}-job", composition=node["id"])
    agent.start().save({"model.pt": b"new"})
    owner.until(f"jobs/{job['id']}", "running")
    upload(admin)
    return {
        "job_node": node,
        "ended_job": ended,
        "job": job,
        "attempt": {"id": agent.attempt},
        "upload": {"id": upload(other)},
        "output": {"id": owner.items(f"jobs/{job['id']}/outputs")[0]["digest"]},
    }
