"""How a listing goes on: its next link, its mark for the end of a scroll, and its own count of rows."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urljoin, urlsplit

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.selectors import (
    PLAIN_NAME,
    ancestors,
    attribute,
    descendants,
    names,
    own_text,
    selector_for,
)

_NEXT = (
    r"next|older|weiter|nächste|suivante?|siguiente|successiva|avanti|volgende|nästa|næste|neste|próxim[ao]"
)
_NEXT_TEXT = re.compile(
    rf"\W*((go to )?(page )?({_NEXT}|następna|další|далее|次へ|下一页)( \w+)?|(load|show) more|more)\W*|[›→>»]",
    re.IGNORECASE,
)
_NEXT_NAME = re.compile(r"(?<![a-z])next", re.IGNORECASE)
_PAGE_PARAMETER = re.compile(r"p|pg|page\w*|seite", re.IGNORECASE)
_PAGED_ADDRESS = re.compile(
    r"(\b(p|pg|page\w*|seite|start|offset)[=/_-]?\d|[?&](after|cursor)=|/\d\d?/?$)", re.IGNORECASE
)
_DONE_ATTRIBUTE = re.compile(r"data-(is-|all-)?(done|end|ended|complete|completed|finished|loaded|has-more)")
_TOTAL = re.compile(
    r"(\d[\d,.]*) (?:products|results|items|articles|artikel|produkte|produits)", re.IGNORECASE
)


def next_link(page: LexborNode, url: str) -> str | None:
    """A selector that will not find the link back on a later page, as one by position would."""
    for link in sorted(_links_onward(page, url), key=lambda link: link.text().strip() == "»"):
        for selector in _ways_to(link):
            found = page.css(selector)
            if {attribute(node, "href") for node in found} == {attribute(link, "href")}:
                return selector
    return None


def page_parameter(page: LexborNode, url: str) -> str | None:
    """For a pager that has numbers alone."""
    for link in page.css("a[href]"):
        if link.text().strip() == "2":
            for name, value in parse_qsl(attribute(link, "href").partition("?")[2]):
                if value == "2" and _PAGE_PARAMETER.fullmatch(name) and _leads_on(link, url):
                    return name
    return None


def has_second_page(page: LexborNode, url: str) -> bool:
    """As opposed to a link to the next product."""
    links = (attribute(link, "href") for link in _links_onward(page, url))
    return any(map(_PAGED_ADDRESS.search, links)) or bool(page_parameter(page, url))


def done_marker(page: LexborNode) -> str | None:
    """From a list that says that it is not yet done."""
    for node in descendants(page):
        for name in filter(_DONE_ATTRIBUTE.fullmatch, node.attributes):
            now, at_end = ("true", "false") if name.endswith("more") else ("false", "true")
            if attribute(node, name) == now and len(page.css(f"[{name}]")) == 1:
                return f"[{name}={at_end}]"
    return None


def promises_more(page: LexborNode, rows: int) -> bool:
    """Whether a listing without a next link shows signs of loading more as one scrolls."""
    is_endless = page.css_first("[class*=infinite i], [id*=infinite i], [data-infinite-scroll]")
    return bool(is_endless or done_marker(page)) or any(total > rows for _, total in stated_totals(page))


def stated_totals(page: LexborNode) -> Iterator[tuple[str, int]]:
    """Each element that says no more than how many rows there are, and its number."""
    for node in descendants(page):
        if (found := _TOTAL.fullmatch(own_text(node))) and (selector := selector_for(page, [node])):
            yield selector, int(re.sub(r"\D", "", found[1])[:12])


def _links_onward(page: LexborNode, url: str) -> Iterator[LexborNode]:
    links = [link for link in page.css("a[href], link[rel~=next]") if _leads_on(link, url)]
    yield from (link for link in links if link.tag == "a" and "next" in attribute(link, "rel").split())
    yield from (link for link in links if link.tag == "link")
    for link in links:
        words = [" ".join(link.text().split()), attribute(link, "aria-label"), attribute(link, "title")]
        if any(map(_NEXT_TEXT.fullmatch, words)) or any(_next_names(link)):
            yield link


def _leads_on(link: LexborNode, url: str) -> bool:
    try:
        target, here = urlsplit(urljoin(url, attribute(link, "href"))), urlsplit(url)
    except ValueError:
        return False
    return target.netloc == here.netloc and (target.path, target.query) != (here.path, here.query)


def _next_names(link: LexborNode) -> Iterator[str]:
    for node, tail in ((link, ""), *((box, " a") for box in [*ancestors(link)][:1])):
        for sign, name in (("#", "id"), (".", "class")):
            for word in filter(_NEXT_NAME.search, attribute(node, name).split()):
                if PLAIN_NAME.fullmatch(word):
                    yield f"{node.tag}{sign}{word}{tail}"


def _ways_to(link: LexborNode) -> Iterator[str]:
    yield f"{link.tag}[rel=next]"
    yield from _next_names(link)
    quotable = re.compile(r"[^'\\\n@,]+")
    for name in ("aria-label", "title"):
        if quotable.fullmatch(words := attribute(link, name)) and not re.search(r"\d", words):
            yield f"a[{name}='{words}']"
    for node in descendants(link):
        if quotable.fullmatch(words := own_text(node)):
            has_words = f":lexbor-contains('{words}')"
            selector = f"a{has_words}" if node.mem_id == link.mem_id else f"a:has({has_words})"
            yield selector
            yield from (f"{box} {selector}" for up in [*ancestors(link)][:3] for box in names(up))
