"""Whether a page is about one product, although it lists others too."""

from collections.abc import Sequence
from dataclasses import dataclass

from scrapewatch.assist.guess.result import Guess, Hints, Unsure
from scrapewatch.assist.guess.rows import Rows
from scrapewatch.formats.documents import HtmlDocument
from scrapewatch.formats.product import Product, extract_product
from scrapewatch.formats.product.embedded import read_embedded
from scrapewatch.formats.product.markup import read_schema
from scrapewatch.formats.product.page import ProductPage
from scrapewatch.model.web import Response
from scrapewatch.model.wording import counted
from scrapewatch.reading.next_page import PageLinks

_FEW_ROWS = 5
_MANY_ROWS = 9
_MOST_OF_THE_PAGE, _LITTLE_OF_THE_PAGE = 0.35, 0.1
_REMEDY = "say `--as product` or `--as listing`"


@dataclass(frozen=True)
class FoundProduct:
    product: Product
    response: Response

    @property
    def is_stated(self) -> bool:
        """Whether the page gives the price to programs too, as a product's own page usually does."""
        return self.product.origins.get("price") not in ("visible", None)

    @property
    def is_sold(self) -> bool:
        """Whether it has more of a product than a price."""
        return bool(self.product.sku or self.product.gtin) or self.product.in_stock is not None

    def guess(self, doubts: Sequence[Unsure]) -> Guess:
        return Guess({"format": "product"}, unsure=[*doubts, *self._variant_doubts()])

    def _variant_doubts(self) -> list[Unsure]:
        page = ProductPage(self.response.text, self.response.url, None)
        readings = [*read_schema(page), read_embedded(page)]
        if any(0 < sum(offer.asked_for for offer in each.offers) < len(each.offers) for each in readings):
            return []
        for reading in readings:
            prices = {offer.price for offer in reading.offers if offer.price}
            variants = {offer.sku or offer.gtin for offer in reading.offers}
            is_of_variants = len(variants) > 1 or reading.origin == "embedded-json"
            if len(prices) > 1 and is_of_variants and self.product.price in prices:
                doubt = f"the product has variants from {min(prices)} to {max(prices)}, and the address names none"
                return [Unsure(doubt, "choose one in your browser, and add the address that it then shows")]
        return []


def guess_product(response: Response, hints: Hints) -> FoundProduct | None:
    product = extract_product(response.text, response.url, shops=hints.shops)
    is_sold_out = product.in_stock is False and (product.sku or hints.kind == "product")
    return FoundProduct(product, response) if product.price is not None or is_sold_out else None


def shows_a_product(
    response: Response,
    found: FoundProduct | None,
    listing: Guess | None,
    rows: Rows | None,
    links: PageLinks,
    hints: Hints,
) -> tuple[bool, list[Unsure]]:
    """A product's page has no pager, and still has a price when the other products on it are taken away."""
    if not found or not listing:
        return bool(found), []
    is_paged = bool(links.next and links.next.is_sure and links.next.is_a_later_page) or links.starts_later
    if (
        not rows
        or not rows.is_listing
        or 0 < sum(bool(node.css_first("h1")) for node in rows.nodes) < len(rows.nodes)
    ):
        return found.is_stated or not is_paged, []
    fields, is_long = listing.settings["fields"], listing.rows >= _MANY_ROWS
    doubt = [Unsure(f"the page shows a product, and also a list of {counted(listing.rows, 'row')}", _REMEDY)]
    if "price" not in fields or (listing.rows < _FEW_ROWS and fields.keys().isdisjoint({"name", "url"})):
        if found.is_stated:
            return True, doubt if is_paged else []
        # An amount in a banner or a side bar does not make a product of a blog.
        is_dominant = is_paged or (rows.share > _MOST_OF_THE_PAGE and "url" in fields and not found.is_sold)
        return not is_dominant, [] if is_dominant or found.is_sold else doubt
    remaining = _without(rows, response, hints)
    if remaining and remaining.is_stated and (remaining.is_sold or not is_paged):
        return True, doubt if is_paged or (is_long and rows.share > 2 * _MOST_OF_THE_PAGE) else []
    if is_paged:
        return False, []
    if not remaining:
        is_minor = found.is_sold and not is_long and rows.share < _LITTLE_OF_THE_PAGE
        return is_minor, doubt if is_minor else []
    if rows.share > _MOST_OF_THE_PAGE and not remaining.is_sold:
        return False, []
    is_clear = remaining.is_sold and rows.share < _MOST_OF_THE_PAGE
    return remaining.is_sold or not is_long, doubt if is_long and not is_clear else []


def _without(rows: Rows, response: Response, hints: Hints) -> FoundProduct | None:
    tree = HtmlDocument(response).root
    for node in reversed(tree.css(rows.selector)):
        node.decompose()
    found = guess_product(Response.of_html(response.url, tree.html or ""), hints)
    return found if found and found.product.price is not None else None
