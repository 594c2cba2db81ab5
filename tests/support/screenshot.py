"""Run as a module, it takes the manual's picture of the console again."""

import tempfile

from tests.conftest import serving
from tests.support.api import lines
from tests.support.chromium import chromium
from tests.support.processes import ROOT

WIDTHS = {"jbog-1": 32, "jbog-2": 16, "io-1": 32}
GPUS = {"kind": "gpu", "model": "A100-PCIE-40GB", "memory_gib": 40, "count": 8}
DRIVES = {"kind": "nvme", "model": "NVMe-8TB", "capacity_gib": 7451, "count": 8}
TOPOLOGY = {
    "switches": [
        {"name": "tor"},
        *({"name": name, "parent": "tor", "uplink_gbytes_per_s": w} for name, w in WIDTHS.items()),
    ],
    "hosts": [{"name": "host", "count": 4, "switch": "tor"}],
    "devices": [
        GPUS | {"switch": "jbog-1"},
        GPUS | {"switch": "jbog-2"},
        DRIVES | {"switch": "io-1"},
    ],
}


def main():
    with tempfile.TemporaryDirectory() as folder, serving(data_dir=folder) as api:
        api.add_fabric(topology=TOPOLOGY)
        api.as_member("vision").compose("vit-large", lines(gpu=10, nvme=2))
        api.as_member("speech").compose("asr", lines(gpu=3, nvme=1))
        api.configure(failed_devices=["gpu15"])
        with chromium(api.url, viewport={"width": 1400, "height": 732}) as page:
            page.goto("/?composition=vit-large")
            page.get_by_label("Token").fill(api.token)
            page.keyboard.press("Enter")
            page.wait_for_url("**/?composition=*")
            page.screenshot(path=ROOT / "docs/console.png")


if __name__ == "__main__":
    main()
