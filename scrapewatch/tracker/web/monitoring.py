"""The health route, and metrics for Prometheus."""

from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from pydantic import BaseModel

from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.jobs.worker import DEAD_AFTER
from scrapewatch.tracker.rules.health import StoreHealth
from scrapewatch.tracker.storage import fleet
from scrapewatch.tracker.web.shapes import failures
from scrapewatch.tracker.web.site import Site, TheSite, TheTracker, admit

router = APIRouter(tags=["operations"], responses=failures(429, 503))


class Health(BaseModel):
    status: str
    workers: int


@router.get("/health")
def health(tracker: TheTracker) -> Health:
    """200 while this process can reach the database."""
    return Health(status="ok", workers=live_workers(tracker))


@router.get("/metrics", include_in_schema=False, dependencies=[Depends(admit)])
def metrics(site: TheSite) -> Response:
    return Response(generate_latest(_Collector(site)), media_type=CONTENT_TYPE_LATEST)


def live_workers(tracker: Tracker) -> int:
    with tracker.database.read() as connection:
        return sum(tracker.now() - at <= DEAD_AFTER for at in fleet.heartbeats(connection).values())


@dataclass
class _Collector:
    """The figures come from the database, so every process gives those of the whole fleet."""

    site: Site

    def collect(self) -> Iterator[Metric]:
        tracker, stores = self.site.tracker, self.site.health()
        yield from _by_tier(stores)
        yield from _by_store(stores, tracker.now())
        yield GaugeMetricFamily("scrapewatch_workers", "Workers with a heartbeat.", live_workers(tracker))
        yield GaugeMetricFamily("scrapewatch_failed_jobs", "Of the last week.", tracker.queues.count_failed())


def _by_tier(stores: list[StoreHealth]) -> list[Metric]:
    count = _gauge("listings", "Listings that have a price.", "store", "tier")
    staleness = _gauge("staleness_seconds", "Time since the last good check.", "store", "tier", "quantile")
    success = _gauge("success_ratio", "Of the last hour's checks.", "store", "tier")
    for store in stores:
        for tier in store.tiers:
            labels = [store.store, tier.tier]
            count.add_metric(labels, tier.listings)
            for quantile, seconds in (("0.5", tier.staleness_p50), ("0.95", tier.staleness_p95)):
                if seconds is not None:
                    staleness.add_metric([*labels, quantile], seconds)
            if tier.checks.success_rate is not None:
                success.add_metric(labels, tier.checks.success_rate)
    return [count, staleness, success]


def _by_store(stores: list[StoreHealth], now: float) -> list[Metric]:
    flagged = _gauge("extractor_flagged", "1 if over 5% of the last hour's pages gave no price.", "store")
    paused = _gauge("backoff_seconds", "How much longer the store is left alone.", "store")
    for store in stores:
        flagged.add_metric([store.store], store.checks.flags_extractor)
        paused.add_metric([store.store], max((store.paused_until or 0) - now, 0))
    return [flagged, paused]


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"scrapewatch_{name}", meaning, labels=labels)
