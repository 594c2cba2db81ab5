"""Whether a pod would fit on a node if the node had GPUs, by the scheduler's own rules.

Volume zones and the skew of a topology spread are not judged. A pod that those keep off a node is
noticed when it leaves its GPUs unused; see `backoff.py`.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from rackweave.integrations.kubernetes import marks
from rackweave.integrations.kubernetes.pods import Pod
from rackweave.integrations.kubernetes.quantities import amounts
from rackweave.integrations.kubernetes.vendors import VENDORS, Model, plain_name
from rackweave.remote import Json

Labels = Mapping[str, str]
Placed = tuple[Pod, Labels]
"""A pod, and the labels of the node that it is on."""

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_AFFINITIES = ("podAffinity", "podAntiAffinity")
_PRODUCT_LABELS = {vendor.product_label for vendor in VENDORS}
_GPU_RESOURCES = {vendor.resource for vendor in VENDORS}


def labels_with(node: Json, models: Collection[Model]) -> Labels:
    """The labels that the node would have with GPUs of these models."""
    labels = dict(node["metadata"].get("labels", {}))
    for key in (*_PRODUCT_LABELS, marks.MODEL_LABEL):
        labels.pop(key, None)
    for model in models:
        if vendor := model.vendor:
            labels |= dict.fromkeys(vendor.presence_labels, "true")
            if len(models) == 1:
                labels |= {marks.MODEL_LABEL: model.label, vendor.product_label: model.name}
    return labels


def is_allowed(pod: Pod, name: str, labels: Labels, taints: Iterable[Json]) -> bool:
    """Whether the pod's selectors, node affinity and tolerations let it onto the node."""
    spec = pod.spec
    affinity = spec.get("affinity", {}).get("nodeAffinity", {}).get(_REQUIRED)

    def meets(term: Json) -> bool:
        expressions, fields = term.get("matchExpressions", ()), term.get("matchFields", ())
        on_fields = _all_hold(fields, {"metadata.name": name})
        return bool(expressions or fields) and on_fields and _all_hold(expressions, labels)

    return (
        _all_hold(_rules({"matchLabels": spec.get("nodeSelector", {})}), labels)
        and (not affinity or any(map(meets, affinity["nodeSelectorTerms"])))
        and all(tolerates(pod, taint) for taint in taints)
        and all(key in labels for key in _spread_keys(pod))
    )


def _spread_keys(pod: Pod) -> list[str]:
    rules = pod.spec.get("topologySpreadConstraints", ())
    return [each["topologyKey"] for each in rules if each["whenUnsatisfiable"] == "DoNotSchedule"]


def selected_labels(pods: Iterable[Pod]) -> set[str]:
    """The keys of the pod labels that some pod's required affinity or anti-affinity looks at."""
    terms = (term for pod in pods for kind in _AFFINITIES for term in _terms(pod, kind))
    return {rule["key"] for term in terms for rule in _rules(term.get("labelSelector", {}))}


def signature(pod: Pod, label_keys: Collection[str]) -> str:
    """All that this module reads of a pod. Pods with the same signature fit on the same nodes."""
    labels = {k: v for k, v in pod.metadata.get("labels", {}).items() if k in label_keys}
    rules = [pod.spec.get(key) for key in ("nodeSelector", "affinity", "tolerations")]
    asked = [pod.requests, list(_host_ports(pod)), _spread_keys(pod)]
    return json.dumps([pod.metadata["namespace"], labels, rules, asked], sort_keys=True)


def tolerates(pod: Pod, taint: Json) -> bool:
    return taint["effect"] == "PreferNoSchedule" or any(
        each.get("effect", taint["effect"]) == taint["effect"]
        and each.get("key", taint["key"]) == taint["key"]
        and (each.get("operator") == "Exists" or each.get("value") == taint.get("value"))
        for each in pod.spec.get("tolerations", ())
    )


