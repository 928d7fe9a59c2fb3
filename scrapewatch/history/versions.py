"""A version of an item as an edit of an earlier one. The view `versions` puts it together again."""

import re
from bisect import bisect_left
from typing import NamedTuple

from scrapewatch.model.values import to_json

LONG_TEXT = 1000
# In JSON, a line or a sentence with its end.
_PIECE = re.compile(r".*?(?:\\n|[.!?] |。|$)", re.DOTALL)


class Delta(NamedTuple):
    head: int | None
    """How many characters come from the start of the base. None if `data` is a list of pieces."""
    data: str
    tail: int | None


def delta_of(base: str, text: str) -> Delta | None:
    """None unless it saves half."""
    head = _shared_start(base, text)
    tail = _shared_start(base[head:][::-1], text[head:][::-1])
    delta = Delta(head, text[head : len(text) - tail], tail)
    if len(delta.data) > LONG_TEXT and len(pieces := to_json(_pieces(base, text))) < len(delta.data):
        delta = Delta(None, pieces, None)
    return delta if len(delta.data) < len(text) / 2 else None


def _shared_start(one: str, other: str) -> int:
    return bisect_left(range(len(one)), True, key=lambda last: not other.startswith(one[: last + 1]))


def _pieces(base: str, text: str) -> list[str | list[int]]:
    """New text as it is, and old text as its start in the base, counted from 1, and its length."""
    starts = {piece[0]: piece.start() + 1 for piece in _PIECE.finditer(base)}
    pieces: list[str | list[int]] = [""]
    for piece in filter(None, _PIECE.findall(text)):
        last = pieces[-1]
        if isinstance(last, list) and base.startswith(piece, sum(last) - 1):
            last[1] += len(piece)
        elif piece in starts:
            pieces.append([starts[piece], len(piece)])
        else:
            pieces.append(piece)
    return pieces
