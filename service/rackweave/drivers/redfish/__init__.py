"""The `redfish` driver, for fabric managers that offer fabric zones or resource blocks."""

from rackweave.drivers.redfish.config import RedfishConfig
from rackweave.drivers.redfish.driver import RedfishDriver

__all__ = ["RedfishConfig", "RedfishDriver"]
