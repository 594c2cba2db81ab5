"""A real agent, a real sshd and a real `rackweave ssh`, in a host of private namespaces."""

import os
import pty
import sys

import pytest

from tests.conftest import serving
from tests.support import login_host
from tests.support.api import eventually, lines
from tests.support.fake_host import FakeHost, write
from tests.support.login_host import Laptop
from tests.support.marks import on_sqlite
from tests.support.processes import ROOT, environment

pytestmark = pytest.mark.system

STUBBORN = "nohup sh -c 'trap \"echo >{}\" TERM; while :; do sleep 0.1; done' >/dev/null 2>&1 &"
"""A run that notes TERM in a file, and goes on."""


@pytest.fixture
def host(tmp_path):
    with login_host.running(tmp_path) as host:
        yield host


@pytest.fixture
def admin():
    with serving() as api:
        api.add_fabric()
        api.post("projects", {"name": "lab"})
        yield api


@pytest.fixture
def person(host, admin):
    return lambda name: Laptop(host, admin.as_person(name, "lab"), name)


@pytest.fixture
def start_agent(host, admin):
    api = admin.as_agent()
    return lambda *flags: host.rackweave(api, "agent", *flags)


def compose(laptop, name="big", **spec):
    laptop.api.compose(name, host="host-1", **spec)
    return laptop.account(name)


def finished(process, status=0):
    assert process.wait() == status, process.output()
    return process.output()


def test_the_owner_is_offered_to_add_their_key_and_is_logged_in(host, admin, person, start_agent):
    start_agent("--allow-logins")
    ada = person("ada@example.org")
    ada.api.compose(host="host-1")
    eventually(lambda: ada.api.get("compositions/big")["nodes"][0]["address"] == "127.0.0.1")

    assert f"run `rackweave ssh-key add {ada.key}.pub`" in finished(ada.rackweave("ssh", "big"), 4)

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    first = ada.rackweave("ssh", "big", "--", "id", "-un;", "pwd;", "exit", "7", stdin=terminal)
    assert finished(first, 7) == (
        f"You have no SSH key in Rackweave yet. Add {ada.key}.pub? [y/N] "
        "rw-ada\n/var/lib/rackweave-homes/rw-ada\n"
    )
    os.close(keyboard)
    os.close(terminal)

    entry = finished(ada.rackweave("ssh", "big", "--config"))
    assert (
        host.sh(f"cat >/mnt/config <<'END'\n{entry}END\nssh -F /mnt/config big id -un") == "rw-ada"
    )

    host.sh("scp -F /mnt/config /etc/passwd big:copy; cmp /etc/passwd ~rw-ada/copy")

    # The account is in the GPUs' group and the project's, and cannot see the agent's token.
    assert {"video", "rackweave-project"} <= set(ada.run("rw-ada", "id -Gn").split())
    search = "grep -ls RACKWEAVE_TOKEN= /proc/[0-9]*/environ || true"
    assert (ada.run("rw-ada", search), bool(host.sh(search))) == ("", True)

    # Another server at the node's address is refused, with no question.
    host.sh(
        "cd /etc/ssh; ssh-keygen -q -t ed25519 -N '' -f other; mv other ssh_host_ed25519_key; "
        "rm ssh_host_ed25519_key.pub; kill -HUP $(cat /run/sshd.pid)"
    )
    check = "ssh -F /mnt/config big true 2>&1 || true"
    eventually(lambda: "Host key verification failed" in host.sh(check))


