from typing import Annotated

from fastapi import Path

from rackweave.api import routing
from rackweave.api.call import Caller, InProject, PostCaller, Wait, errors
from rackweave.api.routes.compositions import CompositionRef
from rackweave.api.routes.users import UserRef
from rackweave.control.logins import logins, ssh_keys
from rackweave.domain.errors import Code
from rackweave.domain.logins.logins import CompositionLogins, ShareSpec
from rackweave.domain.logins.ssh_keys import SshKey, SshKeyPage, SshKeySpec

router = routing.router("logins")

KeyRef = Annotated[str, Path(description="A key's id or name.", examples=["ada@laptop"])]
_CHANGING = errors(Code.AMBIGUOUS_NAME, Code.WRONG_STATE, Code.IN_USE)


@router.get("/users/{user}/ssh-keys")
async def list_ssh_keys(user: UserRef, call: Caller) -> SshKeyPage:
    """List a person's SSH keys. For that person, and for admins."""
    return await call.read(ssh_keys.page, user)


@router.post("/users/{user}/ssh-keys", status_code=201, openapi_extra=errors(Code.IN_USE))
async def add_ssh_key(user: UserRef, spec: SshKeySpec, call: PostCaller) -> SshKey:
    """Add a public key, with which a person logs in to nodes. For that person, and for admins.

    A key that they already have is returned as it is.
    """
    return await call.once(SshKey, ssh_keys.add, user, spec)


@router.delete(
    "/users/{user}/ssh-keys/{key}", status_code=204, openapi_extra=errors(Code.AMBIGUOUS_NAME)
)
async def remove_ssh_key(user: UserRef, key: KeyRef, call: Caller) -> None:
    """Remove a key, and close the person's SSH connections. Their background work goes on."""
    await call.write(ssh_keys.remove, user, key)


@router.get("/compositions/{composition}/logins", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def get_logins(
    composition: CompositionRef, call: Caller, project: InProject = None, wait: Wait = 0
) -> CompositionLogins:
    """Say who may log in to a composition, and how the caller does on each node, or why not.

    It has settled when every host that is online has carried out the latest change.
    """
    return await call.settled(await call.read(logins.get, composition, project), logins.get, wait)


@router.post("/compositions/{composition}/shares", openapi_extra=_CHANGING)
async def share_composition(
    composition: CompositionRef,
    spec: ShareSpec,
    call: PostCaller,
    project: InProject = None,
    wait: Wait = 0,
) -> CompositionLogins:
    """Let a person of its project log in to a composition. They cannot change or release it.

    For its owner, the token that made it, and its project's leads. Safe to repeat.
    """
    changed = await call.once(CompositionLogins, logins.share, composition, spec.user, project)
    return await call.settled(changed, logins.get, wait)


@router.delete(
    "/compositions/{composition}/shares/{user}", openapi_extra=errors(Code.AMBIGUOUS_NAME)
)
async def unshare_composition(
    composition: CompositionRef,
    user: UserRef,
    call: Caller,
    project: InProject = None,
    wait: Wait = 0,
) -> CompositionLogins:
    """End a person's access to a composition, and their sessions and processes on it."""
    changed = await call.write(logins.unshare, composition, user, project)
    return await call.settled(changed, logins.get, wait)


@router.post("/compositions/{composition}/scratch", openapi_extra=_CHANGING)
async def mount_scratch(
    composition: CompositionRef, call: PostCaller, project: InProject = None, wait: Wait = 0
) -> CompositionLogins:
    """Mount a pooled drive of each node for those who log in. For whoever may share it.

    A blank drive is formatted. One that was kept as scratch is mounted with its data.
    """
    changed = await call.once(CompositionLogins, logins.set_scratch, composition, True, project)
    return await call.settled(changed, logins.get, wait)


@router.delete("/compositions/{composition}/scratch", openapi_extra=_CHANGING)
async def unmount_scratch(
    composition: CompositionRef, call: Caller, project: InProject = None, wait: Wait = 0
) -> CompositionLogins:
    """Unmount each node's scratch drive, once nothing uses it. Its data stays."""
    changed = await call.write(logins.set_scratch, composition, False, project)
    return await call.settled(changed, logins.get, wait)
