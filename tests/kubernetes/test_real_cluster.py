"""The controller against a real API server, scheduler and controller manager.

The chart is installed with Helm, and the controller runs as the chart's service account.
"""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from tests.conftest import serving
from tests.support import kubernetes, proxy
from tests.support.api import chassis, eventually, lines, names
from tests.support.hardware import Hardware
from tests.support.kubelets import SECONDS, Kubelets
from tests.support.kubernetes import DRA, LEASES, NODES, PODS, gpu_request
from tests.support.kubernetes_site import Site
from tests.support.processes import free_port

pytestmark = pytest.mark.system

RESIZING = "rackweave.io/resizing"
PLUGIN_LABEL = "nvidia.com/gpu.deploy.device-plugin"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with kubernetes.control_plane(tmp_path_factory.mktemp("kubernetes")) as kube:
        kube.call("POST", f"{DRA}/deviceclasses", kubernetes.device_class())
        yield kube, kube.install_chart()


@pytest.fixture
def site(cluster, processes):
    kube, account = cluster
    with serving() as api, Kubelets(kube, api) as kubelets:
        yield Site(kube, account, api, kubelets, processes)
        processes.end_all()
    kube.clear()
    assert kubelets.faults == []


def reprograms(tmp_path):
    return Hardware.of_mock(f"sqlite:///{tmp_path / 'data/rackweave.db'}").wiring.reprograms


def metric(port, name):
    text = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text
    values = dict(line.rsplit(" ", 1) for line in text.splitlines())
    return float(values.get(f"rackweave_kubernetes_{name}", "nan"))


def test_a_node_with_no_gpus_gets_sixteen_in_one_reprogram_and_gives_them_back(site, tmp_path):
    site.api.add_fabric()
    site.kubelets.add("plain", "host-2")
    site.kubelets.add("dynamic", "host-1", "dra")
    port = free_port()
    site.start_controller(metrics_port=port)
    before = reprograms(tmp_path)

    site.submit("train", 16, nodeSelector={"kubernetes.io/hostname": "plain"})
    assert site.bound("train") == "plain"
    assert (len(site.gpus_on("host-2")), reprograms(tmp_path) - before) == (16, 1)
    assert site.api.get("hosts/host-2")["managed_by"].endswith("node plain")
    assert "rackweave" not in str(site.kube.get(f"{PODS}/train")["spec"])
    eventually(lambda: metric(port, 'node_gpus{node="plain",state="used"}') == 16)
    site.finish("train")
    eventually(site.is_at_rest)

    before = reprograms(tmp_path)
    site.submit_claim("claimed", {"exactly": gpu_request(16)})
    assert site.bound("claimed") == "dynamic"
    assert (len(site.gpus_on("host-1")), reprograms(tmp_path) - before) == (16, 1)
    site.finish("claimed")
    eventually(site.is_at_rest)

    site.kube.call("PATCH", f"{NODES}/plain", {"metadata": {"labels": {"rackweave.io/host": None}}})
    eventually(lambda: "rackweave" not in str(site.node("plain")["metadata"]["labels"]))


def test_a_node_gives_back_the_gpus_that_no_claim_has(site):
    site.api.add_fabric()
    site.kubelets.add("dynamic", "host-1", "dra")
    site.submit_claim("stays", {"exactly": gpu_request(2)})
    choices = [{"name": "many", **gpu_request(32)}, {"name": "few", **gpu_request(6)}]
    site.submit_claim("ends", {"firstAvailable": choices})
    site.start_controller()
    assert site.bound("stays") == site.bound("ends")
    assert len(site.gpus_on("host-1")) == 8

    site.finish("ends")
    eventually(lambda: len(site.gpus_on("host-1")) == 2 and not site.node("dynamic")["spec"])

    site.submit_claim("later", {"exactly": gpu_request(1)})
    site.bound("later")
    assert len(site.gpus_on("host-1")) == 3


