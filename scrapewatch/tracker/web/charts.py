"""The busiest route: a listing's history, from cached bytes."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from scrapewatch.tracker.actions import reading
from scrapewatch.tracker.chart_cache import MAX_AGE
from scrapewatch.tracker.rules.series import Range, Resolution
from scrapewatch.tracker.web.shapes import History, PathId, failures
from scrapewatch.tracker.web.site import address_of, site_of

router = APIRouter(tags=["prices"])


@router.get(
    "/v1/listings/{listing_id}/history",
    response_model=History,
    responses={304: {"description": "The ETag still holds."}, **failures(404, 422, 429, 503)},
)
async def history(
    request: Request,
    listing_id: PathId,
    span: Annotated[Range, Query(alias="range")] = "30d",
    resolution: Resolution = "auto",
) -> Response:
    """At most 500 points, with the exact lowest and highest. Needs no account."""
    site = site_of(request)
    shelf = site.tracker.charts.shelf(listing_id)
    chart = shelf.get((span, resolution))
    if chart is None or chart.expires_at <= site.tracker.now():
        site.admit(address_of(request))
        chart = await run_in_threadpool(reading.chart, site.tracker, listing_id, span, resolution)
        shelf[span, resolution] = chart
    site.count_view(listing_id)
    headers = {"ETag": chart.etag, "Cache-Control": f"max-age={MAX_AGE}", "Access-Control-Allow-Origin": "*"}
    known = request.headers.get("if-none-match", "")
    if chart.etag in known or known == "*":
        return Response(status_code=304, headers=headers)
    return Response(chart.body, headers=headers, media_type="application/json")
