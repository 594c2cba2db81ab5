from typing import Annotated

from fastapi import Path, Query

from rackweave.api import gate
from rackweave.api.call import Caller, InFabric, InProject, Paging, Poster, Wait, errors
from rackweave.control import compositions
from rackweave.domain.compositions import (
    Composition,
    CompositionPage,
    CompositionSpec,
    CompositionUpdate,
    Plan,
    PlanSpec,
)
from rackweave.domain.errors import Code
from rackweave.domain.states import CompositionState

router = gate.router("compositions")

CompositionRef = Annotated[str, Path(description="A composition's name or id.", examples=["big"])]
Force = Annotated[bool, Query(description="Cancel a running benchmark rather than be refused.")]

_PLACING = (Code.NOT_FOUND, Code.AMBIGUOUS_NAME, Code.INSUFFICIENT_CAPACITY)


@router.post("/compositions", status_code=202, openapi_extra=errors(*_PLACING, Code.NAME_TAKEN))
async def compose(spec: CompositionSpec, call: Poster, wait: Wait = 0) -> Composition:
    """Claim hosts and devices, all or none, and start composing them. For admins and members.

    It then becomes `ready` or, with everything given back and a `reason`, `failed`.
    """
    claimed = await call.once(Composition, compositions.create, spec)
    return await call.settled(claimed, compositions.get, wait)


@router.post("/plans", openapi_extra=errors(*_PLACING))
async def plan_composition(spec: PlanSpec, call: Poster) -> Plan:
    """A dry run: what `compose` would choose now, and why. Changes nothing."""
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
) -> CompositionPage:
    """List compositions. A member sees those of their own project."""
    return await call.read(compositions.page, paging, project, fabric, state)


@router.get("/compositions/{composition}", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def get_composition(composition: CompositionRef, call: Caller, wait: Wait = 0) -> Composition:
    """Read a composition. It has settled when `ready`, `degraded`, `failed` or `released`.

    A released one can be read only by its id.
    """
    found = await call.read(compositions.get, composition)
    return await call.settled(found, compositions.get, wait)


@router.patch(
    "/compositions/{composition}",
    status_code=202,
    openapi_extra=errors(*_PLACING, Code.WRONG_STATE, Code.IN_USE),
)
async def resize_composition(
    composition: CompositionRef,
    update: CompositionUpdate,
    call: Caller,
    force: Force = False,
    wait: Wait = 0,
) -> Composition:
    """Grow or shrink each node in place. `devices` is the whole new shape, not a difference.

    Devices that still fit stay attached. If the change fails, the composition returns to its
    last shape with `rolled_back` set and a `reason`.
    """
    claimed = await call.write(compositions.resize, composition, update, force)
    return await call.settled(claimed, compositions.get, wait)


@router.delete(
    "/compositions/{composition}",
    status_code=202,
    openapi_extra=errors(Code.AMBIGUOUS_NAME, Code.IN_USE),
)
async def release_composition(
    composition: CompositionRef, call: Caller, force: Force = False, wait: Wait = 0
) -> Composition:
    """Detach everything, erase the drives, and return it all to the pool. Safe to repeat.

    Benchmarks that have not started are cancelled.
    """
    releasing = await call.write(compositions.release, composition, force)
    return await call.settled(releasing, compositions.get, wait)