def test_a_release_warns_and_ends_everything_and_the_next_person_finds_nothing(
    host, admin, person, start_agent
):
    start_agent("--allow-logins")
    ada, ben = person("ada").add_key(), person("ben").add_key()
    account = compose(ada)
    uid = ada.run(account, "id -u")
    scheduled = "/var/spool/cron/crontabs /var/spool/cron/atjobs /var/lib/systemd/linger"
    host.sh(f"mkdir -p {scheduled} /mnt/seen; chmod 1777 {scheduled} /mnt/seen; touch /tmp/roots")
    ada.run(
        account,
        f"mkdir .ssh /tmp/deep; echo {ben.public_key} >.ssh/authorized_keys; ipcmk -M 4096; "
        f"for f in . /tmp/deep /var/tmp /dev/shm {scheduled}; do touch $f/{account}; done; "
        f"ln -s /tmp/roots /tmp/link; {STUBBORN.format('/mnt/seen/term')}",
    )
    assert not ben.gets_in(account)
    session = ada.open_session(account)

    assert ada.api.resize("big", lines(gpu=1))["state"] == "ready"
    ada.account()
    assert session.poll() is None

    ada.api.post("compositions/big/renew", {"lease_seconds": 4})
    eventually(lambda: admin.get("hosts/host-1")["state"] == "free")

    assert host.commands_of(uid) == []
    told = finished(session, 255)
    assert told.index("big will be released in") < told.index("This node is being released")
    assert host.sh("ls /mnt/seen /tmp/roots").split() == ["/tmp/roots", "/mnt/seen:", "term"]
    assert host.sh(f"find /tmp /var/tmp /dev/shm /var/lib/rack* {scheduled} -xdev -uid {uid}") == ""
    assert uid not in host.sh("cat /proc/sysvipc/shm /etc/passwd")
    assert not ada.gets_in(account)
    assert ben.run(compose(ben), "ls /var/lib/rackweave-homes") == "rw-ben"


def test_one_persons_access_ends_at_once_and_the_others_work_on(host, admin, person, start_agent):
    start_agent("--allow-logins")
    ada = person("ada").add_key()
    own = compose(ada)
    owners_session = ada.open_session(own)
    endings = {
        "ben": lambda: ada.api.call("DELETE", "compositions/big/shares/ben"),
        "cy": lambda: admin.post("users/cy/disable"),
        "di": lambda: admin.call("DELETE", "projects/lab/members/di"),
    }
    guests = {name: person(name).add_key() for name in endings}
    for name, end in endings.items():
        guest = guests[name]
        ada.api.post("compositions/big/shares", {"user": name})
        account = guest.account()
        uid = guest.run(account, "touch notes; nohup sleep 1000 >/dev/null 2>&1 & id -u")
        session = guest.open_session(account)

        end()

        assert "Your access to big has ended" in finished(session, 255)
        assert ada.api.get("compositions/big/logins", wait=20)["settled"]
        assert (host.commands_of(uid), guest.gets_in(account)) == ([], False)
    assert owners_session.poll() is None

    ada.api.post("compositions/big/shares", {"user": "ben"})
    assert guests["ben"].run(guests["ben"].account(), "ls") == "notes"

    ada.run(own, "nohup sleep 999 >/dev/null 2>&1 &")
    ada.api.call("DELETE", "users/me/ssh-keys/laptop")
    assert "One of your SSH keys was removed" in finished(owners_session, 255)
    assert not ada.gets_in(own)
    assert "sleep 999" in host.commands_of(own)


def test_access_fails_closed_without_the_agent(host, admin, person, start_agent):
    agent = start_agent("--allow-logins")
    ada = person("ada").add_key()
    account = compose(ada)
    ada.run(account, "nohup sleep 999 >/dev/null 2>&1 &")

    host.kill(agent)
    assert ada.gets_in(account)
    host.sh("rm -r /run/rackweave-logins")  # As a reboot does.
    assert not ada.gets_in(account)
    agent = start_agent("--allow-logins")
    eventually(lambda: ada.gets_in(account))

    ada.api.post("compositions/big/renew", {"lease_seconds": 3})
    ada.account()
    host.kill(agent)
    admin.until("compositions/big", "releasing", "end its logins")
    assert not ada.gets_in(account)
    assert "sleep 999" in host.commands_of(account)

    start_agent()  # Even with logins off, it clears up what it finds.
    eventually(lambda: admin.get("hosts/host-1")["state"] == "free")
    assert "rw-ada" not in host.sh("cat /etc/passwd; ps -eo user; ls /var/lib/rackweave-homes")


def test_a_process_that_kills_all_others_of_its_account_does_not_hold_up_the_release(
    host, admin, person, start_agent
):
    agent = start_agent("--allow-logins")
    ada = person("ada").add_key()
    account = compose(ada)
    uid = ada.run(account, "id -u")
    killer = "trap '' TERM; while :; do kill -KILL -1; done"
    host.start("setpriv", f"--reuid={uid}", "--regid=65534", "--clear-groups", "sh", "-c", killer)
    eventually(lambda: any(killer in command for command in host.commands_of(uid)))

    ada.api.call("DELETE", "compositions/big")

    eventually(lambda: "failed" in agent.output() or admin.get("hosts/host-1")["state"] == "free")
    assert ("failed" in agent.output(), host.commands_of(uid)) == (False, [])


