"""Which nodes a pod could ever run on, and with how many GPUs of which model."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from rackweave.integrations.kubernetes import fit, marks
from rackweave.integrations.kubernetes.pods import Pod
from rackweave.integrations.kubernetes.snapshot import Node, Request, Snapshot
from rackweave.integrations.kubernetes.vendors import Model


class Candidate(NamedTuple):
    node: Node
    model: Model | None
    """None for the node's built-in GPUs alone."""
    gpus: int


class Candidates:
    """Pods that have GPUs now are not counted, since they will end, unless they are services."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._pool, self._nodes = snapshot.pool, snapshot.nodes
        self._rooms = {
            node: fit.Room(node.raw, (p for p in node.pods if p.is_service or not p.uses_gpus))
            for node in self._nodes
        }
        self._taints = {node: marks.others_taints(node.raw) for node in self._nodes}
        self._outcomes = {node: list(self._outcomes_of(node)) for node in self._nodes}
        self._kept = Counter(
            Model.of(gpu) for node in self._nodes if node.keeps_gpus for gpu in node.must_keep
        )
        """The pooled GPUs that are not expected to come back."""
        self.most = cache(self._most)
        self._labels = {
            each["metadata"]["name"]: each["metadata"].get("labels", {})
            for each in snapshot.cluster.nodes
        }
        self._placed: list[fit.Placed] = []
        self._shunning: list[fit.Placed] = []
        for pod in snapshot.cluster.pods:
            if pod.node and pod.node in self._labels:
                self.note_placed(pod, pod.node)

    def note_placed(self, pod: Pod, node: str) -> None:
        """Count the pod as being on the node, for the affinity of the pods that come after it."""
        self._placed.append((pod, self._labels[node]))
        if fit.shuns_others(pod):
            self._shunning.append(self._placed[-1])

    def models(self, node: Node) -> list[Model]:
        """The pooled models that the node could have, those with the most free first."""
        models = {each for each in self._pool.total if each.fabric_id == node.host["fabric_id"]}
        if node.model:
            models = {node.model} if node.keeps_gpus else {node.model, *models}
        return sorted(models, key=lambda model: (-self._pool.free[model], model))

    def _outcomes_of(self, node: Node) -> Iterator[tuple[Model | None, set[Model], fit.Labels]]:
        """Each pooled model that the node could have, with all its models and labels then."""
        for model in [None, *self.models(node)] if node.built_in else self.models(node):
            models = {*map(Model.of, node.built_in), *filter(None, [model])}
            yield model, models, fit.labels_with(node.raw, models)

    def _bounds(self, node: Node, model: Model) -> dict[str, int]:
        """Each limit on the pooled GPUs that the node could ever have, by its description."""
        elsewhere = self._kept.copy()
        if node.keeps_gpus:
            elsewhere.subtract(map(Model.of, node.must_keep))
        left = self._pool.total[model] - elsewhere[model]
        beside = " beside those of services and of nodes that are down" if elsewhere[model] else ""
        bounds = {f"the pool has {left} {model.name}{beside}": left}
        if why := self._pool.why_unusable:
            bounds[why] = 0
        for quota, _ in self._pool.limits_on(model):
            held = sum(n for each, n in elsewhere.items() if quota.covers("gpu", each.name))
            why = f"the project's quota is {quota.count} {quota.subject}"
            bounds[f"{why}, and services hold {held}" if held else why] = quota.count - held
        if slots := node.host["max_devices"]:
            bounds[f"its host takes {slots} devices"] = slots
        if refused := node.refused.get(Request.COMPOSE):
            bounds[refused.why] = refused.count - 1
        return bounds

    def _most(self, node: Node, model: Model | None) -> int:
        """The most working GPUs of a pooled model that the node could ever have."""
        has = len(node.pooled) - node.broken if model == node.model else 0
        if model is None or node.why_unusable or (model == node.model and node.phase == "degraded"):
            return has
        return max(has, min(self._bounds(node, model).values()))

    def _suitable(self, pod: Pod, claimed: Mapping[str, Node]) -> Iterator[Candidate]:
        bound_to = {name for name, _ in pod.claimed_devices}
        bound_to |= {claimed[key].name for key in claimed.keys() & {n.claim for n in pod.needs}}
        neighbours = fit.Neighbours(pod, self._placed, self._shunning)
        for node in self._nodes:
            if node.is_retiring or bound_to - {node.name} or not self._rooms[node].fits(pod):
                continue
            for model, models, labels in self._outcomes[node]:
                if (
                    (counts := pod.counts_of(models, claimed))
                    and fit.is_allowed(pod, node.name, labels, self._taints[node])
                    and neighbours.allow(labels)
                ):
                    yield from (Candidate(node, model, count) for count in counts)

    def of(self, pod: Pod, claimed: Mapping[str, Node]) -> Iterator[Candidate]:
        """`claimed` maps each claim of an earlier pod to the node that was chosen for it."""
        for each in self._suitable(pod, claimed):
            node = each.node
            most = self.most(node, each.model) + len(node.built_in)
            if each.gpus + node.used_by_services <= most:
                yield each

    def why_none(self, pod: Pod, claimed: Mapping[str, Node]) -> str | None:
        """What limits the first node that suits the pod. If none does, the scheduler says why."""
        for node, model, gpus in self._suitable(pod, claimed):
            if node.why_unusable:
                why = f"it {node.why_unusable}"
            elif node.composition and node.phase == "degraded":
                why = node.composition["reason"]
            elif model:
                why = min(self._bounds(node, model).items(), key=lambda each: each[1])[0]
            else:
                continue
            if node.used_by_services:
                why += f", and its own services hold {node.used_by_services}"
            return f"node {node.name} cannot get {gpus} GPUs: {why}"
        return None
