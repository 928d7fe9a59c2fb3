"""Everything that can be read from a set of rows, each thing under its best selector."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from typing import Any

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.result import Said, Unsure
from scrapewatch.assist.guess.rows import is_table_head
from scrapewatch.assist.guess.selectors import label_before, most, selectors_within
from scrapewatch.model.errors import UnreadableValueError
from scrapewatch.reading.elements import ancestors, attribute, children, descendants, own_text
from scrapewatch.values.prices import looks_like_money, price_text, read_price
from scrapewatch.values.prices.elements import is_struck

_VALUE_ATTRIBUTES = re.compile(r"href|src|title|alt|content|datetime|value|id|class|aria-label|data-[\w-]+")
FORMER_PRICE = re.compile(
    r"(?<![a-z])((was|old|rrp|uvp|msrp)(?![a-z])|before|compare.?(at|price)|strike|line-through|original"
    r"|(old|was|list|unit).?price)",
    re.IGNORECASE,
)
_SAMPLED_ROWS = 24
_NODES_OF_A_ROW = 150
_NODES_OF_A_PAGE = 500
MAX_ROWS = 100


@dataclass(frozen=True)
class Column:
    css: str
    attribute: str | None
    rank: int
    """Of the selector: the lower, the more readable and lasting."""
    matches: tuple[list[LexborNode], ...]
    """For each row, what the selector finds in it."""
    rows: Sequence[LexborNode] = ()

    def on(self, rows: Sequence[LexborNode]) -> "Column":
        """The same selector in other rows."""
        matches = tuple(row.css(self.css) if self.css else [row] for row in rows)
        return Column(self.css, self.attribute, self.rank, matches, rows)

    @property
    def select(self) -> str:
        return f"{self.css}@{self.attribute}" if self.attribute else self.css

    @cached_property
    def nodes(self) -> list[LexborNode]:
        """The first match in each row that has one."""
        return [found[0] for found in self.matches if found]

    @cached_property
    def texts(self) -> list[str]:
        """One for each row; empty where it has none."""
        return [self._text(found[0]) if found else "" for found in self.matches]

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.texts))

    @property
    def coverage(self) -> float:
        return len(self.filled) / len(self.texts)

    @property
    def varies(self) -> bool:
        return len(set(self.filled)) > 1

    @property
    def is_unique(self) -> bool:
        return len(set(self.filled)) == len(self.texts)

    @property
    def every_text(self) -> list[str]:
        return [text for found in self.matches for node in found if (text := self._text(node))]

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.filled)) / (len(self.filled) or 1)

    @cached_property
    def is_money(self) -> bool:
        return self.length < 40 and most(self.filled, looks_like_money)

    @cached_property
    def amounts(self) -> list[Decimal | None]:
        """One for each row; None where it has none, or one that cannot be read."""
        texts = (
            self.texts
            if self.attribute
            else [price_text(found[0]) if found else "" for found in self.matches]
        )
        return list(map(_amount, texts))

    @property
    def readable(self) -> float:
        """The share of the rows that have an amount."""
        return sum(amount is not None for amount in self.amounts) / len(self.amounts)

    @cached_property
    def has_unreadable_price(self) -> bool:
        """Such as two prices side by side, or one that is hidden or struck out."""
        return not self.attribute and self.readable < len(self.nodes) / len(self.matches)

    @cached_property
    def is_one_text(self) -> bool:
        """As opposed to a box of several."""
        return most(self.nodes, _is_one_text)

    @property
    def repeats(self) -> bool:
        """Whether a row has several. Selectors by position find several by chance."""
        return any(len(found) > 1 for found in self.matches) and self.rank < 4

    @property
    def weakness(self) -> float:
        """For a single value, the first of several is little better than a position."""
        return max(self.rank, 3.5) if self.repeats else self.rank

    @cached_property
    def is_heading(self) -> bool:
        return most(self.nodes, lambda node: any(map(_is_heading, [node, *islice(ancestors(node), 2)])))

    @cached_property
    def has_former_price(self) -> bool:
        """In any row: then it reads the wrong price just when the right one matters."""
        near = [each for node in self.nodes for each in (node, node.parent) if each]
        names = [self.heading, *(attribute(node, "class") for node in near)]
        around = (each for node in self.nodes for each in (node, *islice(ancestors(node), 3)))
        return any(map(is_struck, around)) or any(map(FORMER_PRICE.search, names))

    @property
    def is_list(self) -> bool:
        """As opposed to a row's two paragraphs, or its cells, which mean different things."""
        varies_in_length = len({len(found) for found in self.matches}) > 1
        is_named = self.rank < 2 and self.nodes[0].tag != "td"
        return self.repeats and is_named and varies_in_length and all(map(_are_siblings, self.matches))

    @property
    def counts_rows(self) -> bool:
        """Row numbers look like ids until the page's order changes."""
        if re.fullmatch(r"href|data-.*(id|sku)", self.attribute or ""):
            return False
        # `item-1` is a row number too, but a shown "Part 1" may be a name.
        digits = [re.sub(r"^\D*" if self.attribute else r"\W", "", text) for text in self.texts]
        return any(digits == [str(n) for n in range(first, first + len(digits))] for first in (0, 1))

    @cached_property
    def heading(self) -> str:
        """What the table's head says above it, or the term that it defines."""
        around = [self.nodes[0], *islice(ancestors(self.nodes[0]), 5)]
        term = next((label_before(node) for node in around[:3] if node.tag == "dd"), "")
        if term and most(self.rows, lambda row: term in row.text()):
            return term
        cell = next((node for node in around if node.tag in ("td", "th")), None)
        table = next((node for node in around if node.tag == "table"), None)
        if not (cell and cell.parent and table):
            return ""
        cells = children(cell.parent)
        heads = (
            row for row in table.css("tr")[:4] if is_table_head(row) and len(children(row)) == len(cells)
        )
        pairs = [pair for head in heads for pair in zip(cells, children(head), strict=True)]
        return next((above.text() for below, above in reversed(pairs) if below.mem_id == cell.mem_id), "")

    def nests_with(self, other: "Column") -> bool:
        """Whether the two read one element, or one reads an element inside the other's."""
        pairs = [(a[0], b[0]) for a, b in zip(self.matches, other.matches, strict=True) if a and b][:5]
        return any(_is_within(a, b) or _is_within(b, a) for a, b in pairs)

    def _text(self, node: LexborNode) -> str:
        return " ".join((attribute(node, self.attribute) if self.attribute else node.text()).split())


