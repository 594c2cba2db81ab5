"""Operations and faults on a cluster, in an order that a seed decides, and then the reckoning."""

import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from tests.faults.clients import Client
from tests.faults.cluster import LEASE_SECONDS
from tests.faults.invariants import Auditor, NotSettled, require
from tests.support.api import SETTLE, eventually

_PROJECTS = {"vision": 10, "speech": 10}
_CLIENTS = 4
_PAST_THE_LEASE = LEASE_SECONDS + 1


class Faults:
    """Each is over when it returns. Those with different targets overlap."""

    def __init__(self, cluster):
        self._cluster = cluster

    def kill_server(self, rng, number):
        self._cluster.servers[number].kill_for(rng.uniform(0, 1))
        self._cluster.await_server(number)

    def pause_server(self, rng, number):
        self._cluster.servers[number].pause_for(_PAST_THE_LEASE + rng.uniform(0, 1))

    def kill_agent(self, rng, number):
        self._cluster.agents[number].kill_for(rng.uniform(0, 1))

    def pause_agent(self, rng, number):
        self._cluster.agents[number].pause_for(rng.uniform(1, 7))

    def restart_database(self, rng, _):
        database = self._cluster.postgres
        rng.choice([database.crash, database.stop])()
        time.sleep(rng.uniform(0, 1))
        database.start()

    def kill_director(self, rng, _):
        """In the middle of an edit, if one comes soon."""
        hardware, deadline = self._cluster.fabric.hardware, time.monotonic() + 2
        while hardware.wiring.edit is None and time.monotonic() < deadline:
            time.sleep(0.02)
        self._cluster.director.kill_for(rng.uniform(0, 1))
        self._cluster.await_director()

    def lose_directors_reply(self, rng, _):
        after = rng.randint(0, 30)
        self._spoil(
            *({"effect": "lose_reply", "after": after + n} for n in (0, rng.randint(1, 30)))
        )

    def lose_servers_reply(self, rng, _):
        self._cluster.proxy.lose_reply_to("POST /v1/compositions", "POST /v1/benchmarks")
        self._cluster.proxy.lose_reply_to("PATCH", "DELETE", "POST /v1/agent/benchmarks")

    def _spoil(self, *faults):
        fabric = self._cluster.fabric
        fabric.configure(faults=faults)
        last = faults[-1]["after"]
        eventually(lambda: fabric.hardware.wiring.calls.get("any", 0) > last, 3 * SETTLE, 0.2)


_TARGETS = {
    "kill_server": "server",
    "pause_server": "server",
    "kill_agent": "agent",
    "pause_agent": "agent",
    "restart_database": "database",
    "kill_director": "director",
    "lose_directors_reply": "director",
    "lose_servers_reply": "proxy",
}


