"""The Prometheus metrics. docs/guides/monitoring.md explains each series."""

from collections.abc import Callable, Iterator, Mapping

import prometheus_client as prometheus
from prometheus_client.core import GaugeMetricFamily, Metric

from rackweave import __version__
from rackweave.domain.operations.site_counts import SiteCounts

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_LABELS = ("method", "route", "status")


class Metrics:
    """One server's metrics. Each has its own registry, since tests run several in one process."""

    def __init__(self, open_streams: Callable[[], int]) -> None:
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        self.waiting = 0
        self._registry = registry = prometheus.CollectorRegistry()
        self.requests = prometheus.Counter(
            "rackweave_http_requests", "Requests answered.", _LABELS, registry=registry
        )
        self.latency = prometheus.Histogram(
            "rackweave_http_request_duration_seconds",
            "Time until the reply begins, of requests that did not ask to wait.",
            _LABELS,
            buckets=_BUCKETS,
            registry=registry,
        )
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

    def text(self, counts: SiteCounts | None) -> bytes:
        """The body of a scrape. `counts` is None while the database is down."""
        own = prometheus.generate_latest(self._registry)
        return own + prometheus.generate_latest(_SiteCollector(counts))


class _SiteCollector:
    def __init__(self, counts: SiteCounts | None) -> None:
        self._counts = counts

    def collect(self) -> Iterator[Metric]:
        site = self._counts
        yield GaugeMetricFamily(
            "rackweave_database_up", "Whether this server's database answers.", site is not None
        )
        if site is None:
            return  # Leave the series out, since an old count or a zero would be misleading.
        devices = GaugeMetricFamily("rackweave_site_devices", "Devices.", labels=("kind", "state"))
        for labels, count in site.devices.items():
            devices.add_metric(labels, count)
        yield devices
        yield _gauge("state", "hosts", "Hosts.", site.hosts)
        yield _gauge(
            "state", "fabrics", "Fabrics, by the outcome of their last observation.", site.fabrics
        )
        yield _gauge("state", "agents", "Agents that have ever called in.", site.agents)
        yield _gauge("state", "compositions", "Compositions not released.", site.compositions)
        yield _gauge("state", "benchmarks", "Benchmarks not ended.", site.benchmarks)
        yield _gauge("state", "volumes", "Volumes not deleted.", site.volumes)
        yield _gauge("state", "notification_routes", "Enabled routes.", site.notification_routes)
        yield _gauge("state", "notifications", "Messages that are not sent.", site.notifications)
        yield GaugeMetricFamily(
            "rackweave_site_queue_length", "Requests in the queue.", site.compositions["queued"]
        )
        yield GaugeMetricFamily(
            "rackweave_site_queue_age_seconds",
            "The oldest queued request's age.",
            site.queue_age_seconds,
        )
        yield _gauge("work", "reconciler_due", "Work that is due and not done.", site.due)
        yield _gauge(
            "work",
            "reconciler_overdue_seconds",
            "How long the oldest has been due.",
            site.overdue_seconds,
        )


def _gauge(label: str, name: str, description: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"rackweave_site_{name}", description, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
