"""A director's calls over HTTP. None is fabric-wide, so none can disturb other tenants."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from rackweave.common.director import DirectorState, Group, Machine, Refused, Unavailable
from rackweave.drivers.base import DriverContext
from rackweave.drivers.liqid import values
from rackweave.drivers.liqid.config import LiqidConfig
from rackweave.drivers.liqid.session import Forbidden, NotFound, Session, task_state
from rackweave.drivers.liqid.values import Item
from rackweave.drivers.polling import PollTimeout, poll

KINDS = {
    "compute": "compute",
    "gpu": "gpu",
    "target/ssd": "storage",
    "ethernet_link": "network",
    "infiniband_link": "network",
    "fibrechannel_link": "network",
    "fpga": "fpga",
    "mem": "memory",
}


def kind_of(status: Item) -> str | None:
    """The name of a device's kind in URL paths, or None if it cannot be composed, like a switch."""
    return KINDS.get(str(status.get("device_type")).lower())


class LiqidClient:
    """Call `survey` before any change: a request must repeat the whole objects that it names."""

    def __init__(self, config: LiqidConfig, context: DriverContext) -> None:
        self.session = Session(config, context)
        self._config = config
        self._context = context
        self.statuses: dict[str, Item] = {}
        self._online: set[str] = set()
        self._groups: dict[int, Item] = {}
        self._machines: dict[int, Item] = {}

    def survey(self) -> DirectorState:
        items = self.session.items
        self.statuses = {values.required_text(s, "name"): s for s in items("status") if kind_of(s)}
        self._online = _online(list(self.statuses.values()))
        self._groups = _by_id(items("group"), "grp_id")
        self._machines = _by_id(items("machine"), "mach_id")
        groups = {
            n: Group(id=n, name=values.required_text(g, "group_name"))
            for n, g in self._groups.items()
        }
        machines = {n: _machine(item) for n, item in self._machines.items()}
        if any(machine.group not in groups for machine in machines.values()):
            raise Unavailable("the director lists a machine without its group")
        # Directors differ on whether a group's list includes its machines' devices, so ask both.
        for group in groups.values():
            for held in items("predevice", grp_id=group.id):
                number = values.number(held.get("mach_id"))
                if number and number not in machines:
                    raise Unavailable(
                        f"the director has devices in machine {number}, but does not list it"
                    )
                holder = machines[number].devices if number else group.free
                holder.add(values.required_text(held, "name"))
        for machine in machines.values():
            for held in items("predevice", grp_id=machine.group, mach_id=machine.id):
                if values.number(held.get("mach_id")) == machine.id:
                    machine.devices.add(values.required_text(held, "name"))
            groups[machine.group].free -= machine.devices
        for group in groups.values():
            group.free &= self.statuses.keys()
        state = DirectorState(groups, machines)
        ungrouped = self.statuses.keys() - state.machine_by_device.keys()
        self._check_in_system_pool(ungrouped.difference(*(g.free for g in state.groups)))
        return state

    def _check_in_system_pool(self, names: set[str]) -> None:
        """A director that has just started may list no groups, so that all devices look free."""
        for kind in sorted({kind_of(self.statuses[name]) or "" for name in names} - {"memory"}):
            pool = {
                values.text(s.get("name"))
                for s in self.session.items(f"status/{kind}", filter="true")
            }
            for name in sorted(names - pool):
                if kind_of(self.statuses[name]) == kind:
                    raise Unavailable(f"the director has {name} in a group, but does not say which")

    def lists(self, device: str) -> bool:
        return device in self.statuses

    def is_drive(self, device: str) -> bool:
        return kind_of(self.statuses.get(device, {})) == "storage"

    def is_gpu(self, device: str) -> bool:
        return kind_of(self.statuses.get(device, {})) == "gpu"

    def create_group(self, name: str) -> Group:
        number = self._next_id("group", self._groups)
        body = {"grp_id": number, "group_name": name, "fabr_id": self._fabric_id, "pod_id": -1}
        number, made = self._create("group", "grp_id", body)
        self._groups[number] = made
        return Group(id=number, name=name)

    def edit_pool(self, group: int) -> None:
        self._pool("edit", group)

    def add_to_group(self, group: int, device: str) -> None:
        self._predevice("POST", group, device)

    def remove_from_group(self, group: int, device: str) -> None:
        self._predevice("DELETE", group, device)

    def finish_pool_edit(self, group: int) -> None:
        self._pool("done", group)

    def cancel_pool_edit(self, group: int) -> None:
        self._pool("cancel", group)

    def create_machine(self, group: int, name: str) -> Machine:
        number = self._next_id("machine", self._machines)
        body = {
            "mach_id": number,
            "mach_name": name,
            "comp_name": name,
            "grp_id": group,
            "fabr_id": self._fabric_id,
        }
        number, made = self._create("machine", "mach_id", body)
        self._machines[number] = made
        return Machine(id=number, name=name, group=group)

    def delete_machine(self, machine: int) -> None:
        self._reread(machine)
        self.session.change("DELETE", f"machine/{machine}")

    def edit_fabric(self, machine: int) -> None:
        self.session.change("POST", "fabric/edit", self._reread(machine))

    def connect(self, machine: int, device: str) -> None:
        self._relate("POST", machine, device)

    def disconnect(self, machine: int, device: str) -> None:
        self._relate("DELETE", machine, device)

    def reprogram(self, machine: int) -> None:
        self.session.change("POST", "fabric/reprogram", self._machines[machine])

    def cancel_fabric_edit(self, machine: int) -> None:
        self.session.change("POST", "fabric/edit/cancel", self._reread(machine))

    def set_p2p(self, machine: int, on: bool) -> None:
        body = {**self._reread(machine), "p2p": "on" if on else "off"}
        self.session.change("POST", "machine/p2p", body)
        if on and not _machine(self._reread(machine)).p2p:
            raise Unavailable("the director accepted peer-to-peer, but still shows it off")

    def set_power(self, machine: int, on: bool) -> None:
        group = values.required_number(self._reread(machine), "grp_id")
        self.session.change("PUT", f"power/{'start' if on else 'shutdown'}/{group}/{machine}")

    def is_off(self, compute: str) -> bool:
        return self._config.shows_power and compute not in self._online

    def wait_for_power(self, compute: str, on: bool) -> bool:
        config = self._config
        seconds = config.power_on_seconds if on else config.power_off_seconds
        if not config.shows_power:
            self._context.pause(seconds)
            return True

        def has_followed() -> bool:
            # A director that has just restarted may list nothing, which is no news of the host.
            if statuses := self.session.items("status"):
                self._online = _online(statuses)
            return self.is_off(compute) != on

        with suppress(PollTimeout):
            poll(
                self._context,
                has_followed,
                until=bool,
                seconds=seconds,
                awaited=compute,
                min_pause=lambda _: config.pace_seconds,
            )
        return self.is_off(compute) != on

    def can_switch(self, compute: str) -> bool:
        return compute in self.hosts_with_bmc()

    def hosts_with_bmc(self) -> set[str | None]:
        """Keep only the hosts' names from this reply, since it also has their BMCs' passwords."""
        try:
            listed = self.session.read("manager/network/ipmi/cpu")
        except (Refused, Forbidden):
            return set()
        known = (e for e in listed if isinstance(e, dict) and values.text(e.get("ip_address")))
        return {values.text(entry.get("cpu_name")) for entry in known}

    def begin_erase(self, device: str) -> None:
        self.session.change("PUT", f"device/0x{self._dev_id(device):08x}")

    def erase_state(self, device: str) -> str | None:
        """The state of the drive's latest erase, whoever began it. None if there is no record."""
        dev_id = self._dev_id(device)
        try:
            # The double slash is deliberate: the vendor's own client sends it.
            data = self.session.read(f"device/erase//0x{dev_id:08x}")
        except Refused:
            return None
        about = data[0].get("device_id") if data and isinstance(data[0], dict) else None
        if not data or values.hexadecimal(about) not in (None, dev_id):
            return None
        return task_state(data)

    def computes(self) -> set[str]:
        """The compute devices, one for each host."""
        return {name for name, status in self.statuses.items() if kind_of(status) == "compute"}

    def _dev_id(self, device: str) -> int:
        """Refuse an id that could mean another device, since an erase names nothing else."""
        found = values.hexadecimal(self._status(device).get("dev_id"))
        ids = [values.hexadecimal(status.get("dev_id")) for status in self.statuses.values()]
        if found is None or ids.count(found) > 1:
            raise Refused(f"the director's dev_id for {device} is not a unique hexadecimal id")
        return found

    @cached_property
    def _fabric_id(self) -> int:
        return self._value("fabric/id")

    @cached_property
    def _coordinates(self) -> Item | None:
        return next(iter(self.session.items("coordinates")), None)

    def _value(self, path: str) -> int:
        return values.required_number({path: next(iter(self.session.read(path)), None)}, path)

    def _next_id(self, path: str, in_use: Iterable[int]) -> int:
        try:
            return self._value(f"{path}/nextid")
        except NotFound:  # The vendor's SDK says that this call is due to be removed.
            return max(in_use, default=0) + 1

    def _create(self, path: str, key: str, body: Item) -> tuple[int, Item]:
        """Return the new object and its id, which may not be the one that we asked for."""
        try:
            made = self.session.change("POST", path, body)
        except Refused as error:
            if any(values.number(item.get(key)) == body[key] for item in self.session.items(path)):
                raise Unavailable(f"another client took {path} id {body[key]} first") from error
            raise
        item = made[0] if made and isinstance(made[0], dict) and key in made[0] else body
        return values.required_number(item, key), item

    def _reread(self, machine: int) -> Item:
        """Read a machine again. Ids are reused, so refuse one that has another name by now."""
        name = self._machines[machine].get("mach_name")
        item = _by_id(self.session.items("machine"), "mach_id").get(machine)
        if item is None or item.get("mach_name") != name:
            raise Refused(f"the machine {name} is gone from the director")
        self._machines[machine] = item
        return item

    def _status(self, device: str) -> Item:
        if device not in self.statuses:
            raise Refused(f"the director has no device {device}")
        return self.statuses[device]

    def _pool(self, verb: str, group: int) -> None:
        body = {"grp_id": group, "fabr_id": self._fabric_id, "coordinates": self._coordinates}
        self.session.change("POST", f"pool/{verb}", body)

    def _predevice(self, method: str, group: int, device: str) -> None:
        status = self._status(device)
        kind = "mem" if kind_of(status) == "memory" else kind_of(status)  # As the vendor's SDKs do.
        body = {"deviceStatus": status, "group": self._groups[group]}
        self.session.change(method, f"predevice/{kind}", body)

    def _relate(self, method: str, machine: int, device: str) -> None:
        status, target = self._status(device), self._machines[machine]
        group = self._groups[values.required_number(target, "grp_id")]
        body = {"groupDeviceRelator": {"deviceStatus": status, "group": group}, "machine": target}
        self.session.change(method, f"relate/{kind_of(status)}", body)


def _by_id(items: list[Item], key: str) -> dict[int, Item]:
    found = {values.required_number(item, key): item for item in items}
    if len(found) < len(items):
        raise Unavailable(f"the director lists one {key} twice")
    return found


def _online(statuses: list[Item]) -> set[str]:
    """No call gives a host's power. We take it for off if it is `offline`, or no longer listed."""
    return {values.required_text(s, "name") for s in statuses if "offline" not in values.states(s)}


def _machine(item: Item) -> Machine:
    return Machine(
        id=values.required_number(item, "mach_id"),
        name=values.required_text(item, "mach_name"),
        group=values.required_number(item, "grp_id"),
        p2p=str(item.get("p2p")).lower() in ("on", "true"),
    )
