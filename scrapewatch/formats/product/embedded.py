"""Read the data that shop platforms and analytics tags leave in scripts and attributes."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any

from scrapewatch.formats.product.evidence import Reading, StatedOffer
from scrapewatch.formats.product.items import Item
from scrapewatch.formats.product.page import ProductPage
from scrapewatch.formats.product.values import (
    amount_of,
    as_list,
    currency_code,
    gtin_of,
    money_in,
    sku_of,
    stock_of,
    text_of,
)
from scrapewatch.reading.data import objects_in, state_mentioning
from scrapewatch.values.prices import looks_like_money
from scrapewatch.values.prices.currencies import from_minor_units
from scrapewatch.values.prices.mentions import mentions
from scrapewatch.values.prices.numbers import tidy

MAX_RECORDS = 2_000
_SAME_PRODUCT = 0.6
_COUNTED_IN_CENTS = ("USD", "EUR", "GBP", "CHF", "CAD", "AUD", "NZD")
"""In these, 5674 in a script is as likely to be 56.74."""


def _keys(names: str) -> tuple[str, ...]:
    """Each name in snake case and in camel case, the most telling first."""
    spellings = [(name, re.sub("_(.)", lambda found: found[1].upper(), name)) for name in names.split()]
    return tuple(dict.fromkeys(spelling for pair in spellings for spelling in pair))


_PRICE = _keys("""
    final_price sale_price special_price current_price selling_price discounted_price offer_price
    display_price price_amount product_price price Price unit_sale_price prices price_info pricing price_range
