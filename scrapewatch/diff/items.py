"""The decision about one item: its new state, what to report, and what to remember."""

from collections.abc import Container, Iterable, Iterator
from decimal import Decimal
from typing import Any

from msgspec import Struct, field

from scrapewatch.diff.edits import Edit
from scrapewatch.diff.points import Point, new_points, points_of
from scrapewatch.diff.streams import Pair, Seen, Stored, have_one_origin
from scrapewatch.model.runs import Change, ChangeKind, ItemState
from scrapewatch.model.values import Row, Value, currency_column, from_json, is_number, to_json
from scrapewatch.sources.policy import CELLS, Absence
from scrapewatch.sources.source import Source

_MOST_DIGITS = 14
_NO_ITEM = Stored("", None)
_ADDED, _REMOVED, _RELISTED = Change("added"), Change("removed"), Change("relisted")


class Update(Struct, gc=False):
    key: str
    old: Stored | None
    state: ItemState
    data: str | None
    reported: str | None = None
    changes: list[Change] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    forget_points: bool = False
    since_run: int | None = None
    """The run that first showed these values, if they had to wait."""
    digest: int | None = None
    reread: tuple[str, ...] = ()
    """The columns that differ by our own doing."""
    outdated: str | None = None


class SpotCheck(Struct, frozen=True):
    """What a run knows of single items, by key, although it asked for only some."""

    gone: frozenset[str] = frozenset()
    unreported: frozenset[str] = frozenset()
    """Those that differ by our own doing: an earlier edit, or a turn that came only now."""
    reread: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Values that an earlier version stored, as this one would have read them."""


class Differ:
    def __init__(
        self,
        source: Source,
        edit: Edit,
        complete: bool,
        withheld: Container[str] = (),
        spot_check: SpotCheck | None = None,
    ) -> None:
        """The items in `withheld` are in doubt, and keep their last values."""
        self._withheld = withheld
        self._spot_check = spot_check or SpotCheck()
        self._source = source
        self._fields = source.all_fields
        self._edit = edit
        self._complete = complete
        volatile = {name for name, spec in self._fields.items() if spec.volatile}
        self._unreported = self._spot_check.unreported | edit.respelled_keys
        self._ignored = edit.adopted | volatile | set(map(currency_column, volatile))

    def updates(self, pairs: Iterable[Pair]) -> Iterator[Update]:
        for old, new in pairs:
            if self._withheld and (new or old or _NO_ITEM).key in self._withheld:
                update = self._unchecked(old) if old else None
            elif new and new.readable:
                update = self._present(old, new)
            elif old and not self._edit.baseline and (new or not self._is_missing(old)):
                update = self._unchecked(old)
            else:
                update = self._absent(old) if old else None
            if update:
                if not self._source.key_fields or update.key in self._unreported:
                    update.changes.clear()
                yield update

    def _is_missing(self, old: Stored) -> bool:
        return self._complete or old.key in self._spot_check.gone

    def _present(self, old: Stored | None, new: Seen) -> Update:
        is_routine = old and old.state == "seen" and not self._edit.touches_every_item
        if old and is_routine and old.data == new.data:
            return Update(new.key, old, "seen", new.data, old.reported, digest=new.digest)
        update = Update(new.key, old, "seen", new.data, digest=new.digest)
        if not old or not old.data or self._edit.baseline:
            update.changes = [] if self._edit.rescoped else [_ADDED]
            update.points = self._points(from_json(new.data)) if self._source.tracked else []
            return update
        before, after = from_json(old.data), from_json(new.data)
        reported = from_json(old.reported) if old.reported else {}
        ours = self._spot_check.reread.get(new.key, {})
        if have_one_origin(old, new):
            ours = self._reread(before, after)
        if old.outdated:
            ours = ours | {name: after.get(name) for name in from_json(old.outdated)}
        update.reread = tuple(ours)
        update.changes, reported = self._compare(before | reported | ours, after)
        update.reported = to_json(reported) if reported else None
        if old.state == "gone" and not self._edit.rescoped and self._source.policy.absence is not Absence.AGE:
            update.changes.insert(0, _RELISTED)
        update.points = new_points(self._points(before) if is_routine else [], self._points(after))
        return update

    def _reread(self, before: Row, after: Row) -> Row:
        """The values that we now read otherwise. Those of a row's own page are not covered by its digest."""
        return {
            name: value
            for name, value in after.items()
            if before.get(name) != value and name not in self._source.detail_columns
        }

    def _unchecked(self, old: Stored) -> Update | None:
        outdated = self._outdated(old)
        if old.state != "seen" and outdated == old.outdated:
            return None
        state: ItemState = "gone" if old.state == "gone" else "unchecked"
        return Update(old.key, old, state, old.data, old.reported, outdated=outdated)

    def _outdated(self, old: Stored) -> str | None:
        """An item that is not seen on the night of an edit takes the edit when it is next seen."""
        names = {*from_json(old.outdated or "[]"), *self._edit.adopted}
        return to_json(sorted(names)) if names and old.data else None

    def _absent(self, old: Stored) -> Update | None:
        source, edit = self._source, self._edit
        kept = old.data if source.keep and not edit.rekeyed else None
        outdated = self._outdated(old) if kept else None
        if old.state == "gone" and (old.data, old.outdated) == (kept, outdated):
            return None
        is_removed = source.policy.is_removed(is_known_to_be_gone=old.key in self._spot_check.gone)
        is_our_doing = edit.baseline or edit.rescoped
        changes = [] if is_our_doing or not is_removed or old.state == "gone" else [_REMOVED]
        forget = source.keep is False and not edit.baseline and not edit.rescoped
        reported = old.reported if kept else None
        return Update(old.key, old, "gone", kept, reported, changes, [], forget, outdated=outdated)

    def _points(self, row: Row) -> list[Point]:
        return points_of(row, self._source.tracked, self._fields)

    def _compare(self, before: Row, after: Row) -> tuple[list[Change], Row]:
        """The changes, and the last reported value of each field that has only moved within its noise."""
        changes, reported = [], {}
        for name in self._comparable(before, after):
            if before.get(name) == after.get(name):
                continue
            change = self._change(name, before, after)
            if self._is_noise(change, before, after):
                reported[name] = change.before
            else:
                changes.append(change)
        flips = [change for change in changes if change.kind != "changed"]
        # A cell's other fields come from its rows, so they come and go with them.
        return flips if flips and self._source.policy is CELLS else changes, reported

    def _comparable(self, before: Row, after: Row) -> list[str]:
        """A declared field is absent, not null, only where it was never read; that is no change."""
        names = filter(before.__contains__, after) if self._source.declares_fields else before | after
        return [
            name for name in names if name not in self._ignored and not _follows_price(name, before, after)
        ]

    def _change(self, name: str, before: Row, after: Row) -> Change:
        old, new = before.get(name), after.get(name)
        percent = percent_change(old, new) if _one_currency(name, before, after) else None
        return Change(self._kind(name, old, new), name, old, new, percent)

    def _kind(self, name: str, old: Value, new: Value) -> ChangeKind:
        is_supply = name in self._source.policy.stock_fields
        if is_supply and isinstance(old, int) and isinstance(new, int) and bool(old) != bool(new):
            return "reopened" if new else "sold_out"
        return "changed"

    def _is_noise(self, change: Change, before: Row, after: Row) -> bool:
        name = change.field or ""
        floor = self._fields[name].noise if name in self._fields else None
        if not floor or change.kind != "changed" or not _one_currency(name, before, after):
            return False
        old, new = change.before, change.after
        return is_number(old) and is_number(new) and abs(Decimal(new) - old) < floor.of(old)


def percent_change(old: Value, new: Value) -> Decimal | None:
    if not (is_number(old) and is_number(new) and old):
        return None
    percent = (Decimal(new) - old) * 100 / abs(Decimal(old))
    return round(percent, 2) if percent.adjusted() < _MOST_DIGITS else None


def _one_currency(name: str, before: Row, after: Row) -> bool:
    return before.get(currency_column(name)) == after.get(currency_column(name))


def _follows_price(name: str, before: Row, after: Row) -> bool:
    """A currency that comes or goes, with its price or alone, has not changed; it is only unknown."""
    price = name.removesuffix(currency_column(""))
    return (
        price != name
        and price in after
        and None in (before.get(price), after[price], before.get(name), after.get(name))
    )
