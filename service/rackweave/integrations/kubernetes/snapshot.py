"""The cluster and the pool as one pass sees them, joined node by node."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from rackweave.domain.identity.projects import Quota
from rackweave.domain.states import BROKEN
from rackweave.integrations.kubernetes import marks
from rackweave.integrations.kubernetes.claims import Claims
from rackweave.integrations.kubernetes.marks import State
from rackweave.integrations.kubernetes.pods import Pod
from rackweave.integrations.kubernetes.quantities import amounts
from rackweave.integrations.kubernetes.vendors import VENDORS, Model
from rackweave.remote import Json


class Request(StrEnum):
    """What the controller can ask of Rackweave for a node."""

    COMPOSE = "compose"
    GROW = "grow"
    SHRINK = "shrink"
    REPAIR = "repair"
    RELEASE = "release"


@dataclass(frozen=True)
class Refused:
    """A request that was made lately, and is not to be made again yet."""

    why: str
    """Empty if there is nothing to tell anyone."""
    count: int = 0
    """How many GPUs it asked for. Fewer may still be composed."""


@dataclass(frozen=True)
class ClusterView:
    nodes: Sequence[Json]
    pods: Sequence[Pod]
    claims: Claims


@dataclass(frozen=True)
class PoolView:
    compositions: Mapping[str, Json]
    """The cluster's compositions, by the `short_name` of their Kubernetes node."""
    awaited: Collection[str]
    """The ids of those that hold what a queued request waits for."""
    hosts: Sequence[Json]
    gpus: Sequence[Json]
    project: Json

    @property
    def why_unusable(self) -> str | None:
        """Why the cluster must take no GPUs. Rackweave cannot see pods, so it would not wait."""
        limits = {"a longest lease": "longest_lease_seconds", "an idle limit": "idle_limit_seconds"}
        found = " and ".join(limit for limit, key in limits.items() if self.project[key])
        why = f"the project has {found}, which would take GPUs from running pods"
        return f"{why}; give the cluster a project without such limits" if found else None

    @cached_property
    def free(self) -> Counter[Model]:
        return Counter(Model.of(g) for g in self.gpus if g["state"] == "free" and not g["built_in"])

    @cached_property
    def total(self) -> Counter[Model]:
        """The pooled GPUs that are free, or will be when their compositions end."""
        usable = (g for g in self.gpus if g["state"] in ("free", "claimed", "attached"))
        return Counter(Model.of(g) for g in usable if _works(g) and not g["built_in"])

    @cached_property
    def _limits(self) -> list[tuple[Quota, int]]:
        return [
            (Quota(kind=q["kind"], model=q["model"], count=q["count"]), q["used"])
            for q in self.project["quotas"]
        ]

    def limits_on(self, model: Model) -> list[tuple[Quota, int]]:
        """Each of the project's quotas that covers the model, and how much of it is used."""
        return [each for each in self._limits if each[0].covers("gpu", model.name)]


def short_name(name: str, longest: int = 200) -> str:
    """The name or, if it is too long for Rackweave, its beginning and a digest."""
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    return name if len(name) <= longest else f"{name[: longest - 9]}-{digest}"


def _works(gpu: Json) -> bool:
    return gpu["health"] not in BROKEN


