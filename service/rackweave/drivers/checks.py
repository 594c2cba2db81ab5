"""The checks of the conformance suite. A driver's tests and a fabric's trial both run these.

A check uses only the parts that its rig offers. One that returns has put them back, unless it
took apart the rig's `other_host`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rackweave.drivers.base import HostChange
from rackweave.drivers.errors import ChangeRefused, StillWorking
from rackweave.drivers.rig import BaseRig, CheckFailed, NotTried, expect, need

_OTHERS = "a machine of someone else's, which a trial never touches"


@contextmanager
def _refused(otherwise: str) -> Iterator[None]:
    try:
        yield
    except ChangeRefused:
        return
    raise CheckFailed(otherwise)


def _need_moves(rig: BaseRig) -> None:
    can = rig.capabilities
    need(can.hot_plug or (can.power and rig.may_power_cycle), "a way to move devices that works")


def _attach_and_release(rig: BaseRig, power_cycle: bool) -> None:
    host, devices = rig.hosts[0], rig.devices

    rig.apply(host=host, attach=devices, power_cycle=power_cycle)

    seen = rig.observe()
    rig.expect_on(host, set(devices))
    is_foreign = any(d.foreign for d in seen.devices if d.ref in devices)
    is_foreign |= any(h.foreign for h in seen.hosts if h.ref == host)
    expect(not is_foreign, "the fabric shows our own machine as someone else's")
    rig.release(host, power_cycle=power_cycle)
    rig.expect_as_found()


def observing(rig: BaseRig) -> None:
    seen = rig.observe()
    hosts, switches = {h.ref for h in seen.hosts}, {s.name for s in seen.switches}

    rig.expect_as_found()
    for kind, parts in (("hosts", seen.hosts), ("devices", seen.devices)):
        expect(len({part.ref for part in parts}) == len(parts), f"two {kind} have one ref")
        expect(len({part.name for part in parts}) == len(parts), f"two {kind} have one name")
    attached_to = {d.attached_to for d in seen.devices}
    expect(attached_to <= {None, *hosts}, "a device is attached to a host that is not listed")
    above = {d.switch for d in seen.devices} | {s.parent for s in seen.switches}
    expect(above <= {None, *switches}, "something hangs from a switch that is not listed")


def hot_plugging(rig: BaseRig) -> None:
    need(rig.capabilities.hot_plug, "a host and a fabric that are said to hot-plug")
    _attach_and_release(rig, power_cycle=False)


def power_cycling(rig: BaseRig) -> None:
    need(rig.capabilities.power, "a driver that offers to switch power on this fabric")
    need(rig.may_power_cycle, "permission to switch the host off")
    _attach_and_release(rig, power_cycle=True)


def swapping(rig: BaseRig) -> None:
    _need_moves(rig)
    need(rig.devices[1:], "two devices")
    host, (first, *staying, last) = rig.hosts[0], rig.devices[:3]
    rig.apply(host=host, attach=(first, *staying))

    for _ in range(2):
        rig.apply(host=host, attach=(last,), detach=(first,))
        rig.expect_on(host, {*staying, last})
    rig.release(host)
    rig.expect_as_found()


def leaving_the_rest_alone(rig: BaseRig) -> None:
    _need_moves(rig)
    need(rig.devices[1:], "two devices")
    host, (first, second, *more) = rig.hosts[0], rig.devices
    others = {rig.other_host.ref: rig.on(rig.other_host.ref)} if rig.other_host else {}
    neighbours = dict(zip(rig.hosts[1:2], more, strict=False))
    rig.apply(host=host, attach=(first, second))
    for neighbour, device in neighbours.items():
        rig.apply(host=neighbour, attach=(device,))
        others[neighbour] = {device}

    rig.apply(host=host, detach=(first,), release=True)

    for each, devices in {host: {second}, **others}.items():
        rig.expect_on(each, devices)
    for each in (host, *neighbours):
        rig.release(each)
    rig.expect_as_found()


def refusing_a_taken_device(rig: BaseRig) -> None:
    if rig.other_host is None:
        raise NotTried(f"it needs {_OTHERS}")
    with _refused("a device that another host has was not refused"):
        rig.apply(host=rig.hosts[0], attach=(min(rig.on(rig.other_host.ref)),))

    rig.release(rig.hosts[0])
    rig.expect_as_found()


def releasing_nothing(rig: BaseRig) -> None:
    others = [rig.other_host.ref, "a host that is gone"] if rig.other_host else []
    for host in (rig.hosts[0], *others):
        rig.apply(host=host, release=True, power_cycle=False)

    rig.expect_as_found()


def adopting(rig: BaseRig) -> None:
    if (other := rig.other_host) is None:
        raise NotTried(f"it needs {_OTHERS}")
    host, before = other.ref, rig.on(other.ref)
    rig.adopt(other, True)
    is_foreign = any(d.foreign for d in rig.observe().devices if d.ref in before)
    expect(not is_foreign, "an adopted machine's devices are still foreign")

    rig.apply(host=host, detach=(min(before),))
    rig.expect_on(host, before - {min(before)})
    rig.release(host)

    rig.adopt(other, False)
    seen = rig.observe()
    is_taken = any(d.foreign or d.attached_to for d in seen.devices if d.ref in before)
    is_taken |= any(h.foreign for h in seen.hosts if h.ref == host)
    expect(not is_taken, "the parts of an adopted machine are not free after its release")


def being_cut_short(rig: BaseRig) -> None:
    need(rig.capabilities.hot_plug, "hot-plug, or it would restart the host many times")
    host, devices = rig.hosts[0], rig.devices[:2]
    for turn, pauses in enumerate(rig.cut_points):
        finished = rig.cut_short(HostChange(host=host, attach=devices), pauses)
        if pauses == 0:
            expect(not finished, "the driver must call pause() before it changes anything")
            rig.expect_as_found()
        if turn % 2:
            rig.apply(host=host, attach=tuple(sorted(set(devices) - rig.on(host))))
            rig.expect_on(host, set(devices))
        rig.release(host)
        rig.expect_as_found()
        if finished:
            return
    raise CheckFailed("the change never ends")


def peer_to_peer(rig: BaseRig) -> None:
    need(rig.capabilities.p2p, "a driver that offers peer-to-peer on this fabric")
    need(rig.gpus[1:], "two GPUs")
    _need_moves(rig)
    host = rig.hosts[0]

    rig.apply(host=host, attach=rig.gpus[:2], p2p=True)

    is_on = any(h.p2p for h in rig.observe().hosts if h.ref == host)
    expect(is_on, "the fabric accepted peer-to-peer, but does not show it")
    rig.release(host)
    rig.expect_as_found()


def sparing_an_attached_drive(rig: BaseRig) -> None:
    need(rig.erasable, "a drive that may be erased")
    _need_moves(rig)
    host, drive = rig.hosts[0], rig.erasable[0]
    rig.apply(host=host, attach=(drive,))

    with _refused("the erase of a drive that a host has was not refused"):
        _erase(rig, drive)

    rig.release(host)
    rig.expect_as_found()


def erasing(rig: BaseRig) -> None:
    need(rig.capabilities.erase, "a driver that offers to erase drives on this fabric")
    need(rig.erasable, "a drive that may be erased")
    for drive in rig.erasable:
        _erase(rig, drive)
    rig.expect_as_found()


def _erase(rig: BaseRig, drive: str) -> None:
    seconds = 0.05
    while True:
        try:
            return rig.erase(drive)
        except StillWorking:
            rig.wait(seconds := min(2 * seconds, 10))


class Check(NamedTuple):
    run: Callable[[BaseRig], None]
    title: str
    capability: str | None = None
    """The field of `Capabilities` that this check proves or disproves."""


# The two ways to move devices come early, since the checks after them need one that works.
CHECKS = {
    "observe": Check(observing, "Observing is consistent, and changes nothing"),
    "hot_plug": Check(hot_plugging, "Devices join and leave a running host", "hot_plug"),
    "power": Check(power_cycling, "Devices join and leave a host that is switched off", "power"),
    "swap": Check(swapping, "One change adds and removes, and is safe to repeat"),
    "isolation": Check(leaving_the_rest_alone, "A change leaves alone what it does not name"),
    "empty_release": Check(releasing_nothing, "Releasing a free host does nothing"),
    "interruption": Check(being_cut_short, "A change that is cut short is finished or undone"),
    "p2p": Check(peer_to_peer, "Peer-to-peer is switched on and off", "p2p"),
    "attached_drive": Check(sparing_an_attached_drive, "A drive that a host has is not erased"),
    "erase": Check(erasing, "A drive is erased", "erase"),
    "taken_device": Check(refusing_a_taken_device, "A device that another host has is refused"),
    "adoption": Check(adopting, "An adopted machine is changed and released"),
}
