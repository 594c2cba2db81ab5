"""An agent that is played by the test, over the same HTTP as a real one."""

STOP = {"stop": True, "meeting": None}
MEASUREMENT = {
    "rate": 10.0,
    "unit": "images/s",
    "first_loss": 2.0,
    "last_loss": 1.0,
    "seconds": 3.0,
    "settings": {},
    "dataset": {},
    "hardware": {
        "device": "cpu",
        "gpus": [],
        "cpu": "test",
        "cpu_cores": 1,
        "memory_gib": 1.0,
        "hostname": "test",
        "software": {},
    },
}


class PlayedAgent:
    def __init__(self, api, instance="first"):
        self.api = api
        self.instance = instance

    def take(self, wait=0, data_roots=()):
        hello = {"instance": self.instance, "version": "0.1.0", "data_roots": list(data_roots)}
        return self.api.post("agent/work", hello, wait=wait)["assignment"]

    def try_report(self, run, **news):
        body = {"instance": self.instance, **news}
        return self.api.attempt("POST", f"agent/benchmarks/{run['id']}/reports", body)

    def report(self, run, **news):
        return self.try_report(run, **news).raise_for_status().json()
