"""A folder laid out like a host's /sys and /proc, for the cases that QEMU cannot stage."""

import copy
import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial

from rackweave.agent.host.detaching.bus import Bus
from rackweave.agent.host.discovery.cards import Scanner
from rackweave.agent.host.health import nvml_samples
from rackweave.agent.host.manager import HostManager
from rackweave.domain.hosts.host_checks import ExpectedDevice, HostOrders, HostTask
from tests.support.fake_programs import FakePrograms
from tests.support.fake_samples import FakeSamples

LINK = {
    "current_link_width": 16,
    "max_link_width": 16,
    "current_link_speed": "16.0 GT/s PCIe",
    "max_link_speed": "16.0 GT/s PCIe",
}
BAR = "0x0000100000000000 0x0000103fffffffff 0x000000000014220c\n"
CLASSES = {"gpu": "0x030200", "nvme": "0x010802", "nic": "0x020000", "memory": "0x050210"}
GPU_SETTINGS = {
    "mig": [0, 0],
    "ecc": [1, 1],
    "default_ecc": 1,
    "compute_mode": 0,
    "power_limit_mw": 300_000,
    "default_power_limit_mw": 300_000,
    "max_clock_mhz": 1410,
    "persistent": 0,
}


def expected(name, **fields):
    """A device whose serial is its name, as `FakeHost.add` makes it."""
    usual = {"kind": name.rstrip("0123456789"), "serial": name, "identities": [], "leaving": False}
    return ExpectedDevice(id=name, name=name, **usual | fields)


