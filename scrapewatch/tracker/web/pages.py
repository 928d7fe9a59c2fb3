"""The pages about prices and watches."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from scrapewatch.tracker.actions import accounts, catalogue, reading, watching
from scrapewatch.tracker.actions.watching import Target
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.errors import NotFoundError, RefusedError
from scrapewatch.tracker.rules.addresses import address_in
from scrapewatch.tracker.rules.targets import read_target
from scrapewatch.tracker.storage import listings, points, products
from scrapewatch.tracker.storage.accounts import User
from scrapewatch.tracker.storage.listings import Listing
from scrapewatch.tracker.storage.schema import LARGEST_ID
from scrapewatch.tracker.storage.watches import Channel, Scope
from scrapewatch.tracker.web.auth import Member, Submitter, is_operator, submitter, visitor
from scrapewatch.tracker.web.rendering import form_page, page, redirect, sign_in_path
from scrapewatch.tracker.web.shapes import PathId, Text
from scrapewatch.tracker.web.site import TheSite, TheTracker, admit, site_of
from scrapewatch.tracker.wording import amount
from scrapewatch.values.prices import to_minor_units

router = APIRouter(include_in_schema=False, dependencies=[Depends(admit)])

Channels = Annotated[list[Channel], Form(default_factory=list)]

_POINTS_A_PAGE = 200


class WatchForm(NamedTuple):
    target: str
    channels: Sequence[Channel] = ("email",)
    scope: Scope = "product"


@router.get("/")
def home(request: Request, url: str = "") -> Response:
    return _home_page(request, url)


@router.get("/drops")
def drops(request: Request, site: TheSite) -> Response:
    return page(request, "drops.html", drops=site.drops(), pauses=reading.store_pauses(site.tracker))


@router.post("/track")
def track(request: Request, site: TheSite, url: Text = "", csrf: Text = "") -> Response:
    """A visitor's address waits until they have signed in."""
    tracker, user = site.tracker, submitter(request, csrf) if visitor(request) else None
    try:
        address = address_in(url)
        if listing_id := site.listing_linked_by(address):
            return redirect(f"/listings/{reading.listing(tracker, listing_id).id}")
        if user:
            return redirect(f"/listings/{catalogue.look_up(tracker, user, address).id}")
        return redirect(sign_in_path(f"/?{urlencode({'url': catalogue.address_of(tracker, address).url})}"))
    except RefusedError as error:
        return _home_page(request, url, error)


@router.get("/listings/{listing_id}")
def listing(request: Request, listing_id: PathId, before: Annotated[float, Query(ge=0)] = inf) -> Response:
    return listing_page(request, listing_id, before=before)


@router.post("/listings/{listing_id}/watch")
def watch_listing(
    request: Request,
    tracker: TheTracker,
    user: Submitter,
    listing_id: PathId,
    channels: Channels,
    target: Text = "",
    scope: Annotated[Scope, Form()] = "listing",
    replacing: Annotated[int | None, Form(ge=0, le=LARGEST_ID)] = None,
) -> Response:
    """Someone who already watches the listing is asked first, and answers with `replacing`: a watch, or 0."""
    found, form = reading.listing(tracker, listing_id), WatchForm(target, channels, scope)
    subject = scope, found.id if scope == "listing" else found.product_id
    currency = found.price.currency or _first_currency(tracker, found, scope)
    try:
        wanted = _target(target, currency)
        earlier = [each.watch for each in watching.covering(tracker, user, found.id)]
        is_repeat = any((each.scope, each.target_cents) == (scope, wanted.cents) for each in earlier)
        if earlier and replacing is None and not is_repeat:
            watching.refuse_unusable(wanted, channels)
            return page(request, "replace.html", listing=found, earlier=earlier, form=form, target=wanted)
        watched = watching.create(tracker, user, subject, wanted, channels, found.id, replacing)
    except RefusedError as error:
        return listing_page(request, listing_id, error, form=form)
    return redirect(f"/watches/{watched.watch.id}")


@router.get("/watches")
def watches(request: Request, tracker: TheTracker, user: Member) -> Response:
    return page(
        request,
        "watches.html",
        watches=watching.page(tracker, user)[::-1],
        pauses=reading.store_pauses(tracker),
        working=accounts.working_channels(tracker, user),
    )


