"""The field that reads the value that the user points at, in every row."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.columns import MAX_ROWS, Column, columns_of
from scrapewatch.assist.guess.examples import settings_for
from scrapewatch.assist.guess.fields import guess_fields, label_of_column
from scrapewatch.assist.guess.result import Said
from scrapewatch.assist.guess.selectors import selector_for, selectors_within
from scrapewatch.assist.guess.stock import stock_settings
from scrapewatch.assist.pointing.page import NumberedPage, find_numbered
from scrapewatch.model.errors import SettingsError
from scrapewatch.reading.elements import (
    ancestors,
    ids_of,
)
from scrapewatch.sources.policy import STOCK_FIELD
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import xpath_in
from scrapewatch.values.prices import looks_like_money, price_text
from scrapewatch.values.stock import read_stock

_BY_DULL_NAME = 3
_BY_NAME = (0, 1, _BY_DULL_NAME)
"""The ranks of `selectors_within` that go by a class or a label, and not by a tag or a position."""
_LONGEST_PRICE = 24


def field_at(page: NumberedPage, number: int, source: Source, name: str | None) -> tuple[str, Said]:
    """The field that reads this element, and its like in every row. Without a name, it is given one."""
    rows = page.rows(source)
    place = next((place for place, row in enumerate(rows) if find_numbered(row, number)), None)
    if place is None:
        raise SettingsError("this is in none of the rows", advice="point inside an outlined row")
    rows = [rows[place], *rows[:place], *rows[place + 1 :]][:MAX_ROWS]
    node = find_numbered(rows[0], number)
    assert node, "the row was chosen for having it"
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
        node = whole_price(node)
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
        if css and rank in _BY_NAME:
            # A reduced price stands before or after the former one, often under the same name.
            for place in ("first", "last"):
                yield Column(f"{css}:{place}-child", read, _BY_DULL_NAME, ()).on(rows)
    if rows[0].tag == "html" and (alone := selector_for(rows[0], [node])):
        yield Column(alone, read, _BY_DULL_NAME, ()).on(rows)


def _filled(column: Column, kind: str | None) -> float:
    """A tag or a position finds something in each row, whatever it is, so it must find far more to win."""
    share = column.readable if kind == "price" else column.coverage
    return share if column.rank in _BY_NAME else share / 2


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


def whole_price(node: LexborNode) -> LexborNode:
    """The box around a price whose sign, whole part and cents are elements of their own. Else the element."""
    for box in islice(ancestors(node), 3):
        outer = price_text(box)
        if len(outer) > _LONGEST_PRICE or len(re.findall(r"\d[\d.,' ]*", outer)) > 1:
            break
        if _is_part_of_price(price_text(node), outer):
            node = box
    return node


def _is_part_of_price(inner: str, outer: str) -> bool:
    if looks_like_money(inner):
        return _digits(outer)[:-2] == _digits(inner)
    is_a_word = re.search(r"[^\W\d]{4}", inner)
    return bool(inner) and not is_a_word and inner in outer and looks_like_money(outer)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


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
