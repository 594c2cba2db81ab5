"""The `liqid` driver, for a Liqid director's REST API v2."""

from rackweave.drivers.liqid.driver import LiqidDriver

__all__ = ["LiqidDriver"]
