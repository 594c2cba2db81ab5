import os
import subprocess
import sys

import psutil
import pytest

from rackweave.common.supervisor import SupervisedProcess
from tests.support.api import eventually
from tests.support.processes import living

# Leaves behind a grandchild in a session of its own, and prints its id once it is set up.
ORPHAN = """
import os, signal, sys, time
ready, tell = os.pipe()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        if "stubborn" in sys.argv:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.write(tell, str(os.getpid()).encode())
        time.sleep(600)
    os._exit(0)
print(os.read(ready, 20).decode(), flush=True)
time.sleep(600) if "stubborn" in sys.argv else sys.exit(3)
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="adopting orphans needs Linux")


@pytest.mark.system
def test_stopping_ends_an_orphan_that_ignores_sigterm(tmp_path):
    supervised = SupervisedProcess(
        [sys.executable, "-c", ORPHAN, "stubborn"], os.environ, tmp_path, subprocess.PIPE
    )
    orphan = psutil.Process(int(supervised.process.stdout.readline()))

    supervised.stop()

    assert living([orphan]) == []


def test_a_command_that_exits_leaves_nothing_and_keeps_its_status(tmp_path):
    supervised = SupervisedProcess(
        [sys.executable, "-c", ORPHAN], os.environ, tmp_path, subprocess.PIPE
    )
    orphan = int(supervised.process.stdout.readline())

    assert supervised.process.wait() == 3
    assert not psutil.pid_exists(orphan)


def test_a_supervisor_that_is_killed_leaves_nothing_either(tmp_path):
    supervised = SupervisedProcess(
        [sys.executable, "-c", ORPHAN, "stubborn"], os.environ, tmp_path, subprocess.PIPE
    )
    orphan = psutil.Process(int(supervised.process.stdout.readline()))
    assert not supervised.ended_within(0)

    supervised.process.kill()
    supervised.stop()

    assert eventually(lambda: not living([orphan]))
