"""The planner: a need and an inventory go in, a placement or the reason for none comes out.

It has no database, clock or driver, and the same input always gives the same answer.
"""

from rackweave.placement.fitter import Fitter
from rackweave.placement.model import (
    Candidate,
    Line,
    Need,
    NodePlacement,
    NoFit,
    Placement,
    Pool,
    Shortfall,
    Site,
    Switch,
)
from rackweave.placement.planner import place, reshape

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
    "reshape",
]
