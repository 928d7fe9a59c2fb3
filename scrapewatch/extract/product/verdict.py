"""Ask every reader, and settle each of the product's values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from scrapewatch.extract.product import vocabulary
from scrapewatch.extract.product.ballot import Candidate, asked_for, elect
from scrapewatch.extract.product.details import read_details
from scrapewatch.extract.product.embedded import read_embedded
from scrapewatch.extract.product.evidence import Offer, Origin, Product, Reading
from scrapewatch.extract.product.layout import Layout
from scrapewatch.extract.product.markup import read_markup
from scrapewatch.extract.product.page import Page
from scrapewatch.extract.product.recipes import id_in, read_recipe, shop_for
from scrapewatch.extract.product.scoring import scored
from scrapewatch.extract.product.tags import price_tags
from scrapewatch.sources.shops import Shop

Claim: TypeAlias = tuple[Any, Origin]


def extract_product(
    html: str,
    url: str | None,
    *,
    shops: Sequence[Shop] = (),
    bundled_recipes: bool = True,
    locale: str | None = None,
) -> Product:
    """The page's own product. An error page gives one with nothing known."""
    shop = shop_for(url, shops, bundled=bundled_recipes)
    page = Page(html, url, (shop and shop.locale) or locale, shop.currency if shop else None)
    stated = [*read_markup(page), read_embedded(page)]
    if _is_error_page(page, stated):
        return Product()
    claims = _general_claims(page, stated)
    if shop:
        claims = _with_recipe(claims, page, shop, is_users=shop in shops)
    settled = {name: claim for name, each in claims.items() if (claim := _first_known(each))}
    if "price" not in settled:
        settled.pop("currency", None)
    values = {name: value for name, (value, _) in settled.items()}
    return Product(**values, origins={name: origin for name, (_, origin) in settled.items()})


def _first_known(claims: Iterable[Claim]) -> Claim | None:
    return next((claim for claim in claims if claim[0] is not None), None)


def _is_error_page(page: Page, stated: list[Reading]) -> bool:
    """A book may be called "Not Found", but then it has an offer under that name."""
    if any(reading.offers and page.likeness_to_name(reading.name) > 0.5 for reading in stated):
        return False
    return any(vocabulary.ERROR_PAGE.within(text) for text in [page.title or "", *page.headings[:1]])


def _general_claims(page: Page, stated: list[Reading]) -> dict[str, list[Claim]]:
    """For each value, what the readers say, the most trusted first."""
    layout = Layout(page, [reading.name for reading in stated[:-2] if reading.name])
    currencies = [
        (each.currency, reading.origin) for reading in stated for each in (reading, *reading.offers[:1])
    ]
    currency = _first_known(currencies)
    place = replace(page.place, currency=page.place.currency or (currency and currency[0]))
    winner = elect(stated, scored(layout, price_tags(layout, place)))
    visible = read_details(layout)
    markup, rest = stated[:-2], stated[-2:]
    is_product = bool(
        winner or markup or layout.buy_button or visible.sku or (layout.title and visible.in_stock is False)
    )
    claims: dict[str, list[Claim]] = {
        name: [*_of_variant(stated, name), *_of(order, name), *_of_offers(stated, winner, name)]
        for name, order in {"sku": [visible, *stated], "gtin": [*stated, visible]}.items()
    }
    claims |= {name: _of([*markup, visible, *rest], name) for name in ("name", "brand", "model")}
    claims["in_stock"] = [*_stock(stated, winner), *_of([visible] * is_product, "in_stock")]
    claims["price"] = [(winner.amount, winner.origin)] if winner else []
    claims["currency"] = [
        *_currency(winner),
        *currencies,
        (next(iter(place.local_currencies), None), "domain"),
    ]
    return claims


def _of(readings: list[Reading], name: str) -> list[Claim]:
    return [(getattr(reading, name), reading.origin) for reading in readings]


def _of_variant(stated: list[Reading], name: str) -> list[Claim]:
    return [(getattr(offer, name), reading.origin) for reading in stated for offer in asked_for(reading)]


def _of_offers(stated: list[Reading], winner: Candidate | None, name: str) -> list[Claim]:
    return [
        (getattr(offer, name), reading.origin) for reading in stated for offer in _offers_at(reading, winner)
    ]


def _offers_at(reading: Reading, winner: Candidate | None) -> list[Offer]:
    at_price = [offer for offer in reading.offers if winner and offer.price == winner.amount]
    return asked_for(reading) or at_price or list(reading.offers)


def _stock(stated: list[Reading], winner: Candidate | None) -> Iterator[Claim]:
    """In stock, if any offer at the chosen price is."""
    for reading in sorted(stated, key=lambda each: not asked_for(each)):
        known = [offer.in_stock for offer in _offers_at(reading, winner) if offer.in_stock is not None]
        yield (any(known) if known else reading.in_stock), reading.origin


def _currency(winner: Candidate | None) -> Iterator[Claim]:
    if winner:
        yield from ((offer.currency, origin) for origin, offer in winner.stated.items())
        if (shown := winner.best_shown) and shown.sign:
            yield shown.money.currency, "visible"


def _with_recipe(
    claims: dict[str, list[Claim]], page: Page, shop: Shop, *, is_users: bool
) -> dict[str, list[Claim]]:
    """A bundled recipe goes first. A user's stands alone for the values that it names, even if it finds none."""
    found = read_recipe(page, shop)
    if "price" in found and found["price"] is not None:
        found.setdefault("currency", None)
    merged = {
        name: [
            (found.get(name), "recipe"),
            *([] if is_users and name in found and name != "currency" else general),
        ]
        for name, general in claims.items()
    }
    if "sku" not in found:
        merged["sku"].insert(len(merged["sku"]) if is_users else 0, (id_in(page.url, shop), "url"))
    return merged  # type: ignore[return-value]
