"""Ask every reader, and settle each of the product's values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

from scrapewatch.formats.product import vocabulary
from scrapewatch.formats.product.details import id_in_url, read_details, weaker_sku
from scrapewatch.formats.product.embedded import read_embedded
from scrapewatch.formats.product.evidence import Origin, Product, Reading, StatedOffer
from scrapewatch.formats.product.layout import Layout
from scrapewatch.formats.product.markup import read_open_graph, read_schema
from scrapewatch.formats.product.page import ProductPage
from scrapewatch.formats.product.price import Candidate, candidates_of, eligible, ranked, winner
from scrapewatch.formats.product.recipes import id_in, read_recipe, shop_for
from scrapewatch.formats.product.stock import ShownStock, shown_stock
from scrapewatch.formats.product.tags import price_tags
from scrapewatch.reading import weights
from scrapewatch.reading.page import says_not_found
from scrapewatch.sources.shops import Shop

_NEAR_THE_TITLE = 100
"""In texts."""
SURE = 0.8
"""The chance from which a price needs no second look."""

Claim: TypeAlias = tuple[Any, Origin]
Claims: TypeAlias = dict[str, list[Claim]]
"""For each value, what the readers say, the most trusted first. None says nothing."""


@dataclass(frozen=True)
class ProductEvidence:
    layout: Layout
    schema: list[Reading]
    stated: list[Reading]
    """All that the page tells programs: `schema`, then OpenGraph and embedded data."""
    visible: Reading
    stock: ShownStock
    candidates: list[Candidate]

    @cached_property
    def ranking(self) -> list[tuple[Candidate, float]]:
        return ranked(self.candidates, weights.load("price"))

    @cached_property
    def price(self) -> Candidate | None:
        return winner(self.ranking)

    @property
    def is_sure(self) -> bool:
        return self.price is not None and self.ranking[0][1] >= SURE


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
    return _settle(gather(html, url, shop, locale), shop, shop in shops)


def is_product_page(html: str, url: str, *, shops: Sequence[Shop] = (), locale: str | None = None) -> bool:
    """For a page that nobody has said is one. A category shows prices too, and so do the terms of delivery."""
    shop = shop_for(url, shops, bundled=True)
    evidence = gather(html, url, shop, locale)
    product, layout = _settle(evidence, shop, shop in shops), evidence.layout
    if product.price is None:
        return product.in_stock is False and bool(product.sku or evidence.schema)
    price = evidence.price
    if product.origins["price"] != "visible" or not price or not price.tag:
        return True
    is_for_sale = product.in_stock is not None or product.origins.get("sku") == "visible"
    is_under_the_title = abs(price.tag.place - layout.anchor) < _NEAR_THE_TITLE
    is_plainly_a_price = evidence.is_sure and bool(
        price.signs["class: price"] or price.signs["called a price"]
    )
    return is_under_the_title and (is_for_sale or is_plainly_a_price) and not layout.sells_many


def price_doubts(html: str, url: str, *, shops: Sequence[Shop] = ()) -> list[tuple[str, str]]:
    """What someone who starts to watch this page should look at: each doubt, with what settles it."""
    shop = shop_for(url, shops)
    evidence = gather(html, url, shop, None)
    product = _settle(evidence, shop, shop in shops)
    if product.origins.get("price") in (None, "recipe") or any(
        each.variants_asked_for for each in evidence.stated
    ):
        return []
    for reading in evidence.stated:
        prices = {offer.price for offer in reading.offers if offer.price}
        variants = {offer.sku or offer.gtin for offer in reading.offers}
        is_of_variants = len(variants) > 1 or reading.origin == "embedded-json"
        if len(prices) > 1 and is_of_variants and product.price in prices:
            doubt = (
                f"the product has variants from {min(prices)} to {max(prices)}, and the address names none"
            )
            return [(doubt, "choose one in your browser, and add the address that it then shows")]
    if evidence.is_sure:
        return []
    rival = evidence.ranking[1][0].amount
    doubt = (
        f"the price may be {rival}, not {product.price}" if rival else f"{product.price} may not be its price"
    )
    return [(doubt, "compare it with the page, and if it is wrong, name the price in a `[[shops]]` recipe")]


def _settle(evidence: ProductEvidence, shop: Shop | None, is_users: bool) -> Product:
    if _is_error_page(evidence):
        return Product()
    claims = _claims(evidence)
    if shop:
        claims |= _recipe_claims(claims, evidence.layout.page, shop, is_users=is_users)
    settled = {name: claim for name, each in claims.items() if (claim := _first_known(each))}
    if "price" not in settled:
        settled.pop("currency", None)
    values = {name: value for name, (value, _) in settled.items()}
    return Product(**values, origins={name: origin for name, (_, origin) in settled.items()})


def gather(html: str, url: str | None, shop: Shop | None, locale: str | None) -> ProductEvidence:
    page = ProductPage(html, url, (shop and shop.locale) or locale, shop.currency if shop else None)
    schema = read_schema(page)
    stated = [*schema, read_open_graph(page), read_embedded(page)]
    layout = Layout(page, [reading.name for reading in schema if reading.name])
    currency = _first_known([(page.place.currency, "recipe"), *_stated_currencies(stated)])
    place = replace(page.place, currency=currency[0] if currency else None)
    stock = shown_stock(layout)
    stated, tags = eligible(layout, stock, stated, price_tags(layout, place))
    candidates = candidates_of(layout, stock, stated, tags)
    return ProductEvidence(layout, schema, stated, read_details(layout), stock, candidates)


def _first_known(claims: Iterable[Claim]) -> Claim | None:
    return next((claim for claim in claims if claim[0] is not None), None)


def _is_error_page(evidence: ProductEvidence) -> bool:
    """A book may be called "Not Found", but then it is on offer."""
    page = evidence.layout.page
    if any(reading.offers and page.likeness_to_name(reading.name) > 0.5 for reading in evidence.stated):
        return False
    if evidence.is_sure and evidence.layout.buy_button is not None:
        return False
    # "No longer available" is also what a product's page says when it has sold out.
    return any(
        vocabulary.ERROR_PAGE.within(text)
        or (says_not_found(text) and not vocabulary.UNAVAILABLE.within(text))
        for text in [page.title or "", *page.headings[:1]]
    )


def _claims(evidence: ProductEvidence) -> Claims:
    stated, visible, price = evidence.stated, evidence.visible, evidence.price
    markup_first = [*evidence.schema, visible, *stated]
    return {
        **{name: _of(markup_first, name) for name in ("name", "brand", "model")},
        "price": [(price.amount, price.origin)] if price else [],
        "currency": list(_currencies(evidence)),
        "in_stock": list(_stock(evidence)),
        "sku": list(_skus(evidence)),
        "gtin": _codes(evidence, "gtin", markup_first),
    }


def _of(readings: list[Reading], name: str) -> list[Claim]:
    return [(getattr(reading, name), reading.origin) for reading in readings]


def _skus(evidence: ProductEvidence) -> Iterator[Claim]:
    """The code that a shopper can see and quote goes before the shop's internal one."""
    stated = _codes(evidence, "sku", [evidence.visible, *evidence.stated])
    yield from stated
    if not _first_known(stated):
        yield weaker_sku(evidence.layout), "visible"
        yield id_in_url(evidence.layout.page), "url"


