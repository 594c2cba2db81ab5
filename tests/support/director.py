"""A simulated Liqid director on a real port, and a bare client for it."""

import threading
from contextlib import contextmanager

import httpx

from rackweave.simulator.scenario import Scenario
from rackweave.simulator.wire import routes
from rackweave.simulator.wire.server import BASE, SimulatorServer
from tests.support.hardware import Hardware

HOST_NAMES = {"pcpu0": "host-1", "pcpu1": "host-2"}


class DirectorClient:
    def __init__(self, url, **options):
        self.url = url
        self.http = httpx.Client(base_url=url, trust_env=False, **{"verify": False, **options})
        self.hardware = Hardware(lambda: self._state()["wiring"])

    def _state(self):
        return self.http.get("/simulator/state").json()

    @property
    def calls(self):
        return self._state()["calls"]

    @property
    def drives(self):
        return self.http.get("/simulator/drives").json()

    def configure(self, **settings):
        self.http.patch("/simulator/settings", json=settings).raise_for_status()

    def attempt(self, method, path, body=None):
        return self.http.request(method, BASE + path, json=body)

    def call(self, method, path, body=None):
        envelope = self.attempt(method, path, body).json()["response"]
        assert (envelope["code"], envelope["errors"]) == (0, None), envelope
        return envelope["data"]

    def get(self, path):
        return self.call("GET", path)

    def make_group(self, name, *devices):
        """Create a group with these devices, as another tenant would."""
        body = {"grp_id": self.get("group/nextid")[0], "group_name": name}
        (group,) = self.call("POST", "group", body)
        self.call("POST", "pool/edit", group)
        for kind in ("compute", "gpu", "storage"):
            for status in self.get(f"status/{kind}"):
                if status["name"] in devices:
                    self.call("POST", f"predevice/{kind}", {"deviceStatus": status, "group": group})
        self.call("POST", "pool/done", group)
        return group

    def register(self, api, observe_seconds=0, hand_over=True, **config):
        config = {"url": self.url, "pace_seconds": 0, "host_names": HOST_NAMES, **config}
        body = {
            "name": "pod",
            "driver": "liqid",
            "config": config,
            "observe_seconds": observe_seconds,
        }
        reply = api.attempt("POST", "fabrics", body)
        if reply.is_success and hand_over:
            api.hand_over()
        return reply


def changes(director, since=0):
    return [call for call in director.calls[since:] if not call.startswith("GET")]


def answer_instead(monkeypatch, paths, handler):
    """Make the director misbehave in a way that the simulator has no setting for."""
    find = routes.find
    monkeypatch.setattr(
        routes, "find", lambda m, path: (None, handler, ()) if paths(path) else find(m, path)
    )


@contextmanager
def running(topology="orange-pod", credentials=None, tls=None, port=0, **settings):
    scenario = Scenario(topology=topology, **settings)
    with SimulatorServer(scenario, ("127.0.0.1", port), credentials, tls) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            client = DirectorClient(server.url, auth=credentials and tuple(credentials.split(":")))
            client.server = server
            yield client
        finally:
            server.shutdown()
