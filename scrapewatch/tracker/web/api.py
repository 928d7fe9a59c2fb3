"""The /v1 routes, but for the charts."""

import math
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from scrapewatch.tracker import push
from scrapewatch.tracker.actions import accounts, catalogue, reading, watching
from scrapewatch.tracker.errors import RefusedError
from scrapewatch.tracker.rules.addresses import LONGEST_URL
from scrapewatch.tracker.storage.watches import Scope
from scrapewatch.tracker.web import shapes
from scrapewatch.tracker.web.auth import Caller, caller
from scrapewatch.tracker.web.extension_api import refuse_outdated_extension
from scrapewatch.tracker.web.shapes import ListingView, PathId, WatchView, failures
from scrapewatch.tracker.web.site import TheSite, TheTracker, admit

_FIRST_FETCH_SECONDS = 2

router = APIRouter(prefix="/v1", responses=failures(400, 401, 403, 404, 413, 422, 429, 503))
public = APIRouter(prefix="/v1", responses=failures(429, 503), dependencies=[Depends(admit)])


@router.get(
    "/products/lookup",
    tags=["prices"],
    responses={202: {"model": ListingView, "description": "Tracked, and not yet fetched."}},
)
def look_up(
    request: Request,
    site: TheSite,
    user: Caller,
    response: Response,
    url: Annotated[str, Query(max_length=LONGEST_URL)],
) -> ListingView:
    """Find a listing by its URL. An unknown one starts being tracked."""
    listing = catalogue.look_up(site.tracker, user, url)
    refuse_outdated_extension(request, listing.price.currency)
    pauses = reading.store_pauses(site.tracker)
    if listing.price.checked_at:
        site.count_view(listing.id)
    elif listing.plan.rejected:
        raise RefusedError(f"this address cannot be tracked: {listing.plan.problem}")
    else:
        response.status_code = 202
        response.headers["Retry-After"] = str(math.ceil(pauses.get(listing.store, 0)) + _FIRST_FETCH_SECONDS)
    return ListingView.of(listing, pauses)


@router.get("/products/{product_id:int}", tags=["prices"], dependencies=[Depends(caller)])
def get_product(tracker: TheTracker, product_id: PathId) -> shapes.ProductView:
    """Its offers across stores, the cheapest first."""
    offers, pauses = reading.offers(tracker, product_id), reading.store_pauses(tracker)
    return shapes.ProductView(
        product_id=offers[0].product_id, listings=[ListingView.of(each, pauses) for each in offers]
    )


@router.get("/listings/{listing_id}", tags=["prices"], dependencies=[Depends(caller)])
def get_listing(tracker: TheTracker, listing_id: PathId) -> ListingView:
    return ListingView.of(reading.listing(tracker, listing_id), reading.store_pauses(tracker))


@router.get("/listings/{listing_id}/watches", tags=["watches"])
def list_listings_watches(tracker: TheTracker, user: Caller, listing_id: PathId) -> shapes.Watches:
    """Your watches that cover it, those of its product too."""
    listing = reading.listing(tracker, listing_id)
    own = watching.covering(tracker, user, listing.id)
    return shapes.Watches(watches=list(map(WatchView.of, own)))


@public.get("/drops", tags=["prices"])
def biggest_drops(site: TheSite) -> shapes.Drops:
    """The 100 confirmed prices that are furthest below those of 24 hours ago. Needs no account."""
    pauses = reading.store_pauses(site.tracker)
    return shapes.Drops(drops=[shapes.DropView.of_drop(drop, pauses) for drop in site.drops()])


@router.post("/watches", tags=["watches"], status_code=201)
def create_watch(tracker: TheTracker, user: Caller, new: shapes.NewWatch) -> WatchView:
    """The same subject and target again give the same watch."""
    subject: tuple[Scope, int] = (
        ("listing", new.listing_id) if new.listing_id else ("product", new.product_id or 0)
    )
    return WatchView.of(
        watching.create(
            tracker, user, subject, watching.Target(new.target_price_cents, new.currency), new.channels
        )
    )


@router.get("/watches", tags=["watches"])
def list_watches(
    tracker: TheTracker,
    user: Caller,
    cursor: Annotated[str, Query(pattern=r"^[0-9]{0,15}$", description="An earlier `next_cursor`.")] = "",
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> shapes.WatchPage:
    """Oldest first."""
    found = watching.page(tracker, user, int(cursor or 0), limit + 1)
    following = str(found[limit - 1].watch.id) if len(found) > limit else None
    return shapes.WatchPage(watches=list(map(WatchView.of, found[:limit])), next_cursor=following)


@router.get("/watches/{watch_id}", tags=["watches"])
def get_watch(tracker: TheTracker, user: Caller, watch_id: PathId) -> WatchView:
    return WatchView.of(watching.get(tracker, user, watch_id))


@router.patch("/watches/{watch_id}", tags=["watches"])
def change_watch(
    tracker: TheTracker, user: Caller, watch_id: PathId, change: shapes.WatchChange
) -> WatchView:
    """A new target, or waking a paused watch, starts it afresh."""
    paused = None if change.status is None else change.status == "paused"
    target = watching.Target(change.target_price_cents) if change.target_price_cents else None
    return WatchView.of(watching.change(tracker, user, watch_id, target, change.channels, paused))


@router.delete("/watches/{watch_id}", tags=["watches"], status_code=204)
def delete_watch(tracker: TheTracker, user: Caller, watch_id: PathId) -> None:
    watching.delete(tracker, user, watch_id)


@router.get("/watches/{watch_id}/alerts", tags=["watches"])
def list_alerts(tracker: TheTracker, user: Caller, watch_id: PathId) -> shapes.Alerts:
    """The latest 100, newest first, each with why it fired."""
    return shapes.Alerts(alerts=list(map(shapes.AlertView.of, watching.fired(tracker, user, watch_id))))


@router.get("/push/key", tags=["push"], dependencies=[Depends(caller)])
def get_push_key(tracker: TheTracker) -> shapes.PushKey:
    """The `applicationServerKey` to subscribe with."""
    return shapes.PushKey(public_key=push.public_key(tracker))


@router.post("/push/subscriptions", tags=["push"], status_code=204)
def subscribe(tracker: TheTracker, user: Caller, subscription: shapes.PushSubscription) -> None:
    accounts.subscribe(tracker, user, subscription.endpoint, subscription.keys.p256dh, subscription.keys.auth)


@router.delete("/push/subscriptions", tags=["push"], status_code=204)
def unsubscribe(tracker: TheTracker, user: Caller, endpoint: Annotated[shapes.Endpoint, Query()]) -> None:
    accounts.drop_subscription(tracker, user, endpoint)