@pytest.mark.parametrize("by_operator", [True, False], ids=["operator", "plain-plugin"])
def test_a_plugin_sees_new_gpus_and_a_replaced_one_after_it_is_restarted(site, by_operator):
    site.api.add_fabric()
    labels = {PLUGIN_LABEL: "true"} if by_operator else {}
    site.add_plugin(nodeSelector=labels)
    site.kubelets.add("grows", "host-1", "plugin", labels=labels)
    site.kubelets.add("bystander", "host-2", "plugin", labels=labels, unschedulable=True)
    eventually(lambda: site.kubelets.plugin_starts.total() == 2)
    site.start_controller()

    site.submit("first", 2)
    site.bound("first")
    site.submit("second", 4)
    site.bound("second")
    site.finish("second")
    failed = site.gpus_on("host-1")[0]
    starts = site.kubelets.plugin_starts["grows"]
    site.api.configure(failed_devices=[failed])
    eventually(lambda: len(set(site.gpus_on("host-1")) - {failed}) == 6)
    eventually(lambda: site.kubelets.plugin_starts["grows"] > starts)
    eventually(lambda: site.node("grows")["status"]["allocatable"]["nvidia.com/gpu"] == "6")

    assert site.kube.get(f"{PODS}/first")["status"]["phase"] == "Running"
    assert site.kubelets.plugin_starts["bystander"] == 1
    assert site.node("bystander")["spec"] == {"unschedulable": True}
    site.finish("first")
    eventually(lambda: not site.gpus_on("host-1") and not site.node("grows")["spec"])
    assert site.node("grows")["metadata"]["labels"].items() >= labels.items()


def test_a_large_pod_goes_before_the_small_ones_that_came_after_it(site):
    site.api.add_fabric()
    site.add_plugin()
    site.kubelets.add("only", "host-1", "plugin")
    site.start_controller()
    site.submit("a-running", 4)
    site.bound("a-running")

    site.submit("b-large", 16)
    eventually(lambda: "rackweave.io/reserved" in site.taints("only"))
    for index in range(4):
        site.submit(f"c-small-{index}", 1)
    site.event("c-small-3", "waiting for earlier pods")
    site.finish("a-running")

    site.bound("b-large")
    assert [site.node_of(f"c-small-{index}") for index in range(4)] == [None] * 4
    site.finish("b-large")
    assert {site.bound(f"c-small-{index}") for index in range(4)} == {"only"}


def test_pods_and_people_take_turns_in_the_queue(site):
    site.api.add_fabric()
    site.api.call("PATCH", "projects/cluster", {"quotas": [{"kind": "gpu", "count": 12}]})
    site.kubelets.add("only", "host-1")
    person = site.api.as_member("vision")
    person.compose("theirs", lines(gpu=10), host="host-2", lease_seconds=3600)
    site.start_controller(idle="1h")

    site.submit("too-large", 13)
    site.submit("waits", 8)
    assert "quota is 12 gpu" in site.event("too-large", "cannot get 13 GPUs")
    assert "expected to start at" in site.event("waits", "number 1 in Rackweave's queue")
    person.release("theirs")
    site.bound("waits")

    queued = person.start_composing("again", lines(gpu=16), host="host-2", queue=True)
    eventually(lambda: "rackweave.io/reserved" in site.taints("only"))
    site.submit("younger", 1)
    site.finish("waits")
    person.until(f"compositions/{queued['id']}", "ready")
    assert site.node_of("younger") is None
    person.release("again")
    site.bound("younger")

    site.finish("younger")
    person.start_composing("the-host", lines(gpu=1), host="host-1", queue=True)
    site.event("only", "someone else has its host")
    # The event can come before the new taint. Until then, the node must keep its `resizing` taint.
    assert site.taints("only")
    eventually(lambda: site.taints("only") == ["rackweave.io/held-elsewhere"])
    person.release("the-host")
    eventually(site.is_at_rest)


def test_a_pod_that_slips_in_keeps_its_gpus_until_it_ends_though_its_node_is_deleted(site):
    site.api.add_fabric()
    site.kubelets.add("only", "host-1")
    site.start_controller(settle_seconds=600)
    site.submit("first", 4)
    site.bound("first")
    gpus = site.gpus_on("host-1")
    site.finish("first")

    eventually(lambda: RESIZING in site.taints("only"))
    site.submit("late", 2, nodeName="only")

    eventually(lambda: not site.taints("only"))
    assert site.gpus_on("host-1") == gpus

    site.kube.call("DELETE", f"{NODES}/only")
    site.finish("late")
    eventually(site.api.everything_is_free)


def test_a_node_stays_closed_until_it_shows_fewer_gpus_and_a_standby_finishes_the_change(site):
    site.api.add_fabric()
    site.kubelets.add("only", "host-1")
    first = site.start_controller(leader_seconds=8)
    site.submit("first", 4)
    site.bound("first")
    second = site.start_controller()
    leader = site.kube.items(LEASES)[0]["spec"]["holderIdentity"]

    site.kubelets.is_frozen = True
    site.finish("first")
    eventually(site.api.everything_is_free)
    assert site.node("only")["spec"]
    assert "asked to" not in second.log.read_text()

    first.kill()
    site.kubelets.is_frozen = False
    eventually(site.is_at_rest)
    assert site.kube.items(LEASES)[0]["spec"]["holderIdentity"] != leader


@contextmanager
def outage(between, port):
    between.point_at(free_port())
    for _ in range(20):  # Each ends a connection that is open.
        between.lose_reply_to("")
    yield
    between.calm()
    between.point_at(port)


