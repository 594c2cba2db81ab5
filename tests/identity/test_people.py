"""People, their projects, and whose work is whose. Each route's answers are in test_roles.py."""

import shlex
from contextlib import suppress

import httpx
import pytest

from tests.support.api import blamed, eventually, lines, names, refused, with_drives
from tests.support.marks import on_sqlite
from tests.support.played_agent import PlayedAgent


class Lab:
    """The project `vision`, with a lead and two members."""

    def __init__(self, admin):
        self.admin, self.service = admin, admin.as_member("vision")
        self.lead = admin.as_person("lena", "vision", role="lead")
        self.ada, self.ben = (admin.as_person(name, "vision") for name in ("ada", "ben"))

    def limit(self, **limits):
        self.admin.call("PATCH", "projects/vision", limits)


@pytest.fixture
def lab(api):
    api.add_fabric(topology=with_drives(6, hosts=6))
    return Lab(api)


def listed(work):
    return [(each["kind"], each["name"]) for each in work]


def gpus(count):
    return [{"kind": "gpu", "count": count}]


@on_sqlite
class TestAddingPeople:
    def test_a_name_may_be_an_email_address_in_any_case(self, api):
        spec = {"name": "Ada.O'Neil@Example.org", "projects": [{"project": "default"}]}
        user = api.post("users", spec)

        assert user["name"] == user["email"] == "ada.o'neil@example.org"
        assert user["projects"] == [
            {"project": "default", "role": "member", "from_provider": False}
        ]
        assert api.get("users/ADA.O'NEIL@example.org") == user
        refused(api.attempt("POST", "users", {"name": user["name"]}), 409, "name_taken")

    def test_bad_input_is_refused_by_field(self, api):
        default = {"project": "default"}
        for spec, field in [
            ({"name": "Me"}, "name"),
            ({"name": "ada lovelace"}, "name"),
            ({"name": "ada", "email": "a@b.org\nBcc: c@d.org"}, "email"),
            ({"name": "ada", "projects": [{"project": "nope"}]}, "projects[0].project"),
            ({"name": "ada", "projects": [default, default]}, "projects[1].project"),
        ]:
            assert blamed(api.attempt("POST", "users", spec)) == [field]
        assert api.items("users") == []

    def test_someone_in_no_project_sees_only_themselves(self, lab):
        newcomer = lab.admin.as_person("cy")

        assert (
            "no project" in refused(newcomer.attempt("GET", "devices"), 403, "forbidden")["detail"]
        )
        assert newcomer.get("users/me")["projects"] == []
        lab.lead.call("PUT", "projects/vision/members/cy", {})
        assert newcomer.compose()["owner"] == "cy"

    def test_colleagues_see_neither_addresses_nor_other_projects(self, lab):
        both = [{"project": "vision"}, {"project": "default"}]
        lab.admin.call("PATCH", "users/ada", {"email": "ada@example.org", "projects": both})
        lab.admin.as_person("stranger", "default")

        seen = lab.ben.get("users/ada")
        assert (seen["email"], [each["project"] for each in seen["projects"]]) == (None, ["vision"])
        assert [user["name"] for user in lab.ben.items("users")] == ["lena", "ada", "ben"]

    def test_a_project_sees_who_joins_and_leaves_it_and_no_other(self, lab):
        lab.admin.as_person("cy", "default")
        lab.lead.call("PUT", "projects/vision/members/cy", {})
        lab.admin.call("PATCH", "users/cy", {"projects": [{"project": "vision", "role": "lead"}]})
        lab.lead.call("DELETE", "projects/vision/members/ben")

        assert [event["message"] for event in lab.lead.items("events")] == [
            "lena is now a lead",
            "ada is now a member",
            "ben is now a member",
            "cy is now a member",
            "cy is now a lead",
            "ben was removed",
        ]

    def test_an_edit_of_a_stale_version_is_refused(self, lab):
        seen = {"If-Match": lab.admin.attempt("GET", "users/ada").headers["etag"]}
        lab.admin.call("PATCH", "users/ada", {"admin": True})

        reply = lab.admin.attempt("PATCH", "users/ada", {"projects": []}, seen)
        refused(reply, 412, "stale_version")


