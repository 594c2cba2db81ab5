"""How long the planner takes: `python -m benchmarks.planner`.

It times the planner alone, from values to an answer, with no database: on fabrics of 512 devices,
on the pod of the control plane's benchmark, and for 50 and 512 nodes.
"""

import argparse
import gc
import platform
import random
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from benchmarks.control_plane import pod
from rackweave.domain.compositions.shapes import Affinity
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement import (
    DeviceCandidate,
    DeviceLine,
    HostCandidate,
    Need,
    NoFit,
    Pool,
    Switch,
    place,
)

GPU, NVME, NIC = DeviceKind.GPU, DeviceKind.NVME, DeviceKind.NIC
TARGET_MS = 5
_MODELS = {"A100": 40, "H100": 80, "L40S": 48, "V100": 16}


class _Builder:
    def __init__(self) -> None:
        self.switches = [Switch("root")]
        self.hosts: list[HostCandidate] = []
        self.devices: list[DeviceCandidate] = []

    def switch(self, parent: str, width: float = 32) -> str:
        self.switches.append(Switch(f"s{len(self.switches)}", parent, width))
        return self.switches[-1].name

    def host(self, switch: str) -> str:
        n = len(self.hosts)
        self.hosts.append(HostCandidate(f"h{n}", f"h{n}", 24, (), "net", f"e{n // 16}", 2, switch))
        return f"h{n}"

    def add(self, place: str, kind: DeviceKind, count: int, model: str = "A100") -> None:
        """Add devices to a switch, or build them into a host. `place` names either."""
        built_in = place.startswith("h")
        for n in range(len(self.devices), len(self.devices) + count):
            self.devices.append(
                DeviceCandidate(
                    f"d{n}",
                    f"d{n}",
                    kind,
                    model if kind is GPU else kind.value,
                    None if built_in else place,
                    _MODELS[model] if kind is GPU else None,
                    hosts=frozenset([place]) if built_in else None,
                    built_in=built_in,
                )
            )


def _flat(fabric: _Builder, models: int = 1) -> None:
    for n in range(56):
        fabric.add(fabric.switch("root"), GPU, 8, list(_MODELS)[n % models])
    for _ in range(4):
        io = fabric.switch("root")
        fabric.add(io, NVME, 10)
        fabric.add(io, NIC, 6)
    for _ in range(64):
        fabric.host("root")


def _leaves(fabric: _Builder, inside: bool = False) -> None:
    for n in range(8):
        leaf = fabric.switch("root", 64)
        for box in range(8):
            chassis = fabric.switch(leaf, 16 if (n + box) % 5 == 0 else 32)
            counts = (5, 2, 1) if inside else (8, 0, 0) if box else (0, 5, 3)
            for kind, count in zip((GPU, NVME, NIC), counts, strict=True):
                fabric.add(chassis, kind, count)
            fabric.host(leaf)


def _servers(fabric: _Builder) -> None:
    for _ in range(64):
        host = fabric.host("root")
        fabric.add(host, GPU, 4)
        fabric.add(host, NVME, 1)
    for _ in range(20):
        fabric.add(fabric.switch("root"), GPU, 8)
    fabric.add(io := fabric.switch("root"), NVME, 16)
    fabric.add(io, NIC, 16)


LAYOUTS: dict[str, Callable[[_Builder], None]] = {
    "flat": _flat,
    "four models": lambda fabric: _flat(fabric, models=4),
    "two levels": _leaves,
    "mixed chassis": lambda fabric: _leaves(fabric, inside=True),
    "built-in": _servers,
}
_IO = DeviceLine(NVME, 2), DeviceLine(NIC, 1)
REQUESTS = {
    "1 GPU": Need((DeviceLine(GPU, 1),)),
    "4 GPUs, 2 drives, a NIC": Need((DeviceLine(GPU, 4), *_IO)),
    "8 GPUs, one chassis preferred": Need((DeviceLine(GPU, 8),), same_chassis=Affinity.PREFERRED),
    "16 GPUs, 2 drives, a NIC": Need((DeviceLine(GPU, 16), *_IO)),
    "12 GPUs in two overlapping lines": Need(
        (DeviceLine(GPU, 8), DeviceLine(GPU, 4, min_memory_gib=40))
    ),
    "4 nodes of 4 GPUs and a NIC": Need((DeviceLine(GPU, 4), DeviceLine(NIC, 1)), 4),
    "8 nodes of 8 GPUs": Need((DeviceLine(GPU, 8),), 8),
    "refused: 12 GPUs in one chassis": Need((DeviceLine(GPU, 12),), same_chassis=Affinity.REQUIRED),
    "refused: 64 nodes of 16 GPUs": Need((DeviceLine(GPU, 16),), 64),
}


