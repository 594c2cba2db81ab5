"""How the drivers' CPU time grows with the size of a fabric: `python -m benchmarks.discovery`.

Each row does the same work on a fabric and on one ten times as large. The fabrics are simulated,
and the Liqid and Redfish ones are served on loopback. No database is used.
"""

import argparse
import json
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks.control_plane import pod
from rackweave.drivers import FabricDriver, HostChange
from rackweave.drivers.conformance import TestContext
from rackweave.drivers.liqid import LiqidDriver
from rackweave.drivers.mock import MockConfig, MockDriver
from rackweave.drivers.redfish import RedfishDriver
from rackweave.simulator.scenario import Scenario
from rackweave.simulator.wire.server import SimulatorServer

MAX_RATIO = 15
DEVICES_PER_HOST = 4


class Context(TestContext):
    def pause(self, seconds: float = 0) -> None:
        """Do not sleep: even a sleep of 0 s is a system call, which the server does not make."""


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def topology(hosts: int, devices: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "switches": [{"name": "tor"}],
        "hosts": [{"name": "host", "switch": "tor", "count": hosts}],
        "devices": devices,
    }


def pooled(counts: dict[str, int]) -> list[dict[str, Any]]:
    return [{"kind": k, "model": k, "switch": "tor", "count": n} for k, n in counts.items()]


def gpus_of(host: int) -> list[str]:
    return [f"gpu{host * DEVICES_PER_HOST + n}" for n in range(DEVICES_PER_HOST)]


def run_pass(config: MockConfig, context: Context, *batches: list[HostChange | str]) -> None:
    """Call the mock as one reconciler pass does. A step is a change, or a drive to erase."""

    def observe() -> None:
        driver.observe()
        if (state := driver.unsaved_state()) is not None:
            context.remember(state)

    with closing(MockDriver(config, context)) as driver:
        observe()
        for batch in batches:
            for step in batch:
                if isinstance(step, HostChange):
                    driver.apply(step)
                else:
                    driver.erase(step)
            observe()


def compose_and_release(config: MockConfig, devices: dict[str, list[str]]) -> Callable[[], None]:
    """Return a function that attaches `devices` to their hosts, releases all and erases drives."""
    context = Context()
    attach = [HostChange(host=h, attach=tuple(d), p2p=bool(d)) for h, d in devices.items()]
    release = [HostChange(host=h, detach=tuple(d), release=True) for h, d in devices.items()]
    drives = [name for names in devices.values() for name in names if name.startswith("nvme")]

    def cycle() -> None:
        run_pass(config, context, [*attach])
        run_pass(config, context, [*release], [*drives])

    return cycle


def mock_cycle(hosts: int, built_in: bool) -> float:
    if built_in:
        entries = [{"kind": "gpu", "model": "gpu", "host": "host", "count": DEVICES_PER_HOST}]
    else:
        entries = pooled({"gpu": hosts * DEVICES_PER_HOST, "nvme": hosts})
    devices = {f"host-{n + 1}": [] if built_in else [*gpus_of(n), f"nvme{n}"] for n in range(hosts)}
    config = MockConfig.model_validate({"topology": topology(hosts, entries)})
    return cpu_seconds(compose_and_release(config, devices))


