"""Schemathesis over the whole description. `CONTRIBUTING.md` says how to run it for longer."""

import logging
import os
import socket

import pytest

from tests.support.api import Api
from tests.support.redfish_fabrics import Zones
from tests.support.redfish_http import listening
from tests.support.site import SETTINGS, fill

LONG = "TEST_FUZZ_SEEDS" in os.environ
SEEDS = [int(seed) for seed in os.environ.get("TEST_FUZZ_SEEDS", "1").split()]
EXAMPLES = 16 if LONG else 4
ENGINES = ["sqlite", "postgresql"] if LONG else ["postgresql"]

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def fuzzing():
    from tests.support import fuzzing  # Slow to import, and `make test` collects this file too.

    return fuzzing


@pytest.mark.timeout(3600 if LONG else 600)
@pytest.mark.parametrize("engine", ENGINES, indirect=True)
@pytest.mark.parametrize("seed", SEEDS)
def test_no_request_gets_a_5xx_or_a_reply_outside_the_description(
    fuzzing, serve, simulate, database_url, caplog, seed
):
    site = fill(serve(**SETTINGS))
    with listening(Zones()) as redfish:
        managers = {"liqid": simulate().url, "redfish": redfish}
        fuzzer = fuzzing.Fuzzer(managers)

        with fuzzing.confined(site.callers["admin"].url, database_url, *managers.values()):
            fuzzer.run(site, seed, EXAMPLES, boundaries=LONG)

    missed, total = fuzzer.never_succeeded(), len(fuzzer.operations)
    sent = sum(statuses.total() for statuses in fuzzer.statuses.values())
    print(f"{sent} requests; {total - len(missed)} of {total} operations got a 2xx; not {missed}")
    assert not fuzzer.failures, "\n\n".join(fuzzer.failures.values())
    # Errors in background work, such as the reconciler's, show only in the log.
    assert [r.getMessage() for r in caplog.records if r.levelno >= logging.ERROR] == []
    # No caller of the site is the agent that runs its job's attempt.
    assert len([name for name in missed if "_attempt_" not in name]) <= total // 10


@pytest.mark.parametrize("engine", ["sqlite"], indirect=True)
def test_the_fuzzer_fails_rather_than_reach_out(fuzzing, api, simulate):
    allowed = simulate()
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        bystander.setblocking(False)
        stray = {"url": f"http://127.0.0.1:{bystander.getsockname()[1]}"}
        secret = {"api_key": "env:NOT_SET"}

        for config, attempt in ((stray, "a connection to"), (secret, "reading env:NOT_SET")):
            with (
                pytest.raises(AssertionError, match=attempt),
                fuzzing.confined(api.url, allowed.url),
            ):
                allowed.register(api, **config)
            api.http.close()  # The server hangs up after a 500.
            api = Api(api.url, api.token)
        with fuzzing.confined(api.url, allowed.url):
            reply = allowed.register(api, **fuzzing.pinned(stray | secret, allowed.url))

        assert reply.status_code == 201
        with pytest.raises(BlockingIOError):
            bystander.accept()
