"""A user who asks until there is an answer, and remembers all that was acknowledged."""

import random
import time
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from tests.faults.cluster import AGENT_HOSTS
from tests.faults.invariants import ENDED, NotSettled, require
from tests.support.api import Api, lines

_PATIENCE_SECONDS = 180
_MOST_LIVE = 2


@dataclass
class Promise:
    name: str
    shapes: list
    """Those that it may end with: the last acknowledged, and any whose reply was lost since."""
    hosts: list = field(default_factory=list)
    released: bool = False


class Client:
    def __init__(self, cluster, token, note):
        self._api = Api(cluster.proxy.url, token)
        self._api.http.timeout = 10
        self._images = str(cluster.images)
        self._note = note
        self._was_repeated = False
        self.promises = {}
        self.benchmarks = []

    def operate(self, number, seed):
        """One change, by a choice that rests on the seed and on what this client has."""
        rng = random.Random(seed)
        live = [key for key, promise in self.promises.items() if not promise.released]
        shape = lines(gpu=rng.randint(1, 4), **({"nvme": 1} if rng.random() < 0.3 else {}))
        wait, roll = rng.choice([0, 1, 3]), rng.random()
        if not live or (len(live) < _MOST_LIVE and roll < 0.4):
            self._compose(number, shape, wait, rng)
            return
        chosen = rng.choice(live)
        has_agent = set(self.promises[chosen].hosts[:1]) & set(AGENT_HOSTS)
        if has_agent and roll > 0.7:
            self._benchmark(number, chosen, wait=8)
        elif rng.random() < 0.4:
            self._resize(number, chosen, shape, wait)
        else:
            self._ask(number, "DELETE", f"compositions/{chosen}", None, wait, (), force=True)
            self.promises[chosen].released = True

    def _compose(self, number, shape, wait, rng):
        body = {"name": f"c{number}", "devices": shape, "node_count": rng.choice([1, 1, 1, 2])}
        body["queue"] = rng.random() < 0.3
        refusals = ("insufficient_capacity", "quota_exceeded")
        if made := self._ask(number, "POST", "compositions", body, wait, refusals):
            hosts = [node["host"] for node in made["nodes"]]
            self.promises[made["id"]] = Promise(made["name"], [shape], hosts)

    def _resize(self, number, key, shape, wait):
        refusals = ("insufficient_capacity", "quota_exceeded", "wrong_state", "in_use")
        if self._ask(number, "PATCH", f"compositions/{key}", {"devices": shape}, wait, refusals):
            self.promises[key].shapes = [shape]
        elif self._was_repeated:
            self.promises[key].shapes.append(shape)

    def _benchmark(self, number, key, wait):
        body = {"composition": key, "node": 0, "workload": "storage", "seconds": 0.1}
        body["data"] = {"images": self._images}
        if run := self._ask(number, "POST", "benchmarks", body, wait, ("wrong_state",)):
            self.benchmarks.append(run["id"])

    def _ask(self, number, method, path, body, wait, refusals, **query):
        """The reply, or None for one of the refusals that can be expected."""
        what = f"operation {number}: {method} {path} {body or ''}"
        key = {"Idempotency-Key": f"operation-{number}"} if method == "POST" else None
        deadline, self._was_repeated = time.monotonic() + _PATIENCE_SECONDS, False
        self._note(what)
        while True:
            with suppress(httpx.TransportError):
                reply = self._api.attempt(method, path, body, key, wait=wait, **query)
                if reply.status_code not in (502, 503):
                    break
            assert time.monotonic() < deadline, f"{what} never got an answer"
            self._was_repeated = True
            time.sleep(0.2)
        said = reply.json()
        gist = [said.get(name) for name in ("id", "state", "code", "detail") if name in said]
        self._note(
            f"operation {number}: {reply.status_code} {gist}" + " (repeated)" * self._was_repeated
        )
        assert reply.is_success or said["code"] in refusals, f"{what}: {reply.text}"
        return said if reply.is_success else None

    def require_promises_kept(self):
        for key, promise in self.promises.items():
            now = self._api.get(f"compositions/{key}")
            what = f"{promise} is {now['state']} with {now['request']['devices']}: {now['reason']}"
            if promise.released:
                require(now["state"] in ENDED, NotSettled, what)
                continue
            require(now["state"] in ("ready", "queued", "failed"), NotSettled, what)
            if now["state"] == "ready" and not now["rolled_back"]:
                kinds = [device["kind"] for device in now["nodes"][0]["devices"]]
                shape = lines(**{kind: kinds.count(kind) for kind in sorted(set(kinds))})
                require(shape in promise.shapes, NotSettled, what)
