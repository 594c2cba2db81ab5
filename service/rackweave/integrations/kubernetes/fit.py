"""Whether a pod would fit on a node if the node had GPUs, by the scheduler's own rules.

Volume zones and topology spread are not judged. A pod that those keep off a node is noticed when
it leaves its GPUs unused; see `patience.py`.
"""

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
        _selects({"matchLabels": spec.get("nodeSelector", {})}, labels)
        and (not affinity or any(map(meets, affinity["nodeSelectorTerms"])))
        and all(tolerates(pod, taint) for taint in taints)
    )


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


def suits_neighbours(pod: Pod, labels: Labels, others: Sequence[Placed]) -> bool:
    """Whether the pod's required affinity and anti-affinity to other pods hold on this node."""
    for term in _terms(pod, "podAffinity"):
        found = [there for other, there in others if _names(term, pod, other)]
        # The first of a group of pods that want to be together may go anywhere.
        is_first = not found and _names(term, pod, pod) and term["topologyKey"] in labels
        if not (is_first or any(_is_near(term, labels, there) for there in found)):
            return False
    return not any(
        _is_near(term, labels, there) and _names(term, pod, other)
        for term in _terms(pod, "podAntiAffinity")
        for other, there in others
    )


def is_shunned(pod: Pod, labels: Labels, others: Iterable[Placed]) -> bool:
    """Whether another pod's required anti-affinity keeps this one off the node."""
    return any(
        _is_near(term, labels, there) and _names(term, other, pod)
        for other, there in others
        for term in _terms(other, "podAntiAffinity")
    )


def shuns_others(pod: Pod) -> bool:
    return bool(_terms(pod, "podAntiAffinity"))


def _terms(pod: Pod, kind: str) -> list[Json]:
    terms: list[Json] = pod.spec.get("affinity", {}).get(kind, {}).get(_REQUIRED, [])
    return terms


def _is_near(term: Json, here: Labels, there: Labels) -> bool:
    key = term["topologyKey"]
    return key in here and here[key] == there.get(key)


def _names(term: Json, owner: Pod, other: Pod) -> bool:
    """Whether `owner`'s term is about `other`. A namespace selector counts as every namespace."""
    namespaces = term.get("namespaces") or [owner.metadata["namespace"]]
    return (
        ("namespaceSelector" in term or other.metadata["namespace"] in namespaces)
        and "labelSelector" in term
        and _selects(term["labelSelector"], other.metadata.get("labels", {}))
    )


def _selects(selector: Json, labels: Labels) -> bool:
    equal = selector.get("matchLabels", {})
    rules = [{"key": key, "operator": "In", "values": [value]} for key, value in equal.items()]
    return _all_hold([*rules, *selector.get("matchExpressions", ())], labels)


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