def _codes(evidence: ProductEvidence, name: str, readings: list[Reading]) -> list[Claim]:
    """The code of the URL's variant, then the product's, then that of an offer at the chosen price."""
    variants = [(offer, reading) for reading in evidence.stated for offer in reading.variants_asked_for]
    offers = [
        (offer, reading) for reading in evidence.stated for offer in _offers_at(reading, evidence.price)
    ]
    first, last = (
        [(getattr(offer, name), each.origin) for offer, each in pairs] for pairs in (variants, offers)
    )
    return [*first, *_of(readings, name), *last]


def _offers_at(reading: Reading, price: Candidate | None) -> list[StatedOffer]:
    amount = price.amount if price else None
    at_price = [offer for offer in reading.offers if offer.price == amount]
    return reading.variants_asked_for or at_price or list(reading.offers)


def _stock(evidence: ProductEvidence) -> Iterator[Claim]:
    """The URL's variant, then a plain statement on the page, then any offer at the chosen price."""
    for reading in evidence.stated:
        yield from ((offer.in_stock, reading.origin) for offer in reading.variants_asked_for)
    shown = evidence.stock
    is_product = evidence.price or evidence.schema or evidence.visible.sku or shown.is_about_goods
    if is_product and shown.is_firm:
        yield shown.in_stock, "visible"
    for reading in evidence.stated:
        known = [
            offer.in_stock for offer in _offers_at(reading, evidence.price) if offer.in_stock is not None
        ]
        yield (any(known) if known else reading.in_stock), reading.origin
    if is_product and (evidence.price or not shown.in_stock):
        yield shown.in_stock, "visible"


def _stated_currencies(stated: list[Reading]) -> list[Claim]:
    of_offers: list[Claim] = [(each.offers[0].currency, each.origin) for each in stated if each.offers]
    return of_offers + _of(stated, "currency")


def _currencies(evidence: ProductEvidence) -> Iterator[Claim]:
    if price := evidence.price:
        yield from ((offer.currency, origin) for origin, offer in price.stated.items())
        if (shown := price.tag) and shown.mention.sign:
            yield shown.money.currency, "visible"
    yield from _stated_currencies(evidence.stated)
    yield next(iter(evidence.layout.page.place.local_currencies), None), "domain"


def _recipe_claims(claims: Claims, page: ProductPage, shop: Shop, *, is_users: bool) -> Claims:
    """A bundled recipe goes first. A user's stands alone for the values that it names, found or not."""
    identifier: Claim = (id_in(page.url, shop), "url")
    skus = [*claims["sku"], identifier] if is_users else [identifier, *claims["sku"]]
    claims = claims | {"sku": skus}
    for name, value in read_recipe(page, shop).items():
        claims[name] = [(value, "recipe"), *([] if is_users else claims[name])]
    return claims
