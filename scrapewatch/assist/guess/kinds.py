"""Whether a page is a text, a list or one product. No sign is sure alone, so they are weighed."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, islice, takewhile
from typing import Literal, NamedTuple, get_args
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.rows import Rows, is_a_sentence, is_table_head
from scrapewatch.assist.guess.selectors import most
from scrapewatch.formats.product import Product
from scrapewatch.formats.product.vocabulary import BUY
from scrapewatch.reading import weights
from scrapewatch.reading.data import things_by_type
from scrapewatch.reading.elements import attribute, children, common_box, ids_of, own_text
from scrapewatch.reading.next_page import PageLinks
from scrapewatch.reading.page import PageLayout, name_words
from scrapewatch.values.prices import looks_like_money

Kind = Literal["text", "listing", "product"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Signs = dict[str, float]

_PATHS = {
    "a product's path": r"/(products?|produkte?|produits?|productos?|p|dp|pdp?|ip|item|itm)/.|\d{5}[^/]*$",
    "a category's path": r"/(collections?|categor\w+|kategorie|cat|c|browse|search|tags?|topics?|forums?)(/|$)"
    r"|product-category|/(shop|store|products|blog|news|events|jobs)/?$",
    "an article's path": r"/(blogs?|news|articles?|posts?|guides?|resources|insights|learn|20\d\d)/.",
    "a manual's path": r"/(docs?|documentation|manual|reference|wiki|help|support|api|tutorials?)/",
    "a service's path": r"service|solution|about|terms|privacy|policy|legal|faq|contact",
    "a sentence as its path": r"(\w+-){4}[^/]*/?$",
    "the front page": r"^/?$",
}
_DESCRIBED = {
    "described as an article": r"\w*Article|BlogPosting|HowTo|Recipe|article",
    "described as a product": r"Product(Group)?|(og:)?product(\.item)?",
    "described as a list": r"CollectionPage|SearchResultsPage|OfferCatalog|ItemList|product\.group",
    "described as a service": r"\w*Service|\w*Application|FAQPage",
}
_BODIES = {
    "an article's body": r"single-post|article|page-template|page-id",
    "a list's body": r"archive|categor|collection|search|\bblog\b(?!-)|listing",
    "a product's body": r"single-product|template-product|product-(view|page|detail)|page-product|pdp",
}
_PARTS = {
    "code": "pre",
    "a byline": "[rel=author], [class*=byline i], [class*=author i], meta[property='article:published_time']",
    "a choice of order": "select[name*=sort i], select[name*=order i], [class*=sortby i], [class*=sort-by i],"
    " [class*=sorting i], a[href*='sort=' i], a[href*='sort_by']",
    "filters": "[class*=facet i], [class*=filters i], [class*=refine i]",
    "a quantity to order": "[name=quantity], [name=qty]",
}
_LINK = "a:not([href^='#'])"
_FEW_ELEMENTS = 400
_NEAR_THE_TITLE = 400
_SHORT_PAGE = 1500
_DATE = re.compile(r"\b20[0-3]\d\b|\bago\b")


def chances_of(signs: Signs, kinds: Sequence[Kind] = KINDS) -> dict[Kind, float]:
    features = dict(zip(KINDS, features_by_kind(signs), strict=True))
    scores = [weights.score(weights.load("kinds"), features[kind]) for kind in kinds]
    return dict(zip(kinds, weights.chances(scores), strict=True))


def features_by_kind(signs: Signs) -> list[weights.Features]:
    """Each sign has a weight for a list and one for a product. A text is what they are measured against.

    On a small page each has a second weight, since there is little else that a table or a price could be a part of.
    """
    small = {f"{name}, on a small page": value for name, value in signs.items() if signs["a small page"]}
    return [
        {},
        *({f"{kind}: {name}": value for name, value in (signs | small).items()} for kind in KINDS[1:]),
    ]


def signs_of(links: PageLinks, rows: Rows | None, has_priced_data: bool) -> Signs:
    """`rows` is the likeliest list that is shown, and `has_priced_data` tells of a list in the page's scripts."""
    signs = _page_signs(links) | _text_signs(links, rows) | (_list_signs(rows) if rows else {"no rows": 1})
    is_an_index = any(
        signs.get(name) for name in ("dated rows", "rows: priced", "rows of a table", "a pager")
    )
    return signs | {
        "priced rows in the data": has_priced_data and not signs.get("rows: priced"),
        "a front page with no index": signs["the front page"] and not is_an_index,
    }


