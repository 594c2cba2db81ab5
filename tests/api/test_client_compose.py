"""The client's hand-written part: finding the server, and `with client.compose(...)`."""

import re

import pytest

from rackweave.common import saved_login
from rackweave_client import ApiError, ComposeError, connect
from tests.support.api import lines
from tests.support.processes import ROOT


@pytest.fixture
def client(local_pod):
    return connect(local_pod.url, local_pod.token)


def test_the_manuals_first_program_runs_with_a_saved_login(local_pod, capsys):
    program, printed = re.findall(
        r"```\w*\n(.*?)```", (ROOT / "docs/guides/api.md").read_text(), re.S
    )[:2]
    with pytest.raises(ValueError, match="rackweave login"):
        connect()
    saved_login.save(saved_login.SavedLogin(local_pod.url, local_pod.token))

    exec(program)

    assert capsys.readouterr().out == printed
    assert local_pod.everything_is_free()
    with pytest.raises(TypeError, match="both"):
        connect(local_pod.url)


@pytest.mark.system
def test_it_releases_after_an_exception_a_failure_and_a_time_out(client, local_pod):
    with pytest.raises(ZeroDivisionError), client.compose(gpus=2, nvme=1) as node:
        print(len(node.nodes[0].devices) / 0)
    assert local_pod.everything_is_free()

    local_pod.configure(faults=[{"call": "reprogram", "times": 1}])
    with pytest.raises(ComposeError, match="is failed"), client.compose(gpus=2):
        pass
    assert local_pod.items("compositions") == []

    local_pod.compose("big", lines(gpu=16))
    with pytest.raises(TimeoutError), client.compose(gpus=1, queue=True, timeout=0.05):
        pass
    with pytest.raises(ApiError, match="name_taken"), client.compose("big", nics=1):
        pass
    assert [(c["name"], c["state"]) for c in local_pod.items("compositions")] == [("big", "ready")]


@pytest.mark.parametrize("method", ["POST", "GET"], ids=["before the reply", "while it waits"])
def test_it_releases_after_ctrl_c(client, local_pod, method):
    hooks = client.get_httpx_client().event_hooks["response"]

    def press_ctrl_c(reply):
        if reply.request.method == method and "compositions" in reply.url.path:
            hooks.remove(press_ctrl_c)
            raise KeyboardInterrupt

    hooks.append(press_ctrl_c)

    with pytest.raises(KeyboardInterrupt), client.compose(gpus=2):
        pytest.fail("the block must not run")

    assert len(local_pod.items("compositions", state="released")) == 1
    assert local_pod.everything_is_free()
