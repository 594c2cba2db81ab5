"""A user's job on a real kernel under systemd, with the agent's own unit."""

import sys

import httpx
import pytest

from tests.conftest import serving
from tests.jobs import images
from tests.jobs.scripts import Script
from tests.support import guest as qemu
from tests.support.api import eventually, lines
from tests.support.processes import ROOT, STARTUP

pytestmark = [pytest.mark.system, pytest.mark.timeout(1200)]

PATIENCE = 400
# Everything here is open to all users, so only the confinement can keep a job from it.
# The two device files lead to the serial port and the kernel's log, which any guest has.
SET_UP = """
mkdir -p /mnt/ours/inner /mnt/theirs /mnt/scratch /dev/infiniband
echo ours > /mnt/ours/data; echo theirs > /mnt/theirs/data; echo left > /dev/shm/left
chmod -R a+rwX /mnt/ours /mnt/theirs /mnt/scratch
mknod -m 666 /dev/nvidia0 c 4 64; mknod -m 666 /dev/infiniband/uverbs0 c 1 11
"""
# `tail` keeps a line in memory until it ends, and this one never does.
USES_UP_MEMORY = """
    echo "account $(id -u) in $(cut -d: -f3 /proc/self/cgroup) has" $(ls /dev/nv* /dev/inf*/* 2>&-)
    until [ -e /mnt/ours/go ]; do sleep 0.2; done
    exec tail /dev/zero
"""
LOOKS_AROUND = """
    can() { if eval "$2" >/dev/null 2>&1; then echo "can $1"; fi; }
    can 'read its data' 'cat /mnt/ours/data'
    can 'use its network card' 'echo > /dev/infiniband/uverbs0'
    can 'write its own files' 'touch here ~/there /tmp/x /dev/shm/x $RACKWEAVE_OUTPUT/saved'
    can 'change its data' 'touch /mnt/ours/inner/new'
    can 'read other data' 'cat /mnt/theirs/data'
    can 'see scratch space' 'ls /mnt/scratch'
    can 'see shared memory' 'ls /dev/shm/left'
    can 'see a GPU that it lacks' 'ls /dev/nvidia0'
    can 'read the settings' 'cat /run/agent.env'
    can 'find the token' 'cat /proc/*/environ | grep -a RACKWEAVE_TOKE[N]'
    can 'see the agent' 'cat /proc/*/cmdline | tr "\\\\0" " " | grep "rackweave agen[t]"'
    can 'reach systemd' 'ls /run/systemd'
    can 'leave its cgroup' 'echo $$ > /sys/fs/cgroup/cgroup.procs'
    can 'use a capability' 'grep -E "^Cap(Prm|Eff|Amb).*[1-9]" /proc/self/status'
    can 'gain privileges' 'grep "NoNewPrivs.0" /proc/self/status'
    setsid sleep 12345 &
    echo "account $(id -u)"
    wait
"""


def start_agent(guest, api):
    settings = {
        "PYTHONPATH": STARTUP,
        "PATH": f"/usr/sbin:/usr/bin:{images.apptainer().parent}",
        "TMPDIR": "/run",
        "RACKWEAVE_URL": f"http://{qemu.SERVICE}:8700",
        "RACKWEAVE_TOKEN": api.as_agent().token,
        "RACKWEAVE_ALLOW_JOBS": "true",
        "RACKWEAVE_DATA_ROOTS": "/mnt/ours:speech=/mnt/theirs",
        "RACKWEAVE_SCRATCH_DIRS": "/mnt/scratch",
        "RACKWEAVE_DATA_DIR": "/mnt/agent",
        "RACKWEAVE_CACHE_DIR": "/mnt/cache",
    }
    guest.run(f"printf '%s\\n' {' '.join(f'{k}={v}' for k, v in settings.items())} >/run/agent.env")
    edits = (
        f"s#/opt/rackweave/bin/rackweave#{sys.executable} -m rackweave#; s#/etc/rackweave#/run#; "
        "s#^Wants=.*#DefaultDependencies=no#; s#^RestartSec.*#StandardOutput=file:/dev/console#"
    )
    unit = "rackweave-agent.service"
    guest.run(f"sed '{edits}' {ROOT}/deploy/{unit} > {qemu.UNITS}/{unit}; systemctl start {unit}")
    eventually(lambda: (api.get("hosts/host-1")["agent"] or {}).get("allows_jobs"), PATIENCE, 0.2)


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """The tests share one boot, and the last of them kills the agent."""
    tmp_path = tmp_path_factory.mktemp("guest")
    image = images.as_sif(images.with_a_shell(tmp_path / "root"), tmp_path / "shell.sif")
    with (
        serving(
            data_dir=tmp_path / "data", retry_seconds=0.2, agent_timeout_seconds=PATIENCE
        ) as api,
        qemu.running(tmp_path, httpx.URL(api.url).port) as guest,
    ):
        api.add_fabric()
        guest.run("modprobe -a fuse overlay; chmod 666 /dev/fuse")
        guest.start_systemd()
        guest.run("; ".join(SET_UP.strip().splitlines()))
        start_agent(guest, api)
        api.compose(devices=lines(nvme=1), host="host-1")
        guest.run(f"cp {image} /mnt/ours")
        yield api, guest


@pytest.mark.thorough
def test_a_job_in_an_image_is_in_its_cgroup_and_is_ended_by_its_memory_limit(host):
    api, guest = host
    job = Script(api, {"job.sh": USES_UP_MEMORY}, image="/mnt/ours/shell.sif")
    job.await_line("account ", PATIENCE)
    _, account, _, scope, _, *devices = job.log()[-1].split()
    assert (int(account) >= 2_010_000_000, devices) == (True, ["/dev/infiniband/uverbs0"])

    # In so small a guest, the agent takes more than the tenth that the usual limit leaves.
    guest.run(f"systemctl set-property --runtime {scope.rpartition('/')[2]} MemoryMax=200M")
    guest.run("touch /mnt/ours/go")

    ended = job.ended(PATIENCE)
    assert (ended["state"], ended["exit_status"]) == ("failed", 137), ended["reason"]
    assert "ran out of memory" in ended["reason"]
    assert f"oom_memcg={scope}" in guest.run("busybox dmesg | grep oom_memcg")


def test_a_job_reaches_only_what_is_its_own_and_ends_with_its_agent(host):
    api, guest = host
    job = Script(api, {"look.sh": LOOKS_AROUND})
    job.await_line("account ", PATIENCE)

    assert [line for line in job.log() if line.startswith("can ")] == [
        "can read its data",
        "can use its network card",
        "can write its own files",
    ]
    (account,) = (line for line in job.log() if line.startswith("account "))
    assert int(account.split()[1]) >= 2_010_000_000
    scope = guest.run("cut -d: -f3 /proc/$(pgrep -fx 'sleep 12345')/cgroup")
    assert scope.endswith(".scope")
    assert int(guest.run(f"cat /sys/fs/cgroup{scope}/memory.max")) < 0.9 * 2**30
    # Not even root can open another device from within that cgroup.
    joins = f"echo $$ > /sys/fs/cgroup{scope}/cgroup.procs"
    assert "not permitted" in guest.run(f"! sh -c '{joins}; echo > /dev/nvidia0' 2>&1")
    eventually(lambda: job.outputs() == {"saved": ""}, PATIENCE, 0.2)

    guest.run("systemctl kill --signal=KILL rackweave-agent")
    guest.run(f"while [ -d /sys/fs/cgroup{scope} ]; do sleep 0.2; done; ! pgrep -x sleep")
