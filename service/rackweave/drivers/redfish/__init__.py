"""The `redfish` driver, for fabric managers that offer fabric zones or resource blocks.

Start at `driver`. The other modules fall into four groups:

- Talking to the service: `session`, `reader`, `writer`, `replies` and `resource`.
- Reading a fabric: `survey` keeps the `state`, and `ownership` marks what is someone else's. The
  state comes from `blocks`, or from `zones` with `zone_layout`, `zone_targets`, `servers`,
  `connections` and `volumes`.
- Describing what was read: `hardware`, `memory`, `topology` and `names`.
- Changing a fabric: `change`, with `machines`, `granting` and `power`; and `erasing`.
"""

from rackweave.drivers.redfish.config import RedfishConfig
from rackweave.drivers.redfish.driver import RedfishDriver

__all__ = ["RedfishConfig", "RedfishDriver"]