def write(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(f"{content}\n")


def acs(control):
    """Configuration space in which ACS is the second extended capability."""
    config = bytearray(4096)
    config[0x100:0x104] = (0x0001 | 0x150 << 20).to_bytes(4, "little")
    config[0x150:0x158] = (0x000D).to_bytes(4, "little") + bytes([0x1F, 0, control, 0])
    return bytes(config)


class FakeHost(Bus):
    """It is also the bus: after each real write it does what the kernel would."""

    def __init__(self, root):
        super().__init__(root, seconds=5)
        self.root = root
        self.switch = root / "sys/devices/pci0000:00/0000:00:01.0/0000:01:00.0"
        self.places = {}
        self.spoil = {}
        self.removed = set()
        self._plugged = {}
        self.nvml = {}
        """What NVML says of each GPU, by address."""
        self.nvml_loads = True
        self.programs = FakePrograms(self)
        self.samples = FakeSamples(self)
        for bridge in (self.switch, self.switch.parent):
            write(bridge, **LINK)
            (bridge / "config").write_bytes(acs(0))
        write(root / "sys/bus/pci/devices")
        write(root / "proc/net", route="", ipv6_route="")
        self.process(1, "init")
        self.restart_agent()

    def restart_agent(self, **options):
        self.scanner = Scanner(self.root, self._ask_nvml, nvml_seconds=0)
        options = {"appear_seconds": 0.12, "is_root": True, "run": self.programs} | options
        options["read_samples"] = partial(nvml_samples.ask, self.samples)
        self.manager = HostManager(self.scanner, self, **options)

    def _ask_nvml(self):
        shown = {a: facts for a, facts in self.nvml.items() if a not in self.programs.drained}
        return copy.deepcopy(shown) if self.nvml_loads else None

    def answer(self, action, *devices, baseline=(), p2p=False, release=False):
        known = None if baseline is None else list(baseline)
        task = HostTask(
            id="t", action=action, devices=devices, baseline=known, p2p=p2p, release=release
        )
        return self.manager.carry_out(task)

    def finding(self, action, device, **options):
        (found,) = self.answer(action, device, **options).findings
        return found

    def reported(self, name):
        devices = self.manager.report("i").devices
        return next(device for device in devices if device.address == self.places[name].name)

    def settings(self, gpu):
        return self.nvml[self.places[gpu].name]

    def add(self, name):
        return self.plug(name, name)

    def plug(self, name, serial):
        """Bus numbers count down, so that their order is not the fabric's."""
        self._plugged[name] = serial
        kind, number = name.rstrip("0123456789"), 200 - len(self.places)
        card = self.places.setdefault(name, self.switch / f"0000:{number:02x}:00.0")
        number = int(card.name[5:7], 16)
        write(
            card, **LINK, **{"class": CLASSES[kind]}, vendor="0x10de", resource=BAR * 3, remove=""
        )
        (card / "driver").symlink_to(f"../../drivers/{kind}")
        (self.root / "sys/bus/pci/devices" / card.name).symlink_to(card)
        if kind == "gpu":
            facts = f"GPU UUID: \t GPU-{name}\nDevice Minor: \t {number}"
            write(self.root / "proc/driver/nvidia/gpus" / card.name, information=facts)
            write(self.root / "dev", **{f"nvidia{number}": ""})
            identity = {"uuid": f"GPU-{name}", "model": "A100", "serial": serial}
            self.nvml[card.name] = identity | copy.deepcopy(GPU_SETTINGS)
        elif kind == "nvme":
            write(card / f"nvme/nvme{number}", serial=f"{serial}     ", state="live")
            write(card / f"nvme/nvme{number}/nvme7c{number}n1")
            write(self.root / "sys/class/block/nvme7n1/nvme7n1p1", dev="259:1")
        elif kind == "nic":
            write(card / "net/fabric0", address=serial)
        self.spoil.get(name, lambda card: None)(card)
        return card

    def add_built_in_drive(self, data):
        """The drive nvme99, whose one namespace is a file."""
        (controller,) = self.add("nvme99").glob("nvme/*")
        shutil.rmtree(next(controller.glob("nvme7*")))
        write(controller / "nvme9n1", size=len(data) // 512)
        write(self.root / "sys/class/block/nvme9n1", dev="259:9")
        write(self.root / "dev")
        (self.root / "dev/nvme9n1").write_bytes(data)
        return self.root / "dev/nvme9n1"

    def add_empty_ports(self, iommu, acs_controls):
        ports = [self.switch / f"0000:02:0{n}.0" for n in range(len(acs_controls))]
        for bridge in (self.switch.parent, self.switch, *ports):
            write(bridge, **{"class": "0x060400"}, vendor="0x1000", device="0xc010")
            write(bridge / "iommu_group", type=iommu)
            (self.root / "sys/bus/pci/devices" / bridge.name).symlink_to(bridge)
        for port, control in zip(ports, acs_controls, strict=True):
            (port / "config").write_bytes(acs(control))

    def unplug(self, name):
        card = self.places[name]
        (self.root / "sys/bus/pci/devices" / card.name).unlink(missing_ok=True)
        shutil.rmtree(card, ignore_errors=True)
        self.nvml.pop(card.name, None)
        self.programs.drained.discard(card.name)

    def process(self, pid, name, opens=None, mountinfo="", namespace=1):
        folder = self.root / f"proc/{pid}"
        shutil.rmtree(folder, ignore_errors=True)
        write(folder, comm=name, mountinfo=mountinfo)
        for link, target in (("ns/mnt", f"mnt:[{namespace}]"), ("fd/3", opens or "/dev/null")):
            (folder / link).parent.mkdir()
            (folder / link).symlink_to(target)

    def device_file(self, gpu):
        return f"/dev/nvidia{int(self.places[gpu].name[5:7], 16)}"

    @contextmanager
    def removal_hanging(self, name):
        remove = self.places[name] / "remove"
        remove.unlink()
        os.mkfifo(remove)
        self._seconds = 0.2
        try:
            yield
        finally:
            self._seconds = 5
            reader = os.open(remove, os.O_RDWR)
            remove.unlink()
            for child in list(self._children):
                child.wait()
            os.close(reader)

    def _write(self, path):
        for name, card in self.places.items():
            if path == card / "remove" and name.startswith("gpu"):
                assert not self.programs.holds(card.name), f"removing {name} hangs the host"
        super()._write(path)
        for name, card in list(self.places.items()):
            if path == card / "remove":
                self.unplug(name)
                self.removed.add(name)
            elif path.name == "rescan" and name in self.removed & self._plugged.keys():
                self.removed.remove(name)
                self.plug(name, self._plugged[name])

    def follow(self, attached):
        """Hot-plug: have what the fabric has attached, given as serials by name."""
        for name in attached.keys() - self._plugged.keys():
            self.removed.discard(name)
            self.plug(name, attached[name])
        for name in [n for n in self._plugged if n not in attached and not n.endswith("99")]:
            assert name in self.removed or self.may_be_surprised, f"{name} was pulled while in use"
            del self._plugged[name]
            self.unplug(name)

    may_be_surprised = False

    @contextmanager
    def agent(self, api, attached, instance="first"):
        """Run the agent's host loop, in a form that a test can stop."""
        stop, failures, watched = threading.Event(), [], []

        def exchange(answer, wait):
            self.follow(attached())
            body = self.manager.report(instance, watched).model_dump() | {"answer": answer}
            orders = HostOrders(**api.post("agent/host", body, wait=wait))
            task, watched[:] = orders.task, orders.watch
            self.follow(attached())
            return task and self.manager.carry_out(task).model_dump()

        def converse(answer):
            try:
                while not stop.is_set():
                    answer = exchange(answer, wait=0.1)
            except Exception as error:
                failures.append(error)

        thread = threading.Thread(target=converse, args=(exchange(None, wait=0),))
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            assert failures == []
