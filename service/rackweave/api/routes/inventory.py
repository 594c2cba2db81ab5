from typing import Annotated

from fastapi import Path, Query

from rackweave.api import routing
from rackweave.api.call import Caller, InFabric, Paging, PostCaller, Wait, errors, only
from rackweave.api.etags import IfMatch
from rackweave.control.checks import requests as checks
from rackweave.control.common.pages import bounded
from rackweave.control.drives import freeing
from rackweave.control.inventory import deleting, devices, fabrics, hosts
from rackweave.domain.checks.checks import CheckSpec
from rackweave.domain.errors import Code
from rackweave.domain.inventory.inventory import (
    CapacityPage,
    Device,
    DeviceKind,
    DevicePage,
    DeviceUpdate,
    Host,
    HostPage,
    HostUpdate,
    SwitchPage,
)
from rackweave.domain.states import DeviceState, Health, HostState

router = routing.router("inventory")

HostRef = Annotated[str, Path(description="A host's name or id.", examples=["host-1"])]
DeviceRef = Annotated[str, Path(description="A device's name or id.", examples=["gpu0"])]
OfKind = Annotated[DeviceKind | None, Query(description="Only of this kind.")]

_AMBIGUOUS = errors(Code.AMBIGUOUS_NAME)
_UNKNOWN_FABRIC = errors(Code.NOT_FOUND)
_FREEING = errors(Code.AMBIGUOUS_NAME, Code.WRONG_STATE, Code.IN_USE)


@router.get("/devices", openapi_extra=errors(Code.NOT_FOUND, Code.AMBIGUOUS_NAME))
async def list_devices(
    call: Caller,
    paging: Paging,
    fabric: InFabric = None,
    kind: OfKind = None,
    state: Annotated[DeviceState | None, Query(description="Only in this state.")] = None,
    health: Annotated[Health | None, Query(description="Only of this health.")] = None,
    model: Annotated[str | None, only("Only of this model, in any letter case.")] = None,
    switch: Annotated[
        str | None,
        only("Only in the switch or chassis of this name, or built into a host that is on it."),
    ] = None,
    composition: Annotated[str | None, only("Only those that this composition holds.")] = None,
    label: Annotated[str | None, only("Only those with this label, as in `rack=B4`.")] = None,
    host: Annotated[str | None, only("Only those attached to this host, or built into it.")] = None,
    built_in: Annotated[bool | None, Query(description="Only built-in, or only pooled.")] = None,
    in_service: Annotated[bool | None, Query(description="Only in service, or only out.")] = None,
) -> DevicePage:
    """List devices, in the order in which they were discovered."""
    wanted = devices.DeviceFilter(
        fabric, kind, state, health, model, switch, composition, label, host, built_in, in_service
    )
    return await call.read(bounded(devices.page), paging, wanted)


@router.get("/devices/{device}", openapi_extra=_AMBIGUOUS)
async def get_device(
    device: DeviceRef, call: Caller, fabric: InFabric = None, wait: Wait = 0
) -> Device:
    """Read a device. A name is unique only within its fabric. It has settled unless `cleaning`."""
    found = await call.read(devices.get, device, fabric)
    return await call.settled(found, devices.get, wait)


@router.patch("/devices/{device}", openapi_extra=_AMBIGUOUS)
async def update_device(
    device: DeviceRef,
    update: DeviceUpdate,
    call: Caller,
    if_match: IfMatch,
    fabric: InFabric = None,
) -> Device:
    """Take a device out of service, return it, label it, or state its socket. For admins.

    A composition that has the device keeps it.
    """
    return await call.write(if_match.guard(devices.update), device, fabric, update)


@router.delete("/devices/{device}", status_code=204, openapi_extra=_FREEING)
async def delete_device(
    device: DeviceRef, call: Caller, if_match: IfMatch, fabric: InFabric = None
) -> None:
    """Delete a device whose health is `missing`, and that no composition holds. For admins.

    Events, usage and costs are kept. If it comes back it is a new device, and a drive is held.
    """
    await call.write(if_match.guard(deleting.delete_device), device, fabric)


