"""The shipped units, unchanged, under systemd on a real kernel, as docs/guides/installing.md sets
up.
"""

import compileall
import json

import pytest

from tests.support import guest as qemu
from tests.support import wheels

pytestmark = [pytest.mark.thorough, pytest.mark.timeout(1800)]

URL = "http://127.0.0.1:8700"
BACKUPS = "/var/lib/rackweave-backups"
# The guest's root is read-only, and the units' sandboxes would hide a folder under /tmp or /home.
WRITABLE_MACHINE = """
modprobe overlay; mkdir /run/etc /run/etc-work
mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/etc-work none /etc
mount -t tmpfs -o mode=755 none /opt; mkdir /opt/rackweave /opt/packages
mount --bind {installed} /opt/rackweave; mount --bind {packages} /opt/packages
mount -t tmpfs none /tmp; mount -t tmpfs -o mode=755 none /var; mkdir -m 1777 /var/tmp
mount -t tmpfs -o mode=700 none /root
rm -rf /etc/systemd/system/*; echo 0123456789abcdef0123456789abcdef > /etc/machine-id
echo host-1.example.org > /etc/hostname; unset PYTHONPATH
"""
SERVER = """
useradd --system --home-dir /var/lib/rackweave --shell /usr/sbin/nologin rackweave
cd /opt/rackweave/share/rackweave
cp rackweave.service rackweave-backup.service rackweave-backup.timer /etc/systemd/system/
systemctl enable --now rackweave rackweave-backup.timer
until [ -s /var/lib/rackweave/url ]; do systemctl is-active -q rackweave || break; sleep 1; done
"""


def installed(folder):
    """The wheel, as if pip had put it in /opt/rackweave."""
    site = wheels.empty_environment(venv := folder / "venv")
    wheels.install(venv, "--no-deps", "--no-compile", wheels.build(folder / "dist"))
    for package in ("rackweave", "rackweave_migrations"):
        compileall.compile_dir(site / package, quiet=1)
    (site / "lent.pth").write_text("/opt/packages\nimport gc; gc.set_threshold(50_000)\n")
    program = venv / "bin/rackweave"
    program.write_text(program.read_text().replace(str(venv), "/opt/rackweave"))
    return venv


def script(guest, text):
    return guest.run(" && ".join(text.strip().splitlines()))


def test_a_server_runs_a_host_joins_it_and_a_timer_backs_it_up(tmp_path):
    venv = installed(tmp_path)
    with qemu.running(tmp_path, None) as guest:
        script(guest, WRITABLE_MACHINE.format(installed=venv, packages=wheels.PACKAGES))
        guest.start_systemd()
        guest.run("export PATH=/opt/rackweave/bin:$PATH SYSTEMD_PAGER= SYSTEMD_COLORS=0")
        try:
            script(guest, SERVER)
            join(guest)
            back_up(guest)
        finally:
            guest.run("journalctl --no-pager --lines=60")  # Shown if the test failed.


def join(guest):
    admin = "RACKWEAVE_DATA_DIR=/var/lib/rackweave rackweave"
    guest.run(f"{admin} fabric add pod --driver mock --topology orange-pod")
    assert guest.run("ps -o user:20= -p $(systemctl show -P MainPID rackweave)") == "rackweave"

    guest.run("mkdir '/mnt/my scratch'")
    joining = f"rackweave join {URL} --set 'scratch_dirs=/mnt/my scratch'"
    said = guest.run(f"{admin} enrolment create --fabric pod | {joining}")
    assert "the agent of host-1 in pod is online" in said
    assert guest.run("stat -c '%a %U' /etc/rackweave/agent.env") == "600 root"
    assert guest.run("systemctl is-enabled rackweave-agent") == "enabled"
    agent = guest.run("systemctl show -P MainPID rackweave-agent")
    guest.run(f"grep -qzx 'RACKWEAVE_SCRATCH_DIRS=/mnt/my scratch' /proc/{agent}/environ")
    guest.run("! journalctl | grep -E 'rwe?_[A-Za-z0-9_-]{43}'")

    assert json.loads(guest.run(f"{joining} --json </dev/null | cat"))["changed"] is False
    assert guest.run("systemctl show -P MainPID rackweave-agent") == agent


def back_up(guest):
    guest.run(f"install -d -o rackweave {BACKUPS}")
    guest.run(
        f"for day in $(seq 10 23); do touch {BACKUPS}/rackweave-200001${{day}}T030000Z.gz; done"
    )
    guest.run("date -s 'tomorrow 04:00'")
    ended = "systemctl show -P ExecMainExitTimestamp rackweave-backup.service"
    guest.run(f'until [ -n "$({ended})" ]; do sleep 1; done')

    assert guest.run("systemctl show -P Result rackweave-backup.service") == "success"
    kept = guest.run(f"ls -1 {BACKUPS} | cat").split()
    assert (len(kept), kept[0]) == (14, "rackweave-20000111T030000Z.gz")
    assert guest.run(f"stat -c '%a %U' {BACKUPS}/{kept[-1]}") == "600 rackweave"
    guest.run(f"zgrep -q host-1-agent {BACKUPS}/{kept[-1]}")
