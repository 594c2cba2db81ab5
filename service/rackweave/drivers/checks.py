"""The checks of the conformance suite. A driver's tests and a fabric's trial both run these.

A check uses only the parts that its harness offers. One that returns has put them back, unless it
took apart the harness's `other_host`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rackweave.drivers.base import HostChange
from rackweave.drivers.errors import ChangeRefused, StillWorking
from rackweave.drivers.harness import CheckFailed, Harness, NotTried, expect, need

_OTHERS = "a machine of someone else's, which a trial never touches"


@contextmanager
def _refused(otherwise: str) -> Iterator[None]:
    try:
        yield
    except ChangeRefused:
        return
    raise CheckFailed(otherwise)


def _need_moves(harness: Harness) -> None:
    can = harness.capabilities
    need(
        can.hot_plug or (can.power and harness.may_power_cycle), "a way to move devices that works"
    )


def _attach_and_release(harness: Harness, power_cycle: bool) -> None:
    host, devices = harness.hosts[0], harness.devices

    harness.apply(host=host, attach=devices, power_cycle=power_cycle)

    seen = harness.observe()
    harness.expect_on(host, set(devices))
    is_foreign = any(d.foreign for d in seen.devices if d.ref in devices)
    is_foreign |= any(h.foreign for h in seen.hosts if h.ref == host)
    expect(not is_foreign, "the fabric shows our own machine as someone else's")
    harness.release(host, power_cycle=power_cycle)
    harness.expect_as_found()


def observing(harness: Harness) -> None:
    seen = harness.observe()
    hosts, switches = {h.ref for h in seen.hosts}, {s.name for s in seen.switches}

    harness.expect_as_found()
    for kind, parts in (("hosts", seen.hosts), ("devices", seen.devices)):
        expect(len({part.ref for part in parts}) == len(parts), f"two {kind} have one ref")
        expect(len({part.name for part in parts}) == len(parts), f"two {kind} have one name")
    attached_to = {d.attached_to for d in seen.devices}
    expect(attached_to <= {None, *hosts}, "a device is attached to a host that is not listed")
    above = {d.switch for d in seen.devices} | {s.parent for s in seen.switches}
    expect(above <= {None, *switches}, "something hangs from a switch that is not listed")


def hot_plugging(harness: Harness) -> None:
    need(harness.capabilities.hot_plug, "a host and a fabric that are said to hot-plug")
    _attach_and_release(harness, power_cycle=False)


def power_cycling(harness: Harness) -> None:
    need(harness.capabilities.power, "a driver that offers to switch power on this fabric")
    need(harness.may_power_cycle, "permission to switch the host off")
    _attach_and_release(harness, power_cycle=True)


def swapping(harness: Harness) -> None:
    _need_moves(harness)
    need(harness.devices[1:], "two devices")
    host, (first, *staying, last) = harness.hosts[0], harness.devices[:3]
    harness.apply(host=host, attach=(first, *staying))

    for _ in range(2):
        harness.apply(host=host, attach=(last,), detach=(first,))
        harness.expect_on(host, {*staying, last})
    harness.release(host)
    harness.expect_as_found()


def leaving_the_rest_alone(harness: Harness) -> None:
    _need_moves(harness)
    need(harness.devices[1:], "two devices")
    host, (first, second, *more) = harness.hosts[0], harness.devices
    others = (
        {harness.other_host.ref: harness.on(harness.other_host.ref)} if harness.other_host else {}
    )
    neighbours = dict(zip(harness.hosts[1:2], more, strict=False))
    harness.apply(host=host, attach=(first, second))
    for neighbour, device in neighbours.items():
        harness.apply(host=neighbour, attach=(device,))
        others[neighbour] = {device}

    harness.apply(host=host, detach=(first,), release=True)

    for each, devices in {host: {second}, **others}.items():
        harness.expect_on(each, devices)
    for each in (host, *neighbours):
        harness.release(each)
    harness.expect_as_found()


def refusing_a_taken_device(harness: Harness) -> None:
    if harness.other_host is None:
        raise NotTried(f"it needs {_OTHERS}")
    with _refused("a device that another host has was not refused"):
        harness.apply(host=harness.hosts[0], attach=(min(harness.on(harness.other_host.ref)),))

    harness.release(harness.hosts[0])
    harness.expect_as_found()


def releasing_nothing(harness: Harness) -> None:
    others = [harness.other_host.ref, "a host that is gone"] if harness.other_host else []
    for host in (harness.hosts[0], *others):
        harness.apply(host=host, release=True, power_cycle=False)

    harness.expect_as_found()


def adopting(harness: Harness) -> None:
    if (other := harness.other_host) is None:
        raise NotTried(f"it needs {_OTHERS}")
    host, before = other.ref, harness.on(other.ref)
    harness.adopt(other, True)
    is_foreign = any(d.foreign for d in harness.observe().devices if d.ref in before)
    expect(not is_foreign, "an adopted machine's devices are still foreign")

    harness.apply(host=host, detach=(min(before),))
    harness.expect_on(host, before - {min(before)})
    harness.release(host)

    harness.adopt(other, False)
    seen = harness.observe()
    is_taken = any(d.foreign or d.attached_to for d in seen.devices if d.ref in before)
    is_taken |= any(h.foreign for h in seen.hosts if h.ref == host)
    expect(not is_taken, "the parts of an adopted machine are not free after its release")


def being_cut_short(harness: Harness) -> None:
    need(harness.capabilities.hot_plug, "hot-plug, or it would restart the host many times")
    host, devices = harness.hosts[0], harness.devices[:2]
    for index, pauses in enumerate(harness.cut_points):
        finished = harness.cut_short(HostChange(host=host, attach=devices), pauses)
        if pauses == 0:
            expect(not finished, "the driver must call pause() before it changes anything")
            harness.expect_as_found()
        if index % 2:
            harness.apply(host=host, attach=tuple(sorted(set(devices) - harness.on(host))))
            harness.expect_on(host, set(devices))
        harness.release(host)
        harness.expect_as_found()
        if finished:
            return
    raise CheckFailed("the change never ends")


def peer_to_peer(harness: Harness) -> None:
    need(harness.capabilities.p2p, "a driver that offers peer-to-peer on this fabric")
    need(harness.gpus[1:], "two GPUs")
    _need_moves(harness)
    host = harness.hosts[0]

    harness.apply(host=host, attach=harness.gpus[:2], p2p=True)

    is_on = any(h.p2p for h in harness.observe().hosts if h.ref == host)
    expect(is_on, "the fabric accepted peer-to-peer, but does not show it")
    harness.release(host)
    harness.expect_as_found()


def sparing_an_attached_drive(harness: Harness) -> None:
    need(harness.erasable, "a drive that may be erased")
    _need_moves(harness)
    host, drive = harness.hosts[0], harness.erasable[0]
    harness.apply(host=host, attach=(drive,))

    with _refused("the erase of a drive that a host has was not refused"):
        _erase(harness, drive)

    harness.release(host)
    harness.expect_as_found()


def erasing(harness: Harness) -> None:
    need(harness.capabilities.erase, "a driver that offers to erase drives on this fabric")
    need(harness.erasable, "a drive that may be erased")
    for drive in harness.erasable:
        _erase(harness, drive)
    harness.expect_as_found()


def _erase(harness: Harness, drive: str) -> None:
    seconds = 0.05
    while True:
        try:
            return harness.erase(drive)
        except StillWorking:
            harness.wait(seconds := min(2 * seconds, 10))


class Check(NamedTuple):
    run: Callable[[Harness], None]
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
