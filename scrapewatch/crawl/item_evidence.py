"""Fetching what the gate asks about a few doubted items: above all, their own pages."""

import re

from scrapewatch.crawl.run import SourceRun
from scrapewatch.fetch.statuses import GONE
from scrapewatch.formats import format_of
from scrapewatch.formats.documents import HtmlDocument
from scrapewatch.gate.groups import LABELS, Difference
from scrapewatch.gate.item_pages import ItemPageFacts
from scrapewatch.model.errors import FailureError
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.values import Row, from_json
from scrapewatch.model.web import Request, Response
from scrapewatch.reading.page import says_not_found
from scrapewatch.reading.urls import Same, is_same_address
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.source import Source

MOST_PAGES_A_RUN = 16
_LINKS = ("url", "link", "href")
_PICTURE = re.compile(r"im(a)?g|photo|picture|thumb|logo|icon")
_ACTS = re.compile(
    r"(?<![a-z])(add.?to.?(cart|basket|bag|wishlist)|(log|sign).?out|unsubscribe)(?![a-z])"
    r"|[/=](cart|basket|wishlist|checkout|vote)(/|\?|&|\.\w+|$)",
    re.IGNORECASE,
)
_UNKNOWN = ItemPageFacts()


class ItemPageAsker:
    def __init__(self, run: SourceRun) -> None:
        self._run = run
        # A product page or a cell has no other page to ask.
        self._left = MOST_PAGES_A_RUN if run.source.plan.finds_items else 0
        self._are_pages_served: bool | None = None
        self._answers: dict[str, ItemPageFacts] = {}

    def ask(self, difference: Difference) -> ItemPageFacts:
        if difference.key not in self._answers:
            facts = self._facts((difference.after or {}) | (difference.before or {})) or _UNKNOWN
            is_usable = not facts.is_gone or self._pages_are_served()
            self._answers[difference.key] = facts if is_usable else _UNKNOWN
        return self._answers[difference.key]

    def _pages_are_served(self) -> bool:
        """A missing page proves nothing while the pages of listed items are missing too."""
        if self._are_pages_served is None:
            listed = next(self._run.stage.in_walk_order(), None)
            facts = self._facts(from_json(listed.data)) if listed else None
            self._are_pages_served = bool(facts and not facts.is_gone)
        return self._are_pages_served

    def _facts(self, row: Row) -> ItemPageFacts | None:
        """None if the page cannot be asked for."""
        if not self._left or not (link := _link_of(self._run.source, row)):
            return None
        self._left -= 1
        try:
            return self._read(link, row, self._run.visitor.open(Request(link), None, {}))
        except FailureError as error:
            if error.status in GONE:
                return ItemPageFacts(is_gone=True)
            # A site that refuses or stumbles is left in peace.
            self._left = 0
            return None

    def _read(self, link: str, row: Row, response: Response) -> ItemPageFacts:
        # The product reader takes long to import, and a quiet night does not need it.
        from scrapewatch.formats.product import extract_product  # noqa: PLC0415

        source, heading = self._run.source, HtmlDocument(response).heading()
        product = extract_product(response.text, response.url, shops=source.shops, locale=source.locale)
        is_named = _names_the_item(heading, product.name or "", row)
        is_elsewhere = not is_same_address(response.url, link, Same.PATH)
        if not is_named and (is_elsewhere or says_not_found(heading)):
            return ItemPageFacts(is_gone=True)
        if is_elsewhere or is_named is False:
            return _UNKNOWN
        return ItemPageFacts(False, product.price, product.currency, product.in_stock)


def _link_of(source: Source, row: Row) -> str | None:
    """The address of the row's own page."""
    links = [name for name, spec in source.fields.items() if spec.type == "url" and not _PICTURE.search(name)]
    names = [*([source.detail.link] if source.detail else []), *source.key, *_LINKS, *links]
    for link in map(row.get, names):
        # To ask for a link such as /cart?add=7 would do something on the site.
        if isinstance(link, str) and is_web_url(link) and not _ACTS.search(link):
            return link
    return None


def _names_the_item(heading: str, product_name: str, row: Row) -> bool | None:
    """None where the row has no name to look for. A listing may shorten a name, or add a brand and a code."""
    label = next((row[name] for name in LABELS if row.get(name)), None)
    if not isinstance(label, str) or not (words := _words(label)):
        return None
    named = _words(product_name)
    found = named | _words(heading)
    has_numbers = all(word in found for word in words if word.isdigit())
    return (has_numbers and len(words & found) > len(words) / 2) or (len(named) > 1 and named <= words)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def read_as_text(run: SourceRun, field: str) -> str:
    """The words that a field's selector finds in the first row, which tell "Sold out" from a reworded "In stock"."""
    source = run.source
    if field not in source.fields:
        return ""
    plain = source.edited(fields={field: FieldSpec(select=source.fields[field].select)})
    try:
        response = run.collected.fetch_again(min(run.collected.pages)).response
        readings = format_of(plain).read(plain, response).readings if response else []
    except FailureError:
        return ""
    return str(readings[0].row.get(field) or "") if readings else ""
