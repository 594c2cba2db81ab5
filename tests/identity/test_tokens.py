"""Tokens that expire, that show their last use, and that act as a person."""

from datetime import UTC, datetime, timedelta

from rackweave.store import tables
from tests.support.api import Api, blamed, lines, refused
from tests.support.marks import on_sqlite
from tests.support.records import change


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def days_left(token):
    return round((datetime.fromisoformat(token["expires_at"]) - datetime.now(UTC)) / timedelta(1))


def test_an_expired_token_is_refused_and_its_queue_is_cancelled(pod, database_url):
    spec = {"name": "ci", "role": "member", "project": "default", "expires_at": in_days(1)}
    token = pod.post("tokens", spec)
    program = Api(pod.url, token["secret"])
    pod.compose("big", lines(gpu=16))
    waiting = program.start_composing("later", queue=True)

    change(database_url, tables.tokens, token["id"], expires_at=datetime.now(UTC))

    assert "expired" in refused(program.attempt("GET", "whoami"), 401, "unauthenticated")["detail"]
    assert pod.settled(waiting)["state"] == "released"
    assert pod.post("tokens", spec)["name"] == "ci"


@on_sqlite
def test_an_expiry_needs_a_zone_and_keeps_its_moment(api):
    spec = {"name": "ci", "role": "viewer"}
    for wrong in (in_days(-1), "2099-01-01T00:00:00", "9999-12-31T23:59:59-12:00"):
        assert blamed(api.attempt("POST", "tokens", spec | {"expires_at": wrong})) == ["expires_at"]
    token = api.post("tokens", spec | {"expires_at": "2099-01-01T09:00:00+09:00"})
    assert token["expires_at"] == "2099-01-01T00:00:00Z"


def test_a_token_shows_when_it_was_last_used(api):
    def last_use():
        return next(token for token in api.items("tokens") if token["name"] == "ci")["last_used_at"]

    program = api.as_new("ci", "viewer")
    assert last_use() is None
    before = datetime.now(UTC)
    program.get("devices")
    assert before <= datetime.fromisoformat(last_use()) <= datetime.now(UTC)


@on_sqlite
def test_people_manage_their_own_tokens_which_always_expire(api):
    ada, ben = (api.as_person(name, "default") for name in ("ada", "ben"))
    own = {"name": "laptop", "user": "me"}

    assert [days_left(person.post("tokens", own)) for person in (ada, ben)] == [90, 90]
    refused(ada.attempt("POST", "tokens", own), 409, "name_taken")
    too_long = own | {"name": "other", "expires_at": in_days(400)}
    assert blamed(ada.attempt("POST", "tokens", too_long)) == ["expires_at"]
    refused(ada.attempt("POST", "tokens", own | {"user": "ben"}), 403, "forbidden")
    assert {token["user"] for token in ada.items("tokens")} == {"ada"}
    assert [token["name"] for token in api.items("tokens", user="ben")] == ["tests", "laptop"]
    refused(api.attempt("DELETE", "tokens/laptop"), 409, "ambiguous_name")
    assert ada.call("DELETE", "tokens/laptop")["user"] == "ada"


@on_sqlite
def test_a_token_cannot_make_one_that_outlives_it(api):
    api.as_person("guest", "default")
    given = api.post("tokens", {"name": "visit", "user": "guest", "expires_at": in_days(7)})
    guest, own = Api(api.url, given["secret"]), {"name": "longer", "user": "me"}

    reply = guest.attempt("POST", "tokens", own | {"expires_at": in_days(8)})
    assert blamed(reply) == ["expires_at"]
    assert guest.post("tokens", own)["expires_at"] == given["expires_at"]


@on_sqlite
def test_a_persons_token_does_not_hide_a_service_token_of_that_name(api):
    api.as_new("ci", "viewer")
    api.as_person("ada", "default").post("tokens", {"name": "ci", "user": "me"})

    assert api.call("DELETE", "tokens/ci")["kind"] == "service"


def test_revoking_one_of_a_persons_tokens_leaves_their_queue(pod):
    ada = pod.as_person("ada", "default")
    pod.compose("big", lines(gpu=16))
    waiting = ada.start_composing("later", queue=True)

    assert pod.call("DELETE", "tokens/tests")["cancelled"] == []
    pod.release("big")
    assert pod.settled(waiting)["state"] == "ready"
