"""Calls to the Rackweave service, limited to one cluster's compositions."""

from collections.abc import Sequence

from rackweave.common import environment
from rackweave.domain.errors import Code, Refusal
from rackweave.integrations.kubernetes.snapshot import PoolView, Request, short_name
from rackweave.remote import Json, Remote

_LONGEST_NAME = 63


class Pool:
    def __init__(self, remote: Remote, cluster_id: str) -> None:
        """`cluster_id` keeps apart the compositions of clusters that share a project."""
        self._remote, self._cluster = remote, cluster_id[:8]
        self._project = _project_of(remote)

    def _managed_by(self, node: str) -> str:
        return f"Kubernetes cluster {self._cluster}, node {short_name(node)}"

    def read(self) -> PoolView:
        """Compositions are read before hosts, so that our own never looks like someone else's."""
        items, prefix = self._remote.items, self._managed_by("")
        ours = {
            each["managed_by"].removeprefix(prefix): each
            for each in items("compositions", project=self._project)
            if (each["managed_by"] or "").startswith(prefix)
        }
        awaited = items("compositions", project=self._project, awaited=True) if ours else ()
        return PoolView(
            ours,
            {each["id"] for each in awaited},
            list(items("hosts")),
            list(items("devices", kind="gpu")),
            self._remote.call("GET", "projects", self._project),
        )

    def compose(self, node: str, host: Json, devices: Sequence[Json]) -> None:
        name = short_name(f"k8s-{self._cluster}-{node}", _LONGEST_NAME)
        spec = {"name": name, "managed_by": self._managed_by(node), "project": self._project}
        # A lease of 0 has no end. Without it, the project's longest lease would be the default.
        body = spec | {"host": host["id"], "devices": devices, "queue": True, "lease_seconds": 0}
        self._remote.call("POST", "compositions", body=body)

    def change(self, composition: Json, request: Request, devices: Sequence[Json] = ()) -> None:
        path = ("compositions", composition["id"])
        if request is Request.RELEASE:
            self._remote.call("DELETE", *path)
        elif request is Request.REPAIR:
            self._remote.call("POST", *path, "repair")
        else:
            self._remote.call("PATCH", *path, body={"devices": devices})


def _project_of(remote: Remote) -> str:
    token = remote.call("GET", "whoami")
    if token["role"] not in ("member", "admin"):
        raise Refusal(
            Code.FORBIDDEN,
            f"token '{token['name']}' has the role {token['role']}; the controller needs one from "
            "`rackweave token create NAME --role member --project PROJECT`",
        )
    if project := token["project"] or environment.setting("PROJECT"):
        return str(project)
    names = [project["name"] for project in remote.items("projects")]
    return str(names[0]) if len(names) == 1 else "default"