class Chaos:
    def __init__(self, cluster, seed):
        self._cluster = cluster
        self._rng = random.Random(seed)
        self._faults = Faults(cluster)
        self._writing = threading.Lock()
        self._journal = cluster.folder / "journal.log"
        self._auditor = Auditor(cluster.api, cluster.fabric.hardware, 2 * SETTLE)
        tokens = [cluster.api.as_member(project).token for project in _PROJECTS]
        self._set_quotas(_PROJECTS)
        self._clients = [Client(cluster, tokens[n % 2], self._note) for n in range(_CLIENTS)]
        self.struck = Counter()

    def _note(self, text):
        with self._writing, self._journal.open("a") as journal:
            print(datetime.now().astimezone().strftime("%F %T,%f")[:-3], text, file=journal)

    def _set_quotas(self, quotas):
        for project, gpus in quotas.items():
            body = {"quotas": [{"kind": "gpu", "count": gpus}]}
            self._cluster.api.call("PATCH", f"projects/{project}", body)
            self._auditor.quota_changed(project, gpus)

    def run(self, operations, faults):
        """Each client and each target does one thing at a time, so neither outruns the other."""
        kinds = [
            kind for _ in range(faults) for kind in self._rng.sample(list(_TARGETS), len(_TARGETS))
        ]
        # Every fault has operations after it.
        script = [(self._rng.uniform(0, operations * 0.9), kind) for kind in kinds[:faults]]
        script = sorted([*script, *((number, "") for number in range(operations))])
        busy = {}
        with ThreadPoolExecutor(16) as pool:
            for place, kind in script:
                seed, number = self._rng.getrandbits(32), self._rng.randrange(2)
                if kind:
                    number *= _TARGETS[kind] in ("server", "agent")
                    actor, work = (_TARGETS[kind], number), (self._strike, kind, number, seed)
                else:
                    actor = self._clients[place % _CLIENTS]
                    work = (actor.operate, place, seed)
                if actor in busy:
                    busy[actor].result()
                busy[actor] = pool.submit(*work)
            for last in busy.values():
                last.result()

    def _strike(self, kind, number, seed):
        self._note(f"FAULT {kind} {number} begins")
        getattr(self._faults, kind)(random.Random(seed), number)
        self._note(f"FAULT {kind} {number} is over")
        with self._writing:
            self.struck[kind] += 1

    def reckon(self):
        """Return how things ended."""
        self._note("the reckoning begins")
        self._cluster.proxy.calm()
        for number in range(2):
            self._cluster.await_server(number)
        promised = {key for client in self._clients for key in client.promises}
        runs = {key for client in self._clients for key in client.benchmarks}
        self._auditor.at_rest()
        outcomes = Counter(f"benchmark {self._outcome(run)}" for run in runs)
        self._auditor.at_rest()
        for client in self._clients:
            client.require_promises_kept()
        self._auditor.wind_up()

        events = self._events()
        for kind, acknowledged in (("cmp", promised), ("bmk", runs)):
            made = {e["subject_id"] for e in events if e["subject_id"].startswith(kind)}
            odd = f"made but never acknowledged, or the reverse: {made ^ acknowledged}"
            require(made == acknowledged, NotSettled, odd)
        for name, daemon in self._cluster.daemons().items():
            daemon.require_alive()
            for life in daemon.lives:
                assert "Traceback" not in life.log.read_text(), f"{name}; see {life.log}"
        return outcomes + Counter(event["action"] for event in events)

    def _outcome(self, key):
        run = self._cluster.api.outcome({"id": key})
        excused = run["state"] in ("succeeded", "cancelled") or run["cause"] == "agent_lost"
        require(excused, NotSettled, f"{key} is {run['state']}: {run['reason']}")
        return run["state"]

    def _events(self):
        events, cursor = [], ""
        while cursor is not None:
            page = self._cluster.api.get("events", limit=1000, cursor=cursor)
            events, cursor = events + page["items"], page["next_cursor"]
        return events

    def evidence(self):
        """Save what there is to know beside the logs, and return a guide to it."""
        folder, api = self._cluster.folder, self._cluster.api
        api.http.timeout = 5
        sources = {
            "wiring": lambda: self._cluster.fabric.hardware.wiring.model_dump(mode="json"),
            "director-calls": lambda: self._cluster.fabric.calls,
            "events": self._events,
            **{
                k: lambda k=k: api.items(k) for k in ("fabrics", "compositions", "devices", "hosts")
            },
        }
        for name, read in sources.items():
            try:
                text = json.dumps(read(), indent=1)
            except Exception as error:
                text = f"could not be read: {error!r}"
            (folder / f"{name}.json").write_text(text)
        guide = [f"{folder} has journal.log, postgres.log, the state at the end as JSON, and:"]
        for name, daemon in self._cluster.daemons().items():
            guide.append(f"{name}: {', '.join(life.log.name for life in daemon.lives)}")
            guide += [f"    {line}" for line in daemon.process.log.read_text().splitlines()[-8:]]
        return "\n".join([*guide, "journal.log:", *self._journal.read_text().splitlines()[-30:]])
