"""Dates as pages write them: in the locale's own order and calendar, or not at all."""

import re
from datetime import UTC, date, datetime
from functools import cache

from babel.dates import get_date_format, get_month_names

from scrapewatch.model.errors import UnreadableValueError
from scrapewatch.model.wording import quoted
from scrapewatch.sources.locales import parse_locale

_DIGITS = re.compile(
    r"(?<!\d)(?:(?P<year>\d{3,4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)"
    r"|(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)[-/.] ?(?P<third>\d{4}|\d\d?))(?!\d)"
)
_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u061c]")
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_ERA_YEAR = re.compile(rf"({'|'.join(_ERAS)}) ?(\d{{1,3}}|元)")
_BUDDHIST_OFFSET = 543
_HIJRI_YEARS = range(1300, 1500)
_HIJRI_LANGUAGES = ("ar", "fa", "ps", "ur")
_YEAR_FIRST_LANGUAGES = ("ja", "ko", "zh", "hu", "lt", "mn", "sv", "th", *_HIJRI_LANGUAGES)


def read_date(text: str, locale: str | None = None, language: str | None = None) -> date:
    """`language` is what the page says of itself. It can make a date unreadable, but never settles one."""
    text = _ERA_YEAR.sub(_gregorian_era_year, _DIRECTION_MARKS.sub("", text))
    try:
        found = _DIGITS.search(text)
        if not found:
            year, month, day = _with_month_name(text, locale)
        elif found["year"]:
            year, month, day = int(found["year"]), int(found["month"]), int(found["day"])
        elif len(found["third"]) == 4:
            year, month, day = int(found["third"]), *_month_and_day(found, locale)
        else:
            year, month, day = _with_short_year(found, locale, language)
        return date(_gregorian_year(year, locale), month, day)
    except ValueError:
        raise UnreadableValueError(
            f"{quoted(text)} is not a date", "set `locale`, or a `pattern` that picks the date out"
        ) from None


def is_within(period: str, now: datetime) -> bool:
    """Of `START/END` in ISO 8601, either of which may be missing. An end without a time includes its day."""
    try:
        start, end = map(str.strip, period.split("/"))
        end += "T23:59:59" if end and ":" not in end else ""
        return (not start or _moment(start) <= now) and (not end or now <= _moment(end))
    except ValueError:
        raise UnreadableValueError(
            f"{quoted(period)} is not a period, such as 2026-03-01/2026-03-08", "check `sale_period`"
        ) from None


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _gregorian_era_year(found: re.Match[str]) -> str:
    return str(_ERAS[found[1]] + int(found[2].replace("元", "1")))


def _gregorian_year(year: int, locale: str | None) -> int:
    """Thailand and Taiwan only count the years differently. Other calendars have other months too."""
    if _language(locale) == "th" and 2400 <= year < 2700:
        return year - _BUDDHIST_OFFSET
    if locale and parse_locale(locale).territory == "TW" and year < 200:
        return year + _ERAS["民國"]
    is_hijri = year in _HIJRI_YEARS and _language(locale) in ("", *_HIJRI_LANGUAGES)
    if is_hijri or 100 <= year < 1000 or 2400 <= year < 2700 or 5700 <= year < 5900:
        raise UnreadableValueError(
            f"the year {year} is of another calendar", "set `locale`, or read the date as text"
        )
    return year


def _language(locale: str | None) -> str:
    return re.split("[-_]", locale or "")[0].lower()


@cache
def _short_pattern(locale: str) -> str:
    return get_date_format("short", parse_locale(locale)).pattern


def _order(locale: str) -> str:
    return "".join(dict.fromkeys(re.findall("[yMd]", _short_pattern(locale))))


def _month_and_day(found: re.Match[str], locale: str | None) -> tuple[int, int]:
    first, second = int(found["first"]), int(found["second"])
    if first > 12 or second > 12 or first == second:
        return min(first, second), max(first, second)
    if not locale or _order(locale).startswith("y"):
        raise UnreadableValueError(
            f"{found[0]!r} can be read day first or month first", "set `locale` to one that writes it so"
        )
    return (second, first) if _order(locale).startswith("d") else (first, second)


def _with_short_year(found: re.Match[str], locale: str | None, language: str | None) -> tuple[int, int, int]:
    order = _order(locale) if locale else None
    if order is None:
        is_open = _language(language) in _YEAR_FIRST_LANGUAGES
    elif order == "yMd":
        is_open = found["mark"] not in _short_pattern(locale)
    else:
        is_open = int(found["first" if order == "Mdy" else "second"]) > 12
    if is_open or _language(locale) in ("th", "fa", "ps"):
        raise UnreadableValueError(
            f"{found[0]!r} does not say which number is the year, or of which calendar", "check `locale`"
        )
    if order == "yMd":
        return _full_year(found["first"]), int(found["second"]), int(found["third"])
    return _full_year(found["third"]), *_month_and_day(found, locale)


def _full_year(two_digits: str) -> int:
    if len(two_digits) != 2:
        raise ValueError(two_digits)
    return datetime.strptime(f"{int(two_digits):02}", "%y").year  # noqa: DTZ007


def _with_month_name(text: str, locale: str | None) -> tuple[int, int, int]:
    months = _months("en") | _months(locale or "en")
    words = re.findall(r"(?:[^\W\d]|[\u0900-\u0e7f](?<!\d))+", text.lower())
    named = [months[word] for word in words if word in months]
    day, year = sorted(re.findall(r"\d+", _TIME.sub("", text)), key=len)
    if not named or len(year) != 4:
        raise ValueError(text)
    return int(year), named[-1], int(day)


@cache
def _months(locale: str) -> dict[str, int]:
    return {"sept": 9} | {
        name.lower().rstrip("."): number
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, parse_locale(locale)).items()
    }
