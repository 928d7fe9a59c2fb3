"""Whether a column says what is in stock, and the settings that read it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any

from scrapewatch.assist.guess.columns import Column, Fields, best
from scrapewatch.assist.guess.selectors import escaped, most
from scrapewatch.reading.elements import ancestors, descendants, ids_of
from scrapewatch.reading.page import hiding_mark, is_hidden
from scrapewatch.values.stock import IN_STOCK, LOW_STOCK, SOLD_OUT, read_stock

_STOCK_CLASS = re.compile(r"\b(in-?stock|out-?of-?stock|onbackorder)\b")
_SCARCITY = re.compile(r"\d|\b(only|last|few|nur|wenige|derni|[uú]ltim|pocas|poch|laatste)", re.IGNORECASE)
_FEW_LABELS = 4


def says_stock(column: Column) -> bool:
    if column.attribute:
        return column.attribute == "class" and not column.css and all(map(_STOCK_CLASS.search, column.texts))
    if column.length >= 60:
        return False
    # A badge or a button says "Sold out" in some rows, and "Sale" or "Add to cart" in others.
    is_named = column.rank < 4 and not column.repeats
    is_label = is_named and column.is_one_text and len(set(column.filled)) <= _FEW_LABELS
    return most(column.filled, _is_a_status) or (is_label and any(map(SOLD_OUT.within, column.filled)))


def speaks_of_stock(column: Column) -> bool:
    return not column.attribute and says_stock(column)


def add_stock(columns: Sequence[Column], fields: Fields) -> None:
    statuses = filter(None, map(_shown_part, filter(says_stock, columns)))
    telling = (
        column
        for column in statuses
        if not _is_in_every_row(column) and not _warns_only(column) and not _is_vague(column)
    )
    if column := best(telling, lambda c: (not c.filled, bool(c.attribute), -c.coverage, round(c.length / 6))):
        fields.add("in_stock", column, **stock_settings(column))


def _shown_part(column: Column) -> Column | None:
    """The column without the badges that are hidden, or None if its selector cannot leave them out."""
    if column.attribute:
        return column
    for found in column.matches:
        for node in found:
            around = takewhile(lambda box: box.mem_id not in ids_of(column.rows), ancestors(node))
            inner = (each for each in islice(descendants(node), 1, None) if each.text().strip())
            if any(map(is_hidden, [*islice(around, 3), *inner])):
                return None
    marks = dict.fromkeys(
        filter(None, (hiding_mark(node.attributes) for found in column.matches for node in found))
    )
    if not marks:
        return column
    shown = replace(column, css=column.css + "".join(f":not({mark})" for mark in marks)).on(column.rows)
    # A "Sold out" that no row shows today is worth reading; any other hidden words say nothing.
    return shown if shown.filled or all(map(SOLD_OUT.within, column.every_text)) else None


def _is_in_every_row(column: Column) -> bool:
    """Themes put "Sold out" into every row, and leave it to a style sheet to show it."""
    return all(map(SOLD_OUT.within, column.texts))


def _is_vague(column: Column) -> bool:
    """Beside "In stock", a delivery time is no sign that an item cannot be ordered."""
    verdicts = set(map(read_stock, column.filled))
    return not column.attribute and None in verdicts and False not in verdicts


def _warns_only(column: Column) -> bool:
    """A warning on some rows says nothing of the others, and neither does "Pre-order" on a few."""
    test = read_stock if column.coverage < 0.5 else _is_a_warning
    return column.coverage < 1 and bool(column.filled) and all(map(test, column.filled))


def _is_a_warning(text: str) -> bool:
    return bool(read_stock(text) and (LOW_STOCK.within(text.lower()) or _SCARCITY.search(text)))


def stock_settings(column: Column) -> dict[str, Any]:
    """A badge that only some rows wear says, by its absence, the opposite of its words."""
    pattern = r"^(?!.*\bout-?of-?stock\b)" if column.attribute else _pattern_for(column.filled)
    settings: dict[str, Any] = {"type": "bool", "pattern": pattern} if pattern else {"type": "bool"}
    if column.coverage < 1:
        settings["default"] = not any(read_stock(text) and not _is_a_warning(text) for text in column.filled)
    return settings


def _pattern_for(texts: list[str]) -> str | None:
    """None where a `bool` field reads every text by itself. Otherwise the denials seen, or the promises."""
    if all(read_stock(text) is not None for text in texts):
        return None
    if denials := _openings(text for text in texts if read_stock(text) is False):
        return f"(?i)^(?!{denials})"
    return f"(?i)^(?:{_openings(filter(read_stock, texts))})"


def _openings(texts: Iterable[str]) -> str:
    """A pattern of how the texts start, up to their stock words, and with any number in place of theirs."""
    starts = {escaped(text[: SOLD_OUT.last_end(text) or IN_STOCK.last_end(text) or None]) for text in texts}
    return "|".join(sorted({re.sub(r"\b[1-9]\d*", r"\\d+", start) for start in starts}))


def _is_a_status(text: str) -> bool:
    return read_stock(text) is not None
