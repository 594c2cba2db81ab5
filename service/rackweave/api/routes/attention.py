from rackweave.api import routing
from rackweave.api.call import Caller, Paging
from rackweave.control.operations import attention
from rackweave.domain.operations.attention import Attention

router = routing.router("events")


@router.get("/attention")
async def list_attention(call: Caller, paging: Paging) -> Attention:
    """List what needs a person, worst first, each with its cause and what to do.

    A member sees the fabrics, their own project's work, and the agents on its hosts. `order`
    sorts the entries of each kind.
    """
    return await call.read(attention.page, paging)
