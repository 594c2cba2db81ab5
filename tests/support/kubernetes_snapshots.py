"""Snapshots of a cluster and a pool, made by hand, for the controller's pure parts."""

from datetime import UTC, datetime
from itertools import count

from rackweave.integrations.kubernetes import marks, sizing, snapshot, steps
from rackweave.integrations.kubernetes.claims import Claims
from rackweave.integrations.kubernetes.pods import Pod
from tests.support import kubernetes

UNSCHEDULABLE = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}


class Scene:
    """`pool` gives how many GPUs of each model are free. Pods are as old as their order."""

    def __init__(self, pool=None, quota=None, **project):
        self.project = dict.fromkeys(("longest_lease_seconds", "idle_limit_seconds")) | project
        self.now, self._ids, self.quota = 1000.0, count(), quota
        self.nodes, self.pods, self.hosts, self.compositions = {}, {}, {}, {}
        self.claims, self.slices, self.awaited, self.refused = [], [], set(), {}
        self.classes = [kubernetes.device_class()]
        self.gpus = [self._gpu(m) for m, n in (pool or {"A100": 16}).items() for _ in range(n)]

    def _gpu(self, model, **more):
        name = f"gpu{next(self._ids)}"
        identity = {"id": name, "name": name, "serial": f"GPU-{name}", "labels": {}}
        kind = {"kind": "gpu", "model": model, "memory_gib": 80 if "H100" in model else 40}
        place = {"fabric_id": "fabric", "host": None, "built_in": False}
        return identity | kind | place | {"state": "free", "health": "ok"} | more

    def node(self, name, gpus=0, model="A100", built_in=0, host=(), **options):
        """A node that has `gpus` from the pool, and shows them."""
        self.nodes[name] = raw = kubernetes.node(name, name, **options)
        raw["metadata"] |= {"uid": name, "resourceVersion": "1"}
        raw["status"]["allocatable"]["nvidia.com/gpu"] = str(gpus + built_in)
        self.hosts[name] = {
            **dict.fromkeys(("id", "name"), name),
            **dict.fromkeys(("in_service", "hot_plug"), True),
            **dict.fromkeys(("composition_id", "max_devices")),
            **{"fabric_id": "fabric", "state": "free", "role": "compute", **dict(host)},
        }
        own = {"built_in": True, "host": name, "state": "unavailable"}
        self.gpus += [self._gpu(model, **own) for _ in range(built_in)]
        if gpus:
            taken = [g for g in self.gpus if (g["state"], g["model"]) == ("free", model)][:gpus]
            for gpu in taken:
                gpu |= {"state": "attached", "host": name}
            self.compositions[name] = {
                **dict.fromkeys(("reason", "expires_at", "idle_seconds")),
                **{"id": name, "state": "ready", "nodes": [{"host_id": name, "devices": taken}]},
            }
            self.hosts[name] |= {"state": "composed", "composition_id": name}
            self.remember(name, seen=self.target(name).node.digest)
        return raw

    def remember(self, name, **changes):
        state = marks.state_of(self.nodes[name]) or marks.State(host_id=name)
        text = state.model_copy(update=changes).model_dump_json()
        self.nodes[name]["metadata"]["annotations"] = {marks.STATE_ANNOTATION: text}

    def pod(self, name, gpus=0, on=None, owner=None, status=None, **options):
        self.pods[name] = raw = kubernetes.pod(name, gpus, **options)
        created = datetime.fromtimestamp(len(self.pods), UTC).isoformat()
        raw["metadata"] |= {"uid": name, "namespace": "default", "creationTimestamp": created}
        if owner:
            raw["metadata"]["ownerReferences"] = [{"kind": owner, "name": name}]
        if on:
            raw["spec"]["nodeName"] = on
        usual = {"startTime": created} if on else {"conditions": [UNSCHEDULABLE]}
        raw["status"] = usual if status is None else status
        return raw

    def claim(self, name, request, given=(), on=None):
        """Returns what a pod's spec needs in order to use it."""
        results = [{"driver": "gpu.nvidia.com", "pool": on, "device": each} for each in given]
        self.claims.append(
            {
                "metadata": {"name": name, "namespace": "default"},
                "spec": {"devices": {"requests": [{"name": "gpus", **request}]}},
                "status": {"allocation": {"devices": {"results": results}}} if given else {},
            }
        )
        return {"resourceClaims": [{"name": "gpus", "resourceClaimName": name}]}

    def snapshot(self):
        claims = Claims(self.claims, self.classes, self.slices)
        pods = [Pod(each, claims) for each in self.pods.values()]
        used = sum(gpu["state"] == "attached" for gpu in self.gpus)
        quota = {"kind": "gpu", "model": None, "count": self.quota, "used": used}
        project = self.project | {"quotas": [] if self.quota is None else [quota]}
        hosts = list(self.hosts.values())
        pool = snapshot.PoolView(self.compositions, self.awaited, hosts, self.gpus, project)
        cluster = snapshot.ClusterView(list(self.nodes.values()), pods, claims)
        return snapshot.join(self.now, cluster, pool, self.refused)

    def plan(self):
        return sizing.plan(self.snapshot())

    def target(self, name):
        return next(each for each in self.plan().targets if each.node.name == name)

    def sizes(self):
        return {each.node.name: each.count for each in self.plan().targets}

    def notice(self, pod):
        return next((n.message for p, n in self.plan().notices.items() if p.uid == pod), None)

    def step(self, name, after=0):
        """The node's next step, whose marks are then written to it."""
        self.now += after
        seen = self.snapshot()
        target = next(each for each in sizing.plan(seen).targets if each.node.name == name)
        step = steps.next_step(seen, target, steps.Rules())
        _merge(self.nodes[name], marks.patch(self.nodes[name], step.marks) or {})
        return step


def _merge(document, patch):
    for key, value in patch.items():
        if isinstance(value, dict):
            _merge(document.setdefault(key, {}), value)
        elif value is None:
            document.pop(key, None)
        else:
            document[key] = value
