"""What the history gives back when it is read."""

from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import Struct

from scrapewatch.model.doubts import LoggedDoubt
from scrapewatch.model.runs import ChangeKind, Check, ItemState
from scrapewatch.model.values import Row, Value, digest

CHANGE_FIELDS = ("source", "key", "kind", "field", "before", "after")
_published = attrgetter(*CHANGE_FIELDS)


def item_id(key: Row) -> str:
    """Names an item in links. It follows from the key alone, so it outlives the database's own ids."""
    return digest(sorted(key.items()))[:16]


@dataclass(frozen=True)
class Run:
    id: int
    started: datetime
    checks: list[Check]
    pruned: frozenset[str] = frozenset()
    """The sources whose changes in this run are no longer kept."""
    doubts: tuple[LoggedDoubt, ...] = ()

    def doubts_of(self, source: str) -> list[LoggedDoubt]:
        return [doubt for doubt in self.doubts if doubt.source == source]

    @property
    def moment(self) -> int:
        return int(self.started.timestamp())

    @property
    def changes(self) -> int:
        """A baseline's items are listed as added, but nothing moved."""
        return sum(check.changes for check in self.checks if not check.baseline)


# Not frozen, which would take six times as long to make one.
@dataclass(slots=True)
class LoggedChange:
    source: str
    run: int
    item: int
    key: Row
    kind: ChangeKind
    field: str | None
    before: Value
    after: Value
    percent: float | None
    row: Row
    """The item after the change or, if it was removed, just before."""
    currency: Value = None
    former_currency: Value = None
    variant: str = ""
    """The record's own key, once a change to a list has been taken apart."""

    @property
    def published(self) -> Row:
        """As in the downloads and in `changes --json`."""
        return dict(zip(CHANGE_FIELDS, _published(self), strict=True))


class TrackedValue(NamedTuple):
    field: str
    variant: str
    run: int
    value: Any
    currency: str | None


class ItemChange(NamedTuple):
    run: int
    kind: ChangeKind
    field: str
    before: Any
    after: Any


class Item(Struct, array_like=True, gc=False):
    """An item with its past. The lists are oldest first."""

    key: dict[str, Any]
    row: dict[str, Any]
    state: ItemState
    current: bool
    """False once it is gone and its source does not keep such items."""
    first_run: int
    last_seen: int | None
    tracked: list[TrackedValue]
    states: list[tuple[int, ItemState]]
    changes: list[ItemChange]


@dataclass(frozen=True)
class LoggedAlert:
    source: str
    started: datetime
    rule: str
    key: Row | None
    """None for an alert about the source itself."""
    label: str
    reason: str
    delivered: list[str]
    waiting: list[str]
