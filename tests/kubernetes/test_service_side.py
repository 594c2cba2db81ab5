"""What the service offers a controller, and the command's own errors."""

import sys

import pytest

from rackweave.cli.main import run
from rackweave.integrations.kubernetes.pool import Pool
from rackweave.integrations.kubernetes.snapshot import short_name
from rackweave.remote import Remote, RemoteError
from tests.support.api import chassis, eventually, lines, refused
from tests.support.console import MARKUP, Browser


def test_a_holder_learns_that_the_queue_waits_for_what_it_has(api):
    api.add_fabric(topology=chassis(4, hosts=3))
    ours, theirs = api.as_member("cluster"), api.as_member("vision")
    ours.compose("node", lines(gpu=3))

    def awaited(caller):
        return [each["name"] for each in caller.items("compositions", awaited=True)]

    low = theirs.start_composing("low", lines(gpu=2), queue=True, priority=-1)
    assert (low["state"], awaited(ours)) == ("queued", [])
    theirs.start_composing("equal", lines(gpu=2), queue=True)
    assert (eventually(lambda: awaited(ours)), awaited(theirs)) == (["node"], [])
    theirs.release("equal")
    assert awaited(ours) == []


def test_two_clusters_in_one_project_each_see_only_their_own_nodes(local_pod):
    member = local_pod.as_member("clusters")
    one, other = (Pool(Remote(member.url, member.token), key * 36) for key in "12")
    node = "a-very-long-name." * 14 + "example"

    one.compose(node, local_pod.get("hosts/host-1"), lines(gpu=2))
    member.compose("a-persons", lines(gpu=2))

    assert (list(one.read().compositions), other.read().compositions) == ([short_name(node)], {})


def test_a_limit_that_is_set_later_takes_no_gpus_from_a_node(local_pod):
    member = local_pod.as_member("cluster")
    pool = Pool(Remote(member.url, member.token), "1" * 36)
    pool.compose("a", local_pod.get("hosts/host-1"), lines(gpu=2))

    idle = local_pod.attempt("PATCH", "projects/cluster", {"idle_limit_seconds": 3600})
    local_pod.call("PATCH", "projects/cluster", {"longest_lease_seconds": 3600})

    assert "k8s-11111111-a" in refused(idle, 409, "in_use")["detail"]
    with pytest.raises(RemoteError, match="allows at most"):
        pool.compose("b", local_pod.get("hosts/host-2"), lines(gpu=2))
    assert [each["expires_at"] for each in pool.read().compositions.values()] == [None]


def test_the_console_marks_a_managed_node_for_those_who_may_see_its_project(local_pod):
    mark = f"Kubernetes cluster 1234, node {MARKUP}"
    made = local_pod.as_member("cluster").compose(host="host-1", managed_by=mark)
    host = f"/hosts/{made['nodes'][0]['host_id']}"

    for path in ("/compositions", f"/compositions/{made['id']}", "/hosts", host):
        assert mark in Browser(local_pod).open(path).text, path
    assert local_pod.as_member("vision").get("hosts/host-1")["managed_by"] is None


def test_the_command_says_what_it_lacks(local_pod, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("RACKWEAVE_URL", local_pod.url)
    monkeypatch.setenv("RACKWEAVE_TOKEN", local_pod.token)
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "missing"))
    monkeypatch.setattr("rackweave.common.logs.configure", lambda *_: None)
    assert run(["kubernetes", "run"]) == 2
    assert "KUBECONFIG" in capsys.readouterr().err

    monkeypatch.setitem(sys.modules, "lightkube", None)
    assert run(["kubernetes", "run"]) == 2
    assert "[kubernetes]" in capsys.readouterr().err
