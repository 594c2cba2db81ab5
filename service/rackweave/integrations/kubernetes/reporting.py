"""Telling people what the controller does: Kubernetes events, and Prometheus metrics."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import prometheus_client

from rackweave.integrations.kubernetes.cluster import Cluster, ClusterError
from rackweave.integrations.kubernetes.marks import Stage
from rackweave.integrations.kubernetes.sizing import Plan
from rackweave.remote import Json

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 1800  # Kubernetes forgets an event after an hour.
_MOST_IN_A_PASS = 20
_REASONS = ("AttachingGPUs", "WaitingForGPUs", "GPUsUnavailable")


@dataclass(frozen=True)
class Event:
    subject: Json
    reason: str
    message: str
    warns: bool = False


class Events:
    """Records an event when it is new, and again before Kubernetes forgets it."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._recorded: dict[tuple[str, str], float] = {}

    def record(self, now: float, events: Sequence[Event]) -> None:
        self._recorded = {k: at for k, at in self._recorded.items() if now - at < _REPEAT_SECONDS}
        by_key = {(each.subject["metadata"]["uid"], each.message): each for each in events}
        for key in [key for key in by_key if key not in self._recorded][:_MOST_IN_A_PASS]:
            event, self._recorded[key] = by_key[key], now
            level = logging.WARNING if event.warns else logging.INFO
            log.log(level, "%s: %s", event.subject["metadata"]["name"], event.message)
            try:
                self._cluster.record_event(event.subject, event.reason, event.message, event.warns)
            except ClusterError as error:  # As in a namespace that is being deleted.
                log.warning("cannot record an event: %s", error)


class Metrics:
    def __init__(self) -> None:
        self.registry = prometheus_client.CollectorRegistry()
        self.leader = self._gauge("leader", "1 if this copy is the leader.")
        self.last_pass = self._gauge("last_pass_timestamp_seconds", "When a pass last ended well.")
        self.failures = self._counter("failed_passes", "Passes that an error ended.")
        self.requests = self._counter("requests", "Requests to Rackweave.", "request", "outcome")
        self._gpus = self._gauge("node_gpus", "GPUs of each node.", "node", "state")
        self._stage = self._gauge("node_stage", "1 for each node's present stage.", "node", "stage")
        self._pods = self._gauge("waiting_pods", "Pods that have no GPUs yet.", "reason")

    def _gauge(self, name: str, meaning: str, *labels: str) -> prometheus_client.Gauge:
        name = f"rackweave_kubernetes_{name}"
        return prometheus_client.Gauge(name, meaning, labels, registry=self.registry)

    def _counter(self, name: str, meaning: str, *labels: str) -> prometheus_client.Counter:
        name = f"rackweave_kubernetes_{name}"
        return prometheus_client.Counter(name, meaning, labels, registry=self.registry)

    def forget_nodes(self) -> None:
        for gauge in (self._gpus, self._stage, self._pods):
            gauge.clear()

    def show(self, plan: Plan) -> None:
        self.forget_nodes()
        for node in (target.node for target in plan.targets):
            counts = {"attached": node.working, "shown": node.shown, "used": node.used}
            for state, count in counts.items():
                self._gpus.labels(node.name, state).set(count)
            for stage in Stage:
                self._stage.labels(node.name, stage.value).set(stage is node.state.stage)
        waiting = Counter(notice.reason for notice in plan.notices.values())
        for reason in _REASONS:
            self._pods.labels(reason).set(waiting[reason])
        self.last_pass.set_to_current_time()