class Room:
    """The CPU, memory, host ports and so on that some pods leave on a node."""

    def __init__(self, node: Json, pods: Iterable[Pod]) -> None:
        self._left = amounts(node.get("status", {}).get("allocatable"))
        self._ports: set[tuple[int, str]] = set()
        for pod in pods:
            self.take(pod)

    def take(self, pod: Pod) -> None:
        self._left.subtract(pod.requests)
        self._ports.update(_host_ports(pod))

    def fits(self, pod: Pod) -> bool:
        asked = pod.requests
        is_enough = all(asked[name] <= self._left[name] for name in asked.keys() - _GPU_RESOURCES)
        return is_enough and self._ports.isdisjoint(_host_ports(pod))


def _host_ports(pod: Pod) -> Iterator[tuple[int, str]]:
    for container in pod.spec["containers"]:
        for port in container.get("ports", ()):
            if port.get("hostPort"):
                yield port["hostPort"], port.get("protocol", "TCP")


class Neighbours:
    """Where required affinity and anti-affinity between pods let one pod go.

    `shunning` has those of the `placed` pods that have an anti-affinity of their own.
    """

    def __init__(self, pod: Pod, placed: Sequence[Placed], shunning: Iterable[Placed]) -> None:
        self._wanted: list[tuple[str, set[str | None] | None]] = []
        """For each affinity, its topology key and the values that will do, or None for any."""
        for term in _terms(pod, "podAffinity"):
            key = term["topologyKey"]
            found = {there.get(key) for other, there in placed if _names(term, pod, other)}
            # The first of a group of pods that want to be together may go anywhere.
            self._wanted.append((key, None if not found and _names(term, pod, pod) else found))
        conflicts = [
            (term["topologyKey"], there)
            for term in _terms(pod, "podAntiAffinity")
            for other, there in placed
            if _names(term, pod, other)
        ] + [
            (term["topologyKey"], there)
            for other, there in shunning
            for term in _terms(other, "podAntiAffinity")
            if _names(term, other, pod)
        ]
        self._forbidden = {(key, there.get(key)) for key, there in conflicts}

    def allow(self, labels: Labels) -> bool:
        return self._forbidden.isdisjoint(labels.items()) and all(
            key in labels and (values is None or labels[key] in values)
            for key, values in self._wanted
        )


def shuns_others(pod: Pod) -> bool:
    return bool(_terms(pod, "podAntiAffinity"))


def _terms(pod: Pod, kind: str) -> list[Json]:
    terms: list[Json] = pod.spec.get("affinity", {}).get(kind, {}).get(_REQUIRED, [])
    return terms


def _names(term: Json, owner: Pod, other: Pod) -> bool:
    """Whether `owner`'s term is about `other`. A namespace selector counts as every namespace."""
    selector, labels = term.get("labelSelector"), other.metadata.get("labels", {})
    if selector is None or not selector.get("matchLabels", {}).items() <= labels.items():
        return False
    namespaces = term.get("namespaces") or [owner.metadata["namespace"]]
    is_in_scope = "namespaceSelector" in term or other.metadata["namespace"] in namespaces
    return is_in_scope and _all_hold(selector.get("matchExpressions", ()), labels)


def _rules(selector: Json) -> list[Json]:
    equal = selector.get("matchLabels", {})
    rules = [{"key": key, "operator": "In", "values": [value]} for key, value in equal.items()]
    return [*rules, *selector.get("matchExpressions", ())]


def _all_hold(rules: Iterable[Json], labels: Labels) -> bool:
    return all(_holds(rule, labels.get(rule["key"])) for rule in rules)


def _holds(rule: Json, value: str | None) -> bool:
    values = rule.get("values", [])
    if value is not None and rule["key"] in _PRODUCT_LABELS:
        value, values = plain_name(value), [plain_name(each) for each in values]
    match rule["operator"]:
        case "In" | "NotIn":
            return bool((value in values) == (rule["operator"] == "In"))
        case "Exists" | "DoesNotExist":
            return bool((value is not None) == (rule["operator"] == "Exists"))
    try:
        difference = int(value or "") - int(values[0])
    except ValueError:
        return False
    return difference > 0 if rule["operator"] == "Gt" else difference < 0
