"""Loosely typed values from markup and JSON, made strict or dropped."""

import html
import re
from decimal import Decimal
from typing import Any

from scrapewatch.model.errors import UnreadableValueError
from scrapewatch.model.values import Money, is_number
from scrapewatch.values.prices.currencies import CODES
from scrapewatch.values.prices.mentions import Mention
from scrapewatch.values.prices.numbers import read_machine_number
from scrapewatch.values.prices.places import PriceLocale
from scrapewatch.values.prices.reading import price_in
from scrapewatch.values.stock import read_stock

MAX_VALUE_LENGTH = 500
_HIGHEST_PRICE = 10**13
_NOTHING = frozenset({"", "-", "null", "none", "undefined", "n/a", "na", "does not apply"})
_RETIRED_CODES = {"RUR": "RUB", "BYR": "BYN", "RMB": "CNY", "TL": "TRY", "NIS": "ILS"}
_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "0": False}


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def text_of(value: Any) -> str | None:
    """The text of a string, a number, a named thing, or the first of a list of them."""
    value = next(iter(as_list(value)), None)
    if isinstance(value, dict):
        value = next(iter(as_list(value.get("name") or value.get("@value"))), None)
    if not isinstance(value, str) and not is_number(value):
        return None
    text = " ".join(html.unescape(str(value)[: 20 * MAX_VALUE_LENGTH]).split())[:MAX_VALUE_LENGTH]
    # JSON can spell half of a surrogate pair, which nothing could store.
    return None if text.lower() in _NOTHING or "{{" in text else text.encode(errors="replace").decode()


def term_of(value: Any) -> str:
    """A schema.org term in lower case, whether it is given as a name, an address or a reference."""
    value = next(iter(as_list(value)), None)
    text = text_of(value.get("@id") or value if isinstance(value, dict) else value) or ""
    return re.split("[/:#]", text.rstrip("/"))[-1].lower()


def name_of(value: Any) -> str | None:
    """A brand or a model, without its label and not a template's unfilled variable."""
    text = (text_of(value) or "").rpartition(": ")[2]
    return text if text and not text.startswith(("$", "http:", "https:")) else None


def money_of(value: Any, place: PriceLocale) -> Money | None:
    """A price meant for programs. Shops also put displayed prices there, which are read as such."""
    text = text_of(value) or ""
    try:
        return plausible(Money(read_machine_number(_without_float_noise(text))))
    except UnreadableValueError:
        return displayed_money(text, place)


def _without_float_noise(text: str) -> str:
    """9.99 often comes as 9.9900000000000002."""
    return f"{float(text):.12g}" if re.fullmatch(r"[0-9]{1,12}\.[0-9]{10,}", text) else text


def displayed_money(text: str, place: PriceLocale) -> Money | None:
    try:
        return plausible(price_in(text, place))
    except UnreadableValueError:
        return None


def money_in(mention: Mention, place: PriceLocale) -> Money | None:
    try:
        return plausible(mention.money(place))
    except UnreadableValueError:
        return None


def plausible(money: Money) -> Money | None:
    """Shops write 0 for "ask us" and for "not loaded yet"."""
    return money if 0 < money.amount < _HIGHEST_PRICE else None


def amount_of(value: Any, place: PriceLocale) -> Decimal | None:
    money = money_of(value, place)
    return money.amount if money else None


def currency_code(value: Any) -> str | None:
    code = (text_of(value.get("code") if isinstance(value, dict) else value) or "").upper()
    return code if code in CODES else _RETIRED_CODES.get(code)


def stock_of(value: Any) -> bool | None:
    """Whether it can be ordered, from a schema.org name, a flag, a count or a shop's own words."""
    value = next(iter(as_list(value)), None)
    if isinstance(value, bool):
        return value
    text = text_of(value.get("@id") if isinstance(value, dict) else value) or ""
    flag = _FLAGS.get(text.lower(), True if re.fullmatch(r"[1-9]\d*", text) else None)
    return read_stock(text) if flag is None else flag


def sku_of(value: Any) -> str | None:
    text = re.sub(r"^(sku|mpn|isbn|ref)\s*[:#]\s*", "", text_of(value) or "", flags=re.IGNORECASE)
    return text if 0 < len(text) <= 64 and text != "0" else None


def gtin_of(value: Any) -> str | None:
    digits = re.sub(r"[ -]", "", text_of(value) or "")
    if not re.fullmatch(r"[0-9]{8}|[0-9]{12,14}", digits) or not int(digits):
        return None
    total = sum(int(digit) * (3 if index % 2 else 1) for index, digit in enumerate(reversed(digits)))
    return digits if total % 10 == 0 else None


TEXT_READERS = {"name": text_of, "sku": sku_of, "gtin": gtin_of, "brand": text_of, "model": text_of}
