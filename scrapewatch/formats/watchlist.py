"""Read product URLs and target prices from a CSV file, as people save it from a spreadsheet."""

import re
from dataclasses import dataclass, replace

from scrapewatch.formats.sheets import (
    SCIENTIFIC,
    Line,
    LineError,
    Sheet,
    checked_amount,
    column_name,
    csv_sheets,
    find_headers,
)
from scrapewatch.formats.text import is_binary
from scrapewatch.model.errors import SettingsError, UnreadableValueError
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.values import Money
from scrapewatch.model.web import Response
from scrapewatch.model.wording import quoted
from scrapewatch.reading.choose import NO_VALUE
from scrapewatch.sources.watchlist import ListedUrl
from scrapewatch.values.prices import may_be_money
from scrapewatch.values.prices.currencies import CODES
from scrapewatch.values.prices.places import PriceLocale, place_of
from scrapewatch.values.prices.reading import price_in

_MAX_MISTAKES = 20
_ADDRESS = re.compile(r"(https?://|www\.|[\w-]+(\.[\w-]+)*\.[a-z]{2,}/)\S+", re.IGNORECASE)
_REST_OF_ADDRESS = re.compile(r"\S*([=?&]|\.html?|\.php|\w/\w\w)\S*")
_AMOUNT = re.compile(rf"\D{{0,4}}\d[\d.,'’\s]*\D{{0,4}}|{SCIENTIFIC.pattern}")
_URL_HEADER = re.compile(
    r"((product|produkt|item|page|shop|web) ?)?(urls?|links?|address|adresse|lien|enlace|page)"
)
_CURRENCY_HEADER = re.compile(r"currency( code)?|währung|devise|moneda|valuta")
_TARGET_HEADERS = (
    re.compile(
        r".*(target|ziel|wunsch|cible|objetivo|obiettivo|doel|alert|threshold|limit|below|desired|budget|max).*"
    ),
    re.compile(r"(price|preis|prix|precio|prezzo|preço|prijs|pris|cena)( in)?( \w{3})?"),
)
_IGNORED_HEADER = re.compile(r".*\b(current|last|old|was|now|list|rrp|paid|weight|rating)\b.*")
_NAME_THE_COLUMNS = "add a header row that calls the columns `url` and `target`"


@dataclass(frozen=True)
class Columns:
    url: int
    target: int | None
    currency: int | None = None
    width: int | None = None


def read_watchlist(data: bytes, file: str, locale: str | None) -> tuple[ListedUrl, ...]:
    if is_binary(saved := Response(file, data)):
        raise SettingsError(f'{file}: not a CSV file; save it from the spreadsheet as "CSV UTF-8"')
    sheet, header = _sheet_and_header(csv_sheets(saved))
    try:
        columns, lines = _table(
            [line for line in sheet.lines() if not line.cells[0].startswith("# ")], header
        )
    except LineError as mistake:
        raise SettingsError(f"{file}: {mistake}") from None
    watched: dict[str, ListedUrl] = {}
    mistakes = []
    for line in lines:
        try:
            product = _watched(line, columns, locale, sheet.separator)
            if watched.setdefault(product.url, product) != product:
                raise LineError(line.number, f"{product.url} is listed before with another target; keep one")
        except LineError as mistake:
            mistakes.append(f"{file}: {mistake}")
    if mistakes:
        raise SettingsError(*mistakes[:_MAX_MISTAKES])
    return tuple(watched.values())


def _sheet_and_header(sheets: list[Sheet]) -> tuple[Sheet, Line | None]:
    """By the separator that sets the header's `url` apart, or else the addresses. Prices can hold commas."""
    for header in find_headers(sheets, lambda cell: _URL_HEADER.fullmatch(column_name(cell)))[:1]:
        if header.known and _address_in(header.line) is None:
            return header.sheet, header.line
    for sheet in sheets:
        widths = [len(line.cells) for line in sheet.head if _address_in(line) is not None]
        if widths and 2 * sum(width > 1 for width in widths) >= len(widths):
            return sheet, None
    return next(
        (sheet for sheet in sheets if any(len(line.cells) > 1 for line in sheet.head)), sheets[-1]
    ), None


def _names(line: Line) -> list[str]:
    return list(map(column_name, line.cells))


