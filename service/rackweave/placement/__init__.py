"""The planner: a need and an inventory go in, a placement or the reason for none comes out.

It has no database, clock or driver, and the same input always gives the same answer.
docs/placement.md says what it minimises, and which file does what.
"""

from rackweave.placement.fitter import Fitter
from rackweave.placement.misfit import NoFit
from rackweave.placement.model import Candidate, Line, Need, Pool, Site, Switch
from rackweave.placement.placed import NodePlacement, Placement
from rackweave.placement.placing import place, place_in, reshape
from rackweave.placement.reasons import reasons
from rackweave.placement.shortfalls import Shortfall

__all__ = [
    "Candidate",
    "Fitter",
    "Line",
    "Need",
    "NoFit",
    "NodePlacement",
    "Placement",
    "Pool",
    "Shortfall",
    "Site",
    "Switch",
    "place",
    "place_in",
    "reasons",
    "reshape",
]
