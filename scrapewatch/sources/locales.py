"""Locale names, as Babel knows them."""

from functools import cache

from babel import Locale, UnknownLocaleError


@cache
def parse_locale(name: str) -> Locale:
    return Locale.parse(name.replace("-", "_"))


def check_locale(name: str) -> str:
    try:
        locale = parse_locale(name)
    except (ValueError, UnknownLocaleError):
        raise ValueError(f'{name!r} is not a locale such as "de-DE"') from None
    return "-".join(filter(None, [locale.language, locale.territory]))
