"""Which nodes get how many GPUs, for which pods."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rackweave.integrations.kubernetes import fit, selectors
from rackweave.integrations.kubernetes.pods import requests_of
from rackweave.integrations.kubernetes.snapshot import Refused, Request
from rackweave.integrations.kubernetes.vendors import Model
from tests.support import kubernetes
from tests.support.kubernetes import gpu_request
from tests.support.kubernetes_snapshots import UNSCHEDULABLE, Scene

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PRODUCT = "device.attributes['gpu.nvidia.com'].productName"
MEMORY = "device.capacity['gpu.nvidia.com'].memory"
NOT_YET = {"type": "PodScheduled", "status": "False", "reason": "SchedulingGated"}
NO_VOLUME = UNSCHEDULABLE | {"message": "pod has unbound immediate PersistentVolumeClaims"}


def node_affinity(key, operator, *values):
    term = {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}
    return {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}}


def pod_affinity(kind, app):
    term = {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": "kubernetes.io/hostname"}
    return {"affinity": {kind: {REQUIRED: [term]}}}


def spread_over(key):
    rule = {"topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    return {"topologySpreadConstraints": [rule]}


def test_one_change_serves_all_the_pods_that_wait():
    scene = Scene()
    scene.node("a")
    for name, gpus in {"small": 1, "large": 8, "middle": 4}.items():
        scene.pod(name, gpus)

    assert scene.sizes() == {"a": 13}
    assert not scene.target("a").is_reserved


@pytest.mark.parametrize(
    ("spec", "is_served"),
    [
        ({"nodeSelector": {"rack": "7"}}, True),
        ({"nodeSelector": {"rack": "8"}}, False),
        ({"nodeSelector": {"nvidia.com/gpu.present": "true"}}, True),
        (node_affinity("rack", "Gt", "6"), True),
        (node_affinity("rack", "Lt", "6"), False),
        (node_affinity("rack", "NotIn", "7"), False),
        (node_affinity("row", "DoesNotExist"), True),
        (pod_affinity("podAffinity", "web"), True),
        (pod_affinity("podAffinity", "cache"), False),
        (pod_affinity("podAntiAffinity", "web"), False),
        ({"metadata": {"labels": {"app": "noisy"}}}, False),
        ({"tolerations": []}, False),
        ({"tolerations": [{"key": "team", "value": "speech"}]}, False),
        ({"requests": {"cpu": "4"}}, True),
        ({"requests": {"cpu": "4001m"}}, False),
        ({"requests": {"cpu": "4"}, "overhead": {"cpu": "1m"}}, False),
        ({"requests": {"memory": "1Ti"}}, False),
        ({"requests": {"memory": "1e100"}}, False),
        ({"requests": {"example.com/fpga": "1"}}, False),
        ({"resource": "amd.com/gpu"}, False),
        (spread_over("rack"), True),
        (spread_over("row"), False),
        ({"status": {}}, False),
        ({"status": {"conditions": [NOT_YET]}}, False),
        ({"status": {"conditions": [NO_VOLUME]}}, False),
        ({"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}}, False),
        ({"resourceClaims": [{"name": "gpus", "resourceClaimName": "missing"}]}, False),
    ],
)
def test_gpus_are_added_only_for_a_pod_that_would_then_run(spec, is_served):
    scene = Scene()
    taint = {"key": "team", "value": "vision", "effect": "NoSchedule"}
    scene.node("a", labels={"rack": "7"}, taints=[taint])
    web = {"metadata": {"labels": {"app": "web"}}, **pod_affinity("podAntiAffinity", "noisy")}
    scene.pod("web", on="a", requests={"cpu": "60"}, **web)
    scene.pod("train", 2, **{"tolerations": [{"key": "team", "operator": "Exists"}], **spec})

    assert scene.sizes() == {"a": 2 * is_served}


def test_init_containers_run_one_at_a_time_beside_the_sidecars_before_them():
    def container(cpu, **more):
        return {"resources": {"requests": {"cpu": cpu}}, **more}

    sidecar = container("2", restartPolicy="Always")
    spec = {"containers": [container("1"), container("500m")]}

    assert requests_of(spec | {"initContainers": [container("4"), sidecar]})["cpu"] == 4000
    assert requests_of(spec | {"initContainers": [sidecar, container("4")]})["cpu"] == 6000
    assert requests_of(spec | {"initContainers": [sidecar, container("1")]})["cpu"] == 3500


def test_pods_that_must_be_apart_get_a_node_each():
    scene = Scene()
    scene.node("a", 4)
    scene.node("b")
    for name in ("one", "two"):
        labels = {"labels": {"app": "rank"}}
        scene.pod(name, 2, metadata=labels, **pod_affinity("podAntiAffinity", "rank"))

    assert scene.sizes() == {"a": 4, "b": 2}


@pytest.mark.parametrize(
    ("spec", "model"),
    [
        ({}, "A100"),
        ({"nodeSelector": {"rackweave.io/gpu-model": "H100-PCIe"}}, "H100 PCIe"),
        ({"nodeSelector": {"nvidia.com/gpu.product": "NVIDIA-H100-PCIe"}}, "H100 PCIe"),
        (node_affinity("nvidia.com/gpu.product", "NotIn", "NVIDIA-A100"), "H100 PCIe"),
        ({"resource": "amd.com/gpu"}, "MI210"),
    ],
)
def test_a_pod_gets_the_model_and_the_vendor_that_it_names(spec, model):
    scene = Scene({"A100": 8, "H100 PCIe": 4, "MI210": 4})
    scene.node("a")
    scene.pod("train", 2, **spec)

    assert scene.target("a").model.name == model


@pytest.mark.parametrize(
    ("expression", "selected"),
    [
        (f"{PRODUCT} == 'NVIDIA H100 PCIe'", ["H100 PCIe"]),
        (f'{PRODUCT} != "NVIDIA H100 PCIe"', ["A100"]),
        (f"{PRODUCT}.lowerAscii().matches('^.*a100.*$')", ["A100"]),
        (f"{PRODUCT} in ['NVIDIA L4', 'NVIDIA A100']", ["A100"]),
        (f"{MEMORY}.compareTo(quantity('64Gi')) >= 0", ["H100 PCIe"]),
        (f"{PRODUCT}.contains('A100') && {MEMORY}.isGreaterThan(quantity('40Gi'))", []),
        (f"({PRODUCT}.contains('L4') || {PRODUCT}.contains('H100')) && true", ["H100 PCIe"]),
        (f"!({PRODUCT}.contains('A100') && true)", ["A100", "H100 PCIe"]),
        (f"{PRODUCT}.matches('(a+)+$')", ["A100", "H100 PCIe"]),
        ("(" * 200 + "true" + ")" * 200, ["A100", "H100 PCIe"]),
        ("(" * 2000 + "true" + ")" * 2000, ["A100", "H100 PCIe"]),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_a_selector_rules_out_only_the_models_that_it_certainly_refuses(expression, selected):
    models = [Model("fabric", "A100", 40), Model("fabric", "H100 PCIe", 80)]

    assert [each.name for each in models if selectors.may_select(expression, each)] == selected


def test_a_shared_claim_is_counted_once_and_a_claim_for_something_else_never():
    scene = Scene()
    scene.node("a")
    scene.node("b")
    slices = (
        "device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == 'mig'"
    )
    scene.classes.append(kubernetes.device_class("mig.nvidia.com", slices))
    shared = scene.claim("shared", {"exactly": gpu_request(4)})
    scene.pod("one", **shared)
    scene.pod("two", **shared)
    for name in ("mig.nvidia.com", "no-such-class"):
        scene.pod(name, **scene.claim(name, {"exactly": gpu_request(1, device_class=name)}))

    assert scene.sizes() == {"a": 4, "b": 0}
    assert [pod.uid for pod in scene.target("a").pods] == ["one", "two"]


@pytest.mark.parametrize(
    ("options", "host", "why"),
    [
        ({"pool": {"A100": 8}}, {}, "the pool has 8 A100"),
        ({"quota": 8}, {}, "the project's quota is 8 gpu"),
        ({}, {"max_devices": 8}, "its host takes 8 devices"),
    ],
)
def test_a_pod_that_can_never_run_is_told_why_and_holds_up_nobody(options, host, why):
    scene = Scene(**options)
    scene.node("a", host=host)
    scene.pod("large", 9)
    scene.pod("small", 2)

    assert scene.sizes() == {"a": 2}
    assert scene.notice("large") == f"node a cannot get 9 GPUs: {why}"


def test_a_pod_goes_to_another_node_when_rackweave_refuses_one():
    scene = Scene()
    scene.node("a")
    scene.node("b")
    scene.refused = {"a": {Request.COMPOSE: Refused("a has no agent", 2)}}
    scene.pod("train", 2)

    assert scene.sizes() == {"a": 0, "b": 2}


def test_built_in_gpus_count_before_any_are_taken_from_the_pool():
    scene = Scene()
    scene.node("a", built_in=2)
    scene.pod("train", 5)

    assert scene.sizes() == {"a": 3}


def test_later_pods_get_nothing_that_a_large_one_waits_for_unless_they_have_priority():
    scene = Scene({"A100": 16, "MI210": 2})
    scene.node("a", 8)
    scene.node("b")
    scene.node("c")
    scene.pod("running", 4, on="a")
    scene.pod("large", 16)
    scene.pod("small", 1)
    scene.pod("other-vendor", 2, resource="amd.com/gpu")

    assert scene.sizes() == {"a": 8, "b": 16, "c": 2}
    assert scene.target("a").is_reserved
    assert not scene.target("a").pods

    scene.pod("urgent", 1, priority=10)
    assert [pod.uid for pod in scene.target("a").pods] == ["urgent"]


def test_nobody_waits_for_gpus_that_a_service_will_never_give_back():
    scene = Scene()
    scene.node("a", 4)
    scene.node("b")
    scene.pod("inference", 2, on="a", owner="ReplicaSet")
    scene.pod("large", 16)
    scene.pod("small", 2)

    assert "services" in scene.notice("large")
    assert [pod.uid for pod in scene.target("a").pods] == ["small"]


def test_gpus_that_came_from_the_queue_go_to_their_pod_though_others_wait_for_them():
    scene = Scene()
    scene.node("a", 8)
    scene.awaited = {"a"}
    scene.pod("older", 1, priority=10)
    scene.pod("ours", 8)
    scene.remember("a", promised=("ours",))

    assert [pod.uid for pod in scene.target("a").pods] == ["ours"]
    assert [pod.uid for pod in scene.step("a").admit] == ["ours"]


NODES = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.booleans()), max_size=3)


@settings(max_examples=150)
@given(NODES, st.lists(st.integers(1, 18), max_size=6), st.none() | st.integers(0, 20))
def test_every_plan_is_within_the_pool_and_never_passes_over_a_pod_that_waits(nodes, asks, quota):
    scene = Scene(quota=quota)
    scene.node("empty")
    for index, (used, spare, is_awaited) in enumerate(nodes):
        name, gpus = f"node-{index}", min(5, used + spare)
        scene.node(name, gpus)
        scene.pod(f"on-{name}", used, on=name)
        scene.awaited |= {name} if is_awaited else set()
    for index, gpus in enumerate(asks):
        scene.pod(f"pod-{index}", gpus)

    plan = scene.plan()

    held = sum(len(target.node.pooled) for target in plan.targets)
    growing = [t for t in plan.targets if t.pods and t.count > len(t.node.pooled)]
    added = sum(target.count - len(target.node.pooled) for target in growing)
    assert not added or held + added <= min(16, 16 if quota is None else quota)
    served = [pod for target in plan.targets for pod in target.pods]
    assert len(served) == len(set(served))
    for target in plan.targets:
        assert target.load <= target.count
        assert target not in growing or target.load == target.count
        assert target.count >= len(target.node.must_keep)
        will_have = target.count if target.pods else len(target.node.pooled)
        if (waiting := target.waiting) and waiting.plugin_gpus > will_have:
            assert all(pod.created < waiting.created for pod in served)
    if not nodes and sum(asks) <= min(16, 16 if quota is None else quota):
        assert len(served) == len(asks)


def test_a_pod_does_not_wait_for_a_host_that_a_person_has_once_another_is_free():
    scene = Scene()
    scene.node("a", host={"state": "composed"})
    request = {"devices": [{"model": "A100", "count": 2}]}
    place = {"queue_position": 1, "expected_start": None, "reason": "waiting for 1 host"}
    queued = {"id": "a", "state": "queued", "nodes": [], "request": request}
    scene.compositions["a"] = queued | place
    scene.pod("train", 2)
    assert (scene.sizes(), scene.step("a").request) == ({"a": 2}, None)

    scene.node("b")

    assert (scene.sizes(), scene.step("a").request) == ({"a": 0, "b": 2}, Request.RELEASE)


def test_a_pod_that_lacks_only_cpus_keeps_its_gpus_back_and_drains_no_other_node():
    scene = Scene()
    scene.node("a", 2)
    scene.node("b", 2)
    scene.pod("on-a", 2, on="a", requests={"cpu": "60"})
    scene.pod("on-b", 1, on="b")
    scene.pod("large", 8, requests={"cpu": "32"}, nodeSelector={"kubernetes.io/hostname": "a"})
    scene.pod("small", 5)
    scene.pod("one-too-many", 1)

    assert [pod.uid for pod in scene.target("b").pods] == ["small"]


@pytest.mark.parametrize(
    ("holder", "ready"),
    [
        ({"gpus": 1}, "Unknown"),
        ({"gpus": 1, "resource": "nvidia.com/gpu.shared", "owner": "ReplicaSet"}, "True"),
    ],
    ids=["on-a-dead-node", "a-service-with-part-of-a-gpu"],
)
def test_a_pod_that_needs_gpus_that_may_never_come_back_holds_up_nobody(holder, ready):
    scene = Scene()
    scene.node("a", 4)["status"]["conditions"] = [{"type": "Ready", "status": ready}]
    scene.node("b")
    scene.pod("holder", on="a", **holder)
    scene.pod("large", 16, nodeSelector={"kubernetes.io/hostname": "b"})
    scene.pod("small", 2, nodeSelector={"kubernetes.io/hostname": "b"})

    assert scene.sizes() == {"a": 4, "b": 2}


def test_a_claim_prefers_a_node_with_a_dra_driver_and_a_limit_one_with_a_device_plugin():
    scene = Scene()
    scene.node("a", 4)
    del scene.node("b")["status"]["allocatable"]["nvidia.com/gpu"]
    scene.slices = [kubernetes.resource_slice("b", [])]
    scene.pod("claims", **scene.claim("claims", {"exactly": gpu_request(2)}))
    assert scene.sizes() == {"a": 4, "b": 2}

    del scene.pods["claims"]
    scene.pod("running", 4, on="a")
    scene.pod("limits", 2)
    assert scene.sizes() == {"a": 6, "b": 0}


def test_a_limit_that_the_scheduler_met_with_a_claim_is_counted_once():
    scene = Scene()
    scene.node("a", 2)
    scene.claim("made", {"exactly": gpu_request(2)}, ["gpu0", "gpu1"], on="a")
    status = {"extendedResourceClaimStatus": {"resourceClaimName": "made"}}
    scene.pod("train", 2, on="a", status=status)

    assert scene.sizes() == {"a": 2}


def test_a_long_line_for_one_model_holds_up_no_pod_that_wants_another():
    scene = Scene({"A100": 8, "MI210": 2})
    scene.node("a")
    scene.node("b")
    scene.node("c")
    scene.pod("large", 8)
    for index in range(600):
        scene.pod(f"behind-{index}", 8)
    scene.pod("other-vendor", 2, resource="amd.com/gpu")

    assert scene.sizes() == {"a": 8, "b": 8, "c": 2}


def test_pods_that_are_alike_and_must_wait_are_judged_once(monkeypatch):
    scene, judged, is_allowed = Scene(), [], fit.is_allowed
    scene.node("a")
    for index in range(100):
        labels = {"labels": {"index": str(index)}}
        scene.pod(f"pod-{index}", 2, metadata=labels, nodeSelector={"rack": "none"})
    scene.pod("runs", 2)
    monkeypatch.setattr(fit, "is_allowed", lambda *given: judged.append(1) or is_allowed(*given))

    assert scene.sizes() == {"a": 2}
    assert len(judged) < 5


@pytest.mark.parametrize("limit", ["longest_lease_seconds", "idle_limit_seconds"])
def test_no_gpus_are_taken_in_a_project_whose_limits_would_take_them_from_running_pods(limit):
    scene = Scene(**{limit: 3600})
    scene.node("a")
    scene.pod("train", 2)

    assert scene.sizes() == {"a": 0}
    assert "would take GPUs from running pods" in scene.notice("train")
