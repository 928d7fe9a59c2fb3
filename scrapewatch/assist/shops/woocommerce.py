"""WooCommerce's Store API, as a recipe over the JSON format."""

import re
from collections.abc import Iterator

from scrapewatch.assist.guess.result import Guess, Said
from scrapewatch.assist.looking import Landing
from scrapewatch.assist.shops.platform import Platform, first_record, json_in, offered, query_of, recipe_guess
from scrapewatch.formats.documents import HtmlDocument, joined
from scrapewatch.model.urls import host_of, origin_of, with_query
from scrapewatch.model.web import Response

_PAGE_SIZE = 100
_ROUTE = "wc/store/v1/products"
_ANY_STOCK = {"stock_status": "instock,outofstock,onbackorder"}
_WORDPRESS_API = "https://api.w.org/"
_PRICE = {"type": "price", "minor_units": "prices.currency_minor_unit"}
_FIELDS = {
    "id": "id",
    "name": {"select": "join(' – ', [name, variation][?@])", "unescape": True},
    # A product that has no price is given as free, and as not for sale.
    "price": {"select": "(prices.price != '0' || is_purchasable) && prices.price || null"} | _PRICE,
    "price_currency": "prices.currency_code",
    "former_price": {"select": "on_sale && prices.regular_price || null"} | _PRICE | {"optional": True},
    "former_price_currency": {"select": "on_sale && prices.currency_code || null", "optional": True},
    "in_stock": {"select": "is_in_stock", "type": "bool"},
    "sku": {"select": "sku", "unescape": True, "optional": True},
    "url": {"select": "permalink", "type": "url"},
}


def _is_catalogue(page: Response) -> bool:
    prices = first_record(json_in(page)).get("prices")
    return isinstance(prices, dict) and "currency_minor_unit" in prices


def _addresses(page: Response) -> Iterator[str]:
    origin = origin_of(page.url)
    named = [
        *re.findall(r"(.*?(?:/wp-json/|\?rest_route=/))", page.url)[:1],
        *re.findall(rf'<([^<>]+)>;\s*rel="{_WORDPRESS_API}"', page.headers.get("link", "")),
        *(str(found.value) for found in HtmlDocument(page).link(f'link[rel="{_WORDPRESS_API}"]')),
    ]
    roots = [root for link in named if host_of(root := joined(page.url, link)) == host_of(page.url)]
    for root in dict.fromkeys([*roots, f"{origin}/wp-json/", f"{origin}/?rest_route=/"]):
        yield with_query(f"{root.rstrip('/')}/{_ROUTE}", {"per_page": _PAGE_SIZE})


def _with_sold_out(landing: Landing, url: str, catalogue: Response) -> str:
    """A shop may hide what is sold out unless asked for it. One with stock words of its own would list less."""
    wider = with_query(url, _ANY_STOCK).replace("%2F", "/").replace("%2C", ",")
    answer = offered(landing, wider)
    return wider if answer and _is_catalogue(answer) and _total(answer) >= _total(catalogue) else url


def _total(catalogue: Response) -> int:
    total = catalogue.headers.get("x-wp-total", "")
    return int(total) if total.isdecimal() else 0


def _recipe(landing: Landing, catalogue: Response) -> Guess:
    """A product that has variants shows only its lowest price, so its variants stand in its place."""
    address, query = catalogue.url.partition("?")[0], query_of(catalogue.url)
    query = {name: value for name, value in query.items() if name != "page"}
    url = with_query(address, query | {"per_page": _PAGE_SIZE}).replace("%2F", "/")
    if "stock_status" not in "".join(query):
        url = _with_sold_out(landing, url, catalogue)
    variants = with_query(url, {"type": "variation"})
    is_filtered = bool(query.keys() - {"per_page", "rest_route"})
    listed = None if is_filtered else json_in(offered(landing, variants))
    settings: Said = {"url": url, "rows": "@", "fields": _FIELDS, "pages": {"number": "page"}}
    expect: Said = {"total": "header:x-wp-total"} if "x-wp-total" in catalogue.headers else {}
    note = "This is WooCommerce's public catalogue"
    if listed != [] and first_record(listed).get("type") != "variation":
        note += ". A product that has variants shows its lowest price."
        return recipe_guess(settings | {"expect": expect}, [], [note])
    skip = "type == 'variable' || type == 'grouped'"
    # The variants of an unpublished product stay listed. But a shop may also show all and sell nothing.
    if any(isinstance(each, dict) and each.get("is_purchasable") for each in json_in(catalogue) + listed):
        skip += " || (type == 'variation' && is_purchasable == `false`)"
    settings |= {"url": None, "urls": [url, variants], "skip": skip}
    return recipe_guess(
        settings | {"expect": expect | {"min_rows": 0}}, [], [f"{note}, with an item for each variant."]
    )


WOOCOMMERCE = Platform(
    "WooCommerce",
    re.compile(r"""content=["']?WooCommerce \d|/plugins/woocommerce/"""),
    _is_catalogue,
    _addresses,
    _recipe,
)
