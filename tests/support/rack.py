"""Guests with real agents, on a mock fabric. This is the cable: it plugs in what is attached."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx

from tests.support import guest as qemu
from tests.support.api import eventually
from tests.support.hardware import Hardware

PATIENCE = 400


def blank(path, mib):
    with path.open("wb") as image:
        image.truncate(mib * 2**20)
    return path


class Rack(ExitStack):
    def __init__(self, api, hardware, folder, images, options):
        super().__init__()
        self._api, self._hardware, self._folder = api, hardware, folder
        self._images, self._options = images, options
        self._switch = qemu.Switch()
        self._tokens = {host: api.as_agent(host).token for host in options}
        self._power = {host: self.enter_context(ExitStack()) for host in options}
        self._plugged, self._pulled = {}, set()
        self.guests = {}

    def boot(self, *hosts):
        """Cuts the power first, if they are running."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(self._boot, hosts))

    def _boot(self, host):
        self._power[host].close()
        ports = len(self._images)
        service = httpx.URL(self._api.url).port
        self.guests[host] = guest = self._power[host].enter_context(
            qemu.running(self._folder / host, service, ports, self._switch, int(host[-1]))
        )
        self._plugged[host] = set()
        self._follow_the_fabric(host, self._hardware)
        prepare, flags = self._options[host]
        settings = f"RACKWEAVE_URL=http://{qemu.SERVICE}:8700 RACKWEAVE_TOKEN={self._tokens[host]}"
        guest.run(f"{prepare} && ({settings} {sys.executable} -m rackweave agent {flags} &)")

    def pull(self, drive):
        self._pulled.add(drive)

    def _follow_the_fabric(self, host, hardware):
        guest, ports = self.guests[host], list(self._images)
        wanted = hardware.devices_on(host) - self._pulled
        for drive in self._plugged[host] - wanted:
            guest.pull_drive(ports.index(drive) + 1)
        for drive in wanted - self._plugged[host]:
            serial = self._api.get(f"devices/{drive}")["serial"]
            guest.plug_drive(ports.index(drive) + 1, self._images[drive], serial)
        self._plugged[host] = wanted

    def until(self, path, state=None, reason=""):
        seen = []

        def matching():
            wiring = self._hardware.wiring
            for host in self.guests:
                self._follow_the_fabric(host, Hardware(lambda: wiring))
            now = self._api.get(path)
            if (news := (now["state"], now["reason"] or "")) not in seen:
                seen.append(news)
                print(f"{time.strftime('%X')} {path}: {news}", flush=True)
            return state in (None, news[0]) and reason in news[1] and now

        return eventually(matching, PATIENCE, 0.5)
