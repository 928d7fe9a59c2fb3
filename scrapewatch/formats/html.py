"""HTML pages: listings that are read by CSS selectors, and product pages that need none."""

import re
from typing import Any

from scrapewatch.formats.base import Format
from scrapewatch.formats.digests import names_noise, without_noise, without_tokens
from scrapewatch.formats.documents import Document, HtmlDocument, check_html_selector
from scrapewatch.formats.obstacles import obstacle_in
from scrapewatch.formats.records import fill_spans, with_siblings
from scrapewatch.formats.rows import Memory, ParsedPage, ParsedRow
from scrapewatch.model.errors import DriftError, InfraError
from scrapewatch.model.values import Money
from scrapewatch.model.web import Response
from scrapewatch.sources.base import Section
from scrapewatch.sources.fields import PRODUCT_FIELDS
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import header_named

_OPENING = re.compile(r"<(html|body)[\s>]", re.IGNORECASE)
_CLOSING = re.compile(r"</(html|body)\s*>", re.IGNORECASE)
_TAIL_LENGTH = 500


class HtmlPages(Format):
    """What all formats share whose replies are HTML pages."""

    suffix = "html"
    works_in_browser = True
    can_be_repaired = True

    def document(self, source: Source, response: Response) -> Document:
        return HtmlDocument(response)

    def check_selector(self, selector: str) -> object:
        return check_html_selector(selector)

    def is_closed(self, source: Source, response: Response) -> bool:
        return source.expect.closing_tag and _has_closing_tag(response.text)

    def require_whole(self, source: Source, response: Response, site_closes_pages: bool) -> None:
        """HTML may omit its closing tags, so their absence counts only with other evidence."""
        text = response.text
        has_length = {"content-length", "transfer-encoding", "content-encoding"} & response.headers.keys()
        is_suspect = source.expect.closing_tag and (site_closes_pages or not has_length)
        if is_suspect and not _has_closing_tag(text) and _OPENING.search(text) and not obstacle_in(text):
            raise InfraError(
                f"{response.url} was cut short before </html>",
                "if the site really writes its pages so, set `expect.closing_tag = false`",
            )


def _has_closing_tag(text: str) -> bool:
    return bool(_CLOSING.search(text, max(len(text) - _TAIL_LENGTH, 0)) or _CLOSING.search(text))


class RowLayout(Section):
    siblings: bool = False
    """`rows` finds the first element of each row, and those that follow it belong to the row too."""
    spans: bool = False
    """A table's cell counts in each row and column that it spans."""


class _LaidOutDocument(HtmlDocument):
    def __init__(self, response: Response, layout: RowLayout) -> None:
        super().__init__(response)
        self._has_siblings = layout.siblings
        if layout.spans and self.root.root:
            fill_spans(self.root.root)

    def rows(self, selector: str) -> list[Any]:
        found = self.nodes(self.root, selector)
        return with_siblings(found) if self._has_siblings else found


class HtmlFormat(HtmlPages):
    Options = RowLayout

    def document(self, source: Source, response: Response) -> Document:
        return _LaidOutDocument(response, source.options or RowLayout())

    def text_of(self, source: Source, response: Response) -> bytes | None:
        following = source.pages.next or ""
        reads_more = (
            source.parse or source.cells or source.detail or source.expect.total or header_named(following)
        )
        if reads_more or source.door == "browser" or names_noise([following, source.rows or ""]):
            return None
        return without_noise(response.text).encode()


class ProductFormat(HtmlPages):
    def text_of(self, source: Source, response: Response) -> bytes:
        """Scripts count, since a product's price is often in one."""
        if names_noise(spec.select for spec in source.fields.values()):
            return response.body
        return without_tokens(response.text).encode()

    def read(self, source: Source, response: Response, memory: Memory | None = None) -> ParsedPage:
        # The product reader takes long to import, and listings do not need it.
        from scrapewatch.formats.product import extract_product  # noqa: PLC0415

        product = extract_product(response.text, response.url, shops=source.shops, locale=source.locale)
        price = None if product.price is None else Money(product.price, product.currency)
        found = {"url": response.url, "price": price}
        reading = ParsedRow()
        for name, kind in PRODUCT_FIELDS.items():
            reading.put(name, found[name] if name in found else getattr(product, name), kind == "price")
        if selected := {name: spec for name, spec in source.all_fields.items() if spec.select}:
            own = self.read_fields(source, response, selected)
            reading.row |= own.row
            reading.errors |= own.errors
        if reading.row["price"] is None and reading.row["in_stock"] is not False and not reading.errors:
            raise DriftError(
                f"no price was found on {response.url}",
                'try `door = "browser"`, or give the shop a recipe in `[[shops]]`',
            )
        return ParsedPage([reading])
