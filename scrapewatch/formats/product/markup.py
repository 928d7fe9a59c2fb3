"""Read schema.org items and OpenGraph tags: the page's own product, and which of its offers are for anyone."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from scrapewatch.formats.product import vocabulary
from scrapewatch.formats.product.evidence import Origin, PriceKind, Reading, StatedOffer
from scrapewatch.formats.product.items import (
    Displayed,
    Item,
    follow_references,
    grouped,
    items_in,
    json_ld_items,
    microdata,
    types_of,
    variants_of,
)
from scrapewatch.formats.product.page import Address, ProductPage
from scrapewatch.formats.product.values import (
    as_list,
    currency_code,
    displayed_money,
    gtin_of,
    money_of,
    name_of,
    sku_of,
    stock_of,
    term_of,
    text_of,
)
from scrapewatch.model.values import Money
from scrapewatch.reading.data import objects_in

MAX_OFFERS = 3_000
_PRODUCT_TYPES = {"product", "productgroup", "productmodel", "individualproduct", "book", "vehicle", "car"}
_OTHER_PRODUCTS = {"itemlistelement", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "hasvariant"}
_SAME_PRODUCT = 0.4
_GTIN_KEYS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "ean", "upc", "isbn")
_INHERITED = ("pricecurrency", "availability", "itemcondition")
_FORMER_PRICE = re.compile(r"list|strikethrough|srp|regular|invoice|minimumadvertised")
_PART_OF_PRICE = re.compile(r"installment|subscription|downpayment|fee")
_NOT_NEW = re.compile(r"used|refurb|damaged")
_BASE_QUANTITIES = re.compile(r"10{0,3}(\.0+)?")
_PIECE = ("", "c62", "h87", "ea", "each", "piece", "pcs", "item")


def read_schema(page: ProductPage) -> list[Reading]:
    sources: dict[Origin, list[Any]] = {
        "json-ld": json_ld_items(page.tree),
        "microdata": microdata(page.tree),
    }
    readings = [_own_product(page, origin, roots) for origin, roots in sources.items()]
    return list(filter(None, readings))


def _own_product(page: ProductPage, origin: Origin, roots: list[Any]) -> Reading | None:
    items = list(objects_in(roots, but=_OTHER_PRODUCTS))
    follow_references(roots)
    products = [
        item for item in items if types_of(item) & _PRODUCT_TYPES or ("offers" in item and "name" in item)
    ]
    own = _own_items(page, grouped(products))
    if not any("offers" in item or "price" in item or "hasvariant" in item for item in own):
        own += _detached_offers(items, products)
    merged = {key: value for item in reversed(own) for key, value in item.items() if value}
    if sum("offers" in item for item in own) > 1 and "hasvariant" not in merged:
        merged["hasvariant"] = own
    return _reading(page, origin, merged) if merged else None


def _own_items(page: ProductPage, products: list[Item]) -> list[Item]:
    """The product that is most like the page, then any others that describe the same one."""
    ranked = sorted(products, key=lambda item: -_ownership(page, item))
    if not ranked:
        return []
    name = text_of(ranked[0].get("name"))
    same = [item for item in ranked if text_of(item.get("name")) == name]
    if _ownership(page, ranked[0]) >= _SAME_PRODUCT:
        return same
    alone = len(same) == len(ranked) and (name is not None or len(ranked) == 1)
    return same if alone and not _leads_elsewhere(page, ranked[0]) else []


def _ownership(page: ProductPage, item: Item) -> float:
    address = Address(text_of(item.get("url") or item.get("@id")))
    is_here = page.address.has_path_of(address) or page.address.holds(sku_of(item.get("sku")))
    is_variant = any(is_asked_for(page, each) for each in [item, *items_in(item.get("hasvariant"))])
    return page.likeness_to_name(text_of(item.get("name"))) + 0.5 * is_here + 0.5 * is_variant


def _leads_elsewhere(page: ProductPage, item: Item) -> bool:
    """Nothing like the page's heading, and it has a page of its own or the page links to it."""
    name = text_of(item.get("name"))
    if not name or not page.headings or page.likeness_to_name(name):
        return False
    addresses = [Address(text_of(each.get("url"))) for each in [item, *items_in(item.get("offers"))]]
    if page.address.path and any(each.path and not page.address.has_path_of(each) for each in addresses):
        return True
    return any(link.text(deep=False, strip=True) == name for link in page.tree.css("a[href], a[href] *"))


