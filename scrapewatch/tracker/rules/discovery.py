"""The links of a category page."""

from typing import NamedTuple

from scrapewatch.formats.documents import parse_html
from scrapewatch.model.web import Response
from scrapewatch.reading.next_page import PageLinks


class DiscoveredLinks(NamedTuple):
    products: list[str]
    further: list[str]
    """Other sitemaps, or the category's next page."""


def in_category(response: Response) -> DiscoveredLinks:
    page = parse_html(response.text, response.url).root
    assert page, "the parser always supplies <html>"
    links = PageLinks(page, response.url)
    targets = [links.target(link) for link in page.css("a[href]")]
    return DiscoveredLinks(list(filter(None, targets)), [links.next.url] if links.next else [])
