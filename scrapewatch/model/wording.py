"""Counts, lists and other people's text, as every message spells them."""

import re
from collections.abc import Sequence

LONGEST_TEXT = 140
_LONGEST_QUOTE = 80
_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(phrases: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(phrases) < 2:
        return "".join(phrases)
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def clipped(text: str, length: int = LONGEST_TEXT) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def shared_start(texts: Sequence[str]) -> str:
    first = texts[0]
    for place, signs in enumerate(zip(*texts, strict=False)):
        if len(set(signs)) > 1:
            return first[:place]
    return min(texts, key=len)


def quoted(text: str) -> str:
    return repr(clipped(text, _LONGEST_QUOTE))


def printable(text: str) -> str:
    """Without the control codes by which scraped text could steer a terminal."""
    return _CONTROL_CODES.sub("?", text)
