"""Find a shop's recipe, and read by it a page or the shop's feed."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import regex

from scrapewatch.formats.json_paths import searcher
from scrapewatch.formats.product.evidence import Product
from scrapewatch.formats.product.page import ProductPage
from scrapewatch.formats.product.values import (
    TEXT_READERS,
    currency_code,
    displayed_money,
    money_of,
    stock_of,
)
from scrapewatch.model.errors import DriftError
from scrapewatch.model.secrets import expand
from scrapewatch.model.values import Money, from_json
from scrapewatch.sources.base import parse_toml, validated
from scrapewatch.sources.shops import Feed, Shop
from scrapewatch.sources.types import split_selector
from scrapewatch.values.prices.currencies import from_minor_units
from scrapewatch.values.prices.elements import price_text
from scrapewatch.values.prices.places import domain_of, place_of

_MAX_MATCHES = 20
_READERS = {**TEXT_READERS, "in_stock": stock_of}


@cache
def bundled_shops() -> tuple[Shop, ...]:
    text = files("scrapewatch.formats.product").joinpath("recipes.toml").read_text("utf-8")
    return tuple(validated(Shop, shop, "recipes.toml") for shop in parse_toml(text, "recipes.toml")["shops"])


def shop_for(url: str | None, shops: Sequence[Shop] = (), *, bundled: bool = True) -> Shop | None:
    """The recipe for a URL: the user's, or else a bundled one."""
    domain = domain_of(url)
    known = [*shops, *(bundled_shops() if bundled else ())]
    return next((shop for shop in known if shop.covers(domain)), None)


def product_id(url: str, shops: Sequence[Shop] = ()) -> str | None:
    """The store's own id in a product's URL, such as an ASIN."""
    recipes = filter(None, [shop_for(url, shops), shop_for(url)])
    return next(filter(None, (id_in(url, shop) for shop in recipes)), None)


def id_in(url: str | None, shop: Shop) -> str | None:
    match = regex.search(shop.product_id, url) if url and shop.product_id else None
    return next(filter(None, match.groups()), None) if match else None


def read_recipe(page: ProductPage, shop: Shop) -> dict[str, Any]:
    """The values that the recipe speaks of; None for those that it does not find."""
    found: dict[str, Any] = {
        name: next(filter(None, map(read, _texts(page, selectors))), None)
        for name, read in TEXT_READERS.items()
        if (selectors := getattr(shop, name))
    }
    if shop.price:
        price = next(filter(None, _prices(page, shop.price)), None)
        found["price"] = price.amount if price else None
        if price and price.currency:
            found["currency"] = price.currency
    if shop.currency:
        found.setdefault("currency", shop.currency)
    if (in_stock := _stock(page, shop)) is not None:
        found["in_stock"] = in_stock
    return found


def _texts(page: ProductPage, selectors: Sequence[str]) -> Iterator[str | None]:
    for css, attribute in map(split_selector, selectors):
        for node in page.tree.css(css)[:_MAX_MATCHES]:
            yield node.attributes.get(attribute) if attribute else node.text(separator=" ")


def _prices(page: ProductPage, selectors: Sequence[str]) -> Iterator[Money | None]:
    for css, attribute in map(split_selector, selectors):
        for node in page.tree.css(css)[:_MAX_MATCHES]:
            if attribute:
                yield money_of(node.attributes.get(attribute), page.place)
            else:
                yield displayed_money(price_text(node), page.place)


def _stock(page: ProductPage, shop: Shop) -> bool | None:
    """An `in_stock` element that says "Sold out" means just that."""
    if list(_texts(page, shop.out_of_stock)):
        return False
    statuses = list(_texts(page, shop.in_stock))
    return stock_of(statuses[0]) is not False if statuses else None


def feed_url(url: str, shop: Shop, environ: Mapping[str, str]) -> str | None:
    """Where the feed answers for the product at `url`. It may hold a secret."""
    identifier = id_in(url, shop)
    if not shop.feed or not identifier:
        return None
    return expand(shop.feed.url, environ).replace("{id}", quote(identifier, safe=""))


def read_feed(body: str | bytes, shop: Shop) -> Product:
    if not shop.feed:
        return Product()
    given = _select(body, shop.feed)
    values: dict[str, Any] = {name: read(given.get(name)) for name, read in _READERS.items()}
    currency = currency_code(given.get("currency")) or shop.currency
    if money := money_of(given["price"], place_of(shop.locale, currency)):
        currency = currency or money.currency
        money = from_minor_units(int(money.amount), currency) if shop.feed.minor_units else money
        values |= {"price": money.amount, "currency": currency}
    return Product(**values, origins={name: "feed" for name, value in values.items() if value is not None})


def _select(body: str | bytes, feed: Feed) -> dict[str, Any]:
    paths = {name: path for name in ("price", "currency", *_READERS) if (path := getattr(feed, name))}
    try:
        answer = from_json(body)
        return {name: searcher(path)(answer) for name, path in paths.items()}
    except (ValueError, RecursionError) as error:
        raise DriftError(f"the feed's answer is not the JSON that its recipe expects: {error}") from None
