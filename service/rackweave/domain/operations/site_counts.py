"""The counts from which the site's metrics are made."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class SiteCounts:
    """Counts of the site's resources by state. Every state is present, even at zero."""

    devices: Mapping[tuple[str, str], int]
    """Device counts, keyed by kind and state."""
    hosts: Mapping[str, int]
    fabrics: Mapping[str, int]
    agents: Mapping[str, int]
    compositions: Mapping[str, int]
    benchmarks: Mapping[str, int]
    volumes: Mapping[str, int]
    notification_routes: Mapping[str, int]
    notifications: Mapping[str, int]
    queue_age_seconds: float
    due: Mapping[str, int]
    """How many nodes wait for a `change` by the reconciler, and fabrics for an `observation`."""
    overdue_seconds: Mapping[str, float]
