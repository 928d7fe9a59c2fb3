"""Which market a page is for. One URL can show a visitor from abroad other prices than it shows us."""

import re

_DECLARED = re.compile(r"""<html\s(?:[^<>]{0,2000}?\s)?lang\s*=\s*["']?([\w-]{2,35})""", re.IGNORECASE)
_HEAD = 20_000


def market_of(html: str) -> str | None:
    """The page's language tag, such as `en-GB`."""
    declared = _DECLARED.search(html, 0, _HEAD)
    return declared[1] if declared else None


def are_different(one: str | None, other: str | None) -> bool:
    """By region where both name one, since a country can have several languages; else by language."""
    if not (one and other):
        return False
    (language, region), (other_language, other_region) = _parts(one), _parts(other)
    return region != other_region if region and other_region else language != other_language


def _parts(tag: str) -> tuple[str, str | None]:
    language, *rest = re.split("[-_]", tag.lower())
    return language, next((part for part in rest if re.fullmatch(r"[a-z]{2}|\d{3}", part)), None)
