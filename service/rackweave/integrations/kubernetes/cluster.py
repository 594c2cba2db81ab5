"""Calls to the Kubernetes API server. Objects are plain dictionaries, as the server sends them."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import httpx2
from lightkube import ALL_NS, ApiError, Client, ConfigError, KubeConfig
from lightkube.generic_resource import create_global_resource, create_namespaced_resource
from lightkube.operators import not_in
from lightkube.types import PatchType

from rackweave.domain.errors import Code, Refusal
from rackweave.integrations.kubernetes import marks
from rackweave.integrations.kubernetes.claims import Claims
from rackweave.integrations.kubernetes.pods import Pod
from rackweave.integrations.kubernetes.snapshot import ClusterView
from rackweave.remote import Json

_DRA = ("resource.k8s.io", "v1")
_NODE: Any = create_global_resource("", "v1", "Node", "nodes")
_NAMESPACE: Any = create_global_resource("", "v1", "Namespace", "namespaces")
_POD: Any = create_namespaced_resource("", "v1", "Pod", "pods")
_EVENT: Any = create_namespaced_resource("", "v1", "Event", "events")
_LEASE: Any = create_namespaced_resource("coordination.k8s.io", "v1", "Lease", "leases")
_CLAIM: Any = create_namespaced_resource(*_DRA, "ResourceClaim", "resourceclaims")
_CLASS: Any = create_global_resource(*_DRA, "DeviceClass", "deviceclasses")
_SLICE: Any = create_global_resource(*_DRA, "ResourceSlice", "resourceslices")

_UNFINISHED: Any = {"status.phase": not_in(["Succeeded", "Failed"])}
_COMPONENT = "rackweave"
_LONGEST_MESSAGE = 1000


class ClusterError(Exception):
    """The API server refused a request, or could not be reached."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(f"Kubernetes: {message}")
        self.status = status

    @property
    def is_stale(self) -> bool:
        """Whether the object has changed or gone since it was read."""
        return self.status in (404, 409)


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        raise ClusterError(str(error), error.status.code) from error
    except httpx2.HTTPError as error:
        raise ClusterError(f"cannot reach the API server: {error}") from error


class Cluster:
    def __init__(self) -> None:
        """Use KUBECONFIG, or else the pod's own service account, or else ~/.kube/config."""
        try:
            file = os.environ.get("KUBECONFIG")
            self._client = Client(KubeConfig.from_file(file) if file else None)
        except ConfigError as error:
            raise Refusal(Code.INVALID_REQUEST, f"KUBECONFIG: {error}") from None

    @_errors()
    def id(self) -> str:
        """Kubernetes gives a cluster no id, so that of its first namespace is the usual one."""
        return str(self._client.get(_NAMESPACE, "kube-system")["metadata"]["uid"])

    @_errors()
    def read(self) -> ClusterView:
        """Nodes are read first, so the pods are at least as new as any taint that is seen."""
        nodes = self._list(_NODE)
        pods = self._list(_POD, namespace=ALL_NS, fields=_UNFINISHED)
        try:
            claims = self._list(_CLAIM, namespace=ALL_NS)
            dra = Claims(claims, self._list(_CLASS) if claims else (), self._list(_SLICE))
        except ApiError as error:
            if error.status.code != 404:
                raise
            dra = Claims()  # Before Kubernetes 1.34.
        return ClusterView(nodes, [Pod(each, dra) for each in pods], dra)

    def _list(self, kind: Any, **filters: Any) -> list[Json]:
        return list(self._client.list(kind, chunk_size=500, **filters))

    def watch(self, wake: Callable[[], None]) -> None:
        """Call `wake` whenever something changes that may need a pass."""

        def follow(kind: Any, matters: Callable[[Json], bool], **filters: Any) -> None:
            while True:
                # A watch is only a hint. A pass reports the same trouble, and runs without one.
                with suppress(httpx2.HTTPError):
                    for _, each in self._client.watch(kind, **filters):
                        if matters(each):
                            wake()
                time.sleep(5)

        def has_gpus(pod: Json) -> bool:
            return Pod(pod, Claims()).uses_gpus

        watches: list[tuple[Any, Callable[[Json], bool], Json]] = [
            (_POD, has_gpus, {"namespace": ALL_NS, "fields": _UNFINISHED}),
            (_NODE, bool, {"labels": {marks.HOST_LABEL: None}}),
            (_SLICE, bool, {}),
        ]
        for kind, matters, filters in watches:
            threading.Thread(
                target=follow, args=(kind, matters), kwargs=filters, daemon=True
            ).start()

    @_errors()
    def patch_node(self, name: str, patch: Json) -> None:
        self._client.patch(_NODE, name, patch, patch_type=PatchType.MERGE)

    @_errors()
    def tolerate(self, pod: Pod, taint: Json) -> None:
        tolerations = [*pod.spec.get("tolerations", ()), taint | {"operator": "Equal"}]
        version = {"resourceVersion": pod.metadata["resourceVersion"]}
        patch = {"metadata": version, "spec": {"tolerations": tolerations}}
        name, namespace = pod.metadata["name"], pod.metadata["namespace"]
        self._client.patch(_POD, name, patch, namespace=namespace, patch_type=PatchType.MERGE)

    @_errors()
    def delete(self, pod: Pod) -> None:
        self._client.delete(_POD, pod.metadata["name"], namespace=pod.metadata["namespace"])

    @_errors()
    def record_event(self, subject: Json, reason: str, message: str, warns: bool) -> None:
        """Add an event to a Pod or a Node."""
        about = {k: v for k, v in subject["metadata"].items() if k in ("name", "namespace", "uid")}
        now = f"{datetime.now(UTC):%FT%TZ}"
        event = _EVENT(
            metadata={"generateName": f"{_COMPONENT}-"},
            involvedObject=about
            | {"apiVersion": "v1", "kind": "Pod" if "namespace" in about else "Node"},
            type="Warning" if warns else "Normal",
            reason=reason,
            message=message[:_LONGEST_MESSAGE],
            source={"component": _COMPONENT},
            firstTimestamp=now,
            lastTimestamp=now,
            count=1,
        )
        self._client.create(event, namespace=about.get("namespace", "default"))

    @_errors()
    def lease(self, name: str) -> Json:
        """The Lease in the controller's own namespace. It is made if there is none."""
        try:
            lease: Json = self._client.get(_LEASE, name)
        except ApiError as error:
            if error.status.code != 404:
                raise
            lease = self._client.create(_LEASE(metadata={"name": name}, spec={}))
        return lease

    @_errors()
    def replace_lease(self, lease: Json, spec: Json) -> None:
        """This fails if the Lease has changed since it was read."""
        self._client.replace(_LEASE(metadata=lease["metadata"], spec=spec))
