"""What the shop answers at each path."""

import re
import secrets
from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from decimal import Decimal
from pathlib import Path

from . import abroad, feeds, pages, price_lists
from .clauses import terms
from .rule import CURRENCY, StoreProduct, Variant
from .seed import roll
from .store import PASSWORD, USERNAME, Store
from .web import HttpError, Paging, Reply, StoreRequest, json_reply, redirect

PRODUCTS_A_PAGE = 12
ENTRIES_A_PAGE = 10
RESULT_CAP = 1000

_FORM_TOKEN = "form-7c1e"
_POSTCODE = re.compile(r"([A-Z]{1,2}[0-9][A-Z0-9]?) *(?:[0-9][A-Z]{2})?")
_STATIC = {f"/static/{file.name}": file for file in (Path(__file__).parent / "static").iterdir()}


def answer(store: Store, request: StoreRequest) -> Reply:
    route = _product if request.path.startswith("/products/") else _ROUTES.get(request.path, _static)
    try:
        return route(store, request)
    except HttpError as refusal:
        return Reply(pages.layout(store, "Sorry", f"<h1>Sorry</h1><p>{refusal}</p>"), status=refusal.status)


def _static(_store: Store, request: StoreRequest) -> Reply:
    if not (file := _STATIC.get(request.path)):
        raise HttpError(404, "There is no such page.")
    return Reply(file.read_text("utf-8"), "text/css" if file.suffix == ".css" else "text/javascript")


def _robots(_store: Store, request: StoreRequest) -> Reply:
    rules = f"User-agent: *\nDisallow: /basket\n\nSitemap: {request.origin}/sitemap.xml\n"
    return Reply(rules, "text/plain")


def _sitemap(store: Store, request: StoreRequest) -> Reply:
    return Reply(pages.sitemap(request.origin + p.path for p in store.products()), "application/xml")


def _csv_list(store: Store, _request: StoreRequest) -> Reply:
    return Reply(price_lists.csv_list(store.products()), "text/csv")


def _merchant_feed(store: Store, request: StoreRequest) -> Reply:
    return Reply(price_lists.merchant_feed(store.products(), request.origin), "application/xml")


def _abroad(store: Store, _request: StoreRequest) -> Reply:
    return json_reply({"products": abroad.offers(store.day)})


def _rates(store: Store, _request: StoreRequest) -> Reply:
    return Reply(abroad.rates_file(store.day), "text/xml")


def _basket(store: Store, _request: StoreRequest) -> Reply:
    return Reply(pages.layout(store, "Basket", "<h1>Your basket is empty</h1>"))


def _listing(
    store: Store, request: StoreRequest, title: str, card: Callable[[StoreProduct], str], aside: str = ""
) -> Reply:
    products = store.products()
    paging = Paging.of(request, len(products), PRODUCTS_A_PAGE)
    content = (
        pages.heading(store.storefront, title, len(products))
        + aside
        + pages.grid(map(card, paging.cut(products)))
        + pages.pager(paging, f"{request.path}?page=")
    )
    return Reply(pages.layout(store, title, content))


def _catalogue(store: Store, request: StoreRequest) -> Reply:
    return _listing(store, request, "The catalogue", pages.card)


def _scroll(store: Store, _request: StoreRequest) -> Reply:
    heading = pages.heading(store.storefront, "Everything we sell", len(store.products()))
    return Reply(pages.layout(store, "Everything we sell", heading + pages.growing_list([], "")))


def _load_more(store: Store, _request: StoreRequest) -> Reply:
    products = store.products()
    heading = pages.heading(store.storefront, "Our shelves", len(products))
    shelves = pages.growing_list(map(pages.card, products[:PRODUCTS_A_PAGE]), pages.LOAD_MORE)
    return Reply(pages.layout(store, "Our shelves", heading + shelves))


def _delivery(store: Store, request: StoreRequest) -> Reply:
    """Shows nothing until it is told a postcode, which it then keeps in a cookie."""
    if request.method == "POST":
        if postcode := _POSTCODE.fullmatch(request.params.get("postcode", "").strip().upper()):
            return redirect("/delivery", {"Set-Cookie": f"district={postcode[1]}; Path=/; SameSite=Lax"})
        return Reply(pages.layout(store, "Local delivery", pages.postcode_form("That is not a UK postcode.")))
    district = request.cookie("district")
    if not district or "change" in request.params:
        return Reply(pages.layout(store, "Local delivery", pages.postcode_form()))
    return _listing(store, request, "Local delivery", pages.card, pages.delivery_note(district))


def _scroll_batch(store: Store, request: StoreRequest) -> Reply:
    products = store.products()
    paging = Paging.of(request, len(products), PRODUCTS_A_PAGE)
    cards = "".join(map(pages.card, paging.cut(products)))
    return json_reply({"html": cards, "done": paging.number == paging.last})


