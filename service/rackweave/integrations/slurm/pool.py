"""Calls to the Rackweave service, limited to the hosts and compositions that Slurm may use."""

import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TypeVar

from rackweave.common import backoff
from rackweave.domain.errors import Code
from rackweave.integrations.slurm import names
from rackweave.integrations.slurm.errors import SlurmError
from rackweave.integrations.slurm.inventory import Inventory, count_gpus
from rackweave.integrations.slurm.settings import SlurmSettings
from rackweave.remote import Json, Remote, RemoteError

ENDED = ("released", "failed")
NO_CAPACITY = (Code.INSUFFICIENT_CAPACITY, Code.QUOTA_EXCEEDED)

Result = TypeVar("Result")


class Pool:
    def __init__(self, settings: SlurmSettings, outage_seconds: float = 0) -> None:
        """While the service is unavailable, a call is retried for up to `outage_seconds`."""
        self._settings = settings
        self._outage_seconds = outage_seconds
        self._remote = Remote(settings.url, settings.token.get_secret_value(), settings.ca_cert)

    @cached_property
    def _token(self) -> Json:
        token = self._retry(lambda: self._remote.call("GET", "whoami"))
        if token["user"]:
            raise SlurmError(
                f"token '{token['name']}' acts as {token['user']}; Slurm needs a project's token, "
                "from `rackweave token create NAME --role member --project PROJECT`"
            )
        if token["role"] != "member":
            raise SlurmError(
                f"token '{token['name']}' has the role {token['role']}; "
                "Slurm needs a member's token, in a project of its own"
            )
        return token

    def project(self) -> Json:
        """The token's project. Raises SlurmError if its limits make it unfit for Slurm."""
        name = self._token["project"]
        project = next(p for p in self._list("projects") if p["name"] == name)
        if project["longest_lease_seconds"]:
            raise SlurmError(
                f"project {name} has a longest lease, which would take devices from running "
                "jobs; give Slurm a project without one"
            )
        if project["idle_limit_seconds"]:
            raise SlurmError(
                f"project {name} has an idle limit, which would take devices from running jobs "
                "that are not using their GPUs; give Slurm a project without one"
            )
        return project

    def profiles(self) -> list[Json]:
        return self._list("profiles")

    def profile_of(self, node: str) -> Json:
        for profile in self.profiles():
            if names.stem(profile["name"]) == names.stem_of(node):
                return profile
        raise SlurmError("its profile no longer exists; run `rackweave slurm config` again")

    def hosts(self) -> list[Json]:
        """The hosts that Slurm may use, whether or not they are free."""
        hosts, allowed = self._list("hosts", self._settings.fabric), self._settings.hosts
        if unknown := allowed.keys() - {host["name"] for host in hosts}:
            raise SlurmError(f"hosts: the service knows no host {', '.join(sorted(unknown))}")
        return [host for host in hosts if not allowed or host["name"] in allowed]

    def inventory(self) -> Inventory:
        """The hosts and devices that Slurm could ever get; not those that serve volumes."""
        fabric = self._settings.fabric
        capabilities = {one["id"]: one["capabilities"] or {} for one in self._list("fabrics")}
        arrays = self._list("arrays", fabric)
        serving = {(array["fabric"], array["host"]) for array in arrays}
        drives = {drive["id"] for array in arrays for drive in array["drives"]}
        hosts = [
            host
            for host in self.hosts()
            if host["role"] != "storage"
            and (host["fabric"], host["name"]) not in serving
            and host["hot_plug"]
            and capabilities.get(host["fabric_id"], {}).get("hot_plug", True)
        ]
        usable = {(host["fabric"], host["name"]) for host in hosts}
        devices = [
            d
            for d in self._list("devices", fabric)
            if d["id"] not in drives and (not d["built_in"] or (d["fabric"], d["host"]) in usable)
        ]
        return Inventory(
            hosts, devices, {key for key in capabilities if not capabilities[key].get("p2p")}
        )

    def compositions(self) -> dict[str, Json]:
        """Slurm's live compositions, by node name. We never release any other."""
        return {
            composition["name"]: composition
            for composition in self._list("compositions")
            if composition["created_by"] == self._token["name"]
            and names.stem_of(composition["name"])
            and composition["state"] not in (*ENDED, "reserved")  # Slurm reserves nothing.
        }

    def compose(self, node: str, profile: Json, recent_failures: Mapping[str, float]) -> Json:
        """Claim a host and devices. If none are free, the RemoteError's code is in NO_CAPACITY.

        `recent_failures` maps host ids to the time of their last failure. They are tried last.
        """
        body = {"name": node, "profile": profile["id"], "fabric": self._settings.fabric}
        inventory = self.inventory()
        # The planner does not know that a node must have all of its host's own GPUs.
        own_gpus = count_gpus([device for device in inventory.devices if device["built_in"]])
        if not (self._settings.hosts or recent_failures or own_gpus):
            return self._post(body)
        refusal = RemoteError({"code": NO_CAPACITY[0], "detail": "none of Slurm's hosts is free"})
        suitable = inventory.hosts_for(profile["request"])
        free = [h for h in inventory.hosts if h["state"] == "free" and h["id"] in suitable]
        for host in sorted(free, key=lambda host: recent_failures.get(host["id"], 0)):
            try:
                return self._post(body | {"host": host["id"]})
            except RemoteError as error:
                if error.code not in NO_CAPACITY:
                    raise
                refusal = error
        raise refusal

    def settled(self, composition: Json, seconds: float) -> Json:
        """The composition once it has settled, or as it is after `seconds`."""
        deadline = time.monotonic() + seconds
        while True:
            # Short waits, since a proxy may cut a long one.
            wait = max(0, min(20, deadline - time.monotonic()))
            now = self._call("GET", composition, wait)
            if now["state"] not in ("composing", "releasing") or time.monotonic() >= deadline:
                return now

    def release(self, composition: Json) -> Json:
        return self._call("DELETE", composition, 0)

    def _post(self, body: Json) -> Json:
        try:
            return self._retry(lambda: self._remote.call("POST", "compositions", body=body))
        except RemoteError as error:
            # An earlier attempt may have succeeded, with only its reply lost.
            if error.code == Code.NAME_TAKEN and (ours := self.compositions().get(body["name"])):
                return ours
            raise

    def _call(self, method: str, composition: Json, wait: float) -> Json:
        path = ("compositions", composition["id"])
        return self._retry(lambda: self._remote.call(method, *path, wait=wait))

    def _list(self, things: str, fabric: str | None = None) -> list[Json]:
        return self._retry(lambda: list(self._remote.items(things, fabric=fabric)))

    def _retry(self, call: Callable[[], Result]) -> Result:
        return backoff.retry(
            call,
            lambda error: isinstance(error, RemoteError) and error.passing,
            self._outage_seconds,
        )
