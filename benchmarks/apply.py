"""What it costs the server to work out a rack file's steps: `python -m benchmarks.apply`.

Each case runs on SQLite and on one fabric of 1,800 devices, with a file at its limit of 200
compositions and with one a tenth as long. The figures are the server's CPU time.
"""

import asyncio
import os
import secrets
import sys
import tempfile
from contextlib import closing
from typing import Any

from benchmarks.control_plane import processes
from benchmarks.control_plane.client import Client
from rackweave.domain.apply.racks import MOST_COMPOSITIONS

_TOKEN = secrets.token_hex(24)
_SIZES = (MOST_COMPOSITIONS // 10, MOST_COMPOSITIONS)
_CHASSIS = [f"chassis-{n}" for n in range(100)]
_TOPOLOGY = {
    "switches": [{"name": "tor"}, *({"name": name, "parent": "tor"} for name in _CHASSIS)],
    "hosts": [{"name": f"host-{n}", "switch": "tor"} for n in range(MOST_COMPOSITIONS + 1)],
    "devices": [
        {"kind": kind, "model": kind.upper(), "switch": name, "count": count, **more}
        for name in _CHASSIS
        for kind, count, more in (("gpu", 14, {}), ("nic", 3, {}), ("nvme", 1, {"capacity_gib": 9}))
    ],
}


def _nodes(count: int, gpus: int = 4, **more: Any) -> list[dict[str, Any]]:
    devices = [{"kind": "gpu", "count": gpus}, {"kind": "nic", "count": 1}]
    return [{"name": f"node-{n}", "devices": devices, **more} for n in range(count)]


def _on_an_empty_fabric(count: int) -> dict[str, dict[str, Any]]:
    profiles = _nodes(count // 2)
    with_profiles = [{"name": f"node-{n}", "profile": f"node-{n // 2}"} for n in range(count)]
    return {
        "new, with half as many profiles": {"profiles": profiles, "compositions": with_profiles},
        "new, all with one volume": {"compositions": _nodes(count, volumes=[{"volume": "data"}])},
    }


def _once_composed(count: int) -> dict[str, dict[str, Any]]:
    moved = [node | {"host": f"host-{count - 1 - n}"} for n, node in enumerate(_nodes(count))]
    return {
        "unchanged": {"compositions": _nodes(count)},
        "all resized and renewed": {"compositions": _nodes(count, gpus=6, lease="1h")},
        "all moved to other hosts": {"compositions": moved},
    }


async def _measure(count: int) -> dict[str, float | str]:
    """The CPU seconds of each case, or the reason why it was refused."""
    port, costs = processes.free_port(), dict[str, float | str]()
    command = [sys.executable, "-m", "rackweave", "serve", "--port", str(port)]
    client = Client(port, {"Authorization": f"Bearer {_TOKEN}"})
    with tempfile.TemporaryDirectory() as folder, closing(client):
        env = {k: v for k, v in os.environ.items() if not k.startswith("RACKWEAVE_")}
        env |= {"RACKWEAVE_DATA_DIR": folder, "RACKWEAVE_ADMIN_TOKEN": _TOKEN}
        probe = processes.answers(port, "/readyz", {})
        async with processes.serving("Rackweave", command, probe, env=env) as server:

            async def post(path: str, body: dict[str, Any]) -> None:
                await client.call("POST", f"/v1/{path}", body, expect=(200, 201, 202))

            async def measure(cases: dict[str, dict[str, Any]]) -> None:
                for name, rack in cases.items():
                    before = processes.cpu_seconds(server)
                    reply = await client.call("POST", "/v1/differences", rack, expect=(200, 422))
                    seconds = processes.cpu_seconds(server) - before
                    costs[name] = seconds if reply.status == 200 else reply.json()["detail"]

            config = {"topology": _TOPOLOGY}
            await post("fabrics", {"name": "pod", "driver": "mock", "config": config})
            await post("volumes?wait=30", {"name": "data", "size_gib": 1})
            await post("differences", {"compositions": _nodes(1)})  # This warms the caches.
            await measure(_on_an_empty_fabric(count))
            for node in _nodes(count):
                await post("compositions", node)
            for node in _nodes(count):
                await client.call("GET", f"/v1/compositions/{node['name']}?wait=60")
            await measure(_once_composed(count))
    return costs


async def main() -> None:
    small, large = [await _measure(count) for count in _SIZES]
    print(f"| File | {_SIZES[0]} compositions | {_SIZES[1]} compositions | Ratio |")
    print("| --- | --- | --- | --- |")
    for name in small:
        few, many = small[name], large[name]
        if isinstance(few, str) or isinstance(many, str):
            print(f"| {name} | {few} | {many} | |")
        else:
            print(f"| {name} | {few:.2f} s | {many:.2f} s | {many / max(few, 0.01):.0f}x |")


if __name__ == "__main__":
    asyncio.run(main())
