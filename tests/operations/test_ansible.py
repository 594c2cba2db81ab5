"""The Ansible role and `rackweave join`, on a host that is made of namespaces.

All is real but `systemctl`. test_real_units.py has that.
"""

import json
import os
import re
import ssl
import sys

import pytest
import trustme

from tests.support import login_host, wheels
from tests.support.api import Api
from tests.support.processes import ADMIN_TOKEN, ROOT, await_ready, free_port

pytestmark = [pytest.mark.system, pytest.mark.timeout(900)]

PREFIX = "/mnt/rackweave"
SYSTEMCTL = r"""#!/bin/sh
unit=/etc/systemd/system/rackweave-agent.service
runs() { ps -o stat= -p "$(cat /run/agent.pid)" | grep -qv Z; } 2>/dev/null
case "$*" in
*ActiveState*) if runs; then echo active; else echo inactive; fi ;;
*UnitFileState*) cat /run/enabled 2>/dev/null || true ;;
is-active*) runs ;;
enable*) echo enabled >/run/enabled ;;
restart*)
    while runs; do kill "$(cat /run/agent.pid)"; sleep 0.2; done
    start="set -a; . /etc/rackweave/agent.env; exec $(sed -n 's/^ExecStart=//p' $unit)"
    setsid sh -c "$start" </dev/null >>/run/agent.log 2>&1 &
    echo $! >/run/agent.pid ;;
*) exit 1 ;;
esac
"""


@pytest.fixture
def api(processes, tmp_path):
    """A server whose certificate is from the authority in ca.pem."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        pem := tmp_path / "server.pem"
    )
    settings = {"admin_token": ADMIN_TOKEN, "tls_cert": pem, "tls_key": pem}
    server = processes.rackweave("serve", "--port", port := free_port(), **settings)
    trust = ssl.create_default_context(cafile=tmp_path / "ca.pem")
    await_ready(server, api := Api(f"https://127.0.0.1:{port}", ADMIN_TOKEN, trust))
    api.add_fabric()
    yield api
    api.http.close()  # Or the server waits for this TLS connection as it stops.


@pytest.fixture
def host(tmp_path):
    """Its virtual environment borrows our packages, so that pip has only the wheel to install."""
    (tmp_path / "systemctl").write_text(SYSTEMCTL)
    (tmp_path / "pip").write_text(f'#!/bin/sh\nexec {PREFIX}/bin/python -m pip "$@"\n')
    with login_host.running(tmp_path) as host:
        host.sh(
            f"{sys.executable} -m venv --without-pip {PREFIX}; mkdir -p /etc/systemd/system; "
            f"install {tmp_path}/systemctl /usr/local/sbin; install {tmp_path}/pip {PREFIX}/bin; "
            f"cd {PREFIX}/lib/*/site-packages; echo {wheels.PACKAGES} > lent.pth"
        )
        yield host


def test_the_role_joins_a_host_and_then_changes_nothing(api, host, tmp_path):
    variables = {
        "ansible_connection": "local",
        "ansible_become": False,
        "ansible_python_interpreter": sys.executable,
        "rackweave_url": api.url,
        "rackweave_wheel": str(wheels.build(tmp_path / "dist")),
        "rackweave_constraints": str(ROOT / "constraints.txt"),
        "rackweave_ca_cert": str(tmp_path / "ca.pem"),
        "rackweave_prefix": PREFIX,
        "rackweave_settings": {"scratch_dirs": "/mnt", "allow_jobs": False},
    }
    inventory = {"rackweave_hosts": {"hosts": {"host-1": variables}}}
    (tmp_path / "hosts.json").write_text(json.dumps(inventory))
    secret = api.post("enrolments", {"fabric": "pod"})["secret"]
    env = os.environ | {
        "PATH": f"/usr/local/sbin:{os.environ['PATH']}",
        "HOME": "/mnt/root",
        "LC_ALL": "C.UTF-8",
        "PIP_COMPILE": "false",
    }

    def run(*command, status=0, **more):
        process = host.start(*command, env=env | more)
        assert process.wait() == status, process.output()
        assert not re.search(r"rwe?_[\w-]{43}", process.output())
        return process.output()

    def play(token, status=0):
        playbook = ("-vvv", "-i", tmp_path / "hosts.json", ROOT / "deploy/ansible/agents.yml")
        return run(
            sys.executable,
            "-m",
            "ansible",
            "playbook",
            *playbook,
            status=status,
            ENROLMENT_TOKEN=token,
        )

    def join(*flags, status=0):
        typed = f'echo "$SECRET" | {PREFIX}/bin/rackweave join {api.url} "$@"'
        trust = ("--ca-cert", tmp_path / "ca.pem")
        return run("sh", "-c", typed, "sh", *trust, *flags, status=status, SECRET=secret)

    assert "it has expired or was withdrawn" in play(f"rwe_{'x' * 43}", status=2)
    # None of these mistakes uses the token up.
    assert "--host: the enrolment token is not for" in join(status=5)
    assert "must be a folder" in join("--host=host-1", "--set=scratch_dirs=/nowhere", status=2)

    play(secret)
    assert api.get("hosts/host-1")["agent"]["online"]
    assert "RACKWEAVE_SCRATCH_DIRS=/mnt\n" in host.sh("cat /etc/rackweave/agent.env")
    agent = host.sh("cat /run/agent.pid")

    assert re.search(r"host-1 +: ok=\d+ +changed=0 ", play(token=""))
    assert "has joined as host-1" in join("--host=host-2", status=6)
    host.sh(f"chown nobody {PREFIX}/bin")
    assert "can be changed by others than root" in join(status=4)
    host.sh(f"chown root {PREFIX}/bin")
    assert host.sh("cat /run/agent.pid") == agent

    # A new setting restarts the agent, and keeps the other settings.
    join("--set=data_roots=vision=/mnt/root")
    assert host.sh("cat /run/agent.pid") != agent
    assert "RACKWEAVE_SCRATCH_DIRS=/mnt\n" in host.sh("cat /etc/rackweave/agent.env")
