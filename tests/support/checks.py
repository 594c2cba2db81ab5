"""A real host for checks, whose agent is played by the test."""

from contextlib import contextmanager

from tests.support.api import chassis, eventually
from tests.support.played_agent import MEASUREMENT, PlayedAgent
from tests.support.played_storage import PlayedHost

SOUND = {
    "matrix_tflops": 250.0,
    "memory_gbytes_per_s": 1300.0,
    "from_host_gbytes_per_s": 24.0,
    "to_host_gbytes_per_s": 25.0,
    "uncorrected_ecc_errors": 0,
    "xids": [],
}
WRONG = {"wrong_products": 3}


class Checker:
    def __init__(self, api, agent_api):
        self.api, self.agent = api, PlayedAgent(agent_api)
        self.agent.take()

    def take(self):
        return eventually(lambda: self.agent.take(0.2))

    def finish(self, assignment, peers=(), **odd):
        """Report sound GPUs, apart from those named. A played GPU's identity is its name."""
        names = assignment["gpu_uuids"] or [f"gpu{n}" for n in range(assignment["gpus"])]
        readings = [SOUND | {"uuid": name} | odd.get(name, {}) for name in names]
        found = {"gpu_readings": readings, "peer_readings": list(peers)}
        run = {"id": assignment["benchmark_id"]}
        self.agent.report(run, measurement=MEASUREMENT | found)
        return self.api.get(f"benchmarks/{run['id']}")["result"]["check"]

    def check(self, composition="big", by=None, **odd):
        (by or self.api).benchmark(composition, "check")
        return self.finish(self.take(), **odd)

    def device(self, name):
        return self.api.get(f"devices/{name}")

    def settled(self, name):
        """The device, once the server has checked it and given it back."""

        def probe():
            device = self.device(name)
            return not (device["pending_check"] or device["composition"]) and device

        return eventually(probe)


@contextmanager
def real_site(api, *sizes, **fabric):
    config = {"topology": chassis(*sizes, hosts=1), "real_devices": True}
    api.post("fabrics", {"name": "pod", "driver": "mock", "config": config, **fabric})
    with _Host(api, "host-1").running() as host:
        yield Checker(api, host.api), host


class _Host(PlayedHost):
    instance = "first"

    def converse(self):
        hello = {"instance": self.instance, "version": "1", "devices": self.devices}
        task = self.api.post("agent/host", {**hello, "answer": self._answer}, wait=0.1)["task"]
        self._answer = task and {
            "task_id": task["id"],
            "findings": [
                {"device_id": d["id"], "identities": [d["name"]]} for d in task["devices"]
            ],
        }
        known = {device["identity"] for device in self.devices}
        self._see(task and {"devices": [d for d in task["devices"] if d["name"] not in known]})
