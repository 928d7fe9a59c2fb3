"""Signs of further pages that are no plain link: a form's control, an address in an attribute, "Page 1 of 3"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess import paging_words as words
from scrapewatch.assist.guess.layout import PageLayout
from scrapewatch.assist.guess.page_addresses import (
    PAGE_PARAMETER,
    SIZE_PARAMETER,
    is_paged,
    position_of,
    steps_between,
)
from scrapewatch.assist.guess.paging import PageLinks, numbering
from scrapewatch.assist.guess.result import Said
from scrapewatch.formats.documents import joined
from scrapewatch.model.urls import is_web_url, path_of
from scrapewatch.reading.elements import attribute, descendants, lie_within, own_text, shown_text

_HOLDS_AN_ADDRESS = re.compile(r"(data-)?hx-get|data-[\w-]*(url|href|next|link)|value")
_LONGEST_STATEMENT = 60
_MOST_OF_THEIR_BOX = 0.6


class FaintPager(NamedTuple):
    sign: str
    """In words."""
    number: str | Said | None = None
    """A `pages.number` that is worth a trial."""


def faint_pager(links: PageLinks, rows: Sequence[LexborNode]) -> FaintPager | None:
    layout = PageLayout(links.page)
    for find in (_addresses_in_attributes, _controls, _statements, _lone_links):
        for node, pager in find(links, rows, layout):
            if not lie_within([node], rows) and not layout.is_at_edge(node.parent or node):
                return pager
    return None


_Found = Iterator[tuple[LexborNode, FaintPager]]


def _addresses_in_attributes(links: PageLinks, rows: Sequence[LexborNode], _layout: PageLayout) -> _Found:
    for node in descendants(links.page):
        for name, value in node.attributes.items():
            if value and value.startswith(("?", "/", "http")) and _HOLDS_AN_ADDRESS.fullmatch(name):
                url = joined(links.url, value)
                if not (is_web_url(url) and is_paged(url)):
                    continue
                if steps_between(links.url, url) == (len(rows) if position_of(url).is_offset else 1):
                    yield node, FaintPager(f"the address {url} in an attribute", numbering(links.url, url))


def _controls(links: PageLinks, _rows: Sequence[LexborNode], _layout: PageLayout) -> _Found:
    for control in links.page.css("select[name], input[name]"):
        name = attribute(control, "name")
        values = [attribute(each, "value") or shown_text(each) for each in control.css("option") or [control]]
        if "2" in values and PAGE_PARAMETER.fullmatch(name) and not SIZE_PARAMETER.fullmatch(name):
            yield control, FaintPager("a form that chooses the page", name)


def _statements(links: PageLinks, _rows: Sequence[LexborNode], _layout: PageLayout) -> _Found:
    for node in filter(own_text, descendants(links.page)):
        text = " ".join(node.text()[: 10 * _LONGEST_STATEMENT].split())
        found = words.FIRST_PAGE_OF.search(text) if len(text) < _LONGEST_STATEMENT else None
        if found and int(found["pages"]) > 1:
            yield node, FaintPager(f'the words "{found[0]}"', "page")


def _lone_links(links: PageLinks, rows: Sequence[LexborNode], layout: PageLayout) -> _Found:
    """In words that we do not know. A filter or a sort order would offer other values too."""
    here = set(parse_qsl(urlsplit(links.url).query))
    by_parameter: dict[str, dict[str, LexborNode]] = defaultdict(dict)
    for link in filter(links.leads_on, links.page.css("a[href]")) if rows else ():
        target = links.target(link)
        for name, value in set(parse_qsl(urlsplit(target).query)) - here:
            if path_of(target) == path_of(links.url) and not SIZE_PARAMETER.fullmatch(name):
                by_parameter[name][value] = link
    for values in by_parameter.values():
        ((value, link), *others) = values.items()
        if (
            not others
            and value in ("2", str(len(rows)))
            and layout.share_near(rows, link) > _MOST_OF_THEIR_BOX
        ):
            yield link, FaintPager(f"a link to {links.target(link)}")
