"""What becomes of a token's work when the token is revoked."""

from tests.support.api import Api, chassis, lines
from tests.support.played_agent import Crew


def listed(work):
    return sorted((item["kind"], item["name"]) for item in work)


def test_what_it_queued_is_cancelled_and_what_it_holds_is_listed(api):
    api.add_fabric(topology=chassis(4, hosts=3))
    leaver = api.as_member("vision")
    colleague = api.as_new("colleague", "member", project="vision")
    leaver.compose("mine", lines(gpu=1))
    colleague.compose("theirs", lines(gpu=3))
    waiting = leaver.start_composing("waiting", lines(gpu=3), queue=True)
    behind = colleague.start_composing("behind", lines(gpu=2), queue=True)
    run, other_run = leaver.benchmark("theirs"), colleague.benchmark("mine")

    revoked = api.call("DELETE", "tokens/vision-member")
    api.release("theirs")

    assert listed(revoked["cancelled"]) == [("benchmark", run["id"]), ("composition", "waiting")]
    assert listed(revoked["holds"]) == [("composition", "mine")]
    ended = api.settled(waiting)
    assert (ended["state"], ended["nodes"]) == ("released", [])
    for thing in (ended, api.outcome(run)):
        assert thing["reason"] == "the token 'vision-member' was revoked"
    assert api.settled(behind)["state"] == "ready"
    assert api.get(f"benchmarks/{other_run['id']}")["state"] == "queued"
    again = api.call("DELETE", f"tokens/{revoked['id']}")
    assert again == revoked | {"cancelled": [], "last_used_at": again["last_used_at"]}


def test_a_token_answers_only_for_its_own_work_when_its_name_is_used_again(pod):
    pod.as_new("ci", "admin").compose("first", lines(gpu=8))
    old = pod.call("DELETE", "tokens/ci")
    new = pod.as_new("ci", "admin")
    new.compose("second", lines(gpu=8))
    waiting = new.start_composing("third", lines(gpu=8), queue=True)

    again = pod.call("DELETE", f"tokens/{old['id']}")
    assert (again["cancelled"], listed(again["holds"])) == ([], [("composition", "first")])
    assert pod.get(f"compositions/{waiting['id']}")["state"] == "queued"
    assert listed(pod.call("DELETE", "tokens/ci")["holds"]) == [("composition", "second")]


def test_its_sweep_is_stopped_and_gives_its_nodes_back(pod):
    crew = Crew(pod)
    sweep = pod.as_member("vision").sweep(gpus=[1, 2])
    run = crew.start()

    revoked = pod.call("DELETE", "tokens/vision-member")

    assert (listed(revoked["cancelled"]), revoked["holds"]) == ([("sweep", sweep["name"])], [])
    assert pod.until(f"sweeps/{sweep['id']}", "releasing", "was revoked")
    assert crew.agents["host-1"].report(run)["stop"]


def test_a_volume_that_it_asked_to_mount_on_a_queued_request_is_not_mounted(api):
    topology = chassis(2, hosts=3)
    drives = {"kind": "nvme", "model": "SSD", "capacity_gib": 1000, "switch": "tor", "count": 3}
    api.add_fabric(topology={**topology, "devices": [*topology["devices"], drives]})
    leaver = api.as_new("leaver", "member", project="default")
    leaver.volume()
    api.compose("big")
    api.start_composing("next", queue=True)
    attachment = leaver.attach("next", "read_write", wait=0)

    revoked = api.call("DELETE", "tokens/leaver")

    assert listed(revoked["cancelled"]) == [("attachment", "data on next")]
    assert listed(revoked["holds"]) == [("volume", "data")]
    assert api.until(f"volumes/data/attachments/{attachment['id']}", "detached")


def test_replacing_the_admin_token_cancels_what_the_old_one_queued(serve):
    old = serve()
    old.add_fabric()
    old.compose("big", lines(gpu=16))
    waiting = old.start_composing("next", queue=True)

    new = Api(serve(admin_token="a-new-token-for-the-admin").url, "a-new-token-for-the-admin")

    assert new.until(f"compositions/{waiting['id']}", "released", "was revoked")
