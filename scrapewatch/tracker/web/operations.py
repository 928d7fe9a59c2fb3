"""The operator's page, and what they can put right."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from scrapewatch.tracker.actions import catalogue, corrections, reading
from scrapewatch.tracker.errors import RefusedError
from scrapewatch.tracker.rules.addresses import address_in
from scrapewatch.tracker.rules.health import incidents_in
from scrapewatch.tracker.storage import listings, products
from scrapewatch.tracker.web import auth
from scrapewatch.tracker.web.monitoring import live_workers
from scrapewatch.tracker.web.pages import listing_page
from scrapewatch.tracker.web.rendering import page, redirect
from scrapewatch.tracker.web.shapes import PathId, Text
from scrapewatch.tracker.web.site import Site, TheSite, TheTracker

router = APIRouter(prefix="/operations", include_in_schema=False, dependencies=[Depends(auth.operator)])
_BY_FORM = [Depends(auth.submitter)]
_MOST_SUGGESTIONS = 50

Moment = Annotated[float, Form(allow_inf_nan=False)]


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


@router.get("/listings/{listing_id}/join/{other_id}")
def ask_before_joining(
    request: Request, tracker: TheTracker, listing_id: PathId, other_id: PathId
) -> Response:
    sides = corrections.preview_join(tracker, listing_id, other_id)
    return page(request, "join.html", sides=sides, pauses=reading.store_pauses(tracker))


@router.post("/listings/{listing_id}/join/{other_id}", dependencies=_BY_FORM)
def join(tracker: TheTracker, listing_id: PathId, other_id: PathId) -> Response:
    corrections.join(tracker, listing_id, other_id)
    return redirect(f"/listings/{listing_id}")


@router.post("/listings/{listing_id}/dismiss/{other_id}", dependencies=_BY_FORM)
def dismiss(tracker: TheTracker, listing_id: PathId, other_id: PathId) -> Response:
    corrections.dismiss(tracker, listing_id, other_id)
    return redirect("/operations")


@router.post("/listings/{listing_id}/split", dependencies=_BY_FORM)
def split(tracker: TheTracker, listing_id: PathId) -> Response:
    corrections.split(tracker, listing_id)
    return redirect(f"/listings/{listing_id}")


@router.post("/listings/{listing_id}/join", dependencies=_BY_FORM)
def find_to_join(request: Request, site: TheSite, listing_id: PathId, other: Text = "") -> Response:
    try:
        found = reading.listing(site.tracker, _listing_named(site, address_in(other)))
    except RefusedError as error:
        return listing_page(request, listing_id, error, other=other)
    return redirect(f"/operations/listings/{listing_id}/join/{found.id}")


@router.post("/listings/{listing_id}/void", dependencies=_BY_FORM)
def void(site: TheSite, listing_id: PathId, at: Moment) -> Response:
    corrections.set_void(site.tracker, listing_id, at, void=True)
    site.drops.forget()
    return redirect(f"/listings/{listing_id}")


@router.post("/listings/{listing_id}/restore", dependencies=_BY_FORM)
def restore(site: TheSite, listing_id: PathId, at: Moment) -> Response:
    corrections.set_void(site.tracker, listing_id, at, void=False)
    site.drops.forget()
    return redirect(f"/listings/{listing_id}")


def _listing_named(site: Site, typed: str) -> int:
    """By its number, the address of its page here, or its address at the store."""
    if re.fullmatch(r"[0-9]{1,15}", typed):
        return int(typed)
    if linked := site.listing_linked_by(typed):
        return linked
    tracker = site.tracker
    with tracker.database.read() as connection:
        if found := catalogue.at_address(connection, catalogue.address_of(tracker, typed)):
            return found.id
    raise RefusedError("that address is not tracked", "paste it under Track first")
