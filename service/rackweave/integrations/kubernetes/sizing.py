"""Deciding how many GPUs each node should have, and which waiting pods they are for.

Pods are served in order of priority and then age. Each takes GPUs that a node has spare, or else
GPUs from the pool. One that can have neither waits, and later pods may not take what it waits for.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from rackweave.domain.identity.projects import Quota
from rackweave.integrations.kubernetes import fit
from rackweave.integrations.kubernetes.candidates import Candidates
from rackweave.integrations.kubernetes.pods import Pod
from rackweave.integrations.kubernetes.snapshot import Node, Request, Snapshot
from rackweave.integrations.kubernetes.vendors import Model
from rackweave.remote import Json

MOST_BEHIND = 500
"""Once so many pods wait behind others, a pass looks no further."""


@dataclass(eq=False)
class Target:
    """What one node should have."""

    node: Node
    model: Model | None
    count: int
    """How many pooled GPUs."""
    pods: dict[Pod, int] = field(default_factory=dict)
    """The waiting pods that should run here, in order, and how many GPUs each takes."""
    waiting: Pod | None = None
    """The pod that is next here, once GPUs have come free."""
    gives_way: bool = False
    """Whether the node's GPUs are wanted elsewhere, so that it should not keep idle ones."""
    is_reserved: bool = False
    """Whether other pods must be kept off the node, since they would take its GPUs."""

    @property
    def load(self) -> int:
        return self.node.used + sum(self.pods.values())

    @property
    def capacity(self) -> int:
        return len(self.node.built_in) + self.count - self.node.broken

    @property
    def is_empty(self) -> bool:
        """Whether nothing would be lost if the node gave all its pooled GPUs back."""
        is_promised = bool(self.pods) or self.count > len(self.node.pooled)
        return not (self.node.must_keep or (self.count and is_promised))


@dataclass(frozen=True)
class Notice:
    """Why a pod has no GPUs yet, as a Kubernetes event's reason and message."""

    reason: str
    message: str


@dataclass(frozen=True)
class Plan:
    targets: list[Target]
    notices: dict[Pod, Notice]


@dataclass(frozen=True)
class _Choice:
    """A node on which a pod could run, now or when the jobs there have ended."""

    target: Target
    model: Model | None
    """None if the node's built-in GPUs are enough."""
    gpus: int
    fits_now: bool
    """Whether all else that it asks for is free on the node."""

    @property
    def keeps_model(self) -> bool:
        return self.model == self.target.model

    @property
    def has_room(self) -> bool:
        return self.keeps_model and self.target.load + self.gpus <= self.target.capacity

    @property
    def has_room_later(self) -> bool:
        left = self.target.capacity - self.target.node.used_by_services
        return self.keeps_model and self.gpus <= left

    @property
    def count(self) -> int:
        """How many pooled GPUs the node needs, to run the pod now."""
        return self.target.load + self.gpus - len(self.target.node.built_in)

    @property
    def is_queued(self) -> bool:
        """Whether the node waits in Rackweave's queue for this model, and not for its host."""
        queued = not self.target.node.is_held_elsewhere and self.target.node.queued_for
        return bool(queued and self.model and queued[0] == self.model.name)


def plan(snapshot: Snapshot, passed_over: Collection[str] = ()) -> Plan:
    """`passed_over` has the ids of the pods that are not to be served for now."""
    pods = [p for p in snapshot.cluster.pods if p.waits_for_gpus and p.uid not in passed_over]
    # GPUs that have been attached for a pod go to that pod, whatever has arrived since.
    promised = {uid for node in snapshot.nodes if node.pooled for uid in node.state.promised}
    pods.sort(key=lambda p: (p.uid not in promised, -p.spec.get("priority", 0), p.created, str(p)))
    planner = _Planner(snapshot)
    for pod in pods:
        if planner.behind < MOST_BEHIND:
            planner.serve(pod)
    return planner.finish()


