"""Chance that never changes its mind: the same question always gets the same answer."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def roll(*question: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(question).encode(), digest_size=6).digest())


def between(low: int, high: int, *question: object) -> int:
    """A whole number from `low` to `high`, both included."""
    return low + roll(*question) % (high - low + 1)


def pick(choices: Sequence[T], *question: object) -> T:
    return choices[roll(*question) % len(choices)]