def pod_cycle(repeats: int = 300) -> float:
    """The mock's share of one cycle of `benchmarks.control_plane`."""
    config = MockConfig.model_validate({"topology": topology(pod.HOSTS, pooled(pod.DEVICES))})
    wanted = [f"{kind}{n}" for kind, count in pod.WANTED.items() for n in range(count)]
    cycle = compose_and_release(config, {"host-1": wanted})
    return sorted(cpu_seconds(cycle) for _ in range(repeats))[repeats // 2]


def discovery(kind: type[FabricDriver[Any]], server: HTTPServer) -> float:
    """The CPU time of one observation, for the driver and the server together."""
    config = kind.config_model.model_validate({"url": f"http://127.0.0.1:{server.server_port}"})
    threading.Thread(target=server.serve_forever, args=(0.1,)).start()
    try:
        with closing(kind(config, Context())) as driver:
            return cpu_seconds(driver.observe)
    finally:
        server.shutdown()
        server.server_close()


def liqid_discovery(hosts: int) -> float:
    """Every host has a machine, and the simulator has a state file."""
    machines = {f"host-{n + 1}": gpus_of(n) for n in range(hosts)}
    hardware = topology(hosts, pooled({"gpu": hosts * DEVICES_PER_HOST}))
    scenario = Scenario.model_validate({"topology": hardware, "foreign_machines": machines})
    with tempfile.TemporaryDirectory() as folder:
        server = SimulatorServer(scenario, ("127.0.0.1", 0), state=Path(folder, "state.json"))
        return discovery(LiqidDriver, server)


def redfish_documents(hosts: int, style: str) -> dict[str, Any]:
    """A Redfish service's resources by path, with every host in a zone or system of its own."""
    documents: dict[str, Any] = {}

    def add(path: str, **body: Any) -> dict[str, str]:
        documents[f"/redfish/v1/{path}".rstrip("/")] = body
        return {"@odata.id": f"/redfish/v1/{path}"}

    members, machines = [], []
    for n in range(hosts):
        gpus = {name: add(f"Parts/{name}", ProcessorType="GPU") for name in gpus_of(n)}
        if style == "zones":
            own = [add(f"Pool/host{n}", ConnectedEntities=[{"EntityRole": "Initiator"}])]
            own += [add(f"Pool/{g}", ConnectedEntities=[{"EntityLink": gpus[g]}]) for g in gpus]
        else:
            own = [add(f"Pool/host{n}", ResourceBlockType=["Compute"])]
            own += [add(f"Pool/{g}", Processors=[gpus[g]]) for g in gpus]
        members += own
        key = "Endpoints" if style == "zones" else "ResourceBlocks"
        machines.append(add(f"Machines/{n}", Links={key: own}))
    pool, machine_list = add("Pool", Members=members), add("Machines", Members=machines)
    if style == "zones":
        fabric = add("Fabrics/1", Endpoints=pool, Zones=machine_list)
        add("", Fabrics=add("Fabrics", Members=[fabric]))
    else:
        add("", Systems=machine_list, CompositionService=add("Composition", ResourceBlocks=pool))
    return documents


def redfish_discovery(hosts: int, style: str) -> float:
    documents = redfish_documents(hosts, style)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            content = json.dumps(documents[self.path]).encode()
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    return discovery(RedfishDriver, ThreadingHTTPServer(("127.0.0.1", 0), Handler))


ROWS: dict[str, Callable[[int], float]] = {
    "mock, built-in GPUs: compose and release every host": partial(mock_cycle, built_in=True),
    "mock, pooled devices: compose, release and erase": partial(mock_cycle, built_in=False),
    "liqid: discovery": liqid_discovery,
    "redfish zones: discovery": partial(redfish_discovery, style="zones"),
    "redfish blocks: discovery": partial(redfish_discovery, style="blocks"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=50, help="of the smaller fabric")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    parser.add_argument("--only", default="", help="the rows that start with this")
    options = parser.parse_args()
    sizes = (options.hosts, options.hosts * 10)
    print(f"mock: one cycle on the control plane's pod takes {pod_cycle() * 1000:.2f} ms of CPU")
    print(f"{DEVICES_PER_HOST} GPUs for each host; the ratio must be at most {MAX_RATIO}")
    print(f"{'':52}{sizes[0]:>6} hosts{sizes[1]:>6} hosts  ratio")
    ratios = []
    for name, measure in ROWS.items():
        if name.startswith(options.only):
            small, large = (min(measure(n) for _ in range(options.repeats)) for n in sizes)
            ratios.append(large / small)
            print(f"{name:52}{small:10.4f} s{large:10.4f} s{ratios[-1]:7.1f}", flush=True)
    return int(any(ratio > MAX_RATIO for ratio in ratios))


if __name__ == "__main__":
    sys.exit(main())
