from typing import Annotated

from fastapi import Path, Query

from rackweave.api import routing
from rackweave.api.call import Caller, InFabric, Paging, PostCaller, Wait, errors
from rackweave.api.routes.fabrics import FabricRef
from rackweave.control.common.pages import bounded
from rackweave.control.trials import trials
from rackweave.domain.errors import Code
from rackweave.domain.trials import Trial, TrialPage, TrialSpec

router = routing.router("fabrics")

TrialId = Annotated[str, Path(description="A trial's id.", examples=["trl_019cadd1a2b3c4d5e6f730"])]


@router.post(
    "/fabrics/{fabric}/trials",
    status_code=202,
    openapi_extra=errors(
        Code.AMBIGUOUS_NAME, Code.WRONG_STATE, Code.IN_USE, Code.INSUFFICIENT_CAPACITY
    ),
)
async def start_trial(
    fabric: FabricRef, spec: TrialSpec, call: PostCaller, wait: Wait = 0
) -> Trial:
    """Run the drivers' conformance checks on spare parts, and put them back. For admins.

    Nobody else gets the parts meanwhile. A capability that fails is not used until a later trial
    passes it. A fabric has one trial at a time.
    """
    return await call.settled(await call.once(Trial, trials.start, fabric, spec), trials.get, wait)


@router.get("/trials", openapi_extra=errors(Code.NOT_FOUND))
async def list_trials(call: Caller, paging: Paging, fabric: InFabric = None) -> TrialPage:
    """List trials. For admins."""
    return await call.read(bounded(trials.page), paging, fabric)


@router.get("/trials/{trial}")
async def get_trial(trial: TrialId, call: Caller, wait: Wait = 0) -> Trial:
    """Read a trial's report. It has settled when its parts are back in the pool. For admins."""
    return await call.settled(await call.read(trials.get, trial), trials.get, wait)


@router.post("/trials/{trial}/cancel", status_code=202)
async def cancel_trial(
    trial: TrialId,
    call: PostCaller,
    wait: Wait = 0,
    ignore_agent: Annotated[
        bool, Query(description="Detach without the host's consent, which can crash it.")
    ] = False,
    abandon: Annotated[
        bool, Query(description="End it in the records alone, and put nothing back.")
    ] = False,
) -> Trial:
    """Stop a trial after its present step, and put its parts back. For admins."""
    asked = await call.once(Trial, trials.cancel, trial, ignore_agent, abandon)
    return await call.settled(asked, trials.get, wait)
