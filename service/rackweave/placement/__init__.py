"""The planner: given a request and what is free, it returns a placement or explains why none fits.

It has no database, clock or driver, and the same input always gives the same answer.
docs/concepts/placement.md says what it minimises, and docs/reference/planner.md says which file
does what.
"""

from rackweave.placement.entry_points import place, place_in, resize
from rackweave.placement.explain.no_fit import NoFit
from rackweave.placement.explain.reasons import reasons
from rackweave.placement.explain.shortfalls import Shortfall
from rackweave.placement.model import DeviceCandidate, DeviceLine, HostCandidate, Need, Pool, Switch
from rackweave.placement.queue.request_planner import RequestPlanner
from rackweave.placement.result import NodePlacement, Placement

__all__ = [
    "DeviceCandidate",
    "DeviceLine",
    "HostCandidate",
    "Need",
    "NoFit",
    "NodePlacement",
    "Placement",
    "Pool",
    "RequestPlanner",
    "Shortfall",
    "Switch",
    "place",
    "place_in",
    "reasons",
    "resize",
]
