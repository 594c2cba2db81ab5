from rackweave.api import routing
from rackweave.api.call import PostCaller, errors
from rackweave.control.advice import advice
from rackweave.domain.advice import Advice, AdviceSpec
from rackweave.domain.errors import Code

router = routing.router("estimates")


@router.post("/advice", openapi_extra=errors(Code.NOT_FOUND, Code.AMBIGUOUS_NAME, Code.WRONG_STATE))
async def get_advice(spec: AdviceSpec, call: PostCaller) -> Advice:
    """List the machines that the caller could have for a goal, and recommend one. Changes nothing.

    Each has its estimated memory, rate, wait in the queue, finishing time and cost. The
    recommended one is the cheapest that meets the deadline.
    """
    return await call.read(advice.advise, spec)
