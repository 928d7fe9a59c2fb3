"""From an element that the user points at to the selector that `add` would write for it, and back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.columns import MAX_ROWS, Column, columns_of
from scrapewatch.assist.guess.examples import settings_for
from scrapewatch.assist.guess.fields import guess_fields, label_of_column
from scrapewatch.assist.guess.result import Said
from scrapewatch.assist.guess.rows import likely_rows
from scrapewatch.assist.guess.selectors import classes, having_text, names, selector_for, selectors_within
from scrapewatch.assist.guess.stock import stock_settings
from scrapewatch.formats import format_with_fields
from scrapewatch.formats.documents import HtmlDocument, joined
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.values import Row
from scrapewatch.model.web import Response
from scrapewatch.reading.elements import (
    ancestors,
    attribute,
    children,
    descendants,
    ids_of,
    own_text,
    shown_text,
)
from scrapewatch.sources.policy import STOCK_FIELD, TEXTS
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import split_selector, xpath_in
from scrapewatch.values.prices import looks_like_money, price_text
from scrapewatch.values.stock import read_stock
from scrapewatch.values.text import BLOCKS

NUMBER = "scrapewatch-element"
"""The attribute that numbers each element. No guess reads an attribute of this name."""

_CONTROLS = ("a", "button", "input", "select", "textarea", "label", "summary")
_BY_PLACE = re.compile(r":(nth|first|last)-")
_LISTS_CONSIDERED = 12
_LONGEST_PRICE = 24
_LONGEST_LABEL = 40


@dataclass
class Outlines:
    """The elements that a source reads, by their numbers."""

    rows: list[int] = field(default_factory=list)
    fields: dict[str, list[int]] = field(default_factory=dict)
    next: list[int] = field(default_factory=list)
    text: list[int] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)


class NumberedPage:
    """A page whose elements have numbers, which they keep when a browser shows them or a format copies them."""

    def __init__(self, page: Response) -> None:
        tree = HtmlDocument(page).root
        for number, node in enumerate(tree.css("*")):
            node.attrs[NUMBER] = str(number)
        self.response = Response.of_html(page.url, tree.html or "")

    @cached_property
    def _document(self) -> HtmlDocument:
        return HtmlDocument(self.response)

    @property
    def _root(self) -> LexborNode:
        return self._document.root.css("html")[0]

    def selector_at(self, number: int) -> str:
        """For this element alone."""
        return self._selector(self._element(number))

    def part_at(self, number: int) -> str:
        """For a part of a text. A heading stands for its section: all up to the next heading of its rank."""
        node = self._element(number)
        heading = next((each for each in [node, *islice(ancestors(node), 2)] if _is_heading(each)), None)
        if not heading or heading.tag == "h1":
            return self._selector(node)
        own = self._selector(heading)
        peers = ", ".join(f"h{rank}" for rank in range(2, int(str(heading.tag)[1]) + 1))
        peers = f":is({peers})" if "," in peers else peers
        section = f"{own}, {own} ~ :not({peers}, {own} ~ {peers} ~ *)"
        return section if self._root.css(section)[1:] else own

    def control_at(self, number: int) -> str:
        """For the button, link or box that the element is a part of."""
        node = self._element(number)
        control = next((each for each in [node, *islice(ancestors(node), 4)] if _is_control(each)), node)
        selector, words, name = self._selector(control), shown_text(control), attribute(control, "name")
        if not _BY_PLACE.search(selector) and " " not in selector:
            return selector
        by_name = f"{control.tag}[name='{name}']"
        if re.fullmatch(r"[\w\[\]-]+", name) and len(self._root.css(by_name)) == 1:
            return by_name
        namesakes = [each for each in self._root.css("a, button") if shown_text(each) == words]
        return f"text:{words}" if 0 < len(words) <= _LONGEST_LABEL and len(namesakes) == 1 else selector

    def link_at(self, number: int) -> str | None:
        """Where the element leads, unless it takes a script to find out."""
        node = self._element(number)
        links = [each for each in [node, *ancestors(node)] if each.tag == "a"] or node.css("a[href]")
        href = attribute(links[0], "href") if links else ""
        if not href or href.lower().startswith(("#", "javascript:")):
            return None
        return joined(self._document.base_url(self.response.url), href)

    def list_at(self, number: int, present: str | None) -> str:
        """The selector of a list that has this element in a row. `present` is taken only if there is no other."""
        node = self._element(number)
        around = ids_of([node, *ancestors(node)])
        lists = [rows for rows in islice(likely_rows(self._root), _LISTS_CONSIDERED) if not rows.has_siblings]
        # Whoever points at a row itself, or at the box around the rows, has said how the list is cut.
        exact = [rows for rows in lists if node.mem_id in ids_of(rows.heads) | _parents(rows.heads)]
        holding = [rows for rows in lists if around & ids_of(rows.heads)]
        found = [rows.selector for rows in [*exact, *holding]]
        found += filter(None, (selector_for(self._root, alike) for alike in _repeats_around(node)))
        if not found:
            raise SettingsError(
                "nothing like this is repeated on the page", advice="point at a part of a row"
            )
        taken = ids_of(self._document.nodes(self._root, present)) if present else set()
        return next((each for each in found if ids_of(self._root.css(each)) != taken), found[0])

    def field_at(self, number: int, source: Source, name: str | None) -> tuple[str, Said]:
        """The field that reads this element, and its like in every row. Without a name, it is given one."""
        rows = self._rows(source)
        place = next((place for place, row in enumerate(rows) if row.css_first(_numbered(number))), None)
        if place is None:
            raise SettingsError("this is in none of the rows", advice="point inside an outlined row")
        rows = [rows[place], *rows[:place], *rows[place + 1 :]][:MAX_ROWS]
        node = rows[0].css(_numbered(number))[0]
        present = source.fields[name].select if name in source.fields else None
        guessed = _guessed_field(rows, node, name) if source.rows and name else None
        if name and guessed and guessed["select"] != present:
            return name, guessed
        kind = source.all_fields[name].type if name in source.all_fields else name
        column = _column_at(rows, node, kind, present)
        if not (column and column.texts[0]):
            raise SettingsError("this shows no text", advice="point at the words themselves")
        name = name or _free_name(column, source)
        return name, {"select": column.select, **_settings(name, kind, column)}

    def outlines(self, source: Source, first_row: Row) -> Outlines:
        if source.policy is TEXTS:
            return self._text_outlines(source, str(first_row.get("text", "")))
        if source.format not in ("html", "product"):
            return Outlines()
        rows = self._rows(source)
        found = Outlines(rows=_numbers(_parts_of_rows(rows)) if source.rows else [])
        for name, spec in source.all_fields.items():
            if css := _without_attribute(spec.select):
                matches = [self._document.nodes(row, css) for row in rows]
                shown = (node for each in matches for node in (each if spec.many else each[:1]))
                found.fields[name] = _numbers(shown)
            elif not source.rows and not spec.select:
                found.fields[name] = _numbers(islice(self._showing(first_row.get(name), spec.type), 1))
        if onward := _without_attribute(source.pages.next or source.pages.more or ""):
            found.next = _numbers(
                self._document.nodes(self._root, onward)[:1] if ":" not in onward[:7] else []
            )
        return found

    def _text_outlines(self, source: Source, text: str) -> Outlines:
        def found(selectors: Sequence[str]) -> list[LexborNode]:
            return [node for each in selectors for node in self._document.nodes(self._root, each)]

        parts, lines = found(source.options.select), {_squeezed(line) for line in text.splitlines()}
        blocks = (node for part in parts or [self._root] for node in part.css(", ".join(BLOCKS)))
        read = (node for node in blocks if _squeezed(node.text()) in lines and node.text().strip())
        return Outlines(
            _numbers(parts), text=_numbers(read), left_out=_numbers(found(source.options.exclude))
        )

    def _showing(self, value: object, kind: str) -> Iterator[LexborNode]:
        """Where a value shows that no selector found. A product's values follow its heading."""
        nodes = list(descendants(self._root))
        start = next((place for place, node in enumerate(nodes) if node.tag == "h1"), 0)
        for node in nodes[start:] + nodes[:start] if value and kind in ("price", "text") else ():
            if not own_text(node):
                continue
            if kind == "text" and own_text(node) == value:
                yield node
            elif kind == "price" and _has_amount(price := _whole_price(node), value):
                yield price

    def _rows(self, source: Source) -> list[LexborNode]:
        """As the source's format lays them out. A page without a list is one row."""
        if not source.rows:
            return [self._root]
        if source.format != "html":
            raise SettingsError("these rows are read from a script", advice="point at the list first")
        return format_with_fields(source).document(source, self.response).rows(source.rows) or []

    def _element(self, number: int) -> LexborNode:
        if not (node := self._root.css_first(_numbered(number))):
            raise SettingsError("the page has no such element", advice="point again")
        return node

    def _selector(self, node: LexborNode) -> str:
        """By a name, else by its own words or its heading's, and only then by its place."""
        usual = selector_for(self._root, [node])
        if usual and not _BY_PLACE.search(usual):
            return usual
        for selector in [*_by_heading(node), usual, *_by_place(node)]:
            if selector and ids_of(self._root.css(selector)) == {node.mem_id}:
                return selector
        raise SettingsError("no selector finds just this", advice="point at the box around it")


