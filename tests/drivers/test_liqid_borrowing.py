"""Editing a group that someone else owns, on a director that never says whose edit is open."""

from contextlib import closing

import pytest

from rackweave.simulator.faults import Call
from rackweave.simulator.wire import routes
from rackweave.store import tables
from rackweave.store.database import Database
from tests.support.api import chassis, eventually
from tests.support.marks import on_sqlite

pytestmark = on_sqlite


@pytest.fixture
def director(api, simulate):
    director = simulate(topology=chassis(2))
    director.spares = director.make_group("spares", "gpu0", "gpu1")
    director.register(api, source_groups=["spares"]).raise_for_status()
    return director


def owner_can_finish(api, director, node):
    """Check that the owner's edit outlasts our retries, and that we go on after it."""
    assert "group spares" in api.until(f"compositions/{node['id']}", reason="an edit")["reason"]
    tries = director.calls.count("POST pool/edit")
    eventually(lambda: director.calls.count("POST pool/edit") > tries + 1)
    director.call("POST", "pool/done", director.spares)
    assert api.settled(node)["state"] == "ready"


@pytest.mark.parametrize("lost", [Call.EDIT_POOL, Call.FINISH_POOL_EDIT])
def test_an_edit_that_the_owner_opens_while_our_reply_is_lost_is_not_cancelled(
    api, director, monkeypatch, lost
):
    find, spares, raced = routes.find, director.spares["grp_id"], []

    def racing(method, path):
        call, handler, parts = find(method, path)

        def let_the_owner_in(fabric, request):
            if raced or request.body["grp_id"] != spares:
                return handler(fabric, request)
            raced.append(True)
            if lost is Call.FINISH_POOL_EDIT:
                handler(fabric, request)
            fabric.director.edit_pool(spares)
            raise ConnectionResetError

        return call, let_the_owner_in if call is lost else handler, parts

    monkeypatch.setattr(routes, "find", racing)

    owner_can_finish(api, director, api.start_composing())


def test_an_edit_in_a_journal_from_before_a_restart_is_not_cancelled(api, director, database_url):
    journal = {"edits": [["pool", director.spares["grp_id"]]], "loans": {}, "switched_off": []}
    with closing(Database(database_url)) as database:
        database.write(lambda tx: tx.run(tables.driver_states.update().values(state=journal)))
    director.call("POST", "pool/edit", director.spares)

    owner_can_finish(api, director, api.start_composing())


@pytest.mark.parametrize(
    ("call", "effect", "state"),
    [
        ("remove_from_group", "refuse", "failed"),
        ("remove_from_group", "lose_reply", "ready"),
        ("finish_pool_edit", "unavailable", "ready"),
    ],
)
def test_an_edit_that_is_known_to_be_ours_is_cancelled_at_once(api, director, call, effect, state):
    director.configure(faults=[{"call": call, "effect": effect}])

    assert (api.compose()["state"], director.hardware.wiring.edit) == (state, None)
