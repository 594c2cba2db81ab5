"""Builds the JSON objects of Liqid's REST API, with the same loose types as a real director."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rackweave.common.director import Group, Machine, Refused
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.simulator.director import compute_device
from rackweave.simulator.scenario import Scenario
from rackweave.simulator.topology import DeviceEntry, serial

Item = dict[str, Any]

FABRIC_ID = 1
COORDINATES = {"rack": 0, "shelf": 0, "node": 0}
NONE = "n/a"
_INFO_FIELDS = (
    *("vendor", "model", "part_num", "serial_num", "fw_rev", "pci_vendor", "pci_device"),
    *("busgen", "buswidth", "udesc", "dram_size", "capacity", "link_speed", "core_cnt"),
)


@dataclass(frozen=True)
class KindNames:
    """The names of one kind of device. The API uses a different one in each place."""

    path: str
    info: str
    status_type: str
    device_type: str
    dev_type: str
    counter: str


COMPUTE = KindNames("compute", "cpu", "ComputeDeviceStatus", "compute", "comp", "comp_cnt")
KIND_NAMES = {
    DeviceKind.GPU: KindNames("gpu", "gpu", "GpuDeviceStatus", "gpu", "gpu", "gpu_cnt"),
    DeviceKind.NVME: KindNames(
        "storage", "ssd", "SsdDeviceStatus", "target/SSD", "targ", "targ_cnt"
    ),
    DeviceKind.NIC: KindNames(
        "network", "link", "LinkDeviceStatus", "ethernet_link", "link", "link_cnt"
    ),
    DeviceKind.FPGA: KindNames("fpga", "fpga", "FpgaDeviceStatus", "fpga", "fpga", "fpga_cnt"),
    DeviceKind.MEMORY: KindNames("memory", "mem", "MemoryDeviceStatus", "mem", "mem", "mem_cnt"),
}


def hexadecimal(number: int) -> str:
    return f"0x{number:08x}"


@dataclass(frozen=True)
class WireDevice:
    key: str
    """Its name in the simulated director."""
    name: str
    kind: KindNames
    index: int
    switch: int
    entry: DeviceEntry | None

    @property
    def dev_id(self) -> str:
        return hexadecimal([COMPUTE, *KIND_NAMES.values()].index(self.kind) + 1 << 16 | self.index)

    def ids(self) -> Item:
        return {"name": self.name, "dev_id": self.dev_id, "fabr_gid": self.dev_id}


class Catalogue:
    """The devices of a scenario, and the JSON that describes them."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        topology = scenario.topology
        self._gids = {switch.name: number + 1 for number, switch in enumerate(topology.switches)}
        devices = [
            WireDevice(
                compute_device(host.name), f"pcpu{n}", COMPUTE, n, self._gids[host.switch], None
            )
            for n, host in enumerate(topology.named_hosts)
        ] + [
            WireDevice(
                name,
                name,
                KIND_NAMES[e.kind],
                int(name.removeprefix(e.kind)),
                self._gids[e.switch],
                e,
            )
            for name, e in topology.named_devices.items()
            if e.switch is not None
        ]
        self.devices = {device.key: device for device in devices}
        self._positions = {device.key: position for position, device in enumerate(devices)}
        self._by_name = {device.name: device for device in devices}
        self._by_dev_id = {device.dev_id: device for device in devices}
        self._failed = set(scenario.failed_devices)

    def find(self, name: Any = None, dev_id: Any = None) -> WireDevice:
        by_dev_id = self._by_dev_id.get("0x" + str(dev_id).lower().removeprefix("0x"))
        if device := by_dev_id if name is None else self._by_name.get(str(name)):
            return device
        raise Refused(f"there is no device {name or dev_id}")

    def in_order(self, keys: Iterable[str]) -> list[WireDevice]:
        """The devices with these keys, in the order of the topology file."""
        position = self._positions.__getitem__
        return [self.devices[key] for key in sorted(self.devices.keys() & keys, key=position)]

    def status(self, device: WireDevice, is_off: bool = False) -> Item:
        entry, failed = device.entry, is_off or device.name in self._failed
        status = {
            **device.ids(),
            "type": device.kind.status_type,
            "device_type": device.kind.device_type,
            "device_state": "inactive | offline" if failed else "active | online",
            "swit_gid": hexadecimal(device.switch),
            "port_gid": device.dev_id,
            "vid": "0x0000",
            "did": "0x0000",
            "flags": "0x0000000000000000",
            "fabr_id": FABRIC_ID,
            "index": device.index,
            "lanes": entry.lanes if entry else 16,
            "pod_id": -1,
            "location": COORDINATES,
            "owner": COORDINATES,
            "fabric_type": f"gen{entry.link_generation if entry else 4}",
            "conn_type": NONE,
        }
        if entry and entry.kind is DeviceKind.NVME:
            status["capacity(MB)"] = round((entry.capacity_gib or 0) * 2**30 / 10**6)
        if self._scenario.bare_ids:
            for key in ("dev_id", "fabr_gid", "swit_gid", "port_gid", "vid", "did"):
                status[key] = str(status[key]).removeprefix("0x")
        return status

    def info(self, device: WireDevice) -> Item:
        info = {**dict.fromkeys(_INFO_FIELDS, NONE), **device.ids()}
        if entry := device.entry:
            info |= {
                "model": entry.model,
                "serial_num": serial("simulator", device.name, entry),
                "busgen": f"gen{entry.link_generation}",
                "buswidth": f"x{entry.lanes}",
                "dram_size": f"{entry.memory_gib:g}GB" if entry.memory_gib else NONE,
                "capacity": f"{entry.capacity_gib:g}GB" if entry.capacity_gib else NONE,
            }
        return {**info, "device_type": device.kind.device_type}

    def machine(self, machine: Machine) -> Item:
        devices = self.in_order(machine.devices)
        return {
            "mach_id": machine.id,
            "mach_name": machine.name,
            "grp_id": machine.group,
            "fabr_id": FABRIC_ID,
            "comp_name": next((d.name for d in devices if d.kind is COMPUTE), NONE),
            "p2p": "on" if machine.p2p else "off",
            "fabr_gid": hexadecimal(machine.id),
            "mtime": 0,
            "connection_history": [
                {
                    "name": d.name,
                    "dev_type": d.kind.dev_type,
                    "atime": 0,
                    "dtime": 0,
                    "free": False,
                }
                for d in devices
            ],
        }

    def predevice(self, device: WireDevice, group: Group, machine: Machine | None) -> Item:
        return {
            "name": device.name,
            "fabr_gid": device.dev_id,
            "grp_id": group.id,
            "gname": group.name,
            "mach_id": str(machine.id) if machine else NONE,
            "mname": machine.name if machine else NONE,
            "index": str(device.index),
            "dev_type": device.kind.dev_type,
        }

    def topology(self) -> list[Item]:
        counters = dict.fromkeys(("errs", "bad_tlp", "bad_dllp", "rcv_errs"), 0)
        return [
            {
                "id": self._gids[switch.name],
                "parentId": self._gids.get(switch.parent or "", 0),
                "name": switch.name,
                "deviceType": "plx",
                "hardwareComponent": {
                    "type": "SWITCH",
                    "device_state": "OK",
                    "swit_gid": hexadecimal(self._gids[switch.name]),
                    "lanes": 16,
                    "ports": [],
                    **counters,
                },
            }
            for switch in self._scenario.topology.switches
        ]


def bmc_settings(host: WireDevice) -> Item:
    return {
        "cpu_name": host.name,
        "type": "ManageableCpuIpmiNetworkConfig",
        "ip_address": f"{host.name}-bmc.invalid",
        "port": 623,
        "credentials": {"principal": "admin", "password": "simulated-bmc-password"},
    }


def group(found: Group) -> Item:
    return {"grp_id": found.id, "group_name": found.name, "fabr_id": FABRIC_ID, "pod_id": -1}
