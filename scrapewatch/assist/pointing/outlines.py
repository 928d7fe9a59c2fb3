"""Which of a page's elements a source reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.columns import Column
from scrapewatch.assist.pointing.fields import whole_price
from scrapewatch.assist.pointing.page import NUMBER, NumberedPage, numbers_of
from scrapewatch.model.values import Row
from scrapewatch.reading.elements import (
    attribute,
    children,
    descendants,
    own_text,
)
from scrapewatch.sources.policy import TEXTS
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import header_named, split_selector, xpath_in
from scrapewatch.values.prices import looks_like_money, price_text
from scrapewatch.values.text import BLOCKS


@dataclass
class Outlines:
    """The elements that a source reads, by their numbers."""

    rows: list[int] = field(default_factory=list)
    fields: dict[str, list[int]] = field(default_factory=dict)
    next: list[int] = field(default_factory=list)
    text: list[int] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)


def outlines_of(page: NumberedPage, source: Source, first_row: Row) -> Outlines:
    if source.policy is TEXTS:
        return _text_outlines(page, source, str(first_row.get("text", "")))
    if source.format not in ("html", "product"):
        return Outlines()
    rows = page.rows(source)
    found = Outlines(rows=numbers_of(_parts_of_rows(rows)) if source.rows else [])
    for name, spec in source.all_fields.items():
        if css := _without_attribute(spec.select):
            matches = [page.document.nodes(row, css) for row in rows]
            shown = (node for each in matches for node in (each if spec.many else each[:1]))
            found.fields[name] = numbers_of(shown)
        elif not source.rows and not spec.select and first_row.get(name):
            found.fields[name] = numbers_of(islice(_showing(page, first_row.get(name), spec.type), 1))
    onward = source.pages.next or source.pages.more or ""
    if not header_named(onward) and (css := _without_attribute(onward)):
        found.next = numbers_of(page.document.nodes(page.root, css)[:1])
    return found


def _text_outlines(page: NumberedPage, source: Source, text: str) -> Outlines:
    def found(selectors: Sequence[str]) -> list[LexborNode]:
        return [node for each in selectors for node in page.document.nodes(page.root, each)]

    parts, lines = found(source.options.select), {_squeezed(line) for line in text.splitlines()}
    blocks = (node for part in parts or [page.root] for node in part.css(", ".join(BLOCKS)))
    read = (node for node in blocks if _squeezed(node.text()) in lines and node.text().strip())
    return Outlines(
        numbers_of(parts), text=numbers_of(read), left_out=numbers_of(found(source.options.exclude))
    )


def _showing(page: NumberedPage, value: object, kind: str) -> Iterator[LexborNode]:
    """Where a value shows that no selector found. A product's values follow its heading."""
    nodes = list(descendants(page.root))
    start = next((place for place, node in enumerate(nodes) if node.tag == "h1"), 0)
    for node in nodes[start:] + nodes[:start]:
        text = own_text(node)
        if kind == "text" and text == value:
            yield node
        elif kind == "price" and re.search(r"\d", text) and _has_amount(price := whole_price(node), value):
            yield price


def _has_amount(node: LexborNode, amount: object) -> bool:
    text = price_text(node)
    return looks_like_money(text) and Column("", None, 0, ([node],)).amounts == [amount]


def _parts_of_rows(rows: Iterable[LexborNode]) -> Iterator[LexborNode]:
    """A row of several siblings is a box that the page itself does not have."""
    for row in rows:
        yield from [row] if attribute(row, NUMBER) else children(row)


def _without_attribute(selector: str) -> str:
    return re.sub(r"/@[\w:-]+$", "", selector) if xpath_in(selector) else split_selector(selector)[0]


def _squeezed(text: str) -> str:
    return re.sub(r"[\s|]", "", text)
