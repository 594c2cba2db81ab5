"""A cluster, a Rackweave service and their controller, as a test drives them."""

import sys

from tests.support import kubernetes
from tests.support.api import eventually
from tests.support.kubelets import PLUGIN
from tests.support.kubernetes import DAEMON_SETS, EVENTS, NODES, PODS
from tests.support.processes import environment

QUICK = {"idle": "1s", "settle_seconds": 0.3, "leader_seconds": 3}


class Site:
    def __init__(self, kube, account, api, kubelets, processes):
        self.kube, self.account, self.api = kube, account, api
        self.kubelets, self._processes = kubelets, processes
        self.member = api.as_member("cluster")

    def start_controller(self, defaults=QUICK, url=None, account=None, **settings):
        env = environment(url=url or self.api.url, token=self.member.token)
        flags = [f"--{k.replace('_', '-')}={v}" for k, v in (defaults | settings).items()]
        command = [sys.executable, "-m", "rackweave", "kubernetes", "run", *flags]
        config = (account or self.account).config
        return self._processes.start(command, env | {"KUBECONFIG": str(config)})

    def submit(self, name, gpus=0, **spec):
        return self.kube.call("POST", PODS, kubernetes.pod(name, gpus, **spec))

    def submit_claim(self, name, request):
        spec = {"spec": {"devices": {"requests": [{"name": "gpus", **request}]}}}
        self.kube.call("POST", kubernetes.TEMPLATES, {"metadata": {"name": name}, "spec": spec})
        self.submit(name, resourceClaims=[{"name": "gpus", "resourceClaimTemplateName": name}])

    def add_plugin(self, **spec):
        labels = {"app": PLUGIN}
        template = {"metadata": {"labels": labels}, "spec": kubernetes.pod(PLUGIN, **spec)["spec"]}
        daemon_set = {"selector": {"matchLabels": labels}, "template": template}
        self.kube.call("POST", DAEMON_SETS, {"metadata": {"name": PLUGIN}, "spec": daemon_set})

    def node_of(self, pod):
        return self.kube.get(f"{PODS}/{pod}")["spec"].get("nodeName")

    def bound(self, pod):
        return eventually(lambda: self.node_of(pod))

    def finish(self, pod):
        eventually(lambda: pod in self.kubelets.ran)
        path = f"{PODS}/{pod}"
        eventually(lambda: self.kube.get(path)["status"]["phase"] == "Running")
        self.kube.call("PATCH", f"{path}/status", {"status": {"phase": "Succeeded"}})

    def node(self, name):
        return self.kube.get(f"{NODES}/{name}")

    def taints(self, name):
        return [taint["key"] for taint in self.node(name)["spec"].get("taints", ())]

    def gpus_on(self, host):
        gpus = self.api.items("devices", kind="gpu", state="attached")
        return [gpu["name"] for gpu in gpus if gpu["host"] == host]

    def event(self, subject, words):
        """The message of an event of ours about this pod or node, once one has these words."""

        def found():
            selector = f"involvedObject.name={subject},source=rackweave"
            messages = (each["message"] for each in self.kube.items(EVENTS, fieldSelector=selector))
            return next((message for message in messages if words in message), None)

        return eventually(found)

    def is_at_rest(self):
        """Whether every GPU is back, and no node is tainted, cordoned or paused."""
        nodes = self.kube.items(NODES)
        is_paused = any("paused" in v for n in nodes for v in n["metadata"]["labels"].values())
        is_closed = any(node["spec"] for node in nodes)
        return not (is_paused or is_closed) and self.api.everything_is_free()