def _by_heading(node: LexborNode) -> Iterator[str]:
    if _is_heading(node) and (words := having_text(node)):
        yield f"{node.tag}{words}"
    siblings = children(node.parent) if node.parent else []
    elders = list(takewhile(lambda each: each.mem_id != node.mem_id, siblings))
    if elders and _is_heading(elders[-1]) and (words := having_text(elders[-1])):
        yield f"{elders[-1].tag}{words} + {node.tag}"
    for heading in children(node)[:1]:
        if _is_heading(heading) and (words := having_text(heading)):
            yield f"{node.tag}:has(> {heading.tag}{words})"


def _by_place(node: LexborNode) -> Iterator[str]:
    """From the nearest box that has a name."""
    path: list[str] = []
    for each in [node, *ancestors(node)]:
        anchors = ["body"] if each.tag == "body" else names(each)[:1]
        if path and anchors:
            yield " > ".join([*anchors, *path])
        siblings = (
            [other.mem_id for other in each.parent.iter() if other.tag == each.tag] if each.parent else []
        )
        place = f":nth-of-type({siblings.index(each.mem_id) + 1})" if siblings[1:] else ""
        path.insert(0, f"{each.tag}{place}")


def _is_heading(node: LexborNode) -> bool:
    return bool(re.fullmatch("h[1-6]", node.tag or ""))


