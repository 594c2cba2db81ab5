"""The CPU time of everyday `rackweave` commands, as a ratio to `python -c "import httpx"`.

Run it with `python -m benchmarks.startup`. It starts a server on loopback, whose own CPU time is
not counted. The commands take turns, so that a change in the machine's load affects them all.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
from collections import defaultdict

from rackweave.cli import sandbox

BASELINE = 'python -c "import httpx"'
# httpcore imports trio if that is installed, which it is only for the tests' Selenium.
COMMAND = "import sys; sys.modules['trio'] = None; from rackweave.cli.main import main; main()"
LINES = ("--help", "compose big --gpus 4", "list", "show big", "device list", "release big")


def cpu_seconds(arguments: list[str], env: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, *arguments],
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    commands = {BASELINE: ["-c", "import httpx"]}
    commands |= {f"rackweave {line}": ["-c", COMMAND, *line.split()] for line in LINES}
    samples = defaultdict(list)
    with sandbox.running(agents=0) as server:
        env = os.environ | {"RACKWEAVE_URL": server.remote.url, "RACKWEAVE_TOKEN": server.token}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        for _ in range(rounds + 1):
            for name, arguments in commands.items():
                samples[name].append(cpu_seconds(arguments, env))
    # The first round only fills the bytecode cache.
    medians = {name: statistics.median(seconds[1:]) for name, seconds in samples.items()}
    for name, seconds in medians.items():
        print(f"{name:32} {seconds * 1000:6.0f} ms of CPU {seconds / medians[BASELINE]:6.2f} times")


if __name__ == "__main__":
    main()