def _detached_offers(items: list[Item], products: list[Item]) -> list[Item]:
    """An offer outside any product is the page's own, if it is the only one."""
    attached = {id(item) for item in objects_in(list(products))}
    offers = [item for item in items if "price" in item and id(item) not in attached]
    offers = [item for item in offers if types_of(item) <= {"offer", "aggregateoffer"}]
    return [{"offers": offers}] if len(offers) == 1 and len(as_list(offers[0]["price"])) <= 2 else []


def _reading(page: ProductPage, origin: Origin, product: Item) -> Reading:
    variants = variants_of(product)
    of_variants = (offer for variant in variants for offer in variant_offers(page, variant))
    offers = tuple(islice(of_variants, MAX_OFFERS))
    if not any(offer.price for offer in offers) and ("offers" in product or not offers):
        offers = tuple(islice(offers_of(page, product), MAX_OFFERS))
    return Reading(
        origin,
        name=text_of(product.get("name")),
        in_stock=stock_of(product.get("availability")),
        sku=sku_of(product.get("sku")) or sku_of(product.get("productid")),
        gtin=gtin_in(product),
        brand=name_of(product.get("brand")) or name_of(product.get("manufacturer")),
        model=name_of(product.get("model")) or name_of(product.get("mpn")),
        offers=offers,
        is_used=is_used(product),
    )


def read_open_graph(page: ProductPage) -> Reading:
    def tag(*names: str) -> str | None:
        keys = (f"{prefix}:{name}" for name in names for prefix in ("product", "og", "og:product"))
        return next((page.meta[key] for key in keys if key in page.meta), None)

    currency = currency_code(tag("sale_price:currency", "price:currency"))
    place = replace(page.place, currency=currency or page.place.currency)
    prices = (money_of(tag(name), place) for name in ("sale_price:amount", "price:amount", "price"))
    price = next(filter(None, prices), None)
    if not price and vocabulary.PRICE_LABEL.begin(page.meta.get("twitter:label1", "")):
        price = displayed_money(page.meta.get("twitter:data1", ""), place)
    return Reading(
        "opengraph",
        name=tag("title"),
        currency=currency,
        in_stock=stock_of(tag("availability")),
        sku=sku_of(tag("retailer_item_id", "retailer_part_no", "sku") or page.meta.get("sku")),
        gtin=gtin_of(tag("gtin", "ean", "upc", "isbn")),
        brand=name_of(tag("brand")),
        model=tag("mfr_part_no"),
        offers=(StatedOffer(price.amount, currency or price.currency),) if price else (),
    )


def variant_offers(page: ProductPage, variant: Item) -> Iterator[StatedOffer]:
    address = Address(text_of(variant.get("url")))
    has_own_page = page.address.has_path_of(address) and not address.parameters
    asked_for = is_asked_for(page, variant) or has_own_page
    for offer in offers_of(page, variant):
        sku, gtin = offer.sku or sku_of(variant.get("sku")), offer.gtin or gtin_in(variant)
        yield replace(offer, sku=sku, gtin=gtin, asked_for=offer.asked_for or asked_for)


def offers_of(page: ProductPage, product: Item) -> Iterator[StatedOffer]:
    for outer in items_in(product.get("offers") or product.get("offer")) or [product]:
        inherited = {key: outer[key] for key in _INHERITED if key in outer}
        if "itemcondition" in product:
            inherited.setdefault("itemcondition", product["itemcondition"])
        for offer in items_in(outer.get("offers")) or [outer]:
            yield from _priced(page, inherited | offer)


def is_used(item: Item) -> bool:
    return _NOT_NEW.search(term_of(item.get("itemcondition"))) is not None


def gtin_in(item: Item) -> str | None:
    return next(filter(None, (gtin_of(item.get(key)) for key in _GTIN_KEYS)), None)


def is_asked_for(page: ProductPage, item: Item) -> bool:
    if not page.address.parameters:
        return False
    parameters = Address(text_of(item.get("url"))).parameters
    if parameters and parameters.items() <= page.address.parameters.items():
        return True
    return page.address.selects(sku_of(item.get("sku"))) or page.address.selects(gtin_in(item))