def _numbered(number: int) -> str:
    return f"[{NUMBER}='{number}']"


def _numbers(nodes: Iterable[LexborNode]) -> list[int]:
    return [int(number) for node in nodes if (number := attribute(node, NUMBER))]


def _parts_of_rows(rows: Iterable[LexborNode]) -> Iterator[LexborNode]:
    """A row of several siblings is a box that the page itself does not have."""
    for row in rows:
        yield from [row] if attribute(row, NUMBER) else children(row)


def _without_attribute(selector: str) -> str:
    return re.sub(r"/@[\w:-]+$", "", selector) if xpath_in(selector) else split_selector(selector)[0]


def _squeezed(text: str) -> str:
    return re.sub(r"[\s|]", "", text)


def _is_control(node: LexborNode) -> bool:
    return node.tag in _CONTROLS or attribute(node, "role") == "button"


def _parents(nodes: Iterable[LexborNode]) -> set[int]:
    return ids_of(node.parent for node in nodes if node.parent)


def _repeats_around(node: LexborNode) -> Iterator[list[LexborNode]]:
    """From the inside out, each element that has siblings of its make, with those. Several texts go first."""
    repeats = []
    for each in [node, *ancestors(node)]:
        siblings = children(each.parent) if each.parent and each.parent.is_element_node else []
        alike = [
            other for other in siblings if (other.tag, classes(other)[:1]) == (each.tag, classes(each)[:1])
        ]
        if len(alike) > 1 and each.tag not in ("td", "th"):
            repeats.append(alike)
    yield from sorted(
        repeats, key=lambda alike: sum(bool(own_text(each)) for each in descendants(alike[0])) < 2
    )


def _guessed_field(rows: Sequence[LexborNode], node: LexborNode, name: str) -> Said | None:
    """What `add` makes of the field, if that is what was pointed at. It knows of sales, and of names cut short."""
    guessed = guess_fields(columns_of(rows))
    found = guessed.columns[name].matches[0] if name in guessed.said else []
    return guessed.said[name] if found and _are_one_thing(found[0], node) else None


def _are_one_thing(one: LexborNode, other: LexborNode) -> bool:
    are_nested = one.mem_id in ids_of([other, *ancestors(other)]) or other.mem_id in ids_of(ancestors(one))
    return are_nested and price_text(one) == price_text(other)


