"""Prometheus metrics. No label holds what a client sent."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    """All that /metrics reports."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        common: dict = {"namespace": "reorder_tf", "registry": self.registry}
        self._requests = Counter("requests", "Requests answered.", ["route", "status"], **common)
        self._seconds = Histogram("request_seconds", "Time to answer.", ["route"], **common)
        self.batch_texts = Histogram(
            "batch_texts", "Texts in a batch.", buckets=(1, 2, 4, 8, 16, 32), **common
        )
        self.waiting_bytes = Gauge("waiting_bytes", "Text that waits to be translated.", ["queue"], **common)
        self.version = Gauge("model_version", "The version that is served.", ["model"], **common)
        self.failed_loads = Counter("failed_loads", "Versions that did not load.", ["model"], **common)

    def answered(self, route: str, status: int, seconds: float) -> None:
        """Counts a request."""
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
