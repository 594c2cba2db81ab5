"""`demo` and `sandbox`."""

import shlex
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from rackweave.cli import output, sandbox
from rackweave.cli.commands.compositions import following as composing
from rackweave.cli.commands.inventory.fabrics import driver_config
from rackweave.cli.commands.jobs import benchmarks
from rackweave.cli.commands.simulator.director import Topology
from rackweave.cli.options import AsJson, Port
from rackweave.cli.output.compositions import print_composition
from rackweave.cli.output.jobs import print_benchmark
from rackweave.cli.sandbox import sample_images
from rackweave.common.environment import DEFAULT_PORT
from rackweave.experiments import suites

_ORANGE_NODE = {
    "name": "orange",
    "host": sandbox.HOST,
    "devices": [{"kind": "gpu", "count": 16}, {"kind": "nvme", "count": 2}],
    "p2p": True,
}
# Small and uncompiled even on a GPU, so that the demo is short and needs little memory.
_TRAINING = {
    "composition": "orange",
    "workload": "resnet50",
    "preset": "small",
    "processes": 1,
    "fast": False,
}


def demo(as_json: AsJson = False) -> None:
    output.note("== Starting a throw-away service and agent, with a simulated fabric")
    with sandbox.running() as box:
        remote = box.remote
        output.note("== Composing 16 GPUs and 2 drives onto one host")
        node = composing.follow(remote, remote.call("POST", "compositions", body=_ORANGE_NODE))
        composing.require_ready(node)
        if not as_json:
            print_composition(node)
            output.note("A host cannot check simulated devices. On a real fabric, its agent does.")

        output.note("== Training a small ResNet")
        run = benchmarks.follow(
            remote, remote.call("POST", "benchmarks", body=_TRAINING), output.note
        )
        benchmarks.require_success(run)
        if not as_json:
            print_benchmark(run)

        output.note("== Releasing")
        composing.follow(remote, remote.call("DELETE", "compositions", node["id"]))
        counts = list(remote.items("capacity"))
        free, total = (sum(count[field] for count in counts) for field in ("free", "total"))
        output.note(f"{free} of {total} devices are free again")
    if as_json:
        output.print_json({"composition": node, "benchmark": run})


def run_sandbox(
    port: Port = DEFAULT_PORT,
    data_root: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="[PROJECT=]FOLDER",
            help="A folder under which a project's jobs may read data. "
            "With no project, it is for `default`.",
        ),
    ] = None,
    topology: Topology = sandbox.TOPOLOGY,
) -> None:
    hardware = driver_config(topology, None)["topology"]
    with suppress(KeyboardInterrupt), sandbox.running(port, data_root or [], hardware, 2) as box:
        images = sample_images.write(box.data_root / "images")
        volume = box.share(images)
        data = f"--volume {volume}" if volume else f"--images {shlex.quote(str(images))}"
        hosts = " and ".join(map(box.describe_agent, box.hosts))
        suite = topology if topology in suites.bundled() else sandbox.TOPOLOGY
        output.say(
            f"The fabric '{sandbox.FABRIC}' is simulated. Agents run on {hosts}.\n"
            f"The console is at {box.remote.url}. Sign in with this token:\n\n  {box.token}\n\n"
            "Or use the CLI from another terminal:\n\n"
            f"  export RACKWEAVE_URL={box.remote.url} RACKWEAVE_TOKEN={box.token}\n"
            "  rackweave capacity\n"
            "  rackweave run --output out YOUR_SCRIPT.py\n"
            f"  rackweave sweep run --suite {suite} {data}\n\n"
            "Ctrl-C stops the sandbox and deletes all that is in it."
        )
        while True:
            box.check_running("serve")
            for host in box.restart_agents():
                output.note(f"An agent ended, and runs again on {box.describe_agent(host)}.")
            time.sleep(0.5)