class _Planner:
    def __init__(self, snapshot: Snapshot) -> None:
        self._pool = snapshot.pool
        self._targets = {
            node: Target(node, node.model, len(node.pooled)) for node in snapshot.nodes
        }
        self._notices: dict[Pod, Notice] = {}
        self._taken: Counter[Model] = Counter()
        self._awaited: set[Model] = set()
        """The models that an earlier pod waits for."""
        self._claimed: dict[str, Node] = {}
        """The node that is to meet each claim."""
        self._rivals: dict[Node, dict[Pod, int]] = {node: {} for node in snapshot.nodes}
        """For each node, the pods that could run there, and the fewest GPUs that each takes."""
        self._rooms = {node: fit.Room(node.raw, node.pods) for node in snapshot.nodes}
        self._candidates = Candidates(snapshot)
        self.behind = 0
        """How many pods have had to wait behind others."""
        for target in self._targets.values():
            self._cover_bound_pods(target)

    def _cover_bound_pods(self, target: Target) -> None:
        """Give GPUs to pods that were bound without any, as by a scheduler that was very late."""
        node = target.node
        count = node.used - len(node.built_in)
        if count <= target.count or node.is_held_elsewhere or node.is_retiring:
            return
        for model in [node.model] if node.model else self._candidates.models(node):
            suits = all(pod.counts_of([model]) for pod in node.pods)
            if suits and count <= self._candidates.most(node, model):
                self._resize(target, model, count)
                return

    def serve(self, pod: Pod) -> None:
        choices = [
            _Choice(self._targets[node], model, gpus, self._rooms[node].fits(pod))
            for node, model, gpus in self._candidates.of(pod, self._claimed)
        ]
        if not choices:
            if why := self._candidates.why_none(pod, self._claimed):
                self._notices[pod] = Notice("GPUsUnavailable", why)
            return
        for choice in choices:
            rivals = self._rivals[choice.target.node]
            rivals[pod] = min(choice.gpus, rivals.get(pod, choice.gpus))
        choices = [each for each in choices if self._is_open(each, pod)]
        now = [each for each in choices if each.fits_now]
        if spare := [each for each in now if each.has_room]:
            self._assign(pod, min(spare, key=lambda c: (not _is_promised(c, pod), c.target.load)))
            return
        choices = [each for each in choices if each.model not in self._awaited]
        # A pod that has a place in Rackweave's queue keeps it.
        choices = [each for each in choices if each.is_queued] or choices
        if growing := [each for each in choices if self._can_grow(each)]:
            # Spread the pods, since a node can usually shrink only when its last pod has ended.
            self._assign(pod, min(growing, key=lambda c: (_rank(c), not _is_promised(c, pod))))
        elif choices:
            self._wait(pod, min(choices, key=lambda c: (not c.has_room_later, _rank(c))))
        else:
            self.behind += 1
            self._notices[pod] = Notice(
                "WaitingForGPUs", "waiting for earlier pods, or requests in Rackweave's queue"
            )

    def _is_open(self, choice: _Choice, pod: Pod) -> bool:
        """Whether the pod may use the node, or wait for it, without delaying an earlier one."""
        node = choice.target.node
        if choice.gpus == 0 or (choice.has_room and _is_promised(choice, pod) and node.pooled):
            return choice.target.waiting is None or choice.gpus == 0
        if choice.target.waiting or Request.RENEW in node.refused:
            return False
        return not self._drains(choice.target)

    def _drains(self, target: Target) -> bool:
        """Whether the node should take no new pods, so that its GPUs can go elsewhere."""
        node = target.node
        is_wanted = node.is_wanted_back or node.model in self._awaited
        return bool(node.pooled) and is_wanted and not node.used_by_services

    def _shortage(self, choice: _Choice) -> Quota | int:
        """The quota that growing now would exceed, or else how many GPUs the pool lacks."""
        assert choice.model
        more = choice.count - (choice.target.count if choice.keeps_model else 0)
        for quota, used in self._pool.limits_on(choice.model):
            taken = sum(n for model, n in self._taken.items() if quota.covers("gpu", model.name))
            if used + taken + more > quota.count:
                return quota
        return max(0, more + self._taken[choice.model] - self._pool.free[choice.model])

    def _can_grow(self, choice: _Choice) -> bool:
        target, node = choice.target, choice.target.node
        if not (choice.model and choice.fits_now) or node.is_held_elsewhere or node.queued_for:
            return False
        if target.count and not choice.keeps_model and not target.is_empty:
            return False
        if node.pooled and (node.is_wanted_back or Request.GROW in node.refused):
            return False
        return choice.count <= self._candidates.most(node, choice.model) and not self._shortage(
            choice
        )

    def _resize(self, target: Target, model: Model, count: int) -> None:
        self._taken[model] += count - (target.count if model == target.model else 0)
        target.model, target.count = model, count

    def _assign(self, pod: Pod, choice: _Choice) -> None:
        target, node = choice.target, choice.target.node
        if choice.model and not choice.has_room:
            self._resize(target, choice.model, choice.count)
        target.pods[pod] = choice.gpus
        self._claimed |= {need.claim: node for need in pod.needs if need.claim}
        self._rooms[node].take(pod)
        self._candidates.note_placed(pod, node.name)
        if target.load > node.shown:
            self._notices[pod] = Notice("AttachingGPUs", f"node {node.name} is getting its GPUs")

    def _wait(self, pod: Pod, choice: _Choice) -> None:
        target, node, model = choice.target, choice.target.node, choice.model
        target.waiting = pod
        why = f"waiting for pods on node {node.name} to end"
        if model and not choice.has_room_later:
            shortage = self._shortage(choice)
            if isinstance(shortage, Quota):
                self._awaited |= {m for m in self._pool.total if shortage.covers("gpu", m.name)}
                why = f"waiting for the project's quota of {shortage.count} {shortage.subject}"
            elif not node.is_held_elsewhere:
                self._awaited.add(model)
                why = f"waiting for {model.name} to come free, for node {node.name}"
            else:
                why = f"waiting for the host of node {node.name}, which someone else has"
            if refused := node.refused.get(Request.GROW):
                why = f"node {node.name} cannot grow yet: {refused.why}"
            if target.is_empty and not node.pooled:
                target.model = model
                target.count = max(1, min(choice.count, self._candidates.most(node, model)))
            elif target.is_empty:
                target.count = 0  # Only a new composition can join the queue.
        if node.composition and node.queued_for:
            why = _place_in_queue(node.composition)
        self._notices[pod] = Notice("WaitingForGPUs", why)

    def finish(self) -> Plan:
        for target in self._targets.values():
            node, own = target.node, {*target.pods, target.waiting}
            spare = target.capacity - node.used
            has_rival = any(n <= spare for p, n in self._rivals[node].items() if p not in own)
            is_contested = own != {None} and has_rival
            fills_up = bool(node.used) and (target.waiting is not None or self._drains(target))
            lease_ends = bool(node.pooled) and Request.RENEW in node.refused
            target.is_reserved = is_contested or fills_up or lease_ends
            target.gives_way = node.is_wanted_back or node.model in self._awaited
        return Plan(list(self._targets.values()), self._notices)


def _is_promised(choice: _Choice, pod: Pod) -> bool:
    return pod.uid in choice.target.node.state.promised


def _rank(choice: _Choice) -> tuple[bool, int, bool, int]:
    """Prefer a node that is ours, has the least work, and already has the most of these GPUs."""
    target = choice.target
    swaps_model = bool(target.count) and not choice.keeps_model
    return target.node.is_held_elsewhere, target.load, swaps_model, -target.count


def _place_in_queue(composition: Json) -> str:
    start = composition["expected_start"]
    when = f"expected to start at {start[:16].replace('T', ' ')} UTC" if start else "start unknown"
    position = composition["queue_position"]
    return f"number {position} in Rackweave's queue, {when}: {composition['reason']}"
