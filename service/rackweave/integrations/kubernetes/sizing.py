"""Deciding how many GPUs each node should have, and which waiting pods they are for.

Pods are served in order of priority and then age. Each takes GPUs that a node has spare, or else
GPUs from the pool. One that can have neither waits, and later pods may not take what it waits for.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field

from rackweave.domain.identity.projects import Quota
from rackweave.integrations.kubernetes import fit
from rackweave.integrations.kubernetes.candidates import Candidates
from rackweave.integrations.kubernetes.pods import Pod
from rackweave.integrations.kubernetes.snapshot import Node, Request, Snapshot
from rackweave.integrations.kubernetes.vendors import Model
from rackweave.remote import Json

MOST_BEHIND = 500
"""Once so many different kinds of pod wait behind others, a pass looks no further."""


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


_BEHIND = Notice("WaitingForGPUs", "waiting for earlier pods, or requests in Rackweave's queue")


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
    """Whether the CPUs, memory and so on that it asks for are free on the node."""
    doubts: int
    """How many signs there are that the scheduler would not put the pod here after all."""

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
    def more(self) -> int:
        """How many GPUs it would take from the pool."""
        return self.count - (self.target.count if self.keeps_model else 0)

    @property
    def is_queued(self) -> bool:
        """Whether the node waits in Rackweave's queue for this model, and not for its host."""
        queued = not self.target.node.is_held_elsewhere and self.target.node.queued_for
        return bool(queued and self.model and queued[0] == self.model.name)


def plan(
    snapshot: Snapshot,
    passed_over: Collection[str] = (),
    tried: Mapping[str, Counter[str]] | None = None,
) -> Plan:
    """`passed_over` has the ids of the pods that are not to be served for now.

    `tried` says, by pod id and node name, how often a pod has left its GPUs unused.
    """
    pods = [p for p in snapshot.cluster.pods if p.waits_for_gpus and p.uid not in passed_over]
    # GPUs that have been attached for a pod go to that pod, whatever has arrived since.
    promised = {uid for node in snapshot.nodes if node.pooled for uid in node.state.promised}
    pods.sort(key=lambda p: (p.uid not in promised, -p.spec.get("priority", 0), p.created, str(p)))
    planner = _Planner(snapshot, tried or {})
    for pod in pods:
        if planner.behind < MOST_BEHIND:
            planner.serve(pod)
    return planner.finish()


