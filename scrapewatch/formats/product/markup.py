"""Read schema.org items and OpenGraph tags: the page's own product, and its offers."""

from dataclasses import replace
from itertools import islice
from typing import Any

from scrapewatch.formats.product import vocabulary
from scrapewatch.formats.product.evidence import Origin, Reading, StatedOffer
from scrapewatch.formats.product.graph import follow_references, grouped, items_in, variants_of
from scrapewatch.formats.product.items import Item, json_ld_items, microdata, types_of
from scrapewatch.formats.product.offers import gtin_in, is_asked_for, is_used, offers_of, variant_offers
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
    text_of,
)
from scrapewatch.reading.data import objects_in

MAX_OFFERS = 3_000
_PRODUCT_TYPES = {"product", "productgroup", "productmodel", "individualproduct", "book", "vehicle", "car"}
_OTHER_PRODUCTS = {"itemlistelement", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "hasvariant"}
_SAME_PRODUCT = 0.4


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
