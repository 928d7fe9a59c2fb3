"""The operator's page, and what they can put right."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from scrapewatch.tracker.actions import catalogue
from scrapewatch.tracker.rules.health import incidents_in
from scrapewatch.tracker.storage import listings, products
from scrapewatch.tracker.web import auth
from scrapewatch.tracker.web.monitoring import live_workers
from scrapewatch.tracker.web.rendering import page, redirect
from scrapewatch.tracker.web.shapes import PathId
from scrapewatch.tracker.web.site import TheSite, TheTracker

router = APIRouter(prefix="/operations", include_in_schema=False, dependencies=[Depends(auth.operator)])
_BY_FORM = [Depends(auth.submitter)]
_MOST_SUGGESTIONS = 50


@router.get("")
def overview(request: Request, site: TheSite) -> Response:
    tracker, stores = site.tracker, site.health()
    with tracker.database.read() as connection:
        suggestions = products.open_suggestions(connection, _MOST_SUGGESTIONS)
        named = listings.many(connection, {key for each in suggestions for key in each[:2]})
    return page(
        request,
        "operations.html",
        stores=stores,
        incidents=list(incidents_in(stores)),
        workers=live_workers(tracker),
        failed_jobs=tracker.queues.count_failed(),
        suggestions=suggestions,
        listings={listing.id: listing for listing in named},
    )


@router.post("/listings/{listing_id}/join/{other_id}", dependencies=_BY_FORM)
def join(tracker: TheTracker, listing_id: PathId, other_id: PathId) -> Response:
    catalogue.join(tracker, listing_id, other_id)
    return redirect("/operations")


@router.post("/listings/{listing_id}/dismiss/{other_id}", dependencies=_BY_FORM)
def dismiss(tracker: TheTracker, listing_id: PathId, other_id: PathId) -> Response:
    catalogue.dismiss(tracker, listing_id, other_id)
    return redirect("/operations")


@router.post("/listings/{listing_id}/split", dependencies=_BY_FORM)
def split(tracker: TheTracker, listing_id: PathId) -> Response:
    catalogue.split(tracker, listing_id)
    return redirect(f"/listings/{listing_id}")


@router.post("/listings/{listing_id}/void", dependencies=_BY_FORM)
def void(
    tracker: TheTracker, listing_id: PathId, at: Annotated[float, Form(allow_inf_nan=False)]
) -> Response:
    catalogue.void(tracker, listing_id, at)
    return redirect(f"/listings/{listing_id}")