def test_nobody_is_admitted_while_they_could_read_the_agents_token(
    host, admin, person, start_agent
):
    host.sh("install -D -m 644 /dev/null /etc/rackweave/agent.env")
    start_agent("--allow-logins")
    ada, path = person("ada").add_key(), "compositions/big/logins"
    ada.api.compose(host="host-1")
    eventually(lambda: "can read the agent's token" in ada.api.get(path)["nodes"][0]["reason"])
    assert ada.api.get(path, wait=20)["settled"]

    assert not ada.gets_in("rw-ada")

    host.sh("chmod 600 /etc/rackweave/agent.env")
    assert ada.gets_in(ada.account())


def test_a_change_of_the_projects_group_leaves_the_hosts_own_accounts_alone(host):
    host.sh("useradd --user-group lab-jobs")
    gid = host.sh("id -g lab-jobs")  # The project's group while the agent has `--job-user`.
    change = f"from rackweave.agent.logins.accounts import make_group as m; m({gid}); m(54321)"

    host.sh(f"{sys.executable} -c '{change}'")

    assert host.sh("id -g lab-jobs") == gid
    assert ":54321:" in host.sh("getent group rackweave-project")


def test_a_sites_own_accounts_pass_the_same_gate(host, admin, person, start_agent):
    flags = ("--allow-logins", "--directory-accounts")
    ada, ben, ops = map(person, ("ada", "ben", "ops"))
    for name, laptop in (("ada1", ada), ("ben1", ben), ("ops1", ops)):
        host.sh(
            f"useradd -m -d /mnt/{name} -p '*' {name}; mkdir /mnt/{name}/.ssh; "
            f"cp {laptop.key}.pub /mnt/{name}/.ssh/authorized_keys"
        )
    host.sh("usermod -aG sudo ops1")
    ben.run("ben1", "nohup sleep 999 >/dev/null 2>&1 &")
    check = (
        "from rackweave.agent.logins import set_up; from rackweave.domain.logins.login_orders "
        "import LoginMode; print(set_up.problems(LoginMode.DIRECTORY))"
    )
    assert "every account of the directory can log in" in host.sh(f"{sys.executable} -c '{check}'")
    host.sh(
        f"install -m 644 {ROOT}/deploy/logins/pam /etc/pam.d/rackweave; "
        "sed -i '1a account substack rackweave' /etc/pam.d/sshd"
    )
    assert "you have no composition on this host" in finished(ada.ssh("ada1"), 255)
    admins_session = ops.open_session("ops1")

    start_agent(*flags)
    ada.api.compose(host="host-1")
    admin.call("PATCH", "users/ada", {"directory_account": "root"})
    path = "compositions/big/logins"
    eventually(lambda: "root is a system account" in ada.api.get(path)["nodes"][0]["reason"])
    admin.call("PATCH", "users/ada", {"directory_account": "ada1"})
    admin.call("PATCH", "users/ben", {"directory_account": "ben1"})
    work = "touch thesis; nohup sleep 999 >/dev/null 2>&1 & id -Gn"
    logged_in = ada.rackweave("ssh", "big", "-i", ada.key, "--", work)
    assert finished(logged_in).split() == ["ada1", "rackweave-project"]
    assert not ben.gets_in("ben1")

    assert ada.api.release()["state"] == "released"

    assert (host.commands_of("ada1"), ada.gets_in("ada1")) == ([], False)
    assert host.sh("ls /mnt/ada1; id -Gn ada1").split() == ["thesis", "ada1"]
    assert (host.commands_of("ben1"), admins_session.poll()) == (["sleep 999"], None)


