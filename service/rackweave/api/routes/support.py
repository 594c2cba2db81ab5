from fastapi.concurrency import run_in_threadpool

from rackweave.api import routing
from rackweave.api.call import Caller
from rackweave.control.support import bundle
from rackweave.domain.support import SupportBundle, SupportBundleSpec

router = routing.router("fabrics")


@router.post("/support-bundle")
async def make_support_bundle(spec: SupportBundleSpec, call: Caller) -> SupportBundle:
    """Gather versions, settings, recent events and recorded exchanges with fabrics. For admins.

    It has no secret, and names, addresses and serials are replaced. Nothing is changed or sent.
    """
    site = await call.read(bundle.collect)
    return await run_in_threadpool(bundle.assemble, site, spec, call.service.settings)
