"""A group of changes that was too unlikely to believe at once, and what became of it."""

from dataclasses import dataclass
from typing import Literal

import msgspec

Outcome = Literal["waiting", "contradicted", "confirmed", "stood", "passed", "accepted"]
OPEN_OUTCOMES = ("waiting", "contradicted")
"""The items keep their last values."""


@dataclass(frozen=True)
class DoubtRecord:
    subject: str
    """The same from night to night for as long as the doubt is the same."""
    reason: str
    field: str | None
    items: int
    outcome: Outcome
    settlement: str
    """How it was settled, or what it waits for."""
    keys: tuple[str, ...] = ()
    """A few of its items."""
    signs: tuple[str, ...] = ()
    """What becomes usual for the source if it stands or is accepted."""

    @property
    def is_open(self) -> bool:
        return self.outcome in OPEN_OUTCOMES


@dataclass(frozen=True, kw_only=True)
class LoggedDoubt(DoubtRecord):
    """What one run had to say of a doubt."""

    source: str
    run: int
    first_seen: str

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same in every run that speaks of it."""
        return self.source, self.subject, self.first_seen


class DoubtedItem(msgspec.Struct, gc=False):
    """An item whose change is kept out of the history for now."""

    subject: str
    digest: str
    """Of the change."""
    runs: int = 1
    """In how many runs in a row it has been kept out."""
    since_run: int | None = None
    """The first run that showed this very change. None until that is stored."""
    troubles: dict[str, int] = {}
    """For each trouble that it is doubted for, how many runs count toward believing it."""