def test_doctor_says_what_is_missing(host, admin, monkeypatch):
    monkeypatch.setenv("RACKWEAVE_ALLOW_LOGINS", "true")
    api = admin.as_agent()

    def about_logins():
        (doctor := host.rackweave(api, "doctor")).wait()
        return [line for line in doctor.output().splitlines() if " logins " in line]

    assert about_logins() == ["ok       logins are set up"]
    host.sh("rm /etc/ssh/sshd_config.d/*; install -D -m 644 /dev/null /etc/rackweave/agent.env")
    token, drop_in = about_logins()
    assert "anyone can read the agent's token" in token
    assert drop_in.startswith("problem  logins are not set up: sshd lacks deploy/logins/sshd.conf")


# The agent's own login loop, but looking for drives in a folder that is laid out like sysfs.
LOGIN_LOOP = """
import sys, threading
from pathlib import Path
from rackweave.agent.jobs.accounts import Accounts
from rackweave.agent.logins.logins import Logins
from rackweave.agent.logins.loop import LoginLoop
from rackweave.domain.logins.login_orders import LoginMode
from rackweave.remote import Remote
data = Path("/var/lib/agent")
logins = Logins(LoginMode.KEYS, Accounts(data / "accounts"), data, 1, Path(sys.argv[1]))
LoginLoop(Remote.from_environment(), logins, lambda: "127.0.0.1").start()
threading.Event().wait()
"""


@on_sqlite
def test_a_scratch_drive_is_formatted_once_and_comes_back_with_its_data(
    host, api, hardware, tmp_path
):
    api.add_fabric(real_devices=True)
    api.post("projects", {"name": "lab"})
    ada = Laptop(host, api.as_person("ada", "lab"), "ada").add_key()
    sysfs, agent = FakeHost(tmp_path / "sysfs"), api.as_agent()
    serials = {device["name"]: device["serial"] for device in api.items("devices")}
    write(sysfs.root / "dev", nvme7n1="")
    os.truncate(image := sysfs.root / "dev/nvme7n1", 16 * 2**20)
    with_drive = [{"kind": "gpu", "count": 1}, {"device": "nvme0"}]

    def mount():
        return ada.api.post("compositions/big/scratch", wait=20)

    def let_the_lease_end():
        ada.api.post("compositions/big/renew", {"lease_seconds": 1})
        eventually(lambda: api.get("hosts/host-1")["state"] == "free")
        assert "rackweave-scratch" not in host.sh("cat /proc/mounts")

    with sysfs.agent(agent, lambda: {n: serials[n] for n in hardware.devices_on("host-1")}):
        env = environment(url=agent.url, token=agent.token)
        host.start(sys.executable, "-c", LOGIN_LOOP, sysfs.root, env=env)
        account = compose(ada, devices=with_drive)
        assert not any(image.read_bytes()[1:])

        assert "mounted at /mnt/rackweave-scratch" in finished(ada.rackweave("scratch", "big"))
        ada.run(account, "cd /mnt/rackweave-scratch; echo 42 >result; nohup sleep 999 >log 2>&1 &")

        shrunk = ada.api.resize("big", lines(gpu=1))
        assert shrunk["rolled_back"]
        assert "/mnt/rackweave-scratch is in use by sleep" in shrunk["reason"]
        assert "sleep 999" in host.commands_of(account)

        let_the_lease_end()
        compose(ada, devices=with_drive)
        assert mount()["nodes"][0]["scratch_path"] == "/mnt/rackweave-scratch"
        assert ada.run(account, "cat /mnt/rackweave-scratch/result") == "42"

        # A kept drive is never formatted, even if nothing on it can be recognised.
        let_the_lease_end()
        image.write_bytes(raw := b"raw data" * 2**21)
        compose(ada, devices=with_drive)
        assert "was left alone" in mount()["nodes"][0]["scratch_problem"]
        assert image.read_bytes() == raw

        # A drive that nothing uses is unmounted for a resize.
        ada.api.resize("big", lines(gpu=1))
        image.write_bytes(bytes(len(raw)))  # The simulated erase does not reach this file.
        ada.api.resize("big", with_drive)
        assert finished(ada.rackweave("scratch", "big", "--unmount")) == "host-1: unmounted\n"
        assert mount()["nodes"][0]["scratch_path"]
        assert not ada.api.resize("big", lines(gpu=1))["rolled_back"]
        assert "rackweave-scratch" not in host.sh("cat /proc/mounts")
