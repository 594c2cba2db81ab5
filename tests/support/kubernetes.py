"""A real Kubernetes control plane on loopback, with no kubelet."""

import json
import os
import secrets
import shutil
import ssl
import subprocess
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import trustme

from tests.support.api import eventually
from tests.support.processes import ROOT, free_port

CHART = ROOT / "deploy/helm/rackweave"
PROGRAMS = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "helm")
PODS = "/api/v1/namespaces/default/pods"
NODES = "/api/v1/nodes"
DRA = "/apis/resource.k8s.io/v1"
CLAIMS = f"{DRA}/namespaces/default/resourceclaims"
TEMPLATES = f"{DRA}/namespaces/default/resourceclaimtemplates"
DAEMON_SETS = "/apis/apps/v1/namespaces/default/daemonsets"
EVENTS = "/api/v1/namespaces/default/events"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/rackweave/leases"


class Kube:
    """The API server, as one account sees it. `call` insists on success."""

    def __init__(self, folder, url, token, name="admin", namespace="default"):
        self.folder, self.url, self.token = folder, url, token
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=folder / "ca.pem"),
            trust_env=False,
            timeout=60,
        )
        self.config, self.namespace = folder / f"{name}.kubeconfig", namespace
        cluster = {"server": url, "certificate-authority": str(folder / "ca.pem")}
        context = {"cluster": "it", "user": "it", "namespace": namespace}
        config = {
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": "it", "user": {"token": token}}],
            "contexts": [{"name": "it", "context": context}],
            "current-context": "it",
        }
        self.config.write_text(json.dumps(config))
        self.config.chmod(0o600)

    def through(self, port):
        """The same account, through a proxy on this port."""
        url = f"https://127.0.0.1:{port}"
        return Kube(self.folder, url, self.token, "proxied", self.namespace)

    def attempt(self, method, path, body=None, **query):
        headers = {"Content-Type": "application/merge-patch+json"} if method == "PATCH" else {}
        return self.http.request(method, path, json=body, params=query, headers=headers)

    def call(self, method, path, body=None, **query):
        reply = self.attempt(method, path, body, **query)
        assert reply.is_success, reply.text
        return reply.json()

    def get(self, path, **query):
        return self.call("GET", path, **query)

    def items(self, path, **query):
        return self.get(path, **query)["items"]

    def helm(self, *arguments):
        env = {"PATH": os.environ["PATH"], "HOME": self.folder, "KUBECONFIG": self.config}
        return subprocess.run(["helm", *arguments], env=env, capture_output=True, text=True)

    def install_chart(self):
        """Install the chart, and act as its controller's service account."""
        values = "image=rackweave,server.enabled=true,controller.replicas=0"
        options = ("--namespace", "rackweave", "--create-namespace", "--set", values)
        installed = self.helm("install", "rackweave", CHART, *options)
        assert installed.returncode == 0, installed.stderr
        path = "/api/v1/namespaces/rackweave/serviceaccounts/rackweave-controller/token"
        token = self.call("POST", path, {"spec": {"expirationSeconds": 86400}})["status"]["token"]
        return Kube(self.folder, self.url, token, "controller", "rackweave")

    def clear(self):
        for path in (DAEMON_SETS, TEMPLATES, NODES, f"{DRA}/resourceslices", EVENTS, LEASES):
            self.call("DELETE", path)
        for path in (PODS, "/api/v1/namespaces/rackweave/pods", CLAIMS):
            self.call("DELETE", path, {"gracePeriodSeconds": 0})


@contextmanager
def control_plane(folder):
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        pytest.skip(f"needs {', '.join(missing)}")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    port, token = free_port(), secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    kube = Kube(folder, f"https://127.0.0.1:{port}", token)
    clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))

    # Go spends much of its CPU time on idle threads, and on collecting a small heap often.
    env = os.environ | {"GOMAXPROCS": "1", "GOGC": "400"}

    with ExitStack() as stack:

        def start(program, **flags):
            command = [program, *(f"--{k.replace('_', '-')}={v}" for k, v in flags.items())]
            log = stack.enter_context((folder / f"{program}.log").open("wb"))
            process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        def answers(path):
            assert server.poll() is None, (folder / "kube-apiserver.log").read_text()[-2000:]
            try:
                return kube.attempt("GET", path).is_success
            except httpx.TransportError:
                return False

        start(
            "etcd",
            listen_client_urls=clients,
            advertise_client_urls=clients,
            listen_peer_urls=peers,
        )
        server = start(
            "kube-apiserver",
            etcd_servers=clients,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=port,
            endpoint_reconciler_type="none",
            service_cluster_ip_range="127.77.0.0/24",
            tls_cert_file="cert.pem",
            tls_private_key_file="key.pem",
            token_auth_file="tokens.csv",
            authorization_mode="RBAC",
            allow_privileged="true",
            enable_priority_and_fairness="false",
            service_account_issuer=kube.url,
            service_account_key_file="key.pem",
            service_account_signing_key_file="key.pem",
            watch_cache="false",  # The cache needs a newer etcd than conda-forge has.
            # Nothing here makes default service accounts, or lifts a new node's not-ready taint.
            disable_admission_plugins="ServiceAccount,TaintNodesByCondition",
        )
        eventually(lambda: answers("/readyz") and answers("/api/v1/namespaces/default"), 150, 0.1)
        client = {
            "kubeconfig": kube.config,
            "leader_elect": "false",
            "secure_port": 0,
            "kube_api_qps": 500,
            "kube_api_burst": 500,
        }
        start("kube-scheduler", **client)
        start(
            "kube-controller-manager",
            controllers="daemonset-controller,resourceclaim-controller",
            **client,
        )
        yield kube


def pod(name, gpus=0, resource="nvidia.com/gpu", requests=(), metadata=(), **spec):
    amounts = {**({resource: str(gpus)} if gpus else {}), **dict(requests)}
    resources = {"requests": amounts, "limits": amounts}
    containers = [{"name": "main", "image": "job", "resources": resources}]
    return {
        "metadata": {"name": name, **dict(metadata)},
        "spec": {"containers": containers, **spec},
    }


def node(name, host=None, labels=(), **spec):
    labels = {"kubernetes.io/hostname": name, **dict(labels)}
    room = {"cpu": "64", "memory": "512Gi", "pods": "250"}
    return {
        "metadata": {
            "name": name,
            "labels": labels | ({"rackweave.io/host": host} if host else {}),
        },
        "spec": spec,
        "status": {"capacity": room, "allocatable": dict(room)},
    }


def gpu_request(count, *selectors, device_class="gpu.nvidia.com"):
    cel = [{"cel": {"expression": each}} for each in selectors]
    return {"deviceClassName": device_class, "count": count, "selectors": cel}


def device_class(name="gpu.nvidia.com", expression="device.driver == 'gpu.nvidia.com'"):
    return {
        "metadata": {"name": name},
        "spec": {"selectors": [{"cel": {"expression": expression}}]},
    }


def resource_slice(node_name, gpus, generation=1):
    """What NVIDIA's DRA driver publishes for these devices of Rackweave's."""
    devices = [
        {
            "name": gpu["name"],
            "attributes": {
                "type": {"string": "gpu"},
                "uuid": {"string": gpu["serial"]},
                "productName": {"string": f"NVIDIA {gpu['model']}"},
            },
        }
        for gpu in gpus
    ]
    pool = {"name": node_name, "generation": generation, "resourceSliceCount": 1}
    spec = {"driver": "gpu.nvidia.com", "nodeName": node_name, "pool": pool, "devices": devices}
    return {"metadata": {"name": node_name}, "spec": spec}
