"""After an edit of a source, or an upgrade: which differences are ours, not the site's.

A row that has the digest that it had shows this for certain. Such rows also speak for the others.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from scrapewatch.diff.streams import Pair, have_one_origin
from scrapewatch.model.values import from_json
from scrapewatch.model.wording import counted
from scrapewatch.sources.shape import Shape

MAY_BE_THE_UPGRADE = (
    "An earlier version of scrapewatch read the old values, so a change may be due to the upgrade."
)
_FEW = 5


@dataclass(frozen=True)
class Edit:
    baseline: bool = False
    rekeyed: bool = False
    """The old items are known by keys that mean nothing now."""
    rescoped: bool = False
    """Items came and went because of the edit, and are not reported."""
    adopted: frozenset[str] = frozenset()
    """Columns whose values are taken tonight without being compared."""
    newly_tracked: bool = False
    notes: tuple[str, ...] = ()
    respelled_keys: frozenset[str] = frozenset()
    """The old and new keys of rows that are as they were, but whose key we now read otherwise."""

    @property
    def touches_every_item(self) -> bool:
        """Whether something must be stored even for an item that is just as it was."""
        return self.baseline or self.newly_tracked


@dataclass
class _Overlap:
    shared: int = 0
    arrived: int = 0
    left: int = 0
    differing: Counter[str] = field(default_factory=Counter)
    witnesses: Counter[str] = field(default_factory=Counter)
    """By column, the rows that have their old digest and a value."""
    reread: Counter[str] = field(default_factory=Counter)
    """Those of them whose value differs."""
    respelled_keys: set[str] = field(default_factory=set)

    def mostly_differs(self, column: str) -> bool:
        if self.witnesses[column]:
            return self.reread[column] > self.witnesses[column] / 2
        return self.differing[column] > self.shared / 2


def assess_edit(old: Shape | None, new: Shape, pairs: Callable[[], Iterable[Pair]], complete: bool) -> Edit:
    """`pairs` is only called when the definition or our way of reading did change."""
    if old is None:
        return Edit(baseline=True)
    if old.key != new.key:
        change = f"from {_in_backticks(old.key)} to {_in_backticks(new.key)}"
        note = f"The key changed {change}, so this run is a new baseline."
        return Edit(baseline=True, rekeyed=True, notes=(note,))
    newly_tracked = bool(set(new.track) - set(old.track))
    if not new.key or (new.reads_like(old) and old.reader == new.reader):
        return Edit(newly_tracked=newly_tracked)
    overlap = _measure(pairs(), new.columns, complete)
    rekeyed = any(_is_edited(name, old, new) for name in new.key)
    moved = old.scope != new.scope
    if (moved or rekeyed) and overlap.left and not overlap.shared:
        note = "The source was edited and none of its old items is left, so this run is a new baseline."
        return Edit(baseline=True, rekeyed=rekeyed, notes=(note,))
    rescoped = (moved or rekeyed) and _is_flood(overlap)
    adopted, notes = _adopted_columns(old, new, overlap)
    if reread := [name for name in new.columns if overlap.reread[name] and name not in adopted]:
        notes.append(
            f"Fields that are now read differently where the page is as it was: {_in_backticks(reread)}."
        )
    if rescoped:
        notes.append(
            f"The edit brought in {counted(overlap.arrived, 'item')} and left out {overlap.left:,}; "
            "these are not reported as changes."
        )
    return Edit(
        False, False, rescoped, adopted, newly_tracked, tuple(notes), frozenset(overlap.respelled_keys)
    )


def _is_edited(column: str, old: Shape, new: Shape) -> bool:
    if new.own_reading and new.own_reading == old.own_reading:
        return False
    return old.readings.get(column, new.readings.get(column)) != new.readings.get(column)


def _measure(pairs: Iterable[Pair], columns: Iterable[str], complete: bool) -> _Overlap:
    overlap = _Overlap()
    arrivals: dict[int | None, str] = {}
    departures: dict[int | None, str] = {}
    for old, new in pairs:
        if old and old.data and old.state != "gone" and new:
            overlap.shared += 1
            before, after = from_json(old.data), from_json(new.data)
            differing = [name for name in columns if before.get(name) != after.get(name)]
            overlap.differing.update(differing)
            if have_one_origin(old, new):
                overlap.witnesses.update(
                    name for name in columns if name in differing or after.get(name) is not None
                )
                overlap.reread.update(differing)
        elif new:
            overlap.arrived += 1
            arrivals[new.digest] = new.key
        elif old and old.data and old.state != "gone":
            overlap.left += complete
            departures[old.digest] = old.key
    for digest in filter(None, arrivals.keys() & departures.keys()):
        overlap.respelled_keys |= {arrivals[digest], departures[digest]}
    return overlap


def _is_flood(overlap: _Overlap) -> bool:
    """A few arrivals on the night of an edit are more likely the site's own, and must not be lost."""
    return overlap.arrived + overlap.left > min(max(_FEW, overlap.shared // 10), overlap.shared)


def _adopted_columns(old: Shape, new: Shape, overlap: _Overlap) -> tuple[frozenset[str], list[str]]:
    """A mended selector finds the values that the old one found, so its field goes on being compared."""

    def may_differ(column: str) -> bool:
        return _is_edited(column, old, new) or (new.columns[column] == "url" and old.scope != new.scope)

    reasons = {
        "New fields, compared from the next run on": [
            name for name in new.columns if name not in old.columns
        ],
        "Fields that are no longer read": [name for name in old.columns if name not in new.columns],
        "Fields that the edit reads differently, compared from the next run on": [
            name
            for name, kind in new.columns.items()
            if old.columns.get(name, kind) != kind or (may_differ(name) and overlap.mostly_differs(name))
        ],
    }
    notes = [f"{reason}: {_in_backticks(names)}." for reason, names in reasons.items() if names]
    return frozenset(name for names in reasons.values() for name in names), notes


def _in_backticks(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names) or "none"
