from typing import Annotated

from fastapi import Path, Query

from rackweave.api import routing
from rackweave.api.call import (
    Call,
    Caller,
    InFabric,
    InProject,
    OfOwner,
    Paging,
    PostCaller,
    Wait,
    errors,
)
from rackweave.api.etags import IfMatch
from rackweave.control.common.pages import bounded
from rackweave.control.volumes import attachments, volumes
from rackweave.domain.errors import Code
from rackweave.domain.volumes.volumes import (
    ArrayPage,
    Attachment,
    AttachmentPage,
    AttachmentSpec,
    Volume,
    VolumePage,
    VolumeSpec,
    VolumeUpdate,
)

router = routing.router("volumes")

VolumeRef = Annotated[str, Path(description="A volume's name or id.", examples=["imagenet"])]
AttachmentRef = Annotated[
    str, Path(description="Its id, or its composition's name or id.", examples=["big"])
]

_ROOM = (Code.AMBIGUOUS_NAME, Code.INSUFFICIENT_CAPACITY, Code.QUOTA_EXCEEDED)
_RULES = (Code.AMBIGUOUS_NAME, Code.WRONG_STATE, Code.IN_USE)


@router.post(
    "/volumes",
    status_code=202,
    openapi_extra=errors(*_ROOM, Code.NOT_FOUND, Code.NAME_TAKEN, Code.WRONG_STATE),
)
async def create_volume(spec: VolumeSpec, call: PostCaller, wait: Wait = 0) -> Volume:
    """Claim space on a storage host's drives, and start making a volume. For admins and members.

    Where no array has room, it takes pooled drives, and if need be a free host to serve them.
    """
    return await call.settled(await call.once(Volume, volumes.create, spec), volumes.get, wait)


@router.get("/volumes", openapi_extra=errors(Code.NOT_FOUND))
async def list_volumes(
    call: Caller,
    paging: Paging,
    project: InProject = None,
    fabric: InFabric = None,
    owner: OfOwner = None,
) -> VolumePage:
    """List volumes. A member sees those of their own projects."""
    return await call.read(bounded(volumes.page), paging, project, fabric, owner)


@router.get("/volumes/{volume}", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def get_volume(
    volume: VolumeRef, call: Caller, project: InProject = None, wait: Wait = 0
) -> Volume:
    """Read a volume. It has settled unless `creating`, `growing`, `sealing` or `deleting`."""
    return await call.settled(await call.read(volumes.get, volume, project), volumes.get, wait)


@router.patch("/volumes/{volume}", status_code=202, openapi_extra=errors(*_ROOM, *_RULES[1:]))
async def update_volume(
    volume: VolumeRef,
    update: VolumeUpdate,
    call: Caller,
    if_match: IfMatch,
    project: InProject = None,
    wait: Wait = 0,
) -> Volume:
    """Grow a volume, seal it or unseal it."""
    changing = await call.write(if_match.guard(volumes.update), volume, project, update)
    return await call.settled(changing, volumes.get, wait)


@router.delete("/volumes/{volume}", status_code=202, openapi_extra=errors(*_RULES))
async def delete_volume(
    volume: VolumeRef,
    call: Caller,
    if_match: IfMatch,
    project: InProject = None,
    abandon: Annotated[
        bool,
        Query(description="For admins: forget it although its host is gone. It is not zeroed."),
    ] = False,
    wait: Wait = 0,
) -> Volume:
    """Zero a volume with no attachments, and free its space. By id, it is safe to repeat."""
    deleting = await call.write(if_match.guard(volumes.delete), volume, project, abandon)
    return await call.settled(deleting, volumes.get, wait)


@router.post("/volumes/{volume}/attachments", status_code=202, openapi_extra=errors(*_RULES))
async def attach_volume(
    volume: VolumeRef,
    spec: AttachmentSpec,
    call: PostCaller,
    project: InProject = None,
    wait: Wait = 0,
) -> Attachment:
    """Mount a volume on a composition of its project: one writer, or any number of readers."""
    return await _settled(
        call, await call.once(Attachment, attachments.attach, volume, project, spec), wait
    )


@router.get("/volumes/{volume}/attachments", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def list_attachments(
    volume: VolumeRef, call: Caller, paging: Paging, project: InProject = None
) -> AttachmentPage:
    """List what a volume is attached to."""
    return await call.read(bounded(attachments.page), paging, volume, project)


@router.get("/volumes/{volume}/attachments/{attachment}", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def get_attachment(
    volume: VolumeRef,
    attachment: AttachmentRef,
    call: Caller,
    project: InProject = None,
    wait: Wait = 0,
) -> Attachment:
    """Read an attachment. It has settled when `attached`, `failed` or `detached`."""
    return await _settled(call, await call.read(attachments.get, volume, attachment, project), wait)


@router.delete(
    "/volumes/{volume}/attachments/{attachment}",
    status_code=202,
    openapi_extra=errors(Code.AMBIGUOUS_NAME),
)
async def detach_volume(
    volume: VolumeRef,
    attachment: AttachmentRef,
    call: Caller,
    project: InProject = None,
    fence: Annotated[
        bool, Query(description="Cut its hosts off without their word. Unwritten data is lost.")
    ] = False,
    wait: Wait = 0,
) -> Attachment:
    """Unmount and disconnect. It is `detached` only once every host has shown that it did."""
    return await _settled(
        call, await call.write(attachments.detach, volume, attachment, project, fence), wait
    )


@router.get("/arrays", openapi_extra=errors(Code.NOT_FOUND))
async def list_arrays(call: Caller, paging: Paging, fabric: InFabric = None) -> ArrayPage:
    """List the hosts that serve volumes, with their drives and the room on them."""
    return await call.read(bounded(volumes.array_page), paging, fabric)


async def _settled(call: Call, first: Attachment, wait: float) -> Attachment:
    return await call.settled(
        first, lambda tx, who, key: attachments.get(tx, who, first.volume_id, key, None), wait
    )
