"""What a digest says. It is fixed before the first attempt, so that a resend is the same message."""

from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from scrapewatch.diff.words import Span


class Price(Struct):
    shop: str
    key: str
    url: str | None
    amount: Decimal
    """The figure that was ranked, which `text` puts into words."""
    currency: str | None
    text: str
    shelf: str
    """What the figure is made from, unless it is the shelf price."""
    remarks: list[str]


class UndercutRow(Struct):
    name: str
    is_new: bool
    mine: Price
    rival: Price
    other_rivals: int
    gap: str
    percent: float
    since: str


class Standing(Struct):
    """Of one comparison."""

    name: str
    headline: str
    undercuts: list[UndercutRow]
    """The largest gaps."""
    total: int
    new: int
    warnings: list[str]
    terms: list[str]


class MoveRow(Struct):
    source: str
    name: str
    url: str | None
    what: str
    percent: float | None
    passages: list[list[Span]]
    """Of an edited text."""


class MoveGroup(Struct):
    title: str
    moves: list[MoveRow]
    total: int


class SourceTrouble(Struct):
    source: str
    state: str
    cause: str = ""
    advice: str = ""


class Bookmark(Struct):
    """Where a digest leaves off."""

    period_ends: datetime
    run: int
    undercuts: frozenset[str]
    """An id for each product that was undercut."""


class Digest(Struct):
    days: int
    at: datetime
    since: datetime | None
    """When the last run before its changes began, if there was one."""
    troubles: list[SourceTrouble]
    comparisons: list[Standing]
    changes: list[MoveGroup]
    notes: list[str]


class QueuedDigest(Struct):
    digest: Digest
    bookmark: Bookmark
