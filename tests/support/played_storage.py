"""The agent of a real host, played by a test that says what goes wrong with its storage."""

import threading
from contextlib import contextmanager

from rackweave.domain.volumes.storage_orders import StorageOrders
from rackweave.simulator.storage import SimulatedStorage


class PlayedHost:
    def __init__(self, api, name):
        self.api = api.as_agent(name)
        self.orders = None
        self.devices = []
        self.amend = lambda report: None
        """Changes a report, which is otherwise one of success."""
        self._backend = SimulatedStorage(name, has_rdma=False)
        self._answer = None
        self._report = self._sent = {}
        self._turn = threading.Lock()

    def converse(self):
        with self._turn:
            hello = {"instance": "first", "version": "1", "devices": self.devices, "cleans": True}
            task = self.api.post("agent/host", {**hello, "answer": self._answer}, wait=0.1)["task"]
            self._answer = task and {
                "task_id": task["id"],
                "findings": [
                    {"device_id": d["id"], "identities": d["identities"] or [d["name"]]}
                    for d in task["devices"]
                ],
            }
            self._see(task)
            self.orders = StorageOrders(**self.api.post("agent/storage", self._report))
            self._sent = self._report
            self._report = self._backend.converge(self.orders).model_dump(mode="json")
            self.amend(self._report)

    def has_reported(self, words):
        return words in str(self._sent)

    def _see(self, task):
        for device in task["devices"] if task else ():
            if not device["identities"]:
                self.devices.append(
                    {"identity": device["name"], "kind": device["kind"], "address": "0"}
                )

    @contextmanager
    def silent(self):
        with self._turn:
            yield

    @contextmanager
    def running(self):
        stop, failures = threading.Event(), []

        def go_on():
            try:
                while not stop.wait(0.01):
                    self.converse()
            except Exception as error:
                failures.append(error)

        self.converse()
        thread = threading.Thread(target=go_on)
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()
            assert failures == []
