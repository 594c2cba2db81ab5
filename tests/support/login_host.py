"""A host with a real sshd, made of private mount, process and IPC namespaces.

Its accounts, /etc, /var, /tmp and processes are its own, so an agent in it cannot change this
machine or signal anything outside it. It shares only the loopback network.
"""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from tests.support.api import eventually
from tests.support.processes import ROOT, environment, free_port

# The files of deploy/logins/ are installed as docs/guides/logins.md says.
_BOOT = r"""
set -e
mount -n -t tmpfs -o mode=755 run /run
for tree in etc var; do
    mkdir -p /run/$tree/up /run/$tree/work
    mount -t overlay -o lowerdir=/$tree,upperdir=/run/$tree/up,workdir=/run/$tree/work none /$tree
done
mkdir /run/outer /run/sshd
mount --bind /tmp /run/outer
for folder in /tmp /var/tmp /dev/shm; do mount -t tmpfs none $folder; done
for folder in "$@"; do
    case $folder in /tmp/*)
        mkdir -p "$folder"
        mount --bind "/run/outer/${folder#/tmp/}" "$folder"
    esac
done
umount /run/outer
for folder in /mnt /usr/local/sbin; do mount -t tmpfs -o mode=755 none $folder; done
[ ! -d /dev/mqueue ] || mount -t mqueue none /dev/mqueue
mount -t devpts -o newinstance,gid=5,mode=620,ptmxmode=666 none /dev/pts
sed -i 's#:/root:#:/mnt/root:#' /etc/passwd
mkdir /mnt/root

rm -f /etc/ssh/ssh_host_* /etc/ssh/sshd_config.d/*
ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key
cat >/etc/ssh/sshd_config <<END
Include /etc/ssh/sshd_config.d/*.conf
ListenAddress 127.0.0.1:$PORT
HostKey /etc/ssh/ssh_host_ed25519_key
KbdInteractiveAuthentication no
PasswordAuthentication no
UsePAM yes
Subsystem sftp internal-sftp
END
install -m 755 "$DEPLOY/rackweave-login-gate" /usr/local/sbin/
install -m 644 "$DEPLOY/sshd.conf" /etc/ssh/sshd_config.d/rackweave.conf
/usr/sbin/sshd -E "$1/sshd.log"
until [ -s /run/sshd.pid ]; do sleep 0.02; done
echo ready
cat >/dev/null  # When this pipe closes, the first process ends, and the kernel ends all the others.
"""


class LoginHost:
    def __init__(self, pid, port, folder):
        self.port, self._folder = port, folder
        self._enter = ["nsenter", f"--target={pid}", "--mount", "--pid", "--ipc"]
        self.started = []

    def start(self, *command, env=None, stdin=subprocess.DEVNULL):
        """Start a command in the host. Its `output()` is all that it has printed so far."""
        log = self._folder / f"in-host-{len(self.started)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                [*self._enter, *map(str, command)], env=env, stdin=stdin, stdout=file, stderr=file
            )
        process.output = lambda: log.read_text(errors="replace")
        self.started.append(process)
        return process

    def sh(self, script):
        """Run a script as the host's root. It must succeed."""
        process = self.start("sh", "-ec", script)
        assert process.wait() == 0, process.output()
        return process.output().strip()

    def commands_of(self, account):
        """The command lines of an account's processes, given its name or its user id."""
        return self.sh(f"ps -o args= -U {account} || true").splitlines()

    def rackweave(self, api, *arguments, home="/mnt/root", stdin=subprocess.DEVNULL):
        env = environment(url=api.url, token=api.token, login_grace_seconds=1) | {"HOME": home}
        for name in ("SSH_AUTH_SOCK", "XDG_CACHE_HOME"):
            env.pop(name, None)
        return self.start(sys.executable, "-m", "rackweave", *arguments, env=env, stdin=stdin)

    def kill(self, started):
        """Kill what `start` started, which is the one child of its nsenter."""
        (child,) = psutil.Process(started.pid).children()
        child.kill()
        started.wait()


class Laptop:
    """A person with a key pair in their own ~/.ssh."""

    def __init__(self, host, api, name):
        self._host, self.api, self.home = host, api, f"/mnt/laptops/{name}"
        self.key = f"{self.home}/.ssh/id_ed25519"
        self.public_key = host.sh(
            f"mkdir -p {self.home}/.ssh; ssh-keygen -q -t ed25519 -N '' -C laptop -f {self.key}; "
            f"cat {self.key}.pub"
        )

    def add_key(self):
        self.api.post("users/me/ssh-keys", {"public_key": self.public_key})
        return self

    def rackweave(self, *arguments, **options):
        return self._host.rackweave(self.api, *arguments, home=self.home, **options)

    def account(self, composition="big"):
        """Their account on the node, once the host has admitted them."""
        path = f"compositions/{composition}/logins"
        return eventually(lambda: self.api.get(path, wait=20)["nodes"][0]["account"])

    def ssh(self, account, command="true", *flags, stdin=subprocess.DEVNULL):
        """Start plain ssh, which asks nothing of the server."""
        options = ("BatchMode=yes", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null")
        options = [f"-o{each}" for each in (*options, "IdentitiesOnly=yes", "LogLevel=INFO")]
        target = ("-p", self._host.port, "-i", self.key, "-l", account, "127.0.0.1")
        return self._host.start("ssh", *options, *flags, *target, command, stdin=stdin)

    def run(self, account, command):
        process = self.ssh(account, command, "-q")
        assert process.wait() == 0, process.output()
        return process.output().strip()

    def gets_in(self, account):
        return self.ssh(account).wait() == 0

    def open_session(self, account):
        """A session on a terminal, which stays open until something ends it."""
        session = self.ssh(account, "echo logged-in; exec sleep 1000", "-tt", stdin=subprocess.PIPE)
        eventually(lambda: "logged-in" in session.output())
        return session


@contextmanager
def running(folder):
    if os.geteuid() != 0 or not all(map(shutil.which, ("sshd", "ssh", "unshare", "useradd"))):
        pytest.skip("needs root, and OpenSSH's server and client")
    port = free_port()
    unshare = ["unshare", "--mount", "--pid", "--ipc", "--fork", "--kill-child", "--mount-proc"]
    with subprocess.Popen(
        [*unshare, "sh", "-c", _BOOT, "boot", folder, ROOT, sys.prefix, sys.base_prefix],
        env=os.environ | {"PORT": str(port), "DEPLOY": str(ROOT / "deploy/logins")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as first:
        assert first.stdout.readline() == "ready\n"
        host = LoginHost(psutil.Process(first.pid).children()[0].pid, port, folder)
        try:
            yield host
        finally:
            first.stdin.close()
            for process in host.started:
                process.communicate()
                print(process.args[5:], process.output(), sep="\n")  # Shown if the test failed.
            print((folder / "sshd.log").read_text())
