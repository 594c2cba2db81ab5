"""A stand-in for the kubelets and the GPU vendor's plugins, which follows the simulated fabric."""

import threading
import time
from collections import Counter

import httpx

from tests.support import kubernetes
from tests.support.kubernetes import CLAIMS, DRA, NODES, PODS

GPU = "nvidia.com/gpu"
PLUGIN = "nvidia-device-plugin-daemonset"
SECONDS = "example.com/seconds"
"""A pod with this annotation ends so long after it was first seen bound, and is deleted."""


class Kubelets:
    """`faults` collects each moment at which a bound pod had fewer GPUs than it asked for.

    A node's `kind` says how it learns of its GPUs: `direct` at once, `dra` at once and as a
    resource slice, and `plugin` only when its device plugin's pod starts, as a real one does.
    """

    def __init__(self, kube, api):
        self.kube, self.api = kube, api
        self.faults, self.ran, self.plugin_starts = [], [], Counter()
        self.is_frozen = False
        self._nodes, self._shown, self._started, self._gpus = {}, {}, {}, {}
        self._last_event, self._listed = None, []
        self._stopped, self._failure = threading.Event(), None
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._thread.join()
        if self._failure:
            raise self._failure

    def add(self, name, host, kind="direct", **options):
        self.kube.call("POST", NODES, kubernetes.node(name, host, **options))
        self._nodes = self._nodes | {name: (host, kind)}

    def _run(self):
        try:
            while not self._stopped.wait(0.1):
                self._follow()
        except BaseException as error:
            self._failure = error

    def _pods(self):
        live = "spec.nodeName!=,status.phase!=Succeeded"
        return {pod["metadata"]["uid"]: pod for pod in self.kube.items(PODS, fieldSelector=live)}

    def _attached(self):
        """Listing the GPUs is costly, and Rackweave records an event for each change to them."""
        last_event = self.api.get("events", limit=1, order="newest")["items"]
        is_changing = any(gpu["state"] not in ("free", "attached") for gpu in self._listed)
        if last_event != self._last_event or is_changing:
            self._last_event, self._listed = last_event, self.api.items("devices", kind="gpu")
        return [gpu for gpu in self._listed if gpu["host"] and gpu["state"] != "claimed"]

    def _follow(self):
        # A pod that is bound both before and after the look at the fabric was bound during it.
        before = self._pods()
        try:
            attached = self._attached()
        except httpx.TransportError:
            return
        pods = [pod for uid, pod in self._pods().items() if uid in before] if before else []
        for name, (host, kind) in self._nodes.items():
            gpus = [gpu for gpu in attached if gpu["host"] == host]
            here = [pod for pod in pods if pod["spec"]["nodeName"] == name]
            self._check(name, here, gpus)
            gpus = [gpu for gpu in gpus if gpu["health"] == "ok"]
            if kind == "plugin":
                gpus = self._seen_by_plugin(name, here, gpus)
            if not self.is_frozen:
                self._show(name, kind, gpus)
        for pod in pods:
            self._run_pod(pod)

    def _check(self, name, pods, gpus):
        requests = (
            c["resources"].get("requests", {}) for p in pods for c in p["spec"]["containers"]
        )
        if (asked := sum(int(each.get(GPU, 0)) for each in requests)) > len(gpus):
            self.faults.append(f"{name} has {len(gpus)} GPUs, and its pods ask for {asked}")
        uids = {pod["metadata"]["uid"] for pod in pods if "resourceClaims" in pod["spec"]}
        for status in (claim["status"] for claim in self.kube.items(CLAIMS)) if uids else ():
            if any(user["uid"] in uids for user in status.get("reservedFor", ())):
                given = {each["device"] for each in status["allocation"]["devices"]["results"]}
                if lost := given - {gpu["name"] for gpu in gpus}:
                    self.faults.append(f"{name} lacks {sorted(lost)}, which a pod has")

    def _seen_by_plugin(self, name, pods, gpus):
        for metadata in (pod["metadata"] for pod in pods):
            if metadata["name"].startswith(PLUGIN) and "deletionTimestamp" not in metadata:
                self.plugin_starts[name] += metadata["uid"] not in self._gpus
                return self._gpus.setdefault(metadata["uid"], gpus)
        return []

    def _show(self, name, kind, gpus):
        names = [gpu["name"] for gpu in gpus]
        if self._shown.get(name, []) == names:
            return
        self._shown[name] = names
        if kind == "dra":
            self.kube.attempt("DELETE", f"{DRA}/resourceslices/{name}")
            self.kube.call("POST", f"{DRA}/resourceslices", kubernetes.resource_slice(name, gpus))
        else:
            count = {GPU: str(len(gpus))}
            status = {"status": {"capacity": count, "allocatable": count}}
            self.kube.attempt("PATCH", f"{NODES}/{name}/status", status)

    def _run_pod(self, pod):
        metadata, now = pod["metadata"], time.monotonic()
        path, seconds = f"{PODS}/{metadata['name']}", metadata.get("annotations", {}).get(SECONDS)
        if "deletionTimestamp" in metadata:
            self.kube.attempt("DELETE", path, {"gracePeriodSeconds": 0})
        elif metadata["uid"] not in self._started:
            self._started[metadata["uid"]] = now
            self.ran.append(metadata["name"])
            status = {"phase": "Running", "startTime": metadata["creationTimestamp"]}
            self.kube.attempt("PATCH", f"{path}/status", {"status": status})
        elif seconds and now - self._started[metadata["uid"]] >= float(seconds):
            self.kube.attempt("PATCH", f"{path}/status", {"status": {"phase": "Succeeded"}})
            self.kube.attempt("DELETE", path)  # The API server would read it for every list.