def _priced(page: ProductPage, offer: Item) -> Iterator[StatedOffer]:
    """One offer for each price that the item states, or one without a price."""
    about = next(iter(items_in(offer.get("itemoffered"))), {})
    unpriced = StatedOffer(
        in_stock=stock_of(offer.get("availability")),
        sku=sku_of(offer.get("sku") or about.get("sku")),
        gtin=gtin_in(offer) or gtin_in(about),
        asked_for=is_asked_for(page, offer) or is_asked_for(page, about),
        opens_range="price" not in offer and offer.get("lowprice") != offer.get("highprice"),
        kind="used" if is_used(offer) or is_used(about) else _kind(offer),
    )
    specifications = items_in(offer.get("pricespecification"))
    usable = [each for each in specifications if _is_whole_price(each)]
    stated = [(_kind(each), prices) for each in usable if (prices := _prices(page, each, offer))]
    if own := _prices(page, offer, offer):
        # The offer's own price wins, unless a specification repeats it and says that it is not for all.
        kinds = {kind for kind, prices in stated if prices[0].amount == own[0].amount}
        stated.insert(0, (min(kinds) if kinds and "plain" not in kinds else "plain", own))
    plain = [each for each in stated if each[0] == "plain"][:1] or _regular(page, offer, stated)
    others = [each for each in stated if each[0] != "plain"]
    for kind, prices in plain + others:
        whose = kind if unpriced.kind == "plain" else unpriced.kind
        yield from (
            replace(unpriced, price=each.amount, currency=each.currency, kind=whose) for each in prices
        )
    if not plain and not any(kind == "net" for kind, _ in others):
        yield unpriced


def _regular(page: ProductPage, offer: Item, stated: list[Any]) -> list[tuple[PriceKind, list[Money]]]:
    """A RegularPrice is what anyone pays, where no sale price stands beside it."""
    specifications = items_in(offer.get("pricespecification"))
    regular = [each for each in specifications if term_of(each.get("pricetype")) == "regularprice"]
    is_alone = regular and all(kind == "restricted" for kind, _ in stated)
    return [("plain", prices)] if is_alone and (prices := _prices(page, regular[0], offer)) else []


def _kind(holder: Item) -> PriceKind:
    least = text_of(next(iter(items_in(holder.get("eligiblequantity"))), {}).get("minvalue")) or ""
    is_bulk = least.isdecimal() and int(least) > 1
    if is_bulk or holder.get("validformembertier") or "lease" in term_of(holder.get("businessfunction")):
        return "restricted"
    flag = next(iter(as_list(holder.get("valueaddedtaxincluded"))), None)
    return "net" if flag is False or term_of(flag) == "false" else "plain"


def _is_whole_price(specification: Item) -> bool:
    """Not a former price, an instalment, a delivery charge or a price per unit."""
    kind = term_of(specification.get("pricetype")) + term_of(specification.get("pricecomponenttype"))
    is_charge = any("charge" in name for name in types_of(specification))
    if (
        is_charge
        or "billingduration" in specification
        or _FORMER_PRICE.search(kind)
        or _PART_OF_PRICE.search(kind)
    ):
        return False
    quantity = next(iter(items_in(specification.get("referencequantity"))), None)
    if quantity is None or "valuereference" in quantity:
        return True
    # Without a base of its own, 1 kg or 100 ml is more likely that base than the size of the pack.
    value, unit = (
        text_of(quantity.get("value")) or "1",
        term_of(quantity.get("unitcode") or quantity.get("unittext")),
    )
    return (value == "1" and unit in _PIECE) or not _BASE_QUANTITIES.fullmatch(value)


def _prices(page: ProductPage, holder: Item, offer: Item) -> list[Money]:
    currency = currency_code(holder.get("pricecurrency") or offer.get("pricecurrency"))
    place = replace(page.place, currency=currency or page.place.currency)
    values = as_list(holder.get("price") or holder.get("lowprice"))
    found = [
        (displayed_money if isinstance(value, Displayed) else money_of)(value, place) for value in values
    ]
    return [Money(money.amount, currency or money.currency) for money in found if money]