def _named(line: Line, pattern: re.Pattern[str]) -> list[int]:
    return [column for column, name in enumerate(_names(line)) if pattern.fullmatch(name)]


def _address_in(line: Line) -> int | None:
    return next((column for column, cell in enumerate(line.cells) if _ADDRESS.fullmatch(cell)), None)


def _table(lines: list[Line], header: Line | None) -> tuple[Columns, list[Line]]:
    first = next((line for line in lines if _address_in(line) is not None), None)
    if first is None:
        raise LineError(1, "no product URL from here on; give each a row, starting with https://")
    url = _address_in(first) or 0
    above = [line for line in lines if line.number < first.number]
    header = header or next((line for line in above[-1:] if len(line.filled) > 1), None)
    if header is None:
        rows = lines[len(above) :]
        return Columns(url, _unnamed_target(rows, url)), rows
    rows = [line for line in lines if line.number > header.number and line.cells != header.cells]
    url = next(iter(_named(header, _URL_HEADER)), url)
    currency = next(iter(_named(header, _CURRENCY_HEADER)), None)
    return Columns(url, _named_target(header, rows, url), currency, len(header.cells)), rows


def _columns_of_amounts(rows: list[Line]) -> list[int]:
    return sorted(
        {column for line in rows for column, cell in enumerate(line.cells) if _AMOUNT.fullmatch(cell)}
    )


def _named_target(header: Line, rows: list[Line], url: int) -> int | None:
    for pattern in _TARGET_HEADERS:
        columns = [column for column in _named(header, pattern) if column != url]
        columns = [column for column in columns if _names(header)[column] == "target"] or columns
        if len(columns) > 1:
            names = " and ".join(quoted(header.cells[column]) for column in columns)
            raise LineError(header.number, f"{names} could each be the target; call one `target`")
        if columns:
            return columns[0]
    for column in set(_columns_of_amounts(rows)) - set(_named(header, _IGNORED_HEADER)):
        if any(may_be_money(line.cell(column)) for line in rows):
            advice = "call it `target`, or `current` to have it ignored"
            raise LineError(header.number, f"{quoted(header.cell(column))} holds prices; {advice}")
    return None


def _unnamed_target(rows: list[Line], url: int) -> int | None:
    for line in rows:
        if _REST_OF_ADDRESS.fullmatch(rest := line.cell(url + 1)) and rest.lower() not in NO_VALUE:
            raise LineError(line.number, f"{quoted(rest)} may be part of the URL; {_NAME_THE_COLUMNS}")
    columns = _columns_of_amounts(rows)
    if len(columns) > 1:
        raise LineError(rows[0].number, f"several columns hold numbers; {_NAME_THE_COLUMNS}")
    return columns[0] if columns else None


def _watched(line: Line, columns: Columns, locale: str | None, separator: str) -> ListedUrl:
    url, target = line.cell(columns.url), line.cell(columns.target)
    currency = line.cell(columns.currency).upper()
    if columns.width and any(line.cells[columns.width :]):
        raise LineError(
            line.number, f"more cells than the header has; put quotes around one with {separator!r}"
        )
    if not url:
        raise LineError(line.number, "this row has no URL; give it one, or delete it")
    if not is_web_url(url) or len(url.split()) > 1:
        raise LineError(line.number, f"{quoted(url)} is not a whole URL; start it with https://")
    if target.lower() in NO_VALUE:
        return ListedUrl(url=url)
    # The shop's domain settles "$", but the digits are the spreadsheet's: semicolons go with decimal commas.
    place = place_of(locale, currency if currency in CODES else None, url)
    price = _target(target, replace(place, likely_mark="," if separator == ";" else None), line)
    return ListedUrl(url=url, target=price.amount, currency=price.currency)


def _target(target: str, place: PriceLocale, line: Line) -> Money:
    try:
        target = checked_amount(target)
    except UnreadableValueError as error:
        raise LineError(line.number, f"target: {error}") from None
    try:
        price = price_in(target, place)
    except UnreadableValueError as error:
        reason = error if "`locale`" in str(error) else f"{quoted(target)} is not a price such as 24.95"
        raise LineError(line.number, f"target: {reason}") from None
    if price.amount <= 0:
        raise LineError(line.number, f"target: {quoted(target)} is not above zero; leave it empty for none")
    return price