@dataclass(eq=False)
class Node:
    """A Kubernetes node that the controller manages, with its host and its composition."""

    raw: Json
    host: Json
    state: State
    composition: Json | None = None
    built_in: Sequence[Json] = ()
    pods: Sequence[Pod] = ()
    claims: Claims = field(default_factory=Claims)
    is_retiring: bool = False
    """Its label is gone or names another host, so it only gives back what it has."""
    is_awaited: bool = False
    refused: Mapping[Request, Refused] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.raw["metadata"]["name"])

    @property
    def phase(self) -> str | None:
        """The state of its composition."""
        return self.composition["state"] if self.composition else None

    @property
    def is_changing(self) -> bool:
        return self.phase in ("composing", "releasing")

    @property
    def is_held_elsewhere(self) -> bool:
        """Whether a person, or another system, has the node's host."""
        is_ours = self.composition and self.composition["id"] == self.host["composition_id"]
        return self.host["state"] in ("composed", "foreign") and not is_ours

    @property
    def will_expire(self) -> bool:
        """Whether someone has given its composition a lease or an idle time, by hand."""
        composition = self.composition or {}
        return bool(composition.get("expires_at") or composition.get("idle_seconds"))

    @property
    def is_wanted_back(self) -> bool:
        return self.is_retiring or self.is_awaited or self.will_expire

    @property
    def is_ready(self) -> bool:
        conditions = self.raw.get("status", {}).get("conditions", ())
        return not any(each["type"] == "Ready" and each["status"] != "True" for each in conditions)

    @cached_property
    def keeps_gpus(self) -> bool:
        """Whether a pod that has GPUs here is not expected to end, so that waiting is useless."""
        return any(pod.uses_gpus and (pod.is_service or not self.is_ready) for pod in self.pods)

    def seems_unable_to_serve(self, pod: Pod) -> bool:
        """Whether the node shows only a device plugin and the pod needs DRA, or the reverse."""
        allocatable = self.raw.get("status", {}).get("allocatable", {})
        has_plugin = any(vendor.resource in allocatable for vendor in VENDORS)
        has_driver = self.name in self.claims.nodes_with_driver
        return has_plugin != has_driver and has_plugin != bool(pod.plugin_gpus)

    @cached_property
    def pooled(self) -> list[Json]:
        """The pooled GPUs that it has, or is about to get."""
        if not self.composition or self.phase not in ("composing", "ready", "degraded"):
            return []
        devices = self.composition["nodes"][0]["devices"]
        return [each for each in devices if each["kind"] == "gpu" and not each["built_in"]]

    @cached_property
    def model(self) -> Model | None:
        return Model.of(self.pooled[0]) if self.pooled else None

    @property
    def queued_for(self) -> tuple[str, int] | None:
        """The model and the count that its composition waits for in the queue."""
        if not self.composition or self.phase != "queued":
            return None
        line = self.composition["request"]["devices"][0]
        return line["model"], line["count"]

    @cached_property
    def broken(self) -> int:
        if self.phase != "degraded":
            return 0
        return sum(not _works(gpu) or gpu["state"] != "attached" for gpu in self.pooled)

    @property
    def most_shown(self) -> int:
        """The most GPUs that the node can rightly show. Its plugin may not know of a failure."""
        return len(self.built_in) + len(self.pooled)

    @property
    def working(self) -> int:
        return self.most_shown - self.broken

    @cached_property
    def shown(self) -> int:
        """How many GPUs the scheduler believes that the node has."""
        allocatable = amounts(self.raw.get("status", {}).get("allocatable"))
        of_plugins = sum(allocatable[vendor.resource] for vendor in VENDORS) // 1000
        return max(of_plugins, len(self.claims.published[self.name]))

    @cached_property
    def used(self) -> int:
        return sum(pod.plugin_gpus for pod in self.pods) + len(self.claims.allocated[self.name])

    @cached_property
    def used_by_services(self) -> int:
        services = [pod for pod in self.pods if pod.is_service]
        claimed = {device for pod in services for _, device in pod.claimed_devices}
        return sum(pod.plugin_gpus for pod in services) + len(claimed)

    @cached_property
    def must_keep(self) -> list[Json]:
        """The pooled GPUs that a pod may have been given, whether or not it has opened them.

        A device plugin does not say which GPUs a pod has, so one such pod keeps all of them.
        """
        uuids = [self.claims.published[self.name].get(d) for d in self.claims.allocated[self.name]]
        identified = {
            identity.lower(): gpu["id"]
            for gpu in (*self.built_in, *self.pooled)
            for identity in (gpu["serial"], gpu["labels"].get("host_identity"))
            if identity
        }
        ids = {identified.get((uuid or "").lower()) for uuid in uuids}
        if None in ids or any(pod.uses_unknown_gpus for pod in self.pods):
            return self.pooled
        return [gpu for gpu in self.pooled if gpu["id"] in ids]

    @property
    def digest(self) -> str:
        """It changes whenever the host's pooled GPUs do."""
        ids = " ".join(sorted(gpu["id"] for gpu in self.pooled))
        return hashlib.sha256(ids.encode()).hexdigest()[:12] if ids else ""

    @property
    def why_unusable(self) -> str | None:
        """Why the node can get no more GPUs, however many are free."""
        host = self.host
        causes = {
            "is not ready": not self.is_ready,
            "has a host that is unavailable": host["state"] == "unavailable"
            or not host["in_service"],
            "has a host that is for storage": host["role"] == "storage",
            "has a host that cannot hot-plug": not host["hot_plug"],
        }
        return next((why for why, applies in causes.items() if applies), None)