class TestSeveralProjects:
    def test_a_person_names_the_project_and_sees_the_work_of_all(self, lab):
        speech, hidden = lab.admin.as_member("speech"), lab.admin.as_member("hidden")
        lab.admin.call("PUT", "projects/speech/members/ada", {"role": "lead"})
        for member, name in ((speech, "theirs"), (hidden, "secret"), (lab.ben, "bens")):
            member.compose(name, gpus(1))

        assert "speech, vision" in refused(lab.ada.try_compose(), 422, "invalid_request")["detail"]
        lab.ada.compose("mine", gpus(1), project="vision")
        assert [c["name"] for c in lab.ada.items("compositions")] == ["theirs", "bens", "mine"]
        assert {event["project"] for event in lab.ada.items("events")} == {"speech", "vision"}
        refused(lab.ada.attempt("DELETE", "compositions/bens"), 403, "forbidden")

    @on_sqlite
    def test_a_lead_who_repeats_a_release_does_not_reach_a_namesake(self, lab):
        lab.admin.call("PUT", "projects/default/members/lena", {})
        lab.lead.compose("big", project="default")
        lab.lead.release("big")
        lab.ada.compose("big")

        refused(lab.lead.attempt("DELETE", "compositions/big"), 409, "ambiguous_name")


@on_sqlite
class TestOwnership:
    def test_a_service_tokens_work_is_the_whole_projects(self, lab):
        assert lab.service.compose("shared")["owner"] is None
        assert lab.ada.release("shared")["state"] == "released"

    def test_a_colleague_may_read_a_volume_but_not_write_to_it(self, lab):
        lab.ada.volume(protection="raid1")
        lab.ben.compose("bens")

        refused(lab.ben.try_attach("bens", "read_write"), 403, "forbidden")
        named = [{"volume": "data", "access": "read_write"}]
        refused(lab.ben.try_compose("second", volumes=named), 403, "forbidden")
        assert lab.ben.attach("bens")["state"] == "attached"
        assert lab.ben.detach("bens")["state"] == "detached"
        lab.ben.attach("bens")
        assert lab.ada.detach("bens")["state"] == "detached"

    @pytest.mark.system
    def test_a_kept_drive_is_its_owners_until_it_is_handed_over(self, lab):
        (drive,) = names(lab.ada.compose("big", lines(nvme=1), lease_seconds=1))
        eventually(lambda: lab.ben.get(f"devices/{drive}")["state"] == "kept")

        assert lab.ben.get(f"devices/{drive}")["kept_owner"] == "ada"
        refused(lab.ben.attempt("POST", f"devices/{drive}/erase"), 403, "forbidden")
        assert lab.ben.try_compose("thief", [{"device": drive}]).status_code == 409
        lab.lead.post("users/ada/handover", {"to": "ben", "work": [drive]})
        assert lab.ben.compose("heir", [{"device": drive}])["state"] == "ready"

    def test_a_rack_file_neither_prunes_nor_claims_a_colleagues_composition(self, lab):
        for member, name in ((lab.ada, "adas"), (lab.ben, "bens"), (lab.service, "shared")):
            member.compose(name, gpus(1))

        def pruned(member):
            steps = member.post("differences", {"compositions": []}, prune=True)["steps"]
            return {step["name"] for step in steps}

        assert pruned(lab.ada) == {"adas", "shared"}
        assert pruned(lab.lead) == pruned(lab.service) == {"shared"}
        rack = {"compositions": [{"name": "bens", "devices": gpus(1)}]}
        reply = lab.ada.attempt("POST", "differences", rack)
        assert "bens belongs to ben" in refused(reply, 403, "forbidden")["detail"]

    def test_forcing_a_shared_composition_does_not_stop_a_colleagues_run(self, lab):
        shared = lab.service.compose("big")
        run = lab.ada.benchmark()
        PlayedAgent(lab.admin.as_agent(shared["nodes"][0]["host"])).take()

        reply = lab.ben.attempt("DELETE", "compositions/big", force=True)
        assert f"{run['id']} belongs to ada" in refused(reply, 403, "forbidden")["detail"]
        assert lab.lead.release(force=True, wait=0)["state"] == "releasing"

    def test_a_sweeps_name_finds_ones_own_before_a_colleagues_later_one(self, lab):
        spec = {"name": "grid", "job": {"workload": "resnet50"}, "matrix": {"gpus": [1]}}
        for member in (lab.ada, lab.ben):
            sweep = member.post("sweeps", spec)
            member.post("sweeps/grid/cancel")
            member.ended(sweep)

        owners = [member.get("sweeps/grid")["owner"] for member in (lab.ada, lab.ben, lab.lead)]
        assert owners == ["ada", "ben", "ben"]

    def test_an_idempotency_key_does_not_give_a_colleagues_reply(self, lab):
        def compose(member):
            spec = {"name": "big", "devices": gpus(1)}
            return member.attempt("POST", "compositions", spec, {"Idempotency-Key": "same"})

        assert compose(lab.ada).json() == compose(lab.ada).json()
        refused(compose(lab.ben), 409, "name_taken")
        lab.admin.post("users/ada/disable")
        refused(compose(lab.ada), 401, "unauthenticated")


