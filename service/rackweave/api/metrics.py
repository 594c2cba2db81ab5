"""What Prometheus is told. docs/monitoring.md explains each series."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate
from math import inf

import prometheus_client as prometheus
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.utils import floatToGoString

from rackweave import __version__
from rackweave.domain.census import Census

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, inf)
_LABELS = ("method", "route", "status")


class _Tally:
    """Plain numbers, since only the event loop counts: the library's own take locks."""

    def __init__(self) -> None:
        self.requests = 0
        self.seconds = 0.0
        self.buckets = [0] * len(_BUCKETS)


class Metrics:
    """One server's own. There may be several in a process, so each has its registry."""

    def __init__(self, open_streams: Callable[[], int]) -> None:
        self.waiting = 0
        self._registry = registry = prometheus.CollectorRegistry()
        self._tallies: defaultdict[tuple[str, str, int], _Tally] = defaultdict(_Tally)
        registry.register(self)
        prometheus.Gauge(
            "rackweave_http_requests_waiting",
            "Open requests that asked to wait.",
            registry=registry,
        ).set_function(lambda: self.waiting)
        prometheus.Gauge(
            "rackweave_event_streams", "Open event streams.", registry=registry
        ).set_function(open_streams)
        prometheus.Info("rackweave_build", "This server's release.", registry=registry).info(
            {"version": __version__}
        )
        prometheus.ProcessCollector(registry=registry)
        prometheus.PlatformCollector(registry=registry)
        prometheus.GCCollector(registry=registry)

    def count(self, method: str, route: str, status: int, seconds: float | None) -> None:
        tally = self._tallies[method, route, status]
        tally.requests += 1
        if seconds is not None:
            tally.seconds += seconds
            tally.buckets[bisect_left(_BUCKETS, seconds)] += 1

    def collect(self) -> Iterator[Metric]:
        requests = CounterMetricFamily(
            "rackweave_http_requests", "Requests answered.", labels=_LABELS
        )
        latency = HistogramMetricFamily(
            "rackweave_http_request_duration_seconds",
            "Time until the reply begins, of requests that did not ask to wait.",
            labels=_LABELS,
        )
        bounds = [floatToGoString(bound) for bound in _BUCKETS]  # type: ignore[no-untyped-call]
        for (method, route, status), tally in self._tallies.items():
            labels = method, route, str(status)
            requests.add_metric(labels, tally.requests)
            if any(tally.buckets):
                buckets = list(zip(bounds, accumulate(tally.buckets), strict=True))
                latency.add_metric(labels, buckets, tally.seconds)
        yield requests
        yield latency

    def text(self, census: Census | None) -> bytes:
        """With no census, the database is down."""
        return prometheus.generate_latest(self._registry) + prometheus.generate_latest(
            _Site(census)
        )


class _Site:
    def __init__(self, census: Census | None) -> None:
        self._census = census

    def collect(self) -> Iterator[Metric]:
        site = self._census
        yield GaugeMetricFamily(
            "rackweave_database_up", "Whether this server's database answers.", site is not None
        )
        if site is None:
            return  # An old count, or a zero, would pass for a fact.
        devices = GaugeMetricFamily("rackweave_site_devices", "Devices.", labels=("kind", "state"))
        for labels, count in site.devices.items():
            devices.add_metric(labels, count)
        yield devices
        yield _by("state", "hosts", "Hosts.", site.hosts)
        yield _by("state", "fabrics", "Fabrics, by how the last look went.", site.fabrics)
        yield _by("state", "agents", "Agents that have ever called in.", site.agents)
        yield _by("state", "compositions", "Compositions not released.", site.compositions)
        yield _by("state", "benchmarks", "Benchmarks not ended.", site.benchmarks)
        yield _by("state", "volumes", "Volumes not deleted.", site.volumes)
        yield GaugeMetricFamily(
            "rackweave_site_queue_length", "Requests in the queue.", site.compositions["queued"]
        )
        yield GaugeMetricFamily(
            "rackweave_site_queue_age_seconds", "The age of the oldest.", site.queue_age_seconds
        )
        yield _by("work", "reconciler_due", "Work that is due and not done.", site.due)
        yield _by(
            "work", "reconciler_overdue_seconds", "Since the oldest fell due.", site.overdue_seconds
        )


def _by(label: str, name: str, description: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"rackweave_site_{name}", description, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
