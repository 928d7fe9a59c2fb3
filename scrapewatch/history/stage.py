"""A source's rows as they arrive, in a temporary database that can give them back in key order.

A row that is just as it was is only *kept*: its stored item stands for it, and a quiet night never loads that.
"""

import sqlite3
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from itertools import filterfalse, starmap
from typing import Any

from msgspec import Struct

from scrapewatch.diff.coverage import Coverage, coverage_of
from scrapewatch.diff.streams import Pair, Seen, Stored, merge, unequal
from scrapewatch.history.past import Past
from scrapewatch.history.spool import Spool
from scrapewatch.model.visits import Visit
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.shape import Shape

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -32000;
CREATE TABLE rows (position INTEGER PRIMARY KEY, key TEXT UNIQUE, data TEXT, readable, page, trail, digest);
BEGIN;
"""
_BATCH = 1000
_ROWS = "SELECT key, data, readable, page, trail, digest FROM rows"


class Staged(Struct, gc=False):
    key: str
    data: str
    readable: bool = True
    page: int = 0
    """Which of the walk's pages it came from."""
    trail: int = 0
    """The last start URL that led to it."""
    digest: int | None = None


class Stage:
    def __init__(self, past: Past, keyless: bool = False) -> None:
        self._past = past
        self._keyless = keyless
        self._visits: dict[str, tuple[int | None, bytes]] = {}
        self._staged = 0
        self._kept: dict[int, tuple[int, int]] = {}
        """By the item's id, its page and its trail."""
        self._staged_items: set[int] = set()
        """The stored items that have a staged row, of the first `_matched` rows."""
        self._matched = 0
        self._others: list[int] | None = None
        """The stored items that are not kept."""
        self._coverage: Coverage | None = None
        self._unequal: Spool[Pair] | None = None
        self._files = ExitStack()

    @property
    def count(self) -> int:
        return self._staged + len(self._kept)

    def close(self) -> None:
        self._files.close()

    @cached_property
    def _db(self) -> sqlite3.Connection:
        db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        db.executescript(_SCHEMA)
        return self._files.enter_context(closing(db))

    def _select(self, query: str, *arguments: object) -> Iterable[Any]:
        """Most sources have no row to stage on most nights, and so need no database."""
        return self._db.execute(query, arguments) if self._staged else ()

    def add(self, row: Staged) -> Staged | None:
        """Returns the row that has this key already, and leaves its values as they are."""
        self._coverage = self._unequal = None
        if self._kept:
            self._stage_kept(self._kept_item(row.key))
        if self._insert(row):
            return None
        earlier = self.get(row.key)
        self._db.execute("UPDATE rows SET trail = ? WHERE key = ?", [row.trail, row.key])
        return earlier

    def keep(self, items: Sequence[int], page: int, trail: int = 0) -> bool:
        """Takes stored items for tonight's rows. If one of them has a row already, it takes none."""
        if not items:
            return True
        places = dict.fromkeys(items, (page, trail))
        if len(places) < len(items) or len(self.lacking(items)) < len(items):
            return False
        self._coverage = self._unequal = self._others = None
        self._kept |= places
        return True

    def lacking(self, items: Iterable[int]) -> list[int]:
        """Those of these stored items that have no row tonight."""
        if self._matched < self._staged:
            rows = self._db.execute("SELECT key FROM rows WHERE position > ?", [self._matched])
            while batch := rows.fetchmany(_BATCH):
                self._staged_items.update(self._past.ids_of([key for (key,) in batch]))
            self._matched = self._staged
        return list(filterfalse(self._staged_items.__contains__, filterfalse(self._kept.__contains__, items)))

    def missing(self) -> set[str]:
        """The keys of the stored items that have no row tonight, and were not gone before."""
        items = self._past.items_with(self.lacking(self._ids_not_kept()))
        return {item.key for item in items if item.state != "gone"}

    def get(self, key: str) -> Staged | None:
        for row in self._select(f"{_ROWS} WHERE key = ?", key):
            return Staged(*row)
        return next(self._kept_rows(self._kept_item(key)), None)

    def replace(self, key: str, data: str, readable: bool) -> None:
        """For another reading of the row, which its digest may not stand for."""
        self._update(
            key, "digest = iif(data = ? AND ?, digest, NULL), data = ?1, readable = ?2", data, readable
        )

    def amend(self, key: str, data: str) -> None:
        """For the same reading, spelled otherwise or with more fields."""
        self._update(key, "data = ?", data)

    def in_walk_order(self) -> Iterator[Staged]:
        """Rows may be replaced while this is being read. Those that were kept come last."""
        self._stage_kept(list(self._kept))
        for first in range(1, self._staged + 1, _BATCH):
            rows = self._db.execute(f"{_ROWS} WHERE position BETWEEN ? AND ?", [first, first + _BATCH - 1])
            yield from starmap(Staged, rows.fetchall())

    def in_key_order(self) -> Iterator[Seen]:
        self._stage_kept(list(self._kept))
        return self._staged_in_key_order()

    def coverage(self, fields: Mapping[str, FieldSpec] = {}) -> Coverage:
        """The kept rows are counted as all the items that were seen last time, less the few others."""
        if not self._past.seen_coverage:
            self._stage_kept(list(self._kept))
        if self._coverage:
            return self._coverage
        coverage = coverage_of(self._select("SELECT data, readable FROM rows"), fields)
        if self._kept and self._past.seen_coverage:
            others = ((item.data or "{}", True) for item in self._not_kept() if item.state == "seen")
            coverage = coverage + self._past.seen_coverage - coverage_of(others, fields)
        self._coverage = coverage
        return coverage

    def seen_coverage(self, fields: Mapping[str, FieldSpec], withheld: Container[str]) -> Coverage:
        """Of the rows whose items will be `seen`, once the run is stored."""
        rows = self._select("SELECT key, data, readable FROM rows WHERE NOT readable OR ?", bool(withheld))
        unseen = [(data, readable) for key, data, readable in rows if not readable or key in withheld]
        return self.coverage(fields) - coverage_of(unseen, fields)

    def differing(self, shape: Shape) -> Iterator[Pair]:
        """Each stored item beside its row, less those that are just as they were. Rows may be replaced meanwhile."""
        if self._unequal is None:
            pairs = unequal(merge(self._not_kept(), self._staged_in_key_order()), shape)
            self._unequal = self._files.enter_context(closing(Spool(pairs)))
        return iter(self._unequal)

    def _not_kept(self) -> Iterator[Stored]:
        if not self._kept:
            return self._past.items()
        return self._past.items_with(self._past.in_key_order(self._ids_not_kept()))

    def _ids_not_kept(self) -> list[int]:
        if self._others is None:
            self._others = list(filterfalse(self._kept.__contains__, self._past.ids()))
        return self._others

    def _staged_in_key_order(self) -> Iterator[Seen]:
        if self._keyless:
            readable = (row for row in self.in_walk_order() if row.readable)
            return (Seen(f'{{"_row":"{number:09}"}}', row.data) for number, row in enumerate(readable, 1))
        # The plus sign makes SQLite sort, which is faster than jumping about the table in the index's order.
        return starmap(Seen, self._select("SELECT key, data, readable, digest FROM rows ORDER BY +key"))

    def _insert(self, row: Staged) -> bool:
        # sqlite3 is slow to bind a bool.
        values = (row.key, row.data, int(row.readable), row.page, row.trail, row.digest)
        added = self._db.execute(
            "INSERT OR IGNORE INTO rows VALUES (NULL, ?, ?, ?, ?, ?, ?)", values
        ).rowcount
        self._staged += added
        return bool(added)

    def _update(self, key: str, assignments: str, *values: object) -> None:
        self._stage_kept(self._kept_item(key))
        self._db.execute(f"UPDATE rows SET {assignments} WHERE key = ?", [*values, key])
        self._coverage = self._unequal = None

    def _kept_item(self, key: str) -> list[int]:
        item = self._past.id_of(key) if self._kept else None
        return [item] if item and item in self._kept else []

    def _kept_rows(self, items: Sequence[int]) -> Iterator[Staged]:
        for item in self._past.items_with(items):
            yield Staged(item.key, item.data or "{}", True, *self._kept[item.id], item.digest)

    def _stage_kept(self, items: Sequence[int]) -> None:
        for row in self._kept_rows(items):
            self._insert(row)
        for item in items:
            del self._kept[item]
            self._others = None

    def remember(self, visit: Visit) -> None:
        self._visits[visit.address] = visit.position, visit.packed()

    def visit(self, address: str) -> Visit | None:
        return Visit.unpacked(self._visits[address][1]) if address in self._visits else None

    def packed_visits(self) -> Iterator[tuple[str, int | None, bytes]]:
        return ((address, *rest) for address, rest in self._visits.items())
