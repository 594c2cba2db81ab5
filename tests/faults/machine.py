"""A state machine that plays users, other tenants and bad luck against a real server.

A rule draws nothing from the server's state, which depends on timing, so a seed always gives the
same requests. Nothing waits for the fabric unless `settle` is drawn: requests meet work under way.
"""

import sys
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import seed as seeded
from hypothesis import strategies as st
from hypothesis.errors import Flaky
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from rackweave.simulator.faults import Call, Effect
from tests.conftest import serving
from tests.faults.invariants import Auditor
from tests.support.api import SETTLE, chassis, lines
from tests.support.hardware import Hardware

GPUS, DRIVES, HOSTS = 10, 3, 6
PROJECTS = ("vision", "speech")
QUOTA = 4
_MOST_RESTARTS = 2  # One costs as much as ten other steps.

_FAILURES = (AssertionError, pytest.fail.Exception)

_projects = st.sampled_from(PROJECTS)
_picks = st.integers(0, 59)
_shapes = st.builds(
    lambda gpus, drives: lines(gpu=gpus, **({"nvme": drives} if drives else {})),
    st.sampled_from([2, 1, 3, 4]),
    st.integers(0, 1),
)
_requests = st.lists(
    st.tuples(_projects, _shapes, st.sampled_from([1, 1, 2]), st.booleans(), st.booleans()),
    min_size=2,
    max_size=3,
)
_devices = st.lists(
    st.sampled_from([*(f"gpu{n}" for n in range(GPUS)), *(f"nvme{n}" for n in range(DRIVES))]),
    max_size=2,
    unique=True,
)
_faults = st.fixed_dictionaries(
    {
        "call": st.none() | st.sampled_from([str(call) for call in Call]),
        "effect": st.sampled_from([str(effect) for effect in Effect]),
        "after": st.integers(0, 12),
        "times": st.integers(1, 3),
    }
)


class Site(RuleBasedStateMachine):
    def __init__(self, database_url, patience, failures):
        super().__init__()
        self._failures = failures
        self._trail = []
        self._database_url = database_url
        self._server = ExitStack()
        self._made = []
        self._restarts = 0
        self.api = self._start()
        self.api.http.event_hooks["response"] = [self._note]
        topology = chassis(GPUS // 2, GPUS // 2, hosts=HOSTS)
        topology["devices"] += [{"kind": "nvme", "model": "SSD", "switch": "tor", "count": DRIVES}]
        foreign = {f"host-{HOSTS}": [f"gpu{GPUS - 1}"]}
        self.api.add_fabric(topology=topology, reprogram_seconds=0.02, foreign_machines=foreign)
        self.tokens = {project: self.api.as_member(project).token for project in PROJECTS}
        self.auditor = Auditor(self.api, Hardware.of_mock(database_url), patience)
        for project in PROJECTS:
            self.change_quota(project, QUOTA)

    def _start(self):
        return self._server.enter_context(serving(database_url=self._database_url))

    def _note(self, reply):
        if (sent := reply.request).method != "GET":
            request = f"{sent.method} {sent.url.path} {sent.content.decode()}"
            self._trail.append(f"{request}: {reply.status_code}")

    def _ask(self, project, method, path, body=None):
        """As a member. What does not fit or is in the wrong state may be refused."""
        token = {"Authorization": f"Bearer {self.tokens[project]}"}
        reply = self.api.attempt(method, path, body, token)
        assert reply.status_code in (202, 409), reply.text
        return reply

    def _ask_about(self, pick, method, suffix="", body=None, state=None):
        if live := [c for c in self.api.items("compositions") if state in (None, c["state"])]:
            chosen = live[pick % len(live)]
            self._ask(chosen["project"], method, f"compositions/{chosen['id']}{suffix}", body)

    def _configure(self, **config):
        self.api.call("PATCH", "fabrics/pod", {"config": config})

    @initialize(requests=_requests)
    def begin(self, requests):
        """Hypothesis leaves some rules out of each example, and most need something to act on."""
        self.compose(requests)

    @rule(requests=_requests)
    def compose(self, requests):
        for project, devices, node_count, queue, auto_repair in requests:
            body = {"devices": devices, "node_count": node_count, "name": f"c{len(self._made)}"}
            body |= {"queue": queue, "auto_repair": auto_repair}
            if (reply := self._ask(project, "POST", "compositions", body)).is_success:
                self._made.append(reply.json()["id"])

    @rule(pick=_picks, devices=_shapes)
    def resize(self, pick, devices):
        self._ask_about(pick, "PATCH", body={"devices": devices})

    @rule(pick=_picks)
    def repair(self, pick):
        self._ask_about(pick, "POST", "/repair", state="degraded")

    @rule(pick=_picks)
    def release(self, pick):
        self._ask_about(pick, "DELETE")

    @rule(project=_projects, gpus=st.integers(1, GPUS))
    def change_quota(self, project, gpus):
        self.api.call("PATCH", f"projects/{project}", {"quotas": [{"kind": "gpu", "count": gpus}]})
        self.auditor.quota_changed(project, gpus)

    @rule(faults=st.lists(_faults, min_size=1, max_size=3))
    def spoil_calls(self, faults):
        self._configure(faults=faults)

    @rule(devices=_devices)
    def fail_devices(self, devices):
        self._configure(failed_devices=devices)

    @rule(host=st.integers(1, HOSTS), devices=_devices)
    def compose_by_hand(self, host, devices):
        """Others take what they like, from our machines too, and give back what they had."""
        self._configure(foreign_machines={f"host-{host}": devices})

    @precondition(lambda self: self._restarts < _MOST_RESTARTS)
    @rule()
    def restart(self):
        """A reprogram under way is cut short, and its edit is left open."""
        self._restarts += 1
        self._trail.append("the server restarts")
        self._server.close()
        self.api.http.base_url = self._start().url

    @rule()
    def settle(self):
        self._configure(faults=[])
        self.auditor.at_rest()

    @invariant()
    def nothing_is_shared_lost_over_quota_or_taken_from_others(self):
        self.auditor.check()

    def teardown(self):
        failure = sys.exception()  # This is called after a step that failed, too.
        try:
            if failure is None:
                self._wind_up()
        except _FAILURES as error:
            failure = error
        finally:
            self._server.close()
        if isinstance(failure, _FAILURES):
            failure.add_note("\n".join([f"in {self._database_url}, after:", *self._trail]))
            self._failures.append(failure)

    def _wind_up(self):
        self._configure(faults=[])
        self.auditor.at_rest()
        # A request in the queue may be waiting for any of these.
        self.api.configure(failed_devices=[], foreign_machines={})
        for project in PROJECTS:
            self.change_quota(project, GPUS)
        for drive in self.api.items("devices", kind="nvme"):
            self.api.call("PATCH", f"devices/{drive['id']}", {"in_service": True})
        self.auditor.wind_up()
        for made in self._made:
            assert self.api.get(f"compositions/{made}")["state"] == "released"


class _Over(BaseException):
    """Ends the search."""


def run(new_database, examples, steps, seed, patience=SETTLE):
    """Timing decides too much for a replay or for shrinking, so the first failure is the one."""
    failures = []

    @seeded(seed)
    def site():
        if failures:
            raise _Over
        return Site(new_database(), patience, failures)

    chosen = settings(
        max_examples=examples,
        stateful_step_count=steps,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    try:
        run_state_machine_as_test(site, settings=chosen)
    except (_Over, Flaky):  # Cutting its replay short is what Hypothesis calls flaky.
        if not failures:
            raise
    if failures:
        raise failures[0]