def _page_signs(links: PageLinks) -> Signs:
    """What the page's address and markup say that it is."""
    page, onward = links.page, links.next
    body = name_words(page.css_first("body") or page)
    types = {
        *things_by_type(page.parser),
        *(attribute(node, "content") for node in page.css("meta[property='og:type']")),
        *(attribute(node, "itemtype").rpartition("/")[2] for node in page.css("[itemtype]")),
    }
    path = urlsplit(links.url).path.lower()
    return {
        "any page": 1,
        "a small page": len(page.css("*")) < _FEW_ELEMENTS,
        "a pager": bool(onward and onward.is_sure and onward.is_a_later_page) or links.starts_later,
        **{sign: bool(re.search(pattern, path)) for sign, pattern in _PATHS.items()},
        **{sign: bool(re.search(pattern, body)) for sign, pattern in _BODIES.items()},
        **{sign: any(re.fullmatch(pattern, each) for each in types) for sign, pattern in _DESCRIBED.items()},
        **{sign: bool(page.css_first(selector)) for sign, selector in _PARTS.items()},
    }


class _Piece(NamedTuple):
    """An element of the page's content, with its own text."""

    node: LexborNode
    text: str
    is_linked: bool
    is_in_a_row: bool


def _pieces(layout: PageLayout, rows: Rows | None) -> Iterator[_Piece]:
    """In the page's order, without its edges."""
    boxes = ids_of(_parts_of(rows)) if rows else set()
    pending = [_Piece(layout.page, "", False, False)]
    while pending:
        yield (outer := pending.pop())
        for node in reversed(children(outer.node)):
            is_a_row, is_a_link = node.mem_id in boxes, node.tag == "a" and attribute(node, "href")[:1] != "#"
            if is_a_row or not layout.is_at_edge(node):
                pending.append(
                    _Piece(node, own_text(node), outer.is_linked or is_a_link, outer.is_in_a_row or is_a_row)
                )


def _text_signs(links: PageLinks, rows: Rows | None) -> Signs:
    """How much there is to read, and where it stands beside the likeliest list."""
    pieces = list(_pieces(links.layout, rows))
    plain = [each for each in pieces if not each.is_linked]
    before = list(takewhile(lambda each: not (each.is_in_a_row and each.text), pieces))
    sentences = [each for each in plain if is_a_sentence(each.text)]
    whole, prose = _length(pieces) or 1, _length(sentences)
    outside = _length(each for each in sentences if not each.is_in_a_row)
    in_rows = _length(each for each in pieces if each.is_in_a_row)
    headings = [each for each in plain if each.node.tag in ("h2", "h3") and not each.node.css_first(_LINK)]
    are_priced = rows is not None and rows.are_priced
    are_records = rows is not None and not rows.are_only_words
    has_a_price = _has_a_price_by_the_title(before if are_priced else pieces)
    return {
        "prose": _scaled(prose, 500),
        "share of prose": prose / whole,
        "prose outside the rows": _scaled(outside, 500),
        "share of prose outside the rows": outside / whole,
        "text before the rows": _scaled(_length(each for each in before if not each.is_linked), 200),
        "share of links": (_length(pieces) - _length(plain)) / whole,
        "share of the rows": in_rows / whole,
        "headings that are no links": _scaled(len(headings), 3),
        "links within the page": _scaled(
            sum(bool(re.match("#.", attribute(each.node, "href"))) for each in pieces), 5
        ),
        "a button to buy outside the rows": any(_buys(each.node) for each in pieces if not each.is_in_a_row),
        "a price by the title": has_a_price,
        "a price by the title, and priced rows": has_a_price and are_priced,
        "little but a price": has_a_price and whole < _SHORT_PAGE,
        "little but prose": prose > 0.8 * whole and (not rows or rows.is_at_edge or not are_records),
        "little but the rows": in_rows > 0.75 * whole and are_records,
        "the title is in a row": any(each.node.tag == "h1" and each.is_in_a_row for each in pieces),
    }