""")
_AMOUNT = (*_PRICE, *_keys("current now final sale sales gross amount value min_variant_price minimum_price"))
_OTHER_AMOUNT = re.compile(
    r"(current|final|sale|selling|primary|all)_?(retail|prices?|amount|value)", re.IGNORECASE
)
_DEEPEST_AMOUNT = 5
_NAME = _keys("product_name product_title item_name content_name name Name title display_name")
_DESCRIPTION = _keys("product item product_description")
_SKU = _keys("sku SKU product_sku reference product_code article_number")
_ID = _keys("product_id item_id id handle slug")
_LONG_NUMBER = re.compile(r"\d{7,}")
_OF_A_GROUP = re.compile(r"cat|coll|parent|group|list|page|brand|shop|store|seller|source|ref", re.IGNORECASE)
_STOCK = _keys("available is_in_stock in_stock available_for_sale is_available availability stock_status")
_CURRENCY = _keys("currency currency_code price_currency")
_PRICED = frozenset((*_PRICE, "variants"))

_SHOP_CURRENCY = re.compile(
    r"""(?:Shopify\.currency = \{"active"|currencyCode["']?)\s?:\s?["']([A-Z]{3})["']"""
)
_TRACKED = re.compile(
    r"""(?:ecomm_totalvalue|[Pp]roduct_?[Pp]rice|ViewContent['"][^;]{0,400}?\bvalue)"""
    r"""['"]?\s?[:=]\s{0,3}\[?['"]?(\d{1,9}(?:\.\d{1,6})?)(?![\d.]|,\d)"""
)
_TELLTALES = ("ecomm_total", "ViewContent", "tPrice", "t_price", "tprice")
"""Finding these is many times quicker than the pattern."""
_SUMMARIES = ("description", "og:description", "og:title", "twitter:data1")


def read_embedded(page: ProductPage) -> Reading:
    values = state_mentioning("rice", page.tree, page.html)
    records = (each for value in values for each in objects_in(value) if not _PRICED.isdisjoint(each))
    own = _own_records(page, list(islice(records, MAX_RECORDS)))
    currencies = (
        found[1] for text in page.scripts if "urrency" in text if (found := _SHOP_CURRENCY.search(text))
    )
    return Reading(
        "embedded-json",
        name=text_of(_first(own, _NAME)),
        currency=currency_code(next(currencies, None)),
        sku=sku_of(_first([record for record in own if "attributes" not in record], _SKU)),
        brand=text_of(_first(own, ("brand", "vendor", "item_brand", "brandName", "manufacturer_name"))),
        offers=tuple(offer for record in own for offer in _offers(page, record)),
    )


def echoed_amounts(page: ProductPage) -> set[Decimal]:
    """Amounts that the page repeats for search engines and advertisers, without saying of which product.

    Such an amount is no price by itself. But a shop sends them its product's price, and no instalment or extra.
    """
    texts = [page.title or "", *(page.meta.get(name, "") for name in _SUMMARIES)]
    signed = (each for text in texts if looks_like_money(text) for each in mentions(tidy(text)))
    prices = (money_in(each, page.place) for each in signed if not each.is_aside)
    scripts = (text for text in page.scripts if any(word in text for word in _TELLTALES))
    found = (each for text in scripts for each in islice(_TRACKED.finditer(text), 50))
    tracked = {amount for each in found if (amount := amount_of(each[1], page.place))}
    # A page that tracks more than two is listing other products too.
    return {price.amount for price in prices if price} | (tracked if len(tracked) <= 2 else set())


def _get(record: Item, keys: tuple[str, ...]) -> Any:
    value = next((record[key] for key in keys if record.get(key) not in (None, "")), None)
    # Tag managers give each property as a list, with an entry for each product.
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _first(records: list[Item], keys: tuple[str, ...]) -> Any:
    return next(filter(None, (_get(record, keys) for record in records)), None)


def _own_records(page: ProductPage, records: list[Item]) -> list[Item]:
    """Recommended products often have nearly the same name, so only the closest counts."""
    likenesses = [page.likeness_to_name(_name(record)) for record in records]
    enough = max(_SAME_PRODUCT, max(likenesses, default=0) - 0.05)
    return [
        record
        for record, likeness in zip(records, likenesses, strict=True)
        if likeness >= enough or "variation_id" in record or _is_in_url(page, record)
    ]


def _name(record: Item) -> str | None:
    """A record of a price may hold the product's own description."""
    for _ in range(3):
        if name := text_of(_get(record, _NAME)):
            return name
        inner = _get(record, _DESCRIPTION)
        record = inner if isinstance(inner, dict) else {}
    return None


def _is_in_url(page: ProductPage, record: Item) -> bool:
    """Shops have names of their own for an id, so any long number counts that is not said to be of a group."""
    numbers = (
        key
        for key, value in record.items()
        if isinstance(value, str | int) and _LONG_NUMBER.fullmatch(str(value))
    )
    keys = [*_SKU, *_ID, *(key for key in numbers if not _OF_A_GROUP.search(key))]
    return any(page.address.holds(sku_of(record[key])) for key in keys if key in record)


def _offers(page: ProductPage, record: Item) -> list[StatedOffer]:
    variants = [variant for variant in as_list(record.get("variants")) if isinstance(variant, dict)]
    offers = [_offer(page, variant) for variant in variants[:MAX_RECORDS]]
    if not any(offer.price for offer in offers):
        return [_offer(page, record)]
    # Shopify lists with each variant what a subscriber pays for it.
    plans = (plan for variant in variants for plan in as_list(variant.get("selling_plan_allocations")))
    prices = {plan["price"] for plan in plans if isinstance(plan, dict) and type(plan.get("price")) is int}
    reduced = {Decimal(price).scaleb(-2) for price in prices} - {offer.price for offer in offers}
    return offers + [StatedOffer(price, kind="restricted") for price in sorted(reduced)]


def _offer(page: ProductPage, record: Item) -> StatedOffer:
    offer = StatedOffer(
        in_stock=stock_of(_get(record, _STOCK)),
        sku=sku_of(_get(record, _SKU)),
        gtin=gtin_of(_get(record, ("gtin", "barcode", "ean", "ean13", "upc"))),
        asked_for=_is_asked_for(page, record),
    )
    price, currency = _price(page, record)
    is_long_integer = price is not None and price >= 1000 and price.as_tuple().exponent == 0
    may_be_cents = (
        is_long_integer and (currency or page.place.currency_for("¤") or "USD") in _COUNTED_IN_CENTS
    )
    return replace(offer, price=price, currency=currency, may_be_cents=may_be_cents)


def _price(page: ProductPage, record: Item) -> tuple[Decimal | None, str | None]:
    value, currency = _get(record, _PRICE), currency_code(_get(record, _CURRENCY))
    # Shopify counts in hundredths, whatever the currency.
    if type(value) is int and not {"public_title", "option1", "price_min"}.isdisjoint(record):
        return amount_of(Decimal(value).scaleb(-2), page.place), currency
    for _ in range(_DEEPEST_AMOUNT):
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = value[0]
        if isinstance(value, dict):
            currency = currency_code(_get(value, _CURRENCY)) or currency
            if type(cents := value.get("centAmount")) is int:
                value = from_minor_units(cents, currency).amount
            else:
                value = _get(value, (*_AMOUNT, *filter(_OTHER_AMOUNT.fullmatch, value)))
    return (None if isinstance(value, dict | list) else amount_of(value, page.place)), currency


def _is_asked_for(page: ProductPage, record: Item) -> bool:
    chosen = record.get("attributes")
    if "variation_id" in record and isinstance(chosen, dict) and any(chosen.values()):
        # WooCommerce names a variation by its attributes; an empty one means any.
        return all(page.address.parameters.get(name) == value for name, value in chosen.items() if value)
    is_variant = "variants" not in record
    return is_variant and any(
        page.address.selects(sku_of(record.get(key))) for key in ("id", "sku", "variation_id")
    )