def test_nothing_shrinks_while_either_side_is_away_and_a_lost_reply_costs_nothing(site):
    site.api.add_fabric()
    site.kubelets.add("only", "host-1")
    ours, theirs, port = httpx.URL(site.api.url).port, httpx.URL(site.kube.url).port, free_port()
    with proxy.running(ours) as to_rackweave, proxy.running(theirs) as to_kubernetes:
        to_rackweave.lose_reply_to("POST /v1/compositions")
        account = site.account.through(httpx.URL(to_kubernetes.url).port)
        controller = site.start_controller(url=to_rackweave.url, account=account, metrics_port=port)
        site.submit("first", 4)
        site.bound("first")
        assert (to_rackweave.lost, len(site.gpus_on("host-1"))) == (1, 4)

        def fail_again(count_failures, times):
            before = count_failures()
            eventually(lambda: count_failures() >= before + times)

        def failed_passes():
            return metric(port, "failed_passes_total")

        with outage(to_kubernetes, theirs):
            eventually(lambda: metric(port, "leader") == 0)
            site.finish("first")
            fail_again(lambda: controller.log.read_text().count("renew the lease"), 8)
            assert (len(site.gpus_on("host-1")), site.taints("only")) == (4, [])
            site.submit("second", 4)
            site.bound("second")
        eventually(lambda: metric(port, "leader") == 1)

        with outage(to_rackweave, ours):
            fail_again(failed_passes, 2)
            site.finish("second")
            fail_again(failed_passes, 3)
            assert (len(site.gpus_on("host-1")), site.taints("only")) == (4, [])
        eventually(site.is_at_rest)


def test_the_charts_account_can_do_no_more_than_the_controller_needs(site):
    kube, account = site.kube, site.account
    site.kubelets.add("ours", "host-1")
    site.kubelets.add("theirs", None)
    site.submit("waiting", 1)
    image = {"spec": {"containers": [{"name": "main", "image": "another"}]}}
    image["spec"]["containers"][0]["resources"] = kubernetes.pod("", 1)["spec"]["containers"][0][
        "resources"
    ]
    cordon = {"spec": {"unschedulable": True}}

    refusals = [
        account.attempt("DELETE", f"{PODS}/waiting"),
        account.attempt("PATCH", f"{PODS}/waiting", image),
        account.attempt("PATCH", f"{NODES}/theirs", cordon),
        account.attempt("GET", "/api/v1/namespaces/rackweave/secrets"),
    ]

    causes = ("only the pods of DaemonSets", "its own toleration", "only the nodes", "forbidden")
    for reply, cause in zip(refusals, causes, strict=True):
        assert cause in reply.json()["message"]
    agents = "/api/v1/namespaces/rackweave/pods"
    (agent,) = eventually(lambda: [p for p in kube.items(agents) if "nodeName" in p["spec"]])
    assert agent["spec"]["nodeName"] == "ours"


@pytest.mark.timeout(600)
def test_two_hundred_pods_run_beside_a_person_while_the_controller_is_killed_ten_times(site):
    seeded = random.Random(17)
    site.api.add_fabric(topology=chassis(16, 16, 16, 16, hosts=7))
    for index in range(1, 7):
        site.kubelets.add(f"node-{index}", f"host-{index}")
    person, done, served = site.api.as_member("vision"), threading.Event(), []

    def compose_again_and_again():
        sizes = random.Random(18)
        while not done.wait(1):
            asked = person.start_composing(
                "mine", lines(gpu=sizes.randint(1, 16)), host="host-7", queue=True
            )
            served.append(names(person.until(f"compositions/{asked['id']}", "ready")))
            done.wait(1)
            person.release("mine")

    composing = ThreadPoolExecutor().submit(compose_again_and_again)
    try:
        for batch in range(10):
            controller = site.start_controller(leader_seconds=2)
            for index in range(20):
                annotations = {SECONDS: str(seeded.uniform(0, 0.5))}
                name, gpus = f"pod-{batch}-{index:02}", seeded.randint(1, 16)
                site.submit(name, gpus, metadata={"annotations": annotations})
            enough = 20 * batch + seeded.randint(1, 15)
            eventually(lambda: len(site.kubelets.ran) >= enough, 120)  # noqa: B023
            time.sleep(seeded.uniform(0, 0.5))
            controller.kill()
        site.start_controller()
        eventually(lambda: len(site.kubelets.ran) == 200, 120)
    finally:
        done.set()
        composing.result()

    eventually(site.is_at_rest)
    assert (len(set(site.kubelets.ran)), site.kube.items(PODS)) == (200, [])
    assert len(served) >= 3
