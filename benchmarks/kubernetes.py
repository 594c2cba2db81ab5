"""How long a pod that asks for 16 GPUs takes to be bound to a node that has none.

Run it with `python -m benchmarks.kubernetes`. It needs what tests/kubernetes does. The fabric is
the mock, whose reprogram takes no time, so this measures only the controller and the two control
planes. The controller has its default settings, but for a shorter idle time.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from tests.support import kubernetes
from tests.support.api import eventually
from tests.support.kubelets import Kubelets
from tests.support.kubernetes_site import Site
from tests.support.processes import Processes

GPUS = 16


def seconds_until_bound(site: Site, name: str, kind: str) -> float:
    site.kubelets.add(name, "host-1", kind)
    began = time.perf_counter()
    if kind == "dra":
        site.submit_claim(name, {"exactly": kubernetes.gpu_request(GPUS)})
    else:
        site.submit(name, GPUS)
    site.bound(name)
    seconds = time.perf_counter() - began
    site.finish(name)
    eventually(site.is_at_rest)
    site.kube.call("DELETE", f"{kubernetes.NODES}/{name}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds, samples = parser.parse_args().rounds, defaultdict(list)
    with tempfile.TemporaryDirectory() as name, kubernetes.control_plane(Path(name)) as kube:
        processes = Processes(Path(name))
        try:
            _, api = processes.server(data_dir=Path(name, "data"))
            api.add_fabric()
            kube.call("POST", f"{kubernetes.DRA}/deviceclasses", kubernetes.device_class())
            with Kubelets(kube, api) as kubelets:
                site = Site(kube, kube.install_chart(), api, kubelets, processes)
                site.start_controller(defaults={"idle": "1s"})
                seconds_until_bound(site, "warm-up", "direct")
                for index in range(rounds):
                    for kind in ("direct", "dra"):
                        samples[kind].append(seconds_until_bound(site, f"{kind}-{index}", kind))
        finally:
            processes.end_all(show_logs=False)
    for kind, title in (("direct", "nvidia.com/gpu"), ("dra", "a DRA claim")):
        median, longest = statistics.median(samples[kind]), max(samples[kind])
        print(f"{title:16} median {median:.2f} s, longest {longest:.2f} s")
    print(f"load average {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