def test_lists_events_and_usage_show_the_owner_and_filter_by_it(lab):
    for member, name in ((lab.ada, "adas"), (lab.ben, "bens"), (lab.service, "shared")):
        member.compose(name, gpus(1))
        member.benchmark(name)
        member.volume(name, size_gib=1, protection="raid1")
    lab.ada.sweep(gpus=[1])

    for kind in ("compositions", "benchmarks", "volumes", "usage"):
        assert {each["owner"] for each in lab.ben.items(kind)} == {"ada", "ben", None}, kind
    for kind in ("compositions", "benchmarks", "volumes", "usage", "events"):
        assert {each["owner"] for each in lab.ben.items(kind, owner="me")} == {"ben"}, kind
        assert {each["owner"] for each in lab.ben.items(kind, owner="Ada")} == {"ada"}, kind
    assert [sweep["owner"] for sweep in lab.ben.items("sweeps", owner="ada")] == ["ada"]
    assert lab.ben.items("sweeps", owner="me") == []
    assert blamed(lab.ben.attempt("GET", "compositions", owner="adda")) == ["owner"]
    assert blamed(lab.service.attempt("GET", "compositions", owner="me")) == ["owner"]


class TestTheQuotaForEachPerson:
    def test_it_limits_each_person_but_not_service_tokens(self, lab):
        lab.limit(person_quotas=gpus(2))
        lab.ada.compose("one", gpus(2))

        detail = refused(lab.ada.try_compose("two", gpus(1)), 409, "quota_exceeded")["detail"]
        assert detail.endswith("has a quota of 2 for each person, and ada holds 2")
        grow = {"devices": gpus(3)}
        refused(lab.lead.attempt("PATCH", "compositions/one", grow), 409, "quota_exceeded")
        refused(lab.ben.try_compose("huge", gpus(3), queue=True), 409, "quota_exceeded")
        assert lab.ben.compose("two", gpus(2))["state"] == "ready"
        assert lab.service.compose("three", gpus(3))["state"] == "ready"
        assert lab.ada.get("projects/vision")["person_quotas"][0]["used"] == 2

    @on_sqlite
    def test_a_handover_is_no_way_around_it(self, lab):
        lab.limit(person_quotas=gpus(2))
        lab.ada.compose("adas", gpus(2))
        lab.ben.compose("bens", gpus(1))

        def hand_over(**spec):
            return lab.ada.attempt("POST", "users/me/handover", spec)

        assert "ben would hold 3" in refused(hand_over(to="ben"), 409, "quota_exceeded")["detail"]
        refused(hand_over(to_project=True), 403, "forbidden")
        assert lab.ada.get("compositions/adas")["owner"] == "ada"
        assert hand_over(to="lena").is_success
        assert lab.admin.post("users/lena/handover", {"to": "ben"})["owner"] == "ben"
        assert lab.lead.post("users/ben/handover", {"to_project": True})["owner"] is None

    @pytest.mark.system
    @on_sqlite
    def test_a_kept_drive_counts_for_whoever_takes_it_back(self, lab):
        drives = [{"kind": "nvme", "count": 1}]
        lab.limit(person_quotas=drives, quotas=[{"kind": "nvme", "count": 2}])
        (shared,) = names(lab.service.compose("shared", drives, lease_seconds=1))
        (own,) = names(lab.ada.compose("own", drives, lease_seconds=1))
        eventually(lambda: [each["state"] for each in lab.ada.items("devices")].count("kept") == 2)

        refused(lab.ada.try_compose("second", [{"device": shared}]), 409, "quota_exceeded")
        assert lab.ada.compose("again", [{"device": own}])["state"] == "ready"
        assert lab.ben.compose("first", [{"device": shared}])["state"] == "ready"

    def test_requests_that_wait_for_it_hold_up_no_colleague(self, lab):
        lab.limit(person_quotas=gpus(2), quotas=gpus(4))
        lab.ada.compose("first", gpus(2))
        second, third = (lab.ada.start_composing(n, gpus(2), queue=True) for n in ("b", "c"))
        assert second["reason"].endswith("ada holds 2")
        assert third["reason"].endswith("ada holds 2, with 2 more ahead in the queue")

        assert lab.ben.compose("bens", gpus(2))["state"] == "ready"
        lab.ada.release("first")
        assert lab.ada.settled(second)["state"] == "ready"
        lab.ben.release("bens")
        assert lab.ada.until(f"compositions/{third['id']}", "queued", "for each person")


