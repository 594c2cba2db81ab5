"""The order in which a node is changed."""

import pytest

from rackweave.integrations.kubernetes import marks, sizing, vendors
from rackweave.integrations.kubernetes.backoff import Backoff
from rackweave.integrations.kubernetes.marks import Taint
from rackweave.integrations.kubernetes.snapshot import Request
from tests.support import kubernetes
from tests.support.kubernetes import gpu_request
from tests.support.kubernetes_snapshots import Scene

PLUGIN, DRA_DRIVER, DRIVER, DCGM = (
    f"nvidia.com/gpu.deploy.{name}" for name in ("device-plugin", "dra-driver", "driver", "dcgm")
)


def requests_within_an_hour(scene):
    return {scene.step("a", after).request for after in (0, 30, 2, 30, 300, 3600)} - {None}


def release(scene):
    del scene.compositions["a"]
    scene.hosts["a"] |= {"state": "free", "composition_id": None}


def test_an_idle_node_is_tainted_paused_released_resumed_and_only_then_opened():
    scene = Scene()
    labels = {PLUGIN: "true", DRA_DRIVER: "true", DRIVER: "true", DCGM: "false"}
    theirs = {"key": "team", "effect": "PreferNoSchedule"}
    node = scene.node("a", 4, labels=labels, taints=[theirs])
    for label in (PLUGIN, DRA_DRIVER):
        scene.pod(label, on="a", owner="DaemonSet", nodeSelector={label: "true"})

    def paused():
        return {key for key, value in node["metadata"]["labels"].items() if value == vendors.PAUSED}

    assert not scene.step("a").marks.taints
    assert not scene.step("a", 29).marks.taints
    assert (scene.step("a", 1).marks.taints, paused()) == ([Taint.RESIZING], set())
    assert (scene.step("a").request, paused()) == (None, set())
    assert (scene.step("a", 1).request, paused()) == (None, set())
    assert (scene.step("a", 1).request, paused()) == (None, {PLUGIN})
    del scene.pods[PLUGIN]
    assert (scene.step("a").request, paused()) == (None, {PLUGIN, DRA_DRIVER})
    del scene.pods[DRA_DRIVER]
    assert scene.step("a").request is Request.RELEASE

    release(scene)
    scene.step("a", 3600)
    scene.step("a", 3600)
    assert node["spec"] == {"taints": [theirs], "unschedulable": True}
    assert node["metadata"]["labels"].items() >= labels.items()
    node["status"]["allocatable"]["nvidia.com/gpu"] = "0"
    scene.step("a")
    assert node["spec"] == {"taints": [theirs]}


def test_a_stale_count_does_not_open_a_node_whose_next_gpus_are_only_claimed():
    scene = Scene()
    node = scene.node("a", 4)
    scene.compositions["a"]["state"] = "composing"
    scene.remember("a", stage=marks.Stage.RESUMING, since=scene.now, cordoned=True)
    node["spec"]["unschedulable"] = True

    scene.step("a", 60)

    assert node["spec"] == {"unschedulable": True}


def test_an_admins_cordon_outlasts_a_change():
    scene = Scene()
    node = scene.node("a", unschedulable=True)
    node["status"]["allocatable"]["nvidia.com/gpu"] = "4"
    scene.step("a")
    node["status"]["allocatable"]["nvidia.com/gpu"] = "0"

    assert scene.step("a").marks.state.stage is marks.Stage.OPEN
    assert node["spec"] == {"unschedulable": True}


@pytest.mark.parametrize(
    "spec",
    [
        {"gpus": 1},
        {"gpus": 1, "metadata": {"deletionTimestamp": "1970-01-01T00:00:01Z"}},
        {"gpus": 1, "resource": "nvidia.com/mig-1g.5gb"},
        {"initContainers": kubernetes.pod("init", 1)["spec"]["containers"]},
        {"resourceClaims": [{"name": "gpus", "resourceClaimName": "unreadable"}]},
    ],
    ids=["running", "terminating", "a-part-of-a-gpu", "init-container", "unknown-claim"],
)
def test_no_gpu_is_taken_while_a_pod_may_have_it_though_others_wait(spec):
    scene = Scene()
    scene.node("a", 8)
    scene.awaited = {"a"}
    scene.pod("user", on="a", **spec)

    assert requests_within_an_hour(scene) == set()


@pytest.mark.parametrize("serial_is_uuid", [True, False])
def test_a_claim_keeps_exactly_its_gpus_if_they_can_be_told_apart(serial_is_uuid):
    scene = Scene()
    scene.node("a", 4)
    scene.slices = [kubernetes.resource_slice("a", scene.gpus[:4])]
    scene.claim("allocated-and-not-yet-bound", {"exactly": gpu_request(1)}, ["gpu2"], on="a")
    if not serial_is_uuid:
        scene.gpus[2]["serial"] = "1320221005612"

    step = [scene.step("a", after) for after in (0, 30, 0, 2, 0)][-1]

    assert step.devices == ([{"device": "gpu2"}] if serial_is_uuid else [])
    assert step.request is (Request.SHRINK if serial_is_uuid else None)


def test_a_shrink_waits_for_a_pod_that_a_scheduler_may_be_binding():
    scene = Scene()
    scene.node("a", 4)
    scene.awaited = {"a"}
    scene.pod("undecided", 2, status={})

    assert [scene.step("a", after).request for after in (0, 5, 5)] == [None] * 3
    scene.pods["undecided"]["spec"]["nodeName"] = "a"
    assert requests_within_an_hour(scene) == set()


