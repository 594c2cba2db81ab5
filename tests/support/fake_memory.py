"""CXL cards in a `FakeHost`, and `cxl` and `daxctl` with the rules of the real ones."""

import json
import shutil

from rackweave.agent.host import programs
from tests.support.fake_host import write

MIB = 2**20
SIZE = 2 * MIB
"""Of each card. A memory block is half of that."""


class FakeMemory:
    """Card N, named `memoryN`, has the memdev memN, regionN, daxN.0 and NUMA node N + 1."""

    def __init__(self, host):
        self.host, self.root = host, host.root
        self.blocks = self.root / "sys/devices/system/memory"
        self.pinned = set()
        self.room = 2**40
        write(self.blocks, block_size_bytes=f"{MIB:x}", auto_online_blocks="online")
        write(self.root / "dev")
        self.set_available(kib=2**20)
        host.spoil |= {f"memory{n}": lambda card, n=n: self._appear(n, card) for n in range(100)}
        host.programs._cxl, host.programs._daxctl = self._cxl, self._daxctl
        host.restart_agent(run=self._run)

    def set_available(self, kib):
        write(self.root / "proc", meminfo=f"MemTotal: {2**21} kB\nMemAvailable: {kib} kB")

    def decoder(self, n):
        return self.root / f"sys/bus/cxl/devices/endpoint{n}/decoder{n}.0"

    def contents(self, n):
        return self.root / f"dev/dax{n}.0"

    def zones(self, n):
        """The zone of each of the card's blocks that is online."""
        online = (b for b in self._blocks(n) if b.exists() and "on" in (b / "state").read_text())
        return [(block / "valid_zones").read_text().strip() for block in online]

    @property
    def policy(self):
        return (self.blocks / "auto_online_blocks").read_text().strip()

    def _run(self, *command):
        is_real = command[0] == "sh" or command[0].startswith("/")
        return (programs.run if is_real else self.host.programs)(*command)

    def _appear(self, n, card):
        write(card / f"mem{n}", serial=hex(0xAB00 + n))
        write(card / f"mem{n}/ram", size=hex(SIZE))
        write(self.decoder(n), size=0, interleave_ways=1, locked=0)
        (link := self.decoder(n).parent / "uport").unlink(missing_ok=True)
        link.symlink_to(card / f"mem{n}")

    def _blocks(self, n):
        return [self.blocks / f"memory{2 * n + half}" for half in (0, 1)]

    def _dax(self, n):
        return self.root / f"sys/bus/dax/devices/dax{n}.0"

    def _cxl(self, verb, *arguments):
        if verb == "list":
            window = {"volatile_capable": True, "nr_targets": 1, "max_available_extent": self.room}
            return json.dumps([{"decoder": "decoder0.0", **window}])
        n = int(arguments[-1].removeprefix("mem").removeprefix("region"))
        if verb == "create-region":
            write(self.decoder(n), start=n * SIZE, size=SIZE, region=f"region{n}", mode="ram")
            write(self._dax(n), size=SIZE, mapping="")
            write(self._dax(n) / "mapping0", start=n * SIZE, end=(n + 1) * SIZE - 1)
            self.contents(n).write_bytes(b"x" * SIZE)
            self._add_to_kernel(n)
        else:
            assert (verb, self.zones(n)) == ("destroy-region", [])
            write(self.decoder(n), size=0, region="")
            shutil.rmtree(self._dax(n))
        return ""

    def _add_to_kernel(self, n):
        (self._dax(n) / "driver").symlink_to("kmem")
        for block in self._blocks(n):
            write(block, state=self.policy, valid_zones="Normal", **{f"node{n + 1}": ""})

    def _daxctl(self, verb, *arguments):
        n = int(arguments[-1][3:-2])
        if verb == "offline-memory":
            for block in self._blocks(n):
                write(block, state="offline")
                if n in self.pinned:
                    raise PermissionError("Device or resource busy")
        elif "--mode=devdax" in arguments:
            assert not self.zones(n)
            (self._dax(n) / "driver").unlink()
            for block in self._blocks(n):
                shutil.rmtree(block)
        else:
            if verb == "reconfigure-device":
                assert self.policy == "offline"
                self._add_to_kernel(n)
            for block in self._blocks(n):
                if "offline" in (block / "state").read_text():
                    write(block, state="online", valid_zones="Movable")
