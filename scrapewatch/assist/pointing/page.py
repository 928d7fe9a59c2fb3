"""A page whose elements have numbers, which they keep when a browser shows them or a format copies them."""

from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from scrapewatch.formats import format_with_fields
from scrapewatch.formats.documents import HtmlDocument
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.web import Response
from scrapewatch.reading.elements import attribute
from scrapewatch.sources.source import Source

NUMBER = "scrapewatch-element"
"""No guess reads an attribute of this name."""


class NumberedPage:
    def __init__(self, page: Response) -> None:
        tree = HtmlDocument(page).root
        for number, node in enumerate(tree.css("*")):
            node.attrs[NUMBER] = str(number)
        self.response = Response.of_html(page.url, tree.html or "")
        self.document = HtmlDocument(self.response)
        self.root = self.document.root.css("html")[0]

    def element(self, number: int) -> LexborNode:
        if not (node := find_numbered(self.root, number)):
            raise SettingsError("the page has no such element", advice="point again")
        return node

    def rows(self, source: Source) -> list[LexborNode]:
        """As the source's format lays them out. A page without a list is one row."""
        if not source.rows:
            return [self.root]
        if source.format != "html":
            raise SettingsError("these rows are read from a script", advice="point at the list first")
        return format_with_fields(source).document(source, self.response).rows(source.rows) or []


def find_numbered(under: LexborNode, number: int) -> LexborNode | None:
    return under.css_first(f"[{NUMBER}='{number}']")


def numbers_of(nodes: Iterable[LexborNode]) -> list[int]:
    return [int(number) for node in nodes if (number := attribute(node, NUMBER))]
