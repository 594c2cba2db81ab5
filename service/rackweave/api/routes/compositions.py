from typing import Annotated

from fastapi import Depends, Path, Query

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
from rackweave.control.compositions import adoption, compositions, previews, resizing
from rackweave.control.drives import after_release
from rackweave.domain.apply.differences import Preview
from rackweave.domain.compositions.compositions import (
    AdoptionSpec,
    Composition,
    CompositionPage,
    CompositionSpec,
    CompositionUpdate,
    FormerDrives,
    PlanSpec,
    Renewal,
)
from rackweave.domain.compositions.plans import Plan
from rackweave.domain.errors import Code
from rackweave.domain.states import CompositionState

router = routing.router("compositions", only_transactions=True)

CompositionRef = Annotated[str, Path(description="A composition's name or id.", examples=["big"])]


async def _target(
    composition: CompositionRef,
    project: InProject = None,
    force: Annotated[
        bool, Query(description="Cancel a running benchmark rather than be refused.")
    ] = False,
    ignore_agent: Annotated[
        bool,
        Query(description="For admins: move devices without the host's consent. It may crash."),
    ] = False,
) -> compositions.Target:
    return compositions.Target(composition, project, force, ignore_agent)


Target = Annotated[compositions.Target, Depends(_target)]

_PLACING = (Code.NOT_FOUND, Code.AMBIGUOUS_NAME, Code.INSUFFICIENT_CAPACITY, Code.QUOTA_EXCEEDED)


async def _settled(call: Call, first: Composition, wait: float) -> Composition:
    return await call.settled(first, compositions.get, wait, compositions.is_unsettled)


@router.post(
    "/compositions",
    status_code=202,
    openapi_extra=errors(*_PLACING, Code.NAME_TAKEN, Code.IN_USE, Code.WRONG_STATE),
)
async def compose(spec: CompositionSpec, call: PostCaller, wait: Wait = 0) -> Composition:
    """Claim hosts and devices, all or none, and start composing them. For admins and members.

    It then becomes `ready` or, with everything given back and a `reason`, `failed`. With `queue`,
    one that must wait for room or for its project's quota is `queued` first. With `starts_at`, it
    is `reserved` until then.
    """
    claimed = await call.once(Composition, compositions.create, spec)
    return await _settled(call, claimed, wait)


@router.post("/plans", openapi_extra=errors(*_PLACING, Code.IN_USE, Code.WRONG_STATE))
async def plan_composition(spec: PlanSpec, call: PostCaller) -> Plan:
    """A dry run: what `compose` would choose now, and why. Changes nothing.

    With `estimate`, it also predicts how fast those nodes would train.
    """
    return await call.read(compositions.plan, spec)


@router.get("/compositions", openapi_extra=errors(Code.NOT_FOUND))
async def list_compositions(
    call: Caller,
    paging: Paging,
    state: Annotated[
        CompositionState | None, Query(description="Only in this state. Default: all but released.")
    ] = None,
    project: InProject = None,
    fabric: InFabric = None,
    owner: OfOwner = None,
    awaited: Annotated[
        bool,
        Query(
            description="Only those that hold what a queued request waits for, unless that has a "
            "lower priority."
        ),
    ] = False,
) -> CompositionPage:
    """List compositions. A member sees those of their own projects."""
    return await call.read(
        bounded(compositions.page), paging, project, fabric, state, owner, awaited
    )


