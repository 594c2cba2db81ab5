"""The controller's loop: read both sides, decide, and act."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from rackweave.integrations.kubernetes import backoff, marks, sizing, snapshot, steps
from rackweave.integrations.kubernetes.cluster import Cluster, ClusterError
from rackweave.integrations.kubernetes.leader import Leader
from rackweave.integrations.kubernetes.marks import Marks, Stage, Taint
from rackweave.integrations.kubernetes.pool import Pool
from rackweave.integrations.kubernetes.reporting import Event, Events, Metrics
from rackweave.integrations.kubernetes.sizing import Plan, Target
from rackweave.integrations.kubernetes.snapshot import Node, Refused, Request, Snapshot
from rackweave.integrations.kubernetes.steps import Rules, Step
from rackweave.remote import Json, Remote, RemoteError

log = logging.getLogger(__name__)

# Rackweave tells a member nothing of other projects' requests, so it is polled.
_POLL_SECONDS = 1.0
_BUSY_POLL_SECONDS = 0.2
_OLDEST_SNAPSHOT_SECONDS = 60
_UNUSED = "its node had GPUs for it, and the scheduler did not use them; it is passed over for now"


class _TooLate(Exception):
    """The pass may no longer act on what it read."""


class Controller:
    def __init__(self, remote: Remote, rules: Rules, lease_seconds: int) -> None:
        self._remote, self._rules = remote, rules
        self._cluster = Cluster()
        self._leader = Leader(self._cluster, lease_seconds)
        self._pool: Pool | None = None
        self._backoff = backoff.Backoff()
        self._events = Events(self._cluster)
        self._wake = threading.Event()
        self._last_error = ""
        self.metrics = Metrics()
        self.metrics.leader.set_function(lambda: self._leader.leads)

    def run(self) -> NoReturn:
        with self._leader.campaign(self._wake.set):
            self._cluster.watch(self._wake.set)
            while True:
                self._wake.clear()
                began, is_busy = time.monotonic(), False
                try:
                    self._pool = self._pool or Pool(self._remote, self._cluster.id())
                    if self._leader.leads:
                        is_busy = self._run_pass(self._pool)
                    else:
                        self.metrics.forget_nodes()
                    self._last_error = ""
                except _TooLate:
                    log.warning("a pass was given up, since it took too long")
                except (ClusterError, RemoteError) as error:
                    self._note_failure(error)
                # Rest in proportion, which bounds the load on a large cluster's API server.
                seconds = min(time.monotonic() - began, 5)
                time.sleep(seconds / 2)
                self._wake.wait(_BUSY_POLL_SECONDS if is_busy else max(_POLL_SECONDS, 2 * seconds))

    def _note_failure(self, error: ClusterError | RemoteError) -> None:
        if self._pool is None and isinstance(error, RemoteError) and not error.passing:
            raise error  # The token or the address is wrong.
        self.metrics.failures.inc()
        if str(error) != self._last_error:
            log.error("nothing is changed until this is over: %s", error)
        self._last_error = str(error)

    def _run_pass(self, pool: Pool) -> bool:
        """Returns whether a change is under way. If either side cannot be read, nothing is done."""
        pool_view, now = pool.read(), time.time()
        # The cluster is read last, so that the least time passes between the look and the change.
        seen = snapshot.join(
            now, self._cluster.read(), pool_view, self._backoff.refusals(now, pool_view)
        )
        plan = sizing.plan(seen, self._backoff.passed_over(now), self._backoff.tried)
        waiting = [pod for pod in seen.cluster.pods if pod.waits_for_gpus]
        stuck = self._backoff.review(now, waiting, plan)
        events = [Event(pod.raw, "GPUsUnused", _UNUSED, warns=True) for pod in stuck]
        is_busy = False
        for target in plan.targets:
            step = steps.next_step(seen, target, self._rules)
            with _unless_refused(target.node.name):
                self._take(pool, seen, target, step)
            if step.problem:
                events.append(Event(target.node.raw, "GPUProblem", step.problem, warns=True))
            is_busy |= _is_under_way(now, target.node, step)
        events += self._tidy(pool, seen)
        self._events.record(now, [*events, *_pod_events(plan)])
        self.metrics.show(plan)
        return is_busy

    def _require_current(self, seen: Snapshot) -> None:
        if not self._leader.leads or time.time() - seen.now > _OLDEST_SNAPSHOT_SECONDS:
            raise _TooLate

    def _mark(self, seen: Snapshot, node: Json, wanted: Marks) -> None:
        if patch := marks.patch(node, wanted):
            self._require_current(seen)
            self._cluster.patch_node(node["metadata"]["name"], patch)

    def _take(self, pool: Pool, seen: Snapshot, target: Target, step: Step) -> None:
        node, state = target.node, step.marks.state
        self._mark(seen, node.raw, step.marks)
        if state and state.stage is not node.state.stage:
            log.info("%s: %s", node.name, state.stage)
        for pod in step.delete:
            self._require_current(seen)
            self._cluster.delete(pod)
        for pod in step.admit:
            self._require_current(seen)
            with _unless_refused(str(pod)):
                self._cluster.tolerate(pod, marks.taint(Taint.RESERVED, node.raw))
        grows = step.request in (Request.COMPOSE, Request.GROW)
        if step.request and not (grows and self._backoff.is_gathering(seen.now, target)):
            self._require_current(seen)
            self._ask(pool, target, step.request, step)

    def _ask(self, pool: Pool, target: Target, request: Request, step: Step) -> None:
        node = target.node
        try:
            if node.composition:
                pool.change(node.composition, request, step.devices)
            else:
                pool.compose(node.name, node.host, step.devices)
        except RemoteError as error:
            if error.passing:
                raise
            refused = Refused(str(error), target.count)
            self._backoff.note_refusal(time.time(), node.name, request, refused)
            self.metrics.requests.labels(request.value, "refused").inc()
        else:
            if request is Request.REPAIR:  # It may not help, and each try stops the vendor's pods.
                self._backoff.note_refusal(time.time(), node.name, request, Refused(""))
            count = sum(line.get("count", 1) for line in step.devices)
            log.info("%s: asked to %s%s", node.name, request, f" to {count} GPUs" if count else "")
            self.metrics.requests.labels(request.value, "accepted").inc()

    def _tidy(self, pool: Pool, seen: Snapshot) -> list[Event]:
        """Clear up after nodes that are gone or mislabelled, and compositions that failed."""
        failed = [
            each
            for each in seen.pool.compositions.values()
            if each["state"] == "failed" and backoff.may_retry(seen.now, each["updated_at"])
        ]
        for composition in (*seen.orphans, *failed):
            if composition["state"] != "releasing":
                self._require_current(seen)
                with _unless_refused(composition["name"]):
                    pool.change(composition, Request.RELEASE)
        for node, _ in seen.unmanaged:
            with _unless_refused(node["metadata"]["name"]):
                self._mark(seen, node, Marks())
        return [Event(node, "NotManaged", why, warns=True) for node, why in seen.unmanaged if why]


@contextmanager
def _unless_refused(subject: str) -> Iterator[None]:
    """Trouble with one node or pod must not hold up the others. The next pass tries again."""
    try:
        yield
    except ClusterError as error:
        if error.status is None:
            raise
        if not error.is_stale:
            log.error("%s: %s", subject, error)
    except RemoteError as error:
        if error.passing:
            raise
        log.error("%s: %s", subject, error)


def _is_under_way(now: float, node: Node, step: Step) -> bool:
    """Whether the node is likely to need its next step at any moment."""
    state = step.marks.state
    is_in_a_stage = state is not None and state.stage is not Stage.OPEN and now - state.since < 30
    return bool(step.request) or node.is_changing or is_in_a_stage


def _pod_events(plan: Plan) -> Iterator[Event]:
    for pod, notice in plan.notices.items():
        yield Event(pod.raw, notice.reason, notice.message, notice.reason == "GPUsUnavailable")
