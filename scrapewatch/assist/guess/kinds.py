"""Whether a page is a text, a list or one product. No sign is sure alone, so they are weighed."""

import math
import re
from collections import Counter
from itertools import dropwhile
from typing import Literal, get_args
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
_FEW_ELEMENTS = 400
_NEAR_THE_TITLE = 400
_SHORT_PAGE = 1500
_DATE = re.compile(r"\b20[0-3]\d\b|\bago\b")


def chances_of(signs: Signs) -> dict[Kind, float]:
    scores = [weights.score(weights.load("kinds"), each) for each in features_by_kind(signs)]
    return dict(zip(KINDS, weights.chances(scores), strict=True))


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
    is_an_index = any(signs.get(name) for name in ("dated rows", "rows: priced", "a pager"))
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


def _text_signs(links: PageLinks, rows: Rows | None) -> Signs:
    """How much there is to read, and where it stands beside the likeliest list."""
    found = _contents(links.layout, rows)
    whole = found["text"] or 1
    return {
        "prose": _scaled(found["prose"], 500),
        "share of prose": found["prose"] / whole,
        "prose outside the rows": _scaled(found["prose outside"], 500),
        "share of prose outside the rows": found["prose outside"] / whole,
        "text before the rows": _scaled(found["before"], 200),
        "share of links": found["links"] / whole,
        "share of the rows": found["rows"] / whole,
        "headings that are no links": _scaled(found["headings"], 3),
        "links within the page": _scaled(found["anchors"], 5),
        "a button to buy outside the rows": bool(found["buttons"]),
        "a price by the title": bool(found["prices"]),
        "a price by the title, and priced rows": bool(found["prices"] and rows and rows.are_priced),
        "little but a price": bool(found["prices"]) and whole < _SHORT_PAGE,
        "little but prose": found["prose"] > 0.8 * whole
        and (not rows or rows.is_at_edge or rows.are_only_words),
        "little but the rows": found["rows"] > 0.75 * whole and rows is not None and not rows.are_only_words,
        "the title is in a row": bool(found["title in a row"]),
    }


def _contents(layout: PageLayout, rows: Rows | None) -> Counter[str]:
    """Counts over all but the page's edges: of characters for texts, else of elements."""
    found = Counter[str]()
    boxes = ids_of(_parts_of(rows)) if rows else set()
    pending = [(layout.page, False, False)]
    while pending:
        node, is_linked, is_in_a_row = pending.pop()
        href, text = attribute(node, "href"), own_text(node)
        is_linked, is_in_a_row = (
            is_linked or (node.tag == "a" and href[:1] != "#"),
            is_in_a_row or node.mem_id in boxes,
        )
        is_prose = is_a_sentence(text) and not is_linked
        for name, counts in (
            ("text", True),
            ("links", is_linked),
            ("rows", is_in_a_row),
            ("prose", is_prose),
            ("prose outside", is_prose and not is_in_a_row),
            ("before", not (found["rows"] or is_linked)),
        ):
            found[name] += len(text) if counts else 0
        if node.tag == "h1" and not found["titles"]:
            found["titles"], found["title's place"] = 1, found["text"]
        is_near = found["titles"] and found["text"] - found["title's place"] < _NEAR_THE_TITLE
        if is_near and len(text) < 25 and not is_linked and not (found["rows"] and rows and rows.are_priced):
            found["prices"] += looks_like_money(text)
        found["anchors"] += len(href) > 1 and href[0] == "#"
        found["headings"] += node.tag in ("h2", "h3") and not (
            is_linked or node.css_first("a:not([href^='#'])")
        )
        found["title in a row"] += node.tag == "h1" and is_in_a_row
        if node.tag in ("button", "input", "a") and not is_in_a_row:
            found["buttons"] += BUY.begin(attribute(node, "value")) or BUY.begin(node.text().strip()[:40])
        inner = [child for child in children(node) if child.mem_id in boxes or not layout.is_at_edge(child)]
        pending += [(child, is_linked, is_in_a_row) for child in reversed(inner)]
    return found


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