@router.get("/compositions/{composition}", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def get_composition(
    composition: CompositionRef, call: Caller, project: InProject = None, wait: Wait = 0
) -> Composition:
    """Read a composition. It has settled unless `queued`, `composing` or `releasing`.

    A released one can be read only by its id.
    """
    found = await call.read(compositions.get, composition, project)
    return await _settled(call, found, wait)


@router.patch(
    "/compositions/{composition}",
    status_code=202,
    openapi_extra=errors(*_PLACING, Code.WRONG_STATE, Code.IN_USE),
)
async def resize_composition(
    target: Target,
    update: CompositionUpdate,
    call: Caller,
    if_match: IfMatch,
    wait: Wait = 0,
) -> Composition:
    """Grow or shrink each node in place. `devices` is the whole new shape, not a difference.

    Devices that still fit stay attached. If the change fails, the composition returns to its
    last shape with `rolled_back` set and a `reason`.
    """
    claimed = await call.write(if_match.guard(resizing.resize), target, update)
    return await _settled(call, claimed, wait)


@router.get("/compositions/{composition}/former-drives", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def get_former_drives(
    composition: CompositionRef, call: Caller, project: InProject = None
) -> FormerDrives:
    """Say when each drive that it gave up was erased, or until when the drive is kept.

    Here a name also finds the latest released composition, while no live one has that name.
    """
    return await call.read(after_release.of_composition, composition, project)


@router.post(
    "/compositions/{composition}/preview",
    openapi_extra=errors(*_PLACING, Code.WRONG_STATE, Code.IN_USE),
)
async def preview_resize(
    composition: CompositionRef,
    update: CompositionUpdate,
    call: PostCaller,
    project: InProject = None,
) -> Preview:
    """Say what a resize with this body would attach, detach and erase. Changes nothing."""
    return await call.write(previews.of_resize, composition, project, update)


@router.post(
    "/compositions/{composition}/repair",
    status_code=202,
    openapi_extra=errors(*_PLACING, Code.WRONG_STATE, Code.IN_USE),
)
async def repair_composition(
    target: Target, call: PostCaller, if_match: IfMatch, wait: Wait = 0
) -> Composition:
    """Replace each broken device of a `degraded` composition with a spare."""
    claimed = await call.once(Composition, if_match.guard(resizing.repair), target)
    return await _settled(call, claimed, wait)


@router.post(
    "/compositions/{composition}/renew",
    openapi_extra=errors(*_PLACING, Code.WRONG_STATE),
)
async def renew_composition(
    composition: CompositionRef,
    renewal: Renewal,
    call: PostCaller,
    if_match: IfMatch,
    project: InProject = None,
) -> Composition:
    """Begin its lease anew, and its idle time. For a reservation, change its length.

    This is refused if it would delay a queued request, or run into a reservation or a maintenance
    window.
    """
    target = compositions.Target(composition, project)
    return await call.once(Composition, if_match.guard(compositions.renew), target, renewal)


@router.delete(
    "/compositions/{composition}",
    status_code=202,
    openapi_extra=errors(Code.AMBIGUOUS_NAME, Code.IN_USE, Code.WRONG_STATE),
)
async def release_composition(
    target: Target,
    call: Caller,
    if_match: IfMatch,
    allow_power_cycle: Annotated[
        bool, Query(description="Switch off a host that cannot hot-plug.")
    ] = False,
    wait: Wait = 0,
) -> Composition:
    """Detach everything, erase the drives that it used, and return it all to the pool.

    Benchmarks that have not started are cancelled. A queued request leaves the queue, and a
    reservation is cancelled. By id, it is safe to repeat.
    """
    if not wait:
        return await call.write(if_match.guard(compositions.release), target, allow_power_cycle)
    begin = if_match.guard(compositions.begin_release)
    key = (await call.write(begin, target, allow_power_cycle)).id
    return await call.once_settled(key, compositions.get, wait, compositions.is_unsettled)


@router.post(
    "/adoptions",
    status_code=202,
    openapi_extra=errors(
        Code.NOT_FOUND,
        Code.AMBIGUOUS_NAME,
        Code.NAME_TAKEN,
        Code.WRONG_STATE,
        Code.IN_USE,
        Code.QUOTA_EXCEEDED,
    ),
)
async def adopt_machine(spec: AdoptionSpec, call: PostCaller, wait: Wait = 0) -> Composition:
    """Make a composition of a `foreign` host and its devices, with no fabric change. For admins.

    From then on it is like any other, except that releasing it holds its drives with their data.
    """
    adopted = await call.once(Composition, adoption.adopt, spec)
    return await _settled(call, adopted, wait)