def _length(pieces: Iterable[_Piece]) -> int:
    return sum(len(each.text) for each in pieces)


def _has_a_price_by_the_title(pieces: Iterable[_Piece]) -> bool:
    distance = 0
    for piece in islice(dropwhile(lambda each: each.node.tag != "h1", pieces), 1, None):
        distance += len(piece.text)
        if distance >= _NEAR_THE_TITLE:
            break
        if len(piece.text) < 25 and not piece.is_linked and looks_like_money(piece.text):
            return True
    return False


def _buys(node: LexborNode) -> bool:
    is_a_control = node.tag in ("button", "input", "a")
    return is_a_control and (BUY.begin(attribute(node, "value")) or BUY.begin(node.text().strip()[:40]))


def _parts_of(rows: Rows) -> list[LexborNode]:
    """The rows' elements in the page. The boxes around runs of siblings are only copies."""
    if not rows.has_siblings or not rows.heads[0].parent:
        return rows.heads
    return list(dropwhile(lambda node: node.mem_id not in rows.ids, children(rows.heads[0].parent)))


def _list_signs(rows: Rows) -> Signs:
    count = _scaled(len(rows.heads), 3) * (rows.are_priced or not rows.is_at_edge)
    is_a_table = rows.heads[0].tag == "tr"
    has_a_head = is_a_table and any(
        map(is_table_head, common_box(rows.heads[0].parent or rows.heads[0]).css("tr")[:2])
    )
    has_two_cells = is_a_table and not has_a_head and len(children(rows.heads[0])) == 2
    values = [texts for texts in rows.slots if not most(texts, is_a_sentence)]
    own = ("priced", "linked", "pictured", "at the edge", "questions", "only words", "sections")
    return {f"rows: {name}": rows.features[name] for name in own} | {
        "rows": count,
        "a few plain rows": len(rows.heads) < 5 and not (rows.are_linked or rows.are_priced),
        "rows of a table": is_a_table and not has_two_cells,
        "labels and values": has_two_cells and not (rows.are_linked or rows.are_priced),
        "short values in a row": _scaled(len(values), 1),
        "dated rows": most(
            rows.sample, lambda row: row.css_first("time") or _DATE.search(row.text(separator=" "))
        ),
        "rows that are linked": count * (rows.are_linked and not rows.is_at_edge),
        "rows that are priced": count * (rows.are_priced and not rows.is_at_edge),
        "priced tiles": rows.are_priced and rows.are_linked and not rows.is_at_edge,
        "share of linked rows": rows.share * rows.are_linked,
        "share of priced rows": rows.share * rows.are_priced,
    }


def product_signs(product: Product | None, without_rows: Product | None) -> Signs:
    """`without_rows` is what the reader still finds when the other products on the page are taken away."""
    if not product:
        return {"no price": 1}
    if not without_rows:
        return {"a price only in the rows": 1}
    return {
        "a price for programs": without_rows.origins.get("price") not in ("visible", None),
        "a product's code": bool(without_rows.sku or without_rows.gtin),
        "a product's stock": without_rows.in_stock is not None,
    }


def _scaled(amount: float, unit: float) -> float:
    """Twice as much of something is less than twice the sign."""
    return math.log1p(amount / unit) / 2