def test_a_plugin_is_not_stopped_before_the_kubelet_has_admitted_a_bound_pod():
    scene = Scene()
    scene.node("a", 4)
    scene.remember("a", seen="")
    scene.pod("nvidia-device-plugin", on="a", owner="DaemonSet")
    new = scene.pod("new", 1, on="a", status={"phase": "Pending"})

    assert [scene.step("a", after).delete for after in (0, 0, 5)] == [[], [], []]
    new["status"]["startTime"] = "2030-01-01T00:00:00Z"
    assert scene.step("a").delete


def test_a_pod_that_was_bound_too_late_gets_gpus_again():
    scene = Scene()
    scene.node("a")
    scene.pod("late", 3, on="a")

    assert scene.step("a").devices[0]["count"] == 3


def test_a_node_that_someone_has_given_a_lease_takes_no_new_pods():
    scene = Scene()
    scene.node("a", 4)
    scene.pod("running", 1, on="a")
    scene.pod("new", 1)
    scene.compositions["a"]["expires_at"] = "2030-01-01T00:00:00Z"

    step = scene.step("a")

    assert (step.marks.taints, step.admit) == ([Taint.RESERVED], [])
    assert "lease" in step.problem


def test_the_wait_for_late_bindings_begins_only_when_the_taint_is_seen():
    scene = Scene()
    scene.node("a", 4)
    scene.awaited = {"a"}
    assert scene.step("a").marks.taints == [Taint.RESIZING]

    # The first pass was slow, and wrote the taint 5 s after its look.
    stages = [scene.step("a", after).marks.state.stage for after in (5, 1, 1)]

    assert stages == ["closing", "closing", "paused"]


def test_a_cordon_that_an_admin_adds_while_the_count_goes_down_is_kept():
    scene = Scene()
    node = scene.node("a", 4)
    assert requests_within_an_hour(scene) == {Request.RELEASE}
    release(scene)
    assert scene.step("a").marks.taints == [Taint.RESIZING]

    node["spec"]["unschedulable"] = True
    node["status"]["allocatable"]["nvidia.com/gpu"] = "0"
    scene.step("a")

    assert node["spec"] == {"unschedulable": True}


def test_a_node_that_loses_its_label_gives_back_its_gpus_and_is_left_as_it_was():
    scene = Scene()
    node = scene.node("a", 4)
    scene.pod("running", 4, on="a")
    del node["metadata"]["labels"][marks.HOST_LABEL]
    assert requests_within_an_hour(scene) == set()

    del scene.pods["running"]
    assert requests_within_an_hour(scene) == {Request.RELEASE}
    release(scene)
    node["status"]["allocatable"]["nvidia.com/gpu"] = "0"
    scene.step("a")

    assert "rackweave" not in str(node)


def test_nodes_with_an_unknown_host_or_the_same_one_are_not_managed():
    scene = Scene()
    for name, host in {"a": "a", "b": "a", "c": "nowhere", "d": "d"}.items():
        scene.node(name)["metadata"]["labels"][marks.HOST_LABEL] = host

    seen = scene.snapshot()

    assert [node.name for node in seen.nodes] == ["d"]
    assert [why for _, why in seen.unmanaged] == [
        *["another node is labelled with the same host, a"] * 2,
        "Rackweave has no host 'nowhere'",
    ]


def nodes_offered(scene, times):
    """At each of these times, the node that is offered to the pods, which never start."""
    backoff, offered = Backoff(), {}
    for now in times:
        seen = scene.snapshot()
        plan = sizing.plan(seen, backoff.passed_over(now), backoff.tried)
        backoff.review(now, list(seen.cluster.pods), plan)
        if names := [target.node.name for target in plan.targets if target.pods]:
            (offered[now],) = names
    return offered


def test_a_pod_that_leaves_its_gpus_unused_is_passed_over_for_ever_longer():
    scene = Scene()
    scene.node("a", 4)
    scene.pod("stuck", 4)

    offered = nodes_offered(scene, (0, 60, 61, 119, 120, 180, 181, 419, 420))

    assert list(offered) == [0, 60, 120, 180, 420]


def test_a_pod_that_leaves_its_gpus_unused_is_next_offered_another_node():
    scene = Scene()
    scene.node("a", 4)
    scene.node("b")
    scene.pod("its-volume-is-near-b", 4)

    assert nodes_offered(scene, (0, 60, 120)) == {0: "a", 60: "a", 120: "b"}


@pytest.mark.parametrize(
    ("name", "is_restarted"),
    [
        ("nvidia-device-plugin-daemonset", True),
        ("nvdp-nvidia-device-plugin", True),
        ("nvdp-nvidia-device-plugin-gpu-feature-discovery", True),
        ("dra-driver-nvidia-gpu-kubelet-plugin", True),
        ("nvidia-dra-driver-gpu-kubelet-plugin", True),
        ("amdgpu-device-plugin-daemonset", True),
        ("amd-gpu-device-plugin-daemonset", True),
        ("nvidia-driver-daemonset", False),
        ("nvidia-container-toolkit-daemonset", False),
        ("sriov-device-plugin", False),
    ],
)
def test_only_the_vendors_plugins_are_restarted_for_new_gpus(name, is_restarted):
    scene = Scene()
    scene.node("a", 4)
    scene.remember("a", seen="")
    scene.pod(name, on="a", owner="DaemonSet")

    deleted = [pod.uid for after in (0, 0, 2) for pod in scene.step("a", after).delete]

    assert deleted == [name] * is_restarted
