"""Run as a module, it takes the manual's pictures of the console again."""

import tempfile
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from tests.conftest import serving
from tests.support.api import lines
from tests.support.chromium import chromium
from tests.support.processes import ROOT

ZONE = ZoneInfo("Europe/Berlin")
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


def plan_a_week(api):
    def at(days, hour):
        day = datetime.now(ZONE).date() + timedelta(days=days)
        return datetime.combine(day, time(hour), ZONE).isoformat()

    api.post("compositions/vit-large/renew", {"lease_seconds": 60 * 3600})
    ada = api.as_person("ada", "vision")
    ada.compose("course", lines(gpu=4), node_count=2, starts_at=at(5, 9), lease_seconds=3 * 3600)
    ada.compose("thesis", lines(gpu=2), starts_at=at(1, 8), lease_seconds=40 * 3600)
    for scope, note, start, end in (
        ({"switch": "jbog-2"}, "New power supplies", at(4, 8), at(4, 18)),
        ({"host": "host-2"}, "Firmware", at(3, 0), at(4, 12)),
    ):
        period = {"starts_at": start, "ends_at": end}
        api.post("maintenance-windows", {"fabric": "pod", "note": note, **scope, **period})


def main():
    with tempfile.TemporaryDirectory() as folder, serving(data_dir=folder) as api:
        api.add_fabric(topology=TOPOLOGY)
        api.as_member("vision").compose("vit-large", lines(gpu=10, nvme=2))
        api.as_member("speech").compose("asr", lines(gpu=3, nvme=1))
        api.configure(failed_devices=["gpu15"])
        with chromium(
            api.url, viewport={"width": 1400, "height": 892}, timezone_id=ZONE.key
        ) as page:
            page.goto("/?composition=vit-large")
            page.get_by_label("Token").fill(api.token)
            page.keyboard.press("Enter")
            page.wait_for_url("**/?composition=*")
            page.screenshot(path=ROOT / "docs/images/console.png")
            plan_a_week(api)
            page.goto("/timeline")
            page.screenshot(path=ROOT / "docs/images/timeline.png")


if __name__ == "__main__":
    main()