def _product(store: Store, request: StoreRequest) -> Reply:
    product = next((p for p in store.products() if p.path == request.path), None)
    if not product:
        raise HttpError(404, "We do not sell this at the moment.")
    chosen = [variant for variant in product.variants if variant.sku == request.params.get("variant")]
    shown: StoreProduct | Variant = chosen[0] if chosen else product
    head = pages.structured_data(product, shown, request.origin)
    return Reply(pages.layout(store, product.name, pages.product_details(product, shown), head))


def _login(store: Store, request: StoreRequest) -> Reply:
    if request.method != "POST":
        return Reply(pages.layout(store, "Sign in", pages.login_form(_FORM_TOKEN)))
    given = [request.params.get(name) for name in ("username", "password", "token")]
    if given != [USERNAME, PASSWORD, _FORM_TOKEN]:
        form = pages.login_form(_FORM_TOKEN, "Wrong username or password.")
        return Reply(pages.layout(store, "Sign in", form))
    session = secrets.token_hex(16)
    store.sessions.add(session)
    return redirect("/members", {"Set-Cookie": f"session={session}; Path=/; HttpOnly; SameSite=Lax"})


def _logout(store: Store, request: StoreRequest) -> Reply:
    if request.method != "POST":
        raise HttpError(405, "Use the button on the members’ page to sign out.")
    store.sessions.discard(request.cookie("session"))
    return redirect("/login", {"Set-Cookie": "session=; Path=/; Max-Age=0"})


def _members(store: Store, request: StoreRequest) -> Reply:
    if request.cookie("session") not in store.sessions:
        return redirect("/login")
    return _listing(store, request, "Members’ prices", pages.member_card, pages.SIGN_OUT)


def _entries(store: Store, request: StoreRequest, title: str, entries: list[str], link: str) -> Reply:
    paging = Paging.of(request, len(entries), ENTRIES_A_PAGE)
    content = f"<h1>{title}</h1>{''.join(paging.cut(entries))}{pages.pager(paging, link)}"
    return Reply(pages.layout(store, title, content))


def _news(store: Store, request: StoreRequest) -> Reply:
    return _entries(store, request, "News", [pages.post(p) for p in feeds.posts(store.day)], "/news?page=")


def _news_feed(store: Store, request: StoreRequest) -> Reply:
    latest = [post for post in feeds.posts(store.day) if not post.pinned][:ENTRIES_A_PAGE]
    return Reply(pages.rss(store, latest, request.origin), "application/rss+xml")


def _terms(store: Store, _request: StoreRequest) -> Reply:
    return Reply(pages.layout(store, "Terms of sale", pages.terms_of_sale(terms(store.day), store.day)))


def _reviews(store: Store, request: StoreRequest) -> Reply:
    entries = [pages.review(review) for review in feeds.reviews(store.day)]
    if request.params.get("sort") == "newest":
        return _entries(store, request, "Reviews", entries, "/reviews?sort=newest&amp;page=")
    entries.sort(key=lambda entry: roll("shuffle", store.day, entry))
    return _entries(store, request, "Reviews", entries, "/reviews?page=")


def _offer(item: StoreProduct | Variant) -> dict[str, object]:
    names = ("sku", "gtin", "name", "price", "stock", "in_stock")
    return {name: getattr(item, name) for name in names} | {"currency": CURRENCY}


def _products_api(store: Store, _request: StoreRequest) -> Reply:
    products = [
        _offer(product) | {"url": product.path, "variants": [_offer(v) for v in product.variants]}
        for product in store.products()
    ]
    return json_reply({"total": len(products), "products": products})


def _parts_api(store: Store, request: StoreRequest) -> Reply:
    """Like many real search APIs, it stops at a cap and does not say so."""
    lowest = request.read("min_price", lambda text: max(Decimal(text), Decimal(0)), "0")
    found = [part for part in feeds.parts(store.day) if part.price >= lowest]
    shown = found[:RESULT_CAP] if request.read("page", int, "1") == 1 else []
    return json_reply({"items": [{"id": p.id, "name": p.name, "price": p.price} for p in shown]})


def _slots_api(store: Store, request: StoreRequest) -> Reply:
    venue = request.params.get("venue")
    if venue not in feeds.VENUES:
        raise HttpError(404, "There is no such café.")
    free = feeds.slots(store.day, venue, request.read("date", date.fromisoformat), request.read("party", int))
    return json_reply({"slots": [asdict(slot) for slot in free]})


_ROUTES: dict[str, Callable[[Store, StoreRequest], Reply]] = {
    "/": _catalogue,
    "/abroad.json": _abroad,
    "/api/parts": _parts_api,
    "/api/products": _products_api,
    "/api/slots": _slots_api,
    "/basket": _basket,
    "/delivery": _delivery,
    "/login": _login,
    "/logout": _logout,
    "/members": _members,
    "/merchant.xml": _merchant_feed,
    "/more": _load_more,
    "/news": _news,
    "/news.rss": _news_feed,
    "/prices.csv": _csv_list,
    "/reviews": _reviews,
    "/robots.txt": _robots,
    "/scroll": _scroll,
    "/scroll/batch": _scroll_batch,
    "/sitemap.xml": _sitemap,
    "/stats/eurofxref/eurofxref-daily.xml": _rates,
    "/terms": _terms,
}
