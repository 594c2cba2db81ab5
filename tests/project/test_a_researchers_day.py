"""The manual's way from a new provider to a renewed lease, with real commands and real servers."""

import re
import shlex
import sys
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.signin.steps import sign_in
from tests.support import cli, login_host, oidc, proxy, receivers
from tests.support.api import eventually
from tests.support.marks import on_sqlite
from tests.support.notifications import command_in, lease_ends_in
from tests.support.processes import environment


@pytest.fixture
def front():
    """A reverse proxy, whose address the provider can be told before the server has one."""
    with proxy.running() as running:
        yield running


@pytest.fixture
def provider(front, tmp_path_factory):
    provider = oidc.Provider(tmp_path_factory.mktemp("oidc"), f"{front.url}/rw")
    provider.start()
    yield provider
    provider.stop()


@pytest.fixture
def mailbox():
    with receivers.mailbox() as box:
        yield box


@pytest.fixture
def host(tmp_path):
    with login_host.running(tmp_path) as host:
        yield host


class Terminal:
    """A researcher's shell. They have an SSH key, but no token and no server's address."""

    def __init__(self, host):
        self._host, laptop = host, login_host.Laptop(host, None, "ada")
        self._env = environment() | {"HOME": laptop.home}
        for name in ("URL", "TOKEN", "DATA_DIR"):
            self._env.pop(f"RACKWEAVE_{name}", None)
        for name in ("SSH_AUTH_SOCK", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
            self._env.pop(name, None)

    def start(self, command):
        words = shlex.split(command)
        return self._host.start(sys.executable, "-m", "rackweave", *words, env=self._env)

    def run(self, command):
        process = self.start(command)
        assert process.wait() == 0, process.output()
        return process.output()


@pytest.mark.system
@on_sqlite
def test_a_researcher_signs_in_logs_in_is_warned_and_renews(
    serve, database_url, provider, front, mailbox, host, monkeypatch, capsys
):
    api = serve(**provider.settings)
    front.point_at(httpx.URL(api.url).port)
    operator = cli.connected(api, monkeypatch, capsys)
    operator("fabric add pod --driver mock --topology orange-pod")
    operator("project create vision --longest-lease 7d")
    operator("group map vision-lab --project vision")
    operator("group map hpc-staff --role admin")
    operator(f"notify add mail --type email --url {mailbox.url}")
    host.rackweave(api.as_agent(), "agent", "--allow-logins")
    provider.knows("ada", "vision-lab")
    provider.knows("olga", "hpc-staff")
    sign_in(provider, "olga")

    ada = Terminal(host)
    login = ada.start(f"login {provider.public_url}")
    (code,) = eventually(lambda: re.findall(r"code ([A-Z-]{9})", login.output()))
    sign_in(provider, "ada").submit("/approve", code=code, decision="approve")
    assert login.wait() == 0, login.output()
    assert {user["name"]: user["admin"] for user in api.items("users")} == {
        "olga@example.org": True,
        "ada@example.org": False,
    }

    ada.run("ssh-key add")
    eventually(lambda: api.get("hosts/host-1")["agent"])
    ada.run("compose big --gpus 4 --host host-1 --lease 8h")
    big = api.get("compositions/big")
    assert (big["project"], big["owner"]) == ("vision", "ada@example.org")
    ada.run("ssh big -- 'echo results >notes'")

    assert mailbox.about("big") == []
    lease_ends_in(database_url, big, minutes=10)
    warning = mailbox.wait_for("big will be released")
    assert warning.to == ["ada@example.org"]
    assert "home folder" in warning.body
    ada.run(command_in(warning))

    end = datetime.fromisoformat(api.get("compositions/big")["expires_at"])
    assert end - datetime.now(UTC) > timedelta(hours=7)
    assert ada.run("ssh big -- 'id -un; cat notes'").split() == ["rw-ada", "results"]