class TestLosingAccess:
    def test_disabling_ends_tokens_cancels_the_queue_and_lists_what_is_held(self, lab):
        lab.ada.compose("big", gpus(8))
        lab.ada.volume(protection="raid1")
        running, _queued = lab.ada.benchmark(), lab.ada.benchmark()
        PlayedAgent(lab.admin.as_agent(lab.ada.get("compositions/big")["nodes"][0]["host"])).take()
        waiting = lab.ada.start_composing("later", queue=True)

        done = lab.admin.post("users/ada/disable")

        assert [each["kind"] for each in done["cancelled"]] == ["composition", "benchmark"]
        held = [("composition", "big"), ("benchmark", running["id"]), ("volume", "data")]
        assert listed(done["holds"]) == held
        assert lab.admin.get(f"compositions/{waiting['id']}")["reason"] == "ada was disabled"
        refused(lab.ada.attempt("GET", "whoami"), 401, "unauthenticated")
        assert blamed(lab.admin.attempt("POST", "tokens", {"name": "x", "user": "ada"})) == ["user"]

        assert listed(lab.admin.post("users/ada/handover", {"to": "ben"})["work"]) == held
        assert lab.admin.get("users/ada/work")["holds"] == []
        usage = lab.admin.items("usage", project="vision")
        assert [each["owner"] for each in usage] == ["ada", "ben"]
        assert lab.ben.release("big", force=True, wait=0)["owner"] == "ben"

        lab.admin.post("users/ada/enable")
        refused(lab.ada.attempt("GET", "whoami"), 401, "unauthenticated")

    @pytest.mark.system
    def test_attention_lists_what_is_left_until_it_is_handed_over(self, lab):
        def left(member):
            found = (each for each in member.items("attention") if each["kind"] == "owner_left")
            return {each["subject"]: each["command"] for each in found}

        (drive,) = names(lab.ben.compose("brief", lines(nvme=1), lease_seconds=1))
        big = lab.admin.as_person("o'neil", "vision").compose("big")
        lab.ben.volume(protection="raid1")
        lab.ada.compose("stays")
        eventually(lambda: lab.ben.get(f"devices/{drive}")["state"] == "kept")
        assert left(lab.lead) == {}

        lab.admin.post("users/o'neil/disable")
        lab.lead.call("DELETE", "projects/vision/members/ben")

        assert left(lab.lead).keys() == {"big", "data", drive}
        words = ["rackweave", "user", "handover", "o'neil", "--only", big["id"], "--to", "NAME"]
        assert shlex.split(left(lab.admin)["big"]) == words
        assert left(lab.admin.as_member("speech")) == {}
        lab.lead.post("users/ben/handover", {"to": "ada"})
        assert left(lab.lead).keys() == {"big"}

    def test_a_sweep_stops_when_its_owner_leaves_the_project(self, lab):
        sweep = lab.ada.sweep(gpus=[1, 2])
        lab.ada.until(f"sweeps/{sweep['id']}", reason="waiting")

        lab.lead.call("DELETE", "projects/vision/members/ada")

        ended = lab.lead.ended(sweep)
        assert (ended["state"], ended["reason"]) == ("failed", "ada left the project")
        assert lab.admin.everything_is_free()

    @on_sqlite
    def test_leaving_one_project_cancels_only_what_is_queued_there(self, lab):
        lab.admin.call("PUT", "projects/default/members/ada", {})
        lab.ada.compose("big", gpus(8), project="vision")
        for project in ("vision", "default"):
            lab.ada.start_composing(f"in-{project}", queue=True, project=project)

        left = lab.lead.call("DELETE", "projects/vision/members/ada")

        assert listed(left["cancelled"]) == [("composition", "in-vision")]
        assert [c["name"] for c in lab.ada.items("compositions")] == ["in-default"]
        assert blamed(lab.lead.attempt("POST", "users/ada/handover", {"to": "ada"})) == ["to"]
        assert lab.lead.post("users/ada/handover", {"to_project": True})["owner"] is None
        assert lab.ben.release("big")["state"] == "released"

    @on_sqlite
    def test_an_open_event_stream_gets_nothing_from_after_its_reader_left(self, lab):
        lab.admin.call("PUT", "projects/default/members/ada", {})
        received = ""
        with lab.ada.http.stream("GET", "/v1/events/stream", params={"wait": 30}) as stream:
            lab.lead.call("DELETE", "projects/vision/members/ada")
            lab.ben.compose("private")
            with suppress(httpx.RemoteProtocolError):
                for text in stream.iter_text():
                    received += text
        assert "private" not in received
        assert "your projects have changed" in received