@dataclass
class Fields:
    """Those chosen so far, and the column that each reads."""

    said: dict[str, Said] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    unsure: list[Unsure] = field(default_factory=list)
    key: list[str] = field(default_factory=list)
    """Where the names of a table's columns tell it."""

    def add(self, name: str, column: Column | None, **settings: Any) -> None:
        if column is None or name in self.said:
            return
        sparse = {"optional": True} if column.coverage < 0.5 and "default" not in settings else {}
        self.said[name], self.columns[name] = {"select": column.select, **settings, **sparse}, column

    def overlaps(self, column: Column) -> bool:
        """Whether a chosen field already reads these texts, or the elements in or around them."""
        return any(
            column.texts == chosen.texts
            or (chosen.attribute in (None, "title") and not column.attribute and column.nests_with(chosen))
            for chosen in self.columns.values()
        )


def best(columns: Iterable[Column], doubt: Callable[[Column], Any] = lambda _: 0) -> Column | None:
    return min(columns, key=lambda column: (doubt(column), column.weakness), default=None)


def columns_of(rows: Sequence[LexborNode], sought: Sequence[str] = ()) -> list[Column]:
    """In the order of the page. Far down a long row, only elements that mention a `sought` value count."""
    chosen: dict[tuple[tuple[int, ...], ...], Column] = {}
    for css, rank in _selectors(rows, sought).items():
        matches = tuple(row.css(css) if css else [row] for row in rows)
        found = tuple(tuple(node.mem_id for node in nodes) for nodes in matches)
        if any(found) and (found not in chosen or rank < chosen[found].rank):
            chosen[found] = Column(css, None, rank, matches, rows)
    return [column for element in chosen.values() for column in _readings(element) if column.filled]


def _selectors(rows: Sequence[LexborNode], sought: Sequence[str]) -> dict[str, int]:
    size = _NODES_OF_A_PAGE if rows[0].tag == "html" else _NODES_OF_A_ROW
    # Rows of an odd make, such as the one on sale, show selectors that the others do not.
    makes = {tuple(node.tag for node in islice(descendants(row), size)): row for row in rows}
    sampled = list({row.mem_id: row for row in [*rows[:3], *makes.values()]}.values())[:_SAMPLED_ROWS]
    return {
        css: rank
        for row in sampled
        for node in chain(islice(descendants(row), size), islice(_mentioning(row, sought), size))
        for rank, css in selectors_within(row, node)
    }


def _mentioning(row: LexborNode, sought: Sequence[str]) -> Iterator[LexborNode]:
    """With their parents, for a value that is spread over elements. Numbers are spelled in many ways."""
    words = [max(re.findall(r"\w+", value.casefold()), key=len, default=value) for value in sought]
    words = [word[-3:] if word.isdigit() else word for word in words]
    if not words:
        return
    for node in descendants(row):
        text = " ".join(filter(None, [own_text(node), *node.attributes.values()])).casefold()
        if node.mem_id != row.mem_id and any(word in text for word in words):
            yield from [node, *islice(ancestors(node), 1)]


def _readings(element: Column) -> Iterator[Column]:
    yield element
    for name in dict.fromkeys(name for node in element.nodes for name in node.attributes):
        if _VALUE_ATTRIBUTES.fullmatch(name):
            yield Column(element.css, name, element.rank, element.matches, element.rows)


def _amount(text: str) -> Decimal | None:
    """Whatever the locale: which one applies is settled later."""
    for locale in (None, "de") if text else ():
        with suppress(UnreadableValueError):
            return read_price(text, locale=locale).amount
    return None


def _is_heading(node: LexborNode) -> bool:
    return bool(re.fullmatch("h[1-6]", node.tag or ""))


def _is_one_text(node: LexborNode) -> bool:
    inner = [child for child in children(node) if child.text().strip()]
    while len(inner) == 1 and not own_text(node):
        node = inner[0]
        inner = [child for child in children(node) if child.text().strip()]
    return not any(attribute(child, "class") for child in inner) if own_text(node) else not inner


def _are_siblings(nodes: Sequence[LexborNode]) -> bool:
    """Of one kind, in one box or in the items of one list."""
    boxes = {next((box.mem_id for box in ancestors(node) if box.tag != "li"), None) for node in nodes}
    return len(boxes) <= 1 and len({(node.tag, attribute(node, "class")) for node in nodes}) <= 1


def _is_within(inner: LexborNode, outer: LexborNode) -> bool:
    return outer.mem_id in [inner.mem_id, *(box.mem_id for box in ancestors(inner))]