@dataclass(frozen=True)
class Snapshot:
    now: float
    cluster: ClusterView
    pool: PoolView
    nodes: Sequence[Node]
    unmanaged: Sequence[tuple[Json, str | None]] = ()
    """The Nodes that have our label or marks but no host, each with what is wrong with it."""
    orphans: Sequence[Json] = ()
    """The compositions whose Node has been deleted, and whose GPUs no pod has."""


def join(
    now: float,
    cluster: ClusterView,
    pool: PoolView,
    refused: Mapping[str, Mapping[Request, Refused]],
) -> Snapshot:
    pods_on: dict[str | None, list[Pod]] = defaultdict(list)
    for pod in cluster.pods:
        pods_on[pod.node].append(pod)
    built_in: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for gpu in pool.gpus:
        if gpu["built_in"] and _works(gpu):
            built_in[gpu["fabric_id"], gpu["host"]].append(gpu)
    by_id = {host["id"]: host for host in pool.hosts}
    labelled, problems = _labelled_hosts(cluster.nodes, pool.hosts)
    nodes, unmanaged = [], []
    for raw in cluster.nodes:
        name = raw["metadata"]["name"]
        state, composition = marks.state_of(raw), pool.compositions.get(short_name(name))
        # A node stays with its former host until it has given that host's GPUs back.
        held = [each["host_id"] for each in composition["nodes"]] if composition else []
        ids = (*held, state and state.host_id, labelled.get(name))
        if host := next((by_id[key] for key in ids if key in by_id), None):
            node = Node(
                raw,
                host,
                state if state and state.host_id == host["id"] else State(host_id=host["id"]),
                composition,
                built_in[host["fabric_id"], host["name"]],
                pods_on[name],
                cluster.claims,
                is_retiring=labelled.get(name) != host["id"],
                is_awaited=bool(composition and composition["id"] in pool.awaited),
                refused=refused.get(short_name(name), {}),
            )
            nodes.append(node)
        elif state or name in problems:
            unmanaged.append((raw, problems.get(name)))
    names = {node.name for node in nodes}
    names |= {name for name, pods in pods_on.items() if name and any(p.uses_gpus for p in pods)}
    in_use = set(map(short_name, names))
    orphans = [each for name, each in pool.compositions.items() if name not in in_use]
    return Snapshot(now, cluster, pool, nodes, unmanaged, orphans)


def _labelled_hosts(
    nodes: Sequence[Json], hosts: Sequence[Json]
) -> tuple[dict[str, str], dict[str, str]]:
    """By node name: the id of the host that its label names, or else what is wrong with it."""
    known = defaultdict(list)
    for host in hosts:
        for key in {host["id"], host["name"]}:
            known[key].append(host["id"])
    found, problems = {}, {}
    for metadata in (node["metadata"] for node in nodes):
        if (label := metadata.get("labels", {}).get(marks.HOST_LABEL)) is None:
            continue
        if len(known[label]) == 1:
            found[metadata["name"]] = known[label][0]
        elif known[label]:
            problems[metadata["name"]] = f"several fabrics have a host '{label}'; use its id"
        else:
            problems[metadata["name"]] = f"Rackweave has no host '{label}'"
    counts = Counter(found.values())
    for name in [name for name, key in found.items() if counts[key] > 1]:
        problems[name] = f"another node is labelled with the same host, {found.pop(name)}"
    return found, problems