def pools(seeds: int) -> Iterator[tuple[str, Pool]]:
    """Each layout with everything free, and then with a random 20% to 80% of it taken."""
    for name, lay_out in LAYOUTS.items():
        lay_out(fabric := _Builder())
        assert len(fabric.devices) == 512
        whole = Pool(fabric.hosts, fabric.devices, fabric.switches, name)
        yield f"{name}, empty", whole
        for seed in range(seeds):
            rng, taken = random.Random(seed), 0.2 + 0.6 * seed / max(seeds - 1, 1)
            hosts = [host for host in whole.hosts if rng.random() > taken / 2]
            devices = [device for device in whole.devices if rng.random() > taken]
            yield f"{name}, {taken:.0%} taken", replace(whole, hosts=hosts, devices=devices)


def _for_nodes(nodes: int, gpus: int, built_in: bool, hosts_per_leaf: int = 0) -> Pool:
    """A fabric with room for a fifth more than so many nodes."""
    fabric, leaf = _Builder(), "root"
    for n in range(nodes * 6 // 5):
        if hosts_per_leaf and n % hosts_per_leaf == 0:
            leaf = fabric.switch("root", 64)
        host = fabric.host(leaf)
        if built_in:
            fabric.add(host, GPU, gpus)
        elif n % (8 // gpus) == 0:
            fabric.add(fabric.switch(leaf), GPU, 8)
    return Pool(fabric.hosts, fabric.devices, fabric.switches)


GROWTH = {
    "2 built-in GPUs, as on Graham": (2, True, 0),
    "4 built-in GPUs, as on Cedar": (4, True, 0),
    "4 pooled GPUs, flat": (4, False, 0),
    "4 pooled GPUs, two levels": (4, False, 8),
}


def _compose_in_pod() -> object:
    """The call that every compose makes, including building its arguments."""
    kinds = [DeviceKind(kind) for kind in pod.DEVICES]
    devices = [
        DeviceCandidate(f"{kind}{n}", f"{kind}{n}", kind, "model", "tor")
        for kind in kinds
        for n in range(pod.DEVICES[kind])
    ]
    hosts = [HostCandidate(f"h{n}", f"h{n}", switch="tor") for n in range(pod.HOSTS)]
    need = Need(tuple(DeviceLine(kind, pod.WANTED[kind]) for kind in kinds))
    return place(need, Pool(hosts, devices, [Switch("tor")]))


def _explain(need: Need, pool: Pool) -> object:
    found = place(need, pool)
    return (found.shortfalls, found.nearest) if isinstance(found, NoFit) else None


def _milliseconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def _row(name: str, times: dict[str, float], cut_short: int | str) -> None:
    worst = max(times, key=times.__getitem__)
    quick = f"{sum(ms < TARGET_MS for ms in times.values())} of {len(times)}"
    median = statistics.median(times.values())
    print(f"| {name} | {median:.1f} | {times[worst]:.1f} | {quick} | {cut_short} | {worst} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=7, help="fragmented states of each layout")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    cases = list(pools(options.seeds))
    gc.freeze()
    print(f"Python {platform.python_version()}, {len(cases)} fabrics, CPU time in ms\n")
    print(f"| Request | Median | Worst | Under {TARGET_MS} ms | Cut short | Worst case |")
    print("| --- | --- | --- | --- | --- | --- |")
    explained = {}
    for name, need in REQUESTS.items():
        times, cut_short = {}, 0
        for case, pool in cases:
            times[case] = _milliseconds(partial(place, need, pool), options.repeats)
            found = place(need, pool)
            cut_short += found.cut_short
            if isinstance(found, NoFit):
                work = partial(_explain, need, pool)
                explained[f"{case}; {name}"] = _milliseconds(work, options.repeats)
        _row(name, times, cut_short)
    _row("every refusal above, with its causes and the nearest request", explained, "")
    print(
        f"\nOne node from a pod, with building the pool: {_milliseconds(_compose_in_pod, 501):.2f}"
    )
    print("\n| Each node has | 50 nodes | 512 nodes | Ratio | Cut short |")
    print("| --- | --- | --- | --- | --- |")
    for name, (gpus, built_in, leaf) in GROWTH.items():
        small, large = (
            partial(place, Need((DeviceLine(GPU, gpus),), n), _for_nodes(n, gpus, built_in, leaf))
            for n in (50, 512)
        )
        few, many = (_milliseconds(work, options.repeats) for work in (small, large))
        print(f"| {name} | {few:.1f} | {many:.1f} | {many / few:.1f} | {large().cut_short} |")


if __name__ == "__main__":
    main()
