"""The whole site in a few numbers, however large it is."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Census:
    """Counts are by state, and a state that nothing is in has a zero."""

    devices: Mapping[tuple[str, str], int]
    """By kind and state."""
    hosts: Mapping[str, int]
    fabrics: Mapping[str, int]
    agents: Mapping[str, int]
    compositions: Mapping[str, int]
    benchmarks: Mapping[str, int]
    volumes: Mapping[str, int]
    queue_age_seconds: float
    due: Mapping[str, int]
    """The reconciler's work: nodes that wait for a `change`, and fabrics for an `observation`."""
    overdue_seconds: Mapping[str, float]
