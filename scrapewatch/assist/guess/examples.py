"""From a value that the user can see to the field that reads it."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from scrapewatch.assist.guess.columns import Column, Fields
from scrapewatch.assist.guess.result import Said
from scrapewatch.assist.guess.stock import says_stock, stock_settings
from scrapewatch.model.errors import UnreadableValueError
from scrapewatch.reading.choose import ID_NAME
from scrapewatch.values.prices import read_number, read_price

_NUMBER = re.compile(r"\D{0,4}\d[\d.,' \xa0\u202f]*\D{0,4}")
_LONGEST_NUMBER_TEXT = 40


def fields_by_example(columns: Sequence[Column], examples: Mapping[str, str], locale: str | None) -> Fields:
    """An example that is in no column gets no field."""
    fields = Fields()
    for name, example in examples.items():
        fits = [(fit, column) for column in columns if (fit := _fit(column, example, locale)) is not None]
        if fits:
            _, column = min(fits, key=lambda pair: _doubt(*pair))
            fields.add(name, column, **settings_for(name, example, column))
    return fields


def _doubt(fit: tuple[bool, bool, int], column: Column) -> tuple[object, ...]:
    return -round(column.coverage, 1), column.is_money and column.has_unreadable_price, fit, column.weakness


def _fit(column: Column, example: str, locale: str | None) -> tuple[bool, bool, int] | None:
    """The lower, the better: the example is the whole value, in text that is shown, with little else."""
    wanted = " ".join(example.split()).casefold()
    number = _amount(example, locale) if _NUMBER.fullmatch(example) else None
    words = re.compile(rf"(?<![\w.,]){re.escape(wanted)}(?!\w|[.,]\d)")
    is_link = column.attribute == "href"
    fits = [
        (not is_whole, bool(column.attribute), abs(len(text) - len(wanted)) // 4)
        for text in map(str.casefold, column.every_text if column.is_list else column.filled)
        if (is_whole := text == wanted or (number is not None and number == _amount(text, locale)))
        or (len(text) <= 200 + 10 * len(wanted) and number is None and words.search(text))
        or (is_link and "/" in wanted and len(text) > 1 and wanted.endswith(text.lstrip("./")))
    ]
    return min(fits, default=None) if column.attribute != "class" else None


def _amount(text: str, locale: str | None) -> Decimal | None:
    if len(text) > _LONGEST_NUMBER_TEXT:
        return None
    try:
        if text[0].isdigit():
            return read_number(text, locale=locale)
        return read_price(text, locale=locale).amount
    except UnreadableValueError:
        return None


def settings_for(name: str, example: str, column: Column) -> Said:
    is_number = (
        _NUMBER.fullmatch(example) and not re.search(r"[^\W\d]", example) and not ID_NAME.fullmatch(name)
    )
    if column.attribute in ("href", "src"):
        return {"type": "url"}
    if re.search("price|cost", name) or (column.is_money and _NUMBER.fullmatch(example)):
        return {"type": "price"}
    if is_number and not re.search("name|title|date", name):
        return {"type": "int" if example.isdigit() and "." not in "".join(column.filled) else "number"}
    if says_stock(column) and re.search("stock|availab", name):
        return stock_settings(column)
    return {"many": True} if column.is_list else {}
