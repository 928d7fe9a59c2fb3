"""How many rows a run has and which values they hold, in a few numbers that the next run is compared with."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from scrapewatch.model.endings import Way
from scrapewatch.model.values import from_json
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.policy import CELL_COUNT


@dataclass(frozen=True)
class Coverage:
    rows: int
    unreadable: int
    filled: dict[str, int]
    """By column, how many rows have a value."""
    occupied: int = 0
    """How many cells are not zero."""
    matched: dict[str, int] = field(default_factory=dict)
    """For each `bool` field with a pattern, in how many rows it is true."""
    shortfall: int | None = None
    """By how many rows the site's own total exceeds ours, beyond the tolerance. None if it states none."""
    ways: tuple[Way, ...] = ()
    """In which the paging ended."""

    def __add__(self, other: "Coverage") -> "Coverage":
        return self._with(other, 1)

    def __sub__(self, other: "Coverage") -> "Coverage":
        return self._with(other, -1)

    def _with(self, other: "Coverage", sign: int) -> "Coverage":
        def summed(ours: dict[str, int], theirs: dict[str, int]) -> dict[str, int]:
            return {name: ours.get(name, 0) + sign * theirs.get(name, 0) for name in ours | theirs}

        return Coverage(
            self.rows + sign * other.rows,
            self.unreadable + sign * other.unreadable,
            summed(self.filled, other.filled),
            self.occupied + sign * other.occupied,
            summed(self.matched, other.matched),
        )


def coverage_of(rows: Iterable[tuple[str, bool]], fields: Mapping[str, FieldSpec] = {}) -> Coverage:
    """Each row is its JSON, and whether it was readable."""
    count = unreadable = occupied = 0
    layouts: Counter[tuple[str, ...]] = Counter()
    blanks: Counter[str] = Counter()
    matched = {name: 0 for name, spec in fields.items() if spec.type == "bool" and spec.pattern}
    for data, readable in rows:
        row = from_json(data)
        count += 1
        unreadable += not readable
        occupied += bool(row.get(CELL_COUNT))
        layouts[tuple(row)] += 1
        for name in matched:
            matched[name] += row.get(name) is True
        # Most rows have every value, which their text shows sooner.
        if ":null" in data or ":[]" in data:
            blanks.update([name for name, value in row.items() if value is None or value == []])
    filled: dict[str, int] = {}
    for names, times in layouts.items():
        for name in names:
            filled[name] = filled.get(name, -blanks[name]) + times
    return Coverage(count, unreadable, filled, occupied, matched)