@router.post("/devices/{device}/erase", status_code=202, openapi_extra=_FREEING)
async def erase_device(
    device: DeviceRef, call: PostCaller, if_match: IfMatch, fabric: InFabric = None, wait: Wait = 0
) -> Device:
    """Erase a drive that no composition has, and so free it. Its data is lost. For admins.

    It is `cleaning`, and then `free`, or `held` if the erase failed. A member may erase a drive
    that is `kept` for their project. For a built-in drive, this also lets Rackweave give it out
    and erase it from now on.
    """
    begun = await call.once(Device, if_match.guard(freeing.erase), device, fabric)
    return await call.settled(begun, devices.get, wait)


@router.post("/devices/{device}/declare-blank", openapi_extra=_FREEING)
async def declare_device_blank(
    device: DeviceRef, call: PostCaller, if_match: IfMatch, fabric: InFabric = None
) -> Device:
    """Say that a `held` drive holds nothing, and so free it without erasing it. For admins.

    Its next user gets whatever is on it. For a built-in drive, this also lets Rackweave give it
    out and erase it from now on.
    """
    return await call.once(Device, if_match.guard(freeing.declare_blank), device, fabric)


@router.post("/devices/{device}/check", status_code=202, openapi_extra=_FREEING)
async def check_device(
    device: DeviceRef, spec: CheckSpec, call: PostCaller, fabric: InFabric = None
) -> Device:
    """Have the server check a GPU, also one that is out of service. For admins.

    It is the GPU's `pending_check` until the GPU and a host with an agent have been free and the
    check has run. The outcome is then its `last_check`.
    """
    return await call.once(Device, checks.request, device, fabric, spec)


@router.delete("/devices/{device}/check", openapi_extra=_AMBIGUOUS)
async def cancel_device_check(device: DeviceRef, call: Caller, fabric: InFabric = None) -> Device:
    """Cancel a GPU's pending check. For admins.

    A new or repaired GPU that was waiting for its burn-in enters service without one.
    """
    return await call.write(checks.cancel, device, fabric)


@router.get("/hosts", openapi_extra=_UNKNOWN_FABRIC)
async def list_hosts(
    call: Caller,
    paging: Paging,
    fabric: InFabric = None,
    state: Annotated[HostState | None, Query(description="Only in this state.")] = None,
    switch: Annotated[str | None, only("Only on the switch of this name.")] = None,
) -> HostPage:
    """List hosts, with the state of their agents."""
    return await call.read(bounded(hosts.page), paging, fabric, state, switch)


@router.get("/hosts/{host}", openapi_extra=_AMBIGUOUS)
async def get_host(host: HostRef, call: Caller, fabric: InFabric = None) -> Host:
    """Read a host. A name is unique only within its fabric."""
    return await call.read(hosts.get, host, fabric)


@router.patch("/hosts/{host}", openapi_extra=_AMBIGUOUS)
async def update_host(
    host: HostRef, update: HostUpdate, call: Caller, if_match: IfMatch, fabric: InFabric = None
) -> Host:
    """Take a host out of service, return it, or state its limits and links. For admins.

    Its composition is left running.
    """
    return await call.write(if_match.guard(hosts.update), host, fabric, update)


@router.delete("/hosts/{host}", status_code=204, openapi_extra=_FREEING)
async def delete_host(
    host: HostRef, call: Caller, if_match: IfMatch, fabric: InFabric = None
) -> None:
    """Delete a host that is not `present`, and that no composition holds. For admins.

    Its built-in devices, its agent's tokens and its maintenance windows go with it.
    """
    await call.write(if_match.guard(deleting.delete_host), host, fabric)


@router.delete("/hosts/{host}/agent", openapi_extra=_AMBIGUOUS)
async def forget_agent(host: HostRef, call: Caller, fabric: InFabric = None) -> Host:
    """Say that a host has no agent any more. For admins.

    Devices are then moved on it only if it is `agentless`.
    """
    return await call.write(hosts.forget_agent, host, fabric)


@router.get("/switches", openapi_extra=_UNKNOWN_FABRIC)
async def list_switches(call: Caller, paging: Paging, fabric: InFabric = None) -> SwitchPage:
    """List switches and expansion chassis. `parent` makes a tree of them."""
    return await call.read(fabrics.switch_page, paging, fabric)


@router.get("/capacity", openapi_extra=_UNKNOWN_FABRIC)
async def list_capacity(
    call: Caller, paging: Paging, fabric: InFabric = None, kind: OfKind = None
) -> CapacityPage:
    """Count devices by kind and model: how many there are, and how many are free."""
    return await call.read(devices.capacity_page, paging, fabric, kind)