@router.get("/watches/{watch_id}")
def watch(request: Request, user: Member, watch_id: PathId) -> Response:
    return _watch_page(request, user, watch_id)


@router.post("/watches/{watch_id}")
def change(
    request: Request,
    tracker: TheTracker,
    user: Submitter,
    watch_id: PathId,
    channels: Channels,
    target: Text = "",
) -> Response:
    currency = watching.get(tracker, user, watch_id).watch.currency
    try:
        watching.change(tracker, user, watch_id, _target(target, currency), channels)
    except RefusedError as error:
        return _watch_page(request, user, watch_id, error, WatchForm(target, channels))
    return redirect(f"/watches/{watch_id}")


@router.post("/watches/{watch_id}/pause")
def pause(
    tracker: TheTracker, user: Submitter, watch_id: PathId, paused: Annotated[bool, Form()]
) -> Response:
    watching.change(tracker, user, watch_id, paused=paused)
    return redirect(f"/watches/{watch_id}")


@router.post("/watches/{watch_id}/delete")
def delete(tracker: TheTracker, user: Submitter, watch_id: PathId) -> Response:
    with suppress(NotFoundError):  # The second of a double click.
        watching.delete(tracker, user, watch_id)
    return redirect("/watches")


def listing_page(
    request: Request,
    listing_id: int,
    error: RefusedError | None = None,
    *,
    form: WatchForm | None = None,
    other: str | None = None,
    before: float = inf,
) -> Response:
    """`form` and `other` are what was typed into the watch form, and into the operator's."""
    tracker, user = site_of(request).tracker, visitor(request)
    found, pauses = reading.listing(tracker, listing_id), reading.store_pauses(tracker)
    if found.price.checked_at is None:
        return page(request, "pending.html", listing=found, pause=pauses.get(found.store))
    suggested = amount(max(found.price_cents * 9 // 10, 1), found.price.currency) if found.price_cents else ""
    return form_page(
        request,
        "listing.html",
        error,
        listing=found,
        offers=reading.offers(tracker, found.product_id),
        watches=watching.covering(tracker, user, found.id) if user else [],
        working=accounts.working_channels(tracker, user) if user else [],
        pauses=pauses,
        form=form or WatchForm(suggested),
        other=other,
        **(_corrections(tracker, found, before) if is_operator(request, user) else {}),
    )


def _corrections(tracker: Tracker, found: Listing, before: float) -> dict[str, Any]:
    with tracker.database.read() as connection:
        shown = points.latest(connection, found.id, _POINTS_A_PAGE + 1, before)
        left = found.split_from and products.current_id(connection, found.split_from)
        return {
            "points": shown[:_POINTS_A_PAGE],
            "older": shown[_POINTS_A_PAGE - 1][0] if shown[_POINTS_A_PAGE:] else None,
            "is_latest": before == inf,
            "voided": points.voided(connection, found.id),
            "split_from": listings.of_products(connection, {left or 0} - {found.product_id}),
        }


def _home_page(request: Request, url: str, error: RefusedError | None = None) -> Response:
    site = site_of(request)
    pauses = reading.store_pauses(site.tracker)
    return form_page(request, "home.html", error, drops=site.drops()[:8], pauses=pauses, url=url)


def _watch_page(
    request: Request,
    user: User,
    watch_id: int,
    error: RefusedError | None = None,
    form: WatchForm | None = None,
) -> Response:
    tracker = site_of(request).tracker
    watched = watching.get(tracker, user, watch_id)
    form = form or WatchForm(
        amount(watched.watch.target_cents, watched.watch.currency), watched.watch.channels
    )
    return form_page(
        request,
        "watch.html",
        error,
        watched=watched,
        alerts=watching.fired(tracker, user, watch_id),
        form=form,
        pauses=reading.store_pauses(tracker),
        working=accounts.working_channels(tracker, user),
    )


def _first_currency(tracker: Tracker, found: Listing, scope: Scope) -> str | None:
    """For a listing that has shown no price: that of its product's other stores."""
    others = reading.offers(tracker, found.product_id) if scope == "product" else []
    return next((each.price.currency for each in others if each.price.currency), None)


def _target(typed: str, currency: str | None) -> Target:
    price = read_target(typed, currency)
    return Target(to_minor_units(price), price.currency, in_hundredths=price.currency is None)
