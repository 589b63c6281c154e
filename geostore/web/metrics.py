"""The store's status and this server's request times, as a page in Prometheus's format."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from geostore.client import Client
from geostore.errors import GeostoreError

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_OUTCOMES = {"given": "examples", "predicted": "predicted", "unlocated": "unlocated", "failed": "failed"}

Fields = dict[str, Any]


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._requests = Histogram(
            "geostore_http_request_duration_seconds",
            "The time from a request's arrival to the end of its answer.",
            ["method", "route", "status"],
            buckets=_BUCKETS_S,
            registry=self._registry,
        )

    def time_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).observe(seconds)

    def page(self, client: Client) -> bytes:
        return generate_latest(_Store(client)) + generate_latest(self._registry)


class _Store(Collector):
    """Read afresh for each page, so every server of a store reports the same."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def collect(self) -> Iterator[Metric]:
        try:
            status = self._client.status()
        except GeostoreError:
            status = None
        yield _gauge("store_up", "1 if the database answered.", status is not None)
        if status:
            yield from _of_queue_and_workers(status["queue"], status["workers"])
            yield from _of_collections(status["collections"])


def _of_queue_and_workers(queue: Fields, workers: list[Fields]) -> Iterator[Metric]:
    yield _gauge("queue_depth", "Documents that wait for a result.", queue["depth"])
    yield _gauge("queue_oldest_wait_seconds", "The longest wait of a queued document.", queue["oldest_wait_s"] or 0)
    yield _gauge("documents_per_second", "Results over the last ten seconds.", queue["documents_per_s"])
    states = ["held_up" if worker["problem"] else "ready" if worker["ready"] else "starting" for worker in workers]
    by_state = GaugeMetricFamily("geostore_workers", "Running workers.", labels=["state"])
    for state in ("ready", "starting", "held_up"):
        by_state.add_metric([state], states.count(state))
    yield by_state
    yield _gauge("worker_processes", "Tasks that can run at a time.", sum(worker["processes"] for worker in workers))
    yield _gauge("worker_tasks", "Tasks that are running.", sum(len(worker["doing"]) for worker in workers))


def _of_collections(collections: list[Fields]) -> Iterator[Metric]:
    documents = GaugeMetricFamily("geostore_documents", "Documents by outcome.", labels=["collection", "outcome"])
    for collection in collections:
        for outcome, field in _OUTCOMES.items():
            documents.add_metric([collection["name"], outcome], collection[field])
    yield documents

    def gauge(name: str, meaning: str, read: Callable[[Fields], float | None]) -> Metric:
        family = GaugeMetricFamily(f"geostore_{name}", meaning, labels=["collection"])
        for collection in collections:
            if (number := read(collection)) is not None:
                family.add_metric([collection["name"]], float(number))
        return family

    yield gauge("queued_documents", "Documents that wait for a result.", lambda each: each["queued"])
    yield gauge(
        "unlearnt_changes", "Changes to examples since the last training.", lambda each: each["unlearnt_changes"]
    )
    yield gauge("training_running", "1 while a training waits or runs.", lambda each: bool(each["training"]))
    yield gauge("training_failed", "1 if the last training failed.", _has_failed)
    yield gauge("training_duration_seconds", "How long the active model took to train.", _training_s)
    yield gauge("model_age_seconds", "The time since the active model was trained.", _model_age_s)


def _has_failed(collection: Fields) -> bool:
    return (collection["newer_model"] or {}).get("state") == "failed"


def _training_s(collection: Fields) -> float | None:
    started, finished = _model_time(collection, "started_at"), _model_time(collection, "finished_at")
    return (finished - started).total_seconds() if started and finished else None


def _model_age_s(collection: Fields) -> float | None:
    finished = _model_time(collection, "finished_at")
    return (datetime.now(UTC) - finished).total_seconds() if finished else None


def _model_time(collection: Fields, field: str) -> datetime | None:
    written = (collection["model"] or {}).get(field)
    return datetime.fromisoformat(written) if written else None


def _gauge(name: str, meaning: str, number: float) -> Metric:
    return GaugeMetricFamily(f"geostore_{name}", meaning, value=float(number))
