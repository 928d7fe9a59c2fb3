"""Product pages, read without selectors."""

from dataclasses import replace

from scrapewatch.formats import format_of
from scrapewatch.formats.rows import ParsedPage
from scrapewatch.model.errors import DriftError
from scrapewatch.model.urls import path_of
from scrapewatch.model.values import Row, currency_column
from scrapewatch.model.web import Response
from scrapewatch.sources.fields import PRODUCT_FIELDS
from scrapewatch.sources.source import Source


def read_product(source: Source, url: str, response: Response, last: Row | None = None) -> ParsedPage:
    """`last` is the item as the history has it."""
    # The product reader takes long to import, and listings do not need it.
    from scrapewatch.formats.product import with_fragment_of  # noqa: PLC0415

    if path_of(url) and not path_of(response.url) and "?" not in response.url:
        raise DriftError(f"{url} redirects to the shop's front page", "the product may be gone")
    page = format_of(source).read(source, replace(response, url=with_fragment_of(url, response.url)))
    (reading,) = page.readings
    reading.row["url"] = url
    if last and path_of(response.url) != path_of(url) and _is_another_article(reading.row, last):
        raise DriftError(
            f"{url} redirects to another product, {response.url}", "list that address if you want it"
        )
    reading.row |= _withheld(reading.row, last or {})
    return page


def _is_another_article(row: Row, last: Row) -> bool:
    code = next((name for name in ("gtin", "sku") if row[name] and last.get(name)), None)
    return bool(code and row[code] != last[code])


def _withheld(row: Row, last: Row) -> Row:
    """A sold-out page often drops its price and codes. They have not changed, so the last ones stand."""
    names = [name for name in PRODUCT_FIELDS if row[name] is None]
    # A page that no longer says "sold out" has news, even if we cannot read what it says now.
    names = [name for name in names if last.get(name) is not False]
    if "price" in names:
        names.append(currency_column("price"))
    return {name: last.get(name) for name in names}