def _column_at(
    rows: Sequence[LexborNode], node: LexborNode, kind: str | None, present: str | None
) -> Column | None:
    """The element is in the first row. The selector that finds something in most rows wins, then the plainest."""
    within = list(takewhile(lambda each: each.mem_id != rows[0].mem_id, [node, *ancestors(node)])) or [node]
    read: str | None = None
    if kind == "url":
        links = [each for each in [*within, rows[0]] if each.tag == "a"] or node.css("a[href]")
        targets, read = links[:1] or [node], "href" if links else "src"
    elif node.tag == "img":
        targets, read = [node], "alt" if kind in ("name", "text") else "src"
    else:
        node = _whole_price(node)
        targets = [each for each in within[:5] if _are_one_thing(each, node)] or [node]
    columns = [
        column
        for target in targets
        for column in _columns_reaching(rows, target, read)
        if ids_of(column.matches[0][:1]) == {target.mem_id}
    ]
    columns.sort(key=lambda column: (-round(_filled(column, kind), 1), column.weakness))
    return _filling_gaps(present, columns) or next(iter(columns), None)


def _columns_reaching(rows: Sequence[LexborNode], node: LexborNode, read: str | None) -> Iterator[Column]:
    for rank, css in selectors_within(rows[0], node):
        yield Column(css, read, rank, ()).on(rows)
        if css and (rank < 2 or rank == 3):
            # A reduced price stands before or after the former one, often under the same name.
            for place in ("first", "last"):
                yield Column(f"{css}:{place}-child", read, 3, ()).on(rows)
    if rows[0].tag == "html" and (alone := selector_for(rows[0], [node])):
        yield Column(alone, read, 3, ()).on(rows)


def _filled(column: Column, kind: str | None) -> float:
    """A tag or a position finds something in each row, whatever it is, so it must find far more to win."""
    share = column.readable if kind == "price" else column.coverage
    return share if column.rank < 2 or column.rank == 3 else share / 2


def _filling_gaps(present: str | None, columns: Sequence[Column]) -> Column | None:
    """Pointing into a row that the field misses adds a second selector, if no single one serves all rows."""
    if not (present and columns) or "@" in present or xpath_in(present) or columns[0].attribute:
        return None
    before = Column(present, None, 0, ()).on(columns[0].rows)
    if before.texts[0] or not before.filled:
        return None
    joins = [Column(f"{present}, {each.css}", None, each.rank, ()).on(each.rows) for each in columns]
    for column in [columns[0], *joins]:
        keeps_the_rest = all(old in ("", new) for old, new in zip(before.texts, column.texts, strict=True))
        if keeps_the_rest and column.texts[0]:
            return column
    return None


def _whole_price(node: LexborNode) -> LexborNode:
    """The box around a price whose sign, whole part and cents are elements of their own. Else the element."""
    for box in islice(ancestors(node), 3):
        inner, outer = price_text(node), price_text(box)
        if len(outer) > _LONGEST_PRICE or len(re.findall(r"\d[\d.,' ]*", outer)) > 1:
            break
        if looks_like_money(inner):
            is_a_part = _digits(outer)[:-2] == _digits(inner)
        else:
            is_a_part = (
                looks_like_money(outer)
                and bool(inner)
                and inner in outer
                and not re.search(r"[^\W\d]{4}", inner)
            )
        if is_a_part:
            node = box
    return node


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _has_amount(node: LexborNode, amount: object) -> bool:
    text = price_text(node)
    return looks_like_money(text) and Column("", None, 0, ([node],)).amounts == [amount]


def _settings(name: str, kind: str | None, column: Column) -> Said:
    said = settings_for(name, column.texts[0], column)
    if name == STOCK_FIELD:
        # Beside a denial, any other words are a promise.
        if read_stock(column.texts[0]) is None and False not in map(read_stock, column.filled):
            raise SettingsError(
                "these words do not say whether an item is in stock", advice="point at ones that do"
            )
        said = stock_settings(column)
    elif kind in ("price", "date", "number"):
        said = {"type": kind}
    is_sparse = column.coverage < 0.5 and "default" not in said
    return said | ({"optional": True} if is_sparse else {})


def _free_name(column: Column, source: Source) -> str:
    wanted = label_of_column(column) or {"src": "image"}.get(column.attribute or "", "text")
    if column.is_money and "price" not in source.all_fields:
        wanted = "price"
    spellings = [wanted, *(f"{wanted}_{number}" for number in range(2, len(source.all_fields) + 3))]
    return next(name for name in spellings if name not in source.all_fields)
