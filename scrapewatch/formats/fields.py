"""From what a selector found to a typed value."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from urllib.parse import urljoin

import regex

from scrapewatch.formats.documents import Found
from scrapewatch.model.errors import DefectError, UnreadableValueError
from scrapewatch.model.urls import public_url, with_query_in, without_tracking
from scrapewatch.model.values import Money, Value, to_json
from scrapewatch.model.wording import quoted
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.values.dates import read_date
from scrapewatch.values.prices import read_number, read_price
from scrapewatch.values.stock import read_stock

MAX_FIELD_LENGTH = 100_000
MAX_DIGITS = 40
PATTERN_SECONDS = 1
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?", re.ASCII)
_FALSE = re.compile(r"false|no|n|off|(0|-\d+)([.,]00?)?")
_TRUE = re.compile(r"true|yes|y|on|[1-9]\d*([.,]00?)?")
_AS_THEY_ARE = {"int": int, "bool": bool}
_compiled = cache(regex.compile)


@dataclass(frozen=True)
class PageContext:
    """What a value's page says about how to read it."""

    url: str
    locale: str | None = None
    language: str | None = None
    """As the page declares it, which is trusted less than the source's `locale`."""
    encoding: str = "utf-8"


def convert(found: Found, spec: FieldSpec, place: PageContext) -> Value | Money:
    """None where there is nothing to read."""
    value: Value = found.value
    if spec.pattern is None and spec.map is None and type(value) is _AS_THEY_ARE.get(spec.type):
        return value
    text = _as_text(value)
    if spec.pattern is not None:
        match = search(spec.pattern, text)
        if spec.type == "bool":
            return bool(match)
        if not match and text and not (spec.many or spec.optional or spec.default is not None):
            raise UnreadableValueError(
                f"{quoted(text)} does not match `pattern`", "if that is normal, set `optional` or `default`"
            )
        text = (match[1 if match.re.groups else 0] or "").strip() if match else ""
    if text and spec.map is not None:
        return _mapped(text, spec, place)
    return _READERS[spec.type](text, found.for_machines, spec, place) if text else None


# A stock label is the same in most rows, and each search with a time limit asks the system for the time.
@lru_cache(maxsize=64)
def search(pattern: str, text: str) -> regex.Match[str] | None:
    try:
        return _compiled(pattern).search(text, timeout=PATTERN_SECONDS)
    except TimeoutError:
        raise too_slow(pattern, PATTERN_SECONDS) from None


def too_slow(pattern: str, seconds: int) -> DefectError:
    return DefectError(f"the pattern {pattern!r} took over {seconds} s on one value", "simplify it")


def _as_text(value: object) -> str:
    if isinstance(value, str):
        if len(text := " ".join(value.split(None, MAX_FIELD_LENGTH))) > MAX_FIELD_LENGTH:
            raise UnreadableValueError(f"longer than {MAX_FIELD_LENGTH:,} characters", "narrow the selector")
        return storable(text)
    if isinstance(value, list | dict):
        raise UnreadableValueError("is a list or an object", "select one value in it, or set `many = true`")
    return format(_bounded(value), "f") if isinstance(value, Decimal) else to_json(value)


def storable(text: str) -> str:
    """JSON can hold half an emoji, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _bounded(number: Decimal) -> Decimal:
    if not number.is_finite() or abs(number.adjusted()) > MAX_DIGITS:
        raise UnreadableValueError(f"the number has more than {MAX_DIGITS} digits", "read it as text")
    return number


def _mapped(text: str, spec: FieldSpec, place: PageContext) -> Value | Money:
    for word, value in (spec.map or {}).items():
        if word.casefold() == text.casefold():
            return value if spec.type == "text" else _READERS[spec.type](_as_text(value), True, spec, place)
    raise UnreadableValueError(f"{quoted(text)} is not in `map`", "add it there")


def _number(text: str, for_machines: bool, spec: FieldSpec, place: PageContext) -> Decimal:
    is_plain = for_machines and _PLAIN_NUMBER.fullmatch(text)
    return _bounded(Decimal(text) if is_plain else read_number(text, locale=place.locale))


def _int(text: str, for_machines: bool, spec: FieldSpec, place: PageContext) -> int:
    if text.isascii() and text.isdigit() and len(text) <= MAX_DIGITS:
        return int(text)
    number = _number(text, for_machines, spec, place)
    if number != number.to_integral_value():
        raise UnreadableValueError(
            f"{quoted(text)} is not a whole number", 'use `type = "number"`, or set `locale`'
        )
    return int(number)


def _price(text: str, for_machines: bool, spec: FieldSpec, place: PageContext) -> Money:
    if for_machines and _PLAIN_NUMBER.fullmatch(text):
        return Money(_bounded(Decimal(text)), spec.currency)
    money = read_price(
        text, locale=place.locale, currency=spec.currency, url=place.url, language=place.language
    )
    _bounded(money.amount)
    return money


def _bool(text: str, *_: object) -> bool:
    if _FALSE.fullmatch(text.lower()):
        return False
    if _TRUE.fullmatch(text.lower()):
        return True
    if (in_stock := read_stock(text)) is not None:
        return in_stock
    raise UnreadableValueError(
        f"{quoted(text)} is neither true nor false", "give a `pattern` that means true"
    )


def _url(text: str, for_machines: bool, spec: FieldSpec, place: PageContext) -> str:
    try:
        url = text if text.startswith(("http://", "https://")) else urljoin(place.url, text)
        return without_tracking(public_url(with_query_in(place.encoding, url)))
    except ValueError:
        raise UnreadableValueError(f"{quoted(text)} is not an address") from None


_READERS: dict[str, Callable[[str, bool, FieldSpec, PageContext], Value | Money]] = {
    "text": lambda text, *_: text,
    "int": _int,
    "number": _number,
    "price": _price,
    "bool": _bool,
    "url": _url,
    "date": lambda text, _machines, _spec, place: read_date(text, place.locale, place.language).isoformat(),
}