class _Planner:
    def __init__(self, snapshot: Snapshot, tried: Mapping[str, Counter[str]]) -> None:
        self._pool, self._tried = snapshot.pool, tried
        self._promised = {uid for node in snapshot.nodes for uid in node.state.promised}
        self._label_keys = fit.selected_labels(snapshot.cluster.pods)
        self._unserved: dict[Hashable, Notice | None] = {}
        """The kinds of pod that got nothing. A later pod of the same kind gets nothing either."""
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
        """How many kinds of pod have had to wait behind others."""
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
        needs = tuple((need.options, self._claimed.get(need.claim or "")) for need in pod.needs)
        is_special = pod.uid in self._promised or pod.claimed_devices
        kind = pod.uid if is_special else (fit.signature(pod, self._label_keys), needs)
        if kind not in self._unserved:
            if not (choices := self._choices(pod)):
                why = self._candidates.why_none(pod, self._claimed)
                self._unserved[kind] = Notice("GPUsUnavailable", why) if why else None
            elif not self._place(pod, [each for each in choices if self._is_open(each, pod)]):
                self.behind += 1
                self._unserved[kind] = _BEHIND
        if notice := self._unserved.get(kind):
            self._notices[pod] = notice

    def _choices(self, pod: Pod) -> list[_Choice]:
        choices, tried = [], self._tried.get(pod.uid, Counter())
        for node, model, gpus in self._candidates.of(pod, self._claimed):
            self._rivals[node][pod] = min(gpus, self._rivals[node].get(pod, gpus))
            seems_unable = pod.uid not in node.state.promised and node.seems_unable_to_serve(pod)
            fits_now, doubts = self._rooms[node].fits(pod), tried[node.name] + seems_unable
            choices.append(_Choice(self._targets[node], model, gpus, fits_now, doubts))
        return choices

    def _place(self, pod: Pod, choices: list[_Choice]) -> bool:
        """Give the pod spare GPUs, or new ones, or a node to wait for. False if there is none."""
        spare = [each for each in choices if each.fits_now and each.has_room]
        least = min((each.doubts for each in choices), default=0)
        if likely := [each for each in spare if each.doubts == least]:
            self._assign(pod, min(likely, key=lambda c: (not _is_promised(c, pod), c.target.load)))
            return True
        choices = [each for each in choices if each.model not in self._awaited]
        # A pod that has a place in Rackweave's queue keeps it.
        choices = [each for each in choices if each.is_queued] or choices
        if possible := [*filter(self._can_grow, choices), *spare]:
            # Spread the pods, since a node can usually shrink only when its last pod has ended.
            self._assign(pod, min(possible, key=lambda c: (_rank(c), not _is_promised(c, pod))))
        elif choices:
            self._wait(pod, min(choices, key=lambda c: (not c.has_room_later, _rank(c))))
        return bool(possible or choices)

    def _is_open(self, choice: _Choice, pod: Pod) -> bool:
        """Whether the pod may use the node, or wait for it, without delaying an earlier one."""
        target = choice.target
        if choice.gpus == 0:  # It shares a claim that already has its GPUs.
            return True
        if target.waiting or target.node.will_expire:
            return False
        has_its_gpus = choice.has_room and _is_promised(choice, pod) and bool(target.node.pooled)
        return has_its_gpus or not self._drains(target)

    def _drains(self, target: Target) -> bool:
        """Whether the node should take no new pods, so that its GPUs can go elsewhere."""
        node = target.node
        is_wanted = node.is_wanted_back or node.model in self._awaited
        return bool(node.pooled) and is_wanted and not node.keeps_gpus

    def _shortage(self, choice: _Choice) -> Quota | int:
        """The quota that growing now would exceed, or else how many GPUs the pool lacks."""
        assert choice.model
        more = choice.more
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
        most = self._candidates.most(node, choice.model)
        return choice.count <= most and not self._shortage(choice)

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
            elif node.is_held_elsewhere:
                why = f"waiting for the host of node {node.name}, which someone else has"
            elif shortage or node.queued_for:
                self._awaited.add(model)
                why = f"waiting for {model.name} to come free, for node {node.name}"
            else:  # Only its node is in the way, so later pods may have the rest of the pool.
                self._taken[model] += choice.more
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
            rivals = (gpus for pod, gpus in self._rivals[node].items() if pod not in own)
            has_rival = self.behind >= MOST_BEHIND or any(gpus <= spare for gpus in rivals)
            is_contested = own != {None} and has_rival
            must_empty = bool(node.used) and (target.waiting is not None or self._drains(target))
            target.is_reserved = is_contested or must_empty or node.will_expire
            target.gives_way = node.is_wanted_back or node.model in self._awaited
        return Plan(list(self._targets.values()), self._notices)


def _is_promised(choice: _Choice, pod: Pod) -> bool:
    return pod.uid in choice.target.node.state.promised


def _rank(choice: _Choice) -> tuple[bool, int, int, bool, int]:
    """Prefer a node that is ours, raises no doubts, has the least work, and has the most GPUs."""
    target = choice.target
    swaps_model = bool(target.count) and not choice.keeps_model
    return target.node.is_held_elsewhere, choice.doubts, target.load, swaps_model, -target.count


def _place_in_queue(composition: Json) -> str:
    start = composition["expected_start"]
    when = f"expected to start at {start[:16].replace('T', ' ')} UTC" if start else "start unknown"
    position = composition["queue_position"]
    return f"number {position} in Rackweave's queue, {when}: {composition['reason']}"
