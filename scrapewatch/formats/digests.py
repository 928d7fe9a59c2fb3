"""A digest of what each row was read from.

With the same digest and the same reader, a row need not be read again. With the same digest and other values, the
difference is our own doing. So a digest must cover all that a reading depends on, and a row that depends on more than
its own markup gets none.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from operator import rshift
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode
from xxhash import xxh3_64_intdigest

from scrapewatch.model.values import to_json_bytes
from scrapewatch.sources.types import split_selector, xpath_in

_TOKEN_NAME = r"[^\"'\s<>]*?(?:[cx]srf|token|nonce|form_key|viewstate|eventvalidation)"
_TOKEN_TAG = rf"(?:input|meta)\b[^<>]*?name=[\"']?{_TOKEN_NAME}[^<>]*>"
# Code ends at the next opening tag, so that a "<script" in an attribute cannot take the page's text with it.
_CODE = r"(script|style)\b(?:[^<]++|<(?!/?\1))*+</\1\s*>"
# Most tags are passed over at their first letter.
_START = "<(?=(?-i:[sSiImM!]))"
_TOKEN_TAGS = re.compile(rf"{_START}(?:{_TOKEN_TAG}|!--[^<>]*-->)", re.IGNORECASE)
_CODE_AND_TOKEN_TAGS = re.compile(rf"{_START}(?:{_CODE}|{_TOKEN_TAG}|!--[^<>]*-->)", re.IGNORECASE)
_UNNAMED_CODE_AND_TOKEN_TAGS = re.compile(
    rf"{_START}(?!s[ct][^<>]*\b(?:id|class|json|data)\b)(?:{_CODE}|{_TOKEN_TAG}|!--[^<>]*-->)", re.IGNORECASE
)
# "annonce" is a word, and "wpnonce" is not. A pattern that starts with plain letters is found much faster.
_NONCE = r"nonce(?:(?<![a-zA-Zé]nonce)|(?<=wpnonce))"
_TOKEN_VALUES = [
    re.compile(rf"{name}[\w-]{{0,10}}=\"?[\w+/=%-]{{8,}}", re.ASCII) for name in (_NONCE, "csrf", "xsrf")
]
_NAMES_NOISE = re.compile(r"\b(script|style|meta|comment)\b|nonce|srf|token", re.IGNORECASE)

_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"|\\.")
_BRACKETED = re.compile(r"\[[^\]]*\]|\([^()]*\)")
_COMBINATOR = re.compile(r"[\s>+~]")
_LOOKS_AROUND = re.compile(r":(is|not|where|has)\([^)]*[^\s,(][\s>+~:]|:has\(\s*[+~]")


def digest_of(*parts: object) -> int:
    """One bit is dropped, because SQLite's integers are signed."""
    return xxh3_64_intdigest(to_json_bytes(parts)) >> 1


def digests_of(texts: Iterable[bytes], seed: int) -> list[int]:
    return list(map(rshift, map(xxh3_64_intdigest, texts, repeat(seed)), repeat(1)))


def without_noise(markup: str) -> str:
    """Less its scripts, styles, comments and tokens, which differ in each reply."""
    return _without_token_values(_CODE_AND_TOKEN_TAGS.sub("<>", markup))


def without_unnamed_noise(markup: str) -> str:
    """Scripts that a selector could find by their id, class or type stay."""
    return _without_token_values(_UNNAMED_CODE_AND_TOKEN_TAGS.sub("<>", markup))


def without_tokens(markup: str) -> str:
    return _without_token_values(_TOKEN_TAGS.sub("<>", markup))


def _without_token_values(markup: str) -> str:
    if "nonce" not in markup and "srf" not in markup:
        return markup
    for pattern in _TOKEN_VALUES:
        markup = pattern.sub("", markup)
    return markup


def names_noise(selectors: Iterable[str]) -> bool:
    return any(map(_NAMES_NOISE.search, selectors))


class _Starts(NamedTuple):
    """The first steps of selectors. If these match within a row, so do the later steps."""

    of_descendants: str
    of_siblings: str
    """Of those that go on to a sibling, or that count siblings."""
    whole: str


def reads_only_rows(page: LexborHTMLParser, rows: Sequence[LexborNode], selectors: tuple[str, ...]) -> bool:
    """Whether the fields depend on nothing but each row's own markup, less its noise.

    `.sale .price` finds a row's price also where the class `sale` is on the list around the row.
    """
    if not (starts := _starts_of(selectors)):
        return False
    around = _ancestors(rows) if starts.of_descendants or starts.of_siblings else set()
    if starts.of_descendants and any(node.mem_id in around for node in page.css(starts.of_descendants)):
        return False
    siblings = page.css(starts.of_siblings) if starts.of_siblings else []
    if any(node.parent and node.parent.mem_id in around for node in siblings):
        return False
    found = page.css(f":is(script, style, input, meta):is({starts.whole})") if starts.whole else []
    return not any(_CODE_AND_TOKEN_TAGS.match(node.html or "") for node in found)


@cache
def _starts_of(selectors: tuple[str, ...]) -> _Starts | None:
    """None where a selector is of a kind that we do not follow."""
    if names_noise(selectors) or any(map(xpath_in, selectors)):
        return None
    of_descendants, of_siblings = [], []
    whole = [css for css, _ in map(split_selector, selectors) if css]
    for css in whole:
        outline = _QUOTED.sub(_blanked, css)
        if _LOOKS_AROUND.search(outline):
            return None
        while _BRACKETED.search(outline):
            outline = _BRACKETED.sub(_blanked, outline)
        for part in re.finditer(r"[^,\s][^,]*?(?=\s*(,|$))", outline):
            first = _COMBINATOR.split(part[0])[0]
            start = css[part.start() : part.start() + len(first)]
            if not start:
                return None
            if first != part[0]:
                of_descendants.append(start)
            if ":" in first or "+" in part[0] or "~" in part[0]:
                of_siblings.append(start)
    return _Starts(", ".join(of_descendants), ", ".join(of_siblings), ", ".join(whole))


def _blanked(found: re.Match[str]) -> str:
    return "_" * len(found[0])


def _ancestors(rows: Sequence[LexborNode]) -> set[int]:
    found: set[int] = set()
    for row in rows:
        node = row.parent
        while node and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found
